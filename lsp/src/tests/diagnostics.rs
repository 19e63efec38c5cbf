use serde_json::{Value, json};

use super::editor::{Editor, each, everything};

const ROOT: (&str, &str) = ("a/Root.td", "include \"Base.td\"\ninclude \"Defs.td\"\n");
const BASE: (&str, &str) = (
    "a/Base.td",
    "class Op<int n> { int N = n; }\nmulticlass Two<int n> {\n  def _a : Op<!div(4, n)>;\n}\n",
);
const DEFS: (&str, &str) = ("a/Defs.td", "def One : Op<1>;\n");

#[test]
fn an_included_file_is_read_through_its_root_as_one_types() {
    let mut editor = Editor::with(&[ROOT, BASE, DEFS]);
    editor.set("a/Defs.td", DEFS.1);
    editor.expect_problems("a/Defs.td", &[]);
    editor.set("a/Defs.td", "\ndef One : Opp<1>;\n");
    editor.expect_problems("a/Defs.td", &["2: there is no class `Opp`"]);
    editor.set("a/Defs.td", DEFS.1);
    editor.expect_problems("a/Defs.td", &[]);
}

#[test]
fn an_edit_that_breaks_another_file_shows_there_until_it_is_given_up() {
    let mut editor = Editor::with(&[ROOT, BASE, DEFS]);
    editor.set("a/Base.td", "class Other;\n");
    editor.expect_problems("a/Defs.td", &["1: there is no class `Op`"]);
    editor.close("a/Base.td");
    editor.expect_problems("a/Defs.td", &[]);
}

#[test]
fn an_error_in_a_multiclass_names_the_defm_and_shows_there_too() {
    let mut editor = Editor::with(&[ROOT, BASE, DEFS]);
    editor.set("a/Defs.td", "multiclass Outer { defm _x : Two<0>; }\n\ndefm Z : Outer;\n");
    let related = |editor: &Editor, name: &str| {
        let related = editor.diagnostics(name)[0]["relatedInformation"].clone();
        editor
            .places(&related.as_array().unwrap().iter().map(|it| it["location"].clone()).collect())
    };
    assert_eq!(related(&editor, "a/Base.td"), ["a/Defs.td:1:Two"]);
    assert_eq!(related(&editor, "a/Defs.td"), ["a/Base.td:3:_a"]);
}

#[test]
fn every_root_of_a_file_is_heard_and_each_problem_is_shown_once() {
    let shared = "def Same : Gone;\n#ifdef SECOND\ndef Own : Lost;\n#endif\n";
    let second = ("Second.td", "#define SECOND\ninclude \"Shared.td\"\n");
    let mut editor =
        Editor::with(&[("First.td", "include \"Shared.td\"\n"), second, ("Shared.td", shared)]);
    editor.set("Shared.td", shared);
    editor.expect_problems(
        "Shared.td",
        &["1: there is no class `Gone`", "3: there is no class `Lost`"],
    );
}

#[test]
fn a_root_that_skips_the_file_is_passed_over() {
    let skipping = ("A.td", "#ifdef NEVER\ninclude \"Part.td\"\n#endif\n");
    let reading = ("B.td", "class C;\ninclude \"Part.td\"\n");
    let mut editor = Editor::with(&[skipping, reading, ("Part.td", "def D : C;\n")]);
    editor.at("Part.td", "C");
    let cursor = editor.at("Part.td", "§C");
    let found = editor.ask("definition", &cursor, json!({})).unwrap();
    assert_eq!(editor.places(&found), ["B.td:1:C"]);
}

#[test]
fn changes_on_the_disk_are_noticed_with_no_help() {
    let mut editor = Editor::with(&[ROOT, BASE, DEFS]);
    editor.set("a/Defs.td", DEFS.1);
    editor.write("a/Base.td", "include \"deep/New.td\"\n");
    editor.expect_problems("a/Base.td", &["1: cannot include `deep/New.td`"]);
    editor.write("a/deep/New.td", "class Op;\n");
    editor.expect_problems("a/Base.td", &[]);
    editor.expect_problems("a/Defs.td", &["1: `Op` takes at most 0 template arguments"]);
}

#[test]
fn an_unsaved_include_finds_its_folder_and_gives_a_file_its_root() {
    let files =
        [ROOT, BASE, DEFS, ("lib/x/Lib.td", "class Lib;\n"), ("a/Extra.td", "def E : Op<2>;\n")];
    let mut editor = Editor::with(&files);
    editor.set("a/Extra.td", files[4].1);
    editor.expect_problems("a/Extra.td", &["1: there is no class `Op`"]);
    editor.set("a/Defs.td", "include \"x/Lib.td\"\ndef L : Lib;\ninclude \"Extra.td\"\n");
    editor.expect_problems("a/Defs.td", &[]);
    editor.expect_problems("a/Extra.td", &[]);
}

#[test]
fn a_new_file_beside_a_target_has_that_targets_classes() {
    let mut editor = Editor::on_demo();
    editor.set("WrenNew.td", "def NEW : FormatR<0x3f, \"new\">;\n");
    editor.expect_problems(
        "WrenNew.td",
        &["1: nothing includes this file, so it is read as if at the end of Wren.td"],
    );
}

#[test]
fn files_outside_any_tree_and_texts_with_no_file_are_read_alone() {
    let mut editor = Editor::outside_any_tree();
    editor.write("Beside.td", "class Beside;\n");
    editor.set("Loose.td", "include \"Beside.td\"\ndef A : Beside, Gone;\n");
    editor.expect_problems("Loose.td", &["2: there is no class `Gone`"]);
    editor.set("untitled:Untitled-1", "def A : Gone;\n");
    editor.expect_problems("untitled:Untitled-1", &["1: there is no class `Gone`"]);
    editor.close("untitled:Untitled-1");
    editor.expect_problems("untitled:Untitled-1", &[]);
}

#[test]
fn a_builds_list_gives_the_folders_outside_the_tree() {
    let llvm = tempfile::tempdir().unwrap();
    std::fs::write(llvm.path().join("OpBase.td"), "class Op;\n").unwrap();
    let mut editor = Editor::with(&[("Ops.td", "include \"OpBase.td\"\ndef Add : Op, Gone;\n")]);
    let list = format!(
        "--- !FileInfo:\n  filepath: {:?}\n  includes: {:?}\n",
        editor.path("Ops.td"),
        llvm.path()
    );
    editor.write("build/tablegen_compile_commands.yml", &list);
    editor.at("Ops.td", "Op");
    editor.expect_problems("Ops.td", &["2: there is no class `Gone`"]);
}

#[test]
fn a_broken_configuration_is_told_and_a_mended_one_is_heeded() {
    let text = "#ifdef ON\ndef A : Gone;\n#endif\n";
    let mut editor = Editor::with(&[("tdgrok.toml", "defnes = []\n"), ("A.td", text)]);
    editor.set("A.td", text);
    assert!(editor.heard("window/showMessage")["message"].as_str().unwrap().contains("defnes"));
    editor.write("tdgrok.toml", "defines = [\"ON\"]\n");
    editor.expect_problems("A.td", &["2: there is no class `Gone`"]);
}

#[test]
fn near_names_are_quick_fixes() {
    let start = "class Shape { int Size = 0; }\ndef Circle : Shape;\n";
    for (wrong, right) in [
        ("def A : Shpae;", "def A : Shape;"),
        ("def A : Shape { let Szie = 1; }", "def A : Shape { let Size = 1; }"),
        ("defvar a = Circel;", "defvar a = Circle;"),
        ("defvar a = !addd(1, 2);", "defvar a = !add(1, 2);"),
        (
            "def A { Shape S = !cast<Shape>(\"Circel\"); }",
            "def A { Shape S = !cast<Shape>(\"Circle\"); }",
        ),
    ] {
        let mut editor = Editor::with(&[]);
        let cursor = editor.set("A.td", &format!("{start}{wrong}"));
        let more = json!({ "range": everything(), "context": { "diagnostics": [], "only": ["quickfix"] } });
        let actions: Value = editor.ask("codeAction", &cursor, more).unwrap();
        assert_eq!(each(&actions, "kind"), ["quickfix"], "{wrong}");
        assert_eq!(editor.edited(&actions[0]["edit"])[0].1, format!("{start}{right}"));
    }
}

#[test]
fn what_a_backend_would_refuse_shows_until_it_is_mended() {
    let (mut editor, file) = (Editor::on_demo(), "WrenInstrInfo.td");
    let text = editor.text(file);
    editor.set(file, &format!("{text}def TWIN : FormatR<0x00, \"twin\">;\n"));
    let line = text.lines().count() + 1;
    editor.expect_problems(
        file,
        &[&format!(
            "{line}: `TWIN` has the same bits as `ADD_rr`, so no disassembler can tell them apart"
        )],
    );
    editor.set(file, &format!("{text}def TWIN : FormatR<0x3f, \"twin\">;\n"));
    editor.expect_problems(file, &[]);
}
