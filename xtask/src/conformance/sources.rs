//! `encode --file` on what clang writes, against the object file that llvm-mc makes of it.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, elf};
use rayon::prelude::*;
use serde::Deserialize;

use super::comparison::Tally;
use super::sampling::Sampling;
use crate::codec::{Codec, JsonFixup};
use crate::compiled::{self, BUILDS, Build};
use crate::project::{DataFolder, IndexInput};
use crate::table::Table;

#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    instructions: Vec<Instruction>,
    /// It says why the first line was refused, if any was.
    detail: Option<String>,
}

#[derive(Deserialize)]
struct Instruction {
    address: usize,
    text: String,
    bytes: String,
    #[serde(default)]
    fixups: Vec<JsonFixup>,
}

pub(super) fn against_llvm_mc(_: Sampling) -> Result<()> {
    let data = IndexInput::llvm(19)?.index()?;
    // llvm-mc aligns Hexagon's code by adding `nop` to packets, and tdgrok encodes them as written.
    let builds: Vec<Build> = BUILDS.into_iter().filter(|it| it.0.target != "Hexagon").collect();
    let outcomes: Vec<_> = builds.par_iter().map(|&build| compare(&data, build)).collect();
    let table = Table::new(&["Triple", "Flags", "Instructions", "With a relocation", "Alike, %"]);
    for ((machine, flags), outcome) in builds.into_iter().zip(outcomes) {
        let (tally, relocated) = outcome?;
        let alike = table.at_least(tally.percent(tally.equal), 100.0);
        table.row(&[&machine.triple, &flags, &tally.total, &relocated, &alike]);
        tally.print_differences();
    }
    table.finish()
}

/// An instruction is alike if the object has its bytes at its address. One with a relocation must
/// instead have a fixup, unless the symbol is in the same section, and name it if it is undefined.
fn compare(data: &DataFolder, build: Build) -> Result<(Tally, usize)> {
    let files = compiled::compile(build)?;
    let mut encode = Codec { data, machine: build.0 }.command("encode")?;
    let output = encode.args(["--json", "--file"]).arg(&files.source).output()?;
    let reply: Reply = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;

    let bytes = std::fs::read(&files.object)?;
    let file = object::File::parse(&*bytes)?;
    let text = file.section_by_name(".text").context("the object has no code")?;
    let mut relocations = BTreeMap::new();
    for (offset, relocation) in text.relocations() {
        // The directive `.reloc` gives this hint, which changes no bit.
        let is_hint = build.0.target == "Mips"
            && relocation.flags() == RelocationFlags::Elf { r_type: elf::R_MIPS_JALR };
        if let (RelocationTarget::Symbol(index), false) = (relocation.target(), is_hint) {
            relocations.entry(offset as usize).or_insert(file.symbol_by_index(index)?);
        }
    }

    let (mut tally, mut relocated, code) = (Tally::default(), 0, text.data()?);
    reply.detail.into_iter().for_each(|detail| tally.add(false, || detail));
    for Instruction { address, text: line, bytes, fixups } in reply.instructions {
        let place = address..address + bytes.split(' ').count();
        let theirs = code.get(place.clone()).unwrap_or_default().iter();
        let theirs = theirs.map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ");
        let symbol = relocations.range(place).next().map(|(_, symbol)| symbol);
        relocated += usize::from(symbol.is_some());
        let is_alike = match symbol {
            None => bytes == theirs,
            Some(it) if it.is_undefined() => fixups.iter().any(|own| it.name() == Ok(&own.symbol)),
            Some(it) => !fixups.is_empty() || it.section_index() == Some(text.index()),
        };
        tally.add(is_alike, || format!("{address:#x} `{line}`: {theirs}, not {bytes}"));
    }
    Ok((tally, relocated))
}
