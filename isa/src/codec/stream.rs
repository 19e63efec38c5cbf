//! Translates many lines quickly, with no explanation of those that are in order.

use rustc_hash::FxHashSet;

use super::cost::add_costs_of_block;
use super::recent::Recent;
use super::source::{Block, Gives, Reader};
use super::{Codec, is_full};
use crate::cost::{Coster, Costs};
use crate::error::Error;
use crate::input::Digits;
use crate::reply::{Listing, push_bytes};
use crate::syntax::{Encoded, Line, State};

/// Keeps its buffers from line to line, and what an instruction such as `it` leaves for the next.
/// It also remembers the plain answers to recent lines,
/// so one long stream is quicker than many short ones.
pub struct Stream<'a> {
    codec: &'a Codec,
    reader: Reader<'a>,
    encoded: Vec<Encoded>,
    digits: Digits,
    line: Line,
    state: State,
    recently_encoded: Recent,
    recently_decoded: Recent,
    given_advice: FxHashSet<String>,
    coster: Option<Coster<'a>>,
}

/// Something to tell the user about a line.
#[derive(Debug, PartialEq)]
pub enum Remark {
    Error(String),
    Note(String),
    /// How ambiguous digits were read. It is apt to be the same for every line.
    Reading(&'static str),
}

impl Codec {
    /// Works like [`Codec::encode_file`], and only appends each instruction's bytes to `output`,
    /// which takes far less time and memory. A remark on one line comes with its number.
    pub fn write_file(
        &self,
        text: &str,
        output: &mut String,
        mut remark: impl FnMut(Option<usize>, Remark),
    ) {
        let mut reader = Reader::new(self);
        let block = Block::new(&mut reader, &mut State::default(), text.lines(), true);
        write_block(&block, output, |line, it| remark(Some(line), it));
        reader.note().into_iter().chain(block.note()).for_each(|it| remark(None, Remark::Note(it)));
    }
}

impl<'a> Stream<'a> {
    pub fn new(codec: &'a Codec) -> Self {
        Stream {
            codec,
            reader: Reader::new(codec),
            encoded: Vec::new(),
            digits: Digits::default(),
            line: Line::default(),
            state: State::default(),
            recently_encoded: Recent::default(),
            recently_decoded: Recent::default(),
            given_advice: FxHashSet::default(),
            coster: None,
        }
    }

    /// Works like [`Codec::encode`], after the lines so far. Their labels are forgotten.
    pub fn encode_explained(&mut self, text: &str) -> Listing {
        let block = self.block(text);
        self.codec.within_limits(self.codec.list(&block, text, is_full))
    }

    /// Works like [`Codec::decode`], after the lines so far.
    pub fn decode_explained(&mut self, text: &str) -> Listing {
        self.codec.decode_after(&mut self.state, text)
    }

    /// Appends a line of bytes to `output` for each instruction of a line of text.
    pub fn encode(&mut self, text: &str, output: &mut String, mut remark: impl FnMut(Remark)) {
        let Stream { reader, encoded, state, recently_encoded, given_advice, .. } = self;
        let mut is_answered = reader.is_at_rest();
        if is_answered {
            let codec = reader.codec();
            recently_encoded.answer(text, state, output, |state, output| {
                let before = *state;
                encoded.clear();
                is_answered = codec
                    .only_instruction(text)
                    .is_some_and(|it| codec.syntax.assemble(&it, state, encoded).is_ok());
                if is_answered {
                    for it in encoded.iter() {
                        push_line(output, &it.bytes);
                        remark_once(codec.doubts(it.instruction), given_advice, &mut remark);
                    }
                } else {
                    *state = before;
                }
                is_answered
            });
        }
        if !is_answered {
            self.encode_as_block(text, output, remark);
        }
    }

    /// Works like [`Codec::cost`], after the lines so far.
    pub fn cost(&mut self, text: &str) -> Result<Costs, Error> {
        let mut coster = self.coster.take().map_or_else(|| self.codec.coster(), Ok)?;
        let (codec, mut state) = (self.reader.codec(), self.state);
        self.encoded.clear();
        let statement = codec.only_instruction(text).filter(|it| {
            self.reader.is_at_rest()
                && codec.syntax.assemble(it, &mut state, &mut self.encoded).is_ok()
        });
        let mut costs = coster.empty_costs();
        match statement {
            Some(statement) => {
                self.state = state;
                codec.add_costs(&mut coster, &statement, 1, self.encoded.iter(), &mut costs);
            }
            None => add_costs_of_block(&mut coster, &self.block(text), &mut costs),
        }
        self.coster = Some(coster);
        Ok(costs)
    }

    /// Whether all lines so far have left the machine and the symbols as they were. If so, another
    /// stream of the same codec can take the next lines.
    pub fn is_unchanged(&self) -> bool {
        self.reader.is_unchanged() && self.coster.as_ref().is_none_or(Coster::is_unchanged)
    }

    fn block(&mut self, text: &str) -> Block<'a> {
        let before = std::ptr::from_ref(self.reader.codec());
        let block = Block::new(&mut self.reader, &mut self.state, text.lines(), false);
        if !std::ptr::eq(before, self.reader.codec()) {
            self.recently_encoded = Recent::default();
        }
        block
    }

    #[cold]
    fn encode_as_block(&mut self, text: &str, output: &mut String, mut remark: impl FnMut(Remark)) {
        let had_note = self.reader.note().is_some();
        write_block(&self.block(text), output, |_, it| remark(it));
        self.reader
            .note()
            .filter(|_| !had_note)
            .into_iter()
            .for_each(|it| remark(Remark::Note(it + " and the like")));
    }

    /// Appends a line of text to `output` for each instruction of a line of bytes.
    pub fn decode(&mut self, text: &str, output: &mut String, mut remark: impl FnMut(Remark)) {
        let Stream { codec, digits, line, state, recently_decoded, given_advice, .. } = self;
        recently_decoded.answer(text, state, output, |state, output| {
            let mut is_plain = true;
            let mut remark = |it| {
                is_plain = false;
                remark(it);
            };
            digits.clear();
            if let Err(error) = digits.push_line(text) {
                remark(Remark::Error(error.detail));
                return false;
            }
            let (bytes, reading) = codec.settle_reading(digits);
            if let Some(reading) = reading {
                remark(Remark::Reading(reading.note()));
            }

            let mut rest = &bytes[..];
            while !rest.is_empty() {
                line.clear();
                let before = *state;
                let size = match codec.syntax.disassemble(rest, state, line) {
                    Ok(found) if !found.has_stray_bits => {
                        output.push_str(line.as_str());
                        output.push('\n');
                        if line.has_raw_field() {
                            let advice = codec.syntax.advice(found.instruction).into_iter();
                            remark_once(advice, given_advice, &mut remark);
                        }
                        remark_once(codec.doubts(found.instruction), given_advice, &mut remark);
                        found.size
                    }
                    _ => decode_with_remarks(codec, rest, before, output, &mut remark),
                };
                rest = &rest[size..];
            }
            is_plain
        });
    }
}

#[inline]
fn remark_once(
    notes: impl Iterator<Item = String>,
    given: &mut FxHashSet<String>,
    remark: impl FnMut(Remark),
) {
    notes.filter(|note| given.insert(note.clone())).map(Remark::Note).for_each(remark);
}

fn write_block(block: &Block, output: &mut String, mut remark: impl FnMut(usize, Remark)) {
    for entry in block.entries() {
        match entry.gives {
            Gives::Words(words) => words.iter().for_each(|it| push_line(output, it)),
            Gives::Nothing(error) => remark(entry.line, Remark::Error(error.detail.clone())),
            Gives::Instructions(all) => {
                all.iter().for_each(|it| push_line(output, &it.encoded.bytes));
                let fixups = all.iter().flat_map(|it| &it.fixups);
                fixups.for_each(|it| remark(entry.line, Remark::Note(it.to_string())));
            }
        }
    }
}

#[inline]
fn push_line(output: &mut String, bytes: &[u8]) {
    push_bytes(output, bytes);
    output.push('\n');
}

/// Decodes the start of `bytes` again, to say what is wrong. Gives how many of them that took.
#[cold]
fn decode_with_remarks(
    codec: &Codec,
    bytes: &[u8],
    mut state: State,
    output: &mut String,
    mut remark: impl FnMut(Remark),
) -> usize {
    let mut line = Line::default();
    match codec.disassemble(bytes, &mut state, &mut line) {
        Ok(decoded) => {
            output.extend([line.as_str(), "\n"]);
            let size = decoded.encoded.bytes.len();
            codec.notes_on_decoded(decoded, &line).into_iter().map(Remark::Note).for_each(remark);
            size
        }
        Err(refusal) => {
            let (error, size) = codec.refuse(bytes, bytes.len(), refusal);
            remark(Remark::Error(error.detail));
            size
        }
    }
}
