//! Whether bytes are an instance of an encoding string, such as `VEX.256.66.0F38.W0 18 /r`.
//!
//! This reads the notation as Intel's manual defines it, and knows nothing of the records.

const LEGACY_PREFIXES: [u8; 11] =
    [0x66, 0x67, 0xf0, 0xf2, 0xf3, 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65];

/// The fields of a VEX, XOP or EVEX prefix.
struct VectorPrefix {
    scheme: &'static str,
    map: u8,
    /// The byte that holds `W` and `pp`.
    middle: u8,
    /// It is `None` where a rounding may have taken its place.
    length: Option<u8>,
    /// The byte of EVEX that holds `ND` and `NF`.
    last: u8,
}

/// `mode` is 16, 32 or 64.
pub(super) fn describes(notation: &str, bytes: &[u8], mode: u32) -> bool {
    rest_after(notation, bytes, mode).is_some_and(<[u8]>::is_empty)
}

fn rest_after<'a>(notation: &str, bytes: &'a [u8], mode: u32) -> Option<&'a [u8]> {
    // A prefix that comes last is an instruction of its own.
    let count = bytes.split_last()?.1.iter().take_while(|it| LEGACY_PREFIXES.contains(it)).count();
    let (prefixes, mut rest) = bytes.split_at(count);
    let words: Vec<_> = notation.split(' ').filter(|&word| word != "NP").collect();
    let named = words.split_last()?.1.iter().map_while(|word| hex(word));
    let named: Vec<_> = named.take_while(|it| LEGACY_PREFIXES.contains(it)).collect();
    // An address can bring a segment or a size of its own, and 16-bit mode reverses both sizes.
    let agrees = |prefix: &u8| match prefix {
        0x66 | 0x67 if mode == 16 => true,
        // The notation is that of 64-bit mode, where a 32-bit address needs this.
        0x67 if mode == 32 && named.contains(prefix) && words.last() == Some(&"id") => true,
        0x66 | 0xf0 | 0xf2 | 0xf3 => named.contains(prefix) == prefixes.contains(prefix),
        _ => !named.contains(prefix) || prefixes.contains(prefix),
    };
    LEGACY_PREFIXES.iter().all(agrees).then_some(())?;

    let has_short_addresses = mode == if prefixes.contains(&0x67) { 32 } else { 16 };
    if mode == 64 && rest.len() > 1 && rest[0] & 0xf8 == 0x40 {
        rest = &rest[1..];
    }
    for word in &words[named.len()..] {
        let first = *rest.first()?;
        let size = match (*word, word.split_once(['+', '.'])) {
            ("REX.W", _) => (first & 0xf8 == 0x48).then_some(1),
            ("ib" | "cb" | "/is4", _) => Some(1),
            ("iw" | "cw", _) => Some(2),
            ("id" | "cd", _) => Some(4),
            ("io" | "co", _) => Some(8),
            ("/r", _) => operand_size(rest, has_short_addresses),
            (_, Some((opcode, "r"))) => (first & 0xf8 == hex(opcode)?).then_some(1),
            (_, Some((opcode, "cc"))) => (first & 0xf0 == hex(opcode)?).then_some(1),
            (_, Some(("REX2", fields))) => {
                let payload = rest.get(1)?;
                let found = format!("M{}.W{}", payload >> 7, payload >> 3 & 1);
                (first == 0xd5 && fields == found).then_some(2)
            }
            (_, Some(_)) => VectorPrefix::read(rest).filter(|it| it.0.is(word)).map(|it| it.1),
            _ if *word == format!("/{}", first >> 3 & 7) => operand_size(rest, has_short_addresses),
            _ => (first == hex(word)?).then_some(1),
        };
        rest = rest.get(size?..)?;
    }
    Some(rest)
}

/// The size of a ModRM byte with its SIB byte and its displacement.
fn operand_size(bytes: &[u8], has_short_addresses: bool) -> Option<usize> {
    let (kind, rm) = (bytes[0] >> 6, bytes[0] & 7);
    let has_sib = !has_short_addresses && kind != 3 && rm == 4;
    let base = if has_sib { bytes.get(1)? & 7 } else { rm };
    let (full, no_base) = if has_short_addresses { (2, 6) } else { (4, 5) };
    let displacement = match kind {
        0 if base == no_base => full,
        1 => 1,
        2 => full,
        _ => 0,
    };
    Some(1 + usize::from(has_sib) + displacement)
}

fn hex(word: &str) -> Option<u8> {
    u8::from_str_radix(word, 16).ok()
}

impl VectorPrefix {
    /// It comes with its size.
    fn read(bytes: &[u8]) -> Option<(VectorPrefix, usize)> {
        let older = |scheme, map, middle: u8| VectorPrefix {
            scheme,
            map,
            middle,
            length: Some(middle >> 2 & 1),
            last: 0,
        };
        Some(match *bytes {
            [0xc5, middle, ..] => (older("VEX", 1, middle & 0x7f), 2),
            [0xc4, map, middle, ..] => (older("VEX", map & 0x1f, middle), 3),
            [0x8f, map, middle, ..] => (older("XOP", map & 0x1f, middle), 3),
            [0x62, map, middle, last, _, mod_rm, ..] => {
                let may_round = last & 0x10 != 0 && mod_rm >= 0xc0;
                let length = (!may_round).then_some(last >> 5 & 3);
                (VectorPrefix { scheme: "EVEX", map: map & 7, middle, length, last }, 4)
            }
            _ => return None,
        })
    }

    fn is(&self, word: &str) -> bool {
        let parts: Vec<_> = word.split('.').collect();
        let has = |part: &str| parts.contains(&part);
        let map = match self.map {
            1..=3 => ["0F", "0F38", "0F3A"][usize::from(self.map) - 1].to_owned(),
            4..=7 => format!("MAP{}", self.map),
            _ => format!("{:X}", self.map),
        };
        let prefix = ["66", "F3", "F2"].into_iter().position(has).map_or(0, |at| at + 1);
        parts[0] == self.scheme
            && has(&map)
            && prefix == usize::from(self.middle & 3)
            && (has("WIG") || has(&format!("W{}", self.middle >> 7)))
            && (has("LIG") || self.length.is_none_or(|it| has(&(128 << it).to_string())))
            && (self.map != 4 || has("ND") == (self.last & 0x10 != 0))
            && (!has("NF") || self.last & 4 != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::describes;

    #[test]
    fn every_part_of_a_notation_must_be_in_the_bytes() {
        let broadcast = [0xc4, 0xe2, 0x7d, 0x18, 0x44, 0x24, 0x08];
        assert!(describes("VEX.256.66.0F38.W0 18 /r", &broadcast, 64));
        for wrong in ["VEX.128.66.0F38.W0 18 /r", "VEX.256.0F38.W0 18 /r", "VEX.256.66.0F.W0 18 /r"]
        {
            assert!(!describes(wrong, &broadcast, 64), "{wrong}");
        }
        let add = [0x48, 0x81, 0xc1, 0, 1, 0, 0];
        assert!(describes("REX.W 81 /0 id", &add, 64));
        for wrong in ["81 /0 id", "REX.W 81 /1 id", "REX.W 81 /0 ib", "66 REX.W 81 /0 id"] {
            assert!(!describes(wrong, &add, 64), "{wrong}");
        }
    }
}
