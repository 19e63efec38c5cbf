//! Tries one form on a line: reads its operands, checks the rules, and packs the bytes.

use smallvec::SmallVec;

use super::form::Form;
use super::reader::{Reader, Stop};
use crate::syntax::Encoded;
use crate::targets::amdgpu::kind::{Kind, modifier};
use crate::targets::amdgpu::registers::File;
use crate::targets::amdgpu::role::Role;
use crate::targets::amdgpu::rules;
use crate::targets::amdgpu::statement::{HALF_SELECTORS, Statement};
use crate::targets::amdgpu::tables::Tables;
use crate::targets::amdgpu::traits::Trait;
use crate::targets::amdgpu::value::Value;

pub(super) fn attempt<'t>(
    form: &Form,
    reader: &mut Reader<'_, 't>,
    tables: &Tables,
) -> Result<Encoded, Stop<'t>> {
    let mut statement = Statement::new(&form.opcode);
    reader.read(&form.steps, &mut statement)?;
    spread_per_source_bits(&mut statement);
    enable_exports(&mut statement);
    rules::check(&statement, tables).map_err(Stop::Rule)?;
    Ok(statement.pack(&tables.gpu))
}

/// `op_sel:[...]` and its like, and the `.h` of a register, are kept in each source's modifiers.
fn spread_per_source_bits(statement: &mut Statement) {
    let plan = statement.plan;
    if !plan.traits.has(Trait::Vop3) {
        return;
    }
    let sources = plan.source_count();
    let op_sel = statement.number(Role::OpSel);
    // A scaled MFMA has its lists in the very slots that they are spread to.
    let lists: SmallVec<[_; 4]> = (plan.slots.iter().enumerate())
        .filter_map(|(index, slot)| match *slot.kind {
            Kind::PerSource(list) if slot.name.ends_with("_modifiers") => {
                Some((list.bit, std::mem::take(&mut statement.operands[index]).number()))
            }
            Kind::PerSource(list) => Some((list.bit, statement.operands[index].number())),
            _ => None,
        })
        .collect();
    for (bit, elements) in lists {
        for position in (0..sources).filter(|position| elements >> position & 1 != 0) {
            statement.set_bits(Role::MODIFIERS[position], bit);
        }
    }
    if !plan.has(Role::OpSelHi) && op_sel >> sources & 1 != 0 {
        statement.set_bits(Role::Modifiers0, modifier::HIGH_HALF_OF_RESULT);
    }
    for (role, modifiers, bit) in HALF_SELECTORS {
        match statement.register(role).map(|register| register.file) {
            Some(File::HighHalf) => statement.set_bits(modifiers, bit),
            Some(File::LowHalf) => {
                statement.set(modifiers, Value::Number(statement.number(modifiers) & !bit))
            }
            _ => {}
        }
    }
}

/// An export has a bit for each source that is not `off`. A compressed one is written with each of
/// its two registers twice.
fn enable_exports(statement: &mut Statement) {
    if !statement.plan.has(Role::Enabled) {
        return;
    }
    let written = Role::EXPORTED.map(|role| statement.get(role));
    let (shown, stored) = match statement.number(Role::Compressed) {
        0 => (written, written),
        _ => (
            [written[0], written[0], written[2], written[2]],
            [written[0], written[2], Value::Absent, Value::Absent],
        ),
    };
    for (position, role) in Role::EXPORTED.into_iter().enumerate() {
        statement.set(role, stored[position]);
        statement.set_bits(Role::Enabled, u32::from(shown[position] != Value::Absent) << position);
    }
}
