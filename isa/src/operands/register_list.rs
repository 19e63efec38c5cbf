//! Lists of registers in braces, whose field is a mask or a count.

use std::ops::RangeInclusive;

use crate::syntax::Cursor;

/// Reads a list such as `{r0, r4-r7}`. `member` reads one register and gives its number, and `add`
/// takes each range of those or refuses it.
pub(crate) fn parse_ranges(
    cursor: &mut Cursor,
    member: impl Fn(&mut Cursor) -> Option<usize>,
    mut add: impl FnMut(RangeInclusive<usize>) -> Option<()>,
) -> Option<()> {
    cursor.require("{")?;
    loop {
        let first = member(cursor)?;
        let last = if cursor.eat(b'-') { member(cursor).filter(|&it| it > first)? } else { first };
        add(first..=last)?;
        if !cursor.eat(b',') {
            return cursor.require("}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_members_and_ranges() {
        let ranges = |text| {
            let mut ranges = Vec::new();
            let member = |cursor: &mut Cursor| cursor.identifier().strip_prefix('r')?.parse().ok();
            let add = |range| {
                ranges.push(range);
                Some(())
            };
            parse_ranges(&mut Cursor::new(text), member, add).map(|()| ranges)
        };
        assert_eq!(ranges("{r0, r4 - r7}"), Some(vec![0..=0, 4..=7]));
        for refused in ["{}", "{r1,}", "{r2-r1}", "{r1", "r1}"] {
            assert_eq!(ranges(refused), None, "{refused}");
        }
    }
}
