//! How far tdgrok's text and bytes agree with llvm-mc's on one machine.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;

use crate::mc::{Answer, LlvmMc, Project};

/// Both tools, set to one machine.
pub(super) struct Pair<'a> {
    pub(super) project: &'a Project,
    pub(super) oracle: LlvmMc<'a>,
}

/// Samples of every record, of which llvm-mc decodes these.
#[derive(Default)]
pub(super) struct Vectors {
    pub(super) bytes: Vec<String>,
    pub(super) texts: Vec<String>,
    /// The samples that it does not decode.
    pub(super) invalid: Vec<String>,
    pub(super) records: usize,
    /// The records that have no vector.
    pub(super) uncovered: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) total: usize,
    pub(super) equal: usize,
    /// We refused, or marked an operand as raw.
    pub(super) declined: usize,
    /// A line about each answer that is not equal.
    pub(super) differences: Vec<String>,
}

/// `TDGROK_SEED` gives fresh vectors.
pub(super) fn seed() -> Result<u64> {
    Ok(std::env::var("TDGROK_SEED").map_or(Ok(1), |seed| seed.parse())?)
}

impl Pair<'_> {
    pub(super) fn vectors(&self, count: usize, seed: u64) -> Result<Vectors> {
        let mut samples = self.project.samples(self.oracle.machine, count, seed)?;
        samples.sort();
        samples.dedup();
        let (bytes, records): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
        let uncovered: BTreeSet<_> = records.iter().cloned().collect();
        let mut vectors = Vectors {
            bytes: Vec::new(),
            texts: Vec::new(),
            invalid: Vec::new(),
            records: uncovered.len(),
            uncovered,
        };
        let texts = self.oracle.disassemble(&bytes)?;
        for ((bytes, record), text) in bytes.into_iter().zip(records).zip(texts) {
            if let Some(text) = text {
                vectors.uncovered.remove(&record);
                vectors.bytes.push(bytes);
                vectors.texts.push(text);
            } else {
                vectors.invalid.push(bytes);
            }
        }
        Ok(vectors)
    }

    pub(super) fn compare_decoding(&self, vectors: &Vectors) -> Result<Tally> {
        let mut tally = Tally::default();
        let answers = self.project.ask("decode", self.oracle.machine, &vectors.bytes)?;
        for ((bytes, expected), answer) in vectors.bytes.iter().zip(&vectors.texts).zip(answers) {
            let is_declined = answer.as_ref().map_or(true, |(_, is_raw)| *is_raw);
            let ours = answer.map_or_else(|reason| reason, |(answer, _)| answer.text);
            tally.add(ours == *expected, is_declined, || {
                format!("{bytes}: `{expected}`, not `{ours}`")
            });
        }
        Ok(tally)
    }

    /// Of the samples that llvm-mc does not decode, those that we refuse or mark as raw.
    pub(super) fn compare_invalid(&self, vectors: &Vectors) -> Result<Tally> {
        let mut tally = Tally::default();
        let answers = self.project.ask("decode", self.oracle.machine, &vectors.invalid)?;
        for (bytes, ours) in vectors.invalid.iter().zip(answers) {
            let is_declined = ours.as_ref().map_or(true, |(_, is_raw)| *is_raw);
            tally.add(is_declined, false, || format!("{bytes}: invalid, not {ours:?}"));
        }
        Ok(tally)
    }

    /// Two tallies: of the lines that llvm-mc encodes, by `is_equal`, and of those that it refuses.
    pub(super) fn compare_encoding(
        &self,
        lines: &[String],
        is_equal: fn(&Answer, &Answer) -> bool,
    ) -> Result<(Tally, Tally)> {
        let (mut accepted, mut refused) = (Tally::default(), Tally::default());
        let answers = self.project.ask("encode", self.oracle.machine, lines)?;
        for ((line, expected), ours) in lines.iter().zip(self.oracle.assemble(lines)?).zip(answers)
        {
            let ours = ours.map(|(answer, _)| answer);
            match expected {
                Some(expected) => {
                    let agrees = ours.as_ref().is_ok_and(|ours| is_equal(ours, &expected));
                    accepted.add(agrees, ours.is_err(), || {
                        format!("{line}: {expected:?}, not {ours:?}")
                    });
                }
                None => {
                    refused.add(ours.is_err(), false, || format!("{line}: refused, not {ours:?}"))
                }
            }
        }
        Ok((accepted, refused))
    }
}

impl Tally {
    pub(super) fn percent(&self, count: usize) -> f64 {
        100.0 * count as f64 / self.total.max(1) as f64
    }

    /// We answered with no mark, and not as llvm-mc did.
    pub(super) fn unlike(&self) -> usize {
        self.total - self.equal - self.declined
    }

    pub(super) fn print_differences(&self, limit: usize) {
        self.differences.iter().take(limit).for_each(|line| println!("      {line}"));
    }

    fn add(&mut self, is_equal: bool, is_declined: bool, describe: impl FnOnce() -> String) {
        self.total += 1;
        if is_equal {
            self.equal += 1;
        } else {
            self.declined += usize::from(is_declined);
            self.differences.push(describe());
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} of {} ({:.2}%)", self.equal, self.total, self.percent(self.equal))
    }
}
