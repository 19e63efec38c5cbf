//! How operands are stored and written, in pieces that any target can use.
//!
//! A [`Spelling`] decodes, encodes, prints and parses one kind of operand, and says what it
//! expects. A target's [`OperandTable`] chooses one by the names that the operand's record gives,
//! so one row serves both directions.
//!
//! | An operand that is | Takes |
//! |---|---|
//! | Numbers, registers and words in some text, as most are | A line of [`notation`] |
//! | A number: signed, aligned, in a range, or inside `%hi(...)` | [`Immediate`], which reads any expression |
//! | A register | [`Registers`] |
//! | A list of registers | [`register_list`] |
//! | One of a few words | [`Keywords`] |
//! | A number that may have a name | [`NamedNumbers`] |
//! | Several of these in turn | [`Parts`] |
//! | A label | [`Symbol`] |

mod generic;
mod immediate;
mod named;
pub(crate) mod notation;
mod register;
pub(crate) mod register_list;
mod site;
mod spelling;
mod spellings;
mod table;

pub(crate) use self::immediate::{Immediate, RelocationOperator};
pub(crate) use self::named::{Keywords, NamedNumbers, Symbol};
pub(crate) use self::notation::written;
pub(crate) use self::register::{NO_REGISTER, Registers};
pub(crate) use self::site::{Shape, Site, Spell, Speller};
pub(crate) use self::spelling::{Parts, Spelling, Value, spelled};
pub(crate) use self::spellings::{OperandTables, Spellings};
pub(crate) use self::table::{Key, OperandTable};
