//! The reading part of OpenGrok's REST API, in the shapes of its openapi.yaml.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize, Serializer};
use tdgrok_store::{Excerpt, FilePage, Hit, Paging, Query, SearchFields, Snapshot, Symbol};
use utoipa::{IntoParams, ToSchema};

use super::json;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::format;
use crate::pages::raw;
use crate::parts::hits;
use crate::searching::{self, Findings};

const DEFAULT_FILES: usize = 1_000;
/// What "all of a file's lines" comes to: a generated file can match on 600,000.
const MOST_HITS_PER_FILE: usize = 10_000;
/// And in all the files of one reply: `/./` matches every line of a tree.
const MOST_HITS: usize = 100_000;
const SUGGESTIONS: usize = 10;

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
struct SearchParams {
    /// Text, in the search box's syntax.
    full: String,
    /// Definitions: the pages call it `defs`.
    def: String,
    /// Definitions and references: the pages call it `refs`.
    symbol: String,
    path: String,
    #[serde(rename = "type")]
    file_type: String,
    /// How many files to give: 1,000 unless told.
    maxresults: Option<usize>,
    /// How many files to skip.
    start: usize,
    /// How many lines of each file to give; 0 gives all, up to 10,000. A reply has about 100,000
    /// at most.
    maxhitsperfile: usize,
    /// `relevancy`, `fullpath` or `lastmodtime`, which sorts by path too.
    sort: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SearchResponse {
    /// In milliseconds.
    time: u64,
    /// How many files match.
    result_count: usize,
    start_document: usize,
    /// The number of the last file given, from 0.
    end_document: i64,
    /// By `/project/path`, in the order that was asked for.
    #[serde(serialize_with = "as_map")]
    #[schema(value_type = BTreeMap<String, Vec<SearchHit>>)]
    results: Vec<(String, Vec<SearchHit>)>,
    /// Not OpenGrok's: the limit that ended the search early, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_short: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SearchHit {
    /// Escaped HTML, with the matches in `<b>`.
    line: String,
    line_number: String,
    /// What the line defines, if the match is a definition.
    tag: Option<String>,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
struct SuggestParams {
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PathParams {
    /// `/project/path`
    path: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FileDefinition {
    r#type: String,
    /// The template arguments or parameters, as far as its first line has them.
    signature: String,
    /// The line.
    text: String,
    symbol: String,
    line: u32,
    /// How many characters of the line come before the name.
    line_start: usize,
    line_end: usize,
    namespace: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DirectoryEntry {
    path: String,
    num_lines: u64,
    /// Always null, as are `date` and `description`.
    loc: Option<u64>,
    date: Option<i64>,
    description: Option<String>,
    path_description: &'static str,
    is_directory: bool,
    size: Option<u64>,
}

/// Search, by file
#[utoipa::path(get, path = "/api/v1/search", tag = "OpenGrok",
    params(SearchParams, ("projects" = Option<Vec<String>>, Query, description = "All, unless told")),
    responses((status = 200, body = SearchResponse), (status = 400, description = "The query is malformed or too costly")))]
pub(super) fn search(call: &Call) -> Result<Response> {
    let started = Instant::now();
    let params: SearchParams = call.params()?;
    let SearchParams { full, def: defs, symbol: refs, path, file_type, start, .. } = params;
    let query = Query::parse(&SearchFields { full, defs, refs, path, file_type })?;
    let page = FilePage {
        start,
        count: params.maxresults.unwrap_or(DEFAULT_FILES),
        lines_per_file: match params.maxhitsperfile {
            0 => MOST_HITS_PER_FILE,
            lines => lines.min(MOST_HITS_PER_FILE),
        },
        sort: searching::sort_order(params.sort.as_deref())?,
    };
    let (found, lines_per_file) = find_within_limit(call, &query, page)?;

    let is_cut_as_asked = lines_per_file == params.maxhitsperfile;
    let (mut results, mut cut_short) = (Vec::new(), found.cut_short);
    for (snapshot, found) in found.projects {
        for file in found.files {
            if file.more && !is_cut_as_asked {
                cut_short.get_or_insert_with(|| {
                    format!("{} has more than the {lines_per_file} lines given", file.path)
                });
            }
            let hits = file.hits.iter().map(SearchHit::of).collect();
            results.push((format!("/{}/{}", snapshot.project(), file.path), hits));
        }
    }
    json(SearchResponse {
        time: started.elapsed().as_millis() as u64,
        result_count: found.total,
        start_document: start,
        end_document: start.saturating_add(results.len()) as i64 - 1,
        results,
        cut_short,
    })
}

/// The names of the projects
#[utoipa::path(get, path = "/api/v1/projects", tag = "OpenGrok",
    responses((status = 200, body = Vec<String>)))]
pub(super) fn projects(call: &Call) -> Result<Response> {
    json(call.projects.iter().map(|(name, _)| name).collect::<Vec<_>>())
}

/// Names that complete the word at the caret
#[utoipa::path(get, path = "/api/v1/suggest", tag = "OpenGrok",
    params(SuggestParams, ("projects" = Option<Vec<String>>, Query, description = "Also `projects[]`. All, unless told")),
    responses((status = 200, body = SuggestResponse)))]
pub(super) fn suggest(call: &Call) -> Result<Response> {
    let started = Instant::now();
    let params: SuggestParams = call.params()?;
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
    for snapshot in call.projects.select(&call.list("projects"))? {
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

/// A file's bytes
#[utoipa::path(get, path = "/api/v1/file/content", tag = "OpenGrok", params(PathParams),
    responses((status = 200, content((String = "text/plain"), (String = "application/octet-stream")))))]
pub(super) fn content(call: &Call) -> Result<Response> {
    let (snapshot, path) = located(call)?;
    let accepted = call.headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
    let content_type = match accepted {
        Some(accepted) if accepted.starts_with("application/octet-stream") => {
            "application/octet-stream"
        }
        _ => "text/plain; charset=utf-8",
    };
    let mut response = raw::bytes_of(snapshot, &path, content_type)?;
    response.headers_mut().insert(header::VARY, HeaderValue::from_static("accept"));
    Ok(response)
}

/// A file's genre, which is always `PLAIN`
#[utoipa::path(get, path = "/api/v1/file/genre", tag = "OpenGrok", params(PathParams),
    responses((status = 200, body = String)))]
pub(super) fn genre(call: &Call) -> Result<Response> {
    let (snapshot, path) = located(call)?;
    snapshot.file(&path)?;
    Ok("PLAIN".into_response())
}

/// What a file defines
#[utoipa::path(get, path = "/api/v1/file/defs", tag = "OpenGrok", params(PathParams),
    responses((status = 200, body = Vec<FileDefinition>)))]
pub(super) fn definitions(call: &Call) -> Result<Response> {
    let (snapshot, path) = located(call)?;
    let symbols = snapshot.outline(snapshot.file(&path)?.id, Paging::ALL)?.items;
    let lines: Vec<_> =
        symbols.iter().map(|symbol| (symbol.file, symbol.definition.line)).collect();
    let definitions = symbols.into_iter().zip(snapshot.lines(&lines)?);
    json(definitions.map(|(symbol, line)| FileDefinition::of(symbol, &line)).collect::<Vec<_>>())
}

/// What a folder holds
#[utoipa::path(get, path = "/api/v1/list", tag = "OpenGrok", params(PathParams),
    responses((status = 200, body = Vec<DirectoryEntry>)))]
pub(super) fn list(call: &Call) -> Result<Response> {
    let (snapshot, path) = located(call)?;
    let entries =
        snapshot.folder(&path).ok_or_else(|| Error::unknown("folder", &path, Vec::new()))?;
    let folder = format!("/{}/{path}", snapshot.project());
    let entries = entries.into_iter().map(|entry| DirectoryEntry {
        path: format!("{}/{}", folder.trim_end_matches('/'), entry.name),
        num_lines: entry.lines,
        loc: None,
        date: None,
        description: None,
        path_description: "",
        is_directory: entry.file.is_none(),
        size: entry.file.map(|_| entry.size),
    });
    json(entries.collect::<Vec<_>>())
}

/// Whether the server is up
#[utoipa::path(get, path = "/api/v1/system/ping", tag = "OpenGrok",
    responses((status = 200, description = "It is")))]
pub(super) fn ping(_: &Call) -> Result<Response> {
    Ok(().into_response())
}

/// Searches with as many of the page's lines for each file as `MOST_HITS` leaves room for, and says
/// how many that was. It starts with an equal share. While the room that short files left would
/// double the share of the long ones, it searches again.
fn find_within_limit<'a>(
    call: &'a Call,
    query: &Query,
    page: FilePage,
) -> Result<(Findings<'a>, usize)> {
    let mut share = (MOST_HITS / page.count.max(1)).clamp(1, page.lines_per_file);
    loop {
        let shared = FilePage { lines_per_file: share, ..page };
        let found = searching::files(&call.projects, &call.list("projects"), query, shared)?;
        let files = found.projects.iter().flat_map(|(_, found)| &found.files);
        let room = MOST_HITS.saturating_sub(files.clone().map(|file| file.hits.len()).sum());
        let extra = room.checked_div(files.filter(|file| file.more).count()).unwrap_or(0);
        if share == page.lines_per_file || extra < share {
            return Ok((found, share));
        }
        share = page.lines_per_file.min(share + extra);
    }
}

/// The project that the `path` parameter starts with, and the rest of the path.
fn located(call: &Call) -> Result<(&Arc<Snapshot>, String)> {
    let PathParams { path } = call.params()?;
    let path = path.trim_matches('/');
    let (project, path) = path.split_once('/').unwrap_or((path, ""));
    Ok((call.projects.get(project)?, path.to_owned()))
}

fn completions(snapshot: &Snapshot, field: &str, word: &str) -> Result<Vec<Suggestion>> {
    let suggestion = |phrase, kind, score| Suggestion { phrase, projects: Vec::new(), score, kind };
    if word.is_empty() {
        return Ok(Vec::new());
    }
    if field == "path" {
        let parts = snapshot.files().iter().flat_map(|file| file.path.split('/'));
        let fits =
            |part: &&str| part.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let mut counts = BTreeMap::<&str, u32>::new();
        parts.filter(fits).for_each(|part| *counts.entry(part).or_default() += 1);
        let paths = counts.into_iter().map(|(part, n)| suggestion(part.into(), "path".into(), n));
        return Ok(paths.collect());
    }
    let names = snapshot.suggest(word, SUGGESTIONS)?.into_iter();
    Ok(names.map(|it| suggestion(it.phrase, it.kind.replace('_', " "), it.score)).collect())
}

fn as_map<S: Serializer>(pairs: &[(String, Vec<SearchHit>)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

impl SearchHit {
    fn of(hit: &Hit) -> SearchHit {
        let line =
            hits::excerpt(&hit.text, &hit.marks, [hit.cut_start, hit.cut_end], ["<b>", "</b>"]);
        let tag = hit.defines.first().map(|found| match &found.symbol.scope {
            Some(scope) => format!("{} in {scope}", format::kind(&found.symbol)),
            None => format::kind(&found.symbol),
        });
        SearchHit { line: line.into_string(), line_number: hit.line.to_string(), tag }
    }
}

impl FileDefinition {
    fn of(symbol: Symbol, line: &str) -> FileDefinition {
        let line_start = symbol.definition.column as usize - 1;
        let start = line.char_indices().nth(line_start).map_or(line.len(), |(offset, _)| offset);
        let excerpt =
            Excerpt::around(line, start..line.floor_char_boundary(start + symbol.name.len()));
        let rest = excerpt.text[excerpt.marked.end..].trim_start();
        let end = match rest.chars().next() {
            Some('<') => closing(rest, '<', '>'),
            Some('(') => closing(rest, '(', ')'),
            _ => 0,
        };
        FileDefinition {
            r#type: symbol.kind.as_str().to_owned(),
            signature: rest[..end].to_owned(),
            line: symbol.definition.line,
            line_start,
            line_end: line_start + symbol.name.chars().count(),
            text: excerpt.text,
            symbol: symbol.name,
            namespace: symbol.scope,
        }
    }
}

/// Where the bracket that `text` starts with has been closed, or else the end.
fn closing(text: &str, open: char, close: char) -> usize {
    let mut depth = 0;
    let end = text.find(|character| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}
