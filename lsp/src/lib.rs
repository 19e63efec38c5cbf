//! A language server for TableGen that finds each file's root by itself.
//!
//! One thread reads messages, one evaluates, and a few answer requests. A request sees the open
//! documents as they were when it came, and the last analysis that has finished. What was typed
//! since is understood from the text's outline, so that no request needs to wait for the evaluator.
//!
//! A module imports only from the rows below its own, and from those after it in its row.
//!
//! | Layer | Modules |
//! |---|---|
//! | The protocol | `main_loop`, and `routes`, which lists every request |
//! | Answers | `features`, one module for each |
//! | What a place means | `meaning`, `expectation`, `scope`, `view` |
//! | Evaluating | `evaluator`, `board`, `world` |
//! | Results | `symbol_cache`, `review`, `problem`, `analysis`, `instruction_set` |
//! | Input | `trees`, `root`, `files`, `documents` |
//! | Text | `shift`, `source`, `outline` |
//! | Basics | `client`, `markdown`, `error`, `options` |

mod analysis;
mod board;
mod client;
mod documents;
mod error;
mod evaluator;
mod expectation;
mod features;
mod files;
mod instruction_set;
mod main_loop;
mod markdown;
mod meaning;
mod options;
mod outline;
mod problem;
mod review;
mod root;
mod routes;
mod scope;
mod shift;
mod source;
mod symbol_cache;
#[cfg(test)]
mod tests;
mod trees;
mod view;
mod world;

pub use error::Error;
pub use main_loop::serve;
pub use options::Options;
