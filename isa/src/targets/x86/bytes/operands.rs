//! Reads the operands of a known record out of its bytes.

use super::codes::{ADDRESS_SIZE, LOCK, NO_TRACK, PAIRS_OF_16};
use super::frame::{Fault, Frame};
use crate::targets::x86::operation::{
    Address, Extension, Operation, Prefixes, Role, sign_extended,
};
use crate::targets::x86::records::{
    Addend, AddressShape, Class, Map, ModRm, Plan, Prefix, Scheme, Slot, Style,
};
use crate::targets::x86::registers::{Bank, Register, RegisterSet, number};

struct Reader<'a> {
    plan: Plan<'a>,
    frame: &'a Frame,
    bytes: &'a [u8],
    /// Whether the prefixes decide the sizes that they can, as they do for llvm-mc.
    follows_prefixes: bool,
    /// ModRM with its SIB and displacement, or nothing.
    mod_rm: &'a [u8],
    /// The offset of the next immediate.
    position: usize,
}

/// Fills a new operation, and gives its size. Its prefixes are those that llvm-mc prints.
#[inline]
pub(crate) fn read_as_disassembler(
    plan: Plan,
    frame: &Frame,
    bytes: &[u8],
    operation: &mut Operation,
) -> Result<usize, Fault> {
    let size = Reader::read(plan, frame, bytes, true, operation)?;
    if frame.prefix_count == 0 && !frame.has_address_size {
        return Ok(size);
    }
    let is_plain = frame.mandatory.is_none();
    operation.prefixes = Prefixes {
        lock: is_plain && frame.has_lock,
        rep: is_plain && frame.repeat == Some(Prefix::F3) && frame.opcode != 0x90,
        repne: is_plain && frame.repeat == Some(Prefix::F2),
        address_size: frame.has_address_size && plan.data.release.prints_address_size(),
        ..Prefixes::default()
    };
    Ok(size)
}

/// Reads bytes that are all one instruction, and keeps each prefix that an assembler can write.
pub(crate) fn read_as_record(plan: Plan, frame: &Frame, bytes: &[u8]) -> Result<Operation, Fault> {
    let mut operation = Operation::new(plan.instruction);
    if Reader::read(plan, frame, bytes, false, &mut operation) != Ok(bytes.len()) {
        Reader::read(plan, frame, bytes, true, &mut operation)?;
    }
    let recipe = plan.recipe;
    let count = |byte| bytes[..frame.prefix_count].iter().filter(|&&it| Some(it) == byte).count();
    let is_added = |prefix: Prefix| {
        let is_own = recipe.scheme == Scheme::Legacy && recipe.prefix == prefix
            || recipe.has_rep && prefix == Prefix::F3;
        count(prefix.byte()) > usize::from(is_own)
    };
    if recipe.has_no_track {
        // Its own prefix is also that of a segment.
        operation.address.segment = Register::ABSENT;
    }
    let has_address = plan.slots.iter().any(|slot| slot.role.is_address());
    operation.prefixes = Prefixes {
        lock: count(Some(LOCK)) > 0 && !recipe.has_lock,
        rep: is_added(Prefix::F3),
        repne: is_added(Prefix::F2),
        no_track: count(Some(NO_TRACK)) > 0 && !has_address && !recipe.has_no_track,
        address_size: count(Some(ADDRESS_SIZE)) > 0,
        ..Prefixes::default()
    };
    Ok(operation)
}

impl Reader<'_> {
    #[inline]
    fn read(
        plan: Plan,
        frame: &Frame,
        bytes: &[u8],
        follows_prefixes: bool,
        operation: &mut Operation,
    ) -> Result<usize, Fault> {
        let mod_rm_size = match plan.recipe.mod_rm {
            ModRm::Absent => 0,
            _ => frame.mod_rm_size(&bytes[frame.end..]).ok_or(Fault::Truncated)?,
        };
        let position = frame.end + mod_rm_size;
        if position > bytes.len() {
            return Err(Fault::Truncated);
        }
        let mut reader = Reader {
            plan,
            frame,
            bytes,
            follows_prefixes,
            mod_rm: &bytes[frame.end..position],
            position,
        };
        for slot in plan.slots {
            reader.operand(slot, operation)?;
        }
        if frame.vvvv != 0 {
            reader.check_unused_vvvv(operation)?;
        }
        Ok(reader.position + usize::from(frame.map == Map::THREE_D_NOW))
    }

    fn invalid(&self, reason: &'static str) -> Fault {
        Fault::Invalid(self.position, reason)
    }

    #[inline]
    fn operand(&mut self, slot: &Slot, operation: &mut Operation) -> Result<(), Fault> {
        let (frame, role) = (self.frame, slot.role);
        let string_register = |number| Register::new(Bank::general(frame.address_bits()), number);
        match role {
            Role::Reg | Role::Rm | Role::Vvvv | Role::Mask => {
                operation.set_register(role, self.register(slot)?)
            }
            Role::Is4 => {
                let byte = self.number(1)?;
                let bank = self.plan.kind(slot).class.registers().map_or(Bank::Xmm, |set| set.bank);
                operation.set_register(role, Register::new(bank, byte as u8 >> 4));
                operation.set_number(Role::Immediate, byte & 15);
            }
            Role::Destination => operation.set_register(role, string_register(number::DI)),
            Role::Immediate if slot.size == 0 => {}
            Role::Immediate | Role::SecondImmediate => {
                operation.set_number(role, self.immediate(slot)?)
            }
            Role::Condition if self.plan.recipe.addend == Addend::Condition => {
                operation.set_number(role, (frame.opcode & 15).into())
            }
            Role::Condition => {
                operation.set_number(role, (!frame.vvvv >> 1 & 8 | frame.aaa).into())
            }
            Role::Flags => operation.set_number(role, (!frame.vvvv & 15).into()),
            Role::Rounding => operation.set_number(role, frame.length.into()),
            Role::Memory => self.address(slot, &mut operation.address)?,
            Role::Source => operation.address.base = string_register(number::SI),
            Role::Offset => {
                operation.address.displacement = self.number(frame.address_bits() / 8)?
            }
        }
        if role.is_address() {
            operation.address.segment = frame.segment;
        }
        Ok(())
    }

    #[inline]
    fn number(&mut self, size: u8) -> Result<i64, Fault> {
        let end = self.position + usize::from(size);
        let number = little_endian(self.bytes.get(self.position..end).ok_or(Fault::Truncated)?);
        self.position = end;
        Ok(number)
    }

    /// An immediate as wide as the operand size is printed with no sign.
    fn immediate(&mut self, slot: &Slot) -> Result<i64, Fault> {
        let size = match slot.follows_prefixes && self.follows_prefixes {
            true => self.frame.mode.operand_bits(self.frame.changes_operand_size()) / 8,
            false => slot.size,
        };
        let number = self.number(size)?;
        let is_unsigned = slot.follows_prefixes || self.plan.kind(slot).style == Style::Unsigned;
        Ok(if is_unsigned { number } else { sign_extended(number, size) })
    }

    #[inline]
    fn register(&self, slot: &Slot) -> Result<Register, Fault> {
        let (frame, class) = (self.frame, self.plan.kind(slot).class);
        let Some(RegisterSet { mut bank, .. }) = class.registers() else {
            return Ok(Register::ABSENT);
        };
        let is_64 = frame.mode.is_64();
        if slot.follows_prefixes && self.follows_prefixes {
            let bits = frame.mode.operand_bits(frame.has_operand_size);
            bank = Bank::general(if frame.w && is_64 { 64 } else { bits });
        }
        let mod_rm = || self.mod_rm[0];
        let number = match slot.role {
            Role::Reg => mod_rm() >> 3 & 7 | frame.r,
            Role::Vvvv => frame.vvvv & if is_64 { 31 } else { 7 },
            Role::Mask => frame.aaa,
            _ if self.plan.recipe.addend == Addend::Register => frame.opcode & 7 | frame.b,
            _ if frame.extension == Some(Extension::Evex) && !bank.is_general() => {
                (mod_rm() & 7 | frame.b) + (frame.x & 8) * 2
            }
            _ => mod_rm() & 7 | frame.b,
        };
        // A small bank ignores some of the bits that it has no use for.
        let (number, count) = match bank {
            Bank::Byte if (4..8).contains(&number) && !(is_64 && frame.extension.is_some()) => {
                return Ok(Register::new(Bank::HighByte, number));
            }
            Bank::Mmx | Bank::Stack => (number & 7, 8),
            Bank::Segment => (number & 7, 6),
            Bank::Mask if !matches!(class, Class::Pair(_)) => (number & 15, 8),
            Bank::Mask | Bank::Tile => (number, 8),
            Bank::Bound => (number, 4),
            Bank::Control | Bank::Debug => (number, 16),
            _ if bank.is_general() && !self.plan.data.release.has_apx() => (number, 16),
            _ => (number, 32),
        };
        if number >= count {
            return Err(self.invalid("it names a register that does not exist"));
        }
        Ok(Register::new(bank, if matches!(class, Class::Pair(_)) { number & !1 } else { number }))
    }

    #[inline]
    fn address(&self, slot: &Slot, address: &mut Address) -> Result<(), Fault> {
        let (frame, bytes) = (self.frame, self.mod_rm);
        let (has_displacement, rm) = (bytes[0] >> 6 != 0, bytes[0] & 7);
        let bits = frame.address_bits();
        let general = |number| Register::new(Bank::general(bits), number);
        let shape = self.plan.kind(slot).class.shape();
        let has_sib = bits != 16 && rm == number::SP;
        if !has_sib && matches!(shape, Some(AddressShape::Sib | AddressShape::Vector(_))) {
            return Err(self.invalid("its address has no SIB byte, which it needs"));
        }

        let stored = &bytes[1 + usize::from(has_sib)..];
        let mut displacement = sign_extended(little_endian(stored), stored.len() as u8);
        if stored.len() == 1 {
            displacement *= i64::from(self.plan.recipe.displacement_scale);
        }
        let has_base = has_displacement || stored.is_empty();
        address.displacement = displacement;
        if has_sib {
            address.base =
                if has_base { general(bytes[1] & 7 | frame.b) } else { Register::ABSENT };
            address.shift = bytes[1] >> 6;
            address.index = self.index(bytes[1] >> 3 & 7 | frame.x, address, shape)?;
        } else if has_base && bits == 16 {
            let (base, index) = PAIRS_OF_16[usize::from(rm)];
            (address.base, address.index) =
                (general(base), index.map_or(Register::ABSENT, general));
        } else if has_base {
            address.base = general(rm | frame.b);
        } else if frame.mode.is_64() {
            address.base = Register::new(if bits == 64 { Bank::Rip } else { Bank::Eip }, 0);
        }
        Ok(())
    }

    fn index(
        &self,
        number: u8,
        address: &Address,
        shape: Option<AddressShape>,
    ) -> Result<Register, Fault> {
        let (frame, bits) = (self.frame, self.frame.address_bits());
        // A SIB byte that an assembler would have left out is shown by an index that is always 0.
        let is_needed = match address.base.is_present() {
            true => address.base.number & !8 == number::SP,
            false => frame.mode.is_64(),
        };
        Ok(match shape {
            Some(AddressShape::Vector(set)) => {
                let number = number + if frame.mode.is_64() { frame.vvvv & 16 } else { 0 };
                if number >= 32 {
                    return Err(self.invalid("its index is a register that does not exist"));
                }
                Register::new(set.bank, number)
            }
            _ if number != number::SP => Register::new(Bank::general(bits), number),
            _ if is_needed && address.shift == 0 || shape == Some(AddressShape::Sib) => {
                Register::ABSENT
            }
            _ => Register::new(if bits == 64 { Bank::Riz } else { Bank::Eiz }, number),
        })
    }

    fn check_unused_vvvv(&self, operation: &Operation) -> Result<(), Fault> {
        let has_fifth_bit = self.frame.mode.is_64() && !operation.address.index.bank.is_vector();
        let unused = self.frame.vvvv & if has_fifth_bit { 31 } else { 15 };
        match unused == 0 || self.plan.has(Role::Vvvv) || self.plan.has(Role::Flags) {
            true => Ok(()),
            false => {
                Err(self.invalid("it has no operand in `vvvv`, so those bits must all be ones"))
            }
        }
    }
}

#[inline]
pub(super) fn little_endian(bytes: &[u8]) -> i64 {
    match *bytes {
        [byte] => byte.into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte)),
    }
}
