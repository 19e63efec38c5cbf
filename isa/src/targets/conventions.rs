//! The few facts about each of LLVM's targets that its records leave to C++.

use crate::byte_order::ByteOrder::{self, Big, BigUnits, Little, LittleUnits};
use crate::machine::Machine;
use crate::model::{FeatureSet, Instruction, Isa};

/// The name of a feature of our own, for targets where LLVM goes by the triple.
pub(crate) const LITTLE_ENDIAN: &str = "little-endian";

pub(crate) struct Conventions {
    name: &'static str,
    pub(crate) default_cpu: Option<&'static str>,
    byte_order: ByteOrder,
    /// Other byte orders, with the features that select them. The first that applies wins.
    byte_order_modes: &'static [(&'static [&'static str], ByteOrder)],
    /// The starts of decoder namespaces that are in use only while a feature is on.
    namespace_modes: &'static [(&'static str, &'static str)],
    /// Decoder namespaces that are tried after the others, in this order.
    late_namespaces: &'static [&'static str],
    pub(crate) reshape: Reshape,
    pub(crate) register_prefix: &'static str,
    pub(crate) register_names: RegisterNames,
    pub(crate) immediate_prefix: &'static str,
    pub(crate) comment_markers: &'static [&'static str],
    /// What `Inst` leaves out, where that is too much to offer text.
    pub(crate) caveat: Option<&'static str>,
}

/// How `Inst` differs from the word in memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reshape {
    No,
    /// A long immediate is the top of `Inst`, but comes last.
    Arc,
    /// `Inst` is the big-endian form; little-endian swaps the registers and each number's bytes.
    Bpf,
    /// Bits 15-14 end a packet. Halves of a duplex are no instructions of their own.
    Hexagon,
    /// `Inst` is the opcode: one byte, or a prefix and a LEB128 number.
    WebAssembly,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RegisterNames {
    AsmName,
    AltName,
    /// The bare `HWEncoding`, if the name is a numbered one.
    Number,
}

const DEFAULT: Conventions = Conventions {
    name: "",
    default_cpu: None,
    byte_order: Little,
    byte_order_modes: &[],
    namespace_modes: &[],
    late_namespaces: &[""],
    reshape: Reshape::No,
    register_prefix: "",
    register_names: RegisterNames::AsmName,
    immediate_prefix: "",
    comment_markers: &["//", ";", "#"],
    caveat: None,
};

static KNOWN: &[Conventions] = &[
    Conventions {
        name: "AArch64",
        late_namespaces: &["Fallback"],
        immediate_prefix: "#",
        comment_markers: &["//", ";"],
        ..DEFAULT
    },
    Conventions { name: "ARC", byte_order: LittleUnits(2), reshape: Reshape::Arc, ..DEFAULT },
    Conventions {
        name: "ARM",
        default_cpu: Some("cortex-a15"),
        byte_order_modes: &[(&["thumb-mode"], LittleUnits(2))],
        namespace_modes: &[("Thumb", "thumb-mode"), ("MVE", "thumb-mode")],
        late_namespaces: &["CoProc", "Thumb2CoProc"],
        immediate_prefix: "#",
        comment_markers: &["//", "@", ";"],
        ..DEFAULT
    },
    Conventions { name: "AVR", default_cpu: Some("avr5"), byte_order: LittleUnits(2), ..DEFAULT },
    Conventions {
        name: "BPF",
        namespace_modes: &[("BPFALU32", "alu32")],
        late_namespaces: &["BPF"],
        reshape: Reshape::Bpf,
        ..DEFAULT
    },
    Conventions {
        name: "CSKY",
        byte_order: LittleUnits(2),
        register_names: RegisterNames::AltName,
        ..DEFAULT
    },
    Conventions {
        name: "Hexagon",
        late_namespaces: &["", "EXT_mmvec", "MustExtend"],
        reshape: Reshape::Hexagon,
        comment_markers: &["//"],
        ..DEFAULT
    },
    Conventions {
        name: "Lanai",
        byte_order: Big,
        register_prefix: "%",
        comment_markers: &["//", "!"],
        ..DEFAULT
    },
    Conventions {
        name: "LoongArch",
        default_cpu: Some("la464"),
        register_prefix: "$",
        register_names: RegisterNames::AltName,
        ..DEFAULT
    },
    Conventions {
        name: "M68k",
        byte_order: BigUnits(2),
        immediate_prefix: "#",
        register_prefix: "%",
        comment_markers: &["//", ";"],
        ..DEFAULT
    },
    Conventions {
        name: "Mips",
        default_cpu: Some("mips32r2"),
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
        ],
        late_namespaces: &["MicroMips", "Mips", ""],
        register_prefix: "$",
        ..DEFAULT
    },
    Conventions { name: "MSP430", immediate_prefix: "#", comment_markers: &["//", ";"], ..DEFAULT },
    Conventions {
        name: "PPC",
        byte_order: Big,
        byte_order_modes: &[(&[LITTLE_ENDIAN], LittleUnits(4))],
        namespace_modes: &[("SPE", "spe")],
        register_names: RegisterNames::Number,
        ..DEFAULT
    },
    Conventions {
        name: "Sparc",
        byte_order: Big,
        byte_order_modes: &[(&[LITTLE_ENDIAN], Little)],
        namespace_modes: &[("SparcV9", "v9")],
        late_namespaces: &["SparcV8", "Sparc"],
        register_prefix: "%",
        comment_markers: &["//", "!"],
        ..DEFAULT
    },
    Conventions {
        name: "SPIRV",
        caveat: Some("`Inst` holds only the opcode; the word count and the operands follow it"),
        ..DEFAULT
    },
    Conventions { name: "SystemZ", byte_order: Big, register_prefix: "%", ..DEFAULT },
    Conventions {
        name: "VE",
        register_prefix: "%",
        register_names: RegisterNames::AltName,
        ..DEFAULT
    },
    Conventions {
        name: "WebAssembly",
        reshape: Reshape::WebAssembly,
        caveat: Some("`Inst` holds only the opcode; any immediates follow it"),
        ..DEFAULT
    },
];

impl Conventions {
    /// An unknown target is taken to be little-endian, with bare registers and numbers.
    pub(crate) fn of(target: &str) -> &'static Conventions {
        KNOWN.iter().find(|known| known.name == target).unwrap_or(&DEFAULT)
    }

    pub(crate) fn byte_order(&self, isa: &Isa, features: &FeatureSet) -> ByteOrder {
        let is_on = |name: &&str| isa.feature(name).is_some_and(|it| features.contains(it));
        let mode = self.byte_order_modes.iter().find(|(names, _)| names.iter().all(is_on));
        mode.map_or(self.byte_order, |(_, order)| *order)
    }

    pub(crate) fn has_little_endian_mode(&self) -> bool {
        self.byte_order_modes.iter().any(|(names, _)| names.contains(&LITTLE_ENDIAN))
    }

    /// The feature that must be on for the instruction's decoder namespace to be in use.
    pub(crate) fn mode_of(&self, instruction: Instruction) -> Option<&'static str> {
        let namespace = instruction.decoder_namespace();
        let mode = self.namespace_modes.iter().find(|(prefix, _)| namespace.starts_with(prefix));
        mode.map(|(_, feature)| *feature).filter(|it| instruction.isa().feature(it).is_some())
    }

    /// Gives each instruction the turn of its decoder namespace, if that is in use.
    pub(crate) fn ranking(&self, machine: &Machine) -> impl Fn(Instruction) -> Option<u32> {
        let off = self.namespace_modes.iter().filter(|(_, feature)| !machine.has(feature));
        let unused: Vec<_> = off.map(|(prefix, _)| prefix).collect();
        move |instruction| {
            let namespace = instruction.decoder_namespace();
            let is_used = !unused.iter().any(|prefix| namespace.starts_with(**prefix));
            let lateness = self.late_namespaces.iter().position(|late| *late == namespace);
            is_used.then(|| lateness.map_or(0, |lateness| lateness as u32 + 1))
        }
    }
}
