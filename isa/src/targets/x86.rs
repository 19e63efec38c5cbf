//! X86 has no `Inst`: C++ puts its bytes together from an opcode, a map, a prefix and a form.

use std::ops::RangeInclusive;

use tdgrok_tablegen::Record;

use crate::manual_style::{self, Fact, ManualStyle};
use crate::model::{Condition, FeatureId, Instruction, Isa, Predicate};
use crate::syntax::asm_string;
use crate::target::Target;

/// Which alternative of `{att|intel}` is Intel's.
const INTEL: usize = 1;
const ONE_BYTE_MAP: &str = "one byte";

pub(super) struct X86;

/// The fields of `X86Inst` that decide an instruction's bytes.
#[derive(Clone, Copy)]
struct EncodingFields<'a> {
    record: Record<'a>,
    opcode: u8,
    form: &'a str,
}

impl Target for X86 {
    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for X86 {
    /// Intel's, which has no suffix for the operands' size.
    fn mnemonic(&self, asm_string: &str) -> Option<String> {
        manual_style::mnemonic(&asm_string::variant(asm_string, INTEL))
    }

    fn syntax(&self, asm_string: &str) -> String {
        manual_style::syntax(&asm_string::variant(asm_string, INTEL))
    }

    /// The assembler takes every instruction on every CPU, so only the compiler's tests tell what a
    /// CPU has. Those that rule a feature out only prefer a newer instruction, and do not count.
    fn predicate(&self, predicate: Record, isa: &Isa) -> Option<Predicate> {
        let name = predicate.readable();
        if predicate.flag("AssemblerMatcherPredicate") {
            let description = predicate.string("PredicateName")?.to_owned();
            return Some(Predicate { name, description, condition: Condition::All(Vec::new()) });
        }
        let code = predicate.string("CondString")?.replace(' ', "");
        let has = |test: &str| {
            let name = test.strip_prefix("Subtarget->has")?.strip_suffix("()")?;
            feature_of_method(name, isa).map(Condition::Has)
        };
        let condition = if code.contains("||") {
            Condition::Any(code.split("||").map(has).collect::<Option<_>>()?)
        } else {
            let features: Vec<Condition> = code.split("&&").filter_map(has).collect();
            Some(features).filter(|features| !features.is_empty()).map(Condition::All)?
        };
        Some(Predicate { name, description: String::new(), condition })
    }

    fn headline(&self, instruction: Record) -> Option<String> {
        EncodingFields::of(instruction).map(EncodingFields::notation)
    }

    fn facts(&self, instruction: Record) -> Vec<Fact> {
        let Some(fields) = EncodingFields::of(instruction) else { return Vec::new() };
        let named = |meaning: &str, field| format!("{meaning} ({})", fields.choice(field));
        let prefix = Some(fields.prefix()).filter(|it| !it.is_empty()).unwrap_or("none");
        let facts = [
            Fact::new(
                "AT&T syntax",
                manual_style::syntax(instruction.string("AsmString").unwrap_or("")),
            ),
            Fact::new("Opcode", format!("0x{:02X}", fields.opcode)),
            Fact::new("Map", named(fields.map(), "OpMap")),
            Fact::new("Prefix", named(prefix, "OpPrefix")),
            Fact::new("Form", fields.form),
            Fact::new("Encoding", fields.scheme().unwrap_or("legacy")),
        ];
        facts.into_iter().flatten().collect()
    }

    fn format(&self, _: Instruction, record: Record) -> Option<String> {
        let fields = EncodingFields::of(record)?;
        Some(fields.scheme().map_or(fields.map().into(), |it| format!("{it} {}", fields.map())))
    }

    /// Some forms add a register or a condition to the opcode.
    fn opcode_bytes(&self, instruction: Record) -> Option<RangeInclusive<u8>> {
        let fields = EncodingFields::of(instruction)?;
        let more = match fields.addend() {
            "+r" => 7,
            "+cc" => 15,
            _ => 0,
        };
        Some(fields.opcode..=fields.opcode.saturating_add(more))
    }

    fn escape(&self, format: &str, byte: u8) -> Option<&'static str> {
        match (format, byte) {
            (ONE_BYTE_MAP, 0x0f) => Some("0F"),
            (ONE_BYTE_MAP, 0x26 | 0x2e | 0x36 | 0x3e | 0x40..=0x4f | 0x64..=0x67) => Some("prefix"),
            (ONE_BYTE_MAP, 0xf0 | 0xf2 | 0xf3) => Some("prefix"),
            ("0F", 0x0f) => Some("0F0F"),
            ("0F", 0x38) => Some("0F38"),
            ("0F", 0x3a) => Some("0F3A"),
            _ => None,
        }
    }
}

impl<'a> EncodingFields<'a> {
    fn of(record: Record<'a>) -> Option<Self> {
        let form = record.record("Form")?.name();
        (form != "Pseudo").then_some(EncodingFields {
            record,
            opcode: record.int("Opcode")? as u8,
            form,
        })
    }

    /// Writes the encoding as Intel's manual does: `VEX.256.66.0F38.W0 18 /r`, or `REX.W 81 /0 id`.
    fn notation(self) -> String {
        let is_wide = self.record.flag("hasREX_W") || self.record.flag("HasVEX_W");
        let mut parts: Vec<String> = match self.scheme() {
            Some(scheme) => {
                let width = match is_wide {
                    _ if self.record.flag("IgnoresW") => "WIG",
                    true => "W1",
                    false => "W0",
                };
                let parts = [scheme, self.length(), self.prefix(), self.map(), width];
                vec![parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(".")]
            }
            None => {
                let size = if self.choice("OpSize") == "OpSize16" { "66" } else { "" };
                let escapes = match self.map() {
                    ONE_BYTE_MAP => "",
                    "0F38" => "0F 38",
                    "0F3A" => "0F 3A",
                    "0F0F" => "0F 0F",
                    map => map,
                };
                let parts = [size, self.prefix(), if is_wide { "REX.W" } else { "" }, escapes];
                parts.map(str::to_owned).into()
            }
        };
        let opcode = format!("{:02X}{}", self.opcode, self.addend());
        // 3DNow! has its opcode last, in the place of an immediate.
        match self.map() {
            "0F0F" => parts.extend([self.mod_rm(), opcode]),
            _ => parts.extend([opcode, self.mod_rm(), self.immediate().to_owned()]),
        }
        parts.retain(|part| !part.is_empty());
        parts.join(" ")
    }

    fn choice(self, field: &str) -> &'a str {
        self.record.record(field).map_or("", Record::name)
    }

    fn scheme(self) -> Option<&'a str> {
        self.choice("OpEnc").strip_prefix("Enc").filter(|scheme| *scheme != "Normal")
    }

    fn map(self) -> &'a str {
        match self.choice("OpMap") {
            "OB" => ONE_BYTE_MAP,
            "TB" => "0F",
            "T8" => "0F38",
            "TA" => "0F3A",
            "ThreeDNow" => "0F0F",
            map => map.trim_start_matches("T_").trim_start_matches("XOP"),
        }
    }

    fn prefix(self) -> &'static str {
        match self.choice("OpPrefix") {
            "PD" => "66",
            "XS" => "F3",
            "XD" => "F2",
            "PS" if self.scheme().is_none() => "NP",
            _ if self.record.flag("hasREPPrefix") => "F3",
            _ if self.record.flag("hasLockPrefix") => "F0",
            _ => "",
        }
    }

    fn length(self) -> &'static str {
        let lengths = [("ignoresVEX_L", "LIG"), ("hasEVEX_L2", "512"), ("hasVEX_L", "256")];
        lengths.into_iter().find(|(flag, _)| self.record.flag(flag)).map_or("128", |it| it.1)
    }

    fn addend(self) -> &'static str {
        match self.form {
            "AddRegFrm" => "+r",
            "AddCCFrm" => "+cc",
            form if form.ends_with("CC") && !form.starts_with("MRM_") => "+cc",
            _ => "",
        }
    }

    /// A whole byte, a digit that extends the opcode, or `/r` for a register.
    fn mod_rm(self) -> String {
        let Some(rest) = self.form.strip_prefix("MRM") else { return String::new() };
        match rest.chars().next() {
            Some('_') => rest[1..].to_owned(),
            Some(digit @ '0'..='7') => format!("/{digit}"),
            Some('X') => "/0".to_owned(),
            _ => "/r".to_owned(),
        }
    }

    fn immediate(self) -> &'static str {
        match self.choice("ImmT") {
            "Imm8" => "ib",
            "Imm8Reg" => "/is4",
            "Imm16" => "iw",
            "Imm32" | "Imm32S" => "id",
            "Imm64" => "io",
            "Imm8PCRel" => "cb",
            "Imm16PCRel" => "cw",
            "Imm32PCRel" => "cd",
            _ => "",
        }
    }
}

/// The feature behind `hasNAME()`: `FeatureNAME`, or the one that is spelled so, as `sse4.1` is.
fn feature_of_method(name: &str, isa: &Isa) -> Option<FeatureId> {
    let squeezed = |text: &str| text.to_ascii_lowercase().replace(['.', '-', '_'], "");
    let spelled = || {
        let wanted = [squeezed(name), format!("avx512{}", squeezed(name))];
        isa.feature(&isa.features.iter().find(|it| wanted.contains(&squeezed(&it.name)))?.name)
    };
    isa.feature(&format!("Feature{name}")).or_else(spelled)
}
