//! How much of llvm-mc 19's text and bytes the generic layer gives, with no code for the target.

use anyhow::Result;

use super::comparison::{Comparison, Tally};
use super::sampling::Sampling;
use super::target_records::TargetRecords;
use crate::machines::Machine;
use crate::project::IndexInput;
use crate::table::{Table, rounded};

const WORDS_PER_RECORD: usize = 3;

/// Each row has the target, triple, CPU and features of a machine that Debian's llvm-mc can
/// disassemble. Three percentages follow: the least of its records that must have a vector, the
/// least of its answers that must be the same, and the most that may differ with no mark. They
/// leave room for other seeds, and no more.
const MACHINES: [([&str; 4], f64, f64, f64); 15] = [
    (["AVR", "avr", "avr5", ""], 96.0, 42.0, 7.0),
    (["BPF", "bpfel", "generic", ""], 80.0, 38.0, 14.0),
    (["Hexagon", "hexagon", "hexagonv73", ""], 76.0, 36.0, 3.0),
    (["Lanai", "lanai", "generic", ""], 96.0, 1.0, 2.0),
    (["LoongArch", "loongarch64", "la464", ""], 99.0, 94.0, 1.0),
    (["M68k", "m68k", "M68000", ""], 97.0, 8.0, 1.0),
    (["Mips", "mips", "mips32r2", ""], 90.0, 68.0, 2.0),
    (["Mips", "mips", "mips32r2", "+micromips"], 88.0, 64.0, 2.0),
    (["MSP430", "msp430", "generic", ""], 96.0, 21.0, 7.0),
    (["PPC", "ppc64", "pwr10", ""], 83.0, 66.0, 3.0),
    (["Sparc", "sparcv9", "v9", ""], 93.0, 50.0, 2.0),
    (["SystemZ", "s390x", "z16", ""], 97.0, 57.0, 2.0),
    (["VE", "ve", "generic", ""], 54.0, 64.0, 1.0),
    (["XCore", "xcore", "generic", ""], 96.0, 30.0, 1.0),
    (["Xtensa", "xtensa", "generic", ""], 91.0, 37.0, 1.0),
];

pub(super) fn against_llvm_mc(sampling: Sampling) -> Result<()> {
    let targets = MACHINES.map(|([target, ..], ..)| target).join(",");
    let data = IndexInput::llvm(19)?.only(&targets).index()?;
    let text = ["Same text, %", "Marked raw", "Other text"];
    let bytes = ["Same bytes, %", "Refused", "Other bytes"];
    let table = Table::new(
        &[&["Target", "CPU", "Records", "With a vector, %", "Vectors"][..], &text, &bytes].concat(),
    );
    for ([target, triple, cpu, features], least_covered, least_same, most_unlike) in MACHINES {
        let comparison = Comparison::new(&data, 19, Machine::new(target, triple, cpu, features));
        let vectors = comparison.vectors(
            &TargetRecords::read(19, target)?,
            WORDS_PER_RECORD,
            sampling.seed,
        )?;
        let decoded = comparison.compare_decoding(&vectors)?;
        let (encoded, _) = comparison
            .compare_encoding(&vectors.texts, |ours, expected| ours.bytes == expected.bytes)?;
        let cells = |tally: &Tally| {
            [
                table.at_least(tally.percent(tally.equal), least_same),
                rounded(tally.percent(tally.declined)),
                table.at_most(tally.percent(tally.unlike()), most_unlike),
            ]
        };
        // llvm-mc has no assembler for XCore.
        let bytes = if target == "XCore" { Default::default() } else { cells(&encoded) };
        let (cpu, text) = (format!("{cpu} {features}"), cells(&decoded));
        let (cpu, count) = (cpu.trim(), decoded.total);
        let coverage = vectors.coverage();
        let covered = table.at_least(coverage.percent(coverage.equal), least_covered);
        table.row(&[
            &target,
            &cpu,
            &coverage.total,
            &covered,
            &count,
            &text[0],
            &text[1],
            &text[2],
            &bytes[0],
            &bytes[1],
            &bytes[2],
        ]);
    }
    table.finish()
}
