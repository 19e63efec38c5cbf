//! `/card/<project>?snapshot=&symbol=`: what a hover card holds.

use askama::Template;
use axum::response::{Html, IntoResponse, Response};
use tdgrok_store::{Declaration, GeneratedFrom, Symbol, SymbolId, SymbolKind};

use crate::addresses::{CardParams, Links};
use crate::error::Result;
use crate::format;
use crate::request::{ProjectContext, Query, Routes, quick};

const MOST_VALUES: usize = 6;
const MOST_SOURCES: usize = 4;
/// The fields that say most about a record that has hundreds.
const TELLING_FIELDS: [&str; 6] =
    ["AsmString", "OutOperandList", "InOperandList", "AsmName", "Desc", "MemberList"];

#[derive(Template)]
#[template(path = "hover-card.html")]
struct Card<'a> {
    links: Links<'a>,
    symbol: &'a Symbol,
    declaration: Declaration,
    values: Vec<(String, String)>,
    sources: Vec<GeneratedFrom>,
}

pub(super) fn routes() -> Routes {
    Routes::new().route("/card/{project}", quick(handle))
}

fn handle(context: ProjectContext, Query(params): Query<CardParams>) -> Result<Response> {
    let (links, snapshot) = (context.links(), &context.snapshot);
    context.expect_snapshot(&params.snapshot)?;
    let symbol = &snapshot.symbol_table().get(SymbolId(params.symbol))?;
    let card = Card {
        links,
        symbol,
        declaration: snapshot.symbol_table().declaration(symbol)?,
        values: values(links, symbol)?,
        sources: snapshot.cross_references().generated_from(symbol.id)?,
    };
    Ok(Html(card.render()?).into_response())
}

/// Picks a few of a record's fields: the telling ones if it has any, and otherwise its first.
fn values(links: Links<'_>, symbol: &Symbol) -> Result<Vec<(String, String)>> {
    let Some(target) = links.any_target_of(symbol).filter(|_| symbol.kind == SymbolKind::Def)
    else {
        return Ok(Vec::new());
    };
    let records = links.snapshot.evaluations().records(target)?;
    let Some(record) = records.get(&symbol.name) else { return Ok(Vec::new()) };
    let mut fields: Vec<_> = TELLING_FIELDS.iter().filter_map(|name| record.field(name)).collect();
    if fields.is_empty() || record.fields().count() <= MOST_VALUES {
        fields = record.fields().take(MOST_VALUES).collect();
    }
    Ok(fields.iter().map(|field| (field.name().to_owned(), field.value().readable())).collect())
}
