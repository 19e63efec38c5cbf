//! Generated code and hand-written C++: their symbols, their uses, and the records behind them.
//!
//! Every `.inc` file's definitions become symbols, and `families` links each to its records.
//! Then `resolve` finds the uses of those symbols, and of the records themselves, in all C++.

mod asm_tokens;
mod families;
mod freshness;
mod mangling;
mod matcher;
mod origins;
mod places;
mod resolve;
mod subclasses;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_store::{FileId, FileKind, Graph, Mention, NewSymbol, Role, SourceText, SymbolKind};
use tdgrok_tablegen::Records;

use self::families::{Generated, Meaning, RootRecords};
pub(crate) use self::freshness::freshness_stamp;
use self::matcher::Matcher;
pub(crate) use self::origins::Origins;
use self::places::FileNames;
use self::resolve::{Entry, Reader, SymbolTable, without_llvm};
use crate::Error;
use crate::cpp::{self, Definition, Outline};
use crate::merge::LinkedRoot;
use crate::roots::{self, file_name, folder_of, shared_suffix};
use crate::tree::{Tree, is_below};

const BANNER_BYTES: usize = 2048;
const LONGEST_COMMENTED_LINE: usize = 4096;
const ANONYMOUS: &str = "anonymous_";

/// One file of C++.
struct Unit<'a> {
    file: FileId,
    source: &'a SourceText,
    outline: Outline<'a>,
    /// The files that its `#include`s name, in their order.
    includes: Vec<Option<FileId>>,
    /// The index of the root that it was generated from.
    root: Option<usize>,
    /// By the index of the definition.
    meanings: FxHashMap<usize, Meaning>,
    /// How its opcodes differ from that root's instructions, if they do.
    mismatch: Option<String>,
}

/// Whether a `.inc` file inside the tree came from a generator.
pub(crate) fn is_generated(text: &str) -> bool {
    let banner = &text[..text.floor_char_boundary(BANNER_BYTES)];
    ["TableGen'erated", "Automatically generated", "#ifdef GET_"]
        .iter()
        .any(|mark| banner.contains(mark))
}

pub(crate) fn link(graph: &mut Graph, roots: &[LinkedRoot], tree: &Tree) -> Result<(), Error> {
    let files = Arc::clone(graph.files());
    let names = FileNames::new(&files);
    let cpp_files =
        files.par_iter().enumerate().filter(|(_, source)| source.kind != FileKind::TableGen);
    let mut units: Vec<Unit> = cpp_files
        .map(|(index, source)| Unit::scan(FileId::new(index), source, &names, roots))
        .collect();
    find_meanings(&mut units, roots)?;
    freshness::report(graph, &units, roots, tree);

    let mut table = SymbolTable::default();
    let sites = include_sites(&units);
    for unit in units.iter().filter(|unit| unit.defines_symbols()) {
        unit.add_symbols(
            graph,
            &mut table,
            roots,
            sites.get(&unit.file).unwrap_or(&BTreeSet::new()),
        );
    }
    add_records(graph, &mut table, roots);

    let links = units.into_par_iter().with_max_len(1).map(|unit| {
        let sources = unit.root.map(|root| roots[root].files());
        let includes = unit.outline.includes.iter().zip(&unit.includes);
        let includes: Vec<_> =
            includes.filter_map(|(include, &file)| Some((include.range.clone(), file?))).collect();
        (
            unit.file,
            unit.mentions(&table, roots),
            includes,
            names.citations(&unit.source.text, sources),
        )
    });
    for (file, mentions, includes, citations) in links.collect::<Vec<_>>() {
        graph.add_mentions(file, mentions);
        includes.into_iter().for_each(|(range, target)| graph.add_include(file, range, target));
        citations
            .into_iter()
            .for_each(|cited| graph.add_citation(file, cited.range, cited.file, cited.line));
    }
    Ok(())
}

impl<'a> Unit<'a> {
    fn scan(file: FileId, source: &'a SourceText, names: &FileNames, roots: &[LinkedRoot]) -> Self {
        let outline = cpp::scan(&source.text);
        let includes = outline
            .includes
            .iter()
            .map(|include| names.included(include.name, &source.path))
            .collect();
        let mut unit = Self {
            file,
            source,
            outline,
            includes,
            root: None,
            meanings: FxHashMap::default(),
            mismatch: None,
        };
        unit.root = unit.defines_symbols().then(|| unit.find_root(roots)).flatten();
        unit
    }

    fn defines_symbols(&self) -> bool {
        self.source.kind == FileKind::Generated || self.source.path.ends_with(".inc")
    }

    /// By the build's rules; else by the target in the file's name or in its namespaces.
    fn find_root(&self, roots: &[LinkedRoot]) -> Option<usize> {
        let path = &self.source.path;
        let by_rule = |root: &LinkedRoot| {
            root.root()
                .rules
                .iter()
                .map(|rule| shared_suffix(&rule.output, path))
                .max()
                .unwrap_or(0)
        };
        let by_name = |root: &LinkedRoot| {
            let is_intrinsics = file_name(path).starts_with("Intrinsic")
                && file_name(root.path()) == "Intrinsics.td";
            usize::from(roots::generates(root.root(), path) || is_intrinsics)
        };
        let by_namespace = |root: &LinkedRoot| {
            let mut scopes = self.outline.scopes.iter().map(|scope| without_llvm(scope));
            usize::from(scopes.any(|scope| root.origins().has_namespace(scope)))
        };
        let scores: [&dyn Fn(&LinkedRoot) -> usize; 3] = [&by_rule, &by_name, &by_namespace];
        let (score, best) = scores.into_iter().find_map(|score| {
            Some((score, roots.iter().map(score).max().filter(|&best| best > 0)?))
        })?;
        let fitting: Vec<usize> =
            (0..roots.len()).filter(|&index| score(&roots[index]) == best).collect();
        // Of the roots of one target, the smallest is the target's own. Any other tie is no answer.
        let smallest = *fitting.iter().min_by_key(|&&index| roots[index].origins().record_count)?;
        let is_same_target = |&index: &usize| {
            index == smallest
                || roots[index].target().is_some()
                    && roots[index].target() == roots[smallest].target()
        };
        fitting.iter().all(is_same_target).then_some(smallest)
    }

    fn find_meanings(&mut self, records: &Records, record_count: usize) {
        let (text, definitions) = (&*self.source.text, &self.outline.definitions);
        let records = RootRecords::new(records, record_count, Matcher::new(text, definitions));
        let mut opcodes = FxHashSet::default();
        let mut unknown_opcode = None;
        for (index, definition) in
            definitions.iter().enumerate().filter(|(_, it)| !it.is_declaration)
        {
            let namespace =
                self.outline.scopes[definition.scope].rsplit("::").next().unwrap_or_default();
            let comment = trailing_comment(text, definition.start);
            let Some(meaning) = records.meaning(&Generated { definition, namespace, comment })
            else {
                continue;
            };
            if meaning.family == families::OPCODE {
                opcodes.insert(definition.name);
                unknown_opcode =
                    unknown_opcode.or(meaning.sources.is_empty().then_some(definition.name));
            }
            self.meanings.insert(index, meaning);
        }
        let missing = records
            .of_class("Instruction")
            .find(|it| !opcodes.is_empty() && !opcodes.contains(it.name()));
        self.mismatch = (unknown_opcode
            .map(|name| format!("its opcode `{name}` is no instruction there")))
        .or_else(|| missing.map(|record| format!("it has no opcode for `{}`", record.name())));
    }

    /// After an edit, an anonymous record's number may be that of another.
    fn forget_anonymous_sources(&mut self) {
        for (&index, meaning) in &mut self.meanings {
            if self.outline.definitions[index].name.contains(ANONYMOUS) {
                meaning.sources.clear();
            }
        }
    }

    /// `sites` are the scopes in which other files include this one.
    fn add_symbols(
        &self,
        graph: &mut Graph,
        table: &mut SymbolTable,
        roots: &[LinkedRoot],
        sites: &BTreeSet<&str>,
    ) {
        // For each scope: its name as shown, and all the names by which it can be reached.
        let scopes: Vec<(String, BTreeSet<Arc<str>>)> = (self.outline.scopes.iter())
            .map(|scope| {
                let outer = sites.iter().filter(|_| without_llvm(scope) == scope);
                let mut names: Vec<String> = outer.map(|site| cpp::qualify(site, scope)).collect();
                let shown = if let [only] = &names[..] { only.clone() } else { scope.clone() };
                names.push(scope.clone());
                (shown, names.iter().map(|name| without_llvm(name).into()).collect())
            })
            .collect();
        let root_ids: Vec<_> = self.root.iter().map(|&root| roots[root].id()).collect();
        let mut symbols = FxHashMap::default();
        let mut mentions = Vec::new();
        for (index, definition) in
            self.outline.definitions.iter().enumerate().filter(|(_, it)| !it.is_declaration)
        {
            let Definition { name, kind, scope, start, end, enumeration, .. } = *definition;
            // Overloads, and definitions under different `#if`s, are one symbol.
            let symbol = *symbols.entry((scope, name, kind)).or_insert_with(|| {
                let (shown, reachable) = &scopes[scope];
                let scope = Some(shown.as_str()).filter(|shown| !shown.is_empty());
                let symbol = graph.add_symbol(NewSymbol {
                    name,
                    kind,
                    scope,
                    parent: None,
                    file: self.file,
                    start,
                    end,
                    roots: &root_ids,
                });
                for scope in reachable {
                    let in_enum = (!enumeration.name.is_empty())
                        .then(|| cpp::qualify(scope, enumeration.name).into());
                    for scope in in_enum.into_iter().chain([Arc::clone(scope)]) {
                        table.add(
                            name,
                            Entry { symbol, kind, scope, file: Some(self.file), root: self.root },
                        );
                    }
                }
                if let (Some(meaning), Some(root)) = (self.meanings.get(&index), self.root) {
                    graph.describe(symbol, meaning.family, meaning.demangled.as_deref());
                    for &(record, relation) in &meaning.sources {
                        graph.add_source(symbol, roots[root].symbol_of(record.index()), relation);
                    }
                }
                symbol
            });
            mentions.push(Mention {
                start,
                end: start + name.len() as u32,
                symbol,
                role: Role::Definition,
            });
        }
        graph.add_mentions(self.file, mentions);
    }

    fn mentions(&self, table: &SymbolTable, roots: &[LinkedRoot]) -> Vec<Mention> {
        let folder_of_root = |root: usize| folder_of(roots[root].path());
        let is_near = |&root: &usize| match self.root {
            Some(own) => {
                root == own
                    || roots[own].target().is_some() && roots[root].target() == roots[own].target()
            }
            None => is_below(&self.source.path, folder_of_root(root)),
        };
        table.mentions(&Reader {
            file: self.file,
            outline: &self.outline,
            included: &self.includes.iter().flatten().copied().collect::<Vec<_>>(),
            roots: &(0..roots.len()).filter(is_near).collect::<Vec<_>>(),
            defines_symbols: self.defines_symbols(),
        })
    }
}

/// Loads the records of one root at a time, and only of those that have generated files.
fn find_meanings(units: &mut [Unit], roots: &[LinkedRoot]) -> Result<(), Error> {
    let mut by_root: BTreeMap<usize, Vec<&mut Unit>> = BTreeMap::new();
    for unit in units {
        if let Some(root) = unit.root {
            by_root.entry(root).or_default().push(unit);
        }
    }
    for (root, mut units) in by_root {
        let (records, record_count) = (roots[root].records()?, roots[root].origins().record_count);
        units.par_iter_mut().for_each(|unit| unit.find_meanings(&records, record_count));
        if units.iter().any(|unit| unit.mismatch.is_some()) {
            units.iter_mut().for_each(|unit| unit.forget_anonymous_sources());
        }
    }
    Ok(())
}

/// The scopes in which each file is included: many generated files have no namespace of their own.
fn include_sites<'a>(units: &'a [Unit]) -> FxHashMap<FileId, BTreeSet<&'a str>> {
    let mut sites: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
    for Unit { outline, includes, .. } in units {
        for (include, file) in outline.includes.iter().zip(includes) {
            if let Some(file) = *file {
                sites.entry(file).or_default().insert(outline.scopes[include.scope].as_str());
            }
        }
    }
    sites
}

/// Lets records stand in for their generated names, for the targets whose build is not indexed.
fn add_records(graph: &Graph, table: &mut SymbolTable, roots: &[LinkedRoot]) {
    for (index, root) in roots.iter().enumerate() {
        for group in &root.origins().groups {
            let scope: Arc<str> = group.namespace.as_str().into();
            for &record in &group.records {
                let symbol = root.symbol_of(record as usize);
                for name in group.kind.names(graph.name(symbol)) {
                    table.add(
                        &name,
                        Entry {
                            symbol,
                            kind: SymbolKind::Def,
                            scope: Arc::clone(&scope),
                            file: None,
                            root: Some(index),
                        },
                    );
                }
            }
        }
    }
}

/// The `//` comment that ends the line, in which TableGen says what an enumerator stands for.
fn trailing_comment(text: &str, start: u32) -> &str {
    let rest = &text[start as usize..];
    let line = &rest[..rest.floor_char_boundary(LONGEST_COMMENTED_LINE)];
    line.lines()
        .next()
        .and_then(|line| line.split_once("//"))
        .map_or("", |(_, comment)| comment.trim())
}
