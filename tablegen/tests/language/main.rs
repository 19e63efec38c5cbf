//! The evaluator through its public interface.

mod awkward;
mod cases;
mod names;
mod provenance;
mod support;
