//! A record's fields: their values with links, the names of their bits, and their histories.

use askama::Template;
use tdgrok_store::{BitRun, CopyView, FieldView, HopView, SymbolKind};
use tdgrok_tablegen::{Bit, Records, TokenClass};

use super::bit_grid;
use crate::addresses::{Links, SymbolParams, View};
use crate::error::Result;
use crate::format;
use crate::markup::Markup;

/// Turns values into markup in which the names of a target's records and classes are links.
#[derive(Clone, Copy)]
pub(crate) struct ValueLinker<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) records: &'a Records,
    pub(crate) target: &'a str,
}

#[derive(Template)]
#[template(path = "parts/field.html")]
pub(crate) struct FieldRow<'a> {
    links: Links<'a>,
    values: ValueLinker<'a>,
    field: &'a FieldView,
    /// The value as it reads best: bits as a number or as runs, anonymous records by their class.
    summary: Markup,
    /// If so, llvm-tblgen's spelling is shown as well.
    is_summarized: bool,
    /// Where several lines set the bits, this has each run of them with its value.
    runs: Vec<(&'a BitRun, String)>,
    /// For each assignment, how its value was handed down.
    passed: Vec<Option<Markup>>,
    /// Where the value was copied from, if it was.
    copied: Option<Markup>,
}

/// The fields of other records that a value came through, down to the line that wrote it.
#[derive(Template)]
#[template(path = "parts/copies.html")]
pub(crate) struct Copies<'a> {
    links: Links<'a>,
    values: ValueLinker<'a>,
    /// Each comes with the arguments that handed its value down.
    copies: Vec<(&'a CopyView, Option<Markup>)>,
}

/// The arguments that handed a value down to an assignment.
#[derive(Template)]
#[template(path = "parts/passed.html")]
pub(crate) struct PassedArguments<'a> {
    links: Links<'a>,
    values: ValueLinker<'a>,
    /// They lead outward from the assignment, so the last is `start`.
    hops: &'a [HopView],
    start: &'a HopView,
}

impl ValueLinker<'_> {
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

    /// Shortens a value: bits become a number or runs, and long text is cut off.
    pub(crate) fn brief(&self, value: &str) -> Markup {
        self.linked(&abridged(value))
    }

    /// The link names the class's file, since other targets may have a class of the same name.
    pub(crate) fn class_url(&self, name: &str) -> String {
        let path = self.records.class(name).map(|class| self.records.place(class.span()).path);
        let params = SymbolParams::of_kind(SymbolKind::Class);
        self.links.to(View::Symbol(name, &SymbolParams { path: path.map(str::to_owned), ..params }))
    }
}

impl<'a> FieldRow<'a> {
    pub(crate) fn new(
        values: ValueLinker<'a>,
        field: &'a FieldView,
        passed: Vec<Option<Markup>>,
        copied: Option<Markup>,
    ) -> FieldRow<'a> {
        let bits = parse_bits(&field.value);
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
            passed,
            copied,
        }
    }

    /// Lists the named runs that are not zero in a packed number such as `TSFlags`.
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
        self.field.history.len() > 1
            || self.passed.iter().any(Option::is_some)
            || self.copied.is_some()
    }

    /// Names what was assigned to a run, unless its value says that already.
    fn run_name<'r>(run: &'r BitRun, value: &str) -> Option<&'r str> {
        run.name.as_deref().filter(|&name| value.split('{').next() != Some(name))
    }

    fn span(run: &BitRun) -> String {
        bit_grid::span(run.high as u32, run.low as u32)
    }
}

impl Copies<'_> {
    /// Gives `None` if there are no copies.
    pub(crate) fn draw(values: ValueLinker<'_>, copies: &[CopyView]) -> Result<Option<Markup>> {
        let with_hops = |copy| Ok((copy, PassedArguments::draw(values, Self::hops(copy))?));
        let copies: Vec<_> = copies.iter().map(with_hops).collect::<Result<_>>()?;
        let drawn = (!copies.is_empty()).then_some(Copies { links: values.links, values, copies });
        Ok(drawn.as_ref().map(Markup::of).transpose()?)
    }

    /// Draws only the first step, as a link to that field's own history. The address and the name
    /// of its record go in as they are given.
    pub(crate) fn first_step(url: &Markup, record: &Markup, field: &str) -> Markup {
        let mut markup = Markup::default();
        markup
            .tag("<li class=\"copied\">copied from <a href=\"")
            .append(url)
            .tag("#field-")
            .text(field);
        markup.tag("\"><code>").append(record).tag(".").text(field).tag("</code></a></li>");
        markup
    }

    fn hops(copy: &CopyView) -> &[HopView] {
        &copy.assignment.passed
    }
}

impl PassedArguments<'_> {
    /// Gives `None` if there are no hops.
    pub(crate) fn draw(values: ValueLinker<'_>, hops: &[HopView]) -> Result<Option<Markup>> {
        let passed =
            hops.last().map(|start| PassedArguments { links: values.links, values, hops, start });
        Ok(passed.as_ref().map(Markup::of).transpose()?)
    }

    /// The hops after a value's start, each labelled by its line, and by its file if that is new.
    fn way_in(&self) -> Vec<(&HopView, String)> {
        let hops = self.hops.windows(2).rev().map(|pair| {
            let (place, before) = (&pair[0].place, &pair[1].place);
            let file = if place.path == before.path { "" } else { format::file_name(&place.path) };
            (&pair[0], format!("{file}:{}", place.line))
        });
        hops.collect()
    }
}

/// An assignment's value is shown as it is written, and so without links: a name in it may be a
/// field or an argument, though some record has that name too.
fn abridged(value: &str) -> String {
    format::shortened(spell(&parse_bits(value)).as_deref().unwrap_or(value))
}

/// Reads a value such as `{ r{1}, 0, ? }`, lowest bit first. Any other value has no bits.
fn parse_bits(value: &str) -> Vec<Bit<'_>> {
    let Some(list) = value.strip_prefix("{ ").and_then(|rest| rest.strip_suffix(" }")) else {
        return Vec::new();
    };
    list.rsplit(", ").map(parse_bit).collect::<Option<_>>().unwrap_or_default()
}

fn parse_bit(text: &str) -> Option<Bit<'_>> {
    let (name, index) = match text {
        "0" => return Some(Bit::Zero),
        "1" => return Some(Bit::One),
        "?" => return Some(Bit::Unset),
        _ => text.strip_suffix('}').and_then(|it| it.split_once('{')).unwrap_or((text, "0")),
    };
    let is_name = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    Some(Bit::Field { name, index: index.parse().ok().filter(|_| is_name)? })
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
            Some(format!("{name}{{{}}}", bit_grid::span(index + run.len() as u32 - 1, index)))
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

#[cfg(test)]
mod tests {
    use super::{parse_bits, spell};

    #[test]
    fn spells_bits_as_a_number_or_as_runs() {
        for (value, expected) in [
            ("{ 1, 0, 0, 0, 0, 1, 0, 0, 1, 1 }", Some("0x213")),
            ("{ 0, 1, 1 }", Some("3")),
            (
                "{ r{2}, r{1}, r{0}, r{4}, 0, 1, ?, ?, b }",
                Some("{ r{2-0}, r{4}, 0b01, ?×2, b{0} }"),
            ),
            ("{ ?, ? }", Some("?")),
            ("{ !if(a, 1, 0), 1 }", None),
            ("[1, 0]", None),
        ] {
            assert_eq!(spell(&parse_bits(value)).as_deref(), expected);
        }
    }
}
