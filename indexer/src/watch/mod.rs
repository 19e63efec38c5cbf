//! Indexes again whenever a file is saved.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::{Config, Event, RecommendedWatcher, RecursiveMode, Watcher};
use tdgrok_store::{Catalog, Progress};

use crate::tree::real_folder;
use crate::{Error, IndexOptions, Outcome, index};

/// One save is several events and a checkout thousands, so wait until they pause for this long.
const QUIET: Duration = Duration::from_millis(50);
/// The wait has this limit, or a running build would hold the index off for good.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Indexes now and after every change, until `on_result` says to stop.
///
/// A failed index does not end the watch: the next save may mend it.
pub fn watch(
    catalog: &Catalog,
    options: &IndexOptions,
    progress: &dyn Progress,
    mut on_result: impl FnMut(Result<Outcome, Error>) -> ControlFlow<()>,
) -> Result<(), Error> {
    let named = [&options.tree].into_iter().chain(&options.include_dirs).chain(&options.build);
    let folders = named.map(|path| real_folder("folder", path)).collect::<Result<Vec<_>, _>>()?;
    let (sender, changes) = mpsc::channel();
    let (watched, data) = (folders.clone(), Catalog::new(catalog.folder()));
    let on_event = move |event: notify::Result<Event>| {
        // After an error, events may have been lost.
        if event.ok().is_none_or(|event| is_change(&event, &watched, &data)) {
            _ = sender.send(());
        }
    };
    let config = Config::default().with_follow_symlinks(false);
    let mut watcher = RecommendedWatcher::new(on_event, config).map_err(Error::Watch)?;
    for folder in &folders {
        watcher.watch(folder, RecursiveMode::Recursive).map_err(Error::Watch)?;
    }
    // The watch starts first, so a save during an index leads to another.
    while on_result(index(catalog, options, progress)).is_continue() && changes.recv().is_ok() {
        wait_for_quiet(&changes);
    }
    Ok(())
}

/// Our own reading and writing are no change, nor are hidden files such as an editor's.
fn is_change(event: &Event, folders: &[PathBuf], data: &Catalog) -> bool {
    if event.kind.is_access() {
        return false;
    }
    let written = data.written_folders();
    let is_visible =
        |below: &Path| !below.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
    let is_source = |path: &PathBuf| {
        !written.iter().any(|folder| path.starts_with(folder))
            && folders.iter().any(|folder| path.strip_prefix(folder).is_ok_and(is_visible))
    };
    event.need_rescan() || event.paths.iter().any(is_source)
}

fn wait_for_quiet(changes: &Receiver<()>) {
    let start = Instant::now();
    while start.elapsed() < LONGEST_WAIT && changes.recv_timeout(QUIET).is_ok() {}
}
