//! What AArch64's assembler and disassembler do to an instruction as a whole.

use std::sync::{Arc, OnceLock};

use super::data::AArch64Data;
use super::idioms::{self, has_operand, is_integer};
use super::prefix::Prefix;
use super::rules::{Clash, Rules, Severity};
use crate::error::Error;
use crate::grammar::{Idiom, Operation, Packer, Rewriter};
use crate::machine::Machine;
use crate::model::{Alias, Instruction, InstructionId};
use crate::syntax::{Encoded, Miss, State};

pub(super) struct AArch64Rewriter {
    data: Arc<AArch64Data>,
    /// This is indexed by `InstructionId`.
    rules: Vec<OnceLock<Box<Rules>>>,
    /// These hold one field for two operands: the slice of the array and the offset in memory.
    array_transfers: [Option<InstructionId>; 2],
    /// Some of their bits are those of `rprfm`, if the tree has that.
    indexed_prefetches: [Option<InstructionId>; 2],
    /// On Apple's first CPU the first of these does not clear a register, so the second is used.
    faulty_zeroing: Option<(InstructionId, InstructionId)>,
}

/// The places of the slice and the offset among the values of an array transfer.
const SLICE: usize = 2;
const OFFSET: usize = 4;

impl AArch64Rewriter {
    pub(super) fn new(machine: &Machine) -> Result<AArch64Rewriter, Error> {
        let isa = machine.isa();
        let id = |name, operands| {
            isa.find(name).filter(|it| it.operand_count() == operands).map(Instruction::id)
        };
        let zeroing = id("MOVIv2d_ns", 2).zip(id("MOVIv16b_ns", 2));
        Ok(AArch64Rewriter {
            data: isa.target_data.get()?,
            rules: isa.instructions().map(|_| OnceLock::new()).collect(),
            array_transfers: [id("LDR_ZA", OFFSET + 1), id("STR_ZA", OFFSET + 1)],
            indexed_prefetches: ["PRFMroW", "PRFMroX"].map(|name| id("RPRFM", 3).and(id(name, 4))),
            faulty_zeroing: zeroing.filter(|_| machine.has("zcz-fp-workaround")),
        })
    }

    #[inline]
    fn clash(&self, packer: &Packer, operation: &Operation) -> Option<Clash> {
        let index = operation.instruction.index();
        let rules = self.data.traits[index].has_rules.then(|| &self.rules[index])?;
        rules.get_or_init(|| Rules::new(packer, operation).into()).clash(packer, operation)
    }

    fn is_array_transfer(&self, operation: &Operation) -> bool {
        self.array_transfers.contains(&Some(operation.instruction))
    }
}

impl Rewriter for AArch64Rewriter {
    /// llvm-mc gives these two a 32-bit result before it looks for a record.
    fn assembles_alias(&self, alias: &Alias) -> bool {
        !alias.asm_string.starts_with("uxtb $") && !alias.asm_string.starts_with("uxth $")
    }

    /// `lsl` means a shift where it can, and `mov` the first record that can make its number. The
    /// rest only saves time, since most code is about integers.
    fn turn(&self, instruction: Instruction) -> u32 {
        match instruction.mnemonic() {
            "add" | "adds" | "sub" | "subs" if has_operand(instruction, "Extend") => 1,
            "movn" => 1,
            "orr" if has_operand(instruction, "LogicalImm") => 2,
            _ if is_integer(instruction) => 0,
            _ => 3,
        }
    }

    fn idioms(&self, instruction: Instruction) -> &'static [Idiom] {
        idioms::of(instruction)
    }

    fn has_state(&self) -> bool {
        true
    }

    fn advance(
        &self,
        packer: &Packer,
        operation: &Operation,
        state: &mut State,
    ) -> Result<(), Miss> {
        let before = std::mem::replace(state, Prefix::state_after(&self.data, packer, operation));
        let checked = Prefix::in_state(before).map(|it| it.check(&self.data, packer, operation));
        checked.unwrap_or(Ok(())).map_err(|reason| invalid(operation, reason))
    }

    fn emit(
        &self,
        packer: &Packer,
        operation: &Operation,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Miss> {
        let values = &operation.values;
        if let Some(clash) =
            self.clash(packer, operation).filter(|it| it.severity != Severity::Doubtful)
        {
            return Err(invalid(operation, clash.reason));
        }
        if self.is_array_transfer(operation) && values[SLICE] != values[OFFSET] {
            let reason = "the offset in memory must equal that in the array";
            return Err(invalid(operation, reason.to_owned()));
        }
        out.push(match self.faulty_zeroing {
            Some((faulty, instruction)) if faulty == operation.instruction && values[1] == 0 => {
                packer.pack(&Operation { instruction, values: values.clone() })
            }
            _ => packer.pack(operation),
        });
        Ok(())
    }

    fn judge_decoded(
        &self,
        packer: &Packer,
        operation: &Operation,
    ) -> Result<Option<String>, Miss> {
        if self.indexed_prefetches.contains(&Some(operation.instruction))
            && operation.values[0] >= 24
        {
            let reason = "with an index, a kind of prefetch from 24 up is one of `rprfm`";
            return Err(invalid(operation, reason.to_owned()));
        }
        match self.clash(packer, operation) {
            Some(Clash { reason, severity: Severity::Undefined }) => {
                Err(invalid(operation, reason))
            }
            clash => Ok(clash.map(|it| it.reason)),
        }
    }

    fn before_printing(&self, _: &Packer, operation: &mut Operation) {
        if self.is_array_transfer(operation) {
            operation.values[OFFSET] = operation.values[SLICE];
        }
    }
}

fn invalid(operation: &Operation, reason: String) -> Miss {
    Miss::Invalid { instruction: Some(operation.instruction), reason }
}
