//! The pages of records.
//!
//! AMDGPU alone has seven million fields, but few of them differ. So the row of a field is drawn
//! once in a shard for each [`Story`], with holes for the arguments that were handed down to it,
//! and those are drawn once for each [`Route`]. The record that a value is copied from is a hole too.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tdgrok_store::{Paging, RecordReader, RootId, Target};
use tdgrok_tablegen::{Field, Lineage, Record, RecordId, Route, Story};

use super::packer::Packer;
use super::paths;
use super::records_by_line::RecordsByLine;
use super::scope::ExportedSymbol;
use super::sections::SectionBuilder;
use super::shard::{PageKind, PieceId, Shard, interleave, script_order};
use super::site_map::record_key;
use super::sources::Sources;
use super::writer::MirrorWriter;
use crate::error::Result;
use crate::format;
use crate::markup::Markup;
use crate::pages::record::{self, RecordContent};
use crate::parts::fields::{Copies, FieldRow, PassedArguments, ValueLinker};

const MOST_USERS: usize = 200;

/// Fills one shard.
struct Writer<'a> {
    target: &'a Target,
    reader: &'a RecordReader<'a>,
    values: ValueLinker<'a>,
    sections: SectionBuilder<'a>,
    shard: Shard,
    /// Each row that has been drawn is kept as the parts between its holes.
    /// The key has the name of the field that it copies.
    rows: FxHashMap<(Story, Option<&'a str>), Vec<PieceId>>,
    /// The address and the name of each record that is copied from.
    sources: FxHashMap<RecordId, [PieceId; 2]>,
    routes: FxHashMap<Rc<Route>, PieceId>,
}

pub(super) fn write(writer: &MirrorWriter<'_>, sources: &Sources<'_>) -> Result<RecordsByLine> {
    let scope = &writer.site.scope;
    let mut by_target = FxHashMap::<RootId, Vec<(String, &ExportedSymbol<'_>)>>::default();
    for member in scope.members.iter().filter(|member| member.is_record()) {
        for target in member.page_targets() {
            let key = record_key(target, &member.symbol.name);
            by_target.entry(target.id).or_default().push((key, member));
        }
    }
    let mut targets = scope.targets.clone();
    targets.sort_by(|left, right| script_order(&record_key(left, ""), &record_key(right, "")));

    let addresses = writer.site.addresses(paths::DETAIL);
    let sections = SectionBuilder { links: addresses.links(), scope, sources };
    let (mut packer, mut records_by_line) =
        (Packer::new(writer, PageKind::Record), RecordsByLine::default());
    for target in targets {
        let reader = &scope.snapshot.evaluations().reader(target)?;
        records_by_line.add(scope, target, reader.records());
        let Some(members) = by_target.remove(&target.id) else { continue };
        let values = ValueLinker {
            links: sections.links.within(target),
            records: reader.records(),
            target: &target.name,
        };
        packer.pack(&format!("Writing the records of {}", target.name), members, |batch| {
            let (shard, rows, sources, routes) = Default::default();
            let mut writer =
                Writer { target, reader, values, sections, shard, rows, sources, routes };
            batch.iter().try_for_each(|(key, member)| writer.add_page(key, member))?;
            Ok(writer.shard)
        })?;
    }
    packer.finish()?;
    Ok(records_by_line)
}

impl<'a> Writer<'a> {
    fn add_page(&mut self, key: &str, member: &ExportedSymbol<'_>) -> Result<()> {
        let (record, mut view) = self.reader.without_fields(&member.symbol)?;
        view.aliases.clone_from(&member.aliases);
        let namesakes = self.sections.scope.named(&view.name).filter(|it| it.is_record());
        let targets =
            namesakes.flat_map(ExportedSymbol::page_targets).map(|target| target.name.clone());
        view.other_targets = targets.filter(|target| *target != view.target).collect();

        let (mut rows, mut field_count) = (Vec::new(), 0);
        for (lineage, source) in record.lineages().into_iter().zip(record.copy_sources()) {
            self.add_row(record, lineage, source, &mut rows)?;
            field_count += 1;
        }
        let content = RecordContent {
            field_count,
            field_rows: Shard::hole(),
            origin_lines: view
                .origin
                .iter()
                .map(|it| self.sections.sources.line_at(&it.place))
                .collect(),
            users: self.reader.users(record, Paging::first(MOST_USERS)),
            sections: self.sections.of_record(&member.symbol)?,
        };
        let page = record::draw(self.values, self.target, &view, content)?;
        let table = (field_count > 0).then(|| self.shard.join(rows));
        self.shard.add_page(key, page, table.as_slice());
        Ok(())
    }

    fn add_row(
        &mut self,
        record: Record<'_>,
        Lineage { field, story, routes }: Lineage<'_>,
        source: Option<Field<'a>>,
        rows: &mut Vec<PieceId>,
    ) -> Result<()> {
        let mut fillers =
            routes.into_iter().map(|it| self.add_route(it)).collect::<Result<Vec<_>>>()?;
        fillers.extend(source.into_iter().flat_map(|field| self.add_source(field.record())));
        let parts = match self.rows.entry((story, source.map(Field::name))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let view = self.reader.field(record, field);
                let holes = new.key().0.passed().map(|is_passed| is_passed.then(Shard::hole));
                let copied =
                    source.map(|it| Copies::first_step(&Shard::hole(), &Shard::hole(), it.name()));
                let row = FieldRow::new(self.values, &view, holes.collect(), copied);
                new.insert(self.shard.add_parts(&Markup::of(&row)?.into_string()))
            }
        };
        match parts[..] {
            [whole] => rows.push(whole),
            _ => rows.extend(interleave(parts, &fillers)),
        }
        Ok(())
    }

    fn add_source(&mut self, record: Record<'_>) -> [PieceId; 2] {
        *self.sources.entry(record.id()).or_insert_with(|| {
            let url = self.values.links.record(record.name(), self.values.target);
            [url, format::shortened(&record.readable())]
                .map(|it| self.shard.add(&Markup::of_text(&it).into_string()))
        })
    }

    fn add_route(&mut self, route: Rc<Route>) -> Result<PieceId> {
        if let Some(&known) = self.routes.get(&route) {
            return Ok(known);
        }
        let passed = PassedArguments::draw(self.values, &self.reader.hops(&route))?;
        let piece = self.shard.add(&passed.unwrap_or_default().into_string());
        self.routes.insert(route, piece);
        Ok(piece)
    }
}
