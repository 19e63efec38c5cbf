//! The defaults of [`Lore`](super::Lore), for a target to build on.

use tdgrok_tablegen::Record;

use crate::syntax::asm_string::{self, Piece};

/// A target with no lore of its own.
pub(crate) struct Plain;

impl super::Lore for Plain {}

/// The first word. Where instructions are written as formulas, as in `if ($p) $d = add($a)`
/// and `$d += $s`, it is the operation's name or else its sign.
pub(crate) fn mnemonic(asm_string: &str) -> Option<String> {
    let pieces = asm_string::pieces(asm_string);
    let texts = pieces.iter().filter_map(|piece| match piece {
        Piece::Text(text) => Some(text.as_str()),
        Piece::Operand { .. } => None,
    });
    if matches!(pieces.first()?, Piece::Text(text) if text.starts_with(['#', '/', ';', '@', '!'])) {
        return None;
    }
    let is_separator = |it: char| it.is_whitespace() || "()[],:;=!*#".contains(it);
    let mut words = texts.clone().flat_map(|text| text.split(is_separator));
    let word = words.find(|word| word.starts_with(char::is_alphabetic) && *word != "if");
    let mut signs = texts.flat_map(str::split_whitespace);
    let sign = || signs.find(|sign| sign.contains('='));
    word.or_else(sign).map(str::to_owned)
}

pub(crate) fn syntax(asm_string: &str) -> String {
    let pieces = asm_string::pieces(asm_string);
    let mut written = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        let runs_on = matches!(pieces.get(index + 1), Some(Piece::Text(next))
                if next.starts_with(|it: char| it.is_alphanumeric() || it == '_'));
        match piece {
            Piece::Text(text) => written += text,
            Piece::Operand { name, .. } if runs_on => written += &format!("${{{name}}}"),
            Piece::Operand { name, .. } => written += &format!("${name}"),
        }
    }
    tidy(&written)
}

/// With single spaces, and no empty lines.
pub(crate) fn tidy(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// That of a `PseudoInstExpansion` is the name of its result.
pub(crate) fn lineage(instruction: Record<'_>) -> &str {
    let result = instruction.dag("ResultInst").and_then(|dag| dag.operator().as_record());
    result.unwrap_or(instruction).name()
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_word_of_an_instruction() {
        for (asm_string, expected) in [
            ("add.\t$rt, $ra, $rb", Some("add.")),
            ("vadd${p}.f32\t$Sd, $Sn", Some("vadd")),
            ("if (!$Pu4) $Rd32 = add($Rs32,$Rt32)", Some("add")),
            ("$dst += $src", Some("+=")),
            ("# ADJCALLSTACKDOWN $amount", None),
            ("$a, $b", None),
            ("", None),
        ] {
            assert_eq!(super::mnemonic(asm_string).as_deref(), expected, "{asm_string}");
        }
    }
}
