//! The conditions of branches, selections and comparisons.

use crate::operands::{Keywords, Site, Spelling, Value};
use crate::syntax::{Cursor, Line};

/// SVE's names for the outcome of a predicate test come last.
#[rustfmt::skip]
const WORDS: [(&str, Value); 28] = [
    ("eq", 0), ("ne", 1), ("hs", 2), ("cs", 2), ("lo", 3), ("cc", 3),
    ("mi", 4), ("pl", 5), ("vs", 6), ("vc", 7), ("hi", 8), ("ls", 9),
    ("ge", 10), ("lt", 11), ("gt", 12), ("le", 13), ("al", 14), ("nv", 15),
    ("none", 0), ("any", 1), ("nlast", 2), ("last", 3), ("first", 4), ("nfrst", 5),
    ("pmore", 8), ("plast", 9), ("tcont", 10), ("tstop", 11),
];

/// The names that every CPU has.
pub(super) const NAMES: [&str; 18] = {
    let (mut names, mut index) = ([""; 18], 0);
    while index < names.len() {
        names[index] = WORDS[index].0;
        index += 1;
    }
    names
};

/// An alias such as `cset` names the opposite of its record's condition.
pub(super) struct Opposite(pub(super) Keywords);

pub(super) fn conditions(site: Site) -> Keywords {
    let count = if site.machine.has("sve") { WORDS.len() } else { NAMES.len() };
    Keywords { what: "a condition", words: &WORDS[..count] }
}

impl Spelling for Opposite {
    /// Both `al` and `nv` always hold, so they have no opposite.
    fn accepts(&self, value: Value) -> bool {
        value < 14
    }

    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        self.0.print(value ^ 1, others, line);
    }

    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value> {
        self.0.parse(cursor, others).map(|value| value ^ 1).filter(|&value| self.accepts(value))
    }

    fn expectation(&self) -> String {
        "a condition other than al and nv".to_owned()
    }
}
