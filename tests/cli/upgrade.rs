//! A project that another version stored is rebuilt on first use, and no fault loses it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::{Run, TDGROK, Workspace};

const DECODE: [&str; 6] = ["decode", "-p", "demo", "--target", "Wren", "03 84 ec ff"];
const DECODED: &str = "addi r1, r2, -5\n";
const STAGES: [&str; 5] = [
    "Reading the stored sources",
    "Evaluating roots",
    "Merging symbols",
    "Writing the symbol graph",
    "Publishing",
];

/// A format 1 data folder, with an empty folder `tmp` beside it for temporary files.
fn old_projects() -> Workspace {
    let workspace = Workspace::with_format(1);
    fs::create_dir(workspace.path("tmp")).unwrap();
    workspace
}

fn shell(workspace: &Workspace, script: &str) -> Run {
    workspace.command("sh").args(["-c", script, TDGROK]).output().unwrap().into()
}

fn decode(workspace: &Workspace, program: &str) -> Command {
    let mut command = workspace.command(program);
    command.args(DECODE).env("TMPDIR", workspace.path("tmp"));
    command
}

fn kill_at(mut command: Command, stage: &str) {
    let mut process = command.spawn().unwrap();
    let mut stages = BufReader::new(process.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(stages.any(|line| line == stage), "it never got to {stage}");
    process.kill().unwrap();
    process.wait().unwrap();
}

fn published(workspace: &Workspace) -> String {
    fs::read_to_string(workspace.path("data/projects/demo/current")).unwrap()
}

fn assert_whole_and_tidy(workspace: &Workspace) {
    assert_eq!(workspace.stdout("check demo"), "demo: ok\n");
    assert_eq!(Run::from(decode(workspace, TDGROK).output().unwrap()).stdout, DECODED);
    assert_eq!(workspace.entries("data/projects/demo"), ["current", "snapshots"]);
}

#[test]
fn the_first_command_rebuilds_with_progress_and_the_next_does_not() {
    let workspace = old_projects();
    let [first, second] = [(); 2].map(|()| Run::from(decode(&workspace, TDGROK).output().unwrap()));
    assert!(first.stderr.starts_with("note: another version of tdgrok indexed `demo`"));
    assert!(STAGES.iter().all(|stage| first.stderr.contains(stage)), "{}", first.stderr);
    assert_eq!((&*first.stdout, &*second.stdout, &*second.stderr), (DECODED, DECODED, ""));
    assert_eq!(workspace.entries("data/projects/demo/snapshots").len(), 1);
}

#[test]
fn commands_at_once_rebuild_it_once() {
    let workspace = old_projects();
    let processes = [(); 3].map(|()| decode(&workspace, TDGROK).spawn().unwrap());
    let runs = processes.map(|process| Run::from(process.wait_with_output().unwrap()));
    runs.iter().for_each(|run| assert_eq!(run.stdout, DECODED, "{}", run.stderr));
    assert_eq!(runs.iter().filter(|run| run.stderr.contains("Publishing")).count(), 1);
}

#[test]
fn a_kill_at_any_stage_loses_nothing() {
    for stage in STAGES {
        let workspace = old_projects();
        kill_at(decode(&workspace, TDGROK), stage);
        assert_whole_and_tidy(&workspace);
    }
}

/// A limit on the size of files makes writes fail as on a full disk, and needs no privileges.
#[test]
fn a_full_disk_is_a_clear_error_and_loses_nothing() {
    let workspace = old_projects();
    let old = published(&workspace);
    for blocks in [0, 8, 256] {
        let limit = format!("trap '' XFSZ; ulimit -f {blocks}");
        let run = shell(&workspace, &format!("{limit}; TMPDIR=tmp exec \"$0\" check demo"));
        assert_eq!(run.status, Some(1), "with {blocks} blocks: {}", run.stderr);
        assert!(
            run.stderr.contains("note: cannot write data/projects/demo/draft"),
            "{}",
            run.stderr
        );
        let error = run.stderr.lines().last().unwrap();
        assert!(error.starts_with("error: cannot write ") && error.contains("tmp/"), "{error}");
        assert_eq!((published(&workspace), workspace.entries("tmp")), (old.clone(), vec![]));
    }
    assert_whole_and_tidy(&workspace);
}

#[test]
fn a_read_only_folder_is_rebuilt_in_a_temporary_one_that_does_not_stay() {
    const NOBODY: u32 = 65534;
    let workspace = old_projects();
    let prepare = "cp \"$0\" tdgrok && chmod -R a+rX . && chmod a+w tmp && chmod -R a-w data";
    assert_eq!(shell(&workspace, prepare).status, Some(0));
    let listing = || shell(&workspace, "find data -type f -exec cksum {} + | sort").stdout;
    let before = listing();
    let command = || {
        let mut command = decode(&workspace, workspace.path("tdgrok").to_str().unwrap());
        // The superuser may write anywhere, whatever the permissions say.
        if fs::metadata(workspace.path("tdgrok")).unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };

    kill_at(command(), "Evaluating roots");
    assert_eq!(workspace.entries("tmp").len(), 1);
    let run = Run::from(command().output().unwrap());
    assert_eq!(run.stdout, DECODED, "{}", run.stderr);
    assert!(run.stderr.contains("using a temporary folder"), "{}", run.stderr);
    assert_eq!((listing(), workspace.entries("tmp")), (before, vec![]));
    assert_eq!(shell(&workspace, "chmod -R u+w data").status, Some(0));
}

#[test]
fn a_copy_of_the_binary_is_the_same_version() {
    let workspace = Workspace::new(&[("tree/a.td", "def A;\n")]);
    let index =
        "cp \"$0\" tdgrok && touch -t 200001010000 tdgrok && ./tdgrok index tree --name copy";
    assert_eq!(shell(&workspace, index).status, Some(0));
    workspace.stdout("index tree");
    let blobs =
        |project: &str| shell(&workspace, &format!("ls data/projects/{project}/*/*/blobs")).stdout;
    assert!(!blobs("tree").is_empty());
    assert_eq!(blobs("copy"), blobs("tree"));
    assert!(workspace.run("index tree --name copy").stderr.contains("is up to date"));
}
