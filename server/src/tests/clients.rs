//! What OpenGrok's clients send, and the members that they cannot do without.

use serde_json::{Value, json};

use super::site::{Site, column};

fn site() -> Site {
    Site::of(&[
        ("lib/a.td", "// a test\nclass Foo<int n = 1>;\ndef A : Foo;\n"),
        ("b.td", "class Foo;\nclass Bar;\ndef B : Foo, Bar { int x = !add(1, 2); }\n"),
    ])
}

fn files(reply: &Value) -> Vec<&str> {
    reply["results"].as_object().unwrap().keys().map(String::as_str).collect()
}

/// Each member must be there, and not null or negative.
#[track_caller]
fn assert_has(object: &Value, members: &str) {
    for member in members.split(' ') {
        let value = &object[member];
        assert!(!value.is_null() && value.is_number() == value.is_u64(), "{member} of {object}");
    }
}

/// rokasklive/opengrok-go-mcp turns off each tool whose probe fails when it starts.
#[test]
fn opengrok_go_mcp() {
    let site = site();
    assert_eq!(site.json("/api/v1/projects/indexed"), json!(["p"]));
    for probe in ["def=test", "full=test", "symbol=test", "full=test&sort=path"] {
        let reply = site.json(&format!("/api/v1/search?{probe}&maxresults=1&projects=p&start=0"));
        assert_eq!(reply["resultCount"], u64::from(probe.starts_with("full")), "{probe}");
    }
    assert_eq!(column(&site.json("/api/v1/list?path=p"), "path"), json!(["/p/lib", "/p/b.td"]));
    assert_eq!(column(&site.json("/api/v1/list?path=p%2Flib"), "loc"), json!([3]));
    assert!(site.get("/api/v1/file/content?path=p%2Flib%2Fa.td").text().starts_with("// a test"));

    let by_path = site.json("/api/v1/search?path=lib&projects=p&start=0");
    let whole_file = json!([{"line": "...", "lineNumber": "", "tag": null}]);
    assert_eq!(by_path["results"], json!({"/p/lib/a.td": whole_file}));
    site.get("/api/v1/search?hist=fix&projects=p&start=0").problem(400, "no history");
    let ignored = site.json("/api/v1/search?hist=fix&full=Foo");
    assert!(ignored["cutShort"].as_str().unwrap().contains("no history"));
}

/// RD2W/opengrok-mcp-server reads each reply into a struct of unsigned numbers.
#[test]
fn opengrok_mcp_server() {
    let site = site();
    let get = |route: &str| site.get(&format!("/opengrok/api/v1/{route}")).expect(200);
    for (query, count) in [("Foo", 2), ("Absent", 0)] {
        let url = format!(
            "search?full={query}&projects=p&maxresults=25&maxhitsperfile=10&sort=relevancy"
        );
        assert_has(&get(&url).json(), "time resultCount startDocument endDocument results");
        assert_eq!(get(&url).json()["resultCount"], count);
    }
    for (path, expected) in [("/", "/p"), ("/p", "/p/lib"), ("/p/b.td", "/p/b.td")] {
        let entry = &get(&format!("list?path={path}")).json()[0];
        assert_has(entry, "path isDirectory numLines loc");
        assert_eq!(entry["path"], expected);
    }
    assert_has(&get("file/defs?path=/p/b.td").json()[0], "type signature text symbol lineEnd line");
    assert_eq!(get("file/genre?path=/p/b.td").text(), "PLAIN");
    assert_eq!(get("projects").json(), get("projects/indexed").json());
    assert_eq!(get("projects/p/files").json(), json!(["/p/b.td", "/p/lib/a.td"]));
    assert_eq!(site.json("/api/v1/projects/p/files")["total"], 2);
    site.get("/opengrok/api/v1/projects/q/files").problem(404, "`q`");
    assert_eq!(
        [get("groups").json(), get("projects/p/repositories").json()],
        [json!([]), json!([])]
    );
    assert_has(
        &get("suggest/config").json(),
        "enabled maxResults minChars maxProjects allowedFields allowComplexQueries allowMostPopular \
         showScores showProjects showTime rebuildCronConfig buildTerminationTime timeThreshold \
         rebuildThreadPoolSizeInNcpuPercent searchThreadPoolSizeInNcpuPercent",
    );
    assert!(get("system/version").text().starts_with(env!("CARGO_PKG_VERSION")));
    let shape = get("system/indextime").text().replace(|it: char| it.is_ascii_digit(), "0");
    assert!(shape.starts_with("\"0000-00-00T00:00:00") && shape.ends_with("Z\""), "{shape}");
    get("system/ping");
}

/// samwarring/vscode_opengrok sends a parameter for each word, and puts a slash before each path.
#[test]
fn vscode_opengrok() {
    let site = site();
    let search = |query: &str| site.json(&format!("/api/v1/search?projects=p&{query}"));
    assert_eq!(files(&search("symbol=Foo")), ["/p/b.td", "/p/lib/a.td"]);
    assert_eq!(files(&search("symbol=Foo&symbol=Bar")), ["/p/b.td"]);
    assert_eq!(files(&search("type=td&type=cxx&path=lib&symbol=\"Foo\"")), ["/p/lib/a.td"]);
    assert_eq!(files(&search("full=\"%5C!add%5C(1, 2%5C)\"")), ["/p/b.td"]);
    for base in ["", "/", "/opengrok", "/opengrok/"] {
        site.page(&format!("{base}/xref//p/lib/a.td")).assert_has(".code", "def A");
        site.page(&format!("{base}/xref//p/lib")).assert_has("main", "a.td");
        site.page(&format!("{base}/search?project=p&refs=Foo&refs=Bar")).assert_has(".hit", "Bar");
    }
}

#[test]
fn an_operator_of_opengrok_has_its_meaning_or_is_refused_by_name() {
    let site = site();
    let url = |query: &str| {
        format!("/api/v1/search?full={}", query.replace('^', "%5E").replace('\\', "%5C"))
    };
    for (query, expected) in [
        ("Foo !Bar", &["/p/lib/a.td"][..]),
        ("Foo !(Bar OR Baz)", &["/p/lib/a.td"]),
        ("Foo !path:lib", &["/p/b.td"]),
        ("Foo !add", &["/p/b.td"]),
        ("Foo\\~ OR Foo\\^2 OR a^b OR ~Foo", &[]),
    ] {
        assert_eq!(files(&site.json(&url(query))), expected, "{query}");
    }
    for (query, operator) in [
        ("!Foo", "`!`"),
        ("Foo~", "`~`"),
        ("defs:Foo~0.8", "`~`"),
        ("\"class Foo\"~3", "`~`"),
        ("Foo^2", "`^`"),
        ("\"class Foo\"^2", "`^`"),
        ("(Foo Bar)^0.5", "`^`"),
        ("[a TO c]", "`[a TO b]`"),
        ("Foo hist:fix", "`hist:`"),
    ] {
        site.get(&url(query)).problem(400, operator);
    }
}

#[test]
fn a_project_named_indexed_keeps_its_routes() {
    let site = Site::empty();
    site.publish("indexed", &[("a.td", "def A;\n")]);
    let site = site.restarted();
    assert_eq!(site.json("/api/v1/projects/indexed")["name"], "indexed");
    assert_eq!(site.json("/api/v1/projects/indexed/files")["total"], 1);
}
