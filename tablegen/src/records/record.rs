//! Views of records, classes and fields.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Dag, Records, Value};
use crate::model::{ClassData, ClassId, Model, RecordData, RecordId, Slot, Style, SymbolId, Term};
use crate::source::Span;

/// A `def`, or a class value. Its typed getters give nothing for a field that is missing, unset or
/// of another type.
///
/// Records of one [`Records`] are equal if they are the same record.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(super) records: &'a Records,
    pub(super) id: RecordId,
}

/// A class, as its last definition left it.
#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub(super) records: &'a Records,
    pub(super) id: ClassId,
}

/// One field of one record.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub(super) record: Record<'a>,
    pub(super) slot: &'a Slot,
    value: Term,
}

impl<'a> Record<'a> {
    pub fn id(self) -> RecordId {
        self.id
    }

    pub fn name(self) -> &'a str {
        &self.model().texts[self.data().name]
    }

    pub fn is_anonymous(self) -> bool {
        self.data().is_anonymous
    }

    /// Its `def`, or where it is first written as `Class<arguments>`.
    pub fn span(self) -> Span {
        self.data().span
    }

    pub fn symbol(self) -> SymbolId {
        self.data().symbol
    }

    /// Whether it inherits this class, directly or not.
    pub fn is_a(self, class: &str) -> bool {
        let superclasses = &self.model().ancestries[self.data().ancestry].all;
        self.records.class(class).is_some_and(|class| superclasses.contains(&class.id))
    }

    /// Each class comes after its own superclasses, as llvm-tblgen lists them.
    pub fn superclasses(self) -> impl DoubleEndedIterator<Item = Class<'a>> {
        Class::each(self.records, &self.model().ancestries[self.data().ancestry].all)
    }

    /// The classes that it inherits directly, in the order written.
    pub fn parents(self) -> impl DoubleEndedIterator<Item = Class<'a>> {
        Class::each(self.records, &self.model().ancestries[self.data().ancestry].direct)
    }

    /// The fields come in order of declaration.
    pub fn fields(self) -> impl Iterator<Item = Field<'a>> {
        (0..self.data().values.range().len()).map(move |position| self.field_at(position))
    }

    pub fn field(self, name: &str) -> Option<Field<'a>> {
        let model = self.model();
        Some(self.field_at(model.layouts[self.data().layout].position(model.texts.get(name)?)?))
    }

    pub fn value(self, name: &str) -> Option<Value<'a>> {
        self.field(name).map(Field::value)
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn int(self, name: &str) -> Option<i64> {
        self.value(name)?.as_int()
    }

    /// Whether the field is there and is a number other than 0.
    pub fn flag(self, name: &str) -> bool {
        self.int(name).is_some_and(|number| number != 0)
    }

    pub fn string(self, name: &str) -> Option<&'a str> {
        self.value(name)?.as_str()
    }

    pub fn record(self, name: &str) -> Option<Record<'a>> {
        self.value(name)?.as_record()
    }

    /// Gives no items if the field is not a list.
    pub fn list(self, name: &str) -> impl Iterator<Item = Value<'a>> + use<'a> {
        self.value(name).and_then(Value::as_list).into_iter().flatten()
    }

    pub fn dag(self, name: &str) -> Option<Dag<'a>> {
        self.value(name)?.as_dag()
    }

    /// Its name or, if it is anonymous, the classes and arguments that made it.
    pub fn readable(self) -> String {
        let (model, data) = (self.model(), self.data());
        if !data.is_anonymous || data.class_value.is_some() {
            return model.spell(Term::record(self.id), Style::READABLE);
        }
        let describe = |(class, arguments): (&str, Vec<(&str, String)>)| {
            let values: Vec<String> = arguments.into_iter().map(|(_, value)| value).collect();
            format!("{class}<{}>", values.join(", "))
        };
        let parents: Vec<String> = self.parent_arguments().into_iter().map(describe).collect();
        if parents.is_empty() { self.name().to_owned() } else { parents.join(", ") }
    }

    pub(super) fn model(self) -> &'a Model {
        &self.records.model
    }

    pub(super) fn data(self) -> &'a RecordData {
        &self.model().records[self.id]
    }

    pub(super) fn field_at(self, position: usize) -> Field<'a> {
        let (model, data) = (self.model(), self.data());
        let value = model.values[data.values.range().start + position];
        Field { record: self, slot: &model.layouts[data.layout].slots()[position], value }
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Record<'_> {}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl<'a> Class<'a> {
    pub fn name(self) -> &'a str {
        self.records.text(self.data().name)
    }

    pub fn span(self) -> Span {
        self.data().span
    }

    pub fn symbol(self) -> SymbolId {
        self.data().symbol
    }

    pub fn superclasses(self) -> impl DoubleEndedIterator<Item = Class<'a>> {
        Self::each(self.records, &self.records.model.ancestries[self.data().ancestry].all)
    }

    pub(super) fn data(self) -> &'a ClassData {
        &self.records.model.classes[self.id]
    }

    fn each(records: &'a Records, ids: &'a [ClassId]) -> impl DoubleEndedIterator<Item = Self> {
        ids.iter().map(move |&id| Self { records, id })
    }
}

impl<'a> Field<'a> {
    pub fn name(self) -> &'a str {
        self.record.records.text(self.slot.name)
    }

    /// The type is spelled as llvm-tblgen prints it.
    pub fn type_name(self) -> String {
        self.record.model().field_type_name(self.slot.ty, self.value)
    }

    /// How many bits it has, if its type is `bits`.
    pub fn width(self) -> Option<u32> {
        self.slot.ty.width()
    }

    pub fn value(self) -> Value<'a> {
        Value { records: self.record.records, term: self.value }
    }

    /// Whether it is declared with `field`, which lets it stay unresolved.
    pub fn is_nonconcrete(self) -> bool {
        self.slot.is_nonconcrete
    }
}

impl<'a> Value<'a> {
    pub fn as_record(self) -> Option<Record<'a>> {
        self.term.as_record().map(|id| self.records.record(id))
    }
}
