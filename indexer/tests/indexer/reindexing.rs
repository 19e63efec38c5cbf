//! A second index redoes only what an edit reaches, and equals a full one.

use std::fs;
use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use tdgrok_store::Silent;
use tdgrok_tablegen::Dialect;

use crate::answers::answers;
use crate::support::{Fixture, PROJECT, diagnostics, symbol};
use crate::targets::several_targets;

fn check(edit: impl FnOnce(&mut Fixture), evaluated: &[&str]) {
    let mut fixture = several_targets();
    fixture.index();
    edit(&mut fixture);
    let outcome = fixture.index();
    assert!(!outcome.unchanged);
    assert_eq!(outcome.evaluated_roots, evaluated);
    let snapshot = fixture.catalog.snapshot(PROJECT).unwrap();
    snapshot.check().unwrap();
    assert!(
        answers(&snapshot) == answers(&fixture.full_snapshot()),
        "it differs from a full index"
    );
}

#[test]
fn an_unchanged_tree_rebuilds_nothing() {
    let fixture = several_targets();
    let before = fixture.snapshot();
    fs::File::open(fixture.path("Gpu/Gpu.td")).unwrap().set_modified(SystemTime::now()).unwrap();
    fixture.write(".Gpu.td.swp", "Not indexed.");
    let outcome = fixture.index();
    assert!(outcome.unchanged && outcome.evaluated_roots.is_empty(), "{outcome:?}");
    assert_eq!(fixture.other_catalog().snapshot(PROJECT).unwrap().location(), before.location());
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let edit = |fixture: &mut Fixture| {
        let path = fixture.path("elf/Options.td");
        let modified = fs::metadata(&path).unwrap().modified().unwrap();
        fixture.write("elf/Options.td", "def AddedName;\n");
        fs::File::open(path).unwrap().set_modified(modified).unwrap();
    };
    check(edit, &["elf/Options.td"]);
}

#[test]
fn an_edit_to_an_inner_root_redoes_the_outer() {
    let text = "include \"Base.td\"\ndef Added : Thing;\ndef Gpu : Target;\n";
    check(|it| it.write("Gpu/Gpu.td", text), &["Gpu/GpuSelect.td"]);
}

#[test]
fn an_edit_to_a_shared_file_redoes_all_that_include_it() {
    let text = "class Target;\nclass Thing;\ndef Added;\n";
    check(
        |it| it.write("include/Base.td", text),
        &["Gpu/GpuSelect.td", "Gpu/Old.td", "PowerCpu/Main.td"],
    );
}

#[test]
fn a_new_file_that_shadows_an_include_is_seen() {
    let text = "class Target;\nclass Thing;\ndef Added;\n";
    let edit = |fixture: &mut Fixture| {
        fixture.write("first/README", "");
        fixture.options.include_dirs.insert(0, fixture.path("first"));
        fixture.index();
        fixture.write("first/Base.td", text);
    };
    check(edit, &["Gpu/GpuSelect.td", "Gpu/Old.td", "PowerCpu/Main.td", "include/Base.td"]);
}

#[test]
fn an_edit_to_cpp_evaluates_nothing() {
    check(|it| it.write("PowerCpu/Lowering.cpp", "int Added();\n"), &[]);
}

#[test]
fn a_removed_root_evaluates_nothing() {
    check(|it| fs::remove_file(it.path("coff/Options.td")).unwrap(), &[]);
}

#[test]
fn another_dialect_redoes_everything() {
    let all =
        ["Gpu/GpuSelect.td", "Gpu/Old.td", "PowerCpu/Main.td", "coff/Options.td", "elf/Options.td"];
    check(|it| it.options.dialect = Dialect::new(13), &all);
}

#[test]
fn a_missing_include_that_appears_is_seen() {
    let mut fixture = Fixture::new(&[("t.td", "include \"Late.td\"\n"), ("../outside/README", "")]);
    fixture.options.include_dirs.push(fixture.path("../outside"));
    assert_eq!(diagnostics(&fixture.snapshot()).len(), 1);
    fixture.write("../outside/Late.td", "def Late;\n");
    assert_eq!(
        symbol(&fixture.snapshot(), "Late").definition.to_string(),
        "ext/outside/Late.td:1:5"
    );
}

#[test]
fn only_the_records_that_an_edit_did_not_reach_stay_loaded() {
    let fixture = several_targets();
    let loaded = ["Gpu", "PC"].map(|name| {
        let snapshot = fixture.snapshot();
        Arc::downgrade(
            &snapshot.evaluations().records(snapshot.roots().named(name).unwrap()).unwrap(),
        )
    });
    fixture.write("PowerCpu/Main.td", "include \"Base.td\"\ndef PC : Target;\n");
    fixture.snapshot();
    assert_eq!(loaded.map(|records| records.upgrade().is_some()), [true, false]);
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let fixture = Fixture::demo();
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let snapshot = pool.install(|| fixture.full_snapshot());
        fs::read(snapshot.location().join("manifest.json")).unwrap()
    });
    assert!(one == many);
}

#[test]
fn a_watch_indexes_each_save_and_not_its_own_writing() {
    let mut fixture = several_targets();
    fixture.catalog = tdgrok_store::Catalog::new(&fixture.options.tree);
    let (catalog, options) = (fixture.other_catalog(), fixture.options.clone());
    let (sender, outcomes) = mpsc::channel();
    std::thread::spawn(move || {
        tdgrok_indexer::watch(&catalog, &options, &Silent, |outcome| match sender.send(outcome) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        })
    });
    let next = |seconds| outcomes.recv_timeout(Duration::from_secs(seconds)).map(Result::unwrap);
    assert_eq!(next(60).unwrap().evaluated_roots.len(), 5);
    // The data folder is the tree itself, and what goes into it must not count as a change.
    assert!(next(1).is_err(), "it indexed again with no change");

    fixture.write("elf/.Options.td.swp", "def Saved;\n");
    fs::rename(fixture.path("elf/.Options.td.swp"), fixture.path("elf/Options.td")).unwrap();
    let changed = std::iter::repeat_with(|| next(60).unwrap()).find(|it| !it.unchanged).unwrap();
    assert_eq!(changed.evaluated_roots, ["elf/Options.td"]);
    symbol(&fixture.catalog.snapshot(PROJECT).unwrap(), "Saved");
}
