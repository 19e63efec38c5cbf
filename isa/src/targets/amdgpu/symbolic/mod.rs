//! Operands that are one number in the encoding and have a syntax of their own in the text.
//!
//! Each is a [`Notation`], found by the `PrintMethod` of its record. To add one, write its two
//! functions in the file for its family and name it in [`notation_for`].

mod cache_policy;
mod format;
mod graphics;
mod hardware_register;
mod immediate;
mod lanes;
mod message;
mod offset;
mod swizzle;
mod wait;

pub(super) use cache_policy::RETURNS;
pub(super) use format::{FORMAT, FORMAT_BEFORE_OFFSET};
pub(super) use lanes::{DPP8_FETCH_INACTIVE, dpp8_is_marked, is_row_broadcast};

use super::gpu::Gpu;
use super::traits::Traits;
use crate::model::OperandKind;
use crate::syntax::{Cursor, Line, Parsed};

pub(super) struct Notation {
    /// How it is written, for messages.
    pub(super) form: &'static str,
    /// `Ok(None)` if the operand is not at the cursor.
    pub(super) read: fn(&mut Cursor, Context) -> Parsed<Option<u32>>,
    /// Writes the blank before it too, unless the `AsmString` has one.
    pub(super) write: fn(u32, Context, &mut Line),
    /// Its value when left out, if it may be.
    pub(super) default: Option<fn(Context) -> u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) traits: Traits,
}

const ZERO: Option<fn(Context) -> u32> = Some(|_| 0);

/// Names that older releases gave to the same methods are listed too.
pub(super) fn notation_for(kind: &OperandKind) -> Option<&'static Notation> {
    let class = kind.match_name();
    Some(match kind.print_method.as_str() {
        _ if class.ends_with("SMEMOffsetMod") => &offset::SCALAR_NAMED,

        _ if kind.decoder_method == "decodeVersionImm" => &immediate::VERSION,
        "printBitOp3" => &immediate::TRUTH_TABLE,
        "printBLGP" => &lanes::LANE_GROUP,
        "printBoundCtrl" | "printDppBoundCtrl" => &lanes::BOUND_CONTROL,
        "printCPol" => &cache_policy::CACHE_POLICY,
        "printDepCtr" => &wait::DEPENDENCY_COUNTERS,
        "printDelayFlag" | "printSDelayALU" => &wait::DELAY,
        "printDim" => &graphics::DIMENSION,
        "printDPP8" => &lanes::DPP8,
        "printDPPCtrl" => &lanes::DPP_CONTROL,
        "printEndpgm" => &immediate::END_CODE,
        "printExpTgt" => &graphics::EXPORT_TARGET,
        "printFI" | "printDppFI" => &lanes::FETCH_INACTIVE,
        "printFlatOffset" => &offset::FLAT,
        "printFORMAT" => &FORMAT,
        "printHwreg" => &hardware_register::HARDWARE_REGISTER,
        "printInterpAttr" => &graphics::ATTRIBUTE,
        "printInterpAttrChan" => &graphics::CHANNEL,
        "printInterpSlot" => &graphics::SLOT,
        "printOffset" => &offset::BUFFER_OR_LDS,
        "printOModSI" => &immediate::OUTPUT_SCALE,
        "printR128A16" => &graphics::R128_OR_A16,
        "printSendMsg" => &message::MESSAGE,
        "printSMEMOffset" | "printSMRDOffset20" => &offset::SCALAR,
        "printSMEMOffsetMod" => &offset::SCALAR_NAMED,
        "printSMRDLiteralOffset" => &offset::SCALAR_LITERAL,
        "printSMRDOffset8" => &offset::SCALAR_BYTE,
        "printSwizzle" => &swizzle::SWIZZLE,
        "printU16ImmOperand" if class == "U16Imm" => &immediate::UNSIGNED_16,
        "printU16ImmOperand" => &immediate::ANY_16,
        "printVGPRIndexMode" | "printGPRIdxMode" => &immediate::INDEX_MODE,
        "printWaitFlag" | "printSWaitCnt" => &wait::COUNTERS,
        "printOperand" if kind.operand_type == "OPERAND_PCREL" => &immediate::BRANCH,
        "printOperand" if class == "Imm" => &immediate::PLAIN,
        _ => return None,
    })
}

/// The operand as a plain number, which every macro-like one may also be.
fn read_raw(
    cursor: &mut Cursor,
    what: &str,
    range: std::ops::RangeInclusive<i64>,
) -> Parsed<Option<u32>> {
    cursor.at_number().then(|| cursor.ranged(what, range)).transpose()
}

/// A symbolic name for a number, on the GPUs that have it.
struct Name {
    text: &'static str,
    value: u32,
    exists: fn(&Gpu) -> bool,
}

const fn name(text: &'static str, value: u32, exists: fn(&Gpu) -> bool) -> Name {
    Name { text, value, exists }
}

fn name_of(names: &[Name], value: u32, gpu: &Gpu) -> Option<&'static str> {
    names.iter().find(|name| name.value == value && (name.exists)(gpu)).map(|name| name.text)
}

/// One of `names`, or `None` if a number comes next.
fn read_name(cursor: &mut Cursor, what: &str, names: &[Name], gpu: &Gpu) -> Parsed<Option<u32>> {
    if cursor.at_number() {
        return Ok(None);
    }
    let start = *cursor;
    let word = cursor.word();
    let spelled = || names.iter().filter(|name| name.text.eq_ignore_ascii_case(word));
    if let Some(name) = spelled().find(|name| (name.exists)(gpu)) {
        return Ok(Some(name.value));
    }
    let known: Vec<_> =
        names.iter().filter(|name| (name.exists)(gpu)).map(|name| name.text).collect();
    let known = known.join(", ");
    Err(match spelled().next() {
        Some(name) => format!("{} has no {}; it has {known}", gpu.name, name.text),
        None => start.expected(&format!("{what} ({known})")),
    })
}
