//! The language server while one types in AMDGPU/SOPInstructions.td, beside LLVM's own.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::evaluate::peer;
use crate::editor::{Document, Editor, uri};
use crate::table::{Table, rounded};
use crate::{folders, tools};

const RUNS: usize = 11;
const LEAST_SPEEDUP: f64 = 10.0;
/// An answer that waited for the evaluation would take all of its time.
const MOST_OF_AN_EVALUATION: f64 = 0.2;
/// It is long enough for the server to evaluate the file's other roots, and then to fall idle.
const REST: Duration = Duration::from_secs(5);

/// A class that only this file uses, and a record that SIInstructions.td uses.
const USED_HERE: &str = "SOP1_0_32R <\"s_cbranch_join\"";
const USED_ELSEWHERE: &str = "S_PACK_LL_B32_B16 : SOP2_32";

struct Typist {
    editor: Editor,
    document: Document,
    /// The URI of a later file that needs [`USED_ELSEWHERE`].
    other: String,
}

pub(super) fn typing() -> Result<()> {
    let tree = folders::llvm_tree(19)?;
    let ((peer_name, peer), theirs) = (peer(Some("AMDGPU"))?, llvms_server(&tree)?);
    println!("One run of {peer_name} on AMDGPU takes {peer}.\n");
    let (opening, mut typist) = timed(|| Typist::open(&tree))?;
    let here = median(|| typist.mistype_here())?;
    let elsewhere = median(|| typist.mistype_for_other_file())?;

    let table =
        Table::new(&["Work", "tdgrok", "tblgen-lsp-server 19", "Times faster than llvm-tblgen"]);
    let seconds = |seconds: f64| format!("{seconds:.3} s");
    table.row(&[
        &"From starting to the first diagnostics",
        &seconds(opening),
        &seconds(theirs.opening),
        &rounded(peer.seconds / opening),
    ]);
    for (work, ours) in [
        ("From a keystroke to its file's diagnostics", here),
        ("To those of a later file that it breaks", elsewhere),
    ] {
        table.row(&[
            &work,
            &seconds(ours),
            &seconds(theirs.edit),
            &table.at_least(peer.seconds / ours, LEAST_SPEEDUP),
        ]);
    }
    let speeds = table.finish();

    println!();
    let table = Table::new(&["Just after a keystroke", "Time", "Share of an evaluation"]);
    for (work, method, marked) in [
        ("Completion of a class", "completion", "SOP1_0_32R <\"s_cbranch_join\""),
        ("Completion of a record", "completion", "isGFX8GFX9"),
        ("Hover on an instruction", "hover", "S_CBRANCH_JOIN"),
        ("Hover on a `defm`", "hover", "S_MOV_B64 "),
        ("Definition", "definition", "SOP1_0_32R <\"s_cbranch_join\""),
    ] {
        let time = median(|| typist.ask_while_evaluating(method, marked))?;
        table.row(&[
            &work,
            &format!("{} ms", rounded(time * 1000.0)),
            &table.at_most(time / elsewhere, MOST_OF_AN_EVALUATION),
        ]);
    }
    let answers = table.finish();

    println!();
    let table = Table::new(&[
        "After",
        "At rest, MiB",
        "Against the first",
        "Peak, MiB",
        "Share of the peer's",
    ]);
    let mut first = None;
    for hundreds in 1..=10 {
        // Most keystrokes come before the whole root is evaluated, and every tenth after it.
        for _ in 0..10 {
            (0..4).try_for_each(|_| typist.mistype_here().map(drop))?;
            typist.mistype_for_other_file()?;
        }
        if [1, 5, 10].contains(&hundreds) {
            std::thread::sleep(REST);
            let (now, peak) =
                (typist.editor.mebibytes("VmRSS")?, typist.editor.mebibytes("VmHWM")?);
            let growth = table.at_most(now / *first.get_or_insert(now), 1.1);
            table.row(&[
                &format!("{hundreds}00 edits"),
                &rounded(now),
                &growth,
                &rounded(peak),
                &table.at_most(peak / theirs.mebibytes, 0.5),
            ]);
        }
    }
    println!(
        "\ntblgen-lsp-server's peak is {:.0} MiB. It has {} in SOPInstructions.td itself.",
        theirs.mebibytes, theirs.false_errors
    );
    speeds.and(answers).and(table.finish())
}

impl Typist {
    fn open(tree: &Path) -> Result<Typist> {
        let (mut editor, folder) = (Editor::of_tdgrok()?, tree.join("llvm/lib/Target/AMDGPU"));
        let document = editor.open(&folder.join("SOPInstructions.td"))?;
        ensure!(editor.diagnostics(&document)?.is_empty(), "the unchanged file has problems");
        Ok(Typist { editor, document, other: uri(&folder.join("SIInstructions.td"))? })
    }

    /// Types a letter and deletes it again. Gives the time until the error showed.
    fn mistype_here(&mut self) -> Result<f64> {
        let (Typist { editor, document, .. }, mut times) = (self, Vec::new());
        let offset = document.find(USED_HERE)?;
        for (length, text) in [(0, "X"), (1, "")] {
            let (time, shown) = timed(|| {
                editor.edit(document, offset, length, text)?;
                editor.diagnostics(document)
            })?;
            ensure!(
                shown.is_empty() == text.is_empty(),
                "after typing {text:?} it shows {shown:?}"
            );
            times.push(time);
        }
        Ok(times[0])
    }

    fn mistype_for_other_file(&mut self) -> Result<f64> {
        let (Typist { editor, document, other }, mut times) = (self, Vec::new());
        let offset = document.find(USED_ELSEWHERE)?;
        for (length, text) in [(0, "X"), (1, "")] {
            let is_right = |shown: &Value| has_error(shown) != text.is_empty();
            let (time, _) = timed(|| {
                editor.edit(document, offset, length, text)?;
                editor.until(other, is_right)
            })?;
            times.push(time);
        }
        Ok(times[0])
    }

    fn ask_while_evaluating(&mut self, method: &str, marked: &str) -> Result<f64> {
        let Typist { editor, document, .. } = self;
        editor.edit(document, 0, 0, " ")?;
        let offset = document
            .text
            .find(&format!("defm {marked}"))
            .map_or(document.find(marked), |at| Ok(at + 5))?
            + 2;
        let (time, answer) = timed(|| editor.ask(method, document, offset, json!({})))?;
        ensure!(
            !answer.is_null() && answer["items"] != json!([]),
            "{method} has no answer at {marked}"
        );
        std::thread::sleep(Duration::from_millis(100));
        Ok(time)
    }
}

/// A file with no error may still have warnings and notes.
fn has_error(shown: &Value) -> bool {
    shown["diagnostics"].as_array().into_iter().flatten().any(|it| it["severity"] == 1)
}

struct PeerCosts {
    opening: f64,
    edit: f64,
    mebibytes: f64,
    false_errors: String,
}

/// It can read only a root, so it is given AMDGPU.td and the list that a build would have.
fn llvms_server(tree: &Path) -> Result<PeerCosts> {
    let (folder, list) =
        (tree.join("llvm/lib/Target/AMDGPU").canonicalize()?, tempfile::NamedTempFile::new()?);
    let (root, includes) = (folder.join("AMDGPU.td"), tree.join("llvm/include").canonicalize()?);
    let entry = format!(
        "--- !FileInfo:\n  filepath: {root:?}\n  includes: \"{};{}\"\n",
        folder.display(),
        includes.display()
    );
    std::fs::write(&list, entry)?;
    let mut command = tools::program("tblgen-lsp-server-19")?;
    command
        .arg("--log=error")
        .arg(format!("--tablegen-compilation-database={}", list.path().display()));
    let (opening, (mut editor, mut document)) = timed(|| {
        let mut editor = Editor::start(&mut command)?;
        editor.open(&root).map(|document| (editor, document))
    })?;
    let (edit, shown) = timed(|| {
        editor.edit(&mut document, 0, 0, " ")?;
        editor.diagnostics(&document)
    })?;
    ensure!(shown.is_empty(), "tblgen-lsp-server did not read the whole root: {shown:?}");
    let mebibytes = editor.mebibytes("VmHWM")?;
    let included = editor.open(&folder.join("SOPInstructions.td"))?;
    let errors = editor.diagnostics(&included)?;
    let false_errors =
        errors.first().map_or("no error".to_owned(), |it| format!("the error {}", it["message"]));
    Ok(PeerCosts { opening, edit, mebibytes, false_errors })
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    work().map(|result| (start.elapsed().as_secs_f64(), result))
}

fn median(mut run: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut times = (0..RUNS).map(|_| run()).collect::<Result<Vec<f64>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}
