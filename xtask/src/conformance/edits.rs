//! An index of LLVM 19 that has followed seeded edits, with a fresh index of the edited tree.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use super::sampling::Sampling;
use crate::edited_tree::{EditedTree, listing};
use crate::project::{self, DataFolder};

use crate::tools;

const EDITS_BETWEEN_COMPARISONS: usize = 8;

pub(super) fn against_fresh_index(sampling: Sampling) -> Result<()> {
    let (tree, random) = (EditedTree::indexed(|it| it)?, &mut sampling.random());
    let files = project::rows(
        &location(&tree.data)?,
        "SELECT path FROM files WHERE path GLOB 'llvm/lib/Target/*'",
    )?;
    let paths: Vec<PathBuf> = files.iter().map(|path| tree.tree.join(path)).collect();
    let ending = |end: &str| {
        Vec::from_iter(paths.iter().filter(|it| it.extension().is_some_and(|it| it == end)))
    };
    let kinds = [ending("td"), ending("td"), ending("cpp"), ending("h")];
    let comparisons = sampling.size(12, 1);
    for _ in 0..comparisons {
        let mut done = Vec::new();
        for kind in kinds.iter().cycle().take(EDITS_BETWEEN_COMPARISONS) {
            let path = random.choice(kind).context("the tree has no such files")?;
            done.push(format!("{}: {}", path.display(), edit(path, random)?));
            tools::output(&mut tree.index_command()?)?;
        }
        let (edited, fresh) = (answers(&tree.data)?, answers(&tree.input.index()?)?);
        let differing = edited.iter().zip(&fresh).find(|(edited, fresh)| edited != fresh);
        ensure!(edited == fresh, "{differing:?} differ after these edits:\n{}", done.join("\n"));
    }
    let edits = comparisons * EDITS_BETWEEN_COMPARISONS;
    println!(
        "After {edits} edits, all tables and searches were those of a fresh index in {comparisons} comparisons"
    );
    Ok(())
}

/// Changes a line of a file, and says how.
fn edit(path: &Path, random: &mut Rng) -> Result<String> {
    let text = fs::read_to_string(path)?;
    let mut lines: Vec<String> = text.lines().map(str::to_owned).chain([String::new()]).collect();
    let is_definition =
        |at: &usize| ["def ", "defm ", "class "].iter().any(|it| lines[*at].starts_with(it));
    let definitions: Vec<usize> = (0..lines.len()).filter(is_definition).collect();
    let at = random.choice(definitions).unwrap_or_else(|| random.usize(..lines.len()));
    let what = match random.u8(..4) {
        0 => format!("removed `{}`", lines.remove(at)),
        1 => {
            lines[at] = lines[at].replacen(' ', " Renamed", 1);
            format!("made `{}`", lines[at])
        }
        _ => {
            lines.insert(at, "def : SDTypeProfile<0, 0, []>; // TargetOpcode::COPY".to_owned());
            format!("added line {}", at + 1)
        }
    };
    fs::write(path, lines.join("\n"))?;
    Ok(what)
}

/// The hash of each table, and the hits of some searches. Only the names of blobs may differ.
fn answers(data: &DataFolder) -> Result<Vec<String>> {
    let snapshot = &location(data)?;
    let mut answers = project::rows(snapshot, ".sha3sum %")?;
    answers.retain(|row| !row.ends_with("|roots") && !row.ends_with("|analyses"));
    ensure!(answers.len() > 15, "sqlite3 hashed only {answers:?}");
    answers.extend(project::rows(
        snapshot,
        "SELECT id, name, file, files, records, classes, isa_blob FROM roots",
    )?);
    answers.push(listing(data)?["summary"].to_string());
    for query in ["/Renamed\\w+/", "\"SDTypeProfile<0, 0\"", "refs:COPY"] {
        answers.push(tools::text(data.command("search")?.arg(query))?);
    }
    Ok(answers)
}

fn location(data: &DataFolder) -> Result<PathBuf> {
    Ok(listing(data)?["location"].as_str().context("the project has no location")?.into())
}
