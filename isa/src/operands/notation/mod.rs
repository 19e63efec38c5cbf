//! A line of text that says how an operand is written, such as `{15-0 signed}({20-16 GPR})`.
//!
//! The targets' tables and `tdgrok.toml` share it, and docs/backends.md describes it. A notation
//! has one or more alternatives. Each leaves the bits that it does not mention at 0, so the first
//! that can stand for a field prints it, and the one that reads furthest parses it.

mod description;
mod number;

use std::sync::Arc;

use self::description::{Description, Format, Item, Part};
use self::number::{Listed, Number, Words};
use super::{Site, Spelling, Value, spelled};
use crate::model::{Field, OperandKind, Run, low_bits};
use crate::syntax::{Cursor, Line};

struct Notation {
    alternatives: Vec<Alternative>,
    /// The lowest bit and the spelling of each part, if the parts have fields of their own.
    parts: Vec<(u8, Option<Arc<dyn Spelling>>)>,
    /// The piece whose value is the operand's, if it is the only one. Otherwise that is the field.
    only_piece: Option<Piece>,
}

#[derive(Default)]
struct Alternative {
    steps: Vec<Step>,
    /// The bits that some piece shows.
    shown: u64,
    /// The values of the other bits.
    fixed: u64,
    is_only_printed: bool,
}

enum Step {
    Text(String),
    Piece(Piece),
}

#[derive(Clone)]
struct Piece {
    bits: Field,
    spelling: Arc<dyn Spelling>,
}

/// The error says what is wrong with the notation.
pub(crate) fn spelling(notation: &str, site: Site) -> Result<Arc<dyn Spelling>, String> {
    let descriptions = description::parse(notation)?;
    let alternatives = descriptions.iter().map(|it| Alternative::new(it, site));
    let alternatives = alternatives.collect::<Result<Vec<_>, _>>()?;
    let only_piece = match &alternatives[..] {
        [only] if site.shape.part_widths == [0; _] => {
            only.pieces().next().filter(|_| only.pieces().count() == 1).cloned()
        }
        _ => None,
    };
    let part = |index| {
        let (low, _) = site.shape.part_place(index)?;
        Some((low, site.part(index).and_then(Site::spelling)))
    };
    let parts = (0..site.kind.parts.len()).map_while(part).collect();
    Ok(Arc::new(Notation { alternatives, parts, only_piece }))
}

/// The spelling that a notation describes, as a row of an operand table must give it.
pub(crate) fn written(site: Site, notation: &str) -> Option<Arc<dyn Spelling>> {
    spelling(notation, site).ok()
}

/// The classes that a notation names. The error is a fault that it has on any operand.
pub(crate) fn register_classes(notation: &str) -> Result<Vec<String>, String> {
    let class = |item| match item {
        Item::Part(Part { format: Format::Registers(name), .. }) => Some(name),
        _ => None,
    };
    Ok(description::parse(notation)?.into_iter().flatten().filter_map(class).collect())
}

/// A likely notation for an operand that has no spelling, to start from.
pub(crate) fn guess(site: Site) -> String {
    let (isa, kind) = (site.machine.isa(), site.kind);
    let class_of = |kind: &OperandKind| kind.register_class.map(|it| isa.register_class(it));
    let base = kind.parts.iter().position(|(_, part)| class_of(isa.operand_kind(*part)).is_some());
    let class = base.and_then(|index| class_of(isa.operand_kind(kind.parts[index].1)));
    let width = site.stored_bits().checked_ilog2().map_or(0, |it| it + 1);
    let numbers = class.iter().flat_map(|it| &it.members).map(|&it| isa.register(it).encoding);
    let base_low = width.saturating_sub(numbers.max().unwrap_or(0).max(1).ilog2() + 1);
    match (base.zip(class), class_of(kind)) {
        (_, Some(own)) => format!("{{{}}}", own.name),
        (Some((_, class)), _) if kind.parts.len() == 1 || base_low == 0 => {
            format!("({{{}}})", class.name)
        }
        (Some((index, _)), _) if site.shape.part_place(0).is_some() => {
            format!("{{#{} signed}}({{#{index}}})", usize::from(index == 0))
        }
        (Some((_, class)), _) => {
            format!("{{{}-0 signed}}({{{}-{base_low} {}}})", base_low - 1, width - 1, class.name)
        }
        _ if kind.operand_type == "OPERAND_PCREL" || kind.value_type == "OtherVT" => {
            "{signed *1 pc*1}".to_owned()
        }
        _ => format!("{}{{signed *1}}", isa.immediate_prefix),
    }
}

impl Alternative {
    fn new(description: &Description, site: Site) -> Result<Alternative, String> {
        let mut alternative = Alternative::default();
        for item in description {
            match item {
                Item::Text(text) => alternative.steps.push(Step::Text(text.clone())),
                Item::OnlyPrinted => alternative.is_only_printed = true,
                Item::Part(part) => alternative.add(part, site)?,
            }
        }
        Ok(alternative)
    }

    fn add(&mut self, part: &Part, site: Site) -> Result<(), String> {
        let bits = bits_of(part, site);
        let stored_bits = bits.extract(site.stored_bits().into());
        let of_part = |index| {
            site.part(index).ok_or_else(|| format!("`{}` has no part {index}", site.kind.name))
        };
        let spelling = match (&part.format, part.index) {
            (Format::Fixed(value), _) => {
                self.fixed |= inserted(&bits, *value);
                return Ok(());
            }
            (Format::Ignored, _) => {
                self.shown |= bits.mask() as u64;
                return Ok(());
            }
            (Format::Words(words), _) => match Listed::new(words) {
                Some(numbers) => spelled(numbers),
                None => spelled(Words(words.clone())),
            },
            (Format::Registers(name), _) => {
                let isa = site.machine.isa();
                let class = isa.find_register_class(name);
                let class = class.ok_or_else(|| format!("there is no register class `{name}`"))?;
                site.with_kind(&OperandKind::of_class(name, class), stored_bits).spelling()
            }
            (Format::Own, Some(index)) => {
                site.with_kind(of_part(index)?.kind, stored_bits).spelling()
            }
            (Format::Own, None) => spelled(Number::new(Default::default(), stored_bits)),
            (Format::Number(style), _) => spelled(Number::new(*style, stored_bits)),
        };
        let spelling = spelling.ok_or("one of its parts has no spelling of its own")?;
        self.shown |= bits.mask() as u64;
        self.steps.push(Step::Piece(Piece { bits, spelling }));
        Ok(())
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.steps.iter().filter_map(|it| if let Step::Piece(it) = it { Some(it) } else { None })
    }

    fn stands_for(&self, field: u64) -> bool {
        field & !self.shown == self.fixed && self.pieces().all(|it| it.decode(field).is_some())
    }

    fn print(&self, value_of: impl Fn(&Piece) -> Value, others: &[Value], line: &mut Line) {
        for step in &self.steps {
            match step {
                Step::Text(text) => _ = line.text(text),
                Step::Piece(piece) => piece.spelling.print(value_of(piece), others, line),
            }
        }
    }

    /// Gives the field, and the value of the last piece.
    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<(u64, Value)> {
        let (mut field, mut value) = (self.fixed, 0);
        for step in &self.steps {
            match step {
                Step::Text(text) => {
                    text.split(' ').try_for_each(|it| cursor.require_loosely(it))?
                }
                Step::Piece(piece) => {
                    value = piece.spelling.parse(cursor, others)?;
                    field |= piece.encode(value);
                }
            }
        }
        Some((field, value))
    }

    fn expectation(&self) -> String {
        if let [Step::Piece(only)] = &self.steps[..] {
            return only.spelling.expectation();
        }
        let mut names = 'a'..='z';
        let mut meanings = Vec::new();
        let step = |step: &Step| match step {
            Step::Text(text) => text.clone(),
            Step::Piece(piece) => {
                let name = names.next().unwrap_or('z').to_ascii_uppercase();
                meanings.push(format!("{name} is {}", piece.spelling.expectation()));
                name.to_string()
            }
        };
        let shape: String = self.steps.iter().map(step).collect();
        if meanings.is_empty() {
            format!("`{shape}`")
        } else {
            format!("like `{shape}`, where {}", meanings.join(" and "))
        }
    }
}

/// The bits of the operand's field that a part names, as a field of their own.
fn bits_of(part: &Part, site: Site) -> Field {
    let whole = (0, site.stored_bits().checked_ilog2().map_or(0, |it| it as u8 + 1));
    let (base, width) = part.index.and_then(|it| site.shape.part_place(it)).unwrap_or(whole);
    let all = [(0, width)];
    let ranges = if part.ranges.is_empty() { &all[..] } else { &part.ranges };
    let mut bits = Field::default();
    for &(low, length) in ranges.iter().rev().filter(|it| it.1 > 0) {
        bits.runs.push(Run { word_low: base + low, field_low: bits.width, length });
        bits.width += length;
    }
    bits
}

fn inserted(bits: &Field, number: u64) -> u64 {
    let mut field = 0;
    bits.insert(&mut field, number & low_bits(bits.width));
    field as u64
}

impl Piece {
    fn decode(&self, field: u64) -> Option<Value> {
        self.spelling.decode(self.bits.extract(field.into()))
    }

    fn encode(&self, value: Value) -> u64 {
        inserted(&self.bits, self.spelling.encode(value))
    }
}

impl Spelling for Notation {
    fn decode(&self, field: u64) -> Option<Value> {
        let is_valid = self.alternatives.iter().any(|it| it.stands_for(field));
        self.only_piece
            .as_ref()
            .map_or(Some(field as Value), |it| it.decode(field))
            .filter(|_| is_valid)
    }

    fn encode(&self, value: Value) -> u64 {
        self.only_piece
            .as_ref()
            .map_or(value as u64, |piece| piece.encode(value) | self.alternatives[0].fixed)
    }

    fn accepts(&self, value: Value) -> bool {
        match &self.only_piece {
            Some(piece) => piece.spelling.accepts(value),
            None => self.decode(value as u64).is_some(),
        }
    }

    fn implied(&self) -> Option<Value> {
        match &self.alternatives[..] {
            [only] if only.pieces().next().is_none() => Some(only.fixed as Value),
            _ => self.only_piece.as_ref()?.spelling.implied(),
        }
    }

    fn join(&self, parts: &[Value]) -> Option<Value> {
        if self.parts.is_empty() {
            return parts.iter().all(|&part| part == 0).then_some(0);
        }
        let placed = self.parts.iter().zip(parts).map(|((low, spelling), &value)| {
            spelling.as_ref().map_or(value as u64, |it| it.encode(value)) << low
        });
        Some(placed.fold(0, |all, it| all | it) as Value)
    }

    fn print(&self, value: Value, others: &[Value], line: &mut Line) {
        if self.only_piece.is_some() {
            return self.alternatives[0].print(|_| value, others, line);
        }
        let field = value as u64;
        match self.alternatives.iter().find(|it| it.stands_for(field)) {
            Some(it) => it.print(|piece| piece.decode(field).unwrap_or(0), others, line),
            None => line.raw_field("field", field),
        }
    }

    fn parse(&self, cursor: &mut Cursor, others: &[Value]) -> Option<Value> {
        let start = *cursor;
        let attempts = self.alternatives.iter().filter(|it| !it.is_only_printed).map(|it| {
            let mut end = start;
            (it.parse(&mut end, others), end)
        });
        let (parsed, end) =
            attempts.min_by_key(|(parsed, end)| (parsed.is_none(), end.rest().len()))?;
        *cursor = end;
        parsed.map(|(field, value)| if self.only_piece.is_some() { value } else { field as Value })
    }

    fn expectation(&self) -> String {
        let read = self.alternatives.iter().filter(|it| !it.is_only_printed);
        let fullest = read.rev().max_by_key(|it| it.shown.count_ones());
        fullest.map(Alternative::expectation).unwrap_or_default()
    }
}
