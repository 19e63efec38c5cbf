//! Asks llvm-mca 19 what instructions cost.

use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::blocks::SEPARATOR;
use crate::codec::Codec;
use crate::libraries::{LIBRARIES, OTHER_LIBRARIES};
use crate::llvm_mc::{LlvmMc, in_batches};
use crate::machines::Machine;
use crate::{folders, tools};

/// Every run compares these, and the benchmark times them.
pub(crate) const MACHINES: [Machine; 10] = [
    Machine::new("AArch64", "aarch64", "cortex-a55", ""),
    Machine::new("AArch64", "aarch64", "neoverse-v2", ""),
    Machine::new("X86", "x86_64", "skylake", ""),
    Machine::new("X86", "x86_64", "znver4", ""),
    Machine::new("RISCV", "riscv64", "sifive-u74", ""),
    Machine::new("RISCV", "riscv64", "sifive-p670", ""),
    Machine::new("PPC", "ppc64le", "pwr9", ""),
    Machine::new("PPC", "ppc64le", "pwr10", ""),
    Machine::new("AMDGPU", "amdgcn", "gfx1030", ""),
    Machine::new("AMDGPU", "amdgcn", "gfx1100", ""),
];

/// Each is an instruction of a target that no input is likely to have.
const MARKERS: [(&str, &str); 6] = [
    ("AArch64", "movk w30, #1234, lsl #16"),
    ("AMDGPU", "s_nop 1234"),
    ("PPC", "xoris 31, 30, 1234"),
    ("RISCV", "xori s11, t6, 1234"),
    ("SystemZ", "xilf %r13, 1234"),
    ("X86", "xorl $1234, %r13d"),
];

/// So many instructions go to each run of llvm-mc.
const CHUNK: usize = 2000;

#[derive(Clone, Copy)]
pub(crate) struct LlvmMca<'a>(pub(crate) Machine<'a>);

/// A row of its Instruction Info.
pub(crate) struct Row {
    pub(crate) micro_ops: i64,
    pub(crate) latency: i64,
    /// It prints none for an instruction that takes no time.
    pub(crate) throughput: Option<f64>,
    text: String,
}

impl LlvmMca<'_> {
    pub(crate) fn command(self) -> Result<Command> {
        let mut command = tools::llvm("mca", 19)?;
        command.args(["-instruction-tables", "-skip-unsupported-instructions=any"]);
        command.args(["-mtriple", self.0.triple, "-mcpu", self.0.cpu]);
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        Ok(command)
    }

    /// It leaves out the lines that it cannot cost, and gives no row at all if it crashes.
    pub(crate) fn rows(self, lines: &[String]) -> Result<Vec<Row>> {
        let (mut command, input) = (self.command()?, lines.join("\n") + "\n");
        let table = folders::cached("llvm-mca", &format!("{command:?}{input}"), || {
            let output = tools::run_with_input(&mut command, &input)?.stdout;
            let output = String::from_utf8_lossy(&output);
            let table = output.split_once("    Instructions:\n").unwrap_or_default().1;
            Ok(table.split("\n\n").next().unwrap_or_default().to_owned())
        })?;
        table.lines().map(|line| Row::read(line).with_context(|| line.to_owned())).collect()
    }

    /// The text of those instructions that llvm-mc reads back, and that llvm-mca has a row for.
    pub(crate) fn usable(self, byte_strings: &[String]) -> Result<Vec<String>> {
        let assembler = LlvmMc { version: 19, machine: self.0 };
        let texts = byte_strings.par_chunks(CHUNK).map(|it| assembler.disassemble(it));
        self.usable_texts(
            texts.collect::<Result<Vec<_>>>()?.into_iter().flatten().flatten().collect(),
        )
    }

    pub(crate) fn usable_texts(self, mut texts: Vec<String>) -> Result<Vec<String>> {
        // AArch64's prefix would make it refuse the next line.
        texts.retain(|it| {
            !it.contains(SEPARATOR) && !it.starts_with("movprfx") && !is_known_to_crash(it)
        });
        texts.sort();
        texts.dedup();
        let marker = self.marker()?;
        // Nothing ties a row to its line, so a known instruction goes before each question.
        let usable = in_batches(&texts, &|batch| {
            let rows =
                self.rows(&Vec::from_iter(batch.iter().map(|it| format!("{marker}\n{it}"))))?;
            let Some((first, rest)) = rows.split_first() else { return Ok(None) };
            let groups = Vec::from_iter(rest.split(|row| row.text == first.text));
            let kept =
                groups.iter().zip(batch).map(|(rows, it)| (rows.len() == 1).then(|| it.clone()));
            Ok((groups.len() == batch.len()).then(|| kept.collect()))
        })?;
        Ok(usable.into_iter().flatten().collect())
    }

    /// It refuses a CPU that has only itineraries.
    pub(crate) fn has_model(self) -> Result<bool> {
        Ok(!self.rows(&[self.marker()?.to_owned()])?.is_empty())
    }

    fn marker(self) -> Result<&'static str> {
        Ok(MARKERS.iter().find(|it| it.0 == self.0.target).context("the target has no marker")?.1)
    }
}

/// The bytes of each distinct instruction of the machine's C library, or else seeded vectors.
pub(crate) fn distinct_instructions(codec: Codec, seed: u64) -> Result<Vec<String>> {
    let mut libraries = LIBRARIES.iter().chain(&OTHER_LIBRARIES);
    Ok(match libraries.find(|it| it.machine.triple == codec.machine.triple) {
        Some(library) => library.occurrences()?.into_iter().map(|it| it.0).collect(),
        None => codec.samples(4, seed)?.into_iter().map(|it| it.0).collect(),
    })
}

/// It crashes on AMDGPU's waits that name a register and on bad operands, and each crash takes many runs to find.
fn is_known_to_crash(text: &str) -> bool {
    text.starts_with("s_waitcnt_") && text.contains(',') && !text.contains("null")
        || text.contains("/*")
}

impl Row {
    /// Each of the six columns before the text is seven characters wide, unless its number is longer.
    fn read(line: &str) -> Option<Row> {
        let mut numbers = line.split_whitespace();
        Some(Row {
            micro_ops: numbers.next()?.parse().ok()?,
            latency: numbers.next()?.parse().ok()?,
            throughput: numbers.next()?.parse().ok(),
            text: line.get(42..)?.to_owned(),
        })
    }
}
