//! The opcode maps of one CPU, and two CPUs compared.

use std::collections::BTreeMap;

use askama::Template;
use tdgrok_isa::manual::{
    ChangeDetail, Comparison, MnemonicChange, OpcodeMap, OpcodeRun, OpcodeState, OpcodeTable,
    Processor,
};

use super::context::ManualContext;
use crate::addresses::{ManualParams, ManualSection, Topic};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;

const MOST_OPEN_RECORDS: usize = 4;

#[derive(Template)]
#[template(path = "manual/opcodes.html")]
struct OpcodesPage<'a> {
    context: ManualContext<'a>,
    on: Processor,
    /// The formats that it has.
    formats: Vec<&'a str>,
    /// The format that was asked for, if only other CPUs have it.
    lacking: Option<&'a str>,
    tables: Vec<OpcodeTable>,
    /// A server draws one format at a time; a mirror has one page for them all.
    draws_maps: bool,
}

#[derive(Template)]
#[template(path = "manual/comparison.html")]
struct ComparisonPage<'a> {
    context: ManualContext<'a>,
    comparison: Comparison,
    details: BTreeMap<String, ChangeDetail>,
}

pub(super) fn maps(context: ManualContext<'_>) -> Result<Page> {
    let ManualParams { cpu, features, format, .. } = context.params();
    let cpu = if cpu.is_empty() { &context.topic.name } else { cpu };
    let on = context.manual.widest_processor(cpu, features)?;
    let formats = context.manual.format_names_on(&on);
    // The form keeps its format when another CPU is chosen.
    let asked =
        context.manual.format_names().iter().find(|it| it.eq_ignore_ascii_case(format.trim()));
    let lacking = asked.map(String::as_str).filter(|name| !formats.contains(name));
    let format = if lacking.is_some() { "" } else { format };
    let tables = context.manual.opcode_tables(&on, format)?;
    let place = if on.has_every_extension() {
        "of every extension".to_owned()
    } else {
        format!("on {}", on.cpu)
    };
    let title = match tables.as_slice() {
        [table] => format!("{} opcodes {place}", table.map.format),
        _ => format!("Opcodes {place}"),
    };
    let draws_maps = !format.is_empty() || !context.is_live();
    context.page(&title, &OpcodesPage { context, on, formats, lacking, tables, draws_maps })
}

pub(super) fn comparison(context: ManualContext<'_>) -> Result<Page> {
    let ManualParams { from, from_features, to, to_features, .. } = context.params();
    let to = context.manual.processor(to, to_features)?;
    let earlier = context.manual.cpu(&to.cpu).ok().and_then(|cpu| cpu.nearest_earlier);
    let from = earlier.as_ref().filter(|_| from.is_empty()).unwrap_or(from);
    let changes = context.manual.changes(&context.manual.processor(from, from_features)?, &to);
    let (comparison, details) = (changes.comparison, changes.details);
    context.page(
        &format!("{} to {}", comparison.from, to.cpu),
        &ComparisonPage { context, comparison, details },
    )
}

impl OpcodesPage<'_> {
    fn action(&self) -> String {
        self.context.section_url(ManualSection::Opcodes)
    }

    /// It is empty on the page for every extension.
    fn cpu(&self) -> &str {
        if self.on.has_every_extension() { "" } else { &self.on.cpu }
    }

    /// An empty `format` leads to the list of formats.
    fn url(&self, format: &str) -> String {
        let (format, features) = (format.to_owned(), self.on.changes.clone());
        let params = ManualParams { format, features, ..ManualParams::default() };
        self.context.url(&Topic { params, ..Topic::named(ManualSection::Opcodes, self.cpu()) })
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

    fn range(&self, table: &OpcodeTable, run: &OpcodeRun) -> String {
        spell_range(table, run.first, run.last)
    }

    /// Lists the opcodes that are in one state, and joins neighbours into ranges.
    fn ranges(&self, table: &OpcodeTable, state: &str) -> String {
        let stretches = table.map.runs.chunk_by(|run, next| run.state == next.state);
        let wanted = stretches.filter(|runs| runs[0].state.as_str() == state);
        let ranges =
            wanted.map(|runs| spell_range(table, runs[0].first, runs[runs.len() - 1].last));
        ranges.collect::<Vec<_>>().join(", ")
    }

    fn content(&self, run: &OpcodeRun) -> Markup {
        let link = |name: &String| self.context.mnemonic_on(name, self.cpu(), &self.on.changes);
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

    fn detail(&self, change: &MnemonicChange) -> &ChangeDetail {
        &self.details[&change.name]
    }

    fn forms(&self, records: &[String]) -> Markup {
        if records.len() <= MOST_OPEN_RECORDS {
            return self.context.records(records);
        }
        let mut markup = Markup::default();
        markup
            .tag("<details><summary>")
            .text(&format::count(records.len(), "form"))
            .tag("</summary>");
        markup.append(&self.context.records(records)).tag("</details>");
        markup
    }
}

fn spell_range(table: &OpcodeTable, first: u32, last: u32) -> String {
    match (spell(table, first), spell(table, last)) {
        (first, last) if first == last => first,
        (first, last) if table.parts.is_empty() => format!("{first}-{last}"),
        (first, last) => format!("{first} to {last}"),
    }
}

/// An opcode of several parts is written as their values, with slashes between them.
fn spell(table: &OpcodeTable, opcode: u32) -> String {
    let parts = table.parts.iter().map(|part| {
        let value = opcode >> part.shift & ((1 << part.width) - 1);
        if part.width > 3 { format!("{value:#04x}") } else { value.to_string() }
    });
    if table.parts.is_empty() {
        format!("{opcode:#04x}")
    } else {
        parts.collect::<Vec<_>>().join("/")
    }
}
