//! `/manual/<project>/dialects/<name>`: the reference of one of MLIR's dialects, on one page.

use askama::Template;
use rustc_hash::FxHashMap;
use tdgrok_store::{DialectListing, DialectMember, DialectReference, MemberPart, Symbol, SymbolId};

use crate::addresses::{Links, member_anchor};
use crate::error::Result;
use crate::layout::Page;
use crate::{format, markdown};

#[derive(Template)]
#[template(path = "manual/dialect.html")]
struct DialectPage<'a> {
    links: Links<'a>,
    dialect: &'a DialectReference,
    records: FxHashMap<SymbolId, Symbol>,
}

pub(crate) fn render(links: Links<'_>, listing: &DialectListing) -> Result<Page> {
    let dialect = &links.snapshot.dialects().reference(listing)?;
    let ids: Vec<SymbolId> =
        dialect.members().map(|it| it.record).chain([dialect.record]).collect();
    let records = links.snapshot.symbol_table().get_all(&ids)?.into_iter().map(|it| (it.id, it));
    let page = DialectPage { links, dialect, records: records.collect() };
    Page::new(format!("The {} dialect", dialect.name), &page)
}

impl DialectPage<'_> {
    /// Each group that has members, with its id and its title.
    fn groups(&self) -> Vec<(&'static str, &'static str, &[DialectMember])> {
        let DialectReference { ops, types, attributes, .. } = self.dialect;
        let groups = [
            ("dialect-ops", "Ops", ops),
            ("dialect-types", "Types", types),
            ("dialect-attributes", "Attributes", attributes),
        ];
        groups
            .into_iter()
            .filter(|it| !it.2.is_empty())
            .map(|(id, title, all)| (id, title, &all[..]))
            .collect()
    }

    /// Each list of parts that the member has, with its title.
    fn parts(member: &DialectMember) -> Vec<(&'static str, &[MemberPart])> {
        let lists = [
            ("Operands", &member.operands),
            ("Attributes", &member.attributes),
            ("Results", &member.results),
            ("Regions", &member.regions),
            ("Successors", &member.successors),
            ("Parameters", &member.parameters),
        ];
        lists
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|(title, parts)| (title, &parts[..]))
            .collect()
    }

    fn anchor(&self, member: &DialectMember) -> String {
        self.records.get(&member.record).map(member_anchor).unwrap_or_default()
    }
}
