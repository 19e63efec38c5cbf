//! An instruction with its operands, each kept under the role that it has in the bytes.

use serde::{Deserialize, Serialize};

use super::registers::Register;
use crate::model::InstructionId;

/// Where an operand goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Role {
    /// The register in ModRM.reg.
    Reg,
    /// The register in ModRM.rm, or else in the opcode's low bits.
    Rm,
    /// The register in a VEX, XOP or EVEX prefix.
    Vvvv,
    /// EVEX's write mask.
    Mask,
    /// The register in the high half of an immediate byte.
    Is4,
    /// A string instruction's `es:[di]`. Only its width reaches the bytes.
    Destination,
    Immediate,
    SecondImmediate,
    /// A condition, which is added to the opcode unless there are `Flags` too.
    Condition,
    /// The flags that a conditional comparison sets when its condition fails.
    Flags,
    Rounding,
    /// The address in ModRM, SIB and the displacement.
    Memory,
    /// A string instruction's `[si]`. Only its width and its segment reach the bytes.
    Source,
    /// An address that follows the opcode with no ModRM.
    Offset,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Operation {
    pub(super) instruction: InstructionId,
    pub(super) prefixes: Prefixes,
    /// This serves `Memory`, `Source` and `Offset`, as no instruction has two of them.
    pub(super) address: Address,
    registers: [Register; Role::Immediate as usize],
    numbers: [i64; Role::Memory as usize - Role::Immediate as usize],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Address {
    pub(super) segment: Register,
    pub(super) base: Register,
    pub(super) index: Register,
    /// The index is shifted left by this much.
    pub(super) shift: u8,
    pub(super) displacement: i64,
}

/// The prefixes that neither the record nor an operand asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Prefixes {
    pub(super) lock: bool,
    pub(super) rep: bool,
    pub(super) repne: bool,
    pub(super) no_track: bool,
    /// The bytes had the prefix 67, though perhaps no operand shows it.
    pub(super) address_size: bool,
    pub(super) no_flags: bool,
    pub(super) extension: Option<Extension>,
    pub(super) displacement: Option<Displacement>,
}

/// The prefix that comes last, and extends the registers' numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Extension {
    Rex,
    Rex2,
    /// The VEX of two bytes. As a wish, it gives way to that of three where it must.
    Vex2,
    Vex3,
    Xop,
    Evex,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Displacement {
    Short,
    Long,
}

impl Role {
    pub(super) fn is_register(self) -> bool {
        (self as usize) < Role::Immediate as usize
    }

    pub(super) fn is_address(self) -> bool {
        self as usize >= Role::Memory as usize
    }
}

impl Operation {
    /// It has no register, and each number is 0.
    pub(super) fn new(instruction: InstructionId) -> Operation {
        let (prefixes, address, registers, numbers) = Default::default();
        Operation { instruction, prefixes, address, registers, numbers }
    }

    #[inline]
    pub(super) fn register(&self, role: Role) -> Register {
        self.registers[role as usize]
    }

    #[inline]
    pub(super) fn set_register(&mut self, role: Role, register: Register) {
        self.registers[role as usize] = register;
    }

    pub(super) fn swap(&mut self, first: Role, second: Role) {
        self.registers.swap(first as usize, second as usize);
    }

    /// The registers that are operands, without those of the address.
    pub(super) fn registers(&self) -> &[Register] {
        &self.registers
    }

    #[inline]
    pub(super) fn number(&self, role: Role) -> i64 {
        self.numbers[role as usize - Role::Immediate as usize]
    }

    #[inline]
    pub(super) fn set_number(&mut self, role: Role, number: i64) {
        self.numbers[role as usize - Role::Immediate as usize] = number;
    }
}

impl Address {
    pub(super) fn at(base: Register) -> Address {
        Address { base, ..Address::default() }
    }

    pub(super) fn is_absolute(&self) -> bool {
        !self.base.is_present() && !self.index.is_present()
    }

    /// Its width, if a register tells.
    pub(super) fn bits(&self) -> Option<u8> {
        self.base.bank.address_bits().or(self.index.bank.address_bits())
    }
}

/// Whether a number survives being cut to `size` bytes and extended by its sign.
pub(super) fn fits_signed(number: i64, size: u8) -> bool {
    sign_extended(number, size) == number
}

pub(super) fn sign_extended(number: i64, size: u8) -> i64 {
    crate::model::sign_extended(number, 8 * u32::from(size.clamp(1, 8)))
}
