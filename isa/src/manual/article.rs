//! The page of one word: what it can mean, and each of those forms.

use serde::Serialize;
use utoipa::ToSchema;

use super::filter::mentions;
use super::words::Meaning;
use super::{Basis, Entry, Form, Manual, Processor, SelectionPattern, Word};
use crate::model::Instruction;

/// What is true of a word as a whole.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Article {
    /// The word that was looked up. `name` is the mnemonic that it is, or else its first meaning's.
    pub word: String,
    /// The mnemonics of the instructions that it can mean, the common one first.
    pub meanings: Vec<String>,
    /// Whether the records tell which CPUs have it. If not, `cpus` only rules some out.
    pub cpus_are_known: bool,
    #[serde(flatten)]
    pub entry: Entry,
}

/// One instruction that a word can mean.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct WordForm {
    #[serde(flatten)]
    pub form: Form,
    /// The syntax of the alias that gives the form this word, if one does.
    pub written_as: Option<String>,
    pub cpus_from: Basis,
    /// The options with which llvm-mc assembles the example to its bytes.
    pub llvm_mc: Option<String>,
}

impl Manual {
    /// With a processor, its lists tell only of the forms that this has. `needs` and `cpus` are
    /// always about all the forms.
    pub fn article(&self, word: &Word, processor: Option<&Processor>) -> Article {
        let all: Vec<Instruction> = self.forms_of_word(word).collect();
        Article {
            word: word.spelling.clone(),
            meanings: self.meanings(word).iter().map(|mnemonic| mnemonic.name.clone()).collect(),
            cpus_are_known: all.iter().any(|&form| self.is_told(form)),
            entry: self.entry_of(word.mnemonic, &all, processor),
        }
    }

    /// At most `limit` forms from `offset` on, and how many there are in all. A form is listed if
    /// `text` is part of its syntax, its record's name, its format or one of its CPUs.
    pub fn word_forms(
        &self,
        word: &Word,
        processor: Option<&Processor>,
        text: &str,
        offset: usize,
        limit: usize,
    ) -> (Vec<WordForm>, usize) {
        let is_wanted = |meaning: &&Meaning| {
            let form = self.form_of(**meaning);
            self.is_on(form, processor) && (text.trim().is_empty() || self.tells_of(form, text))
        };
        let wanted: Vec<&Meaning> = word.meanings.iter().filter(is_wanted).collect();
        let page = wanted.iter().skip(offset).take(limit).map(|&&meaning| {
            let instruction = self.form_of(meaning);
            let form = self.form(instruction, processor);
            WordForm {
                written_as: self.alias_of(meaning).map(|it| self.style.syntax(&it.asm_string)),
                cpus_from: self.requirement(instruction).basis,
                llvm_mc: form.example.as_ref().and_then(|it| self.llvm_mc_options(it)),
                form,
            }
        });
        (page.collect(), wanted.len())
    }

    /// At most `limit` of the word's selection patterns from `offset` on, and how many it has.
    pub fn word_patterns(
        &self,
        word: &Word,
        processor: Option<&Processor>,
        offset: usize,
        limit: usize,
    ) -> (Vec<SelectionPattern>, usize) {
        let found =
            self.selecting(self.forms_of_word(word).filter(|it| self.is_on(*it, processor)));
        (found.iter().skip(offset).take(limit).map(|it| self.spell(*it)).collect(), found.len())
    }

    fn tells_of(&self, form: Instruction, text: &str) -> bool {
        let syntax = self.style.syntax(form.asm_string());
        let headline = self.style.headline(form, self.record(form)).unwrap_or_default();
        let texts = [&syntax, &headline, form.name(), self.format_name(form).unwrap_or_default()];
        let cpus = self.requirement(form).availability.cpus.iter().map(String::as_str);
        mentions(texts.into_iter().chain(cpus), text)
    }
}
