//! `index`, `list`, `remove`, and the commands that ask a project.

use crate::support::{TDGROK, Workspace};

const SOURCE: &str = "\
class Op<int byte> { int Code = byte; }
foreach n = [8, 16] in def ld#n : Op<n>;
def Halt : Op<0>; // \u{1b}[2J
";

fn indexed() -> Workspace {
    let workspace = Workspace::new(&[("cpu/cpu.td", SOURCE)]);
    assert_eq!(workspace.stdout("index cpu"), "");
    workspace
}

#[test]
fn index_reports_a_broken_file_and_still_succeeds() {
    let workspace = Workspace::new(&[("cpu/cpu.td", "def Y { let Nope = 1; }\ndef Fine;\n")]);
    let run = workspace.run("index cpu");
    assert_eq!(run.status, Some(0));
    for expected in ["cpu.td:1:13", "def Y { let Nope = 1; }", "^^^^", "1 error,"] {
        assert!(run.stderr.contains(expected), "{}", run.stderr);
    }
    assert!(workspace.stdout("problems").contains("cpu.td:1:13"));
    assert_eq!(workspace.stdout("defs Fine"), "cpu.td:2:5: def Fine;\n");
    assert!(workspace.run("index cpu").stderr.contains("nothing was rebuilt"));
}

#[test]
fn lookups_print_path_line_column_and_text() {
    let workspace = indexed();
    let loop_line = "foreach n = [8, 16] in def ld#n : Op<n>;";
    assert_eq!(workspace.stdout("defs ld16"), format!("cpu.td:2:28: {loop_line}\n"));
    assert_eq!(workspace.stdout("search ld16"), workspace.stdout("defs ld16"));
    assert_eq!(workspace.stdout("refs Op::byte"), workspace.stdout("refs byte"));
    let places = |output: String| -> Vec<String> {
        output.lines().map(|line| line.split(": ").next().unwrap().to_owned()).collect()
    };
    assert_eq!(places(workspace.stdout("refs Op")), ["cpu.td:1:7", "cpu.td:2:35", "cpu.td:3:12"]);
    assert_eq!(places(workspace.stdout("refs Op --limit 1")), ["cpu.td:1:7"]);
    assert!(workspace.stdout("show ld16").contains("cpu.td:1:26: int Code = 16;\n"));
    assert!(workspace.stdout("show ld16 Code").contains("declared in Op"));
}

#[test]
fn a_search_names_the_computed_records_that_it_found() {
    let workspace = indexed();
    let line = |query: &str| workspace.stdout(&format!("search {query}"));
    assert!(line("field:Code=16").ends_with("  // makes ld16\n"), "{}", line("field:Code=16"));
    let rows = line("ld*");
    assert_eq!(
        rows.lines().filter_map(|row| row.split("// makes ").nth(1)).collect::<Vec<_>>(),
        ["ld8", "ld16"]
    );
    assert!(!line("Halt").contains("makes"));
}

#[test]
fn show_speaks_in_tablegens_words() {
    let text = "class Op { int Size = 0; }\nmulticlass Inner { def _r : Op; }\n\
                multiclass Outer : Inner;\nlet Size = 4 in defm ADD : Outer;\n";
    let workspace = Workspace::new(&[("cpu/cpu.td", text)]);
    workspace.stdout("index cpu");
    let shown = workspace.stdout("show ADD_r Size");
    assert!(shown.contains("from the parent multiclass Inner"), "{shown}");
    assert!(shown.contains("overridden by an enclosing `let ... in`: Size = 4"), "{shown}");
}

#[test]
fn lookups_print_json() {
    let workspace = indexed();
    assert_eq!(workspace.json("defs ld8 --json")["symbols"][0]["definition"]["line"], 2);
    assert_eq!(workspace.json("refs Op --json")["refs"][0]["role"], "definition");
    assert_eq!(workspace.json("search Halt --json")["hits"][0]["line"], 3);
    assert_eq!(workspace.json("show ld8 --json")["fields"]["Code"]["value"], "8");
    assert_eq!(workspace.json("list --json")["projects"][0]["summary"]["records"], 3);
}

#[test]
fn source_text_cannot_drive_the_terminal() {
    assert_eq!(indexed().stdout("defs Halt"), "cpu.td:3:5: def Halt : Op<0>; // \u{fffd}[2J\n");
}

#[test]
fn a_miss_is_status_1_with_the_nearest_names() {
    let workspace = indexed();
    for command in ["defs Hlat", "refs Hlat", "show Hlat", "search Hlat"] {
        assert!(workspace.failure(command).contains("Halt"), "{command}");
    }
    assert!(workspace.failure("show Halt code").contains("did you mean `Code`?"));
}

#[test]
fn a_project_must_be_named_only_where_there_are_several() {
    let workspace = Workspace::new(&[("cpu/cpu.td", SOURCE)]);
    assert!(workspace.failure("defs Op").contains("make one with `tdgrok index TREE`"));
    workspace.stdout("index cpu");
    workspace.stdout("index cpu --name fork");
    assert!(workspace.failure("defs Op").contains("choose one with --project: cpu, fork"));
    workspace.stdout("defs Op --project fork");
    let listed = workspace.stdout("list");
    assert!(listed.starts_with("cpu   LLVM ") && listed.contains("\nfork  LLVM "), "{listed}");

    assert!(workspace.failure("remove frok").contains("did you mean `fork`?"));
    workspace.stdout("remove fork");
    assert_eq!(workspace.entries("data/projects"), ["cpu"]);
    workspace.stdout("defs Op");
}

#[test]
fn bad_usage_is_status_2_and_bad_input_status_1() {
    let workspace = indexed();
    for command in ["index", "index cpu --dialect 3", "index cpu --build a --tblgen b", "nonsense"]
    {
        assert_eq!(workspace.run(command).status, Some(2), "{command}");
    }
    let error = workspace.failure("index missing");
    assert!(error.starts_with("error: cannot read the tree missing"), "{error}");
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let workspace = indexed();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    for arguments in [&["refs", "Op"][..], &["refs", "Op", "--json"]] {
        let mut command = workspace.command(TDGROK);
        let output = command.args(arguments).stdout(writer.try_clone().unwrap()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}
