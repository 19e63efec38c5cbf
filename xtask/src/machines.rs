//! The machines that both tools are set to.

use std::fmt;

/// A CPU and its assembly language, in the terms of both tools. An empty part is the default.
#[derive(Clone, Copy)]
pub(crate) struct Machine<'a> {
    pub(crate) target: &'a str,
    pub(crate) triple: &'a str,
    pub(crate) cpu: &'a str,
    pub(crate) features: &'a str,
    pub(crate) is_intel: bool,
}

/// Debian's llvm-mc is patched to leave Neon out of ARMv7-A, although LLVM's records have it there.
pub(crate) const NEON: &str = "+neon";
pub(crate) const RV64: &str = "+m,+a,+f,+d,+c,+zba,+zbb,+zbs,+v";

/// A well equipped machine of each target that Debian's llvm-mc can assemble and disassemble.
pub(crate) const TYPICAL: [Machine; 18] = [
    Machine::new("AArch64", "aarch64", "neoverse-v2", ""),
    Machine::new("AMDGPU", "amdgcn", "gfx1100", ""),
    Machine::new("ARM", "arm", "cortex-a57", ""),
    Machine::new("ARM", "thumb", "cortex-a57", ""),
    Machine::new("AVR", "avr", "avr5", ""),
    Machine::new("BPF", "bpfel", "generic", ""),
    Machine::new("Hexagon", "hexagon", "hexagonv73", ""),
    Machine::new("Lanai", "lanai", "generic", ""),
    Machine::new("LoongArch", "loongarch64", "la464", ""),
    Machine::new("M68k", "m68k", "M68000", ""),
    Machine::new("Mips", "mips", "mips32r2", ""),
    Machine::new("MSP430", "msp430", "generic", ""),
    Machine::new("PPC", "ppc64", "pwr10", ""),
    Machine::new("RISCV", "riscv64", "generic-rv64", RV64),
    Machine::new("Sparc", "sparcv9", "v9", ""),
    Machine::new("SystemZ", "s390x", "z16", ""),
    Machine::new("VE", "ve", "generic", ""),
    Machine::new("X86", "x86_64", "", ""),
];

impl<'a> Machine<'a> {
    pub(crate) const fn new(
        target: &'a str,
        triple: &'a str,
        cpu: &'a str,
        features: &'a str,
    ) -> Self {
        Self { target, triple, cpu, features, is_intel: false }
    }

    pub(crate) const fn in_intel_syntax(self) -> Self {
        Self { is_intel: true, ..self }
    }
}

impl fmt::Display for Machine<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let syntax = if self.is_intel { "Intel" } else { "" };
        let parts = [self.triple, self.cpu, self.features, syntax];
        formatter.pad(&parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" "))
    }
}
