//! Control and status registers, by name or by number.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Record;

use crate::operands::{NamedNumbers, Value};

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

impl Csr {
    pub(super) fn read(record: Record) -> Option<Csr> {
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

pub(super) fn spelling(csrs: &[Csr], is_rv64: bool) -> NamedNumbers {
    let present = csrs.iter().rev().filter(|csr| !(csr.is_rv32_only && is_rv64));
    let names =
        present.clone().flat_map(|csr| csr.names.iter().map(|name| (name.clone(), csr.number)));
    let printed = present.filter(|csr| !csr.is_alternative);
    NamedNumbers {
        what: "a control register that this CPU has",
        most: 0xfff,
        by_name: names.collect(),
        by_number: printed
            .filter_map(|csr| Some((csr.number, csr.names.first()?.clone())))
            .collect(),
    }
}
