//! The snapshots that are being served, and how newly published ones replace them.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use tdgrok_store::{Catalog, Snapshot};
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::error::{Error, Result};
use crate::rebuilds::Rebuilds;

/// How long a look at the catalog is trusted. Under load, this spares each request a read of every
/// project's pointer.
const FRESH_FOR: Duration = Duration::from_millis(20);
const REBUILD_POLL: Duration = Duration::from_millis(100);

/// Every project at one moment. A request holds one of these from start to end.
#[derive(Default)]
pub(crate) struct Projects(BTreeMap<String, Result<Arc<Snapshot>>>);

/// Follows a catalog. A snapshot is replaced by swapping one pointer, so no request waits for the
/// new one or loses the old.
pub(crate) struct LiveProjects {
    catalog: Arc<Catalog>,
    standby: Option<Arc<Catalog>>,
    rebuilds: Rebuilds,
    current: RwLock<Arc<Projects>>,
    /// This is Tokio's mutex, since one panic in opening a snapshot would poison std's for good.
    last_look: Arc<Mutex<Instant>>,
}

impl Projects {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, Result<&Arc<Snapshot>>)> {
        self.0.iter().map(|(name, entry)| (name.as_str(), entry.as_ref().map_err(Error::clone)))
    }

    pub(crate) fn readable(&self) -> impl Iterator<Item = &Arc<Snapshot>> {
        self.0.values().flatten()
    }

    /// Lists the projects that are damaged, too new or being rebuilt, each with the reason.
    pub(crate) fn unreadable(&self) -> impl Iterator<Item = (&str, Error)> {
        self.iter().filter_map(|(name, entry)| Some((name, entry.err()?)))
    }

    pub(crate) fn get(&self, name: &str) -> Result<&Arc<Snapshot>> {
        match self.0.get(name) {
            Some(entry) => entry.as_ref().map_err(Error::clone),
            None => Err(Error::unknown("project", name, self.0.keys().cloned().collect())),
        }
    }

    /// With no names, it selects every project that can be read.
    pub(crate) fn select(&self, names: &[String]) -> Result<Vec<&Arc<Snapshot>>> {
        if names.is_empty() {
            return Ok(self.readable().collect());
        }
        let mut names: Vec<&String> = names.iter().collect();
        names.sort();
        names.dedup();
        names.into_iter().map(|name| self.get(name)).collect()
    }

    /// The project to compare `new` with: the one that is named, or else the first other one.
    pub(crate) fn baseline(&self, name: Option<&str>, new: &Snapshot) -> Result<&Arc<Snapshot>> {
        if let Some(name) = name {
            return self.get(name);
        }
        self.readable().find(|other| other.project() != new.project()).ok_or_else(|| {
            Error::malformed("there is no other project to compare with; index a second tree")
        })
    }

    /// The project that is meant when none is named, if there is no choice.
    pub(crate) fn only(&self) -> Option<&Arc<Snapshot>> {
        self.readable().next().filter(|_| self.0.len() == 1)
    }

    fn is_rebuilding(&self, only: Option<&str>) -> bool {
        self.0.iter().any(|(name, entry)| {
            entry.as_ref().is_err_and(|error| error.problem().is_passing)
                && only.is_none_or(|only| only == name)
        })
    }
}

impl LiveProjects {
    pub(crate) fn new(catalog: Catalog, standby: Option<Catalog>) -> LiveProjects {
        let last_look = Arc::new(Mutex::new(Instant::now()));
        let projects = LiveProjects {
            catalog: Arc::new(catalog),
            standby: standby.map(Arc::new),
            rebuilds: Rebuilds::default(),
            current: RwLock::default(),
            last_look,
        };
        projects.look_at_catalog();
        projects
    }

    /// The projects that a request is to be answered from. This is the only way by which a request
    /// reaches the catalog. While one request opens a new snapshot, the others get the old one.
    ///
    /// It waits as long as `patience` for a rebuild of `project`, or with none, of any project.
    pub(crate) async fn for_request(
        self: &Arc<Self>,
        project: Option<&str>,
        patience: Duration,
    ) -> Result<Arc<Projects>> {
        let start = Instant::now();
        loop {
            if let Some(turn) = self.turn_to_look() {
                let live = Arc::clone(self);
                let look = tokio::task::spawn_blocking(move || live.refresh(turn));
                look.await.map_err(Error::internal)?;
            }
            let projects = self.last_seen();
            if !projects.is_rebuilding(project) || start.elapsed() >= patience {
                return Ok(projects);
            }
            tokio::time::sleep(REBUILD_POLL).await;
        }
    }

    /// Never waits and never touches the catalog, which suits metrics and the pages of errors.
    pub(crate) fn last_seen(&self) -> Arc<Projects> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Lets go of replaced snapshots, so that they can be deleted even if no request comes.
    pub(crate) fn release_replaced(&self) {
        if let Some(turn) = self.turn_to_look() {
            self.refresh(turn);
        }
        self.catalog.release_replaced();
    }

    /// Gives `None` if the last look is still fresh, or if another is under way.
    fn turn_to_look(&self) -> Option<OwnedMutexGuard<Instant>> {
        let last_look = Arc::clone(&self.last_look).try_lock_owned().ok()?;
        (last_look.elapsed() >= FRESH_FOR).then_some(last_look)
    }

    fn refresh(&self, mut last_look: OwnedMutexGuard<Instant>) {
        self.look_at_catalog();
        *last_look = Instant::now();
    }

    pub(crate) fn look_at_catalog(&self) {
        // While the folder cannot be listed, what is open goes on being served.
        let Ok(names) = self.catalog.projects() else { return };
        let (catalog, names) = match &self.standby {
            Some(standby) if names.is_empty() => (standby, standby.projects().unwrap_or_default()),
            _ => (&self.catalog, names),
        };
        let before = self.last_seen();
        let open = |name: String| {
            let last = || before.0.get(&name)?.as_ref().ok().cloned();
            let entry = match catalog.snapshot_if_ready(&name) {
                Err(tdgrok_store::Error::Outdated(_)) => {
                    let reason = self.rebuilds.pursue(catalog, &name);
                    // As with any new snapshot, the last one is served until this one is ready.
                    let entry = last().ok_or(reason);
                    return Some((name, entry));
                }
                // It was removed after it was listed.
                Err(tdgrok_store::Error::UnknownName { .. }) => return None,
                // This says nothing of the snapshot that is open, as when files have run out.
                Err(error @ tdgrok_store::Error::Io { .. }) => {
                    last().ok_or_else(|| Error::unavailable(&error))
                }
                opened => opened.map_err(|error| Error::unavailable(&error)),
            };
            log_change(&name, before.0.get(&name), &entry);
            Some((name, entry))
        };
        let projects = Projects(names.into_iter().filter_map(open).collect());
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(projects);
    }
}

fn log_change(name: &str, before: Option<&Result<Arc<Snapshot>>>, now: &Result<Arc<Snapshot>>) {
    match (before, now) {
        (None, Ok(_)) | (Some(Err(_)), Err(_)) => {}
        (Some(Ok(before)), Ok(now)) if Arc::ptr_eq(before, now) => {}
        (Some(_), Ok(_)) => tracing::info!("serving a new snapshot of `{name}`"),
        (_, Err(error)) => tracing::error!("{error}"),
    }
}
