//! Symbols and their references.

use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_store::{
    FileKind, GeneratedFrom, Page, PassedValue, Place, Relation, Role, Snapshot, Symbol, SymbolId,
    SymbolKind,
};
use utoipa::{IntoParams, ToSchema};

use super::{Extent, InProject, LARGEST_LIMIT, PageParams, json, paging, paging_by_default};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::parts::lists::uses_of;

#[derive(Serialize, ToSchema)]
#[schema(as = Symbol)]
pub(super) struct SymbolReply {
    /// Valid until the project is indexed again.
    id: SymbolId,
    name: String,
    kind: SymbolKind,
    /// The names of its owners, outermost first, joined by `::`.
    scope: Option<String>,
    definition: Place,
    /// How often it is used, definitions and declarations aside.
    references: u32,
    /// Whether it is defined in a generated file.
    generated: bool,
    /// The records that a generated name comes from, the most direct first.
    generated_from: Vec<GeneratedFrom>,
    /// What a generated name stands for: an opcode, a register, and so on.
    family: Option<String>,
    demangled: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Symbols {
    #[serde(flatten)]
    extent: Extent,
    symbols: Vec<SymbolReply>,
}

#[derive(Serialize, ToSchema)]
struct Values {
    #[serde(flatten)]
    extent: Extent,
    values: Vec<PassedValue>,
}

#[derive(Serialize, ToSchema)]
struct References {
    #[serde(flatten)]
    extent: Extent,
    refs: Vec<Reference>,
}

#[derive(Serialize, ToSchema)]
struct Reference {
    #[serde(flatten)]
    place: Place,
    role: Role,
    symbol: SymbolId,
    /// The line, or of a very long one the part that holds the name.
    text: String,
    /// Whether `text` is only a part of the line.
    cut: bool,
    file_kind: FileKind,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct NameParams {
    /// Letter case counts.
    name: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PlaceParams {
    /// Relative to the indexed tree.
    path: String,
    line: u32,
    /// Of any character of the identifier.
    column: u32,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct RelationParams {
    /// `parents`, `children`, `instances`, `overrides`, `overridden_by`, `members` or `generated`.
    relation: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ReferenceParams {
    /// Every symbol of this name. Give this or `symbol`.
    name: Option<String>,
    /// One symbol's id.
    symbol: Option<u32>,
    /// Only in this file.
    path: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct TargetParams {
    target: String,
}

/// The symbols of a name
///
/// Written, computed, anonymous and generated names are all found. Unless `limit` is given, all
/// come in one page.
#[utoipa::path(get, path = "/api/v1/projects/{project}/symbols", tag = "Symbols",
    params(InProject, NameParams, PageParams),
    responses((status = 200, body = Symbols), (status = 404, description = "No symbol has the name")))]
pub(super) fn named(call: &Call) -> Result<Response> {
    let snapshot = call.snapshot()?;
    let NameParams { name } = call.params()?;
    let symbols = snapshot.symbols_named(&name)?;
    if symbols.is_empty() {
        return Err(Error::unknown("symbol", &name, snapshot.nearest_names(&name)?));
    }
    reply(snapshot, paging_by_default(call, LARGEST_LIMIT)?.of(symbols))
}

/// The symbol at a place
///
/// The identifier's own declaration, not the records that a name built from it reaches. Where there
/// is no identifier the list is empty.
#[utoipa::path(get, path = "/api/v1/projects/{project}/symbols/at", tag = "Symbols",
    params(InProject, PlaceParams), responses((status = 200, body = Symbols)))]
pub(super) fn at(call: &Call) -> Result<Response> {
    let snapshot = call.snapshot()?;
    let PlaceParams { path, line, column } = call.params()?;
    if line == 0 || column == 0 {
        return Err(Error::malformed("lines and columns start at 1"));
    }
    let symbols = snapshot.symbols_at(snapshot.file(&path)?.id, line, column)?;
    reply(snapshot, tdgrok_store::Paging::ALL.of(symbols))
}

/// A symbol's parents, children, instances or other relatives
#[utoipa::path(get, path = "/api/v1/projects/{project}/symbols/{id}/related", tag = "Symbols",
    params(InProject, ("id" = u32, Path, description = "A symbol's id"), RelationParams, PageParams),
    responses((status = 200, body = Symbols)))]
pub(super) fn related(call: &Call) -> Result<Response> {
    let relation = match call.params::<RelationParams>()?.relation.as_str() {
        "parents" => Relation::Parents,
        "children" => Relation::Children,
        "instances" => Relation::Instances,
        "overrides" => Relation::Overrides,
        "overridden_by" => Relation::OverriddenBy,
        "members" => Relation::Members,
        "generated" => Relation::Generated,
        other => {
            return Err(Error::malformed(format!(
                "`{other}` is no relation; give parents, children, instances, overrides, \
                 overridden_by, members or generated"
            )));
        }
    };
    let snapshot = call.snapshot()?;
    reply(snapshot, snapshot.related(symbol_in_path(call)?.id, relation, paging(call)?)?)
}

/// The values that are passed to a template argument, and from where
#[utoipa::path(get, path = "/api/v1/projects/{project}/symbols/{id}/values", tag = "Symbols",
    params(InProject, ("id" = u32, Path, description = "A template argument's id"), PageParams),
    responses((status = 200, body = Values)))]
pub(super) fn values(call: &Call) -> Result<Response> {
    let page = call.snapshot()?.passed_values(symbol_in_path(call)?.id, paging(call)?)?;
    json(Values { extent: Extent::of(&page), values: page.items })
}

/// References to a name or a symbol
///
/// The definition is one of them. They come by file: TableGen, hand-written C++, then generated code.
#[utoipa::path(get, path = "/api/v1/projects/{project}/refs", tag = "Symbols",
    params(InProject, ReferenceParams, PageParams),
    responses((status = 200, body = References), (status = 404, description = "No symbol has the name or id")))]
pub(super) fn references(call: &Call) -> Result<Response> {
    let snapshot = call.snapshot()?;
    let ReferenceParams { name, symbol, path } = call.params()?;
    let mut query = match (&name, symbol) {
        (Some(name), None) => snapshot.references_to_name(name)?,
        (None, Some(id)) => uses_of(snapshot, &snapshot.symbol(SymbolId(id))?)?,
        _ => return Err(Error::malformed("give either `name` or `symbol`")),
    };
    if let Some(name) = name.filter(|_| query.symbols.is_empty()) {
        return Err(Error::unknown("symbol", &name, snapshot.nearest_names(&name)?));
    }
    query.file = path.map(|path| snapshot.file(&path).map(|file| file.id)).transpose()?;

    let page = snapshot.references(&query, paging(call)?)?;
    let extent = Extent::of(&page);
    let refs = page.items.into_iter().map(|found| Reference {
        place: found.place,
        role: found.role,
        symbol: found.symbol,
        cut: found.excerpt.cut_before || found.excerpt.cut_after,
        text: found.excerpt.text,
        file_kind: snapshot.file_by_id(found.file).kind,
    });
    json(References { extent, refs: refs.collect() })
}

/// A target's classes, multiclasses and template arguments that nothing names
#[utoipa::path(get, path = "/api/v1/projects/{project}/unreferenced", tag = "Symbols",
    params(InProject, TargetParams, PageParams), responses((status = 200, body = Symbols)))]
pub(super) fn unreferenced(call: &Call) -> Result<Response> {
    let snapshot = call.snapshot()?;
    let target = snapshot.target(&call.params::<TargetParams>()?.target)?;
    reply(snapshot, snapshot.unreferenced(target, paging(call)?)?)
}

fn symbol_in_path(call: &Call) -> Result<Symbol> {
    let id = call.segment("id");
    let id = id.parse().map_err(|_| Error::malformed(format!("`{id}` is not a symbol's id")))?;
    Ok(call.snapshot()?.symbol(SymbolId(id))?)
}

fn reply(snapshot: &Snapshot, page: Page<Symbol>) -> Result<Response> {
    let extent = Extent::of(&page);
    let symbols = page.items.into_iter().map(|symbol| SymbolReply::new(snapshot, symbol));
    json(Symbols { extent, symbols: symbols.collect::<Result<_>>()? })
}

impl SymbolReply {
    pub(super) fn new(snapshot: &Snapshot, symbol: Symbol) -> Result<SymbolReply> {
        let Symbol { id, name, kind, scope, definition, references, family, demangled, .. } =
            symbol;
        let generated = snapshot.file_by_id(symbol.file).kind == FileKind::Generated;
        let generated_from = if generated { snapshot.generated_from(id)? } else { Vec::new() };
        Ok(SymbolReply {
            id,
            name,
            kind,
            scope,
            definition,
            references,
            generated,
            generated_from,
            family,
            demangled,
        })
    }
}
