//! Text to a record and its operands.
//!
//! A mnemonic has several [`Form`]s, shortest encoding first. The first one that reads the whole
//! line and passes the rules wins. Nothing is spent on messages until all of them have failed.

mod explain;
mod form;
mod mnemonics;
mod reader;
mod written;

pub(super) use mnemonics::Mnemonics;

use smallvec::SmallVec;

use super::kind::{Kind, modifier};
use super::opcode::split_suffix;
use super::register::File;
use super::role::Role;
use super::statement::{HALF_SELECTORS, Statement, Value};
use super::traits::Trait;
use super::{GpuSyntax, rules};
use crate::syntax::{Cursor, Encoded, Miss, Refusal, lower_case};
use form::Form;
use reader::{Reader, Stop};

pub(super) fn assemble(
    text: &str,
    mnemonics: &Mnemonics,
    syntax: &GpuSyntax,
) -> Result<Encoded, Refusal> {
    let mut cursor = Cursor::new(text);
    let excerpt = cursor;
    let spelled = lower_case(cursor.word());
    let (name, suffix) = split_suffix(&spelled);
    let Some(mnemonic) = mnemonics.find(name) else {
        return Err(Miss::UnknownMnemonic(excerpt.excerpt().to_ascii_lowercase()).into());
    };
    let mut reader = Reader::new(cursor, syntax);
    let first_dwords = reader.first_dwords();
    let forms = mnemonics.available_forms(mnemonic, syntax);
    let mut chosen = None;
    for form in
        forms.iter().filter(|form| form.answers_to(suffix) && form.may_start_with(first_dwords))
    {
        // Once an encoding has read the line, a longer one is no way around a rule.
        if chosen.is_some_and(|variant| variant != form.variant) {
            break;
        }
        match attempt(form, &mut reader, syntax) {
            Ok(encoded) => return Ok(encoded),
            Err(Stop::Rule(_)) => chosen = Some(form.variant),
            Err(_) => {}
        }
    }
    let unavailable = || mnemonics.unavailable_forms(mnemonic, syntax);
    Err(explain::refusal(forms, unavailable, (name, suffix), &mut reader, syntax))
}

fn attempt<'t>(
    form: &Form,
    reader: &mut Reader<'_, 't>,
    syntax: &GpuSyntax,
) -> Result<Encoded, Stop<'t>> {
    let mut statement = Statement::new(&form.opcode);
    reader.read(&form.steps, &mut statement)?;
    spread_per_source_bits(&mut statement);
    enable_exports(&mut statement);
    rules::check(&statement, syntax).map_err(Stop::Rule)?;
    Ok(statement.pack(&syntax.gpu))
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
