//! The parameters of the workbench.

use serde::{Deserialize, Serialize};
use tdgrok_isa::Selection;
use tdgrok_isa::manual::Example;

/// These hold the whole view. Without `text`, `bytes` or `record` it shows an example.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkbenchParams {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) target: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) triple: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) cpu: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) features: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) syntax: String,
    pub(crate) text: Option<String>,
    pub(crate) bytes: Option<String>,
    /// The workbench shows an example of this instruction.
    pub(crate) record: Option<String>,
    /// A plain form sends both panes, and the button that was pressed says which is the input.
    pub(crate) from: Option<Pane>,
    /// This is the input for any other button.
    pub(crate) source: Option<Pane>,
    /// The target that the triple, CPU, features and syntax are for. Another target drops them.
    pub(crate) was: Option<String>,
    /// The bit to flip is given as 8 times the byte's offset, plus its number in the byte.
    pub(crate) flip: Option<usize>,
    /// A [`Fix`] to apply, as a button spells it.
    pub(crate) fix: Option<String>,
}

/// One change that an error offers. All else stays as it was typed.
pub(crate) enum Fix {
    Cpu(String),
    Features(String),
    /// Another mnemonic, on a line that is counted from 1.
    Word {
        line: usize,
        wrong: String,
        right: String,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pane {
    #[default]
    Text,
    Bytes,
}

impl WorkbenchParams {
    pub(crate) fn on(target: &str, cpu: &str) -> WorkbenchParams {
        WorkbenchParams { target: target.into(), cpu: cpu.into(), ..WorkbenchParams::default() }
    }

    pub(crate) fn of_record(target: &str, record: &str) -> WorkbenchParams {
        WorkbenchParams { record: Some(record.to_owned()), ..WorkbenchParams::on(target, "") }
    }

    pub(crate) fn of_example(target: &str, example: &Example) -> WorkbenchParams {
        let on = WorkbenchParams::on(target, &example.cpu);
        let on = WorkbenchParams { features: example.features.clone(), ..on };
        on.with_input(Pane::Bytes, example.bytes.to_string())
    }

    pub(crate) fn with_input(&self, pane: Pane, input: String) -> WorkbenchParams {
        let (text, bytes) =
            if pane == Pane::Text { (Some(input), None) } else { (None, Some(input)) };
        let on = WorkbenchParams::on(&self.target, "").with_selection(self.selection());
        WorkbenchParams { text, bytes, ..on }
    }

    pub(crate) fn with_selection(self, selection: Selection) -> WorkbenchParams {
        let Selection { triple, cpu, features, syntax, .. } = selection;
        WorkbenchParams { triple, cpu, features, syntax, ..self }
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection::new(&self.triple, &self.cpu, &self.features, &self.syntax)
    }

    pub(crate) fn fixed(&self, fix: &Fix) -> WorkbenchParams {
        let input = self.input().unwrap_or_default();
        let same = || self.with_input(self.pane(), input.to_owned());
        match fix {
            Fix::Cpu(cpu) => WorkbenchParams { cpu: cpu.clone(), ..same() },
            Fix::Features(changes) => {
                let features = format!("{},{changes}", self.features.trim_end_matches([',', ' ']));
                WorkbenchParams { features: features.trim_start_matches(',').to_owned(), ..same() }
            }
            Fix::Word { line, wrong, right } => {
                let lines = input.split_inclusive('\n').zip(1..).map(|(text, number)| {
                    if number == *line {
                        with_word_replaced(text, wrong, right)
                    } else {
                        text.to_owned()
                    }
                });
                self.with_input(self.pane(), lines.collect())
            }
        }
    }

    pub(crate) fn pane(&self) -> Pane {
        match (self.from.or(self.source), &self.text, &self.bytes) {
            (Some(pane), ..) => pane,
            (_, None, Some(_)) => Pane::Bytes,
            (.., Some(_)) if self.flip.is_some() => Pane::Bytes,
            _ => Pane::Text,
        }
    }

    pub(crate) fn input(&self) -> Option<&str> {
        match self.pane() {
            Pane::Text => self.text.as_deref(),
            Pane::Bytes => self.bytes.as_deref(),
        }
    }
}

impl Fix {
    pub(crate) fn parse(text: &str) -> Option<Fix> {
        Some(match text.split(' ').collect::<Vec<_>>()[..] {
            ["cpu", cpu] => Fix::Cpu(cpu.to_owned()),
            ["features", changes] => Fix::Features(changes.to_owned()),
            ["word", line, wrong, right] => Fix::Word {
                line: line.parse().ok()?,
                wrong: wrong.to_owned(),
                right: right.to_owned(),
            },
            _ => return None,
        })
    }

    pub(crate) fn spelled(&self) -> String {
        match self {
            Fix::Cpu(cpu) => format!("cpu {cpu}"),
            Fix::Features(changes) => format!("features {changes}"),
            Fix::Word { line, wrong, right } => format!("word {line} {wrong} {right}"),
        }
    }

    pub(crate) fn label(&self) -> &str {
        let (Fix::Cpu(label) | Fix::Features(label) | Fix::Word { right: label, .. }) = self;
        label
    }
}

impl Pane {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Pane::Text => "text",
            Pane::Bytes => "bytes",
        }
    }
}

/// Replaces the first whole `wrong` that is no label.
fn with_word_replaced(line: &str, wrong: &str, right: &str) -> String {
    let is_in_word = |it: char| it.is_alphanumeric() || "_.:".contains(it);
    let is_whole = |&(at, _): &(usize, &str)| {
        let before = line[..at].trim_end_matches(':');
        (before.len() < at || !before.ends_with(is_in_word))
            && !line[at + wrong.len()..].starts_with(is_in_word)
    };
    match line.match_indices(wrong).find(is_whole) {
        Some((at, _)) => [&line[..at], right, &line[at + wrong.len()..]].concat(),
        None => line.to_owned(),
    }
}
