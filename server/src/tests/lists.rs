//! Whatever a page counts can be reached, and each list says all that belongs in it.

use std::collections::BTreeSet;

use serde_json::json;

use super::site::{Site, column};

#[test]
fn every_matching_definition_is_reached_by_paging() {
    let site = Site::of(&[("Root.td", "class Real;\nforeach n = 1...1200 in def R#n : Real;")]);
    let mut page =
        site.click(&site.page("/search?full=isa:Real"), "#matching-symbols p a", "All 1,200");
    let mut names = BTreeSet::from_iter(page.texts("#matching-symbols tbody th"));
    while !page.select("[rel=next]").is_empty() {
        page = site.click(&page, "[rel=next]", "Next");
        names.extend(page.texts("#matching-symbols tbody th"));
    }
    assert_eq!(names.len(), 1200);

    let (mut cursor, mut names, mut hits) = (Some("0".to_owned()), Vec::new(), 0);
    while let Some(at) = cursor {
        let reply =
            site.json(&format!("/api/v1/projects/p/search?q=isa:Real&limit=500&cursor={at}"));
        names.extend(
            column(&reply["symbols"], "name").as_array().unwrap().iter().map(ToString::to_string),
        );
        hits += reply["hits"].as_array().unwrap().len();
        assert_eq!(reply["symbol_total"], 1200);
        cursor = reply["next"].as_str().map(str::to_owned);
    }
    assert_eq!((names.len(), BTreeSet::from_iter(names).len(), hits), (1200, 1200, 1));
}

#[test]
fn a_filter_covers_the_whole_list() {
    let classes: String =
        (0..600).map(|n| format!("class C{n}<int op> {{ int X = op; }}\n")).collect();
    let site = Site::of(&[("Root.td", &classes)]);
    assert!(!site.page("/symbol/p/op").text("#matching-symbols").contains("C599"));
    assert_eq!(site.page("/symbol/p/op?q=c599").texts("#matching-symbols th"), ["C599::op"]);
}

#[test]
fn namesakes_are_told_apart_beside_a_path() {
    let class = |name: &str| format!("class {name}<int op> {{ int X = op; }}\n");
    let site = Site::of(&[("Flat.td", &(class("A") + &class("B"))), ("Other.td", &class("C"))]);
    let results = site.page("/search?full=refs:op path:Flat.td");
    assert_eq!(results.texts(".hits .tag"), ["in A", "in B"]);
    let lines = site.click(&results, ".title a", "All matching lines");
    assert_eq!(lines.texts("#matching-symbols tbody th"), ["A::op", "B::op"]);
}

#[test]
fn a_search_in_a_folder_keeps_to_that_folder() {
    let site = Site::of(&[
        ("lib/A.td", "def Hay1;"),
        ("lib-extra/B.td", "def Hay2;"),
        ("x/lib/C.td", "def Hay3;"),
    ]);
    let form = site.click(&site.page("/xref/p/lib/"), ".toolbar a", "Search in this folder");
    let typed = &form.attributes(".omnibox [name=full]", "value")[0];
    assert_eq!(site.page(&format!("/search?full={typed} def")).texts(".hits header"), ["lib/A.td"]);
}

#[test]
fn a_call_shows_its_result_however_many_arguments_decide_it() {
    let fields: String = (0..8).map(|n| format!("int f{n} = a; ")).collect();
    let text = format!(
        "class getSum<int a, int b> {{ {fields} int ret = !add(a, b); }}\ndef D {{ int X = getSum<1, 2>.ret; }}"
    );
    let page = Site::of(&[("Root.td", &text)]).page("/symbol/p/getSum");
    assert_eq!(page.texts(".result-field")[0], ".ret = 3");
}

#[test]
fn a_multiclass_has_all_its_instances_and_an_argument_its_default() {
    let site = Site::of(&[(
        "Root.td",
        "class Box<int size = 4> { int Size = size; }
         multiclass Inner { def : Box<8>; }
         multiclass Heir : Inner;
         multiclass Outer { defm _in : Heir; }
         multiclass Beside { def _b; }
         defm Direct : Inner;
         defm Far : Outer, Beside;",
    )]);
    let page = site.page("/symbol/p/Inner");
    assert_eq!(page.texts("#list-instances tbody th"), ["Direct", "Outer::_in", "Far"]);
    assert_eq!(page.texts("#list-records a"), ["Box<8>", "Box<8>"]);
    assert_eq!(site.page("/symbol/p/size").texts("#list-values tbody th"), ["4 default", "8"]);
    site.page("/search?full=isa:Box").assert_has("#matching-symbols tbody th", "Box<8>");
}

#[test]
fn why_goes_through_copies_to_the_line_that_wrote_the_value() {
    let site = Site::of(&[(
        "Root.td",
        "class Inst { list<int> Uses = []; bits<4> Flags = 0; }
         class Pseudo<list<int> uses> : Inst { let Uses = uses; let Flags = 5; }
         def FIRST : Pseudo<[7]>;
         def GET : Inst { let Uses = FIRST.Uses; }
         class Real<Inst ps> : Inst { let Uses = ps.Uses; let Flags = ps.Flags; }
         multiclass Reals<string name = NAME> { defvar ps = !cast<Inst>(name # \"_mid\"); def _real : Real<ps>; }
         def X_mid : Real<FIRST>;
         defm X : Reals;",
    )]);
    let fields = &site.json("/api/v1/projects/p/records/X_real")["fields"];
    for name in ["Uses", "Flags"] {
        assert_eq!(
            column(&fields[name]["copied_from"], "record"),
            json!(["X_mid", "FIRST"]),
            "{name}"
        );
    }
    assert_eq!(fields["Uses"]["copied_from"][1]["assignment"]["passed"][0]["line"], 3);
    site.page("/record/p/X_real")
        .assert_has("#field-Uses .copied:last-child", "uses = [7] Root.td:3");
    let direct = &site.json("/api/v1/projects/p/records/GET")["fields"]["Uses"];
    assert_eq!(column(&direct["copied_from"], "record"), json!(["FIRST"]));
}
