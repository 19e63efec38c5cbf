//! Reads an operand in Intel syntax: `rax`, `1` or `dword ptr fs:[rax + 4*rbx + 8]`.
//!
//! An address is one expression. A register in it counts as 0, and is noted on the side.

use super::address;
use super::argument::{self, Argument, Meaning, Memory};
use super::language::Language;
use super::spellings::SIZES;
use crate::syntax::{Cursor, Parsed};
use crate::targets::x86::operation::Address;
use crate::targets::x86::registers::{Bank, Register, number};

/// Brackets and prefix operators may nest this deep.
const DEEPEST: u32 = 64;
/// The binding strength of `+` and `-`.
const SUM: u8 = 5;

type Operation = fn(i64, i64) -> Option<i64>;

/// Sign, word, binding strength and meaning. The strengths are C's.
const OPERATORS: [(&str, &str, u8, Operation); 10] = [
    ("+", "", SUM, |left, right| Some(left.wrapping_add(right))),
    ("-", "", SUM, |left, right| Some(left.wrapping_sub(right))),
    ("*", "", 6, |left, right| Some(left.wrapping_mul(right))),
    ("/", "", 6, i64::checked_div),
    ("%", "mod", 6, i64::checked_rem),
    ("<<", "shl", 4, |left, right| left.checked_shl(right.try_into().ok()?)),
    (">>", "shr", 4, |left, right| left.checked_shr(right.try_into().ok()?)),
    ("&", "and", 3, |left, right| Some(left & right)),
    ("^", "xor", 2, |left, right| Some(left ^ right)),
    ("|", "or", 1, |left, right| Some(left | right)),
];

struct Reader<'a, 'b> {
    language: &'a Language,
    cursor: &'a mut Cursor<'b>,
    address: Address,
    has_scale: bool,
    is_in_brackets: bool,
    /// Whether an operator binds more weakly than the `+` that joins the parts of `8[rax]`.
    has_weak_operator: bool,
}

/// `is_branch` says whether the mnemonic is `jmp` or `call`, which can go through memory.
#[inline]
pub(super) fn operand(
    language: &Language,
    cursor: &mut Cursor,
    is_branch: bool,
) -> Parsed<Argument> {
    let mut register = argument::register(language, cursor)?;
    let bits = if register.is_some() { 0 } else { size(cursor)? };
    if bits > 0 {
        register = argument::register(language, cursor)?;
    }
    if let Some(register) = register {
        let is_segment = cursor.eat(b':');
        address::check_alone(register, is_segment)?;
        match is_segment {
            true => {}
            false if bits == 0 => return Ok(Argument::Register(register)),
            false => {
                return Err("`ptr` must be followed by an address, not by a register".to_owned());
            }
        }
    }
    let address = Address { segment: register.unwrap_or_default(), ..Address::default() };
    let mut reader = Reader {
        language,
        cursor,
        address,
        has_scale: false,
        is_in_brackets: false,
        has_weak_operator: false,
    };
    let (displacement, has_brackets) = reader.whole()?;
    if !has_brackets && register.is_none() {
        return Ok(Argument::Immediate(displacement));
    }
    let address = Address { displacement, ..reader.finish()? };
    let is_indirect = is_branch && (bits > 0 || language.data.release.reads_bracketed_target());
    let meaning = if is_indirect { Meaning::Address } else { Meaning::Either };
    Ok(Argument::Memory(Memory { address, bits, meaning }))
}

/// `dword ptr`, if it comes next.
#[inline]
fn size(cursor: &mut Cursor) -> Parsed<u16> {
    if !cursor.peek().is_some_and(|byte| byte.is_ascii_alphabetic()) {
        return Ok(0);
    }
    let mut ahead = *cursor;
    let word = ahead.word();
    let Some(&(name, bits)) = SIZES.iter().find(|(name, _)| word.eq_ignore_ascii_case(name)) else {
        return Ok(0);
    };
    if !is_spelled(word, name) || !is_spelled(ahead.word(), "ptr") {
        return Err(format!(
            "expected `{name} ptr`, each word all in lower case or all in upper case"
        ));
    }
    *cursor = ahead;
    Ok(bits)
}

/// A keyword may be in either letter case, but not in both.
fn is_spelled(word: &str, keyword: &str) -> bool {
    word == keyword
        || word.eq_ignore_ascii_case(keyword) && !word.bytes().any(|it| it.is_ascii_lowercase())
}

impl Reader<'_, '_> {
    /// `8[rax][rbx]` is a sum. The flag says whether there were any brackets.
    fn whole(&mut self) -> Parsed<(i64, bool)> {
        let starts_with_bracket = self.cursor.peek() == Some(b'[');
        let mut sum = if starts_with_bracket { 0 } else { self.expression(0, false, 0)? };
        let has_brackets = self.cursor.peek() == Some(b'[');
        let mut parts = usize::from(!starts_with_bracket);
        while self.cursor.eat(b'[') {
            self.is_in_brackets = true;
            sum = sum.wrapping_add(self.expression(0, true, 0)?);
            self.cursor.expect(b']')?;
            self.is_in_brackets = false;
            parts += 1;
        }
        if has_brackets && self.cursor.peek() == Some(b'-') {
            sum = sum.wrapping_add(self.expression(SUM - 1, false, 0)?);
            parts += 1;
        }
        if parts > 1 && self.has_weak_operator {
            return Err("a shift or a logical operator needs parentheses here".to_owned());
        }
        Ok((sum, has_brackets))
    }

    /// `is_added` says whether what comes first could be a register.
    fn expression(&mut self, weaker: u8, is_added: bool, depth: u32) -> Parsed<i64> {
        let mut value = match is_added && self.is_in_brackets && self.register_term()? {
            true => 0,
            false => self.term(depth)?,
        };
        while let Some((sign, strength, apply)) = self.operator(weaker) {
            self.has_weak_operator |= strength < SUM && depth == 0;
            if sign == "-" && self.cursor.peek() == Some(b'-') {
                return Err(self.cursor.expected("a number with no second `-`"));
            }
            let right = self.expression(strength, sign == "+" && depth == 0, depth)?;
            value = apply(value, right)
                .ok_or_else(|| format!("`{value} {sign} {right}` has no value"))?;
        }
        Ok(value)
    }

    fn operator(&mut self, weaker: u8) -> Option<(&'static str, u8, Operation)> {
        self.cursor.peek().filter(|byte| !matches!(byte, b']' | b',' | b'[' | b'{' | b')'))?;
        let stronger = OPERATORS.iter().filter(|operator| operator.2 > weaker);
        for &(sign, word, strength, apply) in stronger {
            if self.cursor.eat_text(sign) || self.eat_keyword(word) {
                return Some((sign, strength, apply));
            }
        }
        None
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        !keyword.is_empty()
            && is_spelled(self.cursor.peek_word(), keyword)
            && self.cursor.eat_token(keyword)
    }

    fn term(&mut self, depth: u32) -> Parsed<i64> {
        if depth > DEEPEST {
            return Err(format!("an expression may nest at most {DEEPEST} deep"));
        }
        match self.cursor.peek() {
            Some(b'0'..=b'9') => self.cursor.term(),
            _ if self.cursor.eat(b'-') => match self.cursor.peek() {
                Some(b'-' | b'~') => Err(self.cursor.expected("a number")),
                _ => self.term(depth + 1).map(i64::wrapping_neg),
            },
            _ if self.cursor.eat(b'~') || self.eat_keyword("not") => {
                self.term(depth + 1).map(|it| !it)
            }
            _ if self.cursor.eat(b'(') => {
                let value = self.expression(0, false, depth + 1)?;
                self.cursor.expect(b')').map(|()| value)
            }
            _ => Err(match self.cursor.peek_word() {
                "" | "." => self.cursor.expected("an operand"),
                name if self.language.names.find(name).is_some() => {
                    format!("`{name}` can only be added to an address, in its brackets")
                }
                name => argument::unknown_name(name),
            }),
        }
    }

    /// Takes `rax`, `rax*4`, `4*rax` or `(4*rax)`, if that comes next.
    fn register_term(&mut self) -> Parsed<bool> {
        let mut ahead = *self.cursor;
        let is_enclosed = ahead.eat(b'(');
        let is_scaled = ahead.peek().is_some_and(|byte| byte.is_ascii_digit());
        let mut scale = if is_scaled { Some(ahead.term()?) } else { None };
        if is_scaled && !ahead.eat(b'*') {
            return Ok(false);
        }
        let Some(register) = argument::register(self.language, &mut ahead)? else {
            return Ok(false);
        };
        if !is_scaled && ahead.eat(b'*') {
            if !ahead.peek().is_some_and(|byte| byte.is_ascii_digit()) {
                return Err(ahead.expected("a scale of 1, 2, 4 or 8"));
            }
            scale = Some(ahead.term()?);
        }
        if is_enclosed && !(scale.is_some() && ahead.eat(b')')) {
            return Ok(false);
        }
        if !matches!(ahead.peek(), Some(b'+' | b'-' | b']')) {
            return Err(ahead.expected("`+`, `-` or `]`"));
        }
        *self.cursor = ahead;

        if scale.is_none() && !self.address.base.is_present() {
            self.address.base = register;
        } else if self.address.index.is_present() {
            return Err("an address has one base and one index at most".to_owned());
        } else {
            self.address.index = register;
            self.address.shift = address::shift_of(scale.unwrap_or(1))?;
            self.has_scale = scale.is_some();
        }
        Ok(true)
    }

    /// Where no scale says which register is the index, it is the one that can be.
    fn finish(self) -> Parsed<Address> {
        use number::{BP, BX, DI, SI, SP};

        let mut address = self.address;
        let (base, index) = (address.base, address.index);
        let is_stack =
            |it: Register| matches!(it.bank, Bank::Dword | Bank::Qword) && it.number == SP;
        let is_of_16 =
            |it: Register, numbers: [u8; 2]| it.bank == Bank::Word && numbers.contains(&it.number);
        let is_reversed = is_stack(index) && !is_stack(base)
            || base.bank.is_vector() && !index.bank.is_vector()
            || is_of_16(base, [SI, DI]) && is_of_16(index, [BX, BP]);
        if self.has_scale && index.bank == Bank::Word {
            return Err("a 16-bit address cannot have a scale".to_owned());
        }
        if is_reversed && !self.has_scale {
            (address.base, address.index) = (index, base);
        }
        address::check(&address, self.language.mode).map(|()| address)
    }
}
