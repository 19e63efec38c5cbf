//! How files differ between two commits, or between the last one and what is indexed.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::tree::EntryKind;
use parking_lot::Mutex;
use tdgrok_store::{HistoryDraft, LaterEdit, NewEdit, SourceText};

use crate::Error;
use crate::git::{Difference, Entry, Repository, Revision, hunks, renames};
use crate::selection::Selection;
use crate::tree::{SNIFFED_BYTES, is_binary, is_hidden};

/// A larger file's commits are kept without its texts.
pub(super) const LARGEST_TEXT: u64 = 16 << 20;

pub(super) struct Edits<'a> {
    pub(super) repository: &'a Arc<Repository>,
    pub(super) selection: &'a Selection,
}

impl Edits<'_> {
    pub(super) fn store_commits(
        &self,
        commits: &[ObjectId],
        draft: &Mutex<HistoryDraft>,
    ) -> Result<(), Error> {
        let names = LazyCell::new(|| self.repository.author_names());
        for &id in commits {
            let mut commit = self.repository.describe(id, &names)?;
            for (position, (_, differences)) in (0..).zip(self.repository.against_parents(id)?) {
                commit.edits.extend(self.of(differences, position, draft)?);
            }
            draft.lock().add_commit(commit)?;
        }
        Ok(())
    }

    /// Those of the files that are selected. Their texts go into the draft, but for hidden files: those
    /// are followed only so that blame can pass through them.
    fn of(
        &self,
        mut differences: Vec<Difference>,
        parent: u32,
        draft: &Mutex<HistoryDraft>,
    ) -> Result<Vec<NewEdit>, Error> {
        differences.retain(|it| self.selection.selects(&it.path));
        differences.sort_by(|left, right| left.path.cmp(&right.path));
        let sources = renames(&differences, |id| self.text(id));
        let edits = differences.iter().enumerate().map(|(position, difference)| {
            let source = sources.get(&position).map(|&it| &differences[it]);
            let sides = [source.unwrap_or(difference).sides[0], difference.sides[1]];
            let texts = sides.map(|it| self.text(it.filter(is_file)?.id));
            let mut edit = NewEdit::default();
            (edit.path, edit.parent) = (difference.path.clone(), parent);
            edit.old_path = source.map(|it| it.path.clone());
            edit.texts = sides.map(|it| Some(it?.id.to_string()));
            edit.hunks = texts[0].as_ref().zip(texts[1].as_ref()).map(|(old, new)| hunks(old, new));
            let bases = [None, edit.texts[0].as_deref().zip(edit.hunks.as_deref())];
            let paths = [&source.unwrap_or(difference).path, &difference.path];
            for side in (0..2).filter(|&it| !is_hidden(paths[it])) {
                let (hash, text, base) = (&edit.texts[side], &texts[side], bases[side]);
                hash.as_ref()
                    .zip(text.as_ref())
                    .map(|(hash, text)| draft.lock().add_text(hash, text, base))
                    .transpose()?;
            }
            Ok(edit)
        });
        edits.collect()
    }

    /// The stored `files` that are not as `tip` has them, and those of `tip` that are gone.
    pub(super) fn since(
        &self,
        tip: ObjectId,
        files: &[SourceText],
        draft: &mut HistoryDraft,
    ) -> Result<BTreeMap<String, LaterEdit>, Error> {
        let (disk, mut committed) =
            (&self.selection.tree.files, Revision::new(Arc::clone(self.repository), tip)?.files);
        let paths = || files.iter().map(|it| it.path.as_str());
        let known = match disk.revision() {
            Some(revision) => paths().map(|it| Some(revision.files.get(it)?.id)).collect(),
            None => self.repository.known_texts(paths()),
        };
        let (mut later, mut differing) = (BTreeMap::new(), Vec::new());
        for (path, known) in paths().zip(known) {
            match committed.remove(path) {
                None => _ = later.insert(path.to_owned(), LaterEdit::default()),
                Some(entry) if !is_file(&entry) || known == Some(entry.id) => {}
                Some(entry) => {
                    differing.push((path.to_owned(), entry.id, disk.read_bytes(path).ok()))
                }
            }
        }
        let is_gone =
            |path: &String| self.selection.selects(path) && !is_hidden(path) && !disk.has(path);
        differing.extend(
            committed.into_iter().filter(|it| is_gone(&it.0)).map(|it| (it.0, it.1.id, None)),
        );
        for (path, id, new) in differing {
            let Some(old) = self.text(id) else { continue };
            let mut edit = LaterEdit::default();
            // git may give a checkout other line ends than it stores.
            let plain =
                |text: &[u8]| Vec::from_iter(text.iter().copied().filter(|&it| it != b'\r'));
            edit.hunks = new.map(|new| hunks(&plain(&old), &plain(&new)));
            if edit.hunks.as_ref().is_none_or(|it| !it.is_empty()) {
                draft.add_text(edit.old.insert(id.to_string()), &old, None)?;
                later.insert(path, edit);
            }
        }
        Ok(later)
    }

    fn text(&self, id: ObjectId) -> Option<Vec<u8>> {
        let bytes = self.repository.blob(id, LARGEST_TEXT).ok()?;
        (!is_binary(&bytes[..bytes.len().min(SNIFFED_BYTES as usize)])).then_some(bytes)
    }
}

fn is_file(entry: &Entry) -> bool {
    matches!(entry.kind, EntryKind::Blob | EntryKind::BlobExecutable)
}
