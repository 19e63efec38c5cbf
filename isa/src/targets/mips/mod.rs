//! The assembly language of MIPS, which has both byte orders, and microMIPS and MIPS16 as modes.

mod mnemonics;
mod operands;
mod source;

use crate::byte_order::ByteOrder::{Big, Little, LittleUnits};
use crate::conventions::{Conventions, LITTLE_ENDIAN, RECENT_RELEASES};
use crate::grammar::Tables;
use crate::input;
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Instruction;
use crate::operands::{OperandTable, Spell};
use crate::source_style::SourceStyle;
use crate::syntax::Line;
use crate::target::{Amendments, Target};

pub(super) struct Mips;

impl Target for Mips {
    fn conventions(&self) -> Conventions {
        Conventions {
            exact_releases: RECENT_RELEASES,
            listed_target: |mnemonic, address, target| match mnemonic {
                "j" | "jal" | "jalx" => (target & 0xfff_ffff).to_string(),
                _ => input::from_dot(mnemonic, address, target),
            },
            unchecked_modes: &[(&["micromips", "mips32r6"], u32::MAX), (&["mips16"], u32::MAX)],
            triples: &[
                ("mips64el", &["gp64", LITTLE_ENDIAN]),
                ("mips64", &["gp64"]),
                ("mipsel", &[LITTLE_ENDIAN]),
                ("mips", &[]),
            ],
            default_cpus: &["mips32r2"],
            byte_order: Big,
            byte_order_modes: &[
                (&[LITTLE_ENDIAN, "micromips"], LittleUnits(2)),
                (&[LITTLE_ENDIAN, "mips16"], LittleUnits(2)),
                (&[LITTLE_ENDIAN], Little),
            ],
            namespace_modes: &[
                ("MicroMips", "micromips"),
                ("Mips64", "gp64"),
                ("MipsFP64", "fp64"),
                ("CnMips", "cnmips"),
                ("COP3_", "-mips3_32"),
                ("Mips32r6_64r6_GP64", "gp64"),
                ("Mips32r6_64r6_PTR64", "ptr64"),
                ("Mips32_64_PTR64", "ptr64"),
                ("Mips", "-micromips"),
            ],
            late_namespaces: &[
                "MicroMips",
                "MicroMipsFP64",
                "Mips32r6_64r6",
                "CnMips",
                "Mips64",
                "MipsFP64",
                "Mips",
                "",
            ],
            register_prefix: "$",
            ..Conventions::DEFAULT
        }
    }

    fn source_style(&self) -> SourceStyle {
        source::STYLE
    }

    fn notations(&self) -> OperandTable<&'static str> {
        operands::NOTATIONS
    }

    fn operands(&self) -> OperandTable<Spell> {
        operands::OPERANDS
    }

    fn amendments(&self) -> Amendments {
        mnemonics::AMENDMENTS
    }

    fn tables(&self) -> Tables {
        mnemonics::TABLES
    }

    fn manual_style(&self) -> &dyn ManualStyle {
        self
    }
}

impl ManualStyle for Mips {
    /// LLVM cannot assemble MIPS16, nor microMIPS for 64 bits. Early CPUs have one condition flag,
    /// and no selector of registers or kind of `sync`.
    fn doubts_example(&self, instruction: Instruction, text: &Line, machine: &Machine) -> bool {
        let has_selector =
            instruction.operands().iter().any(|it| it.name == "sel" || it.name == "stype");
        let has_later_flag = text.as_str().contains("$fcc") && !text.as_str().contains("$fcc0");
        machine.has("mips16")
            || instruction.name().starts_with("CRC32")
            || machine.has("micromips") && machine.has("gp64")
            || has_later_flag && !machine.has("mips4_32")
            || has_selector && !machine.has("mips32")
    }
}
