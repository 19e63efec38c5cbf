//! Turns the inputs and their evaluations into the draft of a snapshot.

use std::sync::Arc;

use tdgrok_store::{Graph, Progress, Summary, Writer};

use crate::inputs::Inputs;
use crate::job::VERSION;
use crate::merge::merge;
use crate::schedule::FinishedJob;
use crate::{Error, dialects, linking};

pub(crate) fn assemble(
    inputs: Inputs,
    finished: &[FinishedJob],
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
        let merged = merge(&mut graph, &recipe, writer, finished)?;
        progress.stage("Linking generated code and C++", 0);
        linking::link(&mut graph, &merged.roots, &recipe)?;
        dialects::add_references(&mut graph, &merged.roots)?;
        drop(merged.roots);
        for (what, cause) in &recipe.left_out {
            graph.leave_out(what, cause);
        }

        progress.stage("Writing the symbol graph", 0);
        let summary = writer.write_graph(graph)?;
        progress.stage("Writing the search index", 0);
        search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(Summary { dialect: recipe.dialect, unresolved: merged.unresolved, ..summary })
    })
}
