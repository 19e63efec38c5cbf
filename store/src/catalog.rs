use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::cache::Cache;
use crate::error::{Error, Result};
use crate::project::{LOCKS, PROJECTS, ProjectFolder};
use crate::snapshot::Snapshot;
use crate::write::Writer;

/// The projects in one data folder. Any number of processes may share the folder.
pub struct Catalog {
    data: PathBuf,
    open: Mutex<HashMap<String, Arc<Snapshot>>>,
    /// One for all projects, so that memory does not grow with their number.
    cache: Arc<Cache>,
}

impl Catalog {
    /// Touches nothing on the disk: the folder is made by the first writer.
    pub fn new(data: impl Into<PathBuf>) -> Catalog {
        Catalog { data: data.into(), open: Mutex::default(), cache: Arc::default() }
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
    pub fn snapshot(&self, project: &str) -> Result<Arc<Snapshot>> {
        let folder = self.published(project)?;
        loop {
            let name = folder.current()?.ok_or_else(|| self.unknown(project))?;
            if let Some(open) = self.open.lock().get(project).filter(|open| open.name() == name) {
                return Ok(Arc::clone(open));
            }
            let opened = Snapshot::open(&folder, &name, Arc::clone(&self.cache));
            // If it was replaced before we locked it, it may be half deleted.
            if folder.current()?.as_ref() == Some(&name) {
                let snapshot = Arc::new(opened?);
                let mut open = self.open.lock();
                open.insert(project.to_owned(), Arc::clone(&snapshot));
                // Or every save under `--watch` would leave another version of its records loaded.
                self.cache
                    .retain(|blob| open.values().any(|snapshot| snapshot.roots().have_blob(blob)));
                return Ok(snapshot);
            }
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
    /// else reads. A long-running process calls this now and then.
    pub fn release_replaced(&self) {
        let is_current = |project: &str, snapshot: &Snapshot| {
            let current = self.published(project).and_then(|folder| folder.current());
            current.is_ok_and(|name| name.as_deref() == Some(snapshot.name()))
        };
        self.open.lock().retain(|project, snapshot| is_current(project, snapshot));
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
