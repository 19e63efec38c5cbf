//! How soon an edit of LLVM 19 is in the index.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::evaluate::peer;
use super::measure;
use crate::edited_tree::{EditedTree, listing};
use crate::server::Server;
use crate::table::{Table, rounded};
use crate::tools;

const RUNS: usize = 5;
/// An edit that is not served by then never will be.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

struct Edited {
    file: &'static str,
    /// A line near the file's first instructions.
    first_instruction: &'static str,
    /// What follows a new instruction's name. It has a pattern, which renumbers later anonymous records.
    instruction: &'static str,
    least_speedup: f64,
}

const AMDGPU: Edited = Edited {
    file: "AMDGPU/SOPInstructions.td",
    first_instruction: "def S_CBRANCH_JOIN",
    instruction: r#"SOP1_0_32R<"s_edit">; def : GCNPat<(int_amdgcn_s_sleep 7), (S_NOP 7)>"#,
    least_speedup: 5.0,
};
const MSP430: Edited = Edited {
    file: "MSP430/MSP430InstrInfo.td",
    first_instruction: "def ADJCALLSTACKDOWN",
    instruction: r#"Pseudo<(outs), (ins), "edit", []>; def : Pat<(i16 77), (MOV16ri 77)>"#,
    least_speedup: 15.0,
};

pub(super) fn index_again() -> Result<()> {
    let (tree, (peer_name, peer)) = (EditedTree::indexed(|it| it)?, peer(Some("AMDGPU"))?);
    println!("The peer is {peer_name} on AMDGPU: {peer}.\n");
    let table = Table::new(&["File", "Edit", "`tdgrok index`", "CPU time", "Times faster"]);
    let mut number = 0;
    for Edited { file, first_instruction, instruction, least_speedup } in [AMDGPU, MSP430] {
        for (edit, statement) in
            [("A comment", None), ("An instruction and a pattern", Some(instruction))]
        {
            let cost = measure::best(RUNS, || {
                number += 1;
                let line = statement
                    .map_or(format!("// {number}"), |it| format!("def Edit{number} : {it};"));
                tree.insert(file, first_instruction, &line)?;
                measure::once(&tree.index_command()?)
            })?;
            if statement.is_some() {
                tree.data.json("show", &[&format!("Edit{number}")])?;
            }
            let speedup = table.at_least(peer.seconds / cost.seconds, least_speedup);
            table.row(&[&file, &edit, &cost, &format!("{:.3} s", cost.cpu_seconds), &speedup]);
        }
    }
    table.finish()
}

/// Measures how soon `serve --watch` answers with a record that was just saved.
pub(super) fn watch() -> Result<()> {
    let (tree, (_, peer)) = (EditedTree::indexed(|it| it)?, peer(Some("AMDGPU"))?);
    let server = Server::launch(tree.data.serve_command()?.arg(&tree.tree).arg("--watch"))?;
    let table = Table::new(&["File", "To the first answer", "Times faster"]);
    let mut names = (1..).map(|number| format!("Edit{number}"));
    for Edited { file, least_speedup, .. } in [AMDGPU, MSP430] {
        let mut best = f64::INFINITY;
        for name in names.by_ref().take(RUNS) {
            best = best.min(seconds_to_serve(&server, &tree.path(file), &name)?);
        }
        table.row(&[
            &file,
            &format!("{best:.2} s"),
            &table.at_least(peer.seconds / best, least_speedup),
        ]);
    }
    table.finish()
}

/// Each edit puts an instruction in MSP430 or takes the last one out, and adds a line to some C++.
pub(super) fn thousand() -> Result<()> {
    let tree = EditedTree::indexed(|it| it.only("MSP430,AVR,Sparc"))?;
    let (path, cpp) = (tree.path(MSP430.file), tree.path("AVR/AVRInstrInfo.cpp"));
    let texts = [fs::read_to_string(&path)?, fs::read_to_string(&cpp)?];
    let table = Table::new(&[
        "Edits",
        "Median time",
        "Against the first",
        "Largest snapshot, against a fresh one",
        "A search",
    ]);
    let size = |data| listing(data)?["size"].as_f64().context("`list --json` gave no size");
    let (fresh, mut first) = (size(&tree.data)?, None);
    for hundred in 0..10 {
        let (mut times, mut largest) = (Vec::new(), 0.0_f64);
        for number in hundred * 100..(hundred + 1) * 100 {
            fs::write(&path, &texts[0])?;
            if number % 2 == 0 {
                tree.insert(
                    MSP430.file,
                    MSP430.first_instruction,
                    &format!("def Edit{number} : {};", MSP430.instruction),
                )?;
            }
            fs::write(&cpp, format!("{}int edit{number} = MSP430::Edit{number};\n", texts[1]))?;
            let start = Instant::now();
            tools::output(&mut tree.index_command()?)?;
            times.push(start.elapsed().as_secs_f64());
            largest = largest.max(size(&tree.data)?);
        }
        times.sort_by(f64::total_cmp);
        let median = times[times.len() / 2];
        let search = measure::best(RUNS, || {
            measure::once(tree.data.command("search")?.arg("ADJCALLSTACKDOWN"))
        })?;
        let slowing = median / *first.get_or_insert(median);
        if [0, 4, 9].contains(&hundred) {
            table.row(&[
                &format!("{} to {}", hundred * 100 + 1, (hundred + 1) * 100),
                &format!("{median:.3} s"),
                &table.at_most(slowing, 1.25),
                &table.at_most(largest / fresh, 1.1),
                &format!("{} ms", rounded(search.seconds * 1000.0)),
            ]);
        }
    }
    table.finish()
}

/// Adds a record to a file, and waits for it.
fn seconds_to_serve(server: &Server, file: &Path, name: &str) -> Result<f64> {
    let text = format!("{}\ndef {name};\n", fs::read_to_string(file)?);
    let start = Instant::now();
    fs::write(file, text)?;
    // A miss of this route is cheap, so that polling does not slow the indexer.
    while server.json(&format!("/api/v1/search?def={name}&projects=llvm"))?["resultCount"] == 0 {
        ensure!(start.elapsed() < LONGEST_WAIT, "the edit of {} was never served", file.display());
        std::thread::sleep(Duration::from_millis(10));
    }
    let record = server.json(&format!("/api/v1/projects/llvm/records/{name}"))?;
    ensure!(record["name"] == name, "{name} gave another record");
    Ok(start.elapsed().as_secs_f64())
}
