//! The pages of costs: some instructions on a CPU or on all, and each scheduling model.

use askama::Template;
use tdgrok_isa::{Costs, ModelEntry, Selection};
use tdgrok_store::Target;

use super::context::ManualContext;
use crate::addresses::{ManualParams, ManualSection, Topic};
use crate::error::{Error, Result};
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::Pager;
use crate::parts::costs::CostTable;
use crate::queries::costs;

/// A page shows this many rows of a block.
const MOST_ROWS: usize = 1000;

#[derive(Template)]
#[template(path = "manual/cost.html")]
struct CostPage<'a> {
    context: ManualContext<'a>,
    models: Vec<ModelEntry>,
    costs: Costs,
    error: Option<Error>,
}

#[derive(Template)]
#[template(path = "manual/model.html")]
struct ModelPage<'a> {
    context: ManualContext<'a>,
    model: ModelEntry,
    missed: Vec<&'a str>,
    total: usize,
    pager: Pager,
}

pub(super) fn index(context: ManualContext<'_>, target: &Target) -> Result<Page> {
    let ManualParams { cpu, features, text, .. } = context.params();
    let selection = Selection::new("", cpu, features, "");
    let costs = (!text.trim().is_empty())
        .then(|| costs::of_text(context.links.snapshot, target, &selection, text));
    let (costs, error) = match costs.transpose() {
        Ok(costs) => (costs.unwrap_or_default(), None),
        Err(error) => (Costs::default(), Some(error)),
    };
    context.page("Cost", &CostPage { context, models: context.manual.isa().models(), costs, error })
}

pub(super) fn model(context: ManualContext<'_>) -> Result<Page> {
    let model = context.manual.isa().model(&context.topic.name)?;
    let missed =
        Vec::from_iter(context.manual.missed_by(&model.name)?.into_iter().map(|it| it.name()));
    let (total, (missed, pager)) = (missed.len(), context.paged(missed));
    context.page(&model.name.clone(), &ModelPage { context, model, missed, total, pager })
}

impl ManualContext<'_> {
    pub(super) fn model(&self, name: &str) -> Markup {
        Markup::of_link(&self.url(&Topic::named(ManualSection::Cost, name)), name)
    }
}

impl CostPage<'_> {
    fn table(&self) -> askama::Result<Markup> {
        let (ManualContext { links, target, .. }, all) = (self.context, &self.costs.instructions);
        Markup::of(&CostTable {
            links,
            target,
            rows: &all[..all.len().min(MOST_ROWS)],
            names_instructions: true,
        })
    }

    fn cpu_options(&self) -> Markup {
        let names = self.context.manual.isa().cpu_names();
        let modelled =
            names.filter(|&name| self.models.iter().flat_map(|it| &it.cpus).any(|it| it == name));
        self.context.options(modelled, &self.context.params().cpu)
    }
}
