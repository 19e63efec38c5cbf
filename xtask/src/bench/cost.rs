//! `tdgrok cost` beside llvm-mca, on the instructions that `conformance compiler-costs` compares.

use anyhow::Result;

use super::measure::best_on_input;
use crate::codec::Codec;
use crate::llvm_mca::{self, LlvmMca, MACHINES};
use crate::project::IndexInput;
use crate::table::{Table, rounded};

const RUNS: usize = 3;
const LEAST_SPEEDUP: f64 = 2.0;

pub(super) fn distinct_instructions() -> Result<()> {
    let data = &IndexInput::llvm(19)?.index()?;
    let titles =
        ["CPU", "Instructions", "tdgrok", "llvm-mca 19", "Times faster", "Times less CPU time"];
    let table = Table::new(&titles);
    for machine in MACHINES {
        let (codec, llvm_mca) = (Codec { data, machine }, LlvmMca(machine));
        let mut lines = llvm_mca.usable(&llvm_mca::distinct_instructions(codec, 1)?)?;
        // A line that either tool refuses would fail its run.
        let mut replies = codec.encode(&lines)?.into_iter();
        lines.retain(|_| replies.next().is_some_and(|it| it.encoding().is_some()));
        let input = lines.join("\n") + "\n";
        let ours = best_on_input(&codec.command("cost")?, &input, RUNS)?;
        let peer = best_on_input(&llvm_mca.command()?, &input, RUNS)?;
        table.row(&[
            &machine.cpu,
            &lines.len(),
            &ours,
            &peer,
            &table.at_least(peer.seconds / ours.seconds, LEAST_SPEEDUP),
            &rounded(peer.cpu_seconds / ours.cpu_seconds),
        ]);
    }
    table.finish()
}
