//! The programs of `tests/cases`. `cargo xtask conformance language` runs them on llvm-tblgen too.

use std::fmt::Write;

use tdgrok_tablegen::{DecodeError, Dialect, Records};

use crate::support::*;

fn json(records: &Records) -> String {
    let mut text = Vec::new();
    records.write_json(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn accepted_programs_give_these_records() {
    let show = |(name, text)| format!("//--- {name}\n{}", defs(&clean(text)));
    insta::assert_snapshot!(cases(ACCEPTED).into_iter().map(show).collect::<String>());
}

#[test]
fn rejected_programs_fail_at_the_marked_line() {
    for (name, text) in cases(REJECTED) {
        let marked =
            |(line, text): (u32, &'static str)| Some((line, text.split_once("// error: ")?.1));
        let (line, quoted) = (1..).zip(text.lines()).find_map(marked).unwrap();
        let found = errors(&eval(text));
        let is_right =
            |first: &String| first.starts_with(&format!("{line}:")) && first.contains(quoted);
        assert!(found.first().is_some_and(is_right), "{name}: {found:?}");
    }
}

#[test]
fn each_switch_flips_in_its_release() {
    let table = include_str!("../../src/dialect.rs").split("switches! {").nth(1).unwrap();
    let rows = table.lines().take_while(|&line| line != "}").filter(|line| !line.contains("///"));
    let switches: Vec<_> =
        rows.flat_map(|row| row.trim_matches([' ', ',']).split_once(" = ")).collect();
    let cases = cases(DIALECTS);
    assert_eq!(switches.len(), cases.len());
    let mut shown = String::new();
    for (name, release) in switches {
        let text = cases.iter().find(|case| case.0 == name).expect(name).1;
        let release: u32 = release.parse().unwrap();
        let [before, after] = [release - 1, release].map(|release| {
            let evaluation = eval_files(&[("case.td", text)], Dialect::new(release).unwrap());
            match errors(&evaluation).first() {
                Some(error) => format!("{error}\n"),
                None if name == "JsonLocations" => json(&evaluation.records),
                None => defs(&evaluation),
            }
        });
        assert_ne!(before, after, "{name}");
        write!(shown, "//--- {name}, before {release}\n{before}//--- from {release}\n{after}")
            .unwrap();
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn an_operator_of_another_release_says_which_have_it() {
    let in_release = |release, value: &str| {
        let text = format!("def o; defvar x = {value};");
        errors(&eval_files(&[("case.td", &text)], Dialect::new(release).unwrap())).concat()
    };
    let too_new = "1:19: LLVM 15 has no operator `!div` (dialects 16 to 22 have it)";
    assert_eq!([15, 16].map(|release| in_release(release, "!div(4, 2)")), [too_new, ""]);
    let too_old = "1:19: LLVM 22 has no operator `!getop` (dialects 10 to 21 have it)";
    assert_eq!([21, 22].map(|release| in_release(release, "!getop((o))")), ["", too_old]);
}

#[test]
fn json_has_llvm_tblgens_shape() {
    let text = "class C; def op;\ndef A : C { field bits<2> b; bits<2> c = {b{1}, 1}; dag d = (op:$n ?:$a); }";
    insta::assert_snapshot!(json(&clean(text).records));
}

#[test]
fn stored_records_read_back_the_same() {
    let describe = |records: &Records| {
        let histories = |record: tdgrok_tablegen::Record| {
            let fields: Vec<_> = record.fields().map(|field| field.history()).collect();
            format!("{:?} {:?} {fields:?}", records.place(record.span()), record.origin())
        };
        json(records) + &records.iter().map(histories).collect::<String>()
    };
    for (name, text) in cases(ACCEPTED) {
        let (records, again) = (clean(text).records, clean(text).records);
        let bytes = records.to_bytes();
        assert_eq!(bytes, again.to_bytes(), "{name}");
        assert_eq!(describe(&Records::from_bytes(&bytes).unwrap()), describe(&records), "{name}");
        let cut = Records::from_bytes(&bytes[..bytes.len() - 1]);
        assert!(matches!(cut, Err(DecodeError::Damaged)), "{name}");
    }
    assert!(matches!(Records::from_bytes(&[3]), Err(DecodeError::Format(3))));
}

/// The first release wrote these bytes for the case.
#[test]
fn records_of_the_first_format_are_still_read() {
    let stored = Records::from_bytes(include_bytes!("../cases/format-1.bin")).unwrap();
    let text = "class C<int n> { bits<40> b = n; } multiclass M { def _a : C<5>; } defm X : M;";
    assert_eq!(json(&stored), json(&clean(text).records));
}

#[test]
fn evaluation_goes_on_after_errors() {
    let text = "class C { int a; int b = ; int c = 3; }
        def Broken : C, Missing { let gone = 1; let a = 1; }
        let a = Unknown in { def Inner : C; def ) ; def After : C; }
        include \"nowhere.td\"
        def Unclosed : C { let a = 2;
        def Last : C;";
    let evaluation = eval(text);
    let lines: Vec<_> = errors(&evaluation).iter().map(|it| it[..1].to_owned()).collect();
    assert_eq!(lines, ["1", "2", "3", "3", "4", "6"], "{:?}", errors(&evaluation));
    let names: Vec<_> = evaluation.records.iter().map(|record| record.name()).collect();
    assert_eq!(names, ["Broken", "Inner", "After", "Unclosed", "Last"]);
    assert_eq!(evaluation.records.get("Last").unwrap().int("c"), Some(3));
}

#[test]
fn an_error_shows_the_instantiations_under_way() {
    let evaluation = eval(
        "class V<int n> { int r = !div(1, n); }
        multiclass Inner<int n> { def a { int x = V<n>.r; } }
        multiclass Outer<int n> { defm b : Inner<!sub(n, 1)>; }
        foreach i = [1] in defm X : Outer<i>;",
    );
    let frames = evaluation.diagnostics[0].stack.iter();
    let frames: Vec<_> =
        frames.map(|(span, label)| format!("{} {label}", at(&evaluation, *span))).collect();
    let expected = [
        "2:51 while making `V<0>`",
        "2:39 in this definition",
        "3:44 in this use of `Inner`",
        "4:37 in this use of `Outer`",
        "4:9 with `i` = 1",
    ];
    assert_eq!(frames, expected);
}

#[test]
fn a_leading_include_is_a_prefix() {
    let files = [
        ("outer.td", "// first\ninclude \"inner.td\"\nclass Late; def : Late; include \"more.td\""),
        ("inner.td", "class C; def : C; def A;"),
        ("more.td", "def B;"),
    ];
    let mut outer = eval_files(&files, Dialect::NEWEST);
    let [prefix] = outer.prefixes[..] else { panic!("{:?}", outer.prefixes) };
    assert_eq!(outer.sources[prefix.file.index()].path, "inner.td");
    outer.records.truncate(prefix.records, prefix.classes);
    assert_eq!(json(&outer.records), json(&eval_files(&files[1..], Dialect::NEWEST).records));
    assert!(outer.records.get("B").is_none() && outer.records.class("Late").is_none());
}
