//! Input that is untidy, endless, enormous or damaged.

use std::sync::mpsc;
use std::time::Duration;

use tdgrok_tablegen::{Dialect, Lineage, Records, tokens};

use crate::support::*;

/// Only there to end a test that hangs: the machine may be busy, and this build is not optimized.
const DEADLINE: Duration = Duration::from_secs(120);

fn in_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()));
    receiver.recv_timeout(DEADLINE).expect("the evaluation hung or panicked")
}

#[track_caller]
fn assert_refused(text: impl Into<String>, line: u32, cause: &str) {
    let text = text.into();
    let found = in_time(move || errors(&eval(&text)));
    let is_right = |it: &String| it.starts_with(&format!("{line}:")) && it.contains(cause);
    assert!(found.first().is_some_and(is_right), "{:.400}", format!("{found:?}"));
    assert!(found[1..].iter().all(|it| !it.contains("nothing after this")), "{found:?}");
}

/// Line 1, and then lines that each use the one before, with `#` for its number and `@` for theirs.
fn chain(first: &str, step: &str, count: usize) -> String {
    let line =
        |index: usize| step.replace('@', &(index + 1).to_string()).replace('#', &index.to_string());
    (0..count).map(line).fold(first.to_owned(), |text, line| text + " " + &line)
}

#[test]
fn line_ends_make_no_difference() {
    let text = "#ifndef X\n#define X // \u{fffd}\ndef A { code c = [{a\nb}]; int n = !size(c); }\n#endif\n";
    let expected = defs(&clean(text));
    assert!(expected.contains("int n = 3;"));
    assert_eq!(defs(&clean(&text.replace('\n', "\r\n"))), expected);
    assert_eq!(defs(&clean(&text.replace('\n', "\r"))), expected);
    assert_eq!(defs(&clean(text.trim_end())), expected);
}

#[test]
fn columns_count_characters() {
    assert!(errors(&eval("def A;\r\n/* größe */ def B : C;"))[0].starts_with("2:21:"));
    assert!(errors(&eval("def Y { let Nope = 1; }"))[0].starts_with("1:13:"));
}

#[test]
fn a_file_that_includes_itself() {
    assert_refused("\ninclude \"case.td\"", 2, "includes itself");
    let guarded = clean("#ifndef G\n#define G\ninclude \"case.td\"\ndef A;\n#endif");
    assert_eq!(defs(&guarded), "def A {\n}\n");
}

#[test]
fn includes_that_double() {
    let found = in_time(|| {
        let text = |index: usize| format!("include \"{0}\" include \"{0}\"", index + 1);
        let files: Vec<_> = (0..60).map(|index| (index.to_string(), text(index))).collect();
        let mut files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
        files.push(("60", ""));
        errors(&eval_files(&files, Dialect::NEWEST))
    });
    assert!(found[0].contains("limit of 20000 includes"), "{found:?}");
}

#[test]
fn endless_recursion() {
    assert_refused(
        "class R<int n> { int x = R<!add(n, 1)>.x; }\ndef A : R<0>;",
        1,
        "class values made inside",
    );
    assert_refused(
        "class R<int n> { int x = R<n>.x; }\ndef A : R<0>;",
        1,
        "class values made inside",
    );
    let waiting = format!("int f@ = ?; let f# = {}f@{};", "!not(".repeat(20), ")".repeat(20));
    assert_refused(chain("def A { int f0;", &waiting, 6000) + " }", 1, "values that wait");
    assert_refused("class R : R;\ndef A : R;", 1, "inherit from itself");
}

#[test]
fn deep_recursion_that_ends_is_fine() {
    let text = "class Sum<int n> { int r = !if(n, !add(n, Sum<!sub(n, 1)>.r), 0); }
        def A { int x = Sum<5000>.r; }";
    assert_eq!(clean(text).records.get("A").unwrap().int("x"), Some(12_502_500));
}

#[test]
fn extreme_nesting() {
    for opening in ["[", "(o ", "{", "!not(", "C<", "a#"] {
        assert_refused(
            format!("def o;\ndefvar x = {}", opening.repeat(100_000)),
            2,
            "levels of nesting",
        );
    }
    for opening in ["let x = 1 in ", "if 1 then { ", "foreach i = [1] in "] {
        assert_refused(format!("def o;\n{}", opening.repeat(100_000)), 2, "levels of nesting");
    }
    assert_refused(format!("def A {{ {} }}", "list<".repeat(100_000)), 1, "levels of nesting");
    assert_refused(format!("defvar x = a{};", ".b".repeat(100_000)), 1, "levels of nesting");
    assert_refused(
        "def o; defvar d = !foldl((o), !range(9999), a, b, (o a));",
        1,
        "levels of nesting",
    );
    assert_refused(chain("class C0;", "class C@ : C#;", 3000), 1, "superclasses");
    clean(&format!("defvar x = {}1{};", "[".repeat(1000), "]".repeat(1000)));
}

#[test]
fn huge_ranges() {
    assert_refused("foreach i = 0...2000000000 in def A#i;", 1, "elements");
    assert_refused("defvar l = !range(2000000000);", 1, "elements");
    assert_refused("defvar l = !listsplat(0, 2000000000);", 1, "elements");
    assert_refused("defvar l = [1];\ndefvar m = l[0...2000000000];", 2, "elements");
    assert_refused("def A { bits<2000000000> b; }", 1, "bits");
    assert_refused("def A { bits<2> b; let b{2000000000-0} = 0; }", 1, "bits");
}

#[test]
fn values_that_double() {
    assert_refused(
        chain("defvar v0 = \"ab\";", "defvar v@ = !strconcat(v#, v#);", 64),
        1,
        "bytes in a string",
    );
    assert_refused(
        chain("defvar v0 = [1];", "defvar v@ = !listconcat(v#, v#);", 64),
        1,
        "elements",
    );
    assert_refused(
        chain("def o; defvar v0 = (o);", "defvar v@ = (o v#, v#);", 64),
        1,
        "parts in one value",
    );
    assert_refused(chain("defvar v0 = 0b1;", "defvar v@ = {v#, v#};", 64), 1, "bits");
}

#[test]
fn work_that_multiplies() {
    let doubling = "multiclass M@ { defm a : M#; defm b : M#; }";
    assert_refused(chain("multiclass M0 { def x; }", doubling, 64), 1, "MiB of records");
    assert_refused(
        "foreach a = 0...9999 in foreach b = 0...9999 in foreach c = 0...9999 in {}",
        1,
        "MiB of records",
    );
    let tree = "class T<int d, int n> { int r = !if(d, !add(T<!sub(d, 1), !mul(n, 2)>.r, \
        T<!sub(d, 1), !add(!mul(n, 2), 1)>.r), 1); } def A : T<60, 1>;";
    assert_refused(tree, 1, "steps for one statement");
}

#[test]
fn errors_are_limited_and_dumps_are_not() {
    let found = errors(&eval("foreach i = 1...1500 in { dump \"d\"; assert 0, \"\" # i; }"));
    let (dumps, failures): (Vec<_>, Vec<_>) = found.iter().partition(|it| *it == "1:27: d");
    assert_eq!((dumps.len(), failures.len()), (1500, 1001));
    assert_eq!(
        failures[999..],
        ["1:44: assertion failed: 1000", "1:44: no more than 1000 errors are kept"]
    );
}

#[test]
fn dumps_count_as_memory() {
    let long = chain("defvar s0 = \"ab\";", "defvar s@ = !strconcat(s#, s#);", 14);
    let last = in_time(move || {
        let mut evaluation = eval(&format!("{long} foreach i = 0...999999 in dump s14;"));
        evaluation.diagnostics.pop().unwrap().message
    });
    assert!(last.ends_with("limit of 480 MiB of records and values"), "{last:.100}");
}

#[test]
fn mutated_sources_give_diagnostics_in_place() {
    in_time(|| {
        let sources: Vec<&str> =
            [ACCEPTED, DIALECTS, REJECTED].into_iter().flat_map(cases).map(|it| it.1).collect();
        let (accepted, mut rng) = (cases(ACCEPTED).len(), fastrand::Rng::with_seed(1));
        let words: Vec<&str> =
            sources.iter().flat_map(|text| tokens(text).map(|it| &text[it.1])).collect();
        let rounds =
            std::env::var("TDGROK_MUTATIONS").map_or(4000, |rounds| rounds.parse().unwrap());
        for _ in 0..rounds {
            let among = if rng.bool() { accepted } else { sources.len() };
            let mut text = sources[rng.usize(..among)].to_owned();
            for _ in 0..rng.usize(1..4) {
                let Some((class, range)) = rng.choice(tokens(&text).collect::<Vec<_>>()) else {
                    break;
                };
                // A word of the same class keeps the syntax whole, and so reaches the engine.
                let alike = |word: &&str| tokens(word).next().is_some_and(|it| it.0 == class);
                let mut any = std::iter::repeat_with(|| words[rng.usize(..words.len())]).take(200);
                let word = any.find(|word| range.start % 3 == 0 || alike(word)).unwrap_or("é");
                text.replace_range(range, if rng.usize(..8) == 0 { "" } else { word });
            }
            let dialect = Dialect::new(rng.u32(10..=30).min(22)).unwrap();
            let outcome = std::panic::catch_unwind(|| explore(&text, dialect));
            assert!(outcome.is_ok(), "in {dialect:?}:\n{text}");
        }
    });
}

/// Evaluates, and asks the result everything.
fn explore(text: &str, dialect: Dialect) {
    let evaluation = eval_files(&[("case.td", text)], dialect);
    let spans = evaluation.diagnostics.iter().map(|it| it.span);
    for span in spans.chain(evaluation.names.occurrences.iter().map(|it| it.span)) {
        assert!(text.get(span.start as usize..span.end as usize).is_some());
    }
    let records = Records::from_bytes(&evaluation.records.to_bytes()).unwrap();
    records.write_text(&mut Vec::new()).unwrap();
    records.write_json(&mut Vec::new()).unwrap();
    let usage = records.usage();
    for record in records.iter().take(50) {
        for (user, field) in usage.users(record) {
            assert!(user.value(field).unwrap().to_string().contains(record.name()));
        }
        let name: String = record.name_pieces().into_iter().map(|piece| piece.0).collect();
        assert_eq!(name, record.name());
        assert!(!record.origin().is_empty() && record.readable().len() < 1 << 20);
        for Lineage { field, story, .. } in record.lineages() {
            let passed: Vec<_> = field.history().iter().map(|it| !it.passed.is_empty()).collect();
            assert!(!passed.is_empty(), "{}", field.name());
            assert_eq!(story.passed().collect::<Vec<_>>(), passed, "{}", field.name());
            let bits = field.value().as_bits().map_or(0, |bits| bits.len());
            assert!(bits == 0 || bits == field.bit_sources().len());
        }
    }
}
