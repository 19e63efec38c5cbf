//! Finds encodings that every backend accepts, but that lose an operand or hide an instruction.
//!
//! What an operand holds is up to C++. Most targets say it in their names, as in `UImm5`,
//! `decodeSImmOperand<12>` and `getImmOpValueAsr1`, and only such plain names are judged.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::Records;

use crate::conventions::Conventions;
use crate::model::{Doubt, Field, Instruction, Isa, Operand, OperandKind, low_bits};
use crate::syntax::asm_string::operand_names;

/// Past this many instructions with the same bits, the rest are not paired.
const MOST_ALIKE: usize = 32;
/// The bits of an instruction that is expanded before anything encodes it.
const PLACEHOLDER: u128 = 0xffff_ffff;

/// What a name says of a number.
#[derive(Clone, Copy)]
struct Number {
    is_signed: bool,
    width: Option<u8>,
    /// How many of its low bits are always zero.
    zeros: u8,
}

/// They come in order of their instructions.
pub(super) fn doubts(isa: &Isa, records: &Records, conventions: Conventions) -> Vec<Doubt> {
    if conventions.caveat.is_some() {
        return Vec::new();
    }
    let mut doubts = Vec::new();
    let mut by_format = FxHashMap::default();
    let is_real = |it: &Instruction| {
        it.encoding().is_some_and(|it| !it.fields().is_empty() || it.bits() != PLACEHOLDER)
            && !it.is_codegen_only()
    };
    let real: Vec<Instruction> = isa.instructions().filter(is_real).collect();
    for &instruction in &real {
        let (misfits, unencoded) = &*by_format
            .entry(instruction.format())
            .or_insert_with(|| of_format(instruction, conventions));
        let is_written = |operand: &&&Operand| {
            operand_names(instruction.asm_string()).any(|it| it == operand.name)
        };
        let lost =
            unencoded.iter().filter(is_written).filter(|it| is_lost(records, instruction, it));
        let lost = lost.map(|operand| format!("no bit encodes the operand `${}`", operand.name));
        let doubt =
            |text: String| Doubt { instruction: instruction.id(), text, is_reported: false };
        let misfits = misfits.iter().filter(|_| instruction.post_encoder().is_empty());
        doubts.extend(misfits.cloned().chain(lost).map(doubt));
    }
    // A fault of a class is in all its instructions, and the newest of them tells of it.
    let mut told = FxHashSet::default();
    doubts.sort_by_cached_key(|it| {
        Reverse(records.get(isa.instruction(it.instruction).name()).map(|it| it.id()))
    });
    doubts.iter_mut().for_each(|doubt| doubt.is_reported = told.insert(doubt.text.clone()));
    // The disassembler of such a target knows in which order to try these namespaces.
    let is_ordered = |it: &Instruction| {
        let namespace = it.decoder_namespace();
        it.mode().is_some()
            || conventions.has_packets
            || !namespace.is_empty() && conventions.late_namespaces.contains(&namespace)
    };
    collisions(
        records,
        &Vec::from_iter(real.into_iter().filter(|it| !is_ordered(it))),
        &mut doubts,
    );
    doubts.sort_by_key(|doubt| doubt.instruction);
    doubts
}

/// How its operands misfit their fields, and those that could take several values but have no field.
fn of_format(
    instruction: Instruction<'_>,
    conventions: Conventions,
) -> (Vec<String>, Vec<&Operand>) {
    let (isa, operands) = (instruction.isa(), instruction.operands());
    let fields = instruction.encoding().map_or(&[][..], |encoding| encoding.fields());
    let (mut misfits, mut unencoded) = (Vec::new(), Vec::new());
    for (position, operand) in operands.iter().enumerate() {
        let kind = isa.operand_kind(operand.kind);
        let group = operand.tied_to.map_or(position, usize::from);
        let is_partner = |index: u8| {
            index as usize == group || operands[index as usize].tied_to == Some(group as u8)
        };
        match operand.field {
            _ if kind.register_class.is_some() && conventions.numbers_registers_in_code => {}
            // Old releases give a field that has no operand of its name the next free one.
            Some(field) if fields[usize::from(field)].name != operand.name => {}
            Some(field) => misfits.extend(misfit(isa, kind, &fields[usize::from(field)])),
            None if fields.iter().any(|field| field.operand.is_some_and(is_partner)) => {}
            None => {
                let members =
                    kind.register_class.map(|class| isa.register_class(class).members.len());
                let is_number = Number::of_parser(kind).is_some_and(|it| it.width > Some(0));
                unencoded.extend(
                    (members.map_or(is_number, |count| count > 1) && !kind.is_optional())
                        .then_some(operand),
                );
            }
        }
    }
    (misfits, unencoded)
}

/// C++ of the instruction's own may find the operand a place, or make it equal to another.
fn is_lost(records: &Records, instruction: Instruction, operand: &Operand) -> bool {
    instruction.isa().operand_kind(operand.kind).encoder_method.is_empty()
        && !instruction.is_parser_only()
        // Of a longer instruction, the model has only the first bits.
        && instruction.encoding().is_some_and(|it| it.size() <= size_of::<u128>())
        && instruction.post_encoder().is_empty()
        && !["DecoderMethod", "AsmMatchConverter"].iter().any(|field| has_code(records, instruction, field))
}

fn has_code(records: &Records, instruction: Instruction, field: &str) -> bool {
    records.get(instruction.name()).and_then(|it| it.string(field)).is_some_and(|it| !it.is_empty())
}

fn misfit(isa: &Isa, kind: &OperandKind, field: &Field) -> Option<String> {
    let (name, stored) = (&field.name, field.stored_bits());
    if let Some(class) = kind.register_class.filter(|_| kind.encoder_method.is_empty()) {
        let mut seen = FxHashMap::default();
        return isa.register_class(class).members.iter().map(|&it| isa.register(it)).find_map(
            |register| {
                let first = *seen.entry(u64::from(register.encoding) & stored).or_insert(register);
                (first.encoding != register.encoding).then(|| {
                    format!(
                        "`${name}` is wider than its field: `{}` and `{}` get the same bits",
                        first.name, register.name
                    )
                })
            },
        );
    }
    let (parser, class) = (Number::of_parser(kind)?, kind.match_name());
    let (decoder, encoder) = (&kind.decoder_method, &kind.encoder_method);
    let sign = |is_signed: bool| if is_signed { "signed" } else { "unsigned" };
    if let Some(decoded) = Number::of_decoder(decoder).filter(|it| it.is_signed != parser.is_signed)
    {
        let (parsed, decoded) = (sign(parser.is_signed), sign(decoded.is_signed));
        return Some(format!(
            "`${name}` is {parsed} for its parser, `{class}`, and {decoded} for its decoder, `{decoder}`"
        ));
    }
    let shift = match encoder.as_str() {
        "" | "getImmOpValue" => 0,
        _ => encoder
            .strip_prefix("getImmOpValueAsr")?
            .trim_matches(['N', '<', '>'])
            .parse::<u8>()
            .ok()?
            .min(63),
    };
    let width = parser.width?;
    let lost = low_bits(width) & !low_bits(parser.zeros.max(shift)) & !(stored << shift);
    let decoded_width =
        Number::of_decoder(decoder).and_then(|it| it.width).filter(|&it| it != width);
    match (lost, decoded_width) {
        (0, None) => None,
        (0, Some(other)) => Some(format!(
            "`${name}` has {width} bits for its parser, `{class}`, and {other} for its decoder, `{decoder}`"
        )),
        _ if shift > 0 && stored.trailing_zeros() > 0 => Some(format!(
            "`{encoder}` shifts `${name}` right already, and its field starts at bit {}, so bit {} of the number is lost",
            stored.trailing_zeros(),
            lost.trailing_zeros()
        )),
        _ => Some(format!(
            "`${name}` is wider than its field: its parser, `{class}`, takes {width} bits, and bit {} has no place",
            lost.ilog2()
        )),
    }
}

/// Instructions with the same bits in different decoder namespaces, which one CPU can have together.
fn collisions(records: &Records, real: &[Instruction], doubts: &mut Vec<Doubt>) {
    let bits = |it: &Instruction| it.encoding().map(|it| (it.size(), it.mask(), it.bits()));
    let mut decoded: Vec<_> =
        real.iter().filter(|it| it.is_decodable()).map(|it| (bits(it), *it)).collect();
    decoded.sort_unstable_by_key(|&(bits, instruction)| (bits, instruction.id()));
    let mut known = FxHashMap::default();
    for group in decoded.chunk_by(|left, right| left.0 == right.0) {
        let pairs = (1..group.len().min(MOST_ALIKE))
            .flat_map(|second| (0..second).map(move |first| [group[first].1, group[second].1]));
        // Records of one mnemonic are one instruction, written for different modes.
        for mut pair in pairs.filter(|[first, second]| {
            first.decoder_namespace() != second.decoder_namespace()
                && first.mnemonic() != second.mnemonic()
        }) {
            let key = pair.map(|it| (it.requirement(), it.mode()));
            let Some(cpu) = known.entry(key).or_insert_with(|| cpu_with_both(pair)) else {
                continue;
            };
            pair.sort_by_key(|it| records.get(it.name()).map(|record| record.id()));
            for (own, other, is_reported) in [(pair[1], pair[0], true), (pair[0], pair[1], false)] {
                let text = format!(
                    "the bits are also those of `{}`, in another decoder namespace, and {cpu} has both",
                    other.name()
                );
                doubts.push(Doubt { instruction: own.id(), text, is_reported });
            }
        }
    }
}

/// A CPU that has both. If no CPU has one of them yet, a CPU of the other may get its feature.
fn cpu_with_both<'a>(pair: [Instruction<'a>; 2]) -> Option<String> {
    let isa = pair[0].isa();
    let machines: Vec<_> =
        isa.cpus.iter().filter_map(|cpu| isa.processor(&cpu.name, "").ok()).collect();
    let has = |instruction: Instruction<'a>| {
        machines.iter().filter(move |it| instruction.is_on(&it.features))
    };
    if let Some(both) = has(pair[0]).find(|it| pair[1].is_on(&it.features)) {
        return Some(format!("`{}`", both.cpu));
    }
    let [old, new] = if has(pair[0]).next().is_some() { pair } else { [pair[1], pair[0]] };
    has(old).filter(|_| has(new).next().is_none()).find_map(|machine| {
        let changes =
            isa.changes_to_meet(new.predicates().map(|it| &it.condition), &machine.features)?;
        let extended = isa.processor(&machine.cpu, &changes.join(",")).ok()?;
        let is_added = matches!(&changes[..], [only] if only.starts_with('+'))
            && pair.iter().all(|it| it.is_on(&extended.features));
        is_added.then(|| format!("`{}` with `{}`", machine.cpu, changes.join(",")))
    })
}

impl Number {
    /// `SImm12` and `UImm7Lsb00NonZero`, but not `UImm5Plus1`, whose field holds another number.
    fn of_parser(kind: &OperandKind) -> Option<Number> {
        let (is_signed, rest) = sign_of(kind.match_name())?;
        let (digits, rest) =
            rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()));
        let rest = rest.strip_suffix("NonZero").unwrap_or(rest);
        let zeros = if rest.is_empty() {
            ""
        } else {
            rest.strip_prefix("Lsb").filter(|it| it.bytes().all(|it| it == b'0'))?
        };
        Some(Number {
            is_signed,
            width: digits.parse().ok().filter(|&it| it <= 64),
            zeros: zeros.len().min(64) as u8,
        })
    }

    fn of_decoder(method: &str) -> Option<Number> {
        let (is_signed, rest) = sign_of(method.strip_prefix("decode")?)?;
        let width = rest.split_once('<').and_then(|it| it.1.strip_suffix('>')?.parse().ok());
        Some(Number { is_signed, width, zeros: 0 })
    }
}

fn sign_of(name: &str) -> Option<(bool, &str)> {
    name.strip_prefix("SImm")
        .map(|rest| (true, rest))
        .or_else(|| Some((false, name.strip_prefix("UImm")?)))
}
