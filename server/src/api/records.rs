//! Records, with their provenance.

use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_isa::Diagram;
use tdgrok_store::{RecordRow, RecordUser, RecordView, SearchFields, Snapshot};
use utoipa::{IntoParams, ToSchema};

use super::paging::{Extent, PageParams};
use super::reply::json;
use crate::addresses::{NameSegment, ProjectSegment};
use crate::error::{Error, Result};
use crate::queries::instruction::InstructionDetails;
use crate::request::{Path, ProjectContext, Query};

#[derive(Serialize, ToSchema)]
struct Record {
    #[serde(flatten)]
    view: RecordView,
    /// Null unless it is an instruction that has bits.
    encoding: Option<Diagram>,
    /// For an instruction without bits, why it has none.
    why_no_encoding: Option<String>,
    /// For an instruction, the CPUs that have it.
    cpus: Option<Vec<String>>,
    /// For an instruction, its flags, with those that llvm-tblgen infers.
    flags: Option<Vec<&'static str>>,
}

#[derive(Serialize, ToSchema)]
struct RecordTable {
    #[serde(flatten)]
    extent: Extent,
    records: Vec<RecordRow>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct TableParams {
    /// A search, such as `target:RISCV isa:Instruction field:isCall=1`.
    q: String,
    /// The names of the fields, with commas between. `flags` is an instruction's, with those that are inferred.
    #[serde(default)]
    fields: String,
}

#[derive(Serialize, ToSchema)]
struct Users {
    #[serde(flatten)]
    extent: Extent,
    users: Vec<RecordUser>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct TargetChoice {
    /// Without one, the first target that has the record.
    target: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct OpcodeParams {
    target: String,
    /// The instruction's number in the generated enum, as a debugger shows it.
    opcode: u32,
}

/// A record: its origin, its fields with their histories, and its encoding
#[utoipa::path(get, path = "/api/v1/projects/{project}/records/{name}", tag = "Records",
    params(ProjectSegment, ("name" = String, Path, description = "The record's name"), TargetChoice),
    responses((status = 200, body = Record), (status = 404, description = "There is no such record or target")))]
pub(super) fn record(
    context: ProjectContext,
    Path(NameSegment { name }): Path<NameSegment>,
    Query(TargetChoice { target }): Query<TargetChoice>,
) -> Result<Response> {
    reply(&context.snapshot, context.snapshot.evaluations().record(&name, target.as_deref())?)
}

/// The records whose fields mention a record
#[utoipa::path(get, path = "/api/v1/projects/{project}/records/{name}/users", tag = "Records",
    params(ProjectSegment, ("name" = String, Path, description = "The record's name"), TargetChoice, PageParams),
    responses((status = 200, body = Users)))]
pub(super) fn users(
    context: ProjectContext,
    Path(NameSegment { name }): Path<NameSegment>,
    Query(TargetChoice { target }): Query<TargetChoice>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    let record = snapshot.evaluations().record(&name, target.as_deref())?;
    let page = snapshot.evaluations().users(
        &record.name,
        snapshot.roots().named(&record.target)?,
        page.paging()?,
    )?;
    json(Users { extent: Extent::of(&page), users: page.items })
}

/// The instruction that has an opcode number
#[utoipa::path(get, path = "/api/v1/projects/{project}/records", tag = "Records",
    params(ProjectSegment, OpcodeParams),
    responses((status = 200, body = Record), (status = 404, description = "No instruction has the number")))]
pub(super) fn by_opcode(
    context: ProjectContext,
    Query(OpcodeParams { target, opcode }): Query<OpcodeParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    let isa = snapshot.evaluations().isa(snapshot.roots().named(&target)?)?;
    let missing = || Error::not_found(format!("{} has no opcode number {opcode}", isa.name()));
    let instruction = isa.by_opcode(opcode).ok_or_else(missing)?;
    reply(snapshot, snapshot.evaluations().record(instruction.name(), Some(&target))?)
}

/// Chosen fields of all the records that match a query
#[utoipa::path(get, path = "/api/v1/projects/{project}/fields", tag = "Records",
    params(ProjectSegment, TableParams, PageParams),
    responses((status = 200, body = RecordTable), (status = 404, description = "No record has such a field")))]
pub(super) fn table(
    context: ProjectContext,
    Query(TableParams { q, fields }): Query<TableParams>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let query = tdgrok_store::Query::parse(&SearchFields::full(q))?;
    let fields =
        Vec::from_iter(fields.split([',', ' ']).filter(|it| !it.is_empty()).map(str::to_owned));
    let page = context.snapshot.record_table(&query, &fields, page.paging()?)?;
    json(RecordTable { extent: Extent::of(&page), records: page.items })
}

fn reply(snapshot: &Snapshot, view: RecordView) -> Result<Response> {
    let details = InstructionDetails::of(snapshot, snapshot.roots().named(&view.target)?, &view)?;
    let flags = details.as_ref().map(|details| details.flags.clone());
    let (cpus, encoding) = details.map(|details| (details.cpus, details.encoding)).unzip();
    let why_no_encoding = encoding.as_ref().and_then(|encoding| encoding.as_ref().err().cloned());
    json(Record {
        view,
        encoding: encoding.and_then(Result::ok),
        why_no_encoding,
        cpus: cpus.flatten(),
        flags,
    })
}
