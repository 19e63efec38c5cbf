//! The pages of the instruction selector: its nodes, and the patterns of one node or instruction.

use askama::Template;
use tdgrok_isa::manual::{NodeEntry, Pattern, PatternQuestion};
use tdgrok_store::{Selector, Target};

use super::context::ManualContext;
use crate::addresses::{ManualParams, ManualSection, Topic};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::{Pager, place_link};

const PATTERNS_PER_PAGE: usize = 200;

#[derive(Template)]
#[template(path = "manual/nodes.html")]
struct NodesPage<'a> {
    context: ManualContext<'a>,
    rows: Vec<NodeEntry>,
    total: usize,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "manual/selection.html")]
struct SelectionPage<'a> {
    context: ManualContext<'a>,
    found: Selector,
    pager: Pager,
}

/// What is asked about is the topic's name, or else the text that was pasted.
pub(super) fn render(context: ManualContext<'_>, target: &Target) -> Result<Page> {
    let ManualParams { q, cpu, features, text, .. } = context.params();
    let Some(asked) = [&context.topic.name, text].into_iter().find(|it| !it.trim().is_empty())
    else {
        let rows = context.manual.nodes(q);
        let (total, (rows, pager)) = (rows.len(), context.paged(rows));
        return context.page("Selection", &NodesPage { context, rows, total, pager });
    };
    let paging = context.paging(PATTERNS_PER_PAGE);
    let found = context.links.snapshot.selector(
        target,
        PatternQuestion::Any(asked),
        [cpu, features],
        paging,
    )?;
    let pager = context.pager(paging, found.list.total);
    context.page(
        &format!("Patterns of {}", found.list.subject),
        &SelectionPage { context, found, pager },
    )
}

impl NodesPage<'_> {
    fn node(&self, entry: &NodeEntry) -> Markup {
        Markup::of_link(
            &self.context.url(&Topic::named(ManualSection::Selection, &entry.record)),
            &entry.name,
        )
    }
}

impl SelectionPage<'_> {
    /// Links to the same page on the CPU with these features too.
    fn with_mattr(&self, mattr: &str) -> Markup {
        let mut topic = self.context.topic.clone();
        topic.params.features =
            [topic.params.features.trim(), mattr].join(",").trim_start_matches(',').to_owned();
        Markup::of_link(&self.context.url(&topic), &format!("-mattr={mattr}"))
    }

    fn types(&self, pattern: &Pattern) -> String {
        let either = |types: &Vec<String>| match types.len() {
            0 => "any".to_owned(),
            1..=3 => types.join("|"),
            count => format!("{count} types"),
        };
        let operands = Vec::from_iter(pattern.operand_types.iter().map(either)).join(", ");
        match (operands.is_empty(), pattern.types.is_empty()) {
            (_, true) => operands,
            (true, _) => either(&pattern.types),
            _ => format!("{operands} → {}", either(&pattern.types)),
        }
    }

    fn instructions(&self, pattern: &Pattern) -> Markup {
        let names = pattern.instructions.iter().enumerate();
        let firsts = names.filter(|(at, name)| !pattern.instructions[..*at].contains(name));
        Markup::list(firsts.map(|(_, name)| self.context.record(name)))
    }
}
