//! A diagnostic that outlives its evaluation.

use std::sync::Arc;

use lsp_types::DiagnosticSeverity;
use tdgrok_tablegen::{Diagnostic, Severity, Span, nearest_names};

use crate::analysis::place;
use crate::source::{Place, Source};

#[derive(Clone)]
pub(crate) struct Problem {
    pub(crate) severity: DiagnosticSeverity,
    pub(crate) message: String,
    pub(crate) place: Place,
    pub(crate) related: Vec<(Place, String)>,
    /// The outermost statement that led to it.
    pub(crate) cause: Option<Place>,
    /// A misspelt name, and what it should be.
    pub(crate) fix: Option<(Place, String)>,
}

impl Problem {
    pub(crate) fn new(severity: DiagnosticSeverity, message: String, place: Place) -> Problem {
        Problem { severity, message, place, related: Vec::new(), cause: None, fix: None }
    }

    pub(crate) fn all(diagnostics: &[Diagnostic], sources: &[Arc<Source>]) -> Vec<Problem> {
        let place = |span: Span| place(sources, span);
        let problem = |diagnostic: &Diagnostic| {
            let spans =
                diagnostic.stack.iter().map(|frame| frame.0).take(1).chain([diagnostic.span]);
            let fix = |near: &str| {
                spans.map(place).find_map(|it| Some((misspelt(it, near)?, near.to_owned())))
            };
            let hint = diagnostic.hint.iter().flat_map(|hint| ["\n", hint]);
            Problem {
                severity: match diagnostic.severity {
                    Severity::Error => DiagnosticSeverity::ERROR,
                    Severity::Note => DiagnosticSeverity::INFORMATION,
                },
                message: std::iter::once(diagnostic.message.as_str()).chain(hint).collect(),
                place: place(diagnostic.span),
                related: diagnostic
                    .stack
                    .iter()
                    .map(|(span, label)| (place(*span), label.clone()))
                    .collect(),
                cause: diagnostic.cause.map(place),
                fix: diagnostic
                    .near_name()
                    .and_then(fix)
                    .filter(|(it, _)| is_named(it, diagnostic)),
            }
        };
        diagnostics.iter().map(problem).collect()
    }

    /// A copy at the statement that caused it, if that is in another file. Otherwise the file that
    /// is being edited would look fine.
    pub(crate) fn echo(&self) -> Option<Problem> {
        let cause = self.cause.clone().filter(|cause| cause.path() != self.place.path())?;
        let mut echo = Problem::new(self.severity, self.message.clone(), cause);
        echo.related = [(self.place.clone(), "it arises here".to_owned())].into();
        echo.related
            .extend(self.related.iter().take(self.related.len().saturating_sub(1)).cloned());
        Some(echo)
    }
}

/// The name at a place, without its `!` or its quotes, if `near` could be meant by it.
fn misspelt(place: Place, near: &str) -> Option<Place> {
    let name = place.text().trim_start_matches(['!', '"']);
    let start = place.range.end - name.len();
    let name = name.trim_end_matches('"');
    let is_near = name != near && !nearest_names(name, [near].into_iter()).is_empty();
    is_near.then(|| place.source.place(start..start + name.len()))
}

fn is_named(name: &Place, diagnostic: &Diagnostic) -> bool {
    diagnostic.message.split('`').any(|quoted| quoted.trim_start_matches('!') == name.text())
}
