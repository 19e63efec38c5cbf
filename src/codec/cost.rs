//! How a cost reads in a terminal.

use std::fmt::Write as _;
use std::io::Write;
use std::process::ExitCode;

use tdgrok_isa::{Cost, Costed, Costs, ResourceUse};

use crate::output::{plain, print_json, stdout};

/// Prints each instruction with the lines that decide its cost, or else one JSON object.
pub(super) fn print(
    costs: Result<Costs, tdgrok_isa::Error>,
    is_json: bool,
) -> anyhow::Result<ExitCode> {
    let costs = match costs.and_then(Costs::into_result) {
        Err(error) if is_json => {
            return Ok(print_json(&error.problem()).map(|()| ExitCode::FAILURE)?);
        }
        Ok(costs) if is_json => return Ok(print_json(&costs).map(|()| ExitCode::SUCCESS)?),
        costs => costs?,
    };
    let (mut out, has_rules) = (stdout(), costs.instructions.len() == 1 || !costs.cpu.is_empty());
    for costed in &costs.instructions {
        let mut text = String::new();
        push_line(&mut text, costed);
        out.write_all(text.as_bytes())?;
        for rule in costed.cost.rules.iter().filter(|_| has_rules) {
            let (place, state) = (&rule.place, if rule.overridden { "overridden " } else { "" });
            let line = format!(
                "  {}:{}:{}: {state}{} {}",
                place.path, place.line, place.column, rule.kind, rule.text
            );
            writeln!(out, "{}", plain(&line))?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// Appends the one line that sums an instruction's cost up.
pub(super) fn push_line(output: &mut String, Costed { text, cpus, cost, .. }: &Costed) {
    let Cost { model, latency, micro_ops, throughput, resources, choices, notes, .. } = &**cost;
    let mut line = match cpus.as_slice() {
        [] => format!("{text}: "),
        [only] => format!("{text} on {only}: "),
        [first, rest @ ..] => format!("{text} on {first} and {} more of {model}: ", rest.len()),
    };
    match latency.zip(*throughput) {
        Some((latency, throughput)) => {
            push_numbers(&mut line, latency, *micro_ops, throughput, resources)
        }
        None => line += "no cost",
    }
    for choice in choices {
        _ = write!(line, "; if {}, ", choice.when.join(" and "));
        push_numbers(
            &mut line,
            choice.latency,
            Some(choice.micro_ops),
            choice.throughput,
            &choice.resources,
        );
    }
    notes.iter().for_each(|note| line.extend(["; ", note]));
    output.extend([&plain(&line), "\n"]);
}

fn push_numbers(
    line: &mut String,
    latency: i64,
    micro_ops: Option<i64>,
    throughput: f64,
    resources: &[ResourceUse],
) {
    _ = write!(line, "latency {latency}");
    micro_ops.into_iter().for_each(|count| _ = write!(line, ", micro-ops {count}"));
    // Printing a float would take longer than working the cost out.
    let hundredths = (throughput * 100.0).round() as u64;
    _ = write!(line, ", throughput {}.{:02}", hundredths / 100, hundredths % 100);
    for (index, resource) in resources.iter().enumerate() {
        _ = write!(line, "{}{resource}", if index == 0 { ", on " } else { " + " });
    }
}
