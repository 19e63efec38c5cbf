//! From text to bytes.

use super::{Codec, is_full, near_miss};
use crate::error::{Error, excerpt};
use crate::input;
use crate::reply::{Explained, Failure, Listing};
use crate::syntax::{Encoded, Line};

impl Codec {
    /// Encodes lines of assembly.
    pub fn encode(&self, text: &str) -> Listing {
        let mut listing = self.empty_listing();
        let mut offset = 0;
        for (text, line) in text.lines().zip(1..) {
            input::statements(text, self.machine.conventions().comment_markers, |statement| {
                let mut encoded = Vec::new();
                if is_full(&listing) {
                    return;
                }
                if let Err(error) = self.assemble(statement, &mut encoded) {
                    listing.failures.push(Failure {
                        line,
                        offset,
                        input: excerpt(statement),
                        error,
                    });
                }
                for encoded in &encoded {
                    listing.instructions.push(Explained { line, offset, ..self.explain(encoded) });
                    offset += encoded.bytes.len();
                }
            });
        }
        self.within_limits(listing)
    }

    pub(super) fn assemble(&self, statement: &str, out: &mut Vec<Encoded>) -> Result<(), Error> {
        self.syntax.assemble(statement, out).map_err(|refusal| {
            out.clear();
            near_miss::not_encoded(&self.machine, statement, refusal)
        })
    }

    /// The one instruction that a printed line gives.
    pub(super) fn reassemble(&self, line: &Line) -> Option<Encoded> {
        let mut encoded = Vec::new();
        self.syntax.assemble(&input::without_block_comments(line.as_str()), &mut encoded).ok()?;
        encoded.pop().filter(|_| encoded.is_empty())
    }
}
