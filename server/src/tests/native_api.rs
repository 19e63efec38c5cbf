//! Symbols, references, paging, errors, and the OpenAPI document.

use serde_json::{Value, json};

use super::site::{Site, column};

const API: &str = "/api/v1/projects/p";

fn site() -> Site {
    Site::of(&[(
        "a.td",
        "/* é */ class Load<int size> { int bytes = size; }\n\
         class Store<int size> : Load<size>;\n\
         def A : Store<4>;\n",
    )])
}

#[test]
fn symbols_of_one_name_are_told_apart_by_scope() {
    let site = site();
    let symbols = &site.json(&format!("{API}/symbols?name=size"))["symbols"];
    assert_eq!(column(symbols, "scope"), json!(["Load", "Store"]));
    assert_eq!(symbols[0]["kind"], "template_argument");
    assert_eq!(symbols[0]["definition"], json!({"path": "a.td", "line": 1, "column": 24}));
    assert_eq!(symbols[0]["generated_from"], json!([]));

    let at = |column| site.json(&format!("{API}/symbols/at?path=a.td&line=2&column={column}"));
    assert_eq!(at(30)["symbols"], json!([symbols[1]]));
    assert_eq!(at(1)["symbols"], json!([]));
}

#[test]
fn references_include_the_definition_and_come_in_pages() {
    let site = site();
    let whole = site.json(&format!("{API}/refs?name=size&path=a.td"));
    assert_eq!(
        column(&whole["refs"], "role"),
        json!(["definition", "reference", "definition", "reference"])
    );
    assert_eq!((&whole["total"], &whole["next"]), (&json!(4), &Value::Null));

    let first = site.json(&format!("{API}/refs?name=size&limit=3"));
    let rest = site
        .json(&format!("{API}/refs?name=size&limit=3&cursor={}", first["next"].as_str().unwrap()));
    assert_eq!((&rest["refs"], &rest["next"]), (&json!([whole["refs"][3]]), &Value::Null));

    let one = site.json(&format!("{API}/refs?symbol={}", whole["refs"][3]["symbol"]));
    assert_eq!(column(&one["refs"], "column"), json!([17, 30]));
}

#[test]
fn search_gives_one_hit_a_line_in_pages() {
    let site = site();
    let first = site.json(&format!("{API}/search?q=/size/&limit=1"));
    assert_eq!((&first["total"], column(&first["hits"], "column")), (&json!(2), json!([24])));
    let rest =
        site.json(&format!("{API}/search?q=/size/&cursor={}", first["next"].as_str().unwrap()));
    assert_eq!(column(&rest["hits"], "text"), json!(["class Store<int size> : Load<size>;"]));
}

#[test]
fn relatives_and_passed_values() {
    let site = site();
    let id = |name| site.json(&format!("{API}/symbols?name={name}"))["symbols"][0]["id"].clone();
    let related =
        |relation| site.json(&format!("{API}/symbols/{}/related?relation={relation}", id("Load")));
    assert_eq!(column(&related("children")["symbols"], "name"), json!(["Store"]));
    assert_eq!(column(&related("instances")["symbols"], "name"), json!(["A"]));
    let values = site.json(&format!("{API}/symbols/{}/values", id("size")));
    assert_eq!(column(&values["values"], "text"), json!(["size", "4"]));
}

#[test]
fn errors_are_problems_that_name_the_cause() {
    let site = site();
    let problem = site.get(&format!("{API}/symbols?name=Stor")).problem(404, "`Stor`");
    assert_eq!(problem["nearest"][0], "Store");
    for (url, status, cause) in [
        ("/symbols", 400, "name"),
        ("/symbols/at?path=a.td&line=x&column=1", 400, "line"),
        ("/symbols/at?path=b.td&line=1&column=1", 404, "b.td"),
        ("/refs?name=Stor", 404, "Store"),
        ("/refs?symbol=999", 404, "999"),
        ("/refs?name=A&cursor=-1", 400, "cursor"),
        ("/refs?name=A&limit=0", 400, "limit"),
        ("/records/B", 404, "`B`"),
        ("/records/A?target=nope", 404, "nope"),
        ("/nothing", 404, "nothing is served at /api/v1/projects/p/nothing"),
    ] {
        site.get(&format!("{API}{url}")).problem(status, cause);
    }
    site.get("/api/v1/projects/q/targets").problem(404, "`q`");
    site.post(&format!("{API}/targets"), "").problem(405, "POST");
}

#[test]
fn the_document_describes_what_is_served_and_the_reference_page_shows_it() {
    let site = site();
    let document = site.json("/api/openapi.json");
    let reference = site.page("/api");
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/v1/projects/{project}/records/{name}"));
    for path in paths.keys() {
        // Names that do not exist will do: a route that is served says which one it misses.
        let reply = site.get(&path.replace("{project}", "p").replace(['{', '}'], ""));
        let is_served = reply.status < 405 && !reply.text().contains("nothing is served at");
        assert!(is_served, "{path}: {}", reply.text());
        reference.assert_has(".operation h3", &format!("GET {path}"));
    }
    let operations = paths.values().flat_map(|item| item.as_object().unwrap().values());
    for (status, reply) in operations.flat_map(|it| it["responses"].as_object().unwrap()) {
        let types: Vec<_> =
            reply["content"].as_object().into_iter().flat_map(|it| it.keys()).collect();
        assert_eq!(types == ["application/problem+json"], status != "200", "{reply}");
    }
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} is missing");
    }
}

#[test]
fn every_route_has_an_example_with_an_answer() {
    let site = Site::demo();
    let page = site.page("/api");
    assert_eq!(page.select(".example").len(), page.select("[id^=operation-]").len());
    for url in page.attributes(".example a", "href") {
        let answer = site.get(&url).expect(200).text();
        let may_be_empty = [
            "/unreferenced",
            "/diagnostics",
            "/left-out",
            "/diff",
            "/users",
            "/patterns",
            "/history",
        ];
        assert!(
            !answer.contains("\"total\":0") || may_be_empty.iter().any(|it| url.contains(it)),
            "{url}"
        );
    }
    let posts = page.texts(".example > code");
    assert_eq!(posts.len(), 8);
    posts.chunks(2).for_each(|post| _ = site.post(&post[0], &post[1]).expect(200));
}

#[test]
fn the_document_spells_words_as_replies_do_and_describes_every_response() {
    let document = Site::demo().json("/api/openapi.json");
    let schemas = &document["components"]["schemas"];
    assert_eq!(schemas["FileType"]["enum"][0], "tablegen");
    assert!(schemas["Symbol"]["properties"]["generated_from"].is_object());
    let operations = document["paths"].as_object().unwrap().values().map(|item| &item["get"]);
    for operation in operations {
        let responses = operation["responses"].as_object().unwrap();
        assert!(
            responses
                .values()
                .all(|it| it["description"].as_str().is_some_and(|it| !it.is_empty()))
        );
        let can_be_wrong = operation["parameters"].is_array();
        assert!(!can_be_wrong || responses.contains_key("400") && responses.contains_key("404"));
    }
}
