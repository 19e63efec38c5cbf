//! The operands of `cm.push` and `cm.pop`: `{ra, s0-s2}, -32`.

use super::xlen::xlen;
use crate::machine::Machine;
use crate::operands::{Registers, Spelling, Value, register_list};
use crate::syntax::{Cursor, Line};

/// The numbers of `ra` and of `s0` to `s11`. A list is always a start of this one.
const SAVED: [u64; 13] = [1, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27];
/// The field of `{ra}`. Each further register adds one, except that `s10` and `s11` go together.
const ONLY_RA: Value = 4;
const ALL: Value = 15;
const STACK_ALIGNMENT: Value = 16;

pub(super) struct RegisterList(pub(super) Registers);

/// The bytes that the list needs, and up to three more steps. The value is the extra bytes.
pub(super) struct StackAdjustment {
    register_size: usize,
    sign: Value,
}

fn register_count(list: Value) -> usize {
    if list == ALL { SAVED.len() } else { (list - ONLY_RA + 1).clamp(1, ALL - ONLY_RA) as usize }
}

impl RegisterList {
    /// Reads a register, and gives its position in `SAVED`.
    fn position(&self, cursor: &mut Cursor) -> Option<usize> {
        let number = self.0.encode(self.0.parse(cursor, &[])?);
        SAVED.iter().position(|&saved| saved == number)
    }
}

impl Spelling for RegisterList {
    fn decode(&self, field: u64) -> Option<Value> {
        Some(field as Value).filter(|&list| list >= ONLY_RA)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        match register_count(value) {
            1 => line.text("{ra}"),
            2 => line.text("{ra, s0}"),
            count => line.text("{ra, s0-s").decimal(count as i64 - 2).text("}"),
        };
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        let mut count = 0;
        register_list::parse_ranges(
            cursor,
            |cursor| self.position(cursor),
            |range| (*range.start() == count).then(|| count = range.end() + 1),
        )?;
        (ONLY_RA..=ALL).find(|&list| register_count(list) == count)
    }

    fn expectation(&self) -> String {
        "`{ra}`, `{ra, s0}` or `{ra, s0-sN}`, where N is not 10".to_owned()
    }
}

impl StackAdjustment {
    pub(super) fn new(machine: &Machine, sign: Value) -> StackAdjustment {
        StackAdjustment { register_size: usize::from(xlen(machine) / 8), sign }
    }

    /// The list is the first operand.
    fn base(&self, operands: &[Value]) -> Value {
        let bytes = operands.first().map_or(0, |&list| register_count(list) * self.register_size);
        bytes.next_multiple_of(STACK_ALIGNMENT as usize) as Value
    }
}

impl Spelling for StackAdjustment {
    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        line.decimal(self.sign * (self.base(others) + value));
    }

    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value> {
        let extra = cursor.integer()?.checked_mul(self.sign)?.checked_sub(self.base(others))?;
        (0..4).any(|steps| extra == steps * STACK_ALIGNMENT).then_some(extra)
    }

    fn expectation(&self) -> String {
        let sign = if self.sign < 0 { "negative" } else { "positive" };
        format!("{sign}: the list's size rounded up to 16, and then 0, 16, 32 or 48 more")
    }
}
