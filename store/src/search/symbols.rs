//! The symbols that a term names, and the filters that select them: `kind:`, `isa:` and `field:`.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use tdgrok_tablegen::Value;

use super::pattern::NamePattern;
use super::query::{self, Condition, Expr, Origin, Term};
use super::scan::matching_lines;
use super::{Reason, Search, SearchError};
use crate::database::{Sql, json_list};
use crate::error::{Error, Result};
use crate::model::{FileId, RootId, SymbolId, SymbolKind};
use crate::snapshot::{Relation, Snapshot, Target};

/// The most names that one wildcard or regex stands for.
const MAX_NAMES: usize = 50_000;

/// A query for [`Search::sites`], from its `WHERE` clause. One JSON array is far cheaper than rows.
macro_rules! select_sites {
    ($condition:literal) => {
        sqlx::query(concat!(
            "SELECT json_group_array(json_array(id, kind, file, line, column, ",
            "iif(definitions > 0, length(name), 0), root_set)) ",
            "FROM symbols WHERE kind <> 'unknown' AND ",
            $condition
        ))
    };
}

/// Where a symbol is defined, with what filters ask about it.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct Site {
    pub(super) symbol: SymbolId,
    pub(super) kind: SymbolKind,
    pub(super) file: FileId,
    pub(super) line: u32,
    pub(super) column: u32,
    /// Zero if the name is computed.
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
                let list = self.snapshot.names()?.text();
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

    /// The symbols that `expr` describes, out of `among` or else out of all.
    pub(super) fn select(
        &self,
        expr: &Expr,
        among: Option<Vec<Site>>,
        scope: Option<&TargetScope>,
    ) -> Result<Vec<Site>, SearchError> {
        match expr {
            Expr::All(parts) => self.select_all(parts.iter().collect(), among, scope),
            Expr::Any(choices) => {
                let mut sites = Vec::new();
                for choice in choices {
                    sites.extend(self.select(choice, among.clone(), scope)?);
                }
                sites.sort_by_key(|site| site.symbol);
                sites.dedup_by_key(|site| site.symbol);
                Ok(sites)
            }
            Expr::Not(inner) => {
                let mut sites = self.or_all(among)?;
                let excluded = ids(&self.select(inner, Some(sites.clone()), scope)?);
                sites.retain(|site| !excluded.contains(&site.symbol));
                Ok(sites)
            }
            Expr::Term(term) => self.select_by(term, among, scope),
        }
    }

    pub(super) fn select_all(
        &self,
        mut parts: Vec<&Expr>,
        mut among: Option<Vec<Site>>,
        outer_scope: Option<&TargetScope>,
    ) -> Result<Vec<Site>, SearchError> {
        let own_scope = self.scope_of(&parts)?;
        parts.sort_by_key(|part| selection_order(part));
        for part in parts {
            among = Some(self.select(part, among, own_scope.as_ref().or(outer_scope))?);
        }
        Ok(self.or_all(among)?)
    }

    fn select_by(
        &self,
        term: &Term,
        among: Option<Vec<Site>>,
        scope: Option<&TargetScope>,
    ) -> Result<Vec<Site>, SearchError> {
        let keep = |among, test: &dyn Fn(&Site) -> bool| {
            Ok(self.or_all(among)?.into_iter().filter(test).collect())
        };
        let file = |site: &Site| self.snapshot.file_by_id(site.file);
        let found = match &term.condition {
            Condition::Kind(kinds) if among.is_some() => {
                return keep(among, &|site| kinds.contains(&site.kind));
            }
            Condition::Path(path) => {
                return keep(among, &|site| {
                    path.matches(self.snapshot.project(), &file(site).path)
                });
            }
            Condition::Type(file_type) => {
                return keep(among, &|site| file_type.matches(file(site)));
            }
            Condition::Target(name) => {
                let scope = self.target_scope(name, &term.origin)?;
                return keep(among, &|site| scope.reaches(site));
            }
            Condition::Kind(kinds) => self.sites(
                select_sites!("kind IN (SELECT value FROM json_each(?))").bind(json_list(kinds)),
            )?,
            Condition::Text(text) => self
                .meanings(&text.name, &term.origin)?
                .into_iter()
                .flat_map(|(_, sites)| sites)
                .collect(),
            Condition::Defs(name) | Condition::Refs(name, _) => self.named(name, &term.origin)?,
            Condition::Mnemonic(mnemonic) => self.with_mnemonic(mnemonic)?,
            Condition::Opcode(opcode) => self.with_opcode(*opcode)?,
            Condition::Isa(class) => self.instances(class, &term.origin)?,
            Condition::Field { name, value } => {
                let (field, declarations) =
                    self.declarations(name, SymbolKind::Field, &term.origin)?;
                // Loading a root's records is the cost here, so as few as will do are asked.
                let mut roots = self.root_sets_of(&declarations)?.concat();
                if let Some(scope) = scope {
                    roots.retain(|&root| root == scope.target.id);
                } else if let Some(sites) = &among {
                    let sets = self.root_sets_of(sites)?;
                    roots.retain(|root| sets.iter().any(|set| set.first() == Some(root)));
                }
                self.with_field(&field, value, &roots)?
            }
        };
        let mut allowed = ids(among.as_ref().unwrap_or(&found));
        Ok(found.into_iter().filter(|site| allowed.remove(&site.symbol)).collect())
    }

    fn instances(&self, class: &str, origin: &Origin) -> Result<Vec<Site>, SearchError> {
        let mut records = Vec::new();
        for class in self.declarations(class, SymbolKind::Class, origin)?.1 {
            records.extend(self.snapshot.related_ids(class.symbol, Relation::Instances)?);
        }
        let query = select_sites!("id IN (SELECT value FROM json_each(?))");
        Ok(self.sites(query.bind(json_list(&records)))?)
    }

    /// The classes or fields of a name, which a filter needs to exist, and how they spell it:
    /// as it was typed if any does, else in another letter case.
    fn declarations(
        &self,
        name: &str,
        kind: SymbolKind,
        origin: &Origin,
    ) -> Result<(String, Vec<Site>), SearchError> {
        for spelling in [name.to_owned()].into_iter().chain(self.snapshot.spellings(name)?) {
            let sites =
                self.sites(select_sites!("name = ? AND kind = ?").bind(&spelling).bind(kind))?;
            if !sites.is_empty() {
                return Ok((spelling, sites));
            }
        }
        let query = sqlx::query("SELECT DISTINCT name FROM symbols WHERE kind = ?").bind(kind);
        let known: Vec<(String,)> = self.snapshot.rows(query)?;
        let unknown =
            Error::unknown(kind.as_str(), name, known.iter().map(|(name,)| name.as_str()));
        Err(origin.error(unknown.to_string()).into())
    }

    /// For each distinct set of roots that reach some of `sites`, those roots in order.
    fn root_sets_of(&self, sites: &[Site]) -> Result<Vec<Vec<RootId>>> {
        let sets: FxHashSet<u32> = sites.iter().map(|site| site.root_set).collect();
        let sql = "SELECT id, root FROM root_sets WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id, root";
        let rows: Vec<(u32, RootId)> =
            self.snapshot.rows(sqlx::query(sql).bind(json_list(&Vec::from_iter(sets))))?;
        let by_set = rows.chunk_by(|left, right| left.0 == right.0);
        Ok(by_set.map(|set| set.iter().map(|&(_, root)| root).collect()).collect())
    }

    fn with_field(&self, field: &str, wanted: &NamePattern, roots: &[RootId]) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        let targets = self.snapshot.targets().iter().filter(|target| roots.contains(&target.id));
        for target in targets.take_while(|_| !self.is_out_of_time()) {
            let records = self.snapshot.records(target)?;
            #[expect(clippy::mutable_key_type, reason = "a value hashes by its id alone")]
            let mut verdicts = FxHashMap::default();
            let mut is_wanted =
                |value| *verdicts.entry(value).or_insert_with(|| value_matches(value, wanted));
            let matching = records
                .iter()
                .take(target.records)
                .filter(|record| record.value(field).is_some_and(&mut is_wanted));
            let names: Vec<&str> = matching.map(|record| record.name()).collect();
            let query = select_sites!(
                "kind = 'def' AND name IN (SELECT value FROM json_each(?))
                 AND root_set IN (SELECT id FROM root_sets WHERE root = ?)"
            );
            sites.extend(self.sites(query.bind(json_list(&names)).bind(target.id))?);
        }
        Ok(sites)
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

    fn with_mnemonic(&self, mnemonic: &str) -> Result<Vec<Site>> {
        self.sites(
            select_sites!("id IN (SELECT symbol FROM instructions WHERE mnemonic = ?)")
                .bind(mnemonic),
        )
    }

    fn with_opcode(&self, opcode: u32) -> Result<Vec<Site>> {
        self.sites(
            select_sites!("id IN (SELECT symbol FROM instructions WHERE opcode = ?)").bind(opcode),
        )
    }

    fn or_all(&self, among: Option<Vec<Site>>) -> Result<Vec<Site>> {
        among.map_or_else(|| self.sites(select_sites!("TRUE")), Ok)
    }

    fn sites(&self, query: Sql<'_>) -> Result<Vec<Site>> {
        let (json,): (String,) = self.snapshot.row(query)?;
        serde_json::from_str(&json).map_err(|error| self.snapshot.damaged(error))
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

/// Terms that an index answers go first, and those that only test what is left go last.
fn selection_order(expr: &Expr) -> u8 {
    let Expr::Term(term) = expr else {
        return if matches!(expr, Expr::Not(_)) { 5 } else { 3 };
    };
    match term.condition {
        Condition::Kind(_) => 2,
        Condition::Field { .. } => 1,
        Condition::Path(_) | Condition::Type(_) | Condition::Target(_) => 4,
        _ => 0,
    }
}

fn ids(sites: &[Site]) -> FxHashSet<SymbolId> {
    sites.iter().map(|site| site.symbol).collect()
}

/// Numbers match in any base, strings without their quotes, and a list if any element does.
fn value_matches(value: Value, wanted: &NamePattern) -> bool {
    let wanted_number =
        wanted.literal().and_then(|text| match text.to_ascii_lowercase().as_str() {
            "true" => Some(1),
            "false" => Some(0),
            digits => query::number(digits),
        });
    if let Some(number) = value.as_int() {
        return wanted_number
            .map_or_else(|| wanted.matches(&number.to_string()), |wanted| wanted == number);
    }
    if let Some(text) = value.as_str() {
        return wanted.matches(text);
    }
    value
        .as_list()
        .is_some_and(|mut elements| elements.any(|element| value_matches(element, wanted)))
        || wanted.matches(&value.to_string())
}
