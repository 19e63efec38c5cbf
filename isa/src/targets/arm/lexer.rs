//! Reads the text after a mnemonic into arguments.

use smallvec::SmallVec;

use super::arguments::{Argument, Lane, List, Shift, Spelled};
use super::registers::{File, Names, Register};
use crate::syntax::{Cursor, Parsed};

pub(super) type Row<'a> = SmallVec<[Argument<'a>; 10]>;

pub(super) struct Lexer<'a, 'b> {
    names: &'b Names,
    cursor: Cursor<'a>,
    row: &'b mut Row<'a>,
}

impl<'a, 'b> Lexer<'a, 'b> {
    pub(super) fn new(names: &'b Names, cursor: Cursor<'a>, row: &'b mut Row<'a>) -> Self {
        Lexer { names, cursor, row }
    }

    /// Reads all operands, and tells `found` the text of each and how long the row then is.
    #[inline]
    pub(super) fn read(mut self, mut found: impl FnMut(&'a str, usize)) -> Parsed<()> {
        let mut is_first = true;
        while !self.cursor.at_end() {
            if !std::mem::take(&mut is_first) {
                self.cursor.expect(b',')?;
            }
            let start = self.cursor;
            self.operand()?;
            found(start.until(self.cursor), self.row.len());
        }
        Ok(())
    }

    fn operand(&mut self) -> Parsed<()> {
        match self.cursor.peek() {
            Some(b'[') => self.address()?,
            Some(b'{') => self.braces()?,
            Some(b'=') => {
                self.cursor.advance(1);
                self.row.push(Argument::Literal(self.cursor.expression()?));
            }
            _ => self.simple()?,
        }
        match self.row.last() {
            Some(Argument::Register(_)) if self.cursor.peek() == Some(b'[') => {
                let lane = self.lane()?;
                self.row.push(Argument::Lane(lane));
            }
            Some(Argument::List(_)) => _ = self.mark(b'^'),
            Some(Argument::Bare(_)) => {}
            _ => _ = self.mark(b'!'),
        }
        Ok(())
    }

    /// A register, a shift, a name or a number.
    #[inline]
    fn simple(&mut self) -> Parsed<()> {
        let argument = match self.cursor.peek() {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => self.word()?,
            Some(b'#' | b'$' | b':') => self.immediate()?,
            Some(b'0'..=b'9' | b'(') => Argument::Bare(self.cursor.expression()?),
            Some(sign @ (b'+' | b'-')) if !Cursor::new(&self.cursor.rest()[1..]).at_number() => {
                self.mark(sign);
                Argument::Register(self.register()?)
            }
            Some(b'+' | b'-' | b'~') => Argument::BareSigned(self.cursor.expression()?),
            Some(b'.') => Argument::Name(self.cursor.word()),
            _ => return Err(self.cursor.expected("an operand")),
        };
        self.row.push(argument);
        Ok(())
    }

    #[inline]
    fn word(&mut self) -> Parsed<Argument<'a>> {
        let word = self.cursor.word();
        if let Some(register) = self.names.find(word) {
            return Ok(Argument::Register(register));
        }
        let Some(shift) = Shift::named(word) else { return Ok(Argument::Name(word)) };
        if shift == Shift::Rrx {
            Ok(Argument::Shift(shift, 0, Spelled::of(word)))
        } else if self.cursor.eat(b'#') || self.cursor.eat(b'$') {
            Ok(Argument::Shift(shift, self.cursor.expression()?, Spelled::of(word)))
        } else {
            let expected = self.cursor;
            let register = self.register().map_err(|_| expected.expected("`#` or a register"))?;
            Ok(Argument::ShiftBy(shift, register))
        }
    }

    fn immediate(&mut self) -> Parsed<Argument<'a>> {
        let cursor = &mut self.cursor;
        _ = cursor.eat(b'#') || cursor.eat(b'$');
        if let Some(value) = short_decimal(cursor) {
            return Ok(Argument::Number(value));
        }
        if cursor.eat(b':') {
            let half = cursor.choice("a half", &["lower16", "upper16"])?;
            cursor.expect(b':')?;
            return Ok(Argument::Half((cursor.expression()? >> (16 * half)) as u32 & 0xffff));
        }
        if let &[b'\'', character @ b' '..=b'~', b'\'', ..] = cursor.rest().as_bytes() {
            cursor.advance(3);
            return Ok(Argument::Number(character.into()));
        }
        if let Some(value) = cursor.float() {
            return Ok(Argument::Float(value as f32));
        }
        let has_minus = cursor.peek() == Some(b'-');
        let value = cursor.expression()?;
        Ok(if has_minus && value == 0 { Argument::MinusZero } else { Argument::Number(value) })
    }

    /// `[r0]`, `[r0:64]`, `[r0, #4]` or `[r0, -r1, lsl #2]`.
    fn address(&mut self) -> Parsed<()> {
        self.mark(b'[');
        let base = self.register()?;
        self.row.push(Argument::Register(base));
        let has_comma = self.cursor.eat(b',');
        if self.cursor.eat(b':') {
            self.row.push(Argument::Alignment(self.cursor.expression()?));
        } else if has_comma {
            self.simple()?;
            if self.cursor.eat(b',') {
                self.simple()?;
            }
        }
        if self.mark(b']') { Ok(()) } else { Err(self.cursor.expected("`]`")) }
    }

    /// A list of registers, or a coprocessor's option.
    fn braces(&mut self) -> Parsed<()> {
        self.cursor.advance(1);
        let argument = match self.cursor.at_number() {
            true => Argument::Braced(self.cursor.expression()?),
            false => Argument::List(self.list()?),
        };
        self.row.push(argument);
        self.cursor.expect(b'}')
    }

    fn list(&mut self) -> Parsed<List> {
        let mut list = self.list_item()?;
        while self.cursor.eat(b',') {
            let (start, mut item) = (self.cursor, self.list_item()?);
            // After `s31` come the halves of `d16` and up, which have no names of their own.
            let is_upper = item.file == File::Double && item.members.trailing_zeros() >= 16;
            if list.file == File::Single && is_upper {
                let doubles = (16..32).filter(|number| item.members >> number & 1 == 1);
                (item.file, item.members) =
                    (File::Single, doubles.map(|it| 0b11 << (2 * it)).sum());
            }
            let is_vpr = item.has_status && item.file != File::Core && list.file != File::Core;
            if !is_vpr && (item.file, item.lane) != (list.file, list.lane) {
                return Err(start.expected("a register like the first of the list"));
            }
            let follows = item.members.trailing_zeros() >= 64 - list.members.leading_zeros();
            list.is_ascending &= follows && !list.has_status;
            list.is_of_quads &= item.is_of_quads;
            list.has_status |= item.has_status;
            list.members |= item.members;
        }
        Ok(list)
    }

    /// `r4`, `r4-r7` or `d0[]-d2[]`.
    fn list_item(&mut self) -> Parsed<List> {
        let (lane, is_ascending) = (Lane::Whole, true);
        let blank = List {
            file: File::Core,
            members: 0,
            lane,
            is_ascending,
            is_of_quads: false,
            has_status: false,
        };
        let Some(first) = self.cursor.attempt(|it| self.names.find_member(it.word())) else {
            let expected = self.cursor;
            let status = self.cursor.choice("", &["apsr", "vpr"]);
            let file = [File::Core, File::Single]
                [status.map_err(|_| expected.expected("a register"))? as usize];
            return Ok(List { file, has_status: true, ..blank });
        };
        let lane = self.lane()?;
        let (file, low, mut high) = halves(first);
        if self.cursor.eat(b'-') {
            let start = self.cursor;
            let (last_file, _, last) = halves(self.register()?);
            if last_file != file
                || last < high + u32::from(lane != Lane::Whole)
                || self.lane()? != lane
            {
                return Err(start.expected("a later register of the same kind"));
            }
            high = last;
        }
        let members = (u64::MAX << low) & (u64::MAX >> (63 - high));
        Ok(List { file, members, lane, is_of_quads: first.file == File::Quad, ..blank })
    }

    fn lane(&mut self) -> Parsed<Lane> {
        if !self.cursor.eat(b'[') {
            return Ok(Lane::Whole);
        }
        if self.cursor.eat(b']') {
            return Ok(Lane::All);
        }
        // Only a list's lanes may have the mark of a number.
        _ = !matches!(self.row.last(), Some(Argument::Register(_))) && self.cursor.eat(b'#');
        let index = self.cursor.ranged("a lane", 0..=15)?;
        self.cursor.expect(b']').map(|()| Lane::One(index))
    }

    #[inline]
    fn register(&mut self) -> Parsed<Register> {
        let found = self.cursor.attempt(|cursor| self.names.find(cursor.word()));
        found.ok_or_else(|| self.cursor.expected("a register"))
    }

    #[inline]
    fn mark(&mut self, mark: u8) -> bool {
        let is_next = self.cursor.eat(mark);
        if is_next {
            self.row.push(Argument::Mark(mark));
        }
        is_next
    }
}

/// The file that a list counts a register in, and its first and last number there.
fn halves(Register { file, number }: Register) -> (File, u32, u32) {
    match file {
        File::Quad => (File::Double, number % 16 * 2, number % 16 * 2 + 1),
        _ => (file, number, number),
    }
}

/// Nearly every number is a few digits that end the operand, and needs no expression's parser.
#[inline]
fn short_decimal(cursor: &mut Cursor) -> Option<i64> {
    let text = cursor.rest().as_bytes();
    let length = text.iter().take(12).take_while(|byte| byte.is_ascii_digit()).count();
    let is_decimal = length == 1 || (length > 1 && text[0] != b'0');
    if !is_decimal || !matches!(text.get(length), None | Some(b',' | b']')) {
        return None;
    }
    cursor.advance(length);
    Some(text[..length].iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0')))
}
