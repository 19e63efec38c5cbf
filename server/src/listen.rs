//! Accepting connections, and stopping without cutting a reply short.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

/// How long replies that are under way get to finish. Docker kills a container after ten seconds.
const STOP_GRACE: Duration = Duration::from_secs(8);

/// Does what `axum::serve` does, which cannot limit how long a client takes to send its headers.
pub(crate) async fn serve(
    mut listener: TcpListener,
    router: Router,
    header_time: Duration,
    stop: impl Future<Output = ()>,
) {
    let (stopping, stop_notice) = watch::channel(());
    let mut stop = pin!(stop);
    loop {
        tokio::select! {
            (stream, _) = Listener::accept(&mut listener) => {
                tokio::spawn(converse(stream, router.clone(), header_time, stop_notice.clone()));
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

async fn converse(
    stream: TcpStream,
    router: Router,
    header_time: Duration,
    mut stop_notice: watch::Receiver<()>,
) {
    // Without this, the last piece of a compressed reply can wait 40 ms for an acknowledgement.
    stream.set_nodelay(true).ok();
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(header_time)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    let mut connection = pin!(connection);
    let result = tokio::select! {
        result = &mut connection => result,
        _ = stop_notice.changed() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = result {
        tracing::debug!("a connection ended: {error}");
    }
}
