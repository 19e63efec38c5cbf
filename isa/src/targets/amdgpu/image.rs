//! How many registers an image instruction reads and writes.
//!
//! The encoding holds only the first register of the data and of the address. Their sizes follow
//! from the modifiers, so the assembler checks them and the disassembler works them out.

use super::data::{Dimension, ImageFamily};
use super::gpu::Gpu;
use super::role::Role;
use super::statement::Statement;
use super::tables::Tables;
use super::traits::Trait;
use crate::model::InstructionId;

/// No tuple of VGPRs has a size between this and 16.
const LONGEST_EXACT_TUPLE: u8 = 12;

pub(super) fn data_dwords(statement: &Statement, gpu: &Gpu) -> u8 {
    let components = match statement.plan.traits.has(Trait::Gather) {
        true => 4,
        false => (statement.number(Role::DataMask) & 15).count_ones().max(1),
    };
    let is_packed = gpu.packed_d16 && statement.number(Role::D16) != 0;
    (if is_packed { components.div_ceil(2) } else { components } + statement.number(Role::Tfe))
        as u8
}

/// Gives `None` before gfx10, where the instruction does not say how many dimensions the image has.
pub(super) fn address_dwords(statement: &Statement, family: &ImageFamily, gpu: &Gpu) -> Option<u8> {
    let dimension = gpu
        .dimension(statement.number(Role::Dimension))
        .filter(|_| statement.plan.has(Role::Dimension))?;
    Some(address_size(dimension, statement.number(Role::A16) != 0, family, gpu))
}

/// The size is in dwords.
pub(super) fn address_size(
    dimension: &Dimension,
    a16: bool,
    family: &ImageFamily,
    gpu: &Gpu,
) -> u8 {
    let coordinates =
        u8::from(family.has_coordinates) * dimension.coordinates + u8::from(family.has_level);
    let gradients = match family.has_gradients {
        false => 0,
        // The 16-bit gradients along each of the two screen axes start a new dword.
        true if family.has_short_gradients || (a16 && !gpu.g16) => {
            (dimension.gradients / 2).next_multiple_of(2)
        }
        true => dimension.gradients,
    };
    let dwords = family.extra_arguments
        + gradients
        + if a16 { coordinates.div_ceil(2) } else { coordinates };
    if family.is_scattered || dwords <= LONGEST_EXACT_TUPLE { dwords } else { 16 }
}

/// The record whose sizes agree with the modifiers of a decoded instruction, if that is another
/// one.
pub(super) fn reshape(statement: &Statement, tables: &Tables) -> Option<InstructionId> {
    let shape = statement.opcode.image?;
    let family = tables.data.image_family(shape);
    let address = address_dwords(statement, family, &tables.gpu).unwrap_or(shape.address_dwords);
    let lacks_fields =
        family.is_scattered && address > shape.address_dwords && !tables.gpu.partial_nsa;
    if family.ray_a16.is_some() || lacks_fields {
        return None;
    }
    let data = if shape.data_dwords == 0 { 0 } else { data_dwords(statement, &tables.gpu) };
    tables
        .data
        .reshape(shape, data, address)
        .filter(|&instruction| instruction != shape.instruction)
}
