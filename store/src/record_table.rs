//! Chosen fields of all the records that match a query.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tdgrok_isa::manual::Flag;
use tdgrok_tablegen::Value;
use utoipa::ToSchema;

use crate::error::Error;
use crate::model::{Place, SymbolKind};
use crate::paging::{Page, Paging};
use crate::search::{Query, SearchError};
use crate::snapshot::Snapshot;

/// This stands for an instruction's flags, with those that llvm-tblgen infers.
const FLAGS: &str = "flags";
/// A list within more lists than this is given as text.
const DEEPEST_LIST: usize = 8;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct RecordRow {
    pub name: String,
    pub target: String,
    #[serde(flatten)]
    pub place: Place,
    /// Numbers, strings and lists are JSON's own, and any other value is spelled as in TableGen. A
    /// field that is unset or missing is null.
    pub fields: BTreeMap<String, serde_json::Value>,
}

impl Snapshot {
    /// The rows are by target, and then by name. If the page is the whole list, it fails for a
    /// field that no row has.
    pub fn record_table(
        &self,
        query: &Query,
        fields: &[String],
        paging: Paging,
    ) -> Result<Page<RecordRow>, SearchError> {
        let mut found = Vec::new();
        for matched in self.search().symbols(query, Paging::ALL)?.items {
            let named =
                matched.target.as_deref().map(|name| self.roots().named(name)).transpose()?;
            let target = named.or_else(|| self.roots().of(&matched.symbol).first().copied());
            found.extend(
                target
                    .filter(|_| matched.symbol.kind == SymbolKind::Def)
                    .map(|it| (it, matched.symbol)),
            );
        }
        found.sort_by(|left, right| {
            (&left.0.name, &left.1.name).cmp(&(&right.0.name, &right.1.name))
        });
        let page = paging.of(found);
        let (mut rows, mut known) = (Vec::new(), BTreeSet::new());
        let is_lacking = |known: &BTreeSet<String>, field: &String| !known.contains(field);
        for of_target in page.items.chunk_by(|left, right| left.0.id == right.0.id) {
            let records = self.evaluations().records(of_target[0].0)?;
            let target = of_target[0].0;
            let wants_flags = fields.iter().any(|it| it == FLAGS) && target.isa.is_some();
            let manual = wants_flags.then(|| self.evaluations().manual(target)).transpose()?;
            known.extend(wants_flags.then(|| FLAGS.to_owned()));
            for (_, symbol) in of_target {
                let flags = || {
                    let (manual, names) = (manual.as_ref()?, |it: Flag| it.name);
                    Some(
                        manual
                            .flags_of(manual.isa().find(&symbol.name)?)
                            .into_iter()
                            .map(names)
                            .collect(),
                    )
                };
                let record = records.get(&symbol.name);
                if fields.iter().any(|it| is_lacking(&known, it)) {
                    known.extend(
                        record
                            .into_iter()
                            .flat_map(|it| it.fields())
                            .map(|it| it.name().to_owned()),
                    );
                }
                let value = |field: &String| {
                    let own =
                        record.and_then(|it| it.value(field)).map(|it| json(it, DEEPEST_LIST));
                    own.or_else(|| (field == FLAGS).then(flags)?)
                };
                rows.push(RecordRow {
                    name: symbol.name.clone(),
                    target: target.name.clone(),
                    place: symbol.definition.clone(),
                    fields: fields
                        .iter()
                        .map(|it| (it.clone(), value(it).unwrap_or_default()))
                        .collect(),
                });
            }
        }
        match fields
            .iter()
            .find(|it| is_lacking(&known, it) && !rows.is_empty() && rows.len() == page.total)
        {
            Some(field) => {
                Err(Error::unknown("field", field, known.iter().map(String::as_str)).into())
            }
            None => Ok(paging.page(rows, page.total)),
        }
    }
}

fn json(value: Value, depth: usize) -> serde_json::Value {
    let list =
        || Some(value.as_list().filter(|_| depth > 0)?.map(|it| json(it, depth - 1)).collect());
    let plain = value.as_int().map(Into::into).or(value.as_str().map(Into::into)).or_else(list);
    plain.unwrap_or_else(|| Some(value.brief()).filter(|it| it != "?").into())
}
