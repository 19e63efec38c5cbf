//! Constants in a source field: the few that have a code of their own, and literals.

use half::{bf16, f16};

use super::gpu::Gpu;
use crate::syntax::Line;

/// The code of a source whose value is the dword after the instruction.
pub(super) const LITERAL_CODE: u32 = 255;
/// The same for two dwords, on a GPU that has such literals.
pub(super) const LONG_LITERAL_CODE: u32 = 254;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Constant {
    /// This holds the constant's code in a source field.
    Inline(u8),
    Literal(u32),
    /// The low dword comes first. A `u64` would make every operand larger by its alignment.
    LongLiteral([u32; 2]),
}

/// A number as it was written.
#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Integer(i64),
    Float(f64),
    /// `lit64(x)`, which is all the bits of a double even if it is small.
    Long(i64),
}

/// What an operand takes a constant to be. `Packed` ones fill both halves of a dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NumberType {
    I16,
    F16,
    Bf16,
    I32,
    F32,
    I64,
    F64,
    PackedI16,
    PackedF16,
    PackedBf16,
}

/// How an operand stores a floating-point constant. Indexes [`InlineFloat::bits`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Half,
    Brain,
    Single,
    Double,
}

struct InlineFloat {
    text: &'static str,
    bits: [u64; 4],
}

const FIRST_FLOAT_CODE: u8 = 240;
const INVERSE_TWO_PI: u8 = 248;

const INLINE_FLOATS: [InlineFloat; 9] = [
    InlineFloat { text: "0.5", bits: [0x3800, 0x3f00, 0x3f00_0000, 0x3fe0 << 48] },
    InlineFloat { text: "-0.5", bits: [0xb800, 0xbf00, 0xbf00_0000, 0xbfe0 << 48] },
    InlineFloat { text: "1.0", bits: [0x3c00, 0x3f80, 0x3f80_0000, 0x3ff0 << 48] },
    InlineFloat { text: "-1.0", bits: [0xbc00, 0xbf80, 0xbf80_0000, 0xbff0 << 48] },
    InlineFloat { text: "2.0", bits: [0x4000, 0x4000, 0x4000_0000, 0x4000 << 48] },
    InlineFloat { text: "-2.0", bits: [0xc000, 0xc000, 0xc000_0000, 0xc000 << 48] },
    InlineFloat { text: "4.0", bits: [0x4400, 0x4080, 0x4080_0000, 0x4010 << 48] },
    InlineFloat { text: "-4.0", bits: [0xc400, 0xc080, 0xc080_0000, 0xc010 << 48] },
    InlineFloat { text: "0.15915494", bits: [0x3118, 0x3e22, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882] },
];

impl Constant {
    pub(super) fn from_inline_code(code: u32) -> Option<Self> {
        matches!(code, 128..=208 | 240..=248).then_some(Self::Inline(code as u8))
    }

    pub(super) fn code(self) -> u32 {
        match self {
            Self::Inline(code) => code.into(),
            Self::Literal(_) => LITERAL_CODE,
            Self::LongLiteral(_) => LONG_LITERAL_CODE,
        }
    }

    pub(super) fn long(bits: u64) -> Self {
        Self::LongLiteral([bits as u32, (bits >> 32) as u32])
    }

    pub(super) fn literal(self) -> Option<u64> {
        match self {
            Self::Inline(_) => None,
            Self::Literal(bits) => Some(bits.into()),
            Self::LongLiteral([low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
        }
    }
}

impl NumberType {
    /// Reads the type from the end of an `OperandType`, such as `OPERAND_REG_IMM_V2FP16`.
    pub(super) fn of_operand_type(operand_type: &str) -> Self {
        let suffix = operand_type.trim_end_matches("_DEFERRED").rsplit('_').next();
        match suffix.unwrap_or_default() {
            "INT16" => Self::I16,
            "FP16" | "KIMM16" => Self::F16,
            "BF16" => Self::Bf16,
            "FP32" | "V2FP32" | "KIMM32" => Self::F32,
            "INT64" => Self::I64,
            "FP64" | "KIMM64" => Self::F64,
            "V2INT16" => Self::PackedI16,
            "V2FP16" => Self::PackedF16,
            "V2BF16" => Self::PackedBf16,
            _ => Self::I32,
        }
    }

    pub(super) fn bits(self) -> u32 {
        match self {
            Self::I16 | Self::F16 | Self::Bf16 => 16,
            Self::I64 | Self::F64 => 64,
            _ => 32,
        }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// The inline constant that `number` is, or else its literal. The error ends a sentence.
    pub(super) fn encode(self, number: Number, gpu: &Gpu) -> Result<Constant, &'static str> {
        if let Number::Integer(value) = number
            && self.bits() == 64
            && let Some(code) = self.inline_code(value as u64, gpu)
        {
            return Ok(Constant::Inline(code));
        }
        let pattern = self.pattern(number, gpu)?;
        match (self.inline_code(pattern, gpu), self, number) {
            (Some(code), ..) => Ok(Constant::Inline(code)),
            (None, Self::I64, Number::Float(_)) => {
                Err("is not an inline constant, and a 64-bit integer has no other floats")
            }
            (None, ..) if self.needs_long_literal(pattern, gpu) => Ok(Constant::long(pattern)),
            (None, Self::F64, _) => {
                // Only the high half of a double is kept, which may well make it inline.
                let high = pattern >> 32;
                Ok(self
                    .inline_code(high << 32, gpu)
                    .map_or(Constant::Literal(high as u32), Constant::Inline))
            }
            (None, Self::I16, Number::Integer(_)) => Ok(Constant::Literal(pattern as u32 & 0xffff)),
            (None, ..) => Ok(Constant::Literal(pattern as u32)),
        }
    }

    /// `number` as a literal, even if it could be inline.
    pub(super) fn encode_literal(
        self,
        number: Number,
        gpu: &Gpu,
    ) -> Result<Constant, &'static str> {
        let pattern = self.pattern(number, gpu)?;
        Ok(if self == Self::F64 {
            Constant::long(pattern)
        } else {
            Constant::Literal(pattern as u32)
        })
    }

    /// `number` after `abs` and then `neg`, which act on the sign bit of an integer's pattern.
    pub(super) fn with_sign(self, number: Number, abs: bool, neg: bool) -> Number {
        let apply = |bits: u64, sign: u64| {
            (if abs { bits & !sign } else { bits }) ^ (if neg { sign } else { 0 })
        };
        match number {
            Number::Float(value) => Number::Float(f64::from_bits(apply(value.to_bits(), 1 << 63))),
            Number::Integer(value) if fits(value, self.bits()) => {
                let pattern = value as u64 & (u64::MAX >> (64 - self.bits()));
                Number::Integer(apply(pattern, 1 << (self.bits() - 1)) as i64)
            }
            Number::Integer(_) => number,
            Number::Long(value) => Number::Long(apply(value as u64, 1 << 63) as i64),
        }
    }

    /// With `as_decoded`, an inline float in a 16-bit integer operand is shown as llvm-mc's
    /// disassembler shows it: as the bits of a half, which would assemble to a literal.
    pub(super) fn write(self, constant: Constant, as_decoded: bool, gpu: &Gpu, out: &mut Line) {
        let shows_bits = self == Self::I16 || (self == Self::PackedI16 && gpu.release < 18);
        let constant = match constant {
            Constant::Literal(bits) => {
                let pattern = if self == Self::F64 { u64::from(bits) << 32 } else { bits.into() };
                self.inline_code(pattern, gpu).map_or(constant, Constant::Inline)
            }
            Constant::LongLiteral([low, high]) => {
                let pattern = constant.literal().unwrap_or_default();
                match self.inline_code(pattern, gpu) {
                    Some(code) => Constant::Inline(code),
                    None if self.needs_long_literal(pattern, gpu) => constant,
                    None => Constant::Literal(if self == Self::F64 { high } else { low }),
                }
            }
            Constant::Inline(code @ FIRST_FLOAT_CODE..) if as_decoded && shows_bits => {
                Constant::Literal(inline_float(code).bits[Format::Half as usize] as u32)
            }
            Constant::Inline(_) => constant,
        };
        match constant {
            Constant::Inline(code @ ..=192) => out.decimal(code - 128),
            Constant::Inline(code @ ..FIRST_FLOAT_CODE) => out.decimal(192 - i32::from(code)),
            Constant::Inline(INVERSE_TWO_PI) if self.bits() == 64 => {
                out.text("0.15915494309189532")
            }
            Constant::Inline(code) => out.text(inline_float(code).text),
            Constant::Literal(bits) if matches!(self, Self::I16 | Self::F16) => {
                out.hex(bits & 0xffff)
            }
            Constant::Literal(bits)
                if self == Self::F64 || !self.needs_long_literal(bits.into(), gpu) =>
            {
                out.hex(bits)
            }
            _ => out.text("lit64(0x").hex_digits(constant.literal().unwrap_or_default()).text(")"),
        };
    }

    fn needs_long_literal(self, pattern: u64, gpu: &Gpu) -> bool {
        gpu.long_literals
            && match self {
                Self::F64 => pattern as u32 != 0,
                Self::I64 => i32::try_from(pattern).is_err(),
                _ => false,
            }
    }

    /// The bits that the operand reads.
    fn pattern(self, number: Number, gpu: &Gpu) -> Result<u64, &'static str> {
        let is_long = gpu.long_literals && self.bits() == 64;
        match number {
            Number::Long(value) if is_long => Ok(value as u64),
            Number::Long(_) => Err("needs a 64-bit operand, on a GPU that has 64-bit literals"),
            Number::Integer(value) if is_long && (self == Self::I64 || !fits(value, 32)) => {
                Ok(value as u64)
            }
            Number::Integer(value) if self.bits() == 16 && !fits(value, 16) => {
                Err("is out of range: it does not fit in 16 bits")
            }
            Number::Integer(value) if !fits(value, 32) => {
                Err("is out of range: a literal has 32 bits")
            }
            Number::Integer(value) => Ok(match self {
                Self::F16 | Self::Bf16 => u64::from(value as u16),
                Self::F64 => (value as u64) << 32,
                _ => u64::from(value as u32),
            }),
            Number::Float(value) if self.is_half_integer(gpu) => Format::Half.narrow(value),
            Number::Float(value) => {
                if self == Self::I16 {
                    Format::Half.narrow(value)?;
                }
                // 1/(2*pi) would round to the bfloat after the hardware's constant.
                if self.format() == Format::Brain && gpu.inverse_two_pi && value == 0.159_154_94 {
                    return Ok(inline_float(INVERSE_TWO_PI).bits[Format::Brain as usize]);
                }
                self.format().narrow(value)
            }
        }
    }

    fn inline_code(self, pattern: u64, gpu: &Gpu) -> Option<u8> {
        let (pattern, signed) = match self {
            Self::F16 | Self::Bf16 => (pattern & 0xffff, i64::from(pattern as i16)),
            Self::I16 if self.is_half_integer(gpu) => (u64::MAX, i64::from(pattern as i16)),
            Self::I64 | Self::F64 => (pattern, pattern as i64),
            _ => (pattern, i64::from(pattern as i32)),
        };
        match signed {
            0..=64 => Some(128 + signed as u8),
            -16..0 => Some((192 - signed) as u8),
            _ => {
                let index = INLINE_FLOATS
                    .iter()
                    .position(|float| float.bits[self.format() as usize] == pattern)?;
                Some(FIRST_FLOAT_CODE + index as u8)
                    .filter(|&code| code != INVERSE_TWO_PI || gpu.inverse_two_pi)
            }
        }
    }

    /// Before LLVM 19 a 16-bit integer has only 16 bits, and takes any float as a half's literal.
    fn is_half_integer(self, gpu: &Gpu) -> bool {
        self == Self::I16 && gpu.release < 19
    }

    fn format(self) -> Format {
        match self {
            Self::F16 | Self::PackedF16 => Format::Half,
            Self::Bf16 | Self::PackedBf16 => Format::Brain,
            Self::I16 | Self::PackedI16 | Self::I32 | Self::F32 => Format::Single,
            Self::I64 | Self::F64 => Format::Double,
        }
    }
}

impl Format {
    /// Rounding may cost precision, but not range.
    fn narrow(self, value: f64) -> Result<u64, &'static str> {
        let (bits, rounded, is_normal) = match self {
            Self::Half => {
                let half = f16::from_f64(value);
                (u64::from(half.to_bits()), half.to_f64(), half.is_normal())
            }
            Self::Brain => {
                let brain = bf16::from_f64(value);
                (u64::from(brain.to_bits()), brain.to_f64(), brain.is_normal())
            }
            Self::Single => {
                let single = value as f32;
                (u64::from(single.to_bits()), f64::from(single), single.is_normal())
            }
            Self::Double => return Ok(value.to_bits()),
        };
        match (is_normal || rounded == value, self) {
            (true, _) => Ok(bits),
            (false, Self::Single) => Err("is out of range for a 32-bit float"),
            (false, _) => Err("is out of range for a 16-bit float"),
        }
    }
}

fn inline_float(code: u8) -> &'static InlineFloat {
    &INLINE_FLOATS[usize::from(code - FIRST_FLOAT_CODE)]
}

/// Whether `value` is a signed or an unsigned number of `bits` bits.
fn fits(value: i64, bits: u32) -> bool {
    (-(1i128 << (bits - 1))..1i128 << bits).contains(&value.into())
}
