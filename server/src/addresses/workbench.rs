//! The parameters of the workbench.

use serde::{Deserialize, Serialize};
use tdgrok_isa::manual::Example;

/// These hold the whole view. Without `text`, `bytes` or `record` it shows an example.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkbenchParams {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) target: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) cpu: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) features: String,
    pub(crate) text: Option<String>,
    pub(crate) bytes: Option<String>,
    /// The workbench shows an example of this instruction.
    pub(crate) record: Option<String>,
    /// A plain form sends both panes, and this says which of them is the input.
    pub(crate) from: Option<Pane>,
    /// The bit of `bytes` to flip is given as 8 times the byte's offset, plus its number in the
    /// byte.
    pub(crate) flip: Option<usize>,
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
        WorkbenchParams { text, bytes, record: None, from: None, flip: None, ..self.clone() }
    }

    pub(crate) fn pane(&self) -> Pane {
        match (self.flip, self.from, &self.text, &self.bytes) {
            (Some(_), ..) => Pane::Bytes,
            (_, Some(pane), ..) => pane,
            (.., None, Some(_)) => Pane::Bytes,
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

impl Pane {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Pane::Text => "text",
            Pane::Bytes => "bytes",
        }
    }
}
