//! The three modes, which decide what an operand's or an address's size is when no prefix says.

use super::registers::Bank;
use crate::machine::Machine;

/// The first is the default.
pub(super) const FEATURES: [&str; 3] = ["64bit-mode", "32bit-mode", "16bit-mode"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Bits16,
    Bits32,
    Bits64,
}

impl Mode {
    pub(super) fn of(machine: &Machine) -> Mode {
        let others = [Mode::Bits16, Mode::Bits32];
        others.into_iter().find(|mode| machine.has(mode.feature())).unwrap_or(Mode::Bits64)
    }

    pub(super) fn feature(self) -> &'static str {
        match self {
            Mode::Bits64 => FEATURES[0],
            Mode::Bits32 => FEATURES[1],
            Mode::Bits16 => FEATURES[2],
        }
    }

    pub(super) fn is_64(self) -> bool {
        self == Mode::Bits64
    }

    /// The width of an address, with or without the prefix 67.
    pub(super) fn address_bits(self, has_prefix: bool) -> u8 {
        match (self, has_prefix) {
            (Mode::Bits64, false) => 64,
            (Mode::Bits16, false) | (Mode::Bits32, true) => 16,
            _ => 32,
        }
    }

    /// The width of an operand, with or without the prefix 66, unless REX.W makes it 64.
    pub(super) fn operand_bits(self, has_prefix: bool) -> u8 {
        if (self == Mode::Bits16) != has_prefix { 16 } else { 32 }
    }

    /// The registers that an address has when there is no prefix.
    pub(super) fn address_bank(self) -> Bank {
        Bank::general(self.address_bits(false))
    }
}
