//! Just enough of C++'s tokens: names, punctuation and directives, without comments and literals.

use memchr::{memchr, memchr3, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// An identifier or a keyword, with its qualifiers: `llvm::AMDGPU::COPY`.
    Name,
    /// A name after `.` or `->`, or pasted with `##`: what it means depends on more than scope.
    Member,
    Literal,
    Punctuation(u8),
    /// This runs from `#` to the end of its last line.
    Directive,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn is(&self, punctuation: u8) -> bool {
        self.kind == TokenKind::Punctuation(punctuation)
    }

    pub(super) fn is_name(&self) -> bool {
        self.kind == TokenKind::Name
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    /// Steps over numbers and commas, which are most of every generated table.
    pub(super) fn skip_numbers(&mut self) {
        let bytes = self.text.as_bytes();
        while let Some(byte) = bytes.get(self.at) {
            match byte {
                b'0'..=b'9' => self.at = self.number_end(self.at),
                b' ' | b',' | b'\n' | b'\t' => self.at += 1,
                _ => break,
            }
        }
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn rest(&self, at: usize) -> &'a [u8] {
        self.text.as_bytes().get(at..).unwrap_or_default()
    }

    fn end_of(&self, at: usize, keeps_going: impl Fn(u8) -> bool) -> usize {
        self.rest(at)
            .iter()
            .position(|&byte| !keeps_going(byte))
            .map_or(self.text.len(), |length| at + length)
    }

    fn number_end(&self, at: usize) -> usize {
        self.end_of(at, |byte| is_word_byte(byte) || matches!(byte, b'.' | b'\''))
    }

    fn line_end(&self, at: usize) -> usize {
        memchr(b'\n', self.rest(at)).map_or(self.text.len(), |length| at + length)
    }

    fn past(&self, at: usize, closer: &[u8]) -> usize {
        let rest = self.rest(at);
        // Most comments are a few bytes long, and not worth setting up a search for.
        let nearby =
            rest[..rest.len().min(32)].windows(closer.len()).position(|window| window == closer);
        nearby
            .or_else(|| memmem::find(rest, closer))
            .map_or(self.text.len(), |length| at + length + closer.len())
    }

    fn name_end(&self, start: usize) -> usize {
        let mut end = self.end_of(start, is_word_byte);
        loop {
            // TableGen breaks some lines before `::`, and people after it.
            let colons = if self.byte(end) == b'\n' { end + 1 } else { end };
            if !self.rest(colons).starts_with(b"::") {
                return end;
            }
            let next = self.end_of(colons + 2, |byte| byte.is_ascii_whitespace());
            if !is_word_byte(self.byte(next)) {
                return end;
            }
            end = self.end_of(next, is_word_byte);
        }
    }

    /// A literal that is never closed ends with its line, so that a stray quote loses little.
    fn quoted_end(&self, start: usize) -> usize {
        let mut at = start + 1;
        while let Some(length) = memchr3(self.byte(start), b'\\', b'\n', self.rest(at)) {
            at += length + 1;
            if self.byte(at - 1) != b'\\' {
                return at;
            }
            at += 1;
        }
        self.text.len()
    }

    /// Reads `R"tag( ... )tag"`, from its first quote.
    fn raw_string_end(&self, quote: usize) -> usize {
        let tag = &self.text[quote + 1..self.end_of(quote + 1, is_word_byte)];
        self.past(quote, format!("){tag}\"").as_bytes())
    }

    fn directive_end(&self, start: usize) -> usize {
        let mut end = self.line_end(start);
        while end < self.text.len() && self.text[..end].trim_end_matches('\r').ends_with('\\') {
            end = self.line_end(end + 1);
        }
        // A comment that starts on the line may go on past it.
        let line = &self.text[start..end];
        match line.rfind("/*") {
            Some(comment)
                if !line[comment..].contains("*/") && !line[..comment].contains(['"', '/']) =>
            {
                start + comment
            }
            _ => end,
        }
    }

    fn name_kind(&self, start: usize, end: usize) -> TokenKind {
        let before = &self.text.as_bytes()[..start];
        let is_member =
            matches!(before, [.., b'.'] | [.., b'-', b'>'] | [.., b'#'] | [.., b'>', b':', b':']);
        if is_member || self.byte(end) == b'#' { TokenKind::Member } else { TokenKind::Name }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let start = self.end_of(self.at, |byte| byte <= b' ' || !byte.is_ascii());
            let first = *self.text.as_bytes().get(start)?;
            let (kind, end) = match (first, self.byte(start + 1)) {
                (b'/', b'/') => (None, self.line_end(start)),
                (b'/', b'*') => (None, self.past(start + 2, b"*/")),
                (b'0'..=b'9', _) => (Some(TokenKind::Literal), self.number_end(start)),
                (b'"' | b'\'', _) => (Some(TokenKind::Literal), self.quoted_end(start)),
                (b'R', b'"') => (Some(TokenKind::Literal), self.raw_string_end(start + 1)),
                (b'#', _) if starts_line(&self.text[..start]) => {
                    (Some(TokenKind::Directive), self.directive_end(start))
                }
                _ if is_word_byte(first) => {
                    let end = self.name_end(start);
                    (Some(self.name_kind(start, end)), end)
                }
                _ => (Some(TokenKind::Punctuation(first)), start + 1),
            };
            self.at = end;
            if let Some(kind) = kind {
                return Some(Token { kind, text: &self.text[start..end], start });
            }
        }
    }
}

/// The first token of each argument of the call whose `(` is at `open`, with its start. Calls within
/// the arguments are not told apart, so only those before the first such call are right.
pub(crate) fn arguments(text: &str, open: usize) -> impl Iterator<Item = (usize, &str)> {
    let mut starts_argument = true;
    Lexer::new(text, open + 1).take_while(|token| !token.is(b')')).filter_map(move |token| {
        std::mem::replace(&mut starts_argument, token.is(b',')).then_some((token.start, token.text))
    })
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn starts_line(before: &str) -> bool {
    before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| last == '\n')
}

/// The runs of ASCII bytes that pass the test, each with its start.
pub(crate) fn words(
    text: &str,
    is_in_word: impl Fn(u8) -> bool,
) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| is_in_word(byte))?;
        end = start + bytes[start..].iter().take_while(|&&byte| is_in_word(byte)).count();
        Some((start, &text[start..end]))
    })
}
