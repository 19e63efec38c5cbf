//! `/workbench/<project>`: assembly and bytes side by side, with every bit explained.

mod choices;
mod view;

use axum::http::Method;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::MethodFilter;
use tdgrok_isa::{Codec, Isa, Selection};
use tdgrok_store::{Snapshot, Target};

use self::view::Bench;
use crate::addresses::{Fix, Pane, WorkbenchParams};
use crate::error::{Error, Result};
use crate::queries::targets;
use crate::request::{Form, ProjectContext, Routes, quick, route};
use crate::workers::Lane;

/// By default, nginx has 4 KiB for all the headers of a reply.
const LONGEST_REDIRECT: usize = 3_000;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/workbench/{project}", quick(handle))
        .route("/workbench/{project}", route(MethodFilter::POST, Lane::Costly, handle))
}

fn handle(
    context: ProjectContext,
    method: Method,
    Form(mut params): Form<WorkbenchParams>,
) -> Result<Response> {
    let snapshot = &*context.snapshot;
    let target = targets::chosen(snapshot, &params.target, &params.selection())?
        .or_else(|| targets::default_target(snapshot))
        .ok_or_else(|| Error::not_found("no target of this project has encodings"))?;
    let (links, isa) = (context.links().within(target), snapshot.evaluations().isa(target)?);
    let mut notice = None;
    if params.input().is_none() {
        (params, notice) = example(snapshot, target, &isa, params)?;
    }
    if let Some(changed) = changed(snapshot, target, &params)? {
        params = changed;
        let url = links.workbench(&params);
        if method != Method::POST && url.len() <= LONGEST_REDIRECT {
            return Ok(Redirect::to(&url).into_response());
        }
    }

    // The manual's links and the fixes name a mode by its feature, but the form has a menu for it.
    let selection = params.selection().with_mode_as_triple(&isa);
    let codec = snapshot.evaluations().codec(target, &selection).map_err(Error::from);
    let params = params.with_selection(selection);
    let input = params.input().unwrap_or_default();
    let listing = codec.map(|codec| match params.pane() {
        Pane::Text => codec.encode_draft(input),
        Pane::Bytes => codec.decode(input),
    });
    let bench = Bench { links, target, isa: &isa, params: &params, notice };
    let response = context.page(bench.render(&listing)?.within(target))?;
    Ok((listing.err().map(|error| error.status()).unwrap_or_default(), response).into_response())
}

/// The view that results, if the request asks for a change to the one that it holds.
fn changed(
    snapshot: &Snapshot,
    target: &Target,
    params: &WorkbenchParams,
) -> Result<Option<WorkbenchParams>> {
    let (pane, input) = (params.pane(), params.input().unwrap_or_default());
    if params.was.as_ref().is_some_and(|was| *was != target.name) {
        return Ok(Some(WorkbenchParams::on(&target.name, "").with_input(pane, input.to_owned())));
    }
    if let Some(fix) = &params.fix {
        let fix = Fix::parse(fix)
            .ok_or_else(|| Error::malformed("`fix` is none that the workbench offers"))?;
        return Ok(Some(params.fixed(&fix)));
    }
    // The page itself says what is wrong with a CPU or its features.
    let codec = || snapshot.evaluations().codec(target, &params.selection()).ok();
    let Some((bit, codec)) = params.flip.and_then(|bit| Some((bit, codec()?))) else {
        return Ok(None);
    };
    let flipped = match pane {
        Pane::Text => codec.flip_in_text(input, bit),
        Pane::Bytes => codec.flip_in_bytes(input, bit),
    };
    let flipped =
        flipped.ok_or_else(|| Error::malformed(format!("the bytes have no bit {bit}")))?;
    Ok(Some(params.with_input(pane, flipped)))
}

/// Fills in an example of the chosen record, or of a typical one. If the chosen CPU lacks the
/// record, it takes one that has it, and gives a notice of that.
fn example(
    snapshot: &Snapshot,
    target: &Target,
    isa: &Isa,
    mut params: WorkbenchParams,
) -> Result<(WorkbenchParams, Option<String>)> {
    let codec_of =
        |params: &WorkbenchParams| snapshot.evaluations().codec(target, &params.selection());
    let example_on = |params: &WorkbenchParams| {
        let codec = codec_of(params).ok()?;
        let instruction = match &params.record {
            Some(record) => isa.find(record),
            None => isa.typical_instruction_with(codec.cpu(), codec.features()),
        };
        codec.example(instruction?.id())
    };
    let chosen = format!("{} {} {}", params.triple, params.cpu, params.features);
    let chosen = chosen.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut notice = None;
    if let Some(record) = &params.record
        && (chosen.is_empty() || example_on(&params).is_none())
    {
        let codec = Codec::for_record(snapshot.evaluations().isa(target)?, record)?;
        let other = format!("{} {}", codec.cpu(), codec.features());
        if !chosen.is_empty() {
            codec_of(&params)?;
            notice =
                Some(format!("`{chosen}` has no `{record}`, so this is on `{}`", other.trim()));
        }
        let selection = Selection::new("", codec.cpu(), codec.features(), &params.syntax);
        params = params.with_selection(selection);
    }
    let params = match example_on(&params) {
        Some(example) => params.with_input(Pane::Bytes, example.bytes.to_string()),
        None => params.with_input(Pane::Text, String::new()),
    };
    Ok((params, notice))
}
