//! What the manual says about one mnemonic as a whole.

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;

use super::filter::distinct;
use super::{Intrinsic, Manual, Mnemonic, Need, Processor, SelectionPattern};
use crate::model::{Alias, AliasArgument, Instruction};

/// What is true of a mnemonic as a whole.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = MnemonicEntry)]
pub struct Entry {
    pub name: String,
    /// Other words that an assembler takes for one of its forms.
    pub other_names: Vec<String>,
    /// The CPUs that have any form with no feature added.
    pub cpus: Vec<String>,
    /// What every form needs.
    pub needs: Vec<Need>,
    pub formats: Vec<String>,
    pub aliases: Vec<AliasEntry>,
    pub intrinsics: Vec<Intrinsic>,
    /// The first of the patterns that select a form, or a pseudo instruction that becomes one.
    pub patterns: Vec<SelectionPattern>,
    pub pattern_count: usize,
}

/// Another way to write a form.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct AliasEntry {
    pub syntax: String,
    /// The form's record, and its operands.
    pub record: String,
    pub arguments: Vec<String>,
}

impl Manual {
    /// With a processor, its lists tell only of the forms that this has.
    pub fn entry(&self, mnemonic: &Mnemonic, processor: Option<&Processor>) -> Entry {
        self.entry_of(mnemonic, &self.forms_of(mnemonic).collect::<Vec<_>>(), processor)
    }

    pub(super) fn entry_of(
        &self,
        mnemonic: &Mnemonic,
        all: &[Instruction],
        processor: Option<&Processor>,
    ) -> Entry {
        let forms = all.iter().copied().filter(|&form| self.is_on(form, processor));
        // A form of which the records tell nothing has no say beside one of which they do.
        let any_is_told = all.iter().any(|&form| self.is_told(form));
        let told = all.iter().copied().filter(|&form| self.is_told(form) || !any_is_told);
        let listed: FxHashSet<_> = forms.clone().map(Instruction::id).collect();
        let is_listed = |alias: &&Alias| listed.contains(&alias.instruction);
        let aliases = self.isa.aliases.iter().filter(is_listed).map(|it| self.alias(it));
        let mut aliases: Vec<AliasEntry> = aliases.collect();
        aliases.dedup_by(|next, kept| next.syntax == kept.syntax);
        let (patterns, pattern_count, intrinsics) = self.selection_of(forms.clone());
        Entry {
            name: mnemonic.name.clone(),
            other_names: mnemonic.aliases.clone(),
            cpus: self.cpus_with(told.clone()),
            needs: self.shared_needs(told),
            formats: self.formats_of(forms),
            aliases,
            intrinsics,
            patterns,
            pattern_count,
        }
    }

    pub(super) fn shared_needs<'a>(
        &self,
        mut forms: impl Iterator<Item = Instruction<'a>>,
    ) -> Vec<Need> {
        let needs = |form| &self.requirement(form).availability.needs;
        let mut shared = forms.next().map(needs).cloned().unwrap_or_default();
        for form in forms {
            shared.retain(|need| needs(form).iter().any(|it| it.brief() == need.brief()));
        }
        shared
    }

    pub(super) fn formats_of<'a>(
        &self,
        forms: impl Iterator<Item = Instruction<'a>>,
    ) -> Vec<String> {
        let names = distinct(forms.filter_map(|form| self.format_name(form)));
        names.into_iter().map(str::to_owned).collect()
    }

    /// The CPUs that have any of the instructions, in the target's order.
    fn cpus_with<'a>(&self, instructions: impl Iterator<Item = Instruction<'a>>) -> Vec<String> {
        let numbers = distinct(instructions.map(|it| self.rows[it.id().index()].requirement));
        let has_one = |cpu: usize| numbers.iter().any(|&it| self.requirements[it].is_met[cpu]);
        let cpus = self.isa.cpus.iter().enumerate().filter(|(index, _)| has_one(*index));
        cpus.map(|(_, cpu)| cpu.name.clone()).collect()
    }

    fn alias(&self, alias: &Alias) -> AliasEntry {
        let arguments = alias.arguments.iter().map(|argument| match argument {
            AliasArgument::Operand(name, _) => format!("${name}"),
            AliasArgument::Register(register) => self.isa.register(*register).name.clone(),
            AliasArgument::NoRegister => "zero_reg".to_owned(),
            AliasArgument::Integer(number) => number.to_string(),
        });
        AliasEntry {
            syntax: self.style.syntax(&alias.asm_string),
            record: self.isa.instruction(alias.instruction).name().to_owned(),
            arguments: arguments.collect(),
        }
    }
}
