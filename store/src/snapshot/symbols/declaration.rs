//! A symbol's signature and comment, cut from the text round its definition.

use serde::Serialize;
use tdgrok_tablegen::{TokenClass, tokens};
use utoipa::ToSchema;

use super::SymbolTable;
use crate::error::Result;
use crate::excerpt::{Excerpt, byte_offset};
use crate::model::{Symbol, SymbolKind};

const COMMENT_LINES: u32 = 12;
const SIGNATURE_LINES: u32 = 8;

/// How a symbol is declared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Declaration {
    /// The declaration without its body, on one line.
    pub signature: String,
    /// The `//` lines just above it, or else the comment that ends its line.
    pub comment: Option<String>,
}

impl SymbolTable<'_> {
    pub fn declaration(self, symbol: &Symbol) -> Result<Declaration> {
        let line = symbol.definition.line;
        let first = line.saturating_sub(COMMENT_LINES).max(1);
        let last = symbol.end_line.min(line + SIGNATURE_LINES - 1).max(line);
        let lines = self
            .snapshot
            .sources()
            .lines(&(first..=last).map(|at| (symbol.file, at)).collect::<Vec<_>>())?;
        let (above, own) = lines.split_at(line.saturating_sub(first) as usize);
        Ok(declaration(symbol.kind, symbol.definition.column, above, own))
    }
}

fn declaration(kind: SymbolKind, column: u32, above: &[String], own: &[String]) -> Declaration {
    let first_line = own.first().map_or("", String::as_str);
    let name = byte_offset(first_line, column.saturating_sub(1));
    let text = own.join("\n");
    let start = statement_start(kind, &text[..name]);
    // The comment above a line belongs to what starts that line.
    let leads_line = text[..start].trim().is_empty();
    let comment = leads_line.then(|| comment_above(above)).flatten().or_else(|| {
        let mut comments = tokens(first_line).filter(|(class, _)| *class == TokenClass::Comment);
        comment_text(&first_line[comments.next()?.1]).map(str::to_owned)
    });
    let excerpt = Excerpt::around(&signature(kind, &text[start..]), 0..0);
    let signature = excerpt.text + if excerpt.cut_after { " …" } else { "" };
    Declaration { signature, comment }
}

/// Where the declaration starts, in the part of its line that is before its name.
fn statement_start(kind: SymbolKind, before: &str) -> usize {
    let is_listed = matches!(kind, SymbolKind::TemplateArgument | SymbolKind::Enumerator);
    let mut depth = 0;
    for (offset, byte) in before.bytes().enumerate().rev() {
        match byte {
            b'>' => depth += 1,
            b'<' if depth > 0 => depth -= 1,
            b'<' | b',' if is_listed && depth == 0 => return offset + 1,
            b';' | b'{' | b'}' => return offset + 1,
            _ => {}
        }
    }
    0
}

/// The text up to the body or the declaration's end, without comments and line breaks.
fn signature(kind: SymbolKind, text: &str) -> String {
    let is_listed = matches!(kind, SymbolKind::TemplateArgument | SymbolKind::Enumerator);
    let has_body = !is_listed && !matches!(kind, SymbolKind::Field | SymbolKind::Variable);
    let (mut signature, mut depth, mut end) = (String::new(), 0, 0);
    for (_, range) in tokens(text).filter(|(class, _)| *class != TokenClass::Comment) {
        let token = &text[range.clone()];
        match token {
            ";" | "in" => break,
            "{" if has_body && depth == 0 => break,
            "," | ">" | "}" if is_listed && depth == 0 => break,
            "<" | "(" | "[" | "{" => depth += 1,
            ">" | ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if range.start > end && !signature.is_empty() {
            signature.push(' ');
        }
        signature.push_str(token);
        end = range.end;
    }
    signature
}

fn comment_above(above: &[String]) -> Option<String> {
    let count = above.iter().rev().take_while(|line| line.trim_start().starts_with("//")).count();
    let lines: Vec<_> =
        above[above.len() - count..].iter().filter_map(|it| comment_text(it)).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// A comment's words. A rule such as `//===---===//` has none.
fn comment_text(comment: &str) -> Option<&str> {
    let text = comment.trim().trim_start_matches(['/', '*']).trim_end_matches("*/").trim();
    text.contains(char::is_alphanumeric).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `^` marks the symbol's name.
    fn check(kind: SymbolKind, source: &str, signature: &str, comment: Option<&str>) {
        let line = source.lines().position(|line| line.contains('^')).unwrap();
        let column = source.lines().nth(line).unwrap().find('^').unwrap() as u32 + 1;
        let lines: Vec<String> = source.lines().map(|line| line.replace('^', "")).collect();
        let found = declaration(kind, column, &lines[..line], &lines[line..]);
        assert_eq!((found.signature.as_str(), found.comment.as_deref()), (signature, comment));
    }

    #[test]
    fn a_class_has_its_header_and_the_comment_above() {
        let source =
            "def X;\n//===---===//\n// Adds.\nclass ^A<int n, // size\n  bit b> : B<n{0}> {";
        check(SymbolKind::Class, source, "class A<int n, bit b> : B<n{0}>", Some("Adds."));
    }

    #[test]
    fn an_argument_stands_alone() {
        let source = "// Of the class.\nclass A<int n, list<bits<2>> ^all = [1, 2], bit b>;";
        check(SymbolKind::TemplateArgument, source, "list<bits<2>> all = [1, 2]", None);
    }

    #[test]
    fn a_field_keeps_its_value_and_trailing_comment() {
        let source = "  bits<2> ^Mode = {0, 1}; // Rounding";
        check(SymbolKind::Field, source, "bits<2> Mode = {0, 1}", Some("Rounding"));
    }
}
