//! The two halves of a VOPD instruction, which read and write the register file at once.

use super::verdict::{Verdict, forbid};
use crate::targets::amdgpu::gpu::Gpu;
use crate::targets::amdgpu::kind::Kind;
use crate::targets::amdgpu::registers::Register;
use crate::targets::amdgpu::role::Role;
use crate::targets::amdgpu::statement::Statement;
use crate::targets::amdgpu::traits::Trait;

const X: [Role; 5] = [Role::ResultX, Role::Src0X, Role::Src1X, Role::Src2X, Role::WrittenSrc2X];
const Y: [Role; 5] = [Role::ResultY, Role::Src0Y, Role::Src1Y, Role::Src2Y, Role::WrittenSrc2Y];
pub(super) const SOURCES: [Role; 6] =
    [Role::Src0X, Role::Src1X, Role::WrittenSrc2X, Role::Src0Y, Role::Src1Y, Role::WrittenSrc2Y];

pub(super) fn check(statement: &Statement, gpu: &Gpu) -> Verdict {
    let (plan, is_long) = (statement.plan, statement.plan.is_long_dual());
    if let Some(literal) = statement.literals().next().filter(|_| is_long) {
        return Err(format!("{literal:#x} is not an inline constant, and VOPD3 has no literal"));
    }
    let [x, y] = [X, Y].map(|roles| registers(statement, roles));
    // On gfx12 the second of two moves reads through another port.
    let is_two_moves = gpu.generation >= 12 && !plan.has(Role::Src1X) && !plan.has(Role::Src1Y);
    let has_free_sources = is_two_moves || is_long && plan.traits.has(Trait::StaysLongDual);
    let ports = [
        ("results", if is_long { u32::MAX } else { 2 }),
        ("first sources", 4),
        ("second sources", 4),
        ("third sources", if is_long { 4 } else { 2 }),
    ];
    for (port, (name, banks)) in
        ports.into_iter().enumerate().take(if has_free_sources { 1 } else { 4 })
    {
        let (Some(x), Some(y)) = (x[port], y[port]) else { continue };
        let banks_of = |it: Register| {
            (0..u32::from(it.dwords)).map(move |dword| (u32::from(it.index) + dword) % banks)
        };
        let is_shared = gpu.gfx1250 && port > 0 && x == y;
        let collides = banks_of(x).any(|bank| banks_of(y).any(|other| other == bank));
        forbid(collides && !is_shared, || match banks {
            u32::MAX => format!("the two {name}, {x} and {y}, overlap"),
            _ => format!(
                "the two {name}, {x} and {y}, are in the same bank: their numbers must differ modulo {banks}"
            ),
        })?;
    }
    Ok(())
}

/// The VGPRs of one half's result and three sources.
fn registers(statement: &Statement, roles: [Role; 5]) -> [Option<Register>; 4] {
    let (plan, [result, first, second, accumulator, third]) = (statement.plan, roles);
    let vector = |role| statement.register(role).filter(|register| register.is_vector());
    // A literal that precedes `vsrc1` makes that the third source.
    let follows_literal = plan
        .index_of(second)
        .is_some_and(|index| matches!(*plan.slots[index - 1].kind, Kind::Literal(_)));
    let third = vector(if plan.has(accumulator) { result } else { third });
    match follows_literal {
        true => [vector(result), vector(first), None, vector(second)],
        false => [vector(result), vector(first), vector(second), third],
    }
}
