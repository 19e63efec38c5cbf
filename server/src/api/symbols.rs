//! Symbols and their references.

use axum::response::Response;
use serde::{Deserialize, Deserializer, Serialize};
use tdgrok_store::{
    FileKind, FileType, GeneratedFrom, Page, PassedValue, Place, Relation, Role, Snapshot, Symbol,
    SymbolId, SymbolKind,
};
use utoipa::{IntoParams, ToSchema};

use super::paging::{Extent, LARGEST_LIMIT, PageParams};
use super::reply::json;
use crate::addresses::ProjectSegment;
use crate::error::{Error, Result};
use crate::queries::references::uses_of;
use crate::request::{Path, ProjectContext, Query};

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
    /// What the list is known to lack.
    #[serde(skip_serializing_if = "Option::is_none")]
    caveat: Option<&'static str>,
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
    file_kind: FileType,
}

#[derive(Deserialize)]
pub(super) struct IdSegment {
    #[serde(deserialize_with = "symbol_id")]
    id: SymbolId,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct NameParams {
    /// Letter case counts.
    name: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct PlaceParams {
    /// Relative to the indexed tree.
    path: String,
    #[param(minimum = 1)]
    line: u32,
    /// Of any character of the identifier.
    #[param(minimum = 1)]
    column: u32,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct RelationParams {
    /// `parents`, `children`, `instances`, `overrides`, `overridden_by`, `members` or `generated`.
    #[param(pattern = "^(parents|children|instances|overrides|overridden_by|members|generated)$")]
    relation: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ReferenceParams {
    /// Every symbol of this name. Give this or `symbol`.
    name: Option<String>,
    /// One symbol's id.
    symbol: Option<u32>,
    /// Only in this file.
    path: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct TargetParams {
    target: String,
}

/// The symbols of a name
///
/// Written, computed, anonymous and generated names are all found, and a name as IR, MLIR, C++ or
/// a command line spells it gives its record. Unless `limit` is given, all
/// come in one page.
#[utoipa::path(get, path = "/api/v1/projects/{project}/symbols", tag = "Symbols",
    params(ProjectSegment, NameParams, PageParams),
    responses((status = 200, body = Symbols), (status = 404, description = "No symbol has the name")))]
pub(super) fn named(
    context: ProjectContext,
    Query(NameParams { name }): Query<NameParams>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    let symbols = snapshot.symbol_table().named(&name)?;
    if symbols.is_empty() {
        return Err(snapshot.symbol_table().unknown_name("symbol", &name).into());
    }
    reply(snapshot, page.paging_by_default(LARGEST_LIMIT)?.of(symbols))
}

/// The symbol at a place
///
/// The identifier's own declaration, not the records that a name built from it reaches. Where there
/// is no identifier the list is empty.
#[utoipa::path(get, path = "/api/v1/projects/{project}/symbols/at", tag = "Symbols",
    params(ProjectSegment, PlaceParams), responses((status = 200, body = Symbols)))]
pub(super) fn at(
    context: ProjectContext,
    Query(PlaceParams { path, line, column }): Query<PlaceParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    if line == 0 || column == 0 {
        return Err(Error::malformed("lines and columns start at 1"));
    }
    let symbols = snapshot.symbol_table().at(snapshot.sources().file(&path)?.id, line, column)?;
    reply(snapshot, tdgrok_store::Paging::ALL.of(symbols))
}

/// A symbol's parents, children, instances or other relatives
#[utoipa::path(get, path = "/api/v1/projects/{project}/symbols/{id}/related", tag = "Symbols",
    params(ProjectSegment, ("id" = u32, Path, description = "A symbol's id"), RelationParams, PageParams),
    responses((status = 200, body = Symbols)))]
pub(super) fn related(
    context: ProjectContext,
    Path(IdSegment { id }): Path<IdSegment>,
    Query(RelationParams { relation }): Query<RelationParams>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let relation = match relation.as_str() {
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
    let snapshot = &context.snapshot;
    reply(
        snapshot,
        snapshot.cross_references().related(
            snapshot.symbol_table().get(id)?.id,
            relation,
            page.paging()?,
        )?,
    )
}

/// The values that are passed to a template argument, and from where
#[utoipa::path(get, path = "/api/v1/projects/{project}/symbols/{id}/values", tag = "Symbols",
    params(ProjectSegment, ("id" = u32, Path, description = "A template argument's id"), PageParams),
    responses((status = 200, body = Values)))]
pub(super) fn values(
    context: ProjectContext,
    Path(IdSegment { id }): Path<IdSegment>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    let page = snapshot
        .cross_references()
        .passed_values(snapshot.symbol_table().get(id)?.id, page.paging()?)?;
    json(Values { extent: Extent::of(&page), values: page.items })
}

/// References to a name or a symbol
///
/// The definition is one of them. They come by file: TableGen, hand-written C++, IR, then generated code.
#[utoipa::path(get, path = "/api/v1/projects/{project}/refs", tag = "Symbols",
    params(ProjectSegment, ReferenceParams, PageParams),
    responses((status = 200, body = References), (status = 404, description = "No symbol has the name or id")))]
pub(super) fn references(
    context: ProjectContext,
    Query(ReferenceParams { name, symbol, path }): Query<ReferenceParams>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    let mut query = match (&name, symbol) {
        (Some(name), None) => snapshot.cross_references().query_for_name(name)?,
        (None, Some(id)) => uses_of(snapshot, &snapshot.symbol_table().get(SymbolId(id))?)?,
        _ => return Err(Error::malformed("give either `name` or `symbol`")),
    };
    if let Some(name) = name.filter(|_| query.symbols.is_empty()) {
        return Err(snapshot.symbol_table().unknown_name("symbol", &name).into());
    }
    query.file = path.map(|path| snapshot.sources().file(&path).map(|file| file.id)).transpose()?;

    let page = snapshot.cross_references().references(&query, page.paging()?)?;
    let extent = Extent::of(&page);
    let refs = page.items.into_iter().map(|found| Reference {
        place: found.place,
        role: found.role,
        symbol: found.symbol,
        cut: found.excerpt.cut_before || found.excerpt.cut_after,
        text: found.excerpt.text,
        file_kind: snapshot.sources().file_by_id(found.file).file_type,
    });
    json(References {
        extent,
        refs: refs.collect(),
        caveat: snapshot.cross_references().caveat(&query)?,
    })
}

/// A target's classes, multiclasses and template arguments that nothing names
#[utoipa::path(get, path = "/api/v1/projects/{project}/unreferenced", tag = "Symbols",
    params(ProjectSegment, TargetParams, PageParams), responses((status = 200, body = Symbols)))]
pub(super) fn unreferenced(
    context: ProjectContext,
    Query(TargetParams { target }): Query<TargetParams>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    let target = snapshot.roots().named(&target)?;
    reply(snapshot, snapshot.symbol_table().unreferenced(target, page.paging()?)?)
}

fn symbol_id<'a, D: Deserializer<'a>>(segment: D) -> Result<SymbolId, D::Error> {
    let id = String::deserialize(segment)?;
    let refusal = |_| serde::de::Error::custom(format!("`{id}` is not a symbol's id"));
    id.parse().map(SymbolId).map_err(refusal)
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
        let generated = snapshot.sources().file_by_id(symbol.file).kind == FileKind::Generated;
        let generated_from = if kind.is_generated() {
            snapshot.cross_references().generated_from(id)?
        } else {
            Vec::new()
        };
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
