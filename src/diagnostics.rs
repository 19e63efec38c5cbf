//! Diagnostics on a terminal, in rustc's style.

use std::io::IsTerminal;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use tdgrok_store::{Diagnostic, Severity};

use crate::output::plain;

/// It uses colour if `out` is a terminal that wants it.
pub(crate) fn renderer(out: &impl IsTerminal) -> Renderer {
    let has_color = out.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    if has_color { Renderer::styled() } else { Renderer::plain() }
}

/// `line` is the text of the diagnostic's line.
pub(crate) fn render(renderer: &Renderer, diagnostic: &Diagnostic, line: &str) -> String {
    let Diagnostic { severity, message, place, length, hint, stack } = diagnostic;
    let offset =
        |column: u32| line.char_indices().nth(column as usize - 1).map_or(line.len(), |it| it.0);
    let marked = offset(place.column)..offset(place.column + length);
    let snippet = Snippet::source(line)
        .path(plain(&place.path))
        .line_start(place.line as usize)
        .annotation(AnnotationKind::Primary.span(marked));
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    // The renderer tames control characters in the title and the snippet, but trusts these.
    let frames =
        stack.iter().map(|(place, text)| Level::NOTE.message(plain(&format!("{place}: {text}"))));
    let hint = hint.iter().map(|hint| Level::HELP.message(plain(hint)));
    renderer.render(&[level
        .primary_title(message)
        .element(snippet)
        .elements(frames)
        .elements(hint)])
}
