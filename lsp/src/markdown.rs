//! The text of a hover. Whatever comes from a user's files stands in code, so it stays text.

use std::fmt::Display;

/// A value is cut after this many bytes.
const LONGEST_VALUE: usize = 160;

#[derive(Default)]
pub(crate) struct Markdown {
    blocks: Vec<String>,
}

impl Markdown {
    /// The caller must pass any name through [`code`].
    pub(crate) fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(text.into());
    }

    pub(crate) fn tablegen(&mut self, text: &str) {
        self.fenced("tablegen", text);
    }

    pub(crate) fn lines(&mut self, lines: impl IntoIterator<Item = String>) {
        self.fenced("text", &Vec::from_iter(lines).join("\n"));
    }

    pub(crate) fn finish(self) -> String {
        self.blocks.join("\n\n")
    }

    fn fenced(&mut self, language: &str, text: &str) {
        if !text.is_empty() {
            let fence = "`".repeat(longest_backticks(text).max(2) + 1);
            self.blocks.push(format!("{fence}{language}\n{}\n{fence}", text.replace('\r', "")));
        }
    }
}

pub(crate) fn code(text: &str) -> String {
    let text = one_line(text);
    match longest_backticks(&text) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<&str>>().join(" ")
}

/// A value on one short line.
pub(crate) fn excerpt(value: &str) -> String {
    let value = value.replace('\t', "\\t").replace('\n', "\\n");
    match value.len() > LONGEST_VALUE {
        true => format!("{} ...", &value[..value.floor_char_boundary(LONGEST_VALUE)]),
        false => value,
    }
}

pub(crate) fn count(number: usize, noun: impl Display) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// At most `most` of `total` lines, and then one that says how many are left out.
pub(crate) fn some(lines: impl Iterator<Item = String>, total: usize, most: usize) -> Vec<String> {
    let rest = (total > most).then(|| format!("... and {} more", total - most));
    lines.take(most).chain(rest).collect()
}

fn longest_backticks(text: &str) -> usize {
    text.split(|it| it != '`').map(str::len).max().unwrap_or(0)
}
