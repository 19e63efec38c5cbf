//! Tokens to items. No value holds a keyword or a `;`, so each of those ends whatever is unfinished.

use tdgrok_tablegen::TokenClass;

use super::{Item, Kind, Outline};

/// A closing bracket looks this far out for its partner, which keeps a file of strays linear.
const MOST_UNCLOSED: usize = 8;
/// Deeper blocks are taken as siblings, so that nothing which walks the items goes deep.
const MOST_NESTED: usize = 48;

struct Parser<'a> {
    outline: &'a mut Outline,
    at: usize,
    /// The items whose bodies are being read, each with whether that is in braces.
    open: Vec<(usize, bool)>,
}

pub(super) fn parse(outline: &mut Outline) {
    let mut parser = Parser { outline, at: 0, open: Vec::new() };
    while parser.at < parser.outline.tokens.len() {
        parser.step();
    }
    while !parser.open.is_empty() {
        parser.abandon();
    }
}

pub(super) fn closer(opener: &str) -> Option<&'static str> {
    let pairs = [("<", ">"), ("(", ")"), ("[", "]"), ("{", "}")];
    pairs.into_iter().find(|pair| pair.0 == opener).map(|pair| pair.1)
}

fn statement_kind(word: &str) -> Option<Kind> {
    Some(match word {
        "class" => Kind::Class,
        "multiclass" => Kind::Multiclass,
        "def" => Kind::Def,
        "defm" => Kind::Defm,
        "defset" => Kind::Defset,
        "deftype" => Kind::Deftype,
        "defvar" => Kind::Defvar,
        "foreach" => Kind::Foreach,
        "if" | "else" => Kind::Branch,
        "let" => Kind::OuterLet,
        "include" => Kind::Include,
        "assert" | "dump" => Kind::Check,
        _ => return None,
    })
}

impl Parser<'_> {
    fn step(&mut self) {
        let owner =
            self.open.last().map(|&(item, is_braced)| (self.outline.items[item].kind, is_braced));
        let word = self.outline.word(self.at);
        let kind = statement_kind(word);
        match (owner, kind) {
            (Some((_, true)), _) if word == "}" => {
                self.at += 1;
                self.close(true);
            }
            (Some(_), _) if word == "}" => self.abandon(),
            (Some((Kind::Class | Kind::Def, _)), _) => match kind {
                None => self.item(Kind::Field),
                Some(Kind::OuterLet) => self.item(Kind::Let),
                Some(kind @ (Kind::Defvar | Kind::Check | Kind::Include)) => self.item(kind),
                Some(_) => self.abandon(),
            },
            (Some((Kind::Multiclass, _)), Some(Kind::Class | Kind::Multiclass)) => self.abandon(),
            _ if self.open.len() > MOST_NESTED => self.abandon(),
            _ => self.item(kind.unwrap_or(Kind::Stray)),
        }
    }

    fn item(&mut self, kind: Kind) {
        let (index, first) = (self.outline.items.len(), self.at);
        let is_else = self.outline.word(first) == "else";
        self.outline.tokens[first].item = Some(index);
        self.at += 1;
        let is_whole = match kind {
            Kind::Include => self.included_name(index),
            _ if is_else || matches!(self.outline.word(first), ";" | "}") => true,
            _ => {
                self.head(index, kind);
                false
            }
        };
        let (head, owner) = (first..self.at, self.open.last().map(|open| open.0));
        let extent = self.outline.bytes(&head);
        self.outline.items.push(Item { kind, owner, head, extent, reach: 0 });

        let is_terminated = !is_whole && self.eat(";");
        let has_block = !is_whole && !is_terminated && (self.eat("in") || self.eat("then"));
        let goes_on = is_else || !is_whole && !is_terminated;
        let is_braced = goes_on && self.eat("{");
        self.open.push((index, is_braced));
        if !is_braced && !has_block && !is_else {
            self.close(!goes_on);
        }
    }

    fn included_name(&mut self, item: usize) -> bool {
        let is_there = self.outline.word(self.at).starts_with('"');
        if is_there {
            self.outline.tokens[self.at].item = Some(item);
            self.at += 1;
        }
        is_there
    }

    /// Reads up to the token that ends a head, and pairs the brackets on the way.
    fn head(&mut self, item: usize, kind: Kind) {
        let has_body = matches!(kind, Kind::Class | Kind::Multiclass | Kind::Def | Kind::Defset);
        let mut brackets: Vec<usize> = Vec::new();
        while let Some(token) = self.outline.tokens.get(self.at) {
            let word = self.outline.word(self.at);
            let is_partner = |&open: &usize| closer(self.outline.word(open)) == Some(word);
            let depth = brackets.iter().rev().take(MOST_UNCLOSED).position(is_partner);
            let ends_head = match word {
                ";" | "in" | "then" => true,
                "{" => has_body && brackets.is_empty(),
                "}" => depth.is_none(),
                _ => token.class == TokenClass::Keyword && statement_kind(word).is_some(),
            };
            if ends_head {
                return;
            }
            let opens = closer(word).is_some();
            if let Some(depth) = depth {
                let open = brackets[brackets.len() - 1 - depth];
                brackets.truncate(brackets.len() - 1 - depth);
                self.outline.tokens[open].partner = Some(self.at);
                self.outline.tokens[self.at].partner = Some(open);
            }
            let token = &mut self.outline.tokens[self.at];
            (token.item, token.within) = (Some(item), brackets.last().copied());
            brackets.extend(opens.then_some(self.at));
            self.at += 1;
        }
    }

    fn eat(&mut self, word: &str) -> bool {
        let is_there = self.outline.word(self.at) == word;
        self.at += usize::from(is_there);
        is_there
    }

    fn abandon(&mut self) {
        self.close(false);
    }

    /// Ends the innermost item at the last token, and with it those whose whole body it is.
    fn close(&mut self, is_finished: bool) {
        let end = self.outline.tokens[self.at - 1].range.end;
        let next = self.outline.tokens.get(self.at).map_or(usize::MAX, |it| it.range.start);
        while let Some((item, _)) = self.open.pop() {
            let item = &mut self.outline.items[item];
            (item.extent.end, item.reach) = (end, if is_finished { end - 1 } else { next });
            if self.open.last().is_none_or(|&(_, is_braced)| is_braced) {
                break;
            }
        }
    }
}
