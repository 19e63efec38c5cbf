//! Indexes again whenever a file is saved.

mod folders;

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, Watcher};
use tdgrok_store::{Catalog, Progress};

use self::folders::Folders;
use crate::footprint::Footprint;
use crate::index::index_with_footprint;
use crate::restarts::Restarts;
use crate::tree::real_folder;
use crate::{Error, IndexOptions, Outcome};

/// One save is several events and a checkout thousands, so wait until they pause for this long.
const QUIET: Duration = Duration::from_millis(50);
/// The wait has this limit, or a running build would hold the index off for good.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

struct Watch {
    events: Receiver<notify::Result<Event>>,
    folders: Folders,
    footprint: Footprint,
}

/// What some events call for.
#[derive(Clone, Copy, Default, PartialEq)]
struct Needs {
    index: bool,
    new_watches: bool,
}

/// Indexes now and after every change, until `on_result` says to stop.
///
/// A failed index does not end the watch: the next save may mend it.
pub fn watch(
    catalog: &Catalog,
    options: &IndexOptions,
    progress: &dyn Progress,
    mut on_result: impl FnMut(Result<Outcome, Error>) -> ControlFlow<()>,
) -> Result<(), Error> {
    let mut watch = Watch::new(options)?;
    let (restarts, mut is_precaution) = (Restarts::default(), false);
    loop {
        let outcome = index_with_footprint(catalog, options, progress, &restarts).map(
            |(outcome, footprint)| {
                watch.footprint = footprint;
                outcome
            },
        );
        watch.folders.ignore(catalog.written_folders());
        let has_new_watches = !watch.folders.update(&watch.footprint)?.is_empty();
        let is_news = !is_precaution || outcome.as_ref().is_ok_and(|it| !it.unchanged);
        if is_news && on_result(outcome).is_break() {
            return Ok(());
        }
        // A file may have been saved after it was read, but before its folder was watched.
        is_precaution = has_new_watches;
        if !is_precaution && !watch.wait_for_change()? {
            return Ok(());
        }
    }
}

impl Watch {
    fn new(options: &IndexOptions) -> Result<Watch, Error> {
        let named = [&options.tree].into_iter().chain(&options.include_dirs).chain(&options.build);
        let named = named.map(|path| real_folder("folder", path)).collect::<Result<_, _>>()?;
        let (sender, events) = mpsc::channel();
        // Reading is no change, and a compiler does a lot of it.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(sender, config).map_err(Error::Watch)?;
        Ok(Watch { events, folders: Folders::new(watcher, named), footprint: Footprint::default() })
    }

    /// Gives false if no event can come any more.
    fn wait_for_change(&mut self) -> Result<bool, Error> {
        while let Ok(event) = self.events.recv() {
            let first = self.needs_of(event);
            if first == Needs::default() {
                continue;
            }
            let mut needs = self.gather(first);
            if needs.new_watches {
                let added = self.folders.update(&self.footprint)?;
                needs.index |= added.iter().any(|folder| self.has_wanted_file(folder));
            }
            if needs.index {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds what further events call for, until those that matter pause.
    fn gather(&mut self, mut needs: Needs) -> Needs {
        let start = Instant::now();
        let mut last = start;
        while start.elapsed() < LONGEST_WAIT
            && let Some(left) = QUIET.checked_sub(last.elapsed())
            && let Ok(event) = self.events.recv_timeout(left)
        {
            let more = self.needs_of(event);
            if more != Needs::default() {
                needs.index |= more.index;
                needs.new_watches |= more.new_watches;
                last = Instant::now();
            }
        }
        needs
    }

    fn needs_of(&mut self, event: notify::Result<Event>) -> Needs {
        // After an error, events may have been lost.
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.folders.forget_all();
            return Needs { index: true, new_watches: true };
        };
        let changes_names = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let mut needs = Needs::default();
        for path in &event.paths {
            let (is_source, is_named) =
                (self.folders.is_source(path), self.folders.leads_to_named(path));
            needs.index |= is_source && self.footprint.wants_file(path);
            if changes_names && (is_source || is_named) {
                let is_wanted = || is_named || path.is_dir() && self.footprint.wants_folder(path);
                needs.new_watches |= is_wanted() | self.folders.forget(path);
                needs.index |= is_named || self.footprint.holds(path);
            }
        }
        needs
    }

    fn has_wanted_file(&self, folder: &Path) -> bool {
        let mut paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        paths.any(|path| self.folders.is_source(&path) && self.footprint.wants_file(&path))
    }
}
