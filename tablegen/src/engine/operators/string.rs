//! The operators on strings. Positions and lengths count bytes.

use super::call::{Call, Fold, known};
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::engine::Engine;
use crate::limits;
use crate::model::{Form, Model, Style, Term, Text, Type};

pub(super) fn concat(engine: &mut Engine, call: Call) -> Fold {
    let (model, [left, right]) = (&mut engine.model, call.operands());
    known!((Some(first), Some(second)) = (left.as_text(), right.as_text()));
    let text = match (model.texts.length(first), model.texts.length(second)) {
        (0, _) => second,
        (_, 0) => first,
        (length, more) => {
            limits::STRING.check(length + more)?;
            model.work += (length + more) / 32;
            model.texts.concat(first, second)
        }
    };
    quoted(model, text, left.is_code() || right.is_code())
}

pub(super) fn interleave(engine: &mut Engine, call: Call) -> Fold {
    let (model, [list, separator]) = (&mut engine.model, call.operands());
    known!((Some(items), Some(separator)) = (model.terms.list(list), separator.as_text()));
    let holds_strings = model.element_of(list) == Some(Type::STRING);
    let mut joined = String::new();
    for (index, &item) in items.iter().enumerate() {
        if index > 0 {
            joined.push_str(&model.texts[separator]);
        }
        match (item.as_text(), model.number(item)) {
            (Some(text), _) if holds_strings => joined.push_str(&model.texts[text]),
            (_, Some(number)) if !holds_strings => joined.push_str(&number.to_string()),
            _ => return Ok(None),
        }
        limits::STRING.check(joined.len())?;
    }
    // The first item's brackets do not count.
    let is_code = items.iter().skip(1).any(|item| item.is_code());
    let text = model.string(&joined)?.as_name();
    quoted(model, text, is_code)
}

pub(super) fn recase(engine: &mut Engine, call: Call, recase: fn(&str) -> String) -> Fold {
    known!(Some(text) = call.operands[0].as_text());
    engine.model.string(&recase(&engine.model.texts[text])).map(Some)
}

pub(super) fn repr(engine: &mut Engine, call: Call) -> Fold {
    let (model, [value]) = (&mut engine.model, call.operands());
    known!(true = value.is_concrete());
    let mut text = String::new();
    match value.as_record() {
        Some(record) => model.spell_record(&mut text, record),
        None => model.spell_into(&mut text, value, Style::Exact),
    }
    model.string(&text).map(Some)
}

/// Replaces a piece of a string, or the whole of a record or a variable.
pub(super) fn subst(engine: &mut Engine, call: Call) -> Fold {
    let (model, operands @ [target, replacement, value]) = (&mut engine.model, call.operands());
    if operands.iter().all(|term| term.as_record().is_some())
        || operands.iter().all(|&term| model.terms.form(term) == Some(Form::Variable))
    {
        return Ok(Some(if value == target { replacement } else { value }));
    }
    known!([Some(target), Some(replacement), Some(value)] = operands.map(Term::as_text));
    let [target, replacement, value] = [target, replacement, value].map(|text| &model.texts[text]);
    if target.is_empty() {
        fail!("`!subst` cannot replace the empty string");
    }
    let (mut replaced, mut done) = (String::new(), 0);
    for start in starts_of(target, value) {
        replaced.extend([&value[done..start], replacement]);
        done = start + target.len();
        limits::STRING.check(replaced.len())?;
    }
    model.work += value.len() / 32;
    if done == 0 {
        return Ok(Some(Term::string(operands[2].as_name())));
    }
    replaced.push_str(&value[done..]);
    model.string(&replaced).map(Some)
}

/// Where `target` starts in `value`, without overlaps. Most values are names, and for those a
/// searcher takes longer to build than to use.
fn starts_of(target: &str, value: &str) -> impl Iterator<Item = usize> {
    const SHORT: usize = 128;
    let mut done = 0;
    std::iter::from_fn(move || {
        let (rest, target) = (&value.as_bytes()[done..], target.as_bytes());
        let start = done
            + match rest.len() {
                0..SHORT => {
                    rest.windows(target.len()).position(|it| it[0] == target[0] && it == target)?
                }
                _ => memchr::memmem::find(rest, target)?,
            };
        done = start + target.len();
        Some(start)
    })
}

pub(super) fn substr(engine: &mut Engine, call: Call) -> Fold {
    let (model, [value, start, length]) = (&mut engine.model, call.operands());
    known!(Some(text) = value.as_text());
    known!((Some(start), Some(length)) = (model.terms.int(start), model.terms.int(length)));
    let rest = bytes_from(&model.texts[text], start, call)?;
    let Ok(length) = usize::try_from(length) else { fail!("`!substr` has a negative length") };
    let piece = String::from_utf8_lossy(&rest[..length.min(rest.len())]).into_owned();
    let text = model.string(&piece)?.as_name();
    quoted(model, text, value.is_code())
}

pub(super) fn find(engine: &mut Engine, call: Call) -> Fold {
    let (model, [value, target, start]) = (&mut engine.model, call.operands());
    known!((Some(text), Some(target)) = (value.as_text(), target.as_text()));
    known!(Some(start) = model.terms.int(start));
    let rest = bytes_from(&model.texts[text], start, call)?;
    let found = memchr::memmem::find(rest, model.texts[target].as_bytes());
    model.work += rest.len() / 256;
    model.int(found.map_or(-1, |offset| start + offset as i64)).map(Some)
}

pub(super) fn matches(engine: &mut Engine, call: Call) -> Fold {
    known!([Some(text), Some(pattern)] = call.operands().map(Term::as_text));
    let regex = engine.regex(pattern)?;
    engine.model.work += engine.model.texts.length(text) / 8;
    Ok(Some(Term::bit(regex.is_match(&engine.model.texts[text]))))
}

/// A string, in code brackets if `is_code` and the dialect keeps them.
fn quoted(model: &Model, text: Text, is_code: bool) -> Fold {
    let is_code = is_code && model.has(Switch::CodeIsString);
    Ok(Some(if is_code { Term::code(text) } else { Term::string(text) }))
}

fn bytes_from<'a>(text: &'a str, start: i64, call: Call) -> Result<&'a [u8]> {
    let (name, length) = (call.operator.name(), text.len());
    match usize::try_from(start).ok().and_then(|start| text.as_bytes().get(start..)) {
        Some(rest) => Ok(rest),
        None => fail!("`!{name}` starts at {start}, outside a string of {length} bytes"),
    }
}
