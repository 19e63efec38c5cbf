//! Generated names of real LLVM, and the `.td` lines that they must lead to.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::builds::Indexed;
use crate::{measure, tools};

/// Families, and the share of their names that must be linked.
const SHARES: [(&str, f64); 5] =
    [("opcode", 1.0), ("register", 1.0), ("feature", 1.0), ("AMFBS_*", 1.0), ("MCK_*", 0.99)];

pub(super) fn llvm_19() -> Result<()> {
    let project = Indexed::new(19, "AMDGPU,NVPTX")?;
    let shares = project.json("links", &[])?;
    let mut checked = 0;
    measure::header(&["Target", "Family", "Names", "Linked"]);
    for share in items(&shares) {
        let (names, unlinked) =
            (share["names"].as_f64().context("no count")?, items(&share["unlinked"]));
        let linked = names - unlinked.len() as f64;
        measure::row(&[&text(&share["target"]), &text(&share["family"]), &names, &linked]);
        if let Some((family, least)) = SHARES.iter().find(|(family, _)| share["family"] == *family)
        {
            ensure!(
                linked >= names * least,
                "too few of {family} are linked: not {}",
                Value::from(unlinked)
            );
            checked += 1;
        }
    }
    // NVPTX has no assembly matcher.
    ensure!(checked == 2 * SHARES.len() - 2, "only {checked} families were found");
    comes_from(
        &project,
        "MCK_RegOrImmWithFP32InputMods",
        "FP32InputModsMatchClass",
        "AMDGPU/SIInstrInfo.td:1195",
    )?;
    comes_from(&project, "MCK_OModSI", "omod", "AMDGPU/SIInstrInfo.td:1076")?;
    comes_from(&project, "AMFBS_isGFX11Only", "isGFX11Only", "AMDGPU/AMDGPU.td:1943")?;
    let summary =
        tools::text(project.command("search")?.arg("37933 target:AMDGPU").args(["--limit", "1"]))?;
    ensure!(
        summary.contains("VOPInstructions.td:1408:"),
        "opcode 37933 is not found first: {summary}"
    );
    Ok(())
}

pub(super) fn llvm_10() -> Result<()> {
    let project = Indexed::new(10, "AMDGPU")?;
    comes_from(
        &project,
        "CVT_95_addImmOperands_95_defaultSLC",
        "SLC",
        "AMDGPU/SIInstrInfo.td:1064",
    )?;
    comes_from(&project, "MCK_ImmHwreg", "hwreg", "AMDGPU/SIInstrInfo.td:1102")?;
    comes_from(&project, "MCK_ImmHwreg", "anonymous_5725", "AMDGPU/SIInstrInfo.td:1102")?;
    for (name, defined_at, lines) in
        [("CVT_95_addImmOperands_95_defaultSLC", 3366, 17), ("MCK_ImmHwreg", 4479, 21)]
    {
        let found = project.json("refs", &[name])?;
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

fn comes_from(project: &Indexed, name: &str, record: &str, place: &str) -> Result<()> {
    let found = project.json("defs", &[name])?;
    let mut sources =
        items(&found["symbols"]).iter().flat_map(|symbol| items(&symbol["generated_from"]));
    let is_expected = |source: &Value| {
        source["record"] == record
            && format!("{}:{}", text(&source["path"]), source["line"]).ends_with(place)
    };
    ensure!(sources.any(is_expected), "{name} does not come from {record} at {place}: {found}");
    println!("{name} comes from {record}, {place}");
    Ok(())
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
