//! Several roots in one project.

use tdgrok_store::{LinePage, Paging, Query, ReferenceQuery, SearchFields};

use crate::support::{Fixture, diagnostics, paths, symbol};

pub(crate) fn several_targets() -> Fixture {
    let cmake = |roots: &[&str]| -> String {
        let rule = |root| {
            format!("set(LLVM_TARGET_DEFINITIONS {root}.td)\ntablegen(LLVM {root}Gen.inc -gen-x)\n")
        };
        roots.iter().map(rule).collect()
    };
    let mut fixture = Fixture::new(&[
        ("include/Base.td", "class Target;\nclass Thing;\ndef COPY : Thing;\n"),
        ("Gpu/CMakeLists.txt", &cmake(&["Gpu", "GpuSelect", "Old"])),
        ("Gpu/Gpu.td", "include \"Base.td\"\ndef Gpu : Target;\ndef : Thing;\n"),
        ("Gpu/GpuSelect.td", "// Extends it.\ninclude \"Gpu.td\"\ndef Selector : Thing;\n"),
        ("Gpu/Old.td", "include \"Base.td\"\ndef Ancient : Target;\n"),
        ("PowerCpu/CMakeLists.txt", &cmake(&["Main"])),
        ("PowerCpu/Main.td", "include \"Base.td\"\ndef PC : Target;\ndef : Thing;\n"),
        ("PowerCpu/Lowering.cpp", "int lower();\n"),
        ("elf/Options.td", "def ElfOption;\n"),
        ("coff/Options.td", "def CoffOption;\n"),
    ]);
    fixture.options.include_dirs.push(fixture.path("include"));
    fixture
}

#[test]
fn with_no_build_a_search_for_a_qualified_name_finds_the_targets_record() {
    let snapshot = several_targets().snapshot();
    let query = Query::parse(&SearchFields::full("defs:Gpu::COPY")).unwrap();
    let page = LinePage { start: 0, count: 10, path: None };
    let hits = snapshot.search().lines(&query, page).unwrap().hits;
    let places: Vec<_> = hits.iter().map(|hit| (&*hit.path, hit.line)).collect();
    assert_eq!(places, [("include/Base.td", 3)]);
}

#[test]
fn a_target_is_named_by_record_then_folder_then_stem() {
    let snapshot = several_targets().snapshot();
    assert_eq!(diagnostics(&snapshot), [""; 0]);
    let root = |name| {
        snapshot.roots().named(name).map(|it| it.path.to_string()).map_err(|it| it.to_string())
    };
    for (name, path) in [
        ("gpu", "Gpu/Gpu.td"),
        ("ANCIENT", "Gpu/Old.td"),
        ("GpuSelect", "Gpu/GpuSelect.td"),
        ("pc", "PowerCpu/Main.td"),
        ("powercpu", "PowerCpu/Main.td"),
        ("elf/Options.td", "elf/Options.td"),
    ] {
        assert_eq!(root(name).as_deref(), Ok(path));
    }
    assert!(root("Options").unwrap_err().ends_with("give one of coff/Options.td, elf/Options.td"));
    assert!(root("Ancent").unwrap_err().ends_with("did you mean `Ancient`?"));
    for target in snapshot.roots().all() {
        assert_eq!(snapshot.roots().named(&target.name).unwrap().id, target.id);
    }
}

#[test]
fn a_root_that_another_starts_with_is_evaluated_once() {
    let fixture = several_targets();
    let evaluated = fixture.index().evaluated_roots;
    assert!(
        evaluated.contains(&"Gpu/GpuSelect.td".into()) && !evaluated.contains(&"Gpu/Gpu.td".into())
    );

    let snapshot = fixture.snapshot();
    let has_selector = |target| {
        let records =
            snapshot.evaluations().records(snapshot.roots().named(target).unwrap()).unwrap();
        (
            records.get("Selector").is_some(),
            snapshot.evaluations().record("Selector", Some(target)).is_ok(),
        )
    };
    assert_eq!([has_selector("Gpu"), has_selector("GpuSelect")], [(false, false), (true, true)]);
}

#[test]
fn a_shared_file_is_stored_once() {
    let snapshot = several_targets().snapshot();
    let copy = symbol(&snapshot, "COPY");
    assert_eq!(snapshot.roots().of(&copy).len(), 4);
    let query = ReferenceQuery {
        file: Some(copy.file),
        ..ReferenceQuery::to(symbol(&snapshot, "Thing").id)
    };
    assert_eq!(snapshot.cross_references().references(&query, Paging::ALL).unwrap().total, 2);
}

#[test]
fn records_of_one_name_are_told_apart_by_target() {
    let snapshot = several_targets().snapshot();
    let place = |name, target| {
        snapshot.evaluations().record(name, target).unwrap().symbol.definition.to_string()
    };
    assert_eq!(place("anonymous_0", Some("Gpu")), "Gpu/Gpu.td:3:1");
    assert_eq!(place("PC::anonymous_0", None), "PowerCpu/Main.td:3:1");
    assert_eq!(snapshot.evaluations().record("anonymous_0", None).unwrap().other_targets, ["PC"]);
    let error = snapshot.evaluations().record("Selector", Some("PC")).unwrap_err().to_string();
    assert!(error.ends_with("did you mean `GpuSelect::Selector`?"), "{error}");
}

#[test]
fn only_keeps_the_named_targets_and_their_generated_files() {
    let mut fixture = several_targets();
    fixture.write("../build/Gpu/GpuGen.inc", "enum { A };\n");
    fixture.write("../build/PowerCpu/MainGen.inc", "enum { B };\n");
    fixture.options.build = Some(fixture.path("../build"));
    fixture.options.only = vec!["gpu".into()];
    let expected = [
        "Gpu/Gpu.td",
        "Gpu/GpuSelect.td",
        "include/Base.td",
        "Gpu/CMakeLists.txt",
        "gen/Gpu/GpuGen.inc",
    ];
    assert_eq!(paths(&fixture.snapshot()), expected);

    fixture.options.only = vec!["PC".into()];
    let expected = [
        "PowerCpu/Main.td",
        "include/Base.td",
        "PowerCpu/Lowering.cpp",
        "PowerCpu/CMakeLists.txt",
        "gen/PowerCpu/MainGen.inc",
    ];
    assert_eq!(paths(&fixture.snapshot()), expected);

    fixture.options.only = vec!["Gpy".into()];
    assert_eq!(fixture.index_error(), "there is no target named `Gpy`; did you mean `Gpu`?");
}
