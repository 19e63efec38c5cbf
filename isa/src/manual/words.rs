//! Every word that an assembler takes or prints, and the instructions that it can mean.
//!
//! A word is a mnemonic, an alias, or either with what is spelled inside it, as in `b.eq`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::filter::distinct;
use super::{Manual, Mnemonic};
use crate::error::Error;
use crate::model::{Alias, Instruction, InstructionId, MnemonicAlias};
use crate::syntax::asm_string::{self, Piece};

/// A word, with every instruction that it can mean.
pub struct Word<'a> {
    pub(super) spelling: String,
    /// The mnemonic that it is, or else that of its first meaning.
    pub(super) mnemonic: &'a Mnemonic,
    /// The common one comes first.
    pub(super) meanings: Vec<Meaning>,
}

#[derive(Clone, Copy)]
pub(super) struct Meaning {
    pub(super) form: InstructionId,
    /// The number of the `InstAlias` that gives the form this word.
    pub(super) alias: Option<u32>,
    is_printed: bool,
}

/// The keys are in lower case.
pub(super) type Vocabulary = FxHashMap<String, Vec<Meaning>>;

impl Word<'_> {
    pub fn spelling(&self) -> &str {
        &self.spelling
    }
}

impl Manual {
    /// Finds a word in any letter case, also with the operands that it has in a listing. A record's
    /// name leads to its mnemonic, and that of a pseudo instruction to what it becomes.
    pub fn word(&self, text: &str) -> Result<Word<'_>, Error> {
        let text = text.trim();
        let word = (self.spelled(text))
            .or_else(|| self.word_of_record(self.isa.find(text)?))
            .or_else(|| self.spelled(text.split_whitespace().next()?))
            .or_else(|| self.spelled(&self.style.mnemonic(text)?));
        word.ok_or_else(|| {
            let headwords = self.headwords();
            self.isa.unknown("mnemonic", text, headwords.iter().map(String::as_str))
        })
    }

    /// The mnemonics and aliases, sorted and in lower case.
    pub fn headwords(&self) -> Vec<String> {
        let listed = self.mnemonics.iter().flat_map(|it| it.aliases.iter().chain([&it.name]));
        let aliases = self.isa.aliases.iter().filter_map(|it| self.style.mnemonic(&it.asm_string));
        let words = listed.cloned().chain(aliases).map(|word| word.to_lowercase());
        let known = words.filter(|word| self.vocabulary().contains_key(word));
        known.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Every word, sorted, with the one of [`Manual::headwords`] that tells of its first meaning.
    pub fn spellings(&self) -> Vec<(&str, String)> {
        let headwords: FxHashSet<String> = self.headwords().into_iter().collect();
        let headword = |word: &str, first: Meaning| {
            let alias = self.alias_of(first).and_then(|it| self.style.mnemonic(&it.asm_string));
            let candidates = [Some(word), alias.as_deref(), self.form_of(first).headword()];
            let mut candidates = candidates.into_iter().flatten().map(str::to_lowercase);
            candidates.find(|it| headwords.contains(it))
        };
        let words = self.vocabulary().iter();
        let mut spellings: Vec<_> = words
            .filter_map(|(word, all)| Some((word.as_str(), headword(word, all[0])?)))
            .collect();
        spellings.sort();
        spellings
    }

    /// The instructions that a word can mean, the common one first.
    pub fn forms_of_word<'a>(&'a self, word: &'a Word) -> impl Iterator<Item = Instruction<'a>> {
        word.meanings.iter().map(|&meaning| self.form_of(meaning))
    }

    /// The mnemonics of the instructions that a word can mean, the common one first.
    pub fn meanings(&self, word: &Word) -> Vec<&Mnemonic> {
        let numbers = word.meanings.iter().filter_map(|it| self.rows[it.form.index()].mnemonic);
        distinct(numbers).into_iter().map(|number| &self.mnemonics[number]).collect()
    }

    pub(super) fn form_of(&self, meaning: Meaning) -> Instruction<'_> {
        self.isa.instruction(meaning.form)
    }

    pub(super) fn alias_of(&self, meaning: Meaning) -> Option<&Alias> {
        meaning.alias.map(|number| &self.isa.aliases[number as usize])
    }

    pub(super) fn own_word<'a>(&self, mnemonic: &'a Mnemonic) -> Word<'a> {
        let meanings = self.forms_of(mnemonic).map(Meaning::own).collect();
        Word { spelling: mnemonic.name.clone(), mnemonic, meanings }
    }

    /// A mnemonic lists an alias if that is printed for it, or can mean nothing else.
    pub(super) fn add_aliases(&mut self) {
        let mut uses = Vec::new();
        for alias in &self.isa.aliases {
            let mnemonic = self.rows[alias.instruction.index()].mnemonic;
            let word = self.style.mnemonic(&alias.asm_string);
            uses.extend(word.zip(mnemonic).map(|(word, it)| (word, it, alias.priority > 0)));
        }
        let mut meanings = FxHashMap::<String, FxHashSet<usize>>::default();
        let mut own = FxHashMap::<String, usize>::default();
        for (index, mnemonic) in self.mnemonics.iter().enumerate() {
            own.insert(mnemonic.name.to_lowercase(), index);
            meanings.entry(mnemonic.name.to_lowercase()).or_default().insert(index);
            for form in self.forms_of(mnemonic) {
                own.entry(form.mnemonic().to_lowercase()).or_insert(index);
            }
        }
        for alias in &self.isa.mnemonic_aliases {
            let mnemonic = own.get(&alias.to.to_lowercase());
            uses.extend(mnemonic.map(|&index| (alias.from.clone(), index, true)));
        }
        for (word, mnemonic, _) in &uses {
            meanings.entry(word.to_lowercase()).or_default().insert(*mnemonic);
        }
        for (word, index, is_printed) in uses {
            let Mnemonic { name, aliases, .. } = &mut self.mnemonics[index];
            let is_new = !word.eq_ignore_ascii_case(name) && !aliases.contains(&word);
            if is_new && (is_printed || meanings[&word.to_lowercase()].len() == 1) {
                aliases.push(word);
            }
        }
    }

    fn spelled(&self, text: &str) -> Option<Word<'_>> {
        let spelling = text.to_lowercase();
        let meanings = self.vocabulary().get(&spelling)?.clone();
        let own = self.mnemonics.binary_search_by(|it| it.name.to_lowercase().cmp(&spelling));
        Some(match own.map(|index| &self.mnemonics[index]) {
            Ok(mnemonic) => Word { spelling: mnemonic.name.clone(), mnemonic, meanings },
            Err(_) => Word { spelling, mnemonic: self.listed_under(meanings[0].form)?, meanings },
        })
    }

    fn word_of_record(&self, record: Instruction) -> Option<Word<'_>> {
        let is_meant = |form: Instruction| {
            form.id() == record.id() || self.pseudos_of(form).any(|it| it.id() == record.id())
        };
        let mnemonic = (self.listed_under(record.id()))
            .or_else(|| self.mnemonics.iter().find(|it| self.forms_of(it).any(is_meant)))?;
        let mut word = self.own_word(mnemonic);
        word.meanings.sort_by_key(|&meaning| !is_meant(self.form_of(meaning)));
        Some(word)
    }

    pub(super) fn listed_under(&self, form: InstructionId) -> Option<&Mnemonic> {
        self.rows[form.index()].mnemonic.map(|index| &self.mnemonics[index])
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| {
            let mut vocabulary = Vocabulary::default();
            self.learn_forms(&mut vocabulary);
            self.learn_aliases(&mut vocabulary);
            for alias in &self.isa.mnemonic_aliases {
                let renamed = self.renamed_by(alias, &vocabulary);
                if !renamed.is_empty() {
                    vocabulary.entry(alias.from.to_lowercase()).or_default().extend(renamed);
                }
            }
            for meanings in vocabulary.values_mut() {
                meanings.sort_by_cached_key(|&meaning| self.rank(meaning));
                let mut seen = FxHashSet::default();
                meanings.retain(|meaning| seen.insert(meaning.form));
                meanings.shrink_to_fit();
            }
            vocabulary
        })
    }

    fn learn_forms(&self, vocabulary: &mut Vocabulary) {
        for mnemonic in &self.mnemonics {
            for form in self.forms_of(mnemonic) {
                let mut words = vec![mnemonic.name.to_lowercase()];
                let others = self.style.other_words(form);
                for text in others.iter().map(String::as_str).chain([form.asm_string()]) {
                    words.extend(self.first_words(text));
                }
                for word in words {
                    vocabulary.entry(word).or_default().push(Meaning::own(form));
                }
                // An assembler that shortens an instruction prints the short one as the long one.
                for short in self.style.shorter_forms(form, &[]) {
                    let meaning = Meaning { form: short, alias: None, is_printed: false };
                    vocabulary.entry(mnemonic.name.to_lowercase()).or_default().push(meaning);
                }
            }
        }
    }

    fn learn_aliases(&self, vocabulary: &mut Vocabulary) {
        for (number, alias) in (0..).zip(&self.isa.aliases) {
            let form = self.isa.instruction(alias.instruction);
            let Some(headword) = self.style.mnemonic(&alias.asm_string) else { continue };
            let mut words = self.first_words(&alias.asm_string);
            words.push(headword.to_lowercase());
            let shorter = self.style.shorter_forms(form, &alias.arguments);
            for form in [form.id()].into_iter().chain(shorter) {
                let meaning = Meaning { form, alias: Some(number), is_printed: alias.priority > 0 };
                for word in words.iter().filter(|_| self.listed_under(form).is_some()) {
                    vocabulary.entry(word.clone()).or_default().push(meaning);
                }
            }
        }
    }

    /// The meanings of the word that the alias stands for, on the CPUs that have the alias.
    fn renamed_by(&self, alias: &MnemonicAlias, vocabulary: &Vocabulary) -> Vec<Meaning> {
        let cpus = self.isa.cpus.iter().map(|cpu| self.isa.meets(alias.requirement, &cpu.features));
        let has_alias: Vec<bool> = cpus.collect();
        let shares_a_cpu = |meaning: &&Meaning| {
            let has_form = &self.requirement(self.form_of(**meaning)).is_met;
            let is_optional = !has_form.contains(&true) || !has_alias.contains(&true);
            is_optional || has_form.iter().zip(&has_alias).any(|(form, alias)| form & alias)
        };
        let meanings = vocabulary.get(&alias.to.to_lowercase()).into_iter().flatten();
        meanings.filter(shares_a_cpu).map(|&it| Meaning { is_printed: false, ..it }).collect()
    }

    /// Every way to spell the first word of an `AsmString`, in both its variants.
    fn first_words(&self, asm_string: &str) -> Vec<String> {
        let mut words = Vec::new();
        for variant in distinct([0, 1].map(|number| asm_string::variant(asm_string, number))) {
            let mut starts = vec![String::new()];
            for piece in asm_string::pieces(&variant) {
                let (endings, is_last) = match &piece {
                    Piece::Text(text) => match text.split_once(char::is_whitespace) {
                        Some((ending, _)) => (&[ending][..], true),
                        None => (&[text.as_str()][..], false),
                    },
                    Piece::Operand { name, .. } => (self.style.infixes(name), false),
                };
                if endings.is_empty() {
                    break;
                }
                let longer =
                    starts.iter().flat_map(|it| endings.iter().map(move |end| it.clone() + end));
                starts = longer.collect();
                if is_last {
                    break;
                }
            }
            words.extend(starts.iter().map(|word| word.to_lowercase()));
        }
        words.retain(|word| word.starts_with(char::is_alphabetic) && word != "if");
        words
    }

    /// What is printed comes before what is only accepted, and the base set before its extensions.
    fn rank(&self, meaning: Meaning) -> impl Ord + use<'_> {
        let form = self.form_of(meaning);
        let requirement = self.requirement(form);
        let is_hidden = (form.is_pseudo(), form.is_codegen_only(), !meaning.is_printed);
        let priority = self.alias_of(meaning).map(|alias| Reverse(alias.priority));
        let size = form.encoding().map(|encoding| encoding.size());
        let spread = Reverse(requirement.availability.cpus.len());
        let is_extension = !requirement.features.is_empty();
        (is_hidden, is_extension, priority, size, spread, form.operands().len(), form.name())
    }
}

impl Meaning {
    fn own(form: Instruction) -> Meaning {
        Meaning { form: form.id(), alias: None, is_printed: !form.is_parser_only() }
    }
}
