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

mod diagnostic;
mod dialect;
mod engine;
mod evaluate;
mod limits;
mod lower;
mod model;
mod names;
mod operator;
mod records;
mod source;
mod syntax;
mod table;

pub use diagnostic::{Diagnostic, Severity};
pub use dialect::Dialect;
pub use evaluate::{Evaluation, Options, Prefix, evaluate};
pub use model::{FrameKind, RecordId, Text};
pub use names::{Edge, EdgeKind, Names, Occurrence, Pass, Role, Symbol, SymbolId, SymbolKind};
pub use records::{
    Assignment, AssignmentKind, Bit, BitSource, Class, Dag, DecodeError, Field, Frame, Hop,
    Lineage, Parameter, Record, Records, Route, Story, Usage, Value, ValueKind,
};
pub use source::{FileId, Files, Include, Place, SourceFile, Span};
pub use syntax::{TokenClass, tokens};
