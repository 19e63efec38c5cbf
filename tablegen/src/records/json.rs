//! llvm-tblgen's `--dump-json`, written as it goes. Keys are in byte order, as there.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::{Field, Record, Records, Value};
use crate::dialect::Switch;
use crate::model::{Form, Run, Style, Term, Type};

struct Root<'a>(&'a Records);
struct Instances<'a, 'b>(&'a Records, &'b [Record<'a>]);
struct JsonRecord<'a>(Record<'a>);
struct JsonValue<'a>(Value<'a>);

/// Bit `index` of a value that is not known.
struct JsonBit<'a> {
    value: Value<'a>,
    index: u32,
}

impl Records {
    /// Writes what `llvm-tblgen --dump-json` does.
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, &Root(self))?;
        out.write_all(b"\n")
    }
}

impl Serialize for Root<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let records = self.0.sorted();
        let (before, after) =
            records.split_at(records.partition_point(|record| record.name() < "!"));
        let mut map = serializer.serialize_map(None)?;
        before
            .iter()
            .try_for_each(|&record| map.serialize_entry(record.name(), &JsonRecord(record)))?;
        map.serialize_entry("!instanceof", &Instances(self.0, &records))?;
        map.serialize_entry("!tablegen_json_version", &1)?;
        after
            .iter()
            .try_for_each(|&record| map.serialize_entry(record.name(), &JsonRecord(record)))?;
        map.end()
    }
}

impl Serialize for Instances<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut instances: Vec<Vec<&str>> = vec![Vec::new(); self.0.model.classes.len()];
        for record in self.1 {
            record.superclasses().for_each(|class| instances[class.id.index()].push(record.name()));
        }
        let classes = self.0.sorted_classes();
        serializer
            .collect_map(classes.iter().map(|class| (class.name(), &instances[class.id.index()])))
    }
}

impl JsonRecord<'_> {
    /// `file.td:line` for its def and for the defms that llvm-tblgen knows of.
    fn locations(&self) -> Vec<String> {
        let (record, model) = (self.0, self.0.model());
        let class = record
            .parents()
            .next()
            .filter(|_| record.data().class_value.is_some() && !model.has(Switch::ClassValuePlace));
        let defms =
            model.provenance.frames_from(record.data().frame).filter(|frame| frame.is_location);
        let spans = [class.map_or(record.span(), |class| class.span())].into_iter();
        let places = spans
            .chain(defms.map(|frame| model.provenance.sites[frame.site].span))
            .map(|span| record.records.place(span));
        places
            .map(|place| {
                format!("{}:{}", place.path.rsplit('/').next().unwrap_or_default(), place.line)
            })
            .collect()
    }
}

impl Serialize for JsonRecord<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = self.0;
        let mut fields: Vec<Field> = record.fields().collect();
        let nonconcrete: Vec<&str> =
            fields.iter().filter(|it| it.is_nonconcrete()).map(|it| it.name()).collect();
        let superclasses: Vec<&str> = record.superclasses().map(|class| class.name()).collect();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("!anonymous", &record.is_anonymous())?;
        map.serialize_entry("!fields", &nonconcrete)?;
        if record.model().has(Switch::JsonLocations) {
            map.serialize_entry("!locs", &self.locations())?;
        }
        map.serialize_entry("!name", record.name())?;
        map.serialize_entry("!superclasses", &superclasses)?;
        fields.sort_by_cached_key(|field| field.name());
        fields
            .iter()
            .try_for_each(|field| map.serialize_entry(field.name(), &JsonValue(field.value())))?;
        map.end()
    }
}

impl Serialize for JsonValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (value, model) = (self.0, &self.0.records.model);
        if model.is_bits(value.term) {
            let mut bits = serializer.serialize_seq(None)?;
            model
                .runs(value.term)
                .try_for_each(|run| serialize_run(&mut bits, value.records, run))?;
            return bits.end();
        }
        match (value.as_int(), value.as_str(), value.as_list()) {
            (Some(number), ..) => return serializer.serialize_i64(number),
            (_, Some(string), _) => return serializer.serialize_str(string),
            (.., Some(items)) => return serializer.collect_seq(items.map(JsonValue)),
            _ if value.term == Term::UNSET => return serializer.serialize_none(),
            _ => {}
        }
        if let Some(&[term, index]) = model.terms.parts(value.term, Form::BitOf) {
            return JsonBit { value: Value { term, ..value }, index: index.as_count() as u32 }
                .serialize(serializer);
        }
        let mut map = serializer.serialize_map(None)?;
        let variable = value.records.variable_name(value.term);
        if let Some(record) = value.as_record() {
            map.serialize_entry("def", record.name())?;
            map.serialize_entry("kind", "def")?;
        } else if let Some(dag) = value.as_dag() {
            let arguments: Vec<(JsonValue, Option<&str>)> =
                dag.args().map(|(value, name)| (JsonValue(value), name)).collect();
            map.serialize_entry("args", &arguments)?;
            map.serialize_entry("kind", "dag")?;
            if let Some(name) = dag.name() {
                map.serialize_entry("name", name)?;
            }
            map.serialize_entry("operator", &JsonValue(dag.operator()))?;
        } else {
            map.serialize_entry("kind", if variable.is_some() { "var" } else { "complex" })?;
        }
        map.serialize_entry("printable", &model.spell(value.term, Style::Exact))?;
        if let Some(name) = variable {
            map.serialize_entry("var", name)?;
        }
        map.end()
    }
}

fn serialize_run<S: SerializeSeq>(
    bits: &mut S,
    records: &Records,
    run: Run,
) -> Result<(), S::Error> {
    let value = Value { records, term: run.source };
    let is_whole = matches!(records.model.type_of(run.source), Type::NONE | Type::BIT);
    (0..run.length).try_for_each(|at| match run.constant(at) {
        Some(bit) => bits.serialize_element(&u8::from(bit)),
        None if is_whole => bits.serialize_element(&JsonValue(value)),
        None => bits.serialize_element(&JsonBit { value, index: run.from + at }),
    })
}

impl Serialize for JsonBit<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let variable = self.value.records.variable_name(self.value.term);
        let mut map = serializer.serialize_map(None)?;
        if variable.is_some() {
            map.serialize_entry("index", &self.index)?;
        }
        map.serialize_entry("kind", if variable.is_some() { "varbit" } else { "complex" })?;
        map.serialize_entry("printable", &format!("{}{{{}}}", self.value, self.index))?;
        if let Some(name) = variable {
            map.serialize_entry("var", name)?;
        }
        map.end()
    }
}
