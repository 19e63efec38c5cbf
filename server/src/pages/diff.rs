//! `/diff/<project>`: what changed in this project since another, by records and fields.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{
    Cause, Change, DiffTotals, FieldDiff, FieldTotal, Paging, Place, RecordDiff, RecordSide,
};

use crate::addresses::{DiffParams, Links};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::{Pager, differing_values, place_link};
use crate::request::{ProjectContext, Query, Routes, costly};

const RECORDS_PER_PAGE: usize = 100;
/// In a list, a record shows this many fields, and each the start of its values.
const MOST_FIELDS: usize = 12;

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    old: Links<'a>,
    new: Links<'a>,
    projects: Vec<&'a str>,
    params: &'a DiffParams,
    /// This field and the next three are empty until a target is chosen.
    target: &'a str,
    totals: DiffTotals,
    records: Vec<RecordDiff>,
    pager: Pager,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/diff/{project}", costly(handle))
}

fn handle(context: ProjectContext, Query(params): Query<DiffParams>) -> Result<Response> {
    let (site, new) = (&context.site, context.links());
    let old = site.links_in(site.projects.baseline(params.from.as_deref(), new.snapshot)?);
    let projects = site.projects.readable().map(|snapshot| snapshot.project());
    let mut page = DiffPage {
        old,
        new,
        projects: projects.filter(|name| *name != new.snapshot.project()).collect(),
        params: &params,
        target: "",
        totals: DiffTotals::default(),
        records: Vec::new(),
        pager: Pager::default(),
    };
    if let Some(target) = &params.target {
        let diff =
            old.snapshot.evaluations().diff(new.snapshot.evaluations(), target, params.filter())?;
        let paging = Paging { offset: params.start.unwrap_or(0), limit: RECORDS_PER_PAGE };
        let records = diff.records(paging);
        let url = |start| new.diff(&DiffParams { start: Some(start), ..params.clone() });
        page.pager = Pager::new(paging, records.total, url);
        page.target = &new.snapshot.roots().named(target)?.name;
        (page.totals, page.records) = (diff.totals, records.items);
    }
    context.page(Page::new(format!("Changes since {}", old.snapshot.project()), &page)?)
}

impl DiffPage<'_> {
    fn action(&self) -> String {
        self.new.diff(&DiffParams::default())
    }

    /// Links to the first page of this view, with `change` made to its parameters.
    fn url(&self, change: impl FnOnce(&mut DiffParams)) -> String {
        let from = Some(self.old.snapshot.project().to_owned());
        let mut params = DiffParams { from, start: None, ..self.params.clone() };
        change(&mut params);
        self.new.diff(&params)
    }

    /// A target that both projects have comes with its URL, and any other with the project that has
    /// it.
    fn targets(&self) -> Vec<(&str, Result<String, &str>)> {
        let pairs = self.old.snapshot.roots().paired_with(self.new.snapshot.roots()).into_iter();
        let rows = pairs.filter_map(|[old, new]| {
            let name = new.or(old)?.name.as_str();
            let outcome = match (old, new) {
                (_, None) => Err(self.old.snapshot.project()),
                (None, _) => Err(self.new.snapshot.project()),
                _ => Ok(self.url(|params| params.target = Some(name.to_owned()))),
            };
            Some((name, outcome))
        });
        rows.collect()
    }

    fn counts(&self) -> [Markup; 3] {
        let DiffTotals { added, removed, changed, .. } = self.totals;
        let counts =
            [(added, Change::Added), (removed, Change::Removed), (changed, Change::Changed)];
        counts.map(|(count, change)| {
            let label = format!("{} {}", format::number(count), change.as_str());
            Markup::of_link(&self.url(|params| params.change = Some(change)), &label)
        })
    }

    fn field_url(&self, field: &FieldTotal) -> String {
        self.url(|it| (it.field, it.change) = (Some(field.name.clone()), Some(Change::Changed)))
    }

    fn is_alone(&self) -> bool {
        self.records.len() == 1
    }

    fn shown_fields(&self) -> usize {
        if self.is_alone() { usize::MAX } else { MOST_FIELDS }
    }

    /// Links to this record alone, where all its fields are shown whole.
    fn record_url(&self, record: &RecordDiff) -> String {
        let name = record.new.as_ref().or(record.old.as_ref()).map(|side| side.record.clone());
        self.url(|params| params.record = name)
    }

    /// The records in runs that differ alike. The first of each cause has that too.
    fn groups(&self) -> Vec<(Option<&Cause>, &[RecordDiff])> {
        let mut last = None;
        let runs = self.records.chunk_by(RecordDiff::differs_like).map(|run| {
            let cause = run[0].cause.as_ref();
            (cause.filter(|_| std::mem::replace(&mut last, cause) != cause), run)
        });
        runs.collect()
    }

    fn place(&self, place: &Place) -> Markup {
        place_link(self.new, &place.path, place.line)
    }

    /// The helper classes and fields that records gained or lost.
    fn without_effect(&self) -> Vec<(&'static str, &FieldTotal)> {
        let classes = self.totals.classes.iter().map(|class| ("class", class));
        let all = classes.chain(self.totals.fields.iter().map(|field| ("field", field)));
        all.filter(|(_, total)| !total.has_effect).collect()
    }

    /// A field's value on one side, with the part marked in which it differs from the other.
    fn value(&self, field: &FieldDiff, side: usize) -> Markup {
        let [old, new] =
            differing_values(field.old.as_deref(), field.new.as_deref(), !self.is_alone());
        if side == 0 { old } else { new }.unwrap_or_default()
    }

    fn sides(&self, record: &RecordDiff) -> Vec<Markup> {
        let side = |links: Links<'_>, RecordSide { record, place, .. }: &RecordSide| {
            let url = links.record(record, self.target);
            let mut markup = Markup::of_link(&url, links.snapshot.project());
            markup.tag(" ").append(&place_link(links, &place.path, place.line));
            markup
        };
        let sides = [(self.old, &record.old), (self.new, &record.new)].into_iter();
        sides.filter_map(|(links, it)| Some(side(links, it.as_ref()?))).collect()
    }
}

fn text(given: &Option<String>) -> &str {
    given.as_deref().unwrap_or_default()
}
