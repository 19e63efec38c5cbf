//! What the compiler does with a target's records: costs, patterns, and the names in its dumps.

use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_isa::manual::{Dump, PatternQuestion};
use tdgrok_isa::{Costs, Selection};
use tdgrok_store::{Selector, Snapshot};
use utoipa::{IntoParams, ToSchema};

use super::paging::PageParams;
use super::reply::json;
use crate::addresses::ProjectSegment;
use crate::error::{Error, Result};
use crate::queries::{costs, targets};
use crate::request::{Json, ProjectContext, Query};

#[derive(Default, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub(super) struct CostRequest {
    /// Give this or `triple`.
    target: String,
    /// llvm-mc's, whole or only its first part.
    triple: String,
    /// Without one, an instruction is listed once for each scheduling model.
    cpu: String,
    /// Changes to the CPU's features, such as `+zba,-c`.
    features: String,
    /// X86's assembly language: `att`, which is the default, or `intel`.
    syntax: String,
    /// Lines of assembly. Give this or `record`.
    text: Option<String>,
    /// An instruction's record, whatever its operands.
    record: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct PatternParams {
    target: String,
    /// An `SDNode`, an opcode, an intrinsic, a fragment or a `Cannot select` message. Give this or `instruction`.
    node: Option<String>,
    /// An instruction's record, or a mnemonic.
    instruction: Option<String>,
    /// Each pattern then says whether this CPU has it.
    #[serde(default)]
    cpu: String,
    /// Changes to the CPU's features, such as `+zba,-c`.
    #[serde(default)]
    features: String,
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(super) struct ExplainRequest {
    target: String,
    /// MIR, the output of `-show-inst`, or a crash message.
    text: String,
}

#[derive(Serialize, ToSchema)]
struct SelectorPage {
    #[serde(flatten)]
    selector: Selector,
    /// The `cursor` of the next page; null on the last.
    next: Option<String>,
}

/// Latency, micro-ops, throughput and resources, and the lines that decide them
#[utoipa::path(get, path = "/api/v1/projects/{project}/cost", tag = "Compiler",
    params(ProjectSegment, CostRequest),
    responses((status = 200, body = Costs), (status = 413, description = "There are too many instructions"),
        (status = 422, description = "It does not encode, or the CPU has no scheduling model")))]
pub(super) fn cost(
    context: ProjectContext,
    Query(request): Query<CostRequest>,
) -> Result<Response> {
    request.answer(&context.snapshot)
}

/// Costs, with the parameters in the body
#[utoipa::path(post, path = "/api/v1/projects/{project}/cost", tag = "Compiler",
    params(ProjectSegment), request_body = CostRequest,
    responses((status = 200, body = Costs), (status = 413, description = "The body is too large"),
        (status = 422, description = "It does not encode, or the CPU has no scheduling model")))]
pub(super) fn cost_body(
    context: ProjectContext,
    Json(request): Json<CostRequest>,
) -> Result<Response> {
    request.answer(&context.snapshot)
}

/// The patterns for a node or an instruction, with fragments expanded, in the selector's order
#[utoipa::path(get, path = "/api/v1/projects/{project}/patterns", tag = "Compiler",
    params(ProjectSegment, PatternParams, PageParams),
    responses((status = 200, body = SelectorPage), (status = 404, description = "There is no such node or instruction")))]
pub(super) fn selector(
    context: ProjectContext,
    Query(PatternParams { target, node, instruction, cpu, features }): Query<PatternParams>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let question = match (&node, &instruction) {
        (Some(node), None) => PatternQuestion::Node(node),
        (None, Some(instruction)) => PatternQuestion::Instruction(instruction),
        _ => return Err(Error::malformed("give either `node` or `instruction`")),
    };
    let (snapshot, paging) = (&context.snapshot, page.paging()?);
    let selector =
        snapshot.selector(snapshot.roots().named(&target)?, question, [&cpu, &features], paging)?;
    let next = Some(paging.offset + paging.limit).filter(|&end| end < selector.list.total);
    json(SelectorPage { selector, next: next.map(|it| it.to_string()) })
}

/// The opcodes, registers, classes and indexes in the compiler's output
#[utoipa::path(get, path = "/api/v1/projects/{project}/explain", tag = "Compiler",
    params(ProjectSegment, ExplainRequest),
    responses((status = 200, body = Dump), (status = 413, description = "The text is too long")))]
pub(super) fn explain(
    context: ProjectContext,
    Query(request): Query<ExplainRequest>,
) -> Result<Response> {
    request.answer(&context.snapshot)
}

/// Explain, with the parameters in the body
#[utoipa::path(post, path = "/api/v1/projects/{project}/explain", tag = "Compiler",
    params(ProjectSegment), request_body = ExplainRequest,
    responses((status = 200, body = Dump), (status = 413, description = "The text is too long")))]
pub(super) fn explain_body(
    context: ProjectContext,
    Json(request): Json<ExplainRequest>,
) -> Result<Response> {
    request.answer(&context.snapshot)
}

impl CostRequest {
    fn answer(self, snapshot: &Snapshot) -> Result<Response> {
        let selection = Selection::new(&self.triple, &self.cpu, &self.features, &self.syntax);
        let target = targets::required(snapshot, &self.target, &selection)?;
        let found = match (self.text, self.record) {
            (Some(text), None) => costs::of_text(snapshot, target, &selection, &text)?,
            (None, Some(record)) => {
                Costs::of_record(&*snapshot.evaluations().isa(target)?, &record, &self.cpu)?
            }
            _ => return Err(Error::malformed("give either `text` or `record`")),
        };
        json(found.into_result()?)
    }
}

impl ExplainRequest {
    fn answer(self, snapshot: &Snapshot) -> Result<Response> {
        json(
            snapshot
                .evaluations()
                .manual(snapshot.roots().named(&self.target)?)?
                .explain(&self.text)?,
        )
    }
}
