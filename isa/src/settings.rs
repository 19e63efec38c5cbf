//! What a backend says only in C++, as its author gives it in `tdgrok.toml`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The keys of a table `[target.NAME]`. A snapshot keeps them for good, by these names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TargetSettings {
    pub(crate) byte_order: Option<Endianness>,
    pub(crate) register_prefix: Option<Mark>,
    pub(crate) immediate_prefix: Option<Mark>,
    pub(crate) comment: Option<Mark>,
    /// The key is the name of an operand's record.
    pub(crate) operands: BTreeMap<String, CheckedNotation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Endianness {
    Big,
    Little,
}

/// A few signs of punctuation, or none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Mark(pub(crate) String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct CheckedNotation(pub(crate) String);

impl TryFrom<String> for Mark {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Mark, &'static str> {
        let is_fit = text.len() <= 2
            && text.bytes().all(|it| it.is_ascii_punctuation() && !b"{}".contains(&it));
        is_fit
            .then_some(Mark(text))
            .ok_or("it must be at most two signs of punctuation, other than braces")
    }
}

impl TryFrom<String> for CheckedNotation {
    type Error = String;

    fn try_from(text: String) -> Result<CheckedNotation, String> {
        crate::operands::notation::register_classes(&text).map(|_| CheckedNotation(text))
    }
}
