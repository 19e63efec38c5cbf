//! A line of a listing has both text and bytes. If they disagree here, it was likely made for
//! another CPU.

use super::Codec;
use crate::error::excerpt;
use crate::input::{self, Digits};
use crate::reply::{Bytes, Explained, Fidelity};
use crate::syntax::{Line, Miss, State};

impl Codec {
    /// `ours` is what the line's bytes were decoded to.
    pub(super) fn check_listed_text(&self, line: &str, ours: &mut [Explained]) {
        let Some(first) = ours.first().filter(|_| input::has_text_and_bytes(line)) else { return };
        let [listed] = &self.statements(line)[..] else { return };
        if ours.len() > 1 || !self.can_mean(listed, first) {
            let doubt = self
                .doubt(format!("the listing has `{}` here", excerpt(listed).replace('\t', " ")));
            ours[0].notes.push(doubt);
        }
    }

    /// `ours` is what the line's text was encoded to.
    pub(super) fn check_listed_bytes(&self, line: &str, ours: &mut [Explained]) {
        let [ours] = ours else { return };
        let mut digits = Digits::default();
        if !input::has_text_and_bytes(line) || digits.push_line(line).is_err() {
            return;
        }
        let (listed, _) = self.settle_reading(&digits);
        if *listed != ours.bytes.0
            && self.text_of(&listed, State::default()).as_ref() != Some(&ours.text)
        {
            ours.notes
                .push(self.doubt(format!("the listing has `{}` here", Bytes(listed.to_vec()))));
        }
    }

    /// The text of bytes that are one whole instruction.
    pub(super) fn text_of(&self, bytes: &[u8], mut state: State) -> Option<String> {
        let mut line = Line::default();
        let found = self.syntax.disassemble(bytes, &mut state, &mut line).ok()?;
        (found.size == bytes.len()).then(|| line.as_str().to_owned())
    }

    /// Tools differ in their aliases and in how they write numbers, so the meanings are compared.
    fn can_mean(&self, listed: &str, ours: &Explained) -> bool {
        let mut encoded = Vec::new();
        let Err(refusal) = self.syntax.assemble(listed, &mut State::default(), &mut encoded) else {
            let texts = encoded.iter().map(|it| self.text_of(&it.bytes, it.state));
            return encoded.iter().any(|it| *it.bytes == ours.bytes.0)
                || texts.flatten().any(|text| text == ours.text);
        };
        let mnemonic = |text: &str| text.split_whitespace().next().map(str::to_ascii_lowercase);
        match refusal.0.first() {
            Some(Miss::Unavailable(_) | Miss::UnavailableAlias { .. }) => false,
            // Where our own text is not the assembler's, a refusal proves nothing.
            _ => ours.fidelity != Fidelity::Exact || mnemonic(listed) == mnemonic(&ours.text),
        }
    }

    fn doubt(&self, difference: String) -> String {
        let cpu = self.machine.title();
        format!(
            "{difference}; it may have been made for another CPU than {cpu}, or with other features"
        )
    }
}
