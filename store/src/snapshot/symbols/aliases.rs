//! The names that IR, C++ and command lines have for records.

use serde::Serialize;
use utoipa::ToSchema;

use super::{SymbolTable, ends_with_scope};
use crate::database::json_list;
use crate::error::Result;
use crate::model::{AliasKind, SymbolId};
use crate::spellings::alias_spellings;

/// Another name of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Alias {
    #[serde(skip)]
    pub record: SymbolId,
    /// A name in C++ comes with its namespace.
    pub name: String,
    pub kind: AliasKind,
}

/// The records that a name is an alias of.
#[derive(Default)]
pub(crate) struct Aliased {
    pub(crate) records: Vec<SymbolId>,
    /// The name is only a common word for these, so it means them where it means nothing else.
    pub(crate) by_word: Vec<SymbolId>,
}

impl SymbolTable<'_> {
    /// The aliases that say most, so without the helpers. They come in order of record.
    pub fn aliases(self, records: &[SymbolId]) -> Result<Vec<Alias>> {
        let sql = "
            SELECT record, iif(scope <> '', scope || '::' || name, name), kind FROM aliases
            WHERE record IN (SELECT value FROM json_each(?)) AND kind <> 'helper' ORDER BY record, position";
        let rows = self.snapshot.database.rows(sqlx::query(sql).bind(json_list(records)))?;
        Ok(rows.into_iter().map(|(record, name, kind)| Alias { record, name, kind }).collect())
    }

    pub(crate) fn aliased(self, name: &str) -> Result<Aliased> {
        type Row = (SymbolId, Option<String>, AliasKind);
        let (scope, name) = name.rsplit_once("::").unwrap_or(("", name));
        // Scopes are stored without `llvm::`, which all of LLVM's code has open.
        let scope = scope.trim_start_matches("::").trim_start_matches("llvm::");
        let sql = "SELECT record, scope, kind FROM aliases WHERE name IN (SELECT value FROM json_each(?))";
        for names in alias_spellings(name) {
            let mut rows: Vec<Row> =
                self.snapshot.database.rows(sqlx::query(sql).bind(json_list(&names)))?;
            if !scope.is_empty() {
                let fits =
                    |(_, own, _): &Row| own.as_ref().is_some_and(|it| ends_with_scope(it, scope));
                let has_fit = rows.iter().any(fits);
                rows.retain(|row| if has_fit { fits(row) } else { row.1.is_none() });
            }
            if !rows.is_empty() {
                let mut found = Aliased::default();
                for (record, _, kind) in rows {
                    let is_word = kind == AliasKind::Word && scope.is_empty();
                    if is_word { &mut found.by_word } else { &mut found.records }.push(record);
                }
                return Ok(found);
            }
        }
        Ok(Aliased::default())
    }
}
