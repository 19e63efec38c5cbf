//! What all requests share.

use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;
use tdgrok_isa::Codec;
use tdgrok_store::{Snapshot, Target};
use tokio::sync::Semaphore;

use crate::Options;
use crate::error::{Error, Result};
use crate::links::ServerAddresses;
use crate::manual::Bookshelf;
use crate::metrics::Metrics;
use crate::projects::Library;

const CACHED_CODECS: NonZero<usize> = NonZero::new(16).unwrap();

pub(crate) struct App {
    pub(crate) options: Options,
    pub(crate) addresses: ServerAddresses,
    pub(crate) library: Library,
    pub(crate) metrics: Metrics,
    pub(crate) manuals: Bookshelf,
    lookups: Arc<Semaphore>,
    searches: Arc<Semaphore>,
    codecs: Mutex<LruCache<CodecKey, Arc<Codec>>>,
}

/// Each lane has workers of its own, so that a crowd of costly searches holds up no other page.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Lookup,
    Search,
}

#[derive(PartialEq, Eq, Hash)]
struct CodecKey {
    snapshot: String,
    target: String,
    cpu: String,
    features: String,
}

impl App {
    pub(crate) fn new(library: Library, options: Options) -> App {
        let cores = std::thread::available_parallelism().map_or(2, NonZero::get);
        App {
            addresses: ServerAddresses::new(options.base_path.as_str()),
            options,
            library,
            metrics: Metrics::default(),
            manuals: Bookshelf::default(),
            lookups: Arc::new(Semaphore::new(4 * cores)),
            searches: Arc::new(Semaphore::new(2 * cores)),
            codecs: Mutex::new(LruCache::new(CACHED_CODECS)),
        }
    }

    /// Runs blocking work once its lane has a free worker. The number of workers bounds memory.
    pub(crate) async fn work<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let workers = match lane {
            Lane::Lookup => &self.lookups,
            Lane::Search => &self.searches,
        };
        let worker = Arc::clone(workers).acquire_owned().await.map_err(Error::internal)?;
        let task = tokio::task::spawn_blocking(move || {
            // Held in here, since the work goes on even if the client leaves.
            let _worker = worker;
            work()
        });
        task.await.map_err(Error::internal)?
    }

    /// A codec builds its tables on first use, so recent ones are kept. An empty `cpu` is the default.
    pub(crate) fn codec(
        &self,
        snapshot: &Snapshot,
        target: &Target,
        cpu: &str,
        features: &str,
    ) -> Result<Arc<Codec>> {
        let key = CodecKey {
            snapshot: snapshot.fingerprint().to_owned(),
            target: target.name.clone(),
            cpu: cpu.to_owned(),
            features: features.to_owned(),
        };
        let codecs = || self.codecs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(codec) = codecs().get(&key) {
            return Ok(Arc::clone(codec));
        }
        let cpu = Some(cpu).filter(|cpu| !cpu.is_empty());
        let codec = Arc::new(Codec::new(snapshot.isa(target)?, cpu, features)?);
        codecs().put(key, Arc::clone(&codec));
        Ok(codec)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;
    use std::time::Duration;

    use tdgrok_store::Catalog;
    use tokio::time::timeout;

    use super::*;

    #[test]
    fn a_crowd_of_searches_waits_its_turn_and_holds_up_no_lookup() {
        let library = Library::new(Catalog::new("no-such-folder"), None);
        let app = Arc::new(App::new(library, Options::default()));
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let gate = Arc::new(RwLock::new(()));
        let _closed = gate.write().unwrap();
        for _ in 0..1_000 {
            let (app, gate) = (Arc::clone(&app), Arc::clone(&gate));
            let search = move || Ok(gate.read().is_ok());
            runtime.spawn(async move { app.work(Lane::Search, search).await.is_ok() });
        }
        runtime.block_on(async {
            while app.searches.available_permits() > 0 {
                tokio::task::yield_now().await;
            }
            let another = timeout(Duration::from_millis(100), app.work(Lane::Search, || Ok(())));
            assert!(another.await.is_err());
            let lookup = timeout(Duration::from_secs(30), app.work(Lane::Lookup, || Ok(())));
            assert!(lookup.await.is_ok());
        });
    }
}
