//! Folders, files, and the windows of huge files.

use super::site::Site;

#[test]
fn folders_list_their_entries_under_breadcrumbs() {
    let site = Site::of(&[("a/b/c/one.td", "class A;\n"), ("top.td", "class B;\n")]);
    let top = site.page("/xref/p/");
    assert_eq!(top.texts("#folder-entries a"), ["a/b/c/", "top.td"]);

    let file = site.click(&site.click(&top, "tbody a", "a/b/c/"), "tbody a", "one.td");
    assert_eq!(file.texts(".crumbs li"), ["p", "a", "b", "c", "one.td"]);
    assert_eq!(file.href(".crumbs a", "b"), "/xref/p/a/b/");
    assert_eq!(site.page("/xref/p/a").texts("#folder-entries a"), ["b/c/"]);
}

#[test]
fn source_is_coloured_and_keeps_its_text() {
    let text = "/* one\n   two */ class A<int n = 3> { string s = \"é\"; }\n\n\tdef B : A;";
    let page = Site::of(&[("a.td", text)]).page("/xref/p/a.td");
    assert_eq!(page.texts(".code .comment"), ["/* one", "two */"]);
    assert_eq!(page.texts(".code .keyword"), ["class", "def"]);
    assert_eq!(page.texts(".code a[data-s]"), ["A", "n", "s", "B", "A"]);

    let lines = page.select(".code .line").into_iter().map(|it| it.text().skip(1).collect());
    assert_eq!(lines.collect::<Vec<String>>().join("\n"), text);
    assert_eq!(page.attributes(".code [id]", "id"), ["1", "2", "A", "3", "4", "B"]);
}

#[test]
fn a_file_that_does_not_parse_alone_links_through_its_root() {
    let site = Site::of(&[
        ("root.td", "class Base;\ninclude \"leaf.td\"\n"),
        ("leaf.td", "def L : Base;\n"),
    ]);
    let leaf = site.page("/xref/p/leaf.td");
    assert_eq!(leaf.href(".code a", "Base"), "/xref/p/root.td#1");
    assert!(leaf.select(".diagnostic").is_empty());
    assert_eq!(leaf.href("#included-by a", "root.td"), "/xref/p/root.td#2");

    let root = site.page("/xref/p/root.td");
    assert!(root.href(".code a", "leaf.td").starts_with("/xref/p/leaf.td"));
    assert_eq!(root.href("#included-files a", "leaf.td"), "/xref/p/leaf.td");
    assert_eq!(root.href("#outline-entries a", "Base"), "#1");
}

#[test]
fn a_broken_file_shows_its_error_and_the_rest_is_browsable() {
    let site = Site::of(&[("a.td", "def Y { let Nope = 1; }\ndef Z;\n")]);
    let page = site.page("/xref/p/a.td");
    page.assert_has("[id='1'] + .diagnostic.error", "Nope");
    page.assert_has(".diagnostic", "a.td:1:13");
    page.assert_has(".code a.definition", "Z");
    site.click(&site.page("/"), "a.tag", "1 error").assert_has(".diagnostic", "a.td:1:13");
}

#[test]
fn a_cited_place_in_a_generated_comment_links_both_ways() {
    let site = Site::of(&[
        ("X.td", "def A;\n"),
        ("gen/XGen.inc", "enum {\n  First = 0, // (X.td:1)\n};\n"),
    ]);
    assert_eq!(site.page("/xref/p/gen/XGen.inc").href(".code a", "X.td:1"), "/xref/p/X.td#1");
    assert_eq!(
        site.page("/record/p/A").href("#list-citations .hit", "First"),
        "/xref/p/gen/XGen.inc#2"
    );
}

#[test]
fn a_huge_file_comes_in_windows_that_join_up() {
    let text: String = (1..=20_001).map(|line| format!("// line {line}\n")).collect();
    let site = Site::of(&[("a.td", "def A;\n"), ("gen/big.inc", &text)]);
    let span = |page: &super::site::Page| {
        let ids = page.attributes(".line[id]", "id");
        format!("{}-{}", ids[0], ids[ids.len() - 1])
    };

    assert_eq!(span(&site.page("/xref/p/gen/big.inc")), "1-500");
    let middle = site.page("/xref/p/gen/big.inc?line=15000");
    assert_eq!(span(&middle), "14501-15000");
    assert_eq!(span(&site.click(&middle, "a[rel=next]", "Later")), "15001-15500");
    assert_eq!(span(&site.click(&middle, "a[rel=prev]", "Earlier")), "14001-14500");
    assert_eq!(span(&site.page("/xref/p/gen/big.inc?line=4000000000")), "20001-20001");

    let windows = &middle.attributes("#source-code", "data-window-url")[0];
    assert_eq!(span(&site.page(&format!("{windows}&line=501"))), "501-1000");
    site.get("/window/p/gen/big.inc?snapshot=earlier&line=1").expect(410);

    let hits = site.page("/more/p/gen/big.inc?full=19999");
    assert_eq!(hits.href("a.hit", "19999"), "/xref/p/gen/big.inc#19999");
    assert!(hits.text("noscript").contains("big.inc?line=19999#19999"));
}

#[test]
fn a_very_long_line_is_cut_and_says_so() {
    let site = Site::of(&[("a.td", &format!("// {}\ndef A;\n", "é".repeat(2_000_000)))]);
    let reply = site.get("/xref/p/a.td").expect(200);
    assert!(reply.body.len() < 50_000);
    reply.page().assert_has("a.cut", "1,990,002 more characters");
    reply.page().assert_has("[id='2']", "def A;");
}

#[test]
fn a_computed_name_can_be_gone_to() {
    let site = Site::of(&[("a.td", "\nforeach n = [8, 16] in def ld#n;\n")]);
    assert_eq!(site.get("/xref/p/a.td?symbol=ld16").header("location"), "/xref/p/a.td#2");
}

#[test]
fn raw_and_download_give_the_bytes() {
    let text = "\u{feff}// <b>\r\ndef A;";
    let site = Site::of(&[("a b.td", text), ("empty.td", "")]);
    let raw = site.get("/raw/p/a%20b.td").expect(200);
    assert_eq!(
        (raw.text().as_str(), raw.header("content-type")),
        (text, "text/plain; charset=utf-8")
    );

    let download = site.get("/download/p/a%20b.td").expect(200);
    assert_eq!(download.body, raw.body);
    assert_eq!(download.header("content-disposition"), "attachment; filename*=UTF-8''a%20b.td");
    assert!(site.page("/xref/p/empty.td").select(".code .line").is_empty());
}

#[test]
fn the_project_switch_keeps_the_view() {
    let site = Site::of(&[("a.td", "class C;\ndef A : C;\n")]);
    site.publish("q", &[("a.td", "\n\nclass C;\ndef A : C;\n")]);
    let site = site.restarted();
    let switch = |url| site.page(url).href(".project a", "q");
    assert_eq!(switch("/xref/p/a.td"), "/xref/q/a.td");
    assert_eq!(switch("/search?refs=C&project=p"), "/search?refs=C&project=q");
    site.page(&switch("/record/p/A?target=a")).assert_has(".origin", "a.td:4");
    site.page(&switch("/symbol/p/C?path=a.td")).assert_has(".actions", "a.td:3");
}

#[test]
fn a_mistyped_name_offers_the_same_view_of_the_nearest() {
    let site = Site::demo();
    for (url, corrected) in [
        ("/xref/demo/WrenInstrFormat.td", "/xref/demo/WrenInstrFormats.td"),
        ("/xref/dem/base/Target.td", "/xref/demo/base/Target.td"),
        ("/search?full=ADD&project=dem", "/search?full=ADD&project=demo"),
        ("/record/demo/ADD_ri?target=Wern", "/record/demo/ADD_ri?target=Wren"),
        ("/manual/demo/Wern/cpus", "/manual/demo/Wren/cpus"),
        ("/manual/demo/Wren/instructions/divv", "/manual/demo/Wren/instructions/div"),
    ] {
        assert_eq!(site.get(url).expect(404).page().href("#nearest-names a", ""), corrected);
    }
}
