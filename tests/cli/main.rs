//! Runs the `tdgrok` binary as a user would.

mod codec;
mod commands;
mod eval;
mod export;
mod faults;
mod formats;
mod manual;
mod reference;
mod serve;
mod support;
#[cfg(unix)]
mod surroundings;
#[cfg(unix)]
mod triples;
mod upgrade;
