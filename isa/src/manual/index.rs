//! The index of instructions.

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;

use super::filter::{distinct, mentions};
use super::patterns::FLAGS;
use super::{Manual, Mnemonic, Processor};
use crate::error::Error;
use crate::model::Instruction;
use crate::opcodes::is_common;
use crate::reply::Place;

/// A mnemonic is listed if one of its forms passes every test. An empty text tests nothing.
#[derive(Default)]
pub struct IndexFilter<'a> {
    /// Part of a mnemonic, an alias or a record's name, or any whole word that means the form.
    pub text: &'a str,
    pub processor: Option<&'a Processor>,
    /// A feature that the form asks for, or that implies all that it lacks on the default CPU.
    pub feature: &'a str,
    pub format: &'a str,
    pub flag: &'a str,
    /// The register class of an operand.
    pub class: &'a str,
}

/// A mnemonic, as far as its forms pass a filter.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct IndexRow {
    pub name: String,
    pub other_names: Vec<String>,
    /// The syntax of the plainest form.
    pub syntax: String,
    pub forms: usize,
    pub formats: Vec<String>,
    /// What every form needs.
    pub needs: Vec<String>,
}

/// An instruction that only the compiler knows, and that becomes no single real one.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Unspelled {
    pub record: String,
    pub source: Place,
}

impl Manual {
    /// The mnemonics that pass a filter, by name.
    pub fn index(&self, filter: &IndexFilter) -> Result<Vec<IndexRow>, Error> {
        let given = |text: &str| !text.trim().is_empty();
        let feature = given(filter.feature).then(|| self.feature_id(filter.feature)).transpose()?;
        let is_brought = feature.map(|it| self.brought_by(it));
        let class = given(filter.class).then(|| self.class_id(filter.class)).transpose()?;
        let flag = self.choose("flag", filter.flag, || FLAGS.into_iter())?;
        let format = self
            .choose("format", filter.format, || self.format_names().iter().map(String::as_str))?;

        let word = given(filter.text).then(|| self.word(filter.text).ok()).flatten();
        let meant: FxHashSet<_> =
            word.iter().flat_map(|it| &it.meanings).map(|it| it.form).collect();

        let passes = |mnemonic: &Mnemonic, form: Instruction| {
            let mut kinds = form.operands().iter().map(|it| self.isa.operand_kind(it.kind));
            let names = [mnemonic.name.as_str(), form.mnemonic(), form.name()];
            let names = names.into_iter().chain(mnemonic.aliases.iter().map(String::as_str));
            (mentions(names, filter.text) || meant.contains(&form.id()))
                && is_brought.as_ref().is_none_or(|it| it[self.rows[form.id().index()].requirement])
                && class.is_none_or(|it| kinds.any(|kind| kind.register_class == Some(it)))
                && format.is_none_or(|it| self.format_name(form) == Some(it))
                && flag.is_none_or(|it| self.flags_of(form).iter().any(|own| own.name == it))
        };
        let rows = self.mnemonics.iter().filter_map(|mnemonic| {
            let forms = self.forms_on(mnemonic, filter.processor);
            self.index_row(mnemonic, &forms.filter(|it| passes(mnemonic, *it)).collect::<Vec<_>>())
        });
        Ok(rows.collect())
    }

    /// The flags that the index can filter by.
    pub fn flags(&self) -> Vec<&'static str> {
        let class = self.isa.instructions().next().map(|it| self.record(it));
        FLAGS.into_iter().filter(|flag| class.is_some_and(|it| it.field(flag).is_some())).collect()
    }

    /// The target's own instructions that no mnemonic's entry tells of.
    pub fn unspelled(&self, text: &str) -> Vec<Unspelled> {
        let forms = self.mnemonics.iter().flat_map(|mnemonic| self.forms_of(mnemonic));
        let told: FxHashSet<_> = forms
            .flat_map(|form| self.pseudos_of(form).chain([form]))
            .map(Instruction::id)
            .collect();
        let rest = self.isa.instructions().filter(|it| !told.contains(&it.id()));
        rest.map(|instruction| self.record(instruction))
            .filter(|record| !is_common(*record) && mentions([record.name()], text))
            .map(|it| Unspelled { record: it.name().to_owned(), source: self.source(it) })
            .collect()
    }

    /// The one of the known names that was typed, in any letter case, unless nothing was.
    fn choose<'a, I: Iterator<Item = &'a str>>(
        &self,
        what: &str,
        typed: &str,
        known: impl Fn() -> I,
    ) -> Result<Option<&'a str>, Error> {
        let typed = typed.trim();
        if typed.is_empty() {
            return Ok(None);
        }
        let found = known().find(|name| name.eq_ignore_ascii_case(typed));
        found.map(Some).ok_or_else(|| self.isa.unknown(what, typed, known()))
    }

    fn index_row(&self, mnemonic: &Mnemonic, forms: &[Instruction]) -> Option<IndexRow> {
        let needs = self.shared_needs(forms.iter().copied());
        let needs = needs.iter().map(|need| need.brief().to_owned());
        let is_untold = !forms.iter().any(|&form| self.is_told(form));
        Some(IndexRow {
            syntax: self.style.syntax(forms.first()?.asm_string()),
            name: mnemonic.name.clone(),
            other_names: mnemonic.aliases.clone(),
            forms: forms.len(),
            formats: self.formats_of(forms.iter().copied()),
            needs: distinct(needs.chain(is_untold.then(|| "the records do not tell".to_owned()))),
        })
    }
}
