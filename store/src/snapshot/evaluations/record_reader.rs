//! A target's records in pieces, for a reader of them all who spells equal fields only once.

use std::sync::Arc;

use tdgrok_tablegen::{Field, Record, Records, Route, Usage};

use super::record_view::{
    FieldView, HopView, RecordView, field_view, hop_view, view_without_fields,
};
use super::relatives::Relatives;
use super::users::{RecordUser, page_of_users};
use super::{Evaluations, find_record};
use crate::error::Result;
use crate::model::Symbol;
use crate::paging::{Page, Paging};
use crate::snapshot::Target;

/// Holds what it reads, so that the cache cannot drop it between two records.
pub struct RecordReader<'a> {
    target: &'a Target,
    records: Arc<Records>,
    relatives: Option<Arc<Relatives>>,
    usage: Arc<Usage>,
}

impl Evaluations<'_> {
    pub fn reader<'a>(self, target: &'a Target) -> Result<RecordReader<'a>> {
        let records = self.records(target)?;
        let (relatives, usage) = (self.relatives(target)?, self.usage(target)?);
        Ok(RecordReader { target, records, relatives, usage })
    }
}

impl RecordReader<'_> {
    pub fn records(&self) -> &Records {
        &self.records
    }

    /// A record and its view, which lists neither fields nor other targets.
    pub fn without_fields(&self, symbol: &Symbol) -> Result<(Record<'_>, RecordView)> {
        let RecordReader { target, records, relatives, .. } = self;
        let record = find_record(records, &symbol.name)?;
        let relatives = relatives.as_deref();
        Ok((record, view_without_fields(records, record, target, symbol.clone(), relatives)))
    }

    /// The field's history has nothing in `passed`, because [`Self::hops`] gives that.
    pub fn field(&self, record: Record<'_>, field: Field<'_>) -> FieldView {
        field_view(&self.records, record, field, field.bare_history())
    }

    pub fn hops(&self, route: &Route) -> Vec<HopView> {
        route.hops(&self.records).into_iter().map(|hop| hop_view(&self.records, hop)).collect()
    }

    pub fn users(&self, record: Record<'_>, paging: Paging) -> Page<RecordUser> {
        page_of_users(&self.usage, record, paging)
    }
}
