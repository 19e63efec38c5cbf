//! Each name that clang's backends generate must lead to its record in a tree with no build.

use anyhow::{Result, ensure};
use regex::Regex;

use super::served::Served;
use crate::conformance::sampling::Sampling;
use crate::project::IndexInput;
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

const ORACLES: [Oracle; 6] = [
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
        spellings: &["Builtin::BI*", "*"],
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
        let mut tblgen = tools::program(program)?;
        tblgen.current_dir(tree.join("clang/include/clang")).args([backend, root]);
        let output = tools::text(tblgen.args(["-IBasic", "-I..", "-I../../../llvm/include"]))?;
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
    let built = Served::new(input().generating(&tools::llvm("tblgen", 19)?))?;
    is_met &= built.check_links(&FAMILIES)?;
    ensure!(is_met, "some of clang's names do not lead to their records");
    Ok(())
}
