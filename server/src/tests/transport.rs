//! ETags, compression, the base path and metrics.

use std::collections::BTreeSet;
use std::io::Read;

use super::site::Site;
use crate::{BasePath, Options};

#[test]
fn an_etag_holds_until_the_content_changes() {
    let site = Site::of(&[("a.td", "def A;\n")]);
    let urls = ["/xref/p/a.td", "/raw/p/a.td", "/api/v1/projects/p/refs?name=A"];
    let tags = urls.map(|url| site.get(url).header("etag").to_owned());
    for (url, tag) in urls.iter().zip(&tags) {
        let reply = site.get_with(url, &[("if-none-match", &format!("\"other\", {tag}"))]);
        assert!(reply.expect(304).body.is_empty());
    }

    site.publish("p", &[("a.td", "\ndef A;\n")]);
    let site = site.restarted();
    for (url, tag) in urls.iter().zip(&tags) {
        site.get_with(url, &[("if-none-match", tag)]).expect(200);
    }
}

#[test]
fn only_an_asset_of_this_version_may_be_kept_without_asking() {
    let site = Site::of(&[("a.td", "def A;\n")]);
    let script = &site.page("/").attributes("script", "src")[0];
    assert!(site.get(script).header("cache-control").ends_with("immutable"));
    for url in [&format!("{script}0"), "/xref/p/a.td", "/window/p/a.td?snapshot=earlier&line=1"] {
        assert_eq!(site.get(url).header("cache-control"), "no-cache", "{url}");
    }
}

#[test]
fn replies_are_compressed_for_those_who_ask() {
    let site = Site::demo();
    for url in ["/xref/demo/WrenInstrInfo.td", "/raw/demo/WrenInstrInfo.td", "/api/openapi.json"] {
        let (plain, packed) = (site.get(url), site.get_with(url, &[("accept-encoding", "gzip")]));
        assert_eq!(packed.header("content-encoding"), "gzip");
        let mut unpacked = Vec::new();
        flate2::read::GzDecoder::new(&packed.body[..]).read_to_end(&mut unpacked).unwrap();
        assert!(unpacked == plain.body && packed.body.len() < plain.body.len() * 2 / 3, "{url}");
    }
}

#[test]
fn under_a_base_path_every_link_stays_below_it_and_leads_somewhere() {
    let base_path = "tools/grok/".parse().unwrap();
    let site = Site::demo().with(Options { base_path, ..Options::default() });
    assert_eq!(site.get("/").header("location"), "/tools/grok/");
    site.get("/healthz").expect(200);
    site.get("/xref/demo/").expect(404);
    site.get("/tools/grok/api/v1/projects/demo/refs").problem(400, "name");
    assert_eq!(site.json("/tools/grok/api/openapi.json")["servers"][0]["url"], "/tools/grok");

    let (mut pending, mut seen) = (vec!["/tools/grok".to_owned()], BTreeSet::new());
    while let Some(url) = pending.pop() {
        let reply = site.get(&url);
        assert_eq!(reply.status, 200, "{url}");
        if !reply.header("content-type").starts_with("text/html") {
            continue;
        }
        let page = reply.page();
        let ids: BTreeSet<_> = page.attributes("[id]", "id").into_iter().collect();
        for link in
            ["href", "src", "action"].iter().flat_map(|it| page.attributes(&format!("[{it}]"), it))
        {
            match link.split_once('#').unwrap_or((&link, "")) {
                ("", anchor) => assert!(ids.contains(anchor), "{url} has no #{anchor}"),
                (target, _) => {
                    assert!(target.starts_with("/tools/grok/"), "{url} links to {link}");
                    pending.extend(seen.insert(target.to_owned()).then(|| target.to_owned()));
                }
            }
        }
    }
    assert!(seen.len() > 500, "only {} pages were reached", seen.len());
}

#[test]
fn a_base_path_is_plain_segments() {
    assert_eq!("/".parse::<BasePath>().unwrap().as_str(), "");
    for bad in ["/a b", "/{x}", "/a/../b", "https://example.org/a"] {
        let error = bad.parse::<BasePath>().unwrap_err();
        assert!(error.to_string().starts_with("a base path is made of"), "{bad}: {error}");
    }
}

#[test]
fn metrics_count_requests_by_route_and_status() {
    let site = Site::of(&[("a.td", "def A;\n")]);
    for url in ["/xref/p/a.td", "/xref/p/a.td", "/xref/p/b.td", "/made/up"] {
        site.get(url);
    }
    let metrics = site.get("/metrics").expect(200).text();
    for line in [
        r#"tdgrok_http_requests_total{route="/xref/{project}/{*path}",status="200"} 2"#,
        r#"tdgrok_http_requests_total{route="/xref/{project}/{*path}",status="404"} 1"#,
        r#"tdgrok_http_requests_total{route="other",status="404"} 1"#,
        r#"tdgrok_http_request_duration_seconds_count{route="/xref/{project}/{*path}"} 3"#,
        r#"tdgrok_project_up{project="p"} 1"#,
    ] {
        assert!(metrics.lines().any(|it| it == line), "no {line} in {metrics}");
    }
}
