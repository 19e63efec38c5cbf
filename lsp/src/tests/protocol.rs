use lsp_server::ErrorCode;
use serde_json::{Value, json};

use super::editor::{Editor, everything};

/// No limit ends this for minutes, since each statement stays under the one on steps.
fn endless() -> String {
    let statement = |number| {
        format!(
            "defvar v{number} = !foldl(0, l, a, x, !add(a, !foldl({number}, l, b, y, !xor(b, x, y))));\n"
        )
    };
    format!("defvar l = !range(1000);\n{}", (0..2000).map(statement).collect::<String>())
}

#[test]
fn ranges_of_edits_and_answers_count_utf16_on_crlf_lines() {
    let mut editor = Editor::with(&[]);
    let cursor = editor.set("A.td", "\u{feff}class Good;\r\n/* é😀 */ def A : §Good;\r\n");
    assert_eq!(cursor["position"], json!({ "line": 1, "character": 18 }));
    let at = |character: u32| json!({ "line": 1, "character": character });
    let changes = json!([{ "range": { "start": at(4), "end": at(6) }, "text": "😀😀" }, { "range": { "start": at(20), "end": at(21) }, "text": "W" }]);
    let document = json!({ "uri": editor.uri("A.td"), "version": 100 });
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": changes }),
    );
    editor.await_version("A.td", 100);
    editor.expect_problems("A.td", &["2: there is no class `Wood`"]);
    assert_eq!(editor.diagnostics("A.td")[0]["range"], json!({ "start": at(20), "end": at(24) }));
}

#[test]
fn a_file_on_the_disk_may_have_a_byte_order_mark_and_latin_1() {
    let mut editor = Editor::with(&[("Root.td", "include \"Base.td\"\ndef A : Base;\n")]);
    std::fs::write(editor.path("Base.td"), b"\xef\xbb\xbf/* \xe9 */ class Base;").unwrap();
    let cursor = editor.at("Root.td", ": §Base");
    let found = editor.ask("definition", &cursor, json!({})).unwrap();
    assert_eq!(found[0]["range"]["start"], json!({ "line": 0, "character": 14 }));
}

#[cfg(unix)]
#[test]
fn a_file_that_is_opened_through_a_link_keeps_its_uri() {
    let mut editor = Editor::with(&[
        ("real ü/Root.td", "class C;\ninclude \"Part.td\"\n"),
        ("real ü/Part.td", ""),
    ]);
    std::os::unix::fs::symlink(editor.path("real ü"), editor.path("link")).unwrap();
    editor.set("link/Part.td", "def A : C, Gone;");
    editor.expect_problems("link/Part.td", &["1: there is no class `Gone`"]);
}

#[test]
fn an_endless_evaluation_holds_up_no_answer_and_ends_with_the_next_edit() {
    let mut editor = Editor::with(&[]);
    editor.set("A.td", "class C;\ndef A : C;\n");
    let cursor = editor.type_in("A.td", &format!("\n\nclass C;\ndef A : §C;\n{}", endless()));
    let waiting = editor.start("textDocument/prepareRename", cursor.clone());
    let found = editor.ask("definition", &cursor, json!({})).unwrap();
    assert_eq!(editor.places(&found), ["A.td:3:C"]);
    let hover = editor.ask("hover", &cursor, json!({})).unwrap();
    assert!(hover["contents"]["value"].as_str().unwrap().ends_with("still being evaluated.*"));
    assert!(!editor.has_unread());

    editor.notify("$/cancelRequest", json!({ "id": waiting }));
    assert_eq!(editor.answer(waiting).unwrap_err().code, ErrorCode::RequestCanceled as i32);
    editor.set("A.td", "def A : Gone;");
    editor.expect_problems("A.td", &["1: there is no class `Gone`"]);
    editor.type_in("A.td", &endless());
    editor.request("shutdown", Value::Null).unwrap();
    assert!(editor.exit());
}

#[test]
fn a_panic_is_an_error_and_the_server_goes_on() {
    let mut editor = Editor::with(&[]);
    let cursor = editor.set("A.td", "include \"panic.td\"");
    let message =
        "tdgrok has a bug here, and goes on without this result: the test asks for a panic";
    editor.expect_problems("A.td", &[&format!("1: {message}")]);
    assert_eq!(editor.ask("moniker", &cursor, json!({})).unwrap_err().message, message);
    editor.set("A.td", "def A;");
    editor.expect_problems("A.td", &[]);
}

#[test]
fn wrong_requests_get_errors_that_name_the_cause() {
    let mut editor = Editor::with(&[]);
    let unopened = json!({ "textDocument": { "uri": "file:///A.td" }, "position": { "line": 0, "character": 0 } });
    let mut refusal =
        |method: &str, parameters: Value| editor.request(method, parameters).unwrap_err().message;
    assert_eq!(refusal("textDocument/hover", unopened), "file:///A.td is not open");
    assert_eq!(
        refusal("textDocument/hover", json!({})),
        "textDocument/hover: missing field `textDocument`"
    );
    assert_eq!(refusal("no/such", json!({})), "tdgrok does not answer no/such");
    editor.notify("textDocument/didOpen", json!(1));
    assert!(editor.heard("window/showMessage")["message"].as_str().unwrap().contains("didOpen"));
    assert!(!editor.exit());
}

#[test]
fn no_damaged_text_makes_a_request_fail() {
    let (mut editor, mut random) = (Editor::on_demo(), fastrand::Rng::with_seed(19));
    let whole = editor.text("WrenInstrInfo.td");
    let pieces = [
        "<",
        ">",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        ",",
        ".",
        ":",
        ";",
        "#",
        "\"",
        "!",
        "é😀",
        "\r",
        " let ",
        " in ",
        " def ",
        " else ",
        " class ",
        " include ",
        "[{",
        "/*",
        "!foreach(",
        "=",
    ];
    editor.set("WrenInstrInfo.td", &whole);
    for _ in 0..150 {
        let start = random.usize(..whole.len() - 400);
        let mut text = whole[start..start + random.usize(..400)].to_owned();
        for piece in (0..random.usize(..6))
            .map(|_| pieces[random.usize(..pieces.len())])
            .chain(["§"])
            .collect::<Vec<_>>()
        {
            text.insert_str(text.floor_char_boundary(random.usize(..=text.len())), piece);
        }
        let cursor = editor.type_in("WrenInstrInfo.td", &text);
        let more = json!({ "range": everything(), "context": { "diagnostics": [], "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false } });
        for method in [
            "completion",
            "hover",
            "definition",
            "signatureHelp",
            "inlayHint",
            "documentSymbol",
            "foldingRange",
            "documentLink",
            "documentHighlight",
            "codeAction",
        ] {
            editor
                .ask(method, &cursor, more.clone())
                .unwrap_or_else(|error| panic!("{method}: {error:?}\n{text}"));
        }
    }
    for text in [
        "(".repeat(100_000),
        "let a = 1 in ".repeat(20_000),
        format!("def A : B{}", "<C".repeat(20_000)),
    ] {
        let cursor = editor.type_in("WrenInstrInfo.td", &format!("{text}§"));
        for method in ["completion", "documentSymbol", "signatureHelp"] {
            editor.ask(method, &cursor, json!({})).unwrap();
        }
    }
}
