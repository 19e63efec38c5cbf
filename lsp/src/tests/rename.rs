use serde_json::json;

use super::editor::Editor;

/// Renames the name at the cursor to `New`, and gives the text then, or the refusal.
fn renamed(marked: &str) -> String {
    let mut editor = Editor::with(&[]);
    let cursor = editor.set("A.td", marked);
    match editor.ask("rename", &cursor, json!({ "newName": "New" })) {
        Ok(edit) => editor.edited(&edit).remove(0).1,
        Err(refusal) => refusal.message,
    }
}

#[test]
fn renames_by_scope() {
    for (marked, expected) in [
        (
            "class A<int §n> { int x = n; } class B<int n> : A<n = n>;",
            "class A<int New> { int x = New; } class B<int n> : A<New = n>;",
        ),
        (
            "class §A; multiclass A { def a : A; } defm b : A;",
            "class New; multiclass A { def a : New; } defm b : A;",
        ),
        (
            "class A { int §x; } class B : A { int x; } class C { int x; }",
            "class A { int New; } class B : A { int New; } class C { int x; }",
        ),
        (
            "class A { int §x; } class B { int x; } let x = 1 in { def : A; def : B; }",
            "class A { int New; } class B { int New; } let New = 1 in { def : A; def : B; }",
        ),
        (
            "class C; def §R : C; def { C c = !cast<C>(\"R\"); }",
            "class C; def New : C; def { C c = !cast<C>(\"New\"); }",
        ),
        (
            "foreach §i = [1] in def A#i; foreach i = [2] in def B#i;",
            "foreach New = [1] in def A#New; foreach i = [2] in def B#i;",
        ),
        ("multiclass M { def _a; } defm §X : M;", "multiclass M { def _a; } defm New : M;"),
    ] {
        assert_eq!(renamed(marked), expected);
    }
}

#[test]
fn refuses_what_pasting_builds_and_what_would_change_a_meaning() {
    for (marked, expected) in [
        (
            "multiclass M { def _a; }\ndefm X : M;\ndefvar v = §X_a;",
            "`X_a` is built by pasting, at A.td:2 and A.td:1; rename a part of it there",
        ),
        (
            "class C; def §R1 : C;\ndef { C c = !cast<C>(\"R\" # 1); }",
            "`R1` is also built by pasting, for the `!cast` at A.td:2",
        ),
        (
            "multiclass M { def _a; }\ndefm §X : M;\ndefvar v = X_a;",
            "`X` cannot become `New`: then `X_a` is not defined at A.td:3",
        ),
        ("def §A;\ndef New;", "`A` cannot become `New`: then `New` is already defined at A.td:2"),
        (
            "defvar New = 1; class A<int §n> { int x = New; }",
            "`n` cannot become `New`: in A.td, some name would then mean something else",
        ),
        (
            "class A { int §x; } class B { int x; } def : A, B;",
            "`x` cannot become `New`: in A.td, some name would then mean something else",
        ),
        ("class A { string s = §NAME; }", "`NAME` is built in"),
        ("§class A;", "there is no name here that the root defines"),
    ] {
        assert_eq!(renamed(marked), expected);
    }
    let mut editor = Editor::with(&[]);
    let cursor = editor.set("A.td", "def §A;");
    for name in ["", "a b", "class", "1", "a;"] {
        let refusal = editor.ask("rename", &cursor, json!({ "newName": name })).unwrap_err();
        assert_eq!(refusal.message, format!("`{name}` cannot be a name in TableGen"));
    }
}

#[test]
fn reaches_other_roots_and_says_what_is_left() {
    let mut editor = Editor::on_demo();
    let text = editor.text("WrenInstrVector.td");
    editor.write(
        "WrenInstrVector.td",
        &format!("{text}defvar s = \"^DIVSTEP$\";\n#ifdef OFF\ndefvar t = DIVSTEP;\n#endif\n"),
    );
    editor.write("Second.td", "include \"Wren.td\"\ndefvar step = DIVSTEP;\n");
    editor.write("lib/Use.cpp", "\nint opcode = Wren::DIVSTEP;\nint other = DIVSTEPS;\n");
    let cursor = editor.at("WrenInstrInfo.td", "def §DIVSTEP");
    let edit = editor.ask("rename", &cursor, json!({ "newName": "STEP" })).unwrap();
    let files: Vec<String> = editor.edited(&edit).into_iter().map(|it| it.0).collect();
    assert_eq!(files, ["Second.td", "WrenInstrInfo.td"]);
    let (warning, lines) =
        (editor.heard("window/showMessage")["message"].clone(), text.lines().count());
    let expected = format!(
        "The rename of `DIVSTEP` leaves 1 line in pasted or unevaluated TableGen (WrenInstrVector.td:{}); \
         1 line in strings and `$` names (WrenInstrVector.td:{}); 1 line in C++ (Use.cpp:2).",
        lines + 3,
        lines + 1
    );
    assert_eq!(warning, expected);
}
