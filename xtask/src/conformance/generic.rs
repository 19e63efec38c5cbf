//! How much of llvm-mc 19's text and bytes the generic layer gives, with no code for the target.

use anyhow::Result;

use super::agreement::{Pair, Tally};
use crate::codec::Machine;
use crate::data::Input;
use crate::table::{Table, rounded};
use crate::tools;

const SAMPLES_PER_RECORD: usize = 3;

/// Target, triple, CPU and features, for each target that Debian's llvm-mc can disassemble. Then
/// the least percentage of its answers that must be the same, and the most that may differ with no
/// mark. These leave room for other seeds, and no more.
const MACHINES: [([&str; 4], f64, f64); 18] = [
    (["AArch64", "aarch64", "neoverse-v2", ""], 80.0, 1.0),
    (["ARM", "arm", "cortex-a15", ""], 4.0, 1.0),
    (["ARM", "thumb", "cortex-m4", "+thumb-mode"], 1.0, 1.0),
    (["AVR", "avr", "avr5", ""], 42.0, 7.0),
    (["BPF", "bpfel", "generic", ""], 38.0, 14.0),
    (["Hexagon", "hexagon", "hexagonv73", ""], 36.0, 3.0),
    (["Lanai", "lanai", "generic", ""], 1.0, 2.0),
    (["LoongArch", "loongarch64", "la464", ""], 94.0, 1.0),
    (["M68k", "m68k", "M68000", ""], 8.0, 1.0),
    (["Mips", "mips", "mips32r2", ""], 68.0, 2.0),
    (["Mips", "mips", "mips32r2", "+micromips"], 64.0, 2.0),
    (["MSP430", "msp430", "generic", ""], 21.0, 7.0),
    (["PPC", "ppc64", "pwr10", ""], 66.0, 3.0),
    (["Sparc", "sparcv9", "v9", ""], 50.0, 2.0),
    (["SystemZ", "s390x", "z16", ""], 57.0, 2.0),
    (["VE", "ve", "generic", ""], 64.0, 1.0),
    (["XCore", "xcore", "generic", ""], 30.0, 1.0),
    (["Xtensa", "xtensa", "generic", ""], 37.0, 1.0),
];

pub(super) fn against_llvm_mc() -> Result<()> {
    let targets = MACHINES.map(|([target, ..], ..)| target).join(",");
    let data = Input::llvm(19)?.only(&targets).index()?;
    let text = ["Same text, %", "Marked raw", "Other text"];
    let bytes = ["Same bytes, %", "Refused", "Other bytes"];
    let table = Table::new([["Target", "CPU", "Vectors"], text, bytes].as_flattened());
    for ([target, triple, cpu, features], least_same, most_unlike) in MACHINES {
        let pair = Pair::new(&data, 19, Machine { target, triple, cpu, features });
        let vectors = pair.vectors(SAMPLES_PER_RECORD, tools::seed()?)?;
        let decoded = pair.compare_decoding(&vectors)?;
        let (encoded, _) =
            pair.compare_encoding(&vectors.texts, |ours, expected| ours.bytes == expected.bytes)?;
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
        table.row(&[
            &target, &cpu, &count, &text[0], &text[1], &text[2], &bytes[0], &bytes[1], &bytes[2],
        ]);
    }
    table.finish()
}
