//! Reads the model out of a target's records.
//!
//! A tree with errors still has records, so whatever is missing or of another type is left out
//! rather than reported: the evaluator has already said what is wrong.

mod aliases;
mod builder;
mod encodings;
mod features;
mod inst_bits;
mod instructions;
mod operands;
mod registers;

use tdgrok_tablegen::Records;

pub(crate) use self::aliases::result_of;
use self::builder::{Builder, Source};
pub(crate) use self::instructions::is_common;
pub use self::registers::register_tuples;
use crate::model::Isa;
use crate::target::Target;

/// `target_named` is given the name of the `Target` record.
pub(crate) fn build(
    records: &Records,
    record_count: usize,
    target_opcodes: Option<&str>,
    target_named: fn(&str) -> &'static dyn Target,
) -> Option<Isa> {
    let source = Source { records, count: record_count };
    let record = source.derived_from("Target").next()?;
    let target = target_named(record.name());
    let mut builder = Builder::new(source, record.name(), target);
    builder.add_features();
    builder.add_registers();
    builder.add_instructions(record, target_opcodes);
    builder.add_aliases();

    let mut isa = builder.finish();
    isa.target_data = target.gather(records, &isa);
    Some(isa)
}
