//! Where symbols are mentioned.

mod link_shares;
mod passed_values;
mod relations;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::link_shares::LinkShare;
pub use self::passed_values::PassedValue;
pub use self::relations::{GeneratedFrom, Relation};
use crate::database::json_list;
use crate::error::Result;
use crate::excerpt::{Excerpt, byte_offset};
use crate::model::{ACCESSOR_OF, FileId, FileKind, Place, Role, SAME_RECORD, SymbolId};
use crate::packed::{PackedPlace, PlacesInFile, pack, pack_places, unpack_places};
use crate::paging::{Page, Paging};
use crate::snapshot::Snapshot;

/// Where the symbols of a snapshot are used, and how they bear on each other.
#[derive(Clone, Copy)]
pub struct CrossReferences<'s> {
    snapshot: &'s Snapshot,
}

/// Whose references are wanted, and optionally in which files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReferenceQuery {
    pub symbols: Vec<SymbolId>,
    pub file: Option<FileId>,
    pub file_kind: Option<FileKind>,
}

/// One mention of a symbol. These sort by place. Columns and lengths count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Occurrence {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
    /// This is zero for the definition of a computed name, which is not in the text.
    pub length: u32,
    pub role: Role,
    pub symbol: SymbolId,
}

/// An [`Occurrence`] with its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reference {
    pub place: Place,
    pub file: FileId,
    pub role: Role,
    pub symbol: SymbolId,
    pub excerpt: Excerpt,
}

/// The packed places of some symbols, as read from the database.
struct Postings {
    own: Vec<(SymbolId, Vec<u8>)>,
    /// The places of their generated names, since hand-written C++ that uses one means the record.
    generated: Vec<(SymbolId, Vec<u8>)>,
}

type ByFile<'a> = BTreeMap<FileId, Vec<(SymbolId, PlacesInFile<'a>)>>;

impl Snapshot {
    pub fn cross_references(&self) -> CrossReferences<'_> {
        CrossReferences { snapshot: self }
    }
}

impl ReferenceQuery {
    pub fn to(symbol: SymbolId) -> ReferenceQuery {
        ReferenceQuery { symbols: vec![symbol], ..ReferenceQuery::default() }
    }
}

impl CrossReferences<'_> {
    /// A query for [`crate::SymbolTable::named`], and for the name's uses that nothing declares.
    pub fn query_for_name(self, name: &str) -> Result<ReferenceQuery> {
        let query = sqlx::query("SELECT json_group_array(id) FROM symbols WHERE name = ?");
        let mut symbols = self.snapshot.database.ids(query.bind(name))?;
        let table = self.snapshot.symbol_table();
        if symbols.is_empty() {
            symbols.extend(table.named(name)?.iter().map(|symbol| symbol.id));
        } else {
            symbols.extend(table.aliased(name)?.records);
        }
        Ok(ReferenceQuery { symbols, ..ReferenceQuery::default() })
    }

    /// They come in order of place, with the definitions. A record's include the uses of its
    /// generated names and accessors in hand-written C++.
    pub fn references(self, query: &ReferenceQuery, paging: Paging) -> Result<Page<Reference>> {
        let Page { items: found, total, .. } = self.occurrence_page(query, paging)?;
        let lines: Vec<_> = found.iter().map(|it| (it.file, it.line)).collect();
        let references = self
            .snapshot
            .sources()
            .map_lines(&lines, |index, line| self.reference(&found[index], line))?;
        Ok(paging.page(references, total))
    }

    /// Adds to an occurrence its excerpt of `text`, which is its line.
    pub fn reference(self, occurrence: &Occurrence, text: &str) -> Reference {
        let Occurrence { file, line, column, length, role, symbol } = *occurrence;
        let start = byte_offset(text, column.saturating_sub(1));
        let excerpt = Excerpt::around(text, start..start + byte_offset(&text[start..], length));
        let place =
            Place { path: self.snapshot.sources().file_by_id(file).path.clone(), line, column };
        Reference { place, file, role, symbol, excerpt }
    }

    /// What the references of these symbols are known to lack, as a sentence.
    pub fn caveat(self, query: &ReferenceQuery) -> Result<Option<&'static str>> {
        let sql = "
            SELECT EXISTS (SELECT 1 FROM generated_from WHERE relation = ?2 AND symbol IN (SELECT value FROM json_each(?1)))
                OR EXISTS (SELECT 1 FROM generated_from WHERE relation = ?2 AND record IN (SELECT value FROM json_each(?1)))";
        let asked = sqlx::query(sql).bind(json_list(&query.symbols)).bind(ACCESSOR_OF);
        let (has_accessor,): (bool,) = self.snapshot.database.row(asked)?;
        Ok(has_accessor.then_some(
            "A call of an accessor is listed only where its function spells out the object's class; \
             a search for the accessor's name finds the others.",
        ))
    }

    /// All the references, without their text.
    pub fn occurrences(self, query: &ReferenceQuery) -> Result<Vec<Occurrence>> {
        Ok(self.occurrence_page(query, Paging::ALL)?.items)
    }

    fn occurrence_page(self, query: &ReferenceQuery, paging: Paging) -> Result<Page<Occurrence>> {
        let postings = self.postings(query)?;
        let end = paging.offset.saturating_add(paging.limit);
        let (mut items, mut total) = (Vec::new(), 0);
        for groups in self.by_file(&postings, query)?.values() {
            let first = total;
            total += count(groups);
            if total <= paging.offset || end <= first {
                continue;
            }
            let mut in_file = Vec::new();
            for (symbol, places) in groups {
                self.unpack_places(*symbol, places, end - first, &mut in_file)?;
            }
            in_file.sort_unstable();
            in_file.truncate(end - first);
            items.extend_from_slice(&in_file[paging.offset.saturating_sub(first)..]);
        }
        Ok(paging.page(items, total))
    }

    fn postings(self, query: &ReferenceQuery) -> Result<Postings> {
        type Row = (SymbolId, Option<Vec<u8>>, bool, FileId, u32, u32);
        let sql = "
            SELECT id, places, definitions = 0 AND kind <> 'unknown', file, line, column
            FROM symbols LEFT JOIN occurrences ON symbol = id
            WHERE id IN (SELECT value FROM json_each(?))";
        let ids = json_list(&query.symbols);
        let mut own = Vec::with_capacity(query.symbols.len());
        for (symbol, places, is_computed, file, line, column) in
            self.snapshot.database.rows::<Row>(sqlx::query(sql).bind(&ids))?
        {
            own.extend(places.map(|places| (symbol, places)));
            // Most records have a computed name and no use, so their one place is not stored twice.
            if is_computed {
                let place = PackedPlace { line, column, length: 0, role: Role::Definition };
                let places = &pack_places([place].into_iter(), Vec::new());
                own.push((symbol, pack(&vec![PlacesInFile { file, count: 1, places }])));
            }
        }
        let sql = "
            SELECT record, places FROM generated_from JOIN occurrences USING (symbol)
            WHERE record IN (SELECT value FROM json_each(?1)) AND relation IN (?2, ?3)
              AND symbol NOT IN (SELECT value FROM json_each(?1))";
        Ok(Postings {
            own,
            generated: self
                .snapshot
                .database
                .rows(sqlx::query(sql).bind(&ids).bind(SAME_RECORD).bind(ACCESSOR_OF))?,
        })
    }

    fn by_file<'a>(self, postings: &'a Postings, query: &ReferenceQuery) -> Result<ByFile<'a>> {
        let mut by_file = ByFile::new();
        let own = postings.own.iter().map(|posting| (posting, None));
        let generated = postings.generated.iter().map(|posting| (posting, Some(FileKind::Cpp)));
        for ((symbol, packed), only) in own.chain(generated) {
            for places in self.snapshot.database.unpack::<Vec<PlacesInFile<'_>>>(packed)? {
                let file = self.snapshot.sources().stored_file(places.file)?;
                if query.file.is_none_or(|wanted| wanted == file.id)
                    && [query.file_kind, only]
                        .into_iter()
                        .flatten()
                        .all(|wanted| wanted == file.kind)
                {
                    by_file.entry(file.id).or_default().push((*symbol, places));
                }
            }
        }
        Ok(by_file)
    }

    fn unpack_places(
        self,
        symbol: SymbolId,
        &PlacesInFile { file, count, places }: &PlacesInFile<'_>,
        limit: usize,
        occurrences: &mut Vec<Occurrence>,
    ) -> Result<()> {
        let mut places = unpack_places(places);
        for _ in (0..count).take(limit) {
            let PackedPlace { line, column, length, role } = places
                .next()
                .ok_or_else(|| self.snapshot.database.damaged("a place is missing"))?;
            occurrences.push(Occurrence { file, line, column, length, role, symbol });
        }
        Ok(())
    }
}

fn count(groups: &[(SymbolId, PlacesInFile<'_>)]) -> usize {
    groups.iter().map(|(_, places)| places.count as usize).sum()
}
