//! A TableGen evaluator that remembers where every record and value came from.
//!
//! [`evaluate`] reads a root file and what it includes, as a chosen release of llvm-tblgen would.
//! It gives the [`Records`], with their provenance, and the [`Names`] of the source. It does no
//! I/O: files reach it through [`Files`].
//!
//! ```
//! use tdgrok_tablegen::{Files, Options, SourceFile, evaluate};
//!
//! struct NoFiles;
//! impl Files for NoFiles {
//!     fn include(&self, _: &str, _: &str) -> Result<SourceFile, String> {
//!         Err("there are no other files".into())
//!     }
//! }
//!
//! let text = "foreach n = [8, 16] in def ld#n { int size = !shl(n, 3); }".into();
//! let root = SourceFile { path: "loads.td".into(), text };
//! let records = evaluate(root, &NoFiles, &Options::default()).records;
//! assert_eq!(records.get("ld16").unwrap().int("size"), Some(128));
//! ```
//!
//! [`evaluate_from`] does the same with no work done twice: it leaves [`Checkpoint`]s between files,
//! and resumes from one whose tokens the root begins with. A [`Beginning`] lets roots share what
//! they store, too.
//!
//! # Inside
//!
//! One top-level statement at a time goes through `syntax`, `lower` and `engine`.
//!
//! | Module | Job |
//! |---|---|
//! | `syntax` | Text to a tree, through includes and `#ifdef`s. An error becomes a node of the tree |
//! | `lower` | The tree to terms and drafts, with every name resolved and every type checked |
//! | `engine` | Drafts to records, in llvm-tblgen's order |
//! | `operator` | The one table of bang operators, whose types are in `lower` and whose meanings are in `engine` |
//! | `dialect` | The one table of what else differs between releases |
//! | `model` | The flat tables that the engine fills |
//! | `records` | The public views of those tables, and their text, JSON and stored forms |

mod beginning;
mod cancellation;
mod checkpoint;
mod diagnostic;
mod dialect;
mod engine;
mod evaluate;
mod follow_on_errors;
mod limits;
mod lower;
mod model;
mod names;
mod nearest;
mod operator;
mod records;
mod source;
mod syntax;
mod table;

pub use beginning::Beginning;
pub use cancellation::Cancellation;
pub use checkpoint::Checkpoint;
pub use diagnostic::{Diagnostic, Severity};
pub use dialect::Dialect;
pub use evaluate::{Evaluation, Options, Pause, Prefix, evaluate, evaluate_from};
pub use model::{FrameKind, RecordId, SymbolId, Text};
pub use names::{Edge, EdgeKind, Names, Occurrence, Pass, Role, Symbol, SymbolKind};
pub use nearest::nearest_names;
pub use operator::{bang_operators, is_bang_operator};
pub use records::{
    Assignment, AssignmentKind, Bit, BitSource, Class, Dag, DecodeError, Field, Frame, Hop,
    Lineage, Record, Records, Route, Story, Usage, Value,
};
pub use source::{FileId, Files, Include, Place, SourceFile, Span};
pub use syntax::{TokenClass, tokens};
