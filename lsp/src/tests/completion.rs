use serde_json::json;

use super::editor::{Editor, each, everything};

const BASE: &str = r#"
class Unit { int Delay = 1; Unit Next = ?; }
def Fast : Unit { int Own = 1; }
def Slow : Unit;
class Other { int Apart = 0; }
def Odd : Other;
class Inst<int op, Unit unit = Fast> { int Op = op; Unit RunsOn = unit; list<Unit> All = []; }
multiclass Pair<int first, string second> { def _a : Inst<first>; }
multiclass Inst<int own> { def _i : Other; }
defm Made : Pair<1, "">;
defvar global = 1;
"#;

fn editor() -> Editor {
    let root = "include \"lib/Base.td\"\ninclude \"Mine.td\"\nclass Late;\n";
    let mut editor = Editor::with(&[("Root.td", root), ("lib/Base.td", BASE), ("Mine.td", "")]);
    editor.set("Mine.td", "");
    editor
}

fn offered(editor: &mut Editor, marked: &str) -> Vec<String> {
    let cursor = editor.type_in("Mine.td", marked);
    each(&editor.ask("completion", &cursor, json!({})).unwrap()["items"], "label")
}

#[test]
fn offers_just_what_fits_in_text_that_does_not_parse() {
    let mut editor = editor();
    for (text, expected) in [
        ("def A : §\ndef B;", "Inst Other Unit"),
        ("def A : Unit, O§", "Other"),
        ("class New;\ndef A : Ne§", "New"),
        ("defm A : §", "Inst Pair"),
        ("multiclass M : P§ {", "Pair"),
        ("def A : Inst<1> { let §", "All Op RunsOn"),
        ("def A : Inst<1> {\n  int Mine;\n  let §\n}\ndef B;", "All Mine Op RunsOn"),
        ("let Op = 1, § in def A : Inst<1>;", "All Op RunsOn"),
        ("let § = 1 in {\n  defm A : Pair<1, \"\">;\n}", "All Op RunsOn"),
        ("let Ap§", "Apart"),
        ("defvar a = Fast.§", "Delay Next Own"),
        ("defvar a = Made_a.RunsOn.Next.§", "Delay Next"),
        ("class A<Unit u> : Inst<u.§", "Delay Next"),
        ("class A<list<Unit> us> { int x = us[0].§", "Delay Next"),
        ("class A<list<Unit> us> { int x = !head(us).§", "Delay Next"),
        ("class A : Inst<1> { list<int> x = !foreach(u, All, u.§", "Delay Next"),
        ("foreach u = [Slow, Fast] in def A#u.§", "Delay Next"),
        ("multiclass M {\n  defvar v = !cast<Other>(NAME);\n  def : Inst<v.§\n}", "Apart"),
        ("defvar a = Inst<1>.R§", "RunsOn"),
        ("defvar a = !listc§", "listconcat"),
        ("defvar a = Made§", "Made_a"),
        ("multiclass M<int glory> { def : Inst<glo§", "global glory"),
        ("class A<Un§", "Unit"),
        ("defvar a = !cast<Ot§", "Other"),
        ("include \"§", "Mine.td Root.td lib/"),
        ("include \"lib/B§\"", "Base.td"),
        ("mul§", "multiclass"),
        ("def A { bi§", "bit bits"),
        ("// def A : §", ""),
        ("defvar a = \"Fa§\";", ""),
    ] {
        let mut labels = offered(&mut editor, text);
        labels.retain(|label| label != "Late" || text.contains("def B"));
        labels.sort();
        assert_eq!(labels.join(" "), expected, "{text}");
    }
}

#[test]
fn records_of_the_wanted_class_come_first_and_operators_are_the_dialects() {
    let mut editor = editor();
    assert_eq!(offered(&mut editor, "def A : Inst<1, §")[2..4], ["Slow", "Fast"]);
    assert!(offered(&mut editor, "defvar a = !§").contains(&"instances".to_owned()));
    editor.write("tdgrok.toml", "dialect = 19\n");
    editor.set("Mine.td", "");
    assert!(!offered(&mut editor, "defvar a = !§").contains(&"instances".to_owned()));
}

#[test]
fn signature_help_follows_commas_brackets_and_names() {
    let mut editor = editor();
    let (class, multiclass) = ("Inst<int op, Unit unit = Fast>", "Pair<int first, string second>");
    for (text, label, active) in [
        ("def A : Inst<§", class, 0),
        ("def A : Inst<!add(1, 2§", class, 0),
        ("def A : Inst<!add(1, 2), §>;", class, 1),
        ("def A : Inst<unit = §", class, 1),
        ("defm A : Inst<§", "Inst<int own>", 0),
        ("defm A : Pair<Inst<1>.Op, §", multiclass, 1),
        ("defm A : Pair<Inst<1, §", class, 1),
    ] {
        let cursor = editor.type_in("Mine.td", text);
        let help = editor.ask("signatureHelp", &cursor, json!({})).unwrap();
        assert_eq!(
            (&help["signatures"][0]["label"], &help["activeParameter"]),
            (&json!(label), &json!(active)),
            "{text}"
        );
    }
    let cursor = editor.type_in("Mine.td", "def A : Inst<1>§;");
    assert!(editor.ask("signatureHelp", &cursor, json!({})).unwrap().is_null());
}

#[test]
fn inlay_hints_name_the_arguments_that_do_not_name_themselves() {
    let mut editor = editor();
    let cursor = editor.set(
        "Mine.td",
        "class A<int op> : Inst<op, Slow>;\ndef B : Inst<1, unit = Slow>;\ndefm C : Inst<2>;",
    );
    let hints = editor.ask("inlayHint", &cursor, json!({ "range": everything() })).unwrap();
    assert_eq!(each(&hints, "label"), ["unit:", "op:", "own:"]);
    assert_eq!(hints[0]["position"], json!({ "line": 0, "character": 27 }));
}
