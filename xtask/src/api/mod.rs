//! `cargo xtask api`: every public item of a release is still there, unchanged.
//!
//! Both parts read rustdoc's JSON for the libraries. cargo-semver-checks knows the many rules of
//! compatibility but does not look at types, so `signatures` compares those.

mod signatures;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::other_builds::{self, LIBRARIES};
use crate::suite::Part;
use crate::{folders, releases, tools};

pub(crate) const PARTS: &[Part] = &[("signatures", compare_signatures), ("semver", semver_checks)];

/// A file of rustdoc's JSON for each library.
type JsonFiles = [PathBuf; LIBRARIES.len()];

struct Documentation {
    today: JsonFiles,
    /// Each release's commit, with its files.
    releases: Vec<(&'static str, JsonFiles)>,
}

fn compare_signatures() -> Result<()> {
    let read = |files: &JsonFiles| -> Result<Vec<Value>> {
        files.iter().map(|file| Ok(serde_json::from_slice(&fs::read(file)?)?)).collect()
    };
    let documentation = documentation()?;
    let today = read(&documentation.today)?;
    let mut broken = 0;
    for (commit, files) in &documentation.releases {
        let report = signatures::compare(&read(files)?, &today);
        ensure!(report.released > 0, "rustdoc's JSON has a form that is not understood");
        report.changes.iter().for_each(|change| println!("{change}"));
        println!("{commit}: {} of {} signatures differ", report.changes.len(), report.released);
        broken += report.changes.len();
    }
    ensure!(broken == 0, "what was released must keep its signature");
    Ok(())
}

fn semver_checks() -> Result<()> {
    tools::program("cargo-semver-checks")?;
    let (documentation, mut broken) = (documentation()?, Vec::new());
    for (commit, files) in &documentation.releases {
        for ((name, released), today) in LIBRARIES.iter().zip(files).zip(&documentation.today) {
            let mut check = tools::program("cargo-semver-checks")?;
            // A minor release may add and deprecate, whatever the version numbers say.
            check.args(["semver-checks", "--release-type", "minor"]);
            check.arg("--baseline-rustdoc").arg(released).arg("--current-rustdoc").arg(today);
            println!("{name}, against {commit}");
            if !check.status()?.success() {
                broken.push(format!("{name} of {commit}"));
            }
        }
    }
    ensure!(broken.is_empty(), "users of these would break: {}", broken.join(", "));
    Ok(())
}

/// Runs rustdoc once, however many parts ask.
fn documentation() -> Result<&'static Documentation> {
    static DOCUMENTATION: OnceLock<Documentation> = OnceLock::new();
    if let Some(documentation) = DOCUMENTATION.get() {
        return Ok(documentation);
    }
    let releases = releases::all()
        .map(|it| Ok((it.commit, document(it.cargo()?, &it.output_folder()?)?)))
        .collect::<Result<_>>()?;
    let output = other_builds::output_folder("api")?;
    let today = document(other_builds::cargo(folders::workspace(), &output)?, &output)?;
    Ok(DOCUMENTATION.get_or_init(|| Documentation { today, releases }))
}

fn document(mut cargo: Command, output: &Path) -> Result<JsonFiles> {
    let files = LIBRARIES.map(|name| output.join(format!("doc/{}.json", name.replace('-', "_"))));
    // A file that an earlier run left must not be taken for this run's.
    files.iter().for_each(|file| _ = fs::remove_file(file));
    cargo.args(["doc", "--quiet", "--workspace", "--lib", "--no-deps"]);
    tools::output(cargo.env("RUSTDOC", json_rustdoc()).stderr(Stdio::inherit()))?;
    for file in &files {
        fs::metadata(file).with_context(|| format!("rustdoc wrote no {}", file.display()))?;
    }
    Ok(files)
}

fn json_rustdoc() -> PathBuf {
    folders::workspace().join("xtask/rustdoc-json")
}
