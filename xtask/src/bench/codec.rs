//! The encoder and decoder beside llvm-mc, through standard input and one instruction at a time.

use std::io::Write;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

use super::PEERS;
use super::measure::{self, Cost};
use crate::codec::{Codec, Machine};
use crate::llvm_mc::LlvmMc;
use crate::project::IndexInput;
use crate::table::{Table, rounded};

const STREAM_LENGTH: usize = 300_000;
const RUNS: usize = 5;
/// One instruction may take as long as five runs of the peer.
const LEAST_SPEEDUP_OF_ONE: f64 = 0.2;

struct Workload {
    title: &'static str,
    machine: Machine<'static>,
    samples_per_record: usize,
    least_speedup: f64,
}

const WORKLOADS: [Workload; 2] = [
    Workload {
        title: "gfx1100",
        machine: Machine { target: "AMDGPU", triple: "amdgcn", cpu: "gfx1100", features: "" },
        samples_per_record: 8,
        least_speedup: 3.0,
    },
    Workload {
        title: "RV64GCBV",
        machine: Machine {
            target: "RISCV",
            triple: "riscv64",
            cpu: "generic-rv64",
            features: "+m,+a,+f,+d,+c,+zba,+zbb,+zbs,+v",
        },
        samples_per_record: 32,
        least_speedup: 1.5,
    },
];

pub(super) fn against_llvm_mc() -> Result<()> {
    let data = &IndexInput::llvm(19)?.only("AMDGPU,RISCV").index()?;
    let table = Table::new(&[
        "Work",
        "tdgrok",
        "Peer",
        "Times faster",
        "CPU time",
        "Peer's",
        "Times less CPU time",
    ]);
    for Workload { title, machine, samples_per_record, least_speedup } in WORKLOADS {
        let codec = Codec { data, machine };
        let (texts, bytes) = shared_lines(codec, samples_per_record)?;
        for (name, mode, lines) in
            [("decode", "-disassemble", bytes), ("encode", "-show-encoding", texts)]
        {
            for (count, least) in [(STREAM_LENGTH, least_speedup), (1, LEAST_SPEEDUP_OF_ONE)] {
                let input: String = lines.iter().cycle().take(count).map(String::as_str).collect();
                let ours = best_cost(&codec.command(name)?, &input)?;
                let [old, new] = PEERS.map(|version| {
                    let cost = best_cost(&LlvmMc { version, machine }.command(mode)?, &input)?;
                    anyhow::Ok((cost, version))
                });
                let (peer, version) = std::cmp::min_by(old?, new?, |old, new| {
                    old.0.seconds.total_cmp(&new.0.seconds)
                });
                table.row(&[
                    &format!("{title}, {name} {count}"),
                    &milliseconds(ours.seconds),
                    &format!("llvm-mc {version}: {}", milliseconds(peer.seconds)),
                    &table.at_least(peer.seconds / ours.seconds, least),
                    &milliseconds(ours.cpu_seconds),
                    &milliseconds(peer.cpu_seconds),
                    &rounded(peer.cpu_seconds / ours.cpu_seconds),
                ]);
            }
        }
    }
    table.finish()
}

/// Lines of text and of bytes in a random order, of every record that all three tools accept.
fn shared_lines(codec: Codec, samples_per_record: usize) -> Result<(Vec<String>, Vec<String>)> {
    let [old, new] = PEERS.map(|version| LlvmMc { version, machine: codec.machine });
    let (bytes, _): (Vec<_>, Vec<_>) = codec.samples(samples_per_record, 1)?.into_iter().unzip();
    let texts: Vec<_> = old.disassemble(&bytes)?.into_iter().flatten().collect();
    let (by_old, by_new) = (old.assemble(&texts)?, new.assemble(&texts)?);
    let by_us = codec.encode(&texts)?;

    let mut kept = Vec::new();
    for ((old, new), ours) in by_old.into_iter().zip(by_new).zip(by_us) {
        let is_shared = ours.encoding().is_some();
        kept.extend(old.filter(|old| is_shared && new.is_some_and(|new| new.bytes == old.bytes)));
    }
    ensure!(kept.len() * 4 > texts.len(), "only {} of {} lines assemble", kept.len(), texts.len());
    fastrand::Rng::with_seed(1).shuffle(&mut kept);
    Ok(kept
        .into_iter()
        .map(|it| (it.text + "\n", format!("0x{}\n", it.bytes.replace(' ', ",0x"))))
        .unzip())
}

fn best_cost(command: &Command, input: &str) -> Result<Cost> {
    let mut file = NamedTempFile::new()?;
    file.write_all(input.as_bytes())?;
    measure::best(RUNS, || measure::with_input(command, file.reopen()?))
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.1} ms", seconds * 1e3)
}
