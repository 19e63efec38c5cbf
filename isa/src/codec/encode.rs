//! From text to bytes.

use super::{Codec, is_full, near_miss};
use crate::error::{Error, excerpt};
use crate::input;
use crate::reply::{Explained, Failure, Listing};
use crate::syntax::{Encoded, Line, Miss, State};

impl Codec {
    /// Encodes lines of assembly.
    pub fn encode(&self, text: &str) -> Listing {
        self.encode_after(&mut State::default(), text)
    }

    pub(super) fn encode_after(&self, state: &mut State, text: &str) -> Listing {
        self.encode_with(text, |statement, listing| self.list_statement(statement, state, listing))
    }

    /// `list` adds a statement to an empty listing, as if it were all the input, and gives its size.
    pub(super) fn encode_with(
        &self,
        text: &str,
        mut list: impl FnMut(&str, &mut Listing) -> usize,
    ) -> Listing {
        let (mut listing, mut part) = (self.empty_listing(), Listing::default());
        let mut start = 0;
        for (text, line) in text.lines().zip(1..) {
            let first = listing.instructions.len();
            self.statements(text, |statement| {
                if is_full(&listing) {
                    return;
                }
                let size = list(statement, &mut part);
                let instructions = part.instructions.drain(..);
                let failures = part.failures.drain(..);
                listing.instructions.extend(instructions.map(|it| Explained {
                    line,
                    offset: start + it.offset,
                    ..it
                }));
                listing.failures.extend(failures.map(|it| Failure {
                    line,
                    offset: start + it.offset,
                    ..it
                }));
                start += size;
            });
            self.check_listed_bytes(text, &mut listing.instructions[first..]);
        }
        self.within_limits(listing)
    }

    pub(super) fn list_statement(
        &self,
        statement: &str,
        state: &mut State,
        listing: &mut Listing,
    ) -> usize {
        let (mut encoded, mut offset) = (Vec::new(), 0);
        if let Err(error) = self.assemble(statement, state, &mut encoded) {
            listing.failures.push(Failure { line: 1, offset, input: excerpt(statement), error });
        }
        for encoded in &encoded {
            listing.instructions.push(Explained { offset, ..self.explain(encoded) });
            offset += encoded.bytes.len();
        }
        offset
    }

    pub(super) fn statements(&self, line: &str, each: impl FnMut(&str)) {
        let markers = &self.machine.isa().comment_markers;
        input::statements(line, markers, self.machine.conventions().distance_prefix, each);
    }

    pub(super) fn assemble(
        &self,
        statement: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Error> {
        self.syntax.assemble(statement, state, out).map_err(|refusal| {
            out.clear();
            match refusal.0.first() {
                Some(Miss::UnknownMnemonic(mnemonic)) => self.misspelled(statement, mnemonic),
                _ => near_miss::not_encoded(&self.machine, statement, refusal.0),
            }
        })
    }

    /// The one instruction that a printed line gives.
    pub(super) fn reassemble(&self, line: &Line, state: State) -> Option<Encoded> {
        self.syntax.assemble_one(&input::without_block_comments(line.as_str()), state)
    }

    pub(crate) fn assemble_one(&self, statement: &str) -> Option<Encoded> {
        self.syntax.assemble_one(statement, State::default())
    }
}
