//! The pages of records.
//!
//! AMDGPU alone has seven million fields, but few of them differ. So the row of a field is drawn
//! once in a shard for each [`Story`], with holes for the arguments that were handed down to it,
//! and those are drawn once for each [`Route`].

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tdgrok_store::{FileId, Paging, RecordReader, RootId, Symbol, SymbolId, Target};
use tdgrok_tablegen::{Lineage, Record, Records, Route, Span, Story};

use super::addresses::record_key;
use super::scope::{Member, Scope};
use super::shard::{Packer, PieceId, Shard, Shelf, interleave, script_order};
use super::sources::Sources;
use super::symbols::Lists;
use super::{Export, Result, layout};
use crate::markup::Markup;
use crate::pages::record::{self, Parts};
use crate::parts::fields::{FieldRow, Passed, Values};

const MOST_USERS: usize = 200;

/// For each target and line, the records that a statement on that line took part in making.
#[derive(Default)]
pub(super) struct Makers(BTreeMap<(RootId, FileId, u32), Vec<SymbolId>>);

/// Fills one shard.
struct Writer<'a> {
    reader: &'a RecordReader<'a>,
    values: Values<'a>,
    lists: Lists<'a>,
    shard: Shard,
    /// The parts of each row, between its holes.
    rows: FxHashMap<Story, Vec<PieceId>>,
    routes: FxHashMap<Rc<Route>, PieceId>,
}

pub(super) fn write(export: &Export<'_>, sources: &Sources<'_>) -> Result<Makers> {
    let scope = &export.site.scope;
    let mut by_target = FxHashMap::<RootId, Vec<(String, &Member<'_>)>>::default();
    for member in scope.members.iter().filter(|member| member.is_record()) {
        for home in member.page_homes() {
            let key = record_key(home, &member.symbol.name);
            by_target.entry(home.id).or_default().push((key, member));
        }
    }
    let mut targets = scope.targets.clone();
    targets.sort_by(|left, right| script_order(&record_key(left, ""), &record_key(right, "")));

    let addresses = export.site.addresses(layout::DETAIL);
    let lists = Lists { links: addresses.links(), scope, sources };
    let (mut packer, mut makers) = (Packer::new(export, Shelf::Record), Makers::default());
    for target in targets {
        let reader = &scope.snapshot.record_reader(target)?;
        makers.add(scope, target, reader.records());
        let Some(members) = by_target.remove(&target.id) else { continue };
        let values = Values { links: lists.links, records: reader.records(), target: &target.name };
        packer.pack(&format!("Writing the records of {}", target.name), members, |batch| {
            let (shard, rows, routes) = Default::default();
            let mut writer = Writer { reader, values, lists, shard, rows, routes };
            batch.iter().try_for_each(|(key, member)| writer.add_page(key, member))?;
            Ok(writer.shard)
        })?;
    }
    packer.finish()?;
    Ok(makers)
}

impl Writer<'_> {
    fn add_page(&mut self, key: &str, member: &Member<'_>) -> Result<()> {
        let (record, mut view) = self.reader.without_fields(&member.symbol)?;
        let namesakes = self.lists.scope.named(&view.name).filter(|it| it.is_record());
        let homes = namesakes.flat_map(Member::page_homes).map(|home| home.name.clone());
        view.other_targets = homes.filter(|home| *home != view.target).collect();

        let (mut rows, mut field_count) = (Vec::new(), 0);
        for lineage in record.lineages() {
            self.add_row(record, lineage, &mut rows)?;
            field_count += 1;
        }
        let parts = Parts {
            field_count,
            field_rows: Shard::hole(),
            origin_lines: view
                .origin
                .iter()
                .map(|it| self.lists.sources.line_at(&it.place))
                .collect(),
            users: self.reader.users(record, Paging::first(MOST_USERS)),
            sections: self.lists.of_record(&member.symbol)?,
        };
        let page = record::draw(self.values, &view, parts)?;
        let table = (field_count > 0).then(|| self.shard.join(rows));
        self.shard.add_page(key, page, table.as_slice());
        Ok(())
    }

    fn add_row(
        &mut self,
        record: Record<'_>,
        Lineage { field, story, routes }: Lineage<'_>,
        rows: &mut Vec<PieceId>,
    ) -> Result<()> {
        let fillers =
            routes.into_iter().map(|it| self.add_route(it)).collect::<Result<Vec<_>>>()?;
        let parts = match self.rows.entry(story) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let view = self.reader.field(record, field);
                let holes = new.key().passed().map(|is_passed| is_passed.then(Shard::hole));
                let row = FieldRow::new(self.values, &view, holes.collect());
                new.insert(self.shard.add_parts(&Markup::of(&row)?.into_string()))
            }
        };
        match parts[..] {
            [whole] => rows.push(whole),
            _ => rows.extend(interleave(parts, &fillers)),
        }
        Ok(())
    }

    fn add_route(&mut self, route: Rc<Route>) -> Result<PieceId> {
        if let Some(&known) = self.routes.get(&route) {
            return Ok(known);
        }
        let passed = Passed::draw(self.values, &self.reader.hops(&route))?;
        let piece = self.shard.add(&passed.unwrap_or_default().into_string());
        self.routes.insert(route, piece);
        Ok(piece)
    }
}

impl Makers {
    /// The records that the statements within these symbols took part in making.
    pub(super) fn made_by(&self, target: &Target, makers: &[&Symbol]) -> Vec<SymbolId> {
        let within = |maker: &&Symbol| {
            let [first, last] = [maker.definition.line, maker.end_line.max(maker.definition.line)];
            self.0.range((target.id, maker.file, first)..=(target.id, maker.file, last))
        };
        let mut made: Vec<_> =
            makers.iter().flat_map(within).flat_map(|it| it.1).copied().collect();
        made.sort_unstable();
        made.dedup();
        made
    }

    fn add(&mut self, scope: &Scope<'_>, target: &Target, records: &Records) {
        let mut by_span = FxHashMap::<Span, Vec<SymbolId>>::default();
        for record in records.iter() {
            let Some(member) = scope.record(record.name(), Some(&target.name)) else { continue };
            for span in record.origin_spans() {
                by_span.entry(span).or_default().push(member.symbol.id);
            }
        }
        for (span, made) in by_span {
            let place = records.place(span);
            if let Some(file) = scope.snapshot.find_file(place.path) {
                self.0.entry((target.id, file.id, place.line)).or_default().extend(made);
            }
        }
    }
}
