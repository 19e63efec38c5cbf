//! Between an operation and its bytes.
//!
//! ```text
//! prefixes   REX, REX2, VEX, XOP or EVEX   escape   opcode   ModRM   SIB   displacement   immediates
//! ```

mod codes;
mod drawing;
mod emit;
mod frame;
mod layout;
mod legacy_choice;
mod operands;
mod table;
mod vector_choice;

pub(super) use self::emit::{emit, needs_address_prefix};
pub(super) use self::frame::{Fault, Frame};
pub(super) use self::layout::layout;
pub(super) use self::operands::{read_as_disassembler, read_as_record};
pub(super) use self::table::DecodeTable;
