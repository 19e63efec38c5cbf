//! Completions for the search box.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;

use super::Searcher;
use super::expr::Key;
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
    /// A kind of symbol, `mnemonic`, or the key that it is a value of.
    pub kind: &'static str,
    /// How often the name is used, or how many instructions have the mnemonic.
    pub score: u32,
}

impl Searcher<'_> {
    /// Names and mnemonics that start with `prefix` in any letter case. First come those in the
    /// case that was typed, then those not generated, then the most used, then the shortest.
    pub fn suggest(self, prefix: &str, limit: usize) -> Result<Vec<Suggestion>> {
        self.names(prefix, None, limit)
    }

    /// The values that start with `prefix` and can follow `key:` in a query. For a word that is no
    /// key, it works like [`Searcher::suggest`].
    pub fn suggest_for(self, key: &str, prefix: &str, limit: usize) -> Result<Vec<Suggestion>> {
        let roots = self.snapshot.roots().all().iter();
        let (kind, values): (_, Vec<(&str, usize)>) = match Key::named(key) {
            Some(Key::Isa) => return self.names(prefix, Some(SymbolKind::Class.as_str()), limit),
            Some(Key::Field) => return self.names(prefix, Some(SymbolKind::Field.as_str()), limit),
            Some(Key::Mnemonic) => return self.names(prefix, Some(MNEMONIC), limit),
            Some(Key::Opcode | Key::History) => return Ok(Vec::new()),
            Some(Key::Target) => (
                "target",
                roots
                    .map(|it| (&*it.name, it.isa.as_ref().map_or(0, |isa| isa.instructions)))
                    .collect(),
            ),
            Some(Key::Kind) => {
                let kinds = SymbolKind::ALL.iter().filter(|&&kind| kind != SymbolKind::Unknown);
                (
                    "kind",
                    kinds
                        .map(|kind| kind.as_str())
                        .chain(["record", "generated"])
                        .map(|it| (it, 1))
                        .collect(),
                )
            }
            Some(Key::Type) => (
                "type",
                ["td", "cxx", "generated", "mlir", "llvm-ir", "text"].map(|it| (it, 1)).into(),
            ),
            Some(Key::Path) => {
                let parts =
                    self.snapshot.sources().files().iter().flat_map(|file| file.path.split('/'));
                ("path", parts.map(|part| (part, 1)).collect())
            }
            Some(Key::Full | Key::Defs | Key::Refs) | None => return self.suggest(prefix, limit),
        };
        let fits = |value: &str| {
            value.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix))
        };
        let mut scores = BTreeMap::<&str, u32>::new();
        for (value, weight) in values.into_iter().filter(|(value, _)| fits(value)) {
            *scores.entry(value).or_default() += weight as u32;
        }
        let mut found: Vec<_> = scores
            .into_iter()
            .map(|(it, score)| Suggestion { phrase: it.to_owned(), kind, score })
            .collect();
        found.sort_by_key(|suggestion| Reverse(suggestion.score));
        found.truncate(limit);
        Ok(found)
    }

    fn names(self, prefix: &str, only: Option<&str>, limit: usize) -> Result<Vec<Suggestion>> {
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
                      WHERE name >= ?1 AND name < ?1 || char(0x10ffff) AND coalesce(kind = ?4, TRUE)
                      UNION ALL
                      SELECT id, aliases.name, symbols.kind, uses FROM aliases JOIN symbols ON id = record
                      WHERE aliases.name >= ?1 AND aliases.name < ?1 || char(0x10ffff) AND ?4 IS NULL
                        AND aliases.kind NOT IN ('word', 'helper') AND aliases.name <> symbols.name
                      ORDER BY 2 LIMIT ?2)
                WHERE kind NOT IN ('unknown', 'def_template') GROUP BY name
                ORDER BY name = ?1 DESC, 3 DESC, length(name) LIMIT ?3";
            let query = sqlx::query(sql).bind(spelling).bind(WEIGHED).bind(fetched).bind(only);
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

        found.retain(|(suggestion, _)| only.is_none_or(|kind| suggestion.kind == kind));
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
