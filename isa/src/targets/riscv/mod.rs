//! RISC-V's assembly language.
//!
//! The records give nearly all of it: syntax, aliases, compressed forms and the names of control
//! registers. This folder adds the operands' spellings, the assembler's macros, and the rules
//! that refuse overlapping registers.

mod compression;
mod constants;
mod csr;
mod macros;
pub(super) mod manual;
mod operands;
mod push_pop;
mod rules;
mod style;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

use self::compression::{Compression, Compressor};
use self::csr::Csr;
use self::rules::Rules;
use self::style::RiscvStyle;
use super::Target;
use crate::grammar::{Grammar, Operation};
use crate::machine::Machine;
use crate::model::Isa;
use crate::syntax::{Encoded, Line, Refusal, Syntax};

#[derive(Serialize, Deserialize)]
pub(crate) struct Riscv {
    compressions: Vec<Compression>,
    csrs: Vec<Csr>,
    /// By `InstructionId`.
    rules: Vec<Rules>,
}

struct RiscvSyntax {
    tables: Arc<Riscv>,
    grammar: Grammar,
    compressor: OnceLock<Compressor>,
}

impl Riscv {
    pub(crate) fn capture(records: &Records, isa: &Isa) -> Riscv {
        let compressions = records.derived_from("CompressPat");
        Riscv {
            compressions: compressions.filter_map(|it| Compression::capture(it, isa)).collect(),
            csrs: records.derived_from("SysReg").filter_map(Csr::capture).collect(),
            rules: isa.instructions().map(|it| Rules::capture(records, it)).collect(),
        }
    }
}

impl Target for Riscv {
    fn default_cpu(&self) -> Option<&str> {
        Some("generic-rv64")
    }

    fn syntax(self: Arc<Self>, machine: &Machine) -> Box<dyn Syntax> {
        let grammar = Grammar::new(machine, RiscvStyle::new(self.clone()));
        Box::new(RiscvSyntax { tables: self, grammar, compressor: OnceLock::new() })
    }
}

impl Syntax for RiscvSyntax {
    fn assemble(
        &self,
        machine: &Machine,
        text: &str,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let operation = self.grammar.parse(machine, text)?;
        self.tables.rules[operation.instruction.index()].check(
            &self.grammar,
            machine,
            &operation,
        )?;
        let mut emit = |operation: &Operation| {
            let short = self.compressor(machine).compress(operation);
            out.push(self.grammar.pack(machine, short.as_ref().unwrap_or(operation)));
        };
        if machine.isa().instruction(operation.instruction).encoding().is_some() {
            emit(&operation);
        } else {
            macros::expand(machine, &operation)?.iter().for_each(emit);
        }
        Ok(())
    }

    fn disassemble(
        &self,
        machine: &Machine,
        bytes: &[u8],
        line: &mut Line,
    ) -> Result<Encoded, Refusal> {
        let bytes = &bytes[..self.skip(machine, bytes).min(bytes.len())];
        self.grammar
            .decode(machine, bytes, |operation| self.print_operation(machine, operation, line))
    }

    fn print(&self, machine: &Machine, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        self.print_operation(machine, &mut self.grammar.unpack(machine, encoded)?, line);
        Ok(())
    }

    /// The low bits give the length of any instruction, known or not.
    fn skip(&self, _: &Machine, bytes: &[u8]) -> usize {
        match bytes.first().map_or(0, |first| first.trailing_ones()) {
            0..2 => 2,
            2..5 => 4,
            5 => 6,
            6 => 8,
            _ => bytes
                .get(1)
                .map(|it| usize::from(it >> 4 & 7))
                .filter(|&it| it < 7)
                .map_or(2, |it| 10 + 2 * it),
        }
    }

    fn comment_markers(&self) -> &'static [&'static str] {
        &["#", "//"]
    }
}

impl RiscvSyntax {
    /// A compressed instruction is printed as the full one that it stands for.
    #[inline]
    fn print_operation(&self, machine: &Machine, operation: &mut Operation, line: &mut Line) {
        if !line.has_marks() {
            if let Some(full) = self.compressor(machine).expand(operation) {
                *operation = full;
            }
            self.tables.rules[operation.instruction.index()].finish_decoding(operation);
        }
        self.grammar.print(machine, operation, line);
    }

    #[inline]
    fn compressor(&self, machine: &Machine) -> &Compressor {
        self.compressor
            .get_or_init(|| Compressor::new(&self.grammar, machine, &self.tables.compressions))
    }
}

fn is_rv64(machine: &Machine) -> bool {
    machine.has("64bit")
}
