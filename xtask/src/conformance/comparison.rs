//! How far tdgrok's text and bytes agree with llvm-mc's on one machine.

use std::collections::BTreeSet;

use anyhow::Result;

use super::target_records::TargetRecords;
use crate::codec::{Codec, Encoding, Reply};
use crate::llvm_mc::{LlvmMc, Verdict};
use crate::machines::Machine;
use crate::project::DataFolder;

/// Both tools, set to one machine.
pub(super) struct Comparison<'a> {
    pub(super) ours: Codec<'a>,
    pub(super) oracle: LlvmMc<'a>,
}

/// Instructions that llvm-mc decodes, each as its bytes and as its text.
#[derive(Default)]
pub(super) struct Vectors {
    pub(super) bytes: Vec<String>,
    pub(super) texts: Vec<String>,
    /// The bytes that were tried as well, and that it does not decode.
    pub(super) invalid: Vec<String>,
    /// How many of llvm-tblgen's records should have a vector.
    pub(super) records: usize,
    /// The records that have no vector.
    pub(super) uncovered: BTreeSet<String>,
}

/// How our answers to some questions compare with llvm-mc's.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) total: usize,
    pub(super) equal: usize,
    /// A line about each answer that is not equal.
    differences: Vec<String>,
}

const DIFFERENCES_SHOWN: usize = 6;

impl<'a> Comparison<'a> {
    pub(super) fn new(data: &'a DataFolder, version: u32, machine: Machine<'a>) -> Self {
        Self { ours: Codec { data, machine }, oracle: LlvmMc { version, machine } }
    }

    /// Takes `count` of tdgrok's samples of each record. One of `records` that the machine has and
    /// tdgrok does not sample counts as uncovered.
    pub(super) fn vectors(
        &self,
        records: &TargetRecords,
        count: usize,
        seed: u64,
    ) -> Result<Vectors> {
        let mut vectors = Vectors::of_records(records.decodable(self.oracle.machine)?);
        let mut samples = self.ours.samples(count, seed)?;
        samples.sort();
        samples.dedup();
        let (bytes, records): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
        let texts = self.oracle.disassemble(&bytes)?;
        for ((bytes, record), text) in bytes.into_iter().zip(records).zip(texts) {
            match text {
                Some(text) => vectors.add(&record, Encoding { text, bytes }),
                None => vectors.invalid.push(bytes),
            }
        }
        Ok(vectors)
    }

    pub(super) fn compare_decoding(&self, vectors: &Vectors) -> Result<Tally> {
        let mut tally = Tally::default();
        let replies = self.ours.decode(&vectors.bytes)?;
        for ((bytes, expected), ours) in vectors.bytes.iter().zip(&vectors.texts).zip(replies) {
            let agrees = ours.encoding().is_some_and(|ours| ours.text == *expected);
            tally.add(agrees, || format!("{bytes}: `{expected}`, not {ours}"));
        }
        Ok(tally)
    }

    /// Counts how many of the samples that llvm-mc does not decode we refuse too, or mark as raw.
    pub(super) fn compare_invalid(&self, vectors: &Vectors) -> Result<Tally> {
        let mut tally = Tally::default();
        for (bytes, ours) in vectors.invalid.iter().zip(self.ours.decode(&vectors.invalid)?) {
            let is_declined = !matches!(ours, Reply::Plain(_));
            tally.add(is_declined, || format!("{bytes}: invalid, not {ours}"));
        }
        Ok(tally)
    }

    /// Gives a tally of the lines that llvm-mc encodes, by `is_equal`, and one of those it refuses.
    pub(super) fn compare_encoding(
        &self,
        lines: &[String],
        is_equal: fn(&Encoding, &Encoding) -> bool,
    ) -> Result<(Tally, Tally)> {
        let (mut accepted, mut refused) = (Tally::default(), Tally::default());
        let answers = self.oracle.judge(lines)?.into_iter().zip(self.ours.encode(lines)?);
        for (line, (expected, ours)) in lines.iter().zip(answers) {
            let is_refused = ours.encoding().is_none();
            match expected {
                Verdict::Encoded(expected) => {
                    let agrees = ours.encoding().is_some_and(|ours| is_equal(ours, &expected));
                    accepted.add(agrees, || format!("{line}: {expected}, not {ours}"));
                }
                verdict => {
                    let may_wait = matches!(verdict, Verdict::NeedsSymbol);
                    let agrees = is_refused && (may_wait || matches!(ours, Reply::Refused(_)));
                    refused.add(agrees, || format!("{line}: refused, not {ours}"));
                }
            }
        }
        Ok((accepted, refused))
    }
}

impl Vectors {
    pub(super) fn of_records(records: BTreeSet<String>) -> Self {
        Self { records: records.len(), uncovered: records, ..Self::default() }
    }

    pub(super) fn add(&mut self, record: &str, answer: Encoding) {
        self.uncovered.remove(record);
        self.bytes.push(answer.bytes);
        self.texts.push(answer.text);
    }

    /// Prints how many records have a vector, and gives whether that is `required_percent`.
    pub(super) fn report(&self, required_percent: f64) -> bool {
        self.coverage().report("records with a vector", required_percent)
    }

    /// Counts a record that has a vector as equal.
    pub(super) fn coverage(&self) -> Tally {
        let (covered, total) = (self.records - self.uncovered.len(), self.records);
        let differences = self.uncovered.iter().cloned().collect();
        Tally { total, equal: covered, differences }
    }
}

impl Tally {
    /// Prints it with its first differences, and gives whether `required_percent` are equal.
    pub(super) fn report(&self, title: &str, required_percent: f64) -> bool {
        let percent = self.percent(self.equal);
        let is_met = percent >= required_percent;
        let (equal, total, verdict) = (self.equal, self.total, if is_met { "" } else { "MISSED " });
        println!("  {title}: {equal} of {total}, {percent:.2}% ({verdict}≥ {required_percent})");
        self.print_differences();
        is_met
    }

    pub(super) fn print_differences(&self) {
        self.differences.iter().take(DIFFERENCES_SHOWN).for_each(|line| println!("      {line}"));
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.total += other.total;
        self.equal += other.equal;
        self.differences.extend(other.differences);
    }

    /// It is 0 when nothing was asked, so that an empty comparison meets no bound.
    pub(super) fn percent(&self, count: usize) -> f64 {
        100.0 * count as f64 / self.total.max(1) as f64
    }

    pub(super) fn add(&mut self, is_equal: bool, describe: impl FnOnce() -> String) {
        self.add_many(1, is_equal, describe);
    }

    /// Counts an answer as often as its question came up.
    pub(super) fn add_many(
        &mut self,
        count: usize,
        is_equal: bool,
        describe: impl FnOnce() -> String,
    ) {
        self.total += count;
        if is_equal {
            self.equal += count;
        } else {
            self.differences.push(describe());
        }
    }
}
