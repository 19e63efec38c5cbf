//! How symbols bear on each other: inheritance, instances and generated code.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;

use super::CrossReferences;
use crate::database::json_list;
use crate::error::Result;
use crate::model::{Place, Symbol, SymbolId};
use crate::packed::{Descent, Hierarchy};
use crate::paging::{Page, Paging};

/// About how many times more memory the hierarchy takes than its bytes.
const HIERARCHY_EXPANSION: usize = 3;

/// A way in which one symbol leads to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// What it directly inherits from or instantiates.
    Parents,
    /// The classes or multiclasses that directly inherit from it.
    Children,
    /// Of a class, every record that derives from it at any depth. Of a multiclass, every `defm`
    /// that reaches it, also through other multiclasses.
    /// Of a `def` in a multiclass or loop, the records that it made.
    Instances,
    /// The earlier fields that this one declares again.
    Overrides,
    OverriddenBy,
    /// Its arguments, fields, variables and inner definitions.
    Members,
    /// The generated symbols that come from this record.
    Generated,
}

/// A record that a generated symbol comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct GeneratedFrom {
    pub record: String,
    pub symbol: SymbolId,
    #[serde(flatten)]
    pub place: Place,
    /// How the generated symbol bears on the record, such as `made for`.
    pub relation: String,
}

impl<'s> CrossReferences<'s> {
    pub fn related(self, id: SymbolId, relation: Relation, paging: Paging) -> Result<Page<Symbol>> {
        self.snapshot.symbol_table().page(self.related_ids(id, relation)?, paging)
    }

    /// The records that a generated symbol comes from, the most direct first.
    pub fn generated_from(self, id: SymbolId) -> Result<Vec<GeneratedFrom>> {
        let sql = "
            SELECT name, id, file, line, column, relation
            FROM generated_from JOIN symbols ON id = record WHERE symbol = ? ORDER BY position";
        let rows = self.snapshot.database.rows(sqlx::query(sql).bind(id))?.into_iter();
        rows.map(|(record, symbol, file, line, column, relation)| {
            Ok(GeneratedFrom {
                record,
                symbol,
                place: self.snapshot.sources().place(file, line, column)?,
                relation,
            })
        })
        .collect()
    }

    /// This is cheaper than [`CrossReferences::related`], since it reads no symbol.
    pub fn related_ids(self, id: SymbolId, relation: Relation) -> Result<Vec<SymbolId>> {
        let derived = |descent| Ok(self.hierarchy()?.derived(id, descent).to_vec());
        let sql = match relation {
            Relation::Children => return derived(Descent::Child),
            Relation::OverriddenBy => return derived(Descent::Override),
            Relation::Instances => {
                let records = instances(&*self.hierarchy()?, id);
                return if records.is_empty() { self.defms(id) } else { Ok(records) };
            }
            Relation::Parents => {
                "SELECT json_group_array(DISTINCT target) FROM edges WHERE kind <> 'overrides' AND
                 source IN (?1, (SELECT parent FROM symbols WHERE id = ?1 AND kind = 'def'))"
            }
            Relation::Overrides => {
                "SELECT json_group_array(target) FROM edges WHERE source = ? AND kind = 'overrides'"
            }
            Relation::Members => {
                "SELECT json_group_array(id ORDER BY file, line, column, id) FROM symbols
                 WHERE parent = ? AND kind <> 'def'"
            }
            Relation::Generated => {
                "SELECT json_group_array(symbol ORDER BY symbol) FROM generated_from WHERE record = ?"
            }
        };
        self.snapshot.database.ids(sqlx::query(sql).bind(id))
    }

    pub(crate) fn hierarchy(self) -> Result<Arc<Hierarchy>> {
        self.snapshot.cached(|| {
            let (packed,): (Vec<u8>,) =
                self.snapshot.database.row(sqlx::query("SELECT packed FROM hierarchy"))?;
            let bytes = self.snapshot.database.decompress(&packed)?;
            Ok((self.snapshot.database.unpack(&bytes)?, bytes.len() * HIERARCHY_EXPANSION))
        })
    }

    /// Those that name the multiclass come first.
    fn defms(self, multiclass: SymbolId) -> Result<Vec<SymbolId>> {
        let sql = "SELECT json_group_array(DISTINCT parent) FROM symbols
                   WHERE id IN (SELECT value FROM json_each(?)) AND parent IS NOT NULL";
        let hierarchy = &*self.hierarchy()?;
        let (mut level, mut seen, mut defms) = (vec![multiclass], FxHashSet::default(), Vec::new());
        while !level.is_empty() {
            let derived =
                |descent| level.iter().flat_map(move |&it| hierarchy.derived(it, descent)).copied();
            let found: Vec<SymbolId> =
                derived(Descent::Defm).filter(|&it| seen.insert(it)).collect();
            let mut users: Vec<SymbolId> = derived(Descent::Child).collect();
            if !found.is_empty() {
                users.extend(self.snapshot.database.ids(sqlx::query(sql).bind(json_list(&found)))?);
            }
            users.retain(|&user| seen.insert(user));
            defms.extend(found);
            level = users;
        }
        Ok(defms)
    }
}

fn instances(hierarchy: &Hierarchy, base: SymbolId) -> Vec<SymbolId> {
    let mut records = Vec::new();
    let (mut pending, mut seen) = (vec![base], FxHashSet::default());
    while let Some(symbol) = pending.pop() {
        records.extend(hierarchy.derived(symbol, Descent::Record));
        let heirs = [Descent::Child, Descent::Template].map(|it| hierarchy.derived(symbol, it));
        pending.extend(heirs.into_iter().flatten().filter(|&&heir| seen.insert(heir)));
    }
    records.sort_unstable();
    records.dedup();
    records
}
