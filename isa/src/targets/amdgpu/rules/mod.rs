//! What the hardware forbids among operands that are each valid alone.

mod alu;
mod dual;
mod memory;
mod verdict;

use self::verdict::{Verdict, forbid};
use super::registers::Register;
use super::role::Role;
use super::statement::Statement;
use super::tables::Tables;
use super::traits::Trait;

pub(super) fn check(statement: &Statement, tables: &Tables) -> Verdict {
    let (plan, gpu) = (statement.plan, &tables.gpu);
    one_literal(statement)?;
    if gpu.gfx90a && !plan.traits.has(Trait::TakesOddTuple) {
        even_tuples(statement, tables)?;
    }
    if plan.traits.is_vector_memory() || plan.traits.has(Trait::ScalarMemory) {
        memory::check(statement, tables)
    } else if plan.traits.has(Trait::VectorAlu) {
        alu::check(statement, gpu)
    } else {
        let waits_on_register = plan.traits.has(Trait::WaitsOnRegister)
            && statement
                .register(Role::ScalarResult)
                .is_some_and(|register| register != Register::NULL);
        forbid(waits_on_register && gpu.generation >= 11, || {
            format!("on {} the first operand must be null", gpu.name)
        })
    }
}

fn one_literal(statement: &Statement) -> Verdict {
    let mut literals = statement.literals();
    let Some(first) = literals.next() else { return Ok(()) };
    let has_room = statement.plan.size == 4 || statement.plan.has_literal_field;
    forbid(!has_room && statement.literal_size() == 8, || {
        format!("{first:#x} needs a 64-bit literal, which only a 32-bit encoding can have")
    })?;
    match literals.find(|&other| other != first) {
        Some(other) => Err(format!(
            "two different literals, {first:#x} and {other:#x}: an instruction has room for only one"
        )),
        None => Ok(()),
    }
}

fn even_tuples(statement: &Statement, tables: &Tables) -> Verdict {
    let is_wave_sync = statement.plan.traits.has(Trait::SynchronizesWaves);
    let mut registers = statement.values().filter_map(|value| value.register());
    match registers.find(|register| {
        register.is_vector() && (register.dwords > 1 || is_wave_sync) && register.index % 2 == 1
    }) {
        Some(register) => Err(format!(
            "{register} is misaligned: on {} it must start at an even register",
            tables.gpu.name
        )),
        None => Ok(()),
    }
}
