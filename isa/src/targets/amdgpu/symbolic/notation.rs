//! What declares an operand's own syntax, and the pieces that several of those share.

use crate::syntax::{Cursor, Line, Parsed};
use crate::targets::amdgpu::gpu::Gpu;
use crate::targets::amdgpu::traits::Traits;

pub(crate) struct Notation {
    /// How it is written, for messages.
    pub(crate) form: &'static str,
    /// This gives `Ok(None)` if the operand is not at the cursor.
    pub(crate) read: fn(&mut Cursor, Context) -> Parsed<Option<u32>>,
    /// Writes the blank before it too, unless the `AsmString` has one.
    pub(crate) write: fn(u32, Context, &mut Line),
    /// This gives the operand's value when it is left out, if it may be.
    pub(crate) default: Option<fn(Context) -> u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) traits: Traits,
}

pub(super) const ZERO: Option<fn(Context) -> u32> = Some(|_| 0);

/// The operand as a plain number, which every macro-like one may also be.
pub(super) fn read_raw(
    cursor: &mut Cursor,
    what: &str,
    range: std::ops::RangeInclusive<i64>,
) -> Parsed<Option<u32>> {
    cursor.at_number().then(|| cursor.ranged(what, range)).transpose()
}

/// A symbolic name for a number, on the GPUs that have it.
pub(super) struct Name {
    pub(super) text: &'static str,
    value: u32,
    pub(super) exists: fn(&Gpu) -> bool,
}

pub(super) const fn name(text: &'static str, value: u32, exists: fn(&Gpu) -> bool) -> Name {
    Name { text, value, exists }
}

pub(super) fn name_of(names: &[Name], value: u32, gpu: &Gpu) -> Option<&'static str> {
    names.iter().find(|name| name.value == value && (name.exists)(gpu)).map(|name| name.text)
}

/// Reads one of `names`, or gives `None` if a number comes next.
pub(super) fn read_name(
    cursor: &mut Cursor,
    what: &str,
    names: &[Name],
    gpu: &Gpu,
) -> Parsed<Option<u32>> {
    if cursor.at_number() {
        return Ok(None);
    }
    let start = *cursor;
    let word = cursor.word();
    let spelled = || names.iter().filter(|name| name.text.eq_ignore_ascii_case(word));
    if let Some(name) = spelled().find(|name| (name.exists)(gpu)) {
        return Ok(Some(name.value));
    }
    let known: Vec<_> =
        names.iter().filter(|name| (name.exists)(gpu)).map(|name| name.text).collect();
    let known = known.join(", ");
    Err(match spelled().next() {
        Some(name) => format!("{} has no {}; it has {known}", gpu.name, name.text),
        None => start.expected(&format!("{what} ({known})")),
    })
}
