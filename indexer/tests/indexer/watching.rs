//! `--watch`: what leads to another index, and what must not.

use std::fs;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use tdgrok_indexer::{Error, Outcome};
use tdgrok_store::Silent;

use crate::support::{Fixture, PROJECT};

/// The watch ends with its first result after this is dropped.
struct Watching {
    fixture: Fixture,
    results: Receiver<Result<Outcome, Error>>,
}

impl Watching {
    /// Two targets, with a build beside their tree.
    fn start(only: &[&str]) -> Watching {
        let target = |name: &str| format!("include \"base/Base.td\"\ndef {name} : Target;\n");
        let mut fixture = Fixture::new(&[
            ("base/Base.td", "class Target;\n"),
            ("A/A.td", &target("A")),
            ("B/B.td", &target("B")),
            ("B/deep/B.cpp", "int b;\n"),
            ("../out/build/A/AGenOne.inc", "enum { One };\n"),
            ("../out/build/A/CMakeFiles/flags.make", ""),
            ("../out/build/B/BGenOne.inc", "enum { Other };\n"),
        ]);
        fixture.options.build = Some(fixture.path("../out/build"));
        fixture.options.only = only.iter().map(|&it| it.into()).collect();
        let (catalog, options) = (fixture.other_catalog(), fixture.options.clone());
        let (sender, results) = mpsc::channel();
        let report =
            move |it| sender.send(it).map_or(ControlFlow::Break(()), ControlFlow::Continue);
        std::thread::spawn(move || tdgrok_indexer::watch(&catalog, &options, &Silent, report));
        let watching = Watching { fixture, results };
        watching.wait_for("One");
        watching.assert_idle();
        watching
    }

    #[track_caller]
    fn wait_for(&self, symbol: &str) {
        loop {
            _ = self.results.recv_timeout(Duration::from_secs(60)).expect("no index came");
            let snapshot = self.fixture.catalog.snapshot(PROJECT).unwrap();
            if !snapshot.symbol_table().named(symbol).unwrap().is_empty() {
                return;
            }
        }
    }

    #[track_caller]
    fn assert_idle(&self) {
        let result = self.results.recv_timeout(Duration::from_secs(1));
        assert!(result.is_err(), "it indexed again: {result:?}");
    }
}

#[test]
fn a_build_that_is_deleted_and_made_again_is_still_watched() {
    for only in [&[][..], &["A"]] {
        let watching = Watching::start(only);
        for (deleted, name) in [("../out/build", "Two"), ("../out", "Three")] {
            fs::remove_dir_all(watching.fixture.path(deleted)).unwrap();
            while watching.results.recv_timeout(Duration::from_secs(60)).unwrap().is_ok() {}
            for name in [name.to_owned(), format!("{name}Again")] {
                watching.fixture.write("../out/build/A/AGenOne.inc", format!("enum {{ {name} }};"));
                watching.wait_for(&name);
            }
        }
    }
}

#[test]
fn a_compilers_output_leads_to_no_index() {
    let watching = Watching::start(&[]);
    for folder in ["../out/build/A/CMakeFiles", "../out/build/A", "../out/build/new", "A"] {
        watching.fixture.write(&format!("{folder}/a.o.tmp"), "\x7fELF\0");
        let path = |name: &str| watching.fixture.path(&format!("{folder}/{name}"));
        fs::rename(path("a.o.tmp"), path("a.o")).unwrap();
    }
    watching.fixture.write("../out/build/A/a.o.d", "a.o: a.cpp\n");
    watching.assert_idle();

    watching.fixture.write("C/new/C.td", "def Fresh;\n");
    watching.wait_for("Fresh");
}

#[test]
fn with_only_just_what_is_indexed_is_watched() {
    let watching = Watching::start(&["A"]);
    for path in ["B/B.td", "B/deep/B.cpp", "../out/build/B/BGenOne.inc", "README"] {
        watching.fixture.write(path, "// Changed.\n");
    }
    watching.assert_idle();

    watching.fixture.write("base/Base.td", "class Target;\nclass Added;\n");
    watching.wait_for("Added");
    watching
        .fixture
        .write("A/A.td", "include \"B/deep/Late.td\"\nclass Target;\ndef A : Target;\ndef Early;");
    watching.wait_for("Early");
    watching.fixture.write("B/deep/Late.td", "def Late;\n");
    watching.wait_for("Late");
}
