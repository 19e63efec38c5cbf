//! The parameters of a search.

use serde::{Deserialize, Serialize};
use tdgrok_store::{Query, SearchFields, Sort};

use crate::error::{Error, Result};

/// These are OpenGrok's parameters. `project` can repeat, so it is in [`SearchedProjects`].
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SearchParams {
    /// Older OpenGrok links call it `q`.
    #[serde(alias = "q", skip_serializing_if = "String::is_empty")]
    pub(crate) full: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) defs: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) refs: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) path: String,
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub(crate) file_type: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) hist: String,
    /// The target that the reader came from. It filters nothing, but shared records open in it.
    pub(crate) target: Option<String>,
    /// The page then lists the matching definitions, in place of the files.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) definitions: bool,
    pub(crate) n: Option<usize>,
    pub(crate) sort: Option<String>,
    pub(crate) start: Option<usize>,
}

/// The projects that a page searches: those that are named, or else all.
#[derive(Deserialize)]
pub(crate) struct SearchedProjects {
    #[serde(default, rename = "project")]
    pub(crate) names: Vec<String>,
}

impl SearchParams {
    pub(crate) fn full(query: &str) -> SearchParams {
        SearchParams { full: query.to_owned(), ..SearchParams::default() }
    }

    pub(crate) fn refs(name: &str) -> SearchParams {
        SearchParams { refs: name.to_owned(), ..SearchParams::default() }
    }

    pub(crate) fn within(folder: &str) -> SearchParams {
        SearchParams { path: quoted(&format!("./{folder}/")), ..SearchParams::default() }
    }

    pub(crate) fn query(&self) -> Result<Query> {
        let SearchParams { full, defs, refs, path, file_type, hist, sort, .. } = self.clone();
        let fields = SearchFields { full: with_history(full, &hist), defs, refs, path, file_type };
        Ok(in_order(Query::parse(&fields)?, sort.as_deref()))
    }

    /// Drops the paging and the order, which do not carry over to another page.
    pub(crate) fn question(&self) -> SearchParams {
        SearchParams { definitions: false, n: None, sort: None, start: None, ..self.clone() }
    }

    /// The fields that are filled in, as OpenGrok's headings spell them: `refs:X path:Y`.
    pub(crate) fn spelled(&self) -> String {
        let spell = |(field, text): (&str, &str)| match field {
            "full" => text.to_owned(),
            _ => format!("{field}:{text}"),
        };
        self.filled().map(spell).collect::<Vec<_>>().join(" ")
    }

    /// The whole query, as the one search box takes it.
    pub(crate) fn in_one_box(&self) -> String {
        let is_alone = self.filled().count() == 1;
        let spell = |(field, text): (&str, &str)| match field {
            "full" if is_alone || !text.contains(" OR ") && !text.contains("||") => text.to_owned(),
            _ if text.contains(char::is_whitespace) => format!("{field}:({text})"),
            _ => format!("{field}:{text}"),
        };
        self.filled().map(spell).collect::<Vec<_>>().join(" ")
    }

    /// Gives the name that is searched for, if the query is no more than one plain name.
    pub(crate) fn name(&self) -> Option<&str> {
        let mut asked =
            self.filled().filter(|(field, _)| !matches!(*field, "path" | "type" | "hist"));
        let (_, text) = asked.next().filter(|_| asked.next().is_none())?;
        let name = text.strip_prefix("refs:").or(text.strip_prefix("defs:")).unwrap_or(text);
        name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_').then_some(name)
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.by_field()
            .into_iter()
            .map(|(field, text)| (field, text.trim()))
            .filter(|it| !it.1.is_empty())
    }

    pub(crate) fn by_field(&self) -> [(&'static str, &str); 6] {
        let SearchParams { full, defs, refs, path, file_type, hist, .. } = self;
        [
            ("full", full),
            ("defs", defs),
            ("refs", refs),
            ("path", path),
            ("type", file_type),
            ("hist", hist),
        ]
    }

    /// "Search in this folder" leads to such a query, for the reader to go on with.
    pub(crate) fn is_only_a_path(&self) -> bool {
        self.filled().map(|(field, _)| field).eq(["path"])
    }

    pub(crate) fn is_sorted_by_path(&self) -> bool {
        matches!(sort_order(self.sort.as_deref()), Ok(Sort::Path)) && !self.is_sorted_by_time()
    }

    pub(crate) fn is_sorted_by_time(&self) -> bool {
        is_by_time(self.sort.as_deref())
    }

    /// The whole form is shown when the box at the top of the page cannot hold the query.
    pub(crate) fn needs_form(&self) -> bool {
        self.full.is_empty() || self.filled().count() > 1 || self.sort.is_some()
    }
}

/// Quotes `text` if need be, so that it is one term of a query.
pub(crate) fn quoted(text: &str) -> String {
    let marks = if text.starts_with("./") { "_./-" } else { "_" };
    if text.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it)) {
        return text.to_owned();
    }
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Adds OpenGrok's field `hist` to the one box.
pub(crate) fn with_history(full: String, hist: &str) -> String {
    match (full.trim(), hist.trim()) {
        (_, "") => full,
        ("", hist) => format!("hist:({hist})"),
        (full, hist) => format!("({full}) hist:({hist})"),
    }
}

pub(crate) fn in_order(query: Query, sort: Option<&str>) -> Query {
    if is_by_time(sort) { query.newest_first() } else { query }
}

fn is_by_time(sort: Option<&str>) -> bool {
    matches!(sort, Some("lastmodtime" | "date"))
}

/// Reads OpenGrok's name for an order. Under `lastmodtime`, files with no commit go by path.
/// The shorter names are those that one of its clients sends.
pub(crate) fn sort_order(name: Option<&str>) -> Result<Sort> {
    match name {
        None | Some("relevancy" | "relevance") => Ok(Sort::Relevance),
        Some("fullpath" | "lastmodtime" | "path" | "date") => Ok(Sort::Path),
        Some(other) => Err(Error::malformed(format!(
            "`{other}` is no order; sort by relevancy, fullpath or lastmodtime"
        ))),
    }
}
