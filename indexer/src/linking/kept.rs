//! What linking hands on from one index to the next, and which files must be read again despite it.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tdgrok_store::{FileId, Graph, PackedMentions, SourceText, Writer};

use super::file_names::Citation;
use super::name_list::{Key, StoredGroups};
use super::survey::Facts;
use crate::Error;
use crate::hashing::hash_of;
use crate::job::VERSION;
use crate::owed;
use crate::packed::Packed;

/// It is stored among the roots' analyses, and no root has this path.
const PATH: &str = "";
/// With more names changed than this, it is quicker to read every file than to search for them.
const MOST_SEARCHED: usize = 20_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Kept {
    /// What was found in each generated file. See [`crate::generated::trace`].
    pub(super) findings: BTreeMap<u64, Packed>,
    pub(super) owed: owed::Findings,
    /// A hash of the files' paths and kinds. All below hold only while it is the same.
    pub(super) listing: u64,
    /// A hash of what bears on every file's links besides the names.
    pub(super) setting: u64,
    pub(super) names: StoredGroups,
    /// These are in order of id.
    pub(super) files: Vec<KeptFile>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct KeptFile {
    pub(super) hash: u64,
    pub(super) facts: Facts,
    pub(super) links: Links,
}

/// What one file names.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Links {
    /// A hash of the root that the file was generated from, and of that root's files.
    pub(super) root: u64,
    pub(super) mentions: PackedMentions,
    pub(super) symbols: Vec<Key>,
    pub(super) includes: Vec<(Range<u32>, FileId)>,
    pub(super) citations: Vec<Citation>,
}

impl Kept {
    /// What the last snapshot kept, as far as it holds for these files.
    pub(super) fn read(writer: &Writer, files: &[SourceText]) -> Result<Kept, Error> {
        let mut kept = Kept::default();
        if let Some(previous) = writer.previous()
            && let Some((_, blob)) = previous.analyses()?.into_iter().find(|it| it.0 == PATH)
            && let Some(bytes) = previous.blob(&blob)?.strip_prefix(VERSION.as_bytes())
        {
            kept = postcard::from_bytes(bytes).map_err(|cause| Error::unreadable(PATH, &cause))?;
        }
        let listing = hash_of(&Vec::from_iter(files.iter().map(|it| (&it.path, it.kind))));
        Ok(if kept.listing == listing {
            kept
        } else {
            Kept { findings: kept.findings, owed: kept.owed, listing, ..Kept::default() }
        })
    }

    pub(super) fn write(&self, graph: &mut Graph, writer: &Writer) -> Result<(), Error> {
        let bytes = postcard::to_extend(self, Vec::from(VERSION)).expect("it is plain data");
        graph.add_analysis(PATH.to_owned(), writer.put_blob(&bytes)?);
        Ok(())
    }
}

/// The files of the last snapshot that may hold one of these names, or `None` for all.
pub(super) fn files_with(
    writer: &Writer,
    names: &FxHashSet<String>,
) -> Result<Option<Vec<FileId>>, Error> {
    let Some(previous) = writer.previous().filter(|_| names.len() <= MOST_SEARCHED) else {
        return Ok(None);
    };
    if names.is_empty() {
        return Ok(Some(Vec::new()));
    }
    Ok(Some(previous.sources().files_with_any(names.iter().map(String::as_str))?))
}
