//! Input that is being worked on. A bit of it can be flipped, and all else stays as it was typed.

use super::Codec;
use crate::input::{self, Digits};
use crate::reply::{Bytes, Listing};
use crate::syntax::{Line, State};

impl Codec {
    /// Works like [`Codec::encode`], but also explains the bytes of a `.byte` directive. That is
    /// how [`Codec::flip_in_text`] writes bytes that no text gives.
    pub fn encode_draft(&self, text: &str) -> Listing {
        let state = &mut State::default();
        self.encode_with(text, |statement, listing| match input::byte_directive(statement) {
            Some(bytes) => {
                let size = bytes.len();
                *listing = self.decode_after(state, &Bytes(bytes).to_string());
                size
            }
            None => self.list_statement(statement, state, listing),
        })
    }

    /// Rewrites the one statement that holds a bit of the output. `bit` is 8 times the byte's
    /// offset, plus its number in the byte. Gives `None` if there is no such bit.
    pub fn flip_in_text(&self, text: &str, bit: usize) -> Option<String> {
        let (mut offset, mut line_start) = (bit / 8, 0);
        let mut state = State::default();
        for line in text.split_inclusive('\n') {
            let mut statements = Vec::new();
            self.statements(line, |statement| statements.push(statement.to_owned()));
            let mut searched = 0;
            for statement in statements {
                // Only a listing's line, or one with a comment inside, does not hold its statement.
                let found = line[searched..].find(&statement).map(|at| searched + at);
                let place = found.map_or(0..line.trim_end().len(), |at| at..at + statement.len());
                searched = place.end;
                let before = state;
                let mut pieces = self.pieces_of(&statement, &mut state);
                if let Some(byte) = pieces.iter_mut().flatten().nth(offset) {
                    *byte ^= 1 << (bit % 8);
                    let spelled: Vec<String> =
                        pieces.iter().map(|it| self.spell(it, before)).collect();
                    let (head, tail) =
                        (&text[..line_start + place.start], &text[line_start + place.end..]);
                    return Some([head, &spelled.join("\n"), tail].concat());
                }
                offset -= pieces.iter().map(Vec::len).sum::<usize>();
            }
            line_start += line.len();
        }
        None
    }

    /// Rewrites the one group of digits that holds a bit, which is numbered as for
    /// [`Codec::flip_in_text`].
    pub fn flip_in_bytes(&self, text: &str, bit: usize) -> Option<String> {
        let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
        let mut digits = Digits::default();
        let starts = lines.iter().map(|line| {
            let start = digits.bytes.len();
            // A line that is not bytes has no bit, and stays as it is.
            _ = digits.push_line(line);
            start
        });
        let starts: Vec<usize> = starts.collect();
        let (_, reading) = self.settle_reading(&digits);
        let position = digits.written_position(bit / 8, reading, self.machine.byte_order());
        let index = starts.partition_point(|&start| start <= position) - 1;
        lines[index] = input::with_flipped_bit(&lines[index], position - starts[index], bit % 8)?;
        Some(lines.join("\n"))
    }

    /// The bytes of each instruction that a statement stands for. One that fails has none.
    fn pieces_of(&self, statement: &str, state: &mut State) -> Vec<Vec<u8>> {
        let mut encoded = Vec::new();
        match input::byte_directive(statement) {
            Some(bytes) => {
                _ = self.syntax.disassemble(&bytes, state, &mut Line::default());
                vec![bytes]
            }
            None if self.syntax.assemble(statement, state, &mut encoded).is_err() => Vec::new(),
            None => encoded.iter().map(|it| it.bytes.to_vec()).collect(),
        }
    }

    fn spell(&self, bytes: &[u8], state: State) -> String {
        let gives_them = |text: &String| {
            self.syntax.assemble_one(text, state).is_some_and(|it| *it.bytes == *bytes)
        };
        self.text_of(bytes, state).filter(gives_them).unwrap_or_else(|| {
            let listed: Vec<String> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
            format!(".byte {}", listed.join(", "))
        })
    }
}
