//! Instruction sets derived from TableGen records: a model, an encoder and a decoder.
//!
//! [`Isa::build`] reads a target's records once, at index time. A [`Codec`] then answers for one
//! CPU, with the best [`Fidelity`] that the target has. Opcodes, layouts and mnemonics always come
//! from the records; `targets` holds only what LLVM itself leaves to C++. This crate does no I/O.
//!
//! ```text
//! records --build--> model --> manual
//!                      |
//!                   machine (one CPU) --> codec --> reply
//!                                           |
//!                              input --> syntax: the shared grammar, or a target's own
//! ```

mod build;
mod byte_order;
mod codec;
mod decoder;
mod error;
mod grammar;
mod input;
mod machine;
pub mod manual;
mod memo;
mod model;
mod reply;
mod syntax;
mod targets;
#[cfg(test)]
mod tests;

pub use build::register_tuples;
pub use codec::{Codec, Remark, Stream};
pub use error::{Error, NearMiss};
pub use model::{Instruction, InstructionId, Isa, LoadError};
pub use reply::{
    Bytes, Diagram, Explained, Failure, Fidelity, Listing, Place, Row, Segment, SegmentKind,
    StrayBits, Summary,
};
