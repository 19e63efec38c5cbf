//! A source with its modifiers, read from text.

use crate::syntax::{Cursor, Parsed};
use crate::targets::amdgpu::constant::Number;
use crate::targets::amdgpu::registers::Register;
use crate::targets::amdgpu::source_operand::Term;

/// A source as it was written, before any instruction has judged it.
#[derive(Clone, Copy)]
pub(super) struct Written {
    pub(super) term: Term,
    pub(super) neg: bool,
    pub(super) abs: bool,
    pub(super) sext: bool,
}

impl Written {
    pub(super) fn is_modified(self) -> bool {
        self.neg || self.abs || self.sext
    }

    /// A register or a number inside any of `-x`, `neg(x)`, `|x|`, `abs(x)`, `sext(x)`,
    /// `lit(x)` and `lit64(x)`.
    pub(super) fn read(cursor: &mut Cursor) -> Parsed<Option<Self>> {
        let plain = |term| Self { term, neg: false, abs: false, sext: false };
        if let Some(register) = Register::read(cursor)? {
            return Ok(Some(plain(Term::Register(register))));
        }
        let minus = eat_negation(cursor)?;
        let sext = !minus && cursor.eat_call("sext");
        let neg = !minus && !sext && cursor.eat_call("neg");
        let abs = !sext && cursor.eat_call("abs");
        let is_long = cursor.eat_call("lit64");
        let lit = is_long || cursor.eat_call("lit");
        let bars = !sext && !abs && cursor.eat(b'|');
        let brackets = [sext, neg, abs, lit].into_iter().filter(|&is_open| is_open).count();

        let term = if !lit && let Some(register) = Register::read(cursor)? {
            Term::Register(register)
        } else if let Some(value) = cursor.float() {
            Term::Number(Number::Float(value))
        } else if cursor.at_number() {
            let value = if bars { cursor.term()? } else { cursor.expression()? };
            Term::Number(if is_long { Number::Long(value) } else { Number::Integer(value) })
        } else if minus || bars || brackets > 0 {
            return Err(cursor.expected(if lit { "a number" } else { "a register or a number" }));
        } else {
            return Ok(None);
        };
        if bars {
            cursor.expect(b'|')?;
        }
        (0..brackets).try_for_each(|_| cursor.expect(b')'))?;
        Ok(Some(Self { term, neg: minus || neg, abs: abs || bars, sext }))
    }
}

/// Takes a `-` that is a modifier. Before a number it is the number's sign.
fn eat_negation(cursor: &mut Cursor) -> Parsed<bool> {
    let mut ahead = *cursor;
    if !ahead.eat(b'-') {
        return Ok(false);
    }
    if ahead.peek() == Some(b'-') {
        return Err(format!(
            "`{}` is ambiguous: write neg(...) around the negative number",
            cursor.excerpt()
        ));
    }
    let is_modifier = !ahead.at_number();
    if is_modifier {
        *cursor = ahead;
    }
    Ok(is_modifier)
}
