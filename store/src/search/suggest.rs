//! Completions for the search box.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;

use super::Searcher;
use crate::error::Result;
use crate::model::SymbolKind;

/// How many symbols of each spelling are weighed. They come in order of name.
const WEIGHED: u32 = 2000;
/// Each query gives this many times the limit, since the final order is not its own.
const SPARE: u32 = 4;
const MNEMONIC: &str = "mnemonic";

/// A way to finish a word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Suggestion {
    pub phrase: String,
    /// A kind of symbol, or `mnemonic`.
    pub kind: &'static str,
    /// How often the name is used, or how many instructions have the mnemonic.
    pub score: u32,
}

impl Searcher<'_> {
    /// Names and mnemonics that start with `prefix` in any letter case. First come those in the
    /// case that was typed, then those not generated, then the most used, then the shortest.
    pub fn suggest(self, prefix: &str, limit: usize) -> Result<Vec<Suggestion>> {
        let prefix = prefix.trim();
        if prefix.is_empty() {
            return Ok(Vec::new());
        }
        let fetched = limit.min(WEIGHED as usize) as u32 * SPARE;
        let mut found = Vec::new();
        for spelling in self.snapshot.symbol_table().spellings(prefix)? {
            let sql = "
                SELECT name, kind, sum(uses) + count(*), min(id)
                FROM (SELECT id, name, kind, uses FROM symbols
                      WHERE name >= ?1 AND name < ?1 || char(0x10ffff) ORDER BY name LIMIT ?2)
                WHERE kind NOT IN ('unknown', 'def_template') GROUP BY name
                ORDER BY name = ?1 DESC, 3 DESC, length(name) LIMIT ?3";
            let query = sqlx::query(sql).bind(spelling).bind(WEIGHED).bind(fetched);
            for (phrase, kind, score) in
                self.snapshot.database.rows::<(String, SymbolKind, u32)>(query)?
            {
                found
                    .push((Suggestion { phrase, kind: kind.as_str(), score }, kind.is_generated()));
            }
        }
        let sql = "
            SELECT mnemonic, count(*) FROM instructions
            WHERE mnemonic >= ?1 AND mnemonic < ?1 || char(0x10ffff) GROUP BY mnemonic LIMIT ?2";
        for (phrase, score) in self
            .snapshot
            .database
            .rows(sqlx::query(sql).bind(prefix.to_lowercase()).bind(fetched))?
        {
            found.push((Suggestion { phrase, kind: MNEMONIC, score }, false));
        }

        found.sort_by_cached_key(|(Suggestion { phrase, score, .. }, is_generated)| {
            let (is_longer, has_other_case) =
                (phrase.len() > prefix.len(), !phrase.starts_with(prefix));
            (
                is_longer,
                has_other_case,
                *is_generated,
                Reverse(*score),
                phrase.len(),
                phrase.clone(),
            )
        });
        let mut seen = FxHashSet::default();
        let suggestions = found.into_iter().map(|(suggestion, _)| suggestion);
        Ok(suggestions.filter(|it| seen.insert(it.phrase.clone())).take(limit).collect())
    }
}
