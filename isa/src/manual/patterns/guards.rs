//! Whether a pattern's predicates hold on a CPU.
//!
//! A predicate is a line of C++. Its calls that read a feature are understood, and so are `!`, `&&`,
//! `||` and brackets. If what is left decides the answer, the assembler's condition stands in for it.

use rustc_hash::FxHashMap;
use serde::Serialize;
use tdgrok_tablegen::{Record, Value};
use utoipa::ToSchema;

use crate::compiler_tests::{CompilerTests, PlainTests};
use crate::manual::availability::spell;
use crate::manual::filter::distinct;
use crate::manual::{Manual, Processor};
use crate::model::{Condition, Isa};

/// More brackets within brackets than this are left to C++.
const MOST_DEPTH: usize = 16;

/// A predicate that does not hold.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Unmet {
    pub predicate: String,
    /// What it asks for, such as `zbc or zbkc`. It is empty if no CPU can meet it.
    pub condition: String,
}

#[derive(Default)]
pub(super) struct Verdict {
    pub(super) predicates: Vec<String>,
    pub(super) available: Option<bool>,
    pub(super) unmet: Vec<Unmet>,
    pub(super) mattr: Option<String>,
    pub(super) undecided: Vec<String>,
}

/// Thousands of patterns share a list of predicates.
pub(super) struct Guards<'a> {
    isa: &'a Isa,
    tests: &'a dyn CompilerTests,
    processor: Option<&'a Processor>,
    verdicts: FxHashMap<Option<Value<'a>>, Verdict>,
}

/// A predicate holds if `sufficient` does, and only if `necessary` does.
struct Bounds {
    necessary: Condition,
    sufficient: Condition,
    is_exact: bool,
}

impl Manual {
    pub(super) fn guards<'a>(&'a self, processor: Option<&'a Processor>) -> Guards<'a> {
        let tests = self.style.compiler_tests().unwrap_or(&PlainTests);
        Guards { isa: &self.isa, tests, processor, verdicts: FxHashMap::default() }
    }
}

impl<'a> Guards<'a> {
    pub(super) fn verdict(&mut self, pattern: Record<'a>) -> &Verdict {
        let key = pattern.value("Predicates");
        if !self.verdicts.contains_key(&key) {
            self.verdicts.insert(key, self.judge(pattern));
        }
        &self.verdicts[&key]
    }

    fn judge(&self, pattern: Record) -> Verdict {
        let (mut verdict, mut needs) = (Verdict::default(), Vec::new());
        let listed = distinct(pattern.list("Predicates").filter_map(Value::as_record));
        for predicate in
            listed.into_iter().filter(|it| !matches!(it.string("CondString"), Some("" | "true")))
        {
            let (name, bounds) = (predicate.readable(), self.bounds(predicate));
            match self.processor {
                Some(it) if !it.meets(&bounds.necessary) => {
                    let condition = spell(self.isa, &bounds.necessary, false);
                    verdict.unmet.push(Unmet { predicate: name.clone(), condition });
                }
                Some(it) if it.meets(&bounds.sufficient) => {}
                None if bounds.is_exact => {}
                _ => verdict.undecided.push(name.clone()),
            }
            verdict.predicates.push(name);
            needs.push(bounds.necessary);
        }
        let Some(processor) = self.processor else { return verdict };
        if !verdict.unmet.is_empty() {
            let changes = self.isa.changes_to_meet(needs.iter(), &processor.features);
            (verdict.available, verdict.mattr) = (Some(false), changes.map(|it| it.join(",")));
        } else if verdict.undecided.is_empty() {
            verdict.available = Some(true);
        }
        verdict
    }

    fn bounds(&self, predicate: Record) -> Bounds {
        let code =
            predicate.string("CondString").map(|it| it.split_whitespace().collect::<String>());
        let read = code.map(|it| self.read(&it, MOST_DEPTH));
        let name = predicate.readable();
        let stated = || self.isa.predicates.iter().find(|it| it.name == name);
        match read.as_ref().filter(|it| it.is_exact).map_or_else(stated, |_| None) {
            Some(stated) => Bounds::exact(stated.condition.clone()),
            None => read.unwrap_or_else(Bounds::unknown),
        }
    }

    /// `code` has no blanks.
    fn read(&self, code: &str, depth: usize) -> Bounds {
        let Some(depth) = depth.checked_sub(1) else { return Bounds::unknown() };
        for (operator, is_any) in [("||", true), ("&&", false)] {
            let parts = outside_brackets(code, operator);
            if parts.len() > 1 {
                return Bounds::joined(
                    parts.into_iter().map(|it| self.read(it, depth)).collect(),
                    is_any,
                );
            }
        }
        let is_comparison =
            ["==", "!=", "<", "?", ">="].iter().any(|it| outside_brackets(code, it).len() > 1);
        let inner = code.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        match (code.strip_prefix('!'), inner) {
            _ if is_comparison => Bounds::unknown(),
            (Some(rest), _) => self.read(rest, depth).negated(),
            (_, Some(inner)) => self.read(inner, depth),
            _ if matches!(code, "true" | "false") => Bounds::exact(constant(code == "true")),
            _ => self.call(code).map_or_else(Bounds::unknown, Bounds::exact),
        }
    }

    fn call(&self, code: &str) -> Option<Condition> {
        let (object, method) =
            code.strip_suffix("()")?.split_once("->").or_else(|| code.split_once('.'))?;
        let is_subtarget =
            object.ends_with("Subtarget") && object.chars().all(char::is_alphanumeric);
        self.tests.method(method.trim_end_matches("()"), self.isa).filter(|_| is_subtarget)
    }
}

impl Bounds {
    fn exact(condition: Condition) -> Bounds {
        Bounds { necessary: condition.clone(), sufficient: condition, is_exact: true }
    }

    fn unknown() -> Bounds {
        Bounds { necessary: constant(true), sufficient: constant(false), is_exact: false }
    }

    fn negated(self) -> Bounds {
        let not = |it: Condition| match as_constant(&it) {
            Some(holds) => constant(!holds),
            None => Condition::Not(Box::new(it)),
        };
        Bounds { necessary: not(self.sufficient), sufficient: not(self.necessary), ..self }
    }

    fn joined(parts: Vec<Bounds>, is_any: bool) -> Bounds {
        let join = |mut parts: Vec<Condition>| {
            parts.retain(|it| as_constant(it) != Some(!is_any));
            match parts.iter().any(|it| as_constant(it).is_some()) {
                true => constant(is_any),
                false if is_any => Condition::Any(parts),
                false => Condition::All(parts),
            }
        };
        let is_exact = parts.iter().all(|it| it.is_exact);
        let (necessary, sufficient) =
            parts.into_iter().map(|it| (it.necessary, it.sufficient)).unzip();
        Bounds { necessary: join(necessary), sufficient: join(sufficient), is_exact }
    }
}

fn constant(holds: bool) -> Condition {
    if holds { Condition::All(Vec::new()) } else { Condition::Any(Vec::new()) }
}

fn as_constant(condition: &Condition) -> Option<bool> {
    match condition {
        Condition::All(parts) if parts.is_empty() => Some(true),
        Condition::Any(parts) if parts.is_empty() => Some(false),
        _ => None,
    }
}

/// Splits code at an operator, wherever that is in no brackets.
fn outside_brackets<'c>(code: &'c str, operator: &str) -> Vec<&'c str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in code.char_indices() {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        if depth == 0 && at >= start && code[at..].starts_with(operator) {
            parts.push(&code[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&code[start..]);
    parts
}
