//! Instances of a record: one that reads well, or one at random.

use fastrand::Rng;

use super::mode::Mode;
use super::operation::{Address, Operation, Role, sign_extended};
use super::records::{AddressShape, Class, ImmediateRange, Plan, Scheme, Slot};
use super::registers::number::{BP, BX, DI, SI, SP};
use super::registers::{Bank, Register, RegisterSet};

/// An example's registers, in the order of its operands. The accumulator has forms of its own.
const NUMBERS: [u8; 4] = [1, 2, 3, 7];
/// An example's immediate has as many of these digits as it has room for, and fits no shorter form.
const DIGITS: i64 = 0x1234_5678_9abc_def0;

/// Whether the mode has the registers, the prefixes and the addresses that a record needs.
pub(super) fn can_be_in(plan: Plan, mode: Mode) -> bool {
    let recipe = plan.recipe;
    let has_addresses =
        [0, mode.address_bits(false), mode.address_bits(true)].contains(&recipe.address_bits);
    let mut sets = plan.slots.iter().filter_map(|slot| plan.kind(slot).class.registers());
    let needs_rex = recipe.scheme == Scheme::Legacy && (recipe.is_wide || recipe.needs_rex2());
    has_addresses && (mode.is_64() || !needs_rex && sets.all(|set| set.bank != Bank::Qword))
}

/// Its address has a base, an index and a displacement, so that each part of one is seen.
pub(super) fn example(plan: Plan, mode: Mode) -> Operation {
    let mut operation = Operation::new(plan.instruction);
    let mut numbers = NUMBERS.into_iter().cycle();
    let bits = if plan.recipe.address_bits > 0 {
        plan.recipe.address_bits
    } else {
        mode.address_bits(false)
    };
    let general = |number| Register::new(Bank::general(bits), number);
    for slot in plan.slots {
        match (slot.role, plan.kind(slot).class) {
            (Role::Mask, _) => operation.set_register(Role::Mask, Register::new(Bank::Mask, 1)),
            (Role::Destination, _) => operation.set_register(Role::Destination, general(DI)),
            (Role::Source, _) => operation.address.base = general(SI),
            (Role::Offset, _) => operation.address.displacement = digits(slot.size),
            (Role::Memory, _) => {
                let displacement = i64::from(plan.recipe.displacement_scale).max(8);
                let (base, shift) = if bits == 16 { (general(BX), 0) } else { (general(0), 2) };
                let index = match plan.address_shape() {
                    Some(AddressShape::Vector(set)) => Register::new(set.bank, SI),
                    _ => general(SI),
                };
                operation.address =
                    Address { base, index, shift, displacement, ..Address::default() };
            }
            (role, Class::Register(set) | Class::OrWider(set) | Class::Pair(set)) => {
                let wanted = numbers.next();
                let register =
                    set.iter().find(|it| Some(it.number) >= wanted).or(set.iter().next());
                operation.set_register(role, register.unwrap_or_default());
            }
            (role, _) => {
                operation.set_number(role, if slot.size > 1 { digits(slot.size) } else { 2 })
            }
        }
    }
    operation
}

fn digits(size: u8) -> i64 {
    DIGITS >> (64 - 8 * u32::from(size))
}

/// The operands favour the ends of their ranges. They may not go together, as `ah` and `r8b` do not.
pub(super) fn random(plan: Plan, mode: Mode, takes_apx: bool, random: &mut Rng) -> Operation {
    let takes_apx = takes_apx && plan.data.release.has_apx() && random.u8(0..4) == 0;
    let is_other_width = random.u8(0..6) == 0;
    let bits = if plan.recipe.address_bits > 0 {
        plan.recipe.address_bits
    } else {
        mode.address_bits(is_other_width)
    };
    let mut dice = Dice { plan, mode, takes_apx, bits, random };
    let mut operation = Operation::new(plan.instruction);
    plan.slots.iter().for_each(|slot| dice.operand(slot, &mut operation));
    operation
}

struct Dice<'a> {
    plan: Plan<'a>,
    mode: Mode,
    takes_apx: bool,
    /// The width of addresses.
    bits: u8,
    random: &'a mut Rng,
}

impl Dice<'_> {
    fn operand(&mut self, slot: &Slot, operation: &mut Operation) {
        let (role, bank) = (slot.role, Bank::general(self.bits));
        match (role, self.plan.kind(slot).class) {
            (Role::Destination, _) => operation.set_register(role, Register::new(bank, DI)),
            (Role::Source, _) => operation.address.base = Register::new(bank, SI),
            (Role::Offset, _) => operation.address.displacement = self.number(slot.size),
            (Role::Memory, _) => operation.address = self.address(),
            (Role::Condition | Role::Flags, _) | (_, Class::Immediate(ImmediateRange::Nibble)) => {
                operation.set_number(role, self.random.i64(0..16))
            }
            (Role::Rounding, _) => operation.set_number(role, self.random.i64(0..4)),
            (_, Class::Register(set) | Class::OrWider(set) | Class::Pair(set)) => {
                operation.set_register(role, self.register(set))
            }
            _ => operation.set_number(role, self.number(slot.size)),
        }
        if role.is_address() && self.random.u8(0..8) == 0 {
            operation.address.segment = Register::new(Bank::Segment, self.random.u8(0..6));
        }
    }

    fn register(&mut self, set: RegisterSet) -> Register {
        let is_usable = |it: &Register| {
            (self.mode.is_64() || !it.needs_64_bits()) && (self.takes_apx || !it.is_apx())
        };
        let usable: Vec<Register> = set.iter().filter(is_usable).collect();
        match self.random.u8(0..8) {
            0 => usable.first().copied(),
            _ => self.random.choice(usable),
        }
        .unwrap_or_default()
    }

    fn number(&mut self, size: u8) -> i64 {
        let sign = 1i64 << (8 * size.clamp(1, 8) - 1);
        match self.random.u8(0..12) {
            0 => 0,
            1 => 1,
            2 => -1,
            3 => sign.wrapping_neg(),
            4 => sign.wrapping_sub(1),
            5..=7 => self.random.i64(0..32),
            _ => sign_extended(self.random.i64(..), size),
        }
    }

    fn address(&mut self) -> Address {
        let shape = self.plan.address_shape();
        let has_sib = matches!(shape, Some(AddressShape::Vector(_) | AddressShape::Sib));
        let bits = if has_sib { self.bits.max(32) } else { self.bits };
        let displacement = match self.random.u8(0..4) {
            0 => 0,
            1 => self.number(bits.min(32) / 8),
            2 => self.number(1),
            _ => self.number(1) * i64::from(self.plan.recipe.displacement_scale),
        };
        let mut address = Address { displacement, ..Address::default() };
        let general = |number| Register::new(Bank::general(bits), number);
        if bits == 16 {
            let (base, index) =
                (self.random.choice([BX, BP, SI, DI]).unwrap_or(BX), self.random.u8(SI..=DI));
            address.base = general(base);
            if base < SI && self.random.bool() {
                address.index = general(index);
            }
            return address;
        }
        let count = match self.mode.is_64() {
            true if self.takes_apx => 32,
            true => 16,
            false => 8,
        };
        match self.random.u8(0..10) {
            0 if self.mode.is_64() && !has_sib => {
                return Address {
                    base: Register::new(if bits == 64 { Bank::Rip } else { Bank::Eip }, 0),
                    ..address
                };
            }
            1 => {}
            _ => address.base = general(self.random.u8(0..count)),
        }
        address.index = match (shape, self.random.u8(0..count)) {
            (Some(AddressShape::Vector(set)), _) => self.register(set),
            (_, number) if number != SP && self.random.bool() => general(number),
            _ => return address,
        };
        Address { shift: self.random.u8(0..4), ..address }
    }
}
