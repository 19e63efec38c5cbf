//! Every request that the server answers, and the capabilities that announce them.

use lsp_server::ErrorCode;
use lsp_types::request::{self, Request};
use serde_json::{Value, json};

use crate::error::{Refusal, Result};
use crate::features::{
    actions, completion, folding, hover, navigation, rename, signatures, symbols,
};
use crate::view::Context;

pub(crate) struct Route {
    pub(crate) method: &'static str,
    pub(crate) lane: Lane,
    pub(crate) answer: Box<Answer>,
}

type Answer = dyn Fn(&Context, Value) -> Result<Value> + Send + Sync;

/// Requests that may evaluate roots have threads of their own, so that the others never queue behind them.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Quick,
    Evaluating,
}

pub(crate) fn all() -> Vec<Route> {
    vec![
        route::<request::CodeActionRequest>(Lane::Quick, actions::offer),
        route::<request::Completion>(Lane::Quick, completion::complete),
        route::<request::DocumentHighlightRequest>(Lane::Quick, navigation::highlights),
        route::<request::DocumentLinkRequest>(Lane::Quick, navigation::links),
        route::<request::DocumentSymbolRequest>(Lane::Quick, symbols::of_document),
        route::<request::FoldingRangeRequest>(Lane::Quick, folding::ranges),
        route::<request::GotoDefinition>(Lane::Quick, navigation::definition),
        route::<request::HoverRequest>(Lane::Quick, hover::hover),
        route::<request::InlayHintRequest>(Lane::Quick, signatures::inlay_hints),
        route::<request::SignatureHelpRequest>(Lane::Quick, signatures::help),
        route::<request::ExecuteCommand>(Lane::Evaluating, actions::execute),
        route::<request::PrepareRenameRequest>(Lane::Evaluating, rename::prepare),
        route::<request::References>(Lane::Evaluating, navigation::references),
        route::<request::Rename>(Lane::Evaluating, rename::rename),
        route::<request::WorkspaceSymbolRequest>(Lane::Evaluating, symbols::of_workspace),
        #[cfg(test)]
        route::<request::MonikerRequest>(Lane::Quick, |_, _| panic!("the test asks for a panic")),
    ]
}

pub(crate) fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": 2 },
        "codeActionProvider": true,
        "completionProvider": { "triggerCharacters": [".", "!", "\"", "/"] },
        "definitionProvider": true,
        "documentHighlightProvider": true,
        "documentLinkProvider": { "resolveProvider": false },
        "documentSymbolProvider": true,
        "executeCommandProvider": { "commands": [actions::SHOW_RECORD] },
        "foldingRangeProvider": true,
        "hoverProvider": true,
        "inlayHintProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "signatureHelpProvider": { "triggerCharacters": ["<", ","] },
        "workspaceSymbolProvider": true,
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

fn route<R: Request + 'static>(
    lane: Lane,
    handler: fn(&Context, R::Params) -> Result<R::Result>,
) -> Route {
    let answer = move |context: &Context, parameters: Value| {
        let invalid =
            |cause| Refusal::new(ErrorCode::InvalidParams, format!("{}: {cause}", R::METHOD));
        Ok(json!(handler(context, serde_json::from_value(parameters).map_err(invalid)?)?))
    };
    Route { method: R::METHOD, lane, answer: Box::new(answer) }
}
