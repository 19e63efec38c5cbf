//! Control and status registers, by name or by number.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Record;

use crate::grammar::{Spelling, Value};
use crate::syntax::{Cursor, Line};

const COUNT: Value = 1 << 12;

/// A `SysReg` record.
#[derive(Serialize, Deserialize)]
pub(super) struct Csr {
    /// The one that is printed comes first.
    names: Vec<String>,
    number: Value,
    is_rv32_only: bool,
    /// Whether the whole record is an older name of another.
    is_alternative: bool,
}

pub(super) struct CsrSpelling {
    by_name: FxHashMap<String, Value>,
    by_number: FxHashMap<Value, String>,
}

impl Csr {
    pub(super) fn capture(record: Record) -> Option<Csr> {
        let names =
            ["Name", "AltName", "DeprecatedName"].into_iter().filter_map(|it| record.string(it));
        Some(Csr {
            names: names.filter(|name| !name.is_empty()).map(str::to_ascii_lowercase).collect(),
            number: record.int("Encoding")?,
            is_rv32_only: record.flag("isRV32Only"),
            is_alternative: record.flag("isAltName") || record.flag("isDeprecatedName"),
        })
    }
}

impl CsrSpelling {
    pub(super) fn new(csrs: &[Csr], is_rv64: bool) -> CsrSpelling {
        let present = csrs.iter().rev().filter(|csr| !(csr.is_rv32_only && is_rv64));
        let names =
            present.clone().flat_map(|csr| csr.names.iter().map(|name| (name.clone(), csr.number)));
        let printed = present.filter(|csr| !csr.is_alternative);
        CsrSpelling {
            by_name: names.collect(),
            by_number: printed
                .filter_map(|csr| Some((csr.number, csr.names.first()?.clone())))
                .collect(),
        }
    }
}

impl Spelling for CsrSpelling {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        match self.by_number.get(&value) {
            Some(name) => line.text(name),
            None => line.decimal(value),
        };
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        match cursor.integer() {
            Some(number) => (0..COUNT).contains(&number).then_some(number),
            None => cursor.attempt(|cursor| self.by_name.get(cursor.word()).copied()),
        }
    }

    fn expectation(&self) -> String {
        format!(
            "a control register that this CPU has, or an integer in the range [0, {}]",
            COUNT - 1
        )
    }
}
