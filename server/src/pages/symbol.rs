//! `/symbol/<project>/<name>`: a class, multiclass, argument, field or generated name, with its
//! relatives and references. Where a name or an identifier stands for several, the list of them.

use askama::Template;
use axum::response::Response;
use tdgrok_store::{
    ACCESSOR_OF, GeneratedFrom, Paging, Snapshot, Symbol, SymbolKey, SymbolKind, Target,
};

use crate::addresses::{
    Links, NameSegment, PathSegment, PositionParams, SearchParams, SymbolList, SymbolParams, View,
};
use crate::error::{Error, Result};
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::Pager;
use crate::parts::lists::Section;
use crate::request::{Path, ProjectContext, Query, Routes, quick};
use crate::source;

const DECLARATION_LINES: u32 = 24;
const ITEMS_PER_PAGE: usize = 500;
const MOST_TARGETS: usize = 8;

/// What a symbol's page shows besides its declaration. The mirror reads these in bulk.
pub(crate) struct SymbolContent<'a> {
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
    /// A list that can have several pages is filtered by the server, and any other by a script.
    filter: Option<&'a SymbolParams>,
    pager: Pager,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/symbol/{project}/{name}", quick(handle))
        .route("/at/{project}/{*path}", quick(handle_at))
}

fn handle(
    context: ProjectContext,
    Path(NameSegment { name }): Path<NameSegment>,
    Query(params): Query<SymbolParams>,
) -> Result<Response> {
    let (links, name) = (context.links(), name.as_str());
    let paging = Paging { offset: params.start.unwrap_or(0), limit: ITEMS_PER_PAGE };
    let page = match best_fits(links.snapshot, name, &params)?.as_slice() {
        [] => return Err(links.snapshot.symbol_table().unknown_name("symbol", name).into()),
        [symbol] => {
            let links = context.links_from(symbol.file);
            render(links, symbol, params.list.map(|list| (list, paging)))?.within(links.target)
        }
        symbols => {
            let passes = |it: &&Symbol| {
                let text =
                    format!("{} {} {}", format::qualified(it), format::kind(it), it.definition);
                params
                    .q
                    .as_ref()
                    .is_none_or(|q| text.to_lowercase().contains(&q.trim().to_lowercase()))
            };
            let symbols: Vec<Symbol> = symbols.iter().filter(passes).cloned().collect();
            let from = |start| SymbolParams { start: Some(start), ..params.clone() };
            let url = |start| links.to(View::Symbol(name, &from(start)));
            let (total, pager) = (symbols.len(), Pager::new(paging, symbols.len(), url));
            let symbols = &paging.of(symbols).items;
            Page::new(
                name,
                &NamesakesPage { links, name, total, symbols, filter: Some(&params), pager },
            )?
        }
    };
    context.page(page)
}

/// The symbols that fit best. An address outlives edits and works in other projects, so each
/// part of it only narrows the choice, and is passed over if it would leave none.
fn best_fits(snapshot: &Snapshot, name: &str, params: &SymbolParams) -> Result<Vec<Symbol>> {
    let in_scope =
        SymbolKey { name: name.to_owned(), scope: params.scope.clone(), path: None, ordinal: None };
    let mut symbols = snapshot.symbol_table().by_key(&in_scope)?;
    if symbols.is_empty() {
        symbols = snapshot.symbol_table().named(name)?;
    }
    let mut prefer = |fits: &dyn Fn(&Symbol) -> bool| {
        if symbols.iter().any(fits) {
            symbols.retain(fits);
        }
    };
    if let Some(kind) = &params.kind {
        prefer(&|symbol| symbol.kind.as_str() == kind);
    }
    if let Some(path) = &params.path {
        prefer(&|symbol| symbol.scope == params.scope);
        prefer(&|symbol| *symbol.definition.path == **path);
        prefer(&|symbol| symbol.ordinal == params.nth.unwrap_or(0));
    }
    Ok(symbols)
}

/// `/at/<path>?line=&column=` shows what the identifier there stands for.
fn handle_at(
    context: ProjectContext,
    Path(PathSegment { path }): Path<PathSegment>,
    Query(PositionParams { line, column }): Query<PositionParams>,
) -> Result<Response> {
    let file = context.snapshot.sources().file(&path)?;
    let links = context.links_from(file.id);
    let page = match links.snapshot.symbol_table().at(file.id, line, column)?.as_slice() {
        [] => return Err(Error::not_found(format!("no name is at {}:{line}:{column}", file.path))),
        [symbol] => render(links, symbol, None)?,
        symbols => render_choice(links, &symbols[0].name, symbols)?,
    };
    context.page(page.within(links.target))
}

/// Draws the whole page or, with `only`, one page of one of its lists.
pub(crate) fn render(
    links: Links<'_>,
    symbol: &Symbol,
    only: Option<(SymbolList, Paging)>,
) -> Result<Page> {
    let snapshot = links.snapshot;
    let sections = match only {
        Some((list, paging)) => vec![Section::page_of(links, symbol, list, paging)?],
        None => Section::overview(links, symbol, SymbolList::ALL)?,
    };
    let content = SymbolContent {
        owner: symbol.parent.map(|id| snapshot.symbol_table().get(id)).transpose()?,
        targets: snapshot.roots().of(symbol),
        sources: snapshot.cross_references().generated_from(symbol.id)?,
        namesakes: snapshot
            .symbol_table()
            .named(&symbol.name)?
            .iter()
            .filter(|it| it.name == symbol.name)
            .count(),
        sections,
        is_one_list: only.is_some(),
    };
    draw(links, symbol, content)
}

pub(crate) fn draw(links: Links<'_>, symbol: &Symbol, content: SymbolContent<'_>) -> Result<Page> {
    let SymbolContent { owner, targets, sources, namesakes, sections, is_one_list } = content;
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

pub(crate) fn render_choice(links: Links<'_>, name: &str, symbols: &[Symbol]) -> Result<Page> {
    let (total, pager) = (symbols.len(), Pager::default());
    Page::new(name, &NamesakesPage { links, name, total, symbols, filter: None, pager })
}

impl SymbolPage<'_> {
    fn namesakes_url(&self) -> String {
        self.links.to(View::Symbol(&self.symbol.name, &SymbolParams::default()))
    }

    fn source_is_accessor(&self) -> bool {
        self.sources.iter().any(|source| source.relation == ACCESSOR_OF)
    }

    fn text_search_url(&self) -> String {
        self.links.search_with(&SearchParams::refs(&self.symbol.name))
    }

    fn matching_lines_url(&self) -> String {
        let refs = SearchParams::refs(&self.symbol.name);
        self.links.matching_lines(&self.symbol.definition.path, &refs)
    }
}
