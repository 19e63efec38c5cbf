//! Nothing outside the folders that the user named gets into a snapshot.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use crate::support::{Fixture, diagnostics, paths, symbol};

const SECRET: (&str, &str) = ("../outside/Secret.td", "def Secret;\n");

fn assert_confined(fixture: &Fixture) {
    let snapshot = fixture.snapshot();
    assert_eq!(paths(&snapshot), ["t.td"]);
    assert_eq!(snapshot.symbol_table().named("Secret").unwrap(), []);
    let [refusal] = &diagnostics(&snapshot)[..] else { panic!("{:?}", diagnostics(&snapshot)) };
    assert!(refusal.starts_with("t.td:1:9: cannot include"), "{refusal}");
}

#[test]
fn an_include_cannot_climb_out() {
    assert_confined(&Fixture::new(&[("t.td", "include \"../outside/Secret.td\"\n"), SECRET]));
}

#[test]
fn an_include_cannot_name_an_absolute_path() {
    let fixture = Fixture::new(&[SECRET]);
    let secret = fixture.path(SECRET.0).canonicalize().unwrap();
    fixture.write("t.td", format!("include \"{}\"\n", secret.display()));
    assert_confined(&fixture);
}

#[test]
fn a_symlinked_file_is_left_out_with_a_note() {
    let fixture = Fixture::new(&[("t.td", "include \"link.td\"\n"), SECRET]);
    symlink(SECRET.0, fixture.path("link.td")).unwrap();
    assert_confined(&fixture);
    let notes = fixture.index().summary.notes;
    assert_eq!(notes, ["link.td is left out: it links to a file outside the tree"]);
}

#[test]
fn a_symlinked_folder_is_not_entered_and_one_that_leads_out_gets_a_note() {
    let fixture = Fixture::new(&[("t.td", "include \"link/Secret.td\"\n"), SECRET]);
    symlink("../outside", fixture.path("link")).unwrap();
    symlink(".", fixture.path("loop")).unwrap();
    assert_confined(&fixture);
    let notes = fixture.index().summary.notes;
    assert_eq!(notes, ["link is left out: it links to a folder outside the tree"]);
}

#[test]
fn a_symlink_in_the_build_is_held_to_the_same_rule() {
    let mut fixture = Fixture::new(&[("t.td", "def T;\n"), ("../build/A.inc", ""), SECRET]);
    symlink(SECRET.0, fixture.path("../build/B.inc")).unwrap();
    fixture.options.build = Some(fixture.path("../build"));
    assert_eq!(paths(&fixture.snapshot()), ["t.td", "gen/A.inc"]);
}

#[test]
fn a_named_folder_may_be_reached_in_any_way() {
    let other = ("../outside/Other.td", "def Other;\n");
    let text = "include \"Secret.td\"\ninclude \"link/Other.td\"\n";
    let mut fixture = Fixture::new(&[("t.td", text), SECRET, other, ("../outside/Unused.td", "")]);
    symlink("../outside", fixture.path("link")).unwrap();
    fixture.options.include_dirs.push(fixture.path("../outside"));
    let snapshot = fixture.snapshot();
    assert_eq!(paths(&snapshot), ["ext/outside/Other.td", "ext/outside/Secret.td", "t.td"]);
    symbol(&snapshot, "Secret");
}

#[test]
fn a_project_name_cannot_leave_the_data_folder() {
    let mut fixture = Fixture::new(&[("t.td", "def T;\n")]);
    fixture.index();
    for name in ["../tree", "a/b", "..", ""] {
        fixture.options.name = Some(name.to_owned());
        assert!(fixture.index_error().contains("cannot name a project"), "{name}");
        assert!(fixture.catalog.remove(name).unwrap_err().to_string().contains("no project named"));
    }
}
