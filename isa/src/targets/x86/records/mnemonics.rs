//! Which records and aliases each mnemonic of one syntax can stand for.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tdgrok_tablegen::Records;

use crate::model::{Id, InstructionId, Isa, StringId, Strings};
use crate::syntax::asm_string;
use crate::targets::x86::release::Release;

/// What `AsmVariantName` calls each syntax.
pub(crate) const VARIANT_NAMES: [&str; 2] = ["att", "intel"];

#[derive(Serialize, Deserialize)]
pub(crate) struct Mnemonics {
    /// These are sorted.
    names: Strings,
    /// For each name, where its run of `sources` ends.
    ends: Vec<u32>,
    sources: Vec<Source>,
}

/// A record that gives a mnemonic a meaning. An alias is an index into the model's list.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Source {
    Instruction(InstructionId),
    Alias(u32),
    MnemonicAlias(u32),
}

impl Mnemonics {
    pub(super) fn new(
        records: &Records,
        isa: &Isa,
        encodable: &[InstructionId],
        variant: usize,
    ) -> Mnemonics {
        let is_in_variant = |name: &str| name.is_empty() || name == VARIANT_NAMES[variant];
        // Where their operands do not tell two forms apart, this does.
        let counts_predicates = !Release(records.dialect().version()).prefers_earlier_records();
        let turn = |id, requirement| {
            let record = records.get(isa.instruction(id).name());
            let position =
                record.filter(|it| it.flag("HasPositionOrder")).map(|it| it.id().index());
            let count = isa.predicates_of(requirement).count();
            (Reverse(if counts_predicates { count } else { 0 }), position)
        };
        let mut by_name = BTreeMap::<String, Vec<_>>::new();
        let mut add = |name: &str, turn, source| {
            by_name.entry(name.to_owned()).or_default().push((turn, source))
        };

        for instruction in encodable.iter().map(|&id| isa.instruction(id)) {
            if !instruction.is_codegen_only() && is_in_variant(instruction.variant()) {
                let (id, name) =
                    (instruction.id(), asm_string::first_word(instruction.asm_string(), variant));
                add(&name, turn(id, instruction.requirement()), Source::Instruction(id));
            }
        }
        for (alias, index) in isa.aliases.iter().zip(0..).filter(|it| is_in_variant(&it.0.variant))
        {
            let name = asm_string::first_word(&alias.asm_string, variant);
            add(&name, turn(alias.instruction, alias.requirement), Source::Alias(index));
        }
        for (alias, index) in
            isa.mnemonic_aliases.iter().zip(0..).filter(|it| is_in_variant(&it.0.variant))
        {
            // One that is for this syntax alone comes first.
            let turn = (Reverse(usize::from(!alias.variant.is_empty())), None);
            add(&alias.from, turn, Source::MnemonicAlias(index));
        }

        let (mut ends, mut sources) = (Vec::new(), Vec::new());
        for turns in by_name.values_mut() {
            turns.sort_by_key(|(turn, _)| *turn);
            sources.extend(turns.iter().map(|(_, source)| *source));
            ends.push(sources.len() as u32);
        }
        Mnemonics { names: by_name.into_keys().collect(), ends, sources }
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn name(&self, index: usize) -> &str {
        self.names.get(StringId::new(index))
    }

    pub(crate) fn sources(&self, index: usize) -> &[Source] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.sources[start as usize..self.ends[index] as usize]
    }
}
