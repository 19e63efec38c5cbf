//! Finding symbols: by id, name, place and file.

mod aliases;
mod declaration;
mod names;

use rustc_hash::FxHashMap;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

pub use self::aliases::Alias;
use self::aliases::Aliased;
pub use self::declaration::Declaration;
use crate::database::{Sql, json_list};
use crate::error::{Error, Result};
use crate::excerpt::byte_offset;
use crate::model::{FileId, Symbol, SymbolId, SymbolKey, SymbolKind};
use crate::paging::{Page, Paging};
use crate::snapshot::{LinkTarget, Snapshot, Target};

/// A query for [`SymbolTable::symbols_where`], from the SQL that follows `FROM symbols`.
macro_rules! select_symbols {
    ($rest:literal) => {
        sqlx::query(concat!(
            "SELECT id, name, kind, scope, parent, file, line, column, end_line, root_set, ",
            "ordinal, uses, definitions, family, demangled FROM symbols ",
            $rest
        ))
    };
}

/// The symbols of a snapshot: its declarations, records and generated names.
#[derive(Clone, Copy)]
pub struct SymbolTable<'s> {
    snapshot: &'s Snapshot,
}

impl Snapshot {
    pub fn symbol_table(&self) -> SymbolTable<'_> {
        SymbolTable { snapshot: self }
    }
}

impl SymbolTable<'_> {
    pub fn get(self, id: SymbolId) -> Result<Symbol> {
        let found = self.symbols_where(select_symbols!("WHERE id = ?").bind(id))?.pop();
        found.ok_or_else(|| Error::unknown("symbol", &id.to_string(), std::iter::empty()))
    }

    /// The symbols come in the order of `ids`. An id that names no symbol is passed over.
    pub fn get_all(self, ids: &[SymbolId]) -> Result<Vec<Symbol>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let query = select_symbols!("WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id");
        let found = self.symbols_where(query.bind(json_list(ids)))?;
        if ids.is_sorted_by(|left, right| left < right) {
            return Ok(found);
        }
        let found: FxHashMap<_, _> = found.into_iter().map(|symbol| (symbol.id, symbol)).collect();
        Ok(ids.iter().filter_map(|id| found.get(id).cloned()).collect())
    }

    /// They come in order of place, so generated symbols are last. The name may follow the end of
    /// its scope, or a record's target: `Class::field`, `AMDGPU::COPY`. An [`Alias`] gives its record.
    pub fn named(self, name: &str) -> Result<Vec<Symbol>> {
        let mut symbols = self.with_own_name(name.trim_start_matches("::"))?;
        let Aliased { records, by_word } = self.aliased(name)?;
        let is_unknown = symbols.is_empty() && records.is_empty();
        symbols.extend(self.get_all(if is_unknown { &by_word } else { &records })?);
        symbols.sort_by_key(|it| (it.file, it.definition.line, it.definition.column, it.id));
        symbols.dedup_by_key(|it| it.id);
        Ok(symbols)
    }

    fn with_own_name(self, name: &str) -> Result<Vec<Symbol>> {
        let named = |name: &str| {
            let query = select_symbols!(
                "WHERE name = ? AND kind <> 'unknown' ORDER BY file, line, column, id"
            );
            self.symbols_where(query.bind(name))
        };
        let symbols = named(name)?;
        let Some((scope, name)) = name.rsplit_once("::").filter(|_| symbols.is_empty()) else {
            return Ok(symbols);
        };
        let target = self
            .snapshot
            .roots()
            .named(scope.trim_start_matches("llvm::"))
            .ok()
            .map(|target| target.id);
        let is_in_scope = |symbol: &Symbol| match &symbol.scope {
            Some(own) => ends_with_scope(own, scope),
            None => {
                symbol.kind == SymbolKind::Def
                    && self.snapshot.roots().of(symbol).iter().any(|root| Some(root.id) == target)
            }
        };
        Ok(named(name)?.into_iter().filter(is_in_scope).collect())
    }

    /// Every symbol that these files define, in order of id.
    pub fn in_files(self, files: &[FileId]) -> Result<Vec<SymbolId>> {
        let sql = "SELECT json_group_array(id ORDER BY id) FROM symbols
                   WHERE file IN (SELECT value FROM json_each(?)) AND kind <> 'unknown'";
        self.snapshot.database.ids(sqlx::query(sql).bind(json_list(files)))
    }

    pub fn by_key(self, key: &SymbolKey) -> Result<Vec<Symbol>> {
        let file = match key.path.as_deref().map(|path| self.snapshot.sources().find_file(path)) {
            Some(None) => return Ok(Vec::new()),
            file => file.flatten().map(|file| file.id),
        };
        let query = select_symbols!(
            "WHERE name = ?1 AND (?2 IS NULL OR coalesce(scope, '') = ?2)
             AND (?3 IS NULL OR file = ?3) AND (?4 IS NULL OR ordinal = ?4)
             ORDER BY file, line, column, id"
        );
        self.symbols_where(query.bind(&key.name).bind(&key.scope).bind(file).bind(key.ordinal))
    }

    /// What the identifier that covers this column declares or refers to.
    pub fn at(self, file: FileId, line: u32, column: u32) -> Result<Vec<Symbol>> {
        let line = self.snapshot.sources().linked_lines(file, line..line.saturating_add(1))?.pop();
        let link = line.zip(column.checked_sub(1)).and_then(|(line, before)| {
            let offset = byte_offset(&line.text, before);
            line.links.into_iter().find(|link| link.range.contains(&offset))
        });
        match link.map(|link| link.target) {
            Some(LinkTarget::Symbols { symbols, .. }) => self.get_all(&symbols),
            _ => Ok(Vec::new()),
        }
    }

    /// What a file defines by name, in order, without arguments, fields and local variables.
    pub fn outline(self, file: FileId, paging: Paging) -> Result<Page<Symbol>> {
        let sql = "
            SELECT json_group_array(id ORDER BY line, column, id) FROM symbols
            WHERE file = ? AND definitions > 0 AND name NOT GLOB 'anonymous_[0-9]*'
              AND kind NOT IN ('template_argument', 'field')
              AND (kind <> 'variable' OR parent IS NULL)";
        self.page(self.snapshot.database.ids(sqlx::query(sql).bind(file))?, paging)
    }

    /// The classes, multiclasses and template arguments in a target's own files, those in and
    /// below its folder, that nothing in the project refers to.
    pub fn unreferenced(self, target: &Target, paging: Paging) -> Result<Page<Symbol>> {
        let own = target
            .files()
            .iter()
            .filter(|&&id| target.holds(&self.snapshot.sources().file_by_id(id).path));
        let sql = "
            SELECT json_group_array(id ORDER BY file, line, column) FROM symbols
            WHERE file IN (SELECT value FROM json_each(?)) AND definitions > 0 AND uses = 0
              AND kind IN ('class', 'multiclass', 'template_argument')";
        let ids = self
            .snapshot
            .database
            .ids(sqlx::query(sql).bind(json_list(&own.collect::<Vec<_>>())))?;
        self.page(ids, paging)
    }

    fn symbols_where(self, query: Sql<'_>) -> Result<Vec<Symbol>> {
        let rows = self.snapshot.database.fetch(query)?;
        rows.iter()
            .map(|row| self.read_symbol(row).map_err(|error| self.snapshot.database.damaged(error)))
            .collect()
    }

    pub(super) fn page(self, ids: Vec<SymbolId>, paging: Paging) -> Result<Page<Symbol>> {
        let page = paging.of(ids);
        Ok(paging.page(self.get_all(&page.items)?, page.total))
    }

    /// The table is `STRICT`, so the types of its columns need no second check.
    fn read_symbol(self, row: &SqliteRow) -> sqlx::Result<Symbol> {
        let file = row.try_get_unchecked(5)?;
        let definition = self.snapshot.sources().place(
            file,
            row.try_get_unchecked(6)?,
            row.try_get_unchecked(7)?,
        );
        Ok(Symbol {
            id: row.try_get_unchecked(0)?,
            name: row.try_get_unchecked(1)?,
            kind: row.try_get_unchecked(2)?,
            scope: row.try_get_unchecked(3)?,
            parent: row.try_get_unchecked(4)?,
            file,
            definition: definition.map_err(|_| sqlx::Error::RowNotFound)?,
            end_line: row.try_get_unchecked(8)?,
            root_set: row.try_get_unchecked(9)?,
            ordinal: row.try_get_unchecked(10)?,
            references: row.try_get_unchecked(11)?,
            definitions: row.try_get_unchecked(12)?,
            family: row.try_get_unchecked(13)?,
            demangled: row.try_get_unchecked(14)?,
        })
    }
}

/// Whether `inner` is the last parts of `scope`.
fn ends_with_scope(scope: &str, inner: &str) -> bool {
    scope.strip_suffix(inner).is_some_and(|outer| outer.is_empty() || outer.ends_with("::"))
}
