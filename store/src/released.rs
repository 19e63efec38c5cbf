//! The names that the queries had as methods of [`Snapshot`] itself. They are released, so they
//! keep working, and each only calls its successor. Add nothing here.

use std::ops::Range;
use std::sync::Arc;

use tdgrok_isa::Isa;
use tdgrok_tablegen::Records;

use crate::error::{Error, Result};
use crate::model::{FileId, Place, Symbol, SymbolId, SymbolKey};
use crate::paging::{Page, Paging};
use crate::search::{FilePage, FileResults, LinePage, LineResults, Query, SearchError, Suggestion};
use crate::snapshot::{
    Declaration, Diff, DiffFilter, File, FolderEntry, GeneratedFrom, Inclusion, LinkShare,
    Occurrence, PassedValue, RecordReader, RecordUser, RecordView, Reference, ReferenceQuery,
    Relation, Snapshot, Target, Window,
};

/// Each line is a released signature, and then the handle and the method that replace it.
macro_rules! forward {
    ($($old:ident($($name:ident: $kind:ty),*) -> $answer:ty = $handle:ident.$new:ident;)*) => {
        impl Snapshot {
            $(
                #[deprecated = concat!("use `", stringify!($handle), "().", stringify!($new), "`")]
                pub fn $old(&self, $($name: $kind),*) -> $answer {
                    self.$handle().$new($($name),*)
                }
            )*
        }
    };
}

forward! {
    search_files(query: &Query, page: FilePage) -> Result<FileResults, SearchError> = search.files;
    search_lines(query: &Query, page: LinePage) -> Result<LineResults, SearchError> = search.lines;
    suggest(prefix: &str, limit: usize) -> Result<Vec<Suggestion>> = search.suggest;

    files() -> &[File] = sources.files;
    file_by_id(id: FileId) -> &File = sources.file_by_id;
    find_file(path: &str) -> Option<&File> = sources.find_file;
    file(path: &str) -> Result<&File> = sources.file;
    folder(path: &str) -> Option<Vec<FolderEntry>> = sources.folder;
    includes(file: FileId) -> Result<Vec<Inclusion>> = sources.includes;
    included_by(file: FileId) -> Result<Vec<Inclusion>> = sources.included_by;
    cited_by(file: FileId, line: u32) -> Result<Vec<Place>> = sources.cited_by;
    window(file: FileId, range: Range<u32>) -> Result<Window> = sources.window;
    lines(wanted: &[(FileId, u32)]) -> Result<Vec<String>> = sources.lines;
    text(file: FileId) -> Result<String> = sources.text;

    symbol(id: SymbolId) -> Result<Symbol> = symbol_table.get;
    symbols(ids: &[SymbolId]) -> Result<Vec<Symbol>> = symbol_table.get_all;
    symbols_named(name: &str) -> Result<Vec<Symbol>> = symbol_table.named;
    symbols_in(files: &[FileId]) -> Result<Vec<SymbolId>> = symbol_table.in_files;
    symbols_by_key(key: &SymbolKey) -> Result<Vec<Symbol>> = symbol_table.by_key;
    symbols_at(file: FileId, line: u32, column: u32) -> Result<Vec<Symbol>> = symbol_table.at;
    outline(file: FileId, paging: Paging) -> Result<Page<Symbol>> = symbol_table.outline;
    declaration(symbol: &Symbol) -> Result<Declaration> = symbol_table.declaration;
    nearest_names(name: &str) -> Result<Vec<String>> = symbol_table.nearest_names;
    unknown_name(what: &'static str, name: &str) -> Error = symbol_table.unknown_name;
    unreferenced(target: &Target, paging: Paging) -> Result<Page<Symbol>>
        = symbol_table.unreferenced;

    references_to_name(name: &str) -> Result<ReferenceQuery> = cross_references.query_for_name;
    references(query: &ReferenceQuery, paging: Paging) -> Result<Page<Reference>>
        = cross_references.references;
    reference(occurrence: &Occurrence, text: &str) -> Reference = cross_references.reference;
    occurrences(query: &ReferenceQuery) -> Result<Vec<Occurrence>> = cross_references.occurrences;
    related(id: SymbolId, relation: Relation, paging: Paging) -> Result<Page<Symbol>>
        = cross_references.related;
    related_ids(id: SymbolId, relation: Relation) -> Result<Vec<SymbolId>>
        = cross_references.related_ids;
    passed_values(argument: SymbolId, paging: Paging) -> Result<Page<PassedValue>>
        = cross_references.passed_values;
    generated_from(id: SymbolId) -> Result<Vec<GeneratedFrom>> = cross_references.generated_from;
    link_shares() -> Result<Vec<LinkShare>> = cross_references.link_shares;

    targets() -> &[Target] = roots.all;
    target(name: &str) -> Result<&Target> = roots.named;
    targets_of(symbol: &Symbol) -> Vec<&Target> = roots.of;

    records(target: &Target) -> Result<Arc<Records>> = evaluations.records;
    isa(target: &Target) -> Result<Arc<Isa>> = evaluations.isa;
    record(name: &str, target: Option<&str>) -> Result<RecordView> = evaluations.record;
    record_users(name: &str, target: &Target, paging: Paging) -> Result<Page<RecordUser>>
        = evaluations.users;
    records_made_by(symbol: &Symbol, paging: Paging) -> Result<Page<String>> = evaluations.made_by;
}

impl Snapshot {
    #[deprecated = "use `evaluations().reader`"]
    pub fn record_reader<'a>(&self, target: &'a Target) -> Result<RecordReader<'a>> {
        self.evaluations().reader(target)
    }

    #[deprecated = "use `evaluations().diff`"]
    pub fn diff(&self, new: &Snapshot, target: &str, filter: DiffFilter<'_>) -> Result<Diff> {
        self.evaluations().diff(new.evaluations(), target, filter)
    }

    #[deprecated = "use `roots().paired_with`"]
    pub fn paired_targets<'a>(&'a self, new: &'a Snapshot) -> Vec<[Option<&'a Target>; 2]> {
        self.roots().paired_with(new.roots())
    }
}
