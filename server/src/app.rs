//! What all requests share: the projects, the workers, and what is too slow to build for each.

use std::hash::Hash;
use std::net::IpAddr;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;
use tdgrok_isa::Codec;
use tdgrok_isa::manual::Manual;
use tdgrok_store::{Snapshot, Target};
use tokio::sync::Semaphore;

use crate::error::{Error, Result};
use crate::guards::Guards;
use crate::links::ServerAddresses;
use crate::manual::Book;
use crate::metrics::Metrics;
use crate::options::Options;
use crate::projects::LiveProjects;

const KEPT_CODECS: NonZero<usize> = NonZero::new(16).unwrap();
/// A manual holds all of its target's records.
const KEPT_MANUALS: NonZero<usize> = NonZero::new(4).unwrap();

pub(crate) struct App {
    pub(crate) options: Options,
    pub(crate) guards: Guards,
    pub(crate) addresses: ServerAddresses,
    pub(crate) projects: LiveProjects,
    pub(crate) metrics: Metrics,
    quick_workers: Arc<Semaphore>,
    costly_workers: Arc<Semaphore>,
    /// By the snapshot's fingerprint, the target, the CPU and the features.
    codecs: Recent<[String; 4], Codec>,
    /// By the snapshot's fingerprint and the target.
    manuals: Recent<[String; 2], Manual>,
}

/// Each lane has workers of its own, so that a crowd of costly requests holds up no other page.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Quick,
    /// Searches, comparisons of projects, and whatever comes in a body.
    Costly,
}

/// The few values that were used last.
struct Recent<K, V>(Mutex<LruCache<K, Arc<V>>>);

impl App {
    pub(crate) fn new(projects: LiveProjects, options: Options, listening_on: IpAddr) -> App {
        let cores = std::thread::available_parallelism().map_or(2, NonZero::get);
        App {
            guards: Guards::new(listening_on, &options.allowed_hosts),
            addresses: ServerAddresses::new(options.base_path.as_str()),
            options,
            projects,
            metrics: Metrics::default(),
            quick_workers: Arc::new(Semaphore::new(4 * cores)),
            costly_workers: Arc::new(Semaphore::new(2 * cores)),
            codecs: Recent::new(KEPT_CODECS),
            manuals: Recent::new(KEPT_MANUALS),
        }
    }

    /// Runs blocking work once its lane has a free worker. The number of workers bounds memory.
    pub(crate) async fn work<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let worker =
            Arc::clone(self.workers(lane)).acquire_owned().await.map_err(Error::internal)?;
        let task = tokio::task::spawn_blocking(move || {
            // Held in here, since the work goes on even if the client leaves.
            let _worker = worker;
            work()
        });
        task.await.map_err(Error::internal)?
    }

    pub(crate) fn workers(&self, lane: Lane) -> &Arc<Semaphore> {
        match lane {
            Lane::Quick => &self.quick_workers,
            Lane::Costly => &self.costly_workers,
        }
    }

    /// An empty `cpu` is the target's default.
    pub(crate) fn codec(
        &self,
        snapshot: &Snapshot,
        target: &Target,
        cpu: &str,
        features: &str,
    ) -> Result<Arc<Codec>> {
        let key = [snapshot.fingerprint(), &target.name, cpu, features].map(str::to_owned);
        let cpu = Some(cpu).filter(|cpu| !cpu.is_empty());
        self.codecs.get_or(key, || Ok(Arc::new(Codec::new(snapshot.isa(target)?, cpu, features)?)))
    }

    pub(crate) fn book<'a>(&self, snapshot: &Snapshot, target: &'a Target) -> Result<Book<'a>> {
        let key = [snapshot.fingerprint(), &target.name].map(str::to_owned);
        let manual = self.manuals.get_or(key, || Ok(Book::open(snapshot, target)?.manual))?;
        Ok(Book { target, manual })
    }
}

impl<K: Hash + Eq, V> Recent<K, V> {
    fn new(capacity: NonZero<usize>) -> Recent<K, V> {
        Recent(Mutex::new(LruCache::new(capacity)))
    }

    /// `make` runs outside the lock, so that it holds up no request for another key.
    fn get_or(&self, key: K, make: impl FnOnce() -> Result<Arc<V>>) -> Result<Arc<V>> {
        let values = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = values().get(&key) {
            return Ok(Arc::clone(known));
        }
        let value = make()?;
        values().put(key, Arc::clone(&value));
        Ok(value)
    }
}
