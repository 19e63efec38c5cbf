//! What the encoder's and the disassembler's backends refuse.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Bit, Record};

use super::{Mistakes, Subject, title};
use crate::model::{Encoding, Instruction};
use crate::target::Target;

const EMITTER: &str = "-gen-emitter";
const DISASSEMBLER: &str = "-gen-disassembler";
/// The first release whose disassembler compares `Size` with `Inst`.
const FIRST_TO_CHECK_SIZES: u32 = 22;

/// What a disassembler tells an instruction by.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    /// The decoder namespace, the size, and the mask and values of the fixed bits.
    Bits(&'a str, usize, u128, u128),
    Fields(Vec<i64>),
}

pub(super) fn check(
    target: &dyn Target,
    subject: &Subject,
    instructions: &[(Instruction, Record)],
    mistakes: &mut Mistakes,
) {
    let mut first_with = FxHashMap::<Identity, Record>::default();
    for &(instruction, record) in instructions {
        // Such a record has other bits in each hardware mode.
        let has_modes = || record.record("EncodingInfos").is_some();
        let encoding = instruction.encoding().filter(|_| !has_modes());
        if let Some(encoding) = encoding {
            unbound_fields(instruction, encoding, record, mistakes);
        }
        let decoded =
            encoding.filter(|_| instruction.is_decodable() && record.int("Size") != Some(0));
        decoded.inspect(|_| size(subject, record, mistakes));
        let by_bits = decoded.map(|it| {
            Identity::Bits(instruction.decoder_namespace(), it.size(), it.mask(), it.bits())
        });
        let Some(identity) = by_bits.or_else(|| target.decoding_key(record).map(Identity::Fields))
        else {
            continue;
        };
        match first_with.entry(identity) {
            Entry::Vacant(free) => _ = free.insert(record),
            Entry::Occupied(taken) => {
                // The one that was written later is likelier the new one.
                let mut pair = [*taken.get(), record];
                pair.sort_by_key(|record| record.id());
                same_bits(pair, mistakes);
            }
        }
    }
}

fn same_bits([earlier, later]: [Record; 2], mistakes: &mut Mistakes) {
    let message = format!(
        "{} has the same bits as {}, so no disassembler can tell them apart",
        title(later),
        title(earlier)
    );
    if let Some(mistake) = mistakes.add(later, DISASSEMBLER, message) {
        mistake.hint = Some("change a fixed bit, give one of them its own `DecoderNamespace`, or set `isAsmParserOnly` on it".to_owned());
        let place = earlier.origin_spans().last().unwrap_or(earlier.span());
        mistake.related.insert(0, (place, format!("{} is made here", title(earlier))));
    }
}

fn unbound_fields(
    instruction: Instruction,
    encoding: Encoding,
    record: Record,
    mistakes: &mut Mistakes,
) {
    for field in encoding.fields().iter().filter(|field| field.operand.is_none()) {
        // The emitter passes over what is declared with `field`.
        if record.field(&field.name).is_some_and(|declared| !declared.is_nonconcrete()) {
            let message = format!(
                "`Inst` of {} has bits of `{}`, which is no operand and has no value",
                title(record),
                field.name
            );
            mistakes.add_unknown(
                record,
                EMITTER,
                message,
                instruction.operands().iter().map(|it| it.name.as_str()),
            );
        }
    }
}

fn size(subject: &Subject, record: Record, mistakes: &mut Mistakes) {
    let Some((inst, bytes)) = record.field("Inst").zip(record.int("Size")) else { return };
    let Some(width) = inst.width().map(i64::from).filter(|&width| width != bytes * 8) else {
        return;
    };
    let is_used = |bit: &Bit| !matches!(bit, Bit::Zero | Bit::Unset);
    let used = inst.value().as_bits().and_then(|bits| bits.iter().rposition(is_used));
    let cause = match used {
        _ if width < bytes * 8 => format!("`Inst` has only {width} bits"),
        Some(highest) if highest as i64 >= bytes * 8 => format!("`Inst` uses bit {highest}"),
        _ => return,
    };
    let message = format!("`Size` of {} is {bytes} bytes, but {cause}", title(record));
    if let Some(mistake) = mistakes.add(record, DISASSEMBLER, message)
        && subject.records.dialect().version() < FIRST_TO_CHECK_SIZES
    {
        mistake.hint = Some(format!(
            "llvm-tblgen refuses this from release {FIRST_TO_CHECK_SIZES} on; before it, the bytes are wrong"
        ));
    }
}
