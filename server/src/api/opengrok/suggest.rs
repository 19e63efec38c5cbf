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
    #[param(required = true, pattern = "^(full|defs|refs|path)$")]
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
    /// Whether a project was passed over, since it cannot be read.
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

/// The members after `showTime` tune OpenGrok's own suggester. Its clients need them to be there.
#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SuggesterConfig {
    enabled: bool,
    max_results: usize,
    min_chars: usize,
    /// Always null: every project is allowed.
    allowed_projects: Option<Vec<String>>,
    max_projects: i32,
    allowed_fields: Vec<&'static str>,
    allow_complex_queries: bool,
    allow_most_popular: bool,
    show_scores: bool,
    show_projects: bool,
    show_time: bool,
    rebuild_cron_config: String,
    build_termination_time: usize,
    time_threshold: usize,
    rebuild_thread_pool_size_in_ncpu_percent: usize,
    search_thread_pool_size_in_ncpu_percent: usize,
}

/// What is suggested, and for which fields
#[utoipa::path(get, path = "/api/v1/suggest/config", tag = "OpenGrok",
    responses((status = 200, body = SuggesterConfig)))]
pub(crate) fn suggester_config() -> Result<Response> {
    json(SuggesterConfig {
        enabled: true,
        max_results: SUGGESTIONS,
        min_chars: 1,
        max_projects: i32::MAX,
        allowed_fields: vec!["full", "defs", "refs", "path"],
        allow_complex_queries: true,
        show_projects: true,
        ..SuggesterConfig::default()
    })
}

/// What completes the word at the caret: names or, after `key:`, values of that key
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
    let key = key_before(lead);
    let mut is_partial = projects.is_empty() && context.projects.unreadable().next().is_some();
    for snapshot in context
        .projects
        .select(&projects)?
        .into_iter()
        .filter(|_| key.is_some() || !word.is_empty())
    {
        let found = completions(snapshot, key.unwrap_or(&params.field), word);
        if found.as_ref().is_err_and(Error::is_unavailable) {
            is_partial = true;
            continue;
        }
        for found in found? {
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
        partial_result: is_partial,
    })
}

/// The key that governs a word, given the text before it: `path` for `refs:X path:lib/`.
fn key_before(lead: &str) -> Option<&str> {
    let term = lead.rsplit([' ', '(']).next()?.trim_start_matches(['-', '+']);
    term.split_once(':').filter(|(_, rest)| !rest.starts_with(':')).map(|(key, _)| key)
}

fn completions(snapshot: &Snapshot, key: &str, word: &str) -> Result<Vec<Suggestion>> {
    let found = snapshot.search().suggest_for(key, word, SUGGESTIONS)?.into_iter();
    let suggestions = found.map(|it| Suggestion {
        phrase: it.phrase,
        projects: Vec::new(),
        score: it.score,
        kind: it.kind.replace('_', " "),
    });
    Ok(suggestions.collect())
}
