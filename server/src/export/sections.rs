//! The lists on a record's or a symbol's page. They hold what is in the mirror, and nothing else.

use tdgrok_store::{FileKind, Paging, PassedValue, Reference, Relation, Symbol, SymbolId};

use super::records_by_line::RecordsByLine;
use super::scope::{ExportedSymbol, Scope};
use super::sources::Sources;
use crate::addresses::{Links, SymbolList};
use crate::error::Result;
use crate::parts::LabelledLink;
use crate::parts::hits::FileHits;
use crate::parts::lists::{Items, Relative, Section};

/// Every record is an instance of a dozen classes, so these lists are the first to be cut.
const MOST_INSTANCES: usize = 100;
const MOST_ITEMS: usize = 1_000;

/// Makes the sections of a page from what is in memory.
#[derive(Clone, Copy)]
pub(super) struct SectionBuilder<'a> {
    pub(super) links: Links<'a>,
    pub(super) scope: &'a Scope<'a>,
    pub(super) sources: &'a Sources<'a>,
}

impl<'a> SectionBuilder<'a> {
    pub(super) fn of_record(self, record: &Symbol) -> Result<Vec<Section<'a>>> {
        let mut sections = self.outside_tablegen(record, SymbolList::Generated)?;
        sections.extend(self.lines(record, SymbolList::References));
        for list in [SymbolList::GeneratedUses, SymbolList::CppUses, SymbolList::Citations] {
            sections.extend(self.outside_tablegen(record, list)?);
        }
        Ok(sections)
    }

    pub(super) fn of_symbol(
        self,
        member: &ExportedSymbol<'a>,
        records_by_line: &RecordsByLine,
    ) -> Result<Vec<Section<'a>>> {
        let symbol = &member.symbol;
        let mut sections = Vec::new();
        for &list in SymbolList::ALL.iter().filter(|list| list.applies_to(symbol.kind)) {
            let related = |relation| self.related(symbol, list, relation);
            sections.extend(match list {
                SymbolList::Definitions | SymbolList::References => self.lines(symbol, list),
                SymbolList::Values => self.values(symbol)?,
                SymbolList::Records => self.records_made(member, records_by_line)?,
                SymbolList::Parents => related(Relation::Parents)?,
                SymbolList::Children => related(Relation::Children)?,
                SymbolList::Instances => related(Relation::Instances)?,
                SymbolList::Overrides => related(Relation::Overrides)?,
                SymbolList::OverriddenBy => related(Relation::OverriddenBy)?,
                SymbolList::Members => related(Relation::Members)?,
                SymbolList::Generated
                | SymbolList::GeneratedUses
                | SymbolList::CppUses
                | SymbolList::Citations => self.outside_tablegen(symbol, list)?.pop(),
            });
        }
        Ok(sections)
    }

    /// Draws the section as the server does, if the mirror has the files that it is about.
    fn outside_tablegen(self, symbol: &Symbol, list: SymbolList) -> Result<Vec<Section<'a>>> {
        let kind = if list == SymbolList::CppUses { FileKind::Cpp } else { FileKind::Generated };
        let wanted = self.scope.has_kind(kind).then_some(list);
        Section::overview(self.links, symbol, wanted.as_slice())
    }

    fn lines(self, symbol: &Symbol, list: SymbolList) -> Option<Section<'a>> {
        let is_listed = |it: &Reference| list == SymbolList::References || !it.role.is_use();
        let references: Vec<_> = self.sources.references(symbol.id).filter(is_listed).collect();
        let items = Items::Lines(FileHits::of_references(self.links, &references));
        Section::beginning(self.links, symbol, list, references.len(), references.len(), items)
    }

    fn related(
        self,
        symbol: &Symbol,
        list: SymbolList,
        relation: Relation,
    ) -> Result<Option<Section<'a>>> {
        let all = self.relatives(symbol, relation)?;
        let most = if list == SymbolList::Instances { MOST_INSTANCES } else { MOST_ITEMS };
        let shown = all.iter().take(most).map(|&it| Relative::new(self.links, it.clone()));
        let items = Items::Symbols(shown.collect::<Result<_, _>>()?);
        Ok(Section::beginning(self.links, symbol, list, most, all.len(), items))
    }

    fn values(self, argument: &Symbol) -> Result<Option<Section<'a>>> {
        let snapshot = self.links.snapshot;
        let mut all = snapshot.cross_references().passed_values(argument.id, Paging::ALL)?.items;
        all.retain(|it| {
            snapshot
                .sources()
                .find_file(&it.place.path)
                .is_some_and(|it| self.scope.has_file(it.id))
        });
        all.sort_by_key(|value| value.forwards.is_some());
        let total = all.len();
        let with_way = |value: PassedValue| {
            let through = value.through.iter().filter_map(|&id| self.symbol(id)).cloned().collect();
            (value, through)
        };
        let items = Items::Values(all.into_iter().take(MOST_INSTANCES).map(with_way).collect());
        Ok(Section::beginning(
            self.links,
            argument,
            SymbolList::Values,
            MOST_INSTANCES,
            total,
            items,
        ))
    }

    fn records_made(
        self,
        maker: &ExportedSymbol<'a>,
        records_by_line: &RecordsByLine,
    ) -> Result<Option<Section<'a>>> {
        let symbol = &maker.symbol;
        let made = records_by_line.made_by(&maker.targets, symbol);
        let links = made.iter().take(MOST_ITEMS).filter_map(|&id| self.symbol(id)).map(|record| {
            LabelledLink {
                label: records_by_line.readable(record).to_owned(),
                url: self.links.record_of(record),
            }
        });
        let items = Items::Records(links.collect());
        Ok(Section::beginning(
            self.links,
            symbol,
            SymbolList::Records,
            MOST_ITEMS,
            made.len(),
            items,
        ))
    }

    fn relatives(self, symbol: &Symbol, relation: Relation) -> Result<Vec<&'a Symbol>> {
        let ids = self.links.snapshot.cross_references().related_ids(symbol.id, relation)?;
        Ok(ids.into_iter().filter_map(|id| self.symbol(id)).collect())
    }

    fn symbol(self, id: SymbolId) -> Option<&'a Symbol> {
        self.scope.member(id).map(|member| &member.symbol)
    }
}
