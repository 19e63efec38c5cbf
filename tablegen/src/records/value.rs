//! Views of values.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Records;
use crate::model::{DagItem, Form, Style, Term};

/// A field's value, or a part of one. It displays as llvm-tblgen prints it.
///
/// Values of one [`Records`] compare and hash at once.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) records: &'a Records,
    pub(super) term: Term,
}

/// One bit of a `bits` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bit<'a> {
    Zero,
    One,
    Unset,
    /// A bit of another field, as in `r{2}`. A field of type `bit` has index 0.
    Field {
        name: &'a str,
        index: u32,
    },
    /// A bit of an operation that could not be evaluated.
    Other,
}

/// `(operator argument:$name, ...)`
#[derive(Clone, Copy)]
pub struct Dag<'a> {
    records: &'a Records,
    operator: DagItem,
    arguments: &'a [DagItem],
}

impl<'a> Value<'a> {
    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn as_int(self) -> Option<i64> {
        self.records.model.number(self.term)
    }

    /// A string or a code block.
    pub fn as_str(self) -> Option<&'a str> {
        self.term.as_text().map(|text| self.records.text(text))
    }

    pub fn as_list(
        self,
    ) -> Option<impl ExactSizeIterator<Item = Value<'a>> + DoubleEndedIterator + Clone> {
        let items = self.records.model.terms.list(self.term)?;
        Some(items.iter().map(move |&term| Self { term, ..self }))
    }

    pub fn as_dag(self) -> Option<Dag<'a>> {
        let (operator, arguments) = self.records.model.terms.dag(self.term)?;
        Some(Dag { records: self.records, operator, arguments })
    }

    /// Bit 0 comes first.
    pub fn as_bits(self) -> Option<Vec<Bit<'a>>> {
        let model = &self.records.model;
        let width = model.type_of(self.term).width().filter(|_| model.is_bits(self.term))?;
        let mut bits = Vec::with_capacity(width as usize);
        for run in model.runs(self.term) {
            let field = self.records.variable_name(run.source);
            bits.extend((0..run.length).map(|at| match (run.constant(at), field) {
                (Some(false), _) => Bit::Zero,
                (Some(true), _) => Bit::One,
                (None, Some(name)) => Bit::Field { name, index: run.from + at },
                (None, None) if run.source == Term::UNSET => Bit::Unset,
                (None, None) => Bit::Other,
            }));
        }
        Some(bits)
    }

    /// Spells the value with anonymous records written as the `Class<arguments>` that made them.
    pub fn readable(self) -> String {
        self.records.model.spell(self.term, Style::READABLE)
    }

    /// Works like [`Value::readable`], with `bits` as one number or as ranges.
    pub fn brief(self) -> String {
        self.records.model.spell(self.term, Style::BRIEF)
    }
}

impl Records {
    pub(super) fn variable_name(&self, term: Term) -> Option<&str> {
        self.model.terms.parts(term, Form::Variable).map(|parts| self.text(parts[0].as_name()))
    }
}

impl<'a> Dag<'a> {
    pub fn operator(self) -> Value<'a> {
        self.item(self.operator).0
    }

    /// The operator's name.
    pub fn name(self) -> Option<&'a str> {
        self.item(self.operator).1
    }

    /// Gives each argument with its name, without the `$`.
    pub fn args(
        self,
    ) -> impl ExactSizeIterator<Item = (Value<'a>, Option<&'a str>)> + DoubleEndedIterator + Clone
    {
        self.arguments.iter().map(move |&item| self.item(item))
    }

    fn item(self, [term, name]: DagItem) -> (Value<'a>, Option<&'a str>) {
        (Value { records: self.records, term }, name.as_text().map(|name| self.records.text(name)))
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.term == other.term
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.term.hash(state);
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.records.model.spell(self.term, Style::Exact))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
