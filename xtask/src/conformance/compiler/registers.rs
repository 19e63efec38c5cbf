//! Every register's page against the tables of `-gen-register-info`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use regex::Regex;
use serde::Deserialize;

use super::generated::{Targets, array, rows};
use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
use crate::server::Server;
use crate::table::Table;

type Names = BTreeSet<String>;

/// A descriptor has the first register unit in these bits, and the list of the others above them.
const UNIT_BITS: usize = 12;

#[derive(Debug, Default, Deserialize)]
struct Page {
    number: usize,
    dwarf: Vec<i64>,
    sub_registers: Names,
    super_registers: Names,
    overlaps: Names,
    classes: Names,
    saved_by: Names,
    preserved_by: Names,
}

/// The other releases lay their lists out otherwise, so only numbers and save lists are read there.
pub(crate) fn against_register_info(sampling: Sampling) -> Result<()> {
    let table = Table::new(&["LLVM", "Target", "Registers", "% with the same page"]);
    for (version, count) in [(19, 3), (16, 1), (21, 1)] {
        let targets = Targets::index(version, sampling, count)?;
        let server = targets.data.serve()?;
        for target in &targets.names {
            let text = targets.generated(target, ["-gen-register-info", ""], |_| true)?;
            let pages = sampling.choose(expected_pages(&text, version == 19)?, 1000);
            let faults = pages.par_iter().map(|it| fault(&server, target, it, version == 19));
            let mut tally = Tally::default();
            for fault in faults.collect::<Vec<_>>() {
                tally.add(fault.is_ok(), || format!("{:.300}", fault.unwrap_err().to_string()));
            }
            let share = table.at_least(tally.percent(tally.equal), 100.0);
            table.row(&[&version, target, &tally.total, &share]);
            tally.print_differences();
        }
    }
    table.finish()
}

fn fault(
    server: &Server,
    target: &str,
    (name, expected): &(String, Page),
    has_lists: bool,
) -> Result<()> {
    let url = format!("/api/v1/projects/llvm/manual/{target}/registers/{name}");
    let ours: Page = serde_json::from_str(&server.get(&url)?)?;
    let valid = |numbers: &[i64]| {
        Vec::from_iter(numbers.iter().copied().enumerate().filter(|it| it.1 >= 0))
    };
    let [numbers, expected_numbers] = [&ours, expected].map(|it| (it.number, valid(&it.dwarf)));
    ensure!(numbers == expected_numbers, "{name}: {expected_numbers:?}, not {numbers:?}");
    let lists = [
        ("saved_by", &ours.saved_by, &expected.saved_by),
        ("preserved_by", &ours.preserved_by, &expected.preserved_by),
        ("classes", &ours.classes, &expected.classes),
        ("sub_registers", &ours.sub_registers, &expected.sub_registers),
        ("super_registers", &ours.super_registers, &expected.super_registers),
        ("overlaps", &ours.overlaps, &expected.overlaps),
    ];
    for (what, ours, expected) in lists.into_iter().take(if has_lists { 6 } else { 3 }) {
        let odd = Vec::from_iter(ours.symmetric_difference(expected));
        ensure!(odd.is_empty(), "{name}: only one side's {what} has {odd:?}");
    }
    Ok(())
}

/// They are in the order of their numbers, from 1.
fn expected_pages(text: &str, has_lists: bool) -> Result<Vec<(String, Page)>> {
    static NAMED_LIST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"const (?:MCPhysReg|uint32_t) (\w+)\[\] = \{([^}]*)\}").expect("it is valid")
    });
    let enumerators = text.split_once("NoRegister,\n").context("no registers")?.1.lines();
    let enumerators = enumerators.map_while(|it| it.strip_suffix(',')?.split_once(" = "));
    let names = Vec::from_iter(enumerators.map(|it| it.0));
    let positions = BTreeMap::from_iter(names.iter().copied().zip(0..));
    let position = |cell: &str| positions.get(cell.rsplit("::").next()?.trim()).copied();
    let mut pages =
        Vec::from_iter((1..=names.len()).map(|number| Page { number, ..Page::default() }));
    for flavour in 0..4 {
        pages.iter_mut().for_each(|it| it.dwarf.push(-1));
        for row in rows(text, &format!("DwarfFlavour{flavour}L2Dwarf[]")) {
            let page = &mut pages[position(row[0]).context("unknown register")?];
            page.dwarf[flavour] = row[1].trim_end_matches('U').parse()?;
        }
    }
    for (_, [list, cells]) in NAMED_LIST.captures_iter(text).map(|it| it.extract()) {
        let members = cells.split(',').filter_map(position);
        if let Some(name) = list.strip_suffix("_SaveList") {
            members.for_each(|it: usize| _ = pages[it].saved_by.insert(name.to_owned()));
        } else if let Some(name) = list.strip_suffix("_RegMask") {
            let words =
                cells.split(',').filter_map(|it| u32::from_str_radix(it.trim().get(2..)?, 16).ok());
            let words = Vec::from_iter(words);
            let kept =
                pages.iter_mut().filter(|it| words[it.number / 32] >> (it.number % 32) & 1 == 1);
            kept.for_each(|it| _ = it.preserved_by.insert(name.to_owned()));
        } else if text.contains(&format!("// {list} Register Class...")) && !is_inferred(list) {
            members.for_each(|it| _ = pages[it].classes.insert(list.to_owned()));
        }
    }
    if has_lists {
        add_relatives(text, &names, &mut pages)?;
    }
    Ok(names.into_iter().map(str::to_owned).zip(pages).collect())
}

/// llvm-tblgen names the classes that it infers after those that it makes them from.
fn is_inferred(class: &str) -> bool {
    class.contains("_with_") || class.contains("_and_")
}

/// Two registers overlap if they share a register unit.
fn add_relatives(text: &str, names: &[&str], pages: &mut [Page]) -> Result<()> {
    let cells = array(text, "RegDiffLists[]").lines().filter_map(|it| it.split_once("*/"));
    let cells = cells.flat_map(|it| it.1.split(',')).filter_map(|it| it.trim().parse().ok());
    let differences: Vec<isize> = cells.collect();
    let after = |start: usize, list: usize| {
        let steps = differences[list..].iter().take_while(|&&it| it != 0);
        steps.scan(start, |value, &step| {
            *value = value.wrapping_add_signed(step);
            Some(*value)
        })
    };
    let mut holders = BTreeMap::<usize, Vec<usize>>::new();
    for (page, row) in pages.iter_mut().zip(rows(text, "RegDesc[]").skip(1)) {
        let named = |list| after(page.number, list).map(|it| names[it - 1].to_owned()).collect();
        (page.sub_registers, page.super_registers) =
            (named(row[1].parse()?), named(row[2].parse()?));
        let units: usize = row[4].parse()?;
        let first = units & ((1 << UNIT_BITS) - 1);
        for unit in after(first, units >> UNIT_BITS).chain([first]) {
            holders.entry(unit).or_default().push(page.number - 1);
        }
    }
    for sharing in holders.values() {
        for &one in sharing {
            let others = sharing.iter().filter(|&&it| it != one);
            pages[one].overlaps.extend(others.map(|&it| names[it].to_owned()));
        }
    }
    Ok(())
}
