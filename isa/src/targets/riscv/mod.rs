//! RISC-V's assembly language.
//!
//! The records give nearly all of it: syntax, aliases, compressed forms and the names of control
//! registers. This folder adds the operands' spellings, the assembler's macros, and the rules
//! that refuse overlapping registers. A new kind of operand is a `Spelling` in `operands.rs`,
//! chosen in `style.rs`.

mod compression;
mod constants;
mod csr;
mod macros;
mod operands;
mod push_pop;
mod rules;
mod style;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Record, Records};

use self::compression::Compression;
use self::csr::Csr;
use self::rules::Rules;
pub(super) use self::style::RiscvStyle;
use super::{Captured, Conventions};
use crate::machine::Machine;
use crate::manual::{Lore, common};
use crate::model::Isa;

pub(super) const CONVENTIONS: Conventions = Conventions {
    name: "RISCV",
    default_cpus: &["generic-rv64"],
    length: Some(length),
    comment_markers: &["#", "//"],
    capture: |records, isa| Captured::Riscv(Arc::new(Facts::gather(records, isa))),
    lore: &RiscvLore,
    ..Conventions::DEFAULT
};

/// What the records say beyond the target-independent model.
#[derive(Serialize, Deserialize)]
pub(crate) struct Facts {
    compressions: Vec<Compression>,
    csrs: Vec<Csr>,
    /// By `InstructionId`.
    rules: Vec<Rules>,
}

struct RiscvLore;

impl Facts {
    fn gather(records: &Records, isa: &Isa) -> Facts {
        let compressions = records.derived_from("CompressPat");
        Facts {
            compressions: compressions.filter_map(|it| Compression::capture(it, isa)).collect(),
            csrs: records.derived_from("SysReg").filter_map(Csr::capture).collect(),
            rules: isa.instructions().map(|it| Rules::capture(records, it)).collect(),
        }
    }
}

impl Lore for RiscvLore {
    /// A vector instruction has a pseudo for each register grouping, and patterns select those.
    fn lineage<'a>(&self, instruction: Record<'a>) -> &'a str {
        instruction.record("BaseInstr").map_or_else(|| common::lineage(instruction), Record::name)
    }
}

/// The low bits give the length of any instruction, known or not.
fn length(bytes: &[u8]) -> usize {
    match bytes.first().map_or(0, |first| first.trailing_ones()) {
        0..2 => 2,
        2..5 => 4,
        5 => 6,
        6 => 8,
        _ => match bytes.get(1).map(|second| second >> 4 & 7) {
            Some(extra @ 0..7) => 10 + 2 * usize::from(extra),
            _ => 2,
        },
    }
}

fn is_rv64(machine: &Machine) -> bool {
    machine.has("64bit")
}
