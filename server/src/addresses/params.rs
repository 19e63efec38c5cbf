//! The parameters of the pages that take only one or two.

use serde::{Deserialize, Serialize};

/// The query of a page that is one long list.
#[derive(Deserialize)]
pub(crate) struct StartParams {
    #[serde(default)]
    pub(crate) start: usize,
}

#[derive(Deserialize)]
pub(crate) struct FileParams {
    pub(crate) line: Option<u32>,
    /// The script sends this name when `#Name` has no anchor in the page.
    pub(crate) symbol: Option<String>,
    /// As in OpenGrok, `true` asks for blame.
    a: Option<String>,
    /// A revision.
    pub(crate) r: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ChangesParams {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) field: String,
    pub(crate) target: Option<String>,
    pub(crate) start: Option<usize>,
}

/// Where each of the two lists of a commit's page starts.
#[derive(Serialize, Deserialize)]
pub(crate) struct CommitParams {
    pub(crate) files: Option<usize>,
    pub(crate) records: Option<usize>,
}

#[derive(Deserialize)]
pub(crate) struct WindowParams {
    pub(crate) line: u32,
    pub(crate) snapshot: String,
}

#[derive(Deserialize)]
pub(crate) struct CardParams {
    pub(crate) snapshot: String,
    pub(crate) symbol: u32,
}

#[derive(Deserialize)]
pub(crate) struct PositionParams {
    pub(crate) line: u32,
    pub(crate) column: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RecordParams {
    pub(crate) target: Option<String>,
    pub(crate) start: Option<usize>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ExplainParams {
    /// If it is empty, the target that has the most names in the text is taken.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) target: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) text: String,
}

impl FileParams {
    pub(crate) fn is_blamed(&self) -> bool {
        self.a.as_ref().is_some_and(|it| it.eq_ignore_ascii_case("true"))
    }
}
