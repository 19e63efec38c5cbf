//! Instruction sets derived from TableGen records: a model, an encoder and a decoder.
//!
//! [`Isa::build`] reads a target's records once, at index time. A [`Codec`] then answers for one
//! CPU, with the best [`Fidelity`] that the target has. Opcodes, layouts and mnemonics always come
//! from the records; `targets` holds only what LLVM itself leaves to C++. This crate does no I/O.
//!
//! A module imports only from the rows below its own, and from those after it in its row.
//!
//! | Layer | Modules |
//! |---|---|
//! | Entry | `object_file`, `cost_entry`, `constructors` and `selection`, which alone look a target up |
//! | Targets | `targets`, which alone names one |
//! | Services | `review`, `manual`, `pattern_types`, `codec`, `cost`, `build` |
//! | The seam | `target`, the trait that is all that the services know of a target |
//! | Pieces for targets | `settings`, `grammar`, `operands`, `source_style`, `manual_style`, `cost_style`, `compiler_tests`, `word_bit` |
//! | One CPU | `decoder`, `machine`, `syntax`, `conventions` |
//! | Data | `instregex`, `opcodes`, `model`, `input`, `reply`, `problem`, `error`, `byte_order`, `memo` |

mod build;
mod byte_order;
mod codec;
mod compiler_tests;
mod constructors;
mod conventions;
mod cost;
mod cost_entry;
mod cost_style;
mod decoder;
mod error;
mod grammar;
mod input;
mod instregex;
mod machine;
pub mod manual;
mod manual_style;
mod memo;
mod model;
mod object_file;
mod opcodes;
mod operands;
mod pattern_types;
mod problem;
mod reply;
mod review;
mod selection;
mod settings;
mod source_style;
mod syntax;
mod target;
mod targets;
#[cfg(test)]
mod tests;
mod word_bit;

pub use build::register_tuples;
pub use codec::{Codec, Remark, Stream};
pub use cost::{Cost, CostChoice, CostRule, Costed, Costs, ModelEntry, ResourceEntry, ResourceUse};
pub use error::{Error, ErrorKind, NearMiss};
pub use instregex::Instregexes;
pub use model::{Instruction, InstructionId, Isa, LoadError};
pub use object_file::ObjectFile;
pub use opcodes::has_own_opcode;
pub use reply::{
    Bytes, Diagram, Explained, Failure, Fidelity, Fixup, Listing, Place, Placement, Row, Segment,
    SegmentKind, StrayBits, Summary,
};
pub use review::{CppName, CppRole, Gravity, Mistake, Review};
pub use selection::Selection;
pub use settings::TargetSettings;
pub use targets::choices::{Mode, SyntaxName};
