use std::ops::Range;

use serde::Serialize;

/// Lines longer than this many bytes are cut.
const LENGTH: usize = 400;
/// How much of a cut line is kept before the mark.
const LEAD: usize = 120;

/// A line, or the part of a very long one that holds the mark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Excerpt {
    pub text: String,
    /// This counts bytes of `text`.
    pub marked: Range<usize>,
    pub cut_before: bool,
    pub cut_after: bool,
}

impl Excerpt {
    pub fn around(line: &str, marked: Range<usize>) -> Excerpt {
        let latest_start = line.len().saturating_sub(LENGTH);
        let start = line.floor_char_boundary(marked.start.saturating_sub(LEAD).min(latest_start));
        let end = line.ceil_char_boundary(start + LENGTH);
        Excerpt {
            text: line[start..end].to_owned(),
            marked: marked.start.min(end) - start..marked.end.min(end) - start,
            cut_before: start > 0,
            cut_after: end < line.len(),
        }
    }
}

/// The byte offset after `characters` characters, or the end of the text.
pub(crate) fn byte_offset(text: &str, characters: u32) -> usize {
    let characters = characters as usize;
    if text.get(..characters).is_some_and(str::is_ascii) {
        return characters;
    }
    text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset)
}

#[cfg(test)]
mod tests {
    use super::Excerpt;

    #[test]
    fn keeps_a_short_line_whole() {
        let excerpt = Excerpt::around("def A : B;", 8..9);
        assert_eq!((excerpt.text.as_str(), excerpt.marked), ("def A : B;", 8..9));
        assert!(!excerpt.cut_before && !excerpt.cut_after);
    }

    #[test]
    fn cuts_a_long_line_round_the_mark() {
        let line = format!("{}needle", "é".repeat(10_000));
        let excerpt = Excerpt::around(&line, 20_000..20_006);
        assert_eq!(&excerpt.text[excerpt.marked], "needle");
        assert!(excerpt.cut_before && !excerpt.cut_after && excerpt.text.len() <= 402);
    }
}
