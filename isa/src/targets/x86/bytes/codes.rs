//! The numbers that the architecture fixes, and that no record gives.

use crate::targets::x86::registers::number;

pub(super) const OPERAND_SIZE: u8 = 0x66;
pub(super) const ADDRESS_SIZE: u8 = 0x67;
pub(super) const LOCK: u8 = 0xf0;
pub(super) const REPNE: u8 = 0xf2;
pub(super) const REP: u8 = 0xf3;
pub(super) const NO_TRACK: u8 = 0x3e;
/// The prefix of each segment register, by its number.
pub(super) const SEGMENTS: [u8; 6] = [0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65];
/// The base and the index of a 16-bit address, by ModRM.rm.
pub(super) const PAIRS_OF_16: [(u8, Option<u8>); 8] = {
    use number::{BP, BX, DI, SI};
    [
        (BX, Some(SI)),
        (BX, Some(DI)),
        (BP, Some(SI)),
        (BP, Some(DI)),
        (SI, None),
        (DI, None),
        (BP, None),
        (BX, None),
    ]
};

/// Whether a byte is one of the legacy prefixes.
pub(super) static IS_PREFIX: [bool; 256] = {
    let prefixes =
        [OPERAND_SIZE, ADDRESS_SIZE, LOCK, REPNE, REP, 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65];
    let (mut table, mut index) = ([false; 256], 0);
    while index < prefixes.len() {
        table[prefixes[index] as usize] = true;
        index += 1;
    }
    table
};
