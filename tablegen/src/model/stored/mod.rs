//! A model as bytes, whole or in pieces that each add to the one before.
//!
//! The tables only grow, so a piece is the rows since the last. Terms, texts and layouts are
//! numbered anew as those rows reach them, which leaves out all that were only steps on the way.
//! `rows` says which columns each type of row takes, and `columns` packs them.

mod columns;
mod rows;

use rustc_hash::FxHashMap;

use self::columns::{ColumnReader, ColumnWriter, Columns};
use self::rows::Row;
use super::{Form, Layout, LayoutId, Model, Provenance, Slot, Term, Text, Type};
use crate::dialect::Dialect;
use crate::source::{Lines, Span};
use crate::table::{Id, Slice, extend, id};

id!(Number);

/// What the pieces so far hold of a model.
#[derive(Clone, Default)]
pub(crate) struct Written {
    /// How many rows of each table, in the order that they are written.
    lengths: Vec<usize>,
    files: Vec<Lines>,
    nodes: Numbering,
    texts: Numbering,
    layouts: Numbering,
    layouts_by_slots: FxHashMap<Vec<Slot>, usize>,
    keeps_texts: bool,
}

/// The stored number of each item of a table that has one.
#[derive(Clone, Default)]
struct Numbering {
    numbers: Vec<Option<Number>>,
    count: usize,
    /// The items that have a number, but are yet to be written.
    pending: Vec<usize>,
}

struct Writer<'a> {
    model: &'a Model,
    written: &'a mut Written,
    columns: Columns<ColumnWriter>,
    tables: usize,
}

type Reader<'a> = Columns<ColumnReader<'a>>;

impl Written {
    /// This keeps every text and its number.
    pub(crate) fn keeping_texts() -> Self {
        Self { keeps_texts: true, ..Self::default() }
    }

    /// Adds to `bytes` all of the model that no earlier piece holds.
    pub(crate) fn write_rest(
        &mut self,
        model: &Model,
        class_count: usize,
        bytes: Vec<u8>,
    ) -> Vec<u8> {
        self.nodes.numbers.resize(model.terms.len(), None);
        self.texts.numbers.resize(model.texts.len(), None);
        self.layouts.numbers.resize(model.layouts.len(), None);
        if self.keeps_texts {
            (0..model.texts.len()).for_each(|text| _ = self.texts.number(text));
        }
        let mut writer = Writer { model, written: self, columns: Columns::default(), tables: 0 };
        (model.dialect.version(), class_count as u32).write(&mut writer);
        writer.growing_tables();
        writer.unsettled_rows();
        writer.reached_items();
        writer.columns.join_onto(bytes)
    }
}

/// Adds a piece to the model, and gives the count of classes that it was written with.
pub(crate) fn read_onto(model: &mut Model, bytes: &[u8]) -> Option<usize> {
    let reader = &mut columns::split(bytes)?;
    let (dialect, class_count) = <(u32, u32)>::read(reader);
    model.dialect = Dialect::new(dialect)?;
    read_growing_tables(model, reader);
    read_unsettled_rows(model, reader);
    read_reached_items(model, reader);
    Some(class_count as usize)
}

impl Numbering {
    #[inline]
    fn get(&self, item: usize) -> Option<usize> {
        self.numbers[item].map(Number::index)
    }

    #[inline]
    fn number(&mut self, item: usize) -> usize {
        self.get(item).unwrap_or_else(|| {
            self.numbers[item] = Some(Number::new(self.count));
            self.pending.push(item);
            self.count += 1;
            self.count - 1
        })
    }
}

impl<'a> Writer<'a> {
    fn growing_tables(&mut self) {
        let Model { types, ancestries, classes, records, provenance, .. } = self.model;
        let Provenance { sites, arguments, assignments, bit_ranges, steps, .. } = provenance;
        self.new_rows(&types.compounds);
        self.new_rows(ancestries.rows());
        self.new_rows(sites.rows());
        self.new_rows(arguments);
        self.new_rows(assignments.rows());
        self.new_rows(bit_ranges);
        self.new_rows(steps.rows());
        self.new_rows(provenance.frames.rows());
        self.new_rows(&provenance.frame_values);
        let classes = self.new_rows(classes.rows()).iter().map(|it| (it.layout, it.values));
        let records = self.new_rows(records.rows()).iter().map(|it| (it.layout, it.values));
        self.values(classes.chain(records));
    }

    fn new_rows<T: Row>(&mut self, rows: &'a [T]) -> &'a [T] {
        let lengths = &mut self.written.lengths;
        lengths.resize(lengths.len().max(self.tables + 1), 0);
        let new = &rows[std::mem::replace(&mut lengths[self.tables], rows.len())..];
        self.tables += 1;
        self.table(new.iter(), |writer, row| row.write(writer));
        new
    }

    fn table<T>(
        &mut self,
        rows: impl ExactSizeIterator<Item = T>,
        write: impl FnMut(&mut Self, T),
    ) {
        self.columns.start_table();
        self.list(rows, write);
    }

    /// The items share their columns.
    #[inline]
    fn list<T>(
        &mut self,
        items: impl ExactSizeIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.columns.next().plain(items.len() as u64);
        let first = self.columns.position;
        for item in items {
            self.columns.position = first;
            write(self, item);
        }
    }

    /// Of each owner's values, only those that differ from the last owner's with its layout.
    fn values(&mut self, owners: impl Iterator<Item = (LayoutId, Slice)>) {
        let mut last_values: Vec<&[Term]> = vec![&[]; self.written.layouts.count];
        let mut changes: Vec<(u32, Term)> = Vec::new();
        self.table(owners.collect::<Vec<_>>().into_iter(), |writer, (layout, values)| {
            let values = &writer.model.values[values.range()];
            let last = std::mem::replace(&mut last_values[writer.layout(layout)], values);
            let mut next = 0;
            for (position, &value) in values.iter().enumerate() {
                if last.get(position).copied().unwrap_or_default() != value {
                    changes.push(((position - next) as u32, value));
                    next = position + 1;
                }
            }
            (values.len() as u32).write(writer);
            writer.list(changes.drain(..), |writer, (skipped, value)| {
                writer.columns.next().plain(skipped.into());
                value.write(writer);
            });
        });
    }

    /// What can differ from an earlier piece in any row.
    fn unsettled_rows(&mut self) {
        let (model, files) = (self.model, std::mem::take(&mut self.written.files));
        self.table(model.files.iter().enumerate(), |writer, (index, file)| {
            let changed = Some(file).filter(|&file| files.get(index) != Some(file));
            writer.list(changed.into_iter(), |writer, file| file.write(writer));
        });
        self.written.files.clone_from(&model.files);
        self.table(model.records.rows().iter(), |writer, it| (it.frame, it.maker).write(writer));
        self.table(model.provenance.copies.iter(), |writer, (&at, &it)| (at, it).write(writer));
    }

    /// Nodes and layouts reach texts, so those come last.
    fn reached_items(&mut self) {
        let (model, take) = (self.model, std::mem::take::<Vec<usize>>);
        let nodes = take(&mut self.written.nodes.pending);
        self.table(nodes.into_iter(), |writer, node| {
            let (form, ty, operands) = model.terms.node_at(node);
            (form, ty).write(writer);
            writer.list(operands.iter(), |writer, operand| operand.write(writer));
        });
        let layouts = take(&mut self.written.layouts.pending);
        self.table(layouts.into_iter(), |writer, layout| {
            writer.list(model.layouts.rows()[layout].slots().iter(), |writer, it| it.write(writer));
        });
        let texts = take(&mut self.written.texts.pending);
        self.table(texts.into_iter(), |writer, text| {
            writer.columns.next().bytes(model.texts[Text::new(text)].as_bytes());
        });
    }

    /// The tag and the payload that the term is stored with.
    #[inline]
    fn term(&mut self, term: Term) -> (u32, u32) {
        let (tag, payload) = term.split();
        let moved = match (term.node_index(), term.as_text()) {
            (Some(node), _) => self.written.nodes.get(node).unwrap_or_else(|| self.node(node)),
            (_, Some(text)) => self.written.texts.number(text.index()),
            _ => return (tag, payload),
        };
        (tag, moved as u32)
    }

    /// Operands come before the nodes that hold them, and so mostly just before.
    fn node(&mut self, node: usize) -> usize {
        self.model.terms.node_at(node).2.iter().for_each(|&operand| _ = self.term(operand));
        self.written.nodes.number(node)
    }

    /// Layouts that differ only in which declarations they name are stored as one.
    fn layout(&mut self, layout: LayoutId) -> usize {
        let Written { layouts, layouts_by_slots, .. } = self.written;
        layouts.get(layout.index()).unwrap_or_else(|| {
            let slots = self.model.layouts[layout].slots().iter();
            let known =
                layouts_by_slots.entry(slots.map(|&it| Slot { symbol: None, ..it }).collect());
            let number = *known.or_insert_with(|| layouts.number(layout.index()));
            layouts.numbers[layout.index()] = Some(Number::new(number));
            number
        })
    }
}

fn read_growing_tables(model: &mut Model, reader: &mut Reader) {
    let (classes, records) = (model.classes.len(), model.records.len());
    let provenance = &mut model.provenance;
    extend(&mut model.types.compounds, read_rows(reader));
    model.ancestries.extend(read_rows(reader));
    provenance.sites.extend(read_rows(reader));
    extend(&mut provenance.arguments, read_rows(reader));
    provenance.assignments.extend(read_rows(reader));
    extend(&mut provenance.bit_ranges, read_rows(reader));
    provenance.steps.extend(read_rows(reader));
    provenance.frames.extend(read_rows(reader));
    extend(&mut provenance.frame_values, read_rows(reader));
    model.classes.extend(read_rows(reader));
    model.records.extend(read_rows(reader));

    let classes =
        model.classes.rows_mut()[classes..].iter_mut().map(|it| (it.layout, &mut it.values));
    let records =
        model.records.rows_mut()[records..].iter_mut().map(|it| (it.layout, &mut it.values));
    let (mut owners, values) = (classes.chain(records), &mut model.values);
    let mut last_values = FxHashMap::<LayoutId, Slice>::default();
    read_table(reader, |reader| {
        let Some((layout, own)) = owners.next() else { return };
        let (start, length) = (values.len(), u32::read(reader));
        *own = Slice::new(start as u32, length);
        values.extend_from_within(last_values.insert(layout, *own).unwrap_or_default().range());
        values.resize(own.range().end, Term::UNSET);
        let mut next = start;
        read_list(reader, |reader| {
            next += reader.next().plain() as usize + 1;
            values[next - 1] = Term::read(reader);
        });
    });
}

fn read_unsettled_rows(model: &mut Model, reader: &mut Reader) {
    let mut earlier = std::mem::take(&mut model.files).into_iter();
    read_table(reader, |reader| {
        let mut file = earlier.next();
        read_list(reader, |reader| file = Some(Lines::read(reader)));
        model.files.extend(file);
    });
    let mut records = model.records.rows_mut().iter_mut();
    read_table(reader, |reader| {
        records.next().into_iter().for_each(|it| (it.frame, it.maker) = Row::read(reader));
    });
    model.provenance.copies = read_rows::<(Span, _)>(reader).into_iter().collect();
}

fn read_reached_items(model: &mut Model, reader: &mut Reader) {
    let mut operands = Vec::new();
    read_table(reader, |reader| {
        let (form, ty) = <(Form, Type)>::read(reader);
        operands.clear();
        read_list(reader, |reader| operands.push(Term::read(reader)));
        model.terms.restore(form, ty, &operands);
    });
    model.layouts.extend(read_rows(reader).into_iter().map(Layout::new).collect());
    read_table(reader, |reader| {
        model.texts.restore(&String::from_utf8_lossy(reader.next().bytes().unwrap_or_default()));
    });
}

fn read_rows<T: Row>(reader: &mut Reader) -> Vec<T> {
    reader.start_table();
    Vec::read(reader)
}

fn read_table(reader: &mut Reader, read: impl FnMut(&mut Reader)) {
    reader.start_table();
    read_list(reader, read);
}

#[inline]
fn read_list(reader: &mut Reader, mut read: impl FnMut(&mut Reader)) {
    let count = reader.next().plain();
    let first = reader.position;
    for _ in 0..count {
        reader.position = first;
        read(reader);
    }
}
