//! `tdgrok explain` on what llvm-mc prints with `-show-inst`, and on the MIR of a real C file.

use std::collections::BTreeSet;

use anyhow::Result;
use regex::Regex;
use serde_json::Value;

use crate::codec::Codec;
use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
use crate::llvm_mc::LlvmMc;
use crate::machines::{Machine, TYPICAL};
use crate::project::{DataFolder, IndexInput};
use crate::table::Table;
use crate::{compiled, json, shared_lines, tools};

/// A dump has a limit of size.
const PIECES_AT_ONCE: usize = 400;

pub(crate) fn of_llvm_mc_and_clang(sampling: Sampling) -> Result<()> {
    let data = &IndexInput::llvm(19)?.index()?;
    let table = Table::new(&["Machine", "Dump", "Claims", "% right"]);
    let row = |machine: Machine, dump: &str, tally: Tally| {
        table.row(&[
            &machine,
            &dump,
            &tally.total,
            &table.at_least(tally.percent(tally.equal), 100.0),
        ]);
        tally.print_differences();
    };
    // Hexagon's instructions are printed inside their packets, which this does not read.
    let machines = sampling.choose(TYPICAL.to_vec(), 3).into_iter();
    for machine in machines.filter(|it| it.target != "Hexagon") {
        row(machine, "MCInst", instructions(data, machine)?);
    }
    for build in sampling.choose(compiled::BUILDS.to_vec(), 2) {
        row(build.0, "MIR", machine_ir(data, build)?);
    }
    table.finish()
}

/// The names are taken out, so that the numbers alone must lead to them.
fn instructions(data: &DataFolder, machine: Machine) -> Result<Tally> {
    let shared = shared_lines::of_every_record(Codec { data, machine }, &[19], 1)?;
    let input = shared
        .iter()
        .map(|it| format!("[0x{}]\n", it.bytes.replace(" ; ", " ").replace(' ', ",0x")));
    let mut llvm_mc = LlvmMc { version: 19, machine }.command("-disassemble")?;
    let output = tools::run_with_input(llvm_mc.arg("-show-inst"), &String::from_iter(input))?;
    let (output, mut tally) = (String::from_utf8_lossy(&output.stdout), Tally::default());
    let pieces = output.split("<MCInst #").skip(1).filter_map(|piece| {
        let (number, rest) = piece.split_once(' ')?;
        let (name, operands) = rest.split_at(rest.find(['\n', ' ', '>'])?);
        (!piece.contains("Inst:(")).then_some((name, format!("<MCInst #{number}{operands}")))
    });
    for pieces in Vec::from_iter(pieces).chunks(PIECES_AT_ONCE) {
        let reply = explain(data, machine, &String::from_iter(pieces.iter().map(|it| &*it.1)))?;
        let mut ours = json::items(&reply["instructions"]).iter();
        for (name, piece) in pieces {
            let ours = ours.next().unwrap_or_default();
            tally.add(ours["record"] == *name, || format!("{name}, not {}", ours["record"]));
            let operands = json::items(&ours["operands"]).iter();
            let is_register = |it: &&Value| it["register"].is_string();
            let counts = [
                operands.clone().filter(|it| !it["value"].is_null()).count(),
                operands.filter(is_register).count(),
            ];
            let count = |word: &str| piece.matches(word).count();
            let expected = [count("<MCOperand "), count(" Reg:") - count(" Reg:0>")];
            tally.add(counts == expected, || {
                format!("{name}: {expected:?} operands and registers, not {counts:?}")
            });
        }
    }
    Ok(tally)
}

/// MIR's own grammar says which words are names, and of what.
fn machine_ir(data: &DataFolder, build: compiled::Build) -> Result<Tally> {
    let kinds = [
        ("instruction", r"(?m)^ {4}(?:[^=\n]* = )?(?:[a-z-]+ )*([a-z]*[A-Z][\w]*)"),
        ("register", r"\$(\w+)"),
        ("register_class", r"%\d+(?:\.\w+)?:(\w+)"),
        ("subregister_index", r"%(?:subreg|\d+)\.(\w+)"),
        ("save_list", r"\b(csr_\w+)"),
    ];
    let mut lines = BTreeSet::new();
    for pass in ["finalize-isel", "prologepilog"] {
        let mut clang = compiled::clang(build)?;
        let text = tools::text(clang.args(["-mllvm", &format!("-stop-after={pass}")]))?;
        let bodies = text.split("\nbody:").skip(1).filter_map(|it| it.split("\n...").next());
        let code = bodies
            .flat_map(str::lines)
            .filter(|it| it.starts_with("    ") && !it.contains("INLINEASM"));
        lines.extend(code.map(|it| format!("{}\n", it.split(" :: ").next().unwrap_or(it))));
    }
    let mut tally = Tally::default();
    for lines in Vec::from_iter(lines).chunks(PIECES_AT_ONCE) {
        let text = lines.concat();
        let reply = explain(data, build.0, &text)?;
        let names = json::items(&reply["names"]).iter();
        let ours = BTreeSet::from_iter(
            names.map(|it| (json::text(&it["kind"]), json::text(&it["record"]).to_lowercase())),
        );
        for (kind, pattern) in kinds {
            let words = BTreeSet::from_iter(
                Regex::new(pattern)?.captures_iter(&text).map(|it| it[1].to_lowercase()),
            );
            // A class that llvm-tblgen infers leads to the one that it is part of.
            let parts = words.iter().filter_map(|it| match kind {
                "register_class" => it.split("_with_").next()?.split("_and_").next(),
                _ => Some(it),
            });
            for word in parts.filter(|&it| it != "noreg") {
                tally.add(ours.contains(&(kind, word.to_owned())), || format!("no {kind} {word}"));
            }
        }
    }
    Ok(tally)
}

fn explain(data: &DataFolder, machine: Machine, text: &str) -> Result<Value> {
    let mut command = data.command("explain")?;
    let output = tools::run_with_input(command.args(["--json", "--target", machine.target]), text)?;
    Ok(serde_json::from_slice(&output.stdout)?)
}
