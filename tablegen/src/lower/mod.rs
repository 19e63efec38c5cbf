//! Syntax to terms and drafts: name resolution and type checking.
//!
//! Every piece of source is lowered once, whether or not anything instantiates it, so every
//! identifier is resolved: also in an unused class and in a branch that is never taken.

mod body;
mod definition;
mod multiclass;
mod operators;
mod outer_let;
mod reference;
mod scope;
mod statement;
mod value;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::outer_let::OuterLet;
use self::scope::Scope;
use crate::diagnostic::{Failure, Result};
use crate::dialect::{Dialect, Switch};
use crate::engine::{Activity, Draft, Engine, Entry, Loop, Within};
use crate::model::{ClassId, Parameter, RecordId, StepId, SymbolId, Term, Text, Type};
use crate::names::{Role, Symbol, SymbolKind};
use crate::source::Span;
use crate::syntax::ast::Name;

#[derive(Clone)]
pub(crate) struct Lowerer {
    pub(crate) engine: Engine,
    /// The classes that were declared ahead of their bodies, in order of their bodies.
    pub(crate) redefined_classes: Vec<ClassId>,
    classes: FxHashMap<Text, ClassName>,
    multiclasses: FxHashMap<Text, Multiclass>,
    aliases: FxHashMap<Text, (Type, SymbolId)>,
    /// Top-level `defvar`s and `defset`s.
    globals: FxHashMap<Text, (Term, SymbolId)>,
    /// The latest declaration of each field, for a `let` that reaches no record.
    latest_fields: FxHashMap<Text, SymbolId>,
    /// `NAME`
    implicit_name: Text,
    scope: Scope,
    lets: Vec<OuterLet>,
    /// The assignments of `lets`, for the records under them.
    let_steps: Option<StepId>,
    loops: Vec<Loop>,
    open_multiclass: Option<OpenMulticlass>,
    open_class: Option<ClassId>,
    /// The class or def whose parents or body are being read.
    draft: Option<Draft>,
    within: Within,
    /// The scope of the symbols declared now.
    owner: Option<SymbolId>,
    /// The identifiers of the current def's name that are just text.
    name_pieces: Vec<Span>,
    /// The latest expression that read a field of a finished record, with that record and field.
    last_copy: Option<(Span, RecordId, Text)>,
}

#[derive(Clone, Copy)]
struct ClassName {
    id: ClassId,
    /// `Class:NAME`
    name_variable: Text,
    /// This is the position of its definition among the occurrences, which a later body turns into
    /// a declaration.
    definition: usize,
}

#[derive(Clone)]
struct Multiclass {
    symbol: SymbolId,
    name_variable: Text,
    parameters: Vec<Parameter>,
    /// They never change, so copies of the evaluator's state share them.
    entries: Arc<[Entry]>,
}

#[derive(Clone)]
struct OpenMulticlass {
    name: Text,
    /// The variable `Multiclass::NAME`.
    name_value: Term,
    entries: Vec<Entry>,
}

impl Lowerer {
    pub(crate) fn new(dialect: Dialect) -> Self {
        let mut engine = Engine::new(dialect);
        Self {
            implicit_name: engine.model.texts.intern("NAME"),
            engine,
            redefined_classes: Vec::new(),
            classes: FxHashMap::default(),
            multiclasses: FxHashMap::default(),
            aliases: FxHashMap::default(),
            globals: FxHashMap::default(),
            latest_fields: FxHashMap::default(),
            scope: Scope::default(),
            lets: Vec::new(),
            let_steps: None,
            loops: Vec::new(),
            open_multiclass: None,
            open_class: None,
            draft: None,
            within: Within::Nothing,
            owner: None,
            name_pieces: Vec::new(),
            last_copy: None,
        }
    }

    fn has(&self, switch: Switch) -> bool {
        self.engine.model.has(switch)
    }

    fn text(&self, text: Text) -> &str {
        &self.engine.model.texts[text]
    }

    pub(crate) fn type_of(&self, term: Term) -> Type {
        self.engine.model.type_of(term)
    }

    fn type_name(&self, ty: Type) -> String {
        self.engine.model.type_name(ty)
    }

    /// Runs `work`. If it fails, reports why, and gives nothing.
    fn attempt<T>(
        &mut self,
        activity: Activity,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Option<T> {
        let (mark, within) = (self.engine.begin(activity), self.within);
        let result = work(self);
        self.within = within;
        self.engine.end(mark, result)
    }

    fn add_symbol(&mut self, name: Name, kind: SymbolKind, extent: Span) -> SymbolId {
        let (scope, span) = (self.owner, name.span);
        self.engine.names.add(Symbol { name: name.text, kind, scope, span, extent, record: None })
    }

    /// A symbol whose name is written at its definition.
    fn define_symbol(&mut self, name: Name, kind: SymbolKind, extent: Span) -> SymbolId {
        let symbol = self.add_symbol(name, kind, extent);
        self.engine.names.mention(name.span, symbol, Role::Definition);
        symbol
    }

    fn refer(&mut self, span: Span, symbol: SymbolId) {
        self.engine.names.mention(span, symbol, Role::Reference);
    }

    /// Notes that `name` means nothing, and hints at the nearest of the `known` names.
    #[cold]
    fn unknown(
        &mut self,
        name: Name,
        message: String,
        known: impl FnOnce(&Self) -> Vec<Text>,
    ) -> Failure {
        self.engine.names.unresolved.push(name.span);
        let known = if self.engine.wants_hints() { known(self) } else { Vec::new() };
        let candidates = known.iter().map(|&text| self.text(text));
        Failure::new(message).at(name.span).suggest(self.text(name.text), candidates)
    }
}
