//! Records of a file that several targets read, and how the reader's target follows them.

use serde_json::json;

use super::site::{BASE, Site, column};

const SHARED: &str = "
class Node;
def G_ADD : Node;
def G_SUB : Node;
class Use<Node node> { Node Used = node; }
multiclass Pair { def _a; def _b; }";

fn site() -> Site {
    let root = |name: &str| {
        format!(
            "include \"Shared.td\"\ndef {name} : Target;\ndef {name}Own : Use<G_ADD>;\ndefm {name}Op : Pair;"
        )
    };
    let shared = format!("{BASE}{SHARED}");
    let cmake = |name: &str| {
        format!(
            "include_directories(../include)\nset(LLVM_TARGET_DEFINITIONS {name}.td)\ntablegen(LLVM X.inc -gen-instr-info)"
        )
    };
    Site::of(&[
        ("include/Shared.td", &shared),
        ("Alpha/Alpha.td", &root("Alpha")),
        ("Alpha/CMakeLists.txt", &cmake("Alpha")),
        ("Beta/Beta.td", &root("Beta")),
        ("Beta/CMakeLists.txt", &cmake("Beta")),
    ])
}

#[test]
fn a_shared_record_opens_in_the_target_asked_for_or_else_gives_a_choice() {
    let site = site();
    for query in ["G_ADD target:Beta", "G_ADD&target=Beta"] {
        let results = site.page(&format!("/search?full={query}"));
        site.click(&results, "#matching-symbols a", "G_ADD").assert_has(".title", "record of Beta");
    }
    let choice = site.click(&site.page("/search?full=G_ADD"), "#matching-symbols a", "G_ADD");
    assert_eq!(choice.texts("#record-targets th"), ["Alpha", "Beta"]);
    site.page("/record/p/Beta::G_ADD").assert_has(".title", "record of Beta");
    site.page("/record/p/BetaOwn").assert_has(".title", "record of Beta");
}

#[test]
fn the_target_follows_the_reader_through_shared_files() {
    let site = site();
    let shared = site.click(&site.page("/xref/p/Beta/Beta.td"), ".line a", "G_ADD");
    assert_eq!(shared.attributes(".omnibox [name=target]", "value"), ["Beta"]);
    assert!(shared.attributes("body", "data-card-url")[0].ends_with("target=Beta"));
    let symbol = site.click(&shared, ".line a.definition", "G_SUB");
    site.click(&symbol, "a.button", "Fields").assert_has(".title", "record of Beta");
}

#[test]
fn a_multiclass_lists_the_records_of_every_root() {
    let site = site();
    let page = site.page("/symbol/p/Pair");
    assert_eq!(page.texts("#list-records a"), ["AlphaOp_a", "AlphaOp_b", "BetaOp_a", "BetaOp_b"]);
    site.click(&page, "#list-records a", "BetaOp_b").assert_has(".title", "record of Beta");
}

#[test]
fn a_project_that_lacks_the_target_leaves_the_result_whole() {
    let site = site();
    site.publish("other", &[("Root.td", "def G_ADD;")]);
    let site = site.restarted();
    let page = site.page("/search?full=target:Beta G_ADD");
    assert!(page.select(".notice").is_empty());
    let cards = &page.attributes("#matching-symbols tr", "data-card-url")[0];
    let symbol = &page.attributes("#matching-symbols a", "data-s")[0];
    assert!(site.get(&format!("{cards}&symbol={symbol}")).expect(200).text().contains("G_ADD"));
    site.page("/search?full=target:Beta OR G_ADD").assert_has(".notice", "Cut short");
}

#[test]
fn suggestions_are_values_of_the_key_at_the_caret() {
    let site = site();
    for (text, caret, phrases, rest) in [
        ("target:Be", 9, json!(["Beta"]), "target:caret"),
        ("kind:multi", 10, json!(["multiclass"]), "kind:caret"),
        ("path:Shar", 9, json!(["Shared.td"]), "path:caret"),
        ("isa:No", 6, json!(["Node"]), "isa:caret"),
        ("G_SU target:Beta", 4, json!(["G_SUB"]), "caret target:Beta"),
    ] {
        let reply = site.json(&format!("/api/v1/suggest?field=full&full={text}&caret={caret}"));
        assert_eq!(
            (column(&reply["suggestions"], "phrase"), &reply["queryText"]),
            (phrases, &json!(rest))
        );
    }
}
