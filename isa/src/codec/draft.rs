//! Input that is being worked on. A bit of it can be flipped, and all else stays as it was typed.

use super::source::{Block, Gives, Reader};
use super::{Codec, is_full};
use crate::input::{self, Digits};
use crate::reply::Listing;
use crate::syntax::State;

impl Codec {
    /// Works like [`Codec::encode`], but also explains the bytes of a `.byte` directive. That is
    /// how [`Codec::flip_in_text`] writes bytes that no text gives.
    pub fn encode_draft(&self, text: &str) -> Listing {
        self.encode_block(Reader::of_draft(self), text, is_full)
    }

    /// Rewrites the one statement that holds a bit of the output. `bit` is 8 times the byte's
    /// offset, plus its number in the byte. Gives `None` if there is no such bit.
    pub fn flip_in_text(&self, text: &str, bit: usize) -> Option<String> {
        let block =
            Block::new(&mut Reader::of_draft(self), &mut State::default(), text.lines(), true);
        let (mut offset, mut earlier_in_line) = (bit / 8, Vec::new());
        for entry in block.entries() {
            earlier_in_line.retain(|(line, _)| *line == entry.line);
            let mut pieces: Vec<(Vec<u8>, State)> = match entry.gives {
                Gives::Instructions(all) => {
                    all.iter().map(|it| (it.encoded.bytes.to_vec(), it.encoded.state)).collect()
                }
                Gives::Words(words) => words.iter().map(|it| (it.clone(), entry.state)).collect(),
                Gives::Nothing(_) => Vec::new(),
            };
            let Some(byte) = pieces.iter_mut().flat_map(|it| &mut it.0).nth(offset) else {
                offset -= pieces.iter().map(|it| it.0.len()).sum::<usize>();
                earlier_in_line.push((entry.line, entry.text));
                continue;
            };
            *byte ^= 1 << (bit % 8);
            let spelled: Vec<String> =
                pieces.iter().map(|(bytes, state)| entry.codec.spell(bytes, *state)).collect();
            let start: usize = text.split_inclusive('\n').take(entry.line - 1).map(str::len).sum();
            let line = text[start..].lines().next().unwrap_or_default().trim_end();
            let after = |from: usize, statement: &str| {
                Some(from + line[from..].find(statement)? + statement.len())
            };
            let searched =
                earlier_in_line.iter().try_fold(0, |from, (_, statement)| after(from, statement));
            let place = match searched.and_then(|from| after(from, entry.text)) {
                Some(end) => end - entry.text.len()..end,
                // A listing's line does not hold its statement, nor does a macro's.
                None if block.entries().filter(|it| it.line == entry.line).count() == 1 => {
                    0..line.len()
                }
                None => return None,
            };
            return Some(
                [&text[..start + place.start], &spelled.join("\n"), &text[start + place.end..]]
                    .concat(),
            );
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
