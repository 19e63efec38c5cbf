//! Which registers can make an address together.

use crate::syntax::Parsed;
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::Address;
use crate::targets::x86::registers::{Bank, Register, number};

pub(super) fn shift_of(scale: i64) -> Parsed<u8> {
    match scale {
        1 | 2 | 4 | 8 => Ok(scale.ilog2() as u8),
        _ => Err(format!("the scale must be 1, 2, 4 or 8, not {scale}")),
    }
}

/// A register that is written alone, or else before the colon of an address.
pub(super) fn check_alone(register: Register, is_segment: bool) -> Parsed<()> {
    match register.bank {
        bank if is_segment && bank != Bank::Segment => {
            Err("only a segment register can come before `:`".to_owned())
        }
        Bank::Rip | Bank::Eiz | Bank::Riz => {
            Err("rip, eiz and riz can only be part of an address".to_owned())
        }
        _ => Ok(()),
    }
}

#[inline]
pub(super) fn check(address: &Address, mode: Mode) -> Parsed<()> {
    fault(address, mode).map_or(Ok(()), |fault| Err(fault.to_owned()))
}

#[inline]
fn fault(address: &Address, mode: Mode) -> Option<&'static str> {
    use Bank::{Absent, Dword, Eip, Eiz, Qword, Rip, Riz, Word, Xmm, Ymm, Zmm};
    use number::{BP, BX, DI, SI, SP};

    let Address { base, index, shift, .. } = *address;
    Some(match (base.bank, index.bank) {
        (Absent | Dword | Qword, Absent) => return None,
        (Eip | Rip, Absent) if mode.is_64() => return None,
        (Eip | Rip, Absent) => "an address can count from the next instruction only in 64-bit mode",
        (Eip | Rip, _) => "an address that counts from the next instruction cannot have an index",
        (Word, _) if mode.is_64() => "64-bit mode has no 16-bit addresses",
        (Word, Absent) if matches!(base.number, BX | BP | SI | DI) => return None,
        (Word, Word) if shift > 0 => "a 16-bit address cannot have a scale",
        (Word, Word) if matches!((base.number, index.number), (BX | BP, SI | DI)) => return None,
        (Word, _) | (Absent, Word) => "a 16-bit address has bx or bp, si or di, or one of each",
        (Absent | Dword | Qword, Dword | Qword) if index.number == SP => {
            "the stack pointer cannot be an index"
        }
        (Absent | Dword, Dword | Eiz) | (Absent | Qword, Qword | Riz) => return None,
        (Absent | Dword | Qword, Xmm | Ymm | Zmm) => return None,
        (Dword | Qword, Word | Dword | Qword | Eiz | Riz) => {
            "the base and the index must have the same width"
        }
        (Absent | Dword | Qword, _) => "the index must be a general or a vector register",
        _ => "the base must be a general register of 16 bits or more",
    })
}
