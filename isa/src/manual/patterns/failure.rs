//! Reads the node and the types out of a `Cannot select` message.
//!
//! A paste into a box of one line loses its line ends, so nothing here depends on them.

use std::sync::LazyLock;

use regex::Regex;

use super::candidate::{Candidate, Typist};
use super::expansion::Node;

/// It reads `t5: i64,ch = name` of the selection DAG, `%2:gpr(s64) = G_NAME` of GlobalISel, or an
/// intrinsic's name.
static FAILED: LazyLock<Regex> = LazyLock::new(|| {
    let dag = r"(?:t\d+|0x[0-9a-f]+):\s*(?<types>[\w,]+)\s*=\s*(?<node>[\w:]+)";
    let others = r"(?:target\s+)?intrinsic\s+%(?<intrinsic>[\w.]+)|[^\n]*?\b(?<generic>G_\w+)";
    Regex::new(&format!(r"(?i)cannot\s+select:\s*(?:{dag}|{others})")).expect("it is valid")
});

/// The types that are no values.
const CHAINS: [&str; 2] = ["ch", "glue"];

pub(super) struct Failure<'t> {
    /// It is spelled as the message does.
    pub(super) node: &'t str,
    /// The type of its first value, if it has one.
    result: Option<&'t str>,
    /// The types of its operands, unless the message leaves some of them out.
    operands: Vec<&'t str>,
}

impl<'t> Failure<'t> {
    pub(super) fn read(text: &'t str) -> Option<Failure<'t>> {
        let found = FAILED.captures(text)?;
        let node = ["node", "intrinsic", "generic"].into_iter().find_map(|it| found.name(it))?;
        let result = found.name("types").and_then(|it| it.as_str().split(',').next());
        let operands =
            result.and_then(|_| operand_types(text, &text[node.end()..])).unwrap_or_default();
        Some(Failure {
            node: node.as_str(),
            result: result.filter(|it| !CHAINS.contains(it)),
            operands,
        })
    }

    /// Whether the pattern's root can have these types. A node may take its operands in any order.
    pub(super) fn fits(&self, typist: &Typist, candidate: &Candidate) -> bool {
        let can_be_any_of = |node: &Node, types: &[&str]| {
            let own = Vec::from_iter(typist.type_names(node));
            types.is_empty()
                || own.is_empty()
                || own == ["OtherVT"]
                || own.iter().any(|it| types.contains(it))
        };
        can_be_any_of(&candidate.source, self.result.as_slice())
            && candidate.source.operands.iter().all(|it| can_be_any_of(it, &self.operands))
    }

    pub(super) fn describe_types(&self) -> String {
        match (self.operands.join(", "), self.result.unwrap_or("no value")) {
            (operands, result) if operands.is_empty() => result.to_owned(),
            (operands, result) => format!("{operands} to {result}"),
        }
    }
}

pub(super) fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | ':')
}

/// An operand is either written in place, as `Constant:i64<3>`, or is a name that a later line defines.
fn operand_types<'t>(text: &'t str, after_node: &'t str) -> Option<Vec<&'t str>> {
    static DEFINITION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(t\d+|0x[0-9a-f]+):\s*([\w,]+)\s*=").expect("it is valid"));
    static OPERAND: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\s(?:(t\d+|0x[0-9a-f]+)(?::(\d+))?\b|[A-Za-z]+:(\w+))").expect("it is valid")
    });
    let own = &after_node[..DEFINITION.find(after_node).map_or(after_node.len(), |it| it.start())];
    let mut types = Vec::new();
    for operand in OPERAND.captures_iter(own.lines().next()?).take(usize::from(u8::MAX)) {
        let defined = |name: &str| {
            let all = DEFINITION.captures_iter(text).find(|it| &it[1] == name)?.get(2)?.as_str();
            all.split(',').nth(operand.get(2).map_or(Some(0), |it| it.as_str().parse().ok())?)
        };
        match operand.get(1).map(|it| it.as_str()) {
            // The entry token is never listed.
            Some("t0") => {}
            Some(name) => types.push(defined(name)?),
            None => types.push(operand.get(3)?.as_str()),
        }
    }
    types.retain(|it| !CHAINS.contains(it));
    Some(types)
}
