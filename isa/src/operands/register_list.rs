//! Lists of registers in braces.
//!
//! Where each possible list is a tuple in a register class, [`tuple_names`] lets [`Registers`]
//! spell it. Where the field is a mask or a count, [`parse_ranges`] reads the members.
//!
//! [`Registers`]: super::Registers

use std::ops::RangeInclusive;

use crate::model::{Isa, Register};
use crate::syntax::Cursor;

/// Gives `{ v0, v1, v2 }`, and for neighbours also `{ v0 - v2 }`. The printed one comes first, and
/// that is the range if `prefers_range` holds for the members' names.
pub(crate) fn tuple_names(
    isa: &Isa,
    list: &Register,
    name: impl Fn(&Register) -> String,
    prefers_range: impl Fn(&[String]) -> bool,
) -> Vec<String> {
    let is_tuple = list.asm_name.is_empty();
    let parts = list.sub_registers.iter().map(|&part| isa.register(part));
    let members: Vec<_> = if is_tuple { parts.collect() } else { vec![list] };
    let written: Vec<_> = members.iter().map(|member| name(member)).collect();
    let mut names = vec![format!("{{ {} }}", written.join(", "))];
    if let [first, .., last] = &written[..]
        && members.windows(2).all(|pair| pair[1].encoding.checked_sub(pair[0].encoding) == Some(1))
    {
        names.insert(usize::from(!prefers_range(&written)), format!("{{ {first} - {last} }}"));
    }
    names
}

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
