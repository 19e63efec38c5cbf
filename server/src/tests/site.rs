//! A server on a temporary data folder, and the replies that it gives.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request, header};
use scraper::{ElementRef, Html, Selector};
use serde_json::Value;
use tdgrok_indexer::IndexOptions;
use tdgrok_store::{Catalog, Silent};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tower::ServiceExt;

use crate::app::App;
use crate::projects::LiveProjects;
use crate::{Memory, Options, Server, router};

/// The classes that an instruction set is made of.
pub(super) const BASE: &str = include_str!("../../../demo/base/Target.td");

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub(super) struct Site {
    folder: TempDir,
    pub(super) app: Arc<App>,
    router: Router,
}

pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
}

pub(super) struct Page {
    url: String,
    html: Html,
}

/// A server on a port of its own on loopback.
pub(super) struct Listening {
    address: SocketAddr,
    /// Dropping it stops the server.
    _stop: oneshot::Sender<()>,
}

impl Site {
    /// The project `demo`.
    pub(super) fn demo() -> Site {
        let site = Site::empty();
        site.index(IndexOptions::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo")));
        site.restarted()
    }

    /// The project `p`, made of these files. Those under `gen/` are its build.
    pub(super) fn of(files: &[(&str, &str)]) -> Site {
        let site = Site::empty();
        site.publish("p", files);
        site.restarted()
    }

    pub(super) fn empty() -> Site {
        Site::in_folder(TempDir::new().unwrap(), Options::default(), |_| {})
    }

    pub(super) fn with(self, options: Options) -> Site {
        Site::in_folder(self.folder, options, |_| {})
    }

    pub(super) fn restarted(self) -> Site {
        self.adjusted(|_| {})
    }

    /// Restarts it, with a change that no option makes.
    pub(super) fn adjusted(self, adjust: impl FnOnce(&mut App)) -> Site {
        Site::in_folder(self.folder, self.app.options.clone(), adjust)
    }

    pub(super) fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// Writes files into a project's tree, and indexes it.
    pub(super) fn publish(&self, project: &str, files: &[(&str, &str)]) {
        let tree = self.folder.path().join(project);
        let build = self.folder.path().join(format!("{project}-build"));
        for (path, text) in files {
            let path = path.strip_prefix("gen/").map_or(tree.join(path), |path| build.join(path));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mut options = IndexOptions::new(tree);
        options.build = build.exists().then_some(build);
        self.index(options);
    }

    pub(super) fn listen(&self) -> Listening {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel();
        let server = Server::of(listener, Arc::clone(&self.app)).unwrap();
        RUNTIME.spawn(server.run(async { _ = stopped.await }));
        Listening { address, _stop: stop }
    }

    pub(super) fn send(&self, request: Request<Body>) -> Reply {
        RUNTIME.block_on(async {
            let (parts, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
            let body = to_bytes(body, usize::MAX).await.unwrap().to_vec();
            Reply { status: parts.status.as_u16(), headers: parts.headers, body }
        })
    }

    pub(super) fn get(&self, url: &str) -> Reply {
        self.get_with(url, &[])
    }

    pub(super) fn get_with(&self, url: &str, headers: &[(&str, &str)]) -> Reply {
        let url = url.split('#').next().unwrap().replace(' ', "+").replace('"', "%22");
        let request = Request::get(url.replace('<', "%3C").replace('>', "%3E"));
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        self.send(request.body(Body::empty()).unwrap())
    }

    pub(super) fn post(&self, url: &str, body: impl ToString) -> Reply {
        self.send(Request::post(url).body(Body::from(body.to_string())).unwrap())
    }

    #[track_caller]
    pub(super) fn json(&self, url: &str) -> Value {
        self.get(url).expect(200).json()
    }

    #[track_caller]
    pub(super) fn page(&self, url: &str) -> Page {
        Page { url: url.to_owned(), ..self.get(url).expect(200).page() }
    }

    /// The page behind the first link that fits `selector` and has `text` in it.
    #[track_caller]
    pub(super) fn click(&self, page: &Page, selector: &str, text: &str) -> Page {
        let href = page.href(selector, text);
        self.page(if href.starts_with('#') { &page.url } else { &href })
    }

    fn in_folder(folder: TempDir, options: Options, adjust: impl FnOnce(&mut App)) -> Site {
        let projects = LiveProjects::new(Catalog::new(folder.path().join("data")), None);
        let mut app = App::new(projects, options, Memory::default(), Ipv4Addr::LOCALHOST.into());
        adjust(&mut app);
        let app = Arc::new(app);
        Site { folder, router: router::build(&app), app }
    }

    fn index(&self, options: IndexOptions) {
        tdgrok_indexer::index(&Catalog::new(self.data()), &options, &Silent).unwrap();
    }
}

impl Reply {
    #[track_caller]
    pub(super) fn expect(self, status: u16) -> Reply {
        assert_eq!(self.status, status, "{:.4000}", self.text());
        self
    }

    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub(super) fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} header")).to_str().unwrap()
    }

    #[track_caller]
    pub(super) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The problem object of a reply that must have this status.
    #[track_caller]
    pub(super) fn problem(self, status: u16, detail: &str) -> Value {
        let reply = self.expect(status);
        assert_eq!(reply.headers[header::CONTENT_TYPE], "application/problem+json");
        let problem = reply.json();
        assert_eq!(problem["status"], status);
        assert!(problem["detail"].as_str().unwrap().contains(detail), "{problem}");
        problem
    }

    #[track_caller]
    pub(super) fn page(&self) -> Page {
        assert_eq!(self.header("content-type"), "text/html; charset=utf-8");
        Page { url: String::new(), html: Html::parse_document(&self.text()) }
    }
}

impl Page {
    pub(super) fn select(&self, selector: &str) -> Vec<ElementRef<'_>> {
        self.html.select(&Selector::parse(selector).unwrap()).collect()
    }

    /// The text of each element that fits, with its white space collapsed.
    pub(super) fn texts(&self, selector: &str) -> Vec<String> {
        self.select(selector).into_iter().map(text_of).collect()
    }

    pub(super) fn text(&self, selector: &str) -> String {
        self.texts(selector).join(" ")
    }

    pub(super) fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        self.select(selector).iter().filter_map(|it| it.attr(name)).map(str::to_owned).collect()
    }

    #[track_caller]
    pub(super) fn href(&self, selector: &str, text: &str) -> String {
        let mut links = self.select(selector).into_iter();
        let link = links.find(|&link| text_of(link).contains(text));
        let link = link.unwrap_or_else(|| panic!("no `{text}` in {:?}", self.texts(selector)));
        link.attr("href").unwrap().to_owned()
    }

    #[track_caller]
    pub(super) fn assert_has(&self, selector: &str, text: &str) {
        let found = self.text(selector);
        assert!(found.contains(text), "no `{text}` in {selector} of {}: {found:.3000}", self.url);
    }
}

impl Listening {
    pub(super) fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
        stream
    }
}

/// The promised delay is the timeout.
#[track_caller]
pub(super) fn within_two_seconds(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(2), "it did not happen in time");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// One member of each object in a list.
#[track_caller]
pub(super) fn column(list: &Value, member: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[member].clone()).collect()
}

/// The number of the first line of a demo file that has `text` in it.
#[track_caller]
pub(super) fn demo_line(path: &str, text: &str) -> usize {
    let file = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo").join(path));
    file.unwrap().lines().position(|line| line.contains(text)).unwrap() + 1
}

fn text_of(element: ElementRef<'_>) -> String {
    element.text().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}
