use std::collections::BTreeSet;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tdgrok_indexer::{IndexOptions, Outcome};
use tdgrok_store::{Catalog, Paging, Silent, Snapshot, Symbol, SymbolKind};
use tempfile::TempDir;

pub(crate) const PROJECT: &str = "tree";

/// A temporary folder with a source tree and a data folder in it.
pub(crate) struct Fixture {
    pub(crate) catalog: Catalog,
    pub(crate) options: IndexOptions,
    folder: Arc<TempDir>,
}

/// A snapshot that keeps its fixture's folder from being deleted.
pub(crate) struct Opened {
    snapshot: Arc<Snapshot>,
    _folder: Arc<TempDir>,
}

impl Deref for Opened {
    type Target = Arc<Snapshot>;

    fn deref(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }
}

impl Fixture {
    /// Paths are relative to the tree, and may climb out of it.
    pub(crate) fn new(files: &[(&str, &str)]) -> Fixture {
        let folder = Arc::new(tempfile::tempdir().unwrap());
        let catalog = Catalog::new(folder.path().join("data"));
        let options = IndexOptions::new(folder.path().join(PROJECT));
        let fixture = Fixture { catalog, options, folder };
        fs::create_dir(&fixture.options.tree).unwrap();
        files.iter().for_each(|(path, text)| fixture.write(path, text));
        fixture
    }

    /// A copy of demo/.
    pub(crate) fn demo() -> Fixture {
        let fixture = Fixture::new(&[]);
        copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo"), &fixture.options.tree);
        fixture
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.options.tree.join(path)
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub(crate) fn index(&self) -> Outcome {
        tdgrok_indexer::index(&self.catalog, &self.options, &Silent).unwrap()
    }

    /// The message of an index that must fail.
    pub(crate) fn index_error(&self) -> String {
        tdgrok_indexer::index(&self.catalog, &self.options, &Silent).unwrap_err().to_string()
    }

    /// Indexes, and opens the result.
    pub(crate) fn snapshot(&self) -> Opened {
        let snapshot = self.catalog.snapshot(&self.index().project).unwrap();
        Opened { snapshot, _folder: Arc::clone(&self.folder) }
    }

    /// The same tree indexed from nothing, in a data folder of its own.
    pub(crate) fn full_snapshot(&self) -> Arc<Snapshot> {
        let catalog = Catalog::new(tempfile::tempdir_in(self.folder.path()).unwrap().keep());
        let outcome = tdgrok_indexer::index(&catalog, &self.options, &Silent).unwrap();
        catalog.snapshot(&outcome.project).unwrap()
    }

    /// The data folder as another process would see it.
    pub(crate) fn other_catalog(&self) -> Catalog {
        Catalog::new(self.catalog.folder())
    }
}

pub(crate) fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// The one symbol with this name and scope, as in `Class::argument`.
pub(crate) fn symbol(snapshot: &Snapshot, qualified: &str) -> Symbol {
    let mut found = snapshot.symbol_table().named(qualified.rsplit("::").next().unwrap()).unwrap();
    found.retain(|symbol| symbol.qualified_name() == qualified);
    assert_eq!(found.len(), 1, "symbols named {qualified}: {found:?}");
    found.remove(0)
}

pub(crate) fn names(symbols: &[Symbol]) -> Vec<String> {
    symbols.iter().map(Symbol::qualified_name).collect()
}

pub(crate) fn paths(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.sources().files().iter().map(|file| &*file.path).collect()
}

/// Each as `path:line:column: message`.
pub(crate) fn diagnostics(snapshot: &Snapshot) -> Vec<String> {
    let all = snapshot.diagnostics(None, Paging::ALL).unwrap().items;
    all.iter().map(|it| format!("{}: {}", it.place, it.message)).collect()
}

/// The records that a name leads to, itself or through what was generated from them.
pub(crate) fn leads_to(snapshot: &Snapshot, name: &str) -> String {
    let mut records = BTreeSet::new();
    for symbol in snapshot.symbol_table().named(name).unwrap() {
        let sources = snapshot.cross_references().generated_from(symbol.id).unwrap();
        records.extend(sources.into_iter().map(|source| source.record));
        records.extend((symbol.kind == SymbolKind::Def).then_some(symbol.name));
    }
    Vec::from_iter(records).join(" ")
}

/// The lines of one file that refer to a name, each once and trimmed.
pub(crate) fn lines_using(snapshot: &Snapshot, name: &str, path: &str) -> Vec<String> {
    let mut query = snapshot.cross_references().query_for_name(name).unwrap();
    query.file = Some(snapshot.sources().file(path).unwrap().id);
    let mut found = snapshot.cross_references().references(&query, Paging::ALL).unwrap().items;
    found.dedup_by_key(|it| it.place.line);
    found.iter().map(|it| it.excerpt.text.trim().to_owned()).collect()
}
