//! The POSIX extended regexes of `!match` and `!instances`.

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Failure, Result};
use crate::engine::Engine;
use crate::model::Text;

/// The regexes that were compiled lately, by their patterns.
#[derive(Clone, Default)]
pub(crate) struct Regexes(FxHashMap<Text, Regex>);

const REGEXES_KEPT: usize = 64;
const STEPS_TO_COMPILE: usize = 2_000;

impl Engine {
    pub(super) fn regex(&mut self, pattern: Text) -> Result<Regex> {
        if let Some(regex) = self.regexes.0.get(&pattern) {
            return Ok(regex.clone());
        }
        self.spend(STEPS_TO_COMPILE)?;
        let written = &self.model.texts[pattern];
        let regex = compile(written)
            .ok_or_else(|| Failure::new(format!("`{written:.200}` is not a valid regex")))?;
        if self.regexes.0.len() >= REGEXES_KEPT {
            self.regexes.0.clear();
        }
        self.regexes.0.insert(pattern, regex.clone());
        Ok(regex)
    }
}

fn compile(pattern: &str) -> Option<Regex> {
    let mut builder = RegexBuilder::new(&from_posix(pattern)?);
    builder.dot_matches_new_line(true).size_limit(1 << 20).build().ok()
}

/// Respells a POSIX extended regex for the `regex` crate. In POSIX a backslash makes any character
/// plain, so `\d` is `d`, and inside brackets it is plain itself.
fn from_posix(pattern: &str) -> Option<String> {
    let mut result = String::new();
    let mut rest = pattern;
    while let Some(character) = take(&mut rest) {
        match character {
            '\\' => result.push_str(&regex::escape(&take(&mut rest)?.to_string())),
            '(' if rest.starts_with('?') => return None,
            '{' if !rest.starts_with(|next: char| next.is_ascii_digit()) => result.push_str(r"\{"),
            '[' => bracket_expression(&mut rest, &mut result)?,
            other => result.push(other),
        }
    }
    (!pattern.is_empty()).then_some(result)
}

fn bracket_expression(rest: &mut &str, result: &mut String) -> Option<()> {
    result.push('[');
    if rest.starts_with('^') {
        result.push(take(rest)?);
    }
    let first = result.len();
    loop {
        if rest.starts_with("[:") {
            let (class, after) = rest.split_at(rest.find(":]")? + 2);
            result.push_str(class);
            *rest = after;
            continue;
        }
        match take(rest)? {
            ']' if result.len() > first => break,
            '-' => result.push('-'),
            other => result.push_str(&regex::escape(&other.to_string())),
        }
    }
    result.push(']');
    Some(())
}

fn take(rest: &mut &str) -> Option<char> {
    let mut characters = rest.chars();
    let first = characters.next();
    *rest = characters.as_str();
    first
}
