//! Everything that an evaluation leaves behind, as flat tables of small ids.
//!
//! The engine fills a [`Model`]; `Records` reads and stores it.
//!
//! Large targets have millions of field values, most of them equal, so the speed is in the sharing:
//!
//! | Piece | Kept as |
//! |---|---|
//! | A value (`term`) | The four-byte id of a shared tree. Small numbers and `bits`, strings and records fit in the id |
//! | What it waits for (`dependencies`) | A bit for each kind of variable in it, so that a stage skips what it cannot change |
//! | `bits` | Runs of constant, unset or variable bits |
//! | A record (`layout`) | A flat array of values. Field names, types and superclasses are shared by records of the same classes |
//! | Its history and origin (`provenance`) | One link each, into chains that it shares with its classes and its neighbours |

mod bits;
mod convert;
mod dependencies;
mod layout;
mod lookup;
mod node_dependencies;
mod provenance;
mod spell;
mod stored;
mod term;
mod text;
mod types;

use rustc_hash::FxHashSet;
use serde::Deserialize;

pub(crate) use bits::{BitsBuilder, Run};
pub(crate) use dependencies::Dependencies;
pub(crate) use layout::{Ancestry, AncestryId, Layout, LayoutId, Slot};
pub use provenance::FrameKind;
pub(crate) use provenance::{
    Action, Argument, AssignmentData, AssignmentId, BitRange, FrameData, FrameId, Provenance, Site,
    SiteId, StepId,
};
pub(crate) use spell::{Style, unqualified};
pub(crate) use stored::{Written, read_onto};
pub(crate) use term::{DagItem, Form, Term, TermList, Terms};
pub use text::Text;
pub(crate) use text::Texts;
pub(crate) use types::{Type, Types};

use crate::dialect::{Dialect, Switch};
use crate::source::{Lines, Span};
use crate::table::{Id, Slice, Table, id};

#[derive(Clone, Default, Deserialize)]
pub(crate) struct Model {
    pub(crate) dialect: Dialect,
    pub(crate) files: Vec<Lines>,
    pub(crate) texts: Texts,
    pub(crate) types: Types,
    pub(crate) terms: Terms,
    pub(crate) layouts: Table<LayoutId, Layout>,
    pub(crate) ancestries: Table<AncestryId, Ancestry>,
    pub(crate) classes: Table<ClassId, ClassData>,
    pub(crate) records: Table<RecordId, RecordData>,
    /// The field values of all records and classes.
    pub(crate) values: Vec<Term>,
    pub(crate) provenance: Provenance,
    /// This is indexed by [`Text`], and is only as long as the last name needs.
    #[serde(skip)]
    records_by_name: Vec<Option<RecordId>>,
    /// Evaluation steps so far, which the limits bound.
    #[serde(skip)]
    pub(crate) work: usize,
}

id!(
    /// A record of one evaluation.
    pub RecordId
);
id!(pub(crate) ClassId);
id!(
    /// A position in [`Names::symbols`](crate::Names::symbols).
    pub SymbolId
);

#[derive(Clone, Deserialize)]
pub(crate) struct ClassData {
    pub(crate) name: Text,
    pub(crate) span: Span,
    pub(crate) symbol: SymbolId,
    pub(crate) ty: Type,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) layout: LayoutId,
    pub(crate) ancestry: AncestryId,
    pub(crate) values: Slice,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Parameter {
    /// The name includes its owner, as in `Class:name` or `Multiclass::name`.
    pub(crate) name: Text,
    pub(crate) ty: Type,
    pub(crate) default: Term,
    pub(crate) is_required: bool,
    pub(crate) span: Span,
    pub(crate) symbol: SymbolId,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct RecordData {
    pub(crate) name: Text,
    pub(crate) ty: Type,
    pub(crate) layout: LayoutId,
    pub(crate) ancestry: AncestryId,
    pub(crate) values: Slice,
    pub(crate) is_anonymous: bool,
    pub(crate) span: Span,
    pub(crate) symbol: SymbolId,
    pub(crate) steps: Option<StepId>,
    /// The innermost instantiation or loop around its `def`.
    pub(crate) frame: Option<FrameId>,
    /// A class value has here the `Class<arguments>` that it is.
    pub(crate) class_value: Option<Term>,
    /// For a class value, the record that was being built when it was first needed.
    pub(crate) maker: Option<RecordId>,
}

impl Model {
    pub(crate) fn new(dialect: Dialect) -> Self {
        let mut model = Self { dialect, ..Self::default() };
        model.layouts.push(Layout::default());
        let ty = model.record_type(&[]);
        model.ancestries.push(Ancestry { all: Vec::new(), direct: Vec::new(), ty });
        model
    }

    #[inline]
    pub(crate) fn has(&self, switch: Switch) -> bool {
        self.dialect.has(switch)
    }

    #[inline]
    pub(crate) fn record_named(&self, name: Text) -> Option<RecordId> {
        *self.records_by_name.get(name.index())?
    }

    pub(crate) fn publish(&mut self, record: RecordId) {
        let name = self.records[record].name.index();
        if self.records_by_name.len() <= name {
            self.records_by_name.resize(name + 1, None);
        }
        self.records_by_name[name].get_or_insert(record);
    }

    /// Rebuilds what is not stored, or no longer fits the records.
    pub(crate) fn index_names(&mut self) {
        self.texts.index();
        self.records_by_name.clear();
        self.records.ids().for_each(|record| self.publish(record));
    }

    /// The position in `values` of a record's field.
    #[inline]
    pub(crate) fn value_position(&self, record: RecordId, field: Text) -> Option<usize> {
        let record = &self.records[record];
        Some(record.values.range().start + self.layouts[record.layout].position(field)?)
    }

    /// The same for the field that a variable names. Records of one layout come together, so the
    /// variable remembers its last.
    #[inline]
    pub(crate) fn variable_position(&mut self, record: RecordId, variable: Term) -> Option<usize> {
        let (RecordData { layout, values, .. }, node) =
            (self.records[record], self.terms.node_mut(variable));
        let visitor = layout.index() as u32 + 1;
        if node.visitor != visitor {
            let position = self.layouts[layout].position(node.inline()[0].as_name())?;
            (node.visitor, node.result) = (visitor, Term::count(position));
        }
        Some(values.range().start + node.result.as_count())
    }

    pub(crate) fn class_value_site(&self, value: Term) -> SiteId {
        SiteId::new(self.terms.operands(value)[0].as_count())
    }

    /// The arguments written in a class value, each with its parameter's position.
    pub(crate) fn class_value_arguments(&self, value: Term) -> impl Iterator<Item = (usize, Term)> {
        let operands = self.terms.operands(value);
        let positions = self.terms.operands(operands[1]);
        operands[2..].iter().enumerate().map(|(index, &argument)| {
            let named = positions.get(index).filter(|&&position| position != Term::UNSET);
            (named.map_or(index, |position| position.as_count()), argument)
        })
    }

    /// The variables that a term uses and does not declare itself, in order of first use.
    pub(crate) fn variables(&self, term: Term) -> Vec<Term> {
        let mut pending = TermList::from_slice(&[term]);
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(term) = pending.pop() {
            if term.is_concrete() || !seen.insert(term) {
                continue;
            }
            match self.terms.parts(term, Form::Variable) {
                Some(parts) if Dependencies::of_variable(parts) != Dependencies::BOUND_VARIABLE => {
                    found.push(term)
                }
                _ => pending.extend(self.terms.operands(term).iter().rev().copied()),
            }
        }
        found
    }

    /// This leaves out the layouts and ancestries, which are counted as they are made.
    pub(crate) fn flat_size(&self) -> usize {
        self.texts.heap_size()
            + self.terms.heap_size()
            + self.records.heap_size()
            + self.provenance.heap_size()
            + size_of_val(self.values.as_slice())
    }
}
