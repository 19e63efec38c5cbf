//! The Defs section of `--print-records`, on real files.

use std::io::{BufRead, BufReader, Read};

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::roots::{self, Root};
use crate::tools;

pub(super) const DEFS_HEADING: &str = "------------- Defs -----------------\n";
const REJECTED: &str = "rejected";

pub(super) fn targets(version: u32) -> Result<()> {
    let roots = roots::targets(&tools::tree(version)?)?;
    ensure!(check(&roots, version)? == roots.len(), "llvm-tblgen {version} rejects a target");
    Ok(())
}

pub(super) fn other_roots(version: u32) -> Result<()> {
    check(&roots::other_files(&tools::tree(version)?)?, version).map(drop)
}

pub(super) fn debian(package: &str, folders: &[&str]) -> Result<()> {
    check(&roots::debian_files(package, folders)?, 19).map(drop)
}

/// Each file gives llvm-tblgen's records, or is rejected by both. Gives how many are accepted.
fn check(roots: &[Root], version: u32) -> Result<usize> {
    let tool = tools::text(tools::llvm("tblgen", version)?.arg("--version"))?;
    let inputs = format!("{tool}{}", roots::stamp(roots)?);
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
    let folder = tools::cache()?.join("records");
    let kept = folder.join(format!("{:032x}", xxh3_128(format!("{inputs}{command:?}").as_bytes())));
    if let Ok(answer) = std::fs::read_to_string(&kept) {
        return Ok(answer);
    }
    let answer = digest(&mut command)?;
    std::fs::create_dir_all(folder)?;
    std::fs::write(kept, &answer)?;
    Ok(answer)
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
    Ok(match child.wait()?.code() {
        Some(0) => format!("{size} bytes of defs, hash {:016x}", hash.digest()),
        Some(1) => REJECTED.to_owned(),
        other => format!("crashed with status {other:?}"),
    })
}
