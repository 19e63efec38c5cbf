//! `/manual/<project>/<target>`: a target's instruction set manual.
//!
//! A [`Topic`] names one page, and a [`TargetManual`] renders it. Where no server answers, pages
//! link only to the topics that [`TargetManual::topics`] lists.

mod context;
mod coverage;
mod diagram;
mod hardware;
mod indexes;
mod mnemonic;
mod opcodes;
mod target_manual;

use axum::response::{IntoResponse, Redirect, Response};

use crate::addresses::{ManualParams, ManualSection, TargetSegment, Topic, TopicSegments};
use crate::error::{Error, Result};
use crate::request::{Path, ProjectContext, Query, Routes, quick};

pub use self::coverage::ManualCoverage;
pub(crate) use self::target_manual::TargetManual;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/manual/{project}/{target}", quick(handle))
        .route("/manual/{project}/{target}/{section}", quick(handle))
        .route("/manual/{project}/{target}/{section}/{name}", quick(handle))
}

fn handle(
    context: ProjectContext,
    Path(TargetSegment { target }): Path<TargetSegment>,
    Path(TopicSegments { section, name }): Path<TopicSegments>,
    Query(params): Query<ManualParams>,
) -> Result<Response> {
    let section = ManualSection::from_segment(&section)
        .ok_or_else(|| Error::not_found("the manual has no such section"))?;
    let topic = Topic { section, name, params };
    let target = context.snapshot.roots().named(&target)?;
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
