//! Registers that must differ, or an instruction's effect is unpredictable.

use super::registers::is_stack_pointer;
use crate::grammar::{Operation, Packer};
use crate::model::{Id, Instruction, Register, RegisterId};

/// Two operands of an instruction are one register.
pub(super) struct Clash {
    pub(super) reason: String,
    pub(super) severity: Severity,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Severity {
    /// It is assembled, with a note.
    Doubtful,
    /// It is not assembled, but its bytes are decoded.
    Refused,
    /// Its bytes are no instruction either.
    Undefined,
}

/// The names of two operands, and what they are called in a message.
type Pair = (&'static str, &'static str, &'static str);

const BOTH_LOADED: Pair = ("Rt", "Rt2", "the two registers that are loaded");
const WRITTEN_BACK: [Pair; 2] = [
    ("wback", "Rt", "a base that is written back and the register that is moved"),
    ("wback", "Rt2", "a base that is written back and a register that is moved"),
];
const STATUS: [Pair; 3] = [
    ("Ws", "Rt", "the status and the register that is stored"),
    ("Ws", "Rt2", "the status and a register that is stored"),
    ("Ws", "Rn", "the status and the base"),
];
const COPY: [Pair; 3] = [
    ("Rd", "Rs", "the destination and the source"),
    ("Rd", "Rn", "the destination and the size"),
    ("Rs", "Rn", "the source and the size"),
];
const SET: [Pair; 3] = [
    ("Rd", "Rm", "the destination and the value"),
    ("Rd", "Rn", "the destination and the size"),
    ("Rm", "Rn", "the value and the size"),
];

/// The pairs that must differ in the records of a mnemonic. A record may lack some of the operands.
fn pairs(mnemonic: &str) -> (&'static [Pair], Severity) {
    match mnemonic {
        "ldp" | "ldpsw" => (&[BOTH_LOADED, WRITTEN_BACK[0], WRITTEN_BACK[1]], Severity::Refused),
        "ldnp" | "ldxp" | "ldaxp" | "ldtnp" => (&[BOTH_LOADED], Severity::Doubtful),
        "stp" | "ldr" | "ldrb" | "ldrh" | "ldrsb" | "ldrsh" | "ldrsw" | "ldraa" | "ldrab"
        | "str" | "strb" | "strh" => (&WRITTEN_BACK, Severity::Refused),
        "stxr" | "stxrb" | "stxrh" | "stxp" | "stlxr" | "stlxrb" | "stlxrh" | "stlxp" => {
            (&STATUS, Severity::Refused)
        }
        _ if mnemonic.starts_with("cpy") => (&COPY, Severity::Undefined),
        _ if mnemonic.starts_with("set") => (&SET, Severity::Undefined),
        _ => (&[], Severity::Doubtful),
    }
}

pub(super) fn apply_to(instruction: Instruction) -> bool {
    let has = |name| instruction.operands().iter().any(|operand| operand.name == name);
    pairs(instruction.mnemonic()).0.iter().any(|&(one, other, _)| has(one) && has(other))
}

/// The pairs of one record, by their places among its values.
pub(super) struct Rules {
    pairs: Vec<(usize, usize, &'static str)>,
    severity: Severity,
}

impl Rules {
    pub(super) fn new(packer: &Packer, operation: &Operation) -> Rules {
        let id = operation.instruction;
        let (pairs, severity) = pairs(packer.isa().instruction(id).mnemonic());
        let position = |name| {
            packer.position(id, name).filter(|&at| packer.registers(operation).any(|it| it.0 == at))
        };
        let placed = pairs
            .iter()
            .filter_map(|&(one, other, what)| Some((position(one)?, position(other)?, what)));
        Rules { pairs: placed.collect(), severity }
    }

    #[inline]
    pub(super) fn clash(&self, packer: &Packer, operation: &Operation) -> Option<Clash> {
        let register =
            |at: usize| packer.isa().register(RegisterId::new(operation.values[at] as usize));
        let (.., what) = self.pairs.iter().find(|it| overlap(register(it.0), register(it.1)))?;
        let reason = format!("{what} must differ, or the effect is unpredictable");
        Some(Clash { reason, severity: self.severity })
    }
}

fn overlap(one: &Register, other: &Register) -> bool {
    let file = |it: &Register| (is_stack_pointer(it), it.asm_name.starts_with(['x', 'w']));
    one.encoding == other.encoding && file(one) == file(other)
}
