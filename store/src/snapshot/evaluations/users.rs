//! Which records mention a record, and which ones a statement made.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tdgrok_tablegen::{Record, Span, Usage};
use utoipa::ToSchema;

use super::{Evaluations, find_record};
use crate::error::Result;
use crate::model::{Symbol, SymbolKind};
use crate::paging::{Page, Paging};
use crate::snapshot::{Relation, Target};

/// About how many times less memory the users of all records take than the records.
const USAGE_SHARE: usize = 4;

/// A record whose field mentions another record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RecordUser {
    pub record: String,
    /// The name, or for an anonymous record, its class and arguments.
    pub readable: String,
    pub field: String,
}

/// A record that a `defm` or a multiclass took part in making.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct MadeRecord {
    pub name: String,
    /// The name, or for an anonymous record, its class and arguments.
    pub readable: String,
    /// It is `None` for a record that several targets share.
    pub target: Option<String>,
}

impl<'s> Evaluations<'s> {
    pub fn users(self, name: &str, target: &Target, paging: Paging) -> Result<Page<RecordUser>> {
        let records = self.records(target)?;
        Ok(page_of_users(&*self.usage(target)?, find_record(&records, name)?, paging))
    }

    /// The names of [`Evaluations::records_made_by`].
    pub fn made_by(self, symbol: &Symbol, paging: Paging) -> Result<Page<String>> {
        let page = self.records_made_by(symbol, None, paging)?;
        Ok(paging.page(page.items.into_iter().map(|record| record.name).collect(), page.total))
    }

    /// The records that a `defm` or a multiclass took part in making, in every root. One that
    /// several roots share is listed once, as `preferred` has it if that does.
    pub fn records_made_by(
        self,
        symbol: &Symbol,
        preferred: Option<&Target>,
        paging: Paging,
    ) -> Result<Page<MadeRecord>> {
        let (mut items, mut seen) = (Vec::new(), FxHashSet::default());
        for (target, is_meant) in self.roots_that_use(symbol, preferred)? {
            let records = self.records(target)?;
            let mut verdicts = FxHashMap::<Span, bool>::default();
            let mut is_within = |span| {
                *verdicts.entry(span).or_insert_with(|| {
                    let place = records.place(span);
                    (symbol.definition.line..=symbol.end_line).contains(&place.line)
                        && *symbol.definition.path == *place.path
                })
            };
            let made = records.iter().filter(|record| match symbol.kind {
                SymbolKind::Multiclass => record.multiclasses().any(|name| name == symbol.name),
                _ => record.origin_spans().any(&mut is_within),
            });
            // Anonymous records have other numbers in each root, so statements tell them apart.
            let mut counts = FxHashMap::<Option<Span>, usize>::default();
            for record in made {
                let statement = record.origin_spans().last();
                let count = counts.entry(statement).and_modify(|count| *count += 1).or_default();
                let place = statement
                    .map(|it| records.place(it))
                    .map(|it| (it.path.to_owned(), it.line, it.column));
                let name = (!record.is_anonymous()).then(|| record.name().to_owned());
                let is_new = seen.insert((place, name.ok_or(*count)));
                if is_new && seen.len() > paging.offset && items.len() < paging.limit {
                    let target = (is_meant || record.is_anonymous()).then(|| target.name.clone());
                    items.push(MadeRecord {
                        name: record.name().to_owned(),
                        readable: record.readable(),
                        target,
                    });
                }
            }
        }
        Ok(paging.page(items, seen.len()))
    }

    /// One root for each outermost `defm` that leads to the symbol, since loading a root is costly.
    /// The flag is false for a root that only stands in for several.
    fn roots_that_use(
        self,
        symbol: &Symbol,
        preferred: Option<&Target>,
    ) -> Result<Vec<(&'s Target, bool)>> {
        let (roots, symbols) = (self.snapshot.roots(), self.snapshot.symbol_table());
        let owner = symbol.parent.filter(|_| symbol.kind != SymbolKind::Multiclass);
        let multiclass = owner.map(|id| symbols.get(id)).transpose()?;
        let multiclass = multiclass.as_ref().unwrap_or(symbol);
        let mut defms = match multiclass.kind {
            SymbolKind::Multiclass => {
                self.snapshot
                    .cross_references()
                    .related(multiclass.id, Relation::Instances, Paging::ALL)?
                    .items
            }
            _ => vec![symbol.clone()],
        };
        defms.retain(|defm| defm.parent.is_none() || defm.id == symbol.id);
        let chosen = defms.iter().filter_map(|defm| {
            let reaching = roots.of(defm);
            let preferred =
                reaching.iter().find(|it| preferred.is_some_and(|wanted| wanted.id == it.id));
            let meant = preferred.copied().or_else(|| roots.home(defm));
            meant.map(|it| (it, true)).or(reaching.first().map(|&it| (it, false)))
        });
        let mut chosen: Vec<_> = chosen.collect();
        // A root that stands in comes before those whose own records would claim the shared ones.
        chosen.sort_by_key(|(it, is_meant)| {
            (preferred.is_none_or(|wanted| wanted.id != it.id), *is_meant, it.id)
        });
        chosen.dedup_by_key(|(target, _)| target.id);
        Ok(chosen)
    }

    pub(super) fn usage(self, target: &Target) -> Result<Arc<Usage>> {
        self.cached(target, || {
            let records = self.records(target)?;
            Ok((records.usage(), records.heap_size() / USAGE_SHARE))
        })
    }
}

pub(super) fn page_of_users(usage: &Usage, record: Record<'_>, paging: Paging) -> Page<RecordUser> {
    let users = usage.users(record);
    let total = users.len();
    let page = users.skip(paging.offset).take(paging.limit).map(|(user, field)| RecordUser {
        record: user.name().to_owned(),
        readable: user.readable(),
        field: field.to_owned(),
    });
    paging.page(page.collect(), total)
}
