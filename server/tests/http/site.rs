//! A server on a temporary data folder, and the replies that it gives.

use std::fs;
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request, header};
use scraper::{ElementRef, Html, Selector};
use serde_json::Value;
use tdgrok_indexer::{IndexOptions, Silent};
use tdgrok_server::{Options, Server};
use tdgrok_store::Catalog;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tower::ServiceExt;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub(crate) struct Site {
    folder: TempDir,
    options: Options,
    router: Router,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Vec<u8>,
}

pub(crate) struct Page {
    url: String,
    html: Html,
}

/// A server on a port of its own on loopback.
pub(crate) struct Listening {
    address: SocketAddr,
    pub(crate) stop: oneshot::Sender<()>,
    pub(crate) task: JoinHandle<()>,
}

impl Site {
    /// The project `demo`.
    pub(crate) fn demo() -> Site {
        let site = Site::empty();
        site.index(IndexOptions::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo")));
        site.restarted()
    }

    /// The project `p`, made of these files. Those under `gen/` are its build.
    pub(crate) fn of(files: &[(&str, &str)]) -> Site {
        let site = Site::empty();
        site.publish("p", files);
        site.restarted()
    }

    pub(crate) fn empty() -> Site {
        let folder = TempDir::new().unwrap();
        Site { folder, options: Options::default(), router: Router::new() }.restarted()
    }

    pub(crate) fn with(self, options: Options) -> Site {
        Site { options, ..self }.restarted()
    }

    pub(crate) fn restarted(self) -> Site {
        Site { router: self.server().router(), ..self }
    }

    pub(crate) fn standing_by(self, standby: &Site) -> Site {
        let catalogs = (Catalog::new(self.data()), Some(Catalog::new(standby.data())));
        Site { router: Server::new(catalogs.0, catalogs.1, Options::default()).router(), ..self }
    }

    pub(crate) fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// Writes files into a project's tree, and indexes it.
    pub(crate) fn publish(&self, project: &str, files: &[(&str, &str)]) {
        let tree = self.folder.path().join(project);
        let build = self.folder.path().join(format!("{project}-build"));
        for (path, text) in files {
            let path = path.strip_prefix("gen/").map_or(tree.join(path), |path| build.join(path));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        self.index(IndexOptions {
            build: build.exists().then_some(build),
            ..IndexOptions::new(tree)
        });
    }

    pub(crate) fn listen(&self) -> Listening {
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel();
        let task = RUNTIME.spawn(self.server().run(listener, async { _ = stopped.await }));
        Listening { address, stop, task }
    }

    pub(crate) fn send(&self, request: Request<Body>) -> Reply {
        RUNTIME.block_on(async {
            let (parts, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
            let body = to_bytes(body, usize::MAX).await.unwrap().to_vec();
            Reply { status: parts.status.as_u16(), headers: parts.headers, body }
        })
    }

    pub(crate) fn get(&self, url: &str) -> Reply {
        self.get_with(url, &[])
    }

    pub(crate) fn get_with(&self, url: &str, headers: &[(&str, &str)]) -> Reply {
        let url = url.split('#').next().unwrap().replace(' ', "+").replace('"', "%22");
        let request = Request::get(url.replace('<', "%3C").replace('>', "%3E"));
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        self.send(request.body(Body::empty()).unwrap())
    }

    pub(crate) fn post(&self, url: &str, body: impl ToString) -> Reply {
        self.send(Request::post(url).body(Body::from(body.to_string())).unwrap())
    }

    #[track_caller]
    pub(crate) fn json(&self, url: &str) -> Value {
        self.get(url).expect(200).json()
    }

    #[track_caller]
    pub(crate) fn page(&self, url: &str) -> Page {
        Page { url: url.to_owned(), ..self.get(url).expect(200).page() }
    }

    /// The page behind the first link that fits `selector` and has `text` in it.
    #[track_caller]
    pub(crate) fn click(&self, page: &Page, selector: &str, text: &str) -> Page {
        let href = page.href(selector, text);
        self.page(if href.starts_with('#') { &page.url } else { &href })
    }

    fn server(&self) -> Server {
        Server::new(Catalog::new(self.data()), None, self.options.clone())
    }

    fn index(&self, options: IndexOptions) {
        tdgrok_indexer::index(&Catalog::new(self.data()), &options, &Silent).unwrap();
    }
}

impl Reply {
    #[track_caller]
    pub(crate) fn expect(self, status: u16) -> Reply {
        assert_eq!(self.status, status, "{:.4000}", self.text());
        self
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} header")).to_str().unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The problem object of a reply that must have this status.
    #[track_caller]
    pub(crate) fn problem(self, status: u16, detail: &str) -> Value {
        let reply = self.expect(status);
        assert_eq!(reply.headers[header::CONTENT_TYPE], "application/problem+json");
        let problem = reply.json();
        assert_eq!(problem["status"], status);
        assert!(problem["detail"].as_str().unwrap().contains(detail), "{problem}");
        problem
    }

    #[track_caller]
    pub(crate) fn page(&self) -> Page {
        assert_eq!(self.header("content-type"), "text/html; charset=utf-8");
        Page { url: String::new(), html: Html::parse_document(&self.text()) }
    }
}

impl Page {
    pub(crate) fn select(&self, selector: &str) -> Vec<ElementRef<'_>> {
        self.html.select(&Selector::parse(selector).unwrap()).collect()
    }

    /// The text of each element that fits, with its white space collapsed.
    pub(crate) fn texts(&self, selector: &str) -> Vec<String> {
        self.select(selector).into_iter().map(text_of).collect()
    }

    pub(crate) fn text(&self, selector: &str) -> String {
        self.texts(selector).join(" ")
    }

    pub(crate) fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        self.select(selector).iter().filter_map(|it| it.attr(name)).map(str::to_owned).collect()
    }

    #[track_caller]
    pub(crate) fn href(&self, selector: &str, text: &str) -> String {
        let mut links = self.select(selector).into_iter();
        let link = links.find(|&link| text_of(link).contains(text));
        let link = link.unwrap_or_else(|| panic!("no `{text}` in {:?}", self.texts(selector)));
        link.attr("href").unwrap().to_owned()
    }

    #[track_caller]
    pub(crate) fn assert_has(&self, selector: &str, text: &str) {
        let found = self.text(selector);
        assert!(found.contains(text), "no `{text}` in {selector} of {}: {found:.3000}", self.url);
    }
}

impl Listening {
    pub(crate) fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(20))).unwrap();
        stream
    }
}

pub(crate) fn wait_for<T>(task: JoinHandle<T>) -> T {
    RUNTIME.block_on(task).unwrap()
}

/// One member of each object in a list.
#[track_caller]
pub(crate) fn column(list: &Value, member: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[member].clone()).collect()
}

/// The number of the first line of a demo file that has `text` in it.
#[track_caller]
pub(crate) fn demo_line(path: &str, text: &str) -> usize {
    let file = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo").join(path));
    file.unwrap().lines().position(|line| line.contains(text)).unwrap() + 1
}

fn text_of(element: ElementRef<'_>) -> String {
    element.text().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}
