//! Control and status registers, by name or by number.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Record;

use super::xlen::is_rv64;
use crate::machine::Machine;
use crate::operands::{NamedNumbers, Value};
use crate::syntax::Cursor;

/// A `SysReg` record.
#[derive(Serialize, Deserialize)]
pub(super) struct Csr {
    /// The one that is printed comes first.
    names: Vec<String>,
    number: Value,
    is_rv32_only: bool,
    /// The records of the features that it needs.
    features: Vec<String>,
    /// Whether the whole record is an older name of another.
    is_alternative: bool,
}

impl Csr {
    pub(super) fn read(record: Record) -> Option<Csr> {
        let names =
            ["Name", "AltName", "DeprecatedName"].into_iter().filter_map(|it| record.string(it));
        let required = record.string("FeaturesRequired").unwrap_or_default();
        Some(Csr {
            names: names.filter(|name| !name.is_empty()).map(str::to_ascii_lowercase).collect(),
            number: record.int("Encoding")?,
            is_rv32_only: record.flag("isRV32Only"),
            features: required
                .split("RISCV::")
                .skip(1)
                .map(|it| Cursor::new(it).identifier().to_owned())
                .collect(),
            is_alternative: record.flag("isAltName") || record.flag("isDeprecatedName"),
        })
    }
}

pub(super) fn spelling(csrs: &[Csr], machine: &Machine) -> NamedNumbers {
    let is_rv64 = is_rv64(machine);
    let present = csrs.iter().rev().filter(|csr| {
        !(csr.is_rv32_only && is_rv64) && csr.features.iter().all(|it| machine.has(it))
    });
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
