//! Single registers, which are all written as letters, a number and perhaps a suffix.

use crate::model::{Isa, Register};
use crate::operands::{Registers, Site, Spelling, Value};
use crate::syntax::{Cursor, Line, is_identifier_byte};

/// The zero register and the stack pointer share an encoding, so they are told apart by these.
const ZERO: u8 = 31;
const STACK_POINTER: u8 = 32;

/// The members of a register class, by the numbers that they are written with. A tuple has the
/// number of its first register.
pub(super) struct Members {
    class_name: String,
    by_number: [Option<Value>; STACK_POINTER as usize + 1],
    by_field: [Option<Value>; 32],
    least_value: Value,
    /// Each member's number and field, by how far its value is above the least.
    by_value: Vec<Option<(u8, u8)>>,
}

/// How the registers of one file are written.
#[derive(Clone)]
pub(super) struct Notation {
    pub(super) letters: &'static str,
    pub(super) suffix: String,
}

/// One register: `x3`, `v3` or `z3.s`.
pub(super) struct Single {
    members: Members,
    notation: Notation,
    /// These letters are read as well, as `pn3` is for `p3` in some places.
    other_letters: Option<&'static str>,
}

/// A register that may be followed by an offset of zero.
pub(super) struct Base(pub(super) Single);

/// An even register and the next one, or the zero register twice.
pub(super) struct Pair(Single);

impl Members {
    pub(super) fn of(site: Site) -> Option<Members> {
        Members::among(site, |_| true)
    }

    fn among(site: Site, is_wanted: impl Fn(&Register) -> bool) -> Option<Members> {
        let isa = site.machine.isa();
        let class = isa.register_class(site.kind.register_class?);
        let ids = class.members.iter().filter(|&&id| is_wanted(isa.register(id)));
        let mut sorted: Vec<_> = ids.map(|&id| (id.index() as Value, isa.register(id))).collect();
        sorted.sort_by_key(|(_, register)| register.encoding);
        let least_value = sorted.iter().map(|(value, _)| *value).min()?;
        let mut members = Members {
            class_name: class.name.clone(),
            by_number: [None; _],
            by_field: [None; _],
            least_value,
            by_value: Vec::new(),
        };
        for (position, (value, register)) in sorted.into_iter().enumerate() {
            let encoding = (register.encoding & 31) as u8;
            let number = if is_stack_pointer(register) { STACK_POINTER } else { encoding };
            // Every encoder of a register in this target packs the class's members together.
            let is_packed = !site.kind.encoder_method.is_empty();
            let field =
                if is_packed { position as u8 } else { encoding & site.stored_bits() as u8 };
            members.by_number[usize::from(number)].get_or_insert(value);
            members.by_field.get_mut(usize::from(field))?.get_or_insert(value);
            let row = (value - least_value) as usize;
            members.by_value.resize(members.by_value.len().max(row + 1), None);
            members.by_value[row] = Some((number, field));
        }
        Some(members)
    }

    #[inline]
    pub(super) fn numbered(&self, number: u8) -> Option<Value> {
        *self.by_number.get(usize::from(number))?
    }

    #[inline]
    pub(super) fn in_field(&self, field: u64) -> Option<Value> {
        *self.by_field.get(field as usize)?
    }

    #[inline]
    pub(super) fn number(&self, value: Value) -> Option<u8> {
        self.row(value).map(|(number, _)| number)
    }

    #[inline]
    pub(super) fn field(&self, value: Value) -> u64 {
        self.row(value).map_or(0, |(_, field)| field.into())
    }

    /// Names the class and its members, each printed by `print`.
    pub(super) fn describe(&self, what: &str, print: impl Fn(Value, &mut Line)) -> String {
        let written = self.by_number.iter().flatten().map(|&value| {
            let mut line = Line::default();
            print(value, &mut line);
            line.as_str().to_owned()
        });
        let class = &self.class_name;
        match &written.collect::<Vec<_>>()[..] {
            [only] => format!("`{only}`"),
            [first, second, _, _, .., last] => {
                format!("{what} of {class} ({first}, {second}, … {last})")
            }
            few => format!("{what} of {class} ({})", few.join(", ")),
        }
    }

    #[inline]
    fn row(&self, value: Value) -> Option<(u8, u8)> {
        *self.by_value.get(usize::try_from(value - self.least_value).ok()?)?
    }
}

impl Notation {
    #[inline]
    pub(super) fn print(&self, number: u8, line: &mut Line) {
        match (self.letters, number) {
            ("x", ZERO) => line.text("xzr"),
            ("w", ZERO) => line.text("wzr"),
            ("x", STACK_POINTER) => line.text("sp"),
            ("w", STACK_POINTER) => line.text("wsp"),
            ("x", _) => line.text("x").decimal(number),
            ("w", _) => line.text("w").decimal(number),
            _ => line.text(self.letters).decimal(number).text(&self.suffix),
        };
    }

    /// Gives the register's number. The cursor passes a register of this file whatever its suffix.
    #[inline]
    pub(super) fn parse(&self, cursor: &mut Cursor) -> Option<u8> {
        let text = cursor.rest().as_bytes();
        let length = text.iter().position(|&it| !is_identifier_byte(it)).unwrap_or(text.len());
        let number = self.number_of(&text[..length])?;
        let end = length + self.suffix.len();
        let has_suffix = self.suffix.is_empty()
            || text.get(length..end) == Some(self.suffix.as_bytes())
                && !text.get(end).is_some_and(|&it| is_identifier_byte(it));
        cursor.advance(if has_suffix { end } else { length });
        has_suffix.then_some(number)
    }

    #[inline]
    fn number_of(&self, name: &[u8]) -> Option<u8> {
        let digits = match (self.letters.as_bytes(), name) {
            ([letter], [first, digits @ ..]) if letter == first => digits,
            (letters @ [_, _], _) => name.strip_prefix(letters)?,
            _ => &[],
        };
        match (digits, self.letters, name) {
            (&[ones @ b'0'..=b'9'], ..) => Some(ones - b'0'),
            (&[tens @ b'1'..=b'3', ones @ b'0'..=b'9'], ..) => {
                Some((tens - b'0') * 10 + ones - b'0').filter(|&number| number <= ZERO)
            }
            (b"zr", "x" | "w", _) => Some(ZERO),
            (_, "x", b"sp") | (_, "w", b"wsp") => Some(STACK_POINTER),
            (_, "x", b"fp") => Some(29),
            (_, "x", b"lr") => Some(30),
            _ => None,
        }
    }
}

impl Single {
    /// The class's registers, with the letters that their records have.
    pub(super) fn new(site: Site, suffix: &str) -> Option<Single> {
        let isa = site.machine.isa();
        let class = isa.register_class(site.kind.register_class?);
        let letters = |index: usize| letters_of(isa, isa.register(*class.members.get(index)?));
        let (first, last) = (letters(0)?, letters(class.members.len() - 1)?);
        let single = Single::with_letters(site, first, suffix)?;
        Some(if last == "pn" { single.also(last) } else { single })
    }

    /// The class's registers, written as those of another file that overlaps it.
    pub(super) fn with_letters(site: Site, letters: &'static str, suffix: &str) -> Option<Single> {
        let notation = Notation { letters, suffix: suffix.to_owned() };
        Some(Single { members: Members::of(site)?, notation, other_letters: None })
    }

    /// General registers that are printed with 32 bits, whatever the class's width.
    pub(super) fn narrowed(site: Site) -> Option<Single> {
        Some(Single::with_letters(site, "w", "")?.also(Single::new(site, "")?.notation.letters))
    }

    pub(super) fn also(self, letters: &'static str) -> Single {
        Single { other_letters: Some(letters), ..self }
    }

    pub(super) fn is_narrow(&self) -> bool {
        self.notation.letters == "w"
    }
}

impl Spelling for Single {
    fn decode(&self, field: u64) -> Option<Value> {
        self.members.in_field(field)
    }

    fn encode(&self, value: Value) -> u64 {
        self.members.field(value)
    }

    fn accepts(&self, value: Value) -> bool {
        self.members.number(value).is_some()
    }

    fn first_characters(&self) -> u128 {
        let all_letters = [self.notation.letters].into_iter().chain(self.other_letters);
        let first = all_letters.flat_map(|it| if it == "x" { "xsfl" } else { &it[..1] }.bytes());
        first.fold(0, |set, character| set | 1 << character)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        self.notation.print(self.members.number(value).unwrap_or(ZERO), line);
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        if let Some(letters) = self.other_letters.filter(|&it| cursor.rest().starts_with(it)) {
            let other = Notation { letters, ..self.notation.clone() };
            return self.members.numbered(other.parse(cursor)?);
        }
        let start = *cursor;
        let member = self.members.numbered(self.notation.parse(cursor)?);
        // A form that takes only `sp` is no nearer for having read another register.
        if member.is_none() {
            *cursor = start;
        }
        member
    }

    fn expectation(&self) -> String {
        self.members.describe("a register", |value, line| self.print(value, &[], line))
    }
}

impl Spelling for Base {
    fn decode(&self, field: u64) -> Option<Value> {
        self.0.decode(field)
    }

    fn encode(&self, value: Value) -> u64 {
        self.0.encode(value)
    }

    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        self.0.print(value, others, line);
    }

    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value> {
        let value = self.0.parse(cursor, others)?;
        if cursor.eat(b',') {
            cursor.eat(b'#');
            cursor.peek().filter(u8::is_ascii_digit)?;
            cursor.integer().filter(|&offset| offset == 0)?;
        }
        Some(value)
    }

    fn expectation(&self) -> String {
        format!("{}, with no offset but #0", self.0.expectation())
    }
}

impl Pair {
    pub(super) fn new(site: Site) -> Option<Pair> {
        Single::new(site, "").map(Pair)
    }

    pub(super) fn of_zeros(site: Site) -> Option<Pair> {
        let members = Members::among(site, |register| register.asm_name == "xzr")?;
        Some(Pair(Single { members, ..Single::new(site, "")? }))
    }
}

impl Spelling for Pair {
    fn decode(&self, field: u64) -> Option<Value> {
        self.0.decode(field)
    }

    fn encode(&self, value: Value) -> u64 {
        self.0.encode(value)
    }

    fn implied(&self) -> Option<Value> {
        self.0.members.numbered(ZERO)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let first = self.0.members.number(value).unwrap_or(ZERO);
        self.0.notation.print(first, line);
        self.0.notation.print(first | 1, line.text(", "));
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let first = self.0.notation.parse(cursor)?;
        cursor.require(",")?;
        self.0.notation.parse(cursor).filter(|&second| second == first | 1)?;
        self.0.members.numbered(first)
    }

    fn expectation(&self) -> String {
        match self.implied() {
            Some(_) => "`xzr, xzr`".to_owned(),
            None => "a register with an even number, and then the next one".to_owned(),
        }
    }
}

/// SME's array, tiles and lookup table. A tile's row or column has `direction` before the dot.
pub(super) fn matrix(site: Site, direction: &str, suffix: &str) -> Option<Registers> {
    site.registers(|it| vec![it.asm_name.replace('.', &format!("{direction}.")) + suffix])
}

pub(super) fn is_stack_pointer(register: &Register) -> bool {
    register.asm_name.ends_with("sp")
}

/// The registers that a tuple is made of, or the register alone.
pub(super) fn parts_of<'a>(isa: &'a Isa, register: &'a Register) -> Vec<&'a Register> {
    let parts = register.sub_registers.iter().map(|&part| isa.register(part));
    if register.asm_name.is_empty() { parts.collect() } else { vec![register] }
}

pub(super) fn letters_of(isa: &Isa, register: &Register) -> Option<&'static str> {
    let name = parts_of(isa, register).first()?.asm_name.as_str();
    let letters = match name {
        "sp" | "xzr" => "x",
        "wsp" | "wzr" => "w",
        _ => name.trim_end_matches(|it: char| it.is_ascii_digit()),
    };
    ["x", "w", "b", "h", "s", "d", "q", "z", "p", "pn"].into_iter().find(|&it| it == letters)
}
