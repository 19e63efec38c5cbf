//! One search over several projects, for the search page and OpenGrok's API.

use tdgrok_store::{FilePage, FileResults, Query, SearchError, Snapshot};

use crate::error::{Error, Result};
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

/// Pages through the files of the named projects, or of all, as if through one list. A project
/// that cannot be read is passed over, and the results say so.
pub(crate) fn files<'a>(
    projects: &'a Projects,
    names: &[String],
    query: &Query,
    mut page: FilePage,
) -> Result<SearchResults<'a>> {
    let unreadable = projects.unreadable().filter(|_| names.is_empty());
    let mut passed_over: Vec<Error> = unreadable.map(|(_, error)| error).collect();
    let mut results = SearchResults::default();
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
            Err(error) => {
                let error = Error::from(error);
                if !error.is_unavailable() {
                    return Err(error);
                }
                passed_over.push(error);
                continue;
            }
        };
        page.start = page.start.saturating_sub(found.total);
        page.count -= found.files.len();
        results.total += found.total;
        results.cut_short = results.cut_short.or_else(|| found.cut_short.clone());
        results.projects.push((snapshot, found));
    }
    if results.projects.is_empty()
        && let Some(error) = refusal.map(Error::from).or(passed_over.first().cloned())
    {
        return Err(error);
    }
    let reasons = passed_over.iter().map(Error::to_string).chain(results.cut_short.take());
    results.cut_short = reasons.reduce(|all, reason| format!("{all}; {reason}"));
    Ok(results)
}
