//! The symbols that a term names: by name, pattern, mnemonic or opcode, and within a target.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::pattern::NamePattern;
use super::query::{Condition, Expr, Origin};
use super::scan::matching_lines;
use super::{Reason, Search, SearchError};
use crate::database::{Sql, json_list};
use crate::error::Result;
use crate::model::{FileId, SymbolId, SymbolKind};
use crate::snapshot::{Snapshot, Target};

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
    /// Zero if the name is computed or anonymous, and so not in the text.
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
        let target = self.snapshot.target(name).map_err(|error| origin.error(error.to_string()))?;
        let sets = sqlx::query("SELECT id FROM root_sets WHERE root = ?").bind(target.id);
        let root_sets = self.snapshot.rows(sets)?.into_iter().map(|(id,)| id).collect();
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
        let mut spellings = self.snapshot.spellings(word)?;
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
            NamePattern::Exact(name) => match name.rsplit_once("::") {
                Some((scope, last)) => self.in_scope(scope, last)?,
                None => self.with_names(&[name])?,
            },
            NamePattern::AnyCase(name) => self.with_names(&self.snapshot.spellings(name)?)?,
            NamePattern::Regex(regex) => {
                let list = self.snapshot.names()?;
                let names: Vec<&str> = matching_lines(regex, list)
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
        self.sites(select_sites!("name IN (SELECT value FROM json_each(?))").bind(json_list(names)))
    }

    /// `AMDGPU::COPY` names the `COPY` in `llvm::AMDGPU`.
    fn in_scope(&self, scope: &str, name: &str) -> Result<Vec<Site>> {
        let query = select_sites!("name = ?1 AND substr('::' || scope, -length(?2)) = ?2");
        self.sites(query.bind(name).bind(format!("::{scope}")))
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
        let (json,): (String,) = self.snapshot.row(query)?;
        self.snapshot.parse_json(&json)
    }
}

impl Snapshot {
    /// The ways in which known names start with `text`, in any letter case. It walks down the
    /// index of names a character at a time, and so needs no second index that ignores case.
    pub(super) fn spellings(&self, text: &str) -> Result<Vec<String>> {
        let sql = "
            WITH RECURSIVE spellings (prefix) AS (
                SELECT ''
                UNION
                SELECT prefix || substr(value, length(prefix) + 1, 1) AS longer
                FROM spellings, json_each(json_array(lower(?1), upper(?1)))
                WHERE length(prefix) < length(?1) AND EXISTS
                    (SELECT 1 FROM symbols WHERE name >= longer AND name < longer || char(0x10ffff))
            )
            SELECT prefix FROM spellings WHERE length(prefix) = length(?1)";
        Ok(self.rows(sqlx::query(sql).bind(text))?.into_iter().map(|(prefix,)| prefix).collect())
    }
}
