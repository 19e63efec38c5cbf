//! One search over several projects, for the search page and OpenGrok's API.

use tdgrok_store::{FilePage, FileResults, Query, SearchError, Snapshot};

use crate::error::Result;
use crate::projects::Projects;

#[derive(Default)]
pub(crate) struct SearchResults<'a> {
    /// This counts the matching files of all the projects.
    pub(crate) total: usize,
    /// If the search was not complete, this says why.
    pub(crate) cut_short: Option<String>,
    /// Each project's share of the page.
    pub(crate) projects: Vec<(&'a Snapshot, FileResults)>,
}

/// Pages through the files of the named projects, or of all, as if through one list.
pub(crate) fn files<'a>(
    projects: &'a Projects,
    names: &[String],
    query: &Query,
    mut page: FilePage,
) -> Result<SearchResults<'a>> {
    let passed_over = projects.unreadable().find(|_| names.is_empty());
    let cut_short = passed_over.map(|(_, error)| error.to_string());
    let mut results = SearchResults { cut_short, ..SearchResults::default() };
    let mut refusal = None;
    for snapshot in projects.select(names)? {
        let found = match snapshot.search().files(query, page) {
            Ok(found) => found,
            // A target or class that one project lacks is no fault if another has it.
            Err(SearchError::Query(error)) => {
                if !query.is_ruled_out_by(&error) {
                    results.cut_short.get_or_insert(format!("in {}, {error}", snapshot.project()));
                }
                refusal = Some(error);
                continue;
            }
            Err(error) => return Err(error.into()),
        };
        page.start = page.start.saturating_sub(found.total);
        page.count -= found.files.len();
        results.total += found.total;
        results.cut_short = results.cut_short.or_else(|| found.cut_short.clone());
        results.projects.push((snapshot, found));
    }
    match refusal {
        Some(error) if results.projects.is_empty() => Err(error.into()),
        _ => Ok(results),
    }
}
