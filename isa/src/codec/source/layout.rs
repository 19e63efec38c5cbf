//! Where the items of a block lie, and so what an expression of its labels comes to.

use rustc_hash::FxHashMap;

use super::resolve::Meaning;
use super::sites::{self, Site};
use super::{Content, Item, Reader};
use crate::syntax::Cursor;

/// An expression that moves this far when its section does is an address in that section.
const SHIFT: i64 = 1 << 40;

#[derive(Default)]
pub(super) struct Layout {
    /// The items that define each name, in their order.
    labels: FxHashMap<String, Vec<usize>>,
    /// Each item's section and address. It is empty until the sizes are first known.
    places: Vec<(usize, u64)>,
}

impl Layout {
    pub(super) fn new(items: &[Item]) -> Layout {
        let mut layout = Layout::default();
        for (index, item) in items.iter().enumerate() {
            if let Content::Label(name) = &item.content {
                layout.labels.entry(name.clone()).or_default().push(index);
            }
        }
        layout
    }

    pub(super) fn address(&self, index: usize) -> u64 {
        self.places.get(index).map_or(0, |place| place.1)
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        self.labels.contains_key(name)
    }

    pub(super) fn is_ambiguous(&self, name: &str) -> bool {
        self.labels.get(name).is_some_and(|definitions| definitions.len() > 1)
    }

    /// `code_size` gives the bytes of the instructions of the item with an index.
    pub(super) fn place(&mut self, items: &[Item], code_size: impl Fn(usize) -> u64) {
        let mut ends: FxHashMap<usize, u64> = FxHashMap::default();
        let places = items.iter().enumerate().map(|(index, item)| {
            let end = ends.entry(item.section).or_default();
            let start = *end;
            *end = start.wrapping_add(match item.content {
                Content::Space(size) => size,
                Content::Alignment { multiple, most } => {
                    Some((multiple - start % multiple) % multiple)
                        .filter(|&it| it <= most)
                        .unwrap_or(0)
                }
                _ => code_size(index),
            });
            (item.section, start)
        });
        self.places = places.collect();
    }

    /// What a site in the statement of the item with this index comes to.
    pub(super) fn meaning(
        &self,
        reader: &Reader,
        items: &[Item],
        index: usize,
        site: &Site,
        text: &str,
    ) -> Meaning {
        let expression = &text[site.place.clone()];
        let value = |shift: i64| {
            let numbers = sites::with_values(expression, |name| {
                let place = || {
                    self.label(name, index).filter(|&it| items[it].section == items[index].section)
                };
                let address = || Some((self.address(place()?) as i64).wrapping_add(shift));
                reader.constants.get(name).copied().or_else(address)
            })?;
            let mut cursor = Cursor::new(&numbers);
            cursor.integer().filter(|_| cursor.at_end())
        };
        match value(0).zip(value(SHIFT)).filter(|_| site.operator.is_none()) {
            Some((number, moved)) if number == moved => Meaning::Number(number),
            Some((address, moved))
                if moved.wrapping_sub(address) == SHIFT
                    && !reader.globals.contains(&site.symbol) =>
            {
                match self.places.get(index) {
                    Some(&(_, own)) => Meaning::Distance(address.wrapping_sub(own as i64)),
                    None => Meaning::Near,
                }
            }
            _ => Meaning::ForLinker,
        }
    }

    /// The item that a name means, in the statement of the item with this index.
    fn label(&self, name: &str, index: usize) -> Option<usize> {
        if name == "." {
            return Some(index);
        }
        let is_numbered = name.starts_with(|it: char| it.is_ascii_digit());
        let definitions =
            self.labels.get(if is_numbered { &name[..name.len() - 1] } else { name })?;
        let next = definitions.partition_point(|&it| it < index);
        match name.as_bytes().last() {
            Some(b'f') if is_numbered => definitions.get(next).copied(),
            Some(b'b') if is_numbered => definitions.get(next.checked_sub(1)?).copied(),
            _ => definitions.first().copied(),
        }
    }
}
