//! Which names may stand at a place, by the tokens before it.

use std::sync::Arc;

use tdgrok_tablegen::{Symbol, SymbolKind};

use crate::outline::Kind;
use crate::scope::{Definition, Local};
use crate::view::View;

const STATEMENTS: &[&str] = &[
    "assert",
    "class",
    "def",
    "defm",
    "defset",
    "deftype",
    "defvar",
    "dump",
    "else",
    "foreach",
    "if",
    "include",
    "let",
    "multiclass",
];
const BODY_ITEMS: &[&str] = &["assert", "defvar", "dump", "field", "let"];
const TYPES: &[&str] = &["bit", "bits", "code", "dag", "int", "list", "string"];
const CONSTANTS: &[&str] = &["false", "true"];

/// The names that fit a place, the likeliest kinds first.
#[derive(Default)]
pub(crate) struct Expectation {
    pub(crate) locals: Vec<Local>,
    /// The kinds of global names that fit.
    pub(crate) globals: &'static [SymbolKind],
    pub(crate) keywords: Vec<&'static str>,
    /// The class of the records that would fit best.
    pub(crate) class: Option<String>,
}

/// A global name.
#[derive(Clone)]
pub(crate) enum Global<'a> {
    Analysed(&'a Symbol),
    /// It is in the document's own text, which may be newer than the analysis.
    Written(Definition),
}

impl View<'_> {
    /// What may follow a token, or start the file.
    pub(crate) fn expectation(&self, previous: Option<usize>) -> Expectation {
        let outline = self.outline();
        let is_open = |&(token, item): &(usize, usize)| {
            let is_whole =
                outline.items[item].kind == Kind::Include || outline.word(token) == "else";
            !is_whole && outline.items[item].kind != Kind::Stray
        };
        let in_head = previous.and_then(|it| Some((it, outline.tokens[it].item?))).filter(is_open);
        let Some((previous, item)) = in_head else {
            let owner = previous.and_then(|it| outline.item_at(outline.tokens[it].range.end));
            return match owner.map(|owner| outline.items[owner].kind) {
                Some(Kind::Class | Kind::Def) => Expectation::of_type(BODY_ITEMS),
                _ => Expectation { keywords: STATEMENTS.into(), ..Expectation::default() },
            };
        };
        let (kind, word) = (outline.items[item].kind, outline.word(previous));
        let only = |locals: Vec<Local>| Expectation { locals, ..Expectation::default() };
        let globals =
            |globals: &'static [SymbolKind]| Expectation { globals, ..Expectation::default() };
        let bracket = outline.bracket_after(previous);
        let is_named = outline.find(&(outline.items[item].head.start..previous + 1), ":").is_some();
        match (kind, word, bracket) {
            (_, ".", _) => only(
                self.shape(previous.saturating_sub(1))
                    .map(|it| self.fields_of(&it))
                    .unwrap_or_default(),
            ),
            (Kind::Let | Kind::OuterLet, "let" | ",", None) => self.settable_by(item),
            (Kind::Class | Kind::Def, ":" | ",", None) => globals(&[SymbolKind::Class]),
            (Kind::Multiclass, ":" | ",", None) | (Kind::Defm, ":", None) => {
                globals(&[SymbolKind::Multiclass])
            }
            (Kind::Defm, ",", None) => globals(&[SymbolKind::Multiclass, SymbolKind::Class]),
            (Kind::Def | Kind::Defm, _, None) if !is_named => {
                self.with_name(only(self.locals(previous)), item)
            }
            (Kind::Defset, "defset", _) | (Kind::Deftype, "=", _) | (_, "field", _) => {
                Expectation::of_type(&[])
            }
            (_, "<" | ",", Some(open)) if outline.opens_parameters(open) => {
                Expectation::of_type(&[])
            }
            (_, "<", _) if self.opens_type(previous) => Expectation::of_type(&[]),
            (
                _,
                "=" | "," | ":" | "#" | "(" | "[" | "{" | "<" | "..." | "if" | "assert" | "dump",
                _,
            ) => self.value(previous, item),
            // A dag's first argument follows its operator with no comma.
            (_, _, Some(open)) if outline.word(open) == "(" => self.value(previous, item),
            _ => Expectation::default(),
        }
    }

    /// The globals of some kinds that are defined before an offset and pass `keep`, the latest first.
    pub(crate) fn globals(
        &self,
        kinds: &[SymbolKind],
        offset: usize,
        keep: &dyn Fn(&str) -> bool,
    ) -> Vec<(String, Global<'_>)> {
        let outline = self.outline();
        let is_wanted = |item: usize| {
            let kind = match outline.items[item].kind {
                Kind::Class => SymbolKind::Class,
                Kind::Multiclass => SymbolKind::Multiclass,
                Kind::Def => SymbolKind::Def,
                _ => return false,
            };
            let mut owners = outline.outward(outline.items[item].owner);
            kinds.contains(&kind)
                && outline.name(item).len() == 1
                && owners
                    .all(|it| !matches!(outline.items[it].kind, Kind::Multiclass | Kind::Foreach))
        };
        let earlier = 0..outline.items.partition_point(|item| item.extent.start < offset);
        let unfinished = outline.item_at(offset);
        let earlier = earlier.filter(|&item| Some(item) != unfinished);
        let written = earlier
            .filter(|&item| is_wanted(item))
            .map(|item| Definition { source: Arc::clone(&self.source), item });
        let mut globals: Vec<(String, Global)> = written
            .filter(|it| keep(it.name().text()))
            .map(|it| (it.name().text().to_owned(), Global::Written(it)))
            .collect();
        globals.reverse();
        let Some(analysis) = self.analysis.as_ref().filter(|_| !kinds.is_empty()) else {
            return globals;
        };
        // Symbols are in the order that they were read, so those after the next one come too late.
        // A class does not tell, since it keeps the number of a declaration ahead of its body.
        let here = self.analysed(&(offset..offset));
        let is_later = |symbol: &Symbol| {
            here.as_ref().is_some_and(|(file, at)| {
                symbol.span.file.index() == *file && symbol.extent.start as usize > at.start
            }) && symbol.kind != SymbolKind::Class
        };
        let symbols = &analysis.names.symbols;
        let visible = &symbols[..symbols.iter().position(is_later).unwrap_or(symbols.len())];
        let fitting =
            visible.iter().rev().filter(|it| kinds.contains(&it.kind) && keep(analysis.name(it)));
        let fitting = fitting.filter(|it| it.kind == SymbolKind::Field || analysis.is_global(it));
        globals.extend(
            fitting.map(|symbol| (analysis.name(symbol).to_owned(), Global::Analysed(symbol))),
        );
        globals
    }

    fn opens_type(&self, open: usize) -> bool {
        let before = self.outline().word_before(open);
        before == "list" || before == "]" || before.starts_with('!')
    }

    fn value(&self, previous: usize, item: usize) -> Expectation {
        let outline = self.outline();
        let mut brackets =
            std::iter::successors(outline.bracket_after(previous), |&it| outline.tokens[it].within);
        let wanted = match brackets.find(|&open| outline.word(open) != "[") {
            Some(open) => self.call(open).and_then(|call| {
                call.parameters.get(self.parameter_after(&call, previous)).cloned()
            }),
            None if matches!(
                outline.items[item].kind,
                Kind::Let | Kind::OuterLet | Kind::Field
            ) =>
            {
                let name = outline.text(&outline.name(item));
                self.settable_by(item).locals.into_iter().find(|field| field.name() == name)
            }
            None => None,
        };
        let expectation = Expectation {
            locals: self.locals(previous),
            globals: &[
                SymbolKind::Def,
                SymbolKind::Variable,
                SymbolKind::Defset,
                SymbolKind::Class,
            ],
            keywords: CONSTANTS.into(),
            class: wanted.and_then(|it| Some(self.shape_of(&it)?.class()?.to_owned())),
        };
        self.with_name(expectation, item)
    }

    fn with_name(&self, mut expectation: Expectation, item: usize) -> Expectation {
        let mut around = self.outline().outward(Some(item)).map(|it| self.outline().items[it].kind);
        expectation.keywords.extend(
            around.any(|it| matches!(it, Kind::Class | Kind::Multiclass)).then_some("NAME"),
        );
        expectation
    }

    /// The fields of the record that a `let` is in, or of those that it stands before. While there
    /// are none of those, any class's field may be meant.
    fn settable_by(&self, item: usize) -> Expectation {
        let outline = self.outline();
        let own = |item: usize| Definition { source: Arc::clone(&self.source), item };
        if outline.items[item].kind != Kind::OuterLet {
            let locals = self.fields(outline.items[item].owner.map(own).into_iter().collect());
            return Expectation { locals, ..Expectation::default() };
        }
        // Until it has its `in`, what it will stand before is only the next statement.
        let has_block = !outline.inside(item).is_empty();
        let next = Some(item + 1).filter(|&it| {
            !has_block
                && outline.items.get(it).is_some_and(|it| it.owner == outline.items[item].owner)
        });
        let locals = self.fields(self.records_from(own(next.unwrap_or(item))));
        let globals: &[SymbolKind] =
            if locals.is_empty() || !has_block { &[SymbolKind::Field] } else { &[] };
        Expectation { locals, globals, ..Expectation::default() }
    }

    /// The defs and classes in a statement, and in the multiclasses that it uses.
    fn records_from(&self, statement: Definition) -> Vec<Definition> {
        let (mut pending, mut seen, mut found) = (vec![statement], Vec::new(), Vec::new());
        while let Some(Definition { source, item }) = pending.pop() {
            let outline = source.outline();
            for item in std::iter::once(item).chain(outline.inside(item)) {
                match outline.items[item].kind {
                    Kind::Class | Kind::Def => {
                        found.push(Definition { source: Arc::clone(&source), item })
                    }
                    Kind::Defm | Kind::Multiclass => {
                        for name in outline.parents(item).map(|it| outline.word(it).to_owned()) {
                            if !seen.contains(&name) {
                                pending.extend(
                                    self.template(Kind::Multiclass, &name)
                                        .or_else(|| self.template(Kind::Class, &name)),
                                );
                                seen.push(name);
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
        found
    }
}

impl Expectation {
    fn of_type(keywords: &[&'static str]) -> Expectation {
        let globals = &[SymbolKind::Class, SymbolKind::Deftype];
        Expectation { globals, keywords: [keywords, TYPES].concat(), ..Expectation::default() }
    }
}
