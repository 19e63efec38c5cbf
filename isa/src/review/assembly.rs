//! The `$name`s of `AsmString`s, and the results of aliases.

use tdgrok_tablegen::{Dag, Record};

use super::{Mistakes, Subject, title};
use crate::model::Instruction;
use crate::opcodes::is_common;
use crate::syntax::asm_string::operand_names;

const WRITER: &str = "-gen-asm-writer";
const MATCHER: &str = "-gen-asm-matcher";

pub(super) fn check(
    subject: &Subject,
    instructions: &[(Instruction, Record)],
    mistakes: &mut Mistakes,
) {
    for &(instruction, record) in instructions {
        let operands = || instruction.operands().iter().map(|operand| operand.name.as_str());
        let is_unknown = |name: &&str| !operands().any(|it| it == *name) && !has_part(record, name);
        if let Some(name) =
            operand_names(instruction.asm_string()).find(is_unknown).filter(|_| !is_common(record))
        {
            let message =
                format!("`AsmString` of {} names `${name}`, which is no operand", title(record));
            mistakes.add_unknown(record, WRITER, message, operands());
        }
    }
    for alias in subject.derived_from("InstAlias") {
        if let Some((text, result)) = alias.string("AsmString").zip(alias.dag("ResultInst")) {
            check_alias(alias, text, result, mistakes);
        }
    }
}

/// Whether an operand such as `(memri $offset, $base):$address` has a part of this name.
fn has_part(record: Record, name: &str) -> bool {
    operands_of(record)
        .any(|(_, parts)| parts.is_some_and(|it| it.args().any(|part| part.1 == Some(name))))
}

/// The type of each operand, with its parts if the instruction names those.
fn operands_of(instruction: Record<'_>) -> impl Iterator<Item = (Record<'_>, Option<Dag<'_>>)> {
    let lists = ["OutOperandList", "InOperandList"]
        .into_iter()
        .filter_map(move |list| instruction.dag(list));
    lists.flat_map(Dag::args).filter_map(|(value, _)| {
        let parts = value.as_dag();
        Some((parts.map_or(value, Dag::operator).as_record()?, parts))
    })
}

fn check_alias(alias: Record, text: &str, result: Dag, mistakes: &mut Mistakes) {
    let Some(instruction) = result.operator().as_record().filter(|it| it.is_a("Instruction"))
    else {
        return;
    };
    // The matcher, unlike the printer, reads `$$rs` as a dollar sign and an operand.
    let is_written = |name: &str| operand_names(&text.replace("$$", "$")).any(|it| it == name);
    let given = || result.args().filter_map(|(_, name)| name);
    if let Some(name) = operand_names(text).find(|name| !given().any(|it| it == *name)) {
        let message =
            format!("the text of {} names `${name}`, which its result lacks", title(alias));
        return mistakes.add_unknown(alias, MATCHER, message, given());
    }
    if let Some(name) = given().find(|name| !is_written(name)) {
        let message = format!("the result of {} has `${name}`, which its text lacks", title(alias));
        return mistakes.add_unknown(alias, MATCHER, message, operand_names(text));
    }
    // A tied operand may be left out, and one of several parts may be given part by part.
    let kinds: Vec<Record> =
        operands_of(instruction).map(|it| it.0).filter(|it| it.name() != "variable_ops").collect();
    let parts = |kind: &Record| kind.dag("MIOperandInfo").map_or(1, |it| it.args().len().max(1));
    let tied = instruction.string("Constraints").unwrap_or_default().matches('=').count();
    let (fewest, most, count) =
        (kinds.len().saturating_sub(tied), kinds.iter().map(parts).sum(), result.args().len());
    if !(fewest..=most).contains(&count) {
        let wanted = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
        let message = format!(
            "{} gives {} {count} operands, and it takes {wanted}",
            title(alias),
            title(instruction)
        );
        mistakes.add(alias, MATCHER, message);
    }
}
