//! A table of costs, with the lines that decide each.

use askama::Template;
use tdgrok_isa::{Costed, ResourceUse};

use super::place_link;
use crate::addresses::{Links, ManualSection, Topic, View};
use crate::format;
use crate::markup::Markup;

#[derive(Template)]
#[template(path = "parts/costs.html")]
pub(crate) struct CostTable<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) target: &'a str,
    pub(crate) rows: &'a [Costed],
    /// A record's page has only that one instruction.
    pub(crate) names_instructions: bool,
}

impl CostTable<'_> {
    fn has_models(&self) -> bool {
        self.rows.iter().any(|it| !it.cpus.is_empty())
    }

    fn model(&self, name: &str) -> Markup {
        let topic = Topic::named(ManualSection::Cost, name);
        Markup::of_link(&self.links.to(View::Manual(self.target, &topic)), name)
    }

    fn resources(&self, resources: &[ResourceUse]) -> String {
        Vec::from_iter(resources.iter().map(ToString::to_string)).join(", ")
    }

    fn number(&self, number: &Option<i64>) -> String {
        number.map_or_else(|| "–".to_owned(), |it| it.to_string())
    }

    fn throughput(&self, cycles: Option<f64>) -> String {
        cycles.map_or_else(|| "–".to_owned(), |it| format!("{:.2}", (it * 100.0).round() / 100.0))
    }

    fn source(&self, place: &tdgrok_isa::Place) -> Markup {
        place_link(self.links, &place.path, place.line)
    }
}
