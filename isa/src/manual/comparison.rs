//! What one CPU has that another has not.

use std::collections::BTreeSet;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Manual, Mnemonic, Processor};
use crate::model::{FeatureSet, Instruction};

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[schema(as = CpuComparison)]
pub struct Comparison {
    pub from: String,
    pub to: String,
    pub features_added: Vec<String>,
    pub features_removed: Vec<String>,
    pub added: Vec<MnemonicChange>,
    pub removed: Vec<MnemonicChange>,
    /// Mnemonics whose fixed bits changed.
    pub reencoded: Vec<MnemonicChange>,
    /// Instructions that have another mnemonic.
    pub renamed: Vec<MnemonicChange>,
    /// Mnemonics that only gained forms, or only lost some.
    pub other_forms: Vec<MnemonicChange>,
    pub unchanged: usize,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct MnemonicChange {
    pub name: String,
    /// The first CPU's name for it, if it was renamed.
    pub old_name: Option<String>,
    /// The plainest of the records that only the first CPU has, with its fixed bits.
    pub old_record: Option<String>,
    pub old_bits: Option<String>,
    /// The plainest of the records that only the second CPU has, with its fixed bits.
    pub new_record: Option<String>,
    pub new_bits: Option<String>,
    /// Whether fixed bits changed. An instruction can be both renamed and encoded anew.
    pub is_reencoded: bool,
}

/// A mnemonic's forms on one CPU.
struct Side<'a> {
    mnemonic: &'a Mnemonic,
    forms: Vec<Instruction<'a>>,
}

/// What makes two forms the same to a machine: their bits or, if they have none, their record.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity<'a> {
    Bits { size: usize, bits: u128 },
    Record(&'a str),
}

impl Manual {
    /// What changes from one processor to another, mnemonic by mnemonic.
    pub fn compare(&self, from: &Processor, to: &Processor) -> Comparison {
        let only = |these: &FeatureSet, those: &FeatureSet| {
            self.names_of(these.iter().filter(|&feature| !those.contains(feature)))
        };
        let mut comparison = Comparison {
            from: from.cpu.clone(),
            to: to.cpu.clone(),
            features_added: only(&to.features, &from.features),
            features_removed: only(&from.features, &to.features),
            ..Comparison::default()
        };
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        for mnemonic in &self.mnemonics {
            let side = |on| Side { mnemonic, forms: self.forms_on(mnemonic, Some(on)).collect() };
            let (old, new) = (side(from), side(to));
            match (old.forms.is_empty(), new.forms.is_empty()) {
                (true, true) => {}
                (true, false) => come.push(new),
                (false, true) => gone.push(old),
                (false, false) => match change(Some(&old), Some(&new)) {
                    it if it.is_reencoded => comparison.reencoded.push(it),
                    it if it.old_record.is_some() || it.new_record.is_some() => {
                        comparison.other_forms.push(it);
                    }
                    _ => comparison.unchanged += 1,
                },
            }
        }

        let mut gone: Vec<_> =
            gone.into_iter().map(|old| (self.names_of_instruction(&old), old)).collect();
        for new in come {
            let names = self.names_of_instruction(&new);
            match gone.iter().position(|(theirs, _)| !theirs.is_disjoint(&names)) {
                Some(at) => comparison.renamed.push(change(Some(&gone.remove(at).1), Some(&new))),
                None => comparison.added.push(change(None, Some(&new))),
            }
        }
        comparison.removed = gone.iter().map(|(_, old)| change(Some(old), None)).collect();
        comparison
    }

    /// Two mnemonics that share one of these are names of one instruction. Equal bits alone prove
    /// nothing, since a free opcode is often used again.
    fn names_of_instruction(&self, side: &Side) -> BTreeSet<String> {
        let pseudos = side.forms.iter().flat_map(|&form| self.pseudos_of(form));
        let pseudos = pseudos.map(|pseudo| format!("pseudo {}", pseudo.name()));
        let names = side.mnemonic.aliases.iter().chain([&side.mnemonic.name]);
        names.map(|name| name.to_lowercase().replace(['_', '.'], "")).chain(pseudos).collect()
    }
}

fn change(old: Option<&Side>, new: Option<&Side>) -> MnemonicChange {
    let (lost, gained) = (first_only_in(old, new), first_only_in(new, old));
    let name = |side: Option<&Side>| side.map(|side| side.mnemonic.name.clone());
    let record = |form: Option<Instruction>| form.map(|form| form.name().to_owned());
    let (old_bits, new_bits) = (lost.and_then(fixed_bits), gained.and_then(fixed_bits));
    MnemonicChange {
        name: name(new.or(old)).unwrap_or_default(),
        old_name: name(old).filter(|_| new.is_some() && name(old) != name(new)),
        old_record: record(lost),
        new_record: record(gained),
        is_reencoded: old_bits.is_some() && new_bits.is_some(),
        old_bits,
        new_bits,
    }
}

fn first_only_in<'a>(side: Option<&Side<'a>>, other: Option<&Side>) -> Option<Instruction<'a>> {
    let theirs: BTreeSet<_> =
        other.iter().flat_map(|it| &it.forms).map(|it| identity(*it)).collect();
    side?.forms.iter().copied().find(|&form| !theirs.contains(&identity(form)))
}

/// Bits that an instruction fixes at zero are no change when a later CPU gives them a meaning.
fn identity(form: Instruction<'_>) -> Identity<'_> {
    match form.encoding() {
        Some(it) => Identity::Bits { size: it.size(), bits: it.bits() },
        None => Identity::Record(form.name()),
    }
}

fn fixed_bits(form: Instruction) -> Option<String> {
    let encoding = form.encoding()?;
    Some(format!("{:#0width$x}", encoding.bits(), width = 2 + 2 * encoding.size().min(16)))
}
