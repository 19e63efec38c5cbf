//! The projects of a data folder, and the snapshots of them that this process has open.

mod isa;
mod rebuild;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

pub use self::rebuild::Rebuilder;
use crate::cache::Cache;
use crate::error::{Error, Result};
use crate::manifest::Manifest;
use crate::progress::{Progress, Silent};
use crate::project::{LOCKS, PROJECTS, ProjectFolder};
use crate::snapshot::Snapshot;
use crate::snapshot_folder::SnapshotFolder;
use crate::write::Writer;

/// The projects in one data folder. Any number of processes may share the folder.
pub struct Catalog {
    data: PathBuf,
    open: Mutex<HashMap<String, OpenProject>>,
    /// All projects share this, so that memory does not grow with their number.
    cache: Arc<Cache>,
    rebuilder: Option<Box<dyn Rebuilder>>,
    /// A rebuild takes as much memory as an index, so they take turns.
    rebuilding: Mutex<()>,
}

struct OpenProject {
    /// The name of the published snapshot. `snapshot` is that one, or has the same origin.
    published: String,
    snapshot: Arc<Snapshot>,
}

/// What a project's published snapshot turns out to be.
enum Published {
    Ready(Arc<Snapshot>),
    Outdated(Box<SnapshotFolder>),
}

impl Catalog {
    /// Touches nothing on the disk: the folder is made by the first writer.
    ///
    /// To open projects that another version of tdgrok indexed, a catalog needs a [`Rebuilder`].
    /// `tdgrok_indexer::catalog` makes one that has it.
    pub fn new(data: impl Into<PathBuf>) -> Catalog {
        Catalog {
            data: data.into(),
            open: Mutex::default(),
            cache: Arc::default(),
            rebuilder: None,
            rebuilding: Mutex::default(),
        }
    }

    pub fn with_rebuilder(self, rebuilder: impl Rebuilder + 'static) -> Catalog {
        Catalog { rebuilder: Some(Box::new(rebuilder)), ..self }
    }

    /// Keeps what it has loaded, of all projects together, to about this many bytes. Around a large
    /// load it calls `release`, which may ask the allocator to give that thread's freed memory back.
    pub fn with_cache(self, bytes: usize, release: fn()) -> Catalog {
        Catalog { cache: Arc::new(Cache::new(bytes, release)), open: Mutex::default(), ..self }
    }

    pub fn folder(&self) -> &Path {
        &self.data
    }

    /// The real paths of the folders that it writes to. None, until the data folder exists.
    pub fn written_folders(&self) -> Vec<PathBuf> {
        let data = self.data.canonicalize().into_iter();
        data.flat_map(|data| [data.join(PROJECTS), data.join(LOCKS)]).collect()
    }

    /// The names of the published projects, sorted. Damaged ones are among them.
    pub fn projects(&self) -> Result<Vec<String>> {
        let folders = ProjectFolder::all(&self.data)?.into_iter();
        Ok(folders.filter(ProjectFolder::is_published).map(|folder| folder.name).collect())
    }

    /// The snapshot that is published now. It stays whole for as long as it is held.
    ///
    /// One that another version of tdgrok wrote is rebuilt first, which takes as long as an index.
    pub fn snapshot(&self, project: &str) -> Result<Arc<Snapshot>> {
        self.snapshot_with_progress(project, &Silent)
    }

    /// The same as [`Catalog::snapshot`], but `progress` hears of a rebuild.
    pub fn snapshot_with_progress(
        &self,
        project: &str,
        progress: &dyn Progress,
    ) -> Result<Arc<Snapshot>> {
        match (self.snapshot_if_ready(project), &self.rebuilder) {
            (Err(Error::Outdated(_)), Some(rebuilder)) => {
                self.rebuild(project, &**rebuilder, progress)
            }
            (result, _) => result,
        }
    }

    /// The same as [`Catalog::snapshot`], but it gives [`Error::Outdated`] in place of rebuilding.
    pub fn snapshot_if_ready(&self, project: &str) -> Result<Arc<Snapshot>> {
        match self.find(project)? {
            Published::Ready(snapshot) => Ok(snapshot),
            Published::Outdated(_) => Err(Error::Outdated(project.to_owned())),
        }
    }

    /// The named project's snapshot, or with no name, the only project's.
    pub fn choose(&self, project: Option<&str>) -> Result<Arc<Snapshot>> {
        if let Some(project) = project {
            return self.snapshot(project);
        }
        match self.projects()?.as_slice() {
            [] => Err(Error::NoProjects(self.data.clone())),
            [only] => self.snapshot(only),
            several => Err(Error::Invalid(format!(
                "there are several projects; choose one with --project: {}",
                several.join(", ")
            ))),
        }
    }

    /// Lets go of snapshots that have been replaced or removed, and deletes those that nothing
    /// else reads. It also verifies those with a [fault](Snapshot::fault) again. A long-running
    /// process calls this now and then.
    pub fn release_replaced(&self) {
        self.open.lock().retain(|project, open| {
            let current = self.published(project).and_then(|folder| folder.current());
            current.is_ok_and(|name| name.as_ref() == Some(&open.published))
        });
        let open: Vec<_> = self.open.lock().values().map(|it| Arc::clone(&it.snapshot)).collect();
        open.into_iter().for_each(|snapshot| snapshot.review_fault());
        for folder in ProjectFolder::all(&self.data).unwrap_or_default() {
            // A read-only replica cannot delete, and leaves that to the next indexer.
            if let Err(error) = folder.sweep() {
                tracing::debug!(%error, "old snapshots stay");
            }
        }
    }

    /// Starts the project's next snapshot. If another process is writing one, this calls
    /// `on_wait` and then waits for it.
    pub fn writer(&self, project: &str, on_wait: impl FnOnce()) -> Result<Writer> {
        let folder = ProjectFolder::new(&self.data, project)?;
        let lock = folder.lock(|| {
            on_wait();
            Ok(())
        })?;
        Writer::begin(folder, lock, Arc::clone(&self.cache))
    }

    pub fn remove(&self, project: &str) -> Result<()> {
        // A first index that was killed leaves a folder, but no published project.
        let folder = ProjectFolder::new(&self.data, project).ok().filter(ProjectFolder::exists);
        let folder = folder.ok_or_else(|| self.unknown(project))?;
        let _lock = folder.lock(|| Err(Error::Busy(project.to_owned())))?;
        self.open.lock().remove(project);
        folder.remove()
    }

    fn find(&self, project: &str) -> Result<Published> {
        let folder = self.published(project)?;
        loop {
            let name = folder.current()?.ok_or_else(|| self.unknown(project))?;
            if let Some(open) = self.open.lock().get(project).filter(|it| it.published == name) {
                return Ok(Published::Ready(Arc::clone(&open.snapshot)));
            }
            let found = SnapshotFolder::open(&folder, &name).and_then(|it| self.examine(it));
            // If it was replaced before we locked it, it may be half deleted.
            if folder.current()?.as_ref() == Some(&name) {
                if let Ok(Published::Ready(snapshot)) = &found {
                    self.keep_open(name, snapshot);
                }
                return found;
            }
        }
    }

    fn examine(&self, folder: SnapshotFolder) -> Result<Published> {
        if self.is_own_version(&folder.manifest) {
            return Ok(Published::Ready(Snapshot::open(folder, Arc::clone(&self.cache))?.into()));
        }
        // Without this, two versions that share a folder would rebuild each other's work for ever.
        let open = self.open.lock();
        let twin = open.get(&folder.project).map(|open| &open.snapshot);
        Ok(match twin.filter(|it| it.folder.manifest.origin() == folder.manifest.origin()) {
            Some(twin) => Published::Ready(Arc::clone(twin)),
            None => Published::Outdated(folder.into()),
        })
    }

    /// Another indexer's work can be read, but it would lack what this one has since corrected.
    fn is_own_version(&self, manifest: &Manifest) -> bool {
        let indexers = self.rebuilder.as_ref().zip(manifest.stamp.indexer_version.as_ref());
        manifest.is_readable() && indexers.is_none_or(|(ours, theirs)| ours.version() == theirs)
    }

    fn keep_open(&self, published: String, snapshot: &Arc<Snapshot>) {
        let mut open = self.open.lock();
        let project = OpenProject { published, snapshot: Arc::clone(snapshot) };
        open.insert(snapshot.project().to_owned(), project);
        // Otherwise every save under `--watch` would leave another version of its records loaded.
        self.cache.retain(|blob| open.values().any(|it| it.snapshot.uses(blob)));
    }

    fn published(&self, project: &str) -> Result<ProjectFolder> {
        let folder = ProjectFolder::new(&self.data, project).ok();
        folder.filter(ProjectFolder::is_published).ok_or_else(|| self.unknown(project))
    }

    fn unknown(&self, project: &str) -> Error {
        match self.projects() {
            Ok(known) => Error::unknown("project", project, known.iter().map(String::as_str)),
            Err(error) => error,
        }
    }
}
