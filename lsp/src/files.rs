//! Reading files: an open document's text, or else the disk's.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::SystemTime;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::documents::real_path;
use crate::source::Source;

/// The evaluator would refuse a larger file anyway.
const LARGEST_FILE: u64 = 256 << 20;

/// Gives the same [`Source`] for an unchanged file, for as long as anything holds it.
#[derive(Default)]
pub(crate) struct Disk {
    known: Mutex<FxHashMap<String, (Stamp, Weak<Source>)>>,
}

type Stamp = (Option<SystemTime>, u64);

/// Every file as it is at one moment: each path is looked up once.
pub(crate) struct Reader<'a> {
    disk: &'a Disk,
    pub(crate) unsaved: FxHashMap<String, Arc<Source>>,
    seen: Mutex<FxHashMap<String, Option<Arc<Source>>>>,
}

/// Each path that an evaluation tried, with what was there. If those are the same, so is its result.
#[derive(Clone, Default)]
pub(crate) struct Inputs(FxHashMap<String, Option<Arc<Source>>>);

impl Disk {
    fn read(&self, path: &str) -> Option<Arc<Source>> {
        let metadata =
            fs::metadata(path).ok().filter(|it| it.is_file() && it.len() <= LARGEST_FILE)?;
        let stamp = (metadata.modified().ok(), metadata.len());
        let known =
            self.known.lock().get(path).filter(|it| it.0 == stamp).and_then(|it| it.1.upgrade());
        known.or_else(|| {
            let source = Source::new(path, &encoding_rs::UTF_8.decode(&fs::read(path).ok()?).0);
            self.known.lock().insert(path.to_owned(), (stamp, Arc::downgrade(&source)));
            Some(source)
        })
    }
}

impl<'a> Reader<'a> {
    /// Of two `unsaved` texts for one path, the later counts.
    pub(crate) fn new<'s>(disk: &'a Disk, unsaved: impl Iterator<Item = &'s Arc<Source>>) -> Self {
        let unsaved = unsaved.map(|source| (source.path.clone(), Arc::clone(source))).collect();
        Reader { disk, unsaved, seen: Mutex::default() }
    }

    pub(crate) fn get(&self, path: &str) -> Option<Arc<Source>> {
        let mut seen = self.seen.lock();
        if let Some(source) = seen.get(path) {
            return source.clone();
        }
        let real = Path::new(path).is_absolute().then(|| real_path(Path::new(path)));
        let source = match real.as_deref().and_then(Path::to_str) {
            None => self.unsaved.get(path).cloned(),
            Some(real) => (seen.entry(real.to_owned()))
                .or_insert_with(|| self.unsaved.get(real).cloned().or_else(|| self.disk.read(real)))
                .clone(),
        };
        seen.insert(path.to_owned(), source.clone());
        source
    }
}

impl Inputs {
    pub(crate) fn read(&mut self, reader: &Reader, path: &str) -> Option<Arc<Source>> {
        let source = reader.get(path);
        self.0.insert(path.to_owned(), source.clone());
        source
    }

    pub(crate) fn hold(&self, reader: &Reader) -> bool {
        self.changed(reader).next().is_none()
    }

    pub(crate) fn changed(&self, reader: &Reader) -> impl Iterator<Item = &str> {
        let has_changed = |path: &str, old: &Option<Arc<Source>>| match (old, reader.get(path)) {
            (Some(old), Some(new)) => old.path != new.path || !old.has_text_of(&new),
            (old, new) => old.is_some() != new.is_some(),
        };
        self.0.iter().filter(move |(path, old)| has_changed(path, old)).map(|it| it.0.as_str())
    }
}
