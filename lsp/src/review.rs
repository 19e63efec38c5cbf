//! The mistakes that llvm-tblgen's backends would find in an analysis, and the C++ that it lacks.

use std::fs;
use std::path::{Path, PathBuf};

use lsp_types::DiagnosticSeverity;
use tdgrok_indexer::lacking_cpp;
use tdgrok_isa::{Gravity, Mistake, Review};
use tdgrok_tablegen::Severity;

use crate::analysis::Analysis;
use crate::problem::Problem;

/// This makes the instruction set, so it takes as long. `cpp_files` are the whole tree's.
pub(crate) fn review(analysis: &Analysis, cpp_files: &[PathBuf]) -> Vec<Problem> {
    let (records, manual) = (&analysis.records, analysis.instruction_set.make());
    // The records of a root with errors are unfinished, and would only add false ones.
    let has_errors = analysis.diagnostics.iter().any(|it| it.severity == Severity::Error);
    let Some(isa) = manual.as_ref().filter(|_| !has_errors).map(|it| it.isa()) else {
        return Vec::new();
    };
    let mut review = Review::of_instructions(isa, records, records.len());
    review.extend(Review::of_patterns(records, 0..records.len()));
    review.keep_backends(&analysis.root.backends);

    let folder = Path::new(&analysis.root.path).parent().unwrap_or(Path::new(""));
    let files = cpp_files.iter().filter(|file| file.starts_with(folder)).flat_map(fs::read);
    let texts: Vec<String> =
        files.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()).collect();
    let lacking = lacking_cpp(
        records,
        isa.name(),
        &review.cpp_names,
        &Vec::from_iter(texts.iter().map(String::as_str)),
    );
    let lacking = lacking.into_iter().map(|(name, message, hint)| {
        let place = analysis.place(records.record(name.record).span());
        Problem::new(DiagnosticSeverity::WARNING, format!("{message}\n{hint}"), place)
    });
    review.mistakes.iter().map(|mistake| problem(analysis, mistake)).chain(lacking).collect()
}

fn problem(analysis: &Analysis, mistake: &Mistake) -> Problem {
    let record = analysis.records.record(mistake.record);
    let severity = match mistake.gravity {
        Gravity::Error => DiagnosticSeverity::ERROR,
        Gravity::Warning => DiagnosticSeverity::WARNING,
        Gravity::Note => DiagnosticSeverity::INFORMATION,
    };
    let message =
        Vec::from_iter([&mistake.message].into_iter().chain(&mistake.hint).map(String::as_str))
            .join("\n");
    Problem {
        related: mistake
            .related
            .iter()
            .map(|(span, label)| (analysis.place(*span), label.clone()))
            .collect(),
        cause: record.origin_spans().skip(1).last().map(|span| analysis.place(span)),
        ..Problem::new(severity, message, analysis.place(record.span()))
    }
}
