//! Queries that select symbols. Beside `kind:`, `isa:` or `field:`, every term describes the same
//! symbol, and so narrows what the terms before it left.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::Value;

use super::definitions::{Site, TargetScope, select_sites};
use super::expr::{self, Condition, Expr, Term};
use super::pattern::{NamePattern, TextPattern};
use super::query_error::Origin;
use super::{Search, SearchError};
use crate::database::json_list;
use crate::error::{Error, Result};
use crate::model::{FileId, RootId, SymbolId, SymbolKind};
use crate::snapshot::Relation;

impl Search<'_> {
    /// The symbols that `expr` describes, out of `among` or else out of all.
    fn select(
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
        let file = |site: &Site| self.snapshot.sources().file_by_id(site.file);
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
            Condition::History(text) => {
                let files = self.files_of_commits(text, &term.origin)?;
                return keep(among, &|site| files.contains(&site.file));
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

    pub(super) fn files_of_commits(
        &self,
        text: &TextPattern,
        origin: &Origin,
    ) -> Result<FxHashSet<FileId>, SearchError> {
        if !self.snapshot.has_history() {
            let message =
                "`hist:` searches commits, and the project has none; write `hist\\:` for the text";
            return Err(origin.error(message).into());
        }
        let history = self.snapshot.history()?;
        let paths = history.files_of_messages(|message| text.regex.is_match(message)).into_iter();
        Ok(paths.filter_map(|path| Some(self.snapshot.sources().find_file(path)?.id)).collect())
    }

    fn instances(&self, class: &str, origin: &Origin) -> Result<Vec<Site>, SearchError> {
        let mut records = Vec::new();
        for class in self.declarations(class, SymbolKind::Class, origin)?.1 {
            records.extend(
                self.snapshot.cross_references().related_ids(class.symbol, Relation::Instances)?,
            );
        }
        Ok(self.with_ids(&records)?)
    }

    /// The classes or fields of a name, which a filter needs to exist, and how they spell it:
    /// as it was typed if any does, else in another letter case.
    fn declarations(
        &self,
        name: &str,
        kind: SymbolKind,
        origin: &Origin,
    ) -> Result<(String, Vec<Site>), SearchError> {
        for spelling in
            [name.to_owned()].into_iter().chain(self.snapshot.symbol_table().spellings(name)?)
        {
            let sites =
                self.sites(select_sites!("name = ? AND kind = ?").bind(&spelling).bind(kind))?;
            if !sites.is_empty() {
                return Ok((spelling, sites));
            }
        }
        let query = sqlx::query("SELECT DISTINCT name FROM symbols WHERE kind = ?").bind(kind);
        let known: Vec<(String,)> = self.snapshot.database.rows(query)?;
        let unknown =
            Error::unknown(kind.as_str(), name, known.iter().map(|(name,)| name.as_str()));
        Err(origin.error(unknown.to_string()).into())
    }

    /// For each distinct set of roots that reach some of `sites`, those roots in order.
    fn root_sets_of(&self, sites: &[Site]) -> Result<Vec<Vec<RootId>>> {
        let sets: FxHashSet<u32> = sites.iter().map(|site| site.root_set).collect();
        let sql = "SELECT id, root FROM root_sets WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id, root";
        let rows: Vec<(u32, RootId)> =
            self.snapshot.database.rows(sqlx::query(sql).bind(json_list(&Vec::from_iter(sets))))?;
        let by_set = rows.chunk_by(|left, right| left.0 == right.0);
        Ok(by_set.map(|set| set.iter().map(|&(_, root)| root).collect()).collect())
    }

    fn with_field(&self, field: &str, wanted: &NamePattern, roots: &[RootId]) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        let targets =
            self.snapshot.roots().all().iter().filter(|target| roots.contains(&target.id));
        for target in targets.take_while(|_| !self.is_out_of_time()) {
            let records = self.snapshot.evaluations().records(target)?;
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
}

/// Terms that an index answers go first, and those that only test what is left go last.
fn selection_order(expr: &Expr) -> u8 {
    let Expr::Term(term) = expr else {
        return if matches!(expr, Expr::Not(_)) { 5 } else { 3 };
    };
    match term.condition {
        Condition::Kind(_) => 2,
        Condition::Field { .. } => 1,
        Condition::Path(_) | Condition::Type(_) | Condition::Target(_) | Condition::History(_) => 4,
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
            digits => expr::number(digits),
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
