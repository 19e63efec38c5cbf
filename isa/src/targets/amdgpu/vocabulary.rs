//! The records and aliases of each mnemonic. Sorting 25,000 of them out takes longer than one
//! instruction may, so it is done at index time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{InstructionId, Isa, LazyList, Strings};
use crate::syntax::lower_case;

#[derive(Serialize, Deserialize)]
pub(super) struct Vocabulary {
    /// They are in lower case, and have no suffix.
    pub(super) mnemonics: Strings,
    /// It has a list for each mnemonic, with the definitions of every GPU.
    pub(super) definitions: LazyList<Vec<Definition>>,
}

/// The record whose `AsmString` a form is.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Definition {
    Record(InstructionId),
    /// An index in the model's aliases.
    Alias(usize),
}

/// Endings of a mnemonic that choose an encoding. A longer one precedes its own endings.
pub(super) const ENCODING_SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];

impl Vocabulary {
    pub(super) fn gather(isa: &Isa) -> Vocabulary {
        let records = isa
            .instructions()
            .filter(|instruction| instruction.has_encoding() && !instruction.is_codegen_only())
            .map(|instruction| (instruction.asm_string(), Definition::Record(instruction.id())));
        let aliases = isa.aliases.iter().enumerate();
        let aliases = aliases.map(|(index, it)| (it.asm_string.as_str(), Definition::Alias(index)));
        let mut by_name = BTreeMap::<String, Vec<Definition>>::new();
        for (asm_string, definition) in records.chain(aliases) {
            let spelled = lower_case(split_mnemonic(asm_string).0);
            by_name.entry(split_suffix(&spelled).0.to_owned()).or_default().push(definition);
        }
        let mnemonics = by_name.keys().cloned().collect();
        Vocabulary { mnemonics, definitions: by_name.into_values().collect() }
    }
}

/// The first word of an `AsmString`, and the rest.
pub(super) fn split_mnemonic(asm_string: &str) -> (&str, &str) {
    let length = asm_string.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    asm_string.split_at(length.unwrap_or(asm_string.len()))
}

/// `v_add_f32_e64` as `v_add_f32` and `_e64`.
pub(super) fn split_suffix(mnemonic: &str) -> (&str, &'static str) {
    let split = |suffix| Some((mnemonic.strip_suffix(suffix)?, suffix));
    ENCODING_SUFFIXES.into_iter().find_map(split).unwrap_or((mnemonic, ""))
}
