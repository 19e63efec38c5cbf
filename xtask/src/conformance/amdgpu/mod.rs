//! AMDGPU's text and bytes against llvm-mc's, release by release.

mod instructions;
mod retyping;
mod vectors;

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use fastrand::Rng;

use self::instructions::Instruction;
use super::comparison::{Comparison, Tally, Vectors};
use super::sampling::Sampling;
use super::target_records::TargetRecords;
use crate::codec::{Encoding, Reply};
use crate::machines::Machine;
use crate::project::{DataFolder, IndexInput};

const REQUIRED_PERCENT: f64 = 99.5;
/// The other releases each refuse some odd operands that LLVM 19 takes.
const REQUIRED_OF_OTHER_REFUSALS: f64 = 95.0;
const WORDS_PER_RECORD: usize = 6;
/// A sample takes this many of the 3,000 to 8,000 records that each GPU has.
const RECORDS_IN_SAMPLE: usize = 1500;
/// The percentage of records of which llvm-mc must take a vector: a comparison of few shows little.
const REQUIRED_COVERAGE: f64 = 93.0;
/// The same for the image records that only text reaches. gfx90a lists many that it cannot take.
const REQUIRED_IMAGE_COVERAGE: f64 = 60.0;
const WAVE64: &str = "-wavefrontsize32,+wavefrontsize64";

const CPUS_WITHOUT_DISASSEMBLER: [&str; 2] = ["tahiti", "bonaire"];

/// Each row has a GPU, its features, and the releases in which it is compared.
const GPUS: [(&str, &str, RangeInclusive<u32>); 18] = [
    ("tahiti", "", 16..=21),
    ("bonaire", "", 16..=21),
    ("gfx803", "", 16..=21),
    ("gfx900", "", 16..=21),
    ("gfx908", "", 16..=21),
    ("gfx90a", "", 16..=21),
    ("gfx940", "", 16..=16),
    ("gfx942", "", 17..=21),
    ("gfx950", "", 20..=21),
    ("gfx1010", "", 16..=21),
    ("gfx1030", "", 16..=21),
    ("gfx1030", WAVE64, 16..=21),
    ("gfx1100", "", 16..=21),
    ("gfx1100", WAVE64, 16..=21),
    ("gfx1150", "", 18..=21),
    ("gfx1200", "", 18..=21),
    ("gfx1200", WAVE64, 18..=21),
    ("gfx1250", "", 21..=21),
];

/// A sample has every GPU of LLVM 19, and of another release the newest and one more.
pub(super) fn release(version: u32, sampling: Sampling) -> Result<()> {
    let mut gpus: Vec<_> = GPUS.into_iter().filter(|it| it.2.contains(&version)).collect();
    let newest = gpus.pop();
    let older = sampling.choose(gpus, if version == 19 { GPUS.len() } else { 1 });
    let data = IndexInput::llvm(version)?.only("AMDGPU").index()?;
    let records = TargetRecords::read(version, "AMDGPU")?;
    let mut failed = Vec::new();
    for (cpu, features, _) in older.into_iter().chain(newest) {
        println!("{cpu} {features}");
        if !check_machine(&comparison(&data, version, cpu, features), &records, sampling)? {
            failed.push(format!("{cpu} {features}"));
        }
    }
    ensure!(failed.is_empty(), "too many differences on {}", failed.join("; "));
    Ok(())
}

/// Compares every hardware register, with each of the instructions that name one.
pub(super) fn hardware_registers_in_llvm_10() -> Result<()> {
    let data = &IndexInput::llvm(10)?.only("AMDGPU").index()?;
    let operands = (0..64).map(|id| format!("hwreg({id}, {}, {})", id % 3 * 7, 32 - id % 3 * 9));
    let statements = |operand| {
        [
            format!("s_getreg_b32 s2, {operand}"),
            format!("s_setreg_b32 {operand}, s3"),
            format!("s_setreg_imm32_b32 {operand}, 0xabc"),
        ]
    };
    let lines: Vec<_> = operands.flat_map(statements).collect();
    for cpu in ["tahiti", "gfx803", "gfx900", "gfx1010"] {
        let comparison = comparison(data, 10, cpu, "");
        let (bytes, texts) = comparison
            .oracle
            .assemble(&lines)?
            .into_iter()
            .flatten()
            .map(|it| (it.bytes, it.text))
            .unzip();
        let vectors = Vectors { bytes, texts, ..Vectors::default() };
        let decoded = comparison.compare_decoding(&vectors)?;
        let (encoded, _) =
            comparison.compare_encoding(&vectors.texts, |ours, expected| ours == expected)?;
        println!("{cpu}");
        ensure!(vectors.texts.len() == lines.len(), "llvm-mc refuses some lines on {cpu}");
        let is_met =
            decoded.report("decoded alike", 100.0) & encoded.report("encoded alike", 100.0);
        ensure!(is_met, "hwreg differs on {cpu}");
    }
    Ok(())
}

fn comparison<'a>(
    data: &'a DataFolder,
    version: u32,
    cpu: &'a str,
    features: &'a str,
) -> Comparison<'a> {
    Comparison::new(data, version, Machine::new("AMDGPU", "amdgcn", cpu, features))
}

fn check_machine(
    comparison: &Comparison,
    records: &TargetRecords,
    sampling: Sampling,
) -> Result<bool> {
    let random = &mut sampling.random();
    let available = instructions::available(records, comparison.oracle)?;
    let (parser_only, decodable): (Vec<_>, Vec<_>) =
        sampling.choose(available, RECORDS_IN_SAMPLE).into_iter().partition(|it| it.is_parser_only);
    let vectors = word_vectors(comparison, &decodable, records, random)?;
    let (images, reached) = image_lines(comparison, &parser_only, records, random)?;

    let lines = [&vectors.texts[..], &images].concat();
    let plain = lines.iter().filter(|line| !line.contains("/*"));
    let retyped: Vec<_> = plain.map(|line| retyping::retyped(line, random)).collect();
    // Before LLVM 19, llvm-mc echoes the `vcc` of a comparison with DPP twice.
    let (encoded, mut refused) = comparison.compare_encoding(&lines, |ours, its| {
        let once = its.text.replace("vcc, vcc, ", "vcc, ").replace("vcc_lo, vcc_lo, ", "vcc_lo, ");
        ours.bytes == its.bytes && (ours.text == its.text || ours.text == once)
    })?;
    // llvm-mc echoes a number as it was typed, and we print what the bytes hold.
    let (retyped, also_refused) =
        comparison.compare_encoding(&retyped, |ours, its| ours.bytes == its.bytes)?;
    refused.merge(also_refused);
    refused.merge(comparison.compare_invalid(&vectors)?);
    let is_19 = comparison.oracle.version == 19;
    let required_refusals = if is_19 { REQUIRED_PERCENT } else { REQUIRED_OF_OTHER_REFUSALS };
    Ok(vectors.report(REQUIRED_COVERAGE)
        & (reached.total == 0
            || reached.report("image records with a line", REQUIRED_IMAGE_COVERAGE))
        & comparison.compare_decoding(&vectors)?.report("decoded alike", REQUIRED_PERCENT)
        & encoded.report("encoded alike", REQUIRED_PERCENT)
        & retyped.report("retyped alike", REQUIRED_PERCENT)
        & refused.report("refused alike", required_refusals))
}

fn word_vectors(
    comparison: &Comparison,
    instructions: &[Instruction],
    records: &TargetRecords,
    random: &mut Rng,
) -> Result<Vectors> {
    let sources: Vec<_> = instructions.iter().flat_map(|it| [it; WORDS_PER_RECORD]).collect();
    let words: Vec<_> = sources.iter().map(|it| vectors::bytes(it, records, random)).collect();
    let has_disassembler = !CPUS_WITHOUT_DISASSEMBLER.contains(&comparison.oracle.machine.cpu);
    let is_read = |it: &Instruction| has_disassembler && !comparison.oracle.cannot_read(it.name);
    let part = |wanted: bool| -> Vec<String> {
        let own = words.iter().zip(&sources).filter(|(_, it)| is_read(it) == wanted);
        own.map(|(word, _)| word.clone()).collect()
    };
    let mut read = disassembled(comparison, &part(true))?.into_iter();
    let mut others = reassembled(comparison, &part(false))?.into_iter();
    let mut vectors =
        Vectors::of_records(instructions.iter().map(|it| it.name.to_owned()).collect());
    for (source, word) in sources.into_iter().zip(words) {
        if let Some(answer) = if is_read(source) { read.next() } else { others.next() }.flatten() {
            vectors.add(source.name, answer);
        } else if is_read(source) {
            vectors.invalid.push(word);
        }
    }
    Ok(vectors)
}

fn disassembled(comparison: &Comparison, words: &[String]) -> Result<Vec<Option<Encoding>>> {
    let texts = comparison.oracle.disassemble(words)?.into_iter();
    Ok(texts
        .zip(words)
        .map(|(text, word)| Some(Encoding { text: text?, bytes: word.clone() }))
        .collect())
}

/// Stands in for a disassembler that llvm-mc lacks, or that crashes. Its assembler is given our text for each word,
/// and the bytes that it makes must then decode to the text that it prints.
fn reassembled(comparison: &Comparison, words: &[String]) -> Result<Vec<Option<Encoding>>> {
    let text = |reply: &Reply| {
        let text = reply.encoding().map_or("", |answer| &answer.text);
        if text.contains([';', '*']) { String::new() } else { text.to_owned() }
    };
    comparison.oracle.assemble(&comparison.ours.decode(words)?.iter().map(text).collect::<Vec<_>>())
}

/// Finds a line that llvm-mc accepts for each image record, and counts the records that have one.
fn image_lines(
    comparison: &Comparison,
    instructions: &[Instruction],
    records: &TargetRecords,
    random: &mut Rng,
) -> Result<(Vec<String>, Tally)> {
    let choices: Vec<_> =
        instructions.iter().map(|it| vectors::image_lines(it, records, random)).collect();
    let mut answers = comparison.oracle.assemble(&choices.concat())?.into_iter();
    let (mut lines, mut tally) = (Vec::new(), Tally::default());
    for (instruction, choices) in instructions.iter().zip(choices).filter(|it| !it.1.is_empty()) {
        let accepted = choices.into_iter().zip(answers.by_ref()).filter(|it| it.1.is_some()).last();
        tally.add(accepted.is_some(), || instruction.name.to_owned());
        lines.extend(accepted.map(|(line, _)| line));
    }
    Ok((lines, tally))
}
