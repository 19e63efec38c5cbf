//! What one CPU has that another has not.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

use super::{Manual, Mnemonic, Processor};
use crate::model::{FeatureSet, Instruction};
use crate::reply::Bytes;

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[schema(as = CpuComparison)]
pub struct Comparison {
    pub from: String,
    pub to: String,
    pub features_added: Vec<String>,
    pub features_removed: Vec<String>,
    pub added: Vec<MnemonicChange>,
    pub removed: Vec<MnemonicChange>,
    /// Mnemonics of which the same text gives other bytes.
    pub reencoded: Vec<MnemonicChange>,
    /// Instructions that have another mnemonic.
    pub renamed: Vec<MnemonicChange>,
    /// Mnemonics that gained or lost forms.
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
    /// Whether the same operands give other bytes. A renamed instruction can be encoded anew too.
    pub is_reencoded: bool,
}

/// A comparison, with the forms and the bytes behind it.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[schema(as = CpuChanges)]
#[non_exhaustive]
pub struct Changes {
    #[serde(flatten)]
    pub comparison: Comparison,
    /// For each mnemonic that was renamed, re-encoded or given other forms, by its `name`.
    pub details: BTreeMap<String, ChangeDetail>,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[non_exhaustive]
pub struct ChangeDetail {
    /// The records whose bits only the first CPU has, and those whose bits only the second has.
    pub lost: Vec<String>,
    pub gained: Vec<String>,
    pub reencoding: Option<Reencoding>,
}

/// One instruction, and what each of two CPUs makes of it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Reencoding {
    /// The two texts differ only if the mnemonic was renamed.
    pub old_text: String,
    pub new_text: String,
    #[schema(value_type = String)]
    pub old_bytes: Bytes,
    #[schema(value_type = String)]
    pub new_bytes: Bytes,
}

/// A mnemonic's forms on one CPU.
struct Side<'a> {
    mnemonic: &'a Mnemonic,
    on: &'a Processor,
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
        self.changes(from, to).comparison
    }

    /// Works like [`Manual::compare`], and says what each change consists of.
    pub fn changes(&self, from: &Processor, to: &Processor) -> Changes {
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
        let mut details = BTreeMap::new();
        let mut both = |old: &Side, new: &Side| {
            let (change, detail) = self.change_between(old, new);
            if change.old_name.is_some()
                || change.is_reencoded
                || !detail.lost.is_empty()
                || !detail.gained.is_empty()
            {
                details.insert(change.name.clone(), detail);
            }
            change
        };
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        for mnemonic in &self.mnemonics {
            let side =
                |on| Side { mnemonic, on, forms: self.forms_on(mnemonic, Some(on)).collect() };
            let (old, new) = (side(from), side(to));
            match (old.forms.is_empty(), new.forms.is_empty()) {
                (true, true) => {}
                (true, false) => come.push(new),
                (false, true) => gone.push(old),
                (false, false) => match both(&old, &new) {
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
                Some(at) => comparison.renamed.push(both(&gone.remove(at).1, &new)),
                None => comparison.added.push(change(None, Some(&new))),
            }
        }
        comparison.removed = gone.iter().map(|(_, old)| change(Some(old), None)).collect();
        Changes { comparison, details }
    }

    fn change_between(&self, old: &Side, new: &Side) -> (MnemonicChange, ChangeDetail) {
        let names =
            |side, other| only_in(Some(side), Some(other)).map(|it| it.name().to_owned()).collect();
        let reencoding = self.reencoding(old, new);
        let change =
            MnemonicChange { is_reencoded: reencoding.is_some(), ..change(Some(old), Some(new)) };
        (change, ChangeDetail { lost: names(old, new), gained: names(new, old), reencoding })
    }

    /// Assembles the first CPU's examples on the second. An extension that only makes the assembler
    /// choose a shorter instruction re-encodes nothing.
    fn reencoding(&self, old: &Side, new: &Side) -> Option<Reencoding> {
        let mut own = old
            .forms
            .iter()
            .filter(|&&form| !self.style.has_extensions() || !self.is_on(form, Some(new.on)));
        own.find_map(|&form| {
            let example = self.example(form, Some(old.on))?;
            let new_text = example.text.replacen(&old.mnemonic.name, &new.mnemonic.name, 1);
            let new_bytes =
                Bytes(self.codec(new.on)?.codec.assemble_one(&new_text)?.bytes.to_vec());
            let (old_text, old_bytes) = (example.text, example.bytes);
            (old_bytes != new_bytes).then_some(Reencoding {
                old_text,
                new_text,
                old_bytes,
                new_bytes,
            })
        })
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
    let (lost, gained) = (only_in(old, new).next(), only_in(new, old).next());
    let name = |side: Option<&Side>| side.map(|side| side.mnemonic.name.clone());
    let record = |form: Option<Instruction>| form.map(|form| form.name().to_owned());
    let (old_bits, new_bits) = (lost.and_then(fixed_bits), gained.and_then(fixed_bits));
    MnemonicChange {
        name: name(new.or(old)).unwrap_or_default(),
        old_name: name(old).filter(|_| new.is_some() && name(old) != name(new)),
        old_record: record(lost),
        new_record: record(gained),
        is_reencoded: false,
        old_bits,
        new_bits,
    }
}

fn only_in<'a>(
    side: Option<&'a Side>,
    other: Option<&'a Side>,
) -> impl Iterator<Item = Instruction<'a>> {
    let theirs: BTreeSet<_> =
        other.iter().flat_map(|it| &it.forms).map(|it| identity(*it)).collect();
    let forms = side.into_iter().flat_map(|it| it.forms.iter().copied());
    forms.filter(move |&form| !theirs.contains(&identity(form)))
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
