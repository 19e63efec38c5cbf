//! Every example goes through llvm-mc, with the options that the page shows. Its bytes must also
//! fit X86's encoding string.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};

use super::reader::{Article, Form, Manuals, assemble, percent_right, print_faults};
use super::x86_notation;
use crate::blocks::SEPARATOR;
use crate::conformance::Sampling;
use crate::table::{Table, rounded};

/// Nearly all the forms of these must have an example.
const EXACT_TARGETS: [&str; 5] = ["AArch64", "AMDGPU", "ARM", "RISCV", "X86"];
/// An operand of these can be written otherwise on another CPU, so each CPU is checked too.
const TARGETS_BY_CPU: [&str; 2] = ["AMDGPU", "RISCV"];

struct Tally {
    forms: usize,
    examples: usize,
    faults: Vec<String>,
}

pub(crate) fn examples_against_llvm_mc(sampling: Sampling) -> Result<()> {
    let manuals = Manuals::of_llvm_19()?;
    let targets = manuals.assembled_targets()?;
    let table = Table::new(&["Target", "CPU", "Forms", "% with an example", "% that assemble"]);
    for target in &targets {
        let is_exact = EXACT_TARGETS.contains(&target.as_str());
        let is_by_cpu = TARGETS_BY_CPU.contains(&target.as_str());
        let cpus = if is_by_cpu { manuals.names(target, "cpus", "")? } else { Vec::new() };
        // A few mnemonics have most of the forms with no example, so a sample would skew the share.
        let mnemonics = if is_exact { usize::MAX } else { 600 };
        for cpu in [String::new()].into_iter().chain(sampling.choose(cpus, 4)) {
            let Tally { forms, examples, faults } =
                check(target, &manuals.articles(target, &cpu, sampling, mnemonics)?)?;
            let share = 100.0 * examples as f64 / forms as f64;
            let share = if is_exact { table.at_least(share, 90.0) } else { rounded(share) };
            let right = match examples {
                0 => "none shown".to_owned(),
                _ => table.at_least(percent_right(examples, &faults), 100.0),
            };
            table.row(&[
                target,
                &if cpu.is_empty() { "each form's own" } else { &cpu },
                &forms,
                &share,
                &right,
            ]);
            print_faults(&faults);
        }
    }
    table.finish()
}

fn check(target: &str, articles: &[Article]) -> Result<Tally> {
    let mut seen = HashSet::new();
    let forms = articles.iter().flat_map(|article| &article.forms);
    // No text stands for a form that only the compiler has.
    let is_written = |form: &&Form| {
        form.diagram.is_some() && form.restriction.as_deref() != Some("compiler only")
    };
    let forms: Vec<&Form> = forms
        .filter(|it| (is_written(it) || it.example.is_some()) && seen.insert(&it.record))
        .collect();

    let mut by_options = BTreeMap::<&str, Vec<_>>::new();
    for form in &forms {
        let Some(example) = &form.example else { continue };
        let options =
            form.llvm_mc.as_deref().with_context(|| format!("{} shows no options", form.record))?;
        by_options.entry(options).or_default().push((form, example));
    }
    let mut tally = Tally { forms: forms.len(), examples: 0, faults: Vec::new() };
    for (options, examples) in by_options {
        let lines: Vec<String> = examples.iter().map(|(_, example)| example.text.clone()).collect();
        for ((Form { record, headline, .. }, example), answer) in
            examples.into_iter().zip(assemble(target, options, &lines)?)
        {
            tally.examples += 1;
            // An instruction can be refused for the one before it, as one is after `movprfx`.
            let alone = || assemble(target, options, std::slice::from_ref(&example.text));
            let answer = if answer.is_none() { alone()?.remove(0) } else { answer };
            let theirs = answer.map_or_else(|| "refused".to_owned(), |it| it.bytes);
            let theirs = if target == "X86" { theirs.replace(SEPARATOR, " ") } else { theirs };
            if theirs != example.bytes {
                tally.faults.push(format!(
                    "{record}: `{}` is {}, but {theirs} with {options}",
                    example.text, example.bytes
                ));
            } else if let Some(notation) = headline.as_ref().filter(|_| target == "X86")
                && !x86_notation::describes(notation, &parsed(&theirs)?, x86_mode(options))
            {
                tally.faults.push(format!("{record}: `{notation}` does not describe {theirs}"));
            }
        }
    }
    Ok(tally)
}

fn parsed(bytes: &str) -> Result<Vec<u8>> {
    Ok(bytes.split(' ').map(|byte| u8::from_str_radix(byte, 16)).collect::<Result<_, _>>()?)
}

fn x86_mode(options: &str) -> u32 {
    let modes = [("code16", 16), ("-triple=i386", 32)];
    modes.into_iter().find(|(mark, _)| options.contains(mark)).map_or(64, |(_, mode)| mode)
}
