//! Bounds what clients can make the server hold: connections, and the bytes that wait on them.
//!
//! At either bound the oldest holder gives way. Refusing newcomers would let one idle or stalled
//! client lock all others out.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use crate::error::{Error, Result};
use crate::guards::LARGEST_BODY;

const MOST_CONNECTIONS: usize = 2048;
const FEWEST_CONNECTIONS: usize = 16;
/// The files that the server needs open, besides one for each project and each connection.
const RESERVED_FILES: usize = 128;
/// A smaller body fits in its socket's buffer, and so waits for nobody.
const SMALLEST_COUNTED: usize = 32 << 10;
/// How long a newcomer waits for one connection to close, before the next is asked to.
const CLOSING_TIME: Duration = Duration::from_millis(10);

pub(crate) struct Clients {
    places: Arc<Semaphore>,
    connections: Arc<Ledger>,
    bodies: Arc<Ledger>,
    most_bytes: usize,
}

/// An open connection. Its place is free again when this is dropped.
pub(crate) struct Client {
    /// It is to close, once its reply under way is sent.
    pub(crate) dismissed: Arc<Notify>,
    pub(crate) hang_up: HangUp,
    _entry: Entry,
    _place: OwnedSemaphorePermit,
}

/// Ends a connection at once. Each of its requests has this as an extension.
#[derive(Clone, Default)]
pub(crate) struct HangUp(pub(crate) Arc<Notify>);

/// Who holds how much, oldest first, and how to tell each to let go.
#[derive(Default)]
struct Ledger(Mutex<Holders>);

#[derive(Default)]
struct Holders {
    by_age: BTreeMap<u64, (usize, Arc<Notify>)>,
    total: usize,
    entered: u64,
}

/// Leaves its ledger when it is dropped.
struct Entry(Arc<Ledger>, u64);

struct CountedBytes {
    bytes: Bytes,
    _entry: Entry,
}

impl Clients {
    pub(crate) fn new(projects: usize, most_bytes: usize) -> Clients {
        let room = open_file_limit().saturating_sub(projects + RESERVED_FILES);
        Clients::with_limits(room.clamp(FEWEST_CONNECTIONS, MOST_CONNECTIONS), most_bytes)
    }

    pub(crate) fn with_limits(connections: usize, most_bytes: usize) -> Clients {
        let places = Arc::new(Semaphore::new(connections));
        Clients { places, connections: Arc::default(), bodies: Arc::default(), most_bytes }
    }

    /// Finds a place for one more connection.
    pub(crate) async fn admit(&self) -> Client {
        let place = loop {
            if self.places.available_permits() == 0 {
                self.connections.holders().dismiss_oldest();
            }
            let freed =
                tokio::time::timeout(CLOSING_TIME, Arc::clone(&self.places).acquire_owned());
            if let Ok(Ok(place)) = freed.await {
                break place;
            }
        };
        let dismissed = Arc::<Notify>::default();
        let entry = self.connections.enter(1, &dismissed, usize::MAX);
        Client { dismissed, hang_up: HangUp::default(), _entry: entry, _place: place }
    }
}

impl Ledger {
    /// Older holders are told to let go, until all together hold no more than `most`.
    fn enter(self: &Arc<Self>, amount: usize, signal: &Arc<Notify>, most: usize) -> Entry {
        let mut holders = self.holders();
        while holders.total > 0 && holders.total.saturating_add(amount) > most {
            holders.dismiss_oldest();
        }
        let number = holders.entered;
        holders.entered += 1;
        holders.total += amount;
        holders.by_age.insert(number, (amount, Arc::clone(signal)));
        Entry(Arc::clone(self), number)
    }

    fn holders(&self) -> std::sync::MutexGuard<'_, Holders> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Holders {
    fn dismiss_oldest(&mut self) {
        if let Some((_, (amount, signal))) = self.by_age.pop_first() {
            self.total -= amount;
            signal.notify_one();
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut holders = self.0.holders();
        holders.total -= holders.by_age.remove(&self.1).map_or(0, |(amount, _)| amount);
    }
}

impl AsRef<[u8]> for CountedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Counts a request's body until it is answered, and the reply's until it is sent.
pub(crate) async fn count_bodies(
    State(clients): State<Arc<Clients>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let Some(HangUp(signal)) = request.extensions().get().cloned() else {
        return Ok(next.run(request).await);
    };
    let count = |bytes: usize| {
        (bytes >= SMALLEST_COUNTED)
            .then(|| clients.bodies.enter(bytes, &signal, clients.most_bytes))
    };
    let announced = request.body().size_hint().upper().unwrap_or(u64::MAX);
    let waiting = count(announced.min(LARGEST_BODY as u64) as usize);
    let (parts, body) = next.run(request).await.into_parts();
    drop(waiting);

    // A stream has no known size, and makes each piece only when it is asked for.
    let Some(entry) = body.size_hint().exact().and_then(|size| count(size as usize)) else {
        return Ok(Response::from_parts(parts, body));
    };
    let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    let counted = Bytes::from_owner(CountedBytes { bytes, _entry: entry });
    Ok(Response::from_parts(parts, Body::from(counted)))
}

#[cfg(unix)]
fn open_file_limit() -> usize {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    limit.and_then(|it| usize::try_from(it).ok()).unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn open_file_limit() -> usize {
    usize::MAX
}
