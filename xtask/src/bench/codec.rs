//! The encoder and decoder beside llvm-mc, through standard input and one instruction at a time.

use std::io::Write;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

use super::{PEERS, measure};
use crate::codec::{Codec, Machine};
use crate::data::Input;
use crate::llvm_mc::LlvmMc;
use crate::table::Table;

const STREAM_LENGTH: usize = 300_000;
const RUNS: usize = 5;
/// One instruction may take as long as five runs of the peer.
const LEAST_SPEEDUP_OF_ONE: f64 = 0.2;

struct Work {
    title: &'static str,
    machine: Machine<'static>,
    samples_per_record: usize,
    least_speedup: f64,
}

const WORKS: [Work; 2] = [
    Work {
        title: "gfx1100",
        machine: Machine { target: "AMDGPU", triple: "amdgcn", cpu: "gfx1100", features: "" },
        samples_per_record: 8,
        least_speedup: 3.0,
    },
    Work {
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
    let data = &Input::llvm(19)?.only("AMDGPU,RISCV").index()?;
    let table = Table::new(&["Work", "tdgrok", "Peer", "Times faster"]);
    for Work { title, machine, samples_per_record, least_speedup } in WORKS {
        let codec = Codec { data, machine };
        let (texts, bytes) = workload(codec, samples_per_record)?;
        for (name, mode, lines) in
            [("decode", "-disassemble", bytes), ("encode", "-show-encoding", texts)]
        {
            for (count, least) in [(STREAM_LENGTH, least_speedup), (1, LEAST_SPEEDUP_OF_ONE)] {
                let input: String = lines.iter().cycle().take(count).map(String::as_str).collect();
                let ours = milliseconds(&codec.command(name)?, &input)?;
                let [old, new] = PEERS.map(|version| {
                    let time = milliseconds(&LlvmMc { version, machine }.command(mode)?, &input)?;
                    anyhow::Ok((time, version))
                });
                let (peer, version) =
                    std::cmp::min_by(old?, new?, |old, new| old.0.total_cmp(&new.0));
                table.row(&[
                    &format!("{title}, {name} {count}"),
                    &format!("{ours:.1} ms"),
                    &format!("llvm-mc {version}: {peer:.1} ms"),
                    &table.at_least(peer / ours, least),
                ]);
            }
        }
    }
    table.finish()
}

/// Lines of text and of bytes in a random order, of every record that all three tools accept.
fn workload(codec: Codec, samples_per_record: usize) -> Result<(Vec<String>, Vec<String>)> {
    let [old, new] = PEERS.map(|version| LlvmMc { version, machine: codec.machine });
    let (bytes, _): (Vec<_>, Vec<_>) = codec.samples(samples_per_record, 1)?.into_iter().unzip();
    let texts: Vec<_> = old.disassemble(&bytes)?.into_iter().flatten().collect();
    let (by_old, by_new) = (old.assemble(&texts)?, new.assemble(&texts)?);
    let by_us = codec.encode(&texts)?;

    let mut kept = Vec::new();
    for ((old, new), ours) in by_old.into_iter().zip(by_new).zip(by_us) {
        let is_shared = ours.answer().is_some();
        kept.extend(old.filter(|old| is_shared && new.is_some_and(|new| new.bytes == old.bytes)));
    }
    ensure!(kept.len() * 4 > texts.len(), "only {} of {} lines assemble", kept.len(), texts.len());
    fastrand::Rng::with_seed(1).shuffle(&mut kept);
    Ok(kept
        .into_iter()
        .map(|it| (it.text + "\n", format!("0x{}\n", it.bytes.replace(' ', ",0x"))))
        .unzip())
}

fn milliseconds(command: &Command, input: &str) -> Result<f64> {
    let mut file = NamedTempFile::new()?;
    file.write_all(input.as_bytes())?;
    Ok(measure::best(RUNS, || measure::with_input(command, file.reopen()?))?.seconds * 1e3)
}
