//! Snapshots are replaced whole, deleted only when unread, and never trusted when damaged.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use tdgrok_store::{Catalog, Error, FORMAT, Progress, Silent};

use crate::support::{Fixture, PROJECT, symbol};

fn small() -> Fixture {
    Fixture::new(&[("t.td", "def First;\n")])
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let visible =
        entries.filter(|path| !path.file_name().unwrap().to_str().unwrap().starts_with('.'));
    visible.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
fn an_old_snapshot_lasts_as_long_as_it_is_read() {
    let fixture = small();
    fixture.index();
    let server = fixture.other_catalog();
    let held = server.snapshot(PROJECT).unwrap();
    let location = held.location().to_owned();

    fixture.write("t.td", "def Second;\n");
    fixture.index();
    symbol(&server.snapshot(PROJECT).unwrap(), "Second");
    server.release_replaced();
    held.check().unwrap();
    symbol(&held, "First");

    drop(held);
    server.release_replaced();
    assert!(!location.exists());
}

#[test]
fn an_unread_snapshot_goes_with_the_next_index() {
    let fixture = small();
    fixture.index();
    let location = fixture.other_catalog().snapshot(PROJECT).unwrap().location().to_owned();
    fixture.write("t.td", "def Second;\n");
    fixture.index();
    assert!(!location.exists());
}

#[test]
fn a_reader_never_sees_a_gap_between_snapshots() {
    let fixture = small();
    fixture.index();
    std::thread::scope(|scope| {
        let indexer = scope.spawn(|| {
            for round in 0..10 {
                fixture.write("t.td", format!("def First;\ndef Round{round};\n"));
                fixture.index();
            }
        });
        while !indexer.is_finished() {
            let catalog = fixture.other_catalog();
            symbol(&catalog.snapshot(PROJECT).unwrap(), "First");
            catalog.release_replaced();
        }
    });
}

#[test]
fn a_reader_that_opens_a_snapshot_while_it_is_deleted_gets_the_next() {
    let fixture = small();
    fixture.index();
    let held = fixture.other_catalog().snapshot(PROJECT).unwrap();
    let old = held.location().to_owned();
    fixture.write("t.td", "def Second;\n");
    fixture.index();
    drop(held);
    let deleter = fs::File::open(old.join("manifest.json")).unwrap();
    deleter.lock().unwrap();
    let pointer = fixture.catalog.folder().join("projects").join(PROJECT).join("current");
    let next = fs::read(&pointer).unwrap();
    fs::write(&pointer, old.file_name().unwrap().as_encoded_bytes()).unwrap();

    std::thread::scope(|scope| {
        let reader = scope.spawn(|| fixture.other_catalog().snapshot(PROJECT));
        // Time for it to read the pointer, and to wait for the lock.
        std::thread::sleep(Duration::from_millis(300));
        fs::write(&pointer, &next).unwrap();
        fs::remove_dir_all(&old).unwrap();
        drop(deleter);
        symbol(&reader.join().unwrap().unwrap(), "Second");
    });
}

#[test]
fn a_second_indexer_waits_and_then_reads_the_tree_again() {
    struct Stages(mpsc::Sender<String>);
    impl Progress for Stages {
        fn stage(&self, name: &str, _steps: usize) {
            _ = self.0.send(name.to_owned());
        }
        fn step(&self, _item: &str) {}
    }
    let fixture = small();
    fixture.index();
    let first = fixture.other_catalog().writer(PROJECT, || {}).unwrap();
    assert!(matches!(fixture.catalog.remove(PROJECT), Err(Error::Busy(_))));

    let (sender, stages) = mpsc::channel();
    std::thread::scope(|scope| {
        let second = scope
            .spawn(|| tdgrok_indexer::index(&fixture.catalog, &fixture.options, &Stages(sender)));
        assert!(stages.iter().any(|stage| stage.starts_with("Waiting")));
        fixture.write("t.td", "def Later;\n");
        drop(first);
        second.join().unwrap().unwrap();
    });
    symbol(&fixture.catalog.snapshot(PROJECT).unwrap(), "Later");
}

#[test]
fn a_removed_project_is_gone_at_once_and_deleted_when_unread() {
    let fixture = small();
    fixture.index();
    let server = fixture.other_catalog();
    let held = server.snapshot(PROJECT).unwrap();
    fixture.catalog.remove(PROJECT).unwrap();
    assert_eq!(server.projects().unwrap(), [""; 0]);
    assert!(matches!(server.snapshot(PROJECT), Err(Error::UnknownName { .. })));
    held.check().unwrap();

    drop(held);
    server.release_replaced();
    assert_eq!(files_below(&server.folder().join("projects")), Vec::<PathBuf>::new());
}

#[test]
fn a_folder_of_the_users_own_in_the_data_folder_is_never_touched() {
    let fixture = small();
    let own = ["main.rs", "draft/letter.txt", "snapshots/2024-01/photo.png"];
    let own = own.map(|path| format!("../data/projects/{PROJECT}/{path}"));
    own.iter().for_each(|path| fixture.write(path, "mine"));

    let removal = fixture.catalog.remove(PROJECT).unwrap_err().to_string();
    assert!(removal.contains("holds `main.rs`, which tdgrok did not write"), "{removal}");
    assert_eq!(fixture.index_error(), removal);
    fixture.catalog.release_replaced();
    own.iter().for_each(|path| assert_eq!(fs::read(fixture.path(path)).unwrap(), b"mine"));
}

#[test]
fn the_data_folder_may_have_any_name() {
    let mut fixture = small();
    fixture.catalog = Catalog::new(fixture.path("../file:a b?mode=ro#%41é"));
    fixture.snapshot().check().unwrap();
}

#[test]
fn any_damage_is_reported_by_name_and_mended_by_the_next_index() {
    let fixture = small();
    let mut healthy = fixture.options.clone();
    healthy.name = Some("healthy".into());
    tdgrok_indexer::index(&fixture.catalog, &healthy, &Silent).unwrap();
    fixture.index();
    let project = fixture.catalog.folder().join("projects").join(PROJECT);
    let damages: [fn(&Path, Vec<u8>); 3] = [
        |path, bytes| fs::write(path, &bytes[..bytes.len() / 2]).unwrap(),
        |path, mut bytes| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 0x10;
            fs::write(path, bytes).unwrap();
        },
        |path, _| fs::remove_file(path).unwrap(),
    ];
    for damage in damages {
        for index in 0..files_below(&project).len() {
            let mut files = files_below(&project);
            files.sort();
            let path = &files[index];
            damage(path, fs::read(path).unwrap());
            let catalog = fixture.other_catalog();
            match catalog.snapshot(PROJECT).and_then(|snapshot| snapshot.check()) {
                Err(Error::Damaged { project, .. }) => assert_eq!(project, PROJECT),
                Err(Error::UnknownName { .. }) => assert!(path.ends_with("current")),
                other => panic!("{}: {other:?}", path.display()),
            }
            symbol(&catalog.snapshot("healthy").unwrap(), "First");
            drop(catalog);
            assert!(!fixture.index().unchanged, "{}", path.display());
            fixture.other_catalog().snapshot(PROJECT).unwrap().check().unwrap();
        }
    }
}

/// Changes that leave a file well formed, and are found without a check of the whole snapshot.
#[test]
fn altered_text_or_figures_are_never_served() {
    let text_pack = |snapshot: &std::path::Path| {
        let mut packs = fs::read_dir(snapshot.join("text")).unwrap();
        packs.next().unwrap().unwrap().path()
    };
    for (file, old, new) in [
        ("text", "def First;", "def Worst;"),
        ("manifest.json", "\"records\": 1", "\"records\": 7"),
    ] {
        let fixture = small();
        let snapshot = fixture.snapshot().location().to_owned();
        let path = if file == "text" { text_pack(&snapshot) } else { snapshot.join(file) };
        let mut bytes = fs::read(&path).unwrap();
        let start = memchr::memmem::find(&bytes, old.as_bytes()).unwrap();
        bytes[start..][..new.len()].copy_from_slice(new.as_bytes());
        fs::write(&path, bytes).unwrap();
        let snapshot = fixture.other_catalog().snapshot(PROJECT);
        let error = snapshot
            .and_then(|it| it.sources().text(it.sources().files()[0].id))
            .unwrap_err()
            .to_string();
        assert!(error.contains("`tree` is damaged") && error.contains("checksum"), "{error}");
    }
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let fixture = small();
    fixture.index();
    let manifest =
        fixture.other_catalog().snapshot(PROJECT).unwrap().location().join("manifest.json");
    let newer = format!(r#"{{"format": {}, "unheard_of": true}}"#, FORMAT + 1);
    fs::write(&manifest, &newer).unwrap();

    let refusal = fixture.catalog.snapshot(PROJECT).unwrap_err().to_string();
    assert!(refusal.contains(&format!("has snapshot format {}", FORMAT + 1)), "{refusal}");
    assert_eq!(fixture.index_error(), refusal);
    assert_eq!(fs::read_to_string(manifest).unwrap(), newer);
    fixture.catalog.remove(PROJECT).unwrap();
    assert!(!fixture.index().unchanged);
}
