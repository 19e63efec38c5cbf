//! From bytes to their record.

use super::binding::Infix;
use super::block::{Block, Mask};
use super::kinds::Verdict;
use super::mnemonic::ALWAYS;
use super::plan::{Operation, Plan, Plans};
use super::registers::PC;
use crate::decoder::Decoder;
use crate::syntax::{Miss, Refusal};

/// A halfword from this one up starts a Thumb instruction of two.
const FIRST_LONG: u128 = 0xe800;

/// LLVM's disassembler does not count these namespaces' instructions as part of a block.
const BLIND_NAMESPACES: [&str; 3] = ["VFPV8", "v8Crypto", "v8NEON"];

impl Plans {
    /// The size of the instruction that starts with these bytes.
    #[inline]
    pub(super) fn length(&self, bytes: &[u8]) -> usize {
        let is_short = |first: &[u8]| self.cpu.machine.word(first) < FIRST_LONG;
        if self.cpu.is_thumb && bytes.get(..2).is_none_or(is_short) { 2 } else { 4 }
    }

    /// A word, as an instance of a record at some place in a stream.
    #[inline]
    pub(super) fn operation<'a>(&self, plan: &'a Plan, word: u32, block: Block) -> Operation<'a> {
        let given = block
            .condition()
            .filter(|_| self.cpu.is_thumb && plan.infix(Infix::Condition).is_some());
        // The opposite of `al` is no condition, but LLVM shows that only outside VFP.
        let is_vfp = || self.instruction(plan.own.instruction).decoder_namespace() == "VFP";
        let given = given.filter(|&condition| condition <= ALWAYS || !is_vfp());
        let own = || Some(plan.stored(Infix::Condition)?.extract(word) & 15);
        Operation { plan, word, condition: given.or_else(own).unwrap_or(ALWAYS) }
    }

    /// Takes the first record that the bytes are an instance of, and says whether there is a doubt.
    #[inline]
    pub(super) fn decode(
        &self,
        decoder: &Decoder,
        bytes: &[u8],
        block: Block,
    ) -> Result<(Operation<'_>, bool), Refusal> {
        let mut refusal = Refusal::default();
        let mut closed = None;
        let length = self.length(bytes);
        let namespace = |id| Some(self.instruction(id).decoder_namespace());
        for candidate in decoder.candidates(bytes.get(..length).unwrap_or_default()) {
            let id = candidate.instruction;
            if candidate.size != length || (closed.is_some() && closed == namespace(id)) {
                continue;
            }
            let operation = self.operation(self.get(id), candidate.word as u32, block);
            match self.judge(operation) {
                Verdict::Valid => return Ok((operation, false)),
                Verdict::Unpredictable => return Ok((operation, true)),
                Verdict::Foreign => match self.stand_in(operation, block) {
                    Some(other) => return Ok((other, true)),
                    None => continue,
                },
                // A less exact record of the same group would only hide the fault.
                Verdict::Invalid => closed = namespace(id),
            }
            refusal.0.push(Miss::Invalid { instruction: Some(id), reason: self.fault(operation) });
        }
        Err(refusal)
    }

    #[inline]
    pub(super) fn judge(&self, operation: Operation) -> Verdict {
        let Operation { plan, word, .. } = operation;
        let operands = plan.own.operands.iter().map(|it| it.kind.judge(it.place.extract(word)));
        match self.judge_whole(operation) {
            Verdict::Valid => operands.max().unwrap_or(Verdict::Valid),
            verdict => verdict,
        }
    }

    /// Says which field of an operation is not valid.
    #[cold]
    pub(super) fn fault(&self, operation: Operation) -> String {
        let stem = operation.stem();
        let reason = operation.find(|operand, field| {
            (operand.kind.judge(field) != Verdict::Valid).then(|| {
                let expected = operand.kind.expectation(&self.cpu.names);
                format!("`{}` of `{stem}` is {field}, but must be {expected}", operand.name)
            })
        });
        reason.unwrap_or_else(|| format!("no form of `{stem}` has these values in its fields"))
    }

    /// Moves the block past an instruction that was decoded.
    #[inline]
    pub(super) fn follow(&self, operation: Operation, block: &mut Block) {
        let Operation { plan, word, .. } = operation;
        let is_open = block.condition().is_some() || !block.turn().is_empty();
        if is_open
            && !BLIND_NAMESPACES
                .contains(&self.instruction(plan.own.instruction).decoder_namespace())
        {
            block.advance();
        }
        if let Some(mask) = plan.stored(Infix::ItMask) {
            let condition = operation.nth(0).unwrap_or(ALWAYS);
            block.open_it(condition, Mask::It(condition).decode(mask.extract(word)));
        } else if let Some(mask) = plan.stored(Infix::VptMask) {
            block.open_vpt(Mask::Vpt.decode(mask.extract(word)));
        }
    }

    /// Looks at what the operands' kinds cannot: the infixes, and bits that other records claim.
    #[inline]
    fn judge_whole(&self, operation: Operation) -> Verdict {
        let Operation { plan, word, .. } = operation;
        let field = |infix| plan.stored(infix).map(|place| place.extract(word));
        let is_wide_thumb = self.cpu.is_thumb && plan.size == 4;
        let effect = field(Infix::Effect).filter(|_| plan.size == 4);
        if field(Infix::Condition) > Some(ALWAYS - u32::from(self.cpu.is_thumb))
            || [field(Infix::ItMask), field(Infix::VptMask), effect].contains(&Some(0))
        {
            return Verdict::Foreign;
        }
        if effect == Some(1) {
            return Verdict::Invalid;
        }
        if !is_wide_thumb {
            return Verdict::Valid;
        }
        match operation.stem() {
            "adr" if word >> 21 & 1 != word >> 23 & 1 || operation.nth(1) == Some(1 << 12) => {
                Verdict::Foreign
            }
            "pldw" if operation.base() == Some(PC) => Verdict::Invalid,
            // A comparison of floats has no unsigned conditions, and `vpsel` takes their bits.
            "vcmp" if word >> 20 & 3 == 3 && matches!(operation.get("fc"), Some(2 | 3)) => {
                Verdict::Foreign
            }
            "dls" if operation.get("Rn") == Some(PC) => Verdict::Invalid,
            // With `pc` for a base, the bits are those of a load of a literal.
            "ldr" | "ldrb" | "ldrh" | "ldrsb" | "ldrsh" | "ldrt" | "ldrbt" | "ldrht" | "ldrsbt"
            | "ldrsht" | "pld" | "pli" | "str" | "strb" | "strh" | "strt" | "strbt" | "strht"
                if operation.base() == Some(PC) =>
            {
                Verdict::Foreign
            }
            // With `pc` for a result, they are those of a hint.
            "ldrh" if operation.nth(0) == Some(PC) && operation.base().is_none() => {
                Verdict::Foreign
            }
            "ldrh" | "ldrsb" | "ldrsh" if operation.nth(0) == Some(PC) && !plan.writes_back => {
                Verdict::Invalid
            }
            _ => Verdict::Valid,
        }
    }

    /// The record that LLVM shows for foreign bits, though they do not all fit it.
    fn stand_in(&self, operation: Operation, block: Block) -> Option<Operation<'_>> {
        let word = operation.word;
        let name = match self.instruction(operation.plan.own.instruction).name() {
            // Two bits give the effect on interrupts, and one says that a mode follows.
            "CPS2p" | "CPS3p" | "QADD" | "SMLABB" | "SMLATB" | "SMLABT" | "SMLATT" | "SWP"
                if word & 0xfff1_0020 == 0xf100_0000 =>
            {
                match word >> 17 & 7 {
                    0 | 1 => "CPS1p",
                    4 | 6 => "CPS2p",
                    5 | 7 => "CPS3p",
                    _ => return None,
                }
            }
            "t2CPS3p" => "t2CPS1p",
            "t2LDRHpci" => "t2PLDpci",
            _ => return None,
        };
        let other = self.cpu.isa().find(name)?;
        Some(self.operation(self.get(other.id()), word, block))
    }
}
