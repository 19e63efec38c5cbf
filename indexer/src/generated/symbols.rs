//! Adds the definitions of `.inc` files to the graph, and lists all that C++ can name.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdgrok_store::{Graph, Mention, NewSymbol, Role, SymbolId, SymbolKind};

use super::cpp_file::CppFile;
use super::resolve::{Entry, SymbolTable, without_llvm};
use crate::cpp::{self, Definition};
use crate::merged_root::MergedRoot;

struct Builder<'a> {
    graph: &'a mut Graph,
    roots: &'a [MergedRoot<'a>],
    table: SymbolTable,
}

/// A scope of a file, which may be included within further scopes.
struct Scope {
    /// The name that users see. It includes the outer scope, if there is just one.
    shown: String,
    /// Each name by which it can be reached.
    names: BTreeSet<Arc<str>>,
}

pub(super) fn add_all(
    graph: &mut Graph,
    cpp_files: &[CppFile],
    roots: &[MergedRoot],
) -> SymbolTable {
    let mut builder = Builder { graph, roots, table: SymbolTable::default() };
    for cpp_file in cpp_files.iter().filter(|cpp_file| cpp_file.defines_symbols()) {
        builder.add_file(cpp_file);
    }
    (0..roots.len()).for_each(|root| builder.add_records(root));
    builder.table
}

impl Builder<'_> {
    fn add_file(&mut self, cpp_file: &CppFile) {
        let mut scopes = FxHashMap::default();
        let mut symbols = FxHashMap::default();
        let mut mentions = Vec::new();
        for definition @ &Definition { name, kind, scope, start, section, .. } in
            cpp_file.outline.bodies()
        {
            let names =
                scopes.entry((scope, section)).or_insert_with(|| Scope::of(cpp_file, definition));
            // Overloads, and definitions under different `#if`s, are one symbol.
            let symbol = *(symbols.entry((scope, name, kind)))
                .or_insert_with(|| self.add_symbol(cpp_file, definition, names));
            let end = start + name.len() as u32;
            mentions.push(Mention { start, end, symbol, role: Role::Definition });
        }
        self.graph.add_mentions(cpp_file.file, mentions);
    }

    fn add_symbol(
        &mut self,
        cpp_file: &CppFile,
        definition: &Definition,
        scope: &Scope,
    ) -> SymbolId {
        let Definition { name, kind, start, end, enumeration, .. } = *definition;
        let root = cpp_file.root.map(|root| &self.roots[root]);
        let symbol = self.graph.add_symbol(NewSymbol {
            name,
            kind,
            scope: Some(scope.shown.as_str()).filter(|shown| !shown.is_empty()),
            parent: None,
            file: cpp_file.file,
            start,
            end,
            roots: root.map(|root| root.id).as_slice(),
        });
        if let Some((meaning, root)) = cpp_file.meanings.get(&start).zip(root) {
            self.graph.describe(symbol, meaning.family, meaning.demangled.as_deref());
            for &(record, relation) in &meaning.sources {
                self.graph.add_source(symbol, root.symbols[record.index()], relation);
            }
        }
        let through_enum = scope.names.iter().filter(|_| !enumeration.name.is_empty());
        let through_enum = through_enum.map(|scope| cpp::qualify(scope, enumeration.name).into());
        for scope in scope.names.iter().cloned().chain(through_enum) {
            let entry =
                Entry { symbol, kind, scope, file: Some(cpp_file.file), root: cpp_file.root };
            self.table.add(name, entry);
        }
        symbol
    }

    /// Lets records stand in for their generated names, for a target whose build is not indexed.
    fn add_records(&mut self, root: usize) {
        for group in &self.roots[root].exports.groups {
            let namespace: Arc<str> = group.namespace.as_str().into();
            for &record in &group.records {
                let symbol = self.roots[root].symbols[record as usize];
                for name in group.kind.names(self.graph.name(symbol)) {
                    let (kind, scope) = (SymbolKind::Def, Arc::clone(&namespace));
                    let entry = Entry { symbol, kind, scope, file: None, root: Some(root) };
                    self.table.add(&name, entry);
                }
            }
        }
    }
}

impl Scope {
    fn of(cpp_file: &CppFile, definition: &Definition) -> Self {
        let own = cpp_file.outline.scopes[definition.scope].as_str();
        // A file that opens `llvm` itself is included at the top.
        let sites = cpp_file
            .sites
            .iter()
            .filter(|site| without_llvm(own) == own && site.takes(definition.section));
        let nested: BTreeSet<String> = sites.map(|site| cpp::qualify(&site.scope, own)).collect();
        let shown = nested.first().filter(|_| nested.len() == 1).map_or(own, String::as_str);
        let names = nested.iter().map(String::as_str).chain([own]);
        Self {
            shown: shown.to_owned(),
            names: names.map(|name| without_llvm(name).into()).collect(),
        }
    }
}
