//! What is declared around a place, and what type a value has, told from outlines alone.
//!
//! The analysis only says which file defines a class. So all this holds for unfinished text too.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tdgrok_tablegen::SymbolKind;

use crate::markdown::one_line;
use crate::outline::{Declaration, Kind, Outline};
use crate::source::{Place, Source};
use crate::view::View;

/// A type is followed through at most this many variables and fields.
const MOST_STEPS: usize = 12;

/// A class, a multiclass or a def.
#[derive(Clone)]
pub(crate) struct Definition {
    pub(crate) source: Arc<Source>,
    pub(crate) item: usize,
}

/// A parameter, a field or a variable.
#[derive(Clone)]
pub(crate) struct Local {
    pub(crate) source: Arc<Source>,
    pub(crate) kind: SymbolKind,
    declaration: Declaration,
    typing: Typing,
}

/// Where a local's type can be read. Each has the last token of a value.
#[derive(Clone, Copy)]
enum Typing {
    Written,
    ValueOf(usize),
    ElementOf(usize),
    Unknown,
}

/// As much of a type as tells which fields there are.
#[derive(Clone, PartialEq)]
pub(crate) enum Shape {
    Class(String),
    Record(String),
    List(Box<Shape>),
}

/// A use of a class or multiclass, with its `<`.
pub(crate) struct Call {
    pub(crate) callee: Definition,
    pub(crate) parameters: Vec<Local>,
    pub(crate) arguments: Vec<Range<usize>>,
}

impl Definition {
    pub(crate) fn kind(&self) -> Kind {
        self.source.outline().items[self.item].kind
    }

    pub(crate) fn name(&self) -> Place {
        let outline = self.source.outline();
        let (name, keyword) = (outline.name(self.item), outline.items[self.item].head.start);
        self.source.place(outline.bytes(&if name.is_empty() { keyword..keyword + 1 } else { name }))
    }

    pub(crate) fn head(&self) -> &str {
        self.source.outline().text(&self.source.outline().items[self.item].head)
    }

    pub(crate) fn parameters(&self) -> Vec<Local> {
        let parameters = self.source.outline().parameters(self.item).into_iter();
        parameters
            .map(|it| Local::written(&self.source, SymbolKind::TemplateArgument, it))
            .collect()
    }
}

impl Local {
    fn written(source: &Arc<Source>, kind: SymbolKind, declaration: Declaration) -> Local {
        Local { source: Arc::clone(source), kind, declaration, typing: Typing::Written }
    }

    pub(crate) fn name(&self) -> &str {
        self.source.outline().word(self.declaration.name)
    }

    pub(crate) fn place(&self) -> Place {
        self.source.place(self.source.outline().tokens[self.declaration.name].range.clone())
    }

    /// The whole declaration, on one line.
    pub(crate) fn text(&self) -> String {
        one_line(self.source.outline().text(&self.declaration.tokens))
    }

    pub(crate) fn written_type(&self) -> Option<&str> {
        let tokens = self.declaration.tokens.start..self.declaration.name;
        matches!(self.typing, Typing::Written).then(|| self.source.outline().text(&tokens))
    }
}

impl View<'_> {
    /// The class or multiclass of this name, in the newest text of its file.
    pub(crate) fn template(&self, kind: Kind, name: &str) -> Option<Definition> {
        let in_source = |source: &Arc<Source>| {
            Some(Definition {
                source: Arc::clone(source),
                item: source.outline().template(kind, name)?,
            })
        };
        let elsewhere = || {
            let analysis = self.analysis.as_ref()?;
            let kind = if kind == Kind::Class { SymbolKind::Class } else { SymbolKind::Multiclass };
            let source = &analysis.sources[analysis.template(kind, name)?.span.file.index()];
            in_source(self.documents.with_path(&source.path).map_or(source, |it| &it.source))
        };
        elsewhere().or_else(|| in_source(&self.source))
    }

    /// Whether the name at a token is that of a class or of a multiclass, by where it stands.
    pub(crate) fn template_kind(&self, token: usize) -> Kind {
        let (outline, at) = (self.outline(), &self.outline().tokens[token]);
        let item = at.item.filter(|_| at.within.is_none());
        match item.map(|item| (item, outline.items[item].kind)) {
            Some((_, Kind::Multiclass)) => Kind::Multiclass,
            Some((item, Kind::Defm)) => {
                let mut later = outline.parents(item).skip(1).take_while(|&it| it <= token);
                let has_class =
                    later.any(|it| self.template(Kind::Class, outline.word(it)).is_some());
                if has_class { Kind::Class } else { Kind::Multiclass }
            }
            _ => Kind::Class,
        }
    }

    /// The call whose arguments this token opens, if it opens any.
    pub(crate) fn call(&self, open: usize) -> Option<Call> {
        let (outline, name) = (self.outline(), open.checked_sub(1)?);
        if outline.word(open) != "<"
            || !outline.is_identifier(name)
            || outline.opens_parameters(open)
        {
            return None;
        }
        let callee = self.template(self.template_kind(name), outline.word(name))?;
        Some(Call { parameters: callee.parameters(), arguments: outline.arguments(open), callee })
    }

    /// The parameter that the text just after a token of a call is for.
    pub(crate) fn parameter_after(&self, call: &Call, token: usize) -> usize {
        let position = call.arguments.iter().rposition(|it| it.start <= token + 1).unwrap_or(0);
        let named = self.argument_name(&call.arguments[position]);
        named
            .and_then(|name| call.parameters.iter().position(|it| it.name() == name))
            .unwrap_or(position)
    }

    pub(crate) fn argument_name(&self, argument: &Range<usize>) -> Option<&str> {
        let is_named = argument.len() > 1 && self.outline().word(argument.start + 1) == "=";
        is_named.then(|| self.outline().word(argument.start))
    }

    /// The fields of these definitions and of all that they inherit, the nearest first.
    pub(crate) fn fields(&self, definitions: Vec<Definition>) -> Vec<Local> {
        let (mut pending, mut seen, mut fields) = (definitions, FxHashSet::default(), Vec::new());
        while let Some(Definition { source, item }) = pending.pop() {
            let outline = source.outline();
            let own = outline
                .inside(item)
                .map(|it| &outline.items[it])
                .filter(|it| it.kind == Kind::Field);
            let own = own.filter_map(|field| outline.declaration(field.head.clone()));
            fields.extend(own.map(|it| Local::written(&source, SymbolKind::Field, it)));
            let parents = outline.parents(item).map(|parent| outline.word(parent));
            let new = parents.filter(|&name| seen.insert(name.to_owned()));
            pending.extend(new.filter_map(|name| self.template(Kind::Class, name)));
        }
        fields
    }

    /// All that a name just after this token could mean, but for globals. The innermost comes first.
    pub(crate) fn locals(&self, token: usize) -> Vec<Local> {
        let outline = self.outline();
        let brackets =
            std::iter::successors(outline.bracket_after(token), |&it| outline.tokens[it].within);
        let mut locals: Vec<Local> = brackets.flat_map(|open| self.bound_by(open)).collect();
        let offset = outline.tokens[token].range.end;
        let around: Vec<usize> = outline.outward(outline.item_at(offset)).collect();
        let variable = |item: usize, typing: fn(usize) -> Typing| {
            let (tokens, name) = (outline.items[item].head.clone(), outline.name(item).next()?);
            let (kind, typing) = (SymbolKind::Variable, typing(tokens.end - 1));
            Some(Local {
                source: Arc::clone(&self.source),
                kind,
                declaration: Declaration { tokens, name },
                typing,
            })
        };
        for owner in around.iter().copied().map(Some).chain([None]) {
            let siblings = owner.map_or(0..outline.items.len(), |owner| outline.inside(owner));
            let earlier = siblings.rev().filter(|&it| {
                let item = &outline.items[it];
                item.kind == Kind::Defvar && item.owner == owner && item.head.end <= token
            });
            locals.extend(earlier.filter_map(|item| variable(item, Typing::ValueOf)));
            let Some(item) = owner else { break };
            let definition = Definition { source: Arc::clone(&self.source), item };
            let is_in_body = outline.items[item].head.end <= token;
            match definition.kind() {
                Kind::Foreach if is_in_body => locals.extend(variable(item, Typing::ElementOf)),
                Kind::Class | Kind::Def if is_in_body => {
                    locals.extend(self.fields(vec![definition.clone()]))
                }
                _ => {}
            }
            let earlier = |it: &Local| it.declaration.tokens.end <= token;
            locals.extend(definition.parameters().into_iter().filter(earlier));
        }
        locals
    }

    /// The shape of the value that ends with this token.
    pub(crate) fn shape(&self, last: usize) -> Option<Shape> {
        self.shape_within(last, MOST_STEPS)
    }

    pub(crate) fn shape_of(&self, local: &Local) -> Option<Shape> {
        self.shape_of_within(local, MOST_STEPS)
    }

    /// The variables of `!foreach`, `!filter` or `!foldl`, if this bracket is theirs.
    fn bound_by(&self, open: usize) -> Vec<Local> {
        let outline = self.outline();
        let (list, variables): (usize, &[usize]) = match outline.word_before(open) {
            "!foreach" | "!filter" => (1, &[0]),
            "!foldl" => (1, &[3, 2]),
            _ => return Vec::new(),
        };
        let arguments = outline.arguments(open);
        let local = |(rank, &position): (usize, &usize)| {
            let tokens = arguments.get(position).filter(|it| it.len() == 1)?.clone();
            let list = arguments.get(list).filter(|it| rank == 0 && !it.is_empty());
            let typing = list.map_or(Typing::Unknown, |list| Typing::ElementOf(list.end - 1));
            let declaration = Declaration { name: tokens.start, tokens };
            Some(Local {
                source: Arc::clone(&self.source),
                kind: SymbolKind::Variable,
                declaration,
                typing,
            })
        };
        variables.iter().enumerate().filter_map(local).collect()
    }

    fn shape_of_within(&self, local: &Local, steps: usize) -> Option<Shape> {
        match local.typing {
            Typing::Written => written_shape(local.source.outline(), local.declaration.name - 1),
            Typing::ValueOf(last) => self.shape_within(last, steps),
            Typing::ElementOf(last) => self.shape_within(last, steps)?.element(),
            Typing::Unknown => None,
        }
    }

    fn shape_within(&self, last: usize, steps: usize) -> Option<Shape> {
        let (outline, steps) = (self.outline(), steps.checked_sub(1)?);
        let (word, open) =
            (outline.word(last), outline.tokens[last].partner.filter(|&it| it < last));
        let Some(open) = open else {
            return outline.is_identifier(last).then(|| self.shape_of_name(last, steps))?;
        };
        let before = open.checked_sub(1)?;
        let argument = |position: usize| {
            let tokens = outline.arguments(open).into_iter().nth(position)?;
            self.shape_within(tokens.last()?, steps)
        };
        match (word, outline.word(before)) {
            (">", class) => Some(Shape::Class(class.to_owned())),
            (")", ">") => written_shape(outline, before.checked_sub(1)?),
            (")", "!head") => argument(0)?.element(),
            (")", "!tail" | "!listconcat" | "!listremove") => argument(0),
            (")", "!if" | "!filter") => argument(1),
            ("]", ")" | "]") => self.shape_within(before, steps)?.element(),
            ("]", _) if outline.is_identifier(before) => {
                self.shape_within(before, steps)?.element()
            }
            ("]", _) => argument(0).map(|first| Shape::List(first.into())),
            _ => None,
        }
    }

    fn shape_of_name(&self, token: usize, steps: usize) -> Option<Shape> {
        let name = self.outline().word(token);
        let named = |locals: Vec<Local>| locals.into_iter().find(|local| local.name() == name);
        if self.outline().word_before(token) != "." {
            return match named(self.locals(token.checked_sub(1)?)) {
                Some(local) => self.shape_of_within(&local, steps),
                None => Some(Shape::Record(name.to_owned())),
            };
        }
        let owner = self.shape_within(token.checked_sub(2)?, steps)?;
        self.shape_of_within(&named(self.fields_of(&owner))?, steps)
    }

    pub(crate) fn fields_of(&self, shape: &Shape) -> Vec<Local> {
        self.fields(match shape {
            Shape::Class(class) => self.template(Kind::Class, class).into_iter().collect(),
            Shape::Record(record) => self.definitions_of(record),
            Shape::List(_) => Vec::new(),
        })
    }

    /// A record's `def`, and the classes that a `defm` may have added.
    fn definitions_of(&self, name: &str) -> Vec<Definition> {
        let outline = self.outline();
        let is_it = |&it: &usize| {
            outline.items[it].kind == Kind::Def && outline.text(&outline.name(it)) == name
        };
        if let Some(item) =
            (0..outline.items.len()).find(|it| outline.items[*it].owner.is_none() && is_it(it))
        {
            return vec![Definition { source: Arc::clone(&self.source), item }];
        }
        let Some((analysis, record)) =
            self.analysis.as_ref().and_then(|it| Some((it, it.records.get(name)?)))
        else {
            return Vec::new();
        };
        let Place { source, range } = analysis.place(record.span());
        let own = source
            .outline()
            .item_at(range.start + 1)
            .map(|item| Definition { source: Arc::clone(&source), item });
        record
            .parents()
            .filter_map(|class| self.template(Kind::Class, class.name()))
            .chain(own)
            .collect()
    }
}

impl Shape {
    fn element(self) -> Option<Shape> {
        if let Shape::List(element) = self { Some(*element) } else { None }
    }

    /// The class that it names, through any lists.
    pub(crate) fn class(&self) -> Option<&str> {
        match self {
            Shape::Class(class) => Some(class),
            Shape::List(element) => element.class(),
            Shape::Record(_) => None,
        }
    }
}

/// The shape of the type that ends with this token.
fn written_shape(outline: &Outline, last: usize) -> Option<Shape> {
    let lists = (0..=last).rev().take(MOST_STEPS).take_while(|&it| outline.word(it) == ">").count();
    let name = last.checked_sub(lists).filter(|&name| outline.is_identifier(name))?;
    Some(
        (0..lists)
            .fold(Shape::Class(outline.word(name).to_owned()), |it, _| Shape::List(it.into())),
    )
}
