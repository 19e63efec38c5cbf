//! AVR's assembly language. Its words are stored as little-endian halves.

use tdgrok_tablegen::Record;

use crate::byte_order::ByteOrder::LittleUnits;
use crate::conventions::{Conventions, RECENT_RELEASES};
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::operands::Key::{Name, PrintMethod};
use crate::operands::OperandTable;
use crate::source_style::{BareSymbols, SourceStyle};
use crate::syntax::Line;
use crate::target::{Amendments, Target};
use crate::word_bit::{Meaning, WordBit};

pub(super) struct Avr;

#[rustfmt::skip]
const NOTATIONS: OperandTable<&str> = OperandTable(&[
    (Name("DREGS"), "r{unsigned} | r{+1}:r{unsigned} | X{=26} | Y{=28} | Z{=30}"),
    (Name("IWREGS"), "r{+24} | r{+25}:r{+24} | X{=2} | Y{=4} | Z{=6}"),
    (Name("ZREG"), "Z"),
    (Name("LDSTPtrReg|PTRREGS"), "Z | Y{=2} | X{=7}"),
    (Name("memri"), "Z+{5-0} | Y+{5-0}{6 =1}"),
    (PrintMethod("printPCRelImm"), ".{signed *2 sign pc*2+2} | {signed *2}"),
    (Name("call_target"), "{*2 address*2}"),
    (Name("imm*"), "{wraps}"),
]);

const AMENDMENTS: Amendments = Amendments {
    operands: &[("*PtrPi*|*PtrPd*", "ptrreg|base_wb", "Z | Y{=2} | X{=3}")],
    aliases: &[
        ("ldd $reg, Y+0", "LDRdPtr $reg, 2", 1),
        ("ldd $reg, Z+0", "LDRdPtr $reg, 0", 1),
        ("std Y+0, $reg", "STPtrRr 2, $reg", 1),
        ("std Z+0, $reg", "STPtrRr 0, $reg", 1),
    ],
};

impl Target for Avr {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            defers_addresses: true,
            triples: &[("avr", &[])],
            default_cpus: &["avr5"],
            byte_order: LittleUnits(2),
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        SourceStyle {
            word_size: 2,
            bare_symbols: BareSymbols::Anywhere,
            operators: &[("lo8|hi8|hh8|hlo8|hhi8|pm|pm_lo8|pm_hi8|pm_hh8|gs", "*", "{}")],
            reserved_words: "x|y|z",
            ..SourceStyle::DEFAULT
        }
    }

    fn notations(&self) -> OperandTable<&'static str> {
        NOTATIONS
    }

    fn amendments(&self) -> Amendments {
        AMENDMENTS
    }

    /// Bit 12 of a load or store is set if it changes its pointer, or if that is X.
    fn reshape<'a>(&self, mut bits: Vec<WordBit<'a>>, record: Record) -> Option<Vec<WordBit<'a>>> {
        if record.string("PostEncoderMethod") == Some("loadStorePostEncoder") {
            // From LLVM 20 on the records leave the pointer's own bits to that method too.
            bits.get_mut(2)?.meaning = Meaning::Field("ptrreg", 0);
            bits.get_mut(3)?.meaning = Meaning::Field("ptrreg", 1);
            let is_plain = bits.iter().take(2).all(|bit| bit.meaning == Meaning::Fixed(false));
            bits.get_mut(12)?.meaning =
                if is_plain { Meaning::Field("ptrreg", 2) } else { Meaning::Fixed(true) };
        }
        Some(bits)
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Avr {
    /// The smallest CPUs have only the upper 16 registers.
    fn doubts_example(&self, _: Instruction, text: &Line, machine: &Machine) -> bool {
        let mut registers = text
            .as_str()
            .split([' ', '\t', ','])
            .filter_map(|it| it.strip_prefix('r')?.parse::<u8>().ok());
        registers.any(|number| number < 16) && machine.has("tinyencoding")
    }
}
