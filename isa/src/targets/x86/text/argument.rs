//! An operand as it is written, before any record says what it should be.

use super::language::Language;
use super::spellings::{FLAGS, ROUNDINGS};
use crate::syntax::{Cursor, Parsed, lower_case};
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::{Address, fits_signed, sign_extended};
use crate::targets::x86::records::{AddressShape, Class, ImmediateRange};
use crate::targets::x86::registers::{Bank, Register, number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Argument {
    Register(Register),
    /// A rounding and the flags of `{dfv=}` are immediates too.
    Immediate(i64),
    Memory(Memory),
    /// `{k1}`
    Mask(Register),
    Mark(Mark),
    /// `(%dx)`, which only `in` and `out` take.
    Port,
}

/// What can only be there or not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Star,
    Zeroing,
    Sae,
    /// `{1to8}`
    Broadcast(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Memory {
    pub(super) address: Address,
    /// The size of what is at the address, or 0 if the text does not say.
    pub(super) bits: u16,
    pub(super) meaning: Meaning,
}

/// How a bare number can be meant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Meaning {
    /// As an address, or as the distance from the end of a branch.
    #[default]
    Either,
    Address,
    /// `.+16` is a distance from the start of a branch.
    FromStart,
}

impl Argument {
    pub(super) fn at(address: Address) -> Argument {
        Argument::Memory(Memory { address, ..Memory::default() })
    }

    /// A decoration follows an operand with no comma, or else stands before one.
    pub(super) fn is_decoration(&self) -> bool {
        matches!(self, Argument::Mask(_) | Argument::Mark(_))
    }

    #[inline]
    pub(super) fn is_of(&self, class: &Class, mode: Mode) -> bool {
        match (self, class) {
            (Argument::Register(register), Class::Register(set)) => set.contains(*register),
            (Argument::Register(register), Class::OrWider(set)) => {
                register.bank.is_general() && register.bank as u8 >= set.bank as u8
            }
            (Argument::Register(register), Class::Pair(set)) => register.bank == set.bank,
            (Argument::Immediate(value), Class::Immediate(range)) => is_in(*value, *range),
            (Argument::Memory(memory), Class::Address { bits, shape }) => {
                (memory.bits == 0 || *bits == 0 || memory.bits == *bits)
                    && memory.has_shape(*shape, mode)
            }
            _ => false,
        }
    }
}

impl Memory {
    #[inline]
    fn has_shape(&self, shape: AddressShape, mode: Mode) -> bool {
        let address @ Address { segment, base, index, displacement, .. } = self.address;
        let is_plain = |number| {
            base.bank.is_general()
                && base.number == number
                && !index.is_present()
                && displacement == 0
        };
        match shape {
            AddressShape::Target { is_16_only, is_short } => {
                address.is_absolute()
                    && !segment.is_present()
                    && self.meaning != Meaning::Address
                    && (!is_16_only || mode == Mode::Bits16)
                    && (!is_short || self.bits <= 8 && fits_signed(displacement, 1))
            }
            _ if self.meaning == Meaning::FromStart => false,
            AddressShape::Any => true,
            AddressShape::Sib => !base.is_pointer(),
            AddressShape::Vector(set) => set.contains(index),
            AddressShape::Width(16) => !base.is_present() || base.bank == Bank::Word,
            AddressShape::Width(bits) => [base, index]
                .iter()
                .all(|it| !it.is_present() || it.bank.address_bits() == Some(bits)),
            AddressShape::Source => is_plain(number::SI),
            AddressShape::Destination => is_plain(number::DI) && segment.number == number::ES,
            AddressShape::Offset(bits) => address.is_absolute() && bits == mode.address_bits(false),
        }
    }
}

#[inline]
fn is_in(value: i64, range: ImmediateRange) -> bool {
    match range {
        ImmediateRange::Any => true,
        ImmediateRange::Rounding => (0..4).contains(&value),
        ImmediateRange::Nibble => (0..16).contains(&value),
        ImmediateRange::Byte => (-128..256).contains(&value),
        ImmediateRange::Extended { stored, used } => {
            // It may be written as the bits that it is extended to.
            let is_unsigned = used < 64 && value >> used == 0;
            fits_signed(
                if is_unsigned { sign_extended(value, used / 8) } else { value },
                stored / 8,
            )
        }
    }
}

/// Gives `None` and stays if no register's name comes next.
#[inline]
pub(super) fn register(language: &Language, cursor: &mut Cursor) -> Parsed<Option<Register>> {
    let mut ahead = *cursor;
    let name = ahead.word();
    let Some(mut register) = language.names.find(name) else { return Ok(None) };
    // `db7` is another name for `dr7`, but only in lower case.
    if register.bank == Bank::Debug && !name.starts_with("db") && name.contains(['b', 'B']) {
        return Ok(None);
    }
    if register.bank == Bank::Stack && ahead.eat(b'(') {
        register.number = ahead.ranged("the index in the stack", 0..=7)? as u8;
        ahead.expect(b')')?;
    }
    if !language.mode.is_64() && register.needs_64_bits() {
        return Err(format!("the register `{name}` exists only in 64-bit mode"));
    }
    *cursor = ahead;
    Ok(Some(register))
}

/// `{sae}` or `{rn-sae}`, after the brace.
pub(super) fn rounding(cursor: &mut Cursor) -> Parsed<Argument> {
    let start = *cursor;
    let argument = match cursor.identifier() {
        "sae" => Some(Argument::Mark(Mark::Sae)),
        word => {
            let rounding = ROUNDINGS.iter().position(|&it| it == word);
            rounding
                .filter(|_| cursor.eat(b'-') && cursor.eat_token("sae"))
                .map(|it| Argument::Immediate(it as i64))
        }
    };
    let argument = argument
        .ok_or_else(|| start.expected("sae, rn-sae, rd-sae, ru-sae or rz-sae in lower case"))?;
    cursor.expect(b'}').map(|()| argument)
}

/// `{dfv=of,cf}`
pub(super) fn flags(cursor: &mut Cursor) -> Parsed<Argument> {
    if !(cursor.eat(b'{') && cursor.eat_token("dfv") && cursor.eat(b'=')) {
        return Err(cursor.expected("`{dfv=}` with the flags to set if the condition fails"));
    }
    let mut flags = 0;
    while !cursor.eat(b'}') {
        if flags != 0 {
            cursor.expect(b',')?;
        }
        let name = lower_case(cursor.peek_word());
        let flag = 8 >> cursor.choice("a flag", &FLAGS)?;
        if flags & flag != 0 {
            return Err(format!("the flag `{name}` is given twice"));
        }
        flags |= flag;
    }
    Ok(Argument::Immediate(flags))
}

/// A broadcast, or else a mask and `{z}` in either order, after the first brace.
pub(super) fn decorations(
    language: &Language,
    cursor: &mut Cursor,
    mut push: impl FnMut(Argument),
) -> Parsed<()> {
    if let Some(count) = cursor.peek_word().strip_prefix("1to") {
        let count = count.parse().ok().filter(|_| !count.starts_with('0'));
        push(Argument::Mark(Mark::Broadcast(
            count.ok_or_else(|| cursor.expected("a broadcast such as 1to8"))?,
        )));
        cursor.word();
        return cursor.expect(b'}');
    }
    let eat_z = |cursor: &mut Cursor| {
        cursor.attempt(|it| (it.eat_text("z") && it.eat(b'}')).then_some(())).is_some()
    };
    let mut is_zeroing = eat_z(cursor);
    // With no mask there is nothing to zero, and llvm-mc lets that pass.
    if is_zeroing && !cursor.eat(b'{') {
        return Ok(());
    }
    let start = *cursor;
    _ = !language.is_intel && cursor.eat(b'%');
    match register(language, cursor)?.filter(|it| it.bank == Bank::Mask) {
        Some(Register { number: 0, .. }) => return Err("k0 cannot be a write mask".to_owned()),
        Some(mask) => push(Argument::Mask(mask)),
        None => return Err(start.expected("a mask register, `z` or a broadcast such as 1to8")),
    }
    cursor.expect(b'}')?;
    if !is_zeroing && cursor.eat(b'{') {
        is_zeroing = eat_z(cursor);
        if !is_zeroing {
            return Err(cursor.expected("`z}`"));
        }
    }
    if is_zeroing {
        push(Argument::Mark(Mark::Zeroing));
    }
    Ok(())
}

/// The message for a name where a number should be.
pub(super) fn unknown_name(name: &str) -> String {
    format!("`{}` is no register, and no symbol can stand there", crate::error::excerpt(name))
}
