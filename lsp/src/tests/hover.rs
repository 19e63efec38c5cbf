use serde_json::json;

use super::editor::Editor;

#[track_caller]
fn check(editor: &mut Editor, name: &str, marked: &str, expected: &[&str]) {
    let cursor = editor.at(name, marked);
    let hover = editor.ask("hover", &cursor, json!({})).unwrap();
    let text = hover["contents"]["value"].as_str().unwrap_or_default();
    for part in expected {
        assert!(text.contains(part), "{marked} lacks {part:?}:\n{text}");
    }
}

#[test]
fn tells_what_came_of_each_kind_of_name() {
    let (mut editor, file) = (Editor::on_demo(), "WrenInstrInfo.td");
    let editor = &mut editor;
    check(
        editor,
        file,
        "defm §ADD",
        &["Makes 4 records in `Wren.td`", "ADD_rr\nADD_ri\nADD_c\nanonymous_"],
    );
    check(editor, file, "§defm \"\"", &["SHR_ri"]);
    check(editor, file, "def §_c :", &["Makes 4 records", "OR_c"]);
    check(
        editor,
        file,
        "§Arithmetic<0x00",
        &["// Every form of one operation.", "multiclass Arithmetic<bits<6> op"],
    );
    check(
        editor,
        file,
        "let §LogWidth = width",
        &["// In WrenInst", "3 values in 6 records", "0b00  // LD_b and 1 more"],
    );
    check(editor, file, "width.§Letter>", &["3 values in 3 records", "\"w\"  // Word"]);
    check(editor, file, "foreach §width", &["3 values in 6 records", "Half  // LD_h"]);
    check(editor, file, "Operand §immediate = simm14", &["2 values", "uimm5  // SHL_rr and"]);
    check(editor, file, "def §Half", &["Letter = \"h\"\nLog = 0b01"]);
    check(editor, file, "(§NAME # \"_ri\")", &["string NAME", "\"XOR\""]);
    check(editor, file, "§\"_ri\")", &["this name comes to 7 records", "SUB_ri"]);
    check(
        editor,
        file,
        "def §DIVSTEP",
        &["divstep", "9-4  010001", "13-10  rd{3-0}  GPR", "Needs `NoDivide`", "CPUs: `wren1"],
    );
    check(
        editor,
        "WrenInstrFormats.td",
        "dag inputs, string §mnemonic, string operands>\n    : Instruction",
        &["\"addi\"  // ADD_ri"],
    );
}

#[test]
fn an_argument_is_evaluated_through_classes_operators_and_class_values() {
    let text = "class Twice<int n> { int ret = !mul(n, 2); }\nclass Inner<int deep> { int Used = deep; }\n\
        class Outer<int n> : Inner<!add(Twice<n>.ret, 1)>;\n\
        multiclass M<int n> { foreach i = [1, 2] in def _#i : Outer<!if(!eq(i, 1), n, i)>; }\ndefm A : M<20>;";
    let mut editor = Editor::with(&[("A.td", text)]);
    check(&mut editor, "A.td", "§deep", &["41  // A_1\n5  // A_2"]);
}

#[test]
fn a_users_text_cannot_leave_its_code_block() {
    let mut editor = Editor::with(&[("A.td", "// ```\n// [x](y)\ndef A { string S = \"````\"; }")]);
    check(&mut editor, "A.td", "§A", &["````tablegen\n// ```\n", "`````tablegen\nS = "]);
}

#[test]
fn the_command_shows_records_as_llvm_tblgen_prints_them() {
    let mut editor = Editor::with(&[]);
    let cursor = editor.set("A.td", "class C<int n> { int N = n; }\nmulticlass M { def _a : C<1>; def _b : C<2>; }\ndefm §A : M;");
    let range = json!({ "start": cursor["position"], "end": cursor["position"] });
    let actions = editor
        .ask("codeAction", &cursor, json!({ "range": range, "context": { "diagnostics": [] } }))
        .unwrap();
    let expected = "def A_a {\t// C\n  int N = 1;\n}\ndef A_b {\t// C\n  int N = 2;\n}\n";
    assert_eq!(
        editor.request("workspace/executeCommand", actions[0]["command"].clone()).unwrap(),
        expected
    );
    let shown: lsp_types::Url =
        serde_json::from_value(editor.heard("window/showDocument")["uri"].clone()).unwrap();
    assert_eq!(std::fs::read_to_string(shown.to_file_path().unwrap()).unwrap(), expected);

    let by_name =
        json!({ "command": "tdgrok.showRecord", "arguments": [editor.uri("A.td"), "A_aa"] });
    let refusal = editor.request("workspace/executeCommand", by_name).unwrap_err();
    assert_eq!(refusal.message, "A.td has no record `A_aa`; did you mean `A_a`?");
}
