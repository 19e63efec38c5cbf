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
use crate::metrics::Metrics;
use crate::projects::Library;

const CACHED_CODECS: NonZero<usize> = NonZero::new(16).unwrap();

pub(crate) struct App {
    pub(crate) options: Options,
    pub(crate) addresses: ServerAddresses,
    pub(crate) library: Library,
    pub(crate) metrics: Metrics,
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
