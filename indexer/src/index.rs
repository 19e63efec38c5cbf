//! One index of a tree on the disk, from start to end.

use tdgrok_store::{Catalog, Progress, Summary, Writer};

use crate::assemble::{assemble, evaluate_and_read};
use crate::footprint::Footprint;
use crate::history::{self, HistoryOutcome};
use crate::inputs::Inputs;
use crate::restarts::Restarts;
use crate::schedule::on_own_threads;
use crate::selection::Selection;
use crate::tblgen::Generator;
use crate::{Error, IndexOptions};

/// What an index did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    pub project: String,
    /// Nothing had changed, so the published snapshot stays.
    pub unchanged: bool,
    /// The root files that were evaluated. The rest were taken from the last snapshot.
    pub evaluated_roots: Vec<String>,
    pub summary: Summary,
    pub history: Option<HistoryOutcome>,
}

/// Brings a project up to date with its tree. On any failure the last snapshot stays published.
pub fn index(
    catalog: &Catalog,
    options: &IndexOptions,
    progress: &dyn Progress,
) -> Result<Outcome, Error> {
    on_own_threads(|| update(catalog, options, progress, None, |_, _| {}))
}

/// Works like [`index`], and tells which files could change the result.
pub(crate) fn index_with_footprint(
    catalog: &Catalog,
    options: &IndexOptions,
    progress: &dyn Progress,
    restarts: &Restarts,
) -> Result<(Outcome, Footprint), Error> {
    let mut footprint = Footprint::default();
    let note =
        |selection: &Selection, inputs: &Inputs| footprint = Footprint::of(selection, inputs);
    let outcome = on_own_threads(|| update(catalog, options, progress, Some(restarts), note))?;
    footprint.has_errors = outcome.summary.errors > 0;
    Ok((outcome, footprint))
}

fn update(
    catalog: &Catalog,
    options: &IndexOptions,
    progress: &dyn Progress,
    restarts: Option<&Restarts>,
    on_inputs: impl FnOnce(&Selection, &Inputs),
) -> Result<Outcome, Error> {
    let (mut selection, mut writer) = begin(catalog, options, progress)?;
    if let Some(program) = &options.tblgen {
        if selection.tree.files.revision().is_some() {
            return Err(Error::Config(
                "llvm-tblgen needs a checkout, so `--tblgen` cannot go with a revision".into(),
            ));
        }
        let generator = Generator::new(program, &writer.scratch(), progress)?;
        // Some roots include a `.td` file that another's rule makes.
        if generator.make_tablegen(&selection.tree, &selection.roots) {
            selection.tree.files.mount_build(&writer.scratch())?;
            selection.discover_again(options)?;
        }
        generator.make_all(&selection.tree, &selection.roots)?;
        selection.tree.files.mount_build(&writer.scratch())?;
    }
    let plan = selection.plan();
    let (inputs, evaluated) = evaluate_and_read(&plan, &writer, restarts, progress)?;
    on_inputs(&selection, &inputs);
    let history = history::update(options, &selection, &inputs.files, &writer, progress)?;
    let fingerprint = writer.fingerprint(inputs.fingerprint())?;

    let project = selection.project.clone();
    let fresh = evaluated.jobs.iter().filter(|job| job.is_fresh);
    let evaluated_roots = fresh.map(|job| job.output.job.path.clone()).collect();
    if let Some(previous) = writer.previous().filter(|it| it.fingerprint() == fingerprint) {
        let summary = previous.summary().clone();
        return Ok(Outcome { project, unchanged: true, evaluated_roots, summary, history });
    }
    let summary = assemble(inputs, &evaluated, &mut writer, progress)?;
    progress.stage("Publishing", 0);
    writer.publish(fingerprint, summary.clone())?;
    Ok(Outcome { project, unchanged: false, evaluated_roots, summary, history })
}

fn begin(
    catalog: &Catalog,
    options: &IndexOptions,
    progress: &dyn Progress,
) -> Result<(Selection, Writer), Error> {
    let selection = Selection::new(options, catalog, progress)?;
    let mut has_waited = false;
    let writer = catalog.writer(&selection.project, || {
        progress.stage("Waiting for another indexer of this project", 0);
        has_waited = true;
    })?;
    if !has_waited {
        return Ok((selection, writer));
    }
    // What was read before the wait may be older than what the other indexer has published.
    let options = IndexOptions { name: Some(selection.project), ..options.clone() };
    Ok((Selection::new(&options, catalog, progress)?, writer))
}
