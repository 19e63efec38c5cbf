//! `/manual/<project>/<target>`: a target's instruction set manual. MLIR's dialects are beside them.
//!
//! A [`Topic`] names one page, and a [`TargetManual`] renders it. Where no server answers, pages
//! link only to the topics that [`TargetManual::topics`] lists.

mod context;
mod cost;
mod coverage;
mod diagram;
pub(crate) mod dialect;
mod hardware;
mod indexes;
mod mnemonic;
mod opcodes;
mod register;
mod selection;
mod target_manual;

use axum::response::{IntoResponse, Redirect, Response};

use crate::addresses::{
    ManualParams, ManualSection, NameSegment, TargetSegment, Topic, TopicSegments, View,
};
use crate::error::{Error, Result};
use crate::request::{Path, ProjectContext, Query, Routes, costly, quick};

pub use self::coverage::ManualCoverage;
pub(crate) use self::target_manual::TargetManual;

const COSTLY_SECTIONS: [ManualSection; 4] =
    [ManualSection::Opcodes, ManualSection::Compare, ManualSection::Cost, ManualSection::Selection];

pub(crate) fn routes() -> Routes {
    let routes = Routes::new()
        .route("/manual/{project}", quick(handle_top))
        .route("/manual/{project}/dialects", quick(handle_top))
        .route("/manual/{project}/dialects/{name}", quick(handle_dialect))
        .route("/manual/{project}/{target}", quick(handle))
        .route("/manual/{project}/{target}/{section}", quick(handle))
        .route("/manual/{project}/{target}/{section}/{name}", quick(handle));
    COSTLY_SECTIONS.into_iter().fold(routes, |routes, section| {
        let handle = move |context: ProjectContext,
                           Path(TargetSegment { target }): Path<TargetSegment>,
                           Path(TopicSegments { name, .. }): Path<TopicSegments>,
                           Query(params): Query<ManualParams>| {
            answer(&context, &target, Topic { section, name, params })
        };
        let path = format!("/manual/{{project}}/{{target}}/{}", section.segment());
        routes.route(&path, costly(handle)).route(&(path + "/{name}"), costly(handle))
    })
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
