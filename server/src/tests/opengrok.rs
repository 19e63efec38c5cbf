//! OpenGrok's API, in the shapes of its openapi.yaml.

use serde_json::{Value, json};

use super::site::{Site, column};

fn site() -> Site {
    Site::of(&[
        ("z/a.td", "// Foo\nclass Foo<int n = 1>;\ndef A : Foo;\n"),
        ("b.td", "// Foo, again\n// and Foo\n"),
    ])
}

fn without_time(mut reply: Value) -> Value {
    assert!(reply.as_object_mut().unwrap().remove("time").unwrap().is_u64());
    reply
}

#[test]
fn def_finds_the_definition_alone() {
    assert_eq!(
        without_time(site().json("/api/v1/search?def=Foo&projects=p")),
        json!({
            "resultCount": 1, "startDocument": 0, "endDocument": 0,
            "results": {"/p/z/a.td": [
                {"line": "class <b>Foo</b>&lt;int n = 1&gt;;", "lineNumber": "2", "tag": "class"},
            ]},
        })
    );
}

#[test]
fn symbol_finds_definitions_and_references() {
    let found = site().json("/api/v1/search?symbol=Foo");
    assert_eq!(column(&found["results"]["/p/z/a.td"], "lineNumber"), json!(["2", "3"]));
}

#[test]
fn counts_are_of_files_and_results_keep_their_order() {
    let site = site();
    let first_path =
        |url| site.get(url).text().split('"').find(|it| it.starts_with("/p/")).unwrap().to_owned();
    assert_eq!(first_path("/api/v1/search?full=Foo"), "/p/z/a.td");
    assert_eq!(first_path("/api/v1/search?full=Foo&sort=fullpath"), "/p/b.td");

    let second = site.json("/api/v1/search?full=Foo&start=1&maxresults=1&maxhitsperfile=1");
    assert_eq!(
        without_time(second),
        json!({
            "resultCount": 2, "startDocument": 1, "endDocument": 1,
            "results": {"/p/b.td": [{"line": "// <b>Foo</b>, again", "lineNumber": "1", "tag": null}]},
        })
    );
    site.get("/api/v1/search").problem(400, "empty");
    site.get("/api/v1/search?full=Foo&projects=nope").problem(404, "nope");
}

#[test]
fn suggestions_complete_the_word_at_the_caret() {
    let reply = site().json("/api/v1/suggest?projects[]=p&field=full&caret=6&full=one fo two");
    assert_eq!(column(&reply["suggestions"], "phrase"), json!(["Foo"]));
    assert_eq!(reply["suggestions"][0]["projects"], json!(["p"]));
    assert!(reply["suggestions"][0]["score"].is_number());
    assert_eq!(reply["partialResult"], false);
    let (text, identifier) = (reply["queryText"].as_str(), reply["identifier"].as_str());
    assert_eq!(text.unwrap().replace(identifier.unwrap(), "Foo"), "one Foo two");
}

#[test]
fn projects_files_and_definitions() {
    let site = site();
    assert_eq!(site.json("/api/v1/projects"), json!(["p"]));
    assert_eq!(site.get("/api/v1/file/content?path=/p/b.td").text(), "// Foo, again\n// and Foo\n");
    let bytes = site
        .get_with("/api/v1/file/content?path=p/b.td", &[("accept", "application/octet-stream")]);
    assert_eq!(bytes.header("content-type"), "application/octet-stream");
    site.get("/api/v1/file/content?path=/p/c.td").problem(404, "c.td");

    assert_eq!(
        site.json("/api/v1/file/defs?path=/p/z/a.td")[0],
        json!({
            "type": "class", "signature": "<int n = 1>", "text": "class Foo<int n = 1>;",
            "symbol": "Foo", "line": 2, "lineStart": 6, "lineEnd": 9, "namespace": null,
        })
    );
    let listing = site.json("/api/v1/list?path=/p");
    assert_eq!(column(&listing, "path"), json!(["/p/z", "/p/b.td"]));
    assert_eq!(column(&listing, "isDirectory"), json!([true, false]));
}
