//! The files of one commit.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::tree::EntryKind;

use super::repository::{Entry, Repository};
use crate::Error;
use crate::paths::{self, folder_of};

/// A link may lead through so many others.
const MOST_LINKS: usize = 8;
const LONGEST_LINK: u64 = 4096;

#[derive(Clone)]
pub(crate) struct Revision {
    pub(crate) repository: Arc<Repository>,
    pub(crate) commit: ObjectId,
    pub(crate) files: BTreeMap<String, Entry>,
}

impl Revision {
    pub(crate) fn new(repository: Arc<Repository>, commit: ObjectId) -> Result<Revision, Error> {
        let all = repository.differences([None, repository.tree(commit)?])?;
        let files = all.into_iter().filter_map(|it| Some((it.path, it.sides[1]?))).collect();
        Ok(Revision { repository, commit, files })
    }

    /// A link gives the text of the file that it leads to.
    pub(crate) fn text_id(&self, path: &str) -> io::Result<ObjectId> {
        let mut path = Some(path.to_owned());
        for _ in 0..MOST_LINKS {
            let Some((name, entry)) = path.and_then(|it| self.files.get_key_value(&it)) else {
                break;
            };
            path = match entry.kind {
                EntryKind::Commit => return Err(io::Error::other("it is a submodule")),
                EntryKind::Link => {
                    let target = self.repository.blob(entry.id, LONGEST_LINK)?;
                    paths::join(folder_of(name), &String::from_utf8_lossy(&target))
                }
                _ => return Ok(entry.id),
            };
        }
        Err(io::Error::other("it links to no file of the revision"))
    }
}
