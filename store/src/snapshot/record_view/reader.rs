//! Reading all of a target's records. [`Snapshot::record`] scans the target for one record's users
//! and relatives; a reader scans it once.

use std::sync::Arc;

use tdgrok_isa::Isa;
use tdgrok_tablegen::{Field, Record, Records, Route, Usage};

use super::{FieldView, HopView, RecordView, field_view, hop_view, view_without_fields};
use crate::error::Result;
use crate::model::{Page, Paging, Symbol};
use crate::snapshot::records::find_record;
use crate::snapshot::relatives::Families;
use crate::snapshot::{RecordUser, Snapshot, Target};

pub struct RecordReader<'a> {
    target: &'a Target,
    records: Arc<Records>,
    isa: Option<(Arc<Isa>, Families)>,
    usage: Usage,
}

impl Snapshot {
    pub fn record_reader<'a>(&self, target: &'a Target) -> Result<RecordReader<'a>> {
        let records = self.records(target)?;
        let isa = target.target_record.as_ref().map(|_| self.isa(target)).transpose()?;
        let isa = isa.map(|isa| (Arc::clone(&isa), Families::of(&records, &isa)));
        Ok(RecordReader { target, usage: records.usage(), records, isa })
    }
}

impl RecordReader<'_> {
    pub fn records(&self) -> &Records {
        &self.records
    }

    /// A record and its view, which lists neither fields nor other targets.
    pub fn without_fields(&self, symbol: &Symbol) -> Result<(Record<'_>, RecordView)> {
        let record = find_record(&self.records, &symbol.name)?;
        let mut view = view_without_fields(&self.records, record, self.target, symbol.clone());
        if let Some((isa, families)) = self.isa.as_ref().filter(|_| record.is_a("Instruction")) {
            view.opcode = isa.find(record.name()).and_then(|instruction| instruction.opcode());
            (view.pseudo, view.siblings) = families.relatives(&self.records, isa, record);
        }
        Ok((record, view))
    }

    /// With nothing `passed` in its history: [`Self::hops`] gives that.
    pub fn field(&self, record: Record<'_>, field: Field<'_>) -> FieldView {
        field_view(&self.records, record, field, field.bare_history())
    }

    pub fn hops(&self, route: &Route) -> Vec<HopView> {
        route.hops(&self.records).into_iter().map(|hop| hop_view(&self.records, hop)).collect()
    }

    pub fn users(&self, record: Record<'_>, paging: Paging) -> Page<RecordUser> {
        let users = self.usage.users(record);
        let total = users.len();
        let page = users.skip(paging.offset).take(paging.limit);
        paging.page(page.map(|(user, field)| RecordUser::new(user, field)).collect(), total)
    }
}
