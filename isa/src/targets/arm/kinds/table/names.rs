//! The rows for operands that are names.

use super::{Chosen, Site, boxed};
use crate::targets::arm::kinds::system::{
    Barrier, CoprocessorOption, Interrupts, Keywords, Numbered, SpecialRegister, StatusFields,
};
use crate::targets::arm::mnemonic::{ALWAYS, CONDITION_SYNONYMS, CONDITIONS};

/// The last four are the names of older manuals.
#[rustfmt::skip]
const BARRIERS: [(&str, u32); 16] = [
    ("sy", 15), ("st", 14), ("ld", 13), ("ish", 11), ("ishst", 10), ("ishld", 9),
    ("nsh", 7), ("nshst", 6), ("nshld", 5), ("osh", 3), ("oshst", 2), ("oshld", 1),
    ("sh", 11), ("shst", 10), ("un", 7), ("unst", 6),
];

pub(super) fn name(site: Site) -> Chosen {
    let cpu = site.cpu;
    let conditions = |count| CONDITIONS.into_iter().zip(0..count).chain(CONDITION_SYNONYMS);
    let compared = |words: &[(&str, u32)]| {
        boxed(Keywords::new(words.iter().map(|&(word, field)| (word, field & site.stored))))
    };
    let comparisons = [("eq", 0), ("ne", 1), ("ge", 4), ("lt", 5), ("gt", 6), ("le", 7)];
    match site.record.match_name() {
        // A decoder shows the last condition as the one before it.
        "ITCondCode" => boxed(Keywords::new(conditions(ALWAYS + 1).chain([("al", 15)]))),
        "CondCodeNoAL" => boxed(Keywords::new(conditions(ALWAYS))),
        "CondCodeNoALInv" => {
            boxed(Keywords::new(conditions(ALWAYS).map(|(word, it)| (word, it ^ 1))))
        }
        "CondCodeRestrictedFP" => compared(&comparisons),
        "CondCodeRestrictedI" => compared(&comparisons[..2]),
        "CondCodeRestrictedS" => compared(&comparisons[2..]),
        "CondCodeRestrictedU" => compared(&[("cs", 0), ("hi", 1), ("hs", 0)]),
        "SetEndImm" => boxed(Keywords::new([("le", 0), ("be", 1)])),
        "TraceSyncBarrierOpt" => boxed(Keywords::new([("csync", 0)])),
        "InstSyncBarrierOpt" => boxed(Barrier(Keywords::new([("sy", 15)]))),
        "MemBarrierOpt" => {
            let of_loads = |field: u32| field & 3 == 1;
            boxed(Barrier(Keywords::new(
                BARRIERS.into_iter().filter(|it| cpu.has_v8 || !of_loads(it.1)),
            )))
        }
        "BankedReg" => {
            let registers = cpu.data.banked_registers.iter();
            boxed(Keywords(
                registers.map(|(name, it)| (name.replace("spsr", "SPSR"), *it)).collect(),
            ))
        }
        "MSRMask" if cpu.is_m_profile => boxed(SpecialRegister::new(cpu, site.stored > 0xff)),
        "MSRMask" => boxed(StatusFields),
        "ProcIFlags" => boxed(Interrupts),
        "CoprocOption" => boxed(CoprocessorOption),
        "CoprocReg" => boxed(Numbered { letter: "c", readable: 0xffff, decodable: 0xffff }),
        "CoprocNum" => boxed(coprocessors(site)),
        _ => None,
    }
}

/// Later architectures take the numbers of more and more coprocessors for their own instructions.
fn coprocessors(site: Site) -> Numbered {
    const FLOATING_POINT: u32 = 0b11 << 10;
    let Site { cpu, stem, .. } = site;
    let custom = if cpu.is_thumb { cpu.custom_coprocessors } else { 0 };
    if site.instruction.decoder_namespace().ends_with("CDE") {
        return Numbered { letter: "p", readable: custom, decodable: custom };
    }
    let of_a_profile = if cpu.has_v8 { 0b11 << 14 } else { 0xffff };
    let of_m_profile = if cpu.has_v8_1m { !(0b11 << 8 | 0b11 << 14) } else { 0xffff };
    let readable = of_a_profile & of_m_profile & !custom;
    let is_transfer = stem.starts_with("ldc") || stem.starts_with("stc");
    let has_option = site.instruction.operands().iter().any(|operand| operand.name == "option");
    let decodable = match stem {
        _ if is_transfer && cpu.has_v8 => 1 << 14,
        "ldc2l" | "stc2l" if has_option => !custom,
        "ldc2" | "stc2" if has_option && !cpu.is_thumb => 0xffff,
        "mcrr2" | "mrrc2" if !cpu.is_thumb => !FLOATING_POINT,
        _ => readable & !FLOATING_POINT,
    };
    Numbered { letter: "p", readable, decodable }
}
