//! The patterns of each node against the `// Src:` and `// Dst:` comments of `-gen-dag-isel`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Deserialize;

use super::generated::{Targets, share};
use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
use crate::server::{Server, escaped};
use crate::table::Table;

const REQUIRED_PERCENT: f64 = 99.0;

/// What one pair of comments says.
struct Pair<'a> {
    instruction: &'a str,
    complexity: i64,
    /// It is empty if the root has no value.
    root_type: &'a str,
}

#[derive(Deserialize)]
struct Page {
    patterns: Vec<Pattern>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Pattern {
    instructions: Vec<String>,
    complexity: i64,
    types: Vec<String>,
}

pub(crate) fn against_dag_isel(sampling: Sampling) -> Result<()> {
    let targets = Targets::index(19, sampling, 3)?;
    let server = targets.data.serve()?;
    let titles = ["Target", "Pairs", "% found", "% with its complexity", "% with its type"];
    let table = Table::new(&titles);
    for target in &targets.names {
        let is_comment = |line: &str| line.contains("// Src: ") || line.contains("// Dst: ");
        let comments = targets.generated(target, ["-gen-dag-isel", "pairs"], is_comment)?;
        let is_name = |line: &str| line.starts_with("  \"") && line.ends_with("\",");
        let intrinsics = targets.generated(target, ["-gen-intrinsic-impl", "names"], is_name)?;
        let intrinsics = Vec::from_iter(intrinsics.lines().map(|it| it.trim_matches(['"', ','])));
        let descriptors = targets.descriptors(target)?;
        let instructions = BTreeSet::from_iter(descriptors.iter().map(|it| &*it.0));
        let mut by_node = BTreeMap::<&str, Vec<Pair>>::new();
        for lines in Vec::from_iter(comments.lines()).chunks(2) {
            let (node, pair) = read(lines, &intrinsics).with_context(|| lines.join("\n"))?;
            if instructions.contains(pair.instruction) {
                by_node.entry(node).or_default().push(pair);
            }
        }
        let compared =
            by_node.par_iter().map(|(node, pairs)| compare(&server, target, node, pairs));
        let mut all = <[Tally; 3]>::default();
        for tallies in compared.collect::<Result<Vec<_>>>()? {
            all.iter_mut().zip(tallies).for_each(|(all, one)| all.merge(one));
        }
        let [found, complexity, types] =
            all.each_ref().map(|it| share(&table, it, REQUIRED_PERCENT));
        table.row(&[target, &all[0].total, &found, &complexity, &types]);
        all.iter().for_each(Tally::print_differences);
    }
    table.finish()
}

/// Gives the name to ask for, too. An intrinsic is printed as its number, from 1.
fn read<'a>(lines: &[&'a str], intrinsics: &[&'a str]) -> Option<(&'a str, Pair<'a>)> {
    let root = |tree: &'a str| {
        let tree = tree.trim_start_matches('(');
        tree.split_at(tree.find([':', ' ', ')']).unwrap_or(tree.len()))
    };
    let (source, complexity) = lines[0].split_once("Src: ")?.1.rsplit_once(" - Complexity = ")?;
    let (name, rest) = root(source);
    let node = if name.starts_with("intrinsic_") {
        let number = rest.split(' ').find_map(|it| it.split_once(':')?.0.parse::<usize>().ok());
        number.and_then(|it| intrinsics.get(it - 1).copied()).unwrap_or(name)
    } else if name.parse::<i64>().is_ok() {
        "ISD::Constant"
    } else {
        name
    };
    let root_type = rest.strip_prefix(":{ *:[").and_then(|it| it.split(']').next());
    let instruction = root(lines.get(1)?.split_once("Dst: ")?.1).0;
    Some((
        node,
        Pair {
            instruction,
            complexity: complexity.parse().ok()?,
            root_type: root_type.unwrap_or_default(),
        },
    ))
}

/// Counts the pairs that we have, and of those the ones with the same complexity, and the same type.
fn compare(server: &Server, target: &str, node: &str, pairs: &[Pair]) -> Result<[Tally; 3]> {
    let (mut ours, mut cursor) = (BTreeMap::<String, Vec<Pattern>>::new(), Some(String::new()));
    while let Some(at) = cursor {
        let query = format!("target={target}&node={}&limit=10000&cursor={at}", escaped(node));
        let body = server.request(&format!("/api/v1/projects/llvm/patterns?{query}"))?.body;
        let Ok(page) = serde_json::from_slice::<Page>(&body) else { break };
        for pattern in page.patterns {
            ours.entry(pattern.instructions.first().cloned().unwrap_or_default())
                .or_default()
                .push(pattern);
        }
        cursor = page.next;
    }
    let [mut found, mut complexities, mut types] = <[Tally; 3]>::default();
    for Pair { instruction, complexity, root_type } in pairs {
        let giving = ours.get(*instruction);
        found.add(giving.is_some(), || format!("{node} does not give {instruction}"));
        let Some(giving) = giving else { continue };
        let is_there = giving.iter().any(|it| it.complexity == *complexity);
        complexities.add(is_there, || {
            format!("{node} to {instruction}: {complexity}, not {}", giving[0].complexity)
        });
        // A pattern with no types claims none, and a pointer is shown as the integers that it may be.
        if giving.iter().any(|it| it.types.is_empty()) {
            continue;
        }
        let is_meant = |it: &String| it == root_type || *root_type == "iPTR" && it.starts_with('i');
        let is_there = giving.iter().any(|it| it.types.iter().any(is_meant));
        types.add(is_there, || {
            format!("{node} to {instruction}: `{root_type}`, not {:?}", giving[0].types)
        });
    }
    Ok([found, complexities, types])
}
