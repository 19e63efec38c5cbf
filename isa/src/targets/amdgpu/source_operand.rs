//! Operands that name a register or, where the record allows it, give a constant.

use super::constant::{Constant, LITERAL_CODE, LONG_LITERAL_CODE, Number, NumberType};
use super::gpu::Gpu;
use super::registers::{File, Register, RegisterSet};
use super::value::Value;
use crate::model::{Isa, OperandKind};
use crate::syntax::Line;

/// What one kind of operand accepts, and how its field holds that.
///
/// A field holds a register's or a constant's code, from which it may leave out the high bits that
/// the operand's class implies. The methods take the bits that it does hold as `carried`.
pub(super) struct Source {
    pub(super) registers: RegisterSet,
    pub(super) number: NumberType,
    pub(super) constants: Constants,
    pub(super) layout: Layout,
    class: Option<Box<str>>,
    /// Other operands decode a VGPR outside their class, and mark it as invalid.
    decodes_only_members: bool,
    /// `None` for a mask of lanes, which is as wide as the wave.
    pub(super) dwords: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Constants {
    None,
    Inline,
    InlineOrLiteral,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Plain,
    /// Bit 8 marks a scalar, not a vector.
    Sdwa,
    /// Bit 7 marks a destination other than `vcc`.
    SdwaCompare,
    /// Bit 7 picks the high half of one of the first 128 VGPRs.
    HalfInBit7,
}

#[derive(Clone, Copy)]
pub(super) enum Term {
    Register(Register),
    Number(Number),
}

/// What is wrong with a source that is of the right sort.
pub(super) enum Fault {
    Missing(Register),
    NotInline,
    /// The end of a sentence about the number.
    Number(&'static str),
}

pub(super) const VECTOR_BIT: u32 = 0x100;
pub(super) const ACCUMULATOR_BIT: u32 = 0x200;

impl Source {
    pub(super) fn new(kind: &OperandKind, isa: &Isa) -> Self {
        let class = kind.register_class.map(|class| isa.register_class(class));
        let mut registers = RegisterSet::default();
        for &member in class.iter().flat_map(|class| &class.members) {
            let register = isa.register(member);
            registers.insert(&register.name, &register.asm_name);
        }
        let is_lane_mask = kind.match_name() == "BoolReg";
        Self {
            number: NumberType::of_operand_type(&kind.operand_type),
            constants: match kind.operand_type.as_str() {
                name if name.contains("_REG_IMM_") => Constants::InlineOrLiteral,
                name if name.contains("_INLINE_") => Constants::Inline,
                _ => Constants::None,
            },
            layout: match kind.encoder_method.as_str() {
                "getSDWASrcEncoding" => Layout::Sdwa,
                "getSDWAVopcDstEncoding" => Layout::SdwaCompare,
                "getMachineOpValueT16Lo128" if registers.has(File::LowHalf) => Layout::HalfInBit7,
                _ => Layout::Plain,
            },
            class: class.map(|class| class.name.as_str().into()),
            decodes_only_members: kind.decoder_method.is_empty() && registers.has(File::Vector),
            dwords: (!is_lane_mask).then(|| registers.dwords()),
            registers,
        }
    }

    /// Gives `Ok(None)` if the operand takes no such thing. The caller decides whether it may be a
    /// literal.
    pub(super) fn value(
        &self,
        term: Term,
        carried: u32,
        gpu: &Gpu,
    ) -> Result<Option<Value>, Fault> {
        match term {
            Term::Register(register) if !register.exists_on(gpu) => Err(Fault::Missing(register)),
            Term::Register(register) => {
                Ok(self.accepts(register, carried, gpu).then_some(Value::Register(register)))
            }
            Term::Number(_) if !self.takes_constants(carried) => Ok(None),
            Term::Number(number) => {
                Ok(Some(Value::Constant(self.number.encode(number, gpu).map_err(Fault::Number)?)))
            }
        }
    }

    pub(super) fn takes_constants(&self, carried: u32) -> bool {
        self.constants != Constants::None && !self.implies_vector(carried)
    }

    pub(super) fn encode(&self, value: Value, gpu: &Gpu) -> u32 {
        let code = match value {
            Value::Register(register) => register.code(gpu),
            Value::Constant(constant) => constant.code(),
            Value::Number(_) | Value::Absent => return 0,
        };
        match (self.layout, value) {
            (Layout::Sdwa, _) => code ^ VECTOR_BIT,
            (Layout::SdwaCompare, Value::Register(Register::VCC | Register::VCC_LO)) => 0,
            (Layout::SdwaCompare, _) => code | 0x80,
            (Layout::HalfInBit7, Value::Register(Register { file: File::HighHalf, .. })) => {
                code | 0x80
            }
            _ => code,
        }
    }

    /// Gives `None` if the code means nothing. A literal's value is left for the caller to fill in.
    pub(super) fn decode(&self, code: u32, carried: u32, gpu: &Gpu) -> Option<Value> {
        let code = match self.layout {
            _ if self.implies_vector(carried) => code | VECTOR_BIT,
            Layout::Sdwa if code & 0x1ff == VECTOR_BIT | LITERAL_CODE => return None,
            Layout::Sdwa => code ^ VECTOR_BIT,
            Layout::SdwaCompare if code & 0x80 == 0 => {
                return Some(Value::Register(Register::vcc_of(gpu)));
            }
            Layout::SdwaCompare => code & 0x7f,
            Layout::Plain | Layout::HalfInBit7 => code,
        };
        let dwords = self.dwords.unwrap_or(Register::vcc_of(gpu).dwords);
        if code & VECTOR_BIT == 0 {
            return match code & 0xff {
                LITERAL_CODE => Some(Value::Constant(Constant::Literal(0))),
                LONG_LITERAL_CODE if gpu.long_literals => {
                    (self.number.bits() == 64).then_some(Value::Constant(Constant::long(0)))
                }
                code => match Constant::from_inline_code(code) {
                    Some(constant) => Some(Value::Constant(constant)),
                    None => Register::from_scalar_code(code, dwords, gpu).map(Value::Register),
                },
            };
        }
        let has = |file| self.registers.has(file);
        let (file, index) = match code & 0xff {
            index @ 0x80.. if self.layout == Layout::HalfInBit7 => (File::HighHalf, index & 0x7f),
            index if has(File::LowHalf) => (File::LowHalf, index),
            index
                if has(File::Accumulator)
                    && (code & ACCUMULATOR_BIT != 0 || !has(File::Vector)) =>
            {
                (File::Accumulator, index)
            }
            index => (File::Vector, index),
        };
        let register = Register::new(file, index, dwords)?;
        (!self.decodes_only_members || self.registers.contains(register))
            .then_some(Value::Register(register))
    }

    /// A value that the operand should not have is followed by a comment, in llvm-mc's words.
    pub(super) fn write(&self, value: Value, as_decoded: bool, gpu: &Gpu, out: &mut Line) {
        match value {
            Value::Register(register) => {
                register.write(out);
                if let Some(class) = &self.class
                    && !self.registers.contains(register)
                    && !register.fits_any_width()
                {
                    out.text("/*Invalid register, operand has '")
                        .text(class)
                        .text("' register class*/");
                }
            }
            Value::Constant(_) if self.constants == Constants::None && gpu.release < 17 => {
                out.text("/*invalid immediate*/");
            }
            Value::Constant(constant) => {
                self.number.write(constant, as_decoded, gpu, out);
                if self.constants == Constants::None {
                    out.text("/*Invalid immediate*/");
                }
            }
            Value::Number(_) | Value::Absent => _ = out.text("off"),
        }
    }

    /// What it accepts, for messages.
    pub(super) fn alternatives(&self, carried: u32, gpu: &Gpu) -> Vec<String> {
        let Some(dwords) = self.dwords else {
            let (wave, mask) = if gpu.wave64 { (64, "an SGPR pair") } else { (32, "one SGPR") };
            return vec![format!("a wave{wave} lane mask ({} or {mask})", Register::vcc_of(gpu))];
        };
        let files = [
            (File::Vector, "a VGPR"),
            (File::LowHalf, "half a VGPR"),
            (File::Accumulator, "an AGPR"),
            (File::Scalar, "an SGPR"),
        ];
        let describe = |(file, name): (File, &str)| match self.registers.last_of(file)? {
            _ if file == File::Scalar && self.implies_vector(carried) => None,
            last @ ..=127 if file != File::Scalar => Some(format!("{name} up to v{last}")),
            _ if dwords > 1 => Some(format!("{name} tuple of {dwords}")),
            _ => Some(name.to_owned()),
        };
        let constants =
            if self.constants == Constants::Inline { "an inline constant" } else { "a constant" };
        files
            .into_iter()
            .filter_map(describe)
            .chain(self.takes_constants(carried).then(|| constants.to_owned()))
            .collect()
    }

    fn accepts(&self, register: Register, carried: u32, gpu: &Gpu) -> bool {
        match self.dwords {
            _ if !register.is_vector() && self.implies_vector(carried) => false,
            None if register.is_vector() || register == Register::LDS_DIRECT => false,
            None => {
                register.fits_any_width()
                    || (register.dwords == 1 && gpu.wave32)
                    || (register.dwords == 2 && gpu.wave64)
            }
            Some(_) => {
                self.registers.contains(register)
                    || (register.fits_any_width() && self.constants != Constants::None)
            }
        }
    }

    fn implies_vector(&self, carried: u32) -> bool {
        let has = |file| self.registers.has(file);
        carried & VECTOR_BIT == 0
            && (has(File::Vector) || has(File::Accumulator) || has(File::LowHalf))
    }
}

impl Fault {
    pub(super) fn about(self, spelled: &str, gpu: &Gpu) -> String {
        match self {
            Self::Missing(register) => format!("{} has no register {register}", gpu.name),
            Self::NotInline => format!(
                "`{spelled}` is out of range: this operand takes no literal, only -16..=64, ±0.5, ±1.0, ±2.0 and ±4.0"
            ),
            Self::Number(fault) => format!("`{spelled}` {fault}"),
        }
    }
}
