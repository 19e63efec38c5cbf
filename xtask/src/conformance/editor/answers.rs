//! What the language server works out by itself, against the evaluator and llvm-tblgen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde_json::{Value, json};

use crate::conformance::Sampling;
use crate::conformance::records::DEFS_HEADING;
use crate::editor::{Document, Editor};
use crate::{folders, roots, tools};

/// In RISCV: a file, and the text at whose end each thing is.
const ARGUMENTS: [(&str, &str, &str); 3] = [
    ("RISCVInstrFormats.td", "class RVInstCommon<dag outs, dag ins, string ", "opcodestr"),
    (
        "RISCVInstrInfoA.td",
        "class AMO_rr<bits<5> funct5, bit aq, bit rl, bits<3> funct3, string ",
        "opcodestr",
    ),
    (
        "RISCVInstrInfoF.td",
        "class FPFMA_rrr_frm<RISCVOpcode opcode, bits<2> funct2, string ",
        "opcodestr",
    ),
];
const RENAMED: [(&str, &str, &str); 4] = [
    ("RISCVInstrFormats.td", "class ", "RVInstR<"),
    ("RISCVInstrFormats.td", "bit ", "HasSEWOp"),
    ("RISCVInstrInfo.td", "string opcodestr,\n             bit ", "Commutable"),
    ("RISCVInstrInfo.td", "def ", "simm12 "),
];
const NEW_NAME: &str = "RenamedByTheCheck";

/// Completion reads outlines, and definitions come from the evaluator. So wherever a name has a
/// definition elsewhere, completing it must offer it. Every file must open with no error, too.
pub(crate) fn completion(sampling: Sampling) -> Result<()> {
    let llvm = [roots::targets(19)?, roots::other_files(19)?].into_iter().flatten();
    let mut files: Vec<_> =
        llvm.chain(roots::debian_files("libmlir-19-dev", "mlir")?).map(|it| it.file).collect();
    files.sort();
    // Only the identifier is captured, so that comments, strings and code are passed over.
    let words = Regex::new(
        r#"//.*|(?s:/\*.*?\*/|\[\{.*?\}\])|"(?:\\.|[^"\\\n])*"|[!$]\w+|\b([A-Za-z_]\w*)"#,
    )?;
    let (mut editor, mut random) = (Editor::of_tdgrok()?, sampling.random());
    let (mut asked, mut missed, mut faulty, mut last) = (0, 0, Vec::new(), None);
    let files = sampling.choose(files, 30);
    for file in &files {
        let document = editor.open(file)?;
        // The one before stays open until now, which keeps their root loaded.
        last.take().map(|last| editor.close(last)).transpose()?;
        if editor.diagnostics(&document)?.iter().any(|it| it["severity"] == 1) {
            faulty.push(file.file_name().unwrap_or_default().display().to_string());
        }
        let mut names: Vec<_> =
            words.captures_iter(&document.text).filter_map(|it| it.get(1)).collect();
        random.shuffle(&mut names);
        for name in names.iter().take(sampling.size(20, 40)).filter(|_| document.text.is_ascii()) {
            let defined = editor.ask("definition", &document, name.start(), json!({}))?;
            let is_here = |it: &Value| {
                it["uri"] == document.uri
                    && it["range"]["start"]["line"] == document.position(name.start())["line"]
            };
            if defined.as_array().is_some_and(|places| !places.iter().any(is_here)) {
                let offers = editor.ask("completion", &document, name.end(), json!({}))?;
                asked += 1;
                if !offers["items"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .any(|it| it["label"] == name.as_str())
                {
                    println!(
                        "{}: {} lacks {}",
                        file.display(),
                        document.position(name.end()),
                        name.as_str()
                    );
                    missed += 1;
                }
            }
        }
        last = Some(document);
    }
    println!("{} files, of which these have errors: {}", files.len(), faulty.join(" "));
    println!("completion offers {} of {asked} names", asked - missed);
    ensure!(asked > 0 && missed * 100 <= asked, "completion lacks over 1% of the names");
    ensure!(faulty.len() * 10 <= files.len(), "over a tenth of the files have errors");
    Ok(())
}

pub(crate) fn values_and_rename() -> Result<()> {
    let folder = folders::llvm_tree(19)?.join("llvm/lib/Target/RISCV").canonicalize()?;
    let (mut editor, unchanged) = (Editor::of_tdgrok()?, llvm_records(&folder, BTreeMap::new())?);
    shown_records(&mut editor, &folder, &unchanged)?;
    for (file, before, name) in ARGUMENTS {
        let document = editor.open(&folder.join(file))?;
        argument_values(&mut editor, &document, (before, name), &folder)?;
    }
    for (file, before, name) in RENAMED {
        let document = editor.open(&folder.join(file))?;
        let offset = document.find(&format!("{before}{name}"))? + before.len();
        let edit = editor.ask("rename", &document, offset, json!({ "newName": NEW_NAME }))?;
        let (name, edited) = (name.trim_end_matches(['<', ' ']), edited_files(&edit)?);
        let count = edited.len();
        let renamed = llvm_records(&folder, edited)?.replace(NEW_NAME, name);
        ensure!(
            sorted(&renamed) == sorted(&unchanged),
            "renaming {name} changes llvm-tblgen's records"
        );
        println!("renaming {name} edits {count} files, and llvm-tblgen's records stay the same");
    }
    Ok(())
}

/// What each `defm` of a file shows in full must be llvm-tblgen's text.
fn shown_records(editor: &mut Editor, folder: &Path, expected: &str) -> Result<()> {
    let (document, known) = (editor.open(&folder.join("RISCVInstrInfoA.td"))?, sorted(expected));
    let mut count = 0;
    for (offset, _) in document.text.match_indices("\ndefm ") {
        let command = json!({ "command": "tdgrok.showRecord", "arguments": [document.uri, document.position(offset + 1)] });
        let shown = editor.request("workspace/executeCommand", command)?;
        let shown = sorted(shown.as_str().context("the command gave no text")?);
        ensure!(
            shown.is_subset(&known),
            "llvm-tblgen prints other records for the defm at {offset}"
        );
        count += shown.len();
    }
    ensure!(count > 0, "no record was shown");
    println!("{count} records that the command shows are llvm-tblgen's");
    Ok(())
}

/// llvm-tblgen shows an argument's values if the class copies it into a field.
fn argument_values(
    editor: &mut Editor,
    document: &Document,
    (before, name): (&str, &str),
    folder: &Path,
) -> Result<()> {
    let offset = document.find(&format!("{before}{name}"))? + before.len();
    let hover = editor.ask("hover", document, offset, json!({}))?["contents"]["value"].take();
    let hover = hover.as_str().context("there is no hover")?;
    let head_end =
        offset + document.text[offset..].find([';', '{']).context("the class has no end")?;
    let (head, rest) = document.text.split_at(head_end);
    let close = if rest.starts_with(';') { "}" } else { "" };
    let probed = format!("{head} {{ string Probe = {name}; {close}{}", &rest[1..]);
    let records = llvm_records(folder, [(document.uri.clone(), probed)].into())?;
    let mut counts = BTreeMap::<&str, usize>::new();
    let probes = records
        .lines()
        .filter_map(|line| line.strip_prefix("  string Probe = ")?.strip_suffix(';'));
    probes.for_each(|value| *counts.entry(value).or_default() += 1);

    let total: usize = counts.values().sum();
    let is_whole = hover.contains(&format!("{} values in {total} records", counts.len()));
    ensure!(
        is_whole || hover.contains(&format!(" of {total} records")),
        "there are {} values in {total}:\n{hover}",
        counts.len()
    );
    for row in Regex::new(r#"(?m)^(".*")  // \S+(?: and (\d+) more)?$"#)?.captures_iter(hover) {
        let shown = 1 + row.get(2).map_or(Ok(0), |others| others.as_str().parse::<usize>())?;
        let known = counts.get(&row[1]).copied().unwrap_or(0);
        ensure!(
            shown == known || !is_whole && shown <= known,
            "llvm-tblgen has {} in {known} records",
            &row[1]
        );
    }
    println!("{before}{name}: {} values in {total} records", counts.len());
    Ok(())
}

/// The text of each file that a workspace edit changes, by URI.
fn edited_files(edit: &Value) -> Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::new();
    for (uri, edits) in edit["changes"].as_object().context("the rename has no changes")? {
        let text = fs::read_to_string(uri.trim_start_matches("file://"))?;
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        for edit in edits.as_array().into_iter().flatten().rev() {
            let at =
                |end: &str, part: &str| edit["range"][end][part].as_u64().unwrap_or(0) as usize;
            lines[at("start", "line")]
                .replace_range(at("start", "character")..at("end", "character"), NEW_NAME);
        }
        files.insert(uri.clone(), lines.join("\n"));
    }
    Ok(files)
}

/// llvm-tblgen's Defs section for RISCV, with some of the target's files replaced.
fn llvm_records(folder: &Path, replaced: BTreeMap<String, String>) -> Result<String> {
    let overlay = tempfile::tempdir()?;
    for (uri, text) in replaced {
        fs::write(
            overlay.path().join(Path::new(uri.trim_start_matches("file://")).strip_prefix(folder)?),
            text,
        )?;
    }
    let mut tblgen = tools::llvm("tblgen", 19)?;
    let printed =
        tools::text(roots::target(19, "RISCV")?.pass_to(tblgen.arg("-I").arg(overlay.path())))?;
    Ok(printed.split_once(DEFS_HEADING).context("llvm-tblgen printed no records")?.1.to_owned())
}

fn sorted(records: &str) -> BTreeSet<&str> {
    records.split_inclusive("\n}\n").collect()
}
