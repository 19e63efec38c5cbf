//! Commits a folder with no `git` program. The demo gets its history so, and the tests theirs.

use std::fs;
use std::path::Path;

use gix::ObjectId;
use gix::objs::tree::{Entry, EntryKind};

/// The commit becomes `HEAD`, whichever its parents are. Its time is in seconds since 1970.
pub(crate) fn commit(
    folder: &Path,
    parents: &[ObjectId],
    (author, seconds): (&str, i64),
    message: &str,
) -> anyhow::Result<ObjectId> {
    let git = if folder.join(".git").exists() { gix::open(folder)? } else { gix::init(folder)? };
    let author = gix::actor::Signature {
        name: author.into(),
        email: "".into(),
        time: gix::date::Time::new(seconds, 0),
    };
    let commit = gix::objs::Commit {
        tree: tree(&git, folder)?,
        parents: parents.into(),
        committer: author.clone(),
        author,
        encoding: None,
        message: message.into(),
        extra_headers: Vec::new(),
    };
    let id = git.write_object(commit)?.detach();
    fs::write(git.git_dir().join("HEAD"), format!("{id}\n"))?;
    Ok(id)
}

fn tree(git: &gix::Repository, folder: &Path) -> anyhow::Result<ObjectId> {
    let mut entries = Vec::new();
    for item in fs::read_dir(folder)? {
        let (path, name) =
            item.map(|it| (it.path(), it.file_name().to_string_lossy().into_owned()))?;
        let (kind, oid) = match path.is_dir() {
            _ if name == ".git" => continue,
            true => (EntryKind::Tree, tree(git, &path)?),
            false => (EntryKind::Blob, git.write_blob(fs::read(path)?)?.detach()),
        };
        entries.push(Entry { mode: kind.into(), filename: name.into(), oid });
    }
    entries.sort();
    Ok(git.write_object(gix::objs::Tree { entries })?.detach())
}
