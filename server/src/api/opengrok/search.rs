//! Search, with the hits grouped by file.

use std::time::Instant;

use axum::response::Response;
use serde::{Deserialize, Serialize, Serializer};
use tdgrok_store::{FilePage, Hit, SearchFields};
use utoipa::{IntoParams, ToSchema};

use super::params::ProjectList;
use crate::addresses::{in_order, sort_order, with_history};
use crate::api::reply::json;
use crate::error::{Error, Result};
use crate::format;
use crate::parts::hits;
use crate::projects::Projects;
use crate::queries::search::{self, SearchResults};
use crate::request::{QueryLists, SearchQuery, SiteContext};

const NO_HISTORY: &str = "`hist` cannot be searched, since the project has no history";
const DEFAULT_FILES: usize = 1_000;
/// Asking for all of a file's lines gives this many, since a generated file can match on 600,000.
const MOST_HITS_PER_FILE: usize = 10_000;
/// A whole reply has a limit too, since `/./` matches every line of a tree.
const MOST_HITS: usize = 100_000;

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub(crate) struct SearchParams {
    /// Text, in the search box's syntax.
    full: String,
    /// Definitions: the pages call it `defs`.
    def: String,
    /// Definitions and references: the pages call it `refs`.
    symbol: String,
    path: String,
    /// Words of commit messages. If no project has a history, this is ignored, and the reply says so.
    hist: String,
    #[serde(rename = "type")]
    file_type: String,
    /// How many files to give: 1,000 unless told.
    maxresults: Option<usize>,
    /// How many files to skip.
    start: usize,
    /// How many lines of each file to give; 0 gives all, up to 10,000. A reply has about 100,000
    /// at most.
    maxhitsperfile: usize,
    /// `relevancy`, `fullpath` or `lastmodtime`, which goes by the last commit.
    #[param(pattern = "^(relevancy|relevance|fullpath|path|lastmodtime|date)?$")]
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
    /// The number of the last file given, from 0. Some clients refuse a negative one, so with no
    /// file it is at least 0.
    end_document: usize,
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
    /// If only the path matches, this is empty and `line` is `...`.
    line_number: String,
    /// What the line defines, if the match is a definition.
    tag: Option<String>,
}

/// Search, by file
#[utoipa::path(get, path = "/api/v1/search", tag = "OpenGrok",
    params(SearchParams, ("projects" = Option<Vec<String>>, Query, description = "All, unless told")),
    responses((status = 200, body = SearchResponse), (status = 400, description = "The query is malformed or too costly")))]
pub(crate) fn search(
    context: SiteContext,
    SearchQuery(params): SearchQuery<SearchParams>,
    QueryLists(ProjectList { projects }): QueryLists<ProjectList>,
) -> Result<Response> {
    let started = Instant::now();
    let SearchParams { full, def: defs, symbol: refs, path, file_type, start, .. } = params;
    let has_history = context.projects.select(&projects)?.iter().any(|it| it.has_history());
    let full = if has_history { with_history(full, &params.hist) } else { full };
    let (fields, is_ignored) = (
        SearchFields { full, defs, refs, path, file_type },
        !has_history && !params.hist.is_empty(),
    );
    if is_ignored && fields == SearchFields::default() {
        return Err(Error::malformed(NO_HISTORY));
    }
    let query = in_order(tdgrok_store::Query::parse(&fields)?, params.sort.as_deref());
    let page = FilePage {
        start,
        count: params.maxresults.unwrap_or(DEFAULT_FILES),
        lines_per_file: match params.maxhitsperfile {
            0 => MOST_HITS_PER_FILE,
            lines => lines.min(MOST_HITS_PER_FILE),
        },
        sort: sort_order(params.sort.as_deref())?,
    };
    let (found, lines_per_file) = find_within_limit(&context.projects, &projects, &query, page)?;

    let is_cut_as_asked = lines_per_file == params.maxhitsperfile;
    let ignored = is_ignored.then(|| NO_HISTORY.to_owned());
    let (mut results, mut cut_short) = (Vec::new(), found.cut_short.or(ignored));
    for (snapshot, found) in found.projects {
        for file in found.files {
            if file.more && !is_cut_as_asked {
                cut_short.get_or_insert_with(|| {
                    format!("{} has more than the {lines_per_file} lines given", file.path)
                });
            }
            let mut hits: Vec<_> = file.hits.iter().map(SearchHit::of).collect();
            if hits.is_empty() {
                hits.push(SearchHit::of_whole_file());
            }
            results.push((format!("/{}/{}", snapshot.project(), file.path), hits));
        }
    }
    json(SearchResponse {
        time: started.elapsed().as_millis() as u64,
        result_count: found.total,
        start_document: start,
        end_document: start.saturating_add(results.len()).saturating_sub(1),
        results,
        cut_short,
    })
}

/// Searches with as many of the page's lines for each file as `MOST_HITS` leaves room for, and says
/// how many that was. It starts with an equal share. While the room that short files left would
/// double the share of the long ones, it searches again.
fn find_within_limit<'a>(
    projects: &'a Projects,
    names: &[String],
    query: &tdgrok_store::Query,
    page: FilePage,
) -> Result<(SearchResults<'a>, usize)> {
    let mut share = (MOST_HITS / page.count.max(1)).clamp(1, page.lines_per_file);
    loop {
        let shared = FilePage { lines_per_file: share, ..page };
        let found = search::files(projects, names, query, shared)?;
        let files = found.projects.iter().flat_map(|(_, found)| &found.files);
        let room = MOST_HITS.saturating_sub(files.clone().map(|file| file.hits.len()).sum());
        let extra = room.checked_div(files.filter(|file| file.more).count()).unwrap_or(0);
        if share == page.lines_per_file || extra < share {
            return Ok((found, share));
        }
        share = page.lines_per_file.min(share + extra);
    }
}

fn as_map<S: Serializer>(pairs: &[(String, Vec<SearchHit>)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

impl SearchHit {
    fn of_whole_file() -> SearchHit {
        SearchHit { line: "...".to_owned(), line_number: String::new(), tag: None }
    }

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
