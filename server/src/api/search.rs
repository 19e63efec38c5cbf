//! Search, a hit for each line.

use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_store::{LinePage, Paging, SearchFields};
use utoipa::{IntoParams, ToSchema};

use super::paging::{Extent, PageParams};
use super::reply::json;
use super::symbols::SymbolReply;
use crate::addresses::ProjectSegment;
use crate::error::Result;
use crate::request::{ProjectContext, Query};

const LEAST_SYMBOLS: usize = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct QueryParams {
    /// What the search box takes: words, `"a phrase"`, `/a regex/`, `refs:X`, `isa:CLASS`, and so on.
    q: String,
}

#[derive(Serialize, ToSchema)]
struct Hits {
    #[serde(flatten)]
    extent: Extent,
    /// The limit that ended the search early, if one did. `total` is then a lower bound.
    cut_short: Option<String>,
    hits: Vec<Hit>,
    /// How many symbols match by name, mnemonic, opcode or filter.
    symbol_total: usize,
    /// The next `limit` of them, and at least 100. `next` goes on until both lists have ended.
    symbols: Vec<SymbolReply>,
    /// If nothing matches a plain name, the names that are most like it.
    nearest: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Hit {
    path: String,
    line: u32,
    /// Of the line's first match.
    column: u32,
    /// The line, or of a very long one the part that holds the match.
    text: String,
    /// Whether `text` is only a part of the line.
    cut: bool,
}

/// The lines that match a query
#[utoipa::path(get, path = "/api/v1/projects/{project}/search", tag = "Search",
    params(ProjectSegment, QueryParams, PageParams),
    responses((status = 200, body = Hits), (status = 400, description = "The query is malformed or too costly")))]
pub(super) fn lines(
    context: ProjectContext,
    Query(QueryParams { q }): Query<QueryParams>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    let query = tdgrok_store::Query::parse(&SearchFields { full: q, ..SearchFields::default() })?;
    let (paging, first_symbol) = page.paging_of_two()?;
    let page = LinePage { start: paging.offset, count: paging.limit, path: None };
    let found = snapshot.search().lines(&query, page)?;

    let nearest = match query.single_name() {
        Some(name) if found.total == 0 => snapshot.symbol_table().nearest_names(name)?,
        _ => Vec::new(),
    };
    let symbol_total = found.symbols.total;
    let wanted =
        first_symbol.map(|offset| Paging { offset, limit: paging.limit.max(LEAST_SYMBOLS) });
    let matches = match wanted {
        None => Vec::new(),
        Some(Paging { offset: 0, limit })
            if found.symbols.first.len() == limit.min(symbol_total) =>
        {
            found.symbols.first
        }
        Some(wanted) => snapshot.search().symbols(&query, wanted)?.items,
    };
    let next = match wanted.map(|it| it.offset + it.limit).filter(|&end| end < symbol_total) {
        Some(symbol) => Some(format!("{}.{symbol}", paging.offset + found.hits.len())),
        None => found.next.map(|line| line.to_string()),
    };
    let symbols = matches.into_iter().map(|found| SymbolReply::new(snapshot, found.symbol));
    let hits = found.hits.into_iter().map(|hit| Hit {
        path: hit.path.to_string(),
        line: hit.line,
        column: hit.column,
        text: hit.text,
        cut: hit.cut_start || hit.cut_end,
    });
    json(Hits {
        extent: Extent::continued(found.total, next),
        symbol_total,
        cut_short: found.cut_short,
        hits: hits.collect(),
        symbols: symbols.collect::<Result<_>>()?,
        nearest,
    })
}
