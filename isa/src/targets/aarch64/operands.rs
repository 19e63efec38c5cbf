//! Which spelling each kind of AArch64's operands takes.

use std::sync::Arc;

use super::bitmask::Bitmask;
use super::conditions::{Opposite, conditions};
use super::constants::{Addend, ByteMask, ShiftedByte, SmallFloat};
use super::data::Table;
use super::lists::{TileList, VectorList};
use super::modifiers::{Extension, FixedIndex, IndexExtension, Shift};
use super::names::{Names, Unnamed, either_float};
use super::numbers::{Steps, Style};
use super::registers::{Base, Pair, Single, matrix};
use crate::operands::Key::{All, AnyRegister, EncoderMethod, MatchClass, PrintMethod};
use crate::operands::{Key, OperandTable, Parts, Site, Spell, Spelling, spelled};

const PLAIN: Key = PrintMethod("|printOperand|printImm|printSImm|printImmScale|printUImm12Offset");

#[rustfmt::skip]
pub(super) const OPERANDS: OperandTable<Spell> = OperandTable(&[
    // Registers
    (MatchClass("GPR64sp0"), |it| spelled(Base(Single::new(it, "")?))),
    (MatchClass("GPR32as64"), |it| spelled(Single::with_letters(it, "x", "")?)),
    (PrintMethod("printGPR64as32"), |it| spelled(Single::with_letters(it, "w", "")?)),
    (PrintMethod("printGPRSeqPairsClassOperand"), |it| spelled(Pair::new(it)?)),
    (PrintMethod("printSyspXzrPair"), |it| spelled(Pair::of_zeros(it)?)),
    (PrintMethod("printVRegOperand"), |it| spelled(Single::with_letters(it, "v", "")?)),
    (PrintMethod("printSVERegOp"), |it| spelled(Single::new(it, &arrangement(it))?)),
    (PrintMethod("printZPRasFPR"), |it| spelled(Single::with_letters(it, size_letter(it)?, "")?)),
    (PrintMethod("printPredicateAsCounter"), |it| spelled(Single::with_letters(it, "pn", &size(it))?)),
    (PrintMethod("printRegWithShiftExtend"), |it| spelled(FixedIndex::new(it)?)),
    (PrintMethod("*VectorList"), |it| spelled(VectorList::new(it, &arrangement(it))?)),
    (PrintMethod("printMatrixTileList"), |_| spelled(TileList)),
    (PrintMethod("printMatrix|printMatrixTile"), |it| spelled(matrix(it, "", &size(it))?)),
    (PrintMethod("printMatrixTileVector"), tile_slices),
    (All(&[AnyRegister, PrintMethod("|printOperand|printGPR64x8|printPostIncOperand")]), register),

    // What follows a register or a number
    (PrintMethod("printShiftedRegister|printExtendedRegister"), |_| spelled(Parts(""))),
    (PrintMethod("printShifter"), |it| spelled(Shift::new(it)?)),
    (PrintMethod("printArithExtend"), |it| spelled(Extension::new(it))),
    (PrintMethod("printMemExtend"), |it| spelled(IndexExtension::new(it)?)),
    (PrintMethod("printVectorIndex"), |it| styled(Steps::of_class(it), Style::Lane)),
    (PrintMethod("printMatrixIndex"), |it| styled(Steps::of_class(it), Style::Bare)),
    (PrintMethod("printImmRangeScale"), |it| styled(Steps::of_class(it), Style::Slices)),

    // Names
    (PrintMethod("printCondCode"), |it| spelled(conditions(it))),
    (PrintMethod("printInverseCondCode"), |it| spelled(Opposite(conditions(it)))),
    (PrintMethod("printMRSSystemRegister"), |it| spelled(Names::system_registers(it, false)?)),
    (PrintMethod("printMSRSystemRegister"), |it| spelled(Names::system_registers(it, true)?)),
    (MatchClass("SystemPStateFieldWithImm0_15"), |it| state_field(it, Table::WideStateField)),
    (MatchClass("SystemPStateFieldWithImm0_1"), |it| state_field(it, Table::NarrowStateField)),
    (MatchClass("SVCR"), |it| spelled(Names::streaming_controls(it)?)),
    (MatchClass("Barrier"), |it| barrier(it, Table::DataBarrier, Unnamed::Number)),
    (MatchClass("BarriernXS"), |it| barrier(it, Table::DataBarrierNxs, Unnamed::Never)),
    (MatchClass("PSBHint"), |it| barrier(it, Table::ProfilingBarrier, Unnamed::Never)),
    (MatchClass("BTIHint"), |it| spelled(Names::branch_targets(it)?)),
    (MatchClass("PHint"), |it| named(it, Table::StoreHint, "a hint", Unnamed::Unread)),
    (MatchClass("Prefetch"), |it| spelled(Names::prefetches(it, Table::Prefetch)?)),
    (MatchClass("SVEPrefetch"), |it| spelled(Names::prefetches(it, Table::SvePrefetch)?)),
    (MatchClass("RangePrefetch"), |it| spelled(Names::prefetches(it, Table::RangePrefetch)?)),
    (MatchClass("SVEPattern"), |it| named(it, Table::Pattern, "a pattern", Unnamed::Number)),
    (MatchClass("SVEVecLen*"), |it| named(it, Table::VectorCount, "a length", Unnamed::Never)),

    // Constants
    (MatchClass("AddSubImm"), |_| spelled(Addend { is_negated: false })),
    (MatchClass("AddSubImmNeg"), |_| spelled(Addend { is_negated: true })),
    (PrintMethod("printImm8OptLsl"), shifted_byte),
    (MatchClass("LogicalImm*|SVELogicalImm*|SVEPreferredLogicalImm*"), |it| spelled(Bitmask::new(it)?)),
    (PrintMethod("printFPImmOperand"), |_| spelled(SmallFloat)),
    (PrintMethod("printExactFPImm"), |it| spelled(either_float(it)?)),
    (PrintMethod("printSIMDType10Operand"), |_| spelled(ByteMask)),
    // An idiom stands in for the first, and the second is a part of a symbol's address.
    (MatchClass("*MovAlias|MovWSymbol*|MovZSymbol*|MovKSymbol*"), |_| None),

    // Distances
    (MatchClass("AdrLabel"), |it| distance(it, true, 1)),
    (MatchClass("AdrpLabel"), |it| distance(it, true, 4096)),
    (MatchClass("PAuthPCRelLabel*"), |it| distance(it, false, -4)),
    (PrintMethod("printAlignedLabel"), |it| distance(it, true, 4)),

    // Other numbers
    (PrintMethod("printSysCROperand"), |it| styled(Steps::of_class(it), Style::ControlRegister)),
    (PrintMethod("printComplexRotationOp"), |it| spelled(Steps::rotation(it)?)),
    (PrintMethod("printImmHex"), |it| styled(Steps::of_class(it), Style::Hex)),
    (EncoderMethod("getSVEIncDecImm"), |it| styled(Steps::of_class(it), Style::Multiplier)),
    (EncoderMethod("getVecShiftR*"), |it| spelled(Steps::of_class(it)?.counting_down())),
    (EncoderMethod("getFixedPointScaleOpValue"), |it| spelled(Steps::fraction_bits(it)?)),
    (MatchClass("UImm6P1"), |it| spelled(Steps::of_class(it)?.standing_for(-1))),
    (MatchClass("UImm6M1"), |it| spelled(Steps::of_class(it)?.standing_for(1))),
    (PLAIN, |it| spelled(Steps::of_class(it)?)),
]);

type Spelled = Option<Arc<dyn Spelling>>;

fn barrier(site: Site, table: Table, unnamed: Unnamed) -> Spelled {
    spelled(Names::barriers(site, table, unnamed)?)
}

fn state_field(site: Site, table: Table) -> Spelled {
    named(site, table, "a field of the processor's state", Unnamed::Never)
}

fn named(site: Site, table: Table, what: &'static str, unnamed: Unnamed) -> Spelled {
    spelled(Names::new(site, table, what, unnamed)?)
}

/// A register of a file that we do not know is written as its record says.
fn register(site: Site) -> Spelled {
    Single::new(site, "").map_or_else(|| spelled(matrix(site, "", "")?), spelled)
}

fn tile_slices(site: Site) -> Spelled {
    spelled(matrix(site, if site.print_arguments() == "0" { "h" } else { "v" }, "")?)
}

fn styled(steps: Option<Steps>, style: Style) -> Spelled {
    spelled(steps?.styled(style))
}

fn distance(site: Site, is_signed: bool, step: i64) -> Spelled {
    styled(Steps::of_width(site.width()?, is_signed, step), Style::Distance)
}

/// The printer's argument is the type of an element, such as `uint16_t`.
fn shifted_byte(site: Site) -> Spelled {
    let element = site.print_arguments();
    let width = element.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok();
    let element_width = width.filter(|it| (8..=64).contains(it))?;
    spelled(ShiftedByte { element_width, is_signed: !element.starts_with('u') })
}

/// `printTypedVectorList<16, 'b'>` gives `.16b`, and with a count of 0 it gives `.b`.
fn arrangement(site: Site) -> String {
    let letters = site.print_arguments().chars().filter(char::is_ascii_alphanumeric);
    let letters: String = letters.skip_while(|&it| it == '0').collect();
    if letters.is_empty() { letters } else { format!(".{letters}") }
}

/// `printMatrix<32>` gives `.s`, and a size of 0 gives nothing.
fn size(site: Site) -> String {
    size_letter(site).map(|letter| format!(".{letter}")).unwrap_or_default()
}

fn size_letter(site: Site) -> Option<&'static str> {
    let position =
        ["8", "16", "32", "64", "128"].iter().position(|&it| it == site.print_arguments())?;
    Some(["b", "h", "s", "d", "q"][position])
}
