//! Why no form of a mnemonic took a line. The form that got furthest is taken to be the one meant.

use std::ops::RangeInclusive;

use super::attempt::attempt;
use super::form::{Form, Step};
use super::reader::{Reader, Stop};
use crate::syntax::{Cursor, Miss, Refusal};
use crate::targets::amdgpu::kind::Kind;
use crate::targets::amdgpu::plan::Plan;
use crate::targets::amdgpu::registers::Register;
use crate::targets::amdgpu::source_operand::Source;
use crate::targets::amdgpu::statement::Statement;
use crate::targets::amdgpu::tables::Tables;
use crate::targets::amdgpu::vocabulary::Definition;

/// More than this many alternatives tell the reader nothing.
const MOST_ALTERNATIVES: usize = 12;
const MOST_UNAVAILABLE: usize = 4;

pub(super) fn refusal<'f>(
    available: &[Form],
    unavailable: impl Fn() -> &'f [Form],
    (name, suffix): (&str, &str),
    reader: &mut Reader,
    tables: &Tables,
) -> Refusal {
    let stops: Vec<_> = (available.iter())
        .filter(|form| form.answers_to(suffix))
        .filter_map(|form| Some((form, attempt(form, reader, tables).err()?)))
        .collect();
    let mut misses = Vec::from_iter(
        wrong_wave_size(&stops, tables).or_else(|| furthest(&stops, reader, tables)),
    );
    if stops.iter().any(|(_, stop)| matches!(stop, Stop::Rule(_))) {
        return Refusal(misses);
    }

    let elsewhere = || unavailable().iter().filter(|form| form.answers_to(suffix));
    let reads = |form: &&Form| reader.read(&form.steps, &mut Statement::new(&form.opcode)).is_ok();
    let mut wanted: Vec<_> = elsewhere().filter(reads).take(MOST_UNAVAILABLE).collect();
    if wanted.is_empty() && stops.is_empty() {
        wanted.extend(elsewhere().take(MOST_UNAVAILABLE));
    }
    misses.extend(wanted.into_iter().map(|form| match form.definition {
        Definition::Record(instruction) => Miss::Unavailable(instruction),
        Definition::Alias(index) => Miss::UnavailableAlias {
            instruction: form.opcode.instruction,
            mnemonic: name.to_owned(),
            requirement: tables.isa().aliases[index].requirement,
        },
    }));
    if stops.is_empty()
        && let Some(form) = available.first()
    {
        let suffixes = one_of(available.iter().map(|form| form.suffix.to_owned()));
        let reason =
            format!("{name} has no {suffix} encoding on {}, only {suffixes}", tables.gpu.name);
        misses.insert(0, Miss::Invalid { instruction: Some(form.opcode.instruction), reason });
    }
    if misses.is_empty() {
        misses.push(Miss::UnknownMnemonic(format!("{name}{suffix}")));
    }
    Refusal(misses)
}

/// Other forms often get further with such a line, by taking the mask for a source.
fn wrong_wave_size(stops: &[(&Form, Stop)], tables: &Tables) -> Option<Miss> {
    if stops.iter().any(|(_, stop)| matches!(stop, Stop::Rule(_))) {
        return None;
    }
    let (form, mask) =
        stops.iter().find_map(|(form, stop)| Some((form, refused_mask(form, stop)?)))?;
    let gpu = &tables.gpu;
    let vcc = Register::vcc_of(gpu);
    let (given, wave) = (32 * mask.dwords, 32 * vcc.dwords);
    let mut reason = format!(
        "{mask} is a mask of {given} lanes, but a wave has {wave} here: use a register as wide as \
         {vcc}"
    );
    if gpu.generation >= 10 && !gpu.wave64 {
        reason += ", or the feature +wavefrontsize64";
    }
    Some(Miss::Invalid { instruction: Some(form.opcode.instruction), reason })
}

/// The scalar register at which a form stopped, if it wanted a lane mask there.
fn refused_mask(form: &Form, stop: &Stop) -> Option<Register> {
    let Stop::Expected { at, steps } = stop else { return None };
    let Step::Operand { kind, .. } = form.steps.get(*steps.end())? else { return None };
    let Kind::Source(Source { dwords: None, .. }) = **kind else { return None };
    let mask = Register::read(&mut { *at }).ok()??;
    (!mask.is_vector() && mask.dwords <= 2 && mask != Register::LDS_DIRECT).then_some(mask)
}

fn furthest<'t>(
    stops: &[(&Form, Stop<'t>)],
    reader: &mut Reader<'_, 't>,
    tables: &Tables,
) -> Option<Miss> {
    let distance = |stop: &Stop| match stop {
        Stop::Rule(_) => (0, 0),
        Stop::Operand { at, .. } => (at.rest().len(), 1),
        Stop::Expected { at, .. } => (at.rest().len(), 2),
    };
    let (form, best) = stops.iter().min_by_key(|(_, stop)| distance(stop))?;
    let reason = match best {
        Stop::Rule(reason) | Stop::Operand { reason, .. } => reason.clone(),
        Stop::Expected { at, .. } => {
            let tied = stops.iter().filter_map(|(form, stop)| match stop {
                Stop::Expected { steps, .. } if distance(stop) == distance(best) => {
                    Some((*form, steps))
                }
                _ => None,
            });
            unexpected(&tied.collect::<Vec<_>>(), *at, reader, tables)
        }
    };
    Some(Miss::Invalid { instruction: Some(form.opcode.instruction), reason })
}

/// The message for what is at the cursor, given the forms that stopped there and the steps tried.
fn unexpected<'t>(
    tied: &[(&Form, &RangeInclusive<usize>)],
    at: Cursor<'t>,
    reader: &mut Reader<'_, 't>,
    tables: &Tables,
) -> String {
    for (form, steps) in tied {
        if let Some(message) = misplaced(form, *steps.start(), at, reader, tables) {
            return message;
        }
    }
    let expected = tied.iter().flat_map(|&(form, steps)| {
        let tried = form.steps.iter().take(steps.end() + 1).skip(*steps.start());
        let needed = tried.filter(move |step| !(at.at_end() && step.is_optional()));
        needed.flat_map(move |step| alternatives(step, &form.opcode.plan, tables))
    });
    match one_of(expected).as_str() {
        "" => format!("unexpected `{}` after the last operand", at.excerpt()),
        expected => at.expected(expected),
    }
}

/// The message for a modifier that the form has, but before step `next`.
fn misplaced<'t>(
    form: &Form,
    next: usize,
    at: Cursor<'t>,
    reader: &mut Reader<'_, 't>,
    tables: &Tables,
) -> Option<String> {
    let mut scratch = Statement::new(&form.opcode);
    let mut earlier =
        form.steps[..next].iter().filter(|step| step.is_optional() && !at.at_number());
    earlier.any(|step| reader.step(step, &mut { at }, &mut scratch) == Ok(true)).then(|| {
        let modifiers = form.steps.iter().filter(|step| step.is_optional());
        let order: Vec<_> =
            modifiers.flat_map(|step| alternatives(step, &form.opcode.plan, tables)).collect();
        format!(
            "`{}` is repeated or out of place; the order is: {}",
            at.excerpt(),
            order.join("; ")
        )
    })
}

/// What a step accepts.
fn alternatives(step: &Step, plan: &Plan, tables: &Tables) -> Vec<String> {
    let (index, kind) = match step {
        Step::Token(token) => return vec![format!("`{token}`")],
        Step::Operand { index, kind } => (*index, &**kind),
    };
    let carried = plan.slots[index].carried;
    vec![match kind {
        Kind::Source(source) => return source.alternatives(carried, &tables.gpu),
        Kind::SourceModifiers(_) => {
            let Some(source) = plan.slots.get(index + 1) else { return Vec::new() };
            return alternatives(
                &Step::Operand { index: index + 1, kind: source.kind.clone() },
                plan,
                tables,
            );
        }
        Kind::ExportSource(_) => return vec!["a VGPR".to_owned(), "`off`".to_owned()],
        Kind::Literal(_) => "a number".to_owned(),
        Kind::Switch(name) => name.to_string(),
        Kind::Named(named) => format!("{}:n", named.key),
        Kind::Choice(choice) => format!("{}:...", choice.key),
        Kind::PerSource(list) => format!("{}:[...]", list.key),
        Kind::Symbolic(notation) => notation.form.to_owned(),
        Kind::Unknown => format!("<{}=n>", plan.slots[index].name),
        Kind::Hidden => return Vec::new(),
    }]
}

/// `a, b or c`, each only once.
fn one_of(alternatives: impl Iterator<Item = String>) -> String {
    let mut distinct = Vec::new();
    for alternative in alternatives {
        if !distinct.contains(&alternative) {
            distinct.push(alternative);
        }
    }
    if distinct.len() > MOST_ALTERNATIVES {
        distinct.truncate(MOST_ALTERNATIVES);
        distinct.push("the like".to_owned());
    }
    match distinct.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => String::new(),
    }
}
