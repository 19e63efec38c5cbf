//! How an instruction word lies in memory.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ByteOrder {
    #[default]
    Little,
    Big,
    /// Little-endian units of this many bytes, the most significant first, as in Thumb.
    LittleUnits(usize),
    /// Big-endian units of this many bytes, the least significant first, as in M68k.
    BigUnits(usize),
}

impl ByteOrder {
    /// Where a byte of a word of `size` bytes lies in memory. Index 0 is the least significant.
    pub(crate) fn position(self, index: usize, size: usize) -> usize {
        match self {
            ByteOrder::Little => index,
            ByteOrder::LittleUnits(unit) if size.is_multiple_of(unit) => {
                size - unit - index / unit * unit + index % unit
            }
            ByteOrder::LittleUnits(_) => index,
            ByteOrder::BigUnits(unit) if size.is_multiple_of(unit) => {
                index / unit * unit + unit - 1 - index % unit
            }
            ByteOrder::Big | ByteOrder::BigUnits(_) => size - 1 - index,
        }
    }

    /// The low 128 bits of the word that all of `bytes` make.
    #[inline]
    pub(crate) fn read(self, bytes: &[u8]) -> u128 {
        let byte = |index| u128::from(bytes[self.position(index, bytes.len())]);
        match (self, bytes) {
            (ByteOrder::Little, &[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]).into(),
            (ByteOrder::LittleUnits(2), &[a, b]) => u16::from_le_bytes([a, b]).into(),
            (ByteOrder::LittleUnits(2), &[a, b, c, d]) => u32::from_le_bytes([c, d, a, b]).into(),
            _ => (0..bytes.len().min(16)).rev().fold(0, |word, index| word << 8 | byte(index)),
        }
    }

    /// Lays `word` out over all of `bytes`, which start as zero.
    #[inline]
    pub(crate) fn write(self, word: u128, bytes: &mut [u8]) {
        let [a, b, c, d] = (word as u32).to_le_bytes();
        match (self, bytes.len()) {
            (ByteOrder::Little, 4) => bytes.copy_from_slice(&[a, b, c, d]),
            (ByteOrder::Little | ByteOrder::LittleUnits(2), 2) => bytes.copy_from_slice(&[a, b]),
            (ByteOrder::LittleUnits(2), 4) => bytes.copy_from_slice(&[c, d, a, b]),
            (_, size) => {
                for (index, byte) in word.to_le_bytes().into_iter().enumerate().take(size) {
                    bytes[self.position(index, size)] = byte;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ByteOrder::*;

    #[test]
    fn lays_out_a_word_and_reads_it_back() {
        for (order, expected) in [
            (Little, [0x44, 0x33, 0x22, 0x11]),
            (Big, [0x11, 0x22, 0x33, 0x44]),
            (LittleUnits(2), [0x22, 0x11, 0x44, 0x33]),
            (BigUnits(2), [0x33, 0x44, 0x11, 0x22]),
        ] {
            let mut bytes = [0; 4];
            order.write(0x11223344, &mut bytes);
            assert_eq!(bytes, expected, "{order:?}");
            assert_eq!(order.read(&bytes), 0x11223344, "{order:?}");
        }
    }
}
