//! The result of an evaluation, to read, print and store.

mod arguments;
mod copies;
mod history;
mod influence;
mod json;
mod lineage;
mod naming;
mod origin;
mod print;
mod record;
mod route;
mod storage;
mod usage;
mod value;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use history::{Assignment, AssignmentKind, BitSource};
pub use lineage::{Lineage, Story};
pub use origin::Frame;
pub use record::{Class, Field, Record};
pub use route::{Hop, Route};
pub use storage::DecodeError;
pub(crate) use storage::stored_piece;
pub use usage::Usage;
pub use value::{Bit, Dag, Value};

use crate::dialect::Dialect;
use crate::model::{ClassId, Model, RecordId, Text};
use crate::source::{Place, Span};

/// The classes and records of one root, with where each part of them came from.
#[derive(Clone)]
pub struct Records {
    model: Model,
    classes_by_name: OnceLock<FxHashMap<Text, ClassId>>,
    /// Classes from here on were cut off by [`Self::truncate`].
    class_count: usize,
}

impl Records {
    pub(crate) fn new(model: Model) -> Self {
        Self { class_count: model.classes.len(), classes_by_name: OnceLock::new(), model }
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub fn len(&self) -> usize {
        self.model.records.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The records come in order of creation.
    pub fn iter(&self) -> impl Iterator<Item = Record<'_>> {
        self.model.records.ids().map(|id| self.record(id))
    }

    pub fn record(&self, id: RecordId) -> Record<'_> {
        Record { records: self, id }
    }

    pub fn get(&self, name: &str) -> Option<Record<'_>> {
        Some(self.record(self.model.record_named(self.model.texts.get(name)?)?))
    }

    /// The classes come in order of declaration.
    pub fn classes(&self) -> impl Iterator<Item = Class<'_>> {
        self.model.classes.ids().take(self.class_count).map(|id| Class { records: self, id })
    }

    pub fn class(&self, name: &str) -> Option<Class<'_>> {
        let by_name = self.classes_by_name.get_or_init(|| {
            self.classes().map(|class| (self.model.classes[class.id].name, class.id)).collect()
        });
        by_name.get(&self.model.texts.get(name)?).map(|&id| Class { records: self, id })
    }

    /// The records that have this class among their superclasses, in order of creation.
    pub fn derived_from(&self, class: &str) -> impl Iterator<Item = Record<'_>> + use<'_> {
        let class = self.class(class).map(|class| class.id);
        let ancestries = self.model.ancestries.rows().iter();
        let derives: Vec<bool> =
            ancestries.map(|it| class.is_some_and(|class| it.all.contains(&class))).collect();
        self.iter().filter(move |record| derives[record.data().ancestry.index()])
    }

    /// Where a span of this evaluation starts. It needs no source text.
    pub fn place(&self, span: Span) -> Place<'_> {
        self.model.files[span.file.index()].place(span.start)
    }

    pub fn text(&self, text: Text) -> &str {
        &self.model.texts[text]
    }

    pub fn dialect(&self) -> Dialect {
        self.model.dialect
    }

    /// Keeps only this many of the first records and classes, as a [`crate::Prefix`] counts them.
    pub fn truncate(&mut self, records: usize, classes: usize) {
        self.model.records.truncate(records);
        self.model.index_names();
        self.class_count = self.class_count.min(classes);
        self.classes_by_name.take();
    }

    /// An estimate of the bytes of memory that it holds.
    pub fn heap_size(&self) -> usize {
        let layouts = self.model.layouts.rows().iter().map(|layout| size_of_val(layout.slots()));
        self.model.flat_size() + layouts.sum::<usize>()
    }

    /// Lists the records in llvm-tblgen's order.
    fn sorted(&self) -> Vec<Record<'_>> {
        let is_reachable =
            |record: &Record| self.model.record_named(record.data().name) == Some(record.id);
        let mut records: Vec<Record> = self.iter().filter(is_reachable).collect();
        records.sort_by_cached_key(|record| record.name());
        records
    }

    fn sorted_classes(&self) -> Vec<Class<'_>> {
        let mut classes: Vec<Class> = self.classes().collect();
        classes.sort_by_key(|class| class.name());
        classes
    }
}
