//! What all requests share: the projects, the workers, and what is too slow to build for each.

use std::hash::Hash;
use std::net::IpAddr;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;
use tdgrok_isa::Codec;
use tdgrok_isa::manual::Manual;
use tdgrok_store::{Snapshot, Target};

use crate::addresses::ServerAddresses;
use crate::error::Result;
use crate::guards::Guards;
use crate::options::Options;
use crate::projects::LiveProjects;
use crate::workers::Workers;

const KEPT_CODECS: NonZero<usize> = NonZero::new(16).unwrap();
/// A manual holds all of its target's records.
const KEPT_MANUALS: NonZero<usize> = NonZero::new(4).unwrap();

pub(crate) struct App {
    pub(crate) options: Options,
    pub(crate) guards: Guards,
    pub(crate) addresses: ServerAddresses,
    pub(crate) projects: Arc<LiveProjects>,
    pub(crate) workers: Workers,
    /// By the snapshot's fingerprint, the target, the CPU and the features.
    codecs: Recent<[String; 4], Codec>,
    /// By the snapshot's fingerprint and the target.
    manuals: Recent<[String; 2], Manual>,
}

/// The few values that were used last.
struct Recent<K, V>(Mutex<LruCache<K, Arc<V>>>);

impl App {
    pub(crate) fn new(projects: LiveProjects, options: Options, listening_on: IpAddr) -> App {
        App {
            guards: Guards::new(listening_on, &options.allowed_hosts),
            addresses: ServerAddresses::new(options.base_path.as_str()),
            options,
            projects: Arc::new(projects),
            workers: Workers::new(),
            codecs: Recent::new(KEPT_CODECS),
            manuals: Recent::new(KEPT_MANUALS),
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

    pub(crate) fn manual(&self, snapshot: &Snapshot, target: &Target) -> Result<Arc<Manual>> {
        let key = [snapshot.fingerprint(), &target.name].map(str::to_owned);
        let make = || Ok(Arc::new(Manual::new(snapshot.isa(target)?, snapshot.records(target)?)));
        self.manuals.get_or(key, make)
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
