//! Runs the `tdgrok` binary as a user would.

mod codec;
mod commands;
mod faults;
mod formats;
mod serve;
mod support;
