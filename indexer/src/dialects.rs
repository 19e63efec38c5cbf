//! Gathers the reference of each of MLIR's dialects, whose members may be in many roots.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tdgrok_store::{DialectMember, DialectReference, Graph, MemberPart, SymbolId};
use tdgrok_tablegen::Record;

use crate::Error;
use crate::cpp::qualify;
use crate::merged_root::MergedRoot;
use crate::ods::{Member, MemberKind, Part, parts, text};
use crate::tree::is_external;

const MOST_WRAPPERS: usize = 8;

pub(crate) fn add_references(graph: &mut Graph, roots: &[MergedRoot]) -> Result<(), Error> {
    let mut dialects = BTreeMap::<SymbolId, DialectReference>::new();
    let mut seen = FxHashSet::default();
    for root in roots {
        // What an `-I` folder defines is another project's, and only parts of it are included.
        let is_own = |symbol: SymbolId| {
            is_external(root.path())
                || !is_external(&graph.files()[graph.place(symbol).0.index()].path)
        };
        let candidates = root.exports.dialect_records.iter().map(|&index| index as usize);
        let new: FxHashSet<usize> = candidates
            .filter(|&index| is_own(root.symbols[index]) && seen.insert(root.symbols[index]))
            .collect();
        if new.is_empty() {
            continue;
        }
        let records = root.records()?;
        let symbol = |record: Record| root.symbols[record.id().index()];
        for record in records.iter().filter(|record| new.contains(&record.id().index())) {
            let member = Member::of(record);
            let owner = member.as_ref().map_or(record, |member| member.dialect);
            let dialect =
                dialects.entry(symbol(owner)).or_insert_with_key(|&it| dialect(it, owner));
            if let Some(member) = member {
                let list = match member.kind {
                    MemberKind::Op => &mut dialect.ops,
                    MemberKind::Type => &mut dialect.types,
                    MemberKind::Attribute => &mut dialect.attributes,
                };
                list.push(describe(symbol(record), record, member));
            }
        }
    }
    for mut dialect in dialects.into_values() {
        for list in [&mut dialect.ops, &mut dialect.types, &mut dialect.attributes] {
            list.sort_by(|left, right| left.name.cmp(&right.name));
        }
        graph.add_dialect(dialect);
    }
    Ok(())
}

fn dialect(symbol: SymbolId, record: Record) -> DialectReference {
    let mut dialect = DialectReference::new(symbol);
    dialect.name = text(record, "name").to_owned();
    dialect.namespace = qualify("", text(record, "cppNamespace"));
    dialect.summary = text(record, "summary").trim().to_owned();
    dialect.description = unindented(text(record, "description"));
    dialect
}

fn describe(symbol: SymbolId, record: Record, member: Member) -> DialectMember {
    let listed = |field| parts(record, field).map(part).collect();
    let mut described = DialectMember::new(symbol);
    described.class = qualify(member.namespace, member.class);
    described.name = member.ir_name.unwrap_or_else(|| member.class.to_owned());
    described.summary = text(record, "summary").trim().to_owned();
    described.description = unindented(text(record, "description"));
    described.assembly_format = record.string("assemblyFormat").map(unindented);
    described.has_custom_assembly_format = record.flag("hasCustomAssemblyFormat");
    described.traits = traits(record);
    for argument in parts(record, "arguments") {
        let is_stored = argument.is_stored_in_op();
        if is_stored { &mut described.attributes } else { &mut described.operands }
            .push(part(argument));
    }
    described.results = listed("results");
    described.regions = listed("regions");
    described.successors = listed("successors");
    described.parameters = listed("parameters");
    described
}

fn part(Part { name, constraint, remark }: Part) -> MemberPart {
    let mut part = MemberPart::default();
    part.name = name.to_owned();
    part.remark = remark.trim().to_owned();
    part.constraint = constraint.as_str().map_or_else(|| constraint.readable(), str::to_owned);
    // An optional attribute leaves its summary to the one that it wraps.
    let wrapped = std::iter::successors(constraint.as_record(), |it| it.record("baseAttr"));
    let summary =
        wrapped.take(MOST_WRAPPERS).map(|it| text(it, "summary")).find(|it| !it.is_empty());
    part.summary = summary.unwrap_or_default().trim().to_owned();
    part
}

/// A list that holds itself, or that is reached twice, is spelled out once.
fn traits<'a>(owner: Record<'a>) -> Vec<String> {
    let (mut traits, mut pending, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let push_listed = |pending: &mut Vec<Record<'a>>, list: Record<'a>| {
        let first = pending.len();
        pending.extend(list.list("traits").filter_map(|it| it.as_record()));
        pending[first..].reverse();
    };
    push_listed(&mut pending, owner);
    while let Some(record) = pending.pop() {
        match seen.insert(record) {
            true if record.is_a("TraitList") => push_listed(&mut pending, record),
            true if record.is_a("DeclareInterfaceMethods") => {
                traits.push(text(record, "cppInterfaceName").to_owned())
            }
            true => traits.push(record.readable()),
            false => {}
        }
    }
    traits
}

/// Text in `[{ }]` is indented with the code around it, which Markdown would take for a listing.
fn unindented(text: &str) -> String {
    let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let written = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let indent = written.map(indent_of).min().unwrap_or(0);
    let lines = text.lines().enumerate().map(|(index, line)| match index {
        0 => line.trim_start(),
        _ => &line[indent.min(indent_of(line))..],
    });
    lines.collect::<Vec<_>>().join("\n").trim_matches('\n').trim_end().to_owned()
}
