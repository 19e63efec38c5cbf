//! Finds the uses of generated names, and of the names that records give, in every file.
//!
//! `symbols` adds the generated definitions to the graph and to a `table` of scopes, and `stand_ins`
//! adds the records for what no build defines. `survey` reads what headers hand on to the files that
//! include them. Then each file is read on its own, so only a few are ever expanded at once: C++ by
//! its rules of scope in `view` and `resolve`, and IR, flags and prose by `spelled`.

mod file_names;
mod resolve;
mod spelled;
mod stand_ins;
mod survey;
mod symbols;
mod table;
mod view;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tdgrok_store::{FileId, FileType, Graph, Mention, SourceText};

use self::file_names::{Citation, FileNames};
use self::resolve::Surroundings;
use self::spelled::Spellings;
use self::survey::Survey;
use self::table::SymbolTable;
use crate::Error;
use crate::cpp::{self, Outline};
use crate::generated::{self, CppFile, Owners};
use crate::given::Given;
use crate::merged_root::MergedRoot;
use crate::recipe::Recipe;

/// All that is known before the uses are looked for.
struct Linker<'a> {
    files: &'a [SourceText],
    names: FileNames<'a>,
    owners: Owners<'a>,
    table: SymbolTable,
    survey: Survey,
    spellings: Spellings<'a>,
}

/// What one file names.
#[derive(Default)]
struct Links {
    mentions: Vec<Mention>,
    includes: Vec<(Range<u32>, FileId)>,
    citations: Vec<Citation>,
}

pub(crate) fn link(graph: &mut Graph, roots: &[MergedRoot], recipe: &Recipe) -> Result<(), Error> {
    let files = &*Arc::clone(graph.files());
    let (names, owners) = (FileNames::new(files), Owners::new(roots));
    let given = Given::of(roots, graph, files);
    let cpp_files = generated::trace(files, &owners, &given)?;
    generated::report_stale_files(graph, &cpp_files, roots, &recipe.modified_order);

    let (mut table, mut spellings) = (SymbolTable::default(), Spellings::new(files));
    let (mut survey, headers) = Survey::of(files, &cpp_files, &names);
    symbols::add_generated(graph, &mut table, &cpp_files, &survey, roots);
    stand_ins::add_targets_names(graph, &mut table, &mut spellings, roots);
    stand_ins::add_given_names(graph, &mut table, &mut spellings, &given);
    survey.take_in(headers, &mut table);

    let linker = Linker { files, names, owners, table, survey, spellings };
    let mut scanned: Vec<Option<CppFile>> = files.iter().map(|_| None).collect();
    for cpp_file in cpp_files {
        let index = cpp_file.file.index();
        scanned[index] = Some(cpp_file);
    }
    let links = scanned.into_par_iter().enumerate().with_max_len(1);
    let links: Vec<Links> = links.map(|(index, it)| linker.links(FileId::new(index), it)).collect();
    for (file, Links { mentions, includes, citations }) in (0..).map(FileId).zip(links) {
        graph.add_mentions(file, mentions);
        includes.into_iter().for_each(|(range, target)| graph.add_include(file, range, target));
        citations.into_iter().for_each(|it| graph.add_citation(file, it.range, it.file, it.line));
    }
    Ok(())
}

impl Linker<'_> {
    fn links(&self, file: FileId, scanned: Option<CppFile>) -> Links {
        let source = &self.files[file.index()];
        let mentions = match (source.file_type(), scanned) {
            (_, Some(cpp_file)) => {
                return self.cpp_links(file, source, &cpp_file.outline, cpp_file.root);
            }
            (FileType::Cpp, None) => {
                let source = source.expanded();
                return self.cpp_links(file, &source, &cpp::scan(&source.text), None);
            }
            // Its code blocks are C++.
            (FileType::TableGen, None) => self.spellings.classes_in(source, &self.table),
            (FileType::Mlir, None) => self.spellings.in_mlir(source),
            (FileType::LlvmIr, None) => self.spellings.in_llvm_ir(source),
            _ => Vec::new(),
        };
        Links { mentions, ..Links::default() }
    }

    fn cpp_links(
        &self,
        file: FileId,
        source: &SourceText,
        outline: &Outline,
        root: Option<usize>,
    ) -> Links {
        let includes: Vec<_> = (outline.includes.iter())
            .filter_map(|it| Some((it.range.clone(), self.names.included(it.name, &source.path)?)))
            .collect();
        let included: Vec<FileId> = includes.iter().map(|&(_, file)| file).collect();
        let nearby_roots = self.owners.nearby(&source.path, root);
        let around = Surroundings { files: self.files, file, included, nearby_roots };
        let mut mentions = resolve::mentions(&self.table, &self.survey, outline, &around);
        mentions.extend(self.spellings.in_cpp(source, outline));
        if source.file_type() == FileType::Cpp {
            let linked: FxHashSet<u32> = mentions.iter().map(|it| it.start).collect();
            let written = self.spellings.classes_in(source, &self.table);
            mentions.extend(written.into_iter().filter(|it| !linked.contains(&it.start)));
        }
        mentions.shrink_to_fit();
        let sources = root.map(|root| self.owners.roots[root].files.as_slice());
        Links { mentions, includes, citations: self.names.citations(&source.text, sources) }
    }
}
