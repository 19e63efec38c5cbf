//! One way to write an instruction: its own `AsmString`, or an alias.

use super::arguments::{Argument, Arguments, Lane};
use super::binding::{Bindings, Infix, Variable};
use super::cpu::Cpu;
use super::kinds::{Kind, Site, Structure, Successor, VectorList, kind_of};
use super::place::Place;
use super::registers::{File, packed};
use crate::model::InstructionId;
use crate::syntax::Cursor;
use crate::syntax::asm_string::{self, Piece};

pub(super) struct Form {
    pub(super) instruction: InstructionId,
    pub(super) stem: String,
    /// Each comes with the index of its operand. They are in the order in which they are written.
    pub(super) infixes: Vec<(Infix, usize)>,
    /// This is all from the first dot on.
    pub(super) suffix_text: String,
    /// For each suffix, all that can be written for it.
    pub(super) suffixes: Vec<Vec<u64>>,
    pub(super) operands: Vec<Operand>,
    pub(super) ending: Text,
    /// The bits that an alias's constants decide, and their values.
    pub(super) constant_mask: u32,
    pub(super) constant_bits: u32,
    pub(super) sets_flags: bool,
}

pub(super) struct Operand {
    pub(super) before: Text,
    pub(super) name: String,
    /// Which of the record's operands it is.
    pub(super) index: usize,
    pub(super) kind: Box<dyn Kind>,
    pub(super) place: Place,
    /// The other fields that get the same value.
    pub(super) copies: Vec<Place>,
    /// An earlier operand has the same bits, and this one must agree with it.
    pub(super) is_repeat: bool,
}

/// What stands between operands.
#[derive(Default)]
pub(super) struct Text {
    pub(super) printed: String,
    pub(super) tokens: Vec<Token>,
}

pub(super) enum Token {
    Argument(Argument<'static>),
    Name(String),
}

/// Where a form stopped fitting a statement.
#[derive(Clone, Copy)]
pub(super) enum Stop<'a> {
    Text(&'a Text),
    Operand(&'a Operand),
    End,
}

/// The state of making a form from its string.
struct Builder<'a> {
    cpu: &'a Cpu,
    bindings: &'a Bindings<'a>,
    form: Form,
    structure: Option<Structure>,
}

impl Form {
    /// The operand named `omitted` is left out.
    pub(super) fn new(
        cpu: &Cpu,
        asm_string: &str,
        bindings: &Bindings,
        omitted: Option<&str>,
    ) -> Form {
        let mut pieces = asm_string::pieces(asm_string).into_iter();
        let (mut head, mut infixes, mut text) = (String::new(), Vec::new(), String::new());
        while let Some(piece) = pieces.as_slice().first().filter(|_| text.is_empty()) {
            match piece {
                Piece::Text(written) => {
                    let end = written.find(char::is_whitespace).unwrap_or(written.len());
                    head += &written[..end];
                    text += &written[end..];
                }
                Piece::Operand { name, .. } => {
                    let infix = |it: &Variable| Some((Infix::of(it.record)?, it.operands[0]));
                    let Some(infix) = bindings.find(name).and_then(infix) else { break };
                    infixes.push(infix);
                }
            }
            pieces.next();
        }
        let suffix_text = head.split_off(head.find('.').unwrap_or(head.len()));
        let form = Form {
            instruction: bindings.instruction.id(),
            stem: head,
            infixes,
            suffixes: suffix_text.split('.').skip(1).map(|it| spellings(cpu, it)).collect(),
            suffix_text,
            operands: Vec::new(),
            ending: Text::default(),
            constant_mask: bindings.constant_mask,
            constant_bits: bindings.constant_bits,
            sets_flags: bindings.sets_flags,
        };
        let is_kept =
            |it: &Piece| !matches!(it, Piece::Operand { name, .. } if Some(&**name) == omitted);
        let pieces = std::iter::once(Piece::Text(text)).chain(pieces).filter(is_kept);
        Builder { cpu, bindings, form, structure: None }.finish(pieces)
    }

    #[inline]
    pub(super) fn takes(&self, infix: Infix) -> bool {
        self.infixes.iter().any(|it| it.0 == infix)
    }

    #[inline]
    pub(super) fn has_suffixes(&self, written: &[u64]) -> bool {
        self.suffixes.len() == written.len()
            && self.suffixes.iter().zip(written).all(|(known, it)| known.contains(it))
    }

    /// Takes all of the arguments, and adds their bits to the word that they carry.
    #[inline]
    pub(super) fn read(&self, arguments: &mut Arguments) -> Result<(), Stop<'_>> {
        for operand in &self.operands {
            operand.before.read(arguments)?;
            let field = operand.kind.read(arguments).ok_or(Stop::Operand(operand))?;
            let bits = operand.place.spread(field);
            if operand.is_repeat && arguments.word & operand.place.mask() != bits {
                return Err(Stop::Operand(operand));
            }
            arguments.word |=
                operand.copies.iter().fold(bits, |all, copy| all | copy.spread(field));
        }
        self.ending.read(arguments)?;
        if arguments.rest.is_empty() { Ok(()) } else { Err(Stop::End) }
    }

    /// Whether an alias can stand for this word.
    #[inline]
    pub(super) fn fits(&self, word: u32) -> bool {
        let agrees = |it: &Operand| {
            it.copies.iter().all(|copy| copy.extract(word) == it.place.extract(word))
        };
        word & self.constant_mask == self.constant_bits && self.operands.iter().all(agrees)
    }
}

impl Text {
    /// Each run of white space is printed as one space.
    fn new(cpu: &Cpu, written: &str) -> Text {
        let mut text = Text::default();
        for character in written.chars().map(|it| if it.is_whitespace() { ' ' } else { it }) {
            if character != ' ' || !text.printed.ends_with(' ') {
                text.printed.push(character);
            }
        }
        let mut cursor = Cursor::new(written);
        while let Some(first) = cursor.rest().chars().next() {
            let word = cursor.word();
            cursor.advance(if word.is_empty() { first.len_utf8() } else { 0 });
            text.tokens.push(match (cpu.names.find(word), first) {
                (_, ',') => continue,
                (_, '#') => Token::Argument(Argument::Number(cursor.integer().unwrap_or(0))),
                _ if word.is_empty() => Token::Argument(Argument::Mark(first as u8)),
                (Some(register), _) => Token::Argument(Argument::Register(register)),
                (None, _) => Token::Name(word.to_owned()),
            });
        }
        text
    }

    #[inline]
    fn read(&self, arguments: &mut Arguments) -> Result<(), Stop<'_>> {
        let found = self.tokens.iter().try_for_each(|token| match *token {
            Token::Name(ref name) => arguments.keyword(name),
            Token::Argument(expected) => arguments.take(|argument| {
                let number = match argument {
                    Argument::Bare(value) => Argument::Number(value),
                    Argument::Float(value) if value.to_bits() == 0 => Argument::Number(0),
                    other => other,
                };
                (number == expected).then_some(())
            }),
        });
        found.ok_or(Stop::Text(self))
    }
}

impl Builder<'_> {
    fn finish(mut self, mut pieces: impl Iterator<Item = Piece>) -> Form {
        let mut text = String::new();
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Text(written) => text += &written,
                Piece::Operand { name, .. } => {
                    let before = std::mem::take(&mut text);
                    match (before.strip_suffix('{'), self.bindings.find(&name)) {
                        (Some(before), Some(first)) => {
                            text = self.push_list(before, first, &mut pieces)
                        }
                        (None, Some(variable)) => self.push_variable(&before, variable),
                        (_, None) => text = format!("{before}<{name}>"),
                    }
                }
            }
        }
        Form { ending: Text::new(self.cpu, &text), ..self.form }
    }

    fn push_variable(&mut self, before: &str, variable: &Variable) {
        let Bindings { instruction, places, .. } = self.bindings;
        let mut place = places[variable.operands[0]].clone();
        let class = variable.record.register_class.map(|id| self.cpu.isa().register_class(id));
        let is_unplaced = place.is_empty() && instruction.has_encoding();
        // Some operands have no bits, as they follow from another operand.
        if is_unplaced && let Some(class) = class.filter(|class| class.members.len() > 1) {
            let written = &self.form.operands;
            if let Some(previous) = written.last().filter(|_| variable.name.ends_with('2')) {
                let first = self.cpu.names.of_record(class.members[0]);
                let kind = Box::new(Successor(first.map_or(File::Core, |it| it.file)));
                return self.push(before, variable, kind, previous.place.clone());
            }
            place = written.first().map(|it| it.place.clone()).unwrap_or_default();
        } else if is_unplaced && let Some(twin) = self.bindings.find(&format!("{}2", variable.name))
        {
            place = places[twin.operands[0]].clone();
        }
        let site = Site {
            cpu: self.cpu,
            instruction: *instruction,
            record: variable.record,
            stored: place.stored(),
            stem: &self.form.stem,
            data_type: self.form.suffix_text.rsplit('.').next().unwrap_or_default(),
            structure: self.structure,
        };
        self.push(before, variable, kind_of(site, variable.name), place);
    }

    /// Makes one operand of `{$Vd[$lane], $dst2[$lane]}`, and gives the text after it.
    fn push_list(
        &mut self,
        before: &str,
        first: &Variable,
        pieces: &mut impl Iterator<Item = Piece>,
    ) -> String {
        let Bindings { instruction, places, .. } = self.bindings;
        let spacing = if instruction.name().contains('q') { 2 } else { 1 };
        let mut structure = Structure { count: 1, spacing, lane: Lane::Whole };
        let (mut place, mut after) = (places[first.operands[0]].clone(), String::new());
        for piece in pieces {
            match piece {
                Piece::Text(text) => {
                    if text.starts_with("[]") {
                        structure.lane = Lane::All;
                    }
                    if let Some((_, rest)) = text.split_once('}') {
                        after = rest.to_owned();
                        break;
                    }
                }
                Piece::Operand { name, .. } => match self.bindings.find(&name) {
                    Some(member) if member.record.register_class.is_some() => structure.count += 1,
                    Some(lane) if structure.lane == Lane::Whole => {
                        let lane = &places[lane.operands[0]];
                        structure.lane = Lane::One(lane.stored() + 1);
                        place = place.joined(lane, 8);
                    }
                    _ => {}
                },
            }
        }
        self.structure = Some(structure);
        self.push(
            before,
            first,
            Box::new(VectorList { structure, is_spelled_out: true, halves_quads: false }),
            place,
        );
        after
    }

    fn push(&mut self, before: &str, variable: &Variable, kind: Box<dyn Kind>, place: Place) {
        let copies =
            variable.operands[1..].iter().map(|&index| self.bindings.places[index].clone());
        let operand = Operand {
            before: Text::new(self.cpu, before),
            name: variable.name.to_owned(),
            index: variable.operands[0],
            kind,
            is_repeat: self.form.operands.iter().any(|it| it.place.mask() & place.mask() != 0),
            copies: copies.filter(|copy| !copy.is_empty()).collect(),
            place,
        };
        self.form.operands.push(operand);
    }
}

/// A suffix, and the more exact data types that can be written for it.
fn spellings(cpu: &Cpu, suffix: &str) -> Vec<u64> {
    let aliases = &cpu.data.type_aliases;
    let mut all = vec![suffix];
    let mut next = 0;
    while let Some(&wider) = all.get(next) {
        for (from, _) in aliases.iter().filter(|(_, to)| to.strip_prefix('.') == Some(wider)) {
            let exact = from.trim_start_matches('.');
            all.extend(Some(exact).filter(|exact| !all.contains(exact)));
        }
        next += 1;
    }
    all.into_iter().map(packed).collect()
}
