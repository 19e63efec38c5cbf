//! The parser's cursor, and how it gets past errors.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::ast::{Name, SharedItem, Statement};
use super::stream::{Stream, Stretch};
use super::token::Token;
use crate::diagnostic::{Failure, Result};
use crate::limits;
use crate::model::Texts;
use crate::source::{FileId, SourceFile, Span};

/// What lasts from one statement to the next.
pub(crate) struct Parser<'f> {
    pub(crate) stream: Stream<'f>,
    token: Token,
    span: Span,
    /// How the parser gets past an error depends on the token that follows.
    had_error: bool,
}

/// The parser at work on one top-level statement, whose tree goes into `arena`.
pub(super) struct Grammar<'a, 'p, 'f> {
    pub(super) stream: &'p mut Stream<'f>,
    pub(super) texts: &'p mut Texts,
    pub(super) arena: &'a Bump,
    pub(super) token: Token,
    pub(super) span: Span,
    pub(super) previous: Span,
    /// How many `{` are open.
    pub(super) braces: usize,
    pub(super) depth: usize,
    had_error: bool,
}

impl<'f> Parser<'f> {
    pub(crate) fn new(mut stream: Stream<'f>) -> Self {
        let (token, span) = stream.next();
        Self { stream, token, span, had_error: false }
    }

    /// Whether the statements so far would be the same before any other stretch of statements.
    pub(crate) fn is_between_stretches(&self) -> bool {
        let is_at_statement = starts_statement(self.token) || self.token == Token::End;
        self.stream.has_new_stretch && is_at_statement && !self.had_error
    }

    /// Passes over the next stretch, if it is the same as `stretch` was in `sources`.
    pub(crate) fn skip(&mut self, stretch: Stretch, sources: &[SourceFile]) -> bool {
        let next = self.stream.skip(stretch, sources);
        next.inspect(|&next| (self.token, self.span) = next).is_some()
    }

    /// The file of the next token.
    pub(crate) fn file(&self) -> FileId {
        self.span.file
    }

    pub(crate) fn statement<'a>(
        &mut self,
        texts: &mut Texts,
        arena: &'a Bump,
    ) -> Option<Statement<'a>> {
        if self.token == Token::End {
            return None;
        }
        let (stream, token, span) = (&mut self.stream, self.token, self.span);
        let (previous, braces, depth, had_error) = (span, 0, 0, false);
        let mut grammar =
            Grammar { stream, texts, arena, token, span, previous, braces, depth, had_error };
        let statement = grammar.statement();
        (self.token, self.span, self.had_error) = (grammar.token, grammar.span, grammar.had_error);
        Some(statement)
    }
}

impl<'a> Grammar<'a, '_, '_> {
    /// Moves past the current token, and gives its span.
    pub(super) fn advance(&mut self) -> Span {
        match self.token {
            Token::LeftBrace => self.braces += 1,
            Token::RightBrace => self.braces = self.braces.saturating_sub(1),
            _ => {}
        }
        self.previous = self.span;
        (self.token, self.span) = self.stream.next();
        self.previous
    }

    pub(super) fn eat(&mut self, token: Token) -> bool {
        let is_there = self.token == token;
        if is_there {
            self.advance();
        }
        is_there
    }

    pub(super) fn expect(&mut self, token: Token, wanted: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    pub(super) fn name(&mut self, wanted: &str) -> Result<Name> {
        if self.token != Token::Identifier {
            return Err(self.unexpected(wanted));
        }
        let text = self.texts.intern(self.stream.text(self.span));
        Ok(Name { text, span: self.advance() })
    }

    #[cold]
    pub(super) fn unexpected(&mut self, wanted: &str) -> Failure {
        let found = match self.token {
            Token::Error if let Some(failure) = self.stream.failure.take() => return failure,
            Token::End => "the end of the file".to_owned(),
            Token::String => "a string".to_owned(),
            Token::Code => "a code block".to_owned(),
            _ => format!("`{:.60}`", self.stream.text(self.span)),
        };
        Failure::new(format!("expected {wanted}, found {found}")).at(self.span)
    }

    /// One or more items with commas between them.
    pub(super) fn separated<T: Copy>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<&'a [T]> {
        let mut items = SmallVec::<[T; 8]>::new();
        loop {
            items.push(item(self)?);
            if !self.eat(Token::Comma) {
                return Ok(self.arena.alloc_slice_copy(&items));
            }
        }
    }

    /// Counts one more level. The caller restores `depth`; so does recovery from an error.
    pub(super) fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        limits::NESTING.check(self.depth).map_err(|failure| failure.at(self.span))
    }

    pub(super) fn syntax_error(&mut self, failure: Failure) -> &'a SharedItem<'a> {
        self.had_error = true;
        let message = self.arena.alloc_str(&failure.0.message);
        let hint = failure.0.hint.as_deref().map(|hint| &*self.arena.alloc_str(hint));
        let span = failure.0.span.unwrap_or(self.span);
        self.arena.alloc(SharedItem::SyntaxError { span, message, hint, lack: failure.0.lack })
    }

    /// Skips to the next statement of the block in which `braces` were open, or to its end.
    pub(super) fn skip_statement(&mut self, braces: usize) {
        loop {
            let is_outside = self.braces <= braces;
            match self.token {
                // These never stand in a body, so they show that a `}` is missing.
                Token::End | Token::Class | Token::Multiclass => break,
                Token::RightBrace if is_outside && braces > 0 => break,
                token if is_outside && starts_statement(token) => break,
                _ => self.advance(),
            };
        }
        self.braces = braces;
    }

    /// Skips to the next item of the body in which `braces` were open, or to its end.
    pub(super) fn skip_body_item(&mut self, braces: usize) {
        while !self.is_past_body() && !self.eat(Token::Semicolon) {
            match self.token {
                Token::Let => break,
                Token::RightBrace if self.braces <= braces => break,
                _ => self.advance(),
            };
        }
        self.braces = braces;
    }

    /// Whether the token is one that no record's body holds.
    pub(super) fn is_past_body(&self) -> bool {
        use Token::*;
        matches!(self.token, End | Class | Def | Defm | Defset | Deftype | Foreach | Multiclass)
    }
}

pub(super) fn starts_statement(token: Token) -> bool {
    use Token::*;
    matches!(token, Assert | Class | Def | Defm | Defset | Deftype | Defvar | Dump)
        || matches!(token, Foreach | If | Let | Multiclass)
}
