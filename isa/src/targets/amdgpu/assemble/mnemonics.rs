//! Which records and aliases each mnemonic can mean.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::form::{Form, SharedSteps};
use crate::syntax::lower_case;
use crate::targets::amdgpu::tables::Tables;
use crate::targets::amdgpu::traits::Trait;
use crate::targets::amdgpu::vocabulary::Definition;

pub(crate) struct Mnemonics {
    by_name: FxHashMap<Box<str>, Mnemonic>,
    /// Older names that this GPU takes for newer ones.
    renamed: FxHashMap<Box<str>, Box<str>>,
    steps: SharedSteps,
}

#[derive(Default)]
pub(super) struct Mnemonic {
    /// Its position in the vocabulary.
    index: usize,
    available: OnceLock<Box<[Form]>>,
    unavailable: OnceLock<Box<[Form]>>,
}

impl Mnemonics {
    pub(crate) fn new(tables: &Tables) -> Self {
        let (machine, isa) = (&tables.machine, tables.isa());
        let names = tables.data.vocabulary.mnemonics.iter().enumerate();
        let by_name =
            names.map(|(index, name)| (name.into(), Mnemonic { index, ..Mnemonic::default() }));
        let by_name = by_name.collect();
        let renamed = (isa.mnemonic_aliases.iter())
            .filter(|alias| machine.meets(alias.requirement))
            .map(|alias| (lower_case(&alias.from).into(), lower_case(&alias.to).into()))
            .collect();
        Self { by_name, renamed, steps: SharedSteps::new() }
    }

    pub(super) fn find(&self, name: &str) -> Option<&Mnemonic> {
        // llvm-mc renames once as it parses and once more as it matches.
        let rename = |name| self.renamed.get(name).map(|renamed| &**renamed);
        let name = rename(name).map_or(name, |renamed| rename(renamed).unwrap_or(renamed));
        self.by_name.get(name)
    }

    /// The forms come in the order in which to try them.
    pub(super) fn available_forms<'a>(
        &self,
        mnemonic: &'a Mnemonic,
        tables: &Tables,
    ) -> &'a [Form] {
        let definitions = tables.data.vocabulary.definitions[mnemonic.index]
            .iter()
            .filter(|definition| definition.is_available(&tables.machine));
        mnemonic.available.get_or_init(|| self.forms(definitions, tables))
    }

    /// Gives the forms that need other features, which only messages use.
    pub(super) fn unavailable_forms<'a>(
        &self,
        mnemonic: &'a Mnemonic,
        tables: &Tables,
    ) -> &'a [Form] {
        let definitions = tables.data.vocabulary.definitions[mnemonic.index]
            .iter()
            .filter(|definition| !definition.is_available(&tables.machine));
        mnemonic.unavailable.get_or_init(|| self.forms(definitions, tables))
    }

    /// Within an encoding, the shorter of two dual forms goes first, then the one with fewer
    /// operands, then the one with more predicates.
    fn forms<'a>(
        &self,
        definitions: impl Iterator<Item = &'a Definition>,
        tables: &Tables,
    ) -> Box<[Form]> {
        let mut forms: Box<[Form]> = definitions
            .filter_map(|&definition| Form::compile(definition, &self.steps, tables))
            .collect();
        forms.sort_by_cached_key(|form| {
            let predicates = tables.isa().instruction(form.opcode.instruction).predicates().count();
            let plan = &form.opcode.plan;
            let is_last_resort = plan.is_long_dual() != plan.traits.has(Trait::StaysLongDual);
            (form.variant, is_last_resort, form.steps.len(), Reverse(predicates))
        });
        forms
    }
}
