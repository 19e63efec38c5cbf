//! The spellings of operands that are written as a name.

use rustc_hash::FxHashMap;

use super::{Spelling, Value};
use crate::syntax::{Cursor, Line};

/// One of a few words, such as a condition. A field that has no word selects nothing.
#[derive(Clone, Copy)]
pub(crate) struct Keywords {
    /// This names the operand in a message, as "a condition" does.
    pub(crate) what: &'static str,
    /// Where several words have one value, the first is printed.
    pub(crate) words: &'static [(&'static str, Value)],
}

/// A number from 0 up that is printed by its name if it has one, as a system register is.
pub(crate) struct NamedNumbers {
    /// This names the operand in a message.
    pub(crate) what: &'static str,
    pub(crate) most: Value,
    /// The keys are in lower case.
    pub(crate) by_name: FxHashMap<String, Value>,
    pub(crate) by_number: FxHashMap<Value, String>,
}

/// The name of a label, which has no value here.
pub(crate) struct Symbol;

impl Keywords {
    pub(crate) fn value_of(self, word: &str) -> Option<Value> {
        self.words.iter().find(|(known, _)| *known == word).map(|(_, value)| *value)
    }

    pub(crate) fn word_for(self, value: Value) -> Option<&'static str> {
        self.words.iter().find(|(_, known)| *known == value).map(|(word, _)| *word)
    }
}

impl Spelling for Keywords {
    fn decode(&self, field: u64) -> Option<Value> {
        self.word_for(field as Value).map(|_| field as Value)
    }

    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        match self.word_for(value) {
            Some(word) => line.text(word),
            None => line.decimal(value),
        };
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.attempt(|cursor| self.value_of(cursor.word()))
    }

    fn expectation(&self) -> String {
        let printed =
            self.words.iter().filter(|&&(word, value)| self.word_for(value) == Some(word));
        let words: Vec<_> = printed.map(|(word, _)| *word).collect();
        format!("{} ({})", self.what, words.join(", "))
    }
}

impl Spelling for NamedNumbers {
    fn print(&self, value: Value, _: &[Value], line: &mut Line) {
        match self.by_number.get(&value) {
            Some(name) => line.text(name),
            None => line.decimal(value),
        };
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        match cursor.integer() {
            Some(number) => (0..=self.most).contains(&number).then_some(number),
            None => cursor.attempt(|cursor| {
                let start = *cursor;
                // SPARC's names start with this sign.
                cursor.eat(b'#');
                cursor.word();
                self.by_name.get(start.until(*cursor)).copied()
            }),
        }
    }

    fn expectation(&self) -> String {
        format!("{}, or an integer in the range [0, {}]", self.what, self.most)
    }
}

impl Spelling for Symbol {
    fn print(&self, _: Value, _: &[Value], line: &mut Line) {
        line.unknown("symbol");
    }

    fn parse(&self, cursor: &mut Cursor, _: &[Value]) -> Option<Value> {
        cursor.attempt(|cursor| {
            cursor.word().starts_with(|first: char| !first.is_ascii_digit()).then_some(0)
        })
    }

    fn expectation(&self) -> String {
        "a symbol".to_owned()
    }
}
