//! Lenient readers for JSON replies, for checks that go on to compare what they read.

use serde_json::Value;

/// The items of a list, or none if the value is no list.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a string, or nothing if the value is no string.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
