//! A root's evaluated records and its instruction set, and the questions that only they answer.

mod diff;
mod record_reader;
mod record_view;
mod relatives;
mod users;

use std::any::Any;
use std::sync::Arc;

use tdgrok_isa::manual::Manual;
use tdgrok_isa::{Codec, Isa, Selection};
use tdgrok_tablegen::{Record, Records};

pub(crate) use self::diff::identity;
pub use self::diff::{
    BitChange, Cause, Change, ClassDiff, Diff, DiffFilter, DiffTotals, FieldDiff, FieldTotal,
    RecordDiff, RecordSide, Reordering, changed_records,
};
pub use self::record_reader::RecordReader;
pub use self::record_view::{
    AssignmentView, Binding, BitRun, CopyView, FieldView, FrameView, HopView, NamePiece, RecordView,
};
pub use self::relatives::Sibling;
pub use self::users::{MadeRecord, RecordUser};
use crate::blob::BlobId;
use crate::cache::Key;
use crate::error::{Error, Result};
use crate::snapshot::{Snapshot, Target};

/// About how many times more memory an instruction set takes than its bytes.
const ISA_EXPANSION: usize = 2;
/// About what a record of a large target takes, with its share of the provenance.
const RECORD_BYTES: usize = 600;
const CODEC_BYTES_PER_INSTRUCTION: usize = 512;
const MANUAL_BYTES_PER_INSTRUCTION: usize = 200;

/// The records and the instruction set of each root. They are loaded on first use, and cached.
#[derive(Clone, Copy)]
pub struct Evaluations<'s> {
    snapshot: &'s Snapshot,
}

impl Snapshot {
    pub fn evaluations(&self) -> Evaluations<'_> {
        Evaluations { snapshot: self }
    }
}

impl<'s> Evaluations<'s> {
    pub fn records(self, target: &Target) -> Result<Arc<Records>> {
        self.cached(target, || {
            let pieces = target.beginning_blob.iter().chain([&target.records_blob]);
            let (pieces, folder) =
                (Vec::from_iter(pieces.cloned()), self.snapshot.folder.path.clone());
            let load = move || {
                let read =
                    |blob: &BlobId| blob.read(&folder).map_err(|error| (blob.path(&folder), error));
                pieces
                    .iter()
                    .map(read)
                    .collect::<Result<Vec<_>, _>>()
                    .map(|it| Records::from_pieces(&it))
            };
            let database = &self.snapshot.database;
            let read = self.snapshot.cache.load_large(target.records * RECORD_BYTES, load)?;
            let decoded = read.map_err(|(path, error)| database.cannot_read(&path, &error))?;
            let mut records = decoded.map_err(|error| database.damaged(error))?;
            // A root that only another root's evaluation covered has just the start of its records.
            if records.len() > target.records {
                records.truncate(target.records, target.classes);
            }
            let size = records.heap_size();
            Ok((records, size))
        })
    }

    /// A root that only extends another, as AMDGPUGISel.td does, has that one's instruction set.
    pub fn isa(self, target: &Target) -> Result<Arc<Isa>> {
        let blob = self.isa_blob(target)?;
        self.snapshot.cache.get_or_load(Key::of(blob), || {
            let bytes = self.snapshot.blob(blob)?;
            let (size, isa) = (bytes.len() * ISA_EXPANSION, Isa::from_owned_bytes(bytes));
            Ok((isa.map_err(|error| self.snapshot.database.damaged(error))?, size))
        })
    }

    /// A choice that the target refuses is an [`Error::Isa`].
    pub fn codec(self, target: &Target, selection: &Selection) -> Result<Arc<Codec>> {
        let key = Key::of(self.isa_blob(target)?).part(0, format!("{selection:?}"));
        let codec = self.snapshot.cache.get_or_load(key, || {
            let isa = self.isa(target)?;
            let bytes = isa.instructions().count() * CODEC_BYTES_PER_INSTRUCTION;
            Ok((Codec::select(isa, selection).map_err(|error| Error::Isa(error.into()))?, bytes))
        })?;
        // The codec holds the instruction set, so the cache must go on counting that.
        self.isa(target)?;
        Ok(codec)
    }

    pub fn manual(self, target: &Target) -> Result<Arc<Manual>> {
        let parts = || Ok::<_, Error>((self.isa(target)?, self.records(target)?));
        let manual = self.cached_with_isa(target, || {
            let (isa, records) = parts()?;
            let bytes = isa.instructions().count() * MANUAL_BYTES_PER_INSTRUCTION;
            Ok((Manual::new(isa, records), bytes))
        })?;
        // The manual holds both of its parts, so the cache must go on counting them.
        parts()?;
        Ok(manual)
    }

    /// Something made from a root's records.
    fn cached<T: Any + Send + Sync>(
        self,
        target: &Target,
        load: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let key = Key::of(&target.records_blob).part(target.records, String::new());
        self.snapshot.cache.get_or_load(key, load)
    }

    /// Something made from those and its instruction set, which can change without them.
    fn cached_with_isa<T: Any + Send + Sync>(
        self,
        target: &Target,
        load: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let isa = format!("{:?}", self.isa_blob(target)?);
        self.snapshot
            .cache
            .get_or_load(Key::of(&target.records_blob).part(target.records, isa), load)
    }

    fn isa_blob(self, target: &Target) -> Result<&'s BlobId> {
        let extended = self.snapshot.roots().all().iter().filter(|other| {
            other.records_blob == target.records_blob && other.records <= target.records
        });
        let owner = extended.filter(|other| other.isa.is_some()).max_by_key(|other| other.records);
        owner.and_then(|owner| owner.isa_blob.as_ref()).ok_or_else(|| self.no_isa(target))
    }

    fn no_isa(self, target: &Target) -> Error {
        let known = self.snapshot.roots().all().iter().filter(|other| other.isa.is_some());
        let known: Vec<&str> = known.map(|other| other.name.as_str()).collect();
        let advice = match known.as_slice() {
            [] => "nor has any other root of this project".to_owned(),
            known => format!("these have one: {}", known.join(", ")),
        };
        let name = &target.name;
        Error::Invalid(format!(
            "`{name}` has no Target record, and so no instruction set; {advice}"
        ))
    }
}

fn find_record<'a>(records: &'a Records, name: &str) -> Result<Record<'a>> {
    let names = || records.iter().map(|record| record.name());
    records.get(name).ok_or_else(|| Error::unknown("record", name, names()))
}
