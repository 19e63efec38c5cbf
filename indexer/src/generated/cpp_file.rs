//! One file of C++ that defines symbols, and what is learnt about it on the way to linking it.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_isa::has_own_opcode;
use tdgrok_store::{FileId, SourceText, SymbolId};
use tdgrok_tablegen::Records;

use super::families::OPCODE;
use super::generated_name::GeneratedName;
use super::match_classes;
use super::matcher::Matcher;
use super::root_records::{RootRecords, Sources};
use super::rows::{self, Row};
use crate::cpp::{self, Definition, Outline};
use crate::exports::Spelling;
use crate::merged_root::MergedRoot;

pub(crate) struct CppFile<'a> {
    pub(crate) file: FileId,
    pub(crate) source: &'a SourceText,
    pub(crate) outline: Outline<'a>,
    /// Calls of macros that each declare one thing. They are symbols, but no C++ can name them.
    pub(crate) rows: Vec<Row<'a>>,
    /// The index of the root that it was generated from.
    pub(crate) root: Option<usize>,
    /// What each definition or row stands for, by where it starts.
    pub(crate) meanings: FxHashMap<u32, Meaning>,
    /// How its opcodes differ from that root's instructions, if they do.
    pub(super) mismatch: Option<String>,
}

/// What a generated symbol stands for.
#[derive(Default)]
pub(crate) struct Meaning {
    /// A symbol of a family counts in the share that is linked, whether it has sources or not.
    pub(crate) family: Option<&'static str>,
    pub(crate) demangled: Option<String>,
    /// Records, each with how the symbol bears on it.
    pub(crate) sources: Vec<(SymbolId, &'static str)>,
    /// This is set if the first of them is known to give this very name.
    pub(crate) spelling: Option<Spelling>,
}

impl<'a> CppFile<'a> {
    pub(super) fn scan(file: FileId, source: &'a SourceText) -> Self {
        let (outline, rows) = (cpp::scan(&source.text), rows::scan(&source.text));
        let unlinked =
            |row: &Row| (row.start, Meaning { family: Some(row.family()), ..Meaning::default() });
        let meanings = rows.iter().map(unlinked).collect();
        Self { file, source, outline, rows, root: None, meanings, mismatch: None }
    }

    pub(super) fn find_meanings(&mut self, records: &Records, root: &MergedRoot) {
        let (text, outline) = (&*self.source.text, &self.outline);
        let records =
            RootRecords::new(records, &root.exports, Matcher::new(text, &outline.definitions));
        let meaning = |family, demangled, sources: Sources| Meaning {
            family: Some(family),
            demangled,
            sources: sources
                .iter()
                .map(|&(record, relation)| (root.symbols[record.id().index()], relation))
                .collect(),
            spelling: None,
        };
        for definition in outline.bodies() {
            let namespace =
                outline.scopes[definition.scope].rsplit("::").next().unwrap_or_default();
            let symbol =
                GeneratedName { definition, namespace, comment: definition.trailing_comment(text) };
            if let Some((family, sources)) = records.family_and_sources(&symbol) {
                let demangled = match_classes::demangled(&symbol);
                self.meanings.insert(definition.start, meaning(family, demangled, sources));
            }
        }
        for row in &self.rows {
            self.meanings.insert(row.start, meaning(row.family(), None, row.sources(&records)));
        }
        self.mismatch = self.compare_opcodes(&records);
    }

    /// After an edit, an anonymous record's number may be that of another.
    pub(super) fn forget_anonymous_sources(&mut self) {
        for definition in self.outline.bodies().filter(|it| it.name.contains("anonymous_")) {
            self.meanings.entry(definition.start).and_modify(|meaning| meaning.sources.clear());
        }
    }

    fn compare_opcodes(&self, records: &RootRecords) -> Option<String> {
        let mut opcodes = FxHashSet::default();
        for Definition { name, start, .. } in self.outline.bodies() {
            match self.meanings.get(start).filter(|meaning| meaning.family == Some(OPCODE)) {
                Some(meaning) if meaning.sources.is_empty() => {
                    return Some(format!("its opcode `{name}` is no instruction there"));
                }
                Some(_) => _ = opcodes.insert(*name),
                None => {}
            }
        }
        if opcodes.is_empty() {
            return None;
        }
        let missing = records
            .of_class("Instruction")
            .find(|&it| has_own_opcode(it) && !opcodes.contains(it.name()))?;
        Some(format!("it has no opcode for `{}`", missing.name()))
    }
}
