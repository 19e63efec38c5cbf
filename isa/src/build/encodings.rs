//! Sorts an instruction's bits into fixed ones and fields, and binds the fields to operands.

use tdgrok_tablegen::{Dialect, Record};

use super::builder::Builder;
use super::inst_bits::word_bits;
use super::operands::Operands;
use crate::model::{EncodingRow, Field, Layout, Origin, Run};
use crate::word_bit::{Meaning, WordBit};

/// The first release in which a field that names no operand is not given the next one by default.
const FIRST_WITHOUT_POSITIONAL_OPERANDS: u32 = 16;

/// How a target numbers bits and operands, as its `InstrInfo` says.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    /// Whether bit 0 is the most significant, as in PowerPC's manuals.
    is_reversed: bool,
    is_positional: bool,
    skips_named_operands: bool,
}

impl Numbering {
    pub(super) fn of(target: Record, dialect: Dialect) -> Numbering {
        let flag = |name| target.record("InstructionSet").is_some_and(|info| info.flag(name));
        Numbering {
            is_reversed: flag("isLittleEndianEncoding"),
            is_positional: dialect.version() < FIRST_WITHOUT_POSITIONAL_OPERANDS
                || flag("useDeprecatedPositionallyEncodedOperands"),
            skips_named_operands: flag("noNamedPositionallyEncodedOperands"),
        }
    }
}

impl Builder<'_> {
    pub(super) fn encoding(
        &mut self,
        record: Record,
        operands: &mut Operands,
        numbering: Numbering,
        change: impl FnOnce(&mut [WordBit]),
    ) -> Option<EncodingRow> {
        let mut bits = word_bits(record, numbering.is_reversed, self.target)?;
        change(&mut bits);
        let size = (bits.len() / 8) as u8;
        let bits = &bits[..bits.len().min(u128::BITS as usize)];

        let mut fields = fields(record, bits);
        bind_by_name(&mut fields, operands);
        if numbering.is_positional {
            bind_by_position(&mut fields, operands, record, numbering);
        }
        for (index, field) in fields.iter().enumerate().filter(|(_, field)| field.part.is_none()) {
            if let Some(operand) = field.operand {
                operands.list[usize::from(operand)].field.get_or_insert(index as u8);
            }
        }

        let mask_of = |test: fn(Meaning) -> bool| {
            bits.iter().rev().fold(0, |mask, bit| mask << 1 | u128::from(test(bit.meaning)))
        };
        let unbound = fields.iter().filter(|field| field.operand.is_none());
        let ignored = unbound
            .fold(mask_of(|it| matches!(it, Meaning::Ignored(_))), |mask, it| mask | it.mask());
        let mask = mask_of(|meaning| matches!(meaning, Meaning::Fixed(_)));
        let origins = self.origins_of(record, bits);
        Some(EncodingRow {
            blank: mask_of(|meaning| {
                matches!(meaning, Meaning::Fixed(true) | Meaning::Ignored(true))
            }),
            layout: self.layouts.intern(&Layout { size, mask, ignored, fields }),
            origins: self.origins.intern(&origins),
        })
    }

    fn origins_of(&mut self, record: Record, bits: &[WordBit]) -> Vec<Origin> {
        let mut origins = Vec::new();
        let mut word_low = 0;
        for run in bits.chunk_by(|bit, next| bit.source == next.source) {
            let (span, name) = run[0].source.unwrap_or((record.span(), None));
            let place = self.source.records.place(span);
            origins.push(Origin {
                word_low: word_low as u8,
                path: self.strings.intern(place.path),
                line: place.line,
                column: place.column,
                name: name.map(|name| self.strings.intern(name)),
            });
            word_low += run.len();
        }
        origins
    }
}

fn fields(record: Record, bits: &[WordBit]) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for (bit, position) in bits.iter().zip(0u8..) {
        let Meaning::Field(name, index) = bit.meaning else { continue };
        let known = fields.iter().position(|field| field.name == name).unwrap_or_else(|| {
            let declared = record.field(name).and_then(|field| field.width());
            let width = declared.map_or(1, |width| width.min(u64::BITS) as u8);
            let (name, runs) = (name.to_owned(), Default::default());
            fields.push(Field { name, width, operand: None, part: None, runs });
            fields.len() - 1
        });
        let field = &mut fields[known];
        field.width = field.width.max(index + 1);
        match field.runs.last_mut() {
            Some(run)
                if (run.word_low + run.length, run.field_low + run.length) == (position, index) =>
            {
                run.length += 1;
            }
            _ => field.runs.push(Run { word_low: position, field_low: index, length: 1 }),
        }
    }
    fields
}

fn bind_by_name(fields: &mut [Field], operands: &Operands) {
    for field in fields {
        let as_part = || {
            operands.part_names.iter().enumerate().find_map(|(operand, names)| {
                Some((operand, Some(names.iter().position(|name| *name == field.name)? as u8)))
            })
        };
        let whole = operands.position(&field.name).map(|operand| (operand, None));
        if let Some((operand, part)) = whole.or_else(as_part) {
            (field.operand, field.part) = (Some(operand as u8), part);
        }
    }
}

/// Gives the unbound fields, in the order of their declarations, one operand or part each.
fn bind_by_position(
    fields: &mut [Field],
    operands: &Operands,
    record: Record,
    numbering: Numbering,
) {
    let disabled = record.string("DisableEncoding").unwrap_or_default();
    let is_named = |index: usize| fields.iter().any(|field| field.operand == Some(index as u8));
    let mut free = Vec::new();
    for (index, operand) in operands.list.iter().enumerate() {
        let is_disabled = disabled.split([',', ' ', '$']).any(|name| name == operand.name);
        if is_disabled || (numbering.skips_named_operands && is_named(index)) {
            continue;
        }
        let count = operands.part_names[index].len();
        free.extend((0..count.max(1)).map(|part| (index as u8, (count > 1).then_some(part as u8))));
    }
    let mut free = free.into_iter();
    for declared in record.fields() {
        let unbound =
            fields.iter_mut().find(|it| it.name == declared.name() && it.operand.is_none());
        if let Some(field) = unbound {
            (field.operand, field.part) = free.next().map_or((None, None), |it| (Some(it.0), it.1));
        }
    }
}
