//! Progress on standard error.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use tdgrok_store::Progress;

use crate::output::{plain, say};

/// Shows a bar on a terminal, and a line for each stage in a log. Until a stage starts it is silent.
pub(crate) struct TerminalProgress(Option<ProgressBar>);

impl TerminalProgress {
    pub(crate) fn new() -> TerminalProgress {
        TerminalProgress(io::stderr().is_terminal().then(ProgressBar::new_spinner))
    }
}

impl Progress for TerminalProgress {
    fn stage(&self, name: &str, steps: usize) {
        let name = plain(name);
        let Some(bar) = &self.0 else { return say!("{name}") };
        let template = match steps {
            0 => "{spinner} {prefix}",
            _ => "{spinner} {prefix} [{bar:20}] {pos}/{len} {wide_msg}",
        };
        let style = ProgressStyle::with_template(template).expect("both templates are valid");
        bar.set_style(style.progress_chars("=> "));
        bar.set_prefix(name);
        bar.set_message("");
        bar.set_length(steps as u64);
        bar.set_position(0);
        bar.enable_steady_tick(Duration::from_millis(100));
    }

    fn note(&self, text: &str) {
        let print = || say!("note: {}", plain(text));
        self.0.as_ref().map_or_else(print, |bar| bar.suspend(print));
    }

    fn step(&self, item: &str) {
        if let Some(bar) = &self.0 {
            bar.set_message(plain(item));
            bar.inc(1);
        }
    }
}

impl Drop for TerminalProgress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
