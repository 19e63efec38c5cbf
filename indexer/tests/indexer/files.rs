//! Folders, text, links and diagnostics.

use tdgrok_store::{FileKind, LinkTarget, Paging, ReferenceQuery, Snapshot};

use crate::support::{Fixture, diagnostics, paths, symbol};

/// A line's links, each as its text and the place that it leads to.
fn links(snapshot: &Snapshot, path: &str, line: u32) -> Vec<String> {
    let window = snapshot
        .sources()
        .window(snapshot.sources().file(path).unwrap().id, line..line + 1)
        .unwrap();
    let [line] = &window.lines[..] else { panic!("{path} has no line {line}") };
    let target = |target: &LinkTarget| match target {
        LinkTarget::Symbols { symbols, .. } => window.symbols[&symbols[0]].definition.to_string(),
        LinkTarget::Line { file, line } => {
            format!("{}:{line}", snapshot.sources().file_by_id(*file).path)
        }
    };
    line.links
        .iter()
        .map(|it| format!("{} {}", &line.text[it.range.clone()], target(&it.target)))
        .collect()
}

#[test]
fn a_leaf_links_to_what_its_root_declared() {
    let root = ("root.td", "class Base;\ninclude \"leaf.td\"\n");
    let snapshot = Fixture::new(&[root, ("leaf.td", "def L : Base;\n")]).snapshot();
    assert_eq!(links(&snapshot, "leaf.td", 1), ["L leaf.td:1:5", "Base root.td:1:7"]);
    assert_eq!(links(&snapshot, "root.td", 2), ["\"leaf.td\" leaf.td:1"]);
    assert_eq!(diagnostics(&snapshot), [""; 0]);

    let [root, leaf] = ["root.td", "leaf.td"].map(|path| snapshot.sources().file(path).unwrap().id);
    let includes = snapshot.sources().includes(root).unwrap();
    assert_eq!(
        (includes[0].place.to_string(), &*includes[0].target),
        ("root.td:2:9".into(), "leaf.td")
    );
    assert_eq!(snapshot.sources().included_by(leaf).unwrap(), includes);
}

#[test]
fn takes_every_file_that_is_not_hidden_whatever_git_ignores() {
    let fixture = Fixture::new(&[
        ("lib/A/A.td", "def A;\n"),
        ("lib/A/parser/Parser.cpp", "int parse();\n"),
        ("lib/A/README.txt", "Not source.\n"),
        ("tools/Tool.cpp", "int main();\n"),
        ("build/AGen.inc", "/* TableGen'erated file */\nenum { Ignored };\n"),
        (".gitignore", "build/\n"),
        (".git/Hidden.td", "def Hidden;\n"),
    ]);
    let snapshot = fixture.snapshot();
    assert_eq!(
        paths(&snapshot),
        [
            "lib/A/A.td",
            "lib/A/parser/Parser.cpp",
            "tools/Tool.cpp",
            "lib/A/README.txt",
            "build/AGen.inc"
        ]
    );
    assert_eq!(
        snapshot.sources().file_by_id(symbol(&snapshot, "Ignored").file).kind,
        FileKind::Generated
    );
}

#[test]
fn a_folder_lists_folders_first_with_their_totals() {
    let files = [
        ("b.td", "def B;\n"),
        ("z/x.td", "def X;\n\n"),
        ("z/y/y.td", "def Y : Nope;"),
        ("z.td", ""),
    ];
    let snapshot = Fixture::new(&files).snapshot();
    let listing = |path| {
        let entries = snapshot.sources().folder(path)?.into_iter();
        Some(entries.map(|it| (it.name, it.files, it.lines, it.errors)).collect::<Vec<_>>())
    };
    let top = vec![("z".into(), 2, 3, 1), ("b.td".into(), 1, 1, 0), ("z.td".into(), 1, 0, 0)];
    assert_eq!(listing(""), Some(top));
    assert_eq!(listing("z/y/"), Some(vec![("y.td".into(), 1, 1, 1)]));
    assert_eq!((listing("b.td"), listing("y")), (None, None));
    let error = snapshot.sources().file("y.td").unwrap_err().to_string();
    assert_eq!(error, "there is no file named `y.td`; did you mean `z/y/y.td`?");
}

#[test]
fn any_window_of_a_long_file_has_its_text_and_links() {
    let text: String = (2..=20_000).map(|line| format!("def R{line} : Base;\n")).collect();
    let text = format!("class Base;\n{text}");
    let snapshot = Fixture::new(&[("long.td", &text)]).snapshot();
    let file = snapshot.sources().file("long.td").unwrap();
    assert_eq!(file.lines, 20_000);

    let window = snapshot.sources().window(file.id, 0..u32::MAX).unwrap();
    assert!(window.lines.iter().map(|line| line.text.as_str()).eq(text.lines()));
    assert!(window.lines[1..].iter().all(|line| line.links.len() == 2));
    assert_eq!(links(&snapshot, "long.td", 15_000), ["R15000 long.td:15000:5", "Base long.td:1:7"]);
    assert_eq!(snapshot.sources().window(file.id, 20_001..30_000).unwrap().lines, []);
    let lines =
        snapshot.sources().lines(&[(file.id, 19_999), (file.id, 1), (file.id, 20_001)]).unwrap();
    assert_eq!(lines, ["def R19999 : Base;", "class Base;", ""]);
    assert_eq!(snapshot.sources().text(file.id).unwrap(), text);
}

#[test]
fn a_file_as_really_saved_reads_clean_and_downloads_unchanged() {
    let bytes = b"\xef\xbb\xbfclass A;\r\n/* caf\xe9 */ def B : A;";
    let fixture = Fixture::new(&[("plain.td", "def Plain;\n")]);
    fixture.write("odd.td", bytes);
    let snapshot = fixture.snapshot();
    assert_eq!(links(&snapshot, "odd.td", 2), ["B odd.td:2:16", "A odd.td:1:7"]);

    let raw = |path| {
        let pieces = snapshot.raw(snapshot.sources().file(path).unwrap().id).unwrap();
        pieces.flat_map(Result::unwrap).collect::<Vec<u8>>()
    };
    assert_eq!((raw("odd.td"), raw("plain.td")), (bytes.to_vec(), b"def Plain;\n".to_vec()));
    let query = ReferenceQuery::to(symbol(&snapshot, "A").id);
    let found = snapshot.cross_references().references(&query, Paging::ALL).unwrap().items;
    let found: Vec<_> =
        found.iter().map(|it| (it.place.column, it.excerpt.text.as_str())).collect();
    assert_eq!(found, [(7, "class A;"), (20, "/* caf\u{fffd} */ def B : A;")]);
}

#[test]
fn a_reference_at_the_end_of_a_huge_line_is_cut_to_an_excerpt() {
    let text = format!("class A;\n/* {} */ def B : A;\n", "x".repeat(5 << 20));
    let snapshot = Fixture::new(&[("wide.td", &text)]).snapshot();
    let query = ReferenceQuery::to(symbol(&snapshot, "A").id);
    let excerpt = snapshot
        .cross_references()
        .references(&query, Paging::ALL)
        .unwrap()
        .items
        .remove(1)
        .excerpt;
    assert!(excerpt.cut_before && excerpt.text.len() < 500, "{excerpt:?}");
    assert_eq!(&excerpt.text[excerpt.marked], "A");
}

#[test]
fn a_broken_file_is_reported_once_and_the_rest_is_indexed() {
    let snapshot = Fixture::new(&[
        ("a/a.td", "include \"../shared/broken.td\"\ndef A;\n"),
        ("b/b.td", "include \"../shared/broken.td\"\ndef B;\n"),
        ("shared/broken.td", "def Y { let Nope = 1; }\ndef After;\n"),
    ])
    .snapshot();
    let [only] = &diagnostics(&snapshot)[..] else { panic!("{:?}", diagnostics(&snapshot)) };
    assert!(only.starts_with("shared/broken.td:1:13: ") && only.contains("Nope"), "{only}");
    for name in ["A", "B", "After"] {
        symbol(&snapshot, name);
    }
    let in_file =
        |path| snapshot.diagnostics(Some(snapshot.sources().file(path).unwrap().id), Paging::ALL);
    assert_eq!(
        (in_file("shared/broken.td").unwrap().total, in_file("a/a.td").unwrap().total),
        (1, 0)
    );
    assert_eq!((snapshot.summary().errors, snapshot.summary().unresolved), (1, 1));
}

#[test]
fn a_file_that_no_root_reaches_borrows_the_nearest_roots_names() {
    let snapshot = Fixture::new(&[
        ("cpu.td", "class Target;\ndef Cpu : Target;\nclass Base;\n"),
        ("leftover.td", "def Alone;\ndef Needy : Base;\ndef Other : Base;\n"),
        ("broken.td", "def Y { let Nope = 1; }\n"),
    ])
    .snapshot();
    assert_eq!(links(&snapshot, "leftover.td", 1), ["Alone leftover.td:1:5"]);
    assert_eq!(links(&snapshot, "leftover.td", 3), ["Other leftover.td:3:5", "Base cpu.td:3:7"]);
    let [error, warning] = &diagnostics(&snapshot)[..] else {
        panic!("{:?}", diagnostics(&snapshot))
    };
    assert!(error.starts_with("broken.td:1:13: "), "{error}");
    assert!(warning.starts_with("leftover.td:2:13: no root includes this file"), "{warning}");
    let summary = snapshot.summary();
    assert_eq!((summary.errors, summary.warnings, summary.unresolved), (1, 1, 1));
}

#[test]
fn a_piece_in_a_folder_of_its_own_borrows_them_too() {
    let snapshot = Fixture::new(&[
        ("Target/Target.td", "include \"Opcodes.td\"\n"),
        ("Target/Opcodes.td", "class Rule;\n"),
        ("Target/Select/Combine.td", "def A : Rule;\ndef B : Rule;\n"),
    ])
    .snapshot();
    let [warning] = &diagnostics(&snapshot)[..] else { panic!("{:?}", diagnostics(&snapshot)) };
    assert!(warning.starts_with("Target/Select/Combine.td:1:9: no root includes"), "{warning}");
    assert_eq!(links(&snapshot, "Target/Select/Combine.td", 2)[1], "Rule Target/Opcodes.td:1:7");
}

#[test]
fn an_identifier_behind_an_ifdef_is_found_by_name() {
    let text = "class Base;\n#ifdef NEVER\ndef Off : Base;\n#endif\n";
    let snapshot = Fixture::new(&[("root.td", text)]).snapshot();
    let uses = snapshot
        .cross_references()
        .references(&snapshot.cross_references().query_for_name("Base").unwrap(), Paging::ALL);
    let uses: Vec<_> = uses.unwrap().items.iter().map(|it| it.place.to_string()).collect();
    assert_eq!(uses, ["root.td:1:7", "root.td:3:11"]);
    assert_eq!(
        (snapshot.symbol_table().named("Off").unwrap(), snapshot.summary().unresolved),
        (vec![], 0)
    );
}

#[test]
fn a_file_over_the_limit_is_left_out_unread() {
    let fixture = Fixture::new(&[("a.td", "def A;\n")]);
    std::fs::File::create(fixture.path("huge.inc")).unwrap().set_len((1 << 30) + 1).unwrap();
    let snapshot = fixture.snapshot();
    assert_eq!(paths(&snapshot), ["a.td"]);
    assert_eq!(
        snapshot.summary().notes,
        ["huge.inc is left out: it is larger than the limit of 1 GiB"]
    );
}

#[test]
fn a_wrong_tree_is_refused_with_advice() {
    let mut fixture = Fixture::new(&[("notes.txt", "")]);
    assert!(fixture.index_error().starts_with("there is no .td or .inc file in "));
    fixture.options.tree = fixture.path("missing");
    assert!(fixture.index_error().starts_with("cannot read the tree "));
    assert_eq!(fixture.catalog.projects().unwrap(), [""; 0]);
}
