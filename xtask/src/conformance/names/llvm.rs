//! The names of intrinsics against llvm-tblgen's, and what an `instregex` names against grep's matches.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use regex::Regex;

use super::served::Served;
use crate::conformance::comparison::Tally;
use crate::conformance::sampling::Sampling;
use crate::conformance::target_records::TargetRecords;
use crate::json::{items, text};
use crate::project::IndexInput;
use crate::{folders, tools};

const NAMES_IN_SAMPLE: usize = 500;
const PATTERNS_IN_SAMPLE: usize = 200;
/// The empty prefix gives the intrinsics that belong to no target.
const INTRINSIC_PREFIXES: [&str; 7] = ["", "aarch64", "amdgcn", "arm", "nvvm", "riscv", "x86"];
const TARGETS_WITH_PATTERNS: [&str; 4] = ["AArch64", "ARM", "SystemZ", "X86"];

pub(crate) fn of_intrinsics(sampling: Sampling) -> Result<()> {
    let include = folders::llvm_tree(19)?.join("llvm/include");
    let mut output = String::new();
    for prefix in INTRINSIC_PREFIXES {
        let mut tblgen = tools::llvm("tblgen", 19)?;
        tblgen.current_dir(&include).args(["-gen-intrinsic-enums", "-I.", "llvm/IR/Intrinsics.td"]);
        output += &tools::text(tblgen.arg(format!("-intrinsic-prefix={prefix}")))?;
    }
    let row = Regex::new(r"(?m)^ +(\w+)(?: = \d+)?, *// (llvm\.\S+)")?;
    let rows = row.captures_iter(&output).map(|it| it.extract().1);
    let rows: Vec<_> = rows.map(|[id, name]| (id, name, format!("int_{id}"))).collect();
    let rows = sampling.choose(rows, NAMES_IN_SAMPLE);

    let served = Served::new(IndexInput::tree(include))?;
    let in_cpp = rows.iter().map(|(id, _, record)| (format!("Intrinsic::{id}"), Some(&**record)));
    let in_ir = rows.iter().map(|(_, name, record)| (name.to_string(), Some(&**record)));
    let is_met =
        served.check("in C++", in_cpp.collect())? & served.check("in IR", in_ir.collect())?;
    ensure!(is_met, "some intrinsics do not lead to their records");
    Ok(())
}

pub(crate) fn instregexes(sampling: Sampling) -> Result<()> {
    let targets = sampling.choose(TARGETS_WITH_PATTERNS.to_vec(), 1);
    let served = Served::new(IndexInput::llvm(19)?.only(&targets.join(",")))?;
    let mut is_met = true;
    for target in targets {
        let records = TargetRecords::read(19, target)?;
        let names: String =
            records.of_class("Instruction").map(|it| it.name.clone() + "\n").collect();
        let mut tally = Tally::default();
        for (path, line, column, pattern) in sampling.choose(written(target)?, PATTERNS_IN_SAMPLE) {
            // llvm-tblgen reads a pattern as POSIX does, and anchors it in this way.
            let anchored = if pattern.starts_with('^') { pattern } else { format!("^({pattern})") };
            let grep =
                tools::run_with_input(tools::program("grep")?.args(["-E", &anchored]), &names)?;
            let expected: BTreeSet<String> =
                String::from_utf8(grep.stdout)?.lines().map(str::to_owned).collect();
            let found = served.records_at(&path, line, column)?;
            let differing: Vec<_> = expected.symmetric_difference(&found).take(5).collect();
            tally.add(differing.is_empty(), || format!("{path}:{line}: {differing:?}"));
        }
        is_met &= tally.report(&format!("{target}: patterns with grep's instructions"), 100.0);
    }
    ensure!(is_met, "an instregex does not refer to the instructions that it matches");
    Ok(())
}

/// The path, line, column and text of each pattern that is the first of its rule and one string.
fn written(target: &str) -> Result<Vec<(String, u64, u64, String)>> {
    let mut ripgrep = tools::program("rg")?;
    ripgrep.current_dir(folders::llvm_tree(19)?).args(["--json", "--sort=path", "--glob=*.td"]);
    ripgrep.args([r#"^\s*def\s*:\s*InstRW<[^/]*instregex\s+"[^"\\]+"\s*[,)]"#]);
    let mut patterns = Vec::new();
    for row in tools::text(ripgrep.arg(format!("llvm/lib/Target/{target}")))?.lines() {
        let found = serde_json::from_str::<serde_json::Value>(row)?["data"].take();
        let Some(matched) = items(&found["submatches"]).first() else { continue };
        let parts: Vec<&str> = text(&matched["match"]["text"]).rsplitn(3, '"').collect();
        let (path, line) = (text(&found["path"]["text"]), found["line_number"].as_u64());
        let column = parts[2].len() as u64 + 2;
        patterns.extend(line.map(|line| (path.to_owned(), line, column, parts[1].to_owned())));
    }
    Ok(patterns)
}
