//! Search, on indexed trees.

use regex::RegexBuilder;
use tdgrok_store::{
    FilePage, LinePage, LineResults, Query, QueryError, SearchError, SearchFields, Snapshot, Sort,
};

use crate::generated::with_build;
use crate::support::Fixture;
use crate::targets::several_targets;

const TOY: &str = r#"// Foo
class Foo<int size> { int Size = size; list<string> Tags = []; }
def A : Foo<4> { let Tags = ["x&y", "fast"]; }
foreach n = [8, 16] in def ld#n : Foo<n>;
class Target;
class Instruction { string Namespace = "Toy"; string AsmString; dag OutOperandList; dag InOperandList; }
def MUL_rr : Instruction { let AsmString = "mul.w $d, hwreg(MODE)"; }
def Toy : Target; // !cast
"#;

fn project() -> Fixture {
    with_build(Fixture::new(&[
        ("Toy/Toy.td", TOY),
        ("Toy/Lower.cpp", "int helper(int foo) {\r\n  return Toy::MUL_rr; // ld16\r\n}"),
        (
            "Other/Other.td",
            "// uses ld16 before it\nclass Foo;\ndef B : Foo;\nclass Target;\ndef Other : Target;\n",
        ),
        ("../build/ToyGenInstrInfo.inc", "int early = ld16;\nnamespace Toy { enum { MUL_rr }; }\n"),
    ]))
}

fn search(
    snapshot: &Snapshot,
    query: &str,
    start: usize,
    count: usize,
) -> Result<LineResults, SearchError> {
    snapshot
        .search()
        .lines(&Query::parse(&SearchFields::full(query))?, LinePage { start, count, path: None })
}

fn places(results: &LineResults) -> String {
    let places = results
        .hits
        .iter()
        .map(|hit| format!("{}:{}", hit.path.rsplit('/').next().unwrap(), hit.line));
    places.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let fixture = project();
    let snapshot = fixture.snapshot();
    for (query, expected) in cases {
        assert_eq!(places(&search(&snapshot, query, 0, 100).unwrap()), *expected, "{query}");
    }
}

#[track_caller]
fn check_symbols(cases: &[(&str, &str)]) {
    let fixture = project();
    let snapshot = fixture.snapshot();
    for (query, expected) in cases {
        let symbols = search(&snapshot, query, 0, 100).unwrap().symbols.first;
        let names: Vec<_> = symbols.iter().map(|found| found.symbol.name.as_str()).collect();
        assert_eq!(names.join(" "), *expected, "{query}");
    }
}

#[test]
fn definitions_come_first_and_generated_files_last() {
    check(&[
        ("ld16", "Toy.td:4 Other.td:1 Lower.cpp:2 ToyGenInstrInfo.inc:1"),
        ("LD16", "Toy.td:4 Other.td:1 Lower.cpp:2 ToyGenInstrInfo.inc:1"),
        ("MUL_rr", "Toy.td:7 Lower.cpp:2 ToyGenInstrInfo.inc:2"),
        ("foo", "Other.td:2 Toy.td:2 Other.td:3 Toy.td:1 Toy.td:3 Toy.td:4 Lower.cpp:1"),
    ]);
}

#[test]
fn defs_and_refs_see_symbols_and_mind_case() {
    check(&[
        ("defs:Foo path:Toy", "Toy.td:2"),
        ("defs:foo", ""),
        ("defs:ld*", "Toy.td:4"),
        ("defs:/ld[0-9]/", "Toy.td:4"),
        ("defs:/d8/", ""),
        ("refs:Foo path:Toy", "Toy.td:2 Toy.td:3 Toy.td:4"),
        ("defs:Toy::MUL_rr", "ToyGenInstrInfo.inc:2"),
        ("refs:helper", "Lower.cpp:1"),
        ("refs:Helper", ""),
    ]);
}

#[test]
fn operators_combine_files() {
    check(&[
        ("helper ld16", "Lower.cpp:1 Lower.cpp:2"),
        ("helper AND /earl./", ""),
        ("helper OR early", "Lower.cpp:1 ToyGenInstrInfo.inc:1"),
        ("ld16 -helper NOT /cla.s/", "ToyGenInstrInfo.inc:1"),
        ("(early OR uses) type:td", "Other.td:1"),
        ("defs:(A OR B)", "Other.td:3 Toy.td:3"),
        ("(ld16 path:Other) OR helper", "Other.td:1 Lower.cpp:1"),
        ("ld16 type:cxx", "Lower.cpp:2"),
        ("ld16 target:toy", "Toy.td:4 Lower.cpp:2 ToyGenInstrInfo.inc:1"),
        ("path:*.cpp", "Lower.cpp:1"),
    ]);
}

#[test]
fn code_can_be_typed_as_it_is() {
    check(&[
        ("!cast", "Toy.td:8"),
        ("hwreg(MODE)", "Toy.td:7"),
        ("\"A Foo\"", "Toy.td:3"),
        ("\"Foo A\"", ""),
        ("\"x&y\"", "Toy.td:3"),
        ("help", ""),
        ("hel?er", "Lower.cpp:1"),
        ("*elpe*", "Lower.cpp:1"),
        (r"/foo\) \{$/", "Lower.cpp:1"),
        ("/(?-i)foo/", "Lower.cpp:1"),
        ("toy/toy.td:3", "Toy.td:3"),
        ("/tree/Toy/Lower.cpp", "Lower.cpp:1"),
    ]);
}

#[test]
fn a_path_from_another_machine_leads_to_its_line() {
    check(&[
        ("/home/me/checkout/Toy/Toy.td:3:7", "Toy.td:3"),
        ("/home/me/checkout/Toy/Toy.td:3:7:", "Toy.td:3"),
        ("/home/me/build/ToyGenInstrInfo.inc:2", "ToyGenInstrInfo.inc:2"),
        ("/home/me/checkout/NoToy/Toy.td:3", ""),
        ("/home/me/checkout/Toy/Toy.td:300", ""),
    ]);
}

#[test]
fn a_comment_is_found_as_it_is_written() {
    check(&[
        ("// ld16", "Lower.cpp:2"),
        ("// uses ld16", "Other.td:1"),
        ("// foo path:Toy", "Toy.td:1"),
        ("// ld16 -path:Toy", ""),
        ("(// foo) OR early", "Toy.td:1 ToyGenInstrInfo.inc:1"),
        ("// type:cxx", "Lower.cpp:2"),
        (r"///\s!cast/", "Toy.td:8"),
    ]);
}

#[test]
fn a_filter_narrows_the_computed_names_that_hold_a_substring() {
    check_symbols(&[
        ("*d8*", "ld8"),
        ("*d8* target:Toy", "ld8"),
        ("/d8/ path:Toy type:td", "ld8"),
        ("*d8* target:Other", ""),
        ("*d8* -path:Toy", ""),
    ]);
}

#[test]
fn a_shared_record_is_of_the_target_that_was_asked_for() {
    let snapshot = several_targets().snapshot();
    for target in ["Gpu", "Ancient", "PC"] {
        let found = search(&snapshot, &format!("COPY target:{target}"), 0, 10).unwrap();
        assert_eq!(found.symbols.first[0].target.as_deref(), Some(target));
        assert_eq!(found.hits[0].defines[0].target.as_deref(), Some(target));
    }
}

#[test]
fn with_no_build_a_qualified_name_finds_the_record_and_its_uses() {
    let text = "class Target;\ndef Toy : Target;\ndef ADD;\ndef User { dag Op = (ADD); }\n";
    let snapshot = Fixture::new(&[("Toy.td", text)]).snapshot();
    assert_eq!(places(&search(&snapshot, "Toy::ADD", 0, 10).unwrap()), "Toy.td:3 Toy.td:4");
    assert_eq!(places(&search(&snapshot, "Other::ADD", 0, 10).unwrap()), "");
}

#[test]
fn filters_select_symbols() {
    check_symbols(&[
        ("isa:Foo", "B A ld8 ld16"),
        ("isa:foo target:Other", "B"),
        ("isa:Foo ld* -field:Size=8", "ld16"),
        ("field:Size=0x10", "ld16"),
        ("field:Size=4 OR field:Size=8", "A ld8"),
        ("field:tags=fast", "A"),
        ("field:AsmString=\"mul.w $d, hwreg(MODE)\"", "MUL_rr"),
        ("kind:class target:Other", "Foo Target"),
        ("kind:enumerator", "MUL_rr"),
        ("mul.w", "MUL_rr"),
        ("/^ld1.$/", "ld16"),
    ]);
    check(&[("refs:size kind:argument", "Toy.td:2"), ("isa:Foo target:Toy", "Toy.td:3 Toy.td:4")]);
}

#[test]
fn an_opcode_number_finds_its_instruction() {
    let fixture = project();
    let snapshot = fixture.snapshot();
    let isa = snapshot.evaluations().isa(snapshot.roots().named("Toy").unwrap()).unwrap();
    let opcode = isa.find("MUL_rr").unwrap().opcode().unwrap();
    check_symbols(&[
        (&format!("{opcode} target:Toy"), "MUL_rr"),
        (&format!("opcode:{opcode}"), "MUL_rr"),
    ]);
}

#[test]
fn a_bad_query_points_at_its_cause() {
    let fixture = project();
    let snapshot = fixture.snapshot();
    let (deep, wide, long) = ("(".repeat(40), "a ".repeat(64) + "b", "a".repeat(4096) + "b");
    for (query, cause, message) in [
        ("a (b OR c", "(", "never closed"),
        ("a b)", ")", "closes nothing"),
        ("a \"b", "\"", "never closed"),
        ("/ab", "/", "no closing"),
        ("x /a[b-a]/", "b-a", "bad regex"),
        (r"/a\nb/", r"/a\nb/", "within one line"),
        (r"/(\w{99}){99}/", r"/(\w{99}){99}/", "too costly"),
        ("a OR", "OR", "needs a term after"),
        ("AND a", "AND", "needs a term before"),
        ("defs:", "defs:", "needs a term after"),
        ("-a", "a", "only excludes"),
        ("kind:klass", "klass", "the kinds are class,"),
        ("field:Size", "Size", "NAME=VALUE"),
        ("isa:Fooo", "Fooo", "did you mean `Foo`"),
        ("field:Sise=1", "field:Sise=1", "did you mean `Size`"),
        ("a target:Toi", "Toi", "did you mean `Toy`"),
        (&deep, "(", "nests more than"),
        (&wide, "b", "more than 64 terms"),
        (&long, "b", "longer than 4096 bytes"),
    ] {
        let Err(SearchError::Query(QueryError { span, message: said, .. })) =
            search(&snapshot, query, 0, 1)
        else {
            panic!("{query} was not refused");
        };
        assert_eq!(&query[span], cause, "{query}");
        assert!(said.contains(message), "{query}: {said}");
    }
}

#[test]
fn no_query_panics() {
    let fixture = project();
    let snapshot = fixture.snapshot();
    let pieces = [
        "a",
        "é",
        "Foo",
        " ",
        "(",
        ")",
        "\"",
        "/",
        "\\",
        "*",
        "?",
        "-",
        "+",
        ":",
        "=",
        " OR ",
        "NOT ",
        "defs:",
        "field:",
        "kind:def ",
        "path:",
        "[",
        "\u{a0}",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        let query: String =
            (0..random.usize(1..8)).map(|_| random.choice(pieces).unwrap()).collect();
        match search(&snapshot, &query, 0, 5) {
            Err(SearchError::Query(error)) => {
                assert!(query.get(error.span.clone()).is_some(), "{query}: {error:?}")
            }
            other => drop(other.expect(&query)),
        }
    }
}

#[test]
fn results_by_file_keep_the_definition_among_their_lines() {
    let fixture = project();
    let snapshot = fixture.snapshot();
    let query = Query::parse(&SearchFields {
        full: "foo".into(),
        path: "Toy".into(),
        ..SearchFields::default()
    })
    .unwrap();
    let page = FilePage { start: 0, count: 1, lines_per_file: 1, sort: Sort::Relevance };
    let results = snapshot.search().files(&query, page).unwrap();
    let (file, hit) = (&results.files[0], &results.files[0].hits[0]);
    assert_eq!((results.total, results.files.len(), file.more), (2, 1, true));
    assert_eq!((hit.line, hit.column, &hit.text[hit.marks[0].clone()]), (2, 7, "Foo"));
    assert_eq!(hit.defines[0].symbol.name, "Foo");
}

#[test]
fn suggestions_complete_names_and_mnemonics_in_any_case() {
    let fixture = project();
    let snapshot = fixture.snapshot();
    let suggest = |prefix| {
        snapshot
            .search()
            .suggest(prefix, 5)
            .unwrap()
            .into_iter()
            .map(|it| it.phrase)
            .collect::<Vec<_>>()
    };
    assert_eq!(suggest("mu"), ["mul.w", "MUL_rr"]);
    assert_eq!(suggest("MU"), ["MUL_rr", "mul.w"]);
    assert_eq!(suggest("LD"), ["ld8", "ld16"]);
}

#[test]
fn a_huge_line_gives_an_excerpt_that_holds_the_match() {
    let fixture = Fixture::new(&[("a.td", &format!("// {}needle", "hay ".repeat(1_250_000)))]);
    let snapshot = fixture.snapshot();
    let hit = &search(&snapshot, "needle", 0, 1).unwrap().hits[0];
    assert_eq!((&hit.text[hit.marks[0].clone()], hit.column), ("needle", 5_000_004));
    assert!(hit.cut_start && !hit.cut_end && hit.text.len() < 500);

    assert_eq!(search(&snapshot, r"/\w+dle$/", 0, 1).unwrap().total, 1);
    let costly = search(&snapshot, "/(.{20}){100}needle/", 0, 1).unwrap();
    assert!(
        costly.total == 0 && costly.cut_short.unwrap().contains("too long for so large a regex")
    );
}

#[test]
fn a_pattern_for_too_many_names_is_refused_or_only_sought_as_text() {
    let fixture = Fixture::new(&[("a.td", "foreach n = 0...50000 in def R#n;\n// R1x\n")]);
    let snapshot = fixture.snapshot();
    let refusal = search(&snapshot, "defs:R*", 0, 1).unwrap_err().to_string();
    assert!(refusal.contains("stands for more than 50000 names"), "{refusal}");
    let text = search(&snapshot, "R*", 0, 9).unwrap();
    assert_eq!((places(&text), text.symbols.total), ("a.td:1 a.td:2".into(), 0));
    assert!(text.cut_short.unwrap().contains("only its text"));
}

#[test]
fn an_anonymous_record_marks_no_text() {
    let snapshot = Fixture::new(&[("a.td", "class Pattern;\ndef : Pattern;\n")]).snapshot();
    let hits = search(&snapshot, "anonymous_0", 0, 9).unwrap().hits;
    assert_eq!((hits[0].line, &hits[0].marks[..]), (2, &[][..]));
}

#[test]
fn a_total_that_is_not_counted_to_the_end_says_so_and_paging_goes_on() {
    let fixture =
        Fixture::new(&[("a.inc", &format!("// needle{}\n", " ".repeat(16 << 10)).repeat(1100))]);
    let snapshot = fixture.snapshot();
    let first = search(&snapshot, "needle", 0, 10).unwrap();
    assert!(first.cut_short.is_some() && first.total < 1100 && first.next == Some(10));
    let last = search(&snapshot, "needle", 1095, 10).unwrap();
    assert_eq!((last.total, last.hits.len(), last.next, last.cut_short), (1100, 5, None, None));
}

#[test]
fn an_edit_replaces_the_files_text_in_the_index() {
    let fixture = Fixture::new(&[("a.td", "// before"), ("b.td", "// before")]);
    fixture.snapshot();
    fixture.write("a.td", "// after");
    let snapshot = fixture.snapshot();
    assert_eq!(places(&search(&snapshot, "before OR /afte./", 0, 9).unwrap()), "a.td:1 b.td:1");
    assert_eq!(
        snapshot
            .search()
            .files(
                &Query::parse(&SearchFields::full("before")).unwrap(),
                FilePage { start: 0, count: 9, lines_per_file: 9, sort: Sort::Path }
            )
            .unwrap()
            .total,
        1
    );
}

/// Many short files of a few letters, so that a plan that asks for one trigram too many loses lines.
#[test]
fn regexes_and_substrings_find_the_lines_that_a_plain_scan_finds() {
    let mut random = fastrand::Rng::with_seed(11);
    let letters = ['a', 'b', 'c', 'K', 's', '0', '1', '_', ' ', 'é', 'É', '\u{212a}', 'ſ'];
    let line = |random: &mut fastrand::Rng| {
        (0..random.usize(..14)).map(|_| random.choice(letters).unwrap()).collect::<String>()
    };
    let files: Vec<Vec<String>> =
        (0..200).map(|_| (0..random.usize(1..6)).map(|_| line(&mut random)).collect()).collect();
    let fixture = Fixture::new(&[]);
    for (number, lines) in files.iter().enumerate() {
        let end = ["\n", "\r\n"][number % 2];
        fixture.write(&format!("{number:03}.inc"), lines.join(end) + end);
    }
    let snapshot = fixture.snapshot();

    let mut with_hits = 0;
    for round in 0..600 {
        let (query, pattern) = if round % 4 == 0 {
            let part: String =
                (0..random.usize(1..5)).map(|_| random.choice(&letters[..8]).unwrap()).collect();
            (format!("*{part}*"), part)
        } else {
            let pattern = random_regex(&mut random, 2);
            (format!("/{pattern}/"), pattern)
        };
        let regex = RegexBuilder::new(&pattern).case_insensitive(true).build().unwrap();
        let mut expected = Vec::new();
        for (number, lines) in files.iter().enumerate() {
            let matching = (1..).zip(lines).filter(|(_, line)| regex.is_match(line));
            expected.extend(matching.map(|(line, _)| format!("{number:03}.inc:{line}")));
        }
        with_hits += usize::from(!expected.is_empty());
        assert_eq!(
            places(&search(&snapshot, &query, 0, 10_000).unwrap()),
            expected.join(" "),
            "{query}"
        );
    }
    assert!(with_hits > 300, "only {with_hits} patterns matched anything");
}

fn random_regex(random: &mut fastrand::Rng, depth: u32) -> String {
    let atoms = [
        "a", "b", "c", "k", "S", "0", "_", "é", "ab", "c1", "[ab]", "[a-c0]", "[^a]", ".", "[0-9]",
        r"\s", "[é-ü]", r"(?:\b)", "(?:^)", "(?:$)", "(?-i:K)",
    ];
    let repeats = ["", "", "", "", "", "?", "*", "+", "{2}", "{1,2}", "{2,}", "{4}", "+?"];
    let piece = |_| {
        let atom = match depth > 0 && random.u8(..4) == 0 {
            true if random.bool() => {
                format!("({}|{})", random_regex(random, depth - 1), random_regex(random, depth - 1))
            }
            true => format!("({})", random_regex(random, depth - 1)),
            false => random.choice(atoms).unwrap().to_owned(),
        };
        atom + random.choice(repeats).unwrap()
    };
    (0..depth + 1).map(piece).collect()
}
