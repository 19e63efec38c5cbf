//! What a project holds.

use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_isa::Fidelity;
use tdgrok_store::{FileType, Omission, Place, Severity, Snapshot, Summary};
use utoipa::{IntoParams, ToSchema};

use super::paging::{Extent, PageParams};
use super::reply::json;
use crate::addresses::ProjectSegment;
use crate::error::Result;
use crate::request::{ProjectContext, Query};

#[derive(Serialize, ToSchema)]
struct Project<'a> {
    name: &'a str,
    /// Changes whenever the indexed content does, and with it the ids of symbols.
    snapshot: &'a str,
    #[serde(flatten)]
    summary: &'a Summary,
}

#[derive(Serialize, ToSchema)]
struct Targets<'a> {
    /// The roots that have an instruction set.
    targets: Vec<Target<'a>>,
    /// The other roots. Their names serve as `target` too.
    roots: Vec<Root<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Root<'a> {
    name: &'a str,
    path: &'a str,
    records: usize,
}

#[derive(Serialize, ToSchema)]
struct Target<'a> {
    #[serde(flatten)]
    root: Root<'a>,
    cpus: &'a [String],
    default_cpu: &'a str,
    features: &'a [String],
    /// Null for a target without encodings.
    fidelity: Option<Fidelity>,
    why_no_encodings: Option<&'a str>,
    instructions: usize,
    /// How many of the instructions have bits.
    encodable: usize,
}

#[derive(Serialize, ToSchema)]
struct Files<'a> {
    #[serde(flatten)]
    extent: Extent,
    files: Vec<File<'a>>,
}

#[derive(Serialize, ToSchema)]
struct File<'a> {
    path: &'a str,
    kind: FileType,
    lines: u32,
    /// In bytes.
    size: u64,
}

#[derive(Serialize, ToSchema)]
struct LeftOut {
    #[serde(flatten)]
    extent: Extent,
    left_out: Vec<Omission>,
}

#[derive(Serialize, ToSchema)]
struct Diagnostics {
    #[serde(flatten)]
    extent: Extent,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize, ToSchema)]
struct Diagnostic {
    #[serde(flatten)]
    place: Place,
    severity: Severity,
    message: String,
    hint: Option<String>,
    /// The instantiations that led there, innermost first.
    stack: Vec<Instantiation>,
}

#[derive(Serialize, ToSchema)]
struct Instantiation {
    #[serde(flatten)]
    place: Place,
    text: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct InFile {
    /// Only this file's.
    path: Option<String>,
}

/// A project at a glance
#[utoipa::path(get, path = "/api/v1/projects/{project}", tag = "Projects",
    params(ProjectSegment), responses((status = 200, body = Project)))]
pub(super) fn summary(context: ProjectContext) -> Result<Response> {
    summary_of(&context.snapshot)
}

pub(super) fn summary_of(snapshot: &Snapshot) -> Result<Response> {
    let (name, summary) = (snapshot.project(), snapshot.summary());
    json(Project { name, snapshot: snapshot.fingerprint(), summary })
}

/// The targets, with their CPUs and features
#[utoipa::path(get, path = "/api/v1/projects/{project}/targets", tag = "Projects",
    params(ProjectSegment), responses((status = 200, body = Targets)))]
pub(super) fn targets(context: ProjectContext) -> Result<Response> {
    let mut reply = Targets { targets: Vec::new(), roots: Vec::new() };
    for target in context.snapshot.roots().all() {
        let root = Root { name: &target.name, path: &target.path, records: target.records };
        match &target.isa {
            None => reply.roots.push(root),
            Some(isa) => reply.targets.push(Target {
                root,
                cpus: &isa.cpus,
                default_cpu: &isa.default_cpu,
                features: &isa.features,
                fidelity: isa.fidelity,
                why_no_encodings: isa.why_no_encodings.as_deref(),
                instructions: isa.instructions,
                encodable: isa.encodable,
            }),
        }
    }
    json(reply)
}

/// The indexed files
#[utoipa::path(get, path = "/api/v1/projects/{project}/files", tag = "Projects",
    params(ProjectSegment, PageParams), responses((status = 200, body = Files)))]
pub(super) fn files(context: ProjectContext, Query(page): Query<PageParams>) -> Result<Response> {
    let files = context.snapshot.sources().files().iter();
    let files =
        files.map(|it| File { path: &it.path, kind: it.file_type, lines: it.lines, size: it.size });
    let page = page.paging()?.of(files.collect());
    json(Files { extent: Extent::of(&page), files: page.items })
}

/// What the index lacks, and why
#[utoipa::path(get, path = "/api/v1/projects/{project}/left-out", tag = "Projects",
    params(ProjectSegment, PageParams), responses((status = 200, body = LeftOut)))]
pub(super) fn left_out(
    context: ProjectContext,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let page = context.snapshot.omissions(page.paging()?)?;
    json(LeftOut { extent: Extent::of(&page), left_out: page.items })
}

/// Errors and warnings in the indexed tree
#[utoipa::path(get, path = "/api/v1/projects/{project}/diagnostics", tag = "Projects",
    params(ProjectSegment, InFile, PageParams), responses((status = 200, body = Diagnostics)))]
pub(super) fn diagnostics(
    context: ProjectContext,
    Query(InFile { path }): Query<InFile>,
    Query(page): Query<PageParams>,
) -> Result<Response> {
    let snapshot = &context.snapshot;
    let file = path.map(|path| snapshot.sources().file(&path).map(|file| file.id)).transpose()?;
    let page = snapshot.diagnostics(file, page.paging()?)?;
    let extent = Extent::of(&page);
    let diagnostics = page.items.into_iter().map(|it| Diagnostic {
        place: it.place,
        severity: it.severity,
        message: it.message,
        hint: it.hint,
        stack: it.stack.into_iter().map(|(place, text)| Instantiation { place, text }).collect(),
    });
    json(Diagnostics { extent, diagnostics: diagnostics.collect() })
}
