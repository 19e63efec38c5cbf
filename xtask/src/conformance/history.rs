//! A history's blame, lists and texts against git's, and its records against llvm-tblgen's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Sampling;
use super::comparison::Tally;
use crate::git::{self, Repository};
use crate::project::IndexInput;
use crate::server::{Server, escaped};
use crate::{json, tools};

const RISCV: &str = "llvm/lib/Target/RISCV";

/// A file of RISCV, a text in it, and what that becomes.
#[rustfmt::skip]
const EDITS: [(&str, &str, &str); 6] = [
    ("RISCVInstrFormats.td", "<\"OP_32\",     0b0111011>", "<\"OP_32\",     0b1111011>"),
    ("RISCVInstrFormats.td", "//  One area of", "//  One\n//  area of"),
    ("RISCVInstrInfoM.td", "def MULH    : ALU_rr<0b0000001", "def MULH    : ALU_rr<0b1000001"),
    ("RISCVInstrInfo.td", "def : PatGprGpr<add, ADD>;", "def : PatGprGpr<add, XOR>;\ndef : PatGprGpr<add, ADD>;"),
    ("RISCVInstrInfoZb.td", "def CLMULH :", "def CLMULH_ : ALU_rr<0b1111111, 0b011, \"odd\">, Sched<[]>;\ndef CLMULH :"),
    ("RISCVInstrInfoZb.td", "def CLMULH_ : ALU_rr<0b1111111, 0b011, \"odd\">, Sched<[]>;\n", ""),
];

/// After each edit, the named records that llvm-tblgen prints otherwise must be those with that commit.
pub(super) fn of_records(sampling: Sampling) -> Result<()> {
    let repository = Repository::of_riscv()?;
    let (mut before, mut expected) = (named_records(repository.path())?, Vec::new());
    for (file, from, to) in &EDITS[..sampling.size(EDITS.len(), 2)] {
        let commit = repository.commit_edit(&format!("{RISCV}/{file}"), from, to)?;
        let after = named_records(repository.path())?;
        let changed =
            before.keys().chain(after.keys()).filter(|&it| before.get(it) != after.get(it));
        expected.push((commit, BTreeSet::from_iter(changed.cloned())));
        before = after;
    }
    let data = IndexInput::tree(repository.path().to_owned())
        .only("RISCV")
        .named("p")
        .history("HEAD")
        .index()?;
    let reply = data.json("history", &["ADDW", "Inst"])?;
    let of_inst =
        Vec::from_iter(json::items(&reply["changes"]).iter().filter(|it| it["field"] == "Inst"));
    ensure!(
        matches!(of_inst[..], [only] if only["commit"] == expected[0].0),
        "ADDW has {of_inst:?}"
    );
    println!("ADDW: {} by {}", of_inst[0]["bits"], of_inst[0]["cause"]);

    let (server, mut tally) = (data.serve()?, Tally::default());
    let mut others = Vec::from_iter(before.into_keys());
    sampling.random().shuffle(&mut others);
    others.truncate(sampling.size(3000, 200));
    for name in BTreeSet::from_iter(expected.iter().flat_map(|it| &it.1).chain(&others)) {
        let reply = server
            .json(&format!("/api/v1/projects/p/history?target=RISCV&record={}", escaped(name)))?;
        let ours = BTreeSet::from_iter(
            json::items(&reply["changes"]).iter().map(|it| json::text(&it["commit"])),
        );
        for (commit, changed) in &expected {
            tally.add(ours.contains(&**commit) == changed.contains(name), || {
                format!("{name} at {commit}")
            });
        }
    }
    println!("{} records changed", expected.iter().map(|it| it.1.len()).sum::<usize>());
    ensure!(tally.report("pairs of a record and a commit", 100.0), "some differ from llvm-tblgen");
    Ok(())
}

/// The fields of each, with the numbers of anonymous records taken out.
fn named_records(tree: &Path) -> Result<BTreeMap<String, String>> {
    let mut tblgen = tools::llvm("tblgen", 19)?;
    tblgen
        .current_dir(tree)
        .args(["-I", "llvm/include", "-I", RISCV])
        .arg(format!("{RISCV}/RISCV.td"));
    let (text, numbered) = (tools::text(&mut tblgen)?, regex::Regex::new(r"anonymous_\d+")?);
    let records = text.split("\ndef ").skip(1).filter_map(|it| it.split_once(' '));
    let named = records.filter(|it| !it.0.contains("anonymous_"));
    Ok(named
        .map(|(name, body)| {
            (name.to_owned(), numbered.replace_all(body.trim_end(), "").into_owned())
        })
        .collect())
}

/// Lines that are older than the range must be just those that git gives to its boundary.
pub(super) fn of_circt(sampling: Sampling) -> Result<()> {
    let [repository, mlir] = git::circt()?;
    let range = format!("HEAD~{}..HEAD", sampling.size(1000, 100));
    let input = IndexInput::tree(repository.clone()).including(mlir);
    let data = input.named("p").history(&range).index()?;
    let server = data.serve()?;
    let changed = git::text(&repository, &["diff", "--name-only", "--diff-filter=AMR", &range])?;
    let is_source =
        |path: &&str| [".td", ".cpp", ".h", ".mlir", ".md"].iter().any(|it| path.ends_with(it));
    let mut paths =
        Vec::from_iter(changed.lines().filter(is_source).filter(|it| !it.starts_with('.')));
    sampling.random().shuffle(&mut paths);
    let [mut blames, mut lists, mut texts] = <[Tally; 3]>::default();
    for path in paths.into_iter().take(sampling.size(600, 40)) {
        let url = |route: &str| format!("/api/v1/{route}?path=/p/{}", escaped(path));
        let (expected, ours) =
            (blame(&repository, &range, path)?, revisions(&server.json(&url("annotation"))?));
        blames.add(ours == expected, || {
            format!(
                "{path}: {} lines",
                ours.iter().zip(&expected).filter(|it| it.0 != it.1).count()
            )
        });
        let log = git::text(
            &repository,
            &["log", "--follow", "--no-merges", "--format=%H", "--name-status", &range, "--", path],
        )?;
        let ours = revisions(&server.json(&(url("history") + "&max=100000"))?["entries"]);
        let expected = commits_until_made(&log);
        lists.add(expected.iter().all(|it| ours.iter().any(|own| own == it.0)), || {
            format!("{path} lacks a commit")
        });
        if let Some((commit, then)) = sampling.random().choice(expected) {
            let expected = git::text(&repository, &["show", &format!("{commit}:{then}")])?;
            let ours = old_text(&server, &format!("{}&revision={commit}", url("file/content")))?;
            texts.add(ours == expected, || format!("{path} at {commit}"));
        }
    }
    let results = [
        (blames, "files with git's blame"),
        (lists, "files with git's commits"),
        (texts, "old texts"),
    ];
    ensure!(
        results.map(|(tally, title)| tally.report(title, 100.0)) == [true; 3],
        "some differ from git"
    );
    Ok(())
}

fn old_text(server: &Server, url: &str) -> Result<String> {
    Ok(String::from_utf8_lossy(&server.request(url)?.body).into_owned())
}

fn revisions(list: &Value) -> Vec<String> {
    json::items(list).iter().map(|it| json::text(&it["revision"]).to_owned()).collect()
}

/// The hash of each line, which is empty for one that is older than the range.
fn blame(repository: &Path, range: &str, path: &str) -> Result<Vec<String>> {
    let text = git::text(repository, &["blame", "-l", "-s", "--root", range, "--", path])?;
    let hash =
        |line: &str| if line.starts_with('^') { String::new() } else { line[..40].to_owned() };
    Ok(text.split_terminator('\n').map(hash).collect())
}

/// Each commit with the file's name then. `--follow` goes on through a copy, where blame does not.
fn commits_until_made(log: &str) -> Vec<(&str, &str)> {
    let lines = Vec::from_iter(log.lines().filter(|it| !it.is_empty()));
    let made = lines.chunks_exact(2).position(|it| it[1].starts_with(['A', 'C']));
    let entries = lines.chunks_exact(2).take(made.map_or(usize::MAX, |it| it + 1));
    entries.map(|it| (it[0], it[1].rsplit('\t').next().unwrap_or_default())).collect()
}
