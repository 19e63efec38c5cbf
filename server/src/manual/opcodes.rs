//! The opcode maps of one CPU, and two CPUs compared.

use askama::Template;
use tdgrok_isa::manual::{
    Comparison, MnemonicChange, OpcodeMap, OpcodeRun, OpcodeState, Processor,
};

use super::context::ManualContext;
use crate::addresses::{ManualParams, ManualSection, Topic};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;

#[derive(Template)]
#[template(path = "manual/opcodes.html")]
struct OpcodesPage<'a> {
    context: ManualContext<'a>,
    on: Processor,
    maps: Vec<OpcodeMap>,
    /// A server draws one format at a time; a mirror has one page for them all.
    draws_maps: bool,
}

#[derive(Template)]
#[template(path = "manual/comparison.html")]
struct ComparisonPage<'a> {
    context: ManualContext<'a>,
    comparison: Comparison,
}

pub(super) fn maps(context: ManualContext<'_>) -> Result<Page> {
    let ManualParams { cpu, features, format, .. } = context.params();
    let on = context
        .manual
        .processor(if cpu.is_empty() { &context.topic.name } else { cpu }, features)?;
    let maps = context.manual.opcode_maps(&on, format)?;
    let title = match maps.as_slice() {
        [map] => format!("{} opcodes on {}", map.format, on.cpu),
        _ => format!("Opcodes on {}", on.cpu),
    };
    context.page(
        &title,
        &OpcodesPage { context, on, maps, draws_maps: !format.is_empty() || !context.is_live() },
    )
}

pub(super) fn comparison(context: ManualContext<'_>) -> Result<Page> {
    let ManualParams { from, from_features, to, to_features, .. } = context.params();
    let to = context.manual.processor(to, to_features)?;
    let earlier = context.manual.cpu(&to.cpu).ok().and_then(|cpu| cpu.nearest_earlier);
    let from = earlier.as_ref().filter(|_| from.is_empty()).unwrap_or(from);
    let comparison = context.manual.compare(&context.manual.processor(from, from_features)?, &to);
    context.page(
        &format!("{} to {}", comparison.from, to.cpu),
        &ComparisonPage { context, comparison },
    )
}

impl OpcodesPage<'_> {
    fn action(&self) -> String {
        self.context.section_url(ManualSection::Opcodes)
    }

    /// An empty `format` leads to the list of formats.
    fn url(&self, format: &str) -> String {
        let (format, features) = (format.to_owned(), self.on.changes.clone());
        let params = ManualParams { format, features, ..ManualParams::default() };
        self.context.url(&Topic { params, ..Topic::named(ManualSection::Opcodes, &self.on.cpu) })
    }

    fn map_url(&self, map: &OpcodeMap) -> String {
        if self.draws_maps { format!("#{}", self.anchor(map)) } else { self.url(&map.format) }
    }

    fn anchor(&self, map: &OpcodeMap) -> String {
        format!("format-{}", map.format.replace(|it: char| !it.is_ascii_alphanumeric(), "_"))
    }

    fn other_cpus(&self) -> Markup {
        let cpus = self.context.manual.isa().cpu_names().filter(|cpu| !cpu.is_empty());
        let url = |cpu| self.context.url(&Topic::named(ManualSection::Opcodes, cpu));
        Markup::list(cpus.map(|cpu| Markup::of_link(&url(cpu), cpu)))
    }

    fn range(&self, run: &OpcodeRun) -> String {
        spell_range(run.first, run.last)
    }

    /// Lists the opcodes that are in one state, and joins neighbours into ranges.
    fn ranges(&self, map: &OpcodeMap, state: &str) -> String {
        let stretches = map.runs.chunk_by(|run, next| run.state == next.state);
        let wanted = stretches.filter(|runs| runs[0].state.as_str() == state);
        let ranges = wanted.map(|runs| spell_range(runs[0].first, runs[runs.len() - 1].last));
        ranges.collect::<Vec<_>>().join(", ")
    }

    fn content(&self, run: &OpcodeRun) -> Markup {
        let link = |name: &String| self.context.mnemonic_on(name, &self.on.cpu, &self.on.changes);
        let mut markup = Markup::list(run.mnemonics.iter().map(link));
        match run.state {
            OpcodeState::Taken => &mut markup,
            OpcodeState::Free => markup.tag("free"),
            OpcodeState::Owned => markup.tag("owned by ").text(&format::some_of(&run.owners)),
            OpcodeState::Colliding => markup.tag(" <strong>collision</strong>"),
        };
        markup
    }
}

impl ComparisonPage<'_> {
    /// The id, title and rows of each kind of change.
    fn sections(&self) -> [(&'static str, &'static str, &[MnemonicChange]); 5] {
        let Comparison { added, removed, reencoded, renamed, other_forms, .. } = &self.comparison;
        [
            ("added", "Added", added),
            ("removed", "Removed", removed),
            ("renamed", "Renamed", renamed),
            ("reencoded", "Re-encoded", reencoded),
            ("forms", "Forms gained or lost", other_forms),
        ]
    }

    fn side(&self, record: &Option<String>, bits: &Option<String>) -> Markup {
        let mut markup = record.as_ref().map(|it| self.context.record(it)).unwrap_or_default();
        if let Some(bits) = bits {
            markup.tag(" <span class=\"muted\">").text(bits).tag("</span>");
        }
        markup
    }
}

fn spell_range(first: u32, last: u32) -> String {
    if first == last { format!("{first:#04x}") } else { format!("{first:#04x}-{last:#04x}") }
}
