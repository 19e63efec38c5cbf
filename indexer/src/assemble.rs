//! Turns a plan into the draft of a snapshot.

use std::sync::Arc;

use rayon::prelude::*;
use tdgrok_store::{Graph, Progress, Summary, Writer};

use crate::analysis::Analyses;
use crate::inputs::{Inputs, read_other_files};
use crate::job::{VERSION, Workshop};
use crate::merge::{AnalysedJob, merge};
use crate::plan::Plan;
use crate::restarts::Restarts;
use crate::schedule::{FinishedJob, evaluate_all};
use crate::threads::joined;
use crate::{Error, dialects, linking};

pub(crate) struct Evaluated {
    pub(crate) jobs: Vec<FinishedJob>,
    analyses: Analyses,
}

pub(crate) fn evaluate_and_read(
    plan: &Plan,
    writer: &Writer,
    restarts: Option<&Restarts>,
    progress: &dyn Progress,
) -> Result<(Inputs, Evaluated), Error> {
    let analyses = Analyses::default();
    let workshop = Workshop { tree: plan.tree, writer, analyses: &analyses, restarts };
    let (jobs, others) =
        rayon::join(|| evaluate_all(plan, workshop, progress), || read_other_files(plan, writer));
    let jobs = jobs?;
    Ok((Inputs::gather(plan, &jobs, others), Evaluated { jobs, analyses }))
}

pub(crate) fn assemble(
    inputs: Inputs,
    Evaluated { jobs, analyses }: &Evaluated,
    writer: &mut Writer,
    progress: &dyn Progress,
) -> Result<Summary, Error> {
    writer.write_recipe(VERSION, &inputs.recipe_json())?;
    let (Inputs { recipe, files }, writer) = (inputs, &*writer);
    let mut graph = Graph::new(files);
    let files = Arc::clone(graph.files());
    // Merging and SQLite are mostly one thread's work, which leaves room for the search index.
    std::thread::scope(|scope| {
        let search = scope.spawn(|| writer.write_search_index(&files));
        progress.stage("Merging symbols", 0);
        let jobs = jobs.par_iter().map(|job| AnalysedJob::of(job, analyses, writer));
        let jobs: Vec<AnalysedJob> = jobs.collect::<Result<_, _>>()?;
        let merged = merge(&mut graph, &recipe, writer, &jobs);
        progress.stage("Linking generated code and C++", 0);
        linking::link(&mut graph, &merged.roots, &recipe, writer)?;
        dialects::add_references(&mut graph, &merged.roots)?;
        drop(merged.roots);
        for (what, cause) in &recipe.left_out {
            graph.leave_out(what, cause);
        }

        progress.stage("Writing the symbol graph", 0);
        let summary = writer.write_graph(graph)?;
        progress.stage("Writing the search index", 0);
        joined(search)?;
        Ok(Summary { dialect: recipe.dialect, unresolved: merged.unresolved, ..summary })
    })
}
