//! The forms of each mnemonic, in the order in which the assembler tries them.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::form::Form;
use super::language::Language;
use super::outline::Outline;
use crate::error::Error;
use crate::model::RequirementId;
use crate::targets::x86::records::{Mnemonics, Source};

pub(super) struct Vocabulary {
    mnemonics: Arc<Mnemonics>,
    /// This maps the hash of a name to its index. The rare name that it lacks is searched for.
    by_hash: FxHashMap<u64, u32>,
    words: Vec<OnceLock<Box<Word>>>,
}

#[derive(Default)]
pub(super) struct Word {
    pub(super) forms: Vec<Form>,
    /// There is one for each form. They are apart so that they can be searched quickly.
    pub(super) outlines: Vec<Outline>,
    /// The mnemonics that it can be another name for. The first that applies wins.
    renamings: Vec<(RequirementId, usize)>,
}

impl Vocabulary {
    pub(super) fn new(language: &Language) -> Result<Vocabulary, Error> {
        let mnemonics = language.data.mnemonics(language.variant())?;
        let hashed = |index| (FxBuildHasher.hash_one(mnemonics.name(index)), index as u32);
        let by_hash = (0..mnemonics.len()).map(hashed).collect();
        let words = (0..mnemonics.len()).map(|_| OnceLock::new()).collect();
        Ok(Vocabulary { mnemonics, by_hash, words })
    }

    /// Gives what the mnemonic stands for in the end. `meets` judges the records' `Predicates`.
    #[inline]
    pub(super) fn meaning(
        &self,
        language: &Language,
        mnemonic: &str,
        meets: impl Fn(RequirementId) -> bool,
    ) -> Option<&Word> {
        let word = self.word(language, self.index(mnemonic)?);
        let renaming = word.renamings.iter().find(|(requirement, _)| meets(*requirement));
        Some(renaming.map_or(word, |&(_, other)| self.word(language, other)))
    }

    pub(super) fn knows(&self, mnemonic: &str) -> bool {
        self.index(mnemonic).is_some()
    }

    #[inline]
    fn index(&self, name: &str) -> Option<usize> {
        let index = *self.by_hash.get(&FxBuildHasher.hash_one(name))? as usize;
        let is_named = |index: &usize| self.mnemonics.name(*index) == name;
        Some(index).filter(is_named).or_else(|| (0..self.mnemonics.len()).find(is_named))
    }

    #[inline]
    fn word(&self, language: &Language, index: usize) -> &Word {
        self.words[index].get_or_init(|| Box::new(self.compile(language, index)))
    }

    fn compile(&self, language: &Language, index: usize) -> Word {
        let isa = language.isa();
        let mut word = Word::default();
        for &source in self.mnemonics.sources(index) {
            match source {
                Source::Instruction(id) => word.forms.extend(
                    language.data.plan(id).and_then(|it| Form::of_instruction(language, it)),
                ),
                Source::Alias(index) => {
                    word.forms.extend(Form::of_alias(language, &isa.aliases[index as usize]))
                }
                Source::MnemonicAlias(index) => {
                    let alias = &isa.mnemonic_aliases[index as usize];
                    word.renamings.extend(self.index(&alias.to).map(|to| (alias.requirement, to)));
                }
            }
        }
        word.forms.sort_by_cached_key(Form::ranks);
        word.outlines = word.forms.iter().map(Form::outline).collect();
        word
    }
}
