//! The values that a field, an argument or a loop's variable has in the records.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Symbol, SymbolKind};

use crate::analysis::{Analysis, bytes};
use crate::markdown::{Markdown, code, count, excerpt, some};
use crate::outline::Kind;
use crate::scope::Shape;
use crate::view::View;

const MOST_VALUES: usize = 12;
/// An argument is evaluated again for each record, so only this many are asked.
const MOST_RECALLED: usize = 4000;

/// The values in the records of the statement at `token`. After a `.`, in those that may
/// stand before it.
pub(super) fn of_field(
    out: &mut Markdown,
    view: &View,
    analysis: &Analysis,
    field: &Symbol,
    token: usize,
) {
    let outline = view.outline();
    let statement = (outline.outward(outline.tokens[token].item))
        .find(|&it| matches!(outline.items[it].kind, Kind::Class | Kind::Def | Kind::OuterLet))
        .filter(|_| outline.word_before(token) != ".");
    let records = match statement {
        Some(class) if outline.items[class].kind == Kind::Class => {
            analysis.records.derived_from(outline.text(&outline.name(class))).collect()
        }
        Some(other) => view
            .analysed(&outline.items[other].extent)
            .map(|(file, range)| analysis.made_in(file, range))
            .unwrap_or_default(),
        None => match token.checked_sub(2).and_then(|owner| view.shape(owner)) {
            Some(Shape::Class(class)) => analysis.records.derived_from(&class).collect(),
            // A loop's variable has the shape of its first element, but takes the others too.
            Some(Shape::Record(name)) if name == outline.word(token - 2) => {
                analysis.records.get(&name).into_iter().collect()
            }
            _ => records_of_owner(analysis, field),
        },
    };
    let values =
        records.iter().filter_map(|&record| Some((record.value(analysis.name(field))?, record)));
    tally(out, analysis, values, |value| value.brief(), None);
}

pub(super) fn of_variable(out: &mut Markdown, analysis: &Analysis, variable: &Symbol) {
    let (name, owner) =
        (analysis.name(variable), variable.scope.map(|owner| analysis.symbol(owner)));
    let (name, records) = match owner.filter(|_| variable.kind == SymbolKind::TemplateArgument) {
        Some(owner) => {
            let separator = if owner.kind == SymbolKind::Class { ":" } else { "::" };
            ([analysis.name(owner), separator, name].concat(), records_of_owner(analysis, variable))
        }
        None if variable.extent.start < variable.span.start => {
            let keyword = variable.extent.start as usize;
            (name.to_owned(), analysis.made_in(variable.span.file.index(), keyword..keyword + 1))
        }
        // Nothing is kept of a `defvar`, or of an operator's variable.
        None => return,
    };
    let asked: Vec<RecordId> =
        records.iter().take(MOST_RECALLED).map(|record| record.id()).collect();
    let values = analysis.records.argument_values(&name, &asked).into_iter().zip(&records);
    let values = values.filter_map(|(value, &record)| Some((value?, record)));
    tally(
        out,
        analysis,
        values,
        String::clone,
        (asked.len() < records.len()).then_some(records.len()),
    );
}

fn records_of_owner<'a>(analysis: &'a Analysis, symbol: &Symbol) -> Vec<Record<'a>> {
    match symbol.scope.map(|owner| analysis.symbol(owner)) {
        Some(class) if class.kind == SymbolKind::Class => {
            analysis.records.derived_from(analysis.name(class)).collect()
        }
        Some(owner) => analysis.made_in(owner.extent.file.index(), bytes(owner.extent)),
        None => Vec::new(),
    }
}

/// Lists the commonest values, each with a record that has it. `total` is how many records there
/// are, if those are more than were asked.
fn tally<'a, V: Hash + Eq>(
    out: &mut Markdown,
    analysis: &Analysis,
    values: impl Iterator<Item = (V, Record<'a>)>,
    spell: impl Fn(&V) -> String,
    total: Option<usize>,
) {
    let mut counts = FxHashMap::<V, (usize, Record)>::default();
    values.for_each(|(value, record)| counts.entry(value).or_insert((0, record)).0 += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, (count, first))| (Reverse(count), first.id()));
    let (records, root): (usize, _) =
        (counts.iter().map(|it| it.1.0).sum(), code(analysis.root.name()));
    let among = total.map_or(count(records, "record"), |total| {
        format!("the first {records} of {total} records")
    });
    out.paragraph(match counts.len() {
        0 => format!("No record of {root} has it from here."),
        values => format!("{} in {among} of {root}:", count(values, "value")),
    });
    let line = |(value, (count, first)): &(V, (usize, Record))| {
        let others = if *count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        format!("{}  // {}{others}", excerpt(&spell(value)), first.name())
    };
    out.tablegen(&some(counts.iter().map(line), counts.len(), MOST_VALUES).join("\n"));
}
