//! An instruction's assembly, bits and CPUs, as its page in the manual has them.

use tdgrok_isa::manual::Manual;
use tdgrok_isa::{Fidelity, Instruction, Segment, SegmentKind};
use tdgrok_tablegen::Record;

use crate::analysis::Analysis;
use crate::markdown::{Markdown, code, excerpt, some};

const MOST_CPUS: usize = 24;
const MOST_FORMS: usize = 12;

/// Tells whether the record is an instruction.
pub(super) fn describe(out: &mut Markdown, analysis: &Analysis, record: Record) -> bool {
    let manual = record.is_a("Instruction").then(|| analysis.instruction_set.manual_for(record));
    let Some((manual, is_earlier)) = &manual.flatten() else { return false };
    let Some(instruction) = manual.isa().find(record.name()) else { return false };
    let form = manual.describe(instruction);
    let example = form.example.iter().map(|example| {
        let doubt = if example.fidelity == Fidelity::Exact { "" } else { ", in generic syntax" };
        format!("{}  // {} on {}{doubt}", example.text, example.bytes, example.cpu)
    });
    let syntax = Some(excerpt(&form.syntax)).filter(|syntax| !syntax.is_empty());
    out.lines(syntax.into_iter().chain(example).chain(form.headline));
    let real_forms = manual.real_forms(instruction);
    match (&form.diagram, real_forms.len()) {
        (Some(diagram), _) => out.lines(diagram.layout.iter().map(segment)),
        (None, 0) => out.paragraph("It has no bits."),
        (None, count) => {
            out.paragraph("It has no bits, and becomes:");
            let line = |real: &Instruction| {
                format!("{}  {}", real.name(), cpus(manual, *real, 4).unwrap_or_default())
            };
            out.lines(some(real_forms.iter().map(line), count, MOST_FORMS));
        }
    }
    let needs: Vec<String> =
        form.availability.needs.iter().map(|need| code(&need.predicate)).collect();
    if !needs.is_empty() {
        out.paragraph(format!("Needs {}.", needs.join(", ")));
    }
    out.paragraph(match cpus(manual, instruction, MOST_CPUS) {
        None => "The records do not tell which CPUs have it.".to_owned(),
        Some(cpus) if cpus.is_empty() => "No CPU has it unless a feature is added.".to_owned(),
        Some(cpus) => format!("CPUs: {}", code(&cpus)),
    });
    if *is_earlier {
        out.paragraph("*Its forms and CPUs are from before the latest edit.*");
    }
    true
}

fn cpus(manual: &Manual, instruction: Instruction, most: usize) -> Option<String> {
    let cpus = manual.cpus_of(instruction)?;
    Some(some(cpus.iter().cloned(), cpus.len(), most).join(", "))
}

fn segment(segment: &Segment) -> String {
    let Segment { high, low, field_low, .. } = *segment;
    let range =
        |high: u32, low: u32| if high == low { low.to_string() } else { format!("{high}-{low}") };
    let (width, field) = ((high - low + 1) as usize, segment.field.as_deref().unwrap_or_default());
    let meaning = match (segment.kind, segment.value) {
        (SegmentKind::Fixed, Some(value)) => format!("{value:0width$b}  {field}"),
        (SegmentKind::Unused, _) => "unused".to_owned(),
        _ => {
            let operand_type = segment.operand_type.as_deref().unwrap_or_default();
            format!("{field}{{{}}}  {operand_type}", range(field_low + high - low, field_low))
        }
    };
    format!("{:>7}  {}", range(high, low), meaning.trim_end())
}
