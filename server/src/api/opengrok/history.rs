//! A file's commits, and the commit of each of its lines.

use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_store::{LineOrigin, Paging};
use utoipa::{IntoParams, ToSchema};

use super::files::{PathParams, RevisionParams};
use crate::api::reply::json;
use crate::error::Result;
use crate::request::{Query, SiteContext};

const DEFAULT_ENTRIES: usize = 1_000;

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query, rename_all = "camelCase")]
pub(crate) struct HistoryParams {
    /// How many commits to skip.
    start: usize,
    /// How many to give: 1,000 unless told.
    max: Option<usize>,
    /// Whether to list the files that each changed.
    with_files: bool,
}

#[derive(Serialize, ToSchema)]
struct FileHistory<'a> {
    entries: Vec<HistoryEntry<'a>>,
    start: usize,
    count: usize,
    total: usize,
    /// Not OpenGrok's: what the history is known to lack.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct HistoryEntry<'a> {
    revision: &'a str,
    /// In milliseconds since 1970.
    date: i64,
    /// `Name <address>`
    author: String,
    /// They are joined by commas.
    tags: Option<String>,
    message: &'a str,
    files: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Annotation<'a> {
    /// It is empty, as is `author`, for a line that no kept commit wrote. `description` then says why.
    revision: &'a str,
    author: &'a str,
    description: String,
    /// `2/5` is the second of the file's five commits.
    version: String,
}

/// The commits of a file or a folder, newest first
#[utoipa::path(get, path = "/api/v1/history", tag = "OpenGrok", params(PathParams, HistoryParams),
    responses((status = 200, body = FileHistory)))]
pub(crate) fn history(
    context: SiteContext,
    Query(place): Query<PathParams>,
    Query(HistoryParams { start, max, with_files }): Query<HistoryParams>,
) -> Result<Response> {
    let (snapshot, path) = place.locate(&context.projects)?;
    let history = snapshot.history()?;
    let page =
        Paging { offset: start, limit: max.unwrap_or(DEFAULT_ENTRIES) }.of(history.of_path(path)?);
    let entries = page.items.iter().map(|it| it.commit).map(|commit| {
        let paths = if with_files { history.paths_of(commit) } else { Vec::new() };
        HistoryEntry {
            revision: &commit.hash,
            date: commit.time.saturating_mul(1000),
            author: format!("{} <{}>", commit.author, commit.email),
            tags: (!commit.tags.is_empty()).then(|| commit.tags.join(", ")),
            message: &commit.message,
            files: paths.iter().map(|path| format!("/{}/{path}", snapshot.project())).collect(),
        }
    });
    json(FileHistory {
        entries: entries.collect(),
        start,
        count: page.items.len(),
        total: page.total,
        notes: history.notes(),
    })
}

/// The commit of each line of a file
#[utoipa::path(get, path = "/api/v1/annotation", tag = "OpenGrok", params(PathParams, RevisionParams),
    responses((status = 200, body = Vec<Annotation>)))]
pub(crate) fn annotation(
    context: SiteContext,
    Query(place): Query<PathParams>,
    Query(RevisionParams { revision }): Query<RevisionParams>,
) -> Result<Response> {
    let (snapshot, path) = place.locate(&context.projects)?;
    let history = snapshot.history()?;
    let old = revision.map(|it| history.old_text(path, &it)).transpose()?;
    let origins =
        old.as_ref().map_or_else(|| history.blame(path), |it| history.blame_of_old(it))?;
    let commits = history.of_path(path)?;
    let versions = commits.iter().rev().map(|it| it.commit.hash.as_str()).zip(1..);
    let versions = std::collections::HashMap::<_, usize>::from_iter(versions);
    let annotation = |origin| {
        let (revision, author, description) = match origin {
            LineOrigin::Commit(it) => {
                let user = format!("user: {} <{}>\ndate: {}", it.author, it.email, it.date);
                (
                    &*it.hash,
                    &*it.author,
                    format!("changeset: {}\nsummary: {}\n{user}", it.hash, it.subject()),
                )
            }
            other => ("", "", other.summary().to_owned()),
        };
        let version = format!("{}/{}", versions.get(revision).unwrap_or(&0), commits.len());
        Annotation { revision, author, description, version }
    };
    json(Vec::from_iter(origins.into_iter().map(annotation)))
}
