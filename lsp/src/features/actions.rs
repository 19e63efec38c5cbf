//! Code actions: the quick fix for a near name, and the command that shows a record in full.

use std::collections::HashMap;
use std::fs;

use lsp_server::ErrorCode;
use lsp_types::request::ShowDocument;
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Command,
    ExecuteCommandParams, Position, ShowDocumentParams, TextEdit, Url, WorkspaceEdit,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tdgrok_tablegen::{Record, SymbolKind, nearest_names};

use super::hover::{records_of, subject};
use crate::analysis::Analysis;
use crate::board::diagnostic;
use crate::error::{Refusal, Result};
use crate::meaning::Meaning;
use crate::problem::Problem;
use crate::view::{Context, View};

pub(crate) const SHOW_RECORD: &str = "tdgrok.showRecord";

/// The second argument of [`SHOW_RECORD`]. The first is an open document's URI.
#[derive(Deserialize)]
#[serde(untagged)]
enum Wanted {
    At(Position),
    Named(String),
}

pub(crate) fn offer(
    context: &Context,
    asked: CodeActionParams,
) -> Result<Option<Vec<CodeActionOrCommand>>> {
    let view = context.view(&asked.text_document.uri)?;
    let lines = asked.range.start.line..=asked.range.end.line;
    let problems = context.world.state().fixable.clone();
    let is_here = |problem: &&Problem| {
        problem.place.path() == view.source.path
            && view
                .documents
                .location(&problem.place)
                .is_some_and(|it| lines.contains(&it.range.start.line))
    };
    let mut actions: Vec<CodeAction> =
        problems.iter().filter(is_here).filter_map(|it| quick_fix(&view, it)).collect();
    // Each root that reads the file has the same problem.
    actions
        .sort_by_key(|action| action.diagnostics.iter().flatten().next().map(|it| it.range.start));
    actions.dedup_by(|left, right| left.edit == right.edit);
    actions.extend(show_action(&view, &asked.text_document.uri, asked.range.start));
    if let Some(kinds) = &asked.context.only {
        actions.retain(|action| action.kind.as_ref().is_some_and(|kind| kinds.contains(kind)));
    }
    Ok(Some(actions.into_iter().map(Into::into).collect()))
}

/// Gives the records as llvm-tblgen prints them, and has the editor show that if it can.
pub(crate) fn execute(context: &Context, asked: ExecuteCommandParams) -> Result<Option<Value>> {
    let usage = format!(
        "the one command is {SHOW_RECORD}, with an open file's URI and a position or a record's name"
    );
    let arguments = serde_json::from_value::<(Url, Wanted)>(asked.arguments.into()).ok();
    let (uri, wanted) = arguments
        .filter(|_| asked.command == SHOW_RECORD)
        .ok_or_else(|| Refusal::new(ErrorCode::InvalidParams, usage))?;
    let (view, _, analysis) = context.exact_view(&uri)?;
    let records = match wanted {
        Wanted::Named(name) => vec![named(&analysis, name.trim())?],
        Wanted::At(position) => match view
            .outline()
            .token_at(view.source.offset(position))
            .and_then(|it| subject(&view, it))
        {
            Some(Meaning::Symbols(symbols)) => {
                symbols.iter().flat_map(|it| records_of(&analysis, it)).collect()
            }
            _ => Vec::new(),
        },
    };
    let first =
        records.first().ok_or_else(|| Refusal::failed("nothing here is a record, or makes one"))?;
    let text: String = records.iter().map(|record| record.to_text()).collect();
    if context.world.client.can("/window/showDocument/support") {
        let uri = write(context, first.name(), &text).map_err(|cause| {
            Refusal::failed(format!("cannot write the record to a file: {cause}"))
        })?;
        context.world.client.ask::<ShowDocument>(ShowDocumentParams {
            uri,
            external: None,
            take_focus: Some(true),
            selection: None,
        });
    }
    Ok(Some(text.into()))
}

fn quick_fix(view: &View, problem: &Problem) -> Option<CodeAction> {
    let (misspelt, near) = problem.fix.as_ref()?;
    let now = Some(view.documents.moved(misspelt)).filter(|now| now.text() == misspelt.text())?;
    let location = view.documents.location(&now)?;
    let edits = HashMap::from([(location.uri, vec![TextEdit::new(location.range, near.clone())])]);
    Some(CodeAction {
        title: format!("Change `{}` to `{near}`", misspelt.text()),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic(problem, view.documents)]),
        edit: Some(WorkspaceEdit::new(edits)),
        is_preferred: Some(true),
        ..CodeAction::default()
    })
}

fn show_action(view: &View, uri: &Url, position: Position) -> Option<CodeAction> {
    let token = view.outline().token_at(view.source.offset(position))?;
    let Meaning::Symbols(symbols) = subject(view, token)? else { return None };
    let title = match (symbols[0].kind, symbols.len()) {
        (SymbolKind::Def, 1) => {
            format!("Show `{}` fully evaluated", view.analysis.as_ref()?.name(symbols[0]))
        }
        (SymbolKind::Def | SymbolKind::DefTemplate | SymbolKind::Defm, _) => {
            "Show its records fully evaluated".to_owned()
        }
        _ => return None,
    };
    let command = Command::new(
        title.clone(),
        SHOW_RECORD.to_owned(),
        Some(vec![json!(uri), json!(position)]),
    );
    Some(CodeAction { title, command: Some(command), ..CodeAction::default() })
}

fn named<'a>(analysis: &'a Analysis, name: &str) -> Result<Record<'a>> {
    analysis.records.get(name).ok_or_else(|| {
        let near = nearest_names(name, analysis.records.iter().map(Record::name));
        let hint = near.first().map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        Refusal::failed(format!("{} has no record `{name}`{hint}", analysis.root.name()))
    })
}

/// It is not a `.td` file, since printed records are not TableGen that could be evaluated.
fn write(context: &Context, record: &str, text: &str) -> std::result::Result<Url, String> {
    let scratch = context
        .world
        .scratch
        .get_or_init(tempfile::tempdir)
        .as_ref()
        .map_err(ToString::to_string)?;
    // A folder of its own keeps the editor from showing an older text of the same name.
    let folder = tempfile::tempdir_in(scratch).map_err(|cause| cause.to_string())?.keep();
    let name: String =
        record.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_').take(100).collect();
    let path = folder.join(format!("{name}.txt"));
    fs::write(&path, text).map_err(|cause| cause.to_string())?;
    Url::from_file_path(&path).map_err(|()| format!("{} is no absolute path", path.display()))
}
