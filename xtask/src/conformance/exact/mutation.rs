//! Input that is nearly right: a disassembler's lines with one thing changed, and random bytes.

use fastrand::Rng;

use crate::blocks::SEPARATOR;

/// These lie at the ends of ranges of registers, lanes, shifts and immediates.
const EDGES: [u64; 14] = [0, 1, 7, 8, 15, 16, 31, 32, 63, 64, 255, 256, 4096, 1 << 32];

/// About `count` lines. Which of them are still valid is for llvm-mc to say.
pub(super) fn mutated_lines(texts: &[String], count: usize, random: &mut Rng) -> Vec<String> {
    let lines = (0..count).filter_map(|_| {
        let [text, other] = [random.choice(texts)?, random.choice(texts)?];
        let mut instructions: Vec<_> = text.split(SEPARATOR).collect();
        let mutated = mutated(instructions.pop()?, other.rsplit(SEPARATOR).next()?, random)?;
        // Anything else could be a label or an assignment, which lasts beyond its line.
        let first = mutated.split([' ', ':']).next()?;
        let is_statement = first.starts_with(|it: char| it.is_alphabetic() || it == '{')
            && !mutated[first.len()..].trim_start().starts_with([':', '=']);
        instructions.push(&mutated);
        is_statement.then(|| instructions.join(SEPARATOR))
    });
    lines.collect()
}

/// Lines of 1 to 16 bytes.
pub(super) fn random_bytes(count: usize, random: &mut Rng) -> Vec<String> {
    let line = |_| {
        let bytes = (0..random.usize(1..=16)).map(|_| format!("{:02x}", random.u8(..)));
        bytes.collect::<Vec<_>>().join(" ")
    };
    (0..count).map(line).collect()
}

fn mutated(text: &str, other: &str, random: &mut Rng) -> Option<String> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut words, others) = (runs(text, is_word), runs(other, is_word));
    let place = random.choice(places(&words, is_word))?;
    match random.u8(..10) {
        0..=3 => return with_other_number(text, random),
        4 | 5 => words[place] = others[random.choice(places(&others, is_word))?],
        6 => words[place] = words[random.choice(places(&words, is_word))?],
        7 => words[0] = others[0],
        8 => return Some(text.rsplit_once(',')?.0.to_owned()),
        _ => return Some(text.to_uppercase()),
    }
    Some(words.concat())
}

fn with_other_number(text: &str, random: &mut Rng) -> Option<String> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut pieces = runs(text, is_digit);
    let place = random.choice(places(&pieces, is_digit))?;
    let old: u64 = pieces[place].parse().ok()?;
    let near = [old.saturating_add(1), old.saturating_sub(1), old.saturating_mul(2)];
    let new = if random.bool() { random.choice(near) } else { random.choice(EDGES) }?.to_string();
    pieces[place] = &new;
    Some(pieces.concat())
}

/// Cuts text wherever it enters or leaves a class of characters.
fn runs(text: &str, is_member: impl Fn(char) -> bool) -> Vec<&str> {
    let runs = text.as_bytes().chunk_by(|&a, &b| is_member(a.into()) == is_member(b.into()));
    runs.flat_map(str::from_utf8).collect()
}

fn places(runs: &[&str], is_member: impl Fn(char) -> bool) -> Vec<usize> {
    (0..runs.len()).filter(|&place| runs[place].starts_with(&is_member)).collect()
}
