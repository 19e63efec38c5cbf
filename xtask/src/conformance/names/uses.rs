//! The references to ops in a whole checkout with no build. ripgrep shows a use that is missing,
//! and clang shows one that belongs to a namesake.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use regex::Regex;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::served::{Served, debian_headers};
use crate::conformance::comparison::Tally;
use crate::conformance::sampling::Sampling;
use crate::json::{items, text};
use crate::project::IndexInput;
use crate::{folders, tools};

const OPS: usize = 50;
const REQUIRED_PERCENT: f64 = 98.0;
/// clang takes seconds for each file.
const FILES_FOR_CLANG: usize = 60;
const FILES_FOR_CLANG_IN_SAMPLE: usize = 4;

/// A path, a line and a column.
type Place = (String, u64, u64);

pub(crate) fn uses_of_ops(project: &str, sampling: Sampling) -> Result<()> {
    let (tree, headers) = (folders::checkout(project)?, debian_headers()?);
    let served = Served::new(IndexInput::tree(tree.clone()).including(headers.to_owned()))?;
    let dialects = served.dialects()?;
    let ops = dialects.iter().flat_map(|dialect| items(&dialect["ops"]));
    let own_ops = ops.filter(|op| {
        let found = served.get(&format!("refs?symbol={}&limit=1", op["record"]));
        found.is_ok_and(|it| !text(&it["refs"][0]["path"]).starts_with("ext/"))
    });
    let own_ops: Vec<&Value> = own_ops.collect();
    let ops = sampling.random().choose_multiple(own_ops.iter(), OPS);
    ensure!(ops.len() == OPS, "{project} has only {} ops", ops.len());

    let (mut found, mut in_comments) = (Tally::default(), 0);
    for op in ops {
        let places = references(&served, op)?;
        for (path, line, is_code) in ripgrep(&tree, text(&op["class"]))? {
            let has_line = places.iter().any(|it| it.0 == path && it.1 == line);
            in_comments += usize::from(!is_code);
            if is_code {
                found.add(has_line, || format!("{}: {path}:{line}", op["class"]));
            }
        }
    }
    let is_whole = found.report("ripgrep's lines that are references", REQUIRED_PERCENT);
    println!("  {in_comments} more of its lines have the name only in a comment or a string");

    let mut classes = BTreeMap::<Place, Vec<&str>>::new();
    for op in &own_ops {
        for place in references(&served, op)? {
            classes.entry(place).or_default().push(text(&op["class"]).trim_start_matches(':'));
        }
    }
    let is_exact = against_clang(&tree, stubs(&own_ops)?.path(), &classes, sampling)?;
    ensure!(is_whole && is_exact, "the references to {project}'s ops are wrong");
    Ok(())
}

/// The places in hand-written C++ that refer to an op.
fn references(served: &Served, op: &Value) -> Result<Vec<Place>> {
    let reply = served.get(&format!("refs?symbol={}&limit=10000", op["record"]))?;
    let place = |it: &Value| {
        Some((text(&it["path"]).to_owned(), it["line"].as_u64()?, it["column"].as_u64()?))
    };
    Ok(items(&reply["refs"])
        .iter()
        .filter(|it| it["file_kind"] == "cpp")
        .filter_map(place)
        .collect())
}

/// The lines that have a class with its innermost namespace, and whether they have it in code.
fn ripgrep(tree: &Path, class: &str) -> Result<Vec<(String, u64, bool)>> {
    let start = class.rmatch_indices("::").nth(1).map_or(0, |(index, _)| index + 2);
    let name = Regex::new(&format!(r"\b{}\b", &class[start..]))?;
    let not_code = Regex::new(r#"//.*|/\*.*?\*/|"(?:\\.|[^"\\])*""#)?;
    let mut ripgrep = tools::program("rg")?;
    ripgrep.current_dir(tree).args(["--no-ignore", "--line-number", "--glob=*.{h,cpp,cc}"]);
    let output = String::from_utf8(ripgrep.args([name.as_str(), "."]).output()?.stdout)?;
    let row = |row: &str| {
        let (path, rest) = row.strip_prefix("./")?.split_once(':')?;
        let (line, code) = rest.split_once(':')?;
        Some((path.to_owned(), line.parse().ok()?, name.is_match(&not_code.replace_all(code, ""))))
    };
    Ok(output.lines().filter_map(row).collect())
}

/// A header with an empty class for each op, which is all that C++ needs to look up its name.
/// Debian's mlir-tblgen is too old to generate the real ones.
fn stubs(ops: &[&Value]) -> Result<NamedTempFile> {
    let mut header = NamedTempFile::new()?;
    let classes = ops.iter().map(|op| text(&op["class"]).trim_start_matches(':'));
    for (namespace, class) in BTreeSet::from_iter(classes.filter_map(|it| it.rsplit_once("::"))) {
        writeln!(header, "namespace {namespace} {{ class {class} {{}}; }}")?;
    }
    Ok(header)
}

/// Compares, in a seeded choice of files, each place where both clang and we see a class.
fn against_clang(
    tree: &Path,
    stubs: &Path,
    classes: &BTreeMap<Place, Vec<&str>>,
    sampling: Sampling,
) -> Result<bool> {
    let known: BTreeSet<&str> = classes.values().flatten().copied().collect();
    let files: BTreeSet<&str> = classes.keys().map(|(path, ..)| path.as_str()).collect();
    let count = sampling.size(FILES_FOR_CLANG, FILES_FOR_CLANG_IN_SAMPLE);
    let files =
        sampling.random().choose_multiple(files.iter().filter(|it| it.ends_with(".cpp")), count);
    let seen = files.par_iter().map(|path| clang_classes(tree, stubs, path));
    let (mut right, mut found) = (Tally::default(), Tally::default());
    for (place, class) in seen.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        let ours = classes.get(&place);
        let describe = || format!("{place:?}: {class}, not {ours:?}");
        if let Some(ours) = ours {
            right.add(ours == &[class.as_str()], describe);
        }
        if known.contains(class.as_str()) {
            found.add(ours.is_some(), describe);
        }
    }
    Ok(right.report("references that are to clang's class, and no namesake", 100.0)
        & found.report("clang's uses of ops that are references", REQUIRED_PERCENT))
}

/// Each place where a file spells a class, and that class with its namespaces.
fn clang_classes(tree: &Path, stubs: &Path, path: &str) -> Result<BTreeMap<Place, String>> {
    let mut clang = tools::program("c-index-test-19")?;
    // The generated headers are missing, so clang must read on past errors.
    clang.current_dir(tree).env("CINDEXTEST_KEEP_GOING", "1");
    clang.args(["-index-file", path, "-std=c++17", "-ferror-limit=0", "-I.", "-Iinclude"]);
    clang.arg("-I").arg(debian_headers()?).arg("-include").arg(stubs);
    let (output, source) = (clang.output()?.stdout, fs::read_to_string(tree.join(path))?);
    let lines: Vec<&str> = source.lines().collect();
    let reference = Regex::new(
        r"(?m)^\[indexEntityReference\]: kind: c\+\+-class \| name: (\w+) \| USR: c:((?:@N@\w+)*)@S@\w+ \|.* \| loc: (\d+):(\d+) \|",
    )?;
    let mut classes = BTreeMap::new();
    for found in reference.captures_iter(&String::from_utf8_lossy(&output)) {
        let (_, [name, namespaces, line, column]) = found.extract();
        let (line, column): (usize, usize) = (line.parse()?, column.parse()?);
        // What a macro expands to has the place of the macro's name.
        if lines[line - 1].get(column - 1..).is_some_and(|rest| rest.starts_with(name)) {
            let class = format!("{}::{name}", namespaces.replace("@N@", "::"));
            let place = (path.to_owned(), line as u64, column as u64);
            classes.insert(place, class.trim_start_matches(':').to_owned());
        }
    }
    Ok(classes)
}
