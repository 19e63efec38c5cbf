//! An instruction set as its manual tells it: by mnemonic, by format and by CPU.
//!
//! A [`Manual`] sorts a target's instructions under their mnemonics when it is made, and works out
//! everything else when asked. What only one target's records can tell comes from its
//! `ManualStyle`.

mod article;
mod availability;
mod comparison;
mod costs;
mod cpus;
mod dump;
mod entry;
mod example;
mod filter;
mod form;
mod format_names;
mod formats;
mod index;
mod inference;
mod opcode_map;
mod patterns;
mod register_file;
mod register_page;
mod registers;
mod words;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Records, Span};

pub use self::article::{Article, WordForm};
pub use self::availability::{Availability, Basis, Need};
use self::availability::{Requirement, Requirements};
pub use self::comparison::{ChangeDetail, Changes, Comparison, MnemonicChange, Reencoding};
pub use self::cpus::{CpuEntry, FeatureEntry};
pub use self::dump::{
    Dump, DumpInstruction, DumpName, DumpOperand, dump_affinity, looks_like_dump,
};
pub use self::entry::{AliasEntry, Entry};
use self::example::CodecWithExamples;
pub use self::example::Example;
pub use self::form::{Form, FormOperand};
use self::format_names::FormatNames;
pub use self::index::{IndexFilter, IndexRow, Unspelled};
pub use self::opcode_map::{OpcodeMap, OpcodePart, OpcodeRun, OpcodeState, OpcodeTable};
use self::patterns::PatternTables;
pub use self::patterns::{
    Flag, Intrinsic, NodeEntry, Pattern, PatternList, PatternQuestion, SelectionPattern, Unmet,
};
use self::register_file::RegisterFile;
pub use self::register_page::RegisterPage;
pub use self::registers::{RegisterClassEntry, RegisterEntry};
use self::words::Vocabulary;
pub use self::words::Word;
use crate::error::Error;
pub use crate::manual_style::Fact;
use crate::manual_style::ManualStyle;
use crate::memo::Memo;
pub use crate::model::Processor;
use crate::model::{Instruction, InstructionId, Isa};
use crate::opcodes::is_common;
use crate::reply::Place;
use crate::target::Target;

/// Users choose the features that codecs are made for, so only this many are kept.
const MOST_CODECS: usize = 64;

/// The manual of one target. It is worth keeping: some answers build tables on first use.
pub struct Manual {
    isa: Arc<Isa>,
    records: Arc<Records>,
    target: &'static dyn Target,
    style: &'static dyn ManualStyle,
    /// This is indexed by `InstructionId`.
    rows: Vec<Row>,
    /// These are sorted by name, whatever the letter case.
    mnemonics: Vec<Mnemonic>,
    vocabulary: OnceLock<Vocabulary>,
    requirements: Vec<Requirement>,
    /// Pseudo instructions by their [`ManualStyle::pseudo_key`].
    pseudos: FxHashMap<String, Vec<InstructionId>>,
    /// This maps an instruction to the pattern records whose results it heads.
    selections: OnceLock<FxHashMap<InstructionId, Vec<RecordId>>>,
    pattern_tables: PatternTables,
    register_file: OnceLock<RegisterFile>,
    format_names: OnceLock<FormatNames>,
    /// The key is a CPU and the changes to its features.
    codecs: Memo<(String, String), Option<Arc<CodecWithExamples>>>,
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
    pub(crate) fn for_target(
        target: &'static dyn Target,
        isa: Arc<Isa>,
        records: Arc<Records>,
    ) -> Manual {
        let style = target.manual_style();
        let mut requirements = Requirements::default();
        let mut by_name = BTreeMap::<String, Mnemonic>::new();
        let mut pseudos = FxHashMap::<String, Vec<InstructionId>>::default();
        let hidden_needs: FxHashMap<_, _> =
            style.hidden_needs(&isa, &records).into_iter().collect();
        let mut rows = Vec::new();
        for instruction in isa.instructions() {
            let record = records.get(instruction.name()).expect("an instruction has a record");
            let hidden_need =
                hidden_needs.get(&instruction.id()).and_then(|name| isa.feature(name));
            let requirement = requirements.of(instruction, record, hidden_need, style);
            rows.push(Row { record: record.id(), requirement, mnemonic: None });
            if instruction.is_pseudo() {
                pseudos
                    .entry(style.pseudo_key(record).to_owned())
                    .or_default()
                    .push(instruction.id());
            }
            if let Some(name) = mnemonic_of(instruction, record) {
                let entry = by_name.entry(name.to_lowercase());
                let blank = || Mnemonic { name, aliases: Vec::new(), forms: Vec::new() };
                entry.or_insert_with(blank).forms.push(instruction.id());
            }
        }
        let requirements = requirements.finish();

        let mut mnemonics: Vec<Mnemonic> = by_name.into_values().collect();
        for (index, mnemonic) in mnemonics.iter_mut().enumerate() {
            mnemonic.forms.sort_by_key(|&form| prominence(isa.instruction(form)));
            mnemonic.forms.iter().for_each(|form| rows[form.index()].mnemonic = Some(index));
        }
        let mut manual = Manual {
            isa,
            records,
            target,
            style,
            rows,
            mnemonics,
            vocabulary: OnceLock::new(),
            requirements,
            pseudos,
            selections: OnceLock::new(),
            pattern_tables: PatternTables::default(),
            register_file: OnceLock::new(),
            format_names: OnceLock::new(),
            codecs: Memo::with_limit(MOST_CODECS),
        };
        manual.add_aliases();
        if let Some(tests) = style.compiler_tests() {
            manual.infer_requirements(tests);
        }
        manual
    }

    pub fn isa(&self) -> &Isa {
        &self.isa
    }

    /// All the mnemonics, sorted by name whatever the letter case.
    pub fn mnemonics(&self) -> &[Mnemonic] {
        &self.mnemonics
    }

    /// The mnemonic that a [`Manual::word`] is, or else that of its first meaning.
    pub fn mnemonic(&self, text: &str) -> Result<&Mnemonic, Error> {
        Ok(self.word(text)?.mnemonic)
    }

    /// An empty `cpu` means the target's default. `changes` is a list such as `+zba,-c`.
    pub fn processor(&self, cpu: &str, changes: &str) -> Result<Processor, Error> {
        self.isa.processor(cpu, changes)
    }

    /// Works like [`Manual::processor`], but gives `None` if both are empty, as a filter's may be.
    pub fn chosen_processor(&self, cpu: &str, changes: &str) -> Result<Option<Processor>, Error> {
        let is_chosen = !cpu.trim().is_empty() || !changes.trim().is_empty();
        is_chosen.then(|| self.processor(cpu, changes)).transpose()
    }

    /// The mnemonics of which the processor has a form.
    pub fn mnemonics_on(&self, processor: &Processor) -> Vec<&Mnemonic> {
        let is_there = |it: &&Mnemonic| self.forms_on(it, Some(processor)).next().is_some();
        self.mnemonics.iter().filter(is_there).collect()
    }

    /// The forms come with the plainest first.
    pub fn forms_of<'a>(
        &'a self,
        mnemonic: &'a Mnemonic,
    ) -> impl Iterator<Item = Instruction<'a>> + Clone {
        mnemonic.forms.iter().map(|&form| self.isa.instruction(form))
    }

    /// The CPUs that have an instruction, unless the records do not tell.
    pub fn cpus_of(&self, instruction: Instruction) -> Option<&[String]> {
        self.is_told(instruction).then(|| &*self.requirement(instruction).availability.cpus)
    }

    /// The instructions that the compiler turns a pseudo instruction into, where the records tell.
    pub fn real_forms(&self, pseudo: Instruction) -> Vec<Instruction<'_>> {
        let is_real = |&it: &Instruction| self.pseudos_of(it).any(|it| it.id() == pseudo.id());
        self.isa.instructions().filter(is_real).collect()
    }

    /// Gives the forms that the processor has, or all of them if there is no processor.
    fn forms_on<'a>(
        &'a self,
        mnemonic: &'a Mnemonic,
        processor: Option<&'a Processor>,
    ) -> impl Iterator<Item = Instruction<'a>> + Clone {
        self.forms_of(mnemonic).filter(move |&form| self.is_on(form, processor))
    }

    fn is_on(&self, form: Instruction, processor: Option<&Processor>) -> bool {
        processor.is_none_or(|it| self.requirement(form).holds(it))
    }

    fn is_told(&self, form: Instruction) -> bool {
        self.requirement(form).basis != Basis::Untold
    }

    fn record(&self, instruction: Instruction) -> Record<'_> {
        self.records.record(self.rows[instruction.id().index()].record)
    }

    fn requirement(&self, instruction: Instruction) -> &Requirement {
        &self.requirements[self.rows[instruction.id().index()].requirement]
    }

    fn formats(&self) -> &FormatNames {
        self.format_names.get_or_init(|| {
            let listed = self.mnemonics.iter().flat_map(|mnemonic| self.forms_of(mnemonic));
            let listed = listed.map(|instruction| (instruction, self.record(instruction)));
            FormatNames::new(&self.isa, &self.records, self.style, listed)
        })
    }

    /// The pseudo instructions that the compiler turns into this one.
    fn pseudos_of(&self, instruction: Instruction) -> impl Iterator<Item = Instruction<'_>> {
        let pseudo_key = self.style.pseudo_key(self.record(instruction));
        let pseudos = self.pseudos.get(pseudo_key).filter(|_| !instruction.is_pseudo());
        pseudos.into_iter().flatten().map(|&pseudo| self.isa.instruction(pseudo))
    }

    /// The outermost statement that made a record: for most, the one line that is only about it.
    fn source(&self, record: Record) -> Place {
        self.place(record.origin_spans().last().unwrap_or(record.span()))
    }

    fn source_of(&self, record: &str) -> Option<Place> {
        self.records.get(record).map(|record| self.source(record))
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

/// The mnemonic that a manual lists an instruction under, found without making the manual. Gives
/// `None` where its `AsmString` is only a note for those who debug the compiler.
pub fn mnemonic_of(instruction: Instruction, record: Record) -> Option<String> {
    instruction.headword().filter(|_| !is_common(record)).map(str::to_owned)
}

/// The plainest forms come first.
fn prominence(form: Instruction<'_>) -> impl Ord + use<'_> {
    let size = form.encoding().map(|encoding| encoding.size());
    (form.is_pseudo(), form.is_codegen_only(), size, form.operands().len(), form.name())
}
