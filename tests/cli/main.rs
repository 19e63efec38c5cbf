//! Runs the `tdgrok` binary as a user would.

mod codec;
mod commands;
mod export;
mod faults;
mod formats;
mod manual;
mod reference;
mod serve;
mod support;
