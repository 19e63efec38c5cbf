//! Completions for the search box.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;
use crate::model::SymbolKind;
use crate::snapshot::Snapshot;

/// How many symbols of each spelling are weighed. They come in order of name.
const WEIGHED: u32 = 2000;
const MNEMONIC: &str = "mnemonic";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Suggestion {
    pub phrase: String,
    /// A kind of symbol, or `mnemonic`.
    pub kind: &'static str,
    /// How often the name is used, or how many instructions have the mnemonic.
    pub score: u32,
}

impl Snapshot {
    /// Names and mnemonics that start with `prefix` in any letter case. First come those in the
    /// case that was typed, then those not generated, then the most used, then the shortest.
    pub fn suggest(&self, prefix: &str, limit: usize) -> Result<Vec<Suggestion>> {
        let prefix = prefix.trim();
        if prefix.is_empty() {
            return Ok(Vec::new());
        }
        let mut found = Vec::new();
        for spelling in self.spellings(prefix)? {
            let sql = "
                SELECT name, kind, sum(uses) + count(*), min(id)
                FROM (SELECT id, name, kind, uses FROM symbols
                      WHERE name >= ?1 AND name < ?1 || char(0x10ffff) ORDER BY name LIMIT ?2)
                WHERE kind NOT IN ('unknown', 'def_template') GROUP BY name
                ORDER BY name = ?1 DESC, 3 DESC, length(name) LIMIT ?3";
            let query = sqlx::query(sql)
                .bind(spelling)
                .bind(WEIGHED)
                .bind(limit.min(WEIGHED as usize) as u32 * 4);
            let rows = self.rows::<(String, SymbolKind, u32)>(query)?.into_iter();
            found.extend(rows.map(|(phrase, kind, score)| {
                (kind >= SymbolKind::Enumerator, phrase, kind.as_str(), score)
            }));
        }
        let sql = "
            SELECT mnemonic, count(*) FROM instructions
            WHERE mnemonic >= ?1 AND mnemonic < ?1 || char(0x10ffff) GROUP BY mnemonic LIMIT ?2";
        let mnemonics = self.rows(
            sqlx::query(sql)
                .bind(prefix.to_lowercase())
                .bind(limit.min(WEIGHED as usize) as u32 * 4),
        )?;
        found.extend(mnemonics.into_iter().map(|(phrase, score)| (false, phrase, MNEMONIC, score)));

        found.sort_by_cached_key(|(is_generated, phrase, _, score)| {
            let is_whole = phrase.len() == prefix.len();
            (
                !is_whole,
                !phrase.starts_with(prefix),
                *is_generated,
                Reverse(*score),
                phrase.len(),
                phrase.clone(),
            )
        });
        let mut seen = FxHashSet::default();
        found.retain(|(_, phrase, ..)| seen.insert(phrase.clone()));
        Ok(found
            .into_iter()
            .take(limit)
            .map(|(_, phrase, kind, score)| Suggestion { phrase, kind, score })
            .collect())
    }
}
