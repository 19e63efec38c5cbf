//! Numbers that their field counts in even steps. The name of a match class gives the range.

use crate::model::sign_extended;
use crate::operands::{Site, Spelling, Value};
use crate::syntax::{Base, Cursor, Line};

/// The number `first + step * field`. A step can be 3 or -4, so this is no `Immediate`.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    first: Value,
    step: Value,
    /// If the least field is negative, the field has a sign.
    least_field: Value,
    most_field: Value,
    /// The record's value is this much more than the written number.
    excess: Value,
    style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// `#12`, where the sign may be left out.
    Hash,
    /// `#12` after `mul`, where it may not.
    Multiplier,
    /// `#0xc`
    Hex,
    /// `#12`, in bytes from the instruction.
    Distance,
    /// `12`
    Bare,
    /// `[12]`
    Lane,
    /// `12:15`, which names as many slices as the step is.
    Slices,
    /// `c12`
    ControlRegister,
}

impl Steps {
    pub(super) fn between(least: Value, most: Value) -> Steps {
        let most_field = most - least;
        Steps { first: least, step: 1, least_field: 0, most_field, excess: 0, style: Style::Hash }
    }

    /// Every value of a field of `width` bits.
    pub(super) fn of_width(width: u8, is_signed: bool, step: Value) -> Option<Steps> {
        let count = (width < 32 && step != 0).then(|| 1 << width)?;
        let least_field = if is_signed { -count / 2 } else { 0 };
        Some(Steps {
            step,
            least_field,
            most_field: least_field + count - 1,
            ..Steps::between(0, 0)
        })
    }

    /// Reads names such as `Imm1_16`, `IndexRange0_3`, `SImm7s8` and `UImm12Offset4`. A class that
    /// states no range takes whatever its field holds.
    pub(super) fn of_class(site: Site) -> Option<Steps> {
        let name = site.kind.match_name();
        let numbers = name.split(|it: char| !it.is_ascii_digit());
        let numbers: Vec<u16> = numbers.filter_map(|it| it.parse().ok()).collect();
        let is_signed = name.starts_with("SImm");
        match numbers[..] {
            [least, most] if name.contains('_') && least <= most => {
                Some(Steps::between(least.into(), most.into()))
            }
            [width, step] if name.contains("Offset") || name.contains('s') => {
                // `ldr` takes the offsets of `ldur` that it has no room for itself.
                let step = if name.contains("OffsetFB") { 1 } else { step };
                Steps::of_width(width.try_into().ok()?, is_signed, step.into())
            }
            [width] | [width, _] => Steps::of_width(width.try_into().ok()?, is_signed, 1),
            _ => Steps::of_width(site.width()?, false, 1),
        }
    }

    /// The step is the second argument of the printer, and the start the third.
    pub(super) fn rotation(site: Site) -> Option<Steps> {
        let (step, first) = site.print_arguments().split_once(',')?;
        let number = |text: &str| text.trim().parse::<u16>().ok().map(Value::from);
        Some(Steps {
            first: number(first)?,
            ..Steps::of_width(site.width()?, false, number(step)?)?
        })
    }

    /// The number of bits after a fixed point, which is up to the width of the register.
    pub(super) fn fraction_bits(site: Site) -> Option<Steps> {
        Some(Steps::between(1, 1 << site.width()?).counting_down())
    }

    /// The field holds how much less than the most the number is.
    pub(super) fn counting_down(self) -> Steps {
        Steps { first: self.at(self.most_field), step: -self.step, ..self }
    }

    /// For an alias that stands for a comparison with the next or the previous number.
    pub(super) fn standing_for(self, excess: Value) -> Steps {
        Steps { excess, ..self }
    }

    pub(super) fn styled(self, style: Style) -> Steps {
        Steps { style, ..self }
    }

    fn at(self, field: Value) -> Value {
        self.first + self.step * field
    }

    #[inline]
    fn field_of(self, value: Value) -> Option<Value> {
        let distance = value.checked_sub(self.first)?;
        let field = if self.step == 1 { distance } else { distance.checked_div(self.step)? };
        (field * self.step == distance && (self.least_field..=self.most_field).contains(&field))
            .then_some(field)
    }
}

impl Spelling for Steps {
    fn decode(&self, field: u64) -> Option<Value> {
        let field = field as Value;
        let is_negative = self.least_field < 0 && field > self.most_field;
        let field = if is_negative { field + 2 * self.least_field } else { field };
        (field <= self.most_field).then(|| self.at(field))
    }

    fn encode(&self, value: Value) -> u64 {
        self.field_of(value).unwrap_or(0) as u64
    }

    fn accepts(&self, value: Value) -> bool {
        self.field_of(value).is_some()
    }

    fn implied(&self) -> Option<Value> {
        (self.least_field == self.most_field).then_some(self.first)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        let (start, number) = (line.position(), value - self.excess);
        match self.style {
            Style::Hex if number != 0 => line.text("#").hex(number),
            Style::Bare => line.decimal(number),
            Style::Lane => line.text("[").decimal(number).text("]"),
            Style::Slices => line.decimal(number).text(":").decimal(number + self.step - 1),
            Style::ControlRegister => line.text("c").decimal(number),
            _ => line.text("#").decimal(number),
        };
        if self.style == Style::Distance {
            line.refer(
                start,
                if self.step == 4096 { Base::Aligned(12) } else { Base::Start },
                number,
            );
        }
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let number = match self.style {
            Style::Multiplier => cursor.require("#").and_then(|()| cursor.integer())?,
            Style::Lane => {
                cursor.require("[")?;
                cursor.integer().filter(|_| cursor.eat(b']'))?
            }
            Style::Slices => {
                let first = literal(cursor)?;
                cursor.require(":")?;
                literal(cursor).filter(|last| last.wrapping_sub(first) == self.step - 1)?;
                first
            }
            Style::ControlRegister => {
                cursor.attempt(|it| it.word().strip_prefix('c')?.parse().ok())?
            }
            Style::Bare if self.step > 1 => cursor.integer()?,
            _ => integer(cursor)?,
        };
        Some(number.wrapping_add(self.excess)).filter(|&value| self.accepts(value))
    }

    fn expectation(&self) -> String {
        let [one_end, other_end] =
            [self.least_field, self.most_field].map(|field| self.at(field) - self.excess);
        let range =
            format!("in the range [{}, {}]", one_end.min(other_end), one_end.max(other_end));
        let number = match (self.step.abs(), self.most_field - self.least_field) {
            (_, 0) => one_end.to_string(),
            (2.., 1) => format!("{one_end} or {other_end}"),
            (1, _) => format!("an integer {range}"),
            (step, _) => format!("a multiple of {step} {range}"),
        };
        match self.style {
            Style::Multiplier => format!("`#` and {number}"),
            Style::Distance => format!("a distance in bytes, which is {number}"),
            Style::Lane => format!("{number} in brackets"),
            Style::Slices => format!("`N:N+{}`, where N is {number}", self.step - 1),
            Style::ControlRegister => format!("`c` and {number}"),
            _ => number,
        }
    }
}

/// An expression, with or without `#`.
#[inline]
pub(super) fn integer(cursor: &mut Cursor) -> Option<Value> {
    cursor.eat(b'#');
    cursor.integer()
}

/// An expression that starts with a digit, which is all that some places take.
pub(super) fn literal(cursor: &mut Cursor) -> Option<Value> {
    cursor.peek().filter(u8::is_ascii_digit).and_then(|_| cursor.integer())
}

/// The low `width` bits of a number that is written with zeros or ones above them.
pub(super) fn truncated(value: Value, width: u32) -> Option<Value> {
    let above = value.checked_shr(width).unwrap_or(0);
    (above == 0 || above == -1).then(|| sign_extended(value, width))
}
