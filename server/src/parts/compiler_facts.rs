//! What a record's page says of the compiler: flags, patterns, costs, and its place in the manual.

use askama::Template;
use tdgrok_isa::Costed;
use tdgrok_isa::manual::{Flag, SelectionPattern};
use tdgrok_store::{RecordView, Target};

use super::costs::CostTable;
use super::place_link;
use crate::addresses::{Links, ManualSection, Topic, View};
use crate::error::Result;
use crate::format;
use crate::markup::Markup;

/// `COPY_TO_REGCLASS` is in thousands of patterns.
const MOST_PATTERNS: usize = 100;
/// The classes whose records the manual may have a page for.
const CLASSES: [&str; 8] = [
    "Instruction",
    "Register",
    "RegisterClass",
    "CalleeSavedRegs",
    "SDNode",
    "Intrinsic",
    "SubtargetFeature",
    "SchedMachineModel",
];

#[derive(Template)]
#[template(path = "parts/compiler-facts.html", blocks = ["facts", "sections"])]
pub(crate) struct CompilerFacts<'a> {
    links: Links<'a>,
    target: &'a str,
    name: &'a str,
    /// Each has a title and its value.
    facts: Vec<(&'static str, Markup)>,
    pub(crate) costs: Vec<Costed>,
    patterns: Vec<SelectionPattern>,
    pub(crate) pattern_count: usize,
}

impl<'a> CompilerFacts<'a> {
    pub(crate) fn of(links: Links<'a>, target: &'a Target, view: &'a RecordView) -> Result<Self> {
        let (facts, costs, patterns, pattern_count) = Default::default();
        let name = view.name.as_str();
        let mut all = CompilerFacts {
            links,
            target: &target.name,
            name,
            facts,
            costs,
            patterns,
            pattern_count,
        };
        let class = CLASSES.into_iter().find(|class| view.classes.iter().any(|it| it == class));
        let Some(class) = class.filter(|_| {
            target.isa.is_some() || class == Some("Instruction") && target.target_record.is_some()
        }) else {
            return Ok(all);
        };
        let evaluations = links.snapshot.evaluations();
        let (manual, records) = (evaluations.manual(target)?, evaluations.records(target)?);
        let link = |section, name: &str, text: &str| {
            Markup::of_link(&all.url(&Topic::named(section, name)), text)
        };
        let in_manual = |section, name: &str| ("In the manual", link(section, name, name));
        let fact = match class {
            "Register" => manual.register(name).ok().map(|it| {
                let dwarf = it
                    .dwarf
                    .first()
                    .filter(|&&it| it >= 0)
                    .map(|it| format!(", DWARF number {it}"));
                let text = format!(
                    "number {}{}; its overlaps and conventions",
                    it.number,
                    dwarf.unwrap_or_default()
                );
                ("In the manual", link(ManualSection::Registers, name, &text))
            }),
            "RegisterClass" => Some(in_manual(ManualSection::Registers, name)),
            "CalleeSavedRegs" => {
                records.get(name).and_then(|it| manual.saved_registers(it)).map(|saved| {
                    (
                        "Saves",
                        Markup::list(
                            saved.into_iter().map(|it| link(ManualSection::Registers, it, it)),
                        ),
                    )
                })
            }
            "SDNode" | "Intrinsic" => manual.node_of(name).map(|(listed, count)| {
                (
                    "Selection",
                    link(ManualSection::Selection, listed, &format::count(count, "pattern")),
                )
            }),
            "SubtargetFeature" => {
                manual.feature_name(name).map(|it| in_manual(ManualSection::Features, it))
            }
            "SchedMachineModel" => {
                manual.isa().model(name).ok().map(|_| in_manual(ManualSection::Cost, name))
            }
            _ => manual.isa().find(name).map(|instruction| {
                all.costs = manual.costs(instruction);
                (all.patterns, all.pattern_count) =
                    manual.written_patterns(instruction, MOST_PATTERNS);
                ("Flags", flags(links, &manual.flags_of(instruction)))
            }),
        };
        all.facts.extend(fact);
        Ok(all)
    }

    fn url(&self, topic: &Topic) -> String {
        self.links.to(View::Manual(self.target, topic))
    }

    fn patterns_url(&self) -> String {
        self.url(&Topic::named(ManualSection::Selection, self.name))
    }

    fn cost_table(&self) -> askama::Result<Markup> {
        let CompilerFacts { links, target, .. } = *self;
        Markup::of(&CostTable { links, target, rows: &self.costs, names_instructions: false })
    }
}

/// Each flag, with its cause if the record does not set it.
pub(crate) fn flags(links: Links<'_>, flags: &[Flag]) -> Markup {
    let draw = |flag: &Flag| {
        let mut markup = Markup::default();
        markup.tag("<code>").text(flag.name).tag("</code>");
        if let Some(cause) = flag.cause {
            markup.tag(" <span class=\"muted\">(").text(cause);
            flag.pattern
                .iter()
                .for_each(|it| _ = markup.tag(", ").append(&place_link(links, &it.path, it.line)));
            markup.tag(")</span>");
        }
        markup
    };
    if flags.is_empty() { Markup::of_text("none") } else { Markup::list(flags.iter().map(draw)) }
}
