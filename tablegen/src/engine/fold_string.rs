//! The operators on strings. Positions and lengths count bytes.

use regex::{Regex, RegexBuilder};

use super::Engine;
use super::fold::{Fold, known};
use crate::diagnostic::{Failure, Result, fail};
use crate::dialect::Switch;
use crate::limits;
use crate::model::{Style, Term, Text, Type};

/// What compiling a regex counts as.
const REGEX_STEPS: usize = 2_000;

impl Engine {
    /// A string, in code brackets if `is_code` and the dialect keeps them.
    fn quoted(&self, text: Text, is_code: bool) -> Option<Term> {
        let is_code = is_code && self.model.has(Switch::CodeIsString);
        Some(if is_code { Term::code(text) } else { Term::string(text) })
    }

    pub(super) fn concat(&mut self, left: Term, right: Term) -> Fold {
        known!((Some(first), Some(second)) = (left.as_text(), right.as_text()));
        let texts = &mut self.model.texts;
        let text = match (texts.length(first), texts.length(second)) {
            (0, _) => second,
            (_, 0) => first,
            (length, more) => {
                limits::STRING.check(length + more)?;
                self.model.work += (length + more) / 32;
                texts.concat(first, second)
            }
        };
        Ok(self.quoted(text, left.is_code() || right.is_code()))
    }

    pub(super) fn interleave(&mut self, list: Term, separator: Term) -> Fold {
        let model = &self.model;
        known!((Some(items), Some(separator)) = (model.terms.list(list), separator.as_text()));
        let holds_strings = model.types.element(model.type_of(list)) == Some(Type::STRING);
        let mut joined = String::new();
        for (index, &item) in items.iter().enumerate() {
            if index > 0 {
                joined.push_str(&model.texts[separator]);
            }
            match (item.as_text(), model.number(item)) {
                (Some(text), _) if holds_strings => joined.push_str(&model.texts[text]),
                (_, Some(number)) if !holds_strings => joined.push_str(&number.to_string()),
                _ => return Ok(None),
            }
            limits::STRING.check(joined.len())?;
        }
        // The first item's brackets do not count.
        let is_code = items.iter().skip(1).any(|item| item.is_code());
        let text = self.model.string(&joined)?.as_name();
        Ok(self.quoted(text, is_code))
    }

    pub(super) fn recase(&mut self, value: Term, recase: fn(&str) -> String) -> Fold {
        known!(Some(text) = value.as_text());
        self.model.string(&recase(&self.model.texts[text])).map(Some)
    }

    pub(super) fn repr(&mut self, value: Term) -> Fold {
        known!(true = value.is_concrete());
        let mut text = String::new();
        match value.as_record() {
            Some(record) => self.model.spell_record(&mut text, record),
            None => self.model.spell_into(&mut text, value, Style::Exact),
        }
        self.model.string(&text).map(Some)
    }

    pub(super) fn subst(&mut self, target: Term, replacement: Term, value: Term) -> Fold {
        let operands = [target, replacement, value];
        let is_variable =
            |&term: &Term| self.model.terms.form(term) == Some(crate::model::Form::Variable);
        if operands.iter().all(|term| term.as_record().is_some())
            || operands.iter().all(is_variable)
        {
            return Ok(Some(if value == target { replacement } else { value }));
        }
        known!([Some(target), Some(replacement), Some(value)] = operands.map(Term::as_text));
        let [target, replacement, value] =
            [target, replacement, value].map(|text| &self.model.texts[text]);
        if target.is_empty() {
            fail!("`!subst` cannot replace the empty string");
        }
        limits::STRING.check(value.matches(target).count().saturating_mul(replacement.len()))?;
        self.model.work += value.len() / 32;
        self.model.string(&value.replace(target, replacement)).map(Some)
    }

    pub(super) fn substr(&mut self, value: Term, start: Term, length: Term) -> Fold {
        let terms = &self.model.terms;
        known!(
            (Some(text), Some(start), Some(length)) =
                (value.as_text(), terms.int(start), terms.int(length))
        );
        let rest = self.bytes_from(text, start, "!substr")?;
        let Ok(length) = usize::try_from(length) else { fail!("`!substr` has a negative length") };
        let piece = String::from_utf8_lossy(&rest[..length.min(rest.len())]).into_owned();
        let text = self.model.string(&piece)?.as_name();
        Ok(self.quoted(text, value.is_code()))
    }

    pub(super) fn find(&mut self, value: Term, target: Term, start: Term) -> Fold {
        known!(
            (Some(text), Some(target), Some(start)) =
                (value.as_text(), target.as_text(), self.model.terms.int(start))
        );
        let rest = self.bytes_from(text, start, "!find")?;
        let found = memchr::memmem::find(rest, self.model.texts[target].as_bytes());
        self.model.work += rest.len() / 256;
        self.model.int(found.map_or(-1, |offset| start + offset as i64)).map(Some)
    }

    fn bytes_from(&self, text: Text, start: i64, operator: &str) -> Result<&[u8]> {
        let bytes = self.model.texts[text].as_bytes();
        match usize::try_from(start).ok().and_then(|start| bytes.get(start..)) {
            Some(rest) => Ok(rest),
            None => {
                fail!("`{operator}` starts at {start}, outside a string of {} bytes", bytes.len())
            }
        }
    }

    pub(super) fn matches(&mut self, value: Term, pattern: Term) -> Fold {
        known!((Some(text), Some(pattern)) = (value.as_text(), pattern.as_text()));
        let regex = self.regex(pattern)?;
        self.model.work += self.model.texts.length(text) / 8;
        Ok(Some(Term::bit(regex.is_match(&self.model.texts[text]))))
    }

    pub(super) fn regex(&mut self, pattern: Text) -> Result<Regex> {
        if let Some(regex) = self.regexes.get(&pattern) {
            return Ok(regex.clone());
        }
        self.spend(REGEX_STEPS)?;
        let written = &self.model.texts[pattern];
        let invalid = || Failure::new(format!("`{written:.200}` is not a valid regex"));
        let translated = from_posix(written).ok_or_else(invalid)?;
        let regex =
            RegexBuilder::new(&translated).dot_matches_new_line(true).size_limit(1 << 20).build();
        let regex = regex.map_err(|_| invalid())?;
        if self.regexes.len() >= REGEXES_KEPT {
            self.regexes.clear();
        }
        Ok(self.regexes.entry(pattern).or_insert(regex).clone())
    }
}

const REGEXES_KEPT: usize = 64;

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
