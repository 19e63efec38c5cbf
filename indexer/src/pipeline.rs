//! One index from start to end.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use tdgrok_store::{Catalog, FileKind, Graph, Progress, SourceText, Summary, Writer};
use xxhash_rust::xxh3::Xxh3;

use crate::merge::merge;
use crate::schedule::{Done, evaluate_all};
use crate::survey::Survey;
use crate::{Error, IndexOptions, generated, job, tblgen};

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
}

/// Brings a project up to date with its tree. On any failure the last snapshot stays published.
pub fn index(
    catalog: &Catalog,
    options: &IndexOptions,
    progress: &dyn Progress,
) -> Result<Outcome, Error> {
    // On the global pool, a server's searches would wait for an evaluation to end.
    let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    pool.map_err(Error::Threads)?.install(|| update(catalog, options, progress))
}

fn update(
    catalog: &Catalog,
    options: &IndexOptions,
    progress: &dyn Progress,
) -> Result<Outcome, Error> {
    let (mut survey, writer) = begin(catalog, options, progress)?;
    if let Some(program) = &options.tblgen {
        tblgen::generate(program, &survey.tree, &survey.roots, &writer.scratch(), progress)?;
        survey.tree.mount_build(&writer.scratch())?;
    }
    let done = evaluate_all(&survey, &writer, progress)?;
    let files = read_files(&survey, &done);
    let fingerprint = fingerprint(&survey, &done, &files);

    let project = survey.project.clone();
    let fresh = done.iter().filter(|done| done.is_fresh);
    let evaluated_roots = fresh.map(|done| done.receipt.job.path.clone()).collect();
    if let Some(previous) = writer.previous().filter(|it| it.fingerprint() == fingerprint) {
        let summary = previous.summary().clone();
        return Ok(Outcome { project, unchanged: true, evaluated_roots, summary });
    }
    let summary = write(&survey, &writer, &done, files, progress)?;
    progress.stage("Publishing", 0);
    writer.publish(fingerprint, summary.clone())?;
    Ok(Outcome { project, unchanged: false, evaluated_roots, summary })
}

fn begin(
    catalog: &Catalog,
    options: &IndexOptions,
    progress: &dyn Progress,
) -> Result<(Survey, Writer), Error> {
    let survey = Survey::new(options, catalog, progress)?;
    let mut has_waited = false;
    let writer = catalog.writer(&survey.project, || {
        progress.stage("Waiting for another indexer of this project", 0);
        has_waited = true;
    })?;
    if !has_waited {
        return Ok((survey, writer));
    }
    // What was read before the wait may be older than what the other indexer has published.
    let options = IndexOptions { name: Some(survey.project), ..options.clone() };
    Ok((Survey::new(&options, catalog, progress)?, writer))
}

/// Every file of the project, in order of path.
fn read_files(survey: &Survey, done: &[Done]) -> Vec<SourceText> {
    let evaluated: BTreeSet<&str> = done.iter().flat_map(|done| done.receipt.paths()).collect();
    let paths: Vec<&str> = evaluated.union(&survey.cpp_paths()).copied().collect();
    let read = |path: &str| {
        let mut source = survey.tree.source(path)?;
        if evaluated.contains(path) {
            source.kind = FileKind::TableGen;
        }
        Some(source)
    };
    paths.into_par_iter().filter_map(read).collect()
}

/// Stands for everything that the snapshot would be made from.
fn fingerprint(survey: &Survey, done: &[Done], files: &[SourceText]) -> String {
    let mut hasher = Xxh3::new();
    (&*job::PROGRAM, survey.dialect.version(), survey.tree.refusals()).hash(&mut hasher);
    survey.roots.iter().flat_map(|root| &root.rules).for_each(|it| it.output.hash(&mut hasher));
    generated::freshness_stamp(&survey.tree, files).hash(&mut hasher);
    done.iter().for_each(|done| done.blob.hash(&mut hasher));
    files.iter().for_each(|file| (&file.path, file.kind, file.hash).hash(&mut hasher));
    format!("{:032x}", hasher.digest128())
}

fn write(
    survey: &Survey,
    writer: &Writer,
    done: &[Done],
    files: Vec<SourceText>,
    progress: &dyn Progress,
) -> Result<Summary, Error> {
    let mut graph = Graph::new(files);
    let files = Arc::clone(graph.files());
    // Merging and SQLite are mostly one thread's work, which leaves room for the search index.
    std::thread::scope(|scope| {
        let search = scope.spawn(|| writer.write_search_index(&files));
        progress.stage("Merging symbols", 0);
        let merged = merge(&mut graph, survey, writer, done)?;
        progress.stage("Linking generated code and C++", 0);
        generated::link(&mut graph, &merged.roots, &survey.tree)?;
        drop(merged.roots);
        survey.tree.refusals().into_iter().for_each(|note| graph.add_note(note));

        progress.stage("Writing the symbol graph", 0);
        let summary = writer.write_graph(graph)?;
        progress.stage("Writing the search index", 0);
        search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(Summary { dialect: survey.dialect.version(), unresolved: merged.unresolved, ..summary })
    })
}
