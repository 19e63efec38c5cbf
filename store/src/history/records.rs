//! The commits that made, changed or removed a record.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

use super::log::{Commit, History, RootFailure};
use super::stored::{Effect, record_key};
use crate::error::{Error, Result};
use crate::root_names::roots_named;
use crate::snapshot::{BitChange, Cause, Change, RecordView, identity};

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RecordHistory {
    pub record: String,
    /// They are newest first, with one for each field that a commit changed.
    pub changes: Vec<RecordChange>,
    /// The commits at which its root does not evaluate. What they did shows at the next that does.
    pub failures: Vec<RootFailure>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RecordChange {
    /// The whole hash.
    pub commit: String,
    pub author: String,
    /// In RFC 3339.
    pub date: String,
    pub subject: String,
    /// What became of the field or, if there is none, of the record.
    pub change: Change,
    /// It is `(superclass)` for one that was gained or lost.
    pub field: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
    /// For `Inst` and other wide `bits`, the ranges that changed.
    pub bits: Vec<BitChange>,
    /// The edited line behind it, as that commit has it.
    pub cause: Option<Cause>,
    /// If the commits just before do not evaluate, this is the last that does.
    pub since: Option<String>,
}

#[derive(sqlx::FromRow)]
struct Row {
    commit_hash: String,
    root: String,
    target: Option<String>,
    file: String,
    effect: Vec<u8>,
}

/// Tells a record from its namesakes in other roots.
#[derive(Default)]
struct Home {
    target: Option<String>,
    roots: BTreeSet<String>,
    /// Outside a target, many roots include a record's file, and which of them do changes.
    files: BTreeSet<String>,
}

impl History<'_> {
    /// The record may be a removed one. An empty `field` stands for all.
    pub fn of_record(
        &self,
        name: &str,
        field: &str,
        target: Option<&str>,
    ) -> Result<RecordHistory> {
        let (name, field) = (name.trim(), field.trim());
        let (present, mut history) = match self.snapshot.evaluations().record(name, target) {
            Ok(record) => {
                let history = self.of_present_record(&record)?;
                (Some(record), history)
            }
            Err(unknown @ Error::UnknownName { .. }) => {
                let rows = self.rows(name)?;
                let home = home_of_removed(&rows, target).ok_or(unknown)?;
                (None, self.of_rows(name, &rows, home)?)
            }
            Err(error) => return Err(error),
        };
        if !field.is_empty() {
            keep_field(&mut history.changes, field, present.as_ref())?;
        }
        Ok(history)
    }

    /// All the changes of a record that the snapshot has.
    pub fn of_present_record(&self, record: &RecordView) -> Result<RecordHistory> {
        let (kept_name, home) = self.home_of(record)?;
        self.of_rows(&record.name, &self.rows(&kept_name)?, home)
    }

    fn of_rows(
        &self,
        name: &str,
        rows: &BTreeMap<usize, Vec<Row>>,
        mut home: Home,
    ) -> Result<RecordHistory> {
        let mut changes = Vec::new();
        for (number, rows) in rows {
            let effects = rows.iter().map(|it| Ok((it, self.unpack(&it.effect)?)));
            let effect = home.choose(effects.collect::<Result<_>>()?);
            changes
                .extend(effect.into_iter().flat_map(|it| entries(&self.log.commits[*number], it)));
        }
        // A file that says which roots there are fails for all of them.
        let is_own = |it: &&RootFailure| {
            !it.root.ends_with(".td") || home.has_root(&it.root, it.target.as_ref())
        };
        let failures = self.commits().iter().filter_map(|it| it.failures.iter().find(is_own));
        Ok(RecordHistory {
            record: name.to_owned(),
            changes,
            failures: failures.cloned().collect(),
            notes: self.notes(),
        })
    }

    /// Gives the name under which its changes are kept, too.
    fn home_of(&self, record: &RecordView) -> Result<(String, Home)> {
        let root = self.snapshot.roots().named(&record.target)?;
        let names = |path: &str| {
            let earlier = self.trail(path).into_iter().map(|it| it.1);
            BTreeSet::from_iter(earlier.chain([path])).into_iter().map(str::to_owned).collect()
        };
        let file = record.origin.last().filter(|_| root.target_record.is_none());
        let home = Home {
            target: root.target_record.clone(),
            roots: names(&root.path),
            files: file.map(|it| names(&it.place.path)).unwrap_or_default(),
        };
        let records = self.snapshot.evaluations().records(root)?;
        Ok((records.get(&record.name).map(identity).unwrap_or_default(), home))
    }

    /// They are by the number of their commit.
    fn rows(&self, name: &str) -> Result<BTreeMap<usize, Vec<Row>>> {
        let mut by_commit = BTreeMap::<usize, Vec<Row>>::new();
        if self.snapshot.has_history() {
            let query = "SELECT commit_hash, root, target, file, effects.effect
                FROM changes JOIN effects ON id = changes.effect WHERE record = ? ORDER BY root";
            for row in self.log.database.rows::<Row>(sqlx::query(query).bind(record_key(name)))? {
                by_commit.entry(self.log.number(&row.commit_hash)?).or_default().push(row);
            }
        }
        Ok(by_commit)
    }
}

impl Home {
    fn has_root(&self, root: &str, target: Option<&String>) -> bool {
        self.roots.contains(root) || target.is_some() && target == self.target.as_ref()
    }

    /// The one of a commit's effects that is about this record. A record that one root lost and
    /// another gained has only moved, and its earlier commits are those of where it was.
    fn choose(&mut self, mut effects: Vec<(&Row, Effect)>) -> Option<Effect> {
        let own = effects.iter().position(|it| self.has_root(&it.0.root, it.0.target.as_ref()));
        let own = own.or_else(|| effects.iter().position(|it| self.files.contains(&it.0.file)))?;
        let (_, effect) = effects.swap_remove(own);
        let left =
            effects.iter().find(|it| it.1.change == Change::Removed && it.0.target.is_none());
        let left = left.filter(|_| effect.change == Change::Added && self.target.is_none());
        self.files.extend(left.map(|it| it.0.file.clone()));
        left.is_none().then_some(effect)
    }
}

/// The making and the removal of the record stay too. A removed record may have had any field.
fn keep_field(
    changes: &mut Vec<RecordChange>,
    field: &str,
    present: Option<&RecordView>,
) -> Result<()> {
    let fields = present.iter().flat_map(|it| &it.fields).map(|it| it.name.as_str());
    let known = Vec::from_iter(fields.chain(changes.iter().filter_map(|it| it.field.as_deref())));
    let exact = known.iter().find(|&&it| it == field);
    let field = match exact.or_else(|| known.iter().find(|it| it.eq_ignore_ascii_case(field))) {
        None if present.is_some() => return Err(Error::unknown("field", field, known.into_iter())),
        found => found.map_or(field, |it| it).to_owned(),
    };
    changes.retain(|it| it.field.as_ref().is_none_or(|it| *it == field));
    Ok(())
}

/// It is where the record was last seen.
fn home_of_removed(rows: &BTreeMap<usize, Vec<Row>>, target: Option<&str>) -> Option<Home> {
    let all = Vec::from_iter(rows.values().flatten());
    let last = match target {
        Some(name) => {
            *roots_named(name, &all, |it| (&it.root, it.target.as_deref())).concat().first()?
        }
        None => all.first()?,
    };
    let files = last.target.is_none().then(|| last.file.clone()).into_iter().collect();
    Some(Home { target: last.target.clone(), roots: [last.root.clone()].into(), files })
}

fn entries(commit: &Commit, effect: Effect) -> Vec<RecordChange> {
    let Effect { change, fields, classes, cause, since } = effect;
    let whole = RecordChange {
        commit: commit.hash.clone(),
        author: commit.author.clone(),
        date: commit.date.clone(),
        subject: commit.subject().to_owned(),
        change,
        field: None,
        old: None,
        new: None,
        bits: Vec::new(),
        cause,
        since,
    };
    let of_fields = fields.into_iter().map(|it| RecordChange {
        change: it.change,
        field: Some(it.name),
        old: it.old,
        new: it.new,
        bits: it.bits,
        ..whole.clone()
    });
    let of_classes = classes.into_iter().map(|it| RecordChange {
        change: it.change,
        field: Some("(superclass)".to_owned()),
        old: (it.change == Change::Removed).then(|| it.name.clone()),
        new: (it.change == Change::Added).then_some(it.name),
        ..whole.clone()
    });
    of_fields.chain(of_classes).chain((change != Change::Changed).then(|| whole.clone())).collect()
}
