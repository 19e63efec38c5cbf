//! Whole checkouts: every text file, their tests, their builds, and what is left out.

use tdgrok_store::{FileType, LinePage, Paging, Query, SearchFields, Snapshot};

use crate::support::{Fixture, diagnostics, leads_to, lines_using, paths};

const BASE: &str = "class Target;\nclass Instruction { string Namespace = \"Toy\"; }\n";

fn omissions(snapshot: &Snapshot) -> Vec<String> {
    let all = snapshot.omissions(Paging::ALL).unwrap().items;
    all.iter().map(|it| format!("{}: {}", it.what, it.cause)).collect()
}

fn root_paths(snapshot: &Snapshot) -> Vec<&str> {
    let mut paths: Vec<&str> = snapshot.roots().all().iter().map(|it| &*it.path).collect();
    paths.sort_unstable();
    paths
}

#[test]
fn every_text_file_is_read_and_the_rest_is_named() {
    let fixture = Fixture::new(&[
        ("lib/Toy/Toy.td", &format!("{BASE}def ADD : Instruction;\ndef Toy : Target;\n")),
        ("tools/far/Main.cpp", "int opcode = Toy::ADD; // needle"),
        ("README", "a needle"),
        ("test/a.mlir", "// needle"),
        (".env", "needle"),
        (".git/config", "needle"),
        ("out/CMakeCache.txt", "needle"),
        ("out/ToyGenFresh.inc", "// Automatically generated"),
    ]);
    fixture.write("wide.txt", b"\xff\xfen\0e\0e\0d\0l\0e\0");
    (0..5).for_each(|number| fixture.write(&format!("art/{number}.png"), b"needle\0"));
    let snapshot = fixture.snapshot();

    let types: Vec<_> =
        snapshot.sources().files().iter().map(|it| (&*it.path, it.file_type)).collect();
    assert_eq!(
        types,
        [
            ("lib/Toy/Toy.td", FileType::TableGen),
            ("tools/far/Main.cpp", FileType::Cpp),
            ("test/a.mlir", FileType::Mlir),
            ("README", FileType::Text),
            ("wide.txt", FileType::Text),
            ("out/ToyGenFresh.inc", FileType::Generated),
        ]
    );
    let count = |query: &str| {
        let query = Query::parse(&SearchFields::full(query)).unwrap();
        snapshot.search().lines(&query, LinePage { start: 0, count: 9, path: None }).unwrap().total
    };
    assert_eq!(["needle", "needle type:cpp", "needle type:text"].map(count), [4, 1, 2]);
    assert_eq!(lines_using(&snapshot, "ADD", "tools/far/Main.cpp").len(), 1);
    assert_eq!(
        snapshot.summary().notes,
        [
            "art/0.png is left out: it is not text (and 4 more like it)",
            "all of out that TableGen did not generate is left out: it is a build folder",
            ".env is left out: it is hidden",
        ]
    );
    assert_eq!(omissions(&snapshot).len(), 7);
}

#[test]
fn a_large_file_that_is_held_compressed_comes_back_whole() {
    let text: String = (0..9_000).map(|line| format!("int é{line} = Toy::ADD;\r\n")).collect();
    let toy = format!("{BASE}def ADD : Instruction;\ndef Toy : Target;\n");
    let snapshot = Fixture::new(&[("Toy.td", &toy), ("a.cpp", &text)]).snapshot();
    let file = snapshot.sources().file("a.cpp").unwrap();
    assert_eq!((file.lines, file.size), (9_000, text.len() as u64));
    assert_eq!(snapshot.sources().text(file.id).unwrap(), text);
    assert_eq!(snapshot.symbol_table().at(file.id, 9_000, 18).unwrap()[0].name, "ADD");
}

#[test]
fn the_files_of_tests_are_neither_targets_nor_problems_unless_asked_for() {
    let mut fixture = Fixture::new(&[
        ("Base.td", BASE),
        ("test/TableGen/a.td", "// RUN: tblgen %s\ninclude \"Base.td\"\ndef Fake : Target;"),
        ("test/TableGen/b.td", "def Wrong : Nothing;"),
        ("examples/run.td", "// RUN: not tblgen %s\ndef"),
        ("test/lib/Ops.td", "def Built;"),
        ("test/lib/CMakeLists.txt", "add_mlir_dialect(Ops test)"),
    ]);
    let snapshot = fixture.snapshot();
    assert_eq!(root_paths(&snapshot), ["Base.td", "test/lib/Ops.td"]);
    assert_eq!(diagnostics(&snapshot), [""; 0]);
    assert_eq!(lines_using(&snapshot, "Target", "test/TableGen/a.td"), ["def Fake : Target;"]);
    assert!(paths(&snapshot).contains(&"test/TableGen/b.td"));
    assert_eq!(omissions(&snapshot).iter().filter(|it| it.contains("--tests")).count(), 3);

    fixture.options.tests = true;
    let snapshot = fixture.snapshot();
    assert_eq!(snapshot.roots().named("Fake").unwrap().name, "Fake");
    assert_eq!((snapshot.summary().errors, omissions(&snapshot).len()), (2, 0));
}

#[test]
fn a_missing_include_is_one_error_and_hides_no_other() {
    let ops = "include \"mlir/OpBase.td\"
class My_Op<string name, list<Trait> traits = []> : Op<name, traits>;
def A : My_Op<\"a\", [Pure]> { let summary = \"a\"; }
def B : My_Op<\"b\"> { let summary = \"b\"; }
class Takes<string text>;
def C : Takes<A>;
def Y { let Nope = 1; }
include \"mlir/Other.td\"";
    let snapshot = Fixture::new(&[
        ("a/Ops.td", ops),
        ("b/More.td", "include \"mlir/OpBase.td\"\ndef D : Dialect;"),
    ])
    .snapshot();
    assert_eq!(
        diagnostics(&snapshot),
        [
            "a/Ops.td:1:9: cannot include `mlir/OpBase.td`",
            "a/Ops.td:7:13: there is no field `Nope` to set",
            "a/Ops.td:8:9: cannot include `mlir/Other.td`",
            "b/More.td:1:9: cannot include `mlir/OpBase.td`",
        ]
    );
    assert_eq!(snapshot.summary().errors, 3);
}

#[test]
fn an_include_that_only_the_build_has_is_found() {
    let mut fixture = Fixture::new(&[
        ("src/Ops.td", "include \"Made.td\"\ndef Op : Made;"),
        ("build/include/Made.td", "class Made;"),
        ("build/include/Unused.td", "def Wrong : Nothing;"),
    ]);
    fixture.options.build = Some(fixture.path("build"));
    let snapshot = fixture.snapshot();
    assert_eq!(diagnostics(&snapshot), [""; 0]);
    assert_eq!(paths(&snapshot), ["gen/include/Made.td", "src/Ops.td"]);
    assert_eq!(root_paths(&snapshot), ["src/Ops.td"]);
}

#[test]
fn a_builds_list_of_commands_chooses_the_include_folders() {
    let mut fixture = Fixture::new(&[
        ("src/Ops.td", "include \"Made.td\""),
        ("src/near/Made.td", "def Near;"),
        ("../build/a/Made.td", "def First;"),
        ("../build/b/Made.td", "def Second;"),
        ("../outside/Secret.td", ""),
    ]);
    let [root, chosen, outside] =
        ["src/Ops.td", "../build/b", "../outside"].map(|it| fixture.path(it));
    let (root, chosen, outside) = (root.display(), chosen.display(), outside.display());
    let listing =
        format!("--- !FileInfo:\n  filepath: \"{root}\"\n  includes: \"{outside};{chosen}\"\n");
    fixture.write("../build/tablegen_compile_commands.yml", listing);
    fixture.options.build = Some(fixture.path("../build"));
    let snapshot = fixture.snapshot();
    assert_eq!(["First", "Second"].map(|it| leads_to(&snapshot, it)), ["", "Second"]);
    assert!(matches!(&omissions(&snapshot)[..], [only] if only.ends_with("give it with -I")));
}

#[test]
fn only_still_warns_of_a_new_file_that_nothing_includes() {
    let target = |name: &str| format!("include \"Base.td\"\ndef {name} : Target;\n");
    let mut fixture = Fixture::new(&[
        ("Base.td", BASE),
        ("A/A.td", &target("A")),
        ("A/Second.td", &target("Second")),
        ("A/New.td", "def ADD : Instruction;"),
        ("B/B.td", &target("B")),
        ("B/New.td", "def SUB : Instruction;"),
    ]);
    let whole = diagnostics(&fixture.snapshot());
    assert!(whole[0].starts_with("A/New.td:1:11: no root includes this file") && whole.len() == 2);
    fixture.options.only = vec!["A".to_owned()];
    let snapshot = fixture.snapshot();
    assert_eq!(diagnostics(&snapshot), whole[..1]);
    assert_eq!(paths(&snapshot), ["A/A.td", "A/New.td", "Base.td"]);
    assert!(snapshot.summary().notes[0].ends_with("--only asks for that"));
}

#[test]
fn two_backends_of_one_name_are_each_matched_with_their_own_files() {
    let mut fixture = Fixture::new(&[]);
    for (folder, opcode) in [("old", "ADD"), ("new", "SUB")] {
        let extra = if folder == "new" { "def Larger;" } else { "" };
        let source = format!("{BASE}def {opcode} : Instruction;\ndef Toy : Target;\n{extra}");
        fixture.write(&format!("lib/{folder}/Toy.td"), source);
        let opcodes = format!(
            "#ifdef GET_INSTRINFO_ENUM\nnamespace Toy {{ enum {{ {opcode} }}; }}\n#endif\n"
        );
        fixture.write(&format!("lib/{folder}/ToyGenInstrInfo.inc"), &opcodes);
        fixture.write(&format!("../build/tools/{folder}/ToyGenInstrInfo.inc"), opcodes);
    }
    fixture.options.build = Some(fixture.path("../build"));
    let snapshot = fixture.snapshot();
    assert!(
        diagnostics(&snapshot).iter().all(|it| !it.contains("does not match")),
        "{:?}",
        diagnostics(&snapshot)
    );
    let shares = snapshot.cross_references().link_shares().unwrap();
    let shares: Vec<_> = shares.iter().map(|it| (it.names, it.unlinked.len())).collect();
    assert_eq!(shares, [(2, 0), (2, 0)]);
}

#[test]
fn an_instruction_that_only_specializes_a_common_one_has_no_opcode() {
    let source = format!(
        "{BASE}class TargetSpecializedStandardPseudoInstruction : Instruction;
         def A_SPECIAL : TargetSpecializedStandardPseudoInstruction;
         def B : Instruction;
         def Toy : Target;"
    );
    let opcodes = "#ifdef GET_INSTRINFO_ENUM\nnamespace Toy { enum { B }; }\n#endif\n";
    let snapshot =
        Fixture::new(&[("Toy.td", &source), ("ToyGenInstrInfo.inc", opcodes)]).snapshot();
    assert_eq!(diagnostics(&snapshot), [""; 0]);
    let opcode = |name| snapshot.evaluations().record(name, None).unwrap().opcode;
    assert_eq!((opcode("A_SPECIAL"), opcode("B")), (None, Some(0)));
}

#[test]
fn a_projects_own_cmake_functions_name_roots() {
    let module = "function(add_my_dialect name space)\n add_mlir_dialect(${ARGV})\nendfunction()
        function(add_my_doc file)\n set(LLVM_TARGET_DEFINITIONS ${file}.td)\n tablegen(MLIR a.md -gen-doc)\nendfunction()";
    let rules = "add_my_dialect(Inner my)\nset(LLVM_TARGET_DEFINITIONS Outer.td)\nadd_my_doc(Inner)\nmlir_tablegen(B.inc -gen-b)";
    let snapshot = Fixture::new(&[
        ("cmake/AddMine.cmake", module),
        ("lib/CMakeLists.txt", rules),
        ("lib/Inner.td", "def A;"),
        ("lib/Outer.td", "def B;\ninclude \"Inner.td\""),
        ("lib/All.td", "def C;\ninclude \"Outer.td\""),
    ])
    .snapshot();
    assert_eq!(root_paths(&snapshot), ["lib/All.td", "lib/Inner.td", "lib/Outer.td"]);
}
