//! Finds what a target declares for a kind of operand, by the names that its record gives.

use crate::model::OperandKind;

/// The first row whose key fits an operand's record applies to it.
pub(crate) struct OperandTable<T: 'static>(pub(crate) &'static [(Key, T)]);

/// A test of an operand's record.
///
/// A name can list alternatives with `|`, and each can start or end with `*`. A method's template
/// arguments are not part of its name.
pub(crate) enum Key {
    PrintMethod(&'static str),
    DecoderMethod(&'static str),
    EncoderMethod(&'static str),
    OperandType(&'static str),
    /// This is the `Name` of its `ParserMatchClass`.
    MatchClass(&'static str),
    AnyRegister,
    All(&'static [Key]),
}

impl<T> OperandTable<T> {
    pub(crate) fn find(&self, kind: &OperandKind) -> Option<&'static T> {
        self.0.iter().find(|(key, _)| key.fits(kind)).map(|(_, value)| value)
    }
}

impl Key {
    fn fits(&self, kind: &OperandKind) -> bool {
        match *self {
            Key::PrintMethod(pattern) => matches(pattern, &kind.print_method),
            Key::DecoderMethod(pattern) => matches(pattern, &kind.decoder_method),
            Key::EncoderMethod(pattern) => matches(pattern, &kind.encoder_method),
            Key::OperandType(pattern) => matches(pattern, &kind.operand_type),
            Key::MatchClass(pattern) => matches(pattern, kind.match_name()),
            Key::AnyRegister => kind.register_class.is_some(),
            Key::All(keys) => keys.iter().all(|key| key.fits(kind)),
        }
    }
}

/// Splits `printImmScale<8>` into `printImmScale` and `8`.
pub(super) fn split_template(method: &str) -> (&str, &str) {
    let (name, arguments) = method.split_once('<').unwrap_or((method, ""));
    (name, arguments.trim_end_matches('>').trim())
}

fn matches(pattern: &str, name: &str) -> bool {
    let (name, _) = split_template(name);
    pattern.split('|').any(|it| match (it.strip_prefix('*'), it.strip_suffix('*')) {
        (Some(end), _) => name.ends_with(end),
        (_, Some(start)) => name.starts_with(start),
        _ => name == it,
    })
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
            assert_eq!(TABLE.find(&kind).copied(), row, "{printer}");
        }
    }
}
