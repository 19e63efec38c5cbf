//! `diff --exit-code` after seeded edits, against whether any backend's output differs.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;

use super::mutations::mutate;
use super::target_copy::{REFUSED, TargetCopy};
use crate::conformance::Sampling;

/// Each backend takes under a second on these.
const TARGETS: [&str; 8] = ["AVR", "BPF", "Lanai", "MSP430", "Sparc", "XCore", "Xtensa", "M68k"];

struct Outcome {
    kind: &'static str,
    /// It is `None` if a backend refuses the edit.
    differs: Option<bool>,
    is_reported: bool,
    has_error: bool,
}

pub(crate) fn against_backends(sampling: Sampling) -> Result<()> {
    let mut random = sampling.random();
    let targets =
        sampling.choose(TARGETS.to_vec(), 2).into_iter().map(|name| (name, random.fork()));
    let each = Vec::from_iter(targets)
        .into_par_iter()
        .map(|(name, random)| edit_target(name, random, sampling.size(26, 6)));
    let outcomes: Vec<Outcome> = each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();

    let count = |test: &dyn Fn(&Outcome) -> bool| outcomes.iter().filter(|it| test(it)).count();
    let mut kinds = BTreeMap::<&str, usize>::new();
    outcomes.iter().for_each(|it| *kinds.entry(it.kind).or_default() += 1);
    let (accepted, harmless) =
        (count(&|it| it.differs.is_some()), count(&|it| it.differs == Some(false)));
    let missed = count(&|it| it.differs != Some(false) && !it.is_reported);
    let alarms = count(&|it| it.differs == Some(false) && it.is_reported);
    let false_errors = count(&|it| it.differs.is_some() && it.has_error);
    let (refused, caught) =
        (count(&|it| it.differs.is_none()), count(&|it| it.differs.is_none() && it.has_error));
    println!("{accepted} edits of {} kinds, of which {harmless} change no output", kinds.len());
    println!("{missed} false all-clears, {alarms} false alarms, {false_errors} false errors");
    println!(
        "{refused} more edits are refused by llvm-tblgen, and tdgrok has an error for {caught} of those"
    );
    ensure!(harmless > 0 && harmless < accepted, "the edits must be of both sorts");
    ensure!(missed == 0 && false_errors == 0, "a verdict is wrong");
    // Of a sample's few edits, two are over the share.
    ensure!(
        alarms * 100 < accepted * 5 || alarms <= sampling.size(0, 2),
        "there are false alarms on 5% or more"
    );
    Ok(())
}

/// Goes on until `wanted` edits are ones that llvm-tblgen takes.
fn edit_target(name: &'static str, mut random: Rng, wanted: usize) -> Result<Vec<Outcome>> {
    let (copy, mut outcomes) = (TargetCopy::new(name)?, Vec::<Outcome>::new());
    let verdict = |backend: String| Ok((copy.verdict(19, &backend, &copy.original)?, backend));
    let before: Vec<(String, String)> =
        copy.backends()?.into_iter().map(verdict).collect::<Result<_>>()?;
    ensure!(
        !before.is_empty() && !before.iter().any(|it| it.0.starts_with(REFUSED)),
        "{name}: {before:?}"
    );
    while outcomes.iter().filter(|it| it.differs.is_some()).count() < wanted {
        let mut texts = copy.original.clone();
        let Some((kind, place)) = mutate(&mut texts, &mut random) else { continue };
        copy.edit(&texts)?;
        let status = copy.data.command("diff")?.args(["old", "new", "--exit-code"]).output()?;
        ensure!(
            !status.stdout.is_empty(),
            "diff fails: {}",
            String::from_utf8_lossy(&status.stderr)
        );
        let (is_reported, has_error) =
            (!status.status.success(), copy.problems()?.iter().any(|it| it["severity"] == "error"));
        let mut differing = Vec::new();
        for (old, backend) in &before {
            let new = copy.verdict(19, backend, &texts)?;
            differing.extend((new != *old).then_some((backend, new)));
            // Only an error of ours needs every backend's word.
            if differing.last().is_some_and(|it| !has_error || it.1.starts_with(REFUSED)) {
                break;
            }
        }
        let differs = (!differing.iter().any(|it| it.1.starts_with(REFUSED)))
            .then_some(!differing.is_empty());
        if differs.unwrap_or(true) != is_reported || differs.is_some() == has_error {
            let ours = String::from_utf8_lossy(&status.stdout);
            println!(
                "{kind} at {place}: {differing:?}; error: {has_error}\n    {:.300}",
                ours.replace('\n', "\n    ")
            );
        }
        outcomes.push(Outcome { kind, differs, is_reported, has_error });
    }
    Ok(outcomes)
}
