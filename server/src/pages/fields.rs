//! A record's fields: their values with links, the names of their bits, and their histories.

use askama::Template;
use tdgrok_store::{BitRun, FieldView, SymbolKind};
use tdgrok_tablegen::{Bit, Records, TokenClass};

use super::symbol::SymbolParams;
use super::{bits, format};
use crate::links::{Links, View};
use crate::markup::Markup;

/// Turns values into markup in which the names of a target's records and classes are links.
#[derive(Clone, Copy)]
pub(crate) struct Values<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) records: &'a Records,
    pub(crate) target: &'a str,
}

#[derive(Template)]
#[template(path = "field.html")]
pub(crate) struct FieldRow<'a> {
    links: Links<'a>,
    values: Values<'a>,
    field: &'a FieldView,
    /// The value as it reads best: bits as a number or as runs, anonymous records by their class.
    summary: Markup,
    /// Whether llvm-tblgen spells it otherwise.
    is_summarized: bool,
    /// For bits that several lines set, each run with its value.
    runs: Vec<(&'a BitRun, String)>,
}

impl Values<'_> {
    pub(crate) fn linked(&self, value: &str) -> Markup {
        let mut html = Markup::default();
        let mut done = 0;
        for (token, range) in tdgrok_tablegen::tokens(value) {
            let (name, after) = (&value[range.clone()], &value[range.end..]);
            let url = match token {
                TokenClass::Identifier if after.starts_with('<') => {
                    self.records.class(name).map(|_| self.class_url(name))
                }
                // With a brace after it, a name is a field whose bit is taken.
                TokenClass::Identifier if !after.starts_with('{') => {
                    self.records.get(name).map(|_| self.links.record(name, self.target))
                }
                _ => None,
            };
            if let Some(url) = url {
                html.text(&value[done..range.start]).link(&url, name);
                done = range.end;
            }
        }
        html.text(&value[done..]);
        html
    }

    /// The page of this target's class of that name: other targets may have their own.
    pub(crate) fn class_url(&self, name: &str) -> String {
        let path = self.records.class(name).map(|class| self.records.place(class.span()).path);
        let params = SymbolParams::of_kind(SymbolKind::Class);
        self.links.to(View::Symbol(name, &SymbolParams { path: path.map(str::to_owned), ..params }))
    }
}

impl<'a> FieldRow<'a> {
    pub(crate) fn new(values: Values<'a>, record: &str, field: &'a FieldView) -> FieldRow<'a> {
        let value = values.records.get(record).and_then(|record| record.value(&field.name));
        let bits = value.and_then(|value| value.as_bits()).unwrap_or_default();
        let text = match spell(&bits) {
            Some(text) => text,
            None => field.readable.as_ref().unwrap_or(&field.value).clone(),
        };
        let runs = field
            .bits
            .iter()
            .filter(|_| field.bits.len() > 1)
            .map(|run| (run, bits.get(run.low..=run.high).and_then(spell).unwrap_or_default()));
        FieldRow {
            links: values.links,
            values,
            field,
            summary: values.linked(&text),
            is_summarized: text != field.value,
            runs: runs.collect(),
        }
    }

    /// In a packed number such as `TSFlags`, the named runs that are not zero.
    fn raised_flags(&self) -> Vec<String> {
        let is_number = |value: &str| value.starts_with(|first: char| first.is_ascii_digit());
        if !self.runs.iter().all(|(_, value)| is_number(value)) {
            return Vec::new();
        }
        let raised = self.runs.iter().filter(|(_, value)| value != "0");
        let flag = |(run, value): &(&BitRun, String)| match run.name.as_deref()? {
            name if run.high == run.low => Some(name.to_owned()),
            name => Some(format!("{name}={value}")),
        };
        raised.filter_map(flag).collect()
    }

    fn has_story(&self) -> bool {
        self.field.history.len() > 1 || self.field.history.iter().any(|it| !it.passed.is_empty())
    }

    fn span(run: &BitRun) -> String {
        bits::span(run.high as u32, run.low as u32)
    }
}

/// Bits, lowest first, as a number if all are known, else as TableGen would write their runs:
/// `{ imm{13-0}, 0b0001, ? }`. `None` for no bits, or for bits that hold an expression.
fn spell(bits: &[Bit<'_>]) -> Option<String> {
    let is_known = |bit: &Bit<'_>| matches!(bit, Bit::Zero | Bit::One);
    let digit = |bit: &Bit<'_>| u8::from(matches!(bit, Bit::One));
    if (1..=128).contains(&bits.len()) && bits.iter().all(is_known) {
        let number = bits.iter().rev().fold(0_u128, |it, bit| it << 1 | u128::from(digit(bit)));
        return Some(if number < 10 { number.to_string() } else { format!("{number:#x}") });
    }
    let runs = bits.chunk_by(|low, high| match (low, high) {
        (Bit::Field { name, index }, Bit::Field { name: next, index: next_index }) => {
            name == next && index + 1 == *next_index
        }
        (Bit::Unset, Bit::Unset) => true,
        _ => is_known(low) && is_known(high),
    });
    let spelled = runs.rev().map(|run| match run[0] {
        Bit::Zero | Bit::One => Some(format!(
            "0b{}",
            run.iter().rev().map(|it| digit(it).to_string()).collect::<String>()
        )),
        Bit::Field { name, index } => {
            Some(format!("{name}{{{}}}", bits::span(index + run.len() as u32 - 1, index)))
        }
        Bit::Unset if run.len() == 1 || run.len() == bits.len() => Some("?".to_owned()),
        Bit::Unset => Some(format!("?×{}", run.len())),
        Bit::Other => None,
    });
    match spelled.collect::<Option<Vec<_>>>()?.as_slice() {
        [] => None,
        [only] => Some(only.clone()),
        several => Some(format!("{{ {} }}", several.join(", "))),
    }
}
