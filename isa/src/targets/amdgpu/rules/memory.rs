//! Rules for loads, stores, atomics and images.

use super::verdict::{Verdict, forbid};
use crate::targets::amdgpu::data::ImageShape;
use crate::targets::amdgpu::gpu::Gpu;
use crate::targets::amdgpu::registers::File;
use crate::targets::amdgpu::role::Role;
use crate::targets::amdgpu::statement::Statement;
use crate::targets::amdgpu::tables::Tables;
use crate::targets::amdgpu::traits::Trait;
use crate::targets::amdgpu::{image, symbolic};

pub(super) fn check(statement: &Statement, tables: &Tables) -> Verdict {
    let (plan, gpu) = (statement.plan, &tables.gpu);
    data_file(statement, gpu)?;
    forbid(statement.number(Role::Gds) != 0 && !gpu.gds, || format!("{} has no gds", gpu.name))?;
    let is_buffer_store = plan.traits.has(Trait::Buffer) && plan.traits.has(Trait::Stores);
    forbid(is_buffer_store && plan.traits.has(Trait::SpellsTfe), || {
        "tfe has no meaning for a store".to_owned()
    })?;
    match statement.opcode.image {
        Some(shape) => image(statement, shape, tables),
        // This comes last because it also picks between an atomic's two records.
        None => atomic_result(statement, gpu),
    }
}

fn data_file(statement: &Statement, gpu: &Gpu) -> Verdict {
    let data = || {
        [Role::Result, Role::Data, Role::SecondData]
            .into_iter()
            .filter_map(|role| statement.register(role))
    };
    let Some(accumulator) = data().find(|register| register.file == File::Accumulator) else {
        return Ok(());
    };
    forbid(!gpu.gfx90a, || {
        format!("{} cannot load or store an AGPR such as {accumulator}", gpu.name)
    })?;
    match data().find(|register| register.file != File::Accumulator) {
        Some(other) => {
            Err(format!("{accumulator} and {other} must both be VGPRs or both be AGPRs"))
        }
        None => Ok(()),
    }
}

fn atomic_result(statement: &Statement, gpu: &Gpu) -> Verdict {
    let traits = statement.plan.traits;
    let returns = statement.number(Role::CachePolicy) & symbolic::RETURNS != 0;
    let modifier = match gpu.generation {
        12.. => "th:TH_ATOMIC_RETURN",
        _ if gpu.gfx940 && !traits.has(Trait::ScalarMemory) => "sc0",
        _ => "glc",
    };
    let has_policy = statement.plan.has(Role::CachePolicy);
    forbid(has_policy && traits.has(Trait::ReturningAtomic) && !returns, || {
        format!("an atomic that returns the old value needs {modifier}")
    })?;
    forbid(traits.has(Trait::SilentAtomic) && returns, || {
        format!("{modifier} returns the old value, which needs a destination")
    })
}

fn image(statement: &Statement, shape: ImageShape, tables: &Tables) -> Verdict {
    let (traits, gpu) = (statement.plan.traits, &tables.gpu);
    let family = tables.data.image_family(shape);
    if let Some(a16) = family.ray_a16 {
        let agrees = a16 == (statement.number(Role::A16) != 0);
        return forbid(!agrees, || {
            format!("an address of this size {} a16", if a16 { "needs" } else { "cannot have" })
        });
    }
    forbid(statement.number(Role::D16) != 0 && gpu.generation <= 7, || {
        format!("{} has no d16", gpu.name)
    })?;
    let dimension = gpu.dimension(statement.number(Role::Dimension));
    forbid(
        family.needs_multisampling && !dimension.is_some_and(|dimension| dimension.is_multisampled),
        || "dim must be one of the MSAA kinds".to_owned(),
    )?;

    let mask = statement.number(Role::DataMask);
    let is_atomic = traits.has(Trait::Loads) && traits.has(Trait::Stores);
    forbid(is_atomic && !matches!(mask, 0x1 | 0x3 | 0xf), || {
        "an atomic's dmask must be 0x1, 0x3 or 0xf".to_owned()
    })?;
    forbid(traits.has(Trait::Gather) && mask.count_ones() != 1, || {
        "a gather's dmask must have exactly one bit set".to_owned()
    })?;

    let data = statement.register(Role::Result).or(statement.register(Role::Data));
    let (given, needed) = (data.map_or(0, |data| data.dwords), image::data_dwords(statement, gpu));
    forbid(given != 0 && given != needed, || {
        format!("dmask, d16 and tfe call for {needed} data registers, not {given}")
    })?;

    let (given, Some(needed)) =
        (shape.address_dwords, image::address_dwords(statement, family, gpu))
    else {
        return Ok(());
    };
    // llvm-mc lets the last tuple be longer than needed in two cases: code from before the tuples
    // of 5 to 7 existed has one of 8, and the last of just enough scattered addresses can be any.
    let is_padded = match family.is_scattered {
        false => given == 8 && (5..=7).contains(&needed),
        true => {
            let fields =
                statement.plan.slots.iter().filter(|slot| slot.name.starts_with("vaddr")).count();
            fields > 1 && fields == usize::from(needed)
        }
    };
    forbid(given != needed && !is_padded, || {
        format!("dim and a16 call for {needed} address registers, not {given}")
    })
}
