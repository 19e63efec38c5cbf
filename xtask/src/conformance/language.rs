//! Small programs on every release of llvm-tblgen: the evaluator's test cases, and random ones.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::programs::{self, PRELUDE};
use super::records::DEFS_HEADING;
use crate::tools::{self, Missing};

const RELEASES: std::ops::RangeInclusive<u32> = 10..=22;
const NEWEST: u32 = *RELEASES.end();
/// The random programs use `assert`, `Class<>` and other syntax from this release on.
const OLDEST_FOR_PROGRAMS: u32 = 13;

#[derive(Debug, PartialEq)]
enum Outcome {
    /// The Defs section, and the JSON.
    Accepted(String, String),
    /// With the line of the first error, if it has one.
    Rejected(Option<u32>),
    Crashed,
}

/// Each case of tablegen/tests/cases, on each release that is installed.
pub(super) fn cases() -> Result<()> {
    let releases: Vec<u32> = RELEASES.filter(|&it| tools::llvm("tblgen", it).is_ok()).collect();
    ensure!(!releases.is_empty(), Missing("some llvm-tblgen-N on the PATH".into()));
    let mut runs = Vec::new();
    for file in ["dialects", "accepted", "rejected"] {
        let text = std::fs::read_to_string(
            tools::workspace().join(format!("tablegen/tests/cases/{file}.td")),
        )?;
        for (name, program) in text.split("//--- ").skip(1).flat_map(|case| case.split_once('\n')) {
            runs.extend(
                releases
                    .iter()
                    .map(|&release| (format!("{file}/{name}"), program.to_owned(), release)),
            );
        }
    }
    println!("releases: {releases:?}");
    compare(&runs).map(drop)
}

/// Seeded programs that use every statement and operator. `TDGROK_SEED` picks other ones.
pub(super) fn random_programs() -> Result<()> {
    tools::llvm("tblgen", NEWEST)?;
    let first: u64 = std::env::var("TDGROK_SEED").map_or(Ok(0), |seed| seed.parse())?;
    let mut runs = Vec::new();
    for release in (OLDEST_FOR_PROGRAMS..=NEWEST).filter(|&it| tools::llvm("tblgen", it).is_ok()) {
        let seeds = first..first + if release == NEWEST { 500 } else { 50 };
        runs.extend(
            seeds.map(|seed| (format!("seed {seed}"), programs::generate(seed, release), release)),
        );
    }
    let newest: String = runs.iter().filter(|run| run.2 == NEWEST).map(|run| &*run.1).collect();
    let unused: Vec<&str> =
        programs::VOCABULARY.split(' ').filter(|&word| !newest.contains(word)).collect();
    ensure!(unused.is_empty(), "no program uses {unused:?}");
    let accepted = compare(&runs)?;
    ensure!(accepted * 100 >= runs.len() * 90, "too few of the programs are valid");
    Ok(())
}

/// Runs named programs on their releases. Gives how many llvm-tblgen accepts.
fn compare(runs: &[(String, String, u32)]) -> Result<usize> {
    tools::tdgrok()?;
    let outcomes = runs.par_iter().map(|(_, program, release)| {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("case.td"), program)?;
        std::fs::write(folder.path().join("prelude.td"), PRELUDE)?;
        let ours = || {
            let mut command = tools::tdgrok()?;
            command.args(["eval", "--dialect", &release.to_string()]);
            Ok(command)
        };
        Ok((
            outcome(folder.path(), || tools::llvm("tblgen", *release))?,
            outcome(folder.path(), ours)?,
        ))
    });
    let outcomes: Vec<(Outcome, Outcome)> = outcomes.collect::<Result<_>>()?;
    let (mut accepted, mut crashed, mut differing) = (0, 0, 0);
    for ((name, program, release), (expected, actual)) in runs.iter().zip(&outcomes) {
        accepted += usize::from(matches!(expected, Outcome::Accepted(..)));
        crashed += usize::from(*expected == Outcome::Crashed);
        let difference = match (expected, actual) {
            (_, Outcome::Crashed) => "tdgrok crashed".to_owned(),
            (Outcome::Crashed, _) | (Outcome::Rejected(None), Outcome::Rejected(_)) => continue,
            _ if expected == actual => continue,
            (Outcome::Accepted(defs, _), Outcome::Accepted(ours, _)) if defs != ours => {
                first_difference(defs, ours)
            }
            (Outcome::Accepted(_, json), Outcome::Accepted(_, ours)) => {
                match [json, ours].map(|json| without_anonymous_places(json)) {
                    [json, ours] if json == ours => continue,
                    [json, ours] => first_difference(&json, &ours),
                }
            }
            _ => format!(
                "llvm-tblgen: {:.60}; tdgrok: {:.60}",
                format!("{expected:?}"),
                format!("{actual:?}")
            ),
        };
        let kept = tools::cache()?
            .join(format!("differing-{release}-{}.td", name.replace([' ', '/'], "-")));
        std::fs::write(&kept, program)?;
        println!("{name}, LLVM {release} ({}): {difference}", kept.display());
        differing += 1;
    }
    let rejected = runs.len() - accepted - crashed;
    println!(
        "llvm-tblgen accepts {accepted}, rejects {rejected} and crashes on {crashed}; tdgrok differs on {differing}"
    );
    ensure!(differing == 0, "tdgrok does not answer as llvm-tblgen does");
    Ok(accepted)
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

/// The line of the first error, from `case.td:3:1: error` or from `error` and then `--> case.td:3:1`.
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

fn first_difference(expected: &str, actual: &str) -> String {
    let same =
        expected.bytes().zip(actual.bytes()).take_while(|(left, right)| left == right).count();
    let around =
        |text: &str| format!("{:.120}", &text[text.floor_char_boundary(same.saturating_sub(60))..]);
    format!("\n  llvm-tblgen: {:?}\n  tdgrok:      {:?}", around(expected), around(actual))
}
