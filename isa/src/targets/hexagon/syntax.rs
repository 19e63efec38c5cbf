//! Joins the reading and the printing of packets into a [`Syntax`].

use super::context::Context;
use super::disassemble::Language;
use crate::syntax::{Encoded, Found, Line, Miss, Refusal, State, Syntax};

const WORD_SIZE: usize = 4;

impl Syntax for Language {
    fn assemble(
        &self,
        text: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        if std::mem::take(state) != State::default() {
            return Err(Miss::Invalid {
                instruction: None,
                reason: "an earlier packet has not ended".to_owned(),
            }
            .into());
        }
        self.assemble_packet(text, out)
    }

    /// A duplex is found as the record of its low half.
    fn disassemble(
        &self,
        bytes: &[u8],
        state: &mut State,
        line: &mut Line,
    ) -> Result<Found, Refusal> {
        let word = u32::from_le_bytes(*bytes.first_chunk().ok_or_else(Refusal::default)?);
        let context = Context::from(std::mem::take(state));
        let operations = self.decode(word, context)?;
        let last = operations.last().ok_or_else(Refusal::default)?;
        self.print(&operations, word, context, line);
        *state = context.after(word, self.producer(last)).into();
        Ok(Found { instruction: last.instruction, size: WORD_SIZE, has_stray_bits: false })
    }

    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        let (word, own) = (self.machine.word(&encoded.bytes) as u32, self.own_operation(encoded)?);
        if line.has_marks() {
            self.whole_words.print_operation(&own, line);
            return Ok(());
        }
        let is_half = super::duplex::group(self.instruction(encoded.instruction)).is_some();
        let operations = if is_half { self.decode(word, encoded.state.into())? } else { vec![own] };
        Language::print(self, &operations, word, encoded.state.into(), line);
        Ok(())
    }

    fn has_state(&self) -> bool {
        true
    }
}
