//! `/record/<project>/<name>`: where a record came from, and why each field has its value.

use askama::Template;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tdgrok_isa::manual::mnemonic_of;
use tdgrok_isa::{Diagram, Isa};
use tdgrok_store::{
    Excerpt, FrameView, Paging, RecordUser, RecordView, Snapshot, SymbolKind, Target,
};

use super::workbench::WorkbenchParams;
use crate::call::{Call, Routes, quick};
use crate::error::Result;
use crate::format;
use crate::frame::Page;
use crate::links::Links;
use crate::markup::Markup;
use crate::parts::Pager;
use crate::parts::bits::BitDiagram;
use crate::parts::fields::{FieldRow, Passed, Values};
use crate::parts::lists::{List, Section};

const USERS_IN_OVERVIEW: usize = 40;
const USERS_PER_PAGE: usize = 1_000;
const LISTS: &[List] =
    &[List::Generated, List::References, List::GeneratedUses, List::CppUses, List::Citations];

#[derive(Serialize, Deserialize)]
struct RecordParams {
    target: Option<String>,
    start: Option<usize>,
}

/// What the instruction set says about a record that is an instruction.
pub(crate) struct InstructionFacts {
    pub(crate) syntax: String,
    /// That of its page in the manual.
    pub(crate) mnemonic: Option<String>,
    pub(crate) cpus: Vec<String>,
    /// Its bits, or why it has none.
    pub(crate) encoding: Result<Diagram, String>,
}

/// What a record's page shows besides its view. The mirror reads these in bulk.
pub(crate) struct Parts<'a> {
    pub(crate) field_count: usize,
    pub(crate) field_rows: Markup,
    /// The line of source of each frame of its origin.
    pub(crate) origin_lines: Vec<&'a str>,
    pub(crate) users: tdgrok_store::Page<RecordUser>,
    pub(crate) sections: Vec<Section<'a>>,
}

#[derive(Template)]
#[template(path = "record.html")]
struct RecordPage<'a> {
    links: Links<'a>,
    record: &'a RecordView,
    values: Values<'a>,
    instruction: Option<&'a InstructionFacts>,
    /// Each frame with its line of source.
    origin: Vec<(&'a FrameView, String)>,
    field_count: usize,
    field_rows: Markup,
    users: Users<'a>,
    sections: Vec<Section<'a>>,
}

#[derive(Template)]
#[template(path = "parts/users.html")]
struct Users<'a> {
    links: Links<'a>,
    record: &'a RecordView,
    users: tdgrok_store::Page<RecordUser>,
    /// `None` on the record's own page, which links to the whole list.
    pager: Option<Pager>,
}

#[derive(Template)]
#[template(path = "users.html")]
struct UsersPage<'a> {
    users: Users<'a>,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/record/{project}/{name}", quick(handle))
        .route("/users/{project}/{name}", quick(handle_users))
}

fn handle(call: &Call) -> Result<Response> {
    let links = call.links()?;
    let RecordParams { target, .. } = call.params()?;
    call.page(render(links, &links.snapshot.record(call.segment("name"), target.as_deref())?)?)
}

fn render(links: Links<'_>, record: &RecordView) -> Result<Page> {
    let snapshot = links.snapshot;
    let target = snapshot.target(&record.target)?;
    let records = snapshot.records(target)?;
    let values = Values { links, records: &records, target: &record.target };
    let mut field_rows = Markup::default();
    for field in &record.fields {
        let passed = field.history.iter().map(|step| Passed::draw(values, &step.passed));
        let row = FieldRow::new(values, field, passed.collect::<Result<_>>()?);
        field_rows.append(&Markup::of(&row)?);
    }
    let lines = source_lines(snapshot, &record.origin)?;
    let parts = Parts {
        field_count: record.fields.len(),
        field_rows,
        origin_lines: lines.iter().map(String::as_str).collect(),
        users: snapshot.record_users(&record.name, target, Paging::first(USERS_IN_OVERVIEW))?,
        sections: Section::overview(links, &record.symbol, LISTS)?,
    };
    draw(values, record, parts)
}

pub(crate) fn draw(values: Values<'_>, record: &RecordView, parts: Parts<'_>) -> Result<Page> {
    let (links, snapshot) = (values.links, values.links.snapshot);
    let Parts { field_count, field_rows, origin_lines, users, sections } = parts;
    let instruction = InstructionFacts::of(snapshot, snapshot.target(&record.target)?, record)?;
    let lines = origin_lines.iter().map(|line| Excerpt::around(line.trim(), 0..0).text);
    let page = RecordPage {
        links,
        record,
        values,
        instruction: instruction.as_ref(),
        origin: record.origin.iter().zip(lines).collect(),
        field_count,
        field_rows,
        users: Users { links, record, users, pager: None },
        sections,
    };
    Page::new(&record.name, &page)
}

/// `/users/<project>/<name>`: all the records whose fields mention one.
fn handle_users(call: &Call) -> Result<Response> {
    let links = call.links()?;
    let RecordParams { target, start } = call.params()?;
    let record = &links.snapshot.record(call.segment("name"), target.as_deref())?;
    let (name, target) = (record.name.as_str(), record.target.as_str());
    let paging = Paging { offset: start.unwrap_or(0), limit: USERS_PER_PAGE };
    let users = links.snapshot.record_users(name, links.snapshot.target(target)?, paging)?;
    let pager = Some(Pager::new(paging, users.total, |start| users_url(links, record, start)));
    let page = UsersPage { users: Users { links, record, users, pager } };
    call.page(Page::new(format!("Users of {name}"), &page)?)
}

fn users_url(links: Links<'_>, record: &RecordView, start: usize) -> String {
    let params = RecordParams {
        target: Some(record.target.clone()),
        start: Some(start).filter(|&it| it > 0),
    };
    links.server_only("users", [record.name.as_str()], params)
}

fn source_lines(snapshot: &Snapshot, frames: &[FrameView]) -> Result<Vec<String>> {
    let places = frames.iter().map(|it| Ok((snapshot.file(&it.place.path)?.id, it.place.line)));
    Ok(snapshot.lines(&places.collect::<Result<Vec<_>>>()?)?)
}

impl InstructionFacts {
    pub(crate) fn of(
        snapshot: &Snapshot,
        target: &Target,
        record: &RecordView,
    ) -> Result<Option<InstructionFacts>> {
        if target.target_record.is_none() || !record.classes.iter().any(|it| it == "Instruction") {
            return Ok(None);
        }
        let (isa, records) = (snapshot.isa(target)?, snapshot.records(target)?);
        Ok(isa.find(&record.name).map(|instruction| InstructionFacts {
            syntax: instruction.asm_string().trim().replace('\t', " "),
            mnemonic: records.get(&record.name).and_then(|it| mnemonic_of(instruction, it)),
            cpus: instruction.cpus().into_iter().map(str::to_owned).collect(),
            encoding: instruction
                .diagram()
                .ok_or_else(|| why_no_bits(&isa, instruction.is_pseudo())),
        }))
    }
}

fn why_no_bits(isa: &Isa, is_pseudo: bool) -> String {
    match isa.why_no_encodings() {
        Some(reason) => reason.to_owned(),
        None if is_pseudo => "none: it is a pseudo instruction".to_owned(),
        None => "none: its `Inst` has no fixed bits".to_owned(),
    }
}

impl RecordPage<'_> {
    fn diagram(&self, diagram: &Diagram) -> askama::Result<Markup> {
        Markup::of(&BitDiagram::of_layout(self.links, &self.record.name, diagram))
    }

    fn record_url(&self, name: &str) -> String {
        self.links.record(name, &self.record.target)
    }

    fn class_url(&self, name: &str) -> String {
        self.values.class_url(name)
    }

    fn workbench_url(&self) -> String {
        let RecordView { target, name, .. } = self.record;
        WorkbenchParams::of_record(target, name).url(self.links)
    }

    fn json_url(&self) -> String {
        let RecordView { target, name, .. } = self.record;
        self.links.server_only("api/v1/projects", ["records", name], [("target", target)])
    }

    fn has_bits(&self) -> bool {
        self.instruction.is_some_and(|instruction| instruction.encoding.is_ok())
    }

    /// Whether more than one frame had a part in the name.
    fn is_pieced(&self) -> bool {
        self.record.name_pieces.len() > 1
    }

    fn piece_of(&self, frame: usize) -> String {
        let pieces = self.record.name_pieces.iter().filter(|piece| piece.frame == frame);
        pieces.map(|piece| piece.text.as_str()).collect::<Vec<_>>().join(" … ")
    }

    /// The page of the class or multiclass that a frame names.
    fn label_url(&self, frame: &FrameView) -> Option<String> {
        match frame.kind {
            _ if frame.label.is_empty() => None,
            "class_value" => Some(self.class_url(&frame.label)),
            "defm" | "multiclass_parent" => {
                Some(self.links.named(&frame.label, SymbolKind::Multiclass))
            }
            _ => None,
        }
    }
}

impl Users<'_> {
    fn whole_url(&self) -> String {
        users_url(self.links, self.record, 0)
    }
}
