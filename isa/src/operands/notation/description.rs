//! Reads the text of a notation, with no knowledge of any operand.

use super::number::{Digits, Style};
use crate::error::excerpt;
use crate::syntax::{Base, Cursor};

/// A field has 64 bits, and no operand is written in more ways or at more length than this.
const FIELD_WIDTH: u8 = 64;
const LENGTH_LIMIT: usize = 4096;

/// One alternative.
pub(super) type Description = Vec<Item>;

pub(super) enum Item {
    Text(String),
    Part(Part),
    /// LLVM's assembler does not read what its disassembler prints here.
    OnlyPrinted,
}

/// What stands between a pair of braces.
#[derive(Default)]
pub(super) struct Part {
    /// Which entry of the operand's `MIOperandInfo` it is.
    pub(super) index: Option<usize>,
    /// Each has its lowest bit and its length. The most significant comes first.
    pub(super) ranges: Vec<(u8, u8)>,
    pub(super) format: Format,
}

#[derive(Default)]
pub(super) enum Format {
    /// That of the part's own record, or else a plain number.
    #[default]
    Own,
    Number(Style),
    Registers(String),
    Words(Vec<String>),
    Fixed(u64),
    /// The bits may be anything, and are written as nothing.
    Ignored,
}

pub(super) fn parse(notation: &str) -> Result<Vec<Description>, String> {
    if notation.len() > LENGTH_LIMIT {
        return Err(format!("a notation has at most {LENGTH_LIMIT} bytes"));
    }
    notation.split(" | ").map(alternative).collect()
}

fn alternative(mut text: &str) -> Result<Description, String> {
    let mut items = Vec::new();
    loop {
        let (before, rest) = text.split_once('{').unzip();
        let before = before.unwrap_or(text);
        items.extend((!before.is_empty()).then(|| Item::Text(before.to_owned())));
        let Some(rest) = rest else { return Ok(items) };
        let inside;
        (inside, text) = rest.split_once('}').ok_or("a `{` is never closed")?;
        items.push(if inside == "printed" { Item::OnlyPrinted } else { Item::Part(part(inside)?) });
    }
}

fn part(text: &str) -> Result<Part, String> {
    let mut part = Part::default();
    for word in text.split_whitespace() {
        part.read(word).ok_or_else(|| {
            format!("`{}` has no meaning in `{{{}}}`", excerpt(word), excerpt(text))
        })?;
    }
    Ok(part)
}

impl Part {
    fn read(&mut self, word: &str) -> Option<()> {
        let mut style =
            if let Format::Number(style) = self.format { style } else { Style::default() };
        let (first, rest) = word.split_at_checked(1)?;
        match word {
            _ if word.contains('/') => {
                return self.set(Format::Words(word.split('/').map(str::to_owned).collect()));
            }
            _ if first == "#" => return rest.parse().ok().map(|index| self.index = Some(index)),
            _ if first == "=" => return self.set(Format::Fixed(integer(rest)? as u64)),
            _ if word.starts_with(|it: char| it.is_ascii_digit()) => return self.read_ranges(word),
            _ if first == "*" => style.scale = integer(rest).filter(|&it| it != 0)?,
            _ if first == "+" || first == "-" => style.offset = integer(word)?,
            "ignored" => return self.set(Format::Ignored),
            "unsigned" => style.is_signed = false,
            "signed" => style.is_signed = true,
            "wraps" => style.wraps = true,
            "sign" => style.digits = Digits::WithSign,
            "hex" => style.digits = Digits::Hex,
            "digits" => style.digits = Digits::BareHex,
            "hex32" => style.digits = Digits::HexOfWidth(32),
            "hex64" => style.digits = Digits::HexOfWidth(64),
            _ => match reach(word) {
                Some(reach) => style.reach = Some(reach),
                None => return self.set(Format::Registers(word.to_owned())),
            },
        }
        matches!(self.format, Format::Own | Format::Number(_))
            .then(|| self.format = Format::Number(style))
    }

    fn set(&mut self, format: Format) -> Option<()> {
        matches!(self.format, Format::Own).then(|| self.format = format)
    }

    fn read_ranges(&mut self, word: &str) -> Option<()> {
        for range in word.split(',') {
            let (high, low) = range.split_once('-').unwrap_or((range, range));
            let (high, low): (u8, u8) =
                (high.parse().ok().filter(|&it| it < FIELD_WIDTH)?, low.parse().ok()?);
            self.ranges.push((low, high.checked_sub(low)? + 1));
        }
        let width: usize = self.ranges.iter().map(|it| usize::from(it.1)).sum();
        (width <= FIELD_WIDTH.into()).then_some(())
    }
}

/// `pc*4+8` gives what the address counts from, the bytes in one step of the field, and a bias.
fn reach(word: &str) -> Option<(Base, i64, i64)> {
    let mut cursor = Cursor::new(word);
    let base = match cursor.identifier() {
        "pc" => Base::Start,
        "next" => Base::End,
        "word" => Base::Aligned(2),
        "page" => Base::Aligned(12),
        "region" => Base::Aligned(28),
        "address" => Base::Zero,
        _ => return None,
    };
    let scale = if cursor.eat(b'*') { integer(cursor.identifier())? } else { 1 };
    Some((base, scale, if cursor.at_end() { 0 } else { integer(cursor.rest())? }))
}

fn integer(text: &str) -> Option<i64> {
    let mut cursor = Cursor::new(text);
    cursor.term().ok().filter(|it| cursor.at_end() && it.unsigned_abs() <= u32::MAX.into())
}
