//! What llvm-tblgen's backends would say of a target's records, and the C++ that those name.
//!
//! An error here must be one that a backend reports too. So each check keeps silent wherever it does
//! not know what LLVM would do. To add one, write it beside its kind, and add an edit to the
//! conformance part `review-mistakes`, which asks the backend.

mod assembly;
mod cpp_names;
mod encodings;
mod patterns;
mod schedule;

use std::ops::Range;

use tdgrok_tablegen::{Record, RecordId, Records, Span};

pub use self::cpp_names::{CppName, CppRole};
use crate::model::{Instruction, Isa};
use crate::target::Target;

/// A broken class can spoil every record, and nobody reads further than this.
const MOST_MISTAKES: usize = 1000;

/// Something in a record that a backend refuses, or that it turns into wrong code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mistake {
    pub record: RecordId,
    pub gravity: Gravity,
    /// A tree that does not run this backend has no such mistake. It is empty if any would object.
    pub backend: &'static str,
    pub message: String,
    pub hint: Option<String>,
    /// The statements that made the record, innermost first, and then other places.
    pub related: Vec<(Span, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gravity {
    /// A backend refuses it.
    Error,
    /// The backends are silent.
    Warning,
    /// The records ask the backends to allow it.
    Note,
}

/// The mistakes in some of a root's records, and the C++ that those need.
#[derive(Default)]
#[non_exhaustive]
pub struct Review {
    pub mistakes: Vec<Mistake>,
    pub cpp_names: Vec<CppName>,
}

/// The records under review.
struct Subject<'a> {
    records: &'a Records,
    range: Range<usize>,
}

#[derive(Default)]
struct Mistakes(Vec<Mistake>);

impl Review {
    /// Checks the patterns among these records. That needs no instruction set.
    pub fn of_patterns(records: &Records, range: Range<usize>) -> Review {
        let (subject, mut mistakes) = (Subject { records, range }, Mistakes::default());
        let selected = patterns::check(&subject, &mut mistakes);
        Review { mistakes: mistakes.0, cpp_names: cpp_names::of_predicates(records, &selected) }
    }

    pub(crate) fn of_instructions_for(
        target: &dyn Target,
        isa: &Isa,
        records: &Records,
        count: usize,
    ) -> Review {
        let (subject, mut mistakes) = (Subject { records, range: 0..count }, Mistakes::default());
        let with_record =
            |instruction| Some((instruction, records.get(Instruction::name(instruction))?));
        let instructions: Vec<(Instruction, Record)> =
            isa.instructions().filter_map(with_record).collect();
        encodings::check(target, &subject, &instructions, &mut mistakes);
        assembly::check(&subject, &instructions, &mut mistakes);
        schedule::check(isa, &instructions, records, &mut mistakes);
        for doubt in isa.doubts.iter() {
            let record = records.get(isa.instruction(doubt.instruction).name());
            if let Some(record) = record.filter(|_| doubt.is_reported) {
                let mistake =
                    mistakes.add(record, "", format!("in {}, {}", title(record), doubt.text));
                mistake.into_iter().for_each(|mistake| mistake.gravity = Gravity::Warning);
            }
        }
        Review {
            mistakes: mistakes.0,
            cpp_names: cpp_names::of_instructions(isa, &subject, &instructions),
        }
    }

    /// Drops the mistakes that none of these backends would find. If none is known, all stay.
    pub fn keep_backends(&mut self, backends: &[String]) {
        let is_run = |backend: &str| backends.iter().any(|it| it.ends_with(backend));
        self.mistakes.retain(|mistake| backends.is_empty() || is_run(mistake.backend));
    }

    /// Adds another's findings.
    pub fn extend(&mut self, other: Review) {
        self.mistakes.extend(other.mistakes);
        self.cpp_names.extend(other.cpp_names);
    }
}

impl<'a> Subject<'a> {
    fn derived_from(&self, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let range = self.range.clone();
        self.records.derived_from(class).filter(move |record| range.contains(&record.id().index()))
    }
}

impl Mistakes {
    /// Adds an error, and gives it back to be amended.
    fn add(
        &mut self,
        record: Record,
        backend: &'static str,
        message: String,
    ) -> Option<&mut Mistake> {
        let message = match self.0.len() {
            MOST_MISTAKES => format!("no more than {MOST_MISTAKES} mistakes are kept"),
            count if count > MOST_MISTAKES => return None,
            _ => message,
        };
        let related =
            record.origin_spans().skip(1).map(|span| (span, "made here".to_owned())).collect();
        self.0.push(Mistake {
            record: record.id(),
            gravity: Gravity::Error,
            backend,
            message,
            hint: None,
            related,
        });
        self.0.last_mut()
    }

    /// Adds an error about a `$name`, with a hint that lists the `known` ones.
    fn add_unknown<'a>(
        &mut self,
        record: Record,
        backend: &'static str,
        message: String,
        known: impl Iterator<Item = &'a str>,
    ) {
        let known: Vec<String> =
            known.filter(|it| !it.is_empty()).map(|it| format!("`${it}`")).collect();
        if let Some(mistake) = self.add(record, backend, message).filter(|_| !known.is_empty()) {
            mistake.hint = Some(format!("there are {}", known.join(", ")));
        }
    }
}

/// What a message calls a record.
fn title(record: Record) -> String {
    match record.is_anonymous() || record.name().starts_with("anonymous_") {
        true if record.field("PatternToMatch").is_some() => "this pattern".to_owned(),
        true if record.field("ResultInst").is_some() => "this alias".to_owned(),
        _ => format!("`{}`", record.name()),
    }
}
