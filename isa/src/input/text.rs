//! Finds the statements in a line of assembly.

use std::borrow::Cow;

use super::listing::{self, Listed};
use super::plain_characters;

/// What a line of assembly is made of, apart from its comments and any listed bytes.
pub(crate) enum Part<'a> {
    Label(&'a str),
    /// An instruction or a directive. It is trimmed.
    Statement(&'a str),
    /// A comment that goes on in the next line.
    OpenComment,
}

/// Calls `each` with every part of a line. A listed branch's target becomes its distance from the
/// branch, as `listed_target` writes it.
pub(crate) fn parts(
    line: &str,
    comment_markers: &[String],
    listed_target: ListedTarget,
    mut each: impl FnMut(Part),
) {
    if let Some(statement) = plain_statement(line, comment_markers) {
        return each(Part::Statement(statement));
    }
    let line = plain_characters(line);
    let line = line.trim();
    if listing::is_heading(line) {
        return;
    }
    let comment_in = |text: &str| {
        // Most lines have none, which a search for each marker tells sooner than a walk does.
        if !comment_markers.iter().any(|it| text.contains(it.as_str())) {
            return text.len();
        }
        let is_marked =
            |at: &usize| comment_markers.iter().any(|it| text[*at..].starts_with(it.as_str()));
        outside_strings(text).find(is_marked).unwrap_or(text.len())
    };
    let listed = listing::after_address(line).filter(|listed| !listed.text.is_empty());
    let code = listed.as_ref().map_or(line, |listed| listed.text);
    // A string, which only directives have, can hold anything that looks like a comment.
    let has_string = code.contains('"') && code[..comment_in(code)].contains('"');
    let code = if has_string { code.into() } else { with_character_codes(code) };
    let last_opening = code.rfind("/*").filter(|&at| !has_string && at < comment_in(&code));
    let is_left_open = last_opening.is_some_and(|at| !code[at + 2..].contains("*/"));
    let code = if has_string { (*code).into() } else { without_block_comments(&code) };
    let code = code[..comment_in(&code)].trim();
    if let Some(branch) =
        listed.and_then(|listed| with_relative_target(code, &listed, listed_target))
    {
        return each(Part::Statement(&branch));
    }
    // Hexagon writes a pair of registers as `r1:0`.
    let is_pair = |after: &str| after.starts_with(|first: char| first.is_ascii_digit());
    let several = code.contains(';').then(|| split_outside_strings(code, |byte| byte == b';'));
    for mut rest in several.as_deref().unwrap_or(&[code]).iter().copied() {
        while let Some((name, after)) =
            rest.split_once(':').filter(|&(name, after)| is_label(name) && !is_pair(after))
        {
            each(Part::Label(name));
            rest = after.trim_start();
        }
        // `#` starts an immediate in some languages, but never a statement.
        if rest.starts_with('#') {
            break;
        }
        if !rest.is_empty() && !listing::is_heading(rest) {
            each(Part::Statement(rest));
        }
    }
    if is_left_open {
        each(Part::OpenComment);
    }
}

/// The line, trimmed, if it is one instruction and nothing else. Most lines are.
#[inline]
pub(crate) fn plain_statement<'a>(line: &'a str, comment_markers: &[String]) -> Option<&'a str> {
    let line = line.trim_ascii();
    // In Arm's languages, `#` and `!` are part of most statements.
    let starts_comment =
        |byte| comment_markers.iter().any(|it| it.as_bytes().first() == Some(&byte));
    let is_special = |byte| {
        IS_SPECIAL[usize::from(byte)]
            && (!matches!(byte, b'#' | b'!' | b'|' | b'*') || starts_comment(byte))
    };
    Some(line).filter(|it| {
        !it.is_empty() && !it.bytes().any(is_special) && !it.starts_with(['.', 'D', '#'])
    })
}

/// The operands of a statement, which commas outside strings and brackets divide.
pub(crate) fn operands(text: &str) -> Vec<&str> {
    let mut depth = 0usize;
    let divides = |byte| {
        depth =
            if byte == b'(' { depth + 1 } else { depth.saturating_sub(usize::from(byte == b')')) };
        byte == b',' && depth == 0
    };
    if text.is_empty() { Vec::new() } else { split_outside_strings(text, divides) }
}

/// Whether a word can name a symbol. A label may also be a number.
pub(crate) fn is_symbol(word: &str) -> bool {
    is_label(word) && !word.starts_with(|first: char| first.is_ascii_digit())
}

pub(crate) fn is_symbol_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

fn is_label(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(is_symbol_byte)
}

/// The positions of the characters that are in no string.
fn outside_strings(text: &str) -> impl Iterator<Item = usize> {
    let (mut is_inside, mut is_escaped) = (false, false);
    text.char_indices().filter_map(move |(at, character)| {
        is_inside ^= character == '"' && !is_escaped;
        is_escaped = is_inside && character == '\\' && !is_escaped;
        (!is_inside).then_some(at)
    })
}

/// The pieces are trimmed.
fn split_outside_strings(text: &str, mut divides: impl FnMut(u8) -> bool) -> Vec<&str> {
    let ends = outside_strings(text).filter(|&at| divides(text.as_bytes()[at])).chain([text.len()]);
    let mut start = 0;
    ends.map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim()).collect()
}

/// The values in `.byte 1, 0x02`.
pub(crate) fn byte_directive(statement: &str) -> Option<Vec<u8>> {
    let (_, values) =
        statement.split_once([' ', '\t']).filter(|it| it.0.eq_ignore_ascii_case(".byte"))?;
    let byte = |value: &str| match value.trim().to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u8::from_str_radix(digits, 16).ok(),
        // With a leading zero it would be octal.
        None => value.trim().parse().ok().filter(|&it| it < 8 || !value.trim().starts_with('0')),
    };
    values.split(',').map(byte).collect()
}

/// The bytes without which a line is one plain statement.
static IS_SPECIAL: [bool; 256] = {
    let mut table = [false; 256];
    let special = b"/;#@!:<'|*";
    let mut index = 0x80;
    while index < table.len() {
        table[index] = true;
        index += 1;
    }
    index = 0;
    while index < special.len() {
        table[special[index] as usize] = true;
        index += 1;
    }
    table
};

pub(crate) fn without_block_comments(line: &str) -> Cow<'_, str> {
    let Some((code, rest)) = line.split_once("/*") else { return line.into() };
    let after_each = rest.split("/*").map(|it| it.split_once("*/").map_or("", |(_, after)| after));
    std::iter::once(code).chain(after_each).collect::<Vec<_>>().join(" ").into()
}

/// Turns `'A'` into `65`, before its letter case is lost or it is taken for a comment's marker.
fn with_character_codes(line: &str) -> Cow<'_, str> {
    let (mut numbered, mut rest) = (String::new(), line);
    while let Some((before, after)) = rest.split_once('\'') {
        let (code, length) = match *after.as_bytes() {
            [b'\\', b'n', b'\'', ..] => (b'\n', 3),
            [b'\\', b't', b'\'', ..] => (b'\t', 3),
            [b'\\', b'r', b'\'', ..] => (b'\r', 3),
            [b'\\', code @ (b'\\' | b'\''), b'\'', ..] => (code, 3),
            [code, b'\'', ..] if code != b'\\' => (code, 2),
            _ => break,
        };
        let touches = before.ends_with(char::is_alphanumeric)
            || after[length..].starts_with(char::is_alphanumeric);
        if touches {
            break;
        }
        numbered.extend([before, itoa::Buffer::new().format(code)]);
        rest = &after[length..];
    }
    if numbered.is_empty() { line.into() } else { (numbered + rest).into() }
}

/// Writes the operand by which an instruction with this mnemonic, at an address, names a target.
pub(crate) type ListedTarget = fn(&str, u64, u64) -> String;

/// For a language whose numbers count bytes from the instruction's start.
pub(crate) fn as_distance(_: &str, address: u64, target: u64) -> String {
    (target.wrapping_sub(address) as i64).to_string()
}

/// For any other, since `.` is the instruction's own address.
pub(crate) fn from_dot(_: &str, address: u64, target: u64) -> String {
    format!(".+{}", target.wrapping_sub(address) as i64)
}

/// objdump prints a branch's target as `0x1010 <main+0x10>`, where an assembler takes a distance.
fn with_relative_target(code: &str, listed: &Listed, write: ListedTarget) -> Option<String> {
    let (code, _) = code.strip_suffix('>')?.rsplit_once(" <").filter(|it| !it.1.contains('='))?;
    let code = code.trim_end();
    let (start, last) = code.split_at(code.rfind([' ', '\t', ',']).map_or(0, |at| at + 1));
    // `a0` is a register, not an address.
    let is_number = last.len() > 2 || last.starts_with(|first: char| first.is_ascii_digit());
    Some(match listing::hexadecimal(last).filter(|_| is_number) {
        Some(target) => {
            let mnemonic = start.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
            start.to_owned() + &write(&mnemonic, listed.address?, target)
        }
        None => code.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(line: &str, expected: &[&str]) {
        let mut found = Vec::new();
        super::parts(line, &["//".into(), "#".into()], super::as_distance, |part| {
            if let super::Part::Statement(statement) = part {
                found.push(statement.to_owned());
            }
        });
        assert_eq!(found, expected);
    }

    #[test]
    fn drops_what_is_not_an_instruction() {
        check("\u{feff}  nop\r", &["nop"]);
        check("loop: 1: add a0, /* x */ a1, a2 # sum", &["add a0,   a1, a2"]);
        check("li\u{a0}a0, \u{2212}1", &["li a0, -1"]);
        check("nop; ret // done", &["nop", "ret"]);
        check("\tnop    # encoding: [0x01,0x00]", &["nop"]);
        for heading in ["0000000000001000 <main>:", "a.o:\tfile format elf64", "main:"] {
            check(heading, &[]);
        }
        check(r##"a: .ascii "x;\"#/*" # b"##, &[r##".ascii "x;\"#/*""##]);
    }

    #[test]
    fn a_character_is_its_code() {
        check(r"li a0, 'A' + '#' - '\n' # 'tis", &["li a0, 65 + 35 - 10"]);
        check("li a0, 1'A'", &["li a0, 1'A'"]);
    }

    #[test]
    fn keeps_what_only_looks_like_a_listing() {
        check("nop # the file format is ELF", &["nop"]);
        check("nop // falls into <next>:", &["nop"]);
        check("1: fadd d0, d1, d2", &["fadd d0, d1, d2"]);
    }

    #[test]
    fn reads_lines_of_objdump() {
        check("  1008: 33 05 b5 00  \tadd\ta0, a0, a1", &["add\ta0, a0, a1"]);
        check("1008: 00b50533 add a0, a0, a1", &["add a0, a0, a1"]);
        check("1008:\tfe050ce3    \tbeqz\ta0,1000 <main>", &["beqz\ta0,-8"]);
        check("1008: 000080e7  \tjalr\t12(ra) <f>", &["jalr\t12(ra)"]);
    }
}
