//! Translates many lines quickly, with no explanation of those that are in order.

use crate::codec::{Codec, FAILURE_LIMIT};
use crate::error::{Error, excerpt};
use crate::input::{self, Digits, Reading};
use crate::near_miss;
use crate::reply::{Bytes, push_bytes};
use crate::syntax::{Encoded, Line};

/// Keeps its buffers from line to line. Each line stands alone.
pub struct Stream<'a> {
    codec: &'a Codec,
    encoded: Vec<Encoded>,
    digits: Digits,
    line: Line,
    last_reading: Option<Reading>,
    failures: usize,
}

/// Something to tell the user about a line.
#[derive(Debug, PartialEq)]
pub enum Remark {
    Error(String),
    Note(String),
}

impl<'a> Stream<'a> {
    pub fn new(codec: &'a Codec) -> Self {
        Stream {
            codec,
            encoded: Vec::new(),
            digits: Digits::default(),
            line: Line::default(),
            last_reading: None,
            failures: 0,
        }
    }

    /// Appends a line of bytes to `output` for each instruction of a line of text.
    pub fn encode(&mut self, text: &str, output: &mut String, mut remark: impl FnMut(Remark)) {
        let Codec { machine, syntax, .. } = self.codec;
        input::statements(text, syntax.comment_markers(), |statement| {
            self.encoded.clear();
            if let Err(refusal) = syntax.assemble(machine, statement, &mut self.encoded) {
                return remark(self.failure(
                    || near_miss::not_encoded(machine, statement, refusal),
                    || format!("cannot encode `{}`", excerpt(statement)),
                ));
            }
            for encoded in &self.encoded {
                push_bytes(output, &encoded.bytes);
                output.push('\n');
            }
        });
    }

    /// Appends a line of text to `output` for each instruction of a line of bytes.
    pub fn decode(&mut self, text: &str, output: &mut String, mut remark: impl FnMut(Remark)) {
        let codec = self.codec;
        let mut digits = std::mem::take(&mut self.digits);
        digits.clear();
        if let Err(error) = digits.push_line(text) {
            remark(Remark::Error(error.detail));
        }
        let (bytes, reading) = codec.settle_reading(&digits);
        if let Some(reading) = reading.filter(|&reading| self.last_reading != Some(reading)) {
            self.last_reading = Some(reading);
            remark(Remark::Note(reading.note().to_owned()));
        }

        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let size = match codec.disassemble(rest, &mut self.line) {
                Ok(decoded) => {
                    output.push_str(&self.line.text);
                    output.push('\n');
                    if !codec.is_plainly_clean(&decoded, &self.line) {
                        let notes = codec.explain_decoded(&decoded, &self.line).notes;
                        notes.into_iter().map(Remark::Note).for_each(&mut remark);
                    }
                    decoded.encoded.bytes.len()
                }
                Err(refusal) => {
                    let skipped = codec.skipped(rest, &refusal);
                    remark(self.failure(
                        || near_miss::not_decoded(&codec.machine, rest, skipped, refusal),
                        || format!("cannot decode `{}`", Bytes(skipped.to_vec())),
                    ));
                    skipped.len()
                }
            };
            rest = &rest[size..];
        }
        drop(bytes);
        self.digits = digits;
    }

    /// Explains the first failures, and only names the rest.
    fn failure(
        &mut self,
        explain: impl FnOnce() -> Error,
        name: impl FnOnce() -> String,
    ) -> Remark {
        self.failures += 1;
        Remark::Error(if self.failures <= FAILURE_LIMIT { explain().detail } else { name() })
    }
}
