//! The cost on a CPU that has only itineraries, which llvm-mca refuses, against `-gen-subtarget`.

use anyhow::{Context, Result, ensure};

use super::generated::{Targets, array, rows};
use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
use crate::project::IndexInput;
use crate::table::Table;

const TARGETS: [&str; 4] = ["ARM", "Hexagon", "PPC", "Sparc"];

pub(crate) fn against_subtarget(sampling: Sampling) -> Result<()> {
    let names = sampling.choose(TARGETS.map(str::to_owned).to_vec(), 2);
    let data = IndexInput::llvm(19)?.only(&names.join(",")).named("llvm").index()?;
    let targets = Targets { version: 19, names, data };
    let server = targets.data.serve()?;
    let table = Table::new(&["Target", "Pairs of an instruction and a CPU", "% equal"]);
    for target in &targets.names {
        let text = targets.generated(target, ["-gen-subtarget", ""], |_| true)?;
        // The stages of one itinerary share a line.
        let stages = array(&text, "Stages[]").split('{').skip(1);
        let stages = Vec::from_iter(stages.map(|it| Vec::from_iter(it.split(',').map(str::trim))));
        let descriptors = sampling.choose(targets.descriptors(target)?, 300);
        let mut tally = Tally::default();
        for (cpu, itineraries) in cpus_with_itineraries(&text) {
            let itineraries = Vec::from_iter(rows(&text, &format!(" {itineraries}[]")));
            for (record, class, _) in &descriptors {
                let [micro_ops, first, last] =
                    [0, 1, 2].map(|it| itineraries[*class][it].parse::<i64>());
                let (micro_ops, own) = (micro_ops?, &stages[first? as usize..last? as usize]);
                let query = format!("target={target}&cpu={cpu}&record={record}");
                let response = server.request(&format!("/api/v1/projects/llvm/cost?{query}"))?;
                // A CPU that lacks an instruction has no cost for it.
                if own.is_empty() || response.status == 422 {
                    continue;
                }
                let reply: serde_json::Value = serde_json::from_slice(&response.body)?;
                let ours = ["latency", "micro_ops"].map(|it| reply["instructions"][0][it].as_i64());
                let expected = [Some(latency(own)?), Some(micro_ops).filter(|&it| it >= 0)];
                tally.add(ours == expected, || {
                    format!("{record} on {cpu}: {expected:?}, not {ours:?}")
                });
            }
        }
        ensure!(tally.total > 0, "nothing of {target} was compared");
        table.row(&[target, &tally.total, &table.at_least(tally.percent(tally.equal), 100.0)]);
        tally.print_differences();
    }
    table.finish()
}

/// One CPU of each such model, with the name of its table.
fn cpus_with_itineraries(text: &str) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    for row in rows(text, "SubTypeKV[]") {
        let model =
            array(text, &format!("MCSchedModel {}", row[row.len() - 1].trim_start_matches('&')));
        let after = model.split_once("// No instruction-level machine model.\n");
        let table = after.and_then(|it| it.1.split(',').next()).filter(|&it| it != "nullptr");
        found.extend(table.map(|table| (row[0].trim_matches('"'), table)));
    }
    found.sort_by_key(|it| it.1);
    found.dedup_by_key(|it| it.1);
    found
}

/// A stage has its cycles, its units, and the cycles until the next starts, or -1 for its own.
fn latency(stages: &[Vec<&str>]) -> Result<i64> {
    let (mut start, mut end) = (0, 0);
    for stage in stages {
        let cycles: i64 = stage[0].parse()?;
        let advance: i64 = stage.get(2).context("a stage is too short")?.parse()?;
        end = end.max(start + cycles);
        start += if advance < 0 { cycles } else { advance };
    }
    Ok(end)
}
