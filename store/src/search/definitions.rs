//! The symbols that a term names: by name, pattern, mnemonic or opcode, and within a target.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::expr::{Condition, Expr};
use super::pattern::NamePattern;
use super::query_error::Origin;
use super::scan::matching_lines;
use super::{Reason, Search, SearchError};
use crate::database::{Sql, json_list};
use crate::error::Result;
use crate::model::{FileId, SymbolId, SymbolKind};
use crate::snapshot::Target;
use crate::text_index::is_word_character;

/// The most names that one wildcard or regex stands for.
const MAX_NAMES: usize = 50_000;

/// A query for [`Search::sites`], from its `WHERE` clause. One JSON array is far cheaper than rows.
macro_rules! select_sites {
    ($condition:literal) => {
        sqlx::query(concat!(
            "SELECT json_group_array(json_array(id, kind, file, line, column, ",
            "iif(definitions > 0 AND name NOT GLOB 'anonymous_[0-9]*', length(name), 0), root_set)) ",
            "FROM symbols WHERE kind <> 'unknown' AND ",
            $condition
        ))
    };
}
pub(super) use select_sites;

/// Where a symbol is defined, with what filters ask about it.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct Site {
    pub(super) symbol: SymbolId,
    pub(super) kind: SymbolKind,
    pub(super) file: FileId,
    pub(super) line: u32,
    pub(super) column: u32,
    /// This is zero if the name is computed or anonymous, and so not in the text.
    pub(super) length: u32,
    pub(super) root_set: u32,
}

/// The target that a `target:` term confines its neighbours to.
#[derive(Clone)]
pub(super) struct TargetScope<'a> {
    pub(super) target: &'a Target,
    root_sets: FxHashSet<u32>,
}

impl TargetScope<'_> {
    pub(super) fn reaches(&self, site: &Site) -> bool {
        self.root_sets.contains(&site.root_set)
    }
}

impl<'a> Search<'a> {
    pub(super) fn target_scope(
        &self,
        name: &str,
        origin: &Origin,
    ) -> Result<TargetScope<'a>, SearchError> {
        let target =
            self.snapshot.roots().named(name).map_err(|error| origin.error(error.to_string()))?;
        let sets = sqlx::query("SELECT id FROM root_sets WHERE root = ?").bind(target.id);
        let root_sets = self.snapshot.database.rows(sets)?.into_iter().map(|(id,)| id).collect();
        Ok(TargetScope { target, root_sets })
    }

    /// The scope that these terms, which must all hold, give each other.
    pub(super) fn scope_of(&self, parts: &[&Expr]) -> Result<Option<TargetScope<'a>>, SearchError> {
        let named = parts.iter().find_map(|part| match part {
            Expr::Term(term) if let Condition::Target(name) = &term.condition => {
                Some((name, &term.origin))
            }
            _ => None,
        });
        named.map(|(name, origin)| self.target_scope(name, origin)).transpose()
    }

    /// What a word in `full` can stand for, the likeliest first: a name as it was typed, a name
    /// in another letter case, a mnemonic, an opcode number.
    pub(super) fn meanings(
        &self,
        name: &NamePattern,
        origin: &Origin,
    ) -> Result<Vec<(Reason, Vec<Site>)>, SearchError> {
        let Some(word) = name.literal() else {
            return Ok(vec![(Reason::Name, self.named(name, origin)?)]);
        };
        let mut spellings = self.snapshot.symbol_table().spellings(word)?;
        spellings.retain(|spelling| spelling != word);
        let mut meanings = vec![
            (Reason::Name, self.named(&NamePattern::Exact(word.to_owned()), origin)?),
            (Reason::Name, self.with_names(&spellings)?),
            (Reason::Mnemonic, self.with_mnemonic(&word.to_lowercase())?),
        ];
        if let Ok(opcode) = word.parse() {
            meanings.push((Reason::Opcode, self.with_opcode(opcode)?));
        }
        Ok(meanings)
    }

    pub(super) fn named(
        &self,
        name: &NamePattern,
        origin: &Origin,
    ) -> Result<Vec<Site>, SearchError> {
        Ok(match name {
            // Such a name may have a scope, or more than its record's alias: `llvm.ctpop.i32`.
            NamePattern::Exact(name) if !name.chars().all(is_word_character) => {
                self.with_qualified_name(name)?
            }
            NamePattern::Exact(name) => self.with_names(&[name])?,
            NamePattern::AnyCase(name) => {
                self.with_names(&self.snapshot.symbol_table().spellings(name)?)?
            }
            NamePattern::Regex(regex) => {
                let list = self.snapshot.symbol_table().names()?;
                let names: Vec<&str> = matching_lines(regex, &list)
                    .map(|line| &list[line])
                    .take(MAX_NAMES + 1)
                    .collect();
                if names.len() > MAX_NAMES {
                    let message =
                        format!("this is too costly: it stands for more than {MAX_NAMES} names");
                    return Err(origin.error(message).into());
                }
                self.with_names(&names)?
            }
        })
    }

    fn with_names(&self, names: &[impl serde::Serialize]) -> Result<Vec<Site>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let query = select_sites!(
            "id IN (SELECT id FROM symbols WHERE name IN (SELECT value FROM json_each(?1))
                    UNION ALL SELECT record FROM aliases
                    WHERE name IN (SELECT value FROM json_each(?1)) AND kind <> 'word')"
        );
        self.sites(query.bind(json_list(names)))
    }

    fn with_qualified_name(&self, name: &str) -> Result<Vec<Site>> {
        let mut symbols = self.snapshot.symbol_table().named(name)?;
        // The name is C++'s, so a target's record stands in for it only where no build defines it.
        if name.contains("::") && symbols.iter().any(|symbol| symbol.kind.is_generated()) {
            symbols.retain(|symbol| symbol.scope.is_some());
        }
        self.with_ids(&symbols.iter().map(|symbol| symbol.id).collect::<Vec<_>>())
    }

    pub(super) fn with_ids(&self, ids: &[SymbolId]) -> Result<Vec<Site>> {
        self.sites(select_sites!("id IN (SELECT value FROM json_each(?))").bind(json_list(ids)))
    }

    pub(super) fn with_mnemonic(&self, mnemonic: &str) -> Result<Vec<Site>> {
        self.sites(
            select_sites!("id IN (SELECT symbol FROM instructions WHERE mnemonic = ?)")
                .bind(mnemonic),
        )
    }

    pub(super) fn with_opcode(&self, opcode: u32) -> Result<Vec<Site>> {
        self.sites(
            select_sites!("id IN (SELECT symbol FROM instructions WHERE opcode = ?)").bind(opcode),
        )
    }

    pub(super) fn or_all(&self, among: Option<Vec<Site>>) -> Result<Vec<Site>> {
        among.map_or_else(|| self.sites(select_sites!("TRUE")), Ok)
    }

    pub(super) fn sites(&self, query: Sql<'_>) -> Result<Vec<Site>> {
        let (json,): (String,) = self.snapshot.database.row(query)?;
        self.snapshot.database.parse_json(&json)
    }
}
