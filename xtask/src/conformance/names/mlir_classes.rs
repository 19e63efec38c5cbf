//! Every class in the files that mlir-tblgen generated for Debian's MLIR must lead to its record,
//! both from its place in those files, and by its name in a tree that lacks them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use regex::Regex;

use super::served::{Served, debian_headers};
use crate::conformance::comparison::Tally;
use crate::project::IndexInput;
use crate::tools;

const FAMILIES: [&str; 9] = [
    "accessor",
    "attribute class",
    "dialect class",
    "enum",
    "enum case",
    "interface class",
    "op class",
    "pass class",
    "type class",
];

struct Class {
    path: String,
    line: u64,
    column: u64,
    /// With its namespaces.
    name: String,
    /// What `getOperationName()` returns, if it is an op.
    op_name: Option<String>,
}

pub(crate) fn mlir_classes() -> Result<()> {
    let (headers, tree) = (debian_headers()?, tempfile::tempdir()?);
    tools::output(tools::program("cp")?.arg("-R").arg(headers.join("mlir")).arg(tree.path()))?;
    let input = || IndexInput::tree(tree.path().to_owned()).including(headers.to_owned());
    let built = Served::new(input())?;
    let mut classes = Vec::new();
    let mut ripgrep = tools::program("rg")?;
    ripgrep.args([
        "--files-with-matches",
        "--sort=path",
        "--glob=*.inc",
        "TableGen'erated|mlir-tblgen",
        "mlir",
    ]);
    for path in tools::text(ripgrep.current_dir(tree.path()))?.lines() {
        classes.append(&mut classes_in(tree.path(), path)?);
    }
    tools::output(tools::program("find")?.arg(tree.path()).args(["-name", "*.inc", "-delete"]))?;
    let bare = Served::new(input())?;

    let [mut by_place, mut by_name, mut ops] = [(); 3].map(|()| Tally::default());
    for Class { path, line, column, name, op_name } in classes {
        let records = built.records_at(&path, line, column)?;
        by_place.add(records.len() == 1, || format!("{path}:{line}: {name}: {records:?}"));
        let compare = |tally: &mut Tally, found: BTreeSet<String>| {
            let is_same = !found.is_disjoint(&records);
            tally.add(is_same, || format!("{name}: {found:?}, not {records:?}"));
        };
        compare(&mut by_name, bare.records_named(&name)?);
        if let Some(op_name) = op_name {
            compare(&mut ops, bare.records_named(&op_name)?);
        }
    }
    let is_met = by_place.report("classes that lead to one record", 100.0)
        & by_name.report("classes whose name leads to it with no build", 100.0)
        & ops.report("ops whose name in IR leads to it too", 100.0)
        & built.check_links(&FAMILIES)?;
    ensure!(is_met, "some generated classes do not lead to their records");
    Ok(())
}

/// The classes, structs and enums that a generated file defines outside any other.
fn classes_in(tree: &Path, path: &str) -> Result<Vec<Class>> {
    let definition =
        Regex::new(r"^(?:class|struct|enum class) (\w+)(?: final)? *(?::[^:].*|\{.*)$")?;
    let op_name = Regex::new(r#"getOperationName\(\) \{\s*return [\w:]+\("([^"]+)"\)"#)?;
    let (text, mut namespaces) = (fs::read_to_string(tree.join(path))?, Vec::new());
    let (mut classes, mut rest) = (Vec::new(), text.as_str());
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        rest = &rest[line.len()..];
        if let Some(opened) = line.strip_prefix("namespace ") {
            namespaces.push(opened.trim_end().trim_end_matches(['{', ' ']));
        } else if line.starts_with('}') && line.contains("namespace") {
            namespaces.pop();
        } else if let Some(name) = definition.captures(line.trim_end()).and_then(|it| it.get(1)) {
            let is_op = line.contains(": public ::mlir::Op<");
            classes.push(Class {
                path: path.to_owned(),
                line: number,
                column: name.start() as u64 + 1,
                name: [&namespaces[..], &[name.as_str()]].concat().join("::"),
                op_name: is_op.then(|| Some(op_name.captures(rest)?[1].to_owned())).flatten(),
            });
        }
    }
    Ok(classes)
}
