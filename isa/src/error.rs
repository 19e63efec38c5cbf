//! Why a request was refused.

use std::cmp::Reverse;

use serde::Serialize;
use tdgrok_tablegen::nearest_names;
use utoipa::ToSchema;

/// How many names or near misses a message offers.
pub(crate) const SUGGESTION_LIMIT: usize = 5;

/// Why a request was refused, and what might have been meant.
#[derive(Clone, Debug, Serialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
#[schema(as = CodecError)]
pub struct Error {
    #[serde(skip)]
    pub(crate) kind: ErrorKind,
    pub detail: String,
    pub near_misses: Vec<NearMiss>,
    /// The known names that are most like an unknown one.
    pub nearest: Vec<String>,
}

/// The class of an [`Error`], for a caller that treats the classes differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not text or bytes at all.
    Malformed,
    /// The request names a CPU, feature, record or field that does not exist.
    Unknown,
    /// The input has more instructions or failures than one request may have.
    TooLarge,
    /// The input is well formed, but is no instruction of this CPU.
    Refused,
}

/// An instruction that the input almost is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct NearMiss {
    pub record: Option<String>,
    /// The instruction's mnemonic.
    pub text: Option<String>,
    pub reason: String,
    /// The predicates that do not hold.
    pub needs: Vec<String>,
    /// Changes of features that would make them hold, such as `+zba`.
    pub features: Vec<String>,
    /// The CPUs that have it.
    pub cpus: Vec<String>,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, detail: impl Into<String>) -> Error {
        Error { kind, detail: detail.into(), near_misses: Vec::new(), nearest: Vec::new() }
    }

    /// Reports `name` as unknown, and offers the nearest of the `known` names.
    ///
    /// If none is near, it offers those that contain `name`, or else those that start like it.
    pub(crate) fn unknown<'a>(
        mut detail: String,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Error {
        let mut known: Vec<&str> = known.collect();
        let mut nearest = nearest_names(name, known.iter().copied());
        if nearest.is_empty() {
            let wanted = name.to_lowercase();
            known.sort_by_cached_key(|other| {
                let other = other.to_lowercase();
                let shared = other.bytes().zip(wanted.bytes()).take_while(|(a, b)| a == b).count();
                (!other.contains(&wanted), Reverse(shared))
            });
            known.dedup();
            nearest.extend(known.iter().take(SUGGESTION_LIMIT));
        }
        let nearest: Vec<String> = nearest.into_iter().map(str::to_owned).collect();
        if !nearest.is_empty() {
            detail += &format!("; try {}", nearest.join(", "));
        }
        Error { nearest, ..Error::new(ErrorKind::Unknown, detail) }
    }
}

/// Cuts a user's text down to what is enough to recognize it in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 80;
    match text.char_indices().nth(LENGTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
