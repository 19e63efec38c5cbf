//! The evaluator through its public interface.

mod awkward;
mod cases;
mod checkpoints;
mod names;
mod provenance;
mod support;
