//! The address of a page within one manual.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Topic {
    pub(crate) section: Section,
    /// The mnemonic, register class, feature or CPU. It is empty for the section's index.
    pub(crate) name: String,
    pub(crate) params: Params,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Section {
    Overview,
    Instructions,
    Pseudos,
    Registers,
    Features,
    Cpus,
    Opcodes,
    Compare,
}

/// The filters of every page, which are its URL's query. Each page reads those that it has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Params {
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
    #[serde(skip_serializing_if = "is_zero")]
    pub(crate) start: usize,
}

impl Topic {
    pub(crate) fn overview() -> Topic {
        Topic::of(Section::Overview)
    }

    pub(crate) fn of(section: Section) -> Topic {
        Topic::named(section, "")
    }

    pub(crate) fn named(section: Section, name: &str) -> Topic {
        Topic { section, name: name.to_owned(), params: Params::default() }
    }

    /// Spellings that differ only by letter case have one page.
    pub(crate) fn mnemonic(name: &str) -> Topic {
        Topic::named(Section::Instructions, &name.to_lowercase())
    }

    pub(crate) fn comparison(from: &str, to: &str) -> Topic {
        let params = Params { from: from.to_owned(), to: to.to_owned(), ..Params::default() };
        Topic { params, ..Topic::of(Section::Compare) }
    }

    /// The same list, after its first `start` items.
    pub(crate) fn starting_at(&self, start: usize) -> Topic {
        Topic { params: Params { start, ..self.params.clone() }, ..self.clone() }
    }

    /// The folder and the stem of its file in a mirror. The stem is not escaped.
    pub(crate) fn file(&self) -> (&'static str, String) {
        let (section, Params { from, to, start, .. }) = (self.section.segment(), &self.params);
        match self.section {
            Section::Overview => ("", "index".to_owned()),
            Section::Compare => (section, format!("{from}-to-{to}")),
            _ if self.name.is_empty() => ("", section.to_owned()),
            _ if *start > 0 => (section, format!("{}-from-{start}", self.name)),
            _ => (section, self.name.clone()),
        }
    }
}

impl Section {
    pub(crate) const ALL: [Section; 8] = [
        Section::Overview,
        Section::Instructions,
        Section::Registers,
        Section::Features,
        Section::Cpus,
        Section::Opcodes,
        Section::Compare,
        Section::Pseudos,
    ];

    pub(crate) fn from_segment(segment: &str) -> Option<Section> {
        Section::ALL.into_iter().find(|section| section.segment() == segment)
    }

    /// Its part of a URL.
    pub(crate) fn segment(self) -> &'static str {
        self.names().0
    }

    pub(crate) fn title(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Section::Overview => ("", "Overview"),
            Section::Instructions => ("instructions", "Instructions"),
            Section::Pseudos => ("pseudos", "Compiler only"),
            Section::Registers => ("registers", "Registers"),
            Section::Features => ("features", "Features"),
            Section::Cpus => ("cpus", "CPUs"),
            Section::Opcodes => ("opcodes", "Opcode maps"),
            Section::Compare => ("compare", "Compare CPUs"),
        }
    }
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}
