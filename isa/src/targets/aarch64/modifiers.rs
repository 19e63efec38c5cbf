//! The shifts and extensions that follow a register or a number.

use super::numbers::literal;
use super::registers::Single;
use crate::operands::{Site, Spelling, Value};
use crate::syntax::{Cursor, Line};

/// The records' aliases give a shift as its place here, times 64, plus its amount.
pub(super) const SHIFTS: [&str; 5] = ["lsl", "lsr", "asr", "ror", "msl"];
/// They give an extension as its place here, times 8, plus its amount.
pub(super) const EXTENSIONS: [&str; 8] =
    ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];
const UXTW: Value = 2;
const UXTX: Value = 3;

/// `, lsl #3`. It is left out when it does nothing.
pub(super) struct Shift {
    names: &'static [&'static str],
    least: Value,
    most: Value,
    step: Value,
    /// The field counts the steps from the least, and is not the value itself.
    is_counted: bool,
}

/// `, sxtw #2`, in an addition or a subtraction.
pub(super) struct Extension {
    /// Has a one for each extension that it takes.
    allowed: u8,
    /// The value of each stack pointer, with the extension that is written `lsl` beside it.
    stack_pointers: [(Option<Value>, Value); 2],
}

/// `sxtw #3`, after the index of a load or store. Its two bits say: with a sign, and scaled.
pub(super) struct IndexExtension {
    names: [&'static str; 2],
    scale: Value,
}

/// `z1.d, lsl #3`: SVE's index, whose modifier is fixed by the instruction.
pub(super) struct FixedIndex {
    register: Single,
    name: &'static str,
    scale: Value,
}

impl Shift {
    pub(super) fn new(site: Site) -> Option<Shift> {
        let (names, least, most, step) = match site.kind.match_name() {
            "ArithmeticShifter32" => (0..3, 0, 31, 1),
            "ArithmeticShifter64" => (0..3, 0, 63, 1),
            "LogicalShifter32" => (0..4, 0, 31, 1),
            "LogicalShifter64" => (0..4, 0, 63, 1),
            "LSLImm3Shift" => (0..1, 0, 7, 1),
            "MovImm32Shifter" => (0..1, 0, 16, 16),
            "MovImm64Shifter" => (0..1, 0, 48, 16),
            "LogicalVecHalfWordShifter" => (0..1, 0, 8, 8),
            "LogicalVecShifter" => (0..1, 0, 24, 8),
            "MoveVecShifter" => (4..5, 8, 16, 8),
            _ => return None,
        };
        let is_counted = !site.kind.encoder_method.is_empty();
        Some(Shift { names: &SHIFTS[names], least, most, step, is_counted })
    }

    fn value_of(&self, name: &str, amount: Value) -> Option<Value> {
        let kind =
            SHIFTS.iter().position(|&it| it == name).filter(|_| self.names.contains(&name))?;
        let is_step = self.step == 1 || amount % self.step == 0;
        ((self.least..=self.most).contains(&amount) && is_step)
            .then_some((kind as Value) << 6 | amount)
    }
}

impl Spelling for Shift {
    fn decode(&self, field: u64) -> Option<Value> {
        match field as Value {
            count if self.is_counted => {
                self.value_of(self.names[0], self.least + count * self.step)
            }
            0 => Some(0),
            value => self.value_of(SHIFTS.get(field as usize >> 6)?, value & 63),
        }
    }

    fn encode(&self, value: Value) -> u64 {
        (if self.is_counted { ((value & 63) - self.least) / self.step } else { value }) as u64
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        if let Some(name) = SHIFTS.get(value as usize >> 6).filter(|_| value != 0) {
            line.text(", ").text(name).text(" #").decimal(value & 63);
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        if !cursor.eat(b',') {
            return (self.least == 0).then_some(0);
        }
        let (name, amount) = modifier(cursor, self.names)?;
        self.value_of(name, amount?)
    }

    fn expectation(&self) -> String {
        let Shift { least, most, step, .. } = *self;
        let amount =
            if step == 1 { "an integer".to_owned() } else { format!("a multiple of {step}") };
        format!("a shift ({}) by {amount} in the range [{least}, {most}]", self.names.join(", "))
    }
}

impl Extension {
    pub(super) fn new(site: Site) -> Extension {
        let allowed = match site.kind.match_name() {
            "Extend64" => 0b0111_0111,
            "ExtendLSL64" => 0b1000_1000,
            _ => u8::MAX,
        };
        let value = |name| site.machine.isa().find_register(name).map(|id| id.index() as Value);
        Extension { allowed, stack_pointers: [(value("WSP"), UXTW), (value("SP"), UXTX)] }
    }

    fn value_of(&self, kind: Value, amount: Value) -> Option<Value> {
        (self.allowed >> kind & 1 == 1 && (0..=4).contains(&amount)).then_some(kind << 3 | amount)
    }

    fn takes_only_whole_registers(&self) -> bool {
        self.allowed >> UXTW & 1 == 0
    }
}

impl Spelling for Extension {
    fn decode(&self, field: u64) -> Option<Value> {
        let fixed = if self.takes_only_whole_registers() { UXTX } else { 0 };
        self.value_of(field as Value >> 3 & 7 | fixed, field as Value & 7)
    }

    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        let (kind, amount) = (value >> 3 & 7, value & 7);
        let is_shift =
            others.iter().take(2).any(|&it| self.stack_pointers.contains(&(Some(it), kind)));
        if !is_shift || amount != 0 {
            line.text(", ").text(if is_shift { "lsl" } else { EXTENSIONS[kind as usize] });
        }
        if amount != 0 {
            line.text(" #").decimal(amount);
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.require(",")?;
        if self.allowed >> UXTX & 1 == 1
            && let Some((_, amount)) = modifier(cursor, &["lsl"])
        {
            return self
                .value_of(if self.takes_only_whole_registers() { UXTX } else { UXTW }, amount?);
        }
        let (name, amount) = modifier(cursor, &EXTENSIONS)?;
        self.value_of(EXTENSIONS.iter().position(|&it| it == name)? as Value, amount.unwrap_or(0))
    }

    fn expectation(&self) -> String {
        let names = EXTENSIONS.iter().enumerate().filter(|(kind, _)| self.allowed >> kind & 1 == 1);
        let names: Vec<_> = names.map(|(_, name)| *name).collect();
        format!("an extension ({}), with any shift in the range [0, 4]", names.join(", "))
    }
}

impl IndexExtension {
    /// The printer's arguments are the index's letter and the bits that are moved: `'w', 32`.
    pub(super) fn new(site: Site) -> Option<IndexExtension> {
        let (letter, bits) = site.print_arguments().split_once(',')?;
        Some(IndexExtension { names: index_names(letter), scale: scale(bits)? })
    }
}

impl Spelling for IndexExtension {
    fn join(&self, parts: &[Value]) -> Option<Value> {
        let &[is_signed, is_scaled] = parts else { return None };
        Some(is_signed << 1 | is_scaled)
    }

    fn split(&self, value: Value) -> Option<[Value; 2]> {
        Some([value >> 1, value & 1])
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let name = self.names[value as usize >> 1 & 1];
        line.text(name);
        if value & 1 == 1 || name == "lsl" {
            line.text(" #").decimal(self.scale * (value & 1));
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let (name, amount) = modifier(cursor, &self.names)?;
        let is_scaled = amount == Some(self.scale);
        (is_scaled || amount == Some(0) || amount.is_none() && name != "lsl")
            .then(|| Value::from(name == self.names[1]) << 1 | Value::from(is_scaled))
    }

    fn expectation(&self) -> String {
        let amounts = if self.scale == 0 { "0".to_owned() } else { format!("0 or {}", self.scale) };
        format!("{}, with a shift of {amounts}", self.names.join(" or "))
    }
}

impl FixedIndex {
    /// The printer's arguments are the sign, the bits that are moved, the letter of what is
    /// extended, and the size of an element: `true, 32, 'w', 'd'`.
    pub(super) fn new(site: Site) -> Option<FixedIndex> {
        let arguments: Vec<_> = site.print_arguments().split(',').map(str::trim).collect();
        let [is_signed, bits, letter, element] = arguments[..] else { return None };
        let suffix = element.strip_prefix('\'').map(|it| format!(".{}", it.trim_end_matches('\'')));
        Some(FixedIndex {
            register: Single::new(site, &suffix.unwrap_or_default())?,
            name: index_names(letter)[usize::from(is_signed == "true")],
            scale: scale(bits)?,
        })
    }

    fn is_left_out(&self) -> bool {
        (self.name, self.scale) == ("lsl", 0)
    }
}

impl Spelling for FixedIndex {
    fn decode(&self, field: u64) -> Option<Value> {
        self.register.decode(field)
    }

    fn encode(&self, value: Value) -> u64 {
        self.register.encode(value)
    }

    fn accepts(&self, value: Value) -> bool {
        self.register.accepts(value)
    }

    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        self.register.print(value, others, line);
        if !self.is_left_out() {
            line.text(", ").text(self.name);
        }
        if self.scale != 0 {
            line.text(" #").decimal(self.scale);
        }
    }

    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value> {
        let value = self.register.parse(cursor, others)?;
        if !cursor.eat(b',') {
            return self.is_left_out().then_some(value);
        }
        let (name, amount) = modifier(cursor, &[self.name])?;
        (amount.or((name != "lsl").then_some(0))? == self.scale).then_some(value)
    }

    fn expectation(&self) -> String {
        let register = self.register.expectation();
        match self.scale {
            _ if self.is_left_out() => register,
            0 => format!("{register} and then `{}`", self.name),
            scale => format!("{register} and then `{} #{scale}`", self.name),
        }
    }
}

/// Reads one of `names`, and any amount after it.
fn modifier<'a>(cursor: &mut Cursor<'a>, names: &[&str]) -> Option<(&'a str, Option<Value>)> {
    let name = cursor.attempt(|it| Some(it.word()).filter(|word| names.contains(word)))?;
    if !cursor.eat(b'#') {
        return Some((name, literal(cursor)));
    }
    let amount = if cursor.peek() == Some(b'(') { cursor.integer() } else { literal(cursor) };
    Some((name, Some(amount?)))
}

/// What extends an index without its sign, and with it.
fn index_names(letter: &str) -> [&'static str; 2] {
    if letter.contains('w') { ["uxtw", "sxtw"] } else { ["lsl", "sxtx"] }
}

fn scale(bits: &str) -> Option<Value> {
    (bits.trim().parse::<u32>().ok()? / 8).checked_ilog2().map(Value::from)
}
