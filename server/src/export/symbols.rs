//! The pages of symbols other than records, and the lists of symbols that one name stands for.

use super::packer::Packer;
use super::paths;
use super::records_by_line::RecordsByLine;
use super::scope::ExportedSymbol;
use super::sections::SectionBuilder;
use super::shard::{PageKind, Shard};
use super::site_map::{NamesakeList, symbol_key};
use super::sources::Sources;
use super::writer::MirrorWriter;
use crate::error::Result;
use crate::layout::Page;
use crate::pages::symbol::{self, SymbolContent};

pub(super) fn write(
    writer: &MirrorWriter<'_>,
    sources: &Sources<'_>,
    records_by_line: &RecordsByLine,
) -> Result<()> {
    let (scope, addresses) = (&writer.site.scope, writer.site.addresses(paths::DETAIL));
    let sections = SectionBuilder { links: addresses.links(), scope, sources };
    let members = scope.members.iter().filter(|member| !member.is_record());
    let mut packer = Packer::new(writer, PageKind::Symbol);
    packer.pack("Writing symbols", members.map(|it| (symbol_key(it), it)).collect(), |batch| {
        fill(batch, |member| page(sections, member, records_by_line))
    })?;
    packer.finish()
}

pub(super) fn write_choices(writer: &MirrorWriter<'_>) -> Result<()> {
    let (scope, addresses) = (&writer.site.scope, writer.site.addresses(paths::DETAIL));
    let page = |choice: &NamesakeList| {
        let symbols = match *choice {
            NamesakeList::Named(ref name) => {
                scope.named(name).map(|it| it.symbol.clone()).collect()
            }
            NamesakeList::At { file, line, column } => {
                let mut symbols = scope.snapshot.symbol_table().at(file, line, column)?;
                if symbols.iter().any(|symbol| scope.member(symbol.id).is_some()) {
                    symbols.retain(|symbol| scope.member(symbol.id).is_some());
                }
                symbols
            }
        };
        let name = symbols.first().map_or("", |symbol| &symbol.name);
        symbol::render_choice(addresses.links(), name, &symbols)
    };
    let choices = writer.site.take_choices().into_iter().map(|it| (it.key(scope.snapshot), it));
    let mut packer = Packer::new(writer, PageKind::Choice);
    packer.pack("Writing lists of namesakes", choices.collect(), |batch| fill(batch, page))?;
    packer.finish()
}

fn page<'a>(
    sections: SectionBuilder<'a>,
    member: &ExportedSymbol<'a>,
    records_by_line: &RecordsByLine,
) -> Result<Page> {
    let SectionBuilder { links, scope, .. } = sections;
    let ExportedSymbol { symbol, targets, .. } = member;
    if symbol.kind.is_generated() {
        return symbol::render(links, symbol, None);
    }
    let content = SymbolContent {
        owner: symbol.parent.and_then(|id| scope.member(id)).map(|owner| owner.symbol.clone()),
        targets: targets.clone(),
        sources: Vec::new(),
        namesakes: scope.named(&symbol.name).count(),
        sections: sections.of_symbol(member, records_by_line)?,
        is_one_list: false,
    };
    symbol::draw(links, symbol, content)
}

fn fill<T>(batch: &[(String, T)], page: impl Fn(&T) -> Result<Page>) -> Result<Shard> {
    let mut shard = Shard::default();
    for (key, item) in batch {
        shard.add_page(key, page(item)?, &[]);
    }
    Ok(shard)
}
