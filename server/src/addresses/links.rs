//! The links that a page of one project can make.

use serde::Serialize;
use tdgrok_store::{
    File, GeneratedFrom, Place, Query, RecordView, Snapshot, Symbol, SymbolKind, Target,
};

use super::destination::{Addresses, Destination, View};
use super::diff::DiffParams;
use super::escape::{segment, with_params};
use super::manual::{Topic, member_anchor};
use super::params::{ChangesParams, CommitParams, ExplainParams, RecordParams};
use super::search::SearchParams;
use super::symbol::SymbolParams;
use super::workbench::WorkbenchParams;

/// A file with more lines or bytes than these is served in windows.
const LARGEST_WHOLE_FILE: (u32, u64) = (20_000, 1 << 20);
pub(crate) const WINDOW_LINES: u32 = 500;

#[derive(Clone, Copy)]
pub(crate) struct Links<'a> {
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) addresses: &'a dyn Addresses,
    /// The target that the reader chose or came from. Links to what several share keep it.
    pub(crate) target: Option<&'a Target>,
}

impl<'a> Links<'a> {
    pub(crate) fn within(self, target: &'a Target) -> Links<'a> {
        Links { target: Some(target), ..self }
    }

    /// A `target:` in the query comes before the target that the reader came from.
    pub(crate) fn for_query(self, query: &Query) -> Links<'a> {
        let asked = query.target().and_then(|name| self.snapshot.roots().named(name).ok());
        Links { target: asked.or(self.target), ..self }
    }

    /// The target in which to show a symbol: the reader's if that reaches it, or else its home.
    pub(crate) fn target_of(&self, symbol: &Symbol) -> Option<&'a Target> {
        let roots = self.snapshot.roots();
        let is_reached = |target: &&Target| roots.of(symbol).iter().any(|it| it.id == target.id);
        self.target.filter(is_reached).or_else(|| roots.home(symbol))
    }

    /// Gives a target to read a record's values from, where no target's name is shown with them.
    pub(crate) fn any_target_of(&self, symbol: &Symbol) -> Option<&'a Target> {
        self.target_of(symbol).or_else(|| self.snapshot.roots().of(symbol).first().copied())
    }

    pub(crate) fn to(&self, view: View<'_>) -> String {
        let url = self.addresses.url(Destination::Project(self.snapshot.project(), view));
        let Some(target) = self.target.filter(|target| self.would_lose(target, view)) else {
            return url;
        };
        let (page, anchor) = url.split_at(url.find('#').unwrap_or(url.len()));
        with_params(page.to_owned(), [("target", &target.name)]) + anchor
    }

    pub(crate) fn is_windowed(&self, file: &File) -> bool {
        let (lines, bytes) = LARGEST_WHOLE_FILE;
        self.addresses.is_live() && (file.lines > lines || file.size > bytes)
    }

    pub(crate) fn folder(&self, path: &str) -> String {
        self.to(View::Folder(path))
    }

    pub(crate) fn file(&self, path: &str) -> String {
        self.to(View::File(path))
    }

    pub(crate) fn line(&self, file: &File, line: u32) -> String {
        let windowed = line > WINDOW_LINES && self.is_windowed(file);
        self.to(View::Line { path: &file.path, line, windowed })
    }

    pub(crate) fn path_line(&self, path: &str, line: u32) -> String {
        // Only a server has windows, and a mirror has millions of these links.
        match self.addresses.is_live().then(|| self.snapshot.sources().find_file(path)).flatten() {
            Some(file) => self.line(file, line),
            None => self.to(View::Line { path, line, windowed: false }),
        }
    }

    pub(crate) fn place(&self, place: &Place) -> String {
        self.path_line(&place.path, place.line)
    }

    /// The page of a symbol's references and relatives.
    pub(crate) fn symbol(&self, symbol: &Symbol) -> String {
        self.to(View::Symbol(&symbol.name, &SymbolParams::of(symbol)))
    }

    /// Links to a symbol of which only the name and the kind are known.
    pub(crate) fn named(&self, name: &str, kind: SymbolKind) -> String {
        self.to(View::Symbol(name, &SymbolParams::of_kind(kind)))
    }

    /// Links to the page that says most about a symbol. For a record, that is the record's page.
    pub(crate) fn about(&self, symbol: &Symbol) -> String {
        match symbol.kind {
            SymbolKind::Def => self.record_of(symbol),
            _ => self.symbol(symbol),
        }
    }

    pub(crate) fn record_of(&self, symbol: &Symbol) -> String {
        let target = self.target_of(symbol).map(|target| target.name.as_str());
        self.to(View::Record { name: &symbol.name, target })
    }

    /// Links to a record that a generated name comes from. Its symbol tells which target has it.
    pub(crate) fn source_record(&self, source: &GeneratedFrom) -> String {
        match self.snapshot.symbol_table().get(source.symbol) {
            Ok(symbol) => self.about(&symbol),
            Err(_) => self.to(View::Record { name: &source.record, target: None }),
        }
    }

    pub(crate) fn record(&self, name: &str, target: &str) -> String {
        self.to(View::Record { name, target: Some(target) })
    }

    pub(crate) fn target(&self, target: &str) -> String {
        self.to(View::Target(target))
    }

    pub(crate) fn manual(&self, target: &str) -> String {
        self.to(View::Manual(target, &Topic::overview()))
    }

    pub(crate) fn mnemonic(&self, target: &str, name: &str) -> String {
        self.to(View::Manual(target, &Topic::mnemonic(name)))
    }

    pub(crate) fn dialect(&self, name: &str) -> String {
        self.to(View::Dialect(name))
    }

    /// Links to what a dialect's reference says of a record, if it is in one.
    pub(crate) fn dialect_entry(&self, record: &Symbol) -> Option<String> {
        let dialect = self.snapshot.dialects().of_record(record.id).ok()??;
        let page = self.dialect(&dialect.name);
        Some(if dialect.record == record.id {
            page
        } else {
            format!("{page}#{}", member_anchor(record))
        })
    }

    pub(crate) fn left_out(&self) -> String {
        self.to(View::LeftOut { start: 0 })
    }

    pub(crate) fn unreferenced(&self, target: &str) -> String {
        self.to(View::Unreferenced { target, start: 0 })
    }

    pub(crate) fn diagnostics(&self) -> String {
        self.to(View::Diagnostics { start: 0 })
    }

    pub(crate) fn search(&self, query: &str) -> String {
        self.search_with(&SearchParams::full(query))
    }

    pub(crate) fn search_with(&self, params: &SearchParams) -> String {
        self.addresses.url(Destination::Search(&[self.snapshot.project()], params))
    }

    /// An empty `path` stands for the whole project.
    pub(crate) fn matching_lines(&self, path: &str, params: &SearchParams) -> String {
        self.server_only("more", path.split('/'), params)
    }

    pub(crate) fn outline(&self, file: &File) -> String {
        self.server_only("outline", file.path.split('/'), ())
    }

    /// A script appends the line whose window it wants.
    pub(crate) fn windows(&self, file: &File) -> String {
        self.server_only("window", file.path.split('/'), self.pinned())
    }

    /// A script appends the symbol whose card it wants.
    pub(crate) fn hover_cards(&self) -> String {
        self.server_only("card", [], self.pinned())
    }

    pub(crate) fn record_users(&self, record: &RecordView, start: usize) -> String {
        let params = RecordParams {
            target: Some(record.target.clone()),
            start: (start > 0).then_some(start),
        };
        self.server_only("users", [record.name.as_str()], params)
    }

    pub(crate) fn record_json(&self, record: &RecordView) -> String {
        let RecordView { target, name, .. } = record;
        self.server_only("api/v1/projects", ["records", name], [("target", target)])
    }

    pub(crate) fn workbench(&self, params: &WorkbenchParams) -> String {
        self.server_only("workbench", [], params)
    }

    pub(crate) fn explain(&self, params: &ExplainParams) -> String {
        self.server_only("explain", [], params)
    }

    pub(crate) fn diff(&self, params: &DiffParams) -> String {
        self.server_only("diff", [], params)
    }

    /// A mirror has no history.
    pub(crate) fn has_history(&self) -> bool {
        self.addresses.is_live() && self.snapshot.has_history()
    }

    pub(crate) fn history(&self, path: &str, start: usize) -> String {
        self.server_only("history", path.split('/'), [("start", (start > 0).then_some(start))])
    }

    /// `starts` are those of its files and of its records.
    pub(crate) fn commit(&self, hash: &str, starts: [usize; 2]) -> String {
        let [files, records] = starts.map(|it| (it > 0).then_some(it));
        self.server_only("commit", [hash], CommitParams { files, records })
    }

    pub(crate) fn changes(&self, record: &str, params: &ChangesParams) -> String {
        self.server_only("changes", [record], params)
    }

    /// A file at a commit or as it is now, with blame or not. Line 0 stands for none.
    pub(crate) fn revision(
        &self,
        path: &str,
        commit: Option<&str>,
        is_blamed: bool,
        line: u32,
    ) -> String {
        let number = (line > 0).then(|| line.to_string());
        let params =
            [("r", commit), ("a", is_blamed.then_some("true")), ("line", number.as_deref())];
        let url = self.server_only("xref", path.split('/'), params);
        number.iter().fold(url, |url, line| format!("{url}#{line}"))
    }

    pub(crate) fn old_raw(&self, path: &str, commit: &str) -> String {
        self.server_only("raw", path.split('/'), [("r", commit)])
    }

    /// The parameters with which a script asks for more of this same page.
    fn pinned(&self) -> [(&str, Option<&str>); 2] {
        [
            ("snapshot", Some(self.snapshot.fingerprint())),
            ("target", self.target.map(|it| &*it.name)),
        ]
    }

    /// Whether the view is of a file that the target reads, but that would not lead back to it.
    fn would_lose(&self, target: &Target, view: View<'_>) -> bool {
        let path = match view {
            _ if !self.addresses.is_live() => None,
            View::File(path) | View::Line { path, .. } | View::SymbolsAt { path, .. } => Some(path),
            View::Symbol(_, params) => params.path.as_deref(),
            _ => None,
        };
        path.and_then(|path| self.snapshot.sources().find_file(path)).is_some_and(|file| {
            let home = self.snapshot.roots().home_of_file(file.id);
            target.files().binary_search(&file.id).is_ok()
                && home.is_none_or(|it| it.id != target.id)
        })
    }

    /// Spells `/kind/project/rest?params`, the address of a page that no mirror has.
    fn server_only<'p>(
        &self,
        kind: &str,
        rest: impl IntoIterator<Item = &'p str>,
        params: impl Serialize,
    ) -> String {
        let top = format!("/{kind}/{}", segment(self.snapshot.project()));
        let url = rest.into_iter().fold(top, |url, name| url + "/" + &segment(name));
        self.addresses.url(Destination::ServerOnly(&with_params(url, params)))
    }
}
