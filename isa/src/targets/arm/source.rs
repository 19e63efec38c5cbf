//! The directives and relocation operators of ARM's sources, and the addresses that instructions name.

use super::cpu::{Cpu, THUMB_MODE};
use crate::machine::Machine;
use crate::model::{Instruction, is_named};
use crate::source_style::{Change, Effect, SourceStyle, known_changes, words};
use crate::syntax::{Base, Cursor, Parsed, Reference};
use crate::targets::extensions;

/// The extensions that a directive names otherwise than the records do.
const SYNONYMS: [(&str, &str); 7] = [
    ("fp", "vfp2sp fp-armv8"),
    ("simd", "neon"),
    ("fp16", "fullfp16"),
    ("idiv", "hwdiv hwdiv-arm"),
    ("sec", "trustzone"),
    ("virt", "virtualization"),
    ("crypto", "crypto neon fp-armv8"),
];

/// The features of each floating-point unit.
const UNITS: [(&str, &str); 23] = [
    ("none", ""),
    ("softvfp", ""),
    ("vfp", "+vfp2"),
    ("vfpv2", "+vfp2"),
    ("vfpv3", "+vfp3"),
    ("vfpv3-fp16", "+vfp3,+fp16"),
    ("vfpv3-d16", "+vfp3d16"),
    ("vfpv3-d16-fp16", "+vfp3d16,+fp16"),
    ("vfpv3xd", "+vfp3d16sp"),
    ("vfpv3xd-fp16", "+vfp3d16sp,+fp16"),
    ("vfpv4", "+vfp4"),
    ("vfpv4-d16", "+vfp4d16"),
    ("fpv4-sp-d16", "+vfp4d16sp"),
    ("fpv5-d16", "+fp-armv8d16"),
    ("fpv5-sp-d16", "+fp-armv8d16sp"),
    ("fp-armv8", "+fp-armv8"),
    ("fp-armv8-fullfp16-d16", "+fp-armv8d16,+fullfp16"),
    ("fp-armv8-fullfp16-sp-d16", "+fp-armv8d16sp,+fullfp16"),
    ("neon", "+neon"),
    ("neon-fp16", "+neon,+fp16"),
    ("neon-vfpv4", "+neon,+vfp4"),
    ("neon-fp-armv8", "+neon,+fp-armv8"),
    ("crypto-neon-fp-armv8", "+neon,+fp-armv8,+crypto"),
];

pub(super) const STYLE: SourceStyle = SourceStyle {
    directive,
    distance_forms: &["#{}", "[pc, #{}]"],
    bare_form,
    operators: &[
        (":lower16:", "movw*", "#{}"),
        (":upper16:", "movt*", "#{}"),
        (":lower16:|:upper16:|:lower0_7:|:lower8_15:|:upper0_7:|:upper8_15:", "mov*|add*", "{}"),
    ],
    reserved_words: "lsl|lsr|asr|ror|rrx|ip|fp|sl|sb|a1|a2|a3|a4|v1|v2|v3|v4|v5|v6|v7|v8",
    ..SourceStyle::DEFAULT
};

/// No relocation fills an address's brackets, or branches to the negative of a symbol.
fn bare_form(_: &Machine, before: &str, _: &str) -> Option<&'static str> {
    let mnemonic = before.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let is_branch = is_named("b*|cb*|le*|wls*", &mnemonic) && !mnemonic.starts_with("bic");
    let is_refused = before.contains('[') || is_branch && before.trim_end().ends_with('-');
    (!is_refused).then_some("{}")
}

fn directive(machine: &Machine, name: &str, arguments: &str) -> Option<Parsed<Effect>> {
    let (arguments, is_thumb) = (arguments.to_ascii_lowercase(), machine.has(THUMB_MODE));
    // A new CPU or architecture keeps the mode and the byte order.
    let fresh = |cpu: &str, added: &str| {
        let kept = [THUMB_MODE, "big-endian-instructions"].into_iter().filter(|it| machine.has(it));
        let features =
            kept.map(|it| format!("+{it}")).chain(known_changes(machine, added)).collect();
        Effect::Change(Change { cpu: Some(cpu.to_owned()), features, variant: None })
    };
    Some(Ok(match (name, arguments.as_str()) {
        (".thumb" | ".thumb_func", _) | (".code", "16") => {
            Effect::switching(machine, "+v4t,+thumb-mode")
        }
        (".arm", _) | (".code", "32") if machine.has("noarm") => {
            return Some(Err(format!("{} has only Thumb instructions", machine.title())));
        }
        (".arm", _) | (".code", "32") => Effect::switching(machine, "-thumb-mode"),
        (".syntax", "divided") => return Some(Err("only unified syntax is read".to_owned())),
        (".inst.n", _) => return Some(words(machine, &arguments, |_| 2)),
        (".inst.w", _) => return Some(words(machine, &arguments, |_| 4)),
        (".inst", _) => {
            return Some(words(
                machine,
                &arguments,
                |it| if is_thumb && it >> 16 == 0 { 2 } else { 4 },
            ));
        }
        (".cpu", cpu) => fresh(cpu, ""),
        (".arch", version) => {
            let plain = |name: &str| name.replace('-', "");
            let mut names =
                machine.isa().feature_names().filter(|it| it.starts_with("arm") || *it == "xscale");
            let Some(name) =
                names.find(|it| [plain(version), plain(version) + "a"].contains(&plain(it)))
            else {
                return Some(Err("there is no such architecture".to_owned()));
            };
            fresh("generic", &format!("+{name}"))
        }
        (".fpu", unit) => match UNITS.iter().find(|it| it.0 == unit) {
            Some((_, features)) => Effect::switching(machine, features),
            None => return Some(Err("there is no such floating-point unit".to_owned())),
        },
        (".arch_extension", list) => {
            let features = extensions::changes(machine, list, &SYNONYMS);
            return Some(
                features.map(|features| Effect::Change(Change { features, ..Change::default() })),
            );
        }
        _ => return None,
    }))
}

/// `pc` reads as two instructions ahead, and as a multiple of 4 where it is the base of data.
pub(super) fn reference(cpu: &Cpu, instruction: Instruction, text: &str) -> Option<Reference> {
    let ahead = if cpu.is_thumb { 4 } else { 8 };
    let of_data =
        |offset: i64| Reference { text: 0..0, base: Base::Aligned(2), offset: offset + ahead };
    if let Some((_, rest)) = text.split_once("[pc") {
        return Some(of_data(if rest.starts_with(']') {
            0
        } else {
            Cursor::new(rest.strip_prefix(", #")?).integer()?
        }));
    }
    let (before, digits) = text.rsplit_once('#')?;
    let number: i64 = digits.parse().ok()?;
    let kinds = instruction.operands().iter().map(|it| instruction.isa().operand_kind(it.kind));
    match text.get(..3)? {
        "adr" => Some(of_data(number)),
        "add" if before.ends_with(", pc, ") => Some(of_data(number)),
        "sub" if before.ends_with(", pc, ") => Some(of_data(-number)),
        mnemonic if { kinds }.any(|it| it.operand_type == "OPERAND_PCREL") => {
            let base = if mnemonic == "blx" { Base::Aligned(2) } else { Base::Start };
            Some(Reference { text: before.len()..text.len(), base, offset: number + ahead })
        }
        _ => None,
    }
}
