//! Translates many lines quickly, with no explanation of those that are in order.

use super::Codec;
use crate::input::Digits;
use crate::reply::{Listing, push_bytes};
use crate::syntax::{Encoded, Line, State};

/// Keeps its buffers from line to line, and what an instruction such as `it` leaves for the next.
pub struct Stream<'a> {
    codec: &'a Codec,
    encoded: Vec<Encoded>,
    digits: Digits,
    line: Line,
    state: State,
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
        self.codec.statements(text, |statement| {
            if let Err(error) = self.codec.assemble(statement, &mut self.state, &mut self.encoded) {
                remark(Remark::Error(error.detail));
            }
            for encoded in self.encoded.drain(..) {
                push_bytes(output, &encoded.bytes);
                output.push('\n');
            }
        });
    }

    /// Appends a line of text to `output` for each instruction of a line of bytes.
    pub fn decode(&mut self, text: &str, output: &mut String, mut remark: impl FnMut(Remark)) {
        let codec = self.codec;
        self.digits.clear();
        if let Err(error) = self.digits.push_line(text) {
            return remark(Remark::Error(error.detail));
        }
        let (bytes, reading) = codec.settle_reading(&self.digits);
        if let Some(reading) = reading {
            remark(Remark::Reading(reading.note()));
        }

        let mut rest = &bytes[..];
        while !rest.is_empty() {
            self.line.clear();
            let before = self.state;
            let size = match codec.syntax.disassemble(rest, &mut self.state, &mut self.line) {
                Ok(found) if !found.has_stray_bits => {
                    output.push_str(self.line.as_str());
                    output.push('\n');
                    found.size
                }
                _ => decode_with_remarks(codec, rest, before, output, &mut remark),
            };
            rest = &rest[size..];
        }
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
