//! Reads an operand in AT&T syntax: `%rax`, `$1` or `%fs:8(%rax,%rbx,4)`.

use super::address;
use super::argument::{self, Argument, Mark, Meaning, Memory};
use super::language::Language;
use crate::syntax::{Cursor, Parsed};
use crate::targets::x86::operation::{Address, fits_signed};
use crate::targets::x86::registers::{Bank, Register, number};

/// `push` is given a star that follows a segment.
#[inline]
pub(super) fn operand(
    language: &Language,
    cursor: &mut Cursor,
    push: impl FnOnce(Argument),
) -> Parsed<Argument> {
    if cursor.eat(b'$') {
        return number(cursor).map(Argument::Immediate);
    }
    let mut segment = Register::ABSENT;
    if cursor.peek() == Some(b'%') {
        segment = register(language, cursor)?;
        let is_segment = cursor.eat(b':');
        address::check_alone(segment, is_segment)?;
        if !is_segment {
            return Ok(Argument::Register(segment));
        }
        if cursor.eat(b'*') {
            push(Argument::Mark(Mark::Star));
        }
    } else if cursor.peek_word() == "." {
        cursor.advance(1);
        let displacement =
            if matches!(cursor.peek(), Some(b'+' | b'-')) { cursor.expression()? } else { 0 };
        let address = Address { displacement, ..Address::default() };
        return Ok(Argument::Memory(Memory { address, bits: 0, meaning: Meaning::FromStart }));
    }
    memory(language, cursor, segment)
}

#[inline]
fn number(cursor: &mut Cursor) -> Parsed<i64> {
    match cursor.peek() {
        Some(b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.') => {
            Err(argument::unknown_name(cursor.peek_word())
                + "; in AT&T syntax a register starts with `%`")
        }
        _ => cursor.expression(),
    }
}

#[inline]
fn register(language: &Language, cursor: &mut Cursor) -> Parsed<Register> {
    let start = *cursor;
    let found = if cursor.eat(b'%') { argument::register(language, cursor)? } else { None };
    found.ok_or_else(|| start.expected("a register"))
}

fn memory(language: &Language, cursor: &mut Cursor, segment: Register) -> Parsed<Argument> {
    let mut ahead = *cursor;
    let starts_with_registers = ahead.eat(b'(') && matches!(ahead.peek(), Some(b'%' | b','));
    let displacement = if starts_with_registers { 0 } else { number(cursor)? };
    let mut address = Address { segment, displacement, ..Address::default() };
    if !cursor.eat(b'(') {
        return Ok(Argument::at(address));
    }
    if !matches!(cursor.peek(), Some(b',' | b')')) {
        address.base = register(language, cursor)?;
    }
    if cursor.eat(b',') && cursor.peek() != Some(b')') {
        index(language, cursor, &mut address)?;
    }
    cursor.expect(b')')?;

    if address == Address::at(Register::new(Bank::Word, number::DX)) {
        return Ok(Argument::Port);
    }
    address::check(&address, language.mode)?;
    let is_wide = [address.base.bank, address.index.bank]
        .iter()
        .any(|it| matches!(it, Bank::Qword | Bank::Rip));
    if is_wide && !fits_signed(displacement, 4) && language.data.release.checks_displacement() {
        return Err(format!(
            "the displacement {displacement} is out of range [{}, {}]",
            i32::MIN,
            i32::MAX
        ));
    }
    Ok(Argument::at(address))
}

fn index(language: &Language, cursor: &mut Cursor, address: &mut Address) -> Parsed<()> {
    if cursor.peek() != Some(b'%') {
        // A scale with no index is ignored.
        return number(cursor).map(drop);
    }
    address.index = register(language, cursor)?;
    if cursor.eat(b',') && cursor.peek() != Some(b')') {
        address.shift = address::shift_of(number(cursor)?)?;
    }
    Ok(())
}
