//! Finding roots, their include folders and their dialect.

use tdgrok_store::Snapshot;

use crate::support::{Fixture, diagnostics};

const TARGET: &str = "class Target;\nclass Instruction;\n";
const TOY: &str = "include \"llvm/Target/Target.td\"\ninclude \"Instrs.td\"\ndef Toy : Target;\n";

#[track_caller]
fn assert_roots(snapshot: &Snapshot, expected: &[&str]) {
    let mut roots: Vec<&str> = snapshot.roots().all().iter().map(|target| &*target.path).collect();
    roots.sort_unstable();
    assert_eq!(roots, expected);
    assert_eq!(diagnostics(snapshot), [""; 0]);
}

fn has(snapshot: &Snapshot, name: &str) -> bool {
    !snapshot.symbol_table().named(name).unwrap().is_empty()
}

#[test]
fn cmake_rules_give_roots_folders_and_macros() {
    let fixture = Fixture::new(&[
        (
            "llvm/CMakeLists.txt",
            "project(LLVM)\nset(LLVM_VERSION_MAJOR 16)\nset(MAIN ${CMAKE_CURRENT_SOURCE_DIR})\ninclude_directories(${BINARY}/include ${MAIN}/include)",
        ),
        ("llvm/include/llvm/Target/Target.td", TARGET),
        // Nearer to the root, so only the rule can tell that it is not the one.
        ("llvm/lib/Target/Toy/old/llvm/Target/Target.td", "def Decoy;"),
        (
            "llvm/lib/Target/CMakeLists.txt",
            "list(APPEND LLVM_TABLEGEN_FLAGS -I ${PROJECT_SOURCE_DIR}/lib/Target)",
        ),
        (
            "llvm/lib/Target/Toy/CMakeLists.txt",
            "#[[\ntablegen(LLVM No.inc)\n]]\nSET(LLVM_TARGET_DEFINITIONS \"Toy.td\") # (\r\ntablegen(LLVM ToyGenInstrInfo.inc -gen-instr-info\n  -DFAST -D WIDE)\nset(LLVM_TARGET_DEFINITIONS Instrs.td)\n# tablegen(LLVM No.inc)",
        ),
        ("llvm/lib/Target/Toy/Toy.td", TOY),
        (
            "llvm/lib/Target/Toy/Instrs.td",
            "#ifdef FAST\n#ifdef WIDE\ndef BOTH : Instruction;\n#endif\n#endif\n",
        ),
    ]);
    let snapshot = fixture.snapshot();
    assert_roots(
        &snapshot,
        &["llvm/lib/Target/Toy/Toy.td", "llvm/lib/Target/Toy/old/llvm/Target/Target.td"],
    );
    assert_eq!(snapshot.evaluations().record("BOTH", Some("Toy")).unwrap().name, "BOTH");
    assert_eq!(snapshot.summary().dialect, 16);
}

#[test]
fn clang_and_mlir_rules_are_followed_through_macros_and_loops() {
    let rules = "
        function(header option file)
          clang_tablegen(${file}.h ${option} SOURCE ${CMAKE_CURRENT_SOURCE_DIR}/../td/${file}.td TARGET T)
        endfunction()
        foreach(name neon sve)
          header(-gen-header ${name})
        endforeach()
        add_mlir_dialect(Ops ops)";
    let fixture = Fixture::new(&[
        ("lib/CMakeLists.txt", rules),
        ("lib/Ops.td", "def Op;"),
        ("lib/All.td", "include \"Ops.td\"\ninclude \"td/neon.td\"\ninclude \"td/sve.td\""),
        ("td/neon.td", "def Neon;"),
        ("td/sve.td", "def Sve;"),
    ]);
    let snapshot = fixture.snapshot();
    assert_roots(&snapshot, &["lib/All.td", "lib/Ops.td", "td/neon.td", "td/sve.td"]);
}

#[test]
fn endless_cmake_macros_end() {
    let rules =
        "set(x ab)\nmacro(grow)\nset(x ${x}${x})\ngrow()\ngrow()\nendmacro()\ngrow()\nforeach(";
    assert_roots(
        &Fixture::new(&[("CMakeLists.txt", rules), ("a.td", "def A;")]).snapshot(),
        &["a.td"],
    );
}

#[test]
fn without_cmake_the_include_graph_gives_the_roots() {
    let fixture = Fixture::new(&[
        ("lib/clang/include/llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR 13\n"),
        ("contrib/llvm/include/llvm/Target/Target.td", TARGET),
        ("contrib/llvm/lib/Toy/Toy.td", TOY),
        ("contrib/llvm/lib/Toy/Instrs.td", "def ADD : Instruction;"),
        (
            "contrib/llvm/lib/Toy/ToyGISel.td",
            "// include \"Gone.td\"\ninclude \"Toy.td\"\ndef Combine;",
        ),
    ]);
    let snapshot = fixture.snapshot();
    assert_roots(&snapshot, &["contrib/llvm/lib/Toy/Toy.td", "contrib/llvm/lib/Toy/ToyGISel.td"]);
    assert_eq!(&*snapshot.roots().named("toy").unwrap().path, "contrib/llvm/lib/Toy/Toy.td");
    assert_eq!(snapshot.summary().dialect, 13);
}

#[test]
fn an_include_that_two_files_fit_is_not_guessed() {
    let files = [
        ("a/x/Base.td", "class B;"),
        ("b/x/Base.td", "class B;"),
        ("c/Root.td", "include \"x/Base.td\""),
    ];
    let problems = diagnostics(&Fixture::new(&files).snapshot());
    assert!(matches!(&problems[..], [only] if only.starts_with("c/Root.td:1:9")), "{problems:?}");
}

#[test]
fn a_backend_outside_llvm_takes_its_folder_and_dialect_from_the_include_option() {
    let mut fixture = Fixture::new(&[
        ("../include/llvm/Target/Target.td", TARGET),
        ("../include/llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR 14\n"),
        ("Toy.td", TOY),
        ("Instrs.td", "def ADD : Instruction;"),
    ]);
    fixture.options.include_dirs.push(fixture.path("../include"));
    let snapshot = fixture.snapshot();
    assert_roots(&snapshot, &["Toy.td"]);
    assert_eq!(snapshot.summary().dialect, 14);
}

#[test]
fn the_configuration_overrides_discovery() {
    let config = "name = 'vendor'\ndialect = 11\nexclude = ['test/']\n[[root]]\npath = './Toy.td'\ninclude = ['b']\ndefines = ['ON']";
    let fixture = Fixture::new(&[
        ("tdgrok.toml", config),
        ("Toy.td", "include \"Base.td\"\n#ifdef ON\ndef On : FromB;\n#endif\n"),
        ("a/Base.td", "class FromA;"),
        ("b/Base.td", "class FromB;"),
        ("test/broken.td", "def Excluded : ;"),
    ]);
    let snapshot = fixture.snapshot();
    assert_eq!(diagnostics(&snapshot), [""; 0]);
    assert!(has(&snapshot, "On") && snapshot.sources().find_file("test/broken.td").is_none());
    assert_eq!((snapshot.project(), snapshot.summary().dialect), ("vendor", 11));
}

#[test]
fn an_unlisted_file_is_read_for_roots_but_not_stored() {
    let fixture = Fixture::new(&[
        ("tdgrok.toml", "unlisted = ['*']"),
        ("CMakeLists.txt", "set(LLVM_TARGET_DEFINITIONS a.td)\ntablegen(LLVM A.inc -gen-x -DON)"),
        ("a.td", "#ifdef ON\ndef On;\n#endif\n"),
    ]);
    let snapshot = fixture.snapshot();
    assert!(has(&snapshot, "On") && snapshot.sources().find_file("CMakeLists.txt").is_none());
    assert!(snapshot.summary().notes.iter().any(|note| note.contains("`unlisted`")));
}

#[test]
fn a_bad_configuration_is_refused_at_its_place() {
    for (config, expected) in [
        ("\ntblgen = '/bin/sh'", "tdgrok.toml:2:1: unknown field `tblgen`"),
        ("include = ['../outside']", "tdgrok.toml:1:12: `../outside` is outside the tree"),
        ("include = ['/etc']", "tdgrok.toml:1:12: `/etc` is outside the tree"),
        (
            "[[root]]\npath = 'a/../../outside/x.td'",
            "tdgrok.toml:2:8: `a/../../outside/x.td` is outside",
        ),
        ("[[root]]\npath = 'b.td'", "tdgrok.toml:2:8: the tree has no .td file `b.td`"),
        ("dialect = 9", "tdgrok.toml:1:11: `dialect` is an LLVM version from 10"),
    ] {
        let fixture =
            Fixture::new(&[("tdgrok.toml", config), ("a.td", ""), ("../outside/x.td", "")]);
        let error = fixture.index_error();
        assert!(error.starts_with(expected), "{error}");
    }
}
