//! From bytes to text.

use std::borrow::Cow;

use super::{Codec, is_full, near_miss};
use crate::decoder::Decoder;
use crate::error::{Error, excerpt};
use crate::input::{Digits, Reading};
use crate::reply::{Bytes, Explained, Failure, Listing};
use crate::syntax::{Encoded, Found, Line, Miss, Reference, Refusal, State};

/// An instruction that was found in bytes.
pub(super) struct Decoded {
    pub(super) encoded: Encoded,
    /// Why an assembler would not give these bytes, if only their fields could be read.
    pub(super) objection: Option<String>,
}

impl Codec {
    /// Decodes lines of bytes as one stream, going on after any word that is no instruction.
    pub fn decode(&self, text: &str) -> Listing {
        self.decode_after(&mut State::default(), text)
    }

    pub(super) fn decode_after(&self, state: &mut State, text: &str) -> Listing {
        let mut listing = Listing { tolerates_failures: true, ..self.empty_listing() };
        let mut digits = Digits::default();
        let mut line_starts = Vec::new();
        for (text, line) in text.lines().zip(1..) {
            let offset = digits.bytes.len();
            line_starts.push(offset);
            if let Err(error) = digits.push_line(text) {
                listing.failures.push(Failure { line, offset, input: excerpt(text), error });
            }
            if is_full(&listing) {
                break;
            }
        }
        let (bytes, reading) = self.settle_reading(&digits);
        listing.notes.extend(reading.map(|reading| reading.note().to_owned()));

        let mut printed = Line::default();
        let mut offset = 0;
        while offset < bytes.len() && !is_full(&listing) {
            let line = line_starts.partition_point(|&start| start <= offset);
            let rest = &bytes[offset..];
            offset += match self.disassemble(rest, state, &mut printed) {
                Ok(decoded) => {
                    let explained = self.explain_decoded(&decoded, &printed);
                    listing.instructions.push(Explained { line, offset, ..explained });
                    decoded.encoded.bytes.len()
                }
                Err(refusal) => {
                    let line_end = line_starts.get(line).copied().unwrap_or(bytes.len());
                    let (error, size) = self.refuse(rest, line_end - offset, refusal);
                    let input = Bytes(rest[..size].to_vec()).to_string();
                    listing.failures.push(Failure { line, offset, input, error });
                    size
                }
            };
        }
        let mut lines = text.lines().zip(1..);
        for instructions in listing.instructions.chunk_by_mut(|left, right| left.line == right.line)
        {
            if let Some((text, _)) = lines.find(|(_, line)| *line == instructions[0].line) {
                self.check_listed_text(text, instructions);
            }
        }
        self.within_limits(listing)
    }

    /// Prints the instruction at the start of `bytes`. The error is how many of them to step over.
    pub(crate) fn decode_next(
        &self,
        bytes: &[u8],
        state: &mut State,
        line: &mut Line,
    ) -> Result<Encoded, usize> {
        self.disassemble(bytes, state, line)
            .map(|it| it.encoded)
            .map_err(|_| self.skipped_size(bytes))
    }

    /// Works like [`Codec::decode_next`], and explains the outcome.
    pub(crate) fn explain_next(
        &self,
        bytes: &[u8],
        state: &mut State,
        line: &mut Line,
    ) -> Result<(Encoded, Explained), (Box<Failure>, usize)> {
        match self.disassemble(bytes, state, line) {
            Ok(decoded) => Ok((decoded.encoded.clone(), self.explain_decoded(&decoded, line))),
            Err(refusal) => {
                let skipped = &bytes[..self.skipped_size(bytes)];
                let error = near_miss::not_decoded(&self.machine, skipped, refusal.0);
                let input = Bytes(skipped.to_vec()).to_string();
                Err((Box::new(Failure { line: 1, offset: 0, input, error }), skipped.len()))
            }
        }
    }

    pub(crate) fn reference(&self, encoded: &Encoded, line: &Line) -> Option<Reference> {
        self.syntax.reference(encoded, line).filter(|_| !line.has_raw_field())
    }

    /// How many bytes to step over, where they start with no instruction.
    fn skipped_size(&self, bytes: &[u8]) -> usize {
        let stated = self.machine.conventions().length.map(|length| length(bytes));
        let composed = || Some(self.syntax.composer()?.refused_size(bytes));
        let size = stated.or_else(composed).or_else(|| self.syntax.length(bytes));
        size.unwrap_or(self.machine.smallest_size()).clamp(1, bytes.len())
    }

    /// The bytes that digits stand for. Where there are two readings it takes the likelier,
    /// unless only the other decodes, and says which.
    #[inline]
    pub(super) fn settle_reading<'a>(
        &self,
        digits: &'a Digits,
    ) -> (Cow<'a, [u8]>, Option<Reading>) {
        let order = self.machine.byte_order();
        let is_bytewise = self.machine.isa().is_bytewise();
        let readings = digits.readings(order, is_bytewise, || self.machine.smallest_size());
        let &[likely, other] = readings else {
            return (Cow::Borrowed(&digits.bytes), None);
        };
        let is_clean = |reading| self.decodes_cleanly(&digits.read_as(reading, order));
        let reading = if !is_clean(likely) && is_clean(other) { other } else { likely };
        (Cow::Owned(digits.read_as(reading, order)), Some(reading))
    }

    /// Reads the instruction at the start of `bytes` with the syntax, or else as bare fields.
    pub(super) fn disassemble(
        &self,
        bytes: &[u8],
        state: &mut State,
        line: &mut Line,
    ) -> Result<Decoded, Refusal> {
        line.clear();
        let before = *state;
        match self.syntax.disassemble(bytes, state, line) {
            Ok(Found { instruction, size, .. }) => {
                let encoded = Encoded { instruction, bytes: bytes[..size].into(), state: before };
                Ok(Decoded { encoded, objection: None })
            }
            Err(refusal) if refusal.missing_size().is_some() => Err(refusal),
            Err(refusal) => self.disassemble_fields(bytes, before, line, refusal),
        }
    }

    /// Why the start of `bytes` does not decode, and how many of them to step over.
    /// The input's line ends after `line_length` of them.
    pub(super) fn refuse(
        &self,
        bytes: &[u8],
        line_length: usize,
        refusal: Refusal,
    ) -> (Error, usize) {
        if self.syntax.composer().is_some() {
            let size = self.skipped_size(bytes);
            return (near_miss::not_decoded(&self.machine, &bytes[..size], refusal.0), size);
        }
        let isa = self.machine.isa();
        let is_truncated = refusal.missing_size().is_some();
        let mut misses = refusal.0;
        misses.extend(near_miss::scan(&self.machine, bytes));
        let size_of = |id| isa.instruction(id).encoding().map(|encoding| encoding.size());
        let size = match misses.first() {
            _ if is_truncated => bytes.len(),
            // The line is one instruction of another CPU, so its second word is none of its own.
            Some(&Miss::Unavailable(id)) if size_of(id) == Some(line_length) => line_length,
            _ => self.skipped_size(bytes),
        };
        (near_miss::not_decoded(&self.machine, &bytes[..size], misses), size)
    }

    #[cold]
    fn disassemble_fields(
        &self,
        bytes: &[u8],
        state: State,
        line: &mut Line,
        refusal: Refusal,
    ) -> Result<Decoded, Refusal> {
        let decoder = self.fields_decoder.get_or_init(|| Decoder::of_every_record(&self.machine));
        let Some(found) = decoder.candidates(bytes).next() else {
            return Err(refusal);
        };
        let encoded =
            Encoded { instruction: found.instruction, bytes: bytes[..found.size].into(), state };
        let objection = Some(self.print_fields(&encoded, line, refusal));
        Ok(Decoded { encoded, objection })
    }

    fn decodes_cleanly(&self, mut bytes: &[u8]) -> bool {
        let (mut line, mut state) = (Line::default(), State::default());
        while !bytes.is_empty() {
            line.clear();
            match self.syntax.disassemble(bytes, &mut state, &mut line) {
                Ok(found) => bytes = &bytes[found.size..],
                Err(_) => return false,
            }
        }
        true
    }
}
