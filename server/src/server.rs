//! Accepting connections, and stopping without cutting a reply short.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::Request;
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tdgrok_store::Catalog;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_io_timeout::TimeoutStream;
use tower::ServiceExt;

use crate::app::App;
use crate::clients::Client;
use crate::memory::Memory;
use crate::options::Options;
use crate::projects::LiveProjects;
use crate::router;

/// How long replies that are under way get to finish. Docker kills a container after ten seconds.
const STOP_GRACE: Duration = Duration::from_secs(8);
/// How often an idle server looks for snapshots that have been replaced.
const RELEASE_INTERVAL: Duration = Duration::from_millis(500);
/// A request's line and headers must fit in this. hyper takes a URL of up to 64 KiB.
const LARGEST_HEAD: usize = 80 << 10;

/// The pages and the API of a catalog's projects, on one socket.
pub struct Server {
    listener: std::net::TcpListener,
    address: SocketAddr,
    app: Arc<App>,
}

impl Server {
    /// Opens the catalog's projects. One that is damaged is reported, and the others are served.
    /// Those of `standby` are served for as long as the catalog has none.
    pub fn new(
        listener: std::net::TcpListener,
        catalog: Catalog,
        standby: Option<Catalog>,
        options: Options,
    ) -> io::Result<Server> {
        Server::within(Memory::default(), listener, catalog, standby, options)
    }

    /// Works like [`Server::new`], with another bound on its memory.
    pub fn within(
        memory: Memory,
        listener: std::net::TcpListener,
        catalog: Catalog,
        standby: Option<Catalog>,
        options: Options,
    ) -> io::Result<Server> {
        let projects =
            LiveProjects::new(catalog.with_cache(memory.cache_bytes(), memory.release), standby);
        let app = App::new(projects, options, memory, listener.local_addr()?.ip());
        Server::of(listener, Arc::new(app))
    }

    /// The address of the home page.
    pub fn url(&self) -> String {
        format!("http://{}{}/", self.address, self.app.options.base_path.as_str())
    }

    /// Answers until `stop` is ready, and then finishes the requests that are under way. It needs
    /// a Tokio runtime.
    pub async fn run(self, stop: impl Future<Output = ()>) -> io::Result<()> {
        let listener = TcpListener::from_std(self.listener)?;
        tokio::select! {
            () = serve(listener, &self.app, stop) => {}
            () = keep_releasing_replaced(&self.app) => {}
        }
        Ok(())
    }

    pub(crate) fn of(listener: std::net::TcpListener, app: Arc<App>) -> io::Result<Server> {
        listener.set_nonblocking(true)?;
        Ok(Server { address: listener.local_addr()?, listener, app })
    }
}

/// Does what `axum::serve` does, which cannot limit how long a client may keep us waiting.
async fn serve(mut listener: TcpListener, app: &Arc<App>, stop: impl Future<Output = ()>) {
    let (router, time_limit) = (router::build(app), app.guards.time_limit);
    let (stopping, stop_notice) = watch::channel(());
    let mut stop = pin!(stop);
    loop {
        let next = async { (Listener::accept(&mut listener).await.0, app.clients.admit().await) };
        tokio::select! {
            (stream, client) = next => {
                let router = router.clone();
                tokio::spawn(serve_connection(stream, client, router, time_limit, stop_notice.clone()));
            }
            () = &mut stop => break,
        }
    }
    drop((listener, stop_notice));
    stopping.send_replace(());
    if tokio::time::timeout(STOP_GRACE, stopping.closed()).await.is_err() {
        tracing::warn!("stopping with {} connections still open", stopping.receiver_count());
    }
}

async fn serve_connection(
    stream: TcpStream,
    client: Client,
    router: Router,
    time_limit: Duration,
    mut stop_notice: watch::Receiver<()>,
) {
    // Without this, the last piece of a compressed reply can wait 40 ms for an acknowledgement.
    stream.set_nodelay(true).ok();
    // A download that nobody reads would keep its snapshot on the disk for good.
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(time_limit));
    let hang_up = client.hang_up.clone();
    let service = router.map_request(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(hang_up.clone());
        request
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(time_limit)
        .max_buf_size(LARGEST_HEAD)
        .serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(service));
    let served = async {
        let mut connection = pin!(connection);
        tokio::select! {
            result = &mut connection => return result,
            _ = stop_notice.changed() => {}
            () = client.dismissed.notified() => {}
        }
        connection.as_mut().graceful_shutdown();
        connection.await
    };
    let result = tokio::select! {
        result = served => result,
        () = client.hang_up.0.notified() => Ok(()),
    };
    if let Err(error) = result {
        tracing::debug!("a connection ended: {error}");
    }
}

async fn keep_releasing_replaced(app: &Arc<App>) {
    loop {
        tokio::time::sleep(RELEASE_INTERVAL).await;
        let projects = Arc::clone(&app.projects);
        if let Err(error) = tokio::task::spawn_blocking(move || projects.release_replaced()).await {
            tracing::error!("cannot look for new snapshots: {error}");
        }
    }
}
