//! A root's evaluated records and its instruction set, and the questions that only they answer.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use tdgrok_isa::Isa;
use tdgrok_tablegen::{Record, Records, Span, Usage};
use utoipa::ToSchema;

use crate::blob::BlobId;
use crate::error::{Error, Result};
use crate::model::{Symbol, SymbolKind};
use crate::paging::{Page, Paging};
use crate::snapshot::{Relation, Snapshot, Target};

/// About how many times more memory an instruction set takes than its bytes.
const EXPANSION: usize = 3;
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

impl Snapshot {
    pub fn records(&self, target: &Target) -> Result<Arc<Records>> {
        self.cache.get_or_load(&target.records_blob, target.records, || {
            let bytes = self.blob(&target.records_blob)?;
            let mut records = Records::from_bytes(&bytes).map_err(|error| self.damaged(error))?;
            // A root that only another root's evaluation covered has just the start of its records.
            if records.len() > target.records {
                records.truncate(target.records, target.classes);
            }
            let size = records.heap_size();
            Ok((records, size))
        })
    }

    /// A root that only extends another, as AMDGPUGISel.td does, has that one's instruction set.
    pub fn isa(&self, target: &Target) -> Result<Arc<Isa>> {
        let extended = self.targets().iter().filter(|other| {
            other.records_blob == target.records_blob && other.records <= target.records
        });
        let owner = extended.filter(|other| other.isa.is_some()).max_by_key(|other| other.records);
        let Some(blob) = owner.and_then(|owner| owner.isa_blob.as_ref()) else {
            return Err(self.no_isa(target));
        };
        self.cache.get_or_load(blob, 0, || {
            let bytes = self.blob(blob)?;
            let isa = Isa::from_bytes(&bytes).map_err(|error| self.damaged(error))?;
            Ok((isa, bytes.len() * EXPANSION))
        })
    }

    pub fn record_users(
        &self,
        name: &str,
        target: &Target,
        paging: Paging,
    ) -> Result<Page<RecordUser>> {
        let records = self.records(target)?;
        Ok(page_of_users(&*self.usage(target)?, find_record(&records, name)?, paging))
    }

    /// The names of the records that a `defm` or a multiclass took part in making, in the first
    /// of [`Snapshot::targets_of`].
    pub fn records_made_by(&self, symbol: &Symbol, paging: Paging) -> Result<Page<String>> {
        let Some(target) = self.targets_of(symbol).into_iter().next() else {
            return Ok(paging.of(Vec::new()));
        };
        // A multiclass that only inherits has no statement of its own, but its `defm`s have.
        let mut makers = vec![symbol.clone()];
        if symbol.kind == SymbolKind::Multiclass {
            makers.extend(self.related(symbol.id, Relation::Instances, Paging::ALL)?.items);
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

    /// Whether it has these records, or this instruction set.
    pub(crate) fn has_blob(&self, blob: &BlobId) -> bool {
        self.targets()
            .iter()
            .any(|it| it.records_blob == *blob || it.isa_blob.as_ref() == Some(blob))
    }

    pub(super) fn usage(&self, target: &Target) -> Result<Arc<Usage>> {
        self.cache.get_or_load(&target.records_blob, target.records, || {
            let records = self.records(target)?;
            Ok((records.usage(), records.heap_size() / USAGE_SHARE))
        })
    }

    fn no_isa(&self, target: &Target) -> Error {
        let known = self.targets().iter().filter(|other| other.isa.is_some());
        let known: Vec<&str> = known.map(|other| other.name.as_str()).collect();
        let advice = match known.as_slice() {
            [] => "nor has any other root of this project".to_owned(),
            known => format!("these have one: {}", known.join(", ")),
        };
        let name = &target.name;
        Error::Invalid(format!(
            "`{name}` has no Target record, and so no instruction set; {advice}"
        ))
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

pub(super) fn find_record<'a>(records: &'a Records, name: &str) -> Result<Record<'a>> {
    let names = || records.iter().map(|record| record.name());
    records.get(name).ok_or_else(|| Error::unknown("record", name, names()))
}
