//! A triple alone must give llvm-mc's mode, byte order and default CPU.
//!
//! The lines are those that both tools encode alike on a well equipped machine of the target. With
//! another triple and no CPU, both must still give the same bytes, or both refuse.

use anyhow::Result;

use super::comparison::{Comparison, Tally};
use super::sampling::Sampling;
use crate::codec::{Codec, Encoding};
use crate::machines::{Machine, NEON, TYPICAL};
use crate::project::IndexInput;
use crate::shared_lines;
use crate::table::Table;

/// With another CPU llvm-mc can take a line for a macro, which generic text does not expand.
const REQUIRED_PERCENT: f64 = 97.0;

/// Each row has the triple of a typical machine, and the triples that get its lines.
const TRIPLES: [(&str, &str); 18] = [
    ("aarch64", "aarch64 arm64 aarch64_be arm64_32 arm64e aarch64-unknown-linux-gnu"),
    ("amdgcn", "amdgcn amdgcn-amd-amdhsa"),
    (
        "arm",
        "arm armv4t armv5te armv6 armv6k armv7 armv7a armv7r armv7-linux-gnueabihf armv8a armv8.2a armv9a xscale armeb armebv7",
    ),
    (
        "thumb",
        "thumb thumbv6m armv6m thumbv7 thumbv7m thumbv7em-none-eabi thumbv8a thumbv8m.base thumbv8m.main thumbv8.1m.main thumbebv7",
    ),
    ("avr", "avr"),
    ("bpfel", "bpf bpfel"),
    ("hexagon", "hexagon"),
    ("lanai", "lanai"),
    ("loongarch64", "loongarch32 loongarch64"),
    ("m68k", "m68k"),
    ("mips", "mips mipsel mips64 mips64el mips64el-linux-gnuabi64 mipsisa32r6 mipsisa64r6el"),
    ("msp430", "msp430"),
    ("ppc64", "powerpc ppcle ppc64 powerpc64le-linux-gnu"),
    ("riscv64", "riscv32 riscv64 riscv64-unknown-elf"),
    ("sparcv9", "sparc sparcel sparcv9 sparc64"),
    ("s390x", "s390x systemz"),
    ("ve", "ve"),
    (
        "x86_64",
        "x86_64 amd64 x86_64-pc-linux-gnu x86_64-linux-gnux32 i386 i686-pc-linux-gnu i386-unknown-unknown-code16",
    ),
];

pub(super) fn against_llvm_mc(sampling: Sampling) -> Result<()> {
    let data = &IndexInput::llvm(19)?.index()?;
    let table = Table::new(&["Triple", "Lines encoded", "Lines refused", "Alike, %"]);
    for (machine, (typical, triples)) in TYPICAL.into_iter().zip(TRIPLES) {
        assert_eq!(machine.triple, typical, "the two tables have the same order");
        let shared = shared_lines::of_every_record(Codec { data, machine }, &[19], 1)?;
        let lines = shared.into_iter().map(|it| it.text).take(sampling.size(2000, 200));
        let lines: Vec<_> = lines.collect();
        for triple in triples.split(' ') {
            let is_v7a = triple.split('-').any(|it| it.ends_with("v7") || it.ends_with("v7a"));
            let features = if is_v7a { NEON } else { "" };
            let comparison =
                Comparison::new(data, 19, Machine::new(machine.target, triple, "", features));
            let (encoded, refused) = comparison.compare_encoding(&lines, Encoding::has_bytes_of)?;
            let (counts, mut both) = ([encoded.total, refused.total], Tally::default());
            [encoded, refused].into_iter().for_each(|it| both.merge(it));
            let alike = table.at_least(both.percent(both.equal), REQUIRED_PERCENT);
            table.row(&[&triple, &counts[0], &counts[1], &alike]);
            both.print_differences();
        }
    }
    table.finish()
}
