//! Text to a record and its operands.
//!
//! A mnemonic has several forms, shortest encoding first. The first one that reads the whole
//! line and passes the rules wins. Nothing is spent on messages until all of them have failed.

mod attempt;
mod form;
mod mismatch;
mod mnemonics;
mod reader;
mod written;

use self::attempt::attempt;
pub(super) use self::mnemonics::Mnemonics;
use self::reader::{Reader, Stop};
use super::tables::Tables;
use super::vocabulary::split_suffix;
use crate::syntax::{Cursor, Encoded, Miss, Refusal, lower_case};

/// Explaining a refusal reads the line again with every form of every GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reasons {
    Wanted,
    Unwanted,
}

pub(super) fn assemble(
    text: &str,
    mnemonics: &Mnemonics,
    tables: &Tables,
    reasons: Reasons,
) -> Result<Encoded, Refusal> {
    let mut cursor = Cursor::new(text);
    let excerpt = cursor;
    let spelled = lower_case(cursor.word());
    let (name, suffix) = split_suffix(&spelled);
    let Some(mnemonic) = mnemonics.find(name) else {
        return Err(Miss::UnknownMnemonic(excerpt.excerpt().to_ascii_lowercase()).into());
    };
    let mut reader = Reader::new(cursor, tables);
    let first_dwords = reader.first_dwords();
    let forms = mnemonics.available_forms(mnemonic, tables);
    let mut chosen = None;
    for form in
        forms.iter().filter(|form| form.answers_to(suffix) && form.may_start_with(first_dwords))
    {
        // Once an encoding has read the line, a longer one is no way around a rule.
        if chosen.is_some_and(|variant| variant != form.variant) {
            break;
        }
        match attempt(form, &mut reader, tables) {
            Ok(encoded) => return Ok(encoded),
            Err(Stop::Rule(_)) => chosen = Some(form.variant),
            Err(_) => {}
        }
    }
    if reasons == Reasons::Unwanted {
        return Err(Refusal::default());
    }
    let unavailable = || mnemonics.unavailable_forms(mnemonic, tables);
    Err(mismatch::refusal(forms, unavailable, (name, suffix), &mut reader, tables))
}
