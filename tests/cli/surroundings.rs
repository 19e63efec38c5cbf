//! Closed pipes, other users, few files and awkward names.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;

use crate::support::{Run, TDGROK, Workspace};

const NOBODY: u32 = 65534;

/// Runs tdgrok with both outputs in a pipe whose reader has left, and gives its status.
fn status_with_no_reader(workspace: &Workspace, arguments: &str) -> Option<i32> {
    let (_, writer) = std::io::pipe().unwrap();
    let mut command = workspace.command(TDGROK);
    command.args(arguments.split(' ')).stdout(writer.try_clone().unwrap()).stderr(writer);
    command.status().unwrap().code()
}

fn run_in_shell(workspace: &Workspace, script: &str) -> Run {
    workspace.command("sh").args(["-c", script, TDGROK]).output().unwrap().into()
}

fn modes_below(path: &Path) -> Vec<(String, u32)> {
    let own = (path.display().to_string(), path.metadata().unwrap().mode());
    let entries = fs::read_dir(path).into_iter().flatten();
    entries.flat_map(|entry| modes_below(&entry.unwrap().path())).chain([own]).collect()
}

#[test]
fn a_reader_that_leaves_changes_neither_the_work_nor_the_status() {
    let workspace = Workspace::new(&[("a/a.td", "def A; def B : Missing;"), ("b/b.td", "def B;")]);
    for arguments in ["index a", "index b", "list", "check", "problems -p a", "export site -p a"] {
        assert_eq!(status_with_no_reader(&workspace, arguments), Some(0), "{arguments}");
    }
    assert_eq!(workspace.stdout("check"), "a: ok\nb: ok\n");

    let snapshot = workspace.entries("data/projects/b/snapshots").remove(0);
    workspace.write(&format!("data/projects/b/snapshots/{snapshot}/graph.sqlite"), "cut");
    for arguments in ["check", "defs Absent -p a --json", "refs B -p b"] {
        assert_eq!(status_with_no_reader(&workspace, arguments), Some(1), "{arguments}");
    }
    let demo = Workspace::new(&[]);
    assert_eq!(status_with_no_reader(&demo, "encode --target Wren halt"), Some(0));
    assert_eq!(status_with_no_reader(&demo, "encode --target Wren halt\nnonsense"), Some(1));
}

#[test]
fn whoever_may_read_the_users_files_may_read_a_snapshot_and_a_mirror() {
    let workspace = Workspace::new(&[("tree/a.td", "def A;")]);
    for text in ["def B;", "def C;"] {
        workspace.write("tree/a.td", text);
        let run = run_in_shell(&workspace, "umask 022; \"$0\" index tree && \"$0\" export site");
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        for (path, mode) in ["data", "site"].iter().flat_map(|it| modes_below(&workspace.path(it)))
        {
            assert_eq!(mode & 0o044, 0o044, "{path}");
        }
    }
}

#[test]
fn a_file_that_may_not_be_read_is_not_called_damaged() {
    let workspace = Workspace::new(&[("tree/a.td", "def A;")]);
    run_in_shell(&workspace, "umask 022; chmod 755 . && cp \"$0\" tdgrok && ./tdgrok index tree");
    let search = || {
        let mut command = workspace.command("./tdgrok");
        // Permissions do not hold for root.
        if workspace.path("data").metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        Run::from(command.args(["search", "def"]).output().unwrap())
    };
    assert_eq!(search().status, Some(0), "{}", search().stderr);

    let snapshot = format!("snapshots/{}", workspace.entries("data/projects/tree/snapshots")[0]);
    let inside =
        ["search/meta.json", "graph.sqlite", "manifest.json"].map(|it| format!("{snapshot}/{it}"));
    for name in inside.iter().map(String::as_str).chain(["current", ""]) {
        let path = workspace.path("data/projects/tree").join(name);
        let allowed = path.metadata().unwrap().permissions();
        fs::set_permissions(&path, PermissionsExt::from_mode(0o000)).unwrap();
        let message = search().stderr;
        fs::set_permissions(&path, allowed).unwrap();
        assert!(message.contains("Permission denied") && message.contains(name), "{message}");
        assert!(!message.contains("damaged"), "{message}");
    }
}

#[test]
fn running_out_of_files_is_not_called_damage_and_the_soft_limit_is_raised() {
    let workspace = Workspace::new(&[("tree/a.td", "def A;")]);
    workspace.stdout("index tree");
    let script = "for n in $(seq 100); do cp -R data/projects/tree data/projects/p$n; done";
    assert_eq!(run_in_shell(&workspace, script).status, Some(0));

    let listed = run_in_shell(&workspace, "ulimit -n 50; \"$0\" list").stdout;
    assert!(listed.contains("Too many open files") && !listed.contains("damaged"), "{listed}");
    // A project needs one file, and only a few keep a connection to SQLite.
    for limit in ["-S -n 50", "-n 160"] {
        let listed = run_in_shell(&workspace, &format!("ulimit {limit}; \"$0\" list")).stdout;
        assert_eq!(listed.matches("1 record").count(), 101, "{listed}");
    }
}

#[test]
fn an_exact_name_wins_among_roots() {
    let files =
        [("tree/Case.td", "def R { int n = 1; }"), ("tree/case.td", "def R { int n = 2; }")];
    let workspace = Workspace::new(&files);
    workspace.write("tree/tr .td", "def R { int n = 3; }");
    workspace.stdout("index tree");
    let show = |target: &str| -> Run {
        let mut command = workspace.command(TDGROK);
        command.args(["show", "R", "--target", target]).output().unwrap().into()
    };
    for (target, value) in [("Case", 1), ("case", 2), ("tr ", 3), ("tr", 3), ("TR .td", 3)] {
        assert!(show(target).stdout.contains(&format!("n = {value}")), "{}", show(target).stderr);
    }
    assert!(
        show("CASE").stderr.contains("give one of Case.td, case.td"),
        "{}",
        show("CASE").stderr
    );
    workspace.stdout("export site");
    workspace.stdout("export --check site");
}

#[test]
fn eval_replaces_its_output_whole_or_not_at_all() {
    let workspace = Workspace::new(&[("a.td", "foreach n = 1...999 in def R#n;"), ("real", "old")]);
    symlink("real", workspace.path("out")).unwrap();
    fs::set_permissions(workspace.path("real"), PermissionsExt::from_mode(0o640)).unwrap();
    let run = run_in_shell(&workspace, "trap '' XFSZ; ulimit -f 1; exec \"$0\" eval a.td -o out");
    assert!(run.status == Some(1) && run.stderr.contains("cannot write out"), "{}", run.stderr);
    assert_eq!(fs::read_to_string(workspace.path("real")).unwrap(), "old");
    assert_eq!(workspace.entries(""), ["a.td", "out", "real"]);

    workspace.stdout("eval a.td -o out");
    assert_eq!(fs::read_to_string(workspace.path("real")).unwrap(), workspace.stdout("eval a.td"));
    assert_eq!(workspace.path("real").metadata().unwrap().mode() & 0o777, 0o640);
    assert_eq!(workspace.stdout("eval a.td -o /dev/stdout"), workspace.stdout("eval a.td"));
}
