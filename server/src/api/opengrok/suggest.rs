//! Names that complete what is being typed.

use std::collections::BTreeMap;
use std::time::Instant;

use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_store::Snapshot;
use utoipa::{IntoParams, ToSchema};

use super::params::ProjectList;
use crate::api::reply::json;
use crate::error::{Error, Result};
use crate::request::{Query, QueryLists, SiteContext};

const SUGGESTIONS: usize = 10;

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub(crate) struct SuggestParams {
    /// Which of `full`, `defs`, `refs` and `path` is being typed in.
    field: String,
    /// How many characters lie before the caret; all, unless told.
    caret: Option<usize>,
    full: String,
    defs: String,
    refs: String,
    path: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SuggestResponse {
    /// In milliseconds.
    time: u64,
    suggestions: Vec<Suggestion>,
    /// What stands for the word at the caret in `queryText`.
    identifier: String,
    /// The field's text: put a phrase in place of `identifier` to complete it.
    query_text: String,
    partial_result: bool,
}

#[derive(Serialize, ToSchema)]
struct Suggestion {
    phrase: String,
    projects: Vec<String>,
    score: u32,
    /// Not OpenGrok's: what the phrase names.
    kind: String,
}

/// Names that complete the word at the caret
#[utoipa::path(get, path = "/api/v1/suggest", tag = "OpenGrok",
    params(SuggestParams, ("projects" = Option<Vec<String>>, Query, description = "Also `projects[]`. All, unless told")),
    responses((status = 200, body = SuggestResponse)))]
pub(crate) fn suggest(
    context: SiteContext,
    Query(params): Query<SuggestParams>,
    QueryLists(ProjectList { projects }): QueryLists<ProjectList>,
) -> Result<Response> {
    let started = Instant::now();
    let text = match params.field.as_str() {
        "full" => &params.full,
        "defs" => &params.defs,
        "refs" => &params.refs,
        "path" => &params.path,
        _ => return Err(Error::malformed("`field` must be full, defs, refs or path")),
    };
    let caret = params.caret.and_then(|caret| text.char_indices().nth(caret));
    let (before, after) = text.split_at(caret.map_or(text.len(), |(offset, _)| offset));
    let is_in_word = |it: char| it.is_alphanumeric() || "_.$#".contains(it);
    let (lead, word) = before.split_at(before.trim_end_matches(is_in_word).len());

    let mut by_phrase = BTreeMap::<String, Suggestion>::new();
    for snapshot in context.projects.select(&projects)? {
        for found in completions(snapshot, &params.field, word)? {
            let entry = by_phrase.entry(found.phrase.clone()).or_insert(found);
            entry.projects.push(snapshot.project().to_owned());
        }
    }
    let mut suggestions: Vec<_> = by_phrase.into_values().collect();
    suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.score));
    suggestions.truncate(SUGGESTIONS);

    let mut identifier = "caret".to_owned();
    while text.contains(&identifier) {
        identifier.push('x');
    }
    json(SuggestResponse {
        time: started.elapsed().as_millis() as u64,
        suggestions,
        query_text: format!("{lead}{identifier}{}", after.trim_start_matches(is_in_word)),
        identifier,
        partial_result: false,
    })
}

fn completions(snapshot: &Snapshot, field: &str, word: &str) -> Result<Vec<Suggestion>> {
    let suggestion = |phrase, kind, score| Suggestion { phrase, projects: Vec::new(), score, kind };
    if word.is_empty() {
        return Ok(Vec::new());
    }
    if field == "path" {
        let parts = snapshot.sources().files().iter().flat_map(|file| file.path.split('/'));
        let fits =
            |part: &&str| part.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let mut counts = BTreeMap::<&str, u32>::new();
        parts.filter(fits).for_each(|part| *counts.entry(part).or_default() += 1);
        let paths = counts.into_iter().map(|(part, n)| suggestion(part.into(), "path".into(), n));
        return Ok(paths.collect());
    }
    let names = snapshot.search().suggest(word, SUGGESTIONS)?.into_iter();
    Ok(names.map(|it| suggestion(it.phrase, it.kind.replace('_', " "), it.score)).collect())
}
