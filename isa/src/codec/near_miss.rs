//! Turns a syntax's refusal into an answer to "why not?".

use std::cmp::Reverse;

use crate::error::{Error, ErrorKind, NearMiss, SUGGESTION_LIMIT, excerpt};
use crate::machine::Machine;
use crate::model::{Instruction, RequirementId};
use crate::reply::Bytes;
use crate::syntax::{Miss, Refusal};

/// A sentence names this many CPUs; the reply lists them all.
const NAMED_CPU_LIMIT: usize = 6;

pub(super) fn not_encoded(machine: &Machine, text: &str, misses: Vec<Miss>) -> Error {
    refused(machine, format!("cannot encode `{}`", excerpt(text)), misses)
}

pub(super) fn not_decoded(machine: &Machine, bytes: &[u8], misses: Vec<Miss>) -> Error {
    let subject = format!("cannot decode `{}`", Bytes(bytes.to_vec()));
    let mut error = refused(machine, subject, misses);
    if error.near_misses.is_empty() {
        error.detail += &format!(": no instruction of {} has these bits", machine.isa().name());
    }
    error
}

/// The first reason that a refusal gives.
pub(super) fn first_reason(machine: &Machine, refusal: Refusal) -> Option<String> {
    let miss = refusal.0.into_iter().next()?;
    Some(describe(machine, miss).reason)
}

/// What the bytes would be with more bytes after them, or else on another CPU, the likeliest first.
pub(super) fn scan(machine: &Machine, bytes: &[u8]) -> Vec<Miss> {
    let isa = machine.isa();
    // By size: the word that the bytes make, and which of its bits they cover.
    let mut readings = [None; u8::MAX as usize + 1];
    let mut read = |size: usize| {
        *readings[size].get_or_insert_with(|| {
            let padded = |bytes: &[u8]| {
                let mut padded = bytes[..bytes.len().min(size)].to_vec();
                padded.resize(size, 0);
                machine.word(&padded)
            };
            (padded(bytes), padded(&vec![u8::MAX; bytes.len().min(size)]))
        })
    };

    let mut found = Vec::new();
    for instruction in isa.instructions().filter(|instruction| instruction.is_decodable()) {
        let Some(encoding) = machine.view(instruction).encoding() else { continue };
        let (word, covered) = read(encoding.size());
        if (word ^ encoding.bits()) & encoding.mask() & covered != 0 {
            continue;
        }
        let evidence = Reverse((encoding.mask() & covered).count_ones());
        let (id, size) = (instruction.id(), encoding.size());
        match (machine.is_available(instruction), size <= bytes.len()) {
            (true, false) => found.push((0, evidence, Miss::Truncated { instruction: id, size })),
            (false, true) => {
                let cpus = isa.cpus_that_meet(instruction.requirement());
                let distance = cpus.map(|cpu| cpu.features.distance(machine.features())).min();
                found.push((distance.unwrap_or(u32::MAX), evidence, Miss::Unavailable(id)));
            }
            _ => {}
        }
    }
    found.sort_by_key(|(distance, evidence, _)| (*distance, *evidence));
    found.into_iter().take(SUGGESTION_LIMIT).map(|(_, _, miss)| miss).collect()
}

fn refused(machine: &Machine, subject: String, misses: Vec<Miss>) -> Error {
    let mut error = Error::new(ErrorKind::Refused, subject);
    for near_miss in misses.into_iter().map(|miss| describe(machine, miss)) {
        if !error.near_misses.iter().any(|other| other.reason == near_miss.reason) {
            error.near_misses.push(near_miss);
        }
        if error.near_misses.len() == SUGGESTION_LIMIT {
            break;
        }
    }
    if let Some(best) = error.near_misses.first() {
        error.detail += &format!(": {}", best.reason);
    }
    error
}

pub(super) fn describe(machine: &Machine, miss: Miss) -> NearMiss {
    let isa = machine.isa();
    match miss {
        Miss::UnknownMnemonic(mnemonic) => {
            let reason = format!("{} has no instruction `{}`", isa.name(), excerpt(&mnemonic));
            NearMiss { reason, ..NearMiss::default() }
        }
        Miss::Unavailable(id) => {
            let instruction = isa.instruction(id);
            unavailable(machine, instruction, instruction.title(), instruction.requirement())
        }
        Miss::UnavailableAlias { instruction, mnemonic, requirement } => {
            unavailable(machine, isa.instruction(instruction), &mnemonic, requirement)
        }
        Miss::Invalid { instruction: Some(id), reason } => about(isa.instruction(id), reason),
        Miss::Invalid { instruction: None, reason } => NearMiss { reason, ..NearMiss::default() },
        Miss::Truncated { instruction, size } => {
            let instruction = isa.instruction(instruction);
            let title = instruction.title();
            about(instruction, format!("the bytes end early; `{title}` would take {size}"))
        }
    }
}

fn about(instruction: Instruction, reason: String) -> NearMiss {
    NearMiss {
        record: Some(instruction.name().to_owned()),
        text: Some(instruction.title().to_owned()),
        reason,
        ..NearMiss::default()
    }
}

fn unavailable(
    machine: &Machine,
    instruction: Instruction,
    mnemonic: &str,
    requirement: RequirementId,
) -> NearMiss {
    let isa = machine.isa();
    let unmet: Vec<_> =
        isa.predicates_of(requirement).filter(|it| !it.holds(machine.features())).collect();
    let described = unmet.iter().map(|predicate| match predicate.description.as_str() {
        "" => predicate.name.clone(),
        description => format!("{} ({description})", predicate.name),
    });
    let conditions = isa.predicates_of(requirement).map(|it| &it.condition);
    let features = isa.changes_to_meet(conditions, machine.features()).unwrap_or_default();
    // No CPU has a mode of its own, so another CPU would not help.
    let is_mode =
        |name: &str| isa.feature(name).is_some_and(|it| isa.exclusive_modes.contains(&it));
    let lacks_mode = features.iter().any(|change| is_mode(&change[1..]));
    let mut cpus: Vec<_> = isa.cpus_that_meet(requirement).filter(|_| !lacks_mode).collect();
    cpus.sort_by_key(|cpu| cpu.features.distance(machine.features()));
    let cpus: Vec<_> = cpus.into_iter().map(|cpu| cpu.name.clone()).collect();

    let needs = described.collect::<Vec<_>>().join(" and ");
    let mut reason = format!("`{mnemonic}` needs {needs}");
    if !lacks_mode {
        reason += &format!(", which {} lacks", machine.title());
    }
    if !features.is_empty() {
        reason += &format!("; try the features {}", features.join(","));
    }
    if !cpus.is_empty() {
        reason +=
            &format!("; CPUs that have it: {}", cpus[..cpus.len().min(NAMED_CPU_LIMIT)].join(", "));
    }
    if cpus.len() > NAMED_CPU_LIMIT {
        reason += &format!(" and {} more", cpus.len() - NAMED_CPU_LIMIT);
    }
    NearMiss {
        text: Some(mnemonic.to_owned()),
        needs: unmet.iter().map(|predicate| predicate.name.clone()).collect(),
        features,
        cpus,
        ..about(instruction, reason)
    }
}
