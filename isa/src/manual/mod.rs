//! An instruction set as its manual tells it: by mnemonic, by format and by CPU.
//!
//! A [`Manual`] sorts a target's instructions under their mnemonics when it is made, and works out
//! everything else when asked. What only one target's records can tell comes from its `Lore`.

mod availability;
pub(crate) mod common;
mod comparison;
mod entry;
mod form;
mod formats;
mod hardware;
mod index;
mod lore;
mod opcode_map;
mod selection;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Records, Span};

pub use self::availability::{Availability, Need};
use self::availability::{Requirement, Requirements};
pub use self::comparison::{Comparison, MnemonicChange};
pub use self::entry::{AliasEntry, Entry};
pub use self::form::{Example, Fact, Form, FormOperand};
use self::formats::FormatNames;
pub use self::hardware::{CpuEntry, FeatureEntry, RegisterClassEntry, RegisterEntry};
pub use self::index::{IndexFilter, IndexRow, Unspelled};
pub(crate) use self::lore::Lore;
pub use self::opcode_map::{OpcodeMap, OpcodeRun, OpcodeState};
use self::selection::Selections;
pub use self::selection::{Intrinsic, SelectionPattern};
use crate::build::is_common;
use crate::codec::Codec;
use crate::error::Error;
pub use crate::model::Processor;
use crate::model::{Instruction, InstructionId, Isa};
use crate::reply::Place;

/// The manual of one target. It is worth keeping: some answers build tables on first use.
pub struct Manual {
    isa: Arc<Isa>,
    records: Arc<Records>,
    lore: &'static dyn Lore,
    /// By instruction.
    rows: Vec<Row>,
    /// By name, whatever the letter case.
    mnemonics: Vec<Mnemonic>,
    /// Mnemonics and their other spellings, in lower case.
    spellings: FxHashMap<String, usize>,
    requirements: Vec<Requirement>,
    /// Pseudo instructions by their [`Lore::lineage`].
    pseudos: FxHashMap<String, Vec<InstructionId>>,
    selections: OnceLock<Selections>,
    format_names: OnceLock<FormatNames>,
    /// By CPU and changes to its features.
    codecs: Mutex<FxHashMap<(String, String), Arc<Codec>>>,
}

/// The instructions that are written with one word.
pub struct Mnemonic {
    pub name: String,
    /// Other words that an assembler takes for one of its forms.
    pub aliases: Vec<String>,
    forms: Vec<InstructionId>,
}

struct Row {
    record: RecordId,
    requirement: usize,
    mnemonic: Option<usize>,
}

impl Manual {
    /// `isa` must have been built from `records`.
    pub fn new(isa: Arc<Isa>, records: Arc<Records>) -> Manual {
        let lore = isa.conventions().lore;
        let mut requirements = Requirements::default();
        let mut by_name = BTreeMap::<String, Mnemonic>::new();
        let mut pseudos = FxHashMap::<String, Vec<InstructionId>>::default();
        let mut rows = Vec::new();
        for instruction in isa.instructions() {
            let record = records.get(instruction.name()).expect("an instruction has a record");
            let requirement = requirements.of(instruction, record);
            rows.push(Row { record: record.id(), requirement, mnemonic: None });
            if instruction.is_pseudo() {
                pseudos.entry(lore.lineage(record).to_owned()).or_default().push(instruction.id());
            }
            if let Some(name) = mnemonic_of(instruction, record) {
                let entry = by_name.entry(name.to_lowercase());
                let blank = || Mnemonic { name, aliases: Vec::new(), forms: Vec::new() };
                entry.or_insert_with(blank).forms.push(instruction.id());
            }
        }
        let requirements = requirements.finish();

        let spellings = by_name.keys().cloned().zip(0..).collect();
        let mut mnemonics: Vec<Mnemonic> = by_name.into_values().collect();
        for (index, mnemonic) in mnemonics.iter_mut().enumerate() {
            mnemonic.forms.sort_by_key(|&form| prominence(isa.instruction(form)));
            mnemonic.forms.iter().for_each(|form| rows[form.index()].mnemonic = Some(index));
        }
        let mut manual = Manual {
            isa,
            records,
            lore,
            rows,
            mnemonics,
            spellings,
            requirements,
            pseudos,
            selections: OnceLock::new(),
            format_names: OnceLock::new(),
            codecs: Mutex::default(),
        };
        manual.add_spellings();
        manual
    }

    pub fn isa(&self) -> &Isa {
        &self.isa
    }

    /// Sorted by name, whatever the letter case.
    pub fn mnemonics(&self) -> &[Mnemonic] {
        &self.mnemonics
    }

    /// Finds a mnemonic in any letter case, also by an alias, by a record's name, or with the
    /// suffixes and operands that it has in a listing.
    pub fn mnemonic(&self, text: &str) -> Result<&Mnemonic, Error> {
        let text = text.trim();
        let spelled = |text: &str| self.spellings.get(&text.to_lowercase()).copied();
        let index = spelled(text)
            .or_else(|| self.rows[self.isa.find(text)?.id().index()].mnemonic)
            .or_else(|| spelled(&self.lore.mnemonic(text)?));
        index.map(|index| &self.mnemonics[index]).ok_or_else(|| {
            self.isa.unknown("mnemonic", text, self.mnemonics.iter().map(|it| it.name.as_str()))
        })
    }

    /// Without a CPU, the target's default. `changes` is a list such as `+zba,-c`.
    pub fn processor(&self, cpu: &str, changes: &str) -> Result<Processor, Error> {
        self.isa.processor(cpu, changes)
    }

    /// The same for a filter, which need not name any.
    pub fn chosen_processor(&self, cpu: &str, changes: &str) -> Result<Option<Processor>, Error> {
        let is_chosen = !cpu.trim().is_empty() || !changes.trim().is_empty();
        is_chosen.then(|| self.processor(cpu, changes)).transpose()
    }

    /// Those of which the processor has a form.
    pub fn mnemonics_on(&self, processor: &Processor) -> Vec<&Mnemonic> {
        let is_there = |it: &&Mnemonic| self.forms_on(it, Some(processor)).next().is_some();
        self.mnemonics.iter().filter(is_there).collect()
    }

    /// The plainest first.
    pub fn forms_of<'a>(
        &'a self,
        mnemonic: &'a Mnemonic,
    ) -> impl Iterator<Item = Instruction<'a>> + Clone {
        mnemonic.forms.iter().map(|&form| self.isa.instruction(form))
    }

    /// A word keeps the meaning that it has first: a mnemonic's own, then an alias's.
    fn add_spellings(&mut self) {
        let (isa, rows) = (&self.isa, &self.rows);
        let mut learn = |spelling: &str, index: usize| {
            let is_new = !self.spellings.contains_key(&spelling.to_lowercase());
            self.spellings.entry(spelling.to_lowercase()).or_insert(index);
            is_new
        };
        for alias in &isa.aliases {
            if let Some(index) = rows[alias.instruction.index()].mnemonic
                && let Some(word) = self.lore.mnemonic(&alias.asm_string)
                && learn(&word, index)
            {
                self.mnemonics[index].aliases.push(word);
            }
        }
        for (instruction, row) in isa.instructions().zip(rows) {
            if let Some(index) = row.mnemonic.filter(|_| !instruction.mnemonic().is_empty()) {
                learn(instruction.mnemonic(), index);
            }
        }
        for alias in &isa.mnemonic_aliases {
            if let Some(&index) = self.spellings.get(&alias.to.to_lowercase())
                && !self.mnemonics[index].aliases.contains(&alias.from)
            {
                self.spellings.entry(alias.from.to_lowercase()).or_insert(index);
                self.mnemonics[index].aliases.push(alias.from.clone());
            }
        }
    }

    /// Without a processor, all of them.
    fn forms_on<'a>(
        &'a self,
        mnemonic: &'a Mnemonic,
        processor: Option<&'a Processor>,
    ) -> impl Iterator<Item = Instruction<'a>> + Clone {
        let is_there = move |form: &Instruction| {
            processor.is_none_or(|it| self.requirement(*form).holds(&it.features))
        };
        self.forms_of(mnemonic).filter(is_there)
    }

    fn record(&self, instruction: Instruction) -> Record<'_> {
        self.records.record(self.rows[instruction.id().index()].record)
    }

    fn requirement(&self, instruction: Instruction) -> &Requirement {
        &self.requirements[self.rows[instruction.id().index()].requirement]
    }

    /// The pseudo instructions that the compiler turns into this one.
    fn pseudos_of(&self, instruction: Instruction) -> impl Iterator<Item = Instruction<'_>> {
        let lineage = self.lore.lineage(self.record(instruction));
        let pseudos = self.pseudos.get(lineage).filter(|_| !instruction.is_pseudo());
        pseudos.into_iter().flatten().map(|&pseudo| self.isa.instruction(pseudo))
    }

    /// The outermost statement that made a record: for most, the one line that is only about it.
    fn source(&self, record: Record) -> Place {
        self.place(record.origin_spans().last().unwrap_or(record.span()))
    }

    fn place(&self, span: Span) -> Place {
        let place = self.records.place(span);
        Place { path: place.path.to_owned(), line: place.line, column: place.column }
    }
}

impl Mnemonic {
    pub fn form_count(&self) -> usize {
        self.forms.len()
    }
}

/// The mnemonic that a manual lists an instruction under, found without making the manual.
/// `None` where its `AsmString` is only a note for those who debug the compiler.
pub fn mnemonic_of(instruction: Instruction, record: Record) -> Option<String> {
    if is_common(record) || (instruction.is_pseudo() && instruction.is_codegen_only()) {
        return None;
    }
    instruction.isa().conventions().lore.mnemonic(instruction.asm_string())
}

/// The plainest forms come first.
fn prominence(form: Instruction<'_>) -> impl Ord + use<'_> {
    let size = form.encoding().map(|encoding| encoding.size());
    (form.is_pseudo(), form.is_codegen_only(), size, form.operands().len(), form.name())
}

/// The items in order, each once.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// Whether any of the texts holds what a user typed, in any letter case.
fn mentions<'a>(texts: impl IntoIterator<Item = &'a str>, typed: &str) -> bool {
    let typed = typed.trim().as_bytes();
    let holds = |text: &str| {
        text.as_bytes().windows(typed.len()).any(|part| part.eq_ignore_ascii_case(typed))
    };
    typed.is_empty() || texts.into_iter().any(holds)
}
