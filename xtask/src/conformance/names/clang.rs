//! Each name that clang's backends generate must lead to its record in a tree with no build.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use regex::Regex;

use super::served::Served;
use crate::conformance::comparison::Tally;
use crate::conformance::sampling::Sampling;
use crate::json::text;
use crate::project::{self, IndexInput};
use crate::{folders, tools};

const NAMES_IN_SAMPLE: usize = 400;
const FAMILIES: [&str; 7] = [
    "attribute class",
    "attribute kind",
    "builtin",
    "diagnostic",
    "option",
    "parsed attribute",
    "warning group",
];

/// The backends that make the builtins of vector extensions, and their roots.
const VECTOR_BUILTINS: [(&str, &str); 8] = [
    ("-gen-arm-neon-sema", "Basic/arm_neon.td"),
    ("-gen-arm-neon-sema", "Basic/arm_fp16.td"),
    ("-gen-arm-mve-builtin-def", "Basic/arm_mve.td"),
    ("-gen-arm-cde-builtin-def", "Basic/arm_cde.td"),
    ("-gen-arm-sve-builtins", "Basic/arm_sve.td"),
    ("-gen-arm-sme-builtins", "Basic/arm_sme.td"),
    ("-gen-riscv-vector-builtins", "Basic/riscv_vector.td"),
    ("-gen-riscv-sifive-vector-builtins", "Basic/riscv_sifive_vector.td"),
];

/// A backend and what its output says of one kind of name.
struct Oracle {
    program: &'static str,
    backend: &'static str,
    /// This is below `clang/include/clang`.
    root: &'static str,
    /// The groups are the changing part of the name, and the record's name if the output has it.
    pattern: &'static str,
    /// The ways in which people write the name, with `*` for the changing part.
    spellings: &'static [&'static str],
}

const ORACLES: [Oracle; 7] = [
    Oracle {
        program: "clang-tblgen-19",
        backend: "-gen-clang-diags-defs",
        root: "Basic/Diagnostic.td",
        pattern: r"(?m)^DIAG\(((\w+)),",
        spellings: &["diag::*"],
    },
    Oracle {
        program: "clang-tblgen-19",
        backend: "-gen-clang-diag-groups",
        root: "Basic/Diagnostic.td",
        pattern: r"(?m)^DIAG_ENTRY\(\w+ /\* (\S+) \*/",
        spellings: &["-W*"],
    },
    Oracle {
        program: "clang-tblgen-19",
        backend: "-gen-clang-attr-list",
        root: "Basic/Attr.td",
        pattern: r"(?m)^\w*ATTR\(((\w+))\)",
        spellings: &["clang::*Attr", "attr::*"],
    },
    Oracle {
        program: "clang-tblgen-19",
        backend: "-gen-clang-builtins",
        root: "Basic/Builtins.td",
        pattern: r"(?m)^\w*BUILTIN\((\w+),",
        spellings: &["Builtin::BI*"],
    },
    // A common word such as `printf` means a builtin only if no symbol has that name.
    Oracle {
        program: "clang-tblgen-19",
        backend: "-gen-clang-builtins",
        root: "Basic/Builtins.td",
        pattern: r"(?m)^\w*BUILTIN\((_\w+),",
        spellings: &["*"],
    },
    Oracle {
        program: "llvm-tblgen-19",
        backend: "-gen-opt-parser-defs",
        root: "Driver/Options.td",
        pattern: r#"(?m)^OPTION\(\w+, "[^"]*", ((\w+)),"#,
        spellings: &["options::OPT_*"],
    },
    Oracle {
        program: "llvm-tblgen-19",
        backend: "-gen-opt-parser-defs",
        root: "Driver/Options.td",
        pattern: r#"(?m)^OPTION\(\w+, "([-/][^"]+)", (\w+),"#,
        spellings: &["*"],
    },
];

pub(crate) fn of_clang(sampling: Sampling) -> Result<()> {
    let tree = folders::llvm_tree(19)?;
    let input = || IndexInput::tree(tree.join("clang")).including(tree.join("llvm/include"));
    let (served, mut is_met) = (Served::new(input())?, true);
    for Oracle { program, backend, root, pattern, spellings } in ORACLES {
        let output = generate(&tree, program, backend, root)?;
        let mut found: Vec<_> = Regex::new(pattern)?.captures_iter(&output).collect();
        // No C++ can use the id of an option that has no name, since its number changes.
        found.retain(|it| !it[1].starts_with("anonymous_"));
        let found = sampling.choose(found, NAMES_IN_SAMPLE);
        for spelling in spellings {
            let names = found
                .iter()
                .map(|it| (spelling.replace('*', &it[1]), it.get(2).map(|record| record.as_str())));
            is_met &= served.check(&format!("{backend}, as {spelling}"), names.collect())?;
        }
    }
    is_met &= check_vector_builtins(&tree, &served)?;
    let built = Served::new(input().generating(&tools::llvm("tblgen", 19)?))?;
    is_met &= built.check_links(&FAMILIES)?;
    ensure!(is_met, "some of clang's names do not lead to their records");
    Ok(())
}

/// Their names are put together from many parts, so this also looks for any that we made up.
fn check_vector_builtins(tree: &Path, served: &Served) -> Result<bool> {
    let (row, mut theirs) = (Regex::new(r"(?m)^\w*BUILTIN\((\w+),")?, BTreeSet::new());
    for (backend, root) in VECTOR_BUILTINS {
        let output = generate(tree, "clang-tblgen-19", backend, root)?;
        theirs.extend(row.captures_iter(&output).map(|it| it[1].to_owned()));
    }
    // The backend writes these whatever the records say.
    theirs.retain(|name| !name.starts_with("__builtin_sve_reinterpret_"));
    let is_vector = Regex::new("^__builtin_(neon|sve|sme|rvv|arm_mve|arm_cde)_")?;
    let listed = served.data.json("list", &[])?;
    let snapshot = Path::new(text(&listed["projects"][0]["location"]));
    let mut ours = BTreeSet::from_iter(project::rows(snapshot, "SELECT name FROM aliases")?);
    ours.retain(|name| is_vector.is_match(name));
    let mut tally = Tally::default();
    for name in theirs.union(&ours) {
        let fault = if ours.contains(name) { "made up" } else { "missing" };
        tally.add(ours.contains(name) == theirs.contains(name), || format!("{name} is {fault}"));
    }
    Ok(tally.report("the builtins of vector extensions, both ways", 100.0))
}

fn generate(tree: &Path, program: &str, backend: &str, root: &str) -> Result<String> {
    let mut tblgen = tools::program(program)?;
    tblgen.current_dir(tree.join("clang/include/clang")).args([backend, root]);
    tools::text(tblgen.args(["-IBasic", "-I..", "-I../../../llvm/include"]))
}
