//! `/xref/<path>?r=REVISION`, a file as it was, and `?a=true`, with the commit of each line.

use askama::Template;
use tdgrok_store::{FileKind, FileType, LineOrigin, Paging};

use crate::addresses::{FileParams, Links};
use crate::error::Result;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::{LabelledLink, Pager, crumbs, history};
use crate::{format, source};

const LINES_PER_PAGE: usize = 10_000;

#[derive(Template)]
#[template(path = "revision.html")]
struct RevisionPage<'a> {
    crumbs: Vec<LabelledLink>,
    path: &'a str,
    commit: Option<&'a str>,
    others: Vec<LabelledLink>,
    is_blamed: bool,
    code: Markup,
    pager: Pager,
    notes: Vec<String>,
}

pub(super) fn render(links: Links<'_>, path: &str, params: &FileParams) -> Result<Page> {
    let (kept, sources, is_blamed) =
        (links.snapshot.history()?, links.snapshot.sources(), params.is_blamed());
    let old = params.r.as_deref().map(|revision| kept.old_text(path, revision)).transpose()?;
    let (then, commit) =
        old.as_ref().map_or((path, None), |it| (&it.path, Some(it.commit.as_str())));
    let origins = match &old {
        _ if !is_blamed => Vec::new(),
        Some(old) => kept.blame_of_old(old)?,
        None => kept.blame(path)?,
    };
    let offset =
        params.line.unwrap_or(1).saturating_sub(1) as usize / LINES_PER_PAGE * LINES_PER_PAGE;
    let margin = |number: u32| margin(links, &origins, number as usize - 1, offset);
    let lines = (offset as u32).saturating_add(1)
        ..(offset as u32).saturating_add(LINES_PER_PAGE as u32 + 1);
    let (code, total) = match &old {
        Some(old) => {
            let text = encoding_rs::UTF_8.decode(&old.bytes).0;
            let kind = if then.ends_with(".td") { FileKind::TableGen } else { FileKind::Cpp };
            (
                source::unlinked(&text, FileType::of(then, kind), lines, &margin),
                text.lines().count(),
            )
        }
        None => {
            let file = sources.file(path)?;
            (source::with_margin(links, file, lines, &margin)?, file.lines as usize)
        }
    };
    let others = [
        ("Source", sources.find_file(path).map(|_| links.file(path))),
        ("Commit", commit.filter(|it| kept.commit(it).is_ok()).map(|it| links.commit(it, [0; 2]))),
        ("History", Some(links.history(path, 0))),
        (
            if is_blamed { "Text" } else { "Blame" },
            commit.map(|it| links.revision(path, Some(it), !is_blamed, 0)),
        ),
        ("Raw", commit.map(|it| links.old_raw(path, it))),
    ];
    let others = others
        .into_iter()
        .filter_map(|(label, url)| Some(LabelledLink { label: label.to_owned(), url: url? }));
    let url = |start: usize| links.revision(path, commit, is_blamed, start as u32 + 1);
    let page = RevisionPage {
        crumbs: sources.find_file(then).map(|_| crumbs(links, then)).unwrap_or_default(),
        path: then,
        commit,
        others: others.collect(),
        is_blamed,
        code,
        pager: Pager::new(Paging { offset, limit: LINES_PER_PAGE }, total, url),
        notes: if is_blamed { kept.notes() } else { Vec::new() },
    };
    Page::new(format::file_name(then), &page)
}

/// Only the first of a run of lines with one origin names it. Lines count from 0.
fn margin(links: Links<'_>, origins: &[LineOrigin], line: usize, first: usize) -> Markup {
    let mut markup = Markup::default();
    let Some(origin) = origins.get(line).filter(|&it| line == first || *it != origins[line - 1])
    else {
        return markup;
    };
    markup.tag("<span class=\"origin-of-line\" title=\"").text(origin.summary()).tag("\">");
    match origin {
        LineOrigin::Commit(commit) => {
            markup.link(&links.commit(&commit.hash, [0; 2]), history::short_hash(&commit.hash));
            markup.tag(" ").text(history::day(&commit.date)).tag(" ").text(&commit.author)
        }
        _ => markup.text(origin.summary()),
    }
    .tag("</span>");
    markup
}
