//! One file of C++, and what is learnt about it on the way to linking it.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{FileId, FileKind, SourceText};
use tdgrok_tablegen::Records;

use super::families::{Generated, Meaning, OPCODE};
use super::home;
use super::matcher::Matcher;
use super::places::FileNames;
use super::root_records::RootRecords;
use crate::cpp::{self, Definition, Include, Outline};
use crate::linked_root::LinkedRoot;

pub(super) struct Unit<'a> {
    pub(super) file: FileId,
    pub(super) source: &'a SourceText,
    pub(super) outline: Outline<'a>,
    /// The index of the root that it was generated from.
    pub(super) root: Option<usize>,
    /// By where the definition starts.
    pub(super) meanings: FxHashMap<u32, Meaning>,
    /// How its opcodes differ from that root's instructions, if they do.
    pub(super) mismatch: Option<String>,
    /// Where other files include it. Many generated files have no namespace but the one there.
    pub(super) sites: Vec<Site<'a>>,
    /// The file that each of its `#include`s names.
    included: Vec<Option<FileId>>,
}

pub(super) struct Site<'a> {
    pub(super) scope: String,
    sections: Vec<&'a str>,
}

/// Gives each unit its `sites`. The units are in order of file.
pub(super) fn connect(units: &mut [Unit]) {
    let mut sites = Vec::new();
    for unit in units.iter() {
        for (include, file) in unit.includes() {
            let scope = unit.outline.scopes[include.scope].clone();
            sites.push((file, Site { scope, sections: include.sections.clone() }));
        }
    }
    for (file, site) in sites {
        if let Ok(index) = units.binary_search_by_key(&file, |unit| unit.file)
            && units[index].defines_symbols()
        {
            units[index].sites.push(site);
        }
    }
}

impl Site<'_> {
    pub(super) fn takes(&self, section: &str) -> bool {
        section.is_empty() || self.sections.is_empty() || self.sections.contains(&section)
    }
}

impl<'a> Unit<'a> {
    pub(super) fn scan(
        file: FileId,
        source: &'a SourceText,
        names: &FileNames,
        roots: &[LinkedRoot],
    ) -> Self {
        let outline = cpp::scan(&source.text);
        let included =
            outline.includes.iter().map(|it| names.included(it.name, &source.path)).collect();
        let (meanings, sites) = (FxHashMap::default(), Vec::new());
        let mut unit =
            Self { file, source, outline, root: None, meanings, mismatch: None, sites, included };
        if unit.defines_symbols() {
            unit.root = home::root_of(&unit, roots);
        }
        unit
    }

    /// Other C++ is only searched for uses.
    pub(super) fn defines_symbols(&self) -> bool {
        self.source.kind == FileKind::Generated || self.source.path.ends_with(".inc")
    }

    /// Its `#include`s of files that are indexed.
    pub(super) fn includes(&self) -> impl Iterator<Item = (&Include<'a>, FileId)> {
        self.outline
            .includes
            .iter()
            .zip(&self.included)
            .filter_map(|(include, &file)| Some((include, file?)))
    }

    pub(super) fn find_meanings(&mut self, records: &Records, record_count: usize) {
        let (text, outline) = (&*self.source.text, &self.outline);
        let records =
            RootRecords::new(records, record_count, Matcher::new(text, &outline.definitions));
        let meaning_of = |definition: &Definition| {
            let namespace = outline.scopes[definition.scope].rsplit("::").next()?;
            let symbol =
                Generated { definition, namespace, comment: definition.trailing_comment(text) };
            Some((definition.start, records.meaning(&symbol)?))
        };
        self.meanings = outline.bodies().filter_map(meaning_of).collect();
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
            match self.meanings.get(start).filter(|meaning| meaning.family == OPCODE) {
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
        let missing = records.of_class("Instruction").find(|it| !opcodes.contains(it.name()))?;
        Some(format!("it has no opcode for `{}`", missing.name()))
    }
}
