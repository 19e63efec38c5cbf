//! `/diff/<project>`: what changed in this project since another, by records and fields.

use std::sync::Arc;

use askama::Template;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_store::{
    Change, Diff, DiffFilter, DiffTotals, FieldTotal, Paging, RecordDiff, RecordSide, Snapshot,
};
use utoipa::IntoParams;

use crate::call::{Call, Routes, costly};
use crate::error::{Error, Result};
use crate::format;
use crate::frame::Page;
use crate::links::Links;
use crate::markup::Markup;
use crate::parts::{Pager, place_link};

const RECORDS_PER_PAGE: usize = 100;
/// In a list, a record shows this many fields, and each the start of its values.
const MOST_FIELDS: usize = 12;

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct DiffParams {
    /// The project to compare from, such as upstream or an earlier release.
    pub(crate) from: Option<String>,
    /// The target to compare. The API needs one.
    pub(crate) target: Option<String>,
    /// A record's name or, if no record has that, part of one.
    pub(crate) record: Option<String>,
    /// Only records that derive from this class.
    pub(crate) class: Option<String>,
    /// Compare only this field.
    pub(crate) field: Option<String>,
    /// Only records that were `added`, `removed` or `changed`.
    #[param(value_type = Option<String>)]
    pub(crate) change: Option<Change>,
    /// Whether to list records that only gained or lost fields.
    pub(crate) new_fields: Option<bool>,
    #[param(ignore)]
    pub(crate) start: Option<usize>,
}

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    old: Links<'a>,
    new: Links<'a>,
    projects: Vec<&'a str>,
    params: &'a DiffParams,
    /// Empty, as are the next three, until a target is chosen.
    target: &'a str,
    totals: DiffTotals,
    records: Vec<RecordDiff>,
    pager: Pager,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/diff/{project}", costly(handle))
}

fn handle(call: &Call) -> Result<Response> {
    let (new, params): (_, DiffParams) = (call.links()?, call.params()?);
    let old = call.links_in(params.old(call)?);
    let projects = call.projects.readable().map(|snapshot| snapshot.project());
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
        let diff = params.diff(old.snapshot, new.snapshot, target)?;
        let paging = Paging { offset: params.start.unwrap_or(0), limit: RECORDS_PER_PAGE };
        let records = diff.records(paging);
        let url = |start| DiffParams { start: Some(start), ..params.clone() }.url(new);
        page.pager = Pager::new(paging, records.total, url);
        page.target = &new.snapshot.target(target)?.name;
        (page.totals, page.records) = (diff.totals, records.items);
    }
    call.page(Page::new(format!("Changes since {}", old.snapshot.project()), &page)?)
}

impl DiffParams {
    pub(super) fn url(&self, links: Links<'_>) -> String {
        links.server_only("diff", [], self)
    }

    /// The project that `from` names or, without that, the first other one.
    pub(crate) fn old<'a>(&self, call: &'a Call) -> Result<&'a Arc<Snapshot>> {
        if let Some(name) = &self.from {
            return call.projects.get(name);
        }
        let mut others =
            call.projects.readable().filter(|it| it.project() != call.segment("project"));
        others.next().ok_or_else(|| {
            Error::malformed("there is no other project to compare with; index a second tree")
        })
    }

    pub(crate) fn diff(&self, old: &Snapshot, new: &Snapshot, target: &str) -> Result<Diff> {
        let filter = DiffFilter {
            record: text(&self.record),
            class: text(&self.class),
            field: text(&self.field),
            change: self.change,
            counts_new_fields: self.new_fields.unwrap_or(false),
        };
        Ok(old.diff(new, target, filter)?)
    }
}

impl DiffPage<'_> {
    fn action(&self) -> String {
        DiffParams::default().url(self.new)
    }

    /// This view from its start, with something changed.
    fn url(&self, change: impl FnOnce(&mut DiffParams)) -> String {
        let from = Some(self.old.snapshot.project().to_owned());
        let mut params = DiffParams { from, start: None, ..self.params.clone() };
        change(&mut params);
        params.url(self.new)
    }

    /// Each target's name, and its URL or else the one project that has it.
    fn targets(&self) -> Vec<(&str, Result<String, &str>)> {
        let pairs = self.old.snapshot.paired_targets(self.new.snapshot).into_iter();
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

    /// The view of this record alone, which shows all its fields whole.
    fn record_url(&self, record: &RecordDiff) -> String {
        let name = record.new.as_ref().or(record.old.as_ref()).map(|side| side.record.clone());
        self.url(|params| params.record = name)
    }

    fn value(&self, value: &Option<String>) -> String {
        if self.is_alone() { text(value).to_owned() } else { format::shortened(text(value)) }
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
