//! AMDGPU's text and bytes against llvm-mc's, release by release.

mod records;
mod typing;
mod vectors;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use fastrand::Rng;

use self::records::{Instruction, Records};
use super::agreement::{Pair, Tally, Vectors, seed};
use crate::mc::{LlvmMc, Machine, Project};

const WORDS_PER_RECORD: usize = 6;
const SHOWN_DIFFERENCES: usize = 4;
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
    let project = &Project::index(10, "AMDGPU")?;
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
        let pair = pair(project, 10, cpu, "");
        let (bytes, texts) = pair
            .oracle
            .assemble(&lines)?
            .into_iter()
            .flatten()
            .map(|it| (it.bytes, it.text))
            .unzip();
        let vectors = Vectors { bytes, texts, records: 0, uncovered: BTreeSet::new() };
        let decoded = pair.compare_decoding(&vectors)?;
        let (encoded, _) =
            pair.compare_encoding(&vectors.texts, |ours, expected| ours == expected)?;
        println!("{cpu}: decoded alike: {decoded}; encoded alike: {encoded}");
        for tally in [decoded, encoded] {
            tally.print_differences(SHOWN_DIFFERENCES);
            ensure!(tally.equal == lines.len(), "hwreg differs on {cpu}");
        }
    }
    Ok(())
}

fn pair<'a>(project: &'a Project, version: u32, cpu: &'a str, features: &'a str) -> Pair<'a> {
    let machine = Machine { target: "AMDGPU", triple: "amdgcn", cpu, features };
    Pair { project, oracle: LlvmMc { version, machine } }
}

fn check_release(version: u32, machines: &[(&str, &str)], required_percent: f64) -> Result<()> {
    let project = Project::index(version, "AMDGPU")?;
    let records = Records::read(version)?;
    let mut failed = Vec::new();
    for &(cpu, features) in machines {
        println!("{cpu} {features}");
        let [decoded, encoded, retyped, refused] =
            compare(&pair(&project, version, cpu, features), &records)?;
        for (title, tally) in [
            ("decoded", &decoded),
            ("encoded", &encoded),
            ("retyped and encoded", &retyped),
            ("refused", &refused),
        ] {
            println!("  {title} alike: {tally}");
            tally.print_differences(SHOWN_DIFFERENCES);
        }
        // Retyped lines are often nonsense that llvm-mc happens to take, so they have a lower bar.
        let bars = [
            (decoded, required_percent),
            (encoded, required_percent),
            (refused, required_percent),
            (retyped, 95.0),
        ];
        if bars.iter().any(|(tally, bar)| tally.percent(tally.equal) < *bar) {
            failed.push(format!("{cpu} {features}"));
        }
    }
    ensure!(failed.is_empty(), "too many differences on {}", failed.join("; "));
    Ok(())
}

/// The tallies of decoding, encoding, encoding retyped lines, and refusing lines of either sort.
fn compare(pair: &Pair, records: &Records) -> Result<[Tally; 4]> {
    let random = &mut Rng::with_seed(seed()?);
    let available = available(pair, records)?;
    let (decodable, parser_only): (Vec<_>, Vec<_>) =
        available.iter().copied().partition(|it| !it.is_parser_only);

    let sources: Vec<_> = decodable.iter().flat_map(|&it| [it; WORDS_PER_RECORD]).collect();
    let words: Vec<_> = sources.iter().map(|it| vectors::bytes(it, records, random)).collect();
    let mut covered = BTreeSet::new();
    let mut vectors =
        Vectors { bytes: Vec::new(), texts: Vec::new(), records: 0, uncovered: BTreeSet::new() };
    for (source, (bytes, text)) in sources
        .iter()
        .zip(disassembled(pair, words)?)
        .filter_map(|(source, it)| Some((source, it?)))
    {
        covered.insert(&source.name);
        vectors.bytes.push(bytes);
        vectors.texts.push(text);
    }

    // Most image records differ from a decodable one only in their sizes, and only text reaches them.
    let images = parser_only.iter().flat_map(|&it| {
        vectors::image_lines(it, records, random).into_iter().map(move |line| (it, line))
    });
    let (images, image_lines): (Vec<_>, Vec<_>) = images.unzip();
    let mut lines = vectors.texts.clone();
    for ((image, line), answer) in
        images.into_iter().zip(&image_lines).zip(pair.oracle.assemble(&image_lines)?)
    {
        if answer.is_some() && covered.insert(&image.name) {
            lines.push(line.clone());
        }
    }
    let count = |records: &[&Instruction]| {
        format!(
            "{} of {}",
            records.iter().filter(|it| covered.contains(&it.name)).count(),
            records.len()
        )
    };
    println!(
        "  llvm-mc takes vectors of {} decodable and {} other records",
        count(&decodable),
        count(&parser_only)
    );

    let retyped: Vec<_> = lines
        .iter()
        .filter(|it| !it.contains("/*"))
        .map(|it| typing::retyped(it, random))
        .collect();
    let (encoded, mut refused) =
        pair.compare_encoding(&lines, |ours, expected| ours == expected)?;
    let (retyped, also_refused) =
        pair.compare_encoding(&retyped, |ours, expected| ours.bytes == expected.bytes)?;
    refused.total += also_refused.total;
    refused.equal += also_refused.equal;
    refused.differences.extend(also_refused.differences);
    Ok([pair.compare_decoding(&vectors)?, encoded, retyped, refused])
}

/// The records whose predicates are those of one that `tdgrok samples` lists for the CPU.
/// Some of gfx12's have none at all: llvm-mc tells them apart by their decoder namespace.
fn available<'a>(pair: &Pair, records: &'a Records) -> Result<Vec<&'a Instruction>> {
    let sampled: BTreeSet<_> = pair
        .project
        .samples(pair.oracle.machine, 1, 0)?
        .into_iter()
        .map(|(_, record)| record)
        .collect();
    let is_gfx12 = pair.oracle.machine.cpu.starts_with("gfx12");
    let instructions =
        || records.instructions.iter().filter(move |it| is_gfx12 || !it.name.contains("_gfx12"));
    let predicates: BTreeSet<_> =
        instructions().filter(|it| sampled.contains(&it.name)).map(|it| &it.predicates).collect();
    Ok(instructions().filter(|it| predicates.contains(&it.predicates)).collect())
}

/// Each word with llvm-mc's text for it. Where it has no disassembler, its assembler stands in:
/// what it makes of our text is the pair that we must decode.
fn disassembled(pair: &Pair, words: Vec<String>) -> Result<Vec<Option<(String, String)>>> {
    if !OLDEST_CPUS.contains(&pair.oracle.machine.cpu) {
        let texts = pair.oracle.disassemble(&words)?;
        return Ok(words
            .into_iter()
            .zip(texts)
            .map(|(bytes, text)| Some((bytes, text?)))
            .collect());
    }
    let ours = pair.project.ask("decode", pair.oracle.machine, &words)?;
    let texts: Vec<_> = ours
        .into_iter()
        .map(|it| {
            it.ok()
                .filter(|(answer, _)| !answer.text.contains([';', '*']))
                .unwrap_or_default()
                .0
                .text
        })
        .collect();
    Ok(pair
        .oracle
        .assemble(&texts)?
        .into_iter()
        .map(|it| it.map(|it| (it.bytes, it.text)))
        .collect())
}
