use serde_json::{Value, json};

use super::editor::{Editor, each};

fn definition(editor: &mut Editor, cursor: &Value) -> Vec<String> {
    let found = editor.ask("definition", cursor, json!({})).unwrap();
    editor.places(&found)
}

#[test]
fn definitions_lead_to_classes_fields_files_and_the_makers_of_computed_names() {
    let mut editor = Editor::on_demo();
    let text = editor.text("WrenInstrInfo.td");
    for (line, expected) in [
        ("def X : §FormatR<1, \"x\">;", &["WrenInstrFormats.td:FormatR"][..]),
        ("def X : FormatR<1, \"x\"> { let RunsOn§ = ?; }", &["WrenInstrFormats.td:RunsOn"]),
        ("defvar x = §ADD_ri;", &["WrenInstrInfo.td:Arithmetic", "WrenInstrInfo.td:_ri"]),
        ("defvar x = !cast<Instruction>(\"§DIVSTEP\");", &["WrenInstrInfo.td:DIVSTEP"]),
        ("def X : Broken<§IntegerUnit", &["WrenInstrFormats.td:IntegerUnit"]),
        ("class X<int own> : Broken<§own", &["WrenInstrInfo.td:own"]),
        ("#ifdef OFF\ndef X : §Unit<0>;\n#endif", &["WrenInstrFormats.td:Unit"]),
        ("def X#§Byte;", &[]),
    ] {
        let cursor = editor.set("WrenInstrInfo.td", &format!("{text}{line}"));
        let without_line = |it: &String| {
            format!("{}:{}", it.split(':').next().unwrap(), it.rsplit(':').next().unwrap())
        };
        let mut found: Vec<String> =
            definition(&mut editor, &cursor).iter().map(without_line).collect();
        found.retain(|place| !place.ends_with(":X"));
        assert_eq!(found, expected, "{line}");
    }
    let cursor = editor.at("Wren.td", "\"base/§Target.td\"");
    assert_eq!(definition(&mut editor, &cursor), ["base/Target.td:1:"]);
    let links = editor.ask("documentLink", &cursor, json!({})).unwrap();
    assert_eq!(
        each(&links, "target")[..2],
        [editor.uri("base/Target.td"), editor.uri("WrenFeatures.td")]
    );
}

#[test]
fn references_come_from_every_root_and_leave_namesakes_out() {
    let mut editor = Editor::with(&[
        ("Base.td", "class A { int Size = 0; }\nclass B { int Size = 0; }\ndef R0 : A;\n"),
        ("x/X.td", "include \"Base.td\"\ndef : A { let Size = 1; }\ndef : B { let Size = 2; }\n"),
        (
            "y/Y.td",
            "include \"Base.td\"\nclass C : A { int Size = 3; }\nforeach i = [0] in def { int S = !cast<A>(\"R\"#i).Size; }\n",
        ),
    ]);
    let mut references = |marked: &str, declarations: bool| {
        let cursor = editor.at("Base.td", marked);
        let found = editor.ask(
            "references",
            &cursor,
            json!({ "context": { "includeDeclaration": declarations } }),
        );
        editor.places(&found.unwrap())
    };
    assert_eq!(
        references("§Size", true),
        ["Base.td:1:Size", "x/X.td:2:Size", "y/Y.td:2:Size", "y/Y.td:3:Size"]
    );
    assert_eq!(references("§R0", false), ["y/Y.td:3:\"R\"#i"]);
}

#[test]
fn symbols_have_the_computed_names() {
    let mut editor = Editor::on_demo();
    let cursor = editor.at("WrenInstrInfo.td", "defm");
    let symbols = editor.ask("documentSymbol", &cursor, json!({})).unwrap();
    let children = |name: &str| {
        each(
            &symbols.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["children"],
            "name",
        )
    };
    assert_eq!(children("ADD"), ["ADD_rr", "ADD_ri", "ADD_c"]);
    assert_eq!(children("Width"), ["Letter", "Log"]);
    assert_eq!(children("op_#node")[0], "op_plus");

    let search = |editor: &mut Editor, query: &str| {
        editor.request("workspace/symbol", json!({ "query": query })).unwrap()
    };
    let found = search(&mut editor, "vadd_h");
    assert_eq!(each(&found, "name")[0], "VADD_h");
    assert_eq!(found[0]["location"]["uri"], editor.uri("WrenInstrVector.td"));
    let text = editor.text("WrenInstrInfo.td");
    editor.type_in(
        "WrenInstrInfo.td",
        &format!("{text}defm NEW : RegisterForm<0x12, \"new\", op_plus>;"),
    );
    assert_eq!(each(&search(&mut editor, "NEW_"), "name"), ["NEW_rr"]);
}

#[test]
fn folds_and_highlights() {
    let mut editor = Editor::with(&[]);
    let text = "// a\n// b\nlet x = 1 in {\n  class A<int §n> {\n    int x = n;\n    code c = [{\n      c\n    }];\n  }\n}\n#ifdef A\ndef B;\n#endif\n";
    let cursor = editor.set("A.td", text);
    let folds = editor.ask("foldingRange", &cursor, json!({})).unwrap();
    let lines: Vec<String> = folds
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{}-{}", it["startLine"], it["endLine"]))
        .collect();
    assert_eq!(lines, ["0-1", "2-8", "3-7", "5-6", "10-11"]);
    assert_eq!(
        editor.ask("documentHighlight", &cursor, json!({})).unwrap().as_array().unwrap().len(),
        2
    );
}
