//! LLVM's targets. One that has a file or a folder keeps its row there.

use super::{Conventions, LITTLE_ENDIAN, aarch64, amdgpu, nvptx, reshape, riscv, x86};
use crate::byte_order::ByteOrder::{Big, BigUnits, Little, LittleUnits};
use crate::grammar::RegisterNames;

const DEFAULT: Conventions = Conventions::DEFAULT;

pub(super) static KNOWN: &[Conventions] = &[
    aarch64::CONVENTIONS,
    amdgpu::CONVENTIONS,
    nvptx::CONVENTIONS,
    riscv::CONVENTIONS,
    x86::CONVENTIONS,
    Conventions { name: "ARC", byte_order: LittleUnits(2), reshape: reshape::arc, ..DEFAULT },
    Conventions {
        name: "ARM",
        default_cpus: &["cortex-a15"],
        byte_order_modes: &[(&["thumb-mode"], LittleUnits(2))],
        namespace_modes: &[("Thumb", "thumb-mode"), ("MVE", "thumb-mode")],
        late_namespaces: &["CoProc", "Thumb2CoProc"],
        immediate_prefix: "#",
        comment_markers: &["//", "@", ";"],
        ..DEFAULT
    },
    Conventions { name: "AVR", default_cpus: &["avr5"], byte_order: LittleUnits(2), ..DEFAULT },
    Conventions {
        name: "BPF",
        namespace_modes: &[("BPFALU32", "alu32")],
        late_namespaces: &["BPF"],
        reshape: reshape::bpf,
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
        reshape: reshape::hexagon,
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
        default_cpus: &["la464"],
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
        reshape: reshape::web_assembly,
        caveat: Some("`Inst` holds only the opcode; any immediates follow it"),
        ..DEFAULT
    },
];
