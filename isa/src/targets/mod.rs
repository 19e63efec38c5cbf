//! Everything that names a target.
//!
//! A target that is not known here still encodes, as little-endian words with bare registers and
//! numbers. To do better:
//!
//! 1. Add a file with a unit struct that implements [`Target`], and a row to [`TARGETS`].
//! 2. Fill in as many of the trait's methods as the target needs. They are listed below.
//! 3. Once `cargo xtask conformance` checks its text against llvm-mc's, set `exact_releases`.
//!
//! | Method | Gives | Example |
//! |---|---|---|
//! | `conventions` | Byte order, prefixes, comments, default CPU, order of decoder namespaces | `mips/mod.rs` |
//! | `reshape` | The word in memory, where that is not `Inst` | `bpf.rs` |
//! | `notations` | A line for each kind of operand, in the notation of `docs/backends.md` | `systemz.rs` |
//! | `tables` | Macros, the printer's idioms and rules among operands, as rows of text | `powerpc/` |
//! | `operands` | What the notation cannot say, made from the pieces in `crate::operands` | `aarch64/operands.rs`, `riscv/operands.rs` |
//! | `gather` | Tables from other records, such as system registers | `riscv/data.rs` |
//! | `rewriter` | Rules among operands, macros, shorter encodings | `riscv/rewriter.rs` |
//! | `syntax` | A language that `AsmString` does not describe, in place of `operands` and `rewriter` | `amdgpu/` |
//! | `source_style` | Directives and relocation operators | `riscv/source.rs` |
//! | `cost_style` | The C++ that its scheduling predicates call | `aarch64/costs.rs` |
//! | `manual_style` | What the manual should make of the target's own fields | `x86/` |
//!
//! Pasted input, layouts, stray bits and near misses then work with no more code.

mod aarch64;
mod amdgpu;
mod arc;
mod arm;
mod avr;
mod bpf;
pub(crate) mod choices;
mod csky;
mod extensions;
pub(crate) mod headers;
mod hexagon;
mod lanai;
mod linkage;
mod loongarch;
mod m68k;
mod mips;
mod msp430;
mod nvptx;
mod powerpc;
mod riscv;
mod sparc;
mod spirv;
mod systemz;
pub(crate) mod triples;
mod ve;
mod webassembly;
mod x86;
mod xtensa;

use crate::target::Target;

/// Each has the name of its `Target` record.
const TARGETS: &[(&str, &dyn Target)] = &[
    ("AArch64", &aarch64::AArch64),
    ("AMDGPU", &amdgpu::Amdgpu),
    ("ARC", &arc::Arc),
    ("ARM", &arm::Arm),
    ("AVR", &avr::Avr),
    ("BPF", &bpf::Bpf),
    ("CSKY", &csky::Csky),
    ("Hexagon", &hexagon::Hexagon),
    ("Lanai", &lanai::Lanai),
    ("LoongArch", &loongarch::LoongArch),
    ("M68k", &m68k::M68k),
    ("Mips", &mips::Mips),
    ("MSP430", &msp430::Msp430),
    ("NVPTX", &nvptx::Nvptx),
    ("PPC", &powerpc::PowerPc),
    ("RISCV", &riscv::Riscv),
    ("Sparc", &sparc::Sparc),
    ("SPIRV", &spirv::Spirv),
    ("SystemZ", &systemz::SystemZ),
    ("VE", &ve::Ve),
    ("WebAssembly", &webassembly::WebAssembly),
    ("X86", &x86::X86),
    ("Xtensa", &xtensa::Xtensa),
];

/// A backend of which we know only the records.
struct Unknown;

impl Target for Unknown {}

pub(crate) fn named(name: &str) -> &'static dyn Target {
    TARGETS.iter().find(|(known, _)| *known == name).map_or(&Unknown, |(_, target)| *target)
}
