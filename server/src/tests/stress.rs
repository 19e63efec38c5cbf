//! One project's damage, one costly page or one client must not hurt the rest.

use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tdgrok_store::{Catalog, DiffFilter};
use tdgrok_tablegen::Cancellation;

use super::site::{BASE, Site, within_two_seconds};
use crate::clients::Clients;
use crate::workers::Lane;

fn largest_term_file(site: &Site, project: &str) -> PathBuf {
    let folder = Catalog::new(site.data()).snapshot(project).unwrap().location().join("search");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let terms = files.filter(|path| path.extension().is_some_and(|it| it == "term"));
    terms.max_by_key(|path| path.metadata().unwrap().len()).unwrap()
}

fn is_up(site: &Site, project: &str) -> bool {
    site.get("/metrics").text().contains(&format!("tdgrok_project_up{{project=\"{project}\"}} 1"))
}

/// A target whose instructions all have the same bits.
fn crowded_target(instructions: usize) -> Site {
    let target = format!(
        r#"include "Base.td"
        def Toy : Target {{ let InstructionSet = InstrInfo<>; }}
        class Format<bits<4> op> : Instruction {{
          bits<8> Inst = {{ 0b1010, op }};
          let Size = 1; let OutOperandList = (outs); let InOperandList = (ins);
        }}
        def OTHER : Format<1> {{ let AsmString = "other"; }}
        foreach n = 1...{instructions} in def I#n : Format<2> {{ let AsmString = "i" # n; }}"#
    );
    Site::of(&[("Base.td", BASE), ("Toy.td", &target)])
}

#[test]
fn a_damaged_search_index_fails_its_project_alone_until_it_is_mended() {
    for was_searched_before in [false, true] {
        let site = Site::empty();
        let many: String = (0..3000).map(|n| format!("def Name{:x};\n", n * 7919)).collect();
        site.publish("hurt", &[("a.td", &format!("def A;\n{many}"))]);
        site.publish("whole", &[("a.td", "def A;\n")]);
        let (site, url) = (site.restarted(), "/api/v1/search?full=def");
        if was_searched_before {
            assert_eq!(site.json(url)["resultCount"], 2);
        }
        let path = largest_term_file(&site, "hurt");
        let intact = fs::read(&path).unwrap();
        fs::write(&path, [&intact[..4096], &[0; 4096], &intact[8192..]].concat()).unwrap();

        let reply = site.json(url);
        assert_eq!(reply["resultCount"], 1);
        assert!(reply["cutShort"].as_str().unwrap().contains("`hurt` is damaged"), "{reply}");
        site.get(&format!("{url}&projects=hurt")).problem(503, ".term has the wrong checksum");
        site.get("/api/v1/projects/hurt/search?q=def").problem(503, "`hurt` is damaged");
        site.page("/").assert_has(".notice.error", "hurt is damaged");
        assert_eq!([is_up(&site, "hurt"), is_up(&site, "whole")], [false, true]);

        fs::write(&path, intact).unwrap();
        site.app.projects.release_replaced();
        assert!(is_up(&site, "hurt") && site.json(url)["resultCount"] == 2);
    }
}

#[test]
fn a_project_that_is_being_removed_is_unknown_and_never_unavailable() {
    let site = Site::empty();
    std::thread::scope(|scope| {
        let remover = scope.spawn(|| {
            for _ in 0..10 {
                site.publish("p", &[("a.td", "def A;\n")]);
                Catalog::new(site.data()).remove("p").unwrap();
            }
        });
        while !remover.is_finished() {
            site.app.projects.look_at_catalog();
            let status = site.get("/api/v1/projects/p").status;
            assert!([200, 404].contains(&status), "{status}");
        }
    });
}

#[test]
fn the_map_of_a_crowded_opcode_is_bounded_and_says_what_it_lacks() {
    let site = crowded_target(3000);
    let url = "/manual/p/Toy/opcodes?format=Format";
    assert!(site.get(url).body.len() < 200_000);
    site.page(url)
        .assert_has(".notice", "at opcode 0x02, some instructions or collisions are left out");
    assert_eq!(site.page(url).select(".collision").len(), 100);

    let few = crowded_target(3).page(url);
    assert_eq!((few.select(".collision").len(), few.select(".notice").len()), (3, 0));
}

#[test]
fn a_cancelled_search_diff_or_map_does_no_more_work() {
    let site = crowded_target(3);
    let snapshot = Catalog::new(site.data()).snapshot("p").unwrap();
    let evaluations = snapshot.evaluations();
    let manual = evaluations.manual(snapshot.roots().named("Toy").unwrap()).unwrap();
    let query = tdgrok_store::Query::parse(&tdgrok_store::SearchFields::full("/oth.r/")).unwrap();
    let work_done = || {
        let page = tdgrok_store::LinePage { start: 0, count: 10, path: None };
        let maps = manual.opcode_tables(&manual.widest_processor("", "").unwrap(), "").unwrap();
        [
            snapshot.search().lines(&query, page).unwrap().total > 0,
            evaluations.diff(evaluations, "Toy", DiffFilter::default()).is_ok(),
            maps[0].map.taken > 0,
        ]
    };
    let cancellation = Cancellation::default();
    assert_eq!(cancellation.govern(work_done), [true; 3]);
    cancellation.cancel();
    assert_eq!(cancellation.govern(work_done), [false; 3]);
    assert_eq!(work_done(), [true; 3]);
}

#[test]
fn a_client_that_leaves_frees_its_worker() {
    // No index helps with this regex, and it takes the whole 8 seconds over so much text.
    let line = |n: u64| {
        format!(
            "// {:0128b}é\n",
            u128::from(n).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835)
        )
    };
    let site = Site::of(&[("a.inc", &(0..40_000).map(line).collect::<String>())]);
    let (server, workers) = (site.listen(), site.app.workers.of(Lane::Costly));
    let (idle, mut client, start) = (workers.available_permits(), server.connect(), Instant::now());
    let regex = "/%5Cb%5Cd*1%5Cd%7B40%7D0%5Cd%7B40%7D%5Cb%5Cs%5Cs/";
    write!(client, "GET /api/v1/search?full={regex} HTTP/1.1\r\n\r\n").unwrap();
    while workers.available_permits() == idle {
        assert!(start.elapsed() < Duration::from_secs(20), "the search never began");
        std::thread::yield_now();
    }
    drop(client);
    within_two_seconds(|| workers.available_permits() == idle);
}

#[test]
fn the_oldest_idle_connections_make_room_for_a_newcomer() {
    let site = Site::empty().adjusted(|app| app.clients = Clients::with_limits(4, 1 << 20).into());
    let server = site.listen();
    let mut idle: Vec<_> = (0..10).map(|_| server.connect()).collect();
    for mut client in [server.connect(), idle.pop().unwrap()] {
        client.write_all(b"GET /healthz HTTP/1.0\r\n\r\n").unwrap();
        assert!(std::io::read_to_string(client).unwrap().contains(" 200 OK"));
    }
    assert_eq!(idle[0].read(&mut [0]).unwrap(), 0, "the oldest was closed");
}

#[test]
fn a_stalled_body_gives_way_once_waiting_bodies_fill_their_share() {
    let site = Site::demo().adjusted(|app| app.clients = Clients::with_limits(9, 1 << 20).into());
    let server = site.listen();
    let body = format!(r#"{{"target": "Wren", "text": "halt"{}}}"#, " ".repeat(600_000));
    let begin = || {
        let mut client = server.connect();
        let headers =
            format!("Content-Length: {}\r\nExpect: 100-continue\r\nConnection: close", body.len());
        write!(client, "POST /api/v1/projects/demo/encode HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        client.read_exact(&mut [0; b"HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
        client
    };
    let (mut stalled, mut prompt) = (begin(), begin());
    assert_eq!(stalled.read(&mut [0]).unwrap(), 0);
    prompt.write_all(body.as_bytes()).unwrap();
    assert!(std::io::read_to_string(prompt).unwrap().contains("HALT"));
}

#[test]
fn no_redirect_outgrows_a_proxys_buffer() {
    let site = Site::demo();
    let url = |lines| {
        format!("/workbench/demo?target=Wren&flip=8&text={}", "addi+r1%2Cr2%2C1%0A".repeat(lines))
    };
    assert!(site.get(&url(2)).expect(303).header("location").starts_with("/workbench/demo?"));
    assert!(!site.get(&url(180)).expect(200).headers.contains_key("location"));
}

#[test]
fn a_bound_on_memory_is_read_as_people_write_it() {
    let read = |text: &str| {
        text.parse::<crate::Memory>().map(|it| it.to_string()).map_err(|it| it.to_string())
    };
    for text in ["1024", "1024M", "1 GiB", " 1g "] {
        assert_eq!(read(text).unwrap(), "1024M");
    }
    assert!(read("100M").unwrap_err().contains("at least 384 MiB"));
    for text in ["", "1.5G", "-1", "1T", "99999999999999999G"] {
        assert!(read(text).unwrap_err().contains("such as 768M"), "{text}");
    }
}
