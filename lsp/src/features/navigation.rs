//! Definitions, references, highlights and the links of includes.

use std::sync::Arc;

use lsp_types::{
    DocumentHighlight, DocumentHighlightKind, DocumentHighlightParams, DocumentLink,
    DocumentLinkParams, GotoDefinitionParams, GotoDefinitionResponse, Location, ReferenceParams,
};
use tdgrok_tablegen::{Role, Symbol, TokenClass};

use super::usages::{Purpose, Search};
use crate::analysis::bytes;
use crate::error::Result;
use crate::meaning::Meaning;
use crate::root::Loader;
use crate::source::Source;
use crate::view::{Context, View};

/// A computed record leads to the outermost `defm` that made it, and then to its `def`.
pub(crate) fn definition(
    context: &Context,
    asked: GotoDefinitionParams,
) -> Result<Option<GotoDefinitionResponse>> {
    let (view, offset) = context.view_at(&asked.text_document_position_params)?;
    let Some(token) = view.outline().token_at(offset) else { return Ok(None) };
    let places = match (view.meaning(token), &view.analysis) {
        (Some(Meaning::Symbols(symbols)), Some(analysis)) => {
            let mut spans: Vec<_> = symbols.iter().map(|it| analysis.outermost_span(it)).collect();
            spans.extend(symbols.first().filter(|_| symbols.len() == 1).map(|only| only.span));
            spans.into_iter().map(|span| analysis.place(span)).collect()
        }
        (Some(Meaning::Unevaluated(name, _)), _) => vec![name],
        _ => Vec::from_iter(included(context, &view, &[token]).pop().map(|it| it.1.place(0..0))),
    };
    Ok(Some(view.locations(places)).filter(|it| !it.is_empty()).map(Into::into))
}

pub(crate) fn references(
    context: &Context,
    asked: ReferenceParams,
) -> Result<Option<Vec<Location>>> {
    let at = &asked.text_document_position;
    let (view, home, analysis) = context.exact_view(&at.text_document.uri)?;
    let Some(symbols) = symbols_at(&view, view.source.offset(at.position)) else { return Ok(None) };
    let reader = context.world.reader(view.documents);
    let search =
        Search { world: context.world, home: &home, reader: &reader, purpose: Purpose::References };
    let usages = search.run(&analysis, &symbols, &mut |_| {})?.found.into_values();
    let is_wanted = |role: Role| {
        asked.context.include_declaration || !matches!(role, Role::Definition | Role::Declaration)
    };
    Ok(Some(view.locations(usages.filter(|it| is_wanted(it.1)).map(|it| it.0))))
}

pub(crate) fn highlights(
    context: &Context,
    asked: DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    let (view, offset) = context.view_at(&asked.text_document_position_params)?;
    let (Some(symbols), Some(analysis), Some((file, shift))) =
        (symbols_at(&view, offset), &view.analysis, view.forward())
    else {
        return Ok(None);
    };
    let own = analysis.occurrences_in(file).iter().filter(|occurrence| {
        occurrence.role != Role::Computed
            && symbols.iter().any(|&it| std::ptr::eq(it, analysis.symbol(occurrence.symbol)))
    });
    let highlights = own.filter_map(|occurrence| {
        let range = view.source.positions(&shift.exact(&bytes(occurrence.span))?);
        let kind = if occurrence.role == Role::Reference {
            DocumentHighlightKind::READ
        } else {
            DocumentHighlightKind::WRITE
        };
        Some(DocumentHighlight { range, kind: Some(kind) })
    });
    let mut highlights: Vec<DocumentHighlight> = highlights.collect();
    highlights.dedup();
    Ok(Some(highlights))
}

pub(crate) fn links(
    context: &Context,
    asked: DocumentLinkParams,
) -> Result<Option<Vec<DocumentLink>>> {
    let view = context.view(&asked.text_document.uri)?;
    let tokens = Vec::from_iter(view.outline().items.iter().map(|item| item.head.start + 1));
    let link = |(token, file): (usize, Arc<Source>)| {
        let quoted = &view.outline().tokens[token].range;
        let range = view.source.positions(&(quoted.start + 1..quoted.end - 1));
        DocumentLink { range, target: view.documents.uri_of(&file.path), tooltip: None, data: None }
    };
    Ok(Some(included(context, &view, &tokens).into_iter().map(link).collect()))
}

pub(super) fn symbols_at<'a>(view: &'a View, offset: usize) -> Option<Vec<&'a Symbol>> {
    match view.meaning(view.outline().token_at(offset)?)? {
        Meaning::Symbols(symbols) => Some(symbols),
        Meaning::Unevaluated(..) => None,
    }
}

/// Those of the tokens that name an included file, each with that file.
fn included(context: &Context, view: &View, tokens: &[usize]) -> Vec<(usize, Arc<Source>)> {
    let Some(home) = &view.home else { return Vec::new() };
    let (outline, reader) = (view.outline(), context.world.reader(view.documents));
    let loader = Loader::new(&home.root, &reader);
    let is_name = |&token: &usize| {
        outline.word_before(token) == "include"
            && outline.tokens.get(token).is_some_and(|it| it.class == TokenClass::String)
    };
    let find = |token: usize| {
        Some((token, loader.find(outline.word(token).trim_matches('"'), &view.source.path)?))
    };
    tokens.iter().copied().filter(is_name).filter_map(find).collect()
}
