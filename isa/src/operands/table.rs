//! Finds what a target declares for a kind of operand, by the names that its record gives.

use crate::model::{OperandKind, is_named};

/// The first row whose key fits an operand's record applies to it.
pub(crate) struct OperandTable<T: 'static>(pub(crate) &'static [(Key, T)]);

/// A test of an operand's record.
///
/// Each name is a pattern for [`is_named`]. A method's template arguments are not part of its name.
pub(crate) enum Key {
    /// This is the name of the record itself.
    Name(&'static str),
    PrintMethod(&'static str),
    DecoderMethod(&'static str),
    EncoderMethod(&'static str),
    OperandType(&'static str),
    /// This is the `Name` of its `ParserMatchClass`.
    MatchClass(&'static str),
    AnyRegister,
    /// The tree is of this release of LLVM or a later one.
    Since(u32),
    /// The tree is older than this release.
    Before(u32),
    All(&'static [Key]),
}

impl<T> Clone for OperandTable<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for OperandTable<T> {}

impl<T> OperandTable<T> {
    pub(crate) fn find(&self, kind: &OperandKind, release: u32) -> Option<&'static T> {
        self.0.iter().find(|(key, _)| key.fits(kind, release)).map(|(_, value)| value)
    }
}

impl Key {
    fn fits(&self, kind: &OperandKind, release: u32) -> bool {
        match *self {
            Key::Name(pattern) => is_named(pattern, &kind.record),
            Key::PrintMethod(pattern) => matches(pattern, &kind.print_method),
            Key::DecoderMethod(pattern) => matches(pattern, &kind.decoder_method),
            Key::EncoderMethod(pattern) => matches(pattern, &kind.encoder_method),
            Key::OperandType(pattern) => matches(pattern, &kind.operand_type),
            Key::MatchClass(pattern) => matches(pattern, kind.match_name()),
            Key::AnyRegister => kind.register_class.is_some(),
            Key::All(keys) => keys.iter().all(|key| key.fits(kind, release)),
            Key::Since(first) => release >= first,
            Key::Before(first) => release < first,
        }
    }
}

/// Splits `printImmScale<8>` into `printImmScale` and `8`.
pub(super) fn split_template(method: &str) -> (&str, &str) {
    let (name, arguments) = method.split_once('<').unwrap_or((method, ""));
    (name, arguments.trim_end_matches('>').trim())
}

fn matches(pattern: &str, method: &str) -> bool {
    is_named(pattern, split_template(method).0)
}

#[cfg(test)]
mod tests {
    use super::Key::*;
    use super::*;

    #[test]
    fn the_first_row_that_fits_applies() {
        const TABLE: OperandTable<u8> = OperandTable(&[
            (All(&[PrintMethod("printImm"), EncoderMethod("")]), 1),
            (PrintMethod("printImm|printShift*"), 2),
            (PrintMethod("*Label"), 3),
        ]);
        for (printer, encoder, row) in [
            ("printImm", "", Some(1)),
            ("printImm<8>", "", Some(1)),
            ("printImm", "getImm", Some(2)),
            ("printShiftLabel", "", Some(2)),
            ("printAdrLabel", "", Some(3)),
            ("printImmScale", "", None),
        ] {
            let (print_method, encoder_method) = (printer.to_owned(), encoder.to_owned());
            let kind = OperandKind { print_method, encoder_method, ..OperandKind::default() };
            assert_eq!(TABLE.find(&kind, 19).copied(), row, "{printer}");
        }
    }
}
