//! RISC-V's assembly language.
//!
//! The records give nearly all of it: syntax, aliases, compressed forms and the names of control
//! registers. This folder adds the operands' spellings, the assembler's macros, and the rules
//! that refuse overlapping registers. A new kind of operand is a row in `operands.rs`.
//!
//! | Module | Job |
//! |---|---|
//! | `rewriter`, `rules`, `macros`, `constants`, `compression` | Refuse, expand or shorten a whole instruction |
//! | `spellings`, `csr`, `push_pop` | The spellings that `operands` chooses from |
//! | `source`, `insn` | Directives |
//! | `costs`, `vector_pseudos` | What a vector instruction costs after a `vsetvli` |

mod compression;
mod constants;
mod costs;
mod csr;
mod data;
mod insn;
mod macros;
mod operands;
mod push_pop;
mod rewriter;
mod rules;
mod source;
mod spellings;
mod vector_pseudos;
mod xlen;

use tdgrok_tablegen::{Record, Records};

use self::data::RiscvData;
use self::rewriter::RiscvRewriter;
pub(super) use self::source::extensions;
use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::cost_style::CostStyle;
use crate::error::Error;
use crate::grammar::Rewriter;
use crate::machine::Machine;
use crate::manual_style::{self, ManualStyle};
use crate::model::{AliasArgument, Instruction, InstructionId, Isa, TargetData};
use crate::operands::{OperandTable, Spell};
use crate::source_style::SourceStyle;
use crate::target::Target;

pub(super) struct Riscv;

impl Target for Riscv {
    fn conventions(&self) -> Conventions {
        Conventions {
            triples: &[("riscv64", &["64bit"]), ("riscv32", &["32bit"])],
            exact_releases: RECENT_RELEASES,
            unchecked_modes: &[(&["zdinx", "32bit"], 17)],
            declares_every_operand: true,
            default_cpus: &["generic-rv64"],
            length: Some(length),
            comment_markers: &["#", "//"],
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        source::STYLE
    }

    fn gather(&self, records: &Records, isa: &Isa) -> TargetData {
        TargetData::new(&RiscvData::gather(records, isa))
    }

    fn operands(&self) -> OperandTable<Spell> {
        operands::OPERANDS
    }

    fn rewriter(&self, machine: &Machine) -> Result<Box<dyn Rewriter>, Error> {
        Ok(Box::new(RiscvRewriter::new(machine.isa().target_data.get()?)))
    }

    fn cost_style(&self) -> &dyn CostStyle {
        &costs::RiscvCosts
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Riscv {
    /// A vector instruction has a pseudo for each register grouping, and patterns select those.
    fn pseudo_key<'a>(&self, instruction: Record<'a>) -> &'a str {
        instruction
            .record("BaseInstr")
            .map_or_else(|| manual_style::pseudo_key(instruction), Record::name)
    }

    fn companion(&self, feature: &str) -> Option<&'static str> {
        match feature.trim_start_matches("experimental-") {
            "zabha" | "zacas" => Some("a"),
            "xwchc" => Some("32bit"),
            _ => None,
        }
    }

    fn shorter_forms(
        &self,
        instruction: Instruction,
        arguments: &[AliasArgument],
    ) -> Vec<InstructionId> {
        let Ok(data) = instruction.isa().target_data.get::<RiscvData>() else { return Vec::new() };
        data.compressions.iter().filter_map(|it| it.short_form(instruction, arguments)).collect()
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
