//! What is wrong with the input, and where.

use crate::nearest::nearest_names;
use crate::source::Span;

/// These stand around a near name in a hint.
const SUGGESTION: [&str; 2] = ["did you mean `", "`?"];

/// Whether a [`Diagnostic`] makes llvm-tblgen fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    /// The output of a `dump` statement.
    Note,
}

/// An error in the input, or what a `dump` printed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    pub hint: Option<String>,
    /// Related places: the instantiations under way, innermost first, and earlier definitions.
    pub stack: Vec<(Span, String)>,
    /// The outermost place of the stack that is an instantiation: the statement that led here.
    pub cause: Option<Span>,
    pub(crate) lack: Option<Lack>,
}

/// What an error says is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lack {
    File,
    /// A class, a multiclass, a record or a global variable, which any included file could define.
    Global,
}

impl Diagnostic {
    /// Whether it says that an included file was not found.
    pub fn is_missing_include(&self) -> bool {
        self.lack == Some(Lack::File)
    }

    /// The name that the hint offers in place of an unknown one.
    pub fn near_name(&self) -> Option<&str> {
        self.hint.as_deref()?.strip_prefix(SUGGESTION[0])?.strip_suffix(SUGGESTION[1])
    }
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// An error on its way to the nearest statement, which reports it and goes on.
///
/// Boxed, so that results stay small on the paths that do not fail.
#[derive(Debug)]
pub(crate) struct Failure(pub(crate) Box<Problem>);

#[derive(Debug, Default)]
pub(crate) struct Problem {
    pub(crate) message: String,
    /// If there is no span, the error belongs to the record being built.
    pub(crate) span: Option<Span>,
    pub(crate) hint: Option<String>,
    pub(crate) related: Option<(Span, &'static str)>,
    pub(crate) lack: Option<Lack>,
}

impl Failure {
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Problem { message: message.into(), ..Problem::default() }))
    }

    /// Places the error, unless it has a place already.
    pub(crate) fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    pub(crate) fn lacking(mut self, lack: Lack) -> Self {
        self.0.lack = Some(lack);
        self
    }

    pub(crate) fn related(mut self, span: Span, label: &'static str) -> Self {
        self.0.related = Some((span, label));
        self
    }

    /// Hints at the candidate that `name` is most likely a misspelling of.
    pub(crate) fn suggest<'a>(self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Self {
        // Every name of one letter is one edit from every other, so that is no evidence.
        let is_plausible =
            |other: &&str| *other != name && (name.len() > 1 || other.eq_ignore_ascii_case(name));
        match nearest_names(name, candidates.filter(is_plausible)).first() {
            Some(other) => self.hint(SUGGESTION.join(other)),
            None => self,
        }
    }
}

/// Returns a [`Failure`] with a formatted message: `fail!(span, "...")`, or `fail!("...")`.
macro_rules! fail {
    ($message:literal $(, $argument:expr)* $(,)?) => {
        return Err($crate::diagnostic::Failure::new(format!($message $(, $argument)*)))
    };
    ($span:expr, $message:literal $(, $argument:expr)* $(,)?) => {
        return Err($crate::diagnostic::Failure::new(format!($message $(, $argument)*)).at($span))
    };
}
pub(crate) use fail;
