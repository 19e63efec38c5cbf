//! MLIR's dialects: their reference, their names in search, and what a project leaves out.

use serde_json::json;

use super::site::{Site, column};

const API: &str = "/api/v1/projects/p";

fn site() -> Site {
    Site::of(&[
        ("include/Base.td", include_str!("../../../tests/mlir/Base.td")),
        ("include/Calc.td", include_str!("../../../tests/mlir/Calc.td")),
        (
            "include/Flags.td",
            "class DiagGroup { string GroupName = \"shadow\"; }\ndef Shadow : DiagGroup;",
        ),
        ("lib/Fold.cpp", "void f(calc::AddOp op) {\n  op.getLhs();\n  any().getLhs();\n}\n"),
        ("test/add.mlir", "%0 = calc.add %a, %b // \"é\n"),
        ("README.md", "# if a <b> for\n"),
        ("<logo>.png", "\0"),
    ])
}

#[test]
fn a_dialects_page_has_each_op_and_lets_no_html_through() {
    let site = site();
    let page = site.click(&site.page("/targets/p"), "#dialects a", "calc");
    assert_eq!(page.texts("#dialect-ops-index th"), ["calc.add", "calc.neg"]);
    assert_eq!(page.texts("#dialect-types-index th"), ["!calc.wide"]);
    let within = |selector: &str| page.texts(&format!("#def-Calc_AddOp {selector}"));
    assert_eq!(within(".summary"), ["Adds <b>two</b> numbers"]);
    assert_eq!(within(".prose p"), ["It gives a number<8>. <script>alert(1)</script>"]);
    assert_eq!(within(".prose pre"), ["%sum = calc.add %a, %b"]);
    assert_eq!(within(".operands b"), ["lhs", "right_side"]);
    assert_eq!(within(".operands em"), ["the other"]);
    assert_eq!(within(".attributes .constraint"), ["a flag"]);
    assert_eq!(within(".results b"), ["sum"]);
    assert_eq!(within(".traits code"), ["Commutes", "Pure"]);
    assert_eq!(within(".format"), ["$lhs `,` $right_side"]);
    assert!(page.select("main script, .summary b").is_empty());
    assert_eq!(page.attributes(".prose a", "href"), ["https://example.org/rules"]);

    assert_eq!(site.get("/manual/p/calc").header("location"), "/manual/p/dialects/calc");
    let unknown = site.get(&format!("{API}/dialects/calk")).problem(404, "calk");
    assert_eq!(unknown["nearest"], json!(["calc"]));
    let ops = &site.json(&format!("{API}/dialects/calc"))["ops"];
    assert_eq!(column(ops, "class"), json!(["toy::calc::AddOp", "toy::calc::NegOp"]));
}

#[test]
fn a_name_as_ir_or_cpp_spells_it_leads_to_the_record_and_its_uses() {
    let site = site();
    for name in ["calc.add", "calc::AddOp"] {
        let symbols = &site.json(&format!("{API}/symbols?name={name}"))["symbols"];
        assert_eq!(column(symbols, "name"), json!(["Calc_AddOp"]));
        let reply = site.json(&format!("{API}/refs?name={name}"));
        assert_eq!(column(&reply["refs"], "file_kind"), json!(["tablegen", "cpp", "cpp", "mlir"]));
        assert!(reply["caveat"].is_string());
        assert!(site.get(&format!("/s?defs={name}")).header("location").contains("Calc"));
    }
    let page = site.page("/record/p/calc.add");
    assert_eq!(page.texts("#record-aliases code"), ["calc.add", "toy::calc::AddOp"]);
    assert_eq!(
        page.attributes("#record-manual a", "href"),
        ["/manual/p/dialects/calc#def-Calc_AddOp"]
    );
    page.assert_has("#list-cpp-uses", "calc.add %a");

    let accessor = &site.json(&format!("{API}/symbols?name=calc::AddOp::getLhs"))["symbols"][0];
    assert_eq!(accessor["generated_from"][0]["record"], "Calc_AddOp");
    let lines =
        |query: &str| column(&site.json(&format!("{API}/search?q={query}"))["hits"], "line");
    assert_eq!(lines("refs:getLhs+path:Fold"), json!([2, 3]));
    assert_eq!(lines("-Wshadow"), json!([2]));
    site.get(&format!("{API}/search?q=-shadow")).problem(400, "only excludes");
}

#[test]
fn other_text_is_shown_without_the_colours_of_cpp() {
    let site = site();
    assert!(site.page("/xref/p/README.md").select("div.line span").is_empty());
    assert_eq!(site.page("/xref/p/test/add.mlir").texts(".line .comment"), ["// \"é"]);
    let files = &site.json(&format!("{API}/files"))["files"];
    assert_eq!(column(files, "kind").as_array().unwrap()[3..], ["cpp", "mlir", "text"]);
}

#[test]
fn the_projects_page_says_what_is_left_out() {
    let site = site();
    for url in ["/", "/xref/p/", "/diagnostics/p"] {
        site.page(url).assert_has("main", "<logo>.png is left out: it is not text");
    }
    assert!(site.page("/").select(".tag.warning").is_empty());
    let list = site.click(&site.page("/xref/p/"), "#left-out a", "The whole list");
    assert_eq!(list.texts("main li"), ["<logo>.png"]);
    let reply = site.json(&format!("{API}/left-out"));
    assert_eq!(reply["left_out"], json!([{ "what": "<logo>.png", "cause": "it is not text" }]));
}
