//! What every identifier means: declarations, their uses, and how they relate.

use crate::model::{RecordId, SymbolId, Text};
use crate::source::Span;
use crate::table::{self, Id};

/// The symbols of one root. Across roots, a symbol is its path, `span.start`, kind and name.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Names {
    /// The symbols are indexed by [`SymbolId::index`]. A scope comes before what it holds.
    pub symbols: Vec<Symbol>,
    /// The occurrences are in order of their spans.
    pub occurrences: Vec<Occurrence>,
    /// Identifiers that mean nothing. Each has a diagnostic too.
    pub unresolved: Vec<Span>,
    pub edges: Vec<Edge>,
    pub passes: Vec<Pass>,
}

/// Something that is declared, and that identifiers can mean.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub name: Text,
    pub kind: SymbolKind,
    /// The symbol that declares it. A record with a computed name has its
    /// [`SymbolKind::DefTemplate`].
    pub scope: Option<SymbolId>,
    /// The name, or the keyword if no name is written.
    pub span: Span,
    /// The whole declaration.
    pub extent: Span,
    /// The record that a [`SymbolKind::Def`] became.
    pub record: Option<RecordId>,
}

/// What declares a [`Symbol`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SymbolKind {
    Class,
    Multiclass,
    /// A record, whether its name is written, computed or anonymous.
    Def,
    /// A `def` whose records get other names than the one written, such as `_gfx10` or `ld#n`.
    DefTemplate,
    Defm,
    TemplateArgument,
    Field,
    /// Declared by `defvar`, `foreach` or an operator such as `!foldl`.
    Variable,
    Defset,
    Deftype,
}

/// A piece of source that means a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub span: Span,
    pub symbol: SymbolId,
    pub role: Role,
}

/// What an [`Occurrence`] does with its symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Definition,
    /// `class X;` ahead of the class's body.
    Declaration,
    Reference,
    /// The field of a `let`. One `let` over unrelated classes can write several declarations.
    Write,
    /// The operand of a `!cast`, once for each record that it reached. It is not an identifier.
    Computed,
}

/// A relation between two symbols, as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: SymbolId,
    pub to: SymbolId,
    pub kind: EdgeKind,
}

/// What the source of an [`Edge`] does with its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EdgeKind {
    /// The target is a parent class or multiclass. A computed record inherits through its template.
    Inherits,
    /// The source is a `defm`, and the target a multiclass.
    Instantiates,
    /// The source is a field that is declared again, and the target its earlier declaration.
    Overrides,
}

/// A value written for a template argument. For a default, the span starts at the argument's name.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub parameter: SymbolId,
    pub span: Span,
    /// The argument or variable that is passed on, if the value is just that.
    pub forwards: Option<SymbolId>,
}

impl Names {
    pub(crate) fn add(&mut self, symbol: Symbol) -> SymbolId {
        table::push(&mut self.symbols, symbol);
        SymbolId::new(self.symbols.len() - 1)
    }

    pub(crate) fn mention(&mut self, span: Span, symbol: SymbolId, role: Role) {
        table::push(&mut self.occurrences, Occurrence { span, symbol, role });
    }

    pub(crate) fn relate(&mut self, from: SymbolId, kind: EdgeKind, to: SymbolId) {
        table::push(&mut self.edges, Edge { from, to, kind });
    }
}
