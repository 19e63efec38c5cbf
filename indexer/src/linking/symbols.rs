//! Adds the definitions of `.inc` files to the graph, and to the list of what C++ can name.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tdgrok_store::{Graph, Mention, NewSymbol, Role, SymbolId, SymbolKind};

use super::name_list::NameList;
use super::survey::{Site, Survey};
use super::table::Entry;
use crate::cpp::{self, Definition, without_llvm};
use crate::exports::Spelling;
use crate::generated::CppFile;
use crate::merged_root::MergedRoot;

struct Builder<'a> {
    graph: &'a mut Graph,
    list: &'a mut NameList,
    cpp_file: &'a CppFile<'a>,
    root: Option<&'a MergedRoot<'a>>,
}

/// A scope of a file, which may be included within further scopes.
struct FileScope {
    /// The name that users see. It includes the outer scope, if there is just one.
    shown: String,
    /// Each name by which it can be reached.
    names: BTreeSet<String>,
}

pub(super) fn add_generated(
    graph: &mut Graph,
    list: &mut NameList,
    cpp_files: &[CppFile],
    survey: &Survey,
    roots: &[MergedRoot],
) {
    for cpp_file in cpp_files {
        let root = cpp_file.root.map(|root| &roots[root]);
        graph.start_part();
        list.start_group();
        Builder { graph, list, cpp_file, root }.add_file(survey.sites(cpp_file.file));
    }
}

impl Builder<'_> {
    fn add_file(&mut self, sites: &[&Site]) {
        let (file, outline) = (self.cpp_file.file, self.cpp_file.outline());
        let (mut scopes, mut symbols, mut mentions) =
            (FxHashMap::default(), FxHashMap::default(), Vec::new());
        let mut mention = |symbol, name: &str, start| {
            mentions.push(Mention {
                start,
                end: start + name.len() as u32,
                symbol,
                role: Role::Definition,
            });
        };
        for definition @ &Definition { name, kind, scope, start, end, section, .. } in
            outline.bodies()
        {
            let names = (scopes.entry((scope, section)))
                .or_insert_with(|| FileScope::of(&outline.scopes[scope], section, sites));
            // Overloads, and definitions under different `#if`s, are one symbol.
            let symbol = *symbols.entry((Some(scope), name, kind)).or_insert_with(|| {
                let symbol = self.add_symbol(name, kind, &names.shown, start, end);
                self.add_to_list(symbol, definition, names);
                symbol
            });
            mention(symbol, name, start);
        }
        for &(name, start) in self.cpp_file.rows() {
            let (kind, end) = (SymbolKind::Enumerator, start + name.len() as u32);
            let add = || self.add_symbol(name, kind, "", start, end);
            mention(*symbols.entry((None, name, kind)).or_insert_with(add), name, start);
        }
        self.graph.add_mentions(file, mentions);
    }

    fn add_symbol(
        &mut self,
        name: &str,
        kind: SymbolKind,
        scope: &str,
        start: u32,
        end: u32,
    ) -> SymbolId {
        let symbol = self.graph.add_symbol(NewSymbol {
            name,
            kind,
            scope: Some(scope).filter(|scope| !scope.is_empty()),
            parent: None,
            file: self.cpp_file.file,
            start,
            end,
            roots: self.root.map(|root| root.id).as_slice(),
        });
        if let Some(meaning) = self.cpp_file.meanings.get(&start) {
            if let Some(family) = meaning.family {
                self.graph.describe(symbol, family, meaning.demangled.as_deref());
            }
            for &(record, relation) in &meaning.sources {
                self.graph.add_source(symbol, record, relation);
            }
        }
        symbol
    }

    fn add_to_list(&mut self, symbol: SymbolId, definition: &Definition, scope: &FileScope) {
        let Definition { name, kind, start, enumeration, .. } = *definition;
        let CppFile { file, root, meanings, .. } = self.cpp_file;
        let given = meanings.get(&start).and_then(|it| it.spelling.zip(it.sources.first()));
        if let Some((Spelling::Accessor, &(record, _))) = given {
            self.list.add_accessor(self.graph, record, name, symbol);
        }
        let giver = given.map(|(_, &(record, _))| record);
        let entry = Entry {
            symbol: Some(symbol),
            kind,
            home: *file,
            is_stand_in: false,
            is_unscoped: false,
            root: *root,
            giver,
        };
        let through_enum = scope.names.iter().filter(|_| !enumeration.name.is_empty());
        let through_enum = through_enum.map(|scope| cpp::qualify(scope, enumeration.name));
        for scope in scope.names.iter().cloned().chain(through_enum) {
            self.list.add(self.graph, Some(&scope), name, entry);
        }
    }
}

impl FileScope {
    fn of(own: &str, section: &str, sites: &[&Site]) -> Self {
        // A file that opens `llvm` itself is included at the top.
        let sites = sites.iter().filter(|site| without_llvm(own) == own && site.takes(section));
        let nested: BTreeSet<String> = sites.map(|site| cpp::qualify(&site.scope, own)).collect();
        let shown = nested.first().filter(|_| nested.len() == 1).map_or(own, String::as_str);
        let names = nested.iter().map(String::as_str).chain([own]);
        Self {
            shown: shown.to_owned(),
            names: names.map(|name| without_llvm(name).to_owned()).collect(),
        }
    }
}
