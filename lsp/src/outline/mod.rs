//! The statements and brackets of one file's text, however unfinished it is.
//!
//! The evaluator's parser drops a statement that has an error, and that is the one being typed.
//! This reads only keywords and brackets, follows no include, and takes every branch of an `#ifdef`.

mod parse;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::TokenClass;

pub(crate) struct Outline {
    text: Arc<str>,
    /// All but the comments and directives.
    pub(crate) tokens: Vec<Token>,
    pub(crate) comments: Vec<Range<usize>>,
    pub(crate) directives: Vec<Range<usize>>,
    /// They are in order of their starts, so an owner comes before what it holds.
    pub(crate) items: Vec<Item>,
    /// The last class and the last multiclass of each name.
    templates: FxHashMap<(Kind, String), usize>,
}

pub(crate) struct Token {
    pub(crate) class: TokenClass,
    pub(crate) range: Range<usize>,
    /// The item in whose head it stands.
    pub(crate) item: Option<usize>,
    /// The innermost bracket of that head that is open around it.
    pub(crate) within: Option<usize>,
    /// For a bracket, the one at the other end.
    pub(crate) partner: Option<usize>,
}

/// A statement, or a part of a record's body.
pub(crate) struct Item {
    pub(crate) kind: Kind,
    pub(crate) owner: Option<usize>,
    /// The tokens from its keyword up to its body or its `;`.
    pub(crate) head: Range<usize>,
    /// This is in bytes, and has the body too.
    pub(crate) extent: Range<usize>,
    /// The last offset at which typing adds to it. If it is unfinished, that is past its extent.
    reach: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Class,
    Multiclass,
    Def,
    Defm,
    Defset,
    Deftype,
    Defvar,
    Foreach,
    /// `if`, or its `else`.
    Branch,
    /// `let ... in`
    OuterLet,
    /// `let` in a record's body.
    Let,
    Field,
    Include,
    /// `assert` or `dump`.
    Check,
    /// Text that starts no statement.
    Stray,
}

/// The tokens of `type name = value`, as a field or a parameter has them.
#[derive(Clone)]
pub(crate) struct Declaration {
    pub(crate) tokens: Range<usize>,
    pub(crate) name: usize,
}

impl Outline {
    pub(crate) fn of(text: &Arc<str>) -> Outline {
        let mut outline = Outline {
            text: Arc::clone(text),
            tokens: Vec::new(),
            comments: Vec::new(),
            directives: Vec::new(),
            items: Vec::new(),
            templates: FxHashMap::default(),
        };
        for (class, range) in tdgrok_tablegen::tokens(text) {
            let (item, within, partner) = (None, None, None);
            match class {
                TokenClass::Comment => outline.comments.push(range),
                TokenClass::Directive => outline.directives.push(range),
                _ => outline.tokens.push(Token { class, range, item, within, partner }),
            }
        }
        parse::parse(&mut outline);
        for (index, item) in outline.items.iter().enumerate() {
            if matches!(item.kind, Kind::Class | Kind::Multiclass) {
                let name = outline.word(item.head.start + 1).to_owned();
                outline.templates.insert((item.kind, name), index);
            }
        }
        outline
    }

    /// A token's text. It is empty if there is no such token.
    pub(crate) fn word(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &self.text[token.range.clone()])
    }

    pub(crate) fn word_before(&self, token: usize) -> &str {
        token.checked_sub(1).map_or("", |before| self.word(before))
    }

    pub(crate) fn is_identifier(&self, token: usize) -> bool {
        self.tokens.get(token).is_some_and(|token| token.class == TokenClass::Identifier)
    }

    /// The bytes of some tokens, of which there must be at least one.
    pub(crate) fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].range.start..self.tokens[tokens.end - 1].range.end
    }

    pub(crate) fn text(&self, tokens: &Range<usize>) -> &str {
        if tokens.is_empty() { "" } else { &self.text[self.bytes(tokens)] }
    }

    /// The last token that starts before an offset.
    pub(crate) fn token_before(&self, offset: usize) -> Option<usize> {
        self.tokens.partition_point(|token| token.range.start < offset).checked_sub(1)
    }

    /// The token under a cursor. An identifier wins over what it touches.
    pub(crate) fn token_at(&self, offset: usize) -> Option<usize> {
        let last = self.token_before(offset + 1)?;
        let touches = |&token: &usize| offset <= self.tokens[token].range.end;
        let touching = [last, last.saturating_sub(1)].into_iter().filter(touches);
        touching.min_by_key(|&token| !self.is_identifier(token))
    }

    /// The innermost item that typing at an offset adds to.
    pub(crate) fn item_at(&self, offset: usize) -> Option<usize> {
        let last = self.items.partition_point(|item| item.extent.start < offset).checked_sub(1);
        self.outward(last).find(|&item| offset <= self.items[item].reach)
    }

    /// An item, its owner, and so on.
    pub(crate) fn outward(&self, item: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(item, |&item| self.items[item].owner)
    }

    /// All that an item holds, at any depth.
    pub(crate) fn inside(&self, item: usize) -> Range<usize> {
        let end = self.items[item].extent.end;
        item + 1..self.items.partition_point(|it| it.extent.start < end)
    }

    pub(crate) fn template(&self, kind: Kind, name: &str) -> Option<usize> {
        self.templates.get(&(kind, name.to_owned())).copied()
    }

    /// The tokens of an item's name. A record's may be several, or none.
    pub(crate) fn name(&self, item: usize) -> Range<usize> {
        let Item { kind, ref head, .. } = self.items[item];
        let second = head.start + 1;
        match kind {
            Kind::Def | Kind::Defm => second..self.find(head, ":").unwrap_or(head.end),
            Kind::Field | Kind::Defset => {
                self.declaration(head.clone()).map_or(second..second, |it| it.name..it.name + 1)
            }
            _ => second..second + usize::from(second < head.end && self.is_identifier(second)),
        }
    }

    pub(crate) fn declaration(&self, tokens: Range<usize>) -> Option<Declaration> {
        let name = self.find(&tokens, "=").unwrap_or(tokens.end).checked_sub(1)?;
        (name > tokens.start && self.is_identifier(name)).then_some(Declaration { tokens, name })
    }

    pub(crate) fn parameters(&self, item: usize) -> Vec<Declaration> {
        let open = self.items[item].head.start + 2;
        let lists = if self.opens_parameters(open) { self.arguments(open) } else { Vec::new() };
        lists.into_iter().filter_map(|tokens| self.declaration(tokens)).collect()
    }

    /// Whether this is the `<` after the name that a class or multiclass is given.
    pub(crate) fn opens_parameters(&self, token: usize) -> bool {
        let keyword = token.checked_sub(2).map(|keyword| self.word(keyword));
        self.word(token) == "<" && matches!(keyword, Some("class" | "multiclass"))
    }

    /// The names after the `:` of a record, a class or a multiclass.
    pub(crate) fn parents(&self, item: usize) -> impl Iterator<Item = usize> {
        let head = &self.items[item].head;
        (self.find(head, ":").unwrap_or(head.end)..head.end).filter(|&token| {
            self.tokens[token].within.is_none()
                && self.is_identifier(token)
                && matches!(self.word_before(token), ":" | ",")
        })
    }

    /// The tokens between the commas of a bracket. There is always one range, which may be empty.
    pub(crate) fn arguments(&self, open: usize) -> Vec<Range<usize>> {
        let (end, mut start) = (self.end_of(open), open + 1);
        let mut arguments = Vec::new();
        while let Some(comma) = self.find(&(start..end), ",") {
            arguments.push(start..comma);
            start = comma + 1;
        }
        arguments.push(start..end);
        arguments
    }

    /// The bracket that is open just after a token.
    pub(crate) fn bracket_after(&self, token: usize) -> Option<usize> {
        let opens = self.tokens[token].item.is_some() && parse::closer(self.word(token)).is_some();
        if opens { Some(token) } else { self.tokens[token].within }
    }

    /// The first of some tokens that is this word, outside the brackets that they open.
    pub(crate) fn find(&self, tokens: &Range<usize>, word: &str) -> Option<usize> {
        let mut token = tokens.start;
        while token < tokens.end && self.word(token) != word {
            token =
                if self.bracket_after(token) == Some(token) { self.end_of(token) } else { token }
                    + 1;
        }
        (token < tokens.end).then_some(token)
    }

    /// A bracket's partner or, if it has none, the end of its head.
    fn end_of(&self, open: usize) -> usize {
        let head_end = self.tokens[open].item.map_or(open + 1, |item| self.items[item].head.end);
        self.tokens[open].partner.unwrap_or(head_end)
    }
}
