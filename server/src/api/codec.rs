//! Assembly to bytes, and back.

use std::collections::BTreeMap;

use axum::response::Response;
use serde::Deserialize;
use tdgrok_isa::{Codec, Listing, Selection};
use tdgrok_store::{Snapshot, Target};
use utoipa::{IntoParams, ToSchema};

use super::reply::json;
use crate::addresses::ProjectSegment;
use crate::error::{Error, Result};
use crate::queries::targets;
use crate::request::{Json, ProjectContext, Query};

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(super) struct EncodeRequest {
    /// Give this or `triple`.
    target: Option<String>,
    /// llvm-mc's, whole or only its first part, such as `i686` or `thumbv7`. It sets the target,
    /// the mode and the byte order.
    triple: Option<String>,
    /// As llvm-mc names it. Without one, the triple's or the target's default.
    /// A `record` with no triple, CPU or features gets a CPU that has it.
    cpu: Option<String>,
    /// Changes to the CPU's features, such as `+zba,-c`.
    features: Option<String>,
    /// X86's assembly language: `att`, which is the default, or `intel`.
    syntax: Option<String>,
    /// Lines of assembly. Give this or `record`.
    text: Option<String>,
    /// An instruction's record, to encode from `fields`.
    record: Option<String>,
    /// The variables of the record's `Inst`; one that is left out is 0. In a URL, a JSON object.
    #[param(value_type = Option<String>)]
    #[schema(value_type = Option<BTreeMap<String, i128>>)]
    fields: Option<serde_json::Value>,
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(super) struct DecodeRequest {
    /// Give this or `triple`.
    target: Option<String>,
    /// llvm-mc's, whole or only its first part, such as `i686` or `thumbv7`. It sets the target,
    /// the mode and the byte order.
    triple: Option<String>,
    /// As llvm-mc names it. Without one, the triple's or the target's default.
    cpu: Option<String>,
    /// Changes to the CPU's features, such as `+zba,-c`.
    features: Option<String>,
    /// X86's assembly language: `att`, which is the default, or `intel`.
    syntax: Option<String>,
    /// In memory order, as `02 f8 02 b9` or `0x02,0xf8,...`; or whole words, as objdump prints them.
    bytes: String,
}

/// Encode assembly, or a record and its fields
#[utoipa::path(get, path = "/api/v1/projects/{project}/encode", tag = "Encodings",
    params(ProjectSegment, EncodeRequest),
    responses((status = 200, body = Listing), (status = 413, description = "There are too many instructions"),
        (status = 422, description = "It does not encode; see `near_misses`")))]
pub(super) fn encode(
    context: ProjectContext,
    Query(request): Query<EncodeRequest>,
) -> Result<Response> {
    request.answer(&context.snapshot)
}

/// Encode, with the parameters in the body
#[utoipa::path(post, path = "/api/v1/projects/{project}/encode", tag = "Encodings",
    params(ProjectSegment), request_body = EncodeRequest,
    responses((status = 200, body = Listing), (status = 413, description = "The body is too large"),
        (status = 422, description = "It does not encode; see `near_misses`")))]
pub(super) fn encode_body(
    context: ProjectContext,
    Json(request): Json<EncodeRequest>,
) -> Result<Response> {
    request.answer(&context.snapshot)
}

/// Decode bytes
///
/// The stream goes on after a word that is no instruction, which is listed in `failures`.
#[utoipa::path(get, path = "/api/v1/projects/{project}/decode", tag = "Encodings",
    params(ProjectSegment, DecodeRequest),
    responses((status = 200, body = Listing), (status = 413, description = "There are too many instructions"),
        (status = 422, description = "Nothing decodes; see `near_misses`")))]
pub(super) fn decode(
    context: ProjectContext,
    Query(request): Query<DecodeRequest>,
) -> Result<Response> {
    request.answer(&context.snapshot)
}

/// Decode, with the parameters in the body
#[utoipa::path(post, path = "/api/v1/projects/{project}/decode", tag = "Encodings",
    params(ProjectSegment), request_body = DecodeRequest,
    responses((status = 200, body = Listing), (status = 413, description = "The body is too large"),
        (status = 422, description = "Nothing decodes; see `near_misses`")))]
pub(super) fn decode_body(
    context: ProjectContext,
    Json(request): Json<DecodeRequest>,
) -> Result<Response> {
    request.answer(&context.snapshot)
}

impl EncodeRequest {
    fn answer(self, snapshot: &Snapshot) -> Result<Response> {
        let EncodeRequest { target, triple, cpu, features, syntax, text, record, fields } = self;
        let is_cpu_open = triple.is_none() && cpu.is_none() && features.is_none();
        let (target, mut selection) = choice(snapshot, [target, triple, cpu, features, syntax])?;
        let (evaluations, fields) = (snapshot.evaluations(), field_values(fields)?);
        let listing = match (text, record) {
            (Some(text), None) => evaluations.codec(target, &selection)?.encode(&text),
            (None, Some(record)) => {
                if is_cpu_open {
                    let found = Codec::for_record(evaluations.isa(target)?, &record)?;
                    selection =
                        Selection::new("", found.cpu(), found.features(), &selection.syntax);
                }
                let codec = evaluations.codec(target, &selection)?;
                codec.encode_fields(&record, &fields)?
            }
            _ => return Err(Error::malformed("give either `text`, or `record` and `fields`")),
        };
        json(listing.into_result()?)
    }
}

impl DecodeRequest {
    fn answer(self, snapshot: &Snapshot) -> Result<Response> {
        let DecodeRequest { target, triple, cpu, features, syntax, bytes } = self;
        let (target, selection) = choice(snapshot, [target, triple, cpu, features, syntax])?;
        json(snapshot.evaluations().codec(target, &selection)?.decode(&bytes).into_result()?)
    }
}

fn choice(snapshot: &Snapshot, parameters: [Option<String>; 5]) -> Result<(&Target, Selection)> {
    let [target, triple, cpu, features, syntax] = parameters.map(Option::unwrap_or_default);
    let selection = Selection::new(&triple, &cpu, &features, &syntax);
    Ok((targets::required(snapshot, &target, &selection)?, selection))
}

fn field_values(fields: Option<serde_json::Value>) -> Result<BTreeMap<String, i128>> {
    let values = match fields {
        None => Ok(BTreeMap::new()),
        Some(serde_json::Value::String(json)) => serde_json::from_str(&json),
        Some(object) => serde_json::from_value(object),
    };
    values
        .map_err(|error| Error::malformed(format!("`fields` must map names to integers: {error}")))
}
