//! Small programs on every release of llvm-tblgen: the evaluator's test cases, and random ones.

use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::program_generator::{self, PRELUDE};
use super::records::DEFS_HEADING;
use super::sampling::Sampling;
use crate::suite::MissingInput;
use crate::{folders, tools};

const RELEASES: RangeInclusive<u32> = 10..=22;
const NEWEST: u32 = *RELEASES.end();
/// The random programs use `assert`, `Class<>` and other syntax from this release on.
const OLDEST_FOR_PROGRAMS: u32 = 13;
const PROGRAMS_ON_NEWEST: u64 = 500;
const PROGRAMS_ON_OTHERS: u64 = 50;

/// A program, and the release to run it on.
struct Run {
    name: String,
    program: String,
    release: u32,
}

#[derive(Debug, PartialEq)]
enum Outcome {
    /// It printed this Defs section and this JSON.
    Accepted(String, String),
    /// The first error is on this line, if it names one.
    Rejected(Option<u32>),
    Crashed,
}

/// Runs each case of tablegen/tests/cases on each release that is installed.
pub(super) fn cases() -> Result<()> {
    let releases = installed(RELEASES);
    ensure!(!releases.is_empty(), MissingInput("some llvm-tblgen-N on the PATH".into()));
    let mut runs = Vec::new();
    for file in ["dialects", "accepted", "rejected"] {
        let path = folders::workspace().join(format!("tablegen/tests/cases/{file}.td"));
        let text = std::fs::read_to_string(path)?;
        for (name, program) in text.split("//--- ").skip(1).flat_map(|case| case.split_once('\n')) {
            let run =
                |&release| Run { name: format!("{file}-{name}"), program: program.into(), release };
            runs.extend(releases.iter().map(run));
        }
    }
    compare(&runs).map(drop)
}

/// Runs seeded programs that use every statement and operator.
pub(super) fn random_programs(sampling: Sampling) -> Result<()> {
    tools::llvm("tblgen", NEWEST)?;
    let first = sampling.seed.wrapping_mul(PROGRAMS_ON_NEWEST);
    let mut runs = Vec::new();
    for release in installed(OLDEST_FOR_PROGRAMS..=NEWEST) {
        let count = if release == NEWEST { PROGRAMS_ON_NEWEST } else { PROGRAMS_ON_OTHERS };
        for seed in (0..count).map(|index| first.wrapping_add(index)) {
            let program = program_generator::generate(seed, release);
            runs.push(Run { name: format!("program-{seed}"), program, release });
        }
    }
    let newest = runs.iter().filter(|run| run.release == NEWEST);
    let newest: String = newest.map(|run| run.program.as_str()).collect();
    let unused: Vec<&str> =
        program_generator::VOCABULARY.split(' ').filter(|&word| !newest.contains(word)).collect();
    ensure!(unused.is_empty(), "no program uses {unused:?}");
    let accepted = compare(&runs)?;
    ensure!(accepted * 100 >= runs.len() * 90, "too few of the programs are valid");
    Ok(())
}

fn installed(releases: RangeInclusive<u32>) -> Vec<u32> {
    let releases = releases.filter(|&release| tools::llvm("tblgen", release).is_ok()).collect();
    println!("releases: {releases:?}");
    releases
}

/// Gives how many of the programs llvm-tblgen accepts. One that differs is kept, to run again.
fn compare(runs: &[Run]) -> Result<usize> {
    // The binary is built here, or else every thread would start to build it.
    tools::tdgrok()?;
    let outcomes: Vec<[Outcome; 2]> = runs.par_iter().map(both_outcomes).collect::<Result<_>>()?;
    let (mut accepted, mut crashed, mut differing) = (0, 0, 0);
    for (Run { name, program, release }, [expected, actual]) in runs.iter().zip(&outcomes) {
        accepted += usize::from(matches!(expected, Outcome::Accepted(..)));
        crashed += usize::from(*expected == Outcome::Crashed);
        if let Some(difference) = difference(expected, actual) {
            let kept = folders::cache()?.join(format!("differing-{release}-{name}.td"));
            folders::write_atomically(&kept, program.as_bytes())?;
            println!("{}: {difference}", kept.display());
            differing += 1;
        }
    }
    let rejected = runs.len() - accepted - crashed;
    println!("llvm-tblgen accepts {accepted}, rejects {rejected} and crashes on {crashed}");
    println!("tdgrok differs on {differing}");
    ensure!(crashed < accepted, "llvm-tblgen answers too few to compare with");
    ensure!(differing == 0, "tdgrok does not answer as llvm-tblgen does");
    Ok(accepted)
}

/// Gives llvm-tblgen's outcome, and then ours.
fn both_outcomes(run: &Run) -> Result<[Outcome; 2]> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("case.td"), &run.program)?;
    std::fs::write(folder.path().join("prelude.td"), PRELUDE)?;
    let ours = || {
        let mut command = tools::tdgrok()?;
        command.args(["eval", "--dialect", &run.release.to_string()]);
        Ok(command)
    };
    let expected = outcome(folder.path(), || tools::llvm("tblgen", run.release))?;
    Ok([expected, outcome(folder.path(), ours)?])
}

fn difference(expected: &Outcome, actual: &Outcome) -> Option<String> {
    match (expected, actual) {
        (_, Outcome::Crashed) => Some("tdgrok crashed".to_owned()),
        (Outcome::Crashed, _) | (Outcome::Rejected(None), Outcome::Rejected(_)) => None,
        (Outcome::Accepted(defs, json), Outcome::Accepted(our_defs, our_json)) => {
            let [json, our_json] = [json, our_json].map(|json| without_anonymous_places(json));
            first_difference(defs, our_defs).or_else(|| first_difference(&json, &our_json))
        }
        _ => first_difference(&format!("{expected:?}"), &format!("{actual:?}")),
    }
}

fn outcome(folder: &Path, tool: impl Fn() -> Result<Command>) -> Result<Outcome> {
    let run = |flag: &str| -> Result<std::process::Output> {
        // Symbolizing a crash's stack takes longer than all the other runs together.
        Ok(tool()?
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .current_dir(folder)
            .args([flag, "case.td"])
            .output()?)
    };
    let output = run("--print-records")?;
    let (records, errors) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    Ok(match output.status.code() {
        Some(0) => {
            let defs = records.split_once(DEFS_HEADING).unwrap_or_default().1.to_owned();
            Outcome::Accepted(
                defs,
                String::from_utf8_lossy(&run("--dump-json")?.stdout).into_owned(),
            )
        }
        Some(1) => Outcome::Rejected(error_line(&errors)),
        _ => Outcome::Crashed,
    })
}

/// Reads the first error's line from `case.td:3:1: error`, or from a later `--> case.td:3:1`.
fn error_line(errors: &str) -> Option<u32> {
    let mut lines = errors.lines().skip_while(|line| !line.contains("error: "));
    let first = lines.next()?;
    let place = first
        .strip_prefix("case.td:")
        .or_else(|| lines.next()?.trim_start().strip_prefix("--> case.td:"))?;
    place.split(':').next()?.parse().ok()
}

/// tdgrok places a class value where it was needed; llvm-tblgen, where the same text first stands.
fn without_anonymous_places(json: &str) -> String {
    let pieces = json.split_inclusive("\"!anonymous\":true").enumerate();
    pieces
        .map(|(index, piece)| &piece[piece.find("\"!name\"").filter(|_| index > 0).unwrap_or(0)..])
        .collect()
}

fn first_difference(expected: &str, actual: &str) -> Option<String> {
    let same =
        expected.bytes().zip(actual.bytes()).take_while(|(left, right)| left == right).count();
    let around =
        |text: &str| format!("{:.120}", &text[text.floor_char_boundary(same.saturating_sub(60))..]);
    (expected != actual).then(|| {
        format!("\n  llvm-tblgen: {:?}\n  tdgrok:      {:?}", around(expected), around(actual))
    })
}
