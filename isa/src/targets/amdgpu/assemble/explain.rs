//! Why no form of a mnemonic took a line. The form that got furthest is taken to be the one meant.

use super::attempt;
use super::form::{Form, Spelling, Step};
use super::mnemonics::Mnemonic;
use super::reader::{Reader, Stop};
use crate::machine::Machine;
use crate::syntax::{Miss, Refusal};
use crate::targets::amdgpu::Context;
use crate::targets::amdgpu::kind::{Kind, SourceModifiers};
use crate::targets::amdgpu::operands::Statement;
use crate::targets::amdgpu::plan::Plan;
use crate::targets::amdgpu::text::Cursor;

/// More than this many alternatives tell the reader nothing.
const MOST_ALTERNATIVES: usize = 12;
const MOST_UNAVAILABLE: usize = 4;

pub(super) fn refusal<'a>(
    mnemonic: &Mnemonic,
    (name, suffix): (&str, &str),
    reader: &mut Reader<'a, '_>,
    machine: &Machine,
    context: Context<'a>,
) -> Refusal {
    let available = mnemonic.available_forms(machine, context);
    let stops: Vec<_> = (available.iter())
        .filter(|form| form.answers_to(suffix))
        .filter_map(|form| Some((form, attempt(form, reader, context).err()?)))
        .collect();
    let mut misses = Vec::from_iter(furthest(&stops, reader, context));
    if stops.iter().any(|(_, stop)| matches!(stop, Stop::Rule(_))) {
        return Refusal(misses);
    }

    let elsewhere = || {
        mnemonic.unavailable_forms(machine, context).iter().filter(|form| form.answers_to(suffix))
    };
    let mut wanted: Vec<_> =
        elsewhere().filter(|form| reader.read(form).is_ok()).take(MOST_UNAVAILABLE).collect();
    if wanted.is_empty() && stops.is_empty() {
        wanted.extend(elsewhere().take(MOST_UNAVAILABLE));
    }
    misses.extend(wanted.into_iter().map(|form| match form.spelling {
        Spelling::Record(instruction) => Miss::Unavailable(instruction),
        Spelling::Alias(index) => Miss::UnavailableAlias {
            instruction: form.instruction,
            mnemonic: name.to_owned(),
            requirement: context.isa.aliases()[index].requirement,
        },
    }));
    if stops.is_empty()
        && let Some(form) = available.first()
    {
        let suffixes = one_of(available.iter().map(|form| form.suffix().to_owned()));
        let reason =
            format!("{name} has no {suffix} encoding on {}, only {suffixes}", context.gpu.name);
        misses.insert(0, Miss::Invalid { instruction: Some(form.instruction), reason });
    }
    if misses.is_empty() {
        misses.push(Miss::UnknownMnemonic(format!("{name}{suffix}")));
    }
    Refusal(misses)
}

fn furthest<'a, 't>(
    stops: &[(&Form, Stop<'t>)],
    reader: &mut Reader<'a, 't>,
    context: Context<'a>,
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
                    Some((*form, context.plan(form.instruction)?, steps))
                }
                _ => None,
            });
            let tied: Vec<_> = tied.collect();
            let misplaced = tied.iter().find_map(|&(form, plan, steps)| {
                misplaced(form, plan, *steps.start(), *at, reader, context)
            });
            misplaced.unwrap_or_else(|| {
                let expected = tied.iter().flat_map(|&(form, plan, steps)| {
                    let tried = form.steps.iter().take(steps.end() + 1).skip(*steps.start());
                    tried
                        .filter(|step| !(at.at_end() && step.is_optional()))
                        .flat_map(move |step| alternatives(step, plan, context))
                });
                match one_of(expected).as_str() {
                    "" => format!("unexpected `{}` after the last operand", at.excerpt()),
                    expected => at.expected(expected),
                }
            })
        }
    };
    Some(Miss::Invalid { instruction: Some(form.instruction), reason })
}

/// The message for a modifier that the form has, but before step `next`.
fn misplaced<'a, 't>(
    form: &Form,
    plan: &Plan,
    next: usize,
    at: Cursor<'t>,
    reader: &mut Reader<'a, 't>,
    context: Context,
) -> Option<String> {
    let mut scratch = Statement { plan, operands: plan.defaults.clone() };
    let mut earlier =
        form.steps[..next].iter().filter(|step| step.is_optional() && !at.at_number());
    earlier.any(|step| reader.step(step, &mut { at }, &mut scratch) == Ok(true)).then(|| {
        let modifiers = form.steps.iter().filter(|step| step.is_optional());
        let order: Vec<_> = modifiers.flat_map(|step| alternatives(step, plan, context)).collect();
        format!(
            "`{}` is repeated or out of place; the order is: {}",
            at.excerpt(),
            order.join("; ")
        )
    })
}

/// What a step accepts.
fn alternatives(step: &Step, plan: &Plan, context: Context) -> Vec<String> {
    let (index, kind) = match step {
        Step::Token(token) => return vec![format!("`{token}`")],
        Step::Operand { index, kind } => (*index, &**kind),
    };
    let carried = plan.slots[index].carried;
    vec![match kind {
        Kind::Source(source) => return source.alternatives(carried, context.gpu),
        Kind::SourceModifiers(style) => {
            let Some(source) = plan.slots.get(index + 1) else { return Vec::new() };
            let step = Step::Operand { index: index + 1, kind: source.kind.clone() };
            let wrapper = match style {
                SourceModifiers::Float => Some("one in -x or |x|"),
                SourceModifiers::Integer => Some("one in sext(x)"),
                SourceModifiers::None => None,
            };
            return alternatives(&step, plan, context)
                .into_iter()
                .chain(wrapper.map(str::to_owned))
                .collect();
        }
        Kind::ExportSource(_) => return vec!["a VGPR".to_owned(), "`off`".to_owned()],
        Kind::Literal(_) => "a number".to_owned(),
        Kind::Switch(name) => name.to_string(),
        Kind::Named(named) => format!("{}:n", named.key),
        Kind::Choice(choice) => format!("{}:...", choice.key),
        Kind::PerSource(list) => format!("{}:[...]", list.key),
        Kind::Symbolic(codec) => codec.form.to_owned(),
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
