//! Runs the `tdgrok` binary as a user would.

mod backends;
mod codec;
mod commands;
mod compiler;
mod eval;
mod export;
mod faults;
mod files;
mod formats;
mod history;
mod manual;
mod reference;
mod review;
mod serve;
mod support;
#[cfg(unix)]
mod surroundings;
mod triples;
mod upgrade;
