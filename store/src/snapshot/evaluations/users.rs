//! Which records mention a record, and which ones a statement made.

use std::sync::Arc;

use rustc_hash::FxHashMap;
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

impl Evaluations<'_> {
    pub fn users(self, name: &str, target: &Target, paging: Paging) -> Result<Page<RecordUser>> {
        let records = self.records(target)?;
        Ok(page_of_users(&*self.usage(target)?, find_record(&records, name)?, paging))
    }

    /// The names of the records that a `defm` or a multiclass took part in making, in the first
    /// of [`crate::Roots::of`].
    pub fn made_by(self, symbol: &Symbol, paging: Paging) -> Result<Page<String>> {
        let Some(target) = self.snapshot.roots().of(symbol).into_iter().next() else {
            return Ok(paging.of(Vec::new()));
        };
        // A multiclass that only inherits has no statement of its own, but its `defm`s have.
        let mut makers = vec![symbol.clone()];
        if symbol.kind == SymbolKind::Multiclass {
            makers.extend(
                self.snapshot
                    .cross_references()
                    .related(symbol.id, Relation::Instances, Paging::ALL)?
                    .items,
            );
        }
        let records = self.records(target)?;
        let mut verdicts = FxHashMap::<Span, bool>::default();
        let mut is_maker = |span| {
            *verdicts.entry(span).or_insert_with(|| {
                let place = records.place(span);
                makers.iter().any(|maker| {
                    (maker.definition.line..=maker.end_line).contains(&place.line)
                        && *maker.definition.path == *place.path
                })
            })
        };
        let made = records.iter().filter(|record| record.origin_spans().any(&mut is_maker));
        let page = paging.of(made.collect());
        Ok(paging.page(page.items.iter().map(|it| it.name().to_owned()).collect(), page.total))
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
