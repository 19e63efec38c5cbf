//! "Re-encoded" against llvm-mc: the same text gives other bytes on the second CPU.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde_json::Value;

use super::reader::{Manuals, assemble, percent_right, print_faults};
use crate::conformance::Sampling;
use crate::json;
use crate::table::Table;

/// Only AMDGPU gives its instructions other opcodes from one generation to the next.
const GENERATIONS: [&str; 8] =
    ["tahiti", "bonaire", "tonga", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1200"];

pub(crate) fn changes_against_llvm_mc(sampling: Sampling) -> Result<()> {
    let manuals = Manuals::of_llvm_19()?;
    let table = Table::new(&["From", "To", "Mnemonics on both", "Re-encoded", "% as llvm-mc"]);
    for pair in sampling.choose(GENERATIONS.windows(2).collect(), 2) {
        let (from, to) = (pair[0], pair[1]);
        let changes: Value = manuals.read("AMDGPU", &format!("compare?from={from}&to={to}"))?;
        let names = |list: &str, member: &str| -> BTreeSet<&str> {
            json::items(&changes[list]).iter().map(|it| json::text(&it[member])).collect()
        };
        let (claimed, gone) =
            (names("reencoded", "name"), &names("removed", "name") | &names("renamed", "old_name"));
        let mut articles = manuals.articles("AMDGPU", from, sampling, usize::MAX)?;
        articles.retain(|article| !gone.contains(article.name.as_str()));

        let forms = articles
            .iter()
            .flat_map(|it| it.forms.iter().map(move |form| (it.name.as_str(), form)));
        let options =
            forms.clone().find_map(|(_, form)| form.llvm_mc.as_ref()).context("no example")?;
        let examples: Vec<_> =
            forms.filter_map(|(name, form)| Some((name, form.example.as_ref()?))).collect();
        let lines: Vec<String> = examples.iter().map(|(_, example)| example.text.clone()).collect();
        let [old, new] =
            [options.clone(), options.replace(from, to)].map(|it| assemble("AMDGPU", &it, &lines));
        let answers = examples.iter().zip(old?.into_iter().zip(new?));
        let differing = answers.filter(|(_, (old, new))| {
            old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.bytes != new.bytes)
        });
        let found: BTreeSet<&str> = differing.map(|((name, _), _)| *name).collect();

        let faults = claimed.symmetric_difference(&found);
        let faults: Vec<_> = faults
            .map(|name| format!("{name}: llvm-mc's bytes differ is {}", found.contains(name)))
            .collect();
        table.row(&[
            &from,
            &to,
            &articles.len(),
            &claimed.len(),
            &table.at_least(percent_right(articles.len(), &faults), 100.0),
        ]);
        print_faults(&faults);
    }
    table.finish()
}
