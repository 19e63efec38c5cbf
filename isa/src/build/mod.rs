//! Reads the model out of a target's records.
//!
//! A tree with errors still has records, so whatever is missing or of another type is left out
//! rather than reported: the evaluator has already said what is wrong.

mod aliases;
mod builder;
mod doubts;
mod encodings;
mod features;
mod inst_bits;
mod instructions;
mod operands;
mod registers;
mod schedule;
mod stated_syntax;

pub(crate) use self::aliases::result_of;
use self::builder::{Builder, Source};
pub(crate) use self::registers::Sets;
pub use self::registers::register_tuples;
use crate::conventions::Conventions;
use crate::instregex::Instregexes;
use crate::model::Isa;
use crate::reply::Fidelity;
use crate::settings::TargetSettings;
use crate::target::Target;

/// `target_named` is given the name of the `Target` record.
pub(crate) fn build(
    regexes: &Instregexes,
    record_count: usize,
    target_opcodes: Option<&str>,
    settings: &TargetSettings,
    target_named: fn(&str) -> &'static dyn Target,
) -> Option<Isa> {
    let records = regexes.records();
    let source = Source { records, count: record_count };
    let record = source.derived_from("Target").next()?;
    let target = target_named(record.name());
    let mut builder = Builder::new(source, record.name(), target, settings);
    builder.add_features();
    builder.add_syntax(record);
    builder.add_registers();
    builder.add_instructions(record, target_opcodes);
    builder.add_aliases();
    builder.add_notations();

    let mut isa = builder.finish();
    isa.target_data = target.gather(records, &isa);
    for id in target.composed(&isa) {
        isa.composed.resize(isa.instructions.len(), false);
        isa.composed[id.index()] = true;
    }
    *isa.doubts = doubts::doubts(&isa, records, target.conventions());
    (*isa.schedule, isa.schedule_models) = schedule::read(&isa, source, regexes);
    judge_encodings(&mut isa, source, target.conventions());
    Some(isa)
}

/// Says how far the target's encodings can be relied on, or else why it has none.
fn judge_encodings(isa: &mut Isa, source: Source, conventions: Conventions) {
    if isa.instructions().any(|instruction| instruction.has_encoding()) {
        isa.fidelity = Some(match conventions {
            _ if conventions.exact_releases.contains(&isa.release) => Fidelity::Exact,
            Conventions { caveat: Some(_), .. } => Fidelity::Fields,
            _ => Fidelity::Generic,
        });
        return;
    }
    let cause = if source.derived_from("Instruction").any(|it| it.field("Inst").is_some()) {
        "its instructions declare `Inst` but fix none of its bits, as in a target that is only \
         ever written as text"
    } else {
        "its instructions have no `Inst` field, so their bytes are put together by C++"
    };
    isa.why_no_encodings = Some(format!("{} has no encodings: {cause}", isa.name));
}
