//! The sorts of the first arguments in one number, so that most forms are ruled out at a glance.

use super::argument::Argument;
use crate::targets::x86::records::Class;
use crate::targets::x86::registers::Bank;

const ARGUMENT_COUNT: u32 = u64::BITS / u16::BITS;

/// Each sort is a bit. Those of the registers come between `ABSENT` and `OTHER`.
const ABSENT: u16 = 1;
pub(super) const OTHER: u16 = 1 << 9;
const IMMEDIATE: u16 = 1 << 10;
/// An address of 1, 2, 4 or 8 bytes has one of the four bits above this one too.
const ADDRESS: u16 = 1 << 11;

/// A statement's has the sorts that its arguments are of, and a form's all those that it can take.
#[derive(Clone, Copy)]
pub(super) struct Outline(u64);

impl Outline {
    #[inline]
    pub(super) fn of(mut sorts: impl Iterator<Item = u16>) -> Outline {
        let mut packed = 0;
        for _ in 0..ARGUMENT_COUNT {
            packed = packed << u16::BITS | u64::from(sorts.next().unwrap_or(ABSENT));
        }
        Outline(packed)
    }

    /// It can hold of a form that does not take the arguments, but never fails of one that does.
    #[inline]
    pub(super) fn covers(self, arguments: Outline) -> bool {
        arguments.0 & !self.0 == 0
    }
}

#[inline]
pub(super) fn of_argument(argument: &Argument) -> u16 {
    match argument {
        Argument::Register(register) => of_bank(register.bank),
        Argument::Immediate(_) => IMMEDIATE,
        Argument::Memory(memory) => of_address(memory.bits),
        _ => OTHER,
    }
}

pub(super) fn of_class(class: &Class) -> u16 {
    match class {
        Class::Register(set) | Class::Pair(set) => of_bank(set.bank),
        Class::OrWider(_) => of_bank(Bank::Word) | of_bank(Bank::Dword) | of_bank(Bank::Qword),
        Class::Immediate(_) => IMMEDIATE,
        Class::Address { bits: 0, .. } => !(ADDRESS - 1),
        Class::Address { bits, .. } => of_address(*bits),
        Class::Unknown => 0,
    }
}

#[inline]
fn of_bank(bank: Bank) -> u16 {
    1 << match bank {
        Bank::Byte | Bank::HighByte => 1,
        Bank::Word => 2,
        Bank::Dword => 3,
        Bank::Qword => 4,
        Bank::Xmm => 5,
        Bank::Ymm => 6,
        Bank::Zmm => 7,
        _ => 8,
    }
}

#[inline]
fn of_address(bits: u16) -> u16 {
    ADDRESS | if matches!(bits, 8 | 16 | 32 | 64) { bits / 4 * ADDRESS } else { 0 }
}
