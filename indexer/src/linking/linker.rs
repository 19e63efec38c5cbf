//! Finds what one file names.

use std::ops::Range;

use rustc_hash::FxHashSet;
use tdgrok_store::{FileId, FileType, Mention, SourceText};

use super::file_names::{Citation, FileNames};
use super::name_list::NameList;
use super::resolve::{self, Surroundings};
use super::spelled::{Spellings, qualified_words};
use super::survey::{Facts, Survey};
use super::table::SymbolTable;
use crate::cpp::{self, Outline, is_word_byte, words};
use crate::generated::{CppFile, Owners};

/// For this many files, it is quicker to list their words than to put every name in the table.
const FEW_FILES: usize = 64;

/// All that is known before the uses are looked for.
pub(super) struct Linker<'a> {
    files: &'a [SourceText],
    names: &'a FileNames<'a>,
    owners: &'a Owners<'a>,
    table: SymbolTable,
    survey: Survey<'a>,
    spellings: Spellings<'a>,
}

#[derive(Default)]
pub(super) struct Found {
    pub(super) mentions: Vec<Mention>,
    pub(super) includes: Vec<(Range<u32>, FileId)>,
    pub(super) citations: Vec<Citation>,
}

impl<'a> Linker<'a> {
    pub(super) fn new(
        files: &'a [SourceText],
        names: &'a FileNames<'a>,
        owners: &'a Owners<'a>,
        list: &NameList,
        facts: &'a [Facts],
        to_read: &[&SourceText],
    ) -> Self {
        let few = if to_read.len() <= FEW_FILES { to_read } else { &[] };
        let texts: Vec<_> = few.iter().map(|file| file.expanded()).collect();
        let written =
            texts.iter().map(|file| &*file.text).chain(facts.iter().flat_map(Facts::names));
        let used = (!few.is_empty())
            .then(|| written.flat_map(|it| words(it, is_word_byte)).map(|it| it.1).collect());
        let (mut table, mut spellings) = (SymbolTable::default(), Spellings::new(files));
        list.fill(&mut table, &mut spellings, used.as_ref());
        let mut survey = Survey::of(facts);
        survey.take_in(facts, &mut table);
        Linker { files, names, owners, table, survey, spellings }
    }

    /// Whether [`Linker::find`] could find anything in the file.
    pub(super) fn reads(file: &SourceText, list: &NameList) -> bool {
        match file.file_type() {
            FileType::TableGen => {
                calls_subtarget(file)
                    || qualified_words(&file.text).any(|(_, word)| list.is_class(word))
            }
            file_type => file_type != FileType::Text,
        }
    }

    /// `traced` is given for a file that defines symbols, and `outline` for another if it is at hand.
    pub(super) fn find(
        &self,
        file: FileId,
        traced: Option<&CppFile>,
        outline: Option<&Outline>,
    ) -> Found {
        let (source, root) = (&self.files[file.index()], traced.and_then(|it| it.root));
        let at_hand = traced.and_then(CppFile::whole_outline).or(outline.map(|it| (source, it)));
        if let Some((source, outline)) = at_hand {
            return self.find_in_cpp(file, source, outline, root);
        }
        let mentions = match source.file_type() {
            FileType::Cpp | FileType::Generated => {
                let source = source.expanded();
                return self.find_in_cpp(file, &source, &cpp::scan(&source.text), root);
            }
            // Its code blocks are C++.
            FileType::TableGen => {
                let getters = calls_subtarget(source).then(|| self.spellings.getters_in(source));
                [self.spellings.classes_in(source, &self.table), getters.unwrap_or_default()]
                    .concat()
            }
            FileType::Mlir => self.spellings.in_mlir(source),
            FileType::LlvmIr => self.spellings.in_llvm_ir(source),
            _ => Vec::new(),
        };
        Found { mentions, ..Found::default() }
    }

    fn find_in_cpp(
        &self,
        file: FileId,
        source: &SourceText,
        outline: &Outline,
        root: Option<usize>,
    ) -> Found {
        let includes: Vec<_> = (outline.includes.iter())
            .filter_map(|it| Some((it.range.clone(), self.names.included(it.name, &source.path)?)))
            .collect();
        let included: Vec<FileId> = includes.iter().map(|&(_, file)| file).collect();
        let nearby_roots = self.owners.nearby(&source.path, root);
        let around = Surroundings { files: self.files, file, included, nearby_roots };
        let mut mentions = resolve::mentions(&self.table, &self.survey, outline, &around);
        mentions.extend(self.spellings.in_cpp(source, outline));
        if source.file_type() == FileType::Cpp {
            mentions.extend(self.spellings.getters_in(source));
        }
        if source.file_type() == FileType::Cpp && self.spellings.has_classes {
            let linked: FxHashSet<u32> = mentions.iter().map(|it| it.start).collect();
            let written = self.spellings.classes_in(source, &self.table);
            mentions.extend(written.into_iter().filter(|it| !linked.contains(&it.start)));
        }
        let sources = root.map(|root| self.owners.roots[root].files.as_slice());
        Found { mentions, includes, citations: self.names.citations(&source.text, sources) }
    }
}

fn calls_subtarget(file: &SourceText) -> bool {
    memchr::memmem::find(file.text.as_bytes(), b"Subtarget").is_some()
}
