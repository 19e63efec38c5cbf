//! `/manual/<project>/<target>`: a target's instruction set manual.
//!
//! A [`Topic`] names one page, and a [`Book`] renders it. Where no server answers, pages link only
//! to the topics that [`Book::topics`] lists.

mod coverage;
mod diagram;

mod hardware;
mod indexes;
mod mnemonic;
mod opcodes;
mod reader;
mod topic;

use std::sync::Arc;

use axum::response::Response;
use tdgrok_isa::manual::Manual;
use tdgrok_store::{Snapshot, Target};

pub use self::coverage::ManualCoverage;
use self::reader::Reader;
pub(crate) use self::topic::{Params, Section, Topic};
use crate::call::{Call, Routes, quick};
use crate::error::{Error, Result};
use crate::frame::Page;
use crate::links::Links;

/// One target's manual.
pub(crate) struct Book<'a> {
    pub(crate) target: &'a Target,
    pub(crate) manual: Arc<Manual>,
}

pub(crate) fn routes() -> Routes {
    Routes::new()
        .route("/manual/{project}/{target}", quick(handle))
        .route("/manual/{project}/{target}/{section}", quick(handle))
        .route("/manual/{project}/{target}/{section}/{name}", quick(handle))
}

fn handle(call: &Call) -> Result<Response> {
    let section = Section::from_segment(call.segment("section"))
        .ok_or_else(|| Error::not_found("the manual has no such section"))?;
    let topic = Topic { section, name: call.segment("name").to_owned(), params: call.params()? };
    let page = Book::of_call(call)?.render(call.links()?, &topic);
    let is_only_named = topic.params == Params::default();
    call.page(
        page.map_err(
            |error| if is_only_named { error.missing("topic", &topic.name) } else { error },
        )?,
    )
}

impl<'a> Book<'a> {
    pub(crate) fn open(snapshot: &Snapshot, target: &'a Target) -> Result<Book<'a>> {
        let manual = Manual::new(snapshot.isa(target)?, snapshot.records(target)?);
        Ok(Book { target, manual: Arc::new(manual) })
    }

    /// That of the route's project and target.
    pub(crate) fn of_call(call: &'a Call) -> Result<Book<'a>> {
        let snapshot = call.snapshot()?;
        call.app.book(snapshot, snapshot.target(call.segment("target"))?)
    }

    /// Every page that needs no server, in a fixed order.
    pub(crate) fn topics(&self) -> Vec<Topic> {
        let manual = &*self.manual;
        let sections = Section::ALL.into_iter().filter(|section| *section != Section::Compare);
        let mut topics: Vec<Topic> = sections.map(Topic::of).collect();
        topics.extend(manual.mnemonics().iter().flat_map(mnemonic::topics));
        let classes = manual.register_classes("");
        topics.extend(classes.iter().map(|class| Topic::named(Section::Registers, &class.name)));
        let features = manual.features("", None);
        topics.extend(features.iter().map(|it| Topic::named(Section::Features, &it.name)));
        for cpu in manual.cpus("", "").unwrap_or_default() {
            topics.push(Topic::named(Section::Cpus, &cpu.name));
            topics.push(Topic::named(Section::Opcodes, &cpu.name));
            topics.extend(cpu.nearest_earlier.map(|from| Topic::comparison(&from, &cpu.name)));
        }
        // A CPU or a feature can have no name, or that of another.
        let mut seen = rustc_hash::FxHashSet::default();
        topics.retain(|topic| seen.insert(topic.clone()));
        topics
    }

    pub(crate) fn render(&self, links: Links<'_>, topic: &Topic) -> Result<Page> {
        let at = Reader { links, target: &self.target.name, manual: &self.manual, topic };
        match (topic.section, topic.name.is_empty()) {
            (Section::Overview, _) => indexes::overview(at),
            (Section::Instructions, true) => indexes::instructions(at),
            (Section::Instructions, false) => mnemonic::render(at),
            (Section::Pseudos, _) => indexes::pseudos(at),
            (Section::Registers, _) => hardware::registers(at),
            (Section::Features, true) => hardware::features(at),
            (Section::Features, false) => hardware::feature(at),
            (Section::Cpus, true) => hardware::cpus(at),
            (Section::Cpus, false) => hardware::cpu(at),
            (Section::Opcodes, _) => opcodes::maps(at),
            (Section::Compare, _) => opcodes::comparison(at),
        }
    }
}
