//! Measures how much of llvm-mc 19's text the generic layer gives.

use anyhow::{Result, ensure};

use super::agreement::{Pair, seed};
use crate::mc::{LlvmMc, Machine, Project};
use crate::measure;

const SAMPLES_PER_RECORD: usize = 3;

/// Target, triple, CPU and features, for each target that Debian's llvm-mc can disassemble.
const MACHINES: [[&str; 4]; 18] = [
    ["AArch64", "aarch64", "neoverse-v2", ""],
    ["ARM", "arm", "cortex-a15", ""],
    ["ARM", "thumb", "cortex-m4", "+thumb-mode"],
    ["AVR", "avr", "avr5", ""],
    ["BPF", "bpfel", "generic", ""],
    ["Hexagon", "hexagon", "hexagonv73", ""],
    ["Lanai", "lanai", "generic", ""],
    ["LoongArch", "loongarch64", "la464", ""],
    ["M68k", "m68k", "M68000", ""],
    ["Mips", "mips", "mips32r2", ""],
    ["Mips", "mips", "mips32r2", "+micromips"],
    ["MSP430", "msp430", "generic", ""],
    ["PPC", "ppc64", "pwr10", ""],
    ["Sparc", "sparcv9", "v9", ""],
    ["SystemZ", "s390x", "z16", ""],
    ["VE", "ve", "generic", ""],
    ["XCore", "xcore", "generic", ""],
    ["Xtensa", "xtensa", "generic", ""],
];

/// Prints the table of docs/encoding.md.
pub(super) fn against_llvm_mc() -> Result<()> {
    let project = &Project::index(19, &MACHINES.map(|[target, ..]| target).join(","))?;
    measure::header(&[
        "Target",
        "CPU",
        "Vectors",
        "Same text",
        "Marked raw",
        "Other text",
        "Same bytes",
        "Refused",
        "Other bytes",
    ]);
    for [target, triple, cpu, features] in MACHINES {
        let machine = Machine { target, triple, cpu, features };
        let pair = Pair { project, oracle: LlvmMc { version: 19, machine } };
        let vectors = pair.vectors(SAMPLES_PER_RECORD, seed()?)?;
        let decoded = pair.compare_decoding(&vectors)?;
        let (encoded, _) =
            pair.compare_encoding(&vectors.texts, |ours, expected| ours.bytes == expected.bytes)?;

        let mut row =
            format!("| {target} | {} | {} |", format!("{cpu} {features}").trim(), decoded.total);
        for tally in [&decoded, &encoded] {
            for count in [tally.equal, tally.declined, tally.unlike()] {
                row += &if tally.total == 0 {
                    " |".into()
                } else {
                    format!(" {:.1}% |", tally.percent(count))
                };
            }
        }
        println!("{row}");
        ensure!(decoded.equal > 0, "no text of {target} is llvm-mc's");
    }
    Ok(())
}
