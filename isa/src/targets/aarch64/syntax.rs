//! The shared grammar, with the other ways in which llvm-mc lets a statement be written.

use std::sync::{Arc, OnceLock};

use super::operands::OPERANDS;
use super::rewriter::AArch64Rewriter;
use super::{conditions, names};
use crate::error::Error;
use crate::grammar::Grammar;
use crate::machine::Machine;
use crate::operands::{OperandTable, OperandTables};
use crate::syntax::{
    Cursor, Encoded, Found, Line, MachineOperand, Miss, Refusal, State, Syntax, is_identifier_byte,
};

/// The alternative of an `AsmString` that Apple's tools write: `add.4s v0, v1, v2`.
const APPLE_VARIANT: usize = 1;

pub(super) struct Language {
    machine: Arc<Machine>,
    standard: Grammar,
    apple: OnceLock<Option<Grammar>>,
}

impl Language {
    pub(super) fn new(machine: Arc<Machine>) -> Result<Language, Error> {
        Ok(Language { standard: grammar(Arc::clone(&machine))?, machine, apple: OnceLock::new() })
    }

    /// Tries the other spellings of a statement that the standard grammar has refused.
    #[cold]
    fn assemble_again(
        &self,
        text: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
        refusal: Refusal,
    ) -> Result<(), Refusal> {
        let mnemonic = Cursor::new(text).word().to_ascii_lowercase();
        let is_unknown = matches!(refusal.0[..], [Miss::UnknownMnemonic(_)]);
        if is_unknown
            && mnemonic.strip_prefix('b').is_some_and(|it| conditions::NAMES.contains(&it))
        {
            return self.standard.assemble(&format!("b.{}", &text[1..]), state, out);
        }
        // Only `fmov` takes an integer where its record has `#0.0`.
        if mnemonic == "fmov" && text.rsplit([',', '#']).next().map(str::trim) == Some("0") {
            return self.standard.assemble(&format!("{text}.0"), state, out);
        }
        let build = || grammar(self.machine.with_variant(APPLE_VARIANT).into()).ok();
        let is_short =
            mnemonic.split_once('.').is_some_and(|(stem, _)| !["b", "bc"].contains(&stem));
        if is_short && let Some(apple) = self.apple.get_or_init(build) {
            return apple.assemble(text, state, out);
        }
        let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').skip(1);
        let unavailable = words.filter(|word| word.len() > 2).take(2);
        match (
            refusal.0.first(),
            unavailable.filter_map(|it| names::unavailability(&self.machine, it)).next(),
        ) {
            (Some(&Miss::Invalid { instruction, .. }), Some(reason)) => {
                Err(Miss::Invalid { instruction, reason }.into())
            }
            _ => Err(refusal),
        }
    }
}

impl Syntax for Language {
    fn assemble(
        &self,
        text: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        if has_loose_dot(text) {
            let reason = "no blank may stand beside the dot of a suffix".to_owned();
            return Err(Miss::Invalid { instruction: None, reason }.into());
        }
        self.standard
            .assemble(text, state, out)
            .or_else(|it| self.assemble_again(text, state, out, it))
    }

    fn disassemble(
        &self,
        bytes: &[u8],
        state: &mut State,
        line: &mut Line,
    ) -> Result<Found, Refusal> {
        self.standard.disassemble(bytes, state, line)
    }

    fn print(&self, encoded: &Encoded, line: &mut Line) -> Result<(), Refusal> {
        self.standard.print(encoded, line)
    }

    fn doubt(&self, encoded: &Encoded) -> Option<String> {
        self.standard.doubt(encoded)
    }

    fn machine_operands(&self, encoded: &Encoded) -> Option<Vec<MachineOperand>> {
        self.standard.machine_operands(encoded)
    }

    fn has_state(&self) -> bool {
        self.standard.has_state()
    }
}

fn grammar(machine: Arc<Machine>) -> Result<Grammar, Error> {
    let rewriter = Box::new(AArch64Rewriter::new(&machine)?);
    Ok(Grammar::new(
        machine,
        OperandTables { coded: OPERANDS, notations: OperandTable(&[]) },
        rewriter,
    ))
}

/// The grammar takes the dot for a token of its own, but to llvm-mc `v0.4s` is one word.
#[inline]
fn has_loose_dot(text: &str) -> bool {
    text.match_indices('.').any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let follows_word = |text: &str| text.bytes().last().is_some_and(is_identifier_byte);
        let stem = before.trim_end();
        // After the mnemonic, a dot starts a label.
        let is_apart = stem.len() < before.len() && stem.contains([' ', '\t']);
        follows_word(stem) && (is_apart || after.starts_with([' ', '\t']))
    })
}
