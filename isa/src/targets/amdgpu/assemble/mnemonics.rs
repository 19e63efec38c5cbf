//! Which records and aliases each mnemonic can mean.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::form::{Form, SharedSteps, Spelling};
use crate::machine::Machine;
use crate::syntax::lower_case;
use crate::targets::amdgpu::Context;
use crate::targets::amdgpu::opcode::{split_mnemonic, split_suffix};

pub(crate) struct Mnemonics {
    by_name: FxHashMap<Box<str>, Mnemonic>,
    /// Older names that this GPU takes for newer ones.
    renamed: FxHashMap<Box<str>, Box<str>>,
    steps: SharedSteps,
}

#[derive(Default)]
pub(super) struct Mnemonic {
    /// On every GPU.
    spellings: Vec<Spelling>,
    available: OnceLock<Box<[Form]>>,
    unavailable: OnceLock<Box<[Form]>>,
}

impl Mnemonics {
    pub(crate) fn new(machine: &Machine) -> Self {
        let isa = machine.isa();
        let records = isa
            .instructions()
            .filter(|instruction| {
                instruction.encoding().is_some() && !instruction.is_codegen_only()
            })
            .map(|instruction| (instruction.asm_string(), Spelling::Record(instruction.id())));
        let aliases = isa
            .aliases()
            .iter()
            .enumerate()
            .map(|(index, alias)| (alias.asm_string.as_str(), Spelling::Alias(index)));
        let mut by_name = FxHashMap::<Box<str>, Mnemonic>::default();
        for (asm_string, spelling) in records.chain(aliases) {
            let spelled = lower_case(split_mnemonic(asm_string).0);
            let (name, _) = split_suffix(&spelled);
            match by_name.get_mut(name) {
                Some(mnemonic) => mnemonic.spellings.push(spelling),
                None => by_name.entry(name.into()).or_default().spellings.push(spelling),
            }
        }
        let renamed = (isa.mnemonic_aliases().iter())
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

    /// In the order to try them.
    pub(super) fn available_forms<'a>(
        &self,
        mnemonic: &'a Mnemonic,
        machine: &Machine,
        context: Context,
    ) -> &'a [Form] {
        let spellings = mnemonic.spellings.iter().filter(|spelling| spelling.is_available(machine));
        mnemonic.available.get_or_init(|| self.forms(spellings, context))
    }

    /// Those that need other features.
    pub(super) fn unavailable_forms<'a>(
        &self,
        mnemonic: &'a Mnemonic,
        machine: &Machine,
        context: Context,
    ) -> &'a [Form] {
        let spellings =
            mnemonic.spellings.iter().filter(|spelling| !spelling.is_available(machine));
        mnemonic.unavailable.get_or_init(|| self.forms(spellings, context))
    }

    /// Within an encoding, the form with fewer operands goes first, then the one with more predicates.
    fn forms<'a>(
        &self,
        spellings: impl Iterator<Item = &'a Spelling>,
        context: Context,
    ) -> Box<[Form]> {
        let mut forms: Box<[Form]> = spellings
            .filter_map(|&spelling| Form::compile(spelling, &self.steps, context))
            .collect();
        forms.sort_by_cached_key(|form| {
            let predicates = context.isa.instruction(form.opcode.instruction).predicates().count();
            (form.variant, form.steps.len(), Reverse(predicates))
        });
        forms
    }
}
