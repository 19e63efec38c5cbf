//! The search page, and "Lines Matching".

use super::site::{Site, column};

const ARGUMENTS: &str = "\
class Load<string regClass> {
  string a = regClass;
}
// regClass, in a comment
class Store<string regClass> { string a = regClass; string b = regClass; }
";

#[test]
fn lines_matching_lists_each_line_and_tells_namesakes_apart() {
    let site = Site::of(&[("a.td", ARGUMENTS), ("b.td", "class Other<int regClass>;\n")]);
    let page = site.page("/more/p/a.td?refs=regClass");
    assert_eq!(page.text("h1"), "Lines Matching refs:regClass");
    assert_eq!(
        page.attributes("a.hit", "href"),
        ["/xref/p/a.td#1", "/xref/p/a.td#2", "/xref/p/a.td#5"]
    );
    assert_eq!(page.texts(".hits li .tag"), ["in Load", "in Load", "in Store"]);
    assert_eq!(page.texts("#matching-symbols a.result"), ["Load::regClass", "Store::regClass"]);
    assert_eq!(page.select(".hits mark").len(), 5);

    let project = site.click(&page, "a", "In the whole project");
    project.assert_has("#matching-symbols summary", "3 different symbols");
    assert_eq!(project.select("a.hit").len(), 4);
    assert_eq!(site.page("/more/p/a.td?full=regclass").texts(".hit b"), ["1", "2", "4", "5"]);
}

#[test]
fn a_computed_name_is_found() {
    let site = Site::of(&[("a.td", "foreach n = [8, 16] in def ld#n;\n")]);
    let results = site.page("/search?full=ld16");
    assert_eq!(results.attributes("a.hit", "href"), ["/xref/p/a.td#1"]);
    site.click(&results, "#matching-symbols a", "ld16").assert_has(".origin", "n = 16");
}

#[test]
fn a_symbol_of_an_ignored_build_folder_is_found_and_marked_as_generated() {
    let site = Site::of(&[
        ("a.td", "def A;\n"),
        (".gitignore", "*.inc\n"),
        ("gen/.gitignore", "*\n"),
        ("gen/XGen.inc", "enum {\n  OnlyHere = 1,\n};\n"),
    ]);
    site.page("/search?defs=OnlyHere").assert_has(".hits header", "gen/XGen.inc generated");
    assert_eq!(
        site.json("/api/v1/projects/p/symbols?name=OnlyHere")["symbols"][0]["generated"],
        true
    );
}

#[test]
fn a_file_shows_ten_lines_and_links_to_the_rest() {
    let site = Site::of(&[("a.td", &"// word\n".repeat(25))]);
    let results = site.page("/search?full=word&defs=&refs=&path=&type=&project=p&n=&start=&sort=");
    assert_eq!(results.select("a.hit").len(), 10);
    assert_eq!(results.href("a.more", ""), "/more/p/a.td?full=word");
    assert_eq!(site.click(&results, "a.more", "").select("a.hit").len(), 25);
}

#[test]
fn pages_run_on_through_several_projects() {
    let site = Site::of(&[("a.td", "// word\n"), ("b.td", "// word\n"), ("c.td", "// word\n")]);
    site.publish("q", &[("d.td", "// word\n"), ("e.td", "// word\n")]);
    let site = site.restarted();
    let second = site.click(&site.page("/search?full=word&n=2"), "a[rel=next]", "Next");
    assert_eq!(second.texts(".hits header"), ["p/c.td", "q/d.td"]);
    assert_eq!(second.text("#result-count"), "5 files");
    assert_eq!(site.page("/search?full=word&project=q").texts(".hits header"), ["d.td", "e.td"]);
}

#[test]
fn the_shortcut_redirects_only_to_a_lone_definition() {
    let site = Site::of(&[("a.td", ARGUMENTS)]);
    assert_eq!(
        site.get("/s?defs=Store&project=p").expect(302).header("location"),
        "/xref/p/a.td#5"
    );
    assert_eq!(site.page("/s?defs=regClass").texts(".hit b"), ["1", "5"]);
    assert_eq!(site.page("/s?refs=Store").texts(".hit b"), ["5"]);
}

#[test]
fn a_miss_offers_the_nearest_names() {
    let site = Site::demo();
    let results = site.click(&site.page("/search?full=VADD_hh"), "#nearest-names a", "VADD_h");
    results.assert_has("#matching-symbols", "VADD_h");
}

#[test]
fn a_malformed_query_is_pointed_at() {
    let site = Site::of(&[("a.td", "def A;\n")]);
    let page = site.get("/search?full=one (two").expect(400).page();
    assert!(page.text(".notice.error mark").starts_with('('));
    assert_eq!(page.attributes(".omnibox [name=full]", "value"), ["one (two"]);

    let problem = site.get("/api/v1/projects/p/search?q=one (two").problem(400, "closed");
    assert_eq!(
        (&problem["query"]["field"], &problem["query"]["start"]),
        (&"full".into(), &4.into())
    );
}

#[test]
fn a_match_at_the_end_of_a_5_mb_line_gives_a_short_excerpt() {
    let site = Site::of(&[("a.td", &format!("// {} needle\n", "x ".repeat(2_500_000)))]);
    let reply = site.get("/search?full=needle").expect(200);
    assert!(reply.body.len() < 20_000);
    let excerpt = reply.page().text(".hit span");
    assert!(excerpt.starts_with('…') && excerpt.ends_with("needle"), "{excerpt}");

    let hits = &site.json("/api/v1/projects/p/search?q=needle")["hits"];
    assert_eq!((&hits[0]["cut"], &hits[0]["column"]), (&true.into(), &5_000_005.into()));
    assert!(hits[0]["text"].as_str().unwrap().len() < 1_000);
}

#[test]
fn a_mnemonic_and_an_opcode_number_lead_to_records() {
    let site = Site::demo();
    let records = |query: &str| {
        site.page(&format!("/search?full={query}")).texts("#matching-symbols a.result")
    };
    assert_eq!(records("vadd.h"), ["VADD_h", "VADD_h_splat"]);

    let opcode = &site.json("/api/v1/projects/demo/records/VADD_h?target=Wren")["opcode"];
    assert_eq!(records(&format!("target:Wren {opcode}")), ["VADD_h"]);
    let kinds = site.page(&format!("/search?full={opcode}")).texts("#matching-symbols td.muted");
    assert_eq!(kinds, ["record of Wren, by its opcode number"]);
    let found = site.json(&format!("/api/v1/projects/demo/search?q={opcode}"));
    assert_eq!(column(&found["symbols"], "name"), serde_json::json!(["VADD_h"]));
}

#[test]
fn every_question_on_the_home_page_has_an_answer() {
    let site = Site::demo();
    let questions = site.page("/").attributes("#example-questions a", "href");
    assert_eq!(questions.len(), 9);
    for url in questions {
        assert!(!site.page(&url).select("a.hit, .instruction .bit").is_empty(), "{url}");
    }
}
