//! OpenGrok's query syntax, which is Lucene's: the text of one search field to an expression.
//!
//! ```text
//! any  = all { "OR" all }
//! all  = unit { ["AND"] unit }
//! unit = ("NOT" | "!" | "-" | "+") unit | [key ":"] ("(" any ")" | word | "phrase" | /regex/)
//! ```
//!
//! Code is full of Lucene's punctuation, so it is read as text wherever it can be: `AMDGPU::COPY`,
//! `!cast`, `hwreg(HW_REG_MODE)` and `lib/Target` are words. Lucene's other operators are refused
//! by name, since as text they would silently find nothing.

use std::ops::Range;

use tdgrok_tablegen::is_bang_operator;

use super::expr::{Expr, Key, Term};
use super::pattern::Pattern;
use super::query_error::{Origin, QueryError};

const MAX_NESTING: usize = 32;
const MAX_TERMS: usize = 64;

/// `None` for a blank field. Terms without a key of their own get `key`.
pub(super) fn parse(field: &'static str, key: Key, text: &str) -> Result<Option<Expr>, QueryError> {
    let mut parser = Parser { field, text, at: 0, nesting: 0, terms: 0 };
    if parser.rest().is_empty() {
        return Ok(None);
    }
    let expr = parser.any(key)?;
    if parser.rest().is_empty() {
        Ok(Some(expr))
    } else {
        Err(parser
            .error(parser.at..parser.at + 1, "this `)` closes nothing; write `\\)` for the text"))
    }
}

struct Parser<'a> {
    field: &'static str,
    text: &'a str,
    at: usize,
    nesting: usize,
    terms: usize,
}

impl<'a> Parser<'a> {
    fn any(&mut self, key: Key) -> Result<Expr, QueryError> {
        let mut choices = vec![self.all(key)?];
        while self.operator(&["OR", "||"])? {
            choices.push(self.all(key)?);
        }
        Ok(Expr::any(choices))
    }

    fn all(&mut self, key: Key) -> Result<Expr, QueryError> {
        let mut parts = vec![self.unit(key)?];
        while !self.at_group_end() && self.peek(&["OR", "||"]).is_none() {
            self.operator(&["AND", "&&"])?;
            parts.push(self.unit(key)?);
        }
        Ok(Expr::all(parts))
    }

    fn unit(&mut self, key: Key) -> Result<Expr, QueryError> {
        let rest = self.rest();
        let start = self.at;
        if let Some(operator) = self.peek(&["OR", "||", "AND", "&&"]) {
            let message =
                format!("`{operator}` needs a term before it; write \"{operator}\" for the text");
            return Err(self.error(start..start + operator.len(), message));
        }
        if self.operator(&["NOT"])? || self.sign('-') || !is_code(rest) && self.sign('!') {
            return Ok(Expr::Not(Box::new(self.nested(start, |parser| parser.unit(key))?)));
        }
        if self.sign('+') {
            return self.nested(start, |parser| parser.unit(key));
        }
        let prefix = rest.split_once(':').filter(|(_, operand)| !operand.starts_with(':'));
        match prefix.and_then(|(name, _)| Some((name, Key::named(name)?))) {
            Some((name, key)) => {
                self.at += name.len() + 1;
                if self.at_group_end() {
                    return Err(
                        self.error(start..self.at, format!("`{name}:` needs a term after it"))
                    );
                }
                self.operand(key, start)
            }
            None => self.operand(key, start),
        }
    }

    fn operand(&mut self, key: Key, start: usize) -> Result<Expr, QueryError> {
        let rest = self.rest();
        let opening = self.at..self.at + 1;
        if rest.starts_with(')') {
            return Err(self.error(opening, "expected a term before this `)`"));
        }
        if rest.starts_with('(') {
            self.at += 1;
            let inside = (!self.rest().is_empty())
                .then(|| self.nested(start, |parser| parser.any(key)))
                .transpose()?;
            return match inside {
                Some(inside) if self.rest().starts_with(')') => {
                    self.at += 1;
                    self.refuse_modifier(self.at, false)?;
                    Ok(inside)
                }
                _ => Err(self.error(opening, "this `(` is never closed; write `\\(` for the text")),
            };
        }
        let field_name = if key == Key::Field { Some(self.field_name()?) } else { None };
        let pattern_start = self.at;
        self.refuse_range()?;
        let pattern = self.pattern()?;
        let origin = Origin { field: self.field, span: pattern_start..self.at };
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(origin.error(format!("the query has more than {MAX_TERMS} terms")));
        }
        match field_name {
            Some(name) => {
                Ok(Term::field(name, pattern, Origin { span: start..self.at, ..origin })?.into())
            }
            None => Ok(Term::new(key, pattern, origin)?.into()),
        }
    }

    /// The `NAME=` of `field:NAME=VALUE`.
    fn field_name(&mut self) -> Result<&'a str, QueryError> {
        let word = self.rest().split(char::is_whitespace).next().unwrap_or_default();
        match word.split_once('=') {
            Some((name, value)) if !name.is_empty() && !value.is_empty() => {
                self.at += name.len() + 1;
                Ok(name)
            }
            _ => Err(self.error(self.at..self.at + word.len(), "expected `field:NAME=VALUE`")),
        }
    }

    fn pattern(&mut self) -> Result<Pattern, QueryError> {
        let rest = &self.text[self.at..];
        let opening = self.at..self.at + 1;
        if let Some(inside) = rest.strip_prefix('"') {
            let Some((end, _)) = unescaped(inside).find(|&(_, character)| character == '"') else {
                return Err(self.error(opening, "this `\"` is never closed"));
            };
            self.at += end + 2;
            self.refuse_modifier(self.at, true)?;
            return Ok(Pattern::phrase(&inside[..end]));
        }
        // A regex of nothing but slashes is of no use, so this is a comment from the source.
        if rest.starts_with("//") && ends_term(rest.trim_start_matches('/')) {
            let comment = &rest[..comment_length(rest)];
            self.at += comment.len();
            return Ok(Pattern::Phrase(comment.to_owned()));
        }
        if let Some(inside) = rest.strip_prefix('/') {
            let closes =
                |&(at, character): &(usize, char)| character == '/' && ends_term(&inside[at + 1..]);
            if let Some((end, _)) = unescaped(inside).find(closes) {
                self.at += end + 2;
                return Ok(Pattern::Regex(inside[..end].to_owned()));
            }
            if !is_absolute_path(&rest[..word_length(rest)]) {
                return Err(self.error(opening, "this regex has no closing `/`"));
            }
        }
        let word = &rest[..word_length(rest)];
        if let Some(unclosed) = unclosed_bracket(word) {
            let at = self.at + unclosed;
            return Err(
                self.error(at..at + 1, "this `(` is never closed; write `\\(` for the text")
            );
        }
        if let Some((at, _)) = unescaped(word).skip(1).filter(|it| "~^".contains(it.1)).last() {
            self.refuse_modifier(self.at + at, false)?;
        }
        self.at += word.len();
        Ok(Pattern::word(word))
    }

    /// Refuses a `~`, `~2` or `^2` that ends a term at this offset.
    fn refuse_modifier(&self, at: usize, is_after_phrase: bool) -> Result<(), QueryError> {
        let modifier = &self.text[at..][..word_length(&self.text[at..])];
        let mark = modifier.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let (meaning, instead) = match mark {
            "~" if is_after_phrase => ("words near each other", "use a regex such as `/a.*b/`"),
            "~" => ("similar spellings", "use a wildcard or a regex"),
            "^" if modifier != mark => ("a higher rank", "leave it out"),
            _ => return Ok(()),
        };
        let message = format!(
            "in OpenGrok `{mark}` asks for {meaning}, which tdgrok does not do; {instead}, or \
             write `\\{mark}` for the text"
        );
        Err(self.error(at..at + modifier.len(), message))
    }

    fn refuse_range(&self) -> Result<(), QueryError> {
        match self.text[self.at..].split_whitespace().take(3).collect::<Vec<_>>()[..] {
            [from, "TO", to] if from.starts_with(['[', '{']) && to.contains([']', '}']) => {
                Err(self.error(
                    self.at..self.at + 1,
                    "tdgrok has no `[a TO b]` ranges; use a wildcard or a regex",
                ))
            }
            _ => Ok(()),
        }
    }

    fn nested(
        &mut self,
        start: usize,
        parse: impl FnOnce(&mut Self) -> Result<Expr, QueryError>,
    ) -> Result<Expr, QueryError> {
        if self.nesting == MAX_NESTING {
            let message = format!("the query nests more than {MAX_NESTING} deep");
            return Err(self.error(start..self.at, message));
        }
        self.nesting += 1;
        let expr = parse(self);
        self.nesting -= 1;
        expr
    }

    /// Takes one of `spellings`, which must have a term after it.
    fn operator(&mut self, spellings: &[&'static str]) -> Result<bool, QueryError> {
        let Some(operator) = self.peek(spellings) else { return Ok(false) };
        let span = self.at..self.at + operator.len();
        self.at = span.end;
        if self.at_group_end() {
            let message =
                format!("`{operator}` needs a term after it; write \"{operator}\" for the text");
            return Err(self.error(span, message));
        }
        Ok(true)
    }

    fn peek(&mut self, spellings: &[&'static str]) -> Option<&'static str> {
        let rest = self.rest();
        spellings.iter().copied().find(|spelling| {
            rest.strip_prefix(spelling)
                .is_some_and(|after| ends_term(after) || after.starts_with('('))
        })
    }

    /// Takes a sign that touches its term. One that stands alone is text.
    fn sign(&mut self, sign: char) -> bool {
        let is_sign = self.rest().strip_prefix(sign).is_some_and(|after| !ends_term(after));
        self.at += usize::from(is_sign);
        is_sign
    }

    fn at_group_end(&mut self) -> bool {
        ends_term(self.rest())
    }

    /// Skips white space.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn error(&self, span: Range<usize>, message: impl Into<String>) -> QueryError {
        Origin { field: self.field, span }.error(message)
    }
}

/// Whether a `!` at the start belongs to the text, as in `!cast`, `!hw.array`, `!isOdd(x)` or `!=`.
fn is_code(text: &str) -> bool {
    let text = text.trim_start_matches('!');
    let after = text.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    match &text[..text.len() - after.len()] {
        "" => !after.starts_with(['(', '"', '/', '*']),
        name => is_bang_operator(name) || after.starts_with(['.', '(', '<', '-']),
    }
}

fn ends_term(after: &str) -> bool {
    after.chars().next().is_none_or(|next| next.is_whitespace() || next == ')')
}

/// `/llvm/lib/X.td`, as OpenGrok prints paths, is not a regex left open.
fn is_absolute_path(word: &str) -> bool {
    word[1..].contains('/')
        && word
            .chars()
            .all(|character| character.is_alphanumeric() || "/._-:#*".contains(character))
}

/// A word ends at white space, or at a `)` that it did not open.
fn word_length(text: &str) -> usize {
    let mut depth = 0;
    let end = unescaped(text).find(|&(_, character)| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character.is_whitespace() || depth < 0
    });
    end.map_or(text.len(), |(at, _)| at)
}

/// A comment takes the words after it, up to an operator, a filter or the end of its group.
fn comment_length(text: &str) -> usize {
    let mut end = word_length(text);
    loop {
        let rest = text[end..].trim_start();
        let word = &rest[..word_length(rest)];
        let key =
            word.trim_start_matches(['-', '+']).split_once(':').and_then(|it| Key::named(it.0));
        if key.is_some() || ["", "AND", "OR", "NOT", "&&", "||"].contains(&word) {
            return end;
        }
        end = text.len() - rest.len() + word.len();
    }
}

fn unclosed_bracket(word: &str) -> Option<usize> {
    let mut open = Vec::new();
    for (at, character) in unescaped(word) {
        match character {
            '(' => open.push(at),
            ')' => _ = open.pop(),
            _ => {}
        }
    }
    open.first().copied()
}

/// The characters that no backslash escapes, with their offsets.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_escaped = false;
    text.char_indices().filter(move |&(_, character)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && character == '\\';
        !was_escaped
    })
}
