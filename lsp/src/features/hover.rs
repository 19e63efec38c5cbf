//! Hover: a name's declaration, and what came of it.

use std::sync::Arc;

use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};
use tdgrok_tablegen::{AssignmentKind, Field, Record, Symbol, SymbolKind};

use super::{instruction, values};
use crate::analysis::{Analysis, bytes};
use crate::error::Result;
use crate::markdown::{Markdown, code, count, excerpt, some};
use crate::meaning::Meaning;
use crate::outline::Kind;
use crate::source::{Place, Source};
use crate::view::{Context, View};

const MOST_RECORDS: usize = 60;
const MOST_FIELDS: usize = 16;
/// This many lines are shown of a declaration, and as many of the comment above it.
const MOST_LINES: usize = 12;

pub(crate) fn hover(context: &Context, asked: HoverParams) -> Result<Option<Hover>> {
    let (view, offset) = context.view_at(&asked.text_document_position_params)?;
    let Some(token) = view.outline().token_at(offset) else { return Ok(None) };
    let mut out = Markdown::default();
    match (subject(&view, token), &view.analysis) {
        (Some(Meaning::Symbols(symbols)), Some(analysis)) => {
            describe(&mut out, &view, analysis, &symbols, token)
        }
        (Some(Meaning::Unevaluated(_, declaration)), _) => out.tablegen(&declaration),
        _ => return Ok(None),
    }
    if view.analysis.as_ref().is_none_or(|analysis| !analysis.has_seen(view.documents)) {
        out.paragraph("*The latest edit is still being evaluated.*");
    }
    let contents =
        HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value: out.finish() });
    Ok(Some(Hover {
        contents,
        range: Some(view.source.positions(&view.outline().tokens[token].range)),
    }))
}

/// What a token means. The keyword of a `def` or `defm` stands for it, which may have no name.
pub(super) fn subject<'a>(view: &'a View, token: usize) -> Option<Meaning<'a>> {
    if !matches!(view.outline().word(token), "def" | "defm") {
        return view.meaning(token);
    }
    let (analysis, (file, shift)) = (view.analysis.as_ref()?, view.back()?);
    let start = shift.exact(&view.outline().tokens[token].range)?.start;
    let is_it = |it: &&Symbol| it.extent.file.index() == file && it.extent.start as usize == start;
    analysis.names.symbols.iter().find(is_it).map(|symbol| Meaning::Symbols(vec![symbol]))
}

/// The records that a symbol is, or that it makes.
pub(super) fn records_of<'a>(analysis: &'a Analysis, symbol: &Symbol) -> Vec<Record<'a>> {
    match symbol.kind {
        SymbolKind::Def => analysis.record_of(symbol).into_iter().collect(),
        SymbolKind::DefTemplate | SymbolKind::Defm => {
            analysis.made_in(symbol.extent.file.index(), bytes(symbol.extent))
        }
        _ => Vec::new(),
    }
}

fn describe(
    out: &mut Markdown,
    view: &View,
    analysis: &Analysis,
    symbols: &[&Symbol],
    token: usize,
) {
    let (symbol, root) = (symbols[0], code(analysis.root.name()));
    if symbols.len() > 1 && symbol.kind == SymbolKind::Def {
        out.paragraph(format!("In {root}, this name comes to {}:", count(symbols.len(), "record")));
        return list(out, &Vec::from_iter(symbols.iter().filter_map(|it| analysis.record_of(it))));
    }
    if let Some(record) = analysis.record_of(symbol) {
        return describe_record(out, analysis, symbol, record);
    }
    out.tablegen(&declaration(analysis, symbol));
    let made = |verb: &str, records: &[Record]| {
        format!("{verb} {} in {root}", count(records.len(), "record"))
    };
    match symbol.kind {
        SymbolKind::Defm
        | SymbolKind::DefTemplate
        | SymbolKind::Multiclass
        | SymbolKind::Defset => {
            let records = analysis.made_in(symbol.extent.file.index(), bytes(symbol.extent));
            let verb = if symbol.kind == SymbolKind::Defset { "Holds" } else { "Makes" };
            out.paragraph(made(verb, &records) + if records.is_empty() { "." } else { ":" });
            list(out, &records);
        }
        SymbolKind::Class => {
            let records: Vec<Record> =
                analysis.records.derived_from(analysis.name(symbol)).collect();
            out.paragraph(made("A class of", &records) + ".");
        }
        SymbolKind::Field => values::of_field(out, view, analysis, symbol, token),
        SymbolKind::TemplateArgument | SymbolKind::Variable => {
            values::of_variable(out, analysis, symbol)
        }
        SymbolKind::Def | SymbolKind::Deftype => {}
    }
}

fn describe_record(out: &mut Markdown, analysis: &Analysis, symbol: &Symbol, record: Record) {
    if analysis.is_computed(symbol) {
        let parents: Vec<&str> = record.parents().map(|class| class.name()).collect();
        let colon = if parents.is_empty() { "" } else { " : " };
        out.tablegen(&format!("def {}{colon}{}", record.name(), parents.join(", ")));
        let places = record.origin_spans().map(|span| code(&analysis.place(span).to_string()));
        out.paragraph(format!("Made at {}.", Vec::from_iter(places).join(", from ")));
    } else {
        out.tablegen(&declaration(analysis, symbol));
    }
    if instruction::describe(out, analysis, record) {
        return;
    }
    // A field that still has its class's constant default says little about this record.
    let is_set = |field: &Field| {
        field.is_computed()
            || field
                .bare_history()
                .last()
                .is_some_and(|it| it.kind != AssignmentKind::Declared || it.owner == record.name())
    };
    let fields: Vec<Field> = record.fields().filter(is_set).collect();
    let line = |field: &Field| format!("{} = {}", field.name(), excerpt(&field.value().brief()));
    out.tablegen(&some(fields.iter().map(line), fields.len(), MOST_FIELDS).join("\n"));
}

/// The named records come first.
fn list(out: &mut Markdown, records: &[Record]) {
    let mut records = records.to_vec();
    records.sort_by_key(|record| record.is_anonymous());
    let line = |record: &Record| match (record.is_anonymous(), record.parents().next()) {
        (true, Some(class)) => format!("{} : {}", record.name(), class.name()),
        _ => record.name().to_owned(),
    };
    out.lines(some(records.iter().map(line), records.len(), MOST_RECORDS));
}

/// A symbol's text without its body, under the comment that stands above it.
fn declaration(analysis: &Analysis, symbol: &Symbol) -> String {
    let Place { source, range } = analysis.place(symbol.extent);
    let outline = source.outline();
    let item = outline.item_at(range.start + 1).map(|item| &outline.items[item]);
    let own = item.filter(|it| {
        it.extent.start == range.start || it.kind == Kind::Defvar && symbol.span != symbol.extent
    });
    let (text, comment) = match (own, symbol.scope) {
        (Some(item), _) => {
            (outline.text(&item.head).to_owned(), comment_above(&source, item.extent.start))
        }
        (None, Some(_)) if analysis.name(symbol) == "NAME" => {
            ("string NAME".to_owned(), Vec::new())
        }
        (None, _) => (source.text[range].to_owned(), Vec::new()),
    };
    let owner = symbol
        .scope
        .filter(|_| matches!(symbol.kind, SymbolKind::Field | SymbolKind::TemplateArgument));
    let owner = owner.map(|owner| format!("// In {}", analysis.name(analysis.symbol(owner))));
    let lines = some(text.lines().map(str::to_owned), text.lines().count(), MOST_LINES);
    Vec::from_iter(owner.into_iter().chain(comment).chain(lines)).join("\n")
}

fn comment_above(source: &Arc<Source>, offset: usize) -> Vec<String> {
    let line_start = offset - source.line_before(offset).len();
    let above = source.text[..line_start].lines().rev().map(str::trim);
    let is_comment = |line: &&str| line.starts_with("//") && !line.starts_with("//=");
    let mut lines: Vec<&str> = above.take_while(is_comment).collect();
    lines.reverse();
    some(lines.iter().map(|&line| line.to_owned()), lines.len(), MOST_LINES)
}
