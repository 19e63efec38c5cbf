//! Applies the rules, the macros and the compressed forms to whole instructions.

use std::sync::{Arc, OnceLock};

use super::compression::Compressor;
use super::data::RiscvData;
use super::macros;
use super::push_pop::StackAdjustment;
use crate::grammar::{Idiom, Operation, Packer, Rewriter};
use crate::model::Instruction;
use crate::operands::spelled;
use crate::syntax::{Encoded, Miss};

/// Until LLVM 19, the records give a push the operand of a pop, though it is written negative.
const PUSH: Idiom = Idiom {
    asm_string: "cm.push $list, $size",
    operands: &[
        ("list", 0, None),
        ("size", 1, Some(|it| spelled(StackAdjustment::new(it.machine, -1)))),
    ],
    to_written: |_, _| true,
    to_record: |_, _| Ok(()),
};

pub(super) struct RiscvRewriter {
    data: Arc<RiscvData>,
    compressor: OnceLock<Compressor>,
}

impl RiscvRewriter {
    pub(super) fn new(data: Arc<RiscvData>) -> RiscvRewriter {
        RiscvRewriter { data, compressor: OnceLock::new() }
    }

    #[inline]
    fn compressor(&self, packer: &Packer) -> &Compressor {
        self.compressor.get_or_init(|| Compressor::new(packer, &self.data.compressions))
    }
}

impl Rewriter for RiscvRewriter {
    /// Pseudos too: those that are not only for the code generator are the assembler's macros.
    fn assembles(&self, instruction: Instruction) -> bool {
        !instruction.mnemonic().starts_with('.')
    }

    fn idioms(&self, instruction: Instruction) -> &'static [Idiom] {
        if instruction.name() == "CM_PUSH" && instruction.isa().release < 19 {
            &[PUSH]
        } else {
            &[]
        }
    }

    fn emit(
        &self,
        packer: &Packer,
        operation: &Operation,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Miss> {
        self.data.rules[operation.instruction.index()].check(packer, operation)?;
        let mut emit = |operation: &Operation| {
            let short = self.compressor(packer).compress(operation);
            out.push(packer.pack(short.as_ref().unwrap_or(operation)));
        };
        if packer.isa().instruction(operation.instruction).has_encoding() {
            emit(operation);
        } else {
            macros::expand(&packer.machine, operation)?.iter().for_each(emit);
        }
        Ok(())
    }

    fn emit_wide(
        &self,
        packer: &Packer,
        operation: &Operation,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Miss> {
        if !packer.isa().instruction(operation.instruction).has_encoding() {
            return self.emit(packer, operation, out);
        }
        self.data.rules[operation.instruction.index()].check(packer, operation)?;
        out.push(packer.pack(operation));
        Ok(())
    }

    /// A compressed instruction is printed as the full one that it stands for.
    fn before_printing(&self, packer: &Packer, operation: &mut Operation) {
        if let Some(full) = self.compressor(packer).expand(operation) {
            *operation = full;
        }
        self.data.rules[operation.instruction.index()].finish_decoding(operation);
    }
}
