//! Generated names of real LLVM, and the `.td` lines that they must lead to.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::target_records::TargetRecords;
use crate::json::{items, text};
use crate::project::{DataFolder, IndexInput};
use crate::table::{Table, rounded};
use crate::tools;

/// Each row has a family, the percentage of its names that must be linked, and the class whose
/// every record gets such a name. Counting those records shows a name that tdgrok did not find.
const SHARES: [(&str, f64, Option<&str>); 5] = [
    ("opcode", 100.0, Some("Instruction")),
    ("register", 100.0, Some("Register")),
    ("feature", 100.0, Some("SubtargetFeature")),
    ("AMFBS_*", 100.0, None),
    ("MCK_*", 99.0, None),
];

/// Each row has a generated name, a record that it comes from, and that record's place.
type Origins = &'static [(&'static str, &'static str, &'static str)];

const ORIGINS_19: Origins = &[
    ("MCK_RegOrImmWithFP32InputMods", "FP32InputModsMatchClass", "AMDGPU/SIInstrInfo.td:1195"),
    ("MCK_OModSI", "omod", "AMDGPU/SIInstrInfo.td:1076"),
    ("AMFBS_isGFX11Only", "isGFX11Only", "AMDGPU/AMDGPU.td:1943"),
];

const ORIGINS_10: Origins = &[
    ("CVT_95_addImmOperands_95_defaultSLC", "SLC", "AMDGPU/SIInstrInfo.td:1064"),
    ("MCK_ImmHwreg", "hwreg", "AMDGPU/SIInstrInfo.td:1102"),
    ("MCK_ImmHwreg", "anonymous_5725", "AMDGPU/SIInstrInfo.td:1102"),
];

pub(super) fn llvm_19() -> Result<()> {
    let data = IndexInput::llvm_with_build(19)?.only("AMDGPU,NVPTX").index()?;
    check_shares(&data)?;
    check_origins(&data, ORIGINS_19)?;
    let summary =
        tools::text(data.command("search")?.arg("37933 target:AMDGPU").args(["--limit", "1"]))?;
    ensure!(
        summary.contains("VOPInstructions.td:1408:"),
        "opcode 37933 is not found first: {summary}"
    );
    Ok(())
}

pub(super) fn llvm_10() -> Result<()> {
    let data = IndexInput::llvm_with_build(10)?.only("AMDGPU").index()?;
    check_origins(&data, ORIGINS_10)?;
    for (name, defined_at, lines) in
        [("CVT_95_addImmOperands_95_defaultSLC", 3366, 17), ("MCK_ImmHwreg", 4479, 21)]
    {
        let found = data.json("refs", &[name])?;
        let mut refs: Vec<&Value> = items(&found["refs"])
            .iter()
            .filter(|it| text(&it["path"]).starts_with("gen/"))
            .collect();
        refs.dedup_by_key(|it| &it["line"]);
        let definition =
            refs.iter().find(|it| it["role"] == "definition").context("no definition")?;
        ensure!(
            definition["line"] == defined_at && refs.len() == 1 + lines,
            "{name} has other lines: {found}"
        );
        println!("{name}: defined at {defined_at}, and used on {lines} lines");
    }
    Ok(())
}

fn check_shares(data: &DataFolder) -> Result<()> {
    let (shares, mut checked) = (data.json("links", &[])?, 0);
    let table = Table::new(&["Target", "Family", "Names", "Linked, %"]);
    for share in items(&shares) {
        let (family, names) =
            (text(&share["family"]), share["names"].as_f64().context("no count")?);
        let unlinked = share["unlinked"].as_array().context("no list of unlinked names")?.len();
        let required = SHARES.iter().find(|required| required.0 == family);
        let records = match required.and_then(|it| it.2) {
            Some(class) => TargetRecords::read(19, text(&share["target"]))?.of_class(class).count(),
            None => 0,
        };
        let (linked, names) = (names - unlinked as f64, names.max(records as f64));
        let percent = 100.0 * linked / names;
        checked += usize::from(required.is_some());
        let linked = required.map_or_else(|| rounded(percent), |it| table.at_least(percent, it.1));
        table.row(&[&text(&share["target"]), &family, &names, &linked]);
    }
    // NVPTX has no assembly matcher.
    ensure!(checked == 2 * SHARES.len() - 2, "only {checked} families were found");
    table.finish()
}

fn check_origins(data: &DataFolder, origins: Origins) -> Result<()> {
    for &(name, record, place) in origins {
        let found = data.json("defs", &[name])?;
        let mut sources =
            items(&found["symbols"]).iter().flat_map(|symbol| items(&symbol["generated_from"]));
        let is_expected = |source: &Value| {
            source["record"] == record
                && format!("{}:{}", text(&source["path"]), source["line"]).ends_with(place)
        };
        ensure!(sources.any(is_expected), "{name} is not from {record} at {place}: {found}");
        println!("{name} comes from {record}, {place}");
    }
    Ok(())
}
