//! Joins the assembler and the disassembler of one GPU, and builds each on first use.

use std::sync::OnceLock;

use super::assemble::{self, Mnemonics, Reasons};
use super::disassemble::{self, Disassembler};
use super::sample;
use super::tables::Tables;
use crate::model::InstructionId;
use crate::syntax::{Encoded, Found, Line, Preset, Refusal, State, Syntax};

pub(super) struct GpuSyntax {
    tables: Tables,
    mnemonics: OnceLock<Mnemonics>,
    disassembler: OnceLock<Disassembler>,
}

impl GpuSyntax {
    pub(super) fn new(tables: Tables) -> GpuSyntax {
        GpuSyntax { tables, mnemonics: OnceLock::new(), disassembler: OnceLock::new() }
    }

    fn mnemonics(&self) -> &Mnemonics {
        self.mnemonics.get_or_init(|| Mnemonics::new(&self.tables))
    }
}

impl Syntax for GpuSyntax {
    fn assemble(&self, text: &str, _: &mut State, out: &mut Vec<Encoded>) -> Result<(), Refusal> {
        out.push(assemble::assemble(text, self.mnemonics(), &self.tables, Reasons::Wanted)?);
        Ok(())
    }

    fn assemble_one(&self, text: &str, _: State) -> Option<Encoded> {
        assemble::assemble(text, self.mnemonics(), &self.tables, Reasons::Unwanted).ok()
    }

    fn disassemble(&self, bytes: &[u8], _: &mut State, line: &mut Line) -> Result<Found, Refusal> {
        let disassembler =
            self.disassembler.get_or_init(|| Disassembler::new(&self.tables.machine));
        disassembler.disassemble(bytes, &self.tables, line)
    }

    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        disassemble::print_record(encoded, &self.tables, line)
    }

    fn presets(&self, instruction: InstructionId) -> Vec<Preset> {
        sample::presets(instruction, &self.tables)
    }

    fn trailing_name(&self, instruction: InstructionId) -> &'static str {
        if self.tables.data.image_shape(instruction).is_some() { "addresses" } else { "literal" }
    }
}
