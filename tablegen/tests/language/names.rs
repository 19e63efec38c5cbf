//! What identifiers resolve to.

use tdgrok_tablegen::{Dialect, Evaluation, TokenClass, tokens};

use crate::support::*;

/// For each occurrence of a symbol with this name: its place, its role, and the symbol's place.
fn uses(evaluation: &Evaluation, name: &str) -> Vec<String> {
    let names = &evaluation.names;
    let all = names.occurrences.iter().map(|it| (it, names.symbols[it.symbol.index()]));
    let named = all.filter(|(_, symbol)| evaluation.records.text(symbol.name) == name);
    named
        .map(|(it, symbol)| {
            format!("{} {:?} {}", at(evaluation, it.span), it.role, at(evaluation, symbol.span))
        })
        .collect()
}

#[test]
fn names_are_told_apart_by_scope_even_where_nothing_is_made() {
    let evaluation = clean(
        "class A<int n> { int x = n; }
class B<int n> : A<n>;
multiclass M<int n> { if 0 then def a : A<n>; foreach n = []<int> in def b : A<n>; }",
    );
    let expected = [
        "1:13 Definition 1:13",
        "1:26 Reference 1:13",
        "2:13 Definition 2:13",
        "2:20 Reference 2:13",
        "3:18 Definition 3:18",
        "3:43 Reference 3:18",
        "3:55 Definition 3:55",
        "3:80 Reference 3:55",
    ];
    assert_eq!(uses(&evaluation, "n"), expected);
}

#[test]
fn fields_resolve_by_type_and_lets_write_them() {
    let evaluation = clean(
        "class A { int f; }
class B { int f; }
class C<B b> : A { let f = b.f; }
let f = 1 in { def X : A; def Y : B; }",
    );
    let expected = [
        "1:15 Definition 1:15",
        "2:15 Definition 2:15",
        "3:24 Write 1:15",
        "3:30 Reference 2:15",
        "4:5 Write 1:15",
        "4:5 Write 2:15",
    ];
    assert_eq!(uses(&evaluation, "f"), expected);
}

#[test]
fn a_cast_refers_to_each_record_that_it_reaches() {
    let evaluation = clean(
        "class R; foreach n = [8, 16] in def ld#n : R;
multiclass M<int n> { def a { R r = !cast<R>(\"ld\" # n); } }
defm X : M<16>;",
    );
    assert_eq!(uses(&evaluation, "ld16"), ["2:46 Computed 1:37"]);
    assert_eq!(uses(&evaluation, "ld8"), [""; 0]);
    assert_eq!(uses(&evaluation, "ld#n"), ["1:37 Definition 1:37"]);
}

#[test]
fn a_class_is_defined_where_its_body_is() {
    let evaluation = clean("class C;\nclass D { C c; }\nclass C { int x; }");
    assert_eq!(
        uses(&evaluation, "C"),
        ["1:7 Declaration 3:7", "2:11 Reference 3:7", "3:7 Definition 3:7"]
    );
}

#[test]
fn an_included_file_sees_what_came_before_it() {
    let files = [("root.td", "class Base;\ninclude \"leaf.td\""), ("leaf.td", "\ndef L : Base;")];
    let evaluation = eval_files(&files, Dialect::NEWEST);
    assert_eq!(uses(&evaluation, "Base"), ["1:7 Definition 1:7", "2:9 Reference 1:7"]);
}

#[test]
fn every_identifier_has_an_occurrence_unless_it_is_pasted_text() {
    for (name, text) in cases(ACCEPTED).into_iter().filter(|case| case.0 != "preprocessor") {
        let names = clean(text).names;
        let is_linked =
            |start: usize| names.occurrences.iter().any(|it| it.span.start as usize == start);
        let identifiers = tokens(text).filter(|token| token.0 == TokenClass::Identifier);
        let loose: Vec<&str> =
            identifiers.filter(|it| !is_linked(it.1.start)).map(|it| &text[it.1]).collect();
        assert_eq!(loose, if name == "strings" { &["word"][..] } else { &[] }, "{name}");
        assert!(names.unresolved.is_empty(), "{name}");
    }
}
