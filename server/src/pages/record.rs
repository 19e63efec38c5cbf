//! `/record/<project>/<name>`: where a record came from, and why each field has its value.

use askama::Template;
use axum::response::Response;
use tdgrok_isa::Diagram;
use tdgrok_store::{
    Excerpt, FrameView, Paging, RecordUser, RecordView, Snapshot, Symbol, SymbolKind, Target,
};

use crate::addresses::{
    ChangesParams, Links, NameSegment, RecordParams, SymbolList, WorkbenchParams,
};
use crate::error::Result;
use crate::format;
use crate::layout::Page;
use crate::markup::Markup;
use crate::parts::bits::BitDiagram;
use crate::parts::fields::{Copies, FieldRow, PassedArguments, ValueLinker};
use crate::parts::history::RecordChanges;
use crate::parts::lists::Section;
use crate::parts::{CompilerFacts, DiagnosticNotice, Pager};
use crate::queries::instruction::InstructionDetails;
use crate::request::{Path, ProjectContext, Query, Routes, quick};

const USERS_IN_OVERVIEW: usize = 40;
const CHANGES_IN_OVERVIEW: usize = 12;
const USERS_PER_PAGE: usize = 1_000;
const LISTS: &[SymbolList] = &[
    SymbolList::Generated,
    SymbolList::References,
    SymbolList::GeneratedUses,
    SymbolList::CppUses,
    SymbolList::Citations,
];

/// What a record's page shows besides its view. The mirror reads these in bulk.
pub(crate) struct RecordContent<'a> {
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
    values: ValueLinker<'a>,
    instruction: Option<&'a InstructionDetails>,
    compiler: CompilerFacts<'a>,
    notices: Vec<DiagnosticNotice<'a>>,
    /// Each frame of the record's origin comes with its line of source.
    origin: Vec<(&'a FrameView, String)>,
    field_count: usize,
    field_rows: Markup,
    users: Users<'a>,
    sections: Vec<Section<'a>>,
    /// Its newest changes, with how many there are.
    changes: Option<(RecordChanges<'a>, usize)>,
}

/// Asks which target's record is meant.
#[derive(Template)]
#[template(path = "target-choice.html")]
struct TargetChoicePage<'a> {
    links: Links<'a>,
    name: &'a str,
    owners: Vec<(&'a Target, Symbol)>,
}

#[derive(Template)]
#[template(path = "parts/users.html")]
struct Users<'a> {
    links: Links<'a>,
    record: &'a RecordView,
    users: tdgrok_store::Page<RecordUser>,
    /// The record's own page has no pager, and links to the whole list instead.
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

fn handle(
    context: ProjectContext,
    Path(NameSegment { name }): Path<NameSegment>,
    Query(RecordParams { target, .. }): Query<RecordParams>,
) -> Result<Response> {
    let (links, evaluations) = (context.links(), context.snapshot.evaluations());
    if target.is_none() {
        let owners = evaluations.owners(&name)?;
        if owners.len() > 1 {
            return context
                .page(Page::new(&name, &TargetChoicePage { links, name: &name, owners })?);
        }
    }
    context.page(render(links, &evaluations.record(&name, target.as_deref())?)?)
}

fn render(links: Links<'_>, record: &RecordView) -> Result<Page> {
    let snapshot = links.snapshot;
    let target = snapshot.roots().named(&record.target)?;
    let links = links.within(target);
    let records = snapshot.evaluations().records(target)?;
    let values = ValueLinker { links, records: &records, target: &record.target };
    let mut field_rows = Markup::default();
    for field in &record.fields {
        let copied = Copies::draw(values, &field.copied_from)?;
        let passed = field.history.iter().map(|step| PassedArguments::draw(values, &step.passed));
        let row = FieldRow::new(values, field, passed.collect::<Result<_>>()?, copied);
        field_rows.append(&Markup::of(&row)?);
    }
    let lines = source_lines(snapshot, &record.origin)?;
    let content = RecordContent {
        field_count: record.fields.len(),
        field_rows,
        origin_lines: lines.iter().map(String::as_str).collect(),
        users: snapshot.evaluations().users(
            &record.name,
            target,
            Paging::first(USERS_IN_OVERVIEW),
        )?,
        sections: Section::overview(links, &record.symbol, LISTS)?,
    };
    Ok(draw(values, target, record, content)?.within(target))
}

pub(crate) fn draw(
    values: ValueLinker<'_>,
    target: &Target,
    record: &RecordView,
    content: RecordContent<'_>,
) -> Result<Page> {
    let (links, snapshot) = (values.links, values.links.snapshot);
    let RecordContent { field_count, field_rows, origin_lines, users, sections } = content;
    let instruction = InstructionDetails::of(snapshot, target, record)?;
    let lines = origin_lines.iter().map(|line| Excerpt::around(line.trim(), 0..0).text);
    let diagnostics = snapshot.diagnostics_of(record)?;
    let page = RecordPage {
        notices: diagnostics
            .iter()
            .map(|diagnostic| DiagnosticNotice { links, diagnostic })
            .collect(),
        links,
        record,
        values,
        instruction: instruction.as_ref(),
        compiler: CompilerFacts::of(links, target, record)?,
        origin: record.origin.iter().zip(lines).collect(),
        field_count,
        field_rows,
        users: Users { links, record, users, pager: None },
        changes: links.has_history().then(|| newest_changes(links, record)).transpose()?,
        sections,
    };
    Page::new(&record.name, &page)
}

/// `/users/<project>/<name>`: all the records whose fields mention one.
fn handle_users(
    context: ProjectContext,
    Path(NameSegment { name }): Path<NameSegment>,
    Query(RecordParams { target, start }): Query<RecordParams>,
) -> Result<Response> {
    let links = context.links();
    let record = &links.snapshot.evaluations().record(&name, target.as_deref())?;
    let (name, target) = (record.name.as_str(), record.target.as_str());
    let paging = Paging { offset: start.unwrap_or(0), limit: USERS_PER_PAGE };
    let users =
        links.snapshot.evaluations().users(name, links.snapshot.roots().named(target)?, paging)?;
    let pager = Some(Pager::new(paging, users.total, |start| links.record_users(record, start)));
    let page = UsersPage { users: Users { links, record, users, pager } };
    context.page(Page::new(format!("Users of {name}"), &page)?)
}

fn newest_changes<'a>(links: Links<'a>, record: &RecordView) -> Result<(RecordChanges<'a>, usize)> {
    let mut history = links.snapshot.history()?.of_present_record(record)?;
    let total = history.changes.len();
    history.changes.truncate(CHANGES_IN_OVERVIEW);
    Ok((RecordChanges { links, history }, total))
}

fn source_lines(snapshot: &Snapshot, frames: &[FrameView]) -> Result<Vec<String>> {
    let places =
        frames.iter().map(|it| Ok((snapshot.sources().file(&it.place.path)?.id, it.place.line)));
    Ok(snapshot.sources().lines(&places.collect::<Result<Vec<_>>>()?)?)
}

impl RecordPage<'_> {
    fn changes_url(&self) -> String {
        let params =
            ChangesParams { target: Some(self.record.target.clone()), ..ChangesParams::default() };
        self.links.changes(&self.record.name, &params)
    }

    fn diagram(&self, diagram: &Diagram) -> askama::Result<Markup> {
        let is_bytewise = self.instruction.is_some_and(|instruction| instruction.is_bytewise);
        Markup::of(&BitDiagram::of_layout(self.links, &self.record.name, diagram, is_bytewise))
    }

    fn record_url(&self, name: &str) -> String {
        self.links.record(name, &self.record.target)
    }

    fn class_url(&self, name: &str) -> String {
        self.values.class_url(name)
    }

    fn workbench_url(&self) -> String {
        let RecordView { target, name, .. } = self.record;
        self.links.workbench(&WorkbenchParams::of_record(target, name))
    }

    fn json_url(&self) -> String {
        self.links.record_json(self.record)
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
        self.links.record_users(self.record, 0)
    }
}
