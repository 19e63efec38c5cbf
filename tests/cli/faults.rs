//! Whatever happens to an indexer, the last good snapshot stays and the next run cleans up.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::time::Instant;

use crate::support::{Run, TDGROK, Workspace};

/// Gives the tree enough to write that a fault can land in the middle of it. The second root stays
/// as it is, so that each index after the first is an update, which hands parts on.
fn save(workspace: &Workspace, version: usize) {
    let bulk: String = (0..2000).map(|index| format!("def R{index} : Base<{index}>;\n")).collect();
    let text = format!("class Base<int n>;\ndef Version {{ int Is = {version}; }}\n{bulk}");
    workspace.write("cpu/cpu.td", &text);
    workspace.write("cpu/other/other.td", "foreach index = 0...5000 in def Other#index;\n");
}

fn indexed() -> Workspace {
    let workspace = Workspace::new(&[]);
    save(&workspace, 0);
    workspace.stdout("index cpu");
    workspace
}

fn spawn_index(workspace: &Workspace) -> Child {
    workspace.command(TDGROK).args(["index", "cpu"]).spawn().unwrap()
}

/// The version that a whole snapshot gives.
fn served_version(workspace: &Workspace) -> usize {
    assert_eq!(workspace.stdout("check"), "cpu: ok\n");
    workspace.json("show Version --json")["fields"]["Is"]["value"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap()
}

fn assert_tidy(workspace: &Workspace) {
    assert_eq!(workspace.entries("data/projects/cpu"), ["current", "snapshots"]);
    assert_eq!(workspace.entries("data/projects/cpu/snapshots").len(), 1);
}

#[test]
fn an_indexer_killed_at_any_moment_loses_nothing() {
    const MOMENTS: u32 = 20;
    let workspace = indexed();
    save(&workspace, 1);
    let start = Instant::now();
    workspace.stdout("index cpu");
    let duration = start.elapsed();

    let mut served = 1;
    for (version, moment) in (2..).zip(0..=MOMENTS) {
        save(&workspace, version);
        let mut indexer = spawn_index(&workspace);
        std::thread::sleep(duration * moment / MOMENTS);
        indexer.kill().unwrap();
        indexer.wait().unwrap();
        let found = served_version(&workspace);
        assert!(found == served || found == version, "{found} after {served} and {version}");
        served = found;
    }
    workspace.stdout("index cpu");
    assert_tidy(&workspace);
}

#[test]
fn the_next_run_removes_a_killed_indexers_draft() {
    let workspace = indexed();
    // The indexer may win the race, and then it is tried again.
    let has_left_draft = (1..50).any(|version| {
        save(&workspace, version);
        let mut indexer = spawn_index(&workspace);
        let mut stages = BufReader::new(indexer.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(stages.any(|stage| stage == "Merging symbols"));
        indexer.kill().unwrap();
        indexer.wait().unwrap();
        workspace.path("data/projects/cpu/draft").exists()
    });
    assert!(has_left_draft);
    workspace.write("data/projects/cpu/draft/graph.sqlite", "half a database");
    workspace.write("data/projects/cpu/snapshots/99-0123456789abcdef/graph.sqlite", "half deleted");
    workspace.stdout("index cpu");
    served_version(&workspace);
    assert_tidy(&workspace);
}

/// A limit on the size of files makes writes fail as on a full disk, and needs no privileges.
#[cfg(unix)]
#[test]
fn a_full_disk_is_a_clear_error_and_loses_nothing() {
    let workspace = indexed();
    save(&workspace, 1);
    for blocks in [0, 1, 8, 64, 256] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" index cpu");
        let run =
            Run::from(workspace.command("sh").args(["-c", &script, TDGROK]).output().unwrap());
        assert_eq!(run.status, Some(1), "with {blocks} blocks: {}", run.stderr);
        let error = run.stderr.lines().last().unwrap();
        assert!(
            error.starts_with("error: ") && error.contains("data/projects/cpu/draft"),
            "{error}"
        );
        assert_eq!(served_version(&workspace), 0);
        assert_tidy(&workspace);
    }
    workspace.stdout("index cpu");
    assert_eq!(served_version(&workspace), 1);
}

#[test]
fn indexers_at_once_take_turns() {
    let workspace = indexed();
    save(&workspace, 1);
    let indexers = [(); 4].map(|()| spawn_index(&workspace));
    let runs = indexers.map(|indexer| Run::from(indexer.wait_with_output().unwrap()));
    runs.iter().for_each(|run| assert_eq!(run.status, Some(0), "{}", run.stderr));
    assert_eq!(runs.iter().filter(|run| run.stderr.contains("Indexed `cpu`")).count(), 1);
    assert_eq!(served_version(&workspace), 1);
    assert_tidy(&workspace);
}

#[test]
fn a_damaged_project_is_named_while_the_others_go_on() {
    let workspace = indexed();
    workspace.stdout("index cpu --name fork");
    let snapshot = workspace.entries("data/projects/cpu/snapshots").remove(0);
    workspace.write(&format!("data/projects/cpu/snapshots/{snapshot}/graph.sqlite"), "cut");

    let check = workspace.run("check");
    assert_eq!((check.status, check.stdout.as_str()), (Some(1), "fork: ok\n"));
    assert!(
        check.stderr.contains("project `cpu` is damaged (graph.sqlite has 3 bytes"),
        "{}",
        check.stderr
    );
    let listed = workspace.stdout("list");
    assert!(listed.contains("`cpu` is damaged") && listed.contains("fork  LLVM"), "{listed}");
    assert!(workspace.failure("defs Base --project cpu").contains("index its tree again"));
    workspace.stdout("defs Base --project fork");
}
