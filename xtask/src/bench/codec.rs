//! The encoder and decoder beside llvm-mc, through standard input and one instruction at a time.

use std::collections::{BTreeSet, HashMap};
use std::process::Command;

use anyhow::{Context, Result};

use super::PEERS;
use super::measure::{Cost, best_on_input};
use crate::blocks::SEPARATOR;
use crate::codec::{Codec, Encoding};
use crate::libraries::{self, LIBRARIES, OTHER_LIBRARIES};
use crate::llvm_mc::LlvmMc;
use crate::machines::{Machine, TYPICAL};
use crate::project::IndexInput;
use crate::table::{Table, rounded};
use crate::{shared_lines, tools};

const STREAM_LENGTH: usize = 300_000;
const RUNS_OF_STREAM: usize = 5;
const RUNS_OF_OBJECT: usize = 3;
const RUNS_OF_ONE: usize = 30;
const LEAST_SAVING_ON_LIBC: f64 = 2.0;

/// Each row has a target, how many samples of each record are taken, and the least speed-up.
const SAMPLED: [(&str, usize, f64); 2] = [("AMDGPU", 8, 3.0), ("RISCV", 32, 1.5)];

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Decode,
    Encode,
}

/// What the same input cost tdgrok and the faster release of its peer.
struct Race {
    ours: Cost,
    peer: Cost,
    version: u32,
}

pub(super) fn libraries() -> Result<()> {
    let data = &IndexInput::llvm(19)?.only("AArch64,ARM,X86").index()?;
    let table = Table::new(&[
        "Work",
        "Instructions",
        "CPU time",
        "Peer's",
        "Times less CPU time",
        "iced-x86's",
    ]);
    for library in &LIBRARIES {
        let (codec, all) = (Codec { data, machine: library.machine }, library.instructions()?);
        let distinct = Vec::from_iter(BTreeSet::from_iter(all.iter().cloned()));
        let shared = shared_lines::among(codec, &PEERS, &distinct)?;
        let shared: HashMap<_, _> = shared.iter().map(|it| (&it.bytes, it)).collect();
        for direction in Direction::BOTH {
            let input = direction.input(all.iter().filter_map(|bytes| shared.get(bytes).copied()));
            let Race { ours, peer, version } = direction.race(codec, &input, RUNS_OF_STREAM)?;
            let iced = iced(library.machine).filter(|_| direction == Direction::Decode);
            let iced =
                iced.map(|command| best_on_input(&command, &input, RUNS_OF_STREAM)).transpose()?;
            table.row(&[
                &format!("{}, {}", library.title, direction.name()),
                &input.lines().count(),
                &milliseconds(ours.cpu_seconds),
                &format!("llvm-mc {version}: {}", milliseconds(peer.cpu_seconds)),
                &table.at_least(peer.cpu_seconds / ours.cpu_seconds, LEAST_SAVING_ON_LIBC),
                &iced.map(|cost| milliseconds(cost.cpu_seconds)).unwrap_or_default(),
            ]);
        }
    }
    table.finish()
}

pub(super) fn every_record() -> Result<()> {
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
    for (target, samples_per_record, least_speedup) in SAMPLED {
        let machine = TYPICAL.into_iter().find(|it| it.target == target).context(target)?;
        let codec = Codec { data, machine };
        let shared = shared_lines::of_every_record(codec, &PEERS, samples_per_record)?;
        for direction in Direction::BOTH {
            let input = direction.input(shared.iter().cycle().take(STREAM_LENGTH));
            let Race { ours, peer, version } = direction.race(codec, &input, RUNS_OF_STREAM)?;
            table.row(&[
                &format!("{}, {} {STREAM_LENGTH}", machine.cpu, direction.name()),
                &milliseconds(ours.seconds),
                &format!("llvm-mc {version}: {}", milliseconds(peer.seconds)),
                &table.at_least(peer.seconds / ours.seconds, least_speedup),
                &milliseconds(ours.cpu_seconds),
                &milliseconds(peer.cpu_seconds),
                &rounded(peer.cpu_seconds / ours.cpu_seconds),
            ]);
        }
    }
    table.finish()
}

/// Both tools list the whole of each C library.
pub(super) fn objects() -> Result<()> {
    let data = &IndexInput::llvm(19)?.index()?;
    let table = Table::new(&["libc of", "tdgrok", "Peer", "Times faster"]);
    for library in LIBRARIES.iter().chain(&OTHER_LIBRARIES).filter(|it| !it.machine.is_intel) {
        let path = libraries::path(library.folder)?;
        let cost = |command: &mut Command| best_on_input(command.arg(&path), "", RUNS_OF_OBJECT);
        let ours = cost(data.command("decode")?.arg("--object"))?;
        let [old, new] = PEERS.map(|version| {
            let peer = cost(tools::llvm("objdump", version)?.arg("-d"))?;
            anyhow::Ok(Race { ours, peer, version })
        });
        let Race { peer, version, .. } = old?.or_faster(new?);
        let speedup = table.at_least(peer.seconds / ours.seconds, 1.0);
        table.row(&[&library.title, &ours, &format!("llvm-objdump {version}: {peer}"), &speedup]);
    }
    table.finish()
}

/// The project is all of LLVM, since a larger one takes longer to open.
pub(super) fn one_instruction() -> Result<()> {
    let data = &IndexInput::llvm(19)?.index()?;
    let table =
        Table::new(&["Triple", "Decode", "Peer", "Times faster", "Encode", "Peer", "Times faster"]);
    for machine in TYPICAL {
        let codec = Codec { data, machine };
        let shared = shared_lines::of_every_record(codec, &PEERS, 1)?;
        let [decoding, encoding] = Direction::BOTH.map(|direction| {
            let race = direction.race(codec, &direction.input(&shared[..1]), RUNS_OF_ONE)?;
            anyhow::Ok([
                milliseconds(race.ours.seconds),
                format!("llvm-mc {}: {}", race.version, milliseconds(race.peer.seconds)),
                table.at_least(race.peer.seconds / race.ours.seconds, 1.0),
            ])
        });
        let ([a, b, c], [d, e, f]) = (decoding?, encoding?);
        table.row(&[&machine.triple, &a, &b, &c, &d, &e, &f]);
    }
    table.finish()
}

impl Direction {
    const BOTH: [Direction; 2] = [Direction::Decode, Direction::Encode];

    fn name(self) -> &'static str {
        if self == Direction::Decode { "decode" } else { "encode" }
    }

    /// A line for each instruction, spelled so that both tools read it.
    fn input<'a>(self, instructions: impl IntoIterator<Item = &'a Encoding>) -> String {
        let lines = |it: &Encoding| match self {
            Direction::Decode => {
                format!("0x{}\n", it.bytes.replace(SEPARATOR, "\n0x").replace(' ', ",0x"))
            }
            Direction::Encode => it.text.replace(SEPARATOR, "\n") + "\n",
        };
        instructions.into_iter().map(lines).collect()
    }

    fn race(self, codec: Codec, input: &str, runs: usize) -> Result<Race> {
        let ours = best_on_input(&codec.command(self.name())?, input, runs)?;
        let mode = if self == Direction::Decode { "-disassemble" } else { "-show-encoding" };
        let [old, new] = PEERS.map(|version| {
            let command = LlvmMc { version, machine: codec.machine }.command(mode)?;
            anyhow::Ok(Race { ours, peer: best_on_input(&command, input, runs)?, version })
        });
        Ok(old?.or_faster(new?))
    }
}

impl Race {
    fn or_faster(self, other: Race) -> Race {
        if other.peer.seconds < self.peer.seconds { other } else { self }
    }
}

/// It has no assembler for text, and is built with AT&T's syntax alone.
fn iced(machine: Machine) -> Option<Command> {
    let mut command = Command::new(std::env::current_exe().ok()?);
    command.args(["iced", if machine.triple == "x86_64" { "64" } else { "32" }]);
    (machine.target == "X86" && !machine.is_intel).then_some(command)
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.1} ms", seconds * 1e3)
}
