//! A checked query, made from the fields of a search form.

use super::expr::{Condition, Expr, Key, Term};
use super::query_error::{Origin, QueryError};
use super::syntax;

const MAX_QUERY_BYTES: usize = 4096;

/// The boxes of OpenGrok's search form. The one search box, and the native API's `q`, are `full`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchFields {
    pub full: String,
    pub defs: String,
    pub refs: String,
    pub path: String,
    pub file_type: String,
}

/// A search that is parsed and within its limits.
#[derive(Clone, Debug)]
pub struct Query {
    pub(super) expr: Expr,
    pub(super) is_newest_first: bool,
}

impl SearchFields {
    /// What was typed into the one search box.
    pub fn full(text: impl Into<String>) -> Self {
        Self { full: text.into(), ..Self::default() }
    }

    /// The same fields, with a lone flag such as `-Wshadow` read as a word and not as an exclusion.
    fn with_flag_as_word(&self) -> Option<Self> {
        let mut fields = self.clone();
        let is_flag = |text: &str| text.starts_with('-') && !text.contains([' ', ':', '(', '"']);
        let full = self.full.trim();
        let is_unmistakable =
            is_flag(full) && (full.starts_with("-W") || full[1..].contains(['-', '=']));
        let named = [&mut fields.defs, &mut fields.refs].into_iter().find(|it| is_flag(it.trim()));
        let text = if is_unmistakable { &mut fields.full } else { named? };
        *text = format!("\\{}", text.trim());
        Some(fields)
    }
}

impl Query {
    pub fn parse(fields: &SearchFields) -> Result<Self, QueryError> {
        let mut parts = Vec::new();
        for (field, key, text) in [
            ("full", Key::Full, &fields.full),
            ("defs", Key::Defs, &fields.defs),
            ("refs", Key::Refs, &fields.refs),
            ("path", Key::Path, &fields.path),
            ("type", Key::Type, &fields.file_type),
        ] {
            if text.len() > MAX_QUERY_BYTES {
                let span = text.floor_char_boundary(MAX_QUERY_BYTES)..text.len();
                let message = format!("the query is longer than {MAX_QUERY_BYTES} bytes");
                return Err(Origin { field, span }.error(message));
            }
            parts.extend(syntax::parse(field, key, text)?);
        }
        let expr = Expr::all(parts);
        match expr.terms().first() {
            None => Err(Origin { field: "full", span: 0..0 }.error("the query is empty")),
            Some(first) if !expr.includes_something() => match fields.with_flag_as_word() {
                Some(fields) => Self::parse(&fields),
                None => Err(first.origin.error(
                    "the query only excludes, as `-`, `!` and NOT do; add a term to look for, or \
                     write `\\-` or `\\!` for the text",
                )),
            },
            Some(_) => Ok(Self { expr, is_newest_first: false }),
        }
    }

    /// Its files then come by their last commits. The order of the page is left for those that have none.
    #[must_use]
    pub fn newest_first(self) -> Self {
        Self { is_newest_first: true, ..self }
    }

    /// The name, if the query is one name and nothing else: a miss can then offer the nearest.
    pub fn single_name(&self) -> Option<&str> {
        name_in(&self.expr)
    }

    /// Works like [`Query::single_name`], but allows filters of files beside the name.
    pub fn filtered_name(&self) -> Option<&str> {
        let mut parts = self.expr.parts();
        parts.retain(|part| part.has(|condition| !condition.selects_files()));
        if let [only] = parts[..] { name_in(only) } else { None }
    }

    /// The target that the whole query is confined to.
    pub fn target(&self) -> Option<&str> {
        self.required_terms().find_map(|term| match &term.condition {
            Condition::Target(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// Whether the error says that a project lacks a target, class or field that every match must
    /// have. Nothing in that project matches, then.
    pub fn is_ruled_out_by(&self, error: &QueryError) -> bool {
        self.required_terms().any(|Term { condition, origin }| {
            matches!(
                condition,
                Condition::Target(_)
                    | Condition::History(_)
                    | Condition::Isa(_)
                    | Condition::Field { .. }
            ) && (origin.field, &origin.span) == (error.field, &error.span)
        })
    }

    fn required_terms(&self) -> impl Iterator<Item = &Term> {
        self.expr.parts().into_iter().filter_map(|part| match part {
            Expr::Term(term) => Some(&**term),
            _ => None,
        })
    }
}

fn name_in(expr: &Expr) -> Option<&str> {
    let Expr::Term(term) = expr else { return None };
    match &term.condition {
        Condition::Text(text) => text.name.literal(),
        Condition::Defs(name) | Condition::Refs(name, _) => name.literal(),
        _ => None,
    }
}
