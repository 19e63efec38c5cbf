//! Translates many lines quickly, with no explanation of those that are in order.

use super::Codec;
use super::recent::Recent;
use crate::input::Digits;
use crate::reply::{Listing, push_bytes};
use crate::syntax::{Encoded, Line, State};

/// Keeps its buffers from line to line, and what an instruction such as `it` leaves for the next.
/// It also remembers the plain answers to recent lines,
/// so one long stream is quicker than many short ones.
pub struct Stream<'a> {
    codec: &'a Codec,
    encoded: Vec<Encoded>,
    digits: Digits,
    line: Line,
    state: State,
    recently_encoded: Recent,
    recently_decoded: Recent,
}

/// Something to tell the user about a line.
#[derive(Debug, PartialEq)]
pub enum Remark {
    Error(String),
    Note(String),
    /// How ambiguous digits were read. It is apt to be the same for every line.
    Reading(&'static str),
}

impl<'a> Stream<'a> {
    pub fn new(codec: &'a Codec) -> Self {
        Stream {
            codec,
            encoded: Vec::new(),
            digits: Digits::default(),
            line: Line::default(),
            state: State::default(),
            recently_encoded: Recent::default(),
            recently_decoded: Recent::default(),
        }
    }

    /// Works like [`Codec::encode`], after the lines so far.
    pub fn encode_explained(&mut self, text: &str) -> Listing {
        self.codec.encode_after(&mut self.state, text)
    }

    /// Works like [`Codec::decode`], after the lines so far.
    pub fn decode_explained(&mut self, text: &str) -> Listing {
        self.codec.decode_after(&mut self.state, text)
    }

    /// Appends a line of bytes to `output` for each instruction of a line of text.
    pub fn encode(&mut self, text: &str, output: &mut String, mut remark: impl FnMut(Remark)) {
        let Stream { codec, encoded, state, recently_encoded, .. } = self;
        recently_encoded.answer(text, state, output, |state, output| {
            let mut is_plain = true;
            let mut remark = |it| {
                is_plain = false;
                remark(it);
            };
            codec.statements(text, |statement| {
                if let Err(error) = codec.assemble(statement, state, encoded) {
                    remark(Remark::Error(error.detail));
                }
                for encoded in encoded.drain(..) {
                    push_bytes(output, &encoded.bytes);
                    output.push('\n');
                }
            });
            is_plain
        });
    }

    /// Appends a line of text to `output` for each instruction of a line of bytes.
    pub fn decode(&mut self, text: &str, output: &mut String, mut remark: impl FnMut(Remark)) {
        let Stream { codec, digits, line, state, recently_decoded, .. } = self;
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
