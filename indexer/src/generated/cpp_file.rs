//! One file of C++ that defines symbols, and what is learnt about it on the way to linking it.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_isa::has_own_opcode;
use tdgrok_store::{FileId, SourceText, SymbolId, SymbolKind};
use tdgrok_tablegen::Records;

use super::families::OPCODE;
use super::findings::{Findings, FoundMeaning, constant};
use super::generated_name::GeneratedName;
use super::match_classes;
use super::matcher::Matcher;
use super::root_records::{RootRecords, Sources};
use super::rows::{self, Row};
use crate::cpp::{self, Definition, Outline};
use crate::exports::Spelling;
use crate::merged_root::MergedRoot;
use crate::tree::banner;

pub(crate) struct CppFile<'a> {
    pub(crate) file: FileId,
    pub(crate) path: &'a str,
    pub(super) findings: Findings<'a>,
    /// The file and its rows, if this index has read it.
    pub(super) scanned: Option<(&'a SourceText, Vec<Row<'a>>)>,
    /// The index of the root that it was generated from.
    pub(crate) root: Option<usize>,
    /// What each definition or row stands for, by where it starts.
    pub(crate) meanings: FxHashMap<u32, Meaning>,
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
    pub(super) fn stored(file: FileId, path: &'a str, findings: Findings<'a>) -> Self {
        Self { file, path, findings, scanned: None, root: None, meanings: FxHashMap::default() }
    }

    /// The file must not be compressed.
    pub(super) fn scan(file: FileId, source: &'a SourceText) -> Self {
        let (text, outline) = (&*source.text, cpp::scan(&source.text));
        let rows = rows::scan(text);
        let types = outline.bodies().filter(|it| it.kind == SymbolKind::Type);
        let mut other_types: Vec<u32> =
            types.filter(|it| !is_class(it, text)).map(|it| it.start).collect();
        other_types.sort_unstable();
        let findings = Findings {
            records: 0,
            banner: banner(text),
            rows: rows.iter().map(|row| (row.name, row.start)).collect(),
            meanings: rows
                .iter()
                .map(|row| found(row.start, row.family(), None, Vec::new()))
                .collect(),
            mismatch: None,
            other_types,
            outline,
        };
        Self { scanned: Some((source, rows)), ..Self::stored(file, &source.path, findings) }
    }

    /// It may lack the file's uses of names.
    pub(crate) fn outline(&self) -> &Outline<'a> {
        &self.findings.outline
    }

    /// The file and all of its outline, if this index has read it.
    pub(crate) fn whole_outline(&self) -> Option<(&SourceText, &Outline<'a>)> {
        self.scanned.as_ref().map(|&(source, _)| (source, self.outline()))
    }

    /// Calls of macros that each declare one thing. They are symbols, but no C++ can name them.
    pub(crate) fn rows(&self) -> &[(&'a str, u32)] {
        &self.findings.rows
    }

    pub(super) fn find_meanings(&mut self, records: &Records, root: &MergedRoot) {
        let Some((source, rows)) = &self.scanned else { return };
        let (text, outline) = (&*source.text, &self.findings.outline);
        let records =
            RootRecords::new(records, root.exports, Matcher::new(text, &outline.definitions));
        let (mut meanings, mut opcodes) = (Vec::new(), Vec::new());
        for definition in outline.bodies() {
            let namespace =
                outline.scopes[definition.scope].rsplit("::").next().unwrap_or_default();
            let symbol =
                GeneratedName { definition, namespace, comment: definition.trailing_comment(text) };
            if let Some((family, sources)) = records.family_and_sources(&symbol) {
                opcodes
                    .extend((family == OPCODE).then_some((definition.name, !sources.is_empty())));
                meanings.push(found(
                    definition.start,
                    family,
                    match_classes::demangled(&symbol),
                    sources,
                ));
            }
        }
        meanings
            .extend(rows.iter().map(|it| found(it.start, it.family(), None, it.sources(&records))));
        let mismatch = compare_opcodes(&opcodes, &records);
        (self.findings.meanings, self.findings.mismatch) = (meanings, mismatch);
    }

    /// Turns the records in its findings into the `symbols` that they are in the graph.
    pub(super) fn resolve_meanings(&mut self, symbols: &[SymbolId]) {
        let mut constants = FxHashMap::default();
        let mut constant = |text| *constants.entry(text).or_insert_with(|| constant(text));
        for FoundMeaning { start, family, demangled, sources } in
            std::mem::take(&mut self.findings.meanings)
        {
            let sources = sources
                .into_iter()
                .map(|(it, how)| (symbols[it as usize], constant(how)))
                .collect();
            let family = Some(constant(family));
            self.meanings.insert(start, Meaning { family, demangled, sources, spelling: None });
        }
    }

    /// After an edit, an anonymous record's number may be that of another.
    pub(super) fn forget_anonymous_sources(&mut self) {
        for definition in self.findings.outline.bodies().filter(|it| it.name.contains("anonymous_"))
        {
            self.meanings.entry(definition.start).and_modify(|meaning| meaning.sources.clear());
        }
    }
}

fn found(
    start: u32,
    family: &'static str,
    demangled: Option<String>,
    sources: Sources,
) -> FoundMeaning<'static> {
    let sources =
        sources.into_iter().map(|(record, how)| (record.id().index() as u32, how)).collect();
    FoundMeaning { start, family, demangled, sources }
}

/// Each opcode comes with whether it has a record.
fn compare_opcodes(opcodes: &[(&str, bool)], records: &RootRecords) -> Option<String> {
    if let Some((name, _)) = opcodes.iter().find(|(_, has_record)| !has_record) {
        return Some(format!("its opcode `{name}` is no instruction there"));
    }
    let opcodes: FxHashSet<&str> = opcodes.iter().map(|&(name, _)| name).collect();
    let mut instructions = records.of_class("Instruction").take_while(|_| !opcodes.is_empty());
    let missing = instructions.find(|&it| has_own_opcode(it) && !opcodes.contains(it.name()))?;
    Some(format!("it has no opcode for `{}`", missing.name()))
}

/// An alias is no class, and `DenseMapInfo<Kind>` is a library's.
fn is_class(definition: &Definition, text: &str) -> bool {
    let rest = &text[definition.start as usize + definition.name.len()..];
    !rest.trim_start().starts_with(['<', '=', ';'])
}
