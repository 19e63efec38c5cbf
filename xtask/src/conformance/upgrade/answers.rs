//! Replies of every kind in one form, `{status, body}`, and how two of them differ.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

/// These members of a reply name the snapshot or time the request, so no two projects share them.
const INCIDENTAL_MEMBERS: [&str; 2] = ["snapshot", "time"];

/// `status` is that of HTTP or of a process.
pub(super) fn from_json(status: i32, body: &[u8]) -> Value {
    let Ok(mut body) = serde_json::from_slice::<Value>(body) else {
        return from_bytes(status, body);
    };
    // An upgraded project and a fresh one lack the same files, but give other reasons.
    let summary = if body.get("snapshot").is_some() { "" } else { "/summary" };
    if let Some(summary) = body.pointer_mut(summary).and_then(Value::as_object_mut) {
        summary.remove("notes");
    }
    if let Some(members) = body.as_object_mut() {
        members.retain(|name, _| !INCIDENTAL_MEMBERS.contains(&name.as_str()));
    }
    json!({ "status": status, "body": body })
}

/// Keeps only a hash, since the files come to hundreds of megabytes.
pub(super) fn from_bytes(status: i32, body: &[u8]) -> Value {
    json!({ "status": status, "body": format!("{} bytes, hash {:016x}", body.len(), xxh3_64(body)) })
}

pub(super) fn from_rows(rows: Vec<String>) -> Value {
    json!({ "status": 0, "body": rows })
}

pub(super) fn is_success(answer: &Value) -> bool {
    answer["status"] == 0 || answer["status"] == 200
}

/// Describes the first place where two answers differ.
pub(super) fn difference(expected: &Value, actual: &Value) -> Option<String> {
    loss(expected, actual).or_else(|| Some(format!("{} (reversed)", loss(actual, expected)?)))
}

/// Like [`difference`], but `actual` may have more members, since a later release may add some.
pub(super) fn loss(expected: &Value, actual: &Value) -> Option<String> {
    match (expected, actual) {
        (Value::Object(members), Value::Object(_)) => members
            .iter()
            .find_map(|(name, it)| Some(format!(".{name}{}", loss(it, &actual[name])?))),
        (Value::Array(expected), Value::Array(actual)) => {
            let mut pairs = expected.iter().zip(actual).enumerate();
            let first = pairs.find_map(|(index, (a, b))| Some(format!("[{index}]{}", loss(a, b)?)));
            let (wanted, found) = (expected.len(), actual.len());
            first.or_else(|| (wanted != found).then(|| format!(" has {found} items, not {wanted}")))
        }
        _ => (expected != actual)
            .then(|| format!(" is {:.200}, not {:.200}", actual.to_string(), expected.to_string())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_member_is_a_difference_but_no_loss() {
        let (old, new) =
            (json!({ "refs": [{ "line": 1 }] }), json!({ "refs": [{ "line": 1, "end": 2 }] }));
        assert_eq!(loss(&old, &new), None);
        assert_eq!(difference(&old, &new).unwrap(), ".refs[0].end is null, not 2 (reversed)");
        assert_eq!(loss(&old, &json!({ "refs": [] })).unwrap(), ".refs has 0 items, not 1");
        assert_eq!(
            loss(&old, &json!({ "refs": [{ "line": 3 }] })).unwrap(),
            ".refs[0].line is 3, not 1"
        );
    }
}
