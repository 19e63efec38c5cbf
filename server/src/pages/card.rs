//! `/card/<project>?snapshot=&symbol=`: what a hover card holds.

use askama::Template;
use axum::response::{Html, IntoResponse, Response};
use serde::Deserialize;
use tdgrok_store::{Declaration, GeneratedFrom, Snapshot, Symbol, SymbolId, SymbolKind};

use super::file::expect_snapshot;
use crate::call::{Call, Routes, quick};
use crate::error::Result;
use crate::format;
use crate::links::Links;

const MOST_VALUES: usize = 6;
const MOST_SOURCES: usize = 4;
/// The fields that say most about a record that has hundreds.
const TELLING_FIELDS: [&str; 6] =
    ["AsmString", "OutOperandList", "InOperandList", "AsmName", "Desc", "MemberList"];

#[derive(Deserialize)]
struct CardParams {
    snapshot: String,
    symbol: u32,
}

#[derive(Template)]
#[template(path = "card.html")]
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

/// A script appends the symbol.
pub(crate) fn url(links: Links<'_>) -> String {
    links.server_only("card", [], [("snapshot", links.snapshot.fingerprint())])
}

fn handle(call: &Call) -> Result<Response> {
    let links = call.links()?;
    let snapshot = links.snapshot;
    let params: CardParams = call.params()?;
    expect_snapshot(snapshot, &params.snapshot)?;
    let symbol = &snapshot.symbol(SymbolId(params.symbol))?;
    let card = Card {
        links,
        symbol,
        declaration: snapshot.declaration(symbol)?,
        values: values(snapshot, symbol)?,
        sources: snapshot.generated_from(symbol.id)?,
    };
    Ok(Html(card.render()?).into_response())
}

/// A few of a record's fields: the telling ones if it has any, else its first.
fn values(snapshot: &Snapshot, symbol: &Symbol) -> Result<Vec<(String, String)>> {
    let targets = snapshot.targets_of(symbol);
    let Some(target) = targets.first().filter(|_| symbol.kind == SymbolKind::Def) else {
        return Ok(Vec::new());
    };
    let records = snapshot.records(target)?;
    let Some(record) = records.get(&symbol.name) else { return Ok(Vec::new()) };
    let mut fields: Vec<_> = TELLING_FIELDS.iter().filter_map(|name| record.field(name)).collect();
    if fields.is_empty() || record.fields().count() <= MOST_VALUES {
        fields = record.fields().take(MOST_VALUES).collect();
    }
    Ok(fields.iter().map(|field| (field.name().to_owned(), field.value().readable())).collect())
}
