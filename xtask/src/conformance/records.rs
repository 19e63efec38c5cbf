//! The Defs section of `--print-records`, on real files.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::sampling::Sampling;
use crate::roots::{self, Root};
use crate::{folders, tools};

pub(super) const DEFS_HEADING: &str = "------------- Defs -----------------\n";
const REJECTED: &str = "rejected";
/// Even a sample has all the targets of this release, since every other part rests on them.
const MAIN_RELEASE: u32 = 19;
const TARGETS_IN_SAMPLE: usize = 10;
const OTHER_ROOTS_IN_SAMPLE: usize = 200;

pub(super) fn targets(version: u32, sampling: Sampling) -> Result<()> {
    let count = if version == MAIN_RELEASE { usize::MAX } else { TARGETS_IN_SAMPLE };
    let roots = sampling.choose(roots::targets(version)?, count);
    ensure!(check(&roots, version)? == roots.len(), "llvm-tblgen {version} rejects a target");
    Ok(())
}

pub(super) fn other_roots(version: u32, sampling: Sampling) -> Result<()> {
    check(&sampling.choose(roots::other_files(version)?, OTHER_ROOTS_IN_SAMPLE), version).map(drop)
}

pub(super) fn debian(package: &str, folder: &str) -> Result<()> {
    check(&roots::debian_files(package, folder)?, 19).map(drop)
}

/// Each file must give llvm-tblgen's records or be rejected by both. Counts the accepted ones.
fn check(roots: &[Root], version: u32) -> Result<usize> {
    let tool = tools::text(tools::llvm("tblgen", version)?.arg("--version"))?;
    let inputs = format!("{tool}{}", roots::content_hash(roots)?);
    // The binary is built here, or else every thread would start to build it.
    tools::tdgrok()?;
    let answers = roots.par_iter().map(|root| {
        let mut ours = tools::tdgrok()?;
        ours.args(["eval", "--print-records", "--dialect", &version.to_string()]);
        Ok((expected(root, version, &inputs)?, digest(root.pass_to(&mut ours))?))
    });
    let answers: Vec<(String, String)> = answers.collect::<Result<_>>()?;
    let mut differing = 0;
    for (root, (expected, actual)) in roots.iter().zip(&answers).filter(|(_, it)| it.0 != it.1) {
        println!("{}: llvm-tblgen: {expected}; tdgrok: {actual}", root.file.display());
        differing += 1;
    }
    let accepted = answers.iter().filter(|(expected, _)| expected != REJECTED).count();
    let rejected = roots.len() - accepted;
    println!(
        "llvm-tblgen {version} accepts {accepted} files and rejects {rejected}; tdgrok differs on {differing}"
    );
    ensure!(accepted > 0 && differing == 0, "the records are not llvm-tblgen's");
    Ok(accepted)
}

/// llvm-tblgen's answer, which is kept for as long as the tool and the files are the same.
fn expected(root: &Root, version: u32, inputs: &str) -> Result<String> {
    let mut command = tools::llvm("tblgen", version)?;
    root.pass_to(command.arg("--print-records"));
    folders::cached("records", &format!("{inputs}{command:?}"), || digest(&mut command))
}

/// The size and hash of the Defs section that a command prints.
fn digest(command: &mut Command) -> Result<String> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut output = BufReader::new(child.stdout.take().context("there is no pipe")?);
    let mut line = Vec::new();
    while output.read_until(b'\n', &mut line)? > 0 && line != DEFS_HEADING.as_bytes() {
        line.clear();
    }
    let (mut hash, mut size, mut chunk) = (Xxh3::new(), 0, vec![0; 1 << 16]);
    while let count @ 1.. = output.read(&mut chunk)? {
        hash.update(&chunk[..count]);
        size += count;
    }
    let status = child.wait()?;
    match status.code() {
        Some(0) => Ok(format!("{size} bytes of defs, hash {:016x}", hash.digest())),
        Some(1) => Ok(REJECTED.to_owned()),
        // It may have been killed for memory, which is no answer to keep or to agree with.
        _ => bail!("{command:?} crashed ({status})"),
    }
}
