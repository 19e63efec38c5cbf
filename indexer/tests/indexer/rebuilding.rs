//! A snapshot of another version is made again from what it stores, with its tree gone.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use tdgrok_store::{Catalog, Error, Paging, Snapshot};

use crate::support::{Fixture, PROJECT, copy_folder, symbol};
use crate::targets::several_targets;

/// A tree with all that its files' bytes do not tell. tests/format-1 is its snapshot by the
/// release that wrote that format, so this must not change.
fn awkward() -> Fixture {
    let target = |name: &str| {
        format!(
            "include \"Base.td\"\ninclude \"Linked.td\"\ninclude \"../shared/Up.td\"\n\
             def {name} : Target;\ndef {name}Add : Instruction {{ let Namespace = \"{name}\"; }}\n\
             #ifdef WIDE\ndef {name}Wide;\n#endif\n"
        )
    };
    let rule = |root: &str, rest: &str| {
        format!("set(LLVM_TARGET_DEFINITIONS {root}.td)\ntablegen(LLVM {rest})\n")
    };
    let mut fixture = Fixture::new(&[
        (
            "../llvm/Base.td",
            "class Target;\nclass Instruction { string Namespace = \"TargetOpcode\"; }\n\
             def COPY : Instruction;\ndef PHI : Instruction;\ndef ABS : Instruction;\n",
        ),
        (
            "../llvm/llvm/Support/TargetOpcodes.def",
            "HANDLE_TARGET_OPCODE(PHI)\nHANDLE_TARGET_OPCODE(COPY)\nHANDLE_TARGET_OPCODE(ABS)\n",
        ),
        ("../secret.td", "def Secret;\n"),
        ("../elsewhere/Real.td", "def ThroughLink;\n"),
        ("../build/A/Renamed.inc", "enum { Unrelated };\n"),
        ("../build/B/BGenInstrInfo.inc", "#ifdef GET_INSTRINFO_ENUM\nenum { PHI, BAdd };\n#endif"),
        ("../build/B/BGenFresh.inc", "enum { Fresh };\n"),
        ("tdgrok.toml", "dialect = 16\nexclude = [\"ignored\"]\n"),
        ("ignored/Broken.td", "not TableGen"),
        ("shared/Up.td", "def Up;\n"),
        ("A/CMakeLists.txt", &(rule("A", "Renamed.inc -gen-x") + &rule("Outer", "O.inc -gen-x"))),
        ("A/A.td", &target("A")),
        ("A/Outer.td", "include \"A.td\"\ndef Outer;\n"),
        ("A/Leftover.td", "def Leftover : Instruction;\n"),
        ("A/Unbuilt.td", "def Unbuilt;\n"),
        ("A/Empty.td", ""),
        ("A/Lowering.cpp", "int lower() { return A::AAdd + Unrelated; }"),
        ("B/CMakeLists.txt", &rule("B", "BGenInstrInfo.inc -gen-instr-info -DWIDE")),
        ("B/B.td", &target("B")),
        ("C/Missing.td", "include \"Nowhere.td\"\n"),
        ("D/Escaping.td", "include \"Escape.td\"\n"),
    ]);
    fixture.write("E/Saved.td", b"\xef\xbb\xbf// caf\xe9\r\ndef Saved;");
    symlink("../elsewhere/Real.td", fixture.path("../llvm/Linked.td")).unwrap();
    symlink("../../secret.td", fixture.path("D/Escape.td")).unwrap();
    fixture.options.include_dirs = vec![fixture.path("../llvm"), fixture.path("../elsewhere")];
    fixture.options.build = Some(fixture.path("../build"));
    // Both roots include Up.td, but it is the newest source only of B.
    let by_age = [
        "../build/A/Renamed.inc",
        "../build/B/BGenInstrInfo.inc",
        "B/B.td",
        "shared/Up.td",
        "A/A.td",
        "../build/B/BGenFresh.inc",
    ];
    for (path, hours) in by_age.into_iter().zip(1..) {
        let time = SystemTime::now() + Duration::from_hours(hours);
        fs::File::open(fixture.path(path)).unwrap().set_modified(time).unwrap();
    }
    fixture
}

/// What a snapshot says of every file, symbol and root.
fn contents(snapshot: &Arc<Snapshot>) -> Vec<String> {
    let (sources, symbols) = (snapshot.sources(), snapshot.symbol_table());
    let mut lines = vec![format!("{:?}", snapshot.summary())];
    lines.push(format!("{:?}", snapshot.diagnostics(None, Paging::ALL).unwrap()));
    for file in sources.files() {
        let bytes: Vec<u8> = snapshot.raw(file.id).unwrap().flat_map(Result::unwrap).collect();
        lines.push(format!(
            "{file:?} {bytes:?} {:?}",
            sources.window(file.id, 1..u32::MAX).unwrap()
        ));
        for symbol in symbols.get_all(&symbols.in_files(&[file.id]).unwrap()).unwrap() {
            let records = snapshot.cross_references().generated_from(symbol.id).unwrap();
            lines.push(format!("{symbol:?} {records:?}"));
        }
    }
    // A root's description names the blobs of its records and instruction set by their content.
    lines.extend(snapshot.roots().all().iter().map(|root| format!("{root:?}")));
    lines
}

fn project_folder(fixture: &Fixture) -> PathBuf {
    fixture.catalog.folder().join("projects").join(PROJECT)
}

fn published(fixture: &Fixture) -> PathBuf {
    let name = fs::read_to_string(project_folder(fixture).join("current")).unwrap();
    project_folder(fixture).join("snapshots").join(name.trim())
}

/// Makes the published snapshot look as if this part of tdgrok had been another when it was made.
fn change_version(fixture: &Fixture, field: &str) {
    let old = published(fixture);
    let mut manifest: Value =
        serde_json::from_slice(&fs::read(old.join("manifest.json")).unwrap()).unwrap();
    assert!(manifest[field].is_string());
    manifest[field] = "another".into();
    let bytes = manifest.to_string();
    let time = fs::metadata(old.join("manifest.json")).unwrap().modified().unwrap();
    fs::write(old.join("manifest.json"), &bytes).unwrap();
    fs::File::open(old.join("manifest.json")).unwrap().set_modified(time).unwrap();
    let name = format!("90-{:016x}", xxhash_rust::xxh3::xxh3_64(bytes.as_bytes()));
    fs::rename(&old, old.with_file_name(&name)).unwrap();
    fs::write(project_folder(fixture).join("current"), name).unwrap();
}

fn delete_all_but_the_data(fixture: &Fixture) {
    for entry in fs::read_dir(fixture.catalog.folder().parent().unwrap()).unwrap() {
        let path = entry.unwrap().path();
        if path != fixture.catalog.folder() {
            fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).unwrap();
        }
    }
}

fn rebuilding_catalog(fixture: &Fixture) -> Catalog {
    tdgrok_indexer::catalog(fixture.catalog.folder())
}

fn check_rebuild(fixture: Fixture) {
    fixture.index();
    let facts = |snapshot: Arc<Snapshot>| {
        snapshot.check().unwrap();
        let read = |name| fs::read(snapshot.location().join(name)).unwrap();
        let stored = ["graph.sqlite", "recipe.json"].map(read);
        (contents(&snapshot), snapshot.fingerprint().to_owned(), snapshot.indexed_at(), stored)
    };
    let before = facts(fixture.other_catalog().snapshot(PROJECT).unwrap());
    delete_all_but_the_data(&fixture);
    change_version(&fixture, "store_version");
    // Another version's derived data may be anything, so none of it can be needed.
    let old = published(&fixture);
    ["blobs", "search"].iter().for_each(|it| fs::remove_dir_all(old.join(it)).unwrap());

    let after = facts(rebuilding_catalog(&fixture).snapshot(PROJECT).unwrap());
    assert_eq!((&after.0, &after.1, after.2), (&before.0, &before.1, before.2));
    assert!(after.3 == before.3, "the stored bytes differ");
    assert!(!old.exists());
}

#[test]
fn the_demo_comes_back_byte_for_byte() {
    check_rebuild(Fixture::demo());
}

#[test]
fn an_awkward_tree_comes_back_byte_for_byte() {
    check_rebuild(awkward());
}

#[test]
fn a_narrowed_project_stays_narrowed() {
    let mut fixture = several_targets();
    fixture.options.only = vec!["Gpu".into()];
    check_rebuild(fixture);
}

#[test]
fn format_1_gives_what_its_tree_gives_today() {
    let fixture = awkward();
    // Format 1 did not keep these files, so its project can only say that it lacks them.
    let config = fs::read_to_string(fixture.path("tdgrok.toml")).unwrap();
    fixture.write("tdgrok.toml", config + "unlisted = [\"CMakeLists.txt\", \"tdgrok.toml\"]\n");
    let fresh = fixture.full_snapshot();
    let problems = format!("{:?}", fresh.diagnostics(None, Paging::ALL).unwrap());
    for expected in [
        "this generated file is stale: it is older than A/A.td",
        "it is older than shared/Up.td, and does not match B/B.td",
        "D/Escape.td cannot be read",
        "it is in neither the tree nor an -I folder",
        "no root includes this file",
    ] {
        assert!(problems.contains(expected), "{expected} is not in {problems}");
    }
    assert_eq!(symbol(&fresh, "ThroughLink").definition.to_string(), "ext/elsewhere/Real.td:1:5");
    assert_eq!(fresh.evaluations().record("COPY", Some("A")).unwrap().opcode, Some(1));
    symbol(&fresh, "BWide");
    let fresh_contents = contents(&fresh);
    let check = |rebuilt: Arc<Snapshot>| {
        assert_eq!(contents(&rebuilt)[1..], fresh_contents[1..]);
        let (old, new) = (rebuilt.summary(), fresh.summary());
        assert_eq!((old.files, old.symbols, old.errors), (new.files, new.symbols, new.errors));
        let (asked_for, others): (Vec<_>, Vec<_>) =
            new.notes.iter().partition(|it| it.ends_with("tdgrok.toml asks for that"));
        assert_eq!((asked_for.len(), old.notes.len()), (2, others.len() + 1));
        assert!(others.iter().all(|it| old.notes.contains(it)), "{old:?}");
        assert!(old.notes.iter().any(|it| it.ends_with("index the tree again to have them")));
    };

    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1");
    copy_folder(&frozen, fixture.catalog.folder());
    delete_all_but_the_data(&fixture);
    check(rebuilding_catalog(&fixture).snapshot(PROJECT).unwrap());

    // What was recovered must last through the next version too.
    change_version(&fixture, "store_version");
    check(rebuilding_catalog(&fixture).snapshot(PROJECT).unwrap());
}

#[test]
fn another_indexers_work_is_redone_and_then_counts_as_up_to_date() {
    let fixture = several_targets();
    fixture.index();
    change_version(&fixture, "indexer_version");
    let catalog = rebuilding_catalog(&fixture);
    assert!(matches!(catalog.snapshot_if_ready(PROJECT), Err(Error::Outdated(_))));
    catalog.snapshot(PROJECT).unwrap();
    rebuilding_catalog(&fixture).snapshot_if_ready(PROJECT).unwrap();
    let outcome = fixture.index();
    assert!(outcome.unchanged && outcome.evaluated_roots.is_empty(), "{outcome:?}");
}

#[test]
fn a_catalog_that_cannot_rebuild_says_so_and_can_still_index() {
    let fixture = several_targets();
    fixture.index();
    change_version(&fixture, "store_version");
    let refusal = fixture.catalog.snapshot(PROJECT).unwrap_err().to_string();
    assert!(refusal.contains("`tree` was indexed by another version of tdgrok"), "{refusal}");
    assert_eq!(fixture.index().evaluated_roots.len(), 5);
    fixture.catalog.snapshot(PROJECT).unwrap().check().unwrap();
}

#[test]
fn two_versions_that_share_a_folder_do_not_take_turns_rebuilding() {
    let fixture = several_targets();
    fixture.index();
    let server = rebuilding_catalog(&fixture);
    let served = server.snapshot(PROJECT).unwrap();
    // Another version rebuilds the project while the server reads it.
    let held = fixture.path("../held");
    copy_folder(served.location(), &held);
    change_version(&fixture, "store_version");
    fs::rename(held, served.location()).unwrap();
    assert!(Arc::ptr_eq(&server.snapshot_if_ready(PROJECT).unwrap(), &served));

    // A new index by that version has other input, which the server must take up.
    fixture.write("elf/Options.td", "def Added;\n");
    fixture.index();
    change_version(&fixture, "store_version");
    symbol(&server.snapshot(PROJECT).unwrap(), "Added");
}

#[test]
fn damaged_input_is_refused_and_the_old_snapshot_is_kept() {
    for file in ["graph.sqlite", "recipe.json"] {
        let fixture = several_targets();
        fixture.index();
        change_version(&fixture, "store_version");
        let old = published(&fixture);
        let mut bytes = fs::read(old.join(file)).unwrap();
        let start = memchr::memmem::find(&bytes, b"Gpu/Old.td").unwrap();
        bytes[start] = b'C';
        fs::write(old.join(file), bytes).unwrap();
        let refusal = rebuilding_catalog(&fixture).snapshot(PROJECT).unwrap_err().to_string();
        assert!(refusal.contains(&format!("({file} has the wrong checksum)")), "{refusal}");
        assert_eq!(published(&fixture), old);
    }
}
