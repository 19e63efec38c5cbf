//! The outcome of a rule.

/// The error is a finished sentence for the user.
pub(super) type Verdict = Result<(), String>;

pub(super) fn forbid(is_broken: bool, reason: impl FnOnce() -> String) -> Verdict {
    if is_broken { Err(reason()) } else { Ok(()) }
}
