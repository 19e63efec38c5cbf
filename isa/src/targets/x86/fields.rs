//! What an instruction's record says of its bytes.

use tdgrok_tablegen::Record;

pub(super) const ONE_BYTE_MAP: &str = "one byte";

/// The fields of `X86Inst` that decide an instruction's bytes.
#[derive(Clone, Copy)]
pub(super) struct EncodingFields<'a> {
    record: Record<'a>,
    pub(super) opcode: u8,
    pub(super) form: &'a str,
}

impl<'a> EncodingFields<'a> {
    pub(super) fn of(record: Record<'a>) -> Option<Self> {
        let form = record.record("Form")?.name();
        (form != "Pseudo").then_some(EncodingFields {
            record,
            opcode: record.int("Opcode")? as u8,
            form,
        })
    }

    /// Writes the encoding as Intel's manual does: `VEX.256.66.0F38.W0 18 /r`, or `REX.W 81 /0 id`.
    pub(super) fn notation(self) -> String {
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

    pub(super) fn choice(self, field: &str) -> &'a str {
        self.record.record(field).map_or("", Record::name)
    }

    pub(super) fn scheme(self) -> Option<&'a str> {
        self.choice("OpEnc").strip_prefix("Enc").filter(|scheme| *scheme != "Normal")
    }

    pub(super) fn map(self) -> &'a str {
        match self.choice("OpMap") {
            "OB" => ONE_BYTE_MAP,
            "TB" => "0F",
            "T8" => "0F38",
            "TA" => "0F3A",
            "ThreeDNow" => "0F0F",
            map => map.trim_start_matches("T_").trim_start_matches("XOP"),
        }
    }

    pub(super) fn prefix(self) -> &'static str {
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

    pub(super) fn length(self) -> &'static str {
        let lengths = [("ignoresVEX_L", "LIG"), ("hasEVEX_L2", "512"), ("hasVEX_L", "256")];
        lengths.into_iter().find(|(flag, _)| self.record.flag(flag)).map_or("128", |it| it.1)
    }

    pub(super) fn addend(self) -> &'static str {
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
