//! The pages of symbols other than records, and the lists of symbols that one name stands for.
//! Their lists hold what is in the mirror, and nothing else.

use tdgrok_store::{
    FileKind, Paging, PassedValue, Reference, Relation, Symbol, SymbolId, SymbolKind,
};

use super::addresses::{Choice, symbol_key};
use super::records::Makers;
use super::scope::{Member, Scope};
use super::shard::{Packer, Shard, Shelf};
use super::sources::Sources;
use super::{Export, Result, layout};
use crate::frame::Page;
use crate::links::Links;
use crate::pages::symbol::{self, Parts};
use crate::parts::Pager;
use crate::parts::hits::FileHits;
use crate::parts::lists::{Items, List, Relative, Section};

/// Every record is an instance of a dozen classes, so these lists are the first to be cut.
const MOST_INSTANCES: usize = 100;
const MOST_ITEMS: usize = 1_000;

/// Makes the sections of a page from what is in memory.
#[derive(Clone, Copy)]
pub(super) struct Lists<'a> {
    pub(super) links: Links<'a>,
    pub(super) scope: &'a Scope<'a>,
    pub(super) sources: &'a Sources<'a>,
}

pub(super) fn write(export: &Export<'_>, sources: &Sources<'_>, makers: &Makers) -> Result<()> {
    let (scope, addresses) = (&export.site.scope, export.site.addresses(layout::DETAIL));
    let lists = Lists { links: addresses.links(), scope, sources };
    let members = scope.members.iter().filter(|member| !member.is_record());
    let mut packer = Packer::new(export, Shelf::Symbol);
    packer.pack("Writing symbols", members.map(|it| (symbol_key(it), it)).collect(), |batch| {
        fill(batch, |member| lists.page(member, makers))
    })?;
    packer.finish()
}

pub(super) fn write_choices(export: &Export<'_>) -> Result<()> {
    let (scope, addresses) = (&export.site.scope, export.site.addresses(layout::DETAIL));
    let page = |choice: &Choice| {
        let symbols = match *choice {
            Choice::Named(ref name) => scope.named(name).map(|it| it.symbol.clone()).collect(),
            Choice::At { file, line, column } => {
                let mut symbols = scope.snapshot.symbols_at(file, line, column)?;
                if symbols.iter().any(|symbol| scope.member(symbol.id).is_some()) {
                    symbols.retain(|symbol| scope.member(symbol.id).is_some());
                }
                symbols
            }
        };
        let name = symbols.first().map_or("", |symbol| &symbol.name);
        symbol::render_choice(addresses.links(), name, &symbols, Paging::ALL, Pager::default())
    };
    let choices = export.site.take_choices().into_iter().map(|it| (it.key(scope.snapshot), it));
    let mut packer = Packer::new(export, Shelf::Choice);
    packer.pack("Writing lists of namesakes", choices.collect(), |batch| fill(batch, page))?;
    packer.finish()
}

fn fill<T>(batch: &[(String, T)], page: impl Fn(&T) -> Result<Page>) -> Result<Shard> {
    let mut shard = Shard::default();
    for (key, item) in batch {
        shard.add_page(key, page(item)?, &[]);
    }
    Ok(shard)
}

impl<'a> Lists<'a> {
    pub(super) fn of_record(self, record: &Symbol) -> Result<Vec<Section<'a>>> {
        let mut sections = self.outside_tablegen(record, List::Generated)?;
        sections.extend(self.lines(record, List::References));
        for list in [List::GeneratedUses, List::CppUses, List::Citations] {
            sections.extend(self.outside_tablegen(record, list)?);
        }
        Ok(sections)
    }

    fn page(self, member: &Member<'a>, makers: &Makers) -> Result<Page> {
        let Member { symbol, homes, .. } = member;
        if self.links.snapshot.file_by_id(symbol.file).kind != FileKind::TableGen {
            return symbol::render(self.links, symbol, None);
        }
        let mut sections = Vec::new();
        for &list in List::ALL.iter().filter(|list| list.applies_to(symbol.kind)) {
            let related = |relation| self.related(symbol, list, relation);
            sections.extend(match list {
                List::Definitions | List::References => self.lines(symbol, list),
                List::Values => self.values(symbol)?,
                List::Records => self.records_made(member, makers)?,
                List::Parents => related(Relation::Parents)?,
                List::Children => related(Relation::Children)?,
                List::Instances => related(Relation::Instances)?,
                List::Overrides => related(Relation::Overrides)?,
                List::OverriddenBy => related(Relation::OverriddenBy)?,
                List::Members => related(Relation::Members)?,
                List::Generated | List::GeneratedUses | List::CppUses | List::Citations => {
                    self.outside_tablegen(symbol, list)?.pop()
                }
            });
        }
        let parts = Parts {
            owner: symbol.parent.and_then(|id| self.symbol(id)).cloned(),
            targets: homes.clone(),
            sources: Vec::new(),
            namesakes: self.scope.named(&symbol.name).count(),
            sections,
            is_one_list: false,
        };
        symbol::draw(self.links, symbol, parts)
    }

    /// The server's own section, if the mirror has the files that it is about.
    fn outside_tablegen(self, symbol: &Symbol, list: List) -> Result<Vec<Section<'a>>> {
        let kind = if list == List::CppUses { FileKind::Cpp } else { FileKind::Generated };
        let wanted = self.scope.has_kind(kind).then_some(list);
        Section::overview(self.links, symbol, wanted.as_slice())
    }

    fn lines(self, symbol: &Symbol, list: List) -> Option<Section<'a>> {
        let is_listed = |it: &Reference| list == List::References || !it.role.is_use();
        let references: Vec<_> = self.sources.references(symbol.id).filter(is_listed).collect();
        let items = Items::Lines(FileHits::of_references(self.links, &references));
        Section::beginning(self.links, symbol, list, references.len(), references.len(), items)
    }

    fn related(
        self,
        symbol: &Symbol,
        list: List,
        relation: Relation,
    ) -> Result<Option<Section<'a>>> {
        let all = self.relatives(symbol, relation)?;
        let most = if list == List::Instances { MOST_INSTANCES } else { MOST_ITEMS };
        let shown = all.iter().take(most).map(|&it| Relative::new(self.links.snapshot, it.clone()));
        let items = Items::Symbols(shown.collect::<Result<_, _>>()?);
        Ok(Section::beginning(self.links, symbol, list, most, all.len(), items))
    }

    fn values(self, argument: &Symbol) -> Result<Option<Section<'a>>> {
        let snapshot = self.links.snapshot;
        let mut all = snapshot.passed_values(argument.id, Paging::ALL)?.items;
        all.retain(|it| {
            snapshot.find_file(&it.place.path).is_some_and(|it| self.scope.has_file(it.id))
        });
        all.sort_by_key(|value| value.forwards.is_some());
        let total = all.len();
        let with_way = |value: PassedValue| {
            let through = value.through.iter().filter_map(|&id| self.symbol(id)).cloned().collect();
            (value, through)
        };
        let items = Items::Values(all.into_iter().take(MOST_INSTANCES).map(with_way).collect());
        Ok(Section::beginning(self.links, argument, List::Values, MOST_INSTANCES, total, items))
    }

    fn records_made(self, maker: &Member<'a>, makers: &Makers) -> Result<Option<Section<'a>>> {
        let (symbol, Some(&home)) = (&maker.symbol, maker.homes.first()) else { return Ok(None) };
        let mut statements = vec![symbol];
        // A multiclass that only inherits has no statement of its own, but its `defm`s have.
        if symbol.kind == SymbolKind::Multiclass {
            statements.extend(self.relatives(symbol, Relation::Instances)?);
        }
        let made = makers.made_by(home, &statements);
        let names =
            made.iter().take(MOST_ITEMS).filter_map(|&id| Some(self.symbol(id)?.name.clone()));
        let items = Items::Records { names: names.collect(), target: Some(&home.name) };
        Ok(Section::beginning(self.links, symbol, List::Records, MOST_ITEMS, made.len(), items))
    }

    fn relatives(self, symbol: &Symbol, relation: Relation) -> Result<Vec<&'a Symbol>> {
        let ids = self.links.snapshot.related_ids(symbol.id, relation)?;
        Ok(ids.into_iter().filter_map(|id| self.symbol(id)).collect())
    }

    fn symbol(self, id: SymbolId) -> Option<&'a Symbol> {
        self.scope.member(id).map(|member| &member.symbol)
    }
}
