//! The encoder and decoder beside llvm-mc, through standard input and one instruction at a time.

use std::fs::File;
use std::io::Write;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

use crate::mc::{LlvmMc, Machine, Project};
use crate::measure::{self, Cost};

const PEERS: [u32; 2] = [19, 22];
const STREAM_LENGTH: usize = 300_000;
const RUNS: usize = 5;

/// Each with its title, and how many samples to take of each record.
const MACHINES: [(&str, Machine, usize); 2] = [
    ("gfx1100", Machine { target: "AMDGPU", triple: "amdgcn", cpu: "gfx1100", features: "" }, 8),
    (
        "RV64GCBV",
        Machine {
            target: "RISCV",
            triple: "riscv64",
            cpu: "generic-rv64",
            features: "+m,+a,+f,+d,+c,+zba,+zbb,+zbs,+v",
        },
        32,
    ),
];

pub(super) fn against_llvm_mc() -> Result<()> {
    let project = Project::index(19, "AMDGPU,RISCV")?;
    measure::header(&["Work", "tdgrok", "Peer", "Times faster"]);
    for (title, machine, samples) in MACHINES {
        let (texts, bytes) = workload(&project, machine, samples)?;
        for (verb, mode, lines) in
            [("decode", "-disassemble", bytes), ("encode", "-show-encoding", texts)]
        {
            for count in [STREAM_LENGTH, 1] {
                let mut input = NamedTempFile::new()?;
                input.write_all(
                    lines.iter().cycle().take(count).cloned().collect::<String>().as_bytes(),
                )?;
                let ours = time(project.command(verb, machine)?, &input)?;
                let mut peers = Vec::new();
                for version in PEERS {
                    peers
                        .push((time(LlvmMc { version, machine }.command(mode)?, &input)?, version));
                }
                peers.sort_by(|left, right| left.0.seconds.total_cmp(&right.0.seconds));
                let (peer, version) = peers[0];
                measure::row(&[
                    &format!("{title}, {verb} {count}"),
                    &format!("{:.1} ms", ours.seconds * 1e3),
                    &format!("llvm-mc {version}: {:.1} ms", peer.seconds * 1e3),
                    &format!("{:.1}", peer.seconds / ours.seconds),
                ]);
            }
        }
    }
    Ok(())
}

/// Lines of text and of bytes in a random order, of every record that all three tools accept.
fn workload(
    project: &Project,
    machine: Machine,
    samples: usize,
) -> Result<(Vec<String>, Vec<String>)> {
    let [old, new] = PEERS.map(|version| LlvmMc { version, machine });
    let (bytes, _): (Vec<_>, Vec<_>) = project.samples(machine, samples, 1)?.into_iter().unzip();
    let texts: Vec<_> = old.disassemble(&bytes)?.into_iter().flatten().collect();
    let (by_old, by_new) = (old.assemble(&texts)?, new.assemble(&texts)?);
    let by_us = project.ask("encode", machine, &texts)?;

    let mut kept = Vec::new();
    for ((old, new), ours) in by_old.into_iter().zip(by_new).zip(by_us) {
        kept.extend(
            old.filter(|old| ours.is_ok() && new.is_some_and(|new| new.bytes == old.bytes)),
        );
    }
    ensure!(kept.len() * 4 > texts.len(), "only {} of {} lines assemble", kept.len(), texts.len());
    fastrand::Rng::with_seed(1).shuffle(&mut kept);
    Ok(kept
        .into_iter()
        .map(|it| (it.text + "\n", format!("0x{}\n", it.bytes.replace(' ', ",0x"))))
        .unzip())
}

fn time(mut command: Command, input: &NamedTempFile) -> Result<Cost> {
    measure::best(RUNS, || measure::once(command.stdin(File::open(input)?)))
}
