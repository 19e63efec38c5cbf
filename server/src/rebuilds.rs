//! Rebuilds the projects that another version of tdgrok indexed, while the server goes on.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use tdgrok_store::{Catalog, Progress};

use crate::error::Error;

/// A rebuild is costly, and what made it fail, such as a full disk, is seldom mended sooner.
const RETRY_AFTER: Duration = Duration::from_secs(60);

/// The latest attempt on each project.
#[derive(Default)]
pub(crate) struct Rebuilds(Mutex<HashMap<String, Attempt>>);

enum Attempt {
    Running(Arc<Status>, JoinHandle<Result<(), Error>>),
    Failed(Error, Instant),
}

/// Logs each stage, and keeps the latest for whoever asks for the project.
struct Status {
    project: String,
    stage: Mutex<Stage>,
}

struct Stage {
    name: String,
    done: usize,
    steps: usize,
}

impl Rebuilds {
    /// Sees that an outdated project is being rebuilt, and says why it cannot be served yet.
    pub(crate) fn pursue(&self, catalog: &Arc<Catalog>, project: &str) -> Error {
        let mut attempts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let attempt = match attempts.remove(project) {
            Some(Attempt::Running(_, thread)) if thread.is_finished() => match thread.join() {
                // The project has been replaced by another outdated snapshot since.
                Ok(Ok(())) => start(catalog, project),
                Ok(Err(error)) => Attempt::Failed(error, Instant::now()),
                Err(_) => Attempt::Failed(failure(project, &"it panicked"), Instant::now()),
            },
            Some(Attempt::Failed(_, time)) if time.elapsed() > RETRY_AFTER => {
                start(catalog, project)
            }
            Some(attempt) => attempt,
            None => start(catalog, project),
        };
        let reason = match &attempt {
            Attempt::Running(status, _) => status.describe(),
            Attempt::Failed(error, _) => error.clone(),
        };
        attempts.insert(project.to_owned(), attempt);
        reason
    }
}

fn start(catalog: &Arc<Catalog>, project: &str) -> Attempt {
    let stage = Stage { name: "Waiting for its turn".to_owned(), done: 0, steps: 0 };
    let status = Arc::new(Status { project: project.to_owned(), stage: Mutex::new(stage) });
    let (catalog, progress) = (Arc::clone(catalog), Arc::clone(&status));
    let thread = std::thread::spawn(move || {
        let rebuilt = catalog.snapshot_with_progress(&progress.project, &*progress);
        rebuilt.map(drop).map_err(|cause| failure(&progress.project, &cause))
    });
    Attempt::Running(status, thread)
}

fn failure(project: &str, cause: &dyn std::fmt::Display) -> Error {
    let detail = format!("project `{project}` could not be rebuilt for this version: {cause}");
    tracing::error!("{detail}");
    Error::new(StatusCode::SERVICE_UNAVAILABLE, detail)
}

impl Status {
    fn describe(&self) -> Error {
        let Stage { name, done, steps } =
            &*self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        let count = if *steps == 0 { String::new() } else { format!(", {done} of {steps}") };
        Error::not_ready(format!(
            "project `{}` is being rebuilt for this version of tdgrok ({name}{count})",
            self.project
        ))
    }
}

impl Progress for Status {
    fn stage(&self, name: &str, steps: usize) {
        tracing::info!("rebuilding `{}`: {name}", self.project);
        let stage = Stage { name: name.to_owned(), done: 0, steps };
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = stage;
    }

    fn step(&self, _item: &str) {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner).done += 1;
    }

    fn note(&self, text: &str) {
        tracing::info!("{text}");
    }
}
