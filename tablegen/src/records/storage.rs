//! Records as bytes, for a snapshot.
//!
//! The bytes are a format number, the field values as little-endian words, and the rest of the
//! model in postcard's encoding. Terms and layouts that were only steps on the way are left out.

use rustc_hash::FxHashMap;

use super::Records;
use crate::model::{Layout, LayoutId, Model, Slot, Term};
use crate::table::Table;

/// Goes up with any change to the serialized types of `model`, along with a reader of the old one.
const FORMAT: u8 = 1;

/// Why [`Records::from_bytes`] failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    #[error("the records have format {0}, which this version of tdgrok does not read")]
    Format(u8),
    #[error("the records are damaged")]
    Damaged,
}

impl Records {
    /// The same records always give the same bytes. They compress well.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut model = self.model.without_terms();
        share_layouts(&mut model, &self.model);
        let mut is_live = vec![false; self.model.terms.len()];
        let mark = |is_live: &mut [bool], term: Term| {
            if let Some(node) = term.node_index() {
                is_live[node] = true;
            }
        };
        model.each_root(|term| mark(&mut is_live, *term));
        for (index, operands) in self.model.terms.all_operands().rev() {
            if is_live[index] {
                operands.iter().for_each(|&operand| mark(&mut is_live, operand));
            }
        }
        let (terms, moved) = self.model.terms.retain(&is_live);
        model.terms = terms;
        model.each_root(|term| *term = moved(*term));

        let values = std::mem::take(&mut model.values);
        let mut bytes = Vec::with_capacity(2 * size_of_val(values.as_slice()));
        bytes.push(FORMAT);
        bytes.extend((values.len() as u32).to_le_bytes());
        bytes.extend(values.into_iter().flat_map(Term::to_le_bytes));
        postcard::to_extend(&(self.class_count, model), bytes).expect("a vector takes any bytes")
    }

    /// Reads what [`Self::to_bytes`] wrote. The caller's checksum must vouch for the bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (&format, rest) = bytes.split_first().ok_or(DecodeError::Damaged)?;
        if format != FORMAT {
            return Err(DecodeError::Format(format));
        }
        let (&count, rest) = rest.split_first_chunk().ok_or(DecodeError::Damaged)?;
        let size = u32::from_le_bytes(count) as usize * size_of::<Term>();
        let (values, rest) = rest.split_at_checked(size).ok_or(DecodeError::Damaged)?;
        let (class_count, mut model): (usize, Model) =
            postcard::from_bytes(rest).map_err(|_| DecodeError::Damaged)?;
        model.values = values.as_chunks().0.iter().copied().map(Term::from_le_bytes).collect();
        model.index_names();
        Ok(Self { class_count, ..Self::new(model) })
    }
}

/// Gives `model` one copy of each layout of `original` that a record or class has.
fn share_layouts(model: &mut Model, original: &Model) {
    let mut layouts: Table<LayoutId, Layout> = Table::default();
    let mut moved: Vec<Option<LayoutId>> = vec![None; original.layouts.len()];
    let mut by_slots: FxHashMap<Vec<Slot>, LayoutId> = FxHashMap::default();
    let of_records = model.records.rows_mut().iter_mut().map(|record| &mut record.layout);
    for layout in
        model.classes.rows_mut().iter_mut().map(|class| &mut class.layout).chain(of_records)
    {
        *layout = *moved[layout.index()].get_or_insert_with(|| {
            let slots =
                original.layouts[*layout].slots().iter().map(|&slot| Slot { symbol: None, ..slot });
            *by_slots
                .entry(slots.collect())
                .or_insert_with_key(|slots| layouts.push(Layout::new(slots.clone())))
        });
    }
    model.layouts = layouts;
}
