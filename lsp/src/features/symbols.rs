//! The symbols of a document, and of the workspace.

// The protocol's types still have the field `deprecated`.
#![expect(deprecated)]

use std::sync::Arc;

use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Location, SymbolInformation,
    SymbolKind as ShownKind, Url, WorkspaceSymbolParams, WorkspaceSymbolResponse,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tdgrok_tablegen::{Cancellation, SymbolKind};

use super::fit;
use crate::analysis::bytes;
use crate::error::Result;
use crate::markdown::{excerpt, one_line};
use crate::outline::Kind;
use crate::root::Root;
use crate::symbol_cache::{FileSymbols, Lists};
use crate::view::{Context, View};

const MOST_FOUND: usize = 500;

/// Each statement that declares a name. Under one that computes names stand its records.
pub(crate) fn of_document(
    context: &Context,
    asked: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let view = context.view(&asked.text_document.uri)?;
    let outline = view.outline();
    let mut symbols: Vec<Option<DocumentSymbol>> =
        (0..outline.items.len()).map(|item| written(&view, item)).collect();
    add_computed(&view, &mut symbols);
    let mut top = Vec::new();
    for item in (0..symbols.len()).rev() {
        let Some(mut symbol) = symbols[item].take() else { continue };
        symbol.children.iter_mut().for_each(|children| children.sort_by_key(|it| it.range.start));
        let owner = outline.outward(outline.items[item].owner).find(|&it| symbols[it].is_some());
        match owner.and_then(|owner| symbols[owner].as_mut()) {
            Some(owner) => owner.children.get_or_insert_default().push(symbol),
            None => top.push(symbol),
        }
    }
    top.reverse();
    if context.world.client.can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return Ok(Some(top.into()));
    }
    let mut flat = Vec::new();
    flatten(top, None, &asked.text_document.uri, &mut flat);
    Ok(Some(flat.into()))
}

/// The first search evaluates every root. Later ones evaluate only those that have changed.
pub(crate) fn of_workspace(
    context: &Context,
    asked: WorkspaceSymbolParams,
) -> Result<Option<WorkspaceSymbolResponse>> {
    let (world, query) = (context.world, asked.query.trim());
    let reader = world.reader(&context.documents);
    let trees = world.trees.all(world.surveyor(&reader));
    let mut roots: FxHashSet<Arc<Root>> =
        trees.iter().flat_map(|tree| tree.roots()).map(|it| Arc::clone(it.1)).collect();
    for source in context.documents.sources() {
        roots.extend(
            world.trees.around(source, world.surveyor(&reader)).roots_for(&source.path, &[]),
        );
    }
    let cancellation = Cancellation::current();
    let lists_of = |root: &Arc<Root>| match world.symbols.get(root, &reader) {
        Some(lists) => Ok(lists),
        None => cancellation.govern(|| Ok(world.symbols.add(&*world.current(root, &reader)?))),
    };
    let lists: Vec<Lists> = roots.par_iter().map(lists_of).collect::<Result<_>>()?;
    world.symbols.keep_only(&roots);

    #[expect(
        clippy::mutable_key_type,
        reason = "what a source computes late is no part of the hash"
    )]
    let lists: FxHashSet<&Arc<FileSymbols>> = lists.iter().flatten().collect();
    let all =
        lists.into_iter().flat_map(|list| list.symbols.iter().map(|symbol| (symbol, &list.source)));
    let mut found: Vec<_> =
        all.filter_map(|(symbol, source)| Some((fit(&symbol.0, query)?, symbol, source))).collect();
    found.sort_unstable_by_key(|(fit, (name, kind, range), source)| {
        (*fit, name.len(), name, &source.path, range.start, *kind)
    });
    found.dedup_by_key(|(_, symbol, source)| (*symbol, &source.path));
    let shown =
        found.into_iter().take(MOST_FOUND).filter_map(|(_, (name, kind, range), source)| {
            let location = context.documents.location(&source.place(range.clone()))?;
            Some(information(name, shown_kind(*kind), location, Some(source.name())))
        });
    Ok(Some(WorkspaceSymbolResponse::Flat(shown.collect())))
}

fn written(view: &View, item: usize) -> Option<DocumentSymbol> {
    let (outline, source) = (view.outline(), &view.source);
    let (head, name) = (&outline.items[item].head, outline.name(item));
    let kind = match outline.items[item].kind {
        Kind::Class => SymbolKind::Class,
        Kind::Multiclass => SymbolKind::Multiclass,
        Kind::Def => SymbolKind::Def,
        Kind::Defm => SymbolKind::Defm,
        Kind::Defset => SymbolKind::Defset,
        Kind::Deftype => SymbolKind::Deftype,
        Kind::Defvar => SymbolKind::Variable,
        Kind::Field => SymbolKind::Field,
        _ => return None,
    };
    // An anonymous `defm` is listed by its keyword, since its records may have names.
    let name = Some(name)
        .filter(|it| !it.is_empty())
        .or((kind == SymbolKind::Defm).then(|| head.start..head.start + 1))?;
    let parents: Vec<&str> = outline.parents(item).map(|parent| outline.word(parent)).collect();
    Some(DocumentSymbol {
        name: excerpt(&one_line(outline.text(&name))),
        detail: (!parents.is_empty()).then(|| parents.join(", ")),
        kind: shown_kind(kind),
        tags: None,
        deprecated: None,
        range: source.positions(&outline.items[item].extent),
        selection_range: source.positions(&outline.bytes(&name)),
        children: None,
    })
}

fn add_computed(view: &View, symbols: &mut [Option<DocumentSymbol>]) {
    let (Some(analysis), Some((file, shift))) = (&view.analysis, view.forward()) else { return };
    let computed = analysis
        .names
        .symbols
        .iter()
        .filter(|it| analysis.is_computed(it) && analysis.is_global(it));
    for symbol in computed {
        let span = Some(analysis.outermost_span(symbol)).filter(|span| span.file.index() == file);
        let item = span.and_then(|span| view.outline().item_at(shift.exact(&bytes(span))?.end - 1));
        if let Some(owner) = item.and_then(|item| symbols[item].as_mut()) {
            let record = DocumentSymbol {
                name: analysis.name(symbol).to_owned(),
                detail: None,
                kind: shown_kind(symbol.kind),
                tags: None,
                deprecated: None,
                range: owner.selection_range,
                selection_range: owner.selection_range,
                children: None,
            };
            owner.children.get_or_insert_default().push(record);
        }
    }
}

fn flatten(
    symbols: Vec<DocumentSymbol>,
    owner: Option<&str>,
    uri: &Url,
    flat: &mut Vec<SymbolInformation>,
) {
    for symbol in symbols {
        flat.push(information(
            &symbol.name,
            symbol.kind,
            Location::new(uri.clone(), symbol.range),
            owner,
        ));
        flatten(symbol.children.unwrap_or_default(), Some(&symbol.name), uri, flat);
    }
}

fn information(
    name: &str,
    kind: ShownKind,
    location: Location,
    owner: Option<&str>,
) -> SymbolInformation {
    let (name, container_name) = (name.to_owned(), owner.map(str::to_owned));
    SymbolInformation { name, kind, tags: None, deprecated: None, location, container_name }
}

fn shown_kind(kind: SymbolKind) -> ShownKind {
    match kind {
        SymbolKind::Class | SymbolKind::Deftype => ShownKind::CLASS,
        SymbolKind::Multiclass => ShownKind::MODULE,
        SymbolKind::Def | SymbolKind::DefTemplate => ShownKind::OBJECT,
        SymbolKind::Defm => ShownKind::NAMESPACE,
        SymbolKind::Field => ShownKind::FIELD,
        SymbolKind::Defset => ShownKind::ARRAY,
        SymbolKind::TemplateArgument | SymbolKind::Variable => ShownKind::VARIABLE,
    }
}
