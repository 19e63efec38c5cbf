//! The table of instructions. Its rows have one size, so they are read where they are stored.

use serde::{Deserialize, Serialize};

use super::stored::Shared;
use super::{EncodingRow, Id, InstructionId, Mode, OperandListId, RequirementId, StringId};

/// What a row is made from.
pub(crate) struct InstructionRow {
    pub(crate) name: StringId,
    /// Whether its position in the table is its opcode.
    pub(crate) has_opcode: bool,
    pub(crate) mnemonic: StringId,
    /// The word that the manual lists it under, or the empty string.
    pub(crate) headword: StringId,
    pub(crate) asm_string: StringId,
    pub(crate) decoder_namespace: StringId,
    pub(crate) mode: Option<Mode>,
    pub(crate) variant: StringId,
    pub(crate) post_encoder: StringId,
    pub(crate) is_pseudo: bool,
    pub(crate) is_codegen_only: bool,
    pub(crate) is_parser_only: bool,
    pub(crate) operands: OperandListId,
    pub(crate) requirement: RequirementId,
    pub(crate) encoding: Option<EncodingRow>,
    /// This is the encoding after the target's `PostEncoder`, if the record names a method.
    pub(crate) post_encoding: Option<EncodingRow>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Rows {
    rows: Shared,
    /// These are apart, since nearly half of the records have none.
    encodings: Shared,
}

/// It has a little-endian `u32` for each [`Column`].
#[derive(Clone, Copy)]
pub(super) struct Row<'a>(&'a [u8; ROW_SIZE]);

#[derive(Clone, Copy)]
pub(super) enum Column {
    Name,
    Mnemonic,
    Headword,
    AsmString,
    DecoderNamespace,
    Variant,
    PostEncoder,
    Operands,
    Requirement,
    ModeFeature,
    /// The position of the encoding. Any post-encoding comes right after it.
    Encoding,
    /// It has a bit for each [`Flag`].
    Flags,
}

#[derive(Clone, Copy)]
pub(super) enum Flag {
    HasOpcode,
    IsPseudo,
    IsCodegenOnly,
    IsParserOnly,
    HasMode,
    IsModeOn,
    HasEncoding,
    HasPostEncoding,
}

const ROW_SIZE: usize = (Column::Flags as usize + 1) * size_of::<u32>();
/// An encoding is its blank word, and then the ids of its layout and its origins.
const ENCODING_SIZE: usize = size_of::<u128>() + 2 * size_of::<u32>();

impl Rows {
    pub(crate) fn new(all: &[InstructionRow]) -> Rows {
        let (mut rows, mut encodings) = (Vec::new(), Vec::new());
        for row in all {
            let cells = row.cells(encodings.len() / ENCODING_SIZE);
            rows.extend(cells.iter().flat_map(|&cell| (cell as u32).to_le_bytes()));
            for encoding in row.encoding.iter().chain(&row.post_encoding) {
                let ids = [encoding.layout.index(), encoding.origins.index()];
                encodings.extend(encoding.blank.to_le_bytes());
                encodings.extend(ids.iter().flat_map(|&id| (id as u32).to_le_bytes()));
            }
        }
        Rows { rows: Shared::new(rows), encodings: Shared::new(encodings) }
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len() / ROW_SIZE
    }

    #[inline]
    pub(super) fn get(&self, id: InstructionId) -> Row<'_> {
        Row(&self.rows.as_chunks().0[id.index()])
    }

    #[inline]
    pub(super) fn encoding(&self, row: Row, is_post_encoded: bool) -> Option<EncodingRow> {
        let is_changed = is_post_encoded && row.has(Flag::HasPostEncoding);
        let first = row.has(Flag::HasEncoding).then(|| row.number(Column::Encoding))?;
        let stored: &[u8; ENCODING_SIZE] =
            &self.encodings.as_chunks().0[first + usize::from(is_changed)];
        let (blank, ids) = stored.split_first_chunk()?;
        Some(EncodingRow {
            blank: u128::from_le_bytes(*blank),
            layout: Id::new(number_at(ids, 0)),
            origins: Id::new(number_at(ids, 1)),
        })
    }
}

impl Row<'_> {
    #[inline]
    pub(super) fn id<I: Id>(self, column: Column) -> I {
        I::new(self.number(column))
    }

    #[inline]
    pub(super) fn has(self, flag: Flag) -> bool {
        self.number(Column::Flags) >> flag as u32 & 1 == 1
    }

    #[inline]
    pub(super) fn mode(self) -> Option<Mode> {
        let is_on = self.has(Flag::IsModeOn);
        self.has(Flag::HasMode).then(|| Mode { feature: self.id(Column::ModeFeature), is_on })
    }

    #[inline]
    fn number(self, column: Column) -> usize {
        number_at(self.0, column as usize)
    }
}

impl InstructionRow {
    /// They are in the order of [`Column`].
    fn cells(&self, encoding_position: usize) -> [usize; ROW_SIZE / size_of::<u32>()] {
        let flags = [
            (Flag::HasOpcode, self.has_opcode),
            (Flag::IsPseudo, self.is_pseudo),
            (Flag::IsCodegenOnly, self.is_codegen_only),
            (Flag::IsParserOnly, self.is_parser_only),
            (Flag::HasMode, self.mode.is_some()),
            (Flag::IsModeOn, self.mode.is_some_and(|mode| mode.is_on)),
            (Flag::HasEncoding, self.encoding.is_some()),
            (Flag::HasPostEncoding, self.post_encoding.is_some()),
        ];
        [
            self.name.index(),
            self.mnemonic.index(),
            self.headword.index(),
            self.asm_string.index(),
            self.decoder_namespace.index(),
            self.variant.index(),
            self.post_encoder.index(),
            self.operands.index(),
            self.requirement.index(),
            self.mode.map_or(0, |mode| mode.feature.index()),
            encoding_position,
            flags.iter().map(|&(flag, is_set)| usize::from(is_set) << flag as u32).sum(),
        ]
    }
}

#[inline]
fn number_at(bytes: &[u8], position: usize) -> usize {
    u32::from_le_bytes(bytes.as_chunks().0[position]) as usize
}
