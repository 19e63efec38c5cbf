//! The lists on a symbol's page: who is related to it and how, and where it occurs.

use askama::Template;
use tdgrok_store::{
    FileKind, Occurrence, Paging, PassedValue, Place, Reference, ReferenceQuery, Relation, Role,
    Snapshot, Symbol, SymbolKind,
};

use super::hits::FileHits;
use super::navigation::LabelledLink;
use super::pager::Pager;
use crate::addresses::{Links, SymbolList, SymbolParams, View};
use crate::error::Result;
use crate::format;
use crate::queries::references::uses_of;

/// An anonymous record such as `getSubRegs<2>` is the result of a call, and is listed with the
/// first fields that its arguments decide. By custom the result is called `ret`.
const MOST_RESULTS: usize = 6;
/// A record with more fields is an instruction or the like, not a call.
const MOST_FIELDS_OF_A_CALL: usize = 40;

#[derive(Template)]
#[template(path = "parts/section.html")]
pub(crate) struct Section<'a> {
    links: Links<'a>,
    pub(crate) id: &'static str,
    pub(crate) title: &'static str,
    pub(crate) total: usize,
    items: Items<'a>,
    /// The address of the whole list, if this is only its beginning.
    whole: Option<String>,
    pager: Pager,
    /// What the list is known to lack.
    caveat: Option<&'static str>,
}

pub(crate) enum Items<'a> {
    Symbols(Vec<Relative>),
    Records(Vec<LabelledLink>),
    Values(Vec<(PassedValue, Vec<Symbol>)>),
    Lines(Vec<FileHits<'a>>),
}

pub(crate) struct Relative {
    pub(crate) symbol: Symbol,
    /// For an anonymous record, the class and arguments that made it.
    pub(crate) readable: Option<String>,
    results: Vec<(String, String)>,
}

impl SymbolList {
    pub(crate) const ALL: &[SymbolList] = &[
        SymbolList::Definitions,
        SymbolList::Values,
        SymbolList::Parents,
        SymbolList::Children,
        SymbolList::Overrides,
        SymbolList::OverriddenBy,
        SymbolList::Instances,
        SymbolList::Records,
        SymbolList::Generated,
        SymbolList::References,
        SymbolList::GeneratedUses,
        SymbolList::CppUses,
        SymbolList::Citations,
        SymbolList::Members,
    ];

    /// Gives the section's id and heading, or `None` if a symbol of this kind has no such list.
    fn heading(self, kind: SymbolKind) -> Option<(&'static str, &'static str)> {
        use SymbolKind::{Class, Def, DefTemplate, Defm, Field, Multiclass, TemplateArgument};
        Some(match (self, kind) {
            (SymbolList::Definitions, _) => ("list-definitions", "Definitions and declarations"),
            (SymbolList::Values, TemplateArgument) => ("list-values", "Values passed"),
            (SymbolList::Parents, Class | Multiclass | Def | DefTemplate | Defm) => {
                ("list-parents", "Parents")
            }
            (SymbolList::Children, Class) => ("list-children", "Derived classes"),
            (SymbolList::Children, Multiclass) => ("list-children", "Derived multiclasses"),
            (SymbolList::Instances, Class | Multiclass) => ("list-instances", "Instances"),
            (SymbolList::Instances, DefTemplate) => ("list-records", "Records made"),
            (SymbolList::Records, Multiclass | Defm) => ("list-records", "Records made"),
            (SymbolList::Overrides, Field) => ("list-overrides", "Overrides"),
            (SymbolList::OverriddenBy, Field) => ("list-overridden-by", "Overridden by"),
            (SymbolList::Members, Class | Multiclass | Def | DefTemplate) => {
                ("list-members", "Members")
            }
            (SymbolList::Generated, Def) => ("list-generated", "Generated from it"),
            (SymbolList::References, _) => ("list-references", "References"),
            (SymbolList::GeneratedUses, _) => ("list-generated-uses", "In generated code"),
            (SymbolList::CppUses, _) => ("list-cpp-uses", "In hand-written C++ and IR"),
            (SymbolList::Citations, Class | Multiclass | Def | DefTemplate | Defm) => {
                ("list-citations", "Comments that cite its line")
            }
            _ => return None,
        })
    }

    pub(crate) fn applies_to(self, kind: SymbolKind) -> bool {
        self.heading(kind).is_some()
    }

    fn overview_length(self) -> usize {
        match self {
            SymbolList::References
            | SymbolList::GeneratedUses
            | SymbolList::CppUses
            | SymbolList::Values => 100,
            _ => 30,
        }
    }
}

impl<'a> Section<'a> {
    /// Makes a section of the beginning of each of `lists` that is not empty.
    pub(crate) fn overview(
        links: Links<'a>,
        symbol: &Symbol,
        lists: &[SymbolList],
    ) -> Result<Vec<Section<'a>>> {
        let mut sections = Vec::new();
        for &list in lists.iter().filter(|list| list.applies_to(symbol.kind)) {
            let length = list.overview_length();
            let (total, items) = items(links, symbol, list, Paging::first(length))?;
            if let Some(section) = Section::beginning(links, symbol, list, length, total, items) {
                sections.push(Section { caveat: caveat(links, symbol, list)?, ..section });
            }
        }
        Ok(sections)
    }

    /// Makes a section of the first `length` of `total` items, unless it would say nothing.
    pub(crate) fn beginning(
        links: Links<'a>,
        symbol: &Symbol,
        list: SymbolList,
        length: usize,
        total: usize,
        items: Items<'a>,
    ) -> Option<Section<'a>> {
        let (id, title) = list.heading(symbol.kind)?;
        let whole = (total > length).then(|| list_url(links, symbol, list, 0));
        let section = Section {
            links,
            id,
            title,
            total,
            items,
            whole,
            pager: Pager::default(),
            caveat: None,
        };
        // A lone definition is at the top of the page already.
        (total > usize::from(list == SymbolList::Definitions)).then_some(section)
    }

    pub(crate) fn page_of(
        links: Links<'a>,
        symbol: &Symbol,
        list: SymbolList,
        paging: Paging,
    ) -> Result<Section<'a>> {
        let (id, title) = list.heading(symbol.kind).unwrap_or(("list-empty", "Nothing"));
        let (total, items) = items(links, symbol, list, paging)?;
        let pager = Pager::new(paging, total, |start| list_url(links, symbol, list, start));
        Ok(Section {
            links,
            id,
            title,
            total,
            items,
            whole: None,
            pager,
            caveat: caveat(links, symbol, list)?,
        })
    }

    /// Whether any value came through another argument.
    fn has_ways(values: &[(PassedValue, Vec<Symbol>)]) -> bool {
        values.iter().any(|(_, through)| !through.is_empty())
    }
}

fn caveat(links: Links<'_>, symbol: &Symbol, list: SymbolList) -> Result<Option<&'static str>> {
    match list {
        SymbolList::CppUses => {
            Ok(links.snapshot.cross_references().caveat(&ReferenceQuery::to(symbol.id))?)
        }
        _ => Ok(None),
    }
}

fn list_url(links: Links<'_>, symbol: &Symbol, list: SymbolList, start: usize) -> String {
    let start = (start > 0).then_some(start);
    let params = SymbolParams { list: Some(list), start, ..SymbolParams::of(symbol) };
    links.to(View::Symbol(&symbol.name, &params))
}

fn items<'a>(
    links: Links<'a>,
    symbol: &Symbol,
    list: SymbolList,
    paging: Paging,
) -> Result<(usize, Items<'a>)> {
    let snapshot = links.snapshot;
    let related = |relation| -> Result<_> {
        let page = snapshot.cross_references().related(symbol.id, relation, paging)?;
        let relatives = page.items.into_iter().map(|symbol| Relative::new(links, symbol));
        Ok((page.total, Items::Symbols(relatives.collect::<Result<_>>()?)))
    };
    let lines = |total, references: &[Reference]| {
        (total, Items::Lines(FileHits::of_references(links, references)))
    };
    let uses = |file_kind| -> Result<_> {
        let query = ReferenceQuery { file_kind: Some(file_kind), ..uses_of(snapshot, symbol)? };
        let page = snapshot.cross_references().references(&query, paging)?;
        Ok(lines(page.total, &page.items))
    };
    match list {
        SymbolList::Parents => related(Relation::Parents),
        SymbolList::Children => related(Relation::Children),
        SymbolList::Instances => related(Relation::Instances),
        SymbolList::Overrides => related(Relation::Overrides),
        SymbolList::OverriddenBy => related(Relation::OverriddenBy),
        SymbolList::Members => related(Relation::Members),
        SymbolList::Generated => related(Relation::Generated),
        SymbolList::References => uses(FileKind::TableGen),
        SymbolList::GeneratedUses => uses(FileKind::Generated),
        SymbolList::CppUses => uses(FileKind::Cpp),
        SymbolList::Definitions => {
            let mut found =
                snapshot.cross_references().occurrences(&ReferenceQuery::to(symbol.id))?;
            found.retain(|occurrence| !occurrence.role.is_use());
            let page = paging.of(found);
            Ok(lines(page.total, &with_text(snapshot, &page.items)?))
        }
        SymbolList::Citations => {
            let page = paging.of(citations(snapshot, symbol)?);
            Ok(lines(page.total, &with_text(snapshot, &page.items)?))
        }
        SymbolList::Records => {
            let page = snapshot.evaluations().records_made_by(symbol, links.target, paging)?;
            let records = page.items.iter().map(|record| LabelledLink {
                label: format::shortened(&record.readable),
                url: links
                    .to(View::Record { name: &record.name, target: record.target.as_deref() }),
            });
            Ok((page.total, Items::Records(records.collect())))
        }
        SymbolList::Values => {
            // Real values say more than the arguments that only hand them on.
            let mut all = snapshot.cross_references().passed_values(symbol.id, Paging::ALL)?.items;
            all.sort_by_key(|value| value.forwards.is_some());
            let page = paging.of(all);
            let values = page.items.into_iter().map(|value| {
                snapshot.symbol_table().get_all(&value.through).map(|through| (value, through))
            });
            Ok((page.total, Items::Values(values.collect::<Result<_, _>>()?)))
        }
    }
}

/// Where comments in generated code cite the line that defines `symbol`.
fn citations(snapshot: &Snapshot, symbol: &Symbol) -> Result<Vec<Occurrence>> {
    let mut found = Vec::new();
    for Place { path, line, column } in
        snapshot.sources().cited_by(symbol.file, symbol.definition.line)?
    {
        let (file, role) = (snapshot.sources().file(&path)?.id, Role::Reference);
        found.push(Occurrence { file, line, column, length: 0, role, symbol: symbol.id });
    }
    found.sort_unstable();
    Ok(found)
}

fn with_text(snapshot: &Snapshot, found: &[Occurrence]) -> Result<Vec<Reference>> {
    let texts =
        snapshot.sources().lines(&found.iter().map(|it| (it.file, it.line)).collect::<Vec<_>>())?;
    Ok(found
        .iter()
        .zip(texts)
        .map(|(found, text)| snapshot.cross_references().reference(found, &text))
        .collect())
}

impl Relative {
    pub(crate) fn new(links: Links<'_>, symbol: Symbol) -> Result<Relative> {
        let mut relative = Relative { symbol, readable: None, results: Vec::new() };
        if relative.symbol.kind == SymbolKind::Def
            && relative.symbol.name.starts_with("anonymous_")
            && let Some(target) = links.any_target_of(&relative.symbol)
            && let Some(record) =
                links.snapshot.evaluations().records(target)?.get(&relative.symbol.name)
        {
            relative.readable = Some(record.readable());
            if record.fields().count() <= MOST_FIELDS_OF_A_CALL {
                let others = record.fields().filter(|it| it.name() != "ret" && it.is_computed());
                let results = record.field("ret").into_iter().chain(others).take(MOST_RESULTS);
                relative.results =
                    results.map(|it| (it.name().to_owned(), it.value().readable())).collect();
            }
        }
        Ok(relative)
    }
}
