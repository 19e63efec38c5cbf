//! `/symbol/<project>/<name>`: a class, multiclass, argument, field or generated name, with its
//! relatives and references. Where a name or an identifier stands for several, the list of them.

use askama::Template;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_store::{GeneratedFrom, Paging, Snapshot, Symbol, SymbolKey, SymbolKind, Target};

use super::matching;
use super::search::SearchParams;
use crate::call::{Call, Routes, quick};
use crate::error::{Error, Result};
use crate::format;
use crate::frame::Page;
use crate::links::{Links, View};
use crate::markup::Markup;
use crate::parts::Pager;
use crate::parts::lists::{List, Section};
use crate::source;

const DECLARATION_LINES: u32 = 24;
const ITEMS_PER_PAGE: usize = 500;
const MOST_TARGETS: usize = 8;

/// Which symbol of a name is meant, and which part of its page.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct SymbolParams {
    pub(crate) scope: Option<String>,
    pub(crate) path: Option<String>,
    /// Which of those with one name, scope and file, from 0.
    pub(crate) nth: Option<u32>,
    pub(crate) kind: Option<String>,
    /// One list alone, where the whole page has only its beginning.
    pub(crate) list: Option<List>,
    pub(crate) start: Option<usize>,
}

#[derive(Deserialize)]
struct Position {
    line: u32,
    column: u32,
}

/// What a symbol's page shows besides its declaration. The mirror reads these in bulk.
pub(crate) struct Parts<'a> {
    pub(crate) owner: Option<Symbol>,
    pub(crate) targets: Vec<&'a Target>,
    pub(crate) sources: Vec<GeneratedFrom>,
    pub(crate) namesakes: usize,
    pub(crate) sections: Vec<Section<'a>>,
    pub(crate) is_one_list: bool,
}

#[derive(Template)]
#[template(path = "symbol.html")]
struct SymbolPage<'a> {
    links: Links<'a>,
    symbol: &'a Symbol,
    owner: Option<Symbol>,
    targets: Vec<&'a Target>,
    declaration: Markup,
    sources: Vec<GeneratedFrom>,
    namesakes: usize,
    sections: Vec<Section<'a>>,
    is_one_list: bool,
}

#[derive(Template)]
#[template(path = "namesakes.html")]
struct NamesakesPage<'a> {
    links: Links<'a>,
    name: &'a str,
    total: usize,
    symbols: &'a [Symbol],
    pager: Pager,
}

impl SymbolParams {
    pub(crate) fn of(symbol: &Symbol) -> SymbolParams {
        SymbolParams {
            scope: symbol.scope.clone(),
            path: Some(symbol.definition.path.to_string()),
            nth: (symbol.ordinal > 0).then_some(symbol.ordinal),
            ..SymbolParams::default()
        }
    }

    pub(crate) fn of_kind(kind: SymbolKind) -> SymbolParams {
        SymbolParams { kind: Some(kind.as_str().to_owned()), ..SymbolParams::default() }
    }

    /// The symbols that fit best. An address outlives edits and works in other projects, so each
    /// part of it only narrows the choice, and is passed over if it would leave none.
    fn choose(&self, snapshot: &Snapshot, name: &str) -> Result<Vec<Symbol>> {
        let in_scope = SymbolKey {
            name: name.to_owned(),
            scope: self.scope.clone(),
            path: None,
            ordinal: None,
        };
        let mut symbols = snapshot.symbols_by_key(&in_scope)?;
        if symbols.is_empty() {
            symbols = snapshot.symbols_named(name)?;
        }
        let mut prefer = |fits: &dyn Fn(&Symbol) -> bool| {
            if symbols.iter().any(fits) {
                symbols.retain(fits);
            }
        };
        if let Some(kind) = &self.kind {
            prefer(&|symbol| symbol.kind.as_str() == kind);
        }
        if let Some(path) = &self.path {
            prefer(&|symbol| symbol.scope == self.scope);
            prefer(&|symbol| *symbol.definition.path == **path);
            prefer(&|symbol| symbol.ordinal == self.nth.unwrap_or(0));
        }
        Ok(symbols)
    }
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/symbol/{project}/{name}", quick(handle))
        .route("/at/{project}/{*path}", quick(handle_at))
}

fn handle(call: &Call) -> Result<Response> {
    let (links, name) = (call.links()?, call.segment("name"));
    let params: SymbolParams = call.params()?;
    let paging = Paging { offset: params.start.unwrap_or(0), limit: ITEMS_PER_PAGE };
    let page = match params.choose(links.snapshot, name)?.as_slice() {
        [] => return Err(Error::unknown("symbol", name, links.snapshot.nearest_names(name)?)),
        [symbol] => render(links, symbol, params.list.map(|list| (list, paging)))?,
        symbols => {
            let from = |start| SymbolParams { start: Some(start), ..params.clone() };
            let url = |start| links.to(View::Symbol(name, &from(start)));
            render_choice(links, name, symbols, paging, Pager::new(paging, symbols.len(), url))?
        }
    };
    call.page(page)
}

/// `/at/<path>?line=&column=`
fn handle_at(call: &Call) -> Result<Response> {
    let links = call.links()?;
    let Position { line, column } = call.params()?;
    let file = links.snapshot.file(call.segment("path"))?;
    let page = match links.snapshot.symbols_at(file.id, line, column)?.as_slice() {
        [] => return Err(Error::not_found(format!("no name is at {}:{line}:{column}", file.path))),
        [symbol] => render(links, symbol, None)?,
        symbols => render_choice(links, &symbols[0].name, symbols, Paging::ALL, Pager::default())?,
    };
    call.page(page)
}

/// The whole page, or one page of one of its lists.
pub(crate) fn render(
    links: Links<'_>,
    symbol: &Symbol,
    only: Option<(List, Paging)>,
) -> Result<Page> {
    let snapshot = links.snapshot;
    let sections = match only {
        Some((list, paging)) => vec![Section::page_of(links, symbol, list, paging)?],
        None => Section::overview(links, symbol, List::ALL)?,
    };
    let parts = Parts {
        owner: symbol.parent.map(|id| snapshot.symbol(id)).transpose()?,
        targets: snapshot.targets_of(symbol),
        sources: snapshot.generated_from(symbol.id)?,
        namesakes: snapshot.symbols_named(&symbol.name)?.len(),
        sections,
        is_one_list: only.is_some(),
    };
    draw(links, symbol, parts)
}

pub(crate) fn draw(links: Links<'_>, symbol: &Symbol, parts: Parts<'_>) -> Result<Page> {
    let Parts { owner, targets, sources, namesakes, sections, is_one_list } = parts;
    let declaration = source::declaration(links, symbol, DECLARATION_LINES)?;
    let page = SymbolPage {
        links,
        symbol,
        owner,
        targets,
        declaration,
        sources,
        namesakes,
        sections,
        is_one_list,
    };
    Page::new(format::qualified(symbol), &page)
}

pub(crate) fn render_choice(
    links: Links<'_>,
    name: &str,
    symbols: &[Symbol],
    paging: Paging,
    pager: Pager,
) -> Result<Page> {
    let total = symbols.len();
    let symbols = &symbols[paging.offset.min(total)..];
    let symbols = &symbols[..paging.limit.min(symbols.len())];
    Page::new(name, &NamesakesPage { links, name, total, symbols, pager })
}

impl SymbolPage<'_> {
    fn namesakes_url(&self) -> String {
        self.links.to(View::Symbol(&self.symbol.name, &SymbolParams::default()))
    }

    fn matching_lines_url(&self) -> String {
        let refs = SearchParams::refs(&self.symbol.name);
        matching::url(self.links, &self.symbol.definition.path, &refs)
    }
}
