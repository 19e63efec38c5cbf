//! Operands, and the records that are their types.

use serde::{Deserialize, Serialize};

use super::{OperandKindId, RegisterClassId};

/// One entry of an instruction's `outs` or `ins`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Operand {
    pub(crate) name: String,
    pub(crate) kind: OperandKindId,
    pub(crate) is_output: bool,
    /// The earlier operand that `Constraints` makes equal to this one.
    pub(crate) tied_to: Option<u8>,
    /// The field of the encoding that holds the whole operand.
    pub(crate) field: Option<u8>,
}

/// The record that is an operand's type. Its method names stand for C++ that we do not have.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct OperandKind {
    /// The record's name, or `Class<arguments>` if it is anonymous.
    pub(crate) name: String,
    pub(crate) record: String,
    pub(crate) register_class: Option<RegisterClassId>,
    pub(crate) value_type: String,
    pub(crate) print_method: String,
    pub(crate) decoder_method: String,
    pub(crate) encoder_method: String,
    pub(crate) operand_type: String,
    pub(crate) match_class: Option<MatchClass>,
    /// The names and kinds of `MIOperandInfo`.
    pub(crate) parts: Vec<(String, OperandKindId)>,
    /// How it is written, if `tdgrok.toml` or the target says so for this very record.
    pub(crate) notation: String,
}

/// An `AsmOperandClass` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MatchClass {
    pub(crate) name: String,
    pub(crate) parser_method: String,
    pub(crate) is_optional: bool,
}

impl OperandKind {
    pub(crate) fn of_class(name: &str, class: RegisterClassId) -> OperandKind {
        let (name, record) = (name.to_owned(), name.to_owned());
        OperandKind { name, record, register_class: Some(class), ..OperandKind::default() }
    }

    /// The name of the match class, or else the empty string.
    pub(crate) fn match_name(&self) -> &str {
        self.match_class.as_ref().map_or("", |class| &class.name)
    }

    pub(crate) fn is_optional(&self) -> bool {
        self.match_class.as_ref().is_some_and(|class| class.is_optional)
    }
}
