//! The front page of a manual, and its lists of instructions.

use askama::Template;
use rustc_hash::FxHashMap;
use tdgrok_isa::Summary;
use tdgrok_isa::manual::{IndexFilter, IndexRow, Unspelled};

use super::context::ManualContext;
use crate::addresses::{ManualParams, ManualSection, Topic};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::Pager;

#[derive(Template)]
#[template(path = "manual/overview.html")]
struct OverviewPage<'a> {
    context: ManualContext<'a>,
    summary: Summary,
}

#[derive(Template)]
#[template(path = "manual/instructions.html")]
struct InstructionsPage<'a> {
    context: ManualContext<'a>,
    total: usize,
    rows: Vec<IndexRow>,
    /// In a mirror, the words that can mean each mnemonic.
    spellings: FxHashMap<String, Vec<String>>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manual/pseudos.html")]
struct PseudosPage<'a> {
    context: ManualContext<'a>,
    total: usize,
    rows: Vec<Unspelled>,
    pager: Pager,
}

pub(super) fn overview(context: ManualContext<'_>) -> Result<Page> {
    let summary = context.manual.isa().summary();
    Page::new(format!("{} manual", context.target), &OverviewPage { context, summary })
}

pub(super) fn instructions(context: ManualContext<'_>) -> Result<Page> {
    let processor = context.processor()?;
    let ManualParams { q: text, feature, format, flag, class, .. } = context.params();
    let filter = IndexFilter { text, processor: processor.as_ref(), feature, format, flag, class };
    let rows = context.manual.index(&filter)?;
    let (total, (rows, pager)) = (rows.len(), context.paged(rows));
    let mut spellings = FxHashMap::<_, Vec<_>>::default();
    if !context.is_live() {
        for (spelling, _) in context.manual.spellings() {
            for mnemonic in context.manual.meanings(&context.manual.word(spelling)?) {
                spellings.entry(mnemonic.name.clone()).or_default().push(spelling.to_owned());
            }
        }
    }
    context.page("Instructions", &InstructionsPage { context, total, rows, spellings, pager })
}

pub(super) fn pseudos(context: ManualContext<'_>) -> Result<Page> {
    let rows = context.manual.unspelled(&context.params().q);
    let (total, (rows, pager)) = (rows.len(), context.paged(rows));
    context.page(ManualSection::Pseudos.title(), &PseudosPage { context, total, rows, pager })
}

impl OverviewPage<'_> {
    fn url(&self, segment: &str) -> String {
        self.context
            .url(&ManualSection::from_segment(segment).map_or_else(Topic::overview, Topic::of))
    }
}

impl InstructionsPage<'_> {
    /// What a mirror's filter looks at. It finds what the server's does.
    fn names(&self, row: &IndexRow) -> String {
        let mut names: Vec<&str> =
            row.other_names.iter().chain([&row.name]).map(String::as_str).collect();
        let manual = self.context.manual;
        if let Ok(mnemonic) = manual.mnemonic(&row.name) {
            names.extend(manual.forms_of(mnemonic).flat_map(|form| [form.mnemonic(), form.name()]));
        }
        names.extend(self.spellings.get(&row.name).into_iter().flatten().map(String::as_str));
        names.sort_unstable();
        names.dedup();
        names.join(" ")
    }

    fn class_options(&self) -> Markup {
        let classes = self.context.manual.isa().register_class_names();
        self.context.options(classes, &self.context.params().class)
    }
}
