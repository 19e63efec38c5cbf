//! The commits in a record's history, against what llvm-tblgen prints before and after each.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::circt;
use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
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

/// Hashes of a record. It has changed if the first has, and it has not if the second has not.
struct Contents {
    /// This is of its own fields.
    printed: u64,
    /// This is also of its classes, and of the anonymous records that it holds.
    whole: u64,
}

/// After each edit, the named records that llvm-tblgen prints otherwise must be those with that commit.
pub(crate) fn of_riscv(sampling: Sampling) -> Result<()> {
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
        let ours = commits_of(&server, "RISCV", name)?.with_context(|| format!("no {name}"))?;
        for (commit, changed) in &expected {
            tally.add(ours.contains(commit) == changed.contains(name), || {
                format!("{name} at {commit}")
            });
        }
    }
    println!("{} records changed", expected.iter().map(|it| it.1.len()).sum::<usize>());
    ensure!(tally.report("pairs of a record and a commit", 100.0), "some differ from llvm-tblgen");
    Ok(())
}

/// The same for CIRCT's own commits, on the root of each dialect whose `.td` files they edit.
pub(crate) fn of_circt(sampling: Sampling) -> Result<()> {
    let [repository, mlir] = git::circt()?;
    let (data, range) = circt::indexed(sampling)?;
    let (server, mut tally, mut changed) = (data.serve()?, Tally::default(), 0);
    let edited = ["log", "--format=%H", "--name-only", &range, "--", "include/circt/Dialect/*.td"];
    let (log, mut commit, mut steps) = (git::text(&repository, &edited)?, "", BTreeSet::new());
    for line in log.lines().filter(|it| !it.is_empty()) {
        match line.split('/').nth(3) {
            Some(name) => {
                _ = steps.insert((commit, format!("include/circt/Dialect/{name}/{name}.td")))
            }
            None => commit = line,
        }
    }
    let targets = server.json("/api/v1/projects/p/targets?limit=1000")?.to_string();
    steps.retain(|it| targets.contains(&it.1));
    let mut compared = 0;
    for (commit, root) in sampling.choose(Vec::from_iter(steps), 4) {
        let at = |revision: &str| contents_at(&repository, revision, &root, &mlir);
        let (Some(before), Some(after)) = (at(&format!("{commit}^"))?, at(commit)?) else {
            continue;
        };
        // A record on one side only may be of a file that the root began or ceased to include.
        let (mut same, mut others) = (Vec::new(), Vec::new());
        for (name, old) in &before {
            match after.get(name) {
                Some(new) if new.whole == old.whole => same.push(name),
                Some(new) if new.printed != old.printed => others.push(name),
                _ => {}
            }
        }
        sampling.random().shuffle(&mut same);
        (compared, changed) = (compared + 1, changed + others.len());
        for &name in others.iter().chain(same.iter().take(100)) {
            // It has no history here if it has since moved to another root.
            let Some(ours) = commits_of(&server, &root, name)? else { continue };
            tally.add(ours.contains(commit) == others.contains(&name), || {
                format!("{name} of {root} at {commit}")
            });
        }
    }
    println!("{changed} records changed, in {compared} pairs of a root and a commit");
    ensure!(tally.report("pairs of a record and a commit", 100.0), "some differ from llvm-tblgen");
    Ok(())
}

/// It is `None` if the target has no such record.
fn commits_of(server: &Server, target: &str, record: &str) -> Result<Option<BTreeSet<String>>> {
    let (target, record) = (escaped(target), escaped(record));
    let url = format!("/api/v1/projects/p/history?target={target}&record={record}");
    let response = server.request(&url)?;
    if response.status == 404 {
        return Ok(None);
    }
    ensure!(response.status == 200, "{url} gives {}", response.status);
    let reply: Value = serde_json::from_slice(&response.body)?;
    let changes = json::items(&reply["changes"]).iter();
    Ok(Some(changes.map(|it| json::text(&it["commit"]).to_owned()).collect()))
}

/// It is `None` if llvm-tblgen refuses the root at that revision.
fn contents_at(
    repository: &Path,
    revision: &str,
    root: &str,
    mlir: &Path,
) -> Result<Option<BTreeMap<String, Contents>>> {
    let tree = git::unpacked(repository, revision, "include/*.td")?;
    let (root, mut tblgen) = (tree.path().join(root), tools::llvm("tblgen", 22)?);
    for folder in [&tree.path().join("include"), &root.with_file_name(""), mlir] {
        tblgen.arg("-I").arg(folder);
    }
    let Ok(text) = tools::text(tblgen.arg("--dump-json").arg(root)) else { return Ok(None) };
    let all: Value = serde_json::from_str(&text)?;
    let named = all.as_object().into_iter().flatten().filter(|it| it.1["!anonymous"] == false);
    Ok(Some(named.map(|(name, record)| (name.clone(), Contents::of(record, &all))).collect()))
}

impl Contents {
    fn of(record: &Value, all: &Value) -> Contents {
        let [printed, whole] = [None, Some(all)].map(|all| {
            let mut hasher = DefaultHasher::new();
            hash(record, all, &mut hasher);
            hasher.finish()
        });
        Contents { printed, whole }
    }
}

/// The number of an anonymous record never counts. With `all`, its fields and classes do.
fn hash(value: &Value, all: Option<&Value>, hasher: &mut DefaultHasher) {
    let referred = json::text(&value["def"]);
    match value {
        _ if referred.starts_with("anonymous_") => {
            all.into_iter().for_each(|it| hash(&it[referred], all, hasher))
        }
        Value::Array(items) => {
            items.len().hash(hasher);
            items.iter().for_each(|it| hash(it, all, hasher));
        }
        Value::Object(members) => {
            let counts = |key: &str| match key {
                "!superclasses" => all.is_some(),
                _ => !key.starts_with('!') && key != "printable",
            };
            for (key, member) in members.iter().filter(|it| counts(it.0)) {
                key.hash(hasher);
                hash(member, all, hasher);
            }
        }
        plain => plain.to_string().hash(hasher),
    }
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
