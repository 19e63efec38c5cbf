//! What holds for an instruction's operands together, beyond the range of each.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

use crate::grammar::{Operation, Packer};
use crate::model::Instruction;
use crate::operands::Value;
use crate::syntax::Miss;

/// The first five say which operands must differ from the destination.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Rules {
    differs_from_first_source: bool,
    differs_from_second_source: bool,
    differs_from_mask: bool,
    /// T-Head's paired loads may not have all three registers equal.
    differs_from_either: bool,
    /// From LLVM 21 on, no two of them may be.
    all_differ: bool,
    /// The last operand, where it has no field and one possible value.
    last_operand: Option<u8>,
    /// Whether its own decoder reads the last operand as six signed bits, whatever the kind.
    ends_with_signed: bool,
}

impl Rules {
    pub(super) fn read(records: &Records, instruction: Instruction) -> Rules {
        let record = records.get(instruction.name());
        let constraint = record.and_then(|record| record.record("RVVConstraint"));
        let bits = constraint.and_then(|constraint| constraint.int("Value")).unwrap_or(0);
        let name = instruction.name();
        let (is_pair, is_strict) =
            (matches!(name, "TH_LWD" | "TH_LWUD" | "TH_LDD"), instruction.isa().release >= 21);
        Rules {
            differs_from_first_source: bits & 1 != 0
                || name.ends_with("CM_MVSA01")
                || name.ends_with("_VX_M_T"),
            differs_from_second_source: bits & 2 != 0,
            differs_from_mask: bits & 4 != 0,
            differs_from_either: is_pair && !is_strict,
            all_differ: is_pair && is_strict,
            ends_with_signed: record.and_then(|it| it.string("DecoderMethod"))
                == Some("decodeRVCInstrRdSImm"),
            last_operand: match name {
                "TH_LWD" | "TH_LWUD" | "TH_SWD" => Some(3),
                "TH_LDD" | "TH_SDD" => Some(4),
                _ => None,
            },
        }
    }

    #[inline]
    pub(super) fn check(self, packer: &Packer, operation: &Operation) -> Result<(), Miss> {
        if self == Rules::default() {
            return Ok(());
        }
        self.objection(packer, operation).map_or(Ok(()), |reason| {
            Err(Miss::Invalid { instruction: Some(operation.instruction), reason })
        })
    }

    /// Does to a decoded operation what its `DecoderMethod` would.
    #[inline]
    pub(super) fn finish_decoding(self, operation: &mut Operation) {
        match (operation.values.last_mut(), self.last_operand) {
            (Some(last), Some(only)) => *last = only.into(),
            (Some(last), None) if self.ends_with_signed => *last = *last << 58 >> 58,
            _ => {}
        }
    }

    fn objection(self, packer: &Packer, operation: &Operation) -> Option<String> {
        let last = operation.values.last().copied();
        if let Some(only) = self.last_operand.filter(|&only| last != Some(only.into())) {
            return Some(format!("the last operand must be {only}"));
        }
        let mut registers = packer.registers(operation);
        let (_, destination) = registers.next()?;
        let (first_position, first) = registers.next()?;
        let second = registers.next().filter(|&(position, _)| position == first_position + 1);
        let overlaps_second = second.is_some_and(|(_, second)| second == destination);
        let is_v0 = |value: Value| {
            packer.isa().registers.get(value as usize).is_some_and(|it| it.name == "V0")
        };
        let last_position = operation.values.len() - 1;
        let overlaps_last =
            packer.registers(operation).last() == Some((last_position, destination));

        let reason = if (self.differs_from_first_source && first == destination)
            || (self.differs_from_second_source && overlaps_second)
        {
            "the destination register must not overlap the others"
        } else if self.differs_from_mask && overlaps_last && is_v0(destination) {
            "the destination register must not overlap the mask, v0"
        } else if self.all_differ
            && (first == destination || overlaps_second || second.is_some_and(|it| it.1 == first))
        {
            "the two destinations and the base must all differ"
        } else if self.differs_from_either && first == destination && overlaps_second {
            "the two destinations and the base must not all be one register"
        } else {
            return None;
        };
        Some(reason.to_owned())
    }
}
