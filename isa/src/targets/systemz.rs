//! SystemZ's assembly language, as GNU writes it.

use crate::byte_order::ByteOrder::Big;
use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::grammar::Tables;
use crate::operands::Key::{All, AnyRegister, Before, EncoderMethod, Name, PrintMethod, Since};
use crate::operands::{OperandTable, Spell, spelled};
use crate::source_style::SourceStyle;
use crate::target::Target;

pub(super) struct SystemZ;

/// An address has a base, a displacement, and a third part. Register 0 stands for none.
#[rustfmt::skip]
const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (All(&[Name("ADDR64"), Before(17)]), "{GR64Bit}"),
    (Name("ADDR64"), "0 | {GR64Bit}"),
    (All(&[PrintMethod("printPCRel*"), Since(21)]), "{signed *2 pc*2}"),
    (PrintMethod("printPCRel*"), "{signed *2 hex64 pc*2}"),
    // Until LLVM 17 an address is one field, which has the halves of a long displacement swapped.
    (EncoderMethod("getBDAddr12Encoding"), "{11-0} | {11-0}({15-12 GR64Bit})"),
    (EncoderMethod("getBDAddr20Encoding"), "{7-0,19-8 signed} | {7-0,19-8 signed}({23-20 GR64Bit})"),
    (EncoderMethod("getBDXAddr12Encoding"), "{11-0} | {11-0}({15-12 GR64Bit}) | {printed}{11-0}({19-16 GR64Bit}) \
        | {11-0}({19-16 GR64Bit},{15-12 GR64Bit}) | {11-0}(,{15-12 GR64Bit})"),
    (EncoderMethod("getBDXAddr20Encoding"), "{7-0,19-8 signed} | {7-0,19-8 signed}({23-20 GR64Bit}) \
        | {printed}{7-0,19-8 signed}({27-24 GR64Bit}) | {7-0,19-8 signed}({27-24 GR64Bit},{23-20 GR64Bit}) \
        | {7-0,19-8 signed}(,{23-20 GR64Bit})"),
    (EncoderMethod("getBDLAddr12Len*"), "{11-0}({23-16 +1}) | {11-0}({23-16 +1},{15-12 GR64Bit})"),
    (EncoderMethod("getBDRAddr12Encoding"), "{11-0}({19-16 GR64Bit}) | {11-0}({19-16 GR64Bit},{15-12 GR64Bit})"),
    (EncoderMethod("getBDVAddr12Encoding"), "{11-0}({20-16 VR128Bit}) | {11-0}({20-16 VR128Bit},{15-12 GR64Bit})"),
    (All(&[PrintMethod("printBDXAddrOperand"), Before(18)]), "{#1} | {#1}({#0 GR64Bit}) \
        | {printed}{#1}({#2 GR64Bit}) | {#1}({#2 GR64Bit},{#0 GR64Bit}) | {#1}(,{#0 GR64Bit})"),
    (All(&[PrintMethod("printBDVAddrOperand"), Before(18)]), "{#1}({#2}) | {#1}({#2},{#0 GR64Bit})"),
    (PrintMethod("printBDAddrOperand"), "{#1} | {#1}({#0 GR64Bit})"),
    (PrintMethod("printBDXAddrOperand"), "{#1} | {#1}({#0 GR64Bit}) | {#1}({#2 GR64Bit},0) \
        | {#1}({#2 GR64Bit},{#0 GR64Bit}) | {#1}(,{#0 GR64Bit})"),
    (PrintMethod("printBDLAddrOperand"), "{#1}({#2 +1}) | {#1}({#2 +1},{#0 GR64Bit})"),
    (PrintMethod("printBDRAddrOperand"), "{#1}({#2}) | {#1}({#2},{#0 GR64Bit})"),
    (PrintMethod("printBDVAddrOperand"), "{#1}({#2},0) | {#1}({#2},{#0 GR64Bit}) | {#1}({#2})"),
]);

const OPERANDS: OperandTable<Spell> = OperandTable(&[(AnyRegister, |site| {
    let site = Some(site).filter(|it| it.kind.name != "ADDR64")?;
    let registers = site.registers(|it| vec![it.asm_name.clone(), it.encoding.to_string()])?;
    spelled(registers.or_bare_numbers())
})]);

impl Target for SystemZ {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            defers_addresses: true,
            triples: &[("s390x", &[])],
            byte_order: Big,
            length: Some(|bytes| [2, 4, 4, 6][usize::from(bytes.first().map_or(0, |it| it >> 6))]),
            register_prefix: "%",
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        SourceStyle { word_size: 2, aligns_in_bytes: true, ..SourceStyle::DEFAULT }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        NOTATIONS
    }

    fn operands(&self) -> OperandTable<Spell> {
        OPERANDS
    }

    fn tables(&self) -> Tables {
        Tables { prints_aliases: false, ..Tables::EMPTY }
    }
}
