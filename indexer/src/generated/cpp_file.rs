//! One file of C++, and what is learnt about it on the way to linking it.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{FileId, FileKind, SourceText};
use tdgrok_tablegen::Records;

use super::families::{Meaning, OPCODE};
use super::file_names::FileNames;
use super::generated_name::GeneratedName;
use super::matcher::Matcher;
use super::root_records::RootRecords;
use crate::cpp::{self, Definition, Include, Outline};

pub(super) struct CppFile<'a> {
    pub(super) file: FileId,
    pub(super) source: &'a SourceText,
    pub(super) outline: Outline<'a>,
    /// The index of the root that it was generated from.
    pub(super) root: Option<usize>,
    /// What each definition stands for, by where it starts.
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

/// Gives each file its `sites`. The files are in order of id.
pub(super) fn connect(cpp_files: &mut [CppFile]) {
    let mut sites = Vec::new();
    for cpp_file in cpp_files.iter() {
        for (include, file) in cpp_file.includes() {
            let scope = cpp_file.outline.scopes[include.scope].clone();
            sites.push((file, Site { scope, sections: include.sections.clone() }));
        }
    }
    for (file, site) in sites {
        if let Ok(index) = cpp_files.binary_search_by_key(&file, |cpp_file| cpp_file.file)
            && cpp_files[index].defines_symbols()
        {
            cpp_files[index].sites.push(site);
        }
    }
}

impl Site<'_> {
    pub(super) fn takes(&self, section: &str) -> bool {
        section.is_empty() || self.sections.is_empty() || self.sections.contains(&section)
    }
}

impl<'a> CppFile<'a> {
    pub(super) fn scan(file: FileId, source: &'a SourceText, names: &FileNames) -> Self {
        let outline = cpp::scan(&source.text);
        let included =
            outline.includes.iter().map(|it| names.included(it.name, &source.path)).collect();
        let (meanings, sites) = (FxHashMap::default(), Vec::new());
        Self { file, source, outline, root: None, meanings, mismatch: None, sites, included }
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
                GeneratedName { definition, namespace, comment: definition.trailing_comment(text) };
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
