//! Completion.

use std::collections::BTreeSet;
use std::fs;

use lsp_types::{
    CompletionItem, CompletionItemKind as ItemKind, CompletionList, CompletionParams,
    CompletionResponse, TextEdit,
};
use rustc_hash::FxHashSet;
use tdgrok_tablegen::{Dialect, SymbolKind, TokenClass, bang_operators};

use super::fit;
use crate::error::Result;
use crate::expectation::Global;
use crate::markdown::{excerpt, one_line};
use crate::outline::Kind;
use crate::view::{Context, View};

/// A longer list is marked incomplete, and the editor asks again as one types.
const MOST_ITEMS: usize = 400;

struct Offer {
    name: String,
    kind: ItemKind,
    detail: Option<String>,
}

pub(crate) fn complete(
    context: &Context,
    asked: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let (view, offset) = context.view_at(&asked.text_document_position)?;
    let Some((start, mut offers)) = offers(&view, offset) else { return Ok(None) };
    let is_incomplete = offers.len() > MOST_ITEMS;
    offers.truncate(MOST_ITEMS);
    let range = view.source.positions(&(start..offset));
    let item = |(rank, Offer { name, kind, detail }): (usize, Offer)| CompletionItem {
        text_edit: Some(TextEdit::new(range, name.clone()).into()),
        label: name,
        kind: Some(kind),
        detail,
        sort_text: Some(format!("{rank:03}")),
        ..CompletionItem::default()
    };
    let items = offers.into_iter().enumerate().map(item).collect();
    Ok(Some(CompletionList { is_incomplete, items }.into()))
}

/// Where the text to replace starts, and what could replace it, best first.
fn offers(view: &View, offset: usize) -> Option<(usize, Vec<Offer>)> {
    let (outline, text) = (view.outline(), &view.source.text);
    let is_in = |range: &std::ops::Range<usize>| {
        range.start < offset
            && (offset < range.end || offset == range.end && !text[..offset].ends_with("*/"))
    };
    if outline.comments.iter().chain(&outline.directives).any(is_in) {
        return None;
    }
    let last = outline.token_before(offset);
    let Some(token) = last.filter(|&it| offset <= outline.tokens[it].range.end) else {
        return Some((offset, names(view, last, offset, "")));
    };
    let (class, range) = (outline.tokens[token].class, &outline.tokens[token].range);
    let typed = &text[range.start..offset];
    match class {
        _ if typed.starts_with('!') => Some((range.start + 1, operators(view, &typed[1..]))),
        TokenClass::String | TokenClass::Error if outline.word_before(token) == "include" => {
            let typed = typed.strip_prefix('"').filter(|it| !it.ends_with('"'))?;
            let (folder, name) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
            Some((offset - name.len(), paths(view, folder, name)))
        }
        TokenClass::Identifier | TokenClass::Keyword | TokenClass::Type => {
            Some((range.start, names(view, token.checked_sub(1), range.start, typed)))
        }
        TokenClass::Punctuation => Some((offset, names(view, last, offset, ""))),
        _ => None,
    }
}

fn operators(view: &View, typed: &str) -> Vec<Offer> {
    let dialect = view.home.as_ref().map_or(Dialect::NEWEST, |home| home.root.dialect);
    let mut names: Vec<(u8, &str)> =
        bang_operators(dialect).filter_map(|it| Some((fit(it, typed)?, it))).collect();
    names.sort_unstable();
    let offer = |(_, name): (u8, &str)| Offer {
        name: name.to_owned(),
        kind: ItemKind::OPERATOR,
        detail: Some(format!("!{name}")),
    };
    names.into_iter().map(offer).collect()
}

fn paths(view: &View, folder: &str, typed: &str) -> Vec<Offer> {
    let folders = view.home.iter().flat_map(|home| home.root.folders(&view.source.path));
    let entries = folders.flat_map(|it| fs::read_dir(it.join(folder))).flatten().flatten();
    let names = entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok().filter(|it| !it.starts_with('.'))?;
        let (fit, is_folder) = (fit(&name, typed)?, entry.path().is_dir());
        (is_folder || name.ends_with(".td")).then_some((fit, is_folder, name))
    });
    let offer = |(_, is_folder, name): (u8, bool, String)| match is_folder {
        true => Offer { name: name + "/", kind: ItemKind::FOLDER, detail: None },
        false => Offer { name, kind: ItemKind::FILE, detail: None },
    };
    BTreeSet::from_iter(names).into_iter().map(offer).collect()
}

/// The names that may follow the token `previous`, and start at `start`.
fn names(view: &View, previous: Option<usize>, start: usize, typed: &str) -> Vec<Offer> {
    let expectation = view.expectation(previous);
    let locals = expectation.locals.iter().map(|local| Offer {
        name: local.name().to_owned(),
        kind: item_kind(local.kind),
        detail: Some(local.written_type().map_or_else(|| excerpt(&local.text()), one_line)),
    });
    let keywords = expectation.keywords.iter().map(|&it| Offer {
        name: it.to_owned(),
        kind: ItemKind::KEYWORD,
        detail: None,
    });

    let mut globals = view.globals(expectation.globals, start, &|name| fit(name, typed).is_some());
    let records = view.analysis.as_ref().map(|analysis| &analysis.records);
    let is_wanted = |name: &str| {
        expectation.class.as_ref().is_some_and(|class| {
            records.and_then(|it| it.get(name)).is_some_and(|it| it.is_a(class))
        })
    };
    globals.sort_by_cached_key(|(name, _)| (fit(name, typed), !is_wanted(name)));
    let globals = globals.into_iter().map(|(name, global)| describe(view, name, &global));

    let mut seen = FxHashSet::default();
    let fitting = locals.chain(keywords).chain(globals).filter(|it| fit(&it.name, typed).is_some());
    let mut offers: Vec<Offer> =
        fitting.filter(|it| seen.insert(it.name.clone())).take(MOST_ITEMS + 1).collect();
    offers.sort_by_key(|offer| fit(&offer.name, typed));
    offers
}

fn describe(view: &View, name: String, global: &Global) -> Offer {
    let (kind, detail) = match (global, &view.analysis) {
        (Global::Analysed(symbol), Some(analysis)) => {
            let parents = analysis.record_of(symbol).and_then(|record| record.parents().next());
            let file = || analysis.sources[symbol.span.file.index()].name();
            (symbol.kind, parents.map_or_else(file, |class| class.name()).to_owned())
        }
        (Global::Analysed(symbol), None) => (symbol.kind, String::new()),
        (Global::Written(definition), _) => {
            let kind = match definition.kind() {
                Kind::Class => SymbolKind::Class,
                Kind::Multiclass => SymbolKind::Multiclass,
                _ => SymbolKind::Def,
            };
            (kind, excerpt(&one_line(definition.head())))
        }
    };
    Offer { name, kind: item_kind(kind), detail: Some(detail) }
}

fn item_kind(kind: SymbolKind) -> ItemKind {
    match kind {
        SymbolKind::Class | SymbolKind::Deftype => ItemKind::CLASS,
        SymbolKind::Multiclass => ItemKind::MODULE,
        SymbolKind::Def | SymbolKind::DefTemplate | SymbolKind::Defm => ItemKind::CONSTANT,
        SymbolKind::Field => ItemKind::FIELD,
        SymbolKind::TemplateArgument | SymbolKind::Variable | SymbolKind::Defset => {
            ItemKind::VARIABLE
        }
    }
}
