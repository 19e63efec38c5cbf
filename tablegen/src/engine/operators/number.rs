//! The operators on numbers, which have 64 bits and wrap.

use super::call::{Call, Fold, known};
use crate::diagnostic::fail;
use crate::dialect::Switch;
use crate::engine::Engine;
use crate::model::Term;

pub(super) fn arithmetic(engine: &mut Engine, call: Call, work: impl Fn(i64, i64) -> i64) -> Fold {
    known!(Some((left, right)) = both(engine, call));
    engine.model.int(work(left, right)).map(Some)
}

pub(super) fn divide(engine: &mut Engine, call: Call) -> Fold {
    known!(Some((left, right)) = both(engine, call));
    let Some(quotient) = left.checked_div(right) else {
        fail!("{left} cannot be divided by {right}")
    };
    engine.model.int(quotient).map(Some)
}

pub(super) fn shift(engine: &mut Engine, call: Call, work: impl Fn(i64, u32) -> i64) -> Fold {
    known!(Some((number, places)) = both(engine, call));
    if !(0..64).contains(&places) && engine.model.has(Switch::CheckedShifts) {
        fail!("`!{}` shifts by 0 to 63 places, not {places}", call.operator.name());
    }
    engine.model.int(work(number, places as u32)).map(Some)
}

pub(super) fn unsigned_right(number: i64, places: u32) -> i64 {
    number.cast_unsigned().wrapping_shr(places).cast_signed()
}

pub(super) fn not(engine: &mut Engine, call: Call) -> Fold {
    Ok(engine.model.number(call.operands[0]).map(|number| Term::truth(number == 0)))
}

pub(super) fn log_two(engine: &mut Engine, call: Call) -> Fold {
    known!(Some(number) = engine.model.number(call.operands[0]));
    match number.checked_ilog2() {
        Some(logarithm) => Ok(Some(Term::count(logarithm as usize))),
        None => fail!("`!logtwo` needs a positive number, not {number}"),
    }
}

fn both(engine: &Engine, call: Call) -> Option<(i64, i64)> {
    let [left, right] = call.operands();
    Some((engine.model.number(left)?, engine.model.number(right)?))
}
