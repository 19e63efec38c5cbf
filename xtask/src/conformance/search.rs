//! Seeded regexes and substrings, cut out of real LLVM, must find the lines that ripgrep finds.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

use super::sampling::Sampling;
use crate::json::{items, text};
use crate::project::IndexInput;
use crate::tools;

const PATTERNS: usize = 120;
const PATTERNS_IN_SAMPLE: usize = 60;
/// Broader patterns are passed over: they would test little but the speed of printing.
const MOST_LINES: usize = 50_000;

type Lines = BTreeSet<(String, u64)>;

pub(super) fn against_ripgrep(sampling: Sampling) -> Result<()> {
    tools::program("rg")?;
    let input = IndexInput::llvm_with_build(19)?.only("AMDGPU,NVPTX");
    let data = input.index()?;
    let listing = data.json("search", &["path:*"])?;
    let paths = items(&listing["hits"]).iter().map(|hit| text(&hit["path"]));
    let files: Vec<(&str, PathBuf)> = paths.map(|path| (path, input.on_disk(path))).collect();

    let mut random = sampling.random();
    let patterns = sampling.size(PATTERNS, PATTERNS_IN_SAMPLE);
    let (mut compared, mut total) = (0, 0);
    while compared < patterns {
        let sample = sample(&mut random, &files)?;
        let word = sample
            .split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
            .max_by_key(|word| word.len());
        let (query, pattern) = match word.filter(|word| word.len() > 3 && compared % 3 == 0) {
            Some(word) => (format!("*{word}*"), word.to_owned()),
            None => {
                let pattern = loosen(&mut random, &sample);
                (format!("/{pattern}/"), pattern)
            }
        };
        let expected = ripgrep(&pattern, &files)?;
        if expected.len() > MOST_LINES {
            continue;
        }
        let reply = data.json("search", &[&query])?;
        let found: Lines = (items(&reply["hits"]).iter())
            .map(|hit| (text(&hit["path"]).to_owned(), hit["line"].as_u64().unwrap_or_default()))
            .collect();
        if let Some(line) = found.symmetric_difference(&expected).next() {
            let (found, expected) = (found.len(), expected.len());
            bail!("{query} finds {found} lines and ripgrep {expected}; one is {line:?}");
        }
        (compared, total) = (compared + 1, total + found.len());
    }
    ensure!(total >= patterns, "the patterns found only {total} lines");
    println!(
        "{patterns} patterns over {} files found the same {total} lines as ripgrep",
        files.len()
    );
    Ok(())
}

/// Cuts a few characters out of some line, from a generated file one time in three.
fn sample(random: &mut Rng, files: &[(&str, PathBuf)]) -> Result<String> {
    let is_generated = random.u8(..3) == 0;
    let choices: Vec<_> =
        files.iter().filter(|(path, _)| path.starts_with("gen/") == is_generated).collect();
    loop {
        let bytes = std::fs::read(&random.choice(&choices).context("no files")?.1)?;
        let start = random.usize(..=bytes.len());
        let piece = bytes[start..]
            .iter()
            .take(random.usize(8..24))
            .take_while(|byte| matches!(byte, b' '..=b'~'));
        let piece: String = piece.map(|&byte| char::from(byte)).collect();
        if piece.trim().len() >= 8 {
            return Ok(piece);
        }
    }
}

/// A regex that matches `sample`, and things like it.
fn loosen(random: &mut Rng, sample: &str) -> String {
    let piece = |character: char| {
        let literal = if character.is_ascii_alphanumeric() {
            character.into()
        } else {
            format!("\\x{:02x}", character as u8)
        };
        match random.u8(..30) {
            0 => ".".to_owned(),
            1 => format!("{literal}+"),
            2 => format!("{literal}?"),
            3 => format!("({literal}|32|_e)"),
            4 => format!("[{literal}xy]"),
            5 => format!("{literal}.*"),
            6..=12 if character.is_ascii_digit() => "[0-9]{1,2}".to_owned(),
            6..=12 if character == ' ' => r"\s+".to_owned(),
            _ => literal,
        }
    };
    sample.chars().map(piece).collect()
}

fn ripgrep(pattern: &str, files: &[(&str, PathBuf)]) -> Result<Lines> {
    let mut command = tools::program("rg")?;
    command.args(["--no-config", "--ignore-case", "--line-number", "--null", "--max-columns=1"]);
    command.args(["-e", pattern]);
    let output = command.args(files.iter().map(|(_, file)| file)).output()?;
    ensure!(output.status.code() != Some(2), "ripgrep failed on {pattern}");
    let paths: HashMap<_, _> =
        files.iter().map(|(path, file)| (file.to_string_lossy(), *path)).collect();
    let line = |line: &str| {
        let (file, rest) = line.split_once('\0')?;
        Some(((*paths.get(file)?).to_owned(), rest.split(':').next()?.parse().ok()?))
    };
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(line)
        .collect::<Option<_>>()
        .context("unexpected output")
}
