//! The address of a page within one manual.

use serde::{Deserialize, Serialize};
use tdgrok_store::Symbol;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Topic {
    pub(crate) section: ManualSection,
    /// The mnemonic, register, class, feature, CPU, model or node. It is empty for the section's index.
    pub(crate) name: String,
    pub(crate) params: ManualParams,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ManualSection {
    Overview,
    Instructions,
    Pseudos,
    Registers,
    Features,
    Cpus,
    Opcodes,
    Compare,
    Cost,
    Selection,
}

/// The part of a URL's path that names a [`Topic`]. The manual's front page has neither name.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct TopicSegments {
    pub(crate) section: String,
    pub(crate) name: String,
}

/// The filters of every page, which are its URL's query. Each page reads those that it has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ManualParams {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) q: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) from: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) from_features: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) to: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) to_features: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) cpu: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) features: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) feature: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) format: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) flag: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) class: String,
    /// Assembly to cost, or a message to find patterns for.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) text: String,
    /// A mnemonic's page then lists all its selection patterns, in place of its forms.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) patterns: bool,
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) start: usize,
}

impl Topic {
    pub(crate) fn overview() -> Topic {
        Topic::of(ManualSection::Overview)
    }

    pub(crate) fn of(section: ManualSection) -> Topic {
        Topic::named(section, "")
    }

    pub(crate) fn named(section: ManualSection, name: &str) -> Topic {
        Topic { section, name: name.to_owned(), params: ManualParams::default() }
    }

    /// Spellings that differ only by letter case have one page.
    pub(crate) fn mnemonic(name: &str) -> Topic {
        Topic::named(ManualSection::Instructions, &name.to_lowercase())
    }

    pub(crate) fn comparison(from: &str, to: &str) -> Topic {
        let params =
            ManualParams { from: from.to_owned(), to: to.to_owned(), ..ManualParams::default() };
        Topic { params, ..Topic::of(ManualSection::Compare) }
    }

    /// Gives the same list without its first `start` items.
    pub(crate) fn starting_at(&self, start: usize) -> Topic {
        Topic { params: ManualParams { start, ..self.params.clone() }, ..self.clone() }
    }
}

impl ManualSection {
    pub(crate) const ALL: [ManualSection; 10] = [
        ManualSection::Overview,
        ManualSection::Instructions,
        ManualSection::Registers,
        ManualSection::Features,
        ManualSection::Cpus,
        ManualSection::Cost,
        ManualSection::Selection,
        ManualSection::Opcodes,
        ManualSection::Compare,
        ManualSection::Pseudos,
    ];

    pub(crate) fn from_segment(segment: &str) -> Option<ManualSection> {
        ManualSection::ALL.into_iter().find(|section| section.segment() == segment)
    }

    pub(crate) fn segment(self) -> &'static str {
        self.names().0
    }

    pub(crate) fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            ManualSection::Overview => ("", "Overview"),
            ManualSection::Instructions => ("instructions", "Instructions"),
            ManualSection::Pseudos => ("pseudos", "Compiler only"),
            ManualSection::Registers => ("registers", "Registers"),
            ManualSection::Features => ("features", "Features"),
            ManualSection::Cpus => ("cpus", "CPUs"),
            ManualSection::Opcodes => ("opcodes", "Opcode maps"),
            ManualSection::Cost => ("cost", "Cost"),
            ManualSection::Selection => ("selection", "Selection"),
            ManualSection::Compare => ("compare", "Compare CPUs"),
        }
    }
}

/// The id of an op, a type or an attribute on its dialect's page. It is its record's name, which
/// may hold any character.
pub(crate) fn member_anchor(record: &Symbol) -> String {
    let plain = |it: char| if it.is_ascii_alphanumeric() { it } else { '_' };
    format!("def-{}", record.name.chars().map(plain).collect::<String>())
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}
