use std::any::Any;

use lsp_server::ErrorCode;

/// Why the server ended other than by `shutdown` and `exit`.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

/// The answer to a request that has no result. Editors show the message.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) code: ErrorCode,
    pub(crate) message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

impl Refusal {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Refusal {
        Refusal { code, message: message.into() }
    }

    pub(crate) fn failed(message: impl Into<String>) -> Refusal {
        Refusal::new(ErrorCode::RequestFailed, message)
    }

    pub(crate) fn cancelled() -> Refusal {
        Refusal::new(ErrorCode::RequestCanceled, "the request was cancelled")
    }
}

/// Runs `work`, and turns a panic into a message for the user.
pub(crate) fn contained<T>(work: impl FnOnce() -> T) -> std::result::Result<T, String> {
    let describe = |panic: Box<dyn Any + Send>| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause is known");
        format!("tdgrok has a bug here, and goes on without this result: {cause}")
    };
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(describe)
}
