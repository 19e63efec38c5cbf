//! Records as bytes, for a snapshot.
//!
//! Each piece is a format's number, a hash of the piece before it, and then `model::stored`'s form. So
//! the last piece stands for all of the records.

use xxhash_rust::xxh3::xxh3_64;

use super::Records;
use crate::model::{Model, Term, Written, read_onto};

/// Goes up with any change to the stored form, along with a reader of the old one.
const FORMAT: u8 = 2;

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
        stored_piece(&self.model, self.class_count, &mut Written::keeping_texts(), &[])
    }

    /// Reads what [`Self::to_bytes`] wrote. The caller's checksum must vouch for the bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        Self::from_pieces(&[bytes])
    }

    /// Reads the two pieces that a [`Beginning`](crate::Beginning) wrote, or a whole one.
    /// A [`Text`](crate::Text) of the evaluation means nothing to records that were in pieces.
    pub fn from_pieces(pieces: &[impl AsRef<[u8]>]) -> Result<Self, DecodeError> {
        let (mut model, mut class_count) = (Model::default(), 0);
        let mut before: &[u8] = &[];
        for piece in pieces.iter().map(AsRef::as_ref) {
            let hash = xxh3_64(std::mem::replace(&mut before, piece)).to_le_bytes();
            class_count = match piece.split_first() {
                Some((&FORMAT, bytes)) => {
                    bytes.strip_prefix(&hash).and_then(|it| read_onto(&mut model, it))
                }
                Some((1, bytes)) => read_format_1(&mut model, bytes),
                Some((&format, _)) => return Err(DecodeError::Format(format)),
                None => None,
            }
            .ok_or(DecodeError::Damaged)?;
        }
        model.index_names();
        Ok(Self { class_count, ..Self::new(model) })
    }
}

pub(crate) fn stored_piece(
    model: &Model,
    class_count: usize,
    written: &mut Written,
    before: &[u8],
) -> Vec<u8> {
    written.write_rest(model, class_count, [&[FORMAT][..], &xxh3_64(before).to_le_bytes()].concat())
}

/// It has the field values as little-endian words, and then the model in postcard's encoding.
fn read_format_1(model: &mut Model, bytes: &[u8]) -> Option<usize> {
    let (&count, rest) = bytes.split_first_chunk()?;
    let size = u32::from_le_bytes(count) as usize * size_of::<Term>();
    let (values, rest) = rest.split_at_checked(size)?;
    let class_count;
    (class_count, *model) = postcard::from_bytes(rest).ok()?;
    model.values = values.as_chunks().0.iter().copied().map(Term::from_le_bytes).collect();
    Some(class_count)
}
