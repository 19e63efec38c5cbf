//! Spells what has no row in a table, if it is a plain register or a plain immediate.

use std::sync::Arc;

use super::{Site, Spelling, spelled, written};
use crate::model::OperandKind;

/// The `PrintMethod` of an operand that names none.
const PLAIN_PRINTER: &str = "printOperand";
/// The match class of an immediate whose range and sign LLVM's assembler does not check.
const UNCHECKED_CLASS: &str = "Imm";

pub(super) fn spelling(site: Site) -> Option<Arc<dyn Spelling>> {
    let (kind, conventions) = (site.kind, site.machine.conventions());
    let Some(registers) = site.registers(|register| conventions.register_names.of(register)) else {
        let (style, prefix) =
            (number_style(kind, site.stored_bits())?, &site.machine.isa().immediate_prefix);
        return written(site, &format!("{prefix}{{{style}}}"));
    };
    let is_plain =
        matches!(kind.print_method.as_str(), "" | PLAIN_PRINTER) && kind.encoder_method.is_empty();
    spelled(registers.if_informative().filter(|_| is_plain)?)
}

/// The notation of an operand whose methods are the default ones, or say no more than its width.
fn number_style(kind: &OperandKind, stored_bits: u64) -> Option<String> {
    let stored_width = stored_bits.checked_ilog2()? as u8 + 1;
    let printed = conventional_width(&kind.print_method, "print");
    let decoded = conventional_width(&kind.decoder_method, "decode");
    let is_printed_plainly = kind.print_method == PLAIN_PRINTER || printed.is_some();
    let is_stored_plainly =
        decoded.is_some() || (kind.decoder_method.is_empty() && kind.encoder_method.is_empty());
    let (width, is_signed) = printed.or(decoded).unwrap_or((stored_width, false));
    let has_no_gaps =
        stored_bits.count_ones() + stored_bits.trailing_zeros() == u32::from(stored_width);
    let is_whole = match printed.or(decoded) {
        Some((_, false)) => true,
        _ => {
            has_no_gaps && (stored_bits.trailing_zeros() as u8 + 1..=stored_width).contains(&width)
        }
    };
    let sign = match is_signed || width == 64 {
        true => "signed",
        false if kind.match_name() == UNCHECKED_CLASS && printed.or(decoded).is_none() => "wraps",
        false => "unsigned",
    };
    let is_plain = is_printed_plainly && is_stored_plainly && is_whole && kind.parts.len() <= 1;
    is_plain.then(|| format!("{}-0 {sign}", width - 1))
}

/// The width and sign in a name such as `decodeSImmOperand<12>` or `printU4ImmOperand`.
fn conventional_width(method: &str, verb: &str) -> Option<(u8, bool)> {
    let mut name = method.to_ascii_lowercase();
    for filler in ["operand", "withoffset", "andscale", "<", ">"] {
        name = name.replace(filler, "");
    }
    let name = name.strip_prefix(verb)?;
    let rest = name.strip_prefix(['s', 'u'])?;
    let width = rest.strip_prefix("imm").or(rest.strip_suffix("imm"))?.parse().ok()?;
    (1..=64).contains(&width).then_some((width, name.starts_with('s')))
}

#[cfg(test)]
mod tests {
    use super::conventional_width;

    #[test]
    fn trusts_only_names_that_say_nothing_else() {
        assert_eq!(conventional_width("decodeSImmOperand<12>", "decode"), Some((12, true)));
        assert_eq!(conventional_width("printU4ImmOperand", "print"), Some((4, false)));
        assert_eq!(conventional_width("DecodeUImmWithOffset<5, 1>", "decode"), None);
        assert_eq!(conventional_width("decodeSImmOperandAndLsl1<13>", "decode"), None);
    }
}
