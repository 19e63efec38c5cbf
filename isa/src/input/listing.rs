//! Recognizes the lines that objdump and `llvm-mc -show-encoding` print.

/// A line that shows both the bytes and the text of an instruction.
pub(super) struct Listed<'a> {
    pub(super) address: Option<u64>,
    pub(super) digits: &'a str,
    pub(super) text: &'a str,
}

/// Directives that put no bytes in the output, by the start of their names.
const SILENT_DIRECTIVES: [&str; 14] = [
    ".text",
    ".section",
    ".glob",
    ".local",
    ".weak",
    ".hidden",
    ".protected",
    ".type",
    ".size",
    ".file",
    ".loc",
    ".ident",
    ".cfi_",
    ".amdgcn_target",
];

pub(super) fn is_silent_directive(line: &str) -> bool {
    SILENT_DIRECTIVES.iter().any(|directive| line.starts_with(directive))
}

/// Whether a trimmed line is one of objdump's headings.
pub(super) fn is_heading(line: &str) -> bool {
    // `0000000000001000 <main>:` and `a.o: file format elf64`, but not a comment that ends so.
    let is_symbol = line.ends_with(">:")
        && line.trim_start_matches(|it: char| it.is_ascii_hexdigit() || it == ' ').starts_with('<');
    let is_file = line
        .split_once("file format ")
        .is_some_and(|(path, format)| path.trim_end().ends_with(':') && !format.contains(' '));
    is_symbol || is_file || line == "..." || line.starts_with("Disassembly of section")
}

pub(crate) fn has_text_and_bytes(line: &str) -> bool {
    listed(line.trim()).is_some_and(|listed| !listed.text.trim().is_empty())
}

pub(super) fn listed(line: &str) -> Option<Listed<'_>> {
    after_address(line).or_else(|| in_comment(line))
}

/// `1008: 33 a5 c5 20   sh1add a0, a1, a2`, with bytes or words after the address.
pub(super) fn after_address(line: &str) -> Option<Listed<'_>> {
    let (address, rest) = line.split_once(':')?;
    let address = hexadecimal(address.trim())?;
    let rest = rest.trim_start();
    let column = rest.split('\t').next()?.split("  ").next()?;
    // A mnemonic such as `add` is all digits too, but is not as wide as the groups before it.
    let width = column.split(' ').next()?.len();
    let is_group = |group: &&str| group.len() == width && hexadecimal(group).is_some();
    let groups = column.split(' ').take_while(is_group).count();
    let end = (groups * (width + 1)).checked_sub(1).filter(|_| width.is_multiple_of(2))?;
    let (digits, text) = (&rest[..end], rest[end..].trim());
    // After a label, `fadd d0, d1` has an operand where a listing has its mnemonic.
    let has_operand_first = text.split_whitespace().next().is_some_and(|word| word.contains(','));
    let is_statement = has_operand_first && digits.bytes().all(|it| it.is_ascii_alphabetic());
    (!is_statement).then_some(Listed { address: Some(address), digits, text })
}

/// `s_nop 0 // 000000001008: BF800000`, or `nop # encoding: [0x01,0x00]`.
fn in_comment(line: &str) -> Option<Listed<'_>> {
    if let Some((text, digits)) = line.split_once("encoding:") {
        return Some(Listed { address: None, digits, text });
    }
    let (text, comment) = line.split_once("//")?;
    let listed = after_address(comment).filter(|_| !text.trim().is_empty())?;
    Some(Listed { text, ..listed })
}

pub(super) fn hexadecimal(digits: &str) -> Option<u64> {
    let digits = digits.strip_prefix("0x").unwrap_or(digits);
    digits.bytes().all(|it| it.is_ascii_hexdigit()).then(|| u64::from_str_radix(digits, 16).ok())?
}
