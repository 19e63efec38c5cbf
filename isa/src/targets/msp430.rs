//! MSP430's assembly language, in which two registers also stand for small constants.

use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::operands::Key::{Name, PrintMethod};
use crate::operands::OperandTable;
use crate::source_style::{BareSymbols, SourceStyle};
use crate::target::Target;

pub(super) struct Msp430;

/// A jump is printed as its distance in bytes, but read as its field.
#[rustfmt::skip]
const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (Name("cg*imm"), "#{5-4,0 ?/0/?/1/4/2/8/-1}{1 =1}"),
    (Name("i8imm|i16imm"), "#{wraps}"),
    (Name("indreg"), "@{GR16}"),
    (Name("postreg"), "@{GR16}+"),
    (Name("memsrc|memdst"), "{19-4 signed wraps} | &{19-4 signed wraps}{3-0 =2} | {19-4 signed wraps}({3-0 GR16}) | @{3-0 GR16}"),
    (PrintMethod("printCCOperand"), "{ne=nz/eq=z/lo=nc/hs=c/n/ge/l}"),
    (PrintMethod("printPCRelImmOperand"), "{printed}${signed *2 +2 sign pc*2+2} | ${signed} | {signed}"),
]);

impl Target for Msp430 {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            length: Some(length),
            late_namespaces: &["Gamma", "Delta", "Alpha", ""],
            triples: &[("msp430", &[])],
            comment_markers: &["//", ";"],
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        SourceStyle { word_size: 2, bare_symbols: BareSymbols::Anywhere, ..SourceStyle::DEFAULT }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        NOTATIONS
    }
}

/// An operand has a word of its own if it is indexed, absolute or a constant that no register gives.
fn length(bytes: &[u8]) -> usize {
    let &[low, high, ..] = bytes else { return 2 };
    let has_word = |register| matches!((low >> 4 & 3, register), (1, 0..=2 | 4..) | (3, 0));
    2 + 2 * match high >> 5 {
        0 => usize::from(has_word(low & 15)),
        1 => 0,
        _ => usize::from(has_word(high & 15)) + usize::from(low >> 7),
    }
}
