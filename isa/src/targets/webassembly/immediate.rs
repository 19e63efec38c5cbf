//! The immediates that follow an opcode, as bytes and as text.

use crate::model::OperandKind;
use crate::syntax::{Cursor, Line, Parsed};

/// No number takes more bytes than this in LEB128.
const LONGEST_NUMBER: usize = 10;
/// The type of a block that has no result.
const NO_RESULT: u8 = 0x40;
const TYPES: [(u8, &str); 8] = [
    (0x7f, "i32"),
    (0x7e, "i64"),
    (0x7d, "f32"),
    (0x7c, "f64"),
    (0x7b, "v128"),
    (0x70, "funcref"),
    (0x6f, "externref"),
    (0x69, "exnref"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Immediate {
    Unsigned,
    Signed,
    /// A lane, or its number, in this many bytes.
    Fixed(usize),
    Float(usize),
    /// A power of two, which is not written if it is this one.
    Alignment(u64),
    BlockType,
    /// A count, that many depths, and one more for any other case.
    Depths,
}

impl Immediate {
    /// Gives `None` for a kind that has no spelling here.
    pub(super) fn of(kind: &OperandKind, mnemonic: &str) -> Option<Immediate> {
        Some(match kind.operand_type.strip_prefix("OPERAND_")? {
            "I32IMM" | "I64IMM" => Immediate::Signed,
            "F32IMM" => Immediate::Float(4),
            "F64IMM" => Immediate::Float(8),
            "VEC_I8IMM" => Immediate::Fixed(1),
            "VEC_I16IMM" => Immediate::Fixed(2),
            "VEC_I32IMM" => Immediate::Fixed(4),
            "VEC_I64IMM" => Immediate::Fixed(8),
            "P2ALIGN" => Immediate::Alignment(natural_alignment(mnemonic)),
            "SIGNATURE" => Immediate::BlockType,
            "BRLIST" => Immediate::Depths,
            "BASIC_BLOCK" | "LOCAL" | "GLOBAL" | "FUNCTION32" | "TABLE" | "OFFSET32"
            | "OFFSET64" | "TYPEINDEX" | "TAG" | "EVENT" | "IMMEDIATE" => Immediate::Unsigned,
            _ => return None,
        })
    }

    /// Takes it from the start of `bytes`. Gives `None` if they end first, or hold no such thing.
    pub(super) fn print(self, bytes: &mut &[u8], line: &mut Line) -> Option<()> {
        match self {
            Immediate::Unsigned => line.decimal(read_number(bytes, false)?),
            Immediate::Signed => line.decimal(read_number(bytes, true)?),
            Immediate::Fixed(size) => line.decimal(read_fixed(bytes, size)? as i64),
            Immediate::Float(size) => {
                line.text(&super::float::text(read_fixed(bytes, size)?, size))
            }
            Immediate::Alignment(natural) => match read_number(bytes, false)? {
                power if power as u64 == natural => line,
                power => line.text(":p2align=").decimal(power),
            },
            Immediate::BlockType => match *bytes.split_off_first()? {
                NO_RESULT => line,
                code => line.text(TYPES.iter().find(|it| it.0 == code)?.1),
            },
            Immediate::Depths => {
                for index in 0..=read_number(bytes, false)? as u64 {
                    line.text(if index == 0 { "{" } else { ", " })
                        .decimal(read_number(bytes, false)?);
                }
                line.text("}")
            }
        };
        Some(())
    }

    /// Whether [`Immediate::print`] failed for lack of bytes, given those before and after it.
    pub(super) fn is_cut_short(self, before: &[u8], after: &[u8]) -> bool {
        match self {
            Immediate::Fixed(_) | Immediate::Float(_) => true,
            Immediate::BlockType => before.is_empty(),
            _ => after.len() < LONGEST_NUMBER,
        }
    }

    pub(super) fn parse(self, cursor: &mut Cursor) -> Parsed<Vec<u8>> {
        Ok(match self {
            Immediate::Unsigned => number_bytes(cursor.expression()?, false),
            Immediate::Signed => number_bytes(cursor.expression()?, true),
            Immediate::Fixed(8) => cursor.expression()?.to_le_bytes().to_vec(),
            Immediate::Fixed(size) => cursor
                .ranged("the lane", -(1 << (8 * size - 1))..=(1 << (8 * size)) - 1)?
                .to_le_bytes()[..size]
                .to_vec(),
            Immediate::Float(size) => {
                super::float::parse(cursor, size)?.to_le_bytes()[..size].to_vec()
            }
            Immediate::Alignment(natural) => {
                let is_stated = cursor.attempt(|it| it.require_loosely(":p2align=")).is_some();
                number_bytes(if is_stated { cursor.expression()? } else { natural as i64 }, false)
            }
            Immediate::BlockType => {
                vec![TYPES.iter().find(|it| cursor.eat_token(it.1)).map_or(NO_RESULT, |it| it.0)]
            }
            Immediate::Depths => {
                cursor.expect(b'{')?;
                let mut depths = vec![cursor.expression()?];
                while cursor.eat(b',') {
                    depths.push(cursor.expression()?);
                }
                cursor.expect(b'}')?;
                [depths.len() as i64 - 1]
                    .into_iter()
                    .chain(depths)
                    .flat_map(|it| number_bytes(it, false))
                    .collect()
            }
        })
    }

    /// The bytes of some valid value, which `number` chooses. 0 gives the usual one.
    pub(super) fn sample(self, number: u64) -> Vec<u8> {
        let small = (number >> (number % 64)) as u32;
        match self {
            Immediate::Unsigned => number_bytes(small.into(), false),
            Immediate::Signed => number_bytes((small as i32).into(), true),
            Immediate::Fixed(size) | Immediate::Float(size) => {
                number.to_le_bytes()[..size].to_vec()
            }
            Immediate::Alignment(natural) => vec![(natural - number % (natural + 1)) as u8],
            Immediate::BlockType => vec![
                TYPES
                    .get(number as usize % 8)
                    .filter(|_| number % 8 < 5)
                    .map_or(NO_RESULT, |it| it.0),
            ],
            Immediate::Depths => vec![1, number as u8 & 3, 0],
        }
    }
}

/// The bytes of the access, as a power of two. `i64.load16_u` takes two and `v128.load8x8_s` eight.
fn natural_alignment(mnemonic: &str) -> u64 {
    let (value, operation) = mnemonic.split_once('.').unwrap_or((mnemonic, ""));
    let numbers = |text: &str| -> Vec<u64> {
        text.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
    };
    let stated =
        Some(numbers(operation)).filter(|it| !it.is_empty()).unwrap_or_else(|| numbers(value));
    let bits = stated.into_iter().reduce(u64::saturating_mul).unwrap_or(32);
    (bits / 8).max(1).ilog2().into()
}

fn read_fixed(bytes: &mut &[u8], size: usize) -> Option<u64> {
    Some(
        bytes
            .split_off(..size)?
            .iter()
            .rev()
            .fold(0, |number, &byte| number << 8 | u64::from(byte)),
    )
}

fn read_number(bytes: &mut &[u8], is_signed: bool) -> Option<i64> {
    let length = bytes.iter().take(LONGEST_NUMBER).position(|byte| byte & 0x80 == 0)? + 1;
    let own = bytes.split_off(..length)?;
    let sign = if is_signed && own[length - 1] & 0x40 != 0 { -1 } else { 0 };
    Some(own.iter().rev().fold(sign, |number, byte| number << 7 | i64::from(byte & 0x7f)))
}

pub(super) fn number_bytes(mut number: i64, is_signed: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let low = number as u8 & 0x7f;
        number = if is_signed { number >> 7 } else { (number as u64 >> 7) as i64 };
        let is_last = number == if is_signed && low & 0x40 != 0 { -1 } else { 0 };
        bytes.push(if is_last { low } else { low | 0x80 });
        if is_last {
            return bytes;
        }
    }
}
