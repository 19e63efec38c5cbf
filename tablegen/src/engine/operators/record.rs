//! The operators that convert values, test their types, and find records by name.

use std::cmp::Ordering;

use super::call::{Call, Fold, known};
use crate::diagnostic::Failure;
use crate::dialect::Switch;
use crate::engine::{Engine, Within};
use crate::model::{Form, RecordId, Term, TermList, Text, Type};

pub(super) fn cast(engine: &mut Engine, call: Call) -> Fold {
    let (model, [value]) = (&mut engine.model, call.operands());
    if call.ty == Type::STRING {
        if let Some(record) = value.as_record() {
            return Ok(Some(Term::string(model.records[record].name)));
        }
        let is_spelled = model.has(Switch::BitsCastToString) || model.type_of(value) == Type::INT;
        if let Some(number) = model.number(value).filter(|_| is_spelled) {
            return model.string(&number.to_string()).map(Some);
        }
    }
    match (value.as_text(), model.types.classes(call.ty)) {
        (Some(name), Some(_)) => cast_name(engine, call, name),
        _ => model.convert(value, call.ty),
    }
}

pub(super) fn is_a(engine: &mut Engine, call: Call) -> Fold {
    let (model, [value, witness]) = (&engine.model, call.operands());
    known!((true, Some(wanted)) = (value != Term::UNSET, model.element_of(witness)));
    let ty = model.type_of(value);
    if model.converts(ty, wanted) {
        return Ok(Some(Term::truth(true)));
    }
    let is_impatient = value.is_concrete() || !model.has(Switch::PatientIsA);
    let is_decided = model.types.classes(wanted).is_none()
        || value.as_record().is_some()
        || is_impatient && !model.converts(wanted, ty);
    Ok(is_decided.then(|| Term::truth(false)))
}

pub(super) fn exists(engine: &mut Engine, call: Call) -> Fold {
    let (model, [name, witness]) = (&engine.model, call.operands());
    known!((Some(name), Some(wanted)) = (name.as_text(), model.element_of(witness)));
    Ok(match look_up(engine, name, call.within) {
        Some(record) => Some(Term::truth(model.is_a(model.records[record].ty, wanted))),
        None => call.within.is_final().then(|| Term::truth(false)),
    })
}

/// Inside a record it waits for the record's end, to see as many others as it can.
pub(super) fn instances(engine: &mut Engine, call: Call) -> Fold {
    known!(false = call.within == Within::Draft);
    known!(Some(pattern) = call.operands[0].as_text());
    known!(Some(wanted) = engine.model.types.element(call.ty));
    let regex = engine.regex(pattern)?;
    engine.spend(engine.model.records.len())?;
    let model = &engine.model;
    let name = |record: RecordId| &model.texts[model.records[record].name];
    let is_wanted = |&record: &RecordId| {
        let data = &model.records[record];
        model.is_a(data.ty, wanted)
            && model.record_named(data.name) == Some(record)
            && regex.is_match(name(record))
    };
    let mut records: Vec<RecordId> = model.records.ids().filter(is_wanted).collect();
    records.sort_by(|&left, &right| natural_order(name(left).as_bytes(), name(right).as_bytes()));
    let items: TermList = records.into_iter().map(Term::record).collect();
    engine.model.make(Form::List, call.ty, &items).map(Some)
}

fn cast_name(engine: &mut Engine, call: Call, name: Text) -> Fold {
    let site = call.operands.get(1).map(|site| site.as_count());
    let failure = match look_up(engine, name, call.within) {
        Some(record) if engine.model.is_a(engine.model.records[record].ty, call.ty) => {
            if let Some(site) = site.filter(|_| !engine.is_describing) {
                engine.cast_targets.push((site, record));
            }
            return Ok(Some(Term::record(record)));
        }
        Some(_) => {
            let (name, wanted) = (&engine.model.texts[name], engine.model.type_name(call.ty));
            Failure::new(format!("`{name}` is not a `{wanted}`"))
        }
        None if call.within.is_final() && !engine.is_describing => no_record(engine, name),
        None => return Ok(None),
    };
    Err(match site.and_then(|site| engine.cast_sites.get(site)) {
        Some(&span) => failure.related(span, "the name is built here"),
        None => failure,
    })
}

/// A record finds itself only when it is finished.
fn look_up(engine: &Engine, name: Text, within: Within) -> Option<RecordId> {
    let model = &engine.model;
    match within {
        Within::Nothing if !model.has(Switch::EagerRecordLookup) && !engine.is_describing => None,
        Within::Final(Some(own)) if model.records[own].name == name => Some(own),
        _ => model.record_named(name),
    }
}

#[cold]
fn no_record(engine: &mut Engine, name: Text) -> Failure {
    let known = if engine.wants_hints() { engine.model.records.rows() } else { &[] };
    let texts = &engine.model.texts;
    let failure = Failure::new(format!("no record is named `{:.200}`", &texts[name]))
        .suggest(&texts[name], known.iter().map(|record| &texts[record.name]));
    engine.model.work += known.len();
    failure
}

/// Byte order, except that of two runs of digits at the same place the longer is greater.
fn natural_order(left: &[u8], right: &[u8]) -> Ordering {
    let same = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let digits = |name: &[u8]| name[same..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let continues_number = same > 0 && left[same - 1].is_ascii_digit();
    let by_length = match (digits(left), digits(right)) {
        (0, _) | (_, 0) if !continues_number => Ordering::Equal,
        (left, right) => left.cmp(&right),
    };
    by_length.then_with(|| left.cmp(right))
}
