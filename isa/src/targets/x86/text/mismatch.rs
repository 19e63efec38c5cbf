//! Says why no form of a mnemonic takes a statement's arguments.

use super::argument::{Argument, Mark};
use super::form::{Form, Item};
use super::language::Language;
use super::spellings;
use super::statement::Statement;
use crate::syntax::Miss;
use crate::targets::x86::records::{AddressShape, Class, ImmediateRange};
use crate::targets::x86::registers::{Bank, Register, RegisterSet};

/// A message offers this many things that an operand could be.
const MOST_OFFERS: usize = 4;

/// Gives `None` if the mnemonic has no form at all.
pub(super) fn explain(language: &Language, statement: &Statement, forms: &[&Form]) -> Option<Miss> {
    let is_available = |form: &&Form| language.machine.meets(form.requirement);
    let available: Vec<&Form> = forms.iter().copied().filter(is_available).collect();
    let (first, mnemonic) = (forms.first()?, statement.mnemonic.to_string());
    if available.is_empty() {
        let (instruction, requirement) = (first.blank.instruction, first.requirement);
        return Some(Miss::UnavailableAlias { instruction, mnemonic, requirement });
    }

    let operands: Vec<&Argument> =
        statement.arguments.iter().filter(|it| !it.is_decoration()).collect();
    let misfits = |form: &Form| -> Vec<usize> {
        let fits = plain_items(form).zip(&operands).map(|(item, it)| item.takes(it, language.mode));
        fits.enumerate().filter(|(_, fits)| !fits).map(|(position, _)| position).collect()
    };
    let alike =
        available.iter().copied().filter(|form| plain_items(form).count() == operands.len());
    // An operand of the right sort but the wrong size is nearer than one of another sort.
    let distance = |form: &Form| {
        let strangers =
            plain_items(form).zip(&operands).filter(|(item, it)| !is_same_sort(item, it));
        (misfits(form).len(), strangers.count())
    };
    let Some(nearest) = alike.clone().min_by_key(|form| distance(form)) else {
        let mut counts: Vec<usize> =
            available.iter().map(|form| plain_items(form).count()).collect();
        counts.sort_unstable();
        let counts = distinct(counts.iter().map(usize::to_string));
        let plural = if counts == ["1"] { "" } else { "s" };
        let reason = format!(
            "`{mnemonic}` takes {} operand{plural}, not {}",
            one_of(&counts),
            operands.len()
        );
        return Some(Miss::Invalid { instruction: Some(available[0].blank.instruction), reason });
    };
    let wrong = misfits(nearest);
    let peers = alike.filter(|form| misfits(form) == wrong);
    let reason = match wrong.first() {
        Some(&position) => {
            let items = peers.filter_map(|form| plain_items(form).nth(position));
            let offers = distinct(items.map(|item| expectation(language, item)));
            format!(
                "operand {} of `{mnemonic}` must be {}",
                position + 1,
                one_of(&offers[..offers.len().min(MOST_OFFERS)])
            )
        }
        None => {
            let offers = distinct(peers.map(|form| decorations(language, form)));
            format!("with these operands `{mnemonic}` takes {}", one_of(&offers))
        }
    };
    Some(Miss::Invalid { instruction: Some(nearest.blank.instruction), reason })
}

/// `a, b or c`
pub(super) fn one_of(choices: &[String]) -> String {
    match choices.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => String::new(),
    }
}

pub(super) fn sized(bits: u16) -> String {
    format!("`{} ptr`", spellings::size_name(bits).unwrap_or_default())
}

fn plain_items(form: &Form) -> impl Iterator<Item = &Item> {
    form.items.iter().filter(|item| !item.is_decoration())
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut distinct = Vec::new();
    for text in texts {
        if !distinct.contains(&text) {
            distinct.push(text);
        }
    }
    distinct
}

fn is_same_sort(item: &Item, argument: &Argument) -> bool {
    match (item, argument) {
        (Item::Operand { class, .. }, Argument::Register(_)) => class.registers().is_some(),
        (Item::Operand { class, .. }, Argument::Immediate(_)) => {
            matches!(class, Class::Immediate(_)) || class.is_target()
        }
        (Item::Operand { class, .. }, Argument::Memory(_)) => {
            matches!(class, Class::Address { .. })
        }
        _ => false,
    }
}

fn decorations(language: &Language, form: &Form) -> String {
    let items = form.items.iter().filter(|item| item.is_decoration());
    let names: Vec<String> = items.map(|item| expectation(language, item)).collect();
    if names.is_empty() { "nothing more".to_owned() } else { names.join(" with ") }
}

fn expectation(language: &Language, item: &Item) -> String {
    match item {
        Item::Mask => "a mask".to_owned(),
        Item::Mark(Mark::Star) => "`*`".to_owned(),
        Item::Mark(Mark::Zeroing) => "`{z}`".to_owned(),
        Item::Mark(Mark::Sae) => "`{sae}`".to_owned(),
        Item::Mark(Mark::Broadcast(count)) => format!("`{{1to{count}}}`"),
        Item::Register(register) => name(language, *register),
        Item::Operand { class, .. } => match *class {
            Class::Register(set) | Class::Pair(set) => registers(language, set),
            Class::OrWider(set) => registers(language, set) + " or a wider one",
            Class::Immediate(range) => immediate(range),
            Class::Address { bits, shape } => address(language, bits, shape),
            Class::Unknown => "of a kind that tdgrok does not know".to_owned(),
        },
    }
}

fn name(language: &Language, register: Register) -> String {
    format!("`{}{}`", if language.is_intel { "" } else { "%" }, language.names.name(register))
}

fn registers(language: &Language, set: RegisterSet) -> String {
    let kind = match set.bank {
        Bank::Byte => "an 8-bit",
        Bank::Word => "a 16-bit",
        Bank::Dword => "a 32-bit",
        Bank::Qword => "a 64-bit",
        Bank::Mmx => "an MMX",
        Bank::Xmm => "an XMM",
        Bank::Ymm => "a YMM",
        Bank::Zmm => "a ZMM",
        Bank::Mask => "a mask",
        Bank::Tile => "a tile",
        Bank::Bound => "a bound",
        Bank::Stack => "an x87",
        Bank::Segment => "a segment",
        Bank::Control => "a control",
        _ => "a debug",
    };
    match set.iter().last().filter(|last| last.bank.is_vector() && last.number < 16) {
        Some(last) => format!("{kind} register up to {}", name(language, last)),
        None => format!("{kind} register"),
    }
}

fn immediate(range: ImmediateRange) -> String {
    let (least, most) = match range {
        ImmediateRange::Any => return "an immediate".to_owned(),
        ImmediateRange::Rounding => return "a rounding such as `{rn-sae}`".to_owned(),
        ImmediateRange::Nibble => (0i128, 15i128),
        ImmediateRange::Byte => (-128, 255),
        ImmediateRange::Extended { stored, .. } => (-1 << (stored - 1), (1 << (stored - 1)) - 1),
    };
    format!("an immediate in the range [{least}, {most}]")
}

fn address(language: &Language, bits: u16, shape: AddressShape) -> String {
    let what = match shape {
        AddressShape::Target { .. } if language.is_intel => {
            return "a label, since llvm-mc takes a distance only in AT&T syntax".to_owned();
        }
        AddressShape::Target { .. } => return "a distance".to_owned(),
        AddressShape::Any | AddressShape::Offset(_) => "an address".to_owned(),
        AddressShape::Sib => "an address that does not count from the next instruction".to_owned(),
        AddressShape::Vector(set) => {
            format!("an address whose index is {}", registers(language, set))
        }
        AddressShape::Width(bits) => format!("a {bits}-bit address"),
        AddressShape::Source => "the address in the source index".to_owned(),
        AddressShape::Destination => "the address in es and the destination index".to_owned(),
    };
    if language.is_intel && bits > 0 { format!("{what} with {}", sized(bits)) } else { what }
}
