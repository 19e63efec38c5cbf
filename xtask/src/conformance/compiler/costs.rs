//! Latency, micro-ops and throughput against the Instruction Info of `llvm-mca -instruction-tables`.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use crate::codec::{Codec, Reply};
use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
use crate::llvm_mca::{self, LlvmMca, MACHINES, Row};
use crate::machines::Machine;
use crate::project::{DataFolder, IndexInput};
use crate::table::Table;
use crate::tools;

const REQUIRED_PERCENT: f64 = 99.0;
/// llvm-mca rounds a throughput to two decimals.
const ROUNDING: f64 = 0.0051;
/// Both tools take the same runs of lines, since on RISC-V a `vsetvli` decides the cost of those after it.
const LINES_OF_RUN: usize = 5000;
const TRIPLES: [(&str, &str); 6] = [
    ("AArch64", "aarch64"),
    ("AMDGPU", "amdgcn"),
    ("PPC", "ppc64le"),
    ("RISCV", "riscv64"),
    ("SystemZ", "s390x"),
    ("X86", "x86_64"),
];

#[derive(Deserialize)]
struct Costs {
    #[serde(default)]
    instructions: Vec<Cost>,
    #[serde(default)]
    detail: String,
}

#[derive(Deserialize)]
struct Cost {
    record: String,
    latency: Option<i64>,
    micro_ops: Option<i64>,
    throughput: Option<f64>,
}

/// After the usual machines comes a CPU of every other model, with fewer of libc's instructions and
/// with a vector of each record.
pub(crate) fn against_llvm_mca(sampling: Sampling) -> Result<()> {
    let data = &IndexInput::llvm(19)?.index()?;
    let table = Table::new(&["CPU", "Input", "Instructions", "% as llvm-mca"]);
    let compare = |machine: Machine, input: &str, bytes: Vec<String>| {
        let codec = Codec { data, machine };
        let tally = compare(codec, &lines_of(codec, &bytes)?)?;
        let share = table.at_least(tally.percent(tally.equal), REQUIRED_PERCENT);
        table.row(&[&machine, &input, &tally.total, &share]);
        tally.print_differences();
        anyhow::Ok(())
    };
    let title = |machine: Machine| if machine.target == "AMDGPU" { "vectors" } else { "libc" };
    for machine in MACHINES {
        let bytes = llvm_mca::distinct_instructions(Codec { data, machine }, sampling.seed)?;
        compare(
            machine,
            title(machine),
            sampling.choose(bytes, if machine.target == "AMDGPU" { 500 } else { 2000 }),
        )?;
    }
    for (target, triple, cpu) in sampling.choose(cpu_of_each_model(data)?, 3) {
        let machine = Machine::new(target, triple, &cpu, "");
        let codec = Codec { data, machine };
        let mut bytes = llvm_mca::distinct_instructions(codec, sampling.seed)?;
        sampling.random().shuffle(&mut bytes);
        bytes.truncate(if target == "AMDGPU" { 500 } else { sampling.size(10_000, 1000) });
        compare(machine, title(machine), bytes)?;
        if target != "AMDGPU" {
            let vectors = codec.samples(1, sampling.seed)?.into_iter().map(|it| it.0).collect();
            compare(machine, "vectors", sampling.choose(vectors, 1000))?;
        }
    }
    table.finish()
}

/// llvm-mc decodes nothing for the oldest GPUs, so there the text is ours.
fn lines_of(codec: Codec, byte_strings: &[String]) -> Result<Vec<String>> {
    let (analyzer, mut own) = (LlvmMca(codec.machine), Vec::new());
    let lines = analyzer.usable(byte_strings)?;
    if !lines.is_empty() {
        return Ok(lines);
    }
    for reply in codec.decode(byte_strings)? {
        if let Reply::Plain(encoding) = reply {
            own.push(encoding.text);
        }
    }
    analyzer.usable_texts(own)
}

/// The last CPU of each model that llvm-mca can use.
fn cpu_of_each_model(data: &DataFolder) -> Result<Vec<(&'static str, &'static str, String)>> {
    let mut found = BTreeMap::new();
    for (target, triple) in TRIPLES {
        let listed = tools::text(data.command("cpus")?.args(["--target", target]))?;
        for mut cells in listed.lines().map(|line| line.split('\t')) {
            let (cpu, model) = (cells.next().unwrap_or_default(), cells.next().unwrap_or_default());
            if !cpu.contains("32") || target != "RISCV" {
                found
                    .entry((target, triple, model.to_owned()))
                    .or_insert_with(Vec::new)
                    .push(cpu.to_owned());
            }
        }
    }
    let mut cpus = Vec::new();
    for ((target, triple, _), names) in found {
        for cpu in names.into_iter().rev().take(3) {
            if LlvmMca(Machine::new(target, triple, &cpu, "")).has_model()? {
                cpus.push((target, triple, cpu));
                break;
            }
        }
    }
    Ok(cpus)
}

fn compare(codec: Codec, lines: &[String]) -> Result<Tally> {
    let tallies = lines.par_chunks(LINES_OF_RUN).map(|lines| {
        let rows = LlvmMca(codec.machine).rows(lines)?;
        let output =
            tools::run_with_input(codec.command("cost")?.arg("--json"), &lines.join("\n"))?;
        let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let replies: Vec<Costs> = replies.collect::<Result<_, _>>()?;
        let counts = [rows.len(), replies.len()];
        ensure!(counts == [lines.len(); 2], "{counts:?} answers to {} lines", lines.len());
        let mut tally = Tally::default();
        for ((line, row), reply) in lines.iter().zip(rows).zip(replies) {
            let is_equal = matches!(&reply.instructions[..], [only] if only.equals(&row));
            tally.add(is_equal, || {
                let ours = reply.instructions.iter();
                let ours = ours.map(|it| (&it.record, it.latency, it.micro_ops, it.throughput));
                let theirs = (row.latency, row.micro_ops, row.throughput);
                format!("{line}: {theirs:?}, not {:?}{}", Vec::from_iter(ours), reply.detail)
            });
        }
        Ok(tally)
    });
    let mut all = Tally::default();
    tallies.collect::<Result<Vec<_>>>()?.into_iter().for_each(|it| all.merge(it));
    Ok(all)
}

impl Cost {
    fn equals(&self, row: &Row) -> bool {
        let is_near = |ours: f64| (ours - row.throughput.unwrap_or(0.0)).abs() < ROUNDING;
        (self.latency, self.micro_ops) == (Some(row.latency), Some(row.micro_ops))
            && self.throughput.is_some_and(is_near)
    }
}
