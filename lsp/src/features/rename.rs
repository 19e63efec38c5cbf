//! Rename. The edits are tried before they are offered: every root is evaluated with them, and each
//! name must still mean what it did.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use lsp_server::ErrorCode;
use lsp_types::{
    PrepareRenameResponse, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use rustc_hash::{FxHashMap, FxHasher};
use tdgrok_indexer::names_in_cpp;
use tdgrok_tablegen::{Role, Severity, Symbol, TokenClass, tokens};

use super::leftovers::Leftovers;
use super::navigation::symbols_at;
use super::usages::{Purpose, Search, Usages, is_local};
use crate::analysis::Analysis;
use crate::error::{Refusal, Result};
use crate::files::Reader;
use crate::root::Root;
use crate::source::{Place, Source};
use crate::view::{Context, View};

/// What a rename must not change in one root.
struct Structure {
    /// This is a hash of which symbol each name means, and of how many fields each record has.
    meanings: u64,
    errors: Vec<String>,
}

pub(crate) fn prepare(
    context: &Context,
    at: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let (view, _, analysis) = context.exact_view(&at.text_document.uri)?;
    let (name, _) = renamable(&view, &analysis, view.source.offset(at.position))?;
    Ok(Some(PrepareRenameResponse::Range(view.source.positions(&name.range))))
}

pub(crate) fn rename(context: &Context, asked: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let (at, new) = (&asked.text_document_position, asked.new_name.trim());
    if !is_identifier(new) || new == "NAME" {
        return Err(Refusal::failed(format!("`{new}` cannot be a name in TableGen")));
    }
    let (world, (view, home, analysis)) =
        (context.world, context.exact_view(&at.text_document.uri)?);
    let (old, symbols) = renamable(&view, &analysis, view.source.offset(at.position))?;
    let (old, reader) = (old.text(), world.reader(view.documents));
    let (mut structures, mut cpp_names) =
        (FxHashMap::<Arc<Root>, Structure>::default(), BTreeSet::new());
    let search = Search { world, home: &home, reader: &reader, purpose: Purpose::Rename };
    let usages = search.run(&analysis, &symbols, &mut |analysis| {
        structures.insert(Arc::clone(&analysis.root), Structure::of(analysis));
        cpp_names.append(&mut names_in_cpp(&analysis.records));
    })?;
    let edits = edits(&usages, old)?;
    let is_ours =
        |path: &str| Path::new(path).starts_with(&home.tree.folder) || path == view.source.path;
    if let Some(outside) = edits.keys().find(|path| !is_ours(path)) {
        return Err(Refusal::failed(format!(
            "`{old}` is also in {outside}, which is outside this tree"
        )));
    }

    let edited: Vec<Arc<Source>> = edits.values().map(|places| applied(places, new)).collect();
    let trial = Reader::new(&world.disk, view.documents.sources().rev().chain(&edited));
    let mut structures = Vec::from_iter(structures);
    structures.sort_by_key(|(root, _)| (*root != home.root, root.path.clone()));
    for (root, before) in &structures {
        let after = Analysis::of(root, &trial)?;
        before
            .require_kept(&after)
            .map_err(|cause| Refusal::failed(format!("`{old}` cannot become `{new}`: {cause}")))?;
        names_in_cpp(&after.records).iter().for_each(|kept| _ = cpp_names.remove(kept));
    }

    let kind = Some(symbols[0].kind).filter(|_| !is_local(&analysis, symbols[0]));
    let definition = analysis.place(symbols[0].span);
    let leftovers = Leftovers {
        old,
        kind,
        definition,
        usages: &usages,
        cpp_names,
        tree: &home.tree,
        reader: &reader,
    };
    let warning = leftovers.warning()?;
    let now = Arc::clone(&world.state().documents);
    if !view
        .documents
        .sources()
        .all(|it| now.with_path(&it.path).is_none_or(|now| now.source.has_text_of(it)))
    {
        return Err(Refusal::new(
            ErrorCode::ContentModified,
            "a file was edited during the rename",
        ));
    }
    warning.into_iter().for_each(|warning| world.client.warn(warning));
    let changes = edits.into_iter().filter_map(|(path, places)| {
        let edit =
            |place: &Place| TextEdit::new(place.source.positions(&place.range), new.to_owned());
        Some((view.documents.uri_of(&path)?, places.iter().map(edit).collect()))
    });
    Ok(Some(WorkspaceEdit::new(HashMap::from_iter(changes))))
}

/// The name under the cursor and its symbols, if that name is written where it is defined.
fn renamable<'a>(
    view: &'a View,
    analysis: &Analysis,
    offset: usize,
) -> Result<(Place, Vec<&'a Symbol>)> {
    let token = view.outline().token_at(offset).filter(|&it| view.outline().is_identifier(it));
    let (Some(token), Some(symbols)) = (token, symbols_at(view, offset)) else {
        return Err(Refusal::failed("there is no name here that the root defines"));
    };
    let name = view.source.place(view.outline().tokens[token].range.clone());
    for symbol in &symbols {
        let (defined, written) = (analysis.name(symbol), analysis.place(symbol.span));
        if defined == "NAME" {
            return Err(Refusal::failed("`NAME` is built in"));
        } else if analysis.is_computed(symbol) {
            let outermost = analysis.place(analysis.outermost_span(symbol));
            let places = if outermost.range == written.range {
                format!("{written}")
            } else {
                format!("{outermost} and {written}")
            };
            return Err(Refusal::failed(format!(
                "`{defined}` is built by pasting, at {places}; rename a part of it there"
            )));
        } else if written.text() != defined || defined != name.text() {
            return Err(Refusal::failed(format!(
                "this is only a part of the name `{defined}`, which is built at {written}"
            )));
        }
    }
    Ok((name, symbols))
}

/// The places to change in each file, in order. A `!cast` of the whole name in quotes is one.
fn edits(usages: &Usages, old: &str) -> Result<BTreeMap<String, Vec<Place>>> {
    let mut edits = BTreeMap::<String, Vec<Place>>::new();
    for (place, role) in usages.found.values() {
        let name = match place.text() {
            text if text == old && *role != Role::Computed => place.clone(),
            text if text == format!("\"{old}\"") => {
                place.source.place(place.range.start + 1..place.range.end - 1)
            }
            _ => {
                return Err(Refusal::failed(format!(
                    "`{old}` is also built by pasting, for the `!cast` at {place}"
                )));
            }
        };
        edits.entry(place.path().to_owned()).or_default().push(name);
    }
    Ok(edits)
}

fn applied(places: &[Place], new: &str) -> Arc<Source> {
    let (source, mut text, mut done) = (&places[0].source, String::new(), 0);
    for place in places {
        text.extend([&source.text[done..place.range.start], new]);
        done = place.range.end;
    }
    Source::new(&source.path, &(text + &source.text[done..]))
}

fn is_identifier(text: &str) -> bool {
    tokens(text).next() == Some((TokenClass::Identifier, 0..text.len()))
}

impl Structure {
    fn of(analysis: &Analysis) -> Structure {
        let mut hasher = FxHasher::default();
        analysis.names.occurrences.iter().for_each(|it| (it.symbol, it.role).hash(&mut hasher));
        analysis.names.edges.iter().for_each(|it| (it.from, it.to).hash(&mut hasher));
        analysis.records.iter().for_each(|record| record.fields().count().hash(&mut hasher));
        let errors = analysis.diagnostics.iter().filter(|it| it.severity == Severity::Error);
        let errors =
            errors.map(|error| format!("{} at {}", error.message, analysis.place(error.span)));
        Structure { meanings: hasher.finish(), errors: errors.collect() }
    }

    fn require_kept(&self, analysis: &Analysis) -> std::result::Result<(), String> {
        let after = Structure::of(analysis);
        match after.errors.iter().find(|error| !self.errors.contains(error)) {
            Some(error) if after.errors.len() > self.errors.len() => Err(format!("then {error}")),
            _ if after.meanings == self.meanings => Ok(()),
            _ => Err(format!(
                "in {}, some name would then mean something else",
                analysis.root.name()
            )),
        }
    }
}
