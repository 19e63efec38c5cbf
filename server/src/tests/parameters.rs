//! How the path, the query and the body of a request are read.

use super::site::Site;

#[test]
fn a_bad_parameter_is_named_with_the_cause() {
    let site = Site::of(&[("a.td", "def A;\n")]);
    for (url, cause) in [
        ("/refs?name=A&limit=few", "limit: invalid digit"),
        ("/refs?name=A&name=B", "duplicate field `name`"),
        ("/symbols?name=", "missing field `name`"),
        ("/symbols/first/values", "`first` is not a symbol's id"),
        ("/records/%ff", "Invalid UTF-8 in `name`"),
    ] {
        site.get(&format!("/api/v1/projects/p{url}")).problem(400, cause);
    }
    site.post("/api/v1/projects/p/decode", r#"{"target": 1}"#).problem(400, "target: invalid type");
    for reply in [site.get("/xref/p/a.td?line=few"), site.post("/workbench/p", "flip=few")] {
        reply.expect(400).page().assert_has(".notice", ": invalid digit");
    }
}

#[test]
fn a_parameter_that_is_empty_or_does_not_apply_is_ignored() {
    let site = Site::of(&[("a.td", "def A;\n")]);
    assert_eq!(site.json("/api/v1/projects/p/refs?name=A&symbol=&limit=&other=1")["total"], 1);
    site.page("/xref/p/?line=few").assert_has("main", "a.td");
}

#[test]
fn a_list_can_repeat_have_brackets_or_have_commas() {
    let site = Site::empty();
    for project in ["p", "q", "r"] {
        site.publish(project, &[("a.td", "def A;\n")]);
    }
    let site = site.restarted();
    for (list, files) in [
        ("projects=p&projects=q", 2),
        ("projects[]=p&projects[]=q", 2),
        ("projects=p,,q", 2),
        ("projects=p&project=q", 1),
        ("projects=", 3),
    ] {
        assert_eq!(
            site.json(&format!("/api/v1/search?full=A&{list}"))["resultCount"],
            files,
            "{list}"
        );
    }
}
