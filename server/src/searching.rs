//! One search over several projects, for the search page and OpenGrok's API.

use std::sync::Arc;

use tdgrok_store::{FilePage, FileResults, Query, SearchError, Snapshot, Sort};

use crate::error::{Error, Result};

#[derive(Default)]
pub(crate) struct Findings<'a> {
    /// Matching files, in all the projects.
    pub(crate) total: usize,
    pub(crate) cut_short: Option<String>,
    /// Each project's share of the page.
    pub(crate) projects: Vec<(&'a Snapshot, FileResults)>,
}

/// Pages through the projects' files as if through one list, a project after another.
pub(crate) fn files<'a>(
    snapshots: &[&'a Arc<Snapshot>],
    query: &Query,
    mut page: FilePage,
) -> Result<Findings<'a>, SearchError> {
    let mut findings = Findings::default();
    let mut refusal = None;
    for snapshot in snapshots {
        let found = match snapshot.search_files(query, page) {
            Ok(found) => found,
            // A target or class that one project lacks is no fault if another has it.
            Err(error @ SearchError::Query(_)) => {
                findings.cut_short.get_or_insert(format!("in {}, {error}", snapshot.project()));
                refusal = Some(error);
                continue;
            }
            Err(error) => return Err(error),
        };
        page.start = page.start.saturating_sub(found.total);
        page.count -= found.files.len();
        findings.total += found.total;
        findings.cut_short = findings.cut_short.or_else(|| found.cut_short.clone());
        findings.projects.push((snapshot, found));
    }
    match refusal {
        Some(error) if findings.projects.is_empty() => Err(error),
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
