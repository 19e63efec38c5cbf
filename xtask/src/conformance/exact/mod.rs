//! AArch64, ARM and X86 against llvm-mc, each tree beside its own release: on a C library, on
//! samples of every record, on mistyped lines, and with an instruction added to the records.

mod mutation;
mod new_instruction;
mod targets;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use self::targets::Target;
pub(super) use self::targets::{AARCH64, ARM, X86};
use super::both_ways::{self, Agreement};
use super::comparison::{Comparison, Vectors};
use super::sampling::Sampling;
use super::target_records::TargetRecords;
use crate::blocks::SEPARATOR;
use crate::libraries::{LIBRARIES, Library};
use crate::project::{DataFolder, IndexInput};

/// The least percentages that must be alike on one tree.
#[derive(Clone, Copy)]
struct Bounds {
    version: u32,
    library: f64,
    vectors: f64,
    refusals: f64,
}

const BOUNDS: [Bounds; 3] = [
    Bounds { version: 19, library: 99.9, vectors: 99.0, refusals: 100.0 },
    Bounds { version: 16, library: 98.0, vectors: 98.0, refusals: 99.0 },
    Bounds { version: 21, library: 98.0, vectors: 98.0, refusals: 99.0 },
];
/// The percentage of records of which llvm-mc must take a vector on some machine.
const REQUIRED_COVERAGE: f64 = 98.0;
/// People type more than disassemblers print, and a refusal is the safe way to differ.
const REQUIRED_OF_RETYPED: f64 = 95.0;

pub(super) fn check(target: &Target, sampling: Sampling) -> Result<()> {
    let mut failed = Vec::new();
    for bounds in BOUNDS {
        let data = IndexInput::llvm(bounds.version)?.only(target.name).index()?;
        let mut is_met = check_records(target, &data, bounds, sampling)?;
        for library in LIBRARIES.iter().filter(|it| it.machine.target == target.name) {
            is_met &= check_library(library, &data, bounds, sampling)?;
        }
        failed.extend((!is_met).then(|| bounds.version.to_string()));
    }
    new_instruction::check(target)?;
    ensure!(failed.is_empty(), "too many differences on LLVM {}", failed.join(", "));
    Ok(())
}

fn check_library(
    library: &Library,
    data: &DataFolder,
    bounds: Bounds,
    sampling: Sampling,
) -> Result<bool> {
    println!("LLVM {}, libc of {}", bounds.version, library.title);
    let in_sample = if bounds.version == 19 { 12_000 } else { 3000 };
    let occurrences = sampling.choose(library.occurrences()?, in_sample);
    let comparison = Comparison::new(data, bounds.version, library.machine);
    let Agreement { round_trips, others, .. } = both_ways::compare(&comparison, occurrences)?;
    Ok(round_trips.report("alike both ways", bounds.library)
        & (others.total == 0 || others.report("alike where llvm-mc is one-way", bounds.vectors)))
}

fn check_records(
    target: &Target,
    data: &DataFolder,
    bounds: Bounds,
    sampling: Sampling,
) -> Result<bool> {
    let records = TargetRecords::read(bounds.version, target.name)?;
    let scale = if bounds.version == 19 { 4 } else { 1 };
    let (mut all, mut covered) = (BTreeSet::new(), BTreeSet::new());
    let (mut texts, mut is_met) = (Vec::new(), true);
    for &(machine, openers) in target.machines {
        println!("LLVM {}, {machine}", bounds.version);
        let comparison = Comparison::new(data, bounds.version, machine);
        let vectors = comparison.vectors(&records, target.samples_per_record, sampling.seed)?;
        let decodable = records.decodable(machine)?;
        covered.extend(decodable.difference(&vectors.uncovered).cloned());
        all.extend(decodable);

        let compare = |all: Vec<String>, in_sample: usize| {
            let chosen = sampling.choose(all, in_sample * scale).into_iter();
            both_ways::compare(&comparison, chosen.map(|bytes| (bytes, 1)).collect())
        };
        let blocks = compare(in_blocks(&vectors.bytes, openers), 500)?;
        let Agreement { mut round_trips, others, texts: mut own, .. } =
            compare(vectors.bytes, 1000)?;
        round_trips.merge(others);
        is_met &= round_trips.report("alike both ways", bounds.vectors);
        if !openers.is_empty() {
            // Many instructions may not stand in a block, and llvm-mc then prints what it refuses.
            is_met &= blocks.round_trips.report("alike in a block", bounds.vectors);
            own.extend(blocks.texts);
        }

        let (random, count) = (&mut sampling.random(), sampling.size(5000, 300) * scale);
        // The lines of the machines before it are apt to need another mode or feature.
        let mut lines = mutation::mutated_lines(&own, count, random);
        lines.extend(random.choose_multiple(texts.iter().cloned(), count / 4));
        let (encoded, refused) = both_ways::compare_typed(&comparison, &lines)?;
        is_met &= encoded.report("retyped alike", REQUIRED_OF_RETYPED)
            & refused.report("text refused alike", bounds.refusals);
        // Any answer will do, since asking fails if the process dies.
        comparison.ours.decode(&mutation::random_bytes(count / 10, random))?;
        texts.extend(own);
    }
    println!("LLVM {}, on any of those machines", bounds.version);
    let uncovered = all.difference(&covered).cloned().collect();
    let coverage = Vectors { records: all.len(), uncovered, ..Vectors::default() };
    Ok(is_met & coverage.report(REQUIRED_COVERAGE))
}

/// Each of the strings of bytes after each instruction that opens a block of one.
fn in_blocks(all: &[String], openers: &[&str]) -> Vec<String> {
    let after = |opener| all.iter().map(move |bytes| [opener, SEPARATOR, bytes].concat());
    openers.iter().copied().flat_map(after).collect()
}
