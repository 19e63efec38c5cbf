//! The front page of a manual, and its lists of instructions.

use askama::Template;
use tdgrok_isa::Summary;
use tdgrok_isa::manual::{IndexFilter, IndexRow, Unspelled};

use super::reader::Reader;
use super::{Params, Section, Topic};
use crate::error::Result;
use crate::format;
use crate::frame::Page;
use crate::markup::Markup;
use crate::parts::Pager;

#[derive(Template)]
#[template(path = "manual/overview.html")]
struct OverviewPage<'a> {
    at: Reader<'a>,
    summary: Summary,
}

#[derive(Template)]
#[template(path = "manual/instructions.html")]
struct InstructionsPage<'a> {
    at: Reader<'a>,
    total: usize,
    rows: Vec<IndexRow>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manual/pseudos.html")]
struct PseudosPage<'a> {
    at: Reader<'a>,
    total: usize,
    rows: Vec<Unspelled>,
    pager: Pager,
}

pub(super) fn overview(at: Reader<'_>) -> Result<Page> {
    let summary = at.manual.isa().summary();
    Page::new(format!("{} manual", at.target), &OverviewPage { at, summary })
}

pub(super) fn instructions(at: Reader<'_>) -> Result<Page> {
    let processor = at.processor()?;
    let Params { q: text, feature, format, flag, class, .. } = at.params();
    let filter = IndexFilter { text, processor: processor.as_ref(), feature, format, flag, class };
    let rows = at.manual.index(&filter)?;
    let (total, (rows, pager)) = (rows.len(), at.paged(rows));
    at.page("Instructions", &InstructionsPage { at, total, rows, pager })
}

pub(super) fn pseudos(at: Reader<'_>) -> Result<Page> {
    let rows = at.manual.unspelled(&at.params().q);
    let (total, (rows, pager)) = (rows.len(), at.paged(rows));
    at.page(Section::Pseudos.title(), &PseudosPage { at, total, rows, pager })
}

impl OverviewPage<'_> {
    fn url(&self, segment: &str) -> String {
        self.at.url(&Section::from_segment(segment).map_or_else(Topic::overview, Topic::of))
    }
}

impl InstructionsPage<'_> {
    fn class_options(&self) -> Markup {
        let classes = self.at.manual.isa().register_class_names();
        self.at.options(classes, &self.at.params().class)
    }
}
