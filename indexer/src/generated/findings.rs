//! What reading one generated file finds, in a form that the next index can use in its place.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tdgrok_store::{FileId, SourceText};

use crate::cpp::Outline;
use crate::hashing::hash_of;
use crate::packed::Packed;

#[derive(Serialize, Deserialize)]
pub(super) struct Findings<'a> {
    /// A hash of the records that the meanings were found in.
    pub(super) records: u64,
    pub(super) banner: &'a str,
    /// Once stored, it lacks the file's uses of names.
    pub(super) outline: Outline<'a>,
    /// The name and the start of each call of a macro that declares one thing.
    pub(super) rows: Vec<(&'a str, u32)>,
    /// The starts of the types that are no classes of the file's own, in order.
    pub(super) other_types: Vec<u32>,
    /// Of two for one start, the later counts.
    pub(super) meanings: Vec<FoundMeaning<'a>>,
    /// How its opcodes differ from its root's instructions, if they do.
    pub(super) mismatch: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FoundMeaning<'a> {
    pub(super) start: u32,
    pub(super) family: &'a str,
    pub(super) demangled: Option<String>,
    /// Records by their numbers in the root, each with how the symbol bears on it.
    pub(super) sources: Vec<(u32, &'a str)>,
}

/// Holds, for each file, the text or the stored findings that its [`Findings`] borrow from.
pub(crate) struct Texts<'a> {
    pub(super) files: &'a [SourceText],
    stored: &'a BTreeMap<u64, Packed>,
    expanded: Vec<OnceLock<Box<Cow<'a, SourceText>>>>,
    unpacked: Vec<OnceLock<Vec<u8>>>,
}

impl<'a> Texts<'a> {
    pub(crate) fn new(files: &'a [SourceText], stored: &'a BTreeMap<u64, Packed>) -> Self {
        let (expanded, unpacked) = files.iter().map(|_| Default::default()).unzip();
        Texts { files, stored, expanded, unpacked }
    }

    pub(super) fn expanded(&self, file: FileId) -> &SourceText {
        self.expanded[file.index()].get_or_init(|| self.files[file.index()].expanded().into())
    }

    /// What the last index found in the same text at the same path.
    pub(super) fn stored_findings(&self, file: FileId) -> Option<Findings<'_>> {
        let packed = self.stored.get(&self.key(file))?;
        postcard::from_bytes(self.unpacked[file.index()].get_or_init(|| packed.unpack())).ok()
    }

    /// What to store for the file. `fresh` is given unless the stored findings were used.
    pub(super) fn store(&self, file: FileId, fresh: Option<&Findings>) -> (u64, Packed) {
        let pack = |it| Packed::new(&postcard::to_stdvec(it).expect("it is plain data"));
        (self.key(file), fresh.map_or_else(|| self.stored[&self.key(file)].clone(), pack))
    }

    fn key(&self, file: FileId) -> u64 {
        hash_of(&(&self.files[file.index()].path, self.files[file.index()].hash))
    }
}

/// The graph takes families and relations as the constants that they were before they were stored.
/// There are a few dozen in all.
pub(super) fn constant(text: &str) -> &'static str {
    static CONSTANTS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut constants = CONSTANTS.lock();
    constants.get(text).copied().unwrap_or_else(|| {
        let constant: &'static str = text.to_owned().leak();
        constants.insert(constant);
        constant
    })
}
