//! A statement to text.

use super::kind::{Kind, PerSource, SourceModifiers, modifier};
use super::plan::Part;
use super::role::Role;
use super::statement::Statement;
use super::tables::Tables;
use super::traits::Trait;
use super::value::Value;
use crate::syntax::Line;

/// Where the operands came from, which llvm-mc lets show in a few constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Bytes,
    Text,
}

pub(super) fn print(statement: &Statement, origin: Origin, tables: &Tables, out: &mut Line) {
    let printer = Printer { statement, origin, tables };
    out.text(&statement.opcode.mnemonic);
    for part in &statement.plan.parts {
        match *part {
            Part::Text(ref text) => _ = out.text(text),
            Part::Operand(index) => printer.operand(index, out),
        }
    }
}

struct Printer<'a> {
    statement: &'a Statement<'a>,
    origin: Origin,
    tables: &'a Tables,
}

impl Printer<'_> {
    fn operand(&self, index: usize, out: &mut Line) {
        let plan = self.statement.plan;
        let slot = &plan.slots[index];
        let value = self.statement.operands[index];
        let number = value.number();
        let start = out.position();
        match &*slot.kind {
            Kind::Source(_) => self.source(index, out),
            Kind::ExportSource(source) => {
                source.write(self.exported(index), false, &self.tables.gpu, out)
            }
            Kind::SourceModifiers(style) => {
                self.modified_source(*style, index, out);
                out.mark(index + 1, start);
            }
            Kind::Literal(number) => match value {
                Value::Constant(long) if value.is_long_literal() => {
                    number.write(long, false, &self.tables.gpu, out)
                }
                _ => _ = out.hex(value.literal().unwrap_or(0) as u32),
            },
            Kind::Switch(name) if number != 0 => _ = out.text(" ").text(name),
            Kind::Named(named) if number != 0 || named.is_always_printed => {
                out.text(" ").text(&named.key).text(":");
                if named.is_hex {
                    out.hex(number)
                } else {
                    out.decimal(number)
                };
            }
            Kind::Choice(choice) => {
                _ = out.text(choice.key).text(":").text(choice.name(number).unwrap_or_default())
            }
            Kind::PerSource(per_source) => self.per_source(*per_source, out),
            Kind::Symbolic(notation) => {
                (notation.write)(number, plan.operand_context(&self.tables.gpu), out)
            }
            Kind::Unknown => out.raw_field(&slot.name, number.into()),
            Kind::Switch(_) | Kind::Named(_) | Kind::Hidden => {}
        }
        out.mark(index, start);
    }

    fn source(&self, index: usize, out: &mut Line) {
        if let Some(Kind::Source(source)) =
            self.statement.plan.slots.get(index).map(|slot| &*slot.kind)
        {
            source.write(
                self.statement.operands[index],
                self.origin == Origin::Bytes,
                &self.tables.gpu,
                out,
            );
        }
    }

    fn modified_source(&self, style: SourceModifiers, index: usize, out: &mut Line) {
        let bits = self.statement.operands[index].number();
        let is_constant =
            matches!(self.statement.values().nth(index + 1), Some(Value::Constant(_)));
        let (before, after) = match (style, bits & modifier::NEG != 0, bits & modifier::ABS != 0) {
            (SourceModifiers::Float, true, true) => ("-|", "|"),
            (SourceModifiers::Float, false, true) => ("|", "|"),
            // `-1` would be another constant.
            (SourceModifiers::Float, true, false) if is_constant => ("neg(", ")"),
            (SourceModifiers::Float, true, false) => ("-", ""),
            (SourceModifiers::Integer, ..)
                if bits & modifier::sext(self.tables.gpu.release) != 0 =>
            {
                ("sext(", ")")
            }
            _ => ("", ""),
        };
        self.source(index + 1, out.text(before));
        out.text(after);
    }

    /// A compressed export shows each of its two registers twice.
    fn exported(&self, index: usize) -> Value {
        let statement = self.statement;
        match Role::EXPORTED.iter().position(|&role| statement.plan.index_of(role) == Some(index)) {
            Some(position) if statement.number(Role::Enabled) >> position & 1 != 0 => {
                statement.get(Role::EXPORTED[position >> (statement.number(Role::Compressed) & 1)])
            }
            _ => Value::Absent,
        }
    }

    fn per_source(&self, per_source: PerSource, out: &mut Line) {
        let statement = self.statement;
        let plan = statement.plan;
        let is_high = per_source == PerSource::OP_SEL_HI;
        let mut count = match plan.traits {
            _ if plan.traits.has(Trait::PermutesLanes) => 2,
            traits if traits.has(Trait::WaveMatrix) => 3,
            _ => plan.source_count(),
        };
        let mut bits = 0;
        for (position, &role) in Role::MODIFIERS[..count].iter().enumerate() {
            bits |= u32::from(statement.number(role) & per_source.bit != 0) << position;
        }
        if per_source == PerSource::OP_SEL
            && plan.traits.has(Trait::SelectsResultHalf)
            && (plan.has(Role::Result) || plan.has(Role::ScalarResult))
            && !plan.traits.has(Trait::PermutesLanes)
        {
            bits |=
                u32::from(statement.number(Role::Modifiers0) & modifier::HIGH_HALF_OF_RESULT != 0)
                    << count;
            count += 1;
        }
        let default = if is_high && plan.traits.has(Trait::Packed) { (1 << count) - 1 } else { 0 };
        if bits != default {
            out.text(" ").text(per_source.key).text(":[").packed_list(bits, 1, count).text("]");
        }
    }
}
