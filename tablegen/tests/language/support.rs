use tdgrok_tablegen::{Dialect, Evaluation, Files, Options, SourceFile, Span, evaluate};

pub(crate) struct Folder<'a>(pub(crate) &'a [(&'a str, &'a str)]);

impl Files for Folder<'_> {
    fn include(&self, name: &str, _: &str) -> Result<SourceFile, String> {
        let (_, text) = self.0.iter().find(|file| file.0 == name).ok_or("no such file")?;
        Ok(SourceFile { path: name.into(), text: (*text).into() })
    }
}

/// The first file is the root.
pub(crate) fn eval_files(files: &[(&str, &str)], dialect: Dialect) -> Evaluation {
    let root = Folder(files).include(files[0].0, "").unwrap();
    evaluate(root, &Folder(files), &Options { dialect, defines: Vec::new() })
}

pub(crate) fn eval(text: &str) -> Evaluation {
    eval_files(&[("case.td", text)], Dialect::NEWEST)
}

#[track_caller]
pub(crate) fn clean(text: &str) -> Evaluation {
    let evaluation = eval(text);
    assert!(!evaluation.has_errors(), "{:?}", errors(&evaluation));
    evaluation
}

/// The Defs section.
pub(crate) fn defs(evaluation: &Evaluation) -> String {
    let mut text = Vec::new();
    evaluation.records.write_text(&mut text).unwrap();
    String::from_utf8(text).unwrap().split_once(" Defs -----------------\n").unwrap().1.into()
}

/// `line:column`
pub(crate) fn at(evaluation: &Evaluation, span: Span) -> String {
    let place = evaluation.records.place(span);
    format!("{}:{}", place.line, place.column)
}

/// `line:column: message (hint)`
pub(crate) fn errors(evaluation: &Evaluation) -> Vec<String> {
    let describe = |it: &tdgrok_tablegen::Diagnostic| {
        let hint = it.hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
        format!("{}: {}{hint}", at(evaluation, it.span), it.message)
    };
    evaluation.diagnostics.iter().map(describe).collect()
}

/// The names and texts of the cases in a file of `tests/cases`.
pub(crate) fn cases(file: &'static str) -> Vec<(&'static str, &'static str)> {
    let cases: Vec<_> = file.split("//--- ").skip(1).flat_map(|it| it.split_once('\n')).collect();
    assert!(!cases.is_empty());
    cases
}

pub(crate) const ACCEPTED: &str = include_str!("../cases/accepted.td");
pub(crate) const DIALECTS: &str = include_str!("../cases/dialects.td");
pub(crate) const REJECTED: &str = include_str!("../cases/rejected.td");
