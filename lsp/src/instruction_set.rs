//! An analysis's instruction set. Making one takes up to half a second, so it is made when the
//! user pauses, and until then the one before it answers for the records that have not changed.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tdgrok_isa::manual::Manual;
use tdgrok_isa::{Isa, TargetSettings};
use tdgrok_tablegen::{Record, Records};

use crate::error::contained;

pub(crate) struct InstructionSet {
    records: Arc<Records>,
    settings: TargetSettings,
    /// There is none if the root has no target.
    own: OnceLock<Option<Arc<Manual>>>,
    earlier: Mutex<Option<(Arc<Manual>, Arc<Records>)>>,
}

impl InstructionSet {
    pub(crate) fn new(records: Arc<Records>, settings: TargetSettings) -> InstructionSet {
        InstructionSet { records, settings, own: OnceLock::new(), earlier: Mutex::default() }
    }

    pub(crate) fn follow(&self, previous: &InstructionSet) {
        let own = previous.own.get().cloned().flatten();
        let own = own.map(|manual| (manual, Arc::clone(&previous.records)));
        *self.earlier.lock() = own.or_else(|| previous.earlier.lock().clone());
    }

    pub(crate) fn make(&self) -> Option<Arc<Manual>> {
        let make = || {
            let isa = Isa::build_with(&self.records, self.records.len(), None, &self.settings)?;
            Some(Manual::new(isa.into(), Arc::clone(&self.records)).into())
        };
        let own = self.own.get_or_init(|| contained(make).ok().flatten());
        self.earlier.lock().take();
        own.clone()
    }

    /// A manual that has this record, and whether it is of an earlier analysis.
    pub(crate) fn manual_for(&self, record: Record) -> Option<(Arc<Manual>, bool)> {
        // Anonymous records may have other numbers since, which the readable values do not show.
        let values = |record: Record| Vec::from_iter(record.fields().map(|it| it.value().brief()));
        let earlier = self.earlier.lock().clone().filter(|(_, records)| {
            records.get(record.name()).is_some_and(|old| values(old) == values(record))
        });
        earlier.map(|(manual, _)| (manual, true)).or_else(|| Some((self.make()?, false)))
    }
}
