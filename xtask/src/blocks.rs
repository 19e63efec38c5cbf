//! Instructions that govern the next few: Thumb's `it`, MVE's `vpt` and SVE's `movprfx`.
//!
//! Many questions go to a tool in one run, so a block that one leaves open is filled up before the
//! next. A question can also be a whole block, with [`SEPARATOR`] between its instructions.

use crate::machines::Machine;

pub(crate) const SEPARATOR: &str = " ; ";
const LONGEST_BLOCK: usize = 4;

/// Thumb's `bkpt #254` takes no condition, so it reads the same inside a block.
const FILLER_BYTES: &str = "fe be fe be fe be fe be";
pub(crate) const FILLER_TEXT: &str = "bkpt #254";

/// How many instructions the one with this mnemonic governs.
pub(crate) fn length(mnemonic: &str) -> usize {
    let mnemonic = mnemonic.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let mask = ["it", "vpt", "vpst"].iter().find_map(|stem| mnemonic.strip_prefix(stem));
    match mask {
        Some(mask) if mask.chars().all(|letter| "te".contains(letter)) => mask.len() + 1,
        _ => usize::from(mnemonic == "movprfx"),
    }
}

/// The lines that end any block in this text.
pub(crate) fn filler_after_text(text: &str) -> &'static [&'static str] {
    let mut words = text.split(|letter: char| !letter.is_alphanumeric());
    if words.any(|word| length(word) > 0) { &["nop"; LONGEST_BLOCK] } else { &[] }
}

/// The bytes that end any block in these.
pub(crate) fn filler_after_bytes(machine: Machine, bytes: &str) -> Option<&'static str> {
    let may_open = bytes.split(' ').any(|byte| matches!(byte, "bf" | "fe"));
    (machine.triple.starts_with("thumb") && may_open).then_some(FILLER_BYTES)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_has_one_instruction_for_each_letter_of_its_mask() {
        let lengths = ["it", "ITTE", "vpte.i8", "vpst", "movprfx", "items", "vpsel"];
        assert_eq!(lengths.map(super::length), [1, 3, 2, 1, 1, 0, 0]);
    }
}
