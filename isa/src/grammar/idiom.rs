//! An alias that a target's C++ computes, as `ubfx` computes two operands of `ubfm`.

use crate::machine::Machine;
use crate::model::Instruction;
use crate::operands::{Spell, Value};

/// It is printed in preference to the records' aliases, and read after them. One that has its
/// record's own mnemonic takes the place of the record's own form.
pub(crate) struct Idiom {
    pub(crate) asm_string: &'static str,
    /// For each name in the string, which of the record's values it is written in place of, and
    /// its spelling if that is not the value's own.
    pub(crate) operands: &'static [(&'static str, usize, Option<Spell>)],
    /// Turns the record's values into the written ones, or says that they are not printed so.
    pub(crate) to_written: fn(Subject, &mut [Value]) -> bool,
    /// Turns the written values into the record's, or says what is wrong with them.
    pub(crate) to_record: fn(Subject, &mut [Value]) -> Result<(), String>,
}

/// The record that an idiom stands for.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) instruction: Instruction<'a>,
}
