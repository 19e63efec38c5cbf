//! Assembly to bytes, and back.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::response::Response;
use serde::Deserialize;
use tdgrok_isa::{Codec, Listing};
use tdgrok_store::Snapshot;
use utoipa::{IntoParams, ToSchema};

use super::reply::json;
use crate::addresses::ProjectSegment;
use crate::error::{Error, Result};
use crate::queries::targets;
use crate::request::{Json, ProjectContext, Query};

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(super) struct EncodeRequest {
    target: String,
    /// As llvm-mc names it. Without one, the target's default, or with `record` one that has it.
    cpu: Option<String>,
    /// Changes to the CPU's features, such as `+zba,-c`.
    features: Option<String>,
    /// Lines of assembly. Give this or `record`.
    text: Option<String>,
    /// An instruction's record, to encode from `fields`.
    record: Option<String>,
    /// The variables of the record's `Inst`; one that is left out is 0. In a URL, a JSON object.
    #[param(value_type = Option<String>)]
    #[schema(value_type = Option<BTreeMap<String, i64>>)]
    fields: Option<serde_json::Value>,
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(super) struct DecodeRequest {
    target: String,
    /// As llvm-mc names it. Without one, the target's default.
    cpu: Option<String>,
    /// Changes to the CPU's features, such as `+zba,-c`.
    features: Option<String>,
    /// In memory order, as `02 f8 02 b9` or `0x02,0xf8,...`; or whole words, as objdump prints them.
    bytes: String,
}

/// Encode assembly, or a record and its fields
#[utoipa::path(get, path = "/api/v1/projects/{project}/encode", tag = "Encodings",
    params(ProjectSegment, EncodeRequest),
    responses((status = 200, body = Listing), (status = 422, description = "It does not encode; see `near_misses`")))]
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
    responses((status = 200, body = Listing), (status = 422, description = "Nothing decodes; see `near_misses`")))]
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
        let EncodeRequest { target, cpu, features, text, record, fields } = self;
        let listing = match (text, record) {
            (Some(text), None) => codec(snapshot, &target, cpu, features)?.encode(&text),
            (None, Some(record)) if cpu.is_none() && features.is_none() => {
                let codec = Codec::for_record(
                    snapshot.evaluations().isa(snapshot.roots().named(&target)?)?,
                    &record,
                )?;
                codec.encode_fields(&record, &field_values(fields)?)?
            }
            (None, Some(record)) => codec(snapshot, &target, cpu, features)?
                .encode_fields(&record, &field_values(fields)?)?,
            _ => return Err(Error::malformed("give either `text`, or `record` and `fields`")),
        };
        json(listing.into_result()?)
    }
}

impl DecodeRequest {
    fn answer(self, snapshot: &Snapshot) -> Result<Response> {
        let DecodeRequest { target, cpu, features, bytes } = self;
        json(codec(snapshot, &target, cpu, features)?.decode(&bytes).into_result()?)
    }
}

fn codec(
    snapshot: &Snapshot,
    target: &str,
    cpu: Option<String>,
    features: Option<String>,
) -> Result<Arc<Codec>> {
    let (cpu, features) = (cpu.unwrap_or_default(), features.unwrap_or_default());
    targets::codec(snapshot, snapshot.roots().named(target)?, &cpu, &features)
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
