//! Everything that names a target.
//!
//! A target that is not known here still encodes, as little-endian words with bare registers and
//! numbers. To do better:
//!
//! 1. Add a file with a unit struct that implements [`Target`], and a row to [`TARGETS`].
//! 2. Fill in as many of the trait's methods as the target needs. They are listed below.
//! 3. For `--triple` and `--object`, add its rows to `triples.rs` and `headers.rs`.
//! 4. Once `cargo xtask conformance` checks its text against llvm-mc's, set `exact_releases`.
//!
//! A target that outgrows its file becomes a folder, where each method has the same file everywhere.
//!
//! | Method | Gives | File | Example |
//! |---|---|---|---|
//! | `conventions` | Byte order, prefixes, comments, default CPU, order of decoder namespaces | `mod.rs` | `mips/` |
//! | `reshape` | The word in memory, where that is not `Inst` | `mod.rs` | `bpf.rs` |
//! | `notations` | A line for each kind of operand, in the notation of `docs/backends.md` | `operands.rs` | `systemz.rs` |
//! | `operands` | What the notation cannot say, made from the pieces in `crate::operands` | `operands.rs` | `riscv/` |
//! | `amendments`, `tables` | Aliases, macros, idioms and rules among operands, as rows of text | `mnemonics.rs` | `powerpc/` |
//! | `gather` | Tables from other records, such as system registers | `data.rs` | `riscv/` |
//! | `rewriter` | What those rows cannot say. Its refusals are in `rules` | `rewriter.rs` | `riscv/` |
//! | `syntax` | A language that `AsmString` does not describe | `syntax.rs` | `amdgpu/` |
//! | `source_style` | Directives and relocation operators | `source.rs` | `riscv/` |
//! | `cost_style` | The C++ that its scheduling predicates call | `costs.rs` | `aarch64/` |
//! | `manual_style` | What the manual should make of the target's own fields | `manual.rs`, or `mod.rs` if it is short | `x86/` |
//!
//! A `syntax` has the steps below, under these names. One that builds on the shared grammar has fewer.
//!
//! | Module | Job |
//! |---|---|
//! | `assemble` | From a statement to its record and bits |
//! | `form`, `vocabulary` | One way to write an instruction, and those of each mnemonic |
//! | `matcher`, `mismatch` | The form that takes a statement, or why there is none |
//! | `rules` | What is refused among operands that are each valid |
//! | `disassemble`, `print` | From bytes to a record, and on to text |
//! | `registers`, `release` | The names of registers, and how llvm-mc's releases differ |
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
