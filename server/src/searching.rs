//! One search over several projects, for the search page and OpenGrok's API.

use tdgrok_store::{FilePage, FileResults, Query, SearchError, Snapshot, Sort};

use crate::error::{Error, Result};
use crate::projects::Projects;

#[derive(Default)]
pub(crate) struct Findings<'a> {
    /// Matching files, in all the projects.
    pub(crate) total: usize,
    /// Why there may be more.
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
) -> Result<Findings<'a>> {
    let passed_over = projects.unreadable().find(|_| names.is_empty());
    let cut_short = passed_over.map(|(_, error)| error.to_string());
    let mut findings = Findings { cut_short, ..Findings::default() };
    let mut refusal = None;
    for snapshot in projects.select(names)? {
        let found = match snapshot.search_files(query, page) {
            Ok(found) => found,
            // A target or class that one project lacks is no fault if another has it.
            Err(error @ SearchError::Query(_)) => {
                findings.cut_short.get_or_insert(format!("in {}, {error}", snapshot.project()));
                refusal = Some(error);
                continue;
            }
            Err(error) => return Err(error.into()),
        };
        page.start = page.start.saturating_sub(found.total);
        page.count -= found.files.len();
        findings.total += found.total;
        findings.cut_short = findings.cut_short.or_else(|| found.cut_short.clone());
        findings.projects.push((snapshot, found));
    }
    match refusal {
        Some(error) if findings.projects.is_empty() => Err(error.into()),
        _ => Ok(findings),
    }
}

/// OpenGrok's names for orders. A snapshot keeps no dates, so by date is by path.
pub(crate) fn sort_order(name: Option<&str>) -> Result<Sort> {
    match name {
        None | Some("relevancy") => Ok(Sort::Relevance),
        Some("fullpath" | "lastmodtime") => Ok(Sort::Path),
        Some(other) => Err(Error::malformed(format!(
            "`{other}` is no order; sort by relevancy, fullpath or lastmodtime"
        ))),
    }
}
