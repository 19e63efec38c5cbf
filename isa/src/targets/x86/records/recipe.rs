//! The fields of `X86Inst` that decide an instruction's bytes, but for its opcode and operands.

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::{Record, Value};

use crate::targets::x86::operation::Extension;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub(crate) scheme: Scheme,
    pub(crate) map: Map,
    pub(crate) prefix: Prefix,
    pub(crate) mod_rm: ModRm,
    pub(crate) addend: Addend,
    /// The widths that the prefixes 66 and 67 must bring about. They are 0 if any will do.
    pub(crate) operand_bits: u8,
    pub(crate) address_bits: u8,
    /// The bit W of REX, VEX or EVEX.
    pub(crate) is_wide: bool,
    pub(crate) ignores_width: bool,
    /// The vector has 128 bits, shifted left by this much.
    pub(crate) length: u8,
    pub(crate) ignores_length: bool,
    pub(crate) is_masked: bool,
    pub(crate) is_zeroing: bool,
    /// EVEX.b, which means a broadcast, a rounding, or APX's new destination.
    pub(crate) has_b: bool,
    /// EVEX.NF, by which an instruction of APX leaves the flags alone.
    pub(crate) has_nf: bool,
    /// EVEX.U is clear, which once meant a rounding of 256 bits.
    pub(crate) has_u: bool,
    /// EVEX multiplies a displacement of one byte by this.
    pub(crate) displacement_scale: u8,
    pub(crate) has_lock: bool,
    pub(crate) has_rep: bool,
    pub(crate) has_no_track: bool,
    /// Whether its text must name its extension, or its bytes must have REX2.
    pub(crate) is_explicit: bool,
    pub(crate) is_commutable: bool,
    pub(crate) is_decodable: bool,
    /// Whether its predicates ask for 64-bit mode, or for another. The disassembler goes by this.
    pub(crate) is_64: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Scheme {
    Legacy,
    Vex,
    Xop,
    Evex,
}

/// An opcode map, by the number that VEX, XOP and EVEX give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Map(pub(crate) u8);

/// The prefix that is part of the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Prefix {
    /// Any of the three may come first, and keeps its usual meaning.
    Free,
    /// With one of the three it would be another instruction.
    Forbidden,
    P66,
    F3,
    F2,
}

/// What the ModRM byte holds, besides operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ModRm {
    Absent,
    /// `mod` is 3. Of the other bits, those in `mask` tell it from other instructions.
    Register {
        bits: u8,
        mask: u8,
    },
    /// `mod` is not 3.
    Memory {
        bits: u8,
        mask: u8,
    },
}

/// What is added to the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Addend {
    Nothing,
    Register,
    Condition,
}

impl Recipe {
    /// Gives `None` for a pseudo instruction, and for a form or a map that we do not know.
    pub(crate) fn of(record: Record) -> Option<Recipe> {
        let form = record.record("Form").map(Record::name).filter(|&form| form != "Pseudo")?;
        let choice = |field| record.record(field).map_or("", Record::name);
        let bits = |field| choice(field).strip_prefix(field).and_then(|it| it.parse().ok());
        let scheme = match choice("OpEnc") {
            "EncVEX" => Scheme::Vex,
            "EncXOP" => Scheme::Xop,
            "EncEVEX" => Scheme::Evex,
            _ => Scheme::Legacy,
        };
        let has_b = record.flag("hasEVEX_B");
        // The bits of the length then hold the rounding.
        let rounds = has_b && matches!(form, "MRMDestReg" | "MRMSrcReg");
        let scale = record.int("CD8_Scale").filter(|_| scheme == Scheme::Evex);
        Some(Recipe {
            scheme,
            map: Map::named(choice("OpMap"))?,
            prefix: match choice("OpPrefix") {
                "PD" => Prefix::P66,
                "XS" => Prefix::F3,
                "XD" => Prefix::F2,
                "PS" => Prefix::Forbidden,
                _ => Prefix::Free,
            },
            mod_rm: ModRm::of_form(form)?,
            addend: match form {
                "AddRegFrm" => Addend::Register,
                _ if form.contains("CC") && !form.starts_with("MRM_") => Addend::Condition,
                _ => Addend::Nothing,
            },
            operand_bits: bits("OpSize").unwrap_or(0),
            address_bits: bits("AdSize").unwrap_or(0),
            is_wide: ["hasREX_W", "hasREX_WPrefix", "HasVEX_W"].iter().any(|it| record.flag(it)),
            ignores_width: record.flag("IgnoresW") || record.flag("IgnoresVEX_W"),
            length: if record.flag("hasEVEX_L2") { 2 } else { record.flag("hasVEX_L").into() },
            ignores_length: record.flag("ignoresVEX_L") || rounds,
            is_masked: record.flag("hasEVEX_K"),
            is_zeroing: record.flag("hasEVEX_Z"),
            has_b,
            has_nf: record.flag("hasEVEX_NF"),
            has_u: record.flag("hasEVEX_U"),
            displacement_scale: scale.unwrap_or(0).clamp(1, 64) as u8,
            has_lock: record.flag("hasLockPrefix"),
            has_rep: record.flag("hasREPPrefix"),
            has_no_track: record.flag("hasNoTrackPrefix"),
            is_explicit: choice("explicitOpPrefix").starts_with("Explicit")
                || record.flag("ExplicitVEXPrefix"),
            is_commutable: record.flag("isCommutable"),
            is_decodable: (!record.flag("isCodeGenOnly") || record.flag("ForceDisassemble"))
                && !record.flag("isAsmParserOnly"),
            is_64: record.list("Predicates").filter_map(Value::as_record).find_map(asks_for_64),
        })
    }

    /// The length as the prefix holds it, unless a rounding takes its place.
    pub(crate) fn stored_length(&self) -> u8 {
        if self.has_b && !self.mod_rm.is_memory() { 0 } else { self.length }
    }

    pub(crate) fn needs_rex2(&self) -> bool {
        self.is_explicit && self.scheme == Scheme::Legacy
    }

    /// Whether NF is part of what it does, and is not written as `{nf}`.
    pub(crate) fn hides_nf(&self) -> bool {
        self.addend == Addend::Condition && self.map == Map::PROMOTED
    }
}

impl Scheme {
    pub(crate) fn of(extension: Option<Extension>) -> Scheme {
        match extension {
            None | Some(Extension::Rex | Extension::Rex2) => Scheme::Legacy,
            Some(Extension::Vex2 | Extension::Vex3) => Scheme::Vex,
            Some(Extension::Xop) => Scheme::Xop,
            Some(Extension::Evex) => Scheme::Evex,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Scheme::Legacy => "legacy",
            Scheme::Vex => "VEX",
            Scheme::Xop => "XOP",
            Scheme::Evex => "EVEX",
        }
    }
}

impl Map {
    pub(crate) const ONE_BYTE: Map = Map(0);
    pub(crate) const OF: Map = Map(1);
    pub(crate) const OF38: Map = Map(2);
    pub(crate) const OF3A: Map = Map(3);
    /// APX's versions of the legacy instructions.
    pub(crate) const PROMOTED: Map = Map(4);
    /// No prefix can name this map, so its number is ours. Its opcode follows the operands.
    pub(crate) const THREE_D_NOW: Map = Map(32);

    fn named(name: &str) -> Option<Map> {
        let number = || name.strip_prefix("T_MAP").or(name.strip_prefix("XOP"));
        Some(match name {
            "OB" | "" => Map::ONE_BYTE,
            "TB" => Map::OF,
            "T8" => Map::OF38,
            "TA" => Map::OF3A,
            "ThreeDNow" => Map::THREE_D_NOW,
            _ => Map(u8::from_str_radix(number()?, 16).ok().filter(|&it| it < 32)?),
        })
    }

    /// The bytes that select it in an instruction with no VEX, XOP or EVEX.
    pub(crate) fn escape(self) -> &'static [u8] {
        match self {
            Map::OF => &[0x0f],
            Map::OF38 => &[0x0f, 0x38],
            Map::OF3A => &[0x0f, 0x3a],
            Map::THREE_D_NOW => &[0x0f, 0x0f],
            _ => &[],
        }
    }
}

impl Prefix {
    /// They are in the order of the field `pp` of VEX, XOP and EVEX.
    pub(crate) const BY_PP: [Prefix; 4] = [Prefix::Forbidden, Prefix::P66, Prefix::F3, Prefix::F2];

    pub(crate) fn pp(self) -> u8 {
        Prefix::BY_PP.iter().position(|&it| it == self).unwrap_or(0) as u8
    }

    pub(crate) fn byte(self) -> Option<u8> {
        match self {
            Prefix::P66 => Some(0x66),
            Prefix::F3 => Some(0xf3),
            Prefix::F2 => Some(0xf2),
            Prefix::Free | Prefix::Forbidden => None,
        }
    }
}

impl ModRm {
    /// The bits of its fields `reg` and `rm`.
    pub(crate) const REG: u8 = 0b111_000;
    pub(crate) const RM: u8 = 0b000_111;

    /// A form's name says it all: `MRM_F8`, `MRM3r`, `MRMXm`, `MRMSrcReg`.
    fn of_form(form: &str) -> Option<ModRm> {
        let Some(rest) = form.strip_prefix("MRM") else { return Some(ModRm::Absent) };
        let (bits, mask) = match rest.as_bytes() {
            [b'_', ..] => (u8::from_str_radix(&rest[1..], 16).ok()? & 0x3f, ModRm::REG | ModRm::RM),
            [digit @ b'0'..=b'7', ..] => ((digit - b'0') << 3, ModRm::REG),
            b"r0" => (0, ModRm::RM),
            _ => (0, 0),
        };
        Some(match rest.contains("Mem") || rest.as_bytes().get(1) == Some(&b'm') {
            true => ModRm::Memory { bits, mask },
            false => ModRm::Register { bits, mask },
        })
    }

    pub(crate) fn is_memory(self) -> bool {
        matches!(self, ModRm::Memory { .. })
    }

    /// The bits of `reg` and `rm` that are not an operand's, and which of them are checked.
    pub(crate) fn fixed(self) -> (u8, u8) {
        match self {
            ModRm::Absent => (0, 0),
            ModRm::Register { bits, mask } | ModRm::Memory { bits, mask } => (bits, mask),
        }
    }

    #[inline]
    pub(crate) fn accepts(self, byte: Option<u8>) -> bool {
        match (self, byte) {
            (ModRm::Absent, _) => true,
            (_, None) => false,
            (ModRm::Register { bits, mask } | ModRm::Memory { bits, mask }, Some(byte)) => {
                (byte & mask == bits) & ((byte < 0xc0) == self.is_memory())
            }
        }
    }
}

impl Addend {
    /// How many opcodes the instruction takes.
    pub(crate) fn count(self) -> u8 {
        match self {
            Addend::Nothing => 1,
            Addend::Register => 8,
            Addend::Condition => 16,
        }
    }
}

fn asks_for_64(predicate: Record) -> Option<bool> {
    let answers = [("In64Bit", true), ("Not64Bit", false), ("In32Bit", false)];
    answers.into_iter().find(|(start, _)| predicate.name().starts_with(start)).map(|it| it.1)
}
