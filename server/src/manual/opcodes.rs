//! The opcode maps of one CPU, and two CPUs compared.

use askama::Template;
use tdgrok_isa::manual::{
    Comparison, MnemonicChange, OpcodeMap, OpcodeRun, OpcodeState, Processor,
};

use super::reader::Reader;
use super::{Params, Section, Topic};
use crate::error::Result;
use crate::format;
use crate::frame::Page;
use crate::markup::Markup;

#[derive(Template)]
#[template(path = "manual/opcodes.html")]
struct OpcodesPage<'a> {
    at: Reader<'a>,
    on: Processor,
    maps: Vec<OpcodeMap>,
    /// A server draws one format at a time; a mirror has one page for them all.
    draws_maps: bool,
}

#[derive(Template)]
#[template(path = "manual/comparison.html")]
struct ComparisonPage<'a> {
    at: Reader<'a>,
    comparison: Comparison,
}

pub(super) fn maps(at: Reader<'_>) -> Result<Page> {
    let Params { cpu, features, format, .. } = at.params();
    let on = at.manual.processor(if cpu.is_empty() { &at.topic.name } else { cpu }, features)?;
    let maps = at.manual.opcode_maps(&on, format)?;
    let title = match maps.as_slice() {
        [map] => format!("{} opcodes on {}", map.format, on.cpu),
        _ => format!("Opcodes on {}", on.cpu),
    };
    at.page(&title, &OpcodesPage { at, on, maps, draws_maps: !format.is_empty() || !at.is_live() })
}

pub(super) fn comparison(at: Reader<'_>) -> Result<Page> {
    let Params { from, from_features, to, to_features, .. } = at.params();
    let to = at.manual.processor(to, to_features)?;
    let earlier = at.manual.cpu(&to.cpu).ok().and_then(|cpu| cpu.nearest_earlier);
    let from = earlier.as_ref().filter(|_| from.is_empty()).unwrap_or(from);
    let comparison = at.manual.compare(&at.manual.processor(from, from_features)?, &to);
    at.page(&format!("{} to {}", comparison.from, to.cpu), &ComparisonPage { at, comparison })
}

impl OpcodesPage<'_> {
    fn action(&self) -> String {
        self.at.section_url(Section::Opcodes)
    }

    /// With an empty format, that of the list of them.
    fn url(&self, format: &str) -> String {
        let (format, features) = (format.to_owned(), self.on.changes.clone());
        let params = Params { format, features, ..Params::default() };
        self.at.url(&Topic { params, ..Topic::named(Section::Opcodes, &self.on.cpu) })
    }

    fn map_url(&self, map: &OpcodeMap) -> String {
        if self.draws_maps { format!("#{}", self.anchor(map)) } else { self.url(&map.format) }
    }

    fn anchor(&self, map: &OpcodeMap) -> String {
        format!("format-{}", map.format.replace(|it: char| !it.is_ascii_alphanumeric(), "_"))
    }

    fn other_cpus(&self) -> Markup {
        let cpus = self.at.manual.isa().cpu_names().filter(|cpu| !cpu.is_empty());
        let url = |cpu| self.at.url(&Topic::named(Section::Opcodes, cpu));
        Markup::list(cpus.map(|cpu| Markup::of_link(&url(cpu), cpu)))
    }

    fn range(&self, run: &OpcodeRun) -> String {
        spell_range(run.first, run.last)
    }

    /// The opcodes in one state, with neighbours joined.
    fn ranges(&self, map: &OpcodeMap, state: &str) -> String {
        let stretches = map.runs.chunk_by(|run, next| run.state == next.state);
        let wanted = stretches.filter(|runs| runs[0].state.as_str() == state);
        let ranges = wanted.map(|runs| spell_range(runs[0].first, runs[runs.len() - 1].last));
        ranges.collect::<Vec<_>>().join(", ")
    }

    fn content(&self, run: &OpcodeRun) -> Markup {
        let link = |name: &String| self.at.mnemonic_on(name, &self.on.cpu, &self.on.changes);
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
        let mut markup = record.as_ref().map(|it| self.at.record(it)).unwrap_or_default();
        if let Some(bits) = bits {
            markup.tag(" <span class=\"muted\">").text(bits).tag("</span>");
        }
        markup
    }
}

fn spell_range(first: u32, last: u32) -> String {
    if first == last { format!("{first:#04x}") } else { format!("{first:#04x}-{last:#04x}") }
}
