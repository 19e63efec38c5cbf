//! One table of every target that llvm-mc can disassemble, on each release that has exact rules.

use anyhow::Result;
use rayon::prelude::*;

use super::both_ways::{self, Agreement};
use super::comparison::{Comparison, Tally};
use super::sampling::Sampling;
use super::target_records::TargetRecords;
use crate::libraries::{LIBRARIES, OTHER_LIBRARIES};
use crate::machines::{Machine, NEON, RV64};
use crate::project::{DataFolder, IndexInput};
use crate::suite::MissingInput;
use crate::table::{Table, rounded};
use crate::tools;

const RELEASES: [u32; 6] = [16, 17, 18, 19, 20, 21];
const REQUIRED_OF_VECTORS: f64 = 98.0;
const REQUIRED_OF_LIBC: f64 = 99.5;
/// The percentage of all texts that may differ from llvm-mc's with nothing marked.
const MOST_UNMARKED: f64 = 0.5;
/// A machine gets about this many vectors, however few its records.
const VECTORS: usize = 12_000;
const VECTORS_IN_SAMPLE: usize = 1500;

/// Each row has a machine, and the least percentage of its records that must have a vector.
#[rustfmt::skip]
const MACHINES: [(Machine, f64); 25] = [
    (Machine::new("AArch64", "aarch64", "", "+all"), 90.0),
    (Machine::new("AMDGPU", "amdgcn", "gfx1100", ""), 50.0),
    (Machine::new("ARM", "armv7a", "", NEON), 30.0),
    (Machine::new("ARM", "thumbv7a", "", NEON), 30.0),
    (Machine::new("AVR", "avr", "atxmega128a1u", ""), 90.0),
    (Machine::new("BPF", "bpfel", "generic", ""), 80.0),
    (Machine::new("Hexagon", "hexagon", "hexagonv68", "+hvxv68,+hvx-length128b"), 70.0),
    (Machine::new("Lanai", "lanai", "generic", ""), 90.0),
    (Machine::new("LoongArch", "loongarch64", "la464", ""), 90.0),
    (Machine::new("M68k", "m68k", "M68040", ""), 90.0),
    (Machine::new("Mips", "mips", "mips32r2", ""), 80.0),
    (Machine::new("Mips", "mips", "mips32r2", "+micromips"), 80.0),
    (Machine::new("Mips", "mips64el", "mips64r2", ""), 80.0),
    (Machine::new("Mips", "mips64", "mips64r6", "+msa"), 80.0),
    (Machine::new("MSP430", "msp430", "generic", ""), 90.0),
    (Machine::new("PPC", "ppc64le", "pwr10", ""), 80.0),
    (Machine::new("RISCV", "riscv64", "generic-rv64", RV64), 90.0),
    (Machine::new("Sparc", "sparcv9", "niagara4", ""), 90.0),
    (Machine::new("SystemZ", "s390x", "z16", ""), 90.0),
    (Machine::new("VE", "ve", "generic", ""), 50.0),
    (Machine::new("WebAssembly", "wasm32", "bleeding-edge", ""), 0.0),
    (Machine::new("X86", "i386", "", ""), 50.0),
    (Machine::new("X86", "x86_64", "", ""), 50.0),
    (Machine::new("XCore", "xcore", "generic", ""), 90.0),
    (Machine::new("Xtensa", "xtensa", "generic", ""), 90.0),
];

/// What was found on one machine in one release.
struct Outcome {
    agreement: Agreement,
    claims_exact: bool,
    /// These two are known only on LLVM 19.
    coverage: Option<Tally>,
    libc: Option<Tally>,
}

/// A sample has LLVM 19, and 16 or 21. A release whose tree is missing is named as not run.
pub(super) fn against_llvm_mc(sampling: Sampling) -> Result<()> {
    let mut present = Vec::new();
    for version in sampling.choose(sampling.size(&RELEASES[..], &[16, 21]).to_vec(), 1) {
        match tools::llvm("mc", version).and_then(|_| IndexInput::llvm(version)) {
            Ok(_) => present.push(version),
            Err(error) if error.is::<MissingInput>() => println!("NOT RUN on {version}: {error}"),
            Err(error) => return Err(error),
        }
    }
    let mut versions = [present, vec![19]].concat();
    versions.sort();
    versions.dedup();
    let columns = versions.iter().map(|&version| {
        let data = IndexInput::llvm(version)?.index()?;
        MACHINES
            .par_iter()
            .map(|&(machine, _)| compare(&data, version, machine, sampling))
            .collect()
    });
    let columns: Vec<Vec<Option<Outcome>>> = columns.collect::<Result<_>>()?;

    let titles: Vec<String> = versions.iter().map(u32::to_string).collect();
    let titles: Vec<&str> = titles.iter().map(String::as_str).collect();
    let table = Table::new(
        &[&["Target", "Machine", "Records", "libc"], &titles[..], &["Unmarked"]].concat(),
    );
    for (row, (machine, least_covered)) in MACHINES.into_iter().enumerate() {
        let outcomes = || columns.iter().filter_map(|column| column[row].as_ref());
        let bounded = |tally: Option<&Tally>, least| {
            tally.map(|it| table.at_least(it.percent(it.equal), least)).unwrap_or_default()
        };
        let covered = bounded(outcomes().find_map(|it| it.coverage.as_ref()), least_covered);
        let libc = bounded(outcomes().find_map(|it| it.libc.as_ref()), REQUIRED_OF_LIBC);
        let cells = columns.iter().map(|column| match &column[row] {
            Some(it) if it.claims_exact => {
                bounded(Some(&it.agreement.round_trips), REQUIRED_OF_VECTORS)
            }
            Some(Outcome { agreement: Agreement { round_trips, .. }, .. })
                if round_trips.total > 0 =>
            {
                format!("{}, not exact", rounded(round_trips.percent(round_trips.equal)))
            }
            _ => String::new(),
        });
        let cells = cells.collect::<Vec<_>>().join(" | ");
        let unmarked = outcomes()
            .filter(|it| it.claims_exact)
            .map(|it| &it.agreement.same_or_marked)
            .map(|it| it.percent(it.total - it.equal));
        // llvm-mc 19 prints 0 for the distance of Xtensa's `l32r`, and the wrong sign for `addmi`.
        let most = if machine.target == "Xtensa" { 4.0 } else { sampling.size(MOST_UNMARKED, 1.0) };
        let unmarked = unmarked.reduce(f64::max).map(|it| table.at_most(it, most));
        let setting = Machine { target: "", ..machine };
        println!(
            "| {} | {setting} | {covered} | {libc} | {cells} | {} |",
            machine.target,
            unmarked.unwrap_or_default()
        );
    }
    for (version, column) in versions.iter().zip(&columns) {
        for (outcome, (machine, _)) in column.iter().zip(MACHINES) {
            let Some(Outcome { agreement, libc, .. }) = outcome else { continue };
            for tally in libc.iter().chain([&agreement.round_trips, &agreement.same_or_marked]) {
                if tally.equal < tally.total {
                    println!("  {machine} on {version}: {} of {}", tally.equal, tally.total);
                    tally.print_differences();
                }
            }
        }
    }
    table.finish()
}

/// Gives `None` if this release of llvm-mc was built without the target's disassembler.
fn compare(
    data: &DataFolder,
    version: u32,
    machine: Machine,
    sampling: Sampling,
) -> Result<Option<Outcome>> {
    let comparison = Comparison::new(data, version, machine);
    if !tools::run_with_input(&mut comparison.oracle.command("-disassemble")?, "")?.status.success()
    {
        return Ok(None);
    }
    let per_record =
        (VECTORS / comparison.ours.samples(1, sampling.seed)?.len().max(1)).clamp(1, 16);
    let samples = comparison.ours.samples(per_record, sampling.seed)?;
    let mut all: Vec<String> = samples
        .into_iter()
        .filter(|it| !comparison.oracle.cannot_read(&it.1))
        .map(|it| it.0)
        .collect();
    all.sort();
    all.dedup();
    let all = sampling.choose(all, VECTORS_IN_SAMPLE);
    let claims_exact = comparison.ours.claims_exact(&all)?;
    let agreement = both_ways::compare(&comparison, all.into_iter().map(|it| (it, 1)).collect())?;
    let mut outcome = Outcome { agreement, claims_exact, coverage: None, libc: None };
    if version != 19 {
        return Ok(Some(outcome));
    }
    if !sampling.is_sample {
        let records = TargetRecords::read(version, machine.target)?;
        let coverage = comparison.vectors(&records, 4, sampling.seed)?.coverage();
        outcome.coverage = Some(coverage).filter(|it| it.total > 0);
    }
    let mut libraries = LIBRARIES.iter().chain(&OTHER_LIBRARIES);
    if let Some(library) = libraries.find(|it| it.machine.triple == machine.triple) {
        let occurrences = sampling.choose(library.occurrences()?, VECTORS_IN_SAMPLE);
        outcome.libc = Some(both_ways::compare(&comparison, occurrences)?.round_trips);
    }
    Ok(Some(outcome))
}
