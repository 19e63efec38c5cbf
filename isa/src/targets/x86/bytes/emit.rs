//! From an operation to the shortest bytes that its record and its pseudo-prefixes allow.

use smallvec::SmallVec;

use super::codes::{ADDRESS_SIZE, LOCK, NO_TRACK, OPERAND_SIZE, PAIRS_OF_16, REP, REPNE, SEGMENTS};
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::{
    Address, Displacement, Extension, Operation, Role, fits_signed,
};
use crate::targets::x86::records::{Addend, AddressShape, Map, ModRm, Plan, Scheme};
use crate::targets::x86::registers::{Bank, Register, number};

/// No CPU takes a longer instruction.
const LONGEST: usize = 15;

type Bytes = SmallVec<[u8; 24]>;

/// Bits 3 and 4 of the registers' numbers, by the names of the prefixes' fields.
#[derive(Clone, Copy)]
struct HighBits {
    r: u8,
    x: u8,
    b: u8,
}

struct Emitter<'a> {
    plan: Plan<'a>,
    mode: Mode,
    operation: &'a Operation,
    bytes: Bytes,
}

/// The error is a sentence for the user.
pub(crate) fn emit(plan: Plan, mode: Mode, operation: &Operation) -> Result<Bytes, &'static str> {
    let mut emitter = Emitter { plan, mode, operation, bytes: Bytes::new() };
    emitter.common_prefixes();
    match plan.recipe.scheme {
        Scheme::Legacy => emitter.legacy_prefixes()?,
        _ => emitter.vector_prefix()?,
    }
    emitter.opcode_and_operands();
    if emitter.bytes.len() > LONGEST {
        return Err("it would take more than the 15 bytes that an instruction may have");
    }
    Ok(emitter.bytes)
}

/// Whether the record or an operand asks for addresses of the mode's other width.
pub(crate) fn needs_address_prefix(plan: Plan, mode: Mode, operation: &Operation) -> bool {
    let other = mode.address_bits(true);
    let address = &operation.address;
    let of_operand = address.bits().or(operation.register(Role::Destination).bank.address_bits());
    // A vector index with no base needs a SIB byte, which 16-bit addresses do not have.
    let of_operand =
        of_operand.or(address.index.is_present().then_some(mode.address_bits(false).max(32)));
    plan.recipe.address_bits == other || of_operand == Some(other)
}

impl Emitter<'_> {
    fn push_if(&mut self, is_wanted: bool, byte: u8) {
        if is_wanted {
            self.bytes.push(byte);
        }
    }

    fn push_number(&mut self, number: i64, size: u8) {
        for &byte in &number.to_le_bytes()[..usize::from(size)] {
            self.bytes.push(byte);
        }
    }

    /// Any order would do for a CPU. This is llvm-mc's.
    fn common_prefixes(&mut self) {
        let (plan, operation) = (self.plan, self.operation);
        let segment = operation.address.segment;
        let segment_byte = SEGMENTS[usize::from(segment.number) % SEGMENTS.len()];
        let is_memory = plan.recipe.mod_rm.is_memory();
        self.push_if(segment.is_present() && is_memory, segment_byte);
        self.push_if(plan.recipe.has_rep || operation.prefixes.rep, REP);
        self.push_if(operation.prefixes.repne, REPNE);
        self.push_if(needs_address_prefix(plan, self.mode, operation), ADDRESS_SIZE);
        if segment.is_present() && !is_memory {
            self.push_if(segment.number != number::DS || plan.has(Role::Offset), segment_byte);
        }
    }

    fn legacy_prefixes(&mut self) -> Result<(), &'static str> {
        let (recipe, prefixes) = (self.plan.recipe, self.operation.prefixes);
        self.push_if(recipe.operand_bits == self.mode.operand_bits(true), OPERAND_SIZE);
        self.push_if(recipe.has_lock || prefixes.lock, LOCK);
        self.push_if(recipe.has_no_track || prefixes.no_track, NO_TRACK);
        if let Some(byte) = recipe.prefix.byte() {
            self.bytes.push(byte);
        }

        let HighBits { r, x, b } = self.high_bits();
        let low = u8::from(recipe.is_wide) << 3 | (r & 1) << 2 | (x & 1) << 1 | b & 1;
        let high = (r >> 1) << 6 | (x >> 1) << 5 | (b >> 1) << 4;
        let registers = self.operation.registers();
        let is_rex2 =
            high != 0 || recipe.needs_rex2() || prefixes.extension == Some(Extension::Rex2);
        let is_rex =
            low != 0 || prefixes.extension.is_some() || registers.iter().any(|it| it.is_new_byte());
        let mut escape = recipe.map.escape();
        if self.mode.is_64() && (is_rex || is_rex2) {
            self.refuse_high_bytes()?;
            if is_rex2 {
                let is_escaped = recipe.map == Map::OF;
                self.bytes.extend([0xd5, u8::from(is_escaped) << 7 | high | low]);
                escape = &escape[usize::from(is_escaped)..];
            } else {
                self.bytes.push(0x40 | low);
            }
        }
        escape.iter().for_each(|&byte| self.bytes.push(byte));
        Ok(())
    }

    /// Most of the bits that extend a register's number are stored inverted.
    fn vector_prefix(&mut self) -> Result<(), &'static str> {
        self.refuse_high_bytes()?;
        let (plan, recipe, operation) = (self.plan, self.plan.recipe, self.operation);
        let HighBits { r, x, b } = self.high_bits();
        let (mut vvvv, mut aaa) =
            (operation.register(Role::Vvvv).number, operation.register(Role::Mask).number);
        if plan.has(Role::Flags) {
            let condition = operation.number(Role::Condition) as u8;
            vvvv = !(condition << 1 & 16 | operation.number(Role::Flags) as u8 & 15);
            aaa = condition & 7;
        } else if operation.address.index.bank.is_vector() && !plan.has(Role::Vvvv) {
            vvvv |= operation.address.index.number & 16;
        }
        let length = recipe.stored_length() | operation.number(Role::Rounding) as u8 & 3;
        let rxb = (!r & 1) << 7 | (!x & 1) << 6 | (!b & 1) << 5;
        let tail = u8::from(recipe.is_wide) << 7 | (!vvvv & 15) << 3 | recipe.prefix.pp();

        let fits_two = !recipe.is_wide && x == 0 && b == 0 && recipe.map == Map::OF;
        match recipe.scheme {
            Scheme::Evex => self.bytes.extend([
                0x62,
                rxb | (!r & 2) << 3 | (b & 2) << 2 | recipe.map.0 & 7,
                tail | u8::from(x < 2 && !recipe.has_u) << 2,
                u8::from(recipe.is_zeroing && recipe.is_masked) << 7
                    | length << 5
                    | u8::from(recipe.has_b) << 4
                    | (!vvvv & 16) >> 1
                    | u8::from(recipe.has_nf) << 2
                    | aaa,
            ]),
            Scheme::Vex if fits_two && operation.prefixes.extension != Some(Extension::Vex3) => {
                self.bytes.extend([0xc5, rxb & 0x80 | tail | (length & 1) << 2]);
            }
            scheme => {
                let first = if scheme == Scheme::Xop { 0x8f } else { 0xc4 };
                self.bytes.extend([first, rxb | recipe.map.0 & 31, tail | (length & 1) << 2]);
            }
        }
        Ok(())
    }

    fn high_bits(&self) -> HighBits {
        let Address { base, index, .. } = self.operation.address;
        let (r, rm) =
            (self.operation.register(Role::Reg).number >> 3, self.operation.register(Role::Rm));
        let has_rex2 =
            self.plan.recipe.scheme == Scheme::Legacy && self.plan.data.release.has_apx();
        match self.plan.recipe.mod_rm {
            // Bit 4 of a vector index goes with `vvvv`.
            ModRm::Memory { .. } if index.bank.is_vector() && !has_rex2 => {
                HighBits { r, x: index.number >> 3 & 1, b: base.number >> 3 }
            }
            ModRm::Memory { .. } => HighBits { r, x: index.number >> 3, b: base.number >> 3 },
            _ if rm.bank.is_vector() => HighBits { r, x: rm.number >> 4, b: rm.number >> 3 & 1 },
            _ => HighBits { r, x: 0, b: rm.number >> 3 },
        }
    }

    fn refuse_high_bytes(&self) -> Result<(), &'static str> {
        match self.operation.registers().iter().any(|it| it.bank == Bank::HighByte) {
            true => Err(
                "ah, bh, ch and dh cannot be encoded in an instruction that has a REX or EVEX prefix",
            ),
            false => Ok(()),
        }
    }

    fn opcode_and_operands(&mut self) {
        let (plan, recipe, operation) = (self.plan, self.plan.recipe, self.operation);
        let low = |role| operation.register(role).number & 7;
        let opcode = plan.opcode.wrapping_add(match recipe.addend {
            Addend::Nothing => 0,
            Addend::Register => low(Role::Rm),
            Addend::Condition => operation.number(Role::Condition) as u8 & 15,
        });
        self.push_if(recipe.map != Map::THREE_D_NOW, opcode);
        match recipe.mod_rm {
            ModRm::Absent => {}
            ModRm::Register { bits, .. } => {
                self.bytes.push(0xc0 | bits | low(Role::Reg) << 3 | low(Role::Rm))
            }
            ModRm::Memory { bits, .. } => self.address(bits | low(Role::Reg) << 3),
        }
        for slot in plan.slots.iter().filter(|slot| slot.size > 0) {
            let number = match slot.role {
                Role::Is4 => {
                    i64::from(operation.register(Role::Is4).number) << 4
                        | operation.number(Role::Immediate)
                }
                Role::Offset => operation.address.displacement,
                role => operation.number(role),
            };
            self.push_number(number, slot.size);
        }
        self.push_if(recipe.map == Map::THREE_D_NOW, opcode);
    }

    /// `reg` has the bits of ModRM that are not the address's.
    fn address(&mut self, reg: u8) {
        let Address { base, index, shift, displacement, .. } = self.operation.address;
        let has_prefix = needs_address_prefix(self.plan, self.mode, self.operation);
        if self.operation.address.bits().unwrap_or(self.mode.address_bits(has_prefix)) == 16 {
            return self.address_of_16(reg);
        }
        let (mode_bits, stored, size) = self.displacement(base, displacement);
        let base_bits =
            if base.is_present() && !base.is_pointer() { base.number & 7 } else { number::BP };
        // Without a SIB byte, an address with no base would count from the next instruction.
        let needs_sib = index.is_present()
            || base_bits == number::SP
            || !base.is_present() && self.mode.is_64()
            || self.plan.address_shape() == Some(AddressShape::Sib);
        if needs_sib {
            let index_bits = if index.is_present() { index.number & 7 } else { number::SP };
            self.bytes.push(mode_bits << 6 | reg | number::SP);
            self.bytes.push(shift << 6 | index_bits << 3 | base_bits);
        } else {
            self.bytes.push(mode_bits << 6 | reg | base_bits);
        }
        self.push_number(stored, size);
    }

    /// The bits of ModRM.mod, and the number to store with its size.
    fn displacement(&self, base: Register, displacement: i64) -> (u8, i64, u8) {
        let wish = self.operation.prefixes.displacement;
        let (cut, scale) = (displacement as i32, i32::from(self.plan.recipe.displacement_scale));
        if !base.is_present() || base.is_pointer() {
            (0, displacement, 4)
        } else if displacement == 0 && wish.is_none() && base.number & 7 != number::BP {
            (0, 0, 0)
        } else if wish != Some(Displacement::Long)
            && cut % scale == 0
            && fits_signed((cut / scale).into(), 1)
        {
            (1, (cut / scale).into(), 1)
        } else {
            (2, displacement, 4)
        }
    }

    fn address_of_16(&mut self, reg: u8) {
        const BP_ALONE: u8 = 6;
        let Address { base, index, displacement, .. } = self.operation.address;
        let pair = (base.number, index.is_present().then_some(index.number));
        let rm = PAIRS_OF_16.iter().position(|&it| it == pair).map(|it| it as u8);
        let (mode_bits, size) = match rm {
            None => (0, 2),
            Some(rm) if displacement == 0 && rm != BP_ALONE => (0, 0),
            Some(_) if fits_signed(displacement, 1) => (1, 1),
            Some(_) => (2, 2),
        };
        self.bytes.push(mode_bits << 6 | reg | rm.unwrap_or(BP_ALONE));
        self.push_number(displacement, size);
    }
}
