//! Markup in a source file, a file name or a query stays text.

use std::collections::BTreeSet;

use super::site::Site;

#[test]
fn text_is_escaped_once_in_pages_and_opengrok_s_api_and_raw_in_the_native_api() {
    let line = "def A : C<\"x&y\">;";
    let site = Site::of(&[("a.td", &format!("class C<string s>;\n{line}\n"))]);
    site.page("/xref/p/a.td").assert_has("[id='2']", line);
    site.page("/search?defs=A").assert_has(".hit", line);
    assert_eq!(
        site.json("/api/v1/search?def=A")["results"]["/p/a.td"][0]["line"],
        "def <b>A</b> : C&lt;&quot;x&amp;y&quot;&gt;;"
    );
    assert_eq!(site.json("/api/v1/projects/p/refs?name=A")["refs"][0]["text"], line);
    assert_eq!(site.json("/api/v1/projects/p/search?q=defs:A")["hits"][0]["text"], line);
}

#[test]
fn no_page_turns_the_user_s_text_into_elements() {
    let source = "\
// <xmp onclick=\"go()\">
class C<string s> { string value = s; code body = [{</div><xmp>}]; }
def \"'\\\"><xmp> #?%/\" : C<\"</code><xmp>\">;
def A : C<\"'><xmp>\"> { C other = C<\"<xmp>\">; }
include \"<xmp>.td\"
";
    let site = Site::of(&[("<xmp> \"d'/\"'><xmp>#?%.td", source)]);
    let hostile = "%22%27%3E%3Cxmp%3E";
    let mut pending =
        vec!["/".to_owned(), "/search?full=xmp".to_owned(), "/search?full=kind:def".to_owned()];
    let mut seen = BTreeSet::new();
    while let Some(url) = pending.pop() {
        let reply = site.get(&url).expect(200);
        if reply.header("content-type").starts_with("text/html") {
            let page = reply.page();
            assert!(page.select("xmp, [onclick]").is_empty(), "{url}");
            let cards = page.attributes("[data-s]", "data-s").into_iter();
            let cards = cards.flat_map(|id| {
                page.attributes("body", "data-card-url")
                    .pop()
                    .map(|url| format!("{url}&symbol={id}"))
            });
            let links = page.attributes("a[href^='/']", "href").into_iter().chain(cards);
            pending
                .extend(links.filter(|url| seen.insert(url.split('#').next().unwrap().to_owned())));
        }
    }
    for kind in ["/xref/", "/record/", "/symbol/", "/card/", "/diagnostics/", "/target/", "/more/"]
    {
        assert!(seen.iter().any(|url| url.starts_with(kind)), "no {kind} page was reached");
    }

    let demo = Site::demo();
    for url in [
        "/search?full=X&path=X&type=X",
        "/search?full=(X",
        "/search?full=a&sort=X",
        "/search?full=a&project=X",
        "/more/demo/Wren.td?refs=%3Cxmp%3E",
        "/xref/demo/X",
        "/record/demo/X?target=X",
        "/symbol/demo/X",
        "/workbench/demo?text=%3C/textarea%3EX",
        "/workbench/demo?bytes=X&features=X&cpu=X",
    ] {
        let page = demo.get(&url.replace('X', hostile)).page();
        assert!(page.select("xmp").is_empty(), "{url}");
        page.assert_has("html", "<xmp>");
    }
}
