//! Pairs the operands in a dump with those of their instruction's record.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use utoipa::ToSchema;

use super::DumpName;
use crate::manual::Manual;
use crate::model::Instruction;

/// An instruction of a dump.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct DumpInstruction {
    pub record: String,
    /// They are counted as `MCInst` counts them: each part of a complex operand is one.
    pub operands: Vec<DumpOperand>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct DumpOperand {
    pub index: usize,
    /// A part is named after its operand, as in `addr.base` or `addr.0`. One that only the dump has
    /// has no name.
    pub name: String,
    pub r#type: String,
    /// What the dump has for it.
    pub value: Option<String>,
    /// The register that this value is.
    pub register: Option<String>,
}

impl Manual {
    /// `names` are those of `text`.
    pub(super) fn instructions_in(&self, text: &str, names: &[DumpName]) -> Vec<DumpInstruction> {
        let opcodes = Vec::from_iter(names.iter().filter(|it| it.kind == "instruction"));
        let instructions = opcodes.iter().enumerate().filter_map(|(position, name)| {
            let (start, end) = (name.offset, name.offset + name.text.len());
            let earlier = position.checked_sub(1).map_or(0, |it| opcodes[it].offset);
            let next = opcodes.get(position + 1).map_or(text.len(), |it| it.offset);
            let before = &text[earlier..start];
            let is_inst = before
                .trim_end_matches(|it: char| it.is_ascii_digit() || "# ".contains(it))
                .ends_with("MCInst");
            let line_start =
                before.rfind('\n').map(|it| earlier + it + 1).or((position == 0).then_some(0));
            let line_end = text[end..next]
                .find('\n')
                .map(|it| end + it)
                .or((next == text.len()).then_some(next));
            let values = match line_start.zip(line_end) {
                _ if is_inst => values_of_inst(text, end..next),
                Some((first, last)) => values_of_mir(text, first..start, end..last),
                None => Vec::new(),
            };
            let operands = self.paired(self.isa.find(&name.record)?, text, &values, names);
            Some(DumpInstruction { record: name.record.clone(), operands })
        });
        instructions.collect()
    }

    fn paired(
        &self,
        instruction: Instruction,
        text: &str,
        values: &[Range<usize>],
        names: &[DumpName],
    ) -> Vec<DumpOperand> {
        let mut declared = Vec::new();
        for operand in instruction.operands() {
            let kind = self.isa.operand_kind(operand.kind);
            if kind.parts.len() < 2 {
                declared.push((operand.name.clone(), kind.name.clone()));
                continue;
            }
            declared.extend(kind.parts.iter().enumerate().map(|(index, (part, kind))| {
                let part = if part.is_empty() { index.to_string() } else { part.clone() };
                (format!("{}.{part}", operand.name), self.isa.operand_kind(*kind).name.clone())
            }));
        }
        declared.resize(declared.len().max(values.len()), Default::default());
        let operands = declared.into_iter().enumerate().map(|(index, (name, r#type))| {
            let range = values.get(index).cloned();
            let register = range.as_ref().and_then(|range| {
                let first = names.get(names.partition_point(|it| it.offset < range.start))?;
                (first.offset < range.end && first.kind == "register").then(|| first.record.clone())
            });
            DumpOperand {
                index,
                name,
                r#type,
                value: range.map(|it| text[it].to_owned()),
                register,
            }
        });
        operands.collect()
    }
}

fn values_of_inst(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    static OPERAND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<MCOperand\s+([^>]*)>").expect("it is valid"));
    let values = OPERAND.captures_iter(&text[range.clone()]).filter_map(|it| it.get(1));
    values.map(|it| range.start + it.start()..range.start + it.end()).collect()
}

/// The results stand before the `=`. Implicit operands and notes on memory are not counted.
fn values_of_mir(text: &str, before: Range<usize>, after: Range<usize>) -> Vec<Range<usize>> {
    let lead = &text[before.clone()];
    let results = lead.find('=').map(|end| before.start..before.start + end);
    // The selection DAG has its own order of operands, and a sentence has none.
    let is_sentence = results.is_none() && !text[after.clone()].contains(['$', '%']);
    if is_sentence || results.clone().is_some_and(|it| !text[it].contains(['$', '%'])) {
        return Vec::new();
    }
    let results =
        results.map(|it| it.start + text[it.clone()].find(['$', '%']).unwrap_or(0)..it.end);
    let end = [" :: ", ";"].iter().filter_map(|it| text[after.clone()].find(it)).min();
    let lists =
        results.into_iter().chain(Some(after.start..end.map_or(after.end, |it| after.start + it)));
    let is_explicit = |it: &Range<usize>| {
        !["implicit", "debug-"].iter().any(|word| text[it.clone()].starts_with(word))
    };
    lists.flat_map(|it| items(text, it)).filter(is_explicit).collect()
}

/// The items between the commas that are in no brackets, without their blanks.
fn items(text: &str, list: Range<usize>) -> Vec<Range<usize>> {
    let (mut depth, mut start) = (0, list.start);
    let pieces = text[list].split(|letter: char| {
        depth += i32::from(matches!(letter, '(' | '<')) - i32::from(matches!(letter, ')' | '>'));
        letter == ',' && depth == 0
    });
    let ranges = pieces.map(|piece| {
        let first = start + piece.len() - piece.trim_start().len();
        start += piece.len() + 1;
        first..first + piece.trim().len()
    });
    ranges.filter(|it| !it.is_empty()).collect()
}
