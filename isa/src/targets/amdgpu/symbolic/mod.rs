//! Operands that are one number in the encoding and have a syntax of their own in the text.
//!
//! Each is a [`Notation`], found by the `PrintMethod` of its record. To add one, write its two
//! functions in the file for its family and give it a row in [`NOTATIONS`].

mod cache_policy;
mod format;
mod graphics;
mod hardware_register;
mod immediate;
mod lanes;
mod message;
mod notation;
mod offset;
mod swizzle;
mod wait;

pub(super) use cache_policy::RETURNS;
pub(super) use format::{FORMAT, FORMAT_BEFORE_OFFSET};
pub(super) use lanes::{DPP8_FETCH_INACTIVE, dpp8_is_marked, is_row_broadcast};
pub(super) use notation::{Context, Notation};

use crate::operands::Key::{All, DecoderMethod, MatchClass, OperandType, PrintMethod};
use crate::operands::OperandTable;

/// Names that older releases gave to the same methods are listed too.
pub(super) const NOTATIONS: OperandTable<&Notation> = OperandTable(&[
    (MatchClass("*SMEMOffsetMod"), &offset::SCALAR_NAMED),
    (DecoderMethod("decodeVersionImm"), &immediate::VERSION),
    (PrintMethod("printBitOp3"), &immediate::TRUTH_TABLE),
    (PrintMethod("printBLGP"), &lanes::LANE_GROUP),
    (PrintMethod("printBoundCtrl|printDppBoundCtrl"), &lanes::BOUND_CONTROL),
    (PrintMethod("printCPol"), &cache_policy::CACHE_POLICY),
    (PrintMethod("printDepCtr"), &wait::DEPENDENCY_COUNTERS),
    (PrintMethod("printDelayFlag|printSDelayALU"), &wait::DELAY),
    (PrintMethod("printDim"), &graphics::DIMENSION),
    (PrintMethod("printDPP8"), &lanes::DPP8),
    (PrintMethod("printDPPCtrl"), &lanes::DPP_CONTROL),
    (PrintMethod("printEndpgm"), &immediate::END_CODE),
    (PrintMethod("printExpTgt"), &graphics::EXPORT_TARGET),
    (PrintMethod("printFI|printDppFI"), &lanes::FETCH_INACTIVE),
    (PrintMethod("printFlatOffset"), &offset::FLAT),
    (PrintMethod("printFORMAT"), &FORMAT),
    (PrintMethod("printHwreg"), &hardware_register::HARDWARE_REGISTER),
    (PrintMethod("printInterpAttr"), &graphics::ATTRIBUTE),
    (PrintMethod("printInterpAttrChan"), &graphics::CHANNEL),
    (PrintMethod("printInterpSlot"), &graphics::SLOT),
    (PrintMethod("printOffset"), &offset::BUFFER_OR_LDS),
    (PrintMethod("printOModSI"), &immediate::OUTPUT_SCALE),
    (PrintMethod("printR128A16"), &graphics::R128_OR_A16),
    (PrintMethod("printSendMsg"), &message::MESSAGE),
    (PrintMethod("printSMEMOffset|printSMRDOffset20"), &offset::SCALAR),
    (PrintMethod("printSMEMOffsetMod"), &offset::SCALAR_NAMED),
    (PrintMethod("printSMRDLiteralOffset"), &offset::SCALAR_LITERAL),
    (PrintMethod("printSMRDOffset8"), &offset::SCALAR_BYTE),
    (PrintMethod("printSwizzle"), &swizzle::SWIZZLE),
    (All(&[PrintMethod("printU16ImmOperand"), MatchClass("U16Imm")]), &immediate::UNSIGNED_16),
    (PrintMethod("printU16ImmOperand"), &immediate::ANY_16),
    (PrintMethod("printVGPRIndexMode|printGPRIdxMode"), &immediate::INDEX_MODE),
    (PrintMethod("printWaitFlag|printSWaitCnt"), &wait::COUNTERS),
    (All(&[PrintMethod("printOperand"), OperandType("OPERAND_PCREL")]), &immediate::BRANCH),
    (All(&[PrintMethod("printOperand"), MatchClass("Imm")]), &immediate::PLAIN),
]);
