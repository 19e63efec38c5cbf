//! `tdgrok serve` as a process: what it serves, what it logs, and how it stops.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStderr, Command};
use std::time::{Duration, Instant};

use crate::support::{TDGROK, Workspace};

/// A server on a port that the system chose.
pub(crate) struct Serving {
    process: Child,
    log: BufReader<ChildStderr>,
    /// What it said up to and including its address.
    greeting: String,
    address: String,
}

impl Serving {
    pub(crate) fn start(workspace: &Workspace, arguments: &[&str]) -> Serving {
        let mut command = workspace.command(TDGROK);
        command.args(["serve", "--listen", "127.0.0.1:0"]).args(arguments);
        let mut process = command.env("TMPDIR", workspace.path("")).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap());
        let mut greeting = String::new();
        while !greeting.contains(" at http://") {
            assert!(log.read_line(&mut greeting).unwrap() > 0, "it ended with: {greeting}");
        }
        let address = greeting.rsplit("http://").next().unwrap().split('/').next().unwrap();
        Serving { process, log, address: address.to_owned(), greeting }
    }

    pub(crate) fn get(&self, url: &str) -> String {
        self.get_from("localhost", url)
    }

    fn get_from(&self, host: &str, url: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "GET {url} HTTP/1.0\r\nHost: {host}\r\n\r\n").unwrap();
        std::io::read_to_string(stream).unwrap()
    }

    fn send_sigterm(&self) {
        let id = self.process.id();
        assert!(Command::new("sh").args(["-c", &format!("kill {id}")]).status().unwrap().success());
    }

    /// The exit status, and the rest of the log.
    fn wait(&mut self) -> (Option<i32>, String) {
        let mut log = String::new();
        self.log.read_to_string(&mut log).unwrap();
        (self.process.wait().unwrap().code(), log)
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[track_caller]
fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn with_nothing_to_serve_it_serves_the_demo_logs_requests_and_stops_cleanly() {
    let workspace = Workspace::new(&[]);
    let mut server = Serving::start(&workspace, &[]);
    assert!(server.greeting.contains("the built-in demo"), "{}", server.greeting);
    let reply = server.get("/api/v1/projects/demo/encode?target=Wren&text=addi+r1,r2,-5");
    assert!(reply.contains("03 84 ec ff"), "{reply}");

    server.send_sigterm();
    let (status, log) = server.wait();
    assert_eq!(status, Some(0));
    assert!(
        log.contains("GET /api/v1/projects/demo/encode?target=Wren&text=addi+r1,r2,-5 200"),
        "{log}"
    );
    assert!(workspace.entries("").is_empty(), "the demo leaves nothing behind");
}

#[test]
fn sigterm_closes_the_port_and_finishes_the_request_under_way() {
    let workspace = Workspace::new(&[]);
    let mut server = Serving::start(&workspace, &["--quiet"]);
    let body = r#"{"target": "Wren", "text": "halt"}"#;
    let mut client = TcpStream::connect(&server.address).unwrap();
    let headers = format!("Content-Length: {}\r\nExpect: 100-continue", body.len());
    write!(client, "POST /api/v1/projects/demo/encode HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    client.read_exact(&mut [0; b"HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    server.send_sigterm();
    eventually("the port is closed", || TcpListener::bind(&server.address).is_ok());
    std::thread::sleep(Duration::from_millis(200));
    client.write_all(body.as_bytes()).unwrap();
    let answer = std::io::read_to_string(client).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains("HALT"), "{answer}");
    assert_eq!(server.wait(), (Some(0), String::new()), "--quiet logs no request");
}

#[test]
fn it_listens_on_loopback_unless_told() {
    let help = Workspace::new(&[]).stdout("serve --help");
    assert!(help.contains("[default: 127.0.0.1:8080]"), "{help}");
}

#[test]
fn a_tree_is_indexed_first_unless_it_is_unchanged() {
    let workspace = Workspace::new(&[("tree/a.td", "def A;\n")]);
    let server = Serving::start(&workspace, &["tree", "--name", "mine"]);
    assert!(server.greeting.contains("Indexed `mine`"), "{}", server.greeting);
    assert!(server.get("/raw/mine/a.td").ends_with("def A;\n"));

    let again = Serving::start(&workspace, &["tree", "--name", "mine"]);
    assert!(again.greeting.contains("up to date"), "{}", again.greeting);
}

#[test]
fn watch_serves_an_edit() {
    let workspace = Workspace::new(&[("tree/a.td", "def A;\n")]);
    let server = Serving::start(&workspace, &["tree", "--watch", "--quiet"]);
    for name in ["B", "C"] {
        workspace.write("tree/a.td", &format!("def {name};\n"));
        let url = format!("/api/v1/projects/tree/records/{name}");
        eventually(&format!("`{name}` appears"), || server.get(&url).contains(" 200 OK"));
    }
}

#[test]
fn it_stays_healthy_while_an_old_project_is_rebuilt() {
    let workspace = Workspace::with_format(1);
    workspace.stdout("remove exact");
    // A rebuild needs the project's lock, so holding that keeps it from ending.
    let lock = std::fs::File::create(workspace.path("data/locks/demo")).unwrap();
    lock.lock().unwrap();
    let mut server = Serving::start(&workspace, &["--quiet"]);
    assert!(server.get("/healthz").contains(" 200 OK"));
    let page = server.get_from("localhost\r\nAccept: text/html", "/xref/demo/Wren.td");
    assert!(page.contains(" 503 ") && page.contains("retry-after: "), "{page}");
    assert!(page.contains("being rebuilt") && page.contains("Waiting for another"), "{page}");
    let home = server.get_from("localhost\r\nAccept: text/html", "/");
    assert!(home.contains("being rebuilt") && !home.contains("none to browse"), "{home}");

    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| server.get("/api/v1/projects/demo/records/ADD_ri"));
        assert!(server.get("/healthz").contains(" 200 OK"));
        drop(lock);
        assert!(waiting.join().unwrap().contains(" 200 OK"));
    });
    server.send_sigterm();
    let (status, log) = server.wait();
    assert_eq!(status, Some(0));
    assert!((server.greeting.clone() + &log).contains("Evaluating roots"), "{log}");
}

#[test]
fn only_allowed_hosts_are_answered_on_loopback() {
    let server = Serving::start(&Workspace::new(&[]), &["--allow-host", "grok.example"]);
    assert!(server.get_from("grok.example", "/healthz").contains(" 200 OK"));
    assert!(server.get_from("other.example", "/healthz").contains(" 403 Forbidden"));
}

#[test]
fn a_busy_port_a_bad_address_and_a_missing_tree_get_one_line_each() {
    let workspace = Workspace::new(&[]);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for (arguments, advice) in [
        (format!("serve --listen {}", taken.local_addr().unwrap()), "is in use; stop what listens"),
        ("serve --listen 127.0.0.1".to_owned(), "--listen takes"),
        ("serve nowhere --listen 127.0.0.1:0".to_owned(), "nowhere"),
    ] {
        let message = workspace.failure(&arguments);
        assert!(message.contains(advice) && message.lines().count() == 1, "{message}");
    }
}
