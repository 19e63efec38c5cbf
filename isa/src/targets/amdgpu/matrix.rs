//! CDNA 4's matrix instructions on 8-, 6- and 4-bit floats.
//!
//! `cbsz` and `blgp` give the formats of their first two sources, and with those their sizes.
//! As with images, there is a record for each pair of sizes, and all have the same bits.

use super::role::Role;
use super::statement::Statement;
use super::traits::Trait;
use crate::model::{InstructionId, Isa};

/// Each source and its size in dwords, which is also the size of its elements in bits. Gives `None`
/// for any other instruction.
pub(super) fn source_dwords(statement: &Statement) -> Option<[(Role, u8); 2]> {
    let dwords = |format| match statement.number(format) {
        2 | 3 => 6,
        4 => 4,
        _ => 8,
    };
    statement
        .plan
        .traits
        .has(Trait::SizedByFormats)
        .then(|| [(Role::Src0, dwords(Role::BroadcastSize)), (Role::Src1, dwords(Role::LaneGroup))])
}

/// The record whose sizes agree with the formats of a decoded instruction.
pub(super) fn reshape(statement: &Statement, isa: &Isa) -> Option<InstructionId> {
    let [(_, a), (_, b)] = source_dwords(statement)?;
    let widest = isa.instruction(statement.opcode.instruction).name();
    Some(isa.find(&widest.replace("_f8_f8_", &format!("_f{a}_f{b}_")))?.id())
}
