//! The diagnostics that the editor shows, and bringing those up to date.

use std::collections::BTreeMap;

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{Diagnostic, DiagnosticRelatedInformation, PublishDiagnosticsParams, Url};
use rustc_hash::FxHashSet;

use crate::client::Client;
use crate::documents::Documents;
use crate::problem::Problem;

/// This has what was last sent for each path.
#[derive(Default)]
pub(crate) struct Board(BTreeMap<String, PublishDiagnosticsParams>);

impl Board {
    /// Of the files that are `ready`, sends each whose problems or version have changed. Several
    /// roots that have the same problem show it once.
    pub(crate) fn publish(
        &mut self,
        problems: &[Problem],
        ready: impl Fn(&str) -> bool,
        documents: &Documents,
        client: &Client,
    ) {
        let open = documents.sources().map(|source| &source.path);
        let mut files: BTreeMap<String, Vec<Diagnostic>> =
            self.0.keys().chain(open).map(|path| (path.clone(), Vec::new())).collect();
        let echoes: Vec<Problem> = problems.iter().filter_map(Problem::echo).collect();
        let mut seen = FxHashSet::default();
        for problem in problems.iter().chain(&echoes).filter(|it| ready(it.place.path())) {
            if seen.insert((problem.place.path(), problem.place.range.clone(), &problem.message)) {
                let list = files.entry(problem.place.path().to_owned()).or_default();
                list.push(diagnostic(problem, documents));
            }
        }
        for (path, diagnostics) in files.into_iter().filter(|(path, _)| ready(path)) {
            let (last, document) = (self.0.remove(&path), documents.with_path(&path));
            let uri: Option<Url> = documents.uri_of(&path);
            // A closed document's URI may have gone through a link, or have named no file.
            if let Some(last) = last.as_ref().filter(|last| Some(&last.uri) != uri.as_ref()) {
                let cleared = PublishDiagnosticsParams::new(last.uri.clone(), Vec::new(), None);
                client.notify::<PublishDiagnostics>(cleared);
            }
            let Some(uri) = uri else { continue };
            let now =
                PublishDiagnosticsParams::new(uri, diagnostics, document.map(|it| it.version));
            if last.as_ref() != Some(&now) {
                client.notify::<PublishDiagnostics>(now.clone());
            }
            if document.is_some() || !now.diagnostics.is_empty() {
                self.0.insert(path, now);
            }
        }
    }

    /// A document that is opened again must hear its diagnostics again, whatever its version.
    pub(crate) fn forget_version(&mut self, path: &str) {
        self.0.get_mut(path).into_iter().for_each(|last| last.version = None);
    }
}

pub(crate) fn diagnostic(problem: &Problem, documents: &Documents) -> Diagnostic {
    let related = problem.related.iter().filter_map(|(place, label)| {
        Some(DiagnosticRelatedInformation {
            location: documents.location(place)?,
            message: label.clone(),
        })
    });
    let place = documents.moved(&problem.place);
    Diagnostic {
        range: place.source.positions(&place.range),
        severity: Some(problem.severity),
        source: Some("tdgrok".to_owned()),
        message: problem.message.clone(),
        related_information: Some(related.collect()).filter(|it: &Vec<_>| !it.is_empty()),
        ..Diagnostic::default()
    }
}
