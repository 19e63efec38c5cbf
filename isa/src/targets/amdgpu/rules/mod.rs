//! What the hardware forbids among operands that are each valid alone.

mod alu;
mod memory;

use super::GpuSyntax;
use super::register::Register;
use super::role::Role;
use super::statement::Statement;
use super::traits::Trait;

/// The error is a finished sentence for the user.
type Verdict = Result<(), String>;

pub(super) fn check(statement: &Statement, syntax: &GpuSyntax) -> Verdict {
    let (plan, gpu) = (statement.plan, &syntax.gpu);
    one_literal(statement)?;
    if gpu.gfx90a && !plan.traits.has(Trait::TakesOddTuple) {
        even_tuples(statement, syntax)?;
    }
    if plan.traits.is_vector_memory() || plan.traits.has(Trait::ScalarMemory) {
        memory::check(statement, syntax)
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

fn forbid(is_broken: bool, reason: impl FnOnce() -> String) -> Verdict {
    if is_broken { Err(reason()) } else { Ok(()) }
}

fn one_literal(statement: &Statement) -> Verdict {
    let mut literals = statement.literals();
    let Some(first) = literals.next() else { return Ok(()) };
    match literals.find(|&other| other != first) {
        Some(other) => Err(format!(
            "two different literals, {first:#x} and {other:#x}: an instruction has room for only one"
        )),
        None => Ok(()),
    }
}

fn even_tuples(statement: &Statement, syntax: &GpuSyntax) -> Verdict {
    let is_wave_sync = statement.plan.traits.has(Trait::SynchronizesWaves);
    let mut registers = statement.values().filter_map(|value| value.register());
    match registers.find(|register| {
        register.is_vector() && (register.dwords > 1 || is_wave_sync) && register.index % 2 == 1
    }) {
        Some(register) => Err(format!(
            "{register} is misaligned: on {} it must start at an even register",
            syntax.gpu.name
        )),
        None => Ok(()),
    }
}
