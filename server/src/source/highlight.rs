//! Which stretches of source get which colour.

use std::ops::Range;

use logos::Logos;
use tdgrok_store::FileType;
use tdgrok_tablegen::TokenClass;

/// A CSS class, and the bytes that have it.
pub(super) type Colour = (&'static str, Range<usize>);

/// The colours of `text`, in order. Unless it `starts_file`, it may begin inside a comment.
pub(super) fn colours(text: &str, kind: FileType, starts_file: bool) -> Vec<Colour> {
    match kind {
        FileType::TableGen | FileType::Cpp | FileType::Generated => {}
        FileType::Mlir => return ir(text, "//"),
        FileType::LlvmIr => return ir(text, ";"),
        _ => return Vec::new(),
    }
    let lead = if starts_file { None } else { unopened_block(text, kind) };
    let start = lead.as_ref().map_or(0, |(_, range)| range.end);
    let rest = &text[start..];
    let shift = |(class, range): Colour| (class, start + range.start..start + range.end);
    match kind {
        FileType::TableGen => lead.into_iter().chain(tablegen(rest).map(shift)).collect(),
        _ => lead.into_iter().chain(cpp(rest).map(shift)).collect(),
    }
}

/// Finds a comment or a code block that `text` closes without having opened it.
fn unopened_block(text: &str, kind: FileType) -> Option<Colour> {
    let closed_first = |class, open, close| {
        let end = text.find(close)?;
        (!text[..end].contains(open)).then_some((class, 0..end + 2))
    };
    closed_first("comment", "/*", "*/")
        .or_else(|| closed_first("string", "[{", "}]").filter(|_| kind == FileType::TableGen))
}

fn tablegen(text: &str) -> impl Iterator<Item = Colour> {
    tdgrok_tablegen::tokens(text).filter_map(|(token, range)| {
        let class = match token {
            TokenClass::Keyword => "keyword",
            TokenClass::Type => "type",
            TokenClass::Number => "number",
            TokenClass::String | TokenClass::Code => "string",
            TokenClass::Comment => "comment",
            TokenClass::BangOperator => "operator",
            TokenClass::DagName => "dag-name",
            TokenClass::Directive => "directive",
            TokenClass::Identifier | TokenClass::Punctuation | TokenClass::Error => return None,
        };
        Some((class, range))
    })
}

/// The strings and comments of IR, neither of which goes past the end of its line.
fn ir(text: &str, comment_mark: &str) -> Vec<Colour> {
    let (bytes, mut colours, mut at) = (text.as_bytes(), Vec::new(), 0);
    while let Some(&first) = bytes.get(at) {
        let rest = &bytes[at..];
        let length_to =
            |ends: &[u8]| 1 + rest[1..].iter().take_while(|it| !ends.contains(it)).count();
        let (class, length) = match first {
            b'"' => ("string", rest.len().min(length_to(b"\"\n") + 1)),
            _ if rest.starts_with(comment_mark.as_bytes()) => ("comment", length_to(b"\n")),
            _ => ("", 1),
        };
        colours.extend((!class.is_empty()).then_some((class, at..at + length)));
        at += length;
    }
    colours
}

#[derive(Logos)]
#[logos(skip r"\s+")]
enum Cpp {
    #[regex(r"//[^\n]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Comment,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    #[regex(r"'([^'\\\n]|\\[^\n][0-9a-fA-F]*)'")]
    Literal,
    #[regex(r"[0-9][0-9A-Za-z_.']*")]
    Number,
    #[regex(r"#[ \t]*[a-z]+")]
    Directive,
    #[regex(r"[A-Za-z_][0-9A-Za-z_]*")]
    Word,
}

fn block_comment(lexer: &mut logos::Lexer<'_, Cpp>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |end| end + 2));
}

fn cpp(text: &str) -> impl Iterator<Item = Colour> {
    Cpp::lexer(text).spanned().filter_map(|(token, range)| {
        let class = match token.ok()? {
            Cpp::Comment => "comment",
            Cpp::Literal => "string",
            Cpp::Number => "number",
            Cpp::Directive => "directive",
            Cpp::Word => cpp_word(&text[range.clone()])?,
        };
        Some((class, range))
    })
}

fn cpp_word(word: &str) -> Option<&'static str> {
    match word {
        "break" | "case" | "class" | "const" | "constexpr" | "continue" | "default" | "delete"
        | "do" | "else" | "enum" | "explicit" | "extern" | "false" | "final" | "for" | "friend"
        | "goto" | "if" | "inline" | "namespace" | "new" | "nullptr" | "operator" | "override"
        | "private" | "protected" | "public" | "return" | "sizeof" | "static" | "static_assert"
        | "static_cast" | "struct" | "switch" | "template" | "this" | "true" | "typedef"
        | "typename" | "union" | "using" | "virtual" | "while" => Some("keyword"),
        "auto" | "bool" | "char" | "double" | "float" | "int" | "int8_t" | "int16_t"
        | "int32_t" | "int64_t" | "long" | "short" | "signed" | "size_t" | "uint8_t"
        | "uint16_t" | "uint32_t" | "uint64_t" | "unsigned" | "void" => Some("type"),
        _ => None,
    }
}
