//! MLIR's dialects.

use once_cell::sync::OnceCell;
use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::dialect_reference::DialectReference;
use crate::error::{Error, Result};
use crate::model::SymbolId;
use crate::snapshot::Snapshot;

/// The MLIR dialects that a snapshot's own files define or add to.
#[derive(Clone, Copy)]
pub struct Dialects<'s> {
    snapshot: &'s Snapshot,
}

/// A dialect at a glance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct DialectListing {
    /// Unique in the project: of two dialects `toy`, the second is `toy.2`.
    pub name: String,
    /// The symbol of its record.
    pub record: SymbolId,
    pub summary: String,
    pub ops: u32,
}

#[derive(Default)]
pub(super) struct DialectTable(OnceCell<Listings>);

#[derive(Default)]
struct Listings {
    all: Vec<DialectListing>,
    /// This leads from the record of a dialect or of a member to a position in `all`.
    by_record: FxHashMap<SymbolId, usize>,
}

impl Snapshot {
    pub fn dialects(&self) -> Dialects<'_> {
        Dialects { snapshot: self }
    }
}

impl<'s> Dialects<'s> {
    /// They come in order of name.
    pub fn all(self) -> Result<&'s [DialectListing]> {
        Ok(&self.listings()?.all)
    }

    /// Finds a dialect in any letter case. One in the case that was given wins.
    pub fn named(self, name: &str) -> Result<&'s DialectListing> {
        let all = self.all()?;
        let fitting = all.iter().filter(|it| it.name.eq_ignore_ascii_case(name.trim()));
        let found = fitting.min_by_key(|it| it.name != name);
        found.ok_or_else(|| Error::unknown("dialect", name, all.iter().map(|it| &*it.name)))
    }

    /// The dialect that a record is, or that has it as an op, a type or an attribute.
    pub fn of_record(self, record: SymbolId) -> Result<Option<&'s DialectListing>> {
        let listings = self.listings()?;
        Ok(listings.by_record.get(&record).map(|&position| &listings.all[position]))
    }

    pub fn reference(self, dialect: &DialectListing) -> Result<DialectReference> {
        let database = &self.snapshot.database;
        let query = sqlx::query("SELECT packed FROM dialects WHERE page = ?").bind(&dialect.name);
        let (packed,): (Vec<u8>,) = database.row(query)?;
        database.unpack(&database.decompress(&packed)?)
    }

    fn listings(self) -> Result<&'s Listings> {
        let database = &self.snapshot.database;
        self.snapshot.dialects.0.get_or_try_init(|| {
            let sql = "SELECT page, record, summary, ops, members FROM dialects ORDER BY page COLLATE NOCASE";
            let mut listings = Listings::default();
            for (name, record, summary, ops, members) in
                database.rows::<(String, SymbolId, String, u32, String)>(sqlx::query(sql))?
            {
                let records = database.parse_json::<Vec<SymbolId>>(&members)?.into_iter().chain([record]);
                listings.by_record.extend(records.map(|record| (record, listings.all.len())));
                listings.all.push(DialectListing { name, record, summary, ops });
            }
            Ok(listings)
        })
    }
}
