//! What every identifier means: declarations, their uses, and how they relate.

use crate::model::{RecordId, Text};
use crate::source::Span;
use crate::table::{Id, id};

/// The symbols of one root. Across roots, a symbol is its path, `span.start`, kind and name.
#[derive(Default)]
pub struct Names {
    /// Indexed by [`SymbolId::index`]. A scope comes before what it holds.
    pub symbols: Vec<Symbol>,
    pub occurrences: Vec<Occurrence>,
    /// Identifiers that mean nothing. Each has a diagnostic too.
    pub unresolved: Vec<Span>,
    pub edges: Vec<Edge>,
    pub passes: Vec<Pass>,
}

id!(
    /// A position in [`Names::symbols`].
    pub SymbolId
);

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub name: Text,
    pub kind: SymbolKind,
    /// What declares it. For a record with a computed name, its [`SymbolKind::DefTemplate`].
    pub scope: Option<SymbolId>,
    /// The name, or the keyword if no name is written.
    pub span: Span,
    /// The whole declaration.
    pub extent: Span,
    pub record: Option<RecordId>,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub span: Span,
    pub symbol: SymbolId,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Definition,
    /// `class X;` ahead of the class's body.
    Declaration,
    Reference,
    /// The field of a `let`. One `let` over unrelated classes can write several declarations.
    Write,
    /// The operand of a `!cast`, once for each record that it reached. Not an identifier.
    Computed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: SymbolId,
    pub to: SymbolId,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EdgeKind {
    /// To a parent class or multiclass. A computed record inherits through its template.
    Inherits,
    /// From a `defm` to a multiclass.
    Instantiates,
    /// From a field that is declared again to its earlier declaration.
    Overrides,
}

/// A value written for a template argument.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub parameter: SymbolId,
    pub span: Span,
    /// The argument or variable that is passed on, if the value is just that.
    pub forwards: Option<SymbolId>,
}

impl Names {
    pub(crate) fn add(&mut self, symbol: Symbol) -> SymbolId {
        self.symbols.push(symbol);
        SymbolId::new(self.symbols.len() - 1)
    }

    pub(crate) fn mention(&mut self, span: Span, symbol: SymbolId, role: Role) {
        self.occurrences.push(Occurrence { span, symbol, role });
    }

    pub(crate) fn relate(&mut self, from: SymbolId, kind: EdgeKind, to: SymbolId) {
        self.edges.push(Edge { from, to, kind });
    }
}

impl SymbolKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Multiclass => "multiclass",
            Self::Def => "def",
            Self::DefTemplate => "def_template",
            Self::Defm => "defm",
            Self::TemplateArgument => "template_argument",
            Self::Field => "field",
            Self::Variable => "variable",
            Self::Defset => "defset",
            Self::Deftype => "deftype",
        }
    }
}
