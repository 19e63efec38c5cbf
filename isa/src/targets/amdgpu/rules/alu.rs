//! Rules for the vector ALU.

use smallvec::SmallVec;

use super::dual;
use super::verdict::{Verdict, forbid};
use crate::targets::amdgpu::gpu::Gpu;
use crate::targets::amdgpu::kind::modifier;
use crate::targets::amdgpu::registers::Register;
use crate::targets::amdgpu::role::Role;
use crate::targets::amdgpu::statement::Statement;
use crate::targets::amdgpu::traits::Trait;
use crate::targets::amdgpu::value::Value;
use crate::targets::amdgpu::{matrix, symbolic};

pub(super) fn check(statement: &Statement, gpu: &Gpu) -> Verdict {
    let traits = statement.plan.traits;
    lds_direct(statement, gpu)?;
    if traits.has(Trait::Vop3) {
        long_encoding(statement, gpu)?;
    }
    constant_bus(statement, gpu)?;
    if statement.plan.has(Role::ResultY) {
        dual::check(statement, gpu)?;
    }
    if traits.has(Trait::Dpp) {
        dpp(statement, gpu)?;
    }
    if traits.has(Trait::Sdwa) {
        sdwa(statement, gpu)?;
    }
    if traits.has(Trait::Matrix) {
        matrix(statement, gpu)?;
    }
    Ok(())
}

fn lds_direct(statement: &Statement, gpu: &Gpu) -> Verdict {
    let plan = statement.plan;
    match Role::SOURCES
        .iter()
        .rposition(|&role| statement.register(role) == Some(Register::LDS_DIRECT))
    {
        None => Ok(()),
        Some(_) if gpu.gfx90a || gpu.generation >= 11 => {
            Err(format!("{} has no lds_direct", gpu.name))
        }
        Some(_) if plan.traits.has_any([Trait::Sdwa, Trait::Reversed]) => {
            Err("this instruction cannot read lds_direct".to_owned())
        }
        Some(position) => {
            forbid(position > 0, || "lds_direct can only be the first source".to_owned())
        }
    }
}

fn long_encoding(statement: &Statement, gpu: &Gpu) -> Verdict {
    let plan = statement.plan;
    let traits = plan.traits;
    if let Some(literal) = statement.literals().next().filter(|_| !gpu.vop3_literals) {
        return Err(format!(
            "{literal:#x} is not an inline constant, and before gfx10 only the first source of a 32-bit encoding can be a literal"
        ));
    }
    let clamps_integers = traits.has(Trait::ClampsIntegers) && statement.number(Role::Clamp) != 0;
    forbid(clamps_integers && !gpu.integer_clamp, || {
        format!("{} cannot clamp integers", gpu.name)
    })?;

    // `sdst` takes the place of the bits for `abs`.
    let has_abs = Role::MODIFIERS.iter().any(|&role| statement.number(role) & modifier::ABS != 0);
    forbid(has_abs && plan.has(Role::Result) && plan.has(Role::ScalarResult), || {
        "an instruction with two results has no bits for |x|".to_owned()
    })?;

    let op_sel = statement.number(Role::OpSel);
    forbid(op_sel > 3 && plan.traits.has(Trait::PermutesLanes), || {
        "op_sel has two elements here".to_owned()
    })?;
    if traits.has(Trait::Dot) {
        let selects = op_sel != 0
            || plan
                .index_of(Role::OpSelHi)
                .is_some_and(|index| statement.operands[index] != plan.defaults[index]);
        forbid(selects && gpu.gfx940, || {
            format!("a dot product has no op_sel or op_sel_hi on {}", gpu.name)
        })?;
        forbid(op_sel & 3 != 0 && gpu.generation >= 11 && !traits.has(Trait::Vop3Packed), || {
            "the first two elements of op_sel must be 0 here".to_owned()
        })?;
    }
    if traits.has_any([Trait::Dot, Trait::WaveMatrix]) {
        let negated = statement.number(Role::NegLo) | statement.number(Role::NegHi);
        if let Some(position) = (0..3)
            .find(|&position| negated >> position & 1 != 0 && !plan.has(Role::MODIFIERS[position]))
        {
            return Err(format!(
                "src{position} cannot be negated: its element of neg_lo and neg_hi must be 0"
            ));
        }
    }
    Ok(())
}

/// Scalar registers and the literal reach the vector ALU over one narrow bus.
fn constant_bus(statement: &Statement, gpu: &Gpu) -> Verdict {
    let plan = statement.plan;
    let roles = if plan.has(Role::ResultY) { &dual::SOURCES[..] } else { &Role::SOURCES[..] };
    let implicit = [(Trait::ReadsVcc, Register::VCC), (Trait::ReadsM0, Register::M0)]
        .into_iter()
        .find(|(which, _)| plan.traits.has(*which));
    let mut scalars: SmallVec<[Register; 5]> =
        implicit.map(|(_, register)| register).into_iter().collect();
    // The literal travels once for each size that it is read at.
    let (mut narrow_literal, mut wide_literal) = (plan.has_literal_field, false);
    for &role in roles {
        match statement.get(role) {
            Value::Register(Register::NULL | Register::LDS_DIRECT) => {}
            Value::Register(register) if !register.is_vector() && !scalars.contains(&register) => {
                scalars.push(register)
            }
            value if value.literal().is_none() => {}
            _ if plan.source(role).is_some_and(|source| source.number.bits() == 64) => {
                wide_literal = true
            }
            _ => narrow_literal = true,
        }
    }
    let literals = usize::from(narrow_literal) + usize::from(wide_literal);
    if scalars.len() + literals <= 1 {
        return Ok(());
    }
    let limit = match plan.traits {
        // The lane's number does not use the bus when it comes from m0.
        traits
            if traits.has(Trait::WritesLane)
                && statement.register(Role::Src1) == Some(Register::M0) =>
        {
            2
        }
        traits if traits.has(Trait::ShiftsPair) => 1,
        _ if gpu.generation >= 10 => 2,
        _ => 1,
    };
    forbid(scalars.len() + literals > limit, || {
        let mut values: Vec<_> = scalars.iter().map(Register::to_string).collect();
        values.extend(std::iter::repeat_n("a literal".to_owned(), literals));
        if implicit.is_some() {
            values[0] += " (implied)";
        }
        format!(
            "too many scalar values for the constant bus, which carries {limit} here on {}: {}",
            gpu.name,
            values.join(", ")
        )
    })
}

fn dpp(statement: &Statement, gpu: &Gpu) -> Verdict {
    let is_wide = statement.plan.traits.has(Trait::HasVectorPair);
    forbid(is_wide && !symbolic::is_row_broadcast(statement.number(Role::DppControl)), || {
        "the only DPP control for 64-bit operands is row_newbcast".to_owned()
    })?;
    let takes_scalar =
        gpu.scalar_dpp_src1 && (gpu.release >= 19 || !statement.plan.has(Role::Modifiers1));
    forbid(!takes_scalar && is_scalar(statement.get(Role::Src1)), || {
        format!("with DPP, the second source must be a VGPR on {}", gpu.name)
    })
}

fn sdwa(statement: &Statement, gpu: &Gpu) -> Verdict {
    let plan = statement.plan;
    forbid(plan.traits.has(Trait::IndexesSource) && is_scalar(statement.get(Role::Src0)), || {
        "the source must be a VGPR".to_owned()
    })?;
    let selects_part = plan
        .index_of(Role::ResultSelection)
        .is_some_and(|index| statement.operands[index] != plan.defaults[index]);
    forbid(selects_part && gpu.generation == 8 && plan.has(Role::Src2), || {
        "an accumulating instruction needs dst_sel:DWORD".to_owned()
    })
}

fn matrix(statement: &Statement, gpu: &Gpu) -> Verdict {
    if let Some(sizes) = matrix::source_dwords(statement) {
        return sizes.into_iter().try_for_each(|(role, needed)| match statement.register(role) {
            Some(given) if given.dwords != needed => Err(format!(
                "the formats in cbsz and blgp call for {needed} registers in place of {given}"
            )),
            _ => Ok(()),
        });
    }
    let reads_scalar = statement.register(Role::Src0).is_some_and(|register| !register.is_vector());
    forbid(reads_scalar && !gpu.gfx90a, || {
        format!("on {} the source must be a VGPR or an inline constant", gpu.name)
    })?;
    match (statement.register(Role::Result), statement.get(Role::Src2)) {
        (_, Value::Constant(_)) if gpu.mfma_inline_bug => {
            Err(format!("on {} the third source cannot be a constant", gpu.name))
        }
        (Some(result), Value::Register(addend)) => {
            forbid(result.dwords > 4 && result != addend && result.overlaps(addend), || {
                format!(
                    "{addend} overlaps the result {result} in part: it must be the same tuple or a separate one"
                )
            })
        }
        _ => Ok(()),
    }
}

fn is_scalar(value: Value) -> bool {
    matches!(value, Value::Constant(_))
        || value.register().is_some_and(|register| !register.is_vector())
}
