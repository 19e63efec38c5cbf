//! The bits of `Inst`, as they lie in the instruction's word.

use tdgrok_tablegen::{Bit, Record, Value};

use crate::target::Target;
use crate::word_bit::{Meaning, WordBit};

/// Fields hold no more bits than this.
const FIELD_WIDTH_LIMIT: i64 = u64::BITS as i64;
/// The size of an instruction is kept in a byte.
const SIZE_LIMIT: usize = u8::MAX as usize;

/// A whole number of bytes, the least significant bit first. Gives `None` if no bit is fixed.
pub(super) fn word_bits<'a>(
    record: Record<'a>,
    is_reversed: bool,
    target: &dyn Target,
) -> Option<Vec<WordBit<'a>>> {
    let mut bits = declared_bits(record).filter(|_| !record.flag("isPseudo"))?;
    if is_reversed {
        bits.reverse();
    }
    let declared_size = record.int("Size").filter(|&size| size > 0).map(|size| size as usize);
    let size = declared_size.unwrap_or(bits.len().div_ceil(8));

    // Some records stand for several instructions, or for none, without being marked as pseudos.
    let is_placeholder =
        size * 8 > bits.len() || bits.iter().all(|bit| bit.meaning == Meaning::Fixed(false));
    let is_hidden = record.flag("isCodeGenOnly") || record.flag("isAsmParserOnly");
    if size > SIZE_LIMIT || (is_placeholder && is_hidden) {
        return None;
    }
    bits.resize(size * 8, WordBit { meaning: Meaning::Ignored(false), source: None });
    let bits = target.reshape(bits, record)?;
    bits.iter().any(|bit| matches!(bit.meaning, Meaning::Fixed(_))).then_some(bits)
}

fn declared_bits(record: Record<'_>) -> Option<Vec<WordBit<'_>>> {
    let field = record.field("Inst")?;
    let Some(bits) = field.value().as_bits() else {
        let source = field.last_assignment().map(|(span, _)| (span, None));
        let meanings = variable_length_bits(field.value())?.into_iter();
        return Some(meanings.map(|meaning| WordBit { meaning, source }).collect());
    };
    let soft_fail = record.value("SoftFail").and_then(|it| it.as_bits()).unwrap_or_default();
    let sources = field.borrowed_bit_sources();
    let bits = bits.into_iter().zip(sources).enumerate().map(|(index, (bit, source))| {
        let meaning = match (meaning(bit), soft_fail.get(index)) {
            (Meaning::Fixed(value), Some(Bit::One)) => Meaning::Ignored(value),
            (meaning, _) => meaning,
        };
        WordBit { meaning, source }
    });
    Some(bits.collect())
}

fn meaning(bit: Bit<'_>) -> Meaning<'_> {
    match bit {
        Bit::Zero => Meaning::Fixed(false),
        Bit::One => Meaning::Fixed(true),
        Bit::Field { name, index } if i64::from(index) < FIELD_WIDTH_LIMIT => {
            Meaning::Field(name, index as u8)
        }
        _ => Meaning::Ignored(false),
    }
}

/// `(descend 0b0100, (operand "$dst", 3), (slice "$imm", 15, 0))`, and `ascend` for the reverse.
fn variable_length_bits(value: Value<'_>) -> Option<Vec<Meaning<'_>>> {
    let Some(dag) = value.as_dag() else {
        let lone_bit = || Some(vec![Meaning::Fixed(value.as_int()? != 0)]);
        return value
            .as_bits()
            .map(|bits| bits.into_iter().map(meaning).collect())
            .or_else(lone_bit);
    };
    let mut arguments: Vec<_> = dag.args().map(|(argument, _)| argument).collect();
    let number = |index: usize| {
        arguments.get(index)?.as_int().filter(|number| (0..=FIELD_WIDTH_LIMIT).contains(number))
    };
    let (low, end) = match dag.operator().as_record()?.name() {
        "operand" => (0, number(1)?),
        "slice" => (number(1)?.min(number(2)?), number(1)?.max(number(2)?) + 1),
        direction => {
            if direction == "descend" {
                arguments.reverse();
            }
            let parts = arguments.into_iter().map(variable_length_bits);
            return parts.collect::<Option<Vec<_>>>().map(|parts| parts.concat());
        }
    };
    let name = arguments.first()?.as_str()?.trim_start_matches('$');
    Some((low..end.min(FIELD_WIDTH_LIMIT)).map(|index| Meaning::Field(name, index as u8)).collect())
}
