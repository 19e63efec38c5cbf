//! What the server refuses.

use std::io::{ErrorKind, Read, Write};
use std::net::Ipv4Addr;
use std::time::Duration;

use axum::body::Body;
use axum::http::Request;

use super::site::Site;
use crate::HostName;
use crate::guards::Guards;
use crate::workers::Lane;

fn site() -> Site {
    Site::of(&[("a.td", "def A;\n")])
}

fn listening_on(address: Ipv4Addr, allowed: &[&str]) -> Site {
    let allowed: Vec<HostName> = allowed.iter().map(|name| name.parse().unwrap()).collect();
    site().adjusted(|app| app.guards = Guards::new(address.into(), &allowed))
}

fn limited_to(time: Duration) -> Site {
    Site::demo().adjusted(|app| app.guards.time_limit = time)
}

#[test]
fn on_loopback_a_foreign_host_is_refused_unless_it_was_allowed() {
    let site = listening_on(Ipv4Addr::LOCALHOST, &[" Grok.example"]);
    for host in ["localhost:8080", "LOCALHOST", "127.0.0.1:1", "[::1]:8080", "grok.example:443"] {
        site.get_with("/xref/p/a.td", &[("host", host)]).expect(200);
    }
    for host in ["other.example", "localhost.other.example", "127.0.0.1.example", "a@localhost", ""]
    {
        for url in ["/xref/p/a.td", "/api/v1/projects", "/metrics", "/nothing"] {
            site.get_with(url, &[("host", host)]).problem(403, "--allow-host");
        }
    }
}

#[test]
fn beyond_loopback_hosts_are_checked_only_against_a_given_list() {
    let foreign = [("host", "other.example")];
    listening_on(Ipv4Addr::UNSPECIFIED, &[]).get_with("/", &foreign).expect(200);
    listening_on(Ipv4Addr::UNSPECIFIED, &["grok.example"]).get_with("/", &foreign).expect(403);
}

#[test]
fn a_host_that_could_never_match_is_refused_as_an_option() {
    for bad in ["https://grok.example", "grok.example/", "*.example", "a b", ""] {
        let error = bad.parse::<HostName>().unwrap_err();
        assert!(error.to_string().contains("a whole host name"), "{bad}: {error}");
    }
}

#[test]
fn every_reply_denies_by_default_and_no_page_needs_more() {
    let site = Site::demo();
    for url in ["/", "/raw/demo/Wren.td", "/api/v1/projects", "/nothing", "/assets/site.js"] {
        let reply = site.get(url);
        let policy: Vec<&str> = reply.header("content-security-policy").split("; ").collect();
        for name in ["default-src", "base-uri", "frame-ancestors"] {
            assert!(policy.contains(&format!("{name} 'none'").as_str()), "{policy:?}");
        }
        let mut sources = policy.iter().flat_map(|directive| directive.split(' ').skip(1));
        assert!(sources.all(|source| matches!(source, "'none'" | "'self'")), "{policy:?}");
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
    }
    for url in ["/", "/api", "/xref/demo/Wren.td", "/record/demo/ADD_ri", "/workbench/demo"] {
        let outside = "[style], style, script:not([src]), [src*='//'], link[href*='//']";
        assert!(site.page(url).select(outside).is_empty(), "{url}");
    }
}

#[test]
fn no_url_reaches_a_file_outside_the_snapshot() {
    let site = site();
    std::fs::write(site.data().join("../outside.td"), "// not indexed").unwrap();
    let absolute = site.data().join("../outside.td").display().to_string();
    for path in
        ["p/../outside.td", "p/%2e%2e%2foutside.td", "../outside.td", &format!("p/{absolute}")]
    {
        for route in ["/xref/", "/raw/", "/download/", "/api/v1/file/content?path=/", "/assets/"] {
            let reply = site.get(&format!("{route}{path}")).expect(404);
            assert!(!reply.text().contains("not indexed"));
        }
    }
}

#[test]
fn a_body_over_the_limit_is_refused() {
    let site = Site::demo();
    let request =
        |padding| format!(r#"{{"target": "Wren", "text": "halt"{}}}"#, " ".repeat(padding));
    site.post("/api/v1/projects/demo/encode", request(1_000_000)).expect(200);
    site.post("/api/v1/projects/demo/encode", request(1 << 20)).problem(413, "1048576 bytes");
}

#[test]
fn a_costly_query_or_page_is_refused() {
    let site = site();
    for (query, limit) in [
        ("/((a{99}){99}){99}/".to_owned(), "too costly"),
        ("a ".repeat(65), "more than 64 terms"),
        (format!("{}a{}", "(".repeat(33), ")".repeat(33)), "more than 32 deep"),
        ("a".repeat(4097), "4096"),
    ] {
        site.get(&format!("/api/v1/projects/p/search?q={query}")).problem(400, limit);
        site.get(&format!("/search?full={query}")).expect(400).page().assert_has(".notice", limit);
    }
    site.get("/api/v1/projects/p/refs?name=A&limit=10001").problem(400, "10000");
    site.json("/api/v1/projects/p/refs?name=A&limit=10000");
}

#[test]
fn a_search_of_many_long_files_gives_a_bounded_reply_that_says_so() {
    let (paths, text): (Vec<_>, _) =
        ((0..40).map(|n| format!("f{n}.td")).collect(), "//x\n".repeat(3_000));
    let site =
        Site::of(&paths.iter().map(|path| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    for (params, expected_lines, is_cut) in
        [("", 100_000, true), ("&path=f7", 3_000, false), ("&maxhitsperfile=2", 80, false)]
    {
        let reply = site.json(&format!("/api/v1/search?full=x{params}"));
        let files = reply["results"].as_object().unwrap().values();
        let lines: usize = files.map(|hits| hits.as_array().unwrap().len()).sum();
        assert_eq!((lines, reply["cutShort"].is_string()), (expected_lines, is_cut), "{params}");
    }
}

#[test]
fn costly_requests_wait_for_a_worker_and_hold_up_no_other_page() {
    let site = &Site::demo();
    let workers = site.app.workers.of(Lane::Costly);
    let busy = workers.try_acquire_many(workers.available_permits() as u32).unwrap();
    std::thread::scope(|scope| {
        let urls = [
            "/search?full=ADD",
            "/more/demo/?full=ADD",
            "/diff/demo?from=demo",
            "/api/v1/search?full=ADD",
            "/api/v1/projects/demo/search?q=ADD",
        ];
        let mut waiting = Vec::from(urls.map(|url| scope.spawn(move || site.get(url))));
        for (url, body) in [
            ("/api/v1/projects/demo/encode", r#"{"target": "Wren", "text": "halt"}"#),
            ("/workbench/demo", "text=halt"),
        ] {
            waiting.push(scope.spawn(move || site.post(url, body)));
        }
        for url in ["/record/demo/ADD_ri", "/xref/demo/Wren.td", "/workbench/demo", "/healthz"] {
            site.get(url).expect(200);
        }
        std::thread::sleep(Duration::from_millis(200));
        assert!(waiting.iter().all(|request| !request.is_finished()));

        drop(busy);
        waiting.into_iter().for_each(|request| _ = request.join().unwrap().expect(200));
    });
}

#[test]
fn a_request_that_outlasts_the_limit_is_ended() {
    let late = futures_util::stream::once(async {
        tokio::time::sleep(Duration::from_secs(10)).await;
        std::io::Result::Ok("{}")
    });
    let request = Request::post("/api/v1/projects/demo/encode").body(Body::from_stream(late));
    limited_to(Duration::from_millis(200)).send(request.unwrap()).problem(503, "200ms");
}

#[test]
fn a_client_that_never_finishes_its_headers_is_dropped_while_others_are_answered() {
    let site = limited_to(Duration::from_secs(4));
    let server = site.listen();
    let (mut slow, mut other) = (server.connect(), server.connect());
    slow.write_all(b"GET /healthz HTTP/1.1\r\n").unwrap();
    other.write_all(b"GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n").unwrap();

    assert!(std::io::read_to_string(other).unwrap().starts_with("HTTP/1.1 200"));
    slow.set_nonblocking(true).unwrap();
    let still_open = slow.read(&mut [0]).map_err(|error| error.kind());
    assert_eq!(still_open, Err(ErrorKind::WouldBlock), "the other was answered first");

    slow.set_nonblocking(false).unwrap();
    let last_words = std::io::read_to_string(slow).expect("the server closes the connection");
    assert!(!last_words.starts_with("HTTP/1.1 200"));
}

#[test]
fn a_client_that_stops_reading_is_dropped() {
    // The file is larger than the sockets' buffers, so the server has to wait.
    let text = format!("// {}\n", " ".repeat(1 << 10)).repeat(32 << 10);
    let site = Site::of(&[("large.inc", &text)]);
    let site = site.adjusted(|app| app.guards.time_limit = Duration::from_secs(1));
    let server = site.listen();
    let mut stalled = server.connect();
    stalled.write_all(b"GET /raw/p/large.inc HTTP/1.1\r\nConnection: close\r\n\r\n").unwrap();
    let mut status = [0; 12];
    stalled.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");

    std::thread::sleep(Duration::from_secs(4));
    assert!(std::io::read_to_string(stalled).unwrap().len() < text.len());
}
