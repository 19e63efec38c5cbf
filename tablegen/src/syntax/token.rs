//! The tokens of one file, before preprocessing.

use std::ops::Range;

use logos::{Lexer, Logos};

/// What a token is, for highlighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Keyword,
    Type,
    Identifier,
    Number,
    String,
    Code,
    Comment,
    BangOperator,
    DagName,
    Directive,
    Punctuation,
    Error,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n]+")]
#[rustfmt::skip]
pub(crate) enum Token {
    #[token("assert")] Assert,
    #[token("class")] Class,
    #[token("def")] Def,
    #[token("defm")] Defm,
    #[token("defset")] Defset,
    #[token("deftype")] Deftype,
    #[token("defvar")] Defvar,
    #[token("dump")] Dump,
    #[token("else")] Else,
    #[token("false")] False,
    #[token("field")] Field,
    #[token("foreach")] Foreach,
    #[token("if")] If,
    #[token("in")] In,
    #[token("include")] Include,
    #[token("let")] Let,
    #[token("multiclass")] Multiclass,
    #[token("then")] Then,
    #[token("true")] True,

    #[token("bit")] BitType,
    #[token("bits")] BitsType,
    #[token("code")] CodeType,
    #[token("dag")] DagType,
    #[token("int")] IntType,
    #[token("list")] ListType,
    #[token("string")] StringType,

    #[token(":")] Colon,
    #[token(",")] Comma,
    #[token(".")] Dot,
    #[token("...")] Ellipsis,
    #[token("=")] Equal,
    #[token(">")] Greater,
    #[token("{")] LeftBrace,
    #[token("[")] LeftBracket,
    #[token("(")] LeftParen,
    #[token("<")] Less,
    #[token("-")] Minus,
    #[token("#")] Paste,
    #[token("?")] Question,
    #[token("}")] RightBrace,
    #[token("]")] RightBracket,
    #[token(")")] RightParen,
    #[token(";")] Semicolon,

    #[regex("[a-zA-Z_][a-zA-Z_0-9]*")] Identifier,
    #[regex(r"\$[a-zA-Z_][a-zA-Z_0-9]*")] DagName,
    #[regex("![a-zA-Z]+")] Bang,
    #[regex("[+-][0-9]+")] #[regex("[0-9]+", after_digits)] Decimal,
    Hexadecimal,
    Binary,
    #[token("\"", string)] String,
    #[token("[{", code)] Code,
    #[token("//", line_comment)] #[token("/*", block_comment)] Comment,

    UnclosedString,
    UnclosedCode,
    UnclosedComment,
    /// Text that is no token, or a directive or `include` that failed.
    Error,
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Directive {
    Define,
    Ifdef,
    Ifndef,
    Else,
    Endif,
}

/// Every token of `text`, comments included, with no preprocessing. A directive's token covers
/// its macro's name.
pub fn tokens(text: &str) -> impl Iterator<Item = (TokenClass, Range<usize>)> {
    let mut at = 0;
    let mut at_line_start = true;
    std::iter::from_fn(move || {
        let (token, mut range) = next_token(text, at);
        at_line_start |= text[at..range.start].contains(['\n', '\r']);
        let mut class = token.class()?;
        if at_line_start && let Some((directive, length)) = Directive::at(&text[range.start..]) {
            class = TokenClass::Directive;
            range.end = range.start + length;
            if directive.takes_name()
                && let Some(name) = macro_name(text, range.end)
            {
                range.end = name.end;
            }
        }
        at_line_start &= token == Token::Comment;
        at = range.end;
        Some((class, range))
    })
}

/// The first token at or after `at`.
#[inline]
pub(crate) fn next_token(text: &str, at: usize) -> (Token, Range<usize>) {
    let mut lexer = Token::lexer(&text[at..]);
    match lexer.next() {
        Some(token) => {
            let range = lexer.span();
            (token.unwrap_or(Token::Error), at + range.start..at + range.end)
        }
        None => (Token::End, text.len()..text.len()),
    }
}

/// The name that follows a directive which ends at `at`, on the same line.
pub(crate) fn macro_name(text: &str, at: usize) -> Option<Range<usize>> {
    let name = text[at..].trim_start_matches([' ', '\t']);
    let start = text.len() - name.len();
    let length = name.bytes().take_while(|&byte| is_name_byte(byte)).count();
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        .then_some(start..start + length)
}

impl Directive {
    /// The directive that `text` starts with, and its length.
    pub(crate) fn at(text: &str) -> Option<(Self, usize)> {
        let word = text.strip_prefix('#')?;
        let (word, rest) = word.split_at(word.bytes().take_while(u8::is_ascii_lowercase).count());
        let directive = match word {
            "define" => Self::Define,
            "ifdef" => Self::Ifdef,
            "ifndef" => Self::Ifndef,
            "else" => Self::Else,
            "endif" => Self::Endif,
            _ => return None,
        };
        let stands_alone = matches!(
            rest.as_bytes(),
            [] | [b' ' | b'\t' | b'\r' | b'\n', ..] | [b'/', b'/' | b'*', ..]
        );
        stands_alone.then_some((directive, word.len() + 1))
    }

    pub(crate) fn takes_name(self) -> bool {
        matches!(self, Self::Define | Self::Ifdef | Self::Ifndef)
    }
}

impl Token {
    fn class(self) -> Option<TokenClass> {
        use Token::*;
        Some(match self {
            Assert | Class | Def | Defm | Defset | Deftype | Defvar | Dump | Else | False
            | Field | Foreach | If | In | Include | Let | Multiclass | Then | True => {
                TokenClass::Keyword
            }
            BitType | BitsType | CodeType | DagType | IntType | ListType | StringType => {
                TokenClass::Type
            }
            Colon | Comma | Dot | Ellipsis | Equal | Greater | LeftBrace | LeftBracket
            | LeftParen | Less | Minus | Paste | Question | RightBrace | RightBracket
            | RightParen | Semicolon => TokenClass::Punctuation,
            Identifier => TokenClass::Identifier,
            DagName => TokenClass::DagName,
            Bang => TokenClass::BangOperator,
            Decimal | Hexadecimal | Binary => TokenClass::Number,
            String => TokenClass::String,
            Code => TokenClass::Code,
            Comment => TokenClass::Comment,
            UnclosedString | UnclosedCode | UnclosedComment | Error => TokenClass::Error,
            End => return None,
        })
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn bump_while(lexer: &mut Lexer<Token>, skip: usize, wanted: fn(u8) -> bool) {
    let rest = &lexer.remainder().as_bytes()[skip..];
    lexer.bump(skip + rest.iter().take_while(|&&byte| wanted(byte)).count());
}

/// Names may start with digits (`4wd`), except where they could be a `0x` or `0b` number.
fn after_digits(lexer: &mut Lexer<Token>) -> Token {
    let is_zero = lexer.slice() == "0";
    let (token, digit): (Token, fn(u8) -> bool) = match *lexer.remainder().as_bytes() {
        [b'x', next, ..] if next.is_ascii_hexdigit() => {
            (Token::Hexadecimal, |byte| byte.is_ascii_hexdigit())
        }
        [b'b', b'0' | b'1', ..] => (Token::Binary, |byte| matches!(byte, b'0' | b'1')),
        [next, ..] if is_name_byte(next) => (Token::Identifier, is_name_byte),
        _ => return Token::Decimal,
    };
    if token != Token::Identifier && !is_zero {
        return Token::Decimal;
    }
    bump_while(lexer, 1, digit);
    token
}

fn string(lexer: &mut Lexer<Token>) -> Token {
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    let token = loop {
        match rest[at..] {
            [b'"', ..] => break Token::String,
            [b'\\', b'"' | b'\\', ..] => at += 2,
            [] | [b'\n' | b'\r', ..] => break Token::UnclosedString,
            _ => at += 1,
        }
    };
    lexer.bump(at + usize::from(token == Token::String));
    token
}

/// llvm-tblgen consumes the byte after each `}`, so `[{a}}]` is not closed.
fn code(lexer: &mut Lexer<Token>) -> Token {
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    while let Some(brace) = rest.get(at..).and_then(|rest| memchr::memchr(b'}', rest)) {
        at += brace + 2;
        if rest.get(at - 1) == Some(&b']') {
            lexer.bump(at);
            return Token::Code;
        }
    }
    lexer.bump(rest.len());
    Token::UnclosedCode
}

fn line_comment(lexer: &mut Lexer<Token>) -> Token {
    let rest = lexer.remainder().as_bytes();
    lexer.bump(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
    Token::Comment
}

/// Block comments nest.
fn block_comment(lexer: &mut Lexer<Token>) -> Token {
    let rest = lexer.remainder().as_bytes();
    let (mut at, mut depth) = (0, 1usize);
    while depth > 0 && at < rest.len() {
        match rest[at..] {
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    lexer.bump(at);
    if depth == 0 { Token::Comment } else { Token::UnclosedComment }
}
