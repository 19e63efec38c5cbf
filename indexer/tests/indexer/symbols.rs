//! Symbols, references and the edges between them.

use std::sync::Arc;

use tdgrok_store::{Paging, ReferenceQuery, Relation, Role, Snapshot, SymbolKey, SymbolKind};

use crate::support::{Fixture, Opened, diagnostics, names, symbol};

const SOURCE: &str = "\
// Has a size.
class Base<int size> { int Size = size; }
class Wide<int size> : Base<size> { int Size = 64; }
class Mark;
class Unused<int spare>;
multiclass Pair<int width> {
  def _a : Base<width>;
  def _b : Wide<8>;
}
defm ADD : Pair<16>, Mark;
defm SUB : Pair<32>;
foreach n = [8, 16] in def ld#n : Base<n>;
def User { Base Used = !cast<Base>(\"ADD\" # \"_a\"); }
def : Mark;
";

/// Indexed once for each test, since a test has a thread of its own.
fn snapshot() -> Arc<Snapshot> {
    thread_local! {
        static INDEXED: Opened = Fixture::new(&[("t.td", SOURCE)]).snapshot();
    }
    INDEXED.with(|opened| Arc::clone(opened))
}

#[test]
fn every_identifier_resolves() {
    assert_eq!(diagnostics(&snapshot()), [""; 0]);
    assert_eq!(snapshot().summary().unresolved, 0);
}

fn related(name: &str, relation: Relation) -> Vec<String> {
    names(
        &snapshot()
            .cross_references()
            .related(symbol(&snapshot(), name).id, relation, Paging::ALL)
            .unwrap()
            .items,
    )
}

fn references(query: &ReferenceQuery, paging: Paging) -> Vec<(u32, u32, Role)> {
    let found = snapshot().cross_references().references(query, paging).unwrap().items;
    found.iter().map(|it| (it.place.line, it.place.column, it.role)).collect()
}

#[test]
fn symbols_of_one_name_are_told_apart() {
    let all = snapshot().symbol_table().named("size").unwrap();
    assert_eq!(names(&all), ["Base::size", "Wide::size"]);
    assert_eq!(
        references(&ReferenceQuery::to(all[1].id), Paging::ALL),
        [(3, 16, Role::Definition), (3, 29, Role::Reference)]
    );
    let at = |column| names(&snapshot().symbol_table().at(all[0].file, 3, column).unwrap());
    assert_eq!([at(29), at(32)], [["Wide::size"]; 2]);
    assert_eq!([at(0), at(28), at(33), at(999)], [[""; 0]; 4]);
    for symbol in all {
        let key =
            SymbolKey { name: "size".into(), scope: symbol.scope.clone(), ..SymbolKey::default() };
        assert_eq!(snapshot().symbol_table().by_key(&key).unwrap(), [symbol]);
    }
}

#[test]
fn pages_of_references_join_up() {
    let query = snapshot().cross_references().query_for_name("size").unwrap();
    let pages = [0, 3].map(|offset| references(&query, Paging { offset, limit: 3 }));
    assert_eq!(pages.concat(), references(&query, Paging::ALL));
    let next = |offset| {
        snapshot().cross_references().references(&query, Paging { offset, limit: 3 }).unwrap().next
    };
    assert_eq!([next(0), next(3), next(usize::MAX)], [Some(3), None, None]);
}

#[test]
fn a_computed_name_has_a_definition_and_the_casts_that_reach_it() {
    let record = symbol(&snapshot(), "ADD_a");
    assert_eq!((record.kind, record.definition.line, record.references), (SymbolKind::Def, 7, 1));
    let roles: Vec<_> = references(&ReferenceQuery::to(record.id), Paging::ALL);
    let roles: Vec<_> = roles.iter().map(|&(line, _, role)| (line, role)).collect();
    assert_eq!(roles, [(7, Role::Definition), (13, Role::Computed)]);
    assert_eq!(symbol(&snapshot(), "ld16").definition.line, 12);
}

#[test]
fn the_keyword_of_a_nameless_def_leads_to_its_record() {
    let found = snapshot().symbol_table().at(symbol(&snapshot(), "Mark").file, 14, 1).unwrap();
    assert_eq!(names(&found), ["anonymous_0"]);
}

#[test]
fn inheritance_goes_both_ways() {
    assert_eq!(related("Wide", Relation::Parents), ["Base"]);
    assert_eq!(related("Base", Relation::Children), ["Wide"]);
    assert_eq!(related("Wide::Size", Relation::Overrides), ["Base::Size"]);
    assert_eq!(related("Base::Size", Relation::OverriddenBy), ["Wide::Size"]);
    assert_eq!(related("Pair", Relation::Members), ["Pair::width", "Pair::_a", "Pair::_b"]);
    let mut parents = related("ADD_b", Relation::Parents);
    parents.sort();
    assert_eq!(parents, ["Mark", "Wide"]);
}

#[test]
fn instances_are_found_at_any_depth() {
    let all = ["ADD_a", "ADD_b", "SUB_a", "SUB_b", "ld8", "ld16"];
    assert_eq!(related("Base", Relation::Instances), all);
    assert_eq!(related("Mark", Relation::Instances), ["ADD_a", "ADD_b", "anonymous_0"]);
    assert_eq!(related("Pair", Relation::Instances), ["ADD", "SUB"]);
    assert_eq!(related("Pair::_b", Relation::Instances), ["ADD_b", "SUB_b"]);
    let made_by =
        |name| snapshot().evaluations().made_by(&symbol(&snapshot(), name), Paging::ALL).unwrap();
    assert_eq!(made_by("SUB").items, ["SUB_a", "SUB_b"]);
    assert_eq!(made_by("Pair").items, all[..4]);
}

#[test]
fn passed_values_are_followed_through_forwarding_arguments() {
    let argument = symbol(&snapshot(), "Base::size").id;
    let values = snapshot().cross_references().passed_values(argument, Paging::ALL).unwrap().items;
    let described = values.iter().map(|value| {
        let through = names(&snapshot().symbol_table().get_all(&value.through).unwrap()).join(" ");
        format!("{} {} {through}", value.place.line, value.text).trim_end().to_owned()
    });
    let expected = [
        "3 size",
        "7 width",
        "12 n",
        "8 8 Wide::size",
        "10 16 Pair::width",
        "11 32 Pair::width",
        "12 [8, 16] n",
    ];
    assert_eq!(described.collect::<Vec<_>>(), expected);
}

#[test]
fn lists_what_nothing_refers_to() {
    let snapshot = snapshot();
    let found = snapshot
        .symbol_table()
        .unreferenced(snapshot.roots().named("t").unwrap(), Paging::ALL)
        .unwrap()
        .items;
    assert_eq!(names(&found), ["Unused", "Unused::spare"]);
}

#[test]
fn an_outline_has_what_is_written_by_name() {
    let file = snapshot().sources().file("t.td").unwrap().id;
    let outline = snapshot().symbol_table().outline(file, Paging::first(9)).unwrap().items;
    let expected = ["Base", "Wide", "Mark", "Unused", "Pair", "Pair::_a", "Pair::_b", "ADD", "SUB"];
    assert_eq!(names(&outline), expected);
}

#[test]
fn a_declaration_has_its_signature_and_comment() {
    let found = snapshot().symbol_table().declaration(&symbol(&snapshot(), "Base")).unwrap();
    assert_eq!(found.signature, "class Base<int size>");
    assert_eq!(found.comment.as_deref(), Some("Has a size."));
}

#[test]
fn a_miss_offers_the_nearest_names() {
    let snapshot = snapshot();
    assert_eq!(snapshot.symbol_table().nearest_names("add_b").unwrap()[..2], ["ADD_b", "ADD_a"]);
    assert_eq!(snapshot.symbol_table().nearest_names("SUB").unwrap(), ["SUB_a", "SUB_b"]);
}
