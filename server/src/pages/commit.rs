//! `/commit/<project>/<hash>`: the records and the lines that one commit changed.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{ChangedRecords, Commit, DiffLine, FileDiff, Paging};

use crate::addresses::{ChangesParams, CommitParams, Links, NameSegment};
use crate::error::Result;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::{Pager, history};
use crate::request::{Path, ProjectContext, Query, Routes, costly};
use crate::{format, source};

const FILES_PER_PAGE: usize = 25;
const GROUPS_PER_PAGE: usize = 100;
const MOST_NAMES: usize = 200;
const MOST_LINES: usize = 2_000;

#[derive(Template)]
#[template(path = "commit.html")]
struct CommitPage<'a> {
    links: Links<'a>,
    commit: &'a Commit,
    parents: Vec<Markup>,
    files: tdgrok_store::Page<FileDiff>,
    records: tdgrok_store::Page<ChangedRecords>,
    /// That of the files, and that of the records.
    pagers: [Pager; 2],
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/commit/{project}/{name}", costly(handle))
}

fn handle(
    context: ProjectContext,
    Path(NameSegment { name }): Path<NameSegment>,
    Query(CommitParams { files, records }): Query<CommitParams>,
) -> Result<Response> {
    let (links, kept) = (context.links(), context.snapshot.history()?);
    let (commit, starts) = (kept.commit(&name)?, [files, records].map(|it| it.unwrap_or(0)));
    let of_files = Paging { offset: starts[0], limit: FILES_PER_PAGE };
    let of_records = Paging { offset: starts[1], limit: GROUPS_PER_PAGE };
    let (files, records) =
        (kept.file_diffs(commit, of_files)?, kept.changed_records(commit, of_records)?);
    let pagers = [
        Pager::new(of_files, files.total, |it| {
            links.commit(&commit.hash, [it, starts[1]]) + "#commit-files"
        }),
        Pager::new(of_records, records.total, |it| links.commit(&commit.hash, [starts[0], it])),
    ];
    let parents = commit.parents.iter().map(|hash| match kept.commit(hash) {
        Ok(_) => history::commit_link(links, hash),
        Err(_) => Markup::of_text(&format!(
            "{}, which is older than the kept history",
            history::short_hash(hash)
        )),
    });
    let page = CommitPage { links, commit, parents: parents.collect(), files, records, pagers };
    context.page(Page::new(format!("Commit {}", history::short_hash(&commit.hash)), &page)?)
}

impl CommitPage<'_> {
    fn root_name(group: &ChangedRecords) -> &str {
        group.target.as_deref().unwrap_or_else(|| format::file_name(&group.root))
    }

    fn record_link(&self, group: &ChangedRecords, name: &str) -> Markup {
        let target = Some(group.target.clone().unwrap_or_else(|| group.root.clone()));
        let url = self.links.changes(name, &ChangesParams { target, ..ChangesParams::default() });
        let mut markup = Markup::default();
        markup.tag("<code>").link(&url, &format::shortened(name)).tag("</code>");
        markup
    }

    fn shown(runs: &[Vec<DiffLine>]) -> impl Iterator<Item = &[DiffLine]> {
        runs.iter().scan(MOST_LINES, |left, run| {
            let shown = &run[..run.len().min(*left)];
            *left -= shown.len();
            (!shown.is_empty()).then_some(shown)
        })
    }

    fn is_cut(runs: &[Vec<DiffLine>]) -> bool {
        runs.iter().map(Vec::len).sum::<usize>() > MOST_LINES
    }
}
