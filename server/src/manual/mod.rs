//! `/manual/<project>/<target>`: a target's instruction set manual. MLIR's dialects are beside them.
//!
//! A [`Topic`] names one page, and a [`TargetManual`] renders it. Where no server answers, pages
//! link only to the topics that [`TargetManual::topics`] lists.

mod context;
mod coverage;
mod diagram;
pub(crate) mod dialect;
mod hardware;
mod indexes;
mod mnemonic;
mod opcodes;
mod target_manual;

use axum::response::{IntoResponse, Redirect, Response};

use crate::addresses::{
    ManualParams, ManualSection, NameSegment, TargetSegment, Topic, TopicSegments, View,
};
use crate::error::{Error, Result};
use crate::request::{Path, ProjectContext, Query, Routes, costly, quick};

pub use self::coverage::ManualCoverage;
pub(crate) use self::target_manual::TargetManual;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/manual/{project}", quick(handle_top))
        .route("/manual/{project}/dialects", quick(handle_top))
        .route("/manual/{project}/dialects/{name}", quick(handle_dialect))
        .route("/manual/{project}/{target}", quick(handle))
        .route("/manual/{project}/{target}/{section}", quick(handle))
        .route("/manual/{project}/{target}/{section}/{name}", quick(handle))
        .route("/manual/{project}/{target}/opcodes", costly(handle_opcodes))
        .route("/manual/{project}/{target}/opcodes/{name}", costly(handle_opcodes))
        .route("/manual/{project}/{target}/compare", costly(handle_comparison))
}

/// The list of targets has every manual.
fn handle_top(context: ProjectContext) -> Result<Response> {
    Ok(Redirect::to(&context.links().to(View::Targets)).into_response())
}

fn handle_dialect(
    context: ProjectContext,
    Path(NameSegment { name }): Path<NameSegment>,
) -> Result<Response> {
    context.page(dialect::render(context.links(), context.snapshot.dialects().named(&name)?)?)
}

fn handle(
    context: ProjectContext,
    Path(TargetSegment { target }): Path<TargetSegment>,
    Path(TopicSegments { section, name }): Path<TopicSegments>,
    Query(params): Query<ManualParams>,
) -> Result<Response> {
    let section = ManualSection::from_segment(&section)
        .ok_or_else(|| Error::not_found("the manual has no such section"))?;
    answer(&context, &target, Topic { section, name, params })
}

fn handle_opcodes(
    context: ProjectContext,
    Path(TargetSegment { target }): Path<TargetSegment>,
    Path(TopicSegments { name, .. }): Path<TopicSegments>,
    Query(params): Query<ManualParams>,
) -> Result<Response> {
    answer(&context, &target, Topic { section: ManualSection::Opcodes, name, params })
}

fn handle_comparison(
    context: ProjectContext,
    Path(TargetSegment { target }): Path<TargetSegment>,
    Query(params): Query<ManualParams>,
) -> Result<Response> {
    answer(&context, &target, Topic { params, ..Topic::of(ManualSection::Compare) })
}

fn answer(context: &ProjectContext, target: &str, topic: Topic) -> Result<Response> {
    let (root, section) = (context.snapshot.roots().named(target), topic.section);
    if !root.as_ref().is_ok_and(|root| root.target_record.is_some())
        && let Ok(dialect) = context.snapshot.dialects().named(target)
    {
        return Ok(Redirect::to(&context.links().dialect(&dialect.name)).into_response());
    }
    let target = root?;
    let manual = TargetManual::open(&context.snapshot, target)?;
    match manual.render(context.links(), &topic) {
        Ok(page) => context.page(page.within(target)),
        // An instruction that only the compiler knows has no page but its record's.
        Err(_) if section == ManualSection::Instructions && manual.is_unspelled(&topic.name) => {
            Ok(Redirect::to(&context.links().record(&topic.name, &target.name)).into_response())
        }
        // Without filters only the name can be at fault, so the error's page can correct it.
        Err(error) if topic.params == ManualParams::default() => {
            Err(error.missing("topic", &topic.name))
        }
        Err(error) => Err(error),
    }
}
