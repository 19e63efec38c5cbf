//! AMDGPU's text and bytes against llvm-mc's, release by release.

mod records;
mod typing;
mod vectors;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use fastrand::Rng;

use self::records::{Instruction, Records};
use super::agreement::{Pair, Tally, Vectors};
use crate::codec::{Answer, Machine, Reply};
use crate::data::{Data, Input};
use crate::tools;

const WORDS_PER_RECORD: usize = 6;
/// The percentage of records of which llvm-mc must take a vector: a comparison of few shows little.
const REQUIRED_COVERAGE: f64 = 93.0;
/// The same for the image records that only text reaches. gfx90a lists many that it cannot take.
const REQUIRED_IMAGE_COVERAGE: f64 = 60.0;
const WAVE64: &str = "-wavefrontsize32,+wavefrontsize64";

/// llvm-mc has no disassembler for these.
const OLDEST_CPUS: [&str; 2] = ["tahiti", "bonaire"];

pub(super) fn llvm_19() -> Result<()> {
    let newer = [
        "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100",
        "gfx1200",
    ];
    let plain = OLDEST_CPUS.into_iter().chain(newer).map(|cpu| (cpu, ""));
    let wide = ["gfx1030", "gfx1100", "gfx1200"].map(|cpu| (cpu, WAVE64));
    check_release(19, &plain.chain(wide).collect::<Vec<_>>(), 99.5)
}

pub(super) fn other_release(version: u32) -> Result<()> {
    check_release(version, &[("gfx900", ""), ("gfx1030", "")], 95.0)
}

/// Every hardware register, with each of the instructions that name one.
pub(super) fn hardware_registers_in_llvm_10() -> Result<()> {
    let data = &Input::llvm(10)?.only("AMDGPU").index()?;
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
        let pair = pair(data, 10, cpu, "");
        let (bytes, texts) = pair
            .oracle
            .assemble(&lines)?
            .into_iter()
            .flatten()
            .map(|it| (it.bytes, it.text))
            .unzip();
        let vectors = Vectors { bytes, texts, ..Vectors::default() };
        let decoded = pair.compare_decoding(&vectors)?;
        let (encoded, _) =
            pair.compare_encoding(&vectors.texts, |ours, expected| ours == expected)?;
        println!("{cpu}");
        ensure!(vectors.texts.len() == lines.len(), "llvm-mc refuses some lines on {cpu}");
        let is_met =
            decoded.report("decoded alike", 100.0) & encoded.report("encoded alike", 100.0);
        ensure!(is_met, "hwreg differs on {cpu}");
    }
    Ok(())
}

fn pair<'a>(data: &'a Data, version: u32, cpu: &'a str, features: &'a str) -> Pair<'a> {
    Pair::new(data, version, Machine { target: "AMDGPU", triple: "amdgcn", cpu, features })
}

fn check_release(version: u32, machines: &[(&str, &str)], required_percent: f64) -> Result<()> {
    let data = Input::llvm(version)?.only("AMDGPU").index()?;
    let records = Records::read(version)?;
    let mut failed = Vec::new();
    for &(cpu, features) in machines {
        println!("{cpu} {features}");
        if !check_machine(&pair(&data, version, cpu, features), &records, required_percent)? {
            failed.push(format!("{cpu} {features}"));
        }
    }
    ensure!(failed.is_empty(), "too many differences on {}", failed.join("; "));
    Ok(())
}

fn check_machine(pair: &Pair, records: &Records, required_percent: f64) -> Result<bool> {
    let random = &mut Rng::with_seed(tools::seed()?);
    let (parser_only, decodable): (Vec<_>, Vec<_>) =
        available(pair, records)?.into_iter().partition(|it| it.is_parser_only);
    let vectors = word_vectors(pair, &decodable, records, random)?;
    let (images, reached) = image_lines(pair, &parser_only, records, random)?;

    let lines = [&vectors.texts[..], &images].concat();
    let plain = lines.iter().filter(|line| !line.contains("/*"));
    let retyped: Vec<_> = plain.map(|line| typing::retyped(line, random)).collect();
    let (encoded, mut refused) = pair.compare_encoding(&lines, |ours, its| ours == its)?;
    // llvm-mc echoes a number as it was typed, and we print what the bytes hold.
    let (retyped, also_refused) =
        pair.compare_encoding(&retyped, |ours, its| ours.bytes == its.bytes)?;
    refused.merge(also_refused);
    refused.merge(pair.compare_invalid(&vectors)?);
    Ok(vectors.report(REQUIRED_COVERAGE)
        & (reached.total == 0
            || reached.report("image records with a line", REQUIRED_IMAGE_COVERAGE))
        & pair.compare_decoding(&vectors)?.report("decoded alike", required_percent)
        & encoded.report("encoded alike", required_percent)
        & retyped.report("retyped alike", required_percent)
        & refused.report("refused alike", required_percent))
}

/// The records whose predicates are those of one that `tdgrok samples` lists for the CPU.
/// Some of gfx12's have none at all: llvm-mc tells them apart by their decoder namespace.
fn available<'a>(pair: &Pair, records: &'a Records) -> Result<Vec<&'a Instruction>> {
    let machine = pair.oracle.machine;
    let samples = pair.ours.samples(1, 0)?;
    let sampled: BTreeSet<_> = samples.iter().map(|(_, record)| record).collect();
    let suits = |it: &&Instruction| machine.cpu.starts_with("gfx12") || !it.name.contains("_gfx12");
    let instructions = || records.instructions.iter().filter(suits);
    let predicates: BTreeSet<_> =
        instructions().filter(|it| sampled.contains(&it.name)).map(|it| &it.predicates).collect();
    Ok(instructions().filter(|it| predicates.contains(&it.predicates)).collect())
}

fn word_vectors(
    pair: &Pair,
    instructions: &[&Instruction],
    records: &Records,
    random: &mut Rng,
) -> Result<Vectors> {
    let sources: Vec<_> = instructions.iter().flat_map(|&it| [it; WORDS_PER_RECORD]).collect();
    let words: Vec<_> = sources.iter().map(|it| vectors::bytes(it, records, random)).collect();
    let has_disassembler = !OLDEST_CPUS.contains(&pair.oracle.machine.cpu);
    let answers =
        if has_disassembler { disassembled(pair, &words)? } else { reassembled(pair, &words)? };
    let mut vectors = Vectors::of_records(instructions.iter().map(|it| it.name.clone()).collect());
    for ((source, word), answer) in sources.into_iter().zip(words).zip(answers) {
        if let Some(answer) = answer {
            vectors.add(&source.name, answer);
        } else if has_disassembler {
            vectors.invalid.push(word);
        }
    }
    Ok(vectors)
}

fn disassembled(pair: &Pair, words: &[String]) -> Result<Vec<Option<Answer>>> {
    let texts = pair.oracle.disassemble(words)?.into_iter();
    Ok(texts
        .zip(words)
        .map(|(text, word)| Some(Answer { text: text?, bytes: word.clone() }))
        .collect())
}

/// What llvm-mc's assembler makes of our text for each word: its bytes must decode to its text.
fn reassembled(pair: &Pair, words: &[String]) -> Result<Vec<Option<Answer>>> {
    let text = |reply: &Reply| {
        let text = reply.answer().map_or("", |answer| &answer.text);
        if text.contains([';', '*']) { String::new() } else { text.to_owned() }
    };
    pair.oracle.assemble(&pair.ours.decode(words)?.iter().map(text).collect::<Vec<_>>())
}

/// One line that llvm-mc accepts for each image record that has any, and how many have.
fn image_lines(
    pair: &Pair,
    instructions: &[&Instruction],
    records: &Records,
    random: &mut Rng,
) -> Result<(Vec<String>, Tally)> {
    let choices: Vec<_> =
        instructions.iter().map(|it| vectors::image_lines(it, records, random)).collect();
    let mut answers = pair.oracle.assemble(&choices.concat())?.into_iter();
    let (mut lines, mut tally) = (Vec::new(), Tally::default());
    for (instruction, choices) in instructions.iter().zip(choices).filter(|it| !it.1.is_empty()) {
        let accepted = choices.into_iter().zip(answers.by_ref()).filter(|it| it.1.is_some()).last();
        tally.add(accepted.is_some(), false, || instruction.name.clone());
        lines.extend(accepted.map(|(line, _)| line));
    }
    Ok((lines, tally))
}
