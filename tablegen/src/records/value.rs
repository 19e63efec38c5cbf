//! Views of values.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Record, Records};
use crate::model::{Form, Style, Term, Type};

/// Displays as llvm-tblgen prints it. Values of one [`Records`] compare and hash at once.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) records: &'a Records,
    pub(super) term: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Unset,
    Bit,
    Bits,
    Int,
    String,
    List,
    Dag,
    Record,
    /// A variable or an operation that could not be evaluated.
    Unresolved,
}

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
    Other,
}

#[derive(Clone, Copy)]
pub struct Dag<'a> {
    records: &'a Records,
    operator: [Term; 2],
    arguments: &'a [[Term; 2]],
}

impl<'a> Value<'a> {
    pub fn kind(self) -> ValueKind {
        let model = &self.records.model;
        match (model.terms.form(self.term), model.type_of(self.term)) {
            (Some(Form::List), _) => ValueKind::List,
            (Some(Form::Dag), _) => ValueKind::Dag,
            _ if model.is_bits(self.term) => ValueKind::Bits,
            _ if !self.term.is_concrete() => ValueKind::Unresolved,
            (_, Type::NONE) => ValueKind::Unset,
            (_, Type::BIT) => ValueKind::Bit,
            (_, Type::INT) => ValueKind::Int,
            (_, Type::STRING | Type::CODE) => ValueKind::String,
            _ => ValueKind::Record,
        }
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn as_int(self) -> Option<i64> {
        self.records.model.number(self.term)
    }

    /// A string or a code block.
    pub fn as_str(self) -> Option<&'a str> {
        self.term.as_text().map(|text| self.records.text(text))
    }

    pub fn as_record(self) -> Option<Record<'a>> {
        self.term.as_record().map(|id| self.records.record(id))
    }

    pub fn as_list(
        self,
    ) -> Option<impl ExactSizeIterator<Item = Value<'a>> + DoubleEndedIterator + Clone> {
        Some(
            self.records
                .model
                .terms
                .list(self.term)?
                .iter()
                .map(move |&term| Self { term, ..self }),
        )
    }

    pub fn as_dag(self) -> Option<Dag<'a>> {
        let items = self.records.model.terms.parts(self.term, Form::Dag)?.as_chunks().0;
        let (&operator, arguments) = items.split_last()?;
        Some(Dag { records: self.records, operator, arguments })
    }

    /// Bit 0 first.
    pub fn as_bits(self) -> Option<Vec<Bit<'a>>> {
        let model = &self.records.model;
        let mut bits = Vec::with_capacity(
            model.type_of(self.term).width().filter(|_| model.is_bits(self.term))? as usize,
        );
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

    /// With anonymous records written as the `Class<arguments>` that made them.
    pub fn readable(self) -> String {
        self.records.model.spell(self.term, Style::READABLE)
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

    /// Each with its name, without the `$`.
    pub fn args(
        self,
    ) -> impl ExactSizeIterator<Item = (Value<'a>, Option<&'a str>)> + DoubleEndedIterator + Clone
    {
        self.arguments.iter().map(move |&item| self.item(item))
    }

    fn item(self, [term, name]: [Term; 2]) -> (Value<'a>, Option<&'a str>) {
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
