//! What a file or a folder holds.

use std::sync::Arc;

use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use tdgrok_store::{Excerpt, Paging, Snapshot, Symbol};
use utoipa::{IntoParams, ToSchema};

use crate::api::reply::json;
use crate::error::{Error, Result};
use crate::file_stream::stream_file;
use crate::projects::Projects;
use crate::request::{Query, SiteContext};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct PathParams {
    /// `/project/path`
    path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct RevisionParams {
    /// A commit of the project's history: its hash, the start of that, or a tag.
    pub(super) revision: Option<String>,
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
    /// The same as `numLines`: blank lines and comments count.
    loc: u64,
    /// Always null, as is `description`.
    date: Option<i64>,
    description: Option<String>,
    path_description: &'static str,
    is_directory: bool,
    size: Option<u64>,
}

/// A file's bytes
#[utoipa::path(get, path = "/api/v1/file/content", tag = "OpenGrok", params(PathParams, RevisionParams),
    responses((status = 200, content((String = "text/plain"), (String = "application/octet-stream")))))]
pub(crate) fn content(
    context: SiteContext,
    Query(params): Query<PathParams>,
    Query(RevisionParams { revision }): Query<RevisionParams>,
    headers: HeaderMap,
) -> Result<Response> {
    let (snapshot, path) = params.locate(&context.projects)?;
    let accepted = headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
    let content_type = match accepted {
        Some(accepted) if accepted.starts_with("application/octet-stream") => {
            "application/octet-stream"
        }
        _ => "text/plain; charset=utf-8",
    };
    let mut response = stream_file(snapshot, path, revision.as_deref(), content_type)?;
    response.headers_mut().insert(header::VARY, HeaderValue::from_static("accept"));
    Ok(response)
}

/// A file's genre, which is always `PLAIN`
#[utoipa::path(get, path = "/api/v1/file/genre", tag = "OpenGrok", params(PathParams),
    responses((status = 200, body = String)))]
pub(crate) fn genre(context: SiteContext, Query(params): Query<PathParams>) -> Result<Response> {
    let (snapshot, path) = params.locate(&context.projects)?;
    snapshot.sources().file(path)?;
    Ok("PLAIN".into_response())
}

/// What a file defines
#[utoipa::path(get, path = "/api/v1/file/defs", tag = "OpenGrok", params(PathParams),
    responses((status = 200, body = Vec<FileDefinition>)))]
pub(crate) fn definitions(
    context: SiteContext,
    Query(params): Query<PathParams>,
) -> Result<Response> {
    let (snapshot, path) = params.locate(&context.projects)?;
    let symbols =
        snapshot.symbol_table().outline(snapshot.sources().file(path)?.id, Paging::ALL)?.items;
    let lines: Vec<_> =
        symbols.iter().map(|symbol| (symbol.file, symbol.definition.line)).collect();
    let definitions = symbols.into_iter().zip(snapshot.sources().lines(&lines)?);
    json(definitions.map(|(symbol, line)| FileDefinition::of(symbol, &line)).collect::<Vec<_>>())
}

/// What a folder holds
///
/// The folder `/` holds the projects. A file is listed as itself.
#[utoipa::path(get, path = "/api/v1/list", tag = "OpenGrok", params(PathParams),
    responses((status = 200, body = Vec<DirectoryEntry>)))]
pub(crate) fn list(context: SiteContext, Query(params): Query<PathParams>) -> Result<Response> {
    if params.path.trim_matches('/').is_empty() {
        let entry = |it: &Arc<Snapshot>| {
            DirectoryEntry::new(format!("/{}", it.project()), it.summary().lines, None)
        };
        return json(context.projects.readable().map(entry).collect::<Vec<_>>());
    }
    let (snapshot, path) = params.locate(&context.projects)?;
    let whole = format!("/{}/{path}", snapshot.project());
    if let Some(file) = snapshot.sources().find_file(path) {
        return json([DirectoryEntry::new(whole, file.lines.into(), Some(file.size))]);
    }
    let entries = snapshot.sources().folder(path);
    let entries = entries.ok_or_else(|| Error::unknown("folder", path, Vec::new()))?.into_iter();
    let entries = entries.map(|entry| {
        let path = format!("{}/{}", whole.trim_end_matches('/'), entry.name);
        DirectoryEntry::new(path, entry.lines, entry.file.map(|_| entry.size))
    });
    json(entries.collect::<Vec<_>>())
}

impl PathParams {
    /// The project that the path starts with, and the rest of the path.
    pub(super) fn locate<'a>(
        &'a self,
        projects: &'a Projects,
    ) -> Result<(&'a Arc<Snapshot>, &'a str)> {
        let path = self.path.trim_matches('/');
        let (project, path) = path.split_once('/').unwrap_or((path, ""));
        Ok((projects.get(project)?, path.trim_start_matches('/')))
    }
}

impl DirectoryEntry {
    /// Only a file has a size.
    fn new(path: String, lines: u64, size: Option<u64>) -> DirectoryEntry {
        DirectoryEntry {
            path,
            num_lines: lines,
            loc: lines,
            date: None,
            description: None,
            path_description: "",
            is_directory: size.is_none(),
            size,
        }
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

/// Finds the offset after the bracket that closes the first, or else the end of `text`.
fn closing(text: &str, open: char, close: char) -> usize {
    let mut depth = 0;
    let end = text.find(|character| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}
