//! Numbers in columns, each stored as its distance from the one above it.
//!
//! Most ids and offsets of a table rise slowly from row to row, so their distances take one byte
//! and repeat, which compresses far better than whole rows do.

/// Values of different sorts share a column, as a term's tags do. Each sort has its own lane, in
/// which the distances are measured.
const LANE_BITS: u32 = 3;

#[derive(Clone, Default)]
pub(super) struct ColumnWriter {
    bytes: Vec<u8>,
    last: [u32; 1 << LANE_BITS],
}

/// Past its end it reads zeros.
#[derive(Default)]
pub(super) struct ColumnReader<'a> {
    bytes: &'a [u8],
    last: [u32; 1 << LANE_BITS],
}

/// Columns, and the one that the next number belongs to.
#[derive(Default)]
pub(super) struct Columns<C> {
    all: Vec<C>,
    pub(super) position: usize,
    /// One past the last column that has been used.
    end: usize,
}

impl<C: Default> Columns<C> {
    #[inline]
    pub(super) fn next(&mut self) -> &mut C {
        if self.position == self.end {
            self.end += 1;
            self.all.resize_with(self.end.max(self.all.len()), C::default);
        }
        self.position += 1;
        &mut self.all[self.position - 1]
    }

    /// Goes on after every column that has been used, so that the next table shares none.
    pub(super) fn start_table(&mut self) {
        self.position = self.end;
    }
}

impl Columns<ColumnWriter> {
    pub(super) fn join_onto(self, bytes: Vec<u8>) -> Vec<u8> {
        let mut joined = ColumnWriter { bytes, ..ColumnWriter::default() };
        joined.plain(self.all.len() as u64);
        self.all.iter().for_each(|column| joined.bytes(&column.bytes));
        joined.bytes
    }
}

/// What [`Columns::join_onto`] joined.
pub(super) fn split(bytes: &[u8]) -> Option<Columns<ColumnReader<'_>>> {
    let mut joined = ColumnReader { bytes, ..ColumnReader::default() };
    let count = Some(joined.plain()).filter(|&count| (1..bytes.len() as u64).contains(&count))?;
    let column = |_| {
        let bytes = Some(&mut joined).filter(|it| !it.bytes.is_empty())?.bytes()?;
        Some(ColumnReader { bytes, ..ColumnReader::default() })
    };
    Some(Columns { all: (0..count).map(column).collect::<Option<_>>()?, position: 0, end: 0 })
}

impl ColumnWriter {
    #[inline]
    pub(super) fn plain(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    #[inline]
    pub(super) fn near(&mut self, number: u32) {
        let distance = self.distance(0, number);
        self.plain(distance);
    }

    #[inline]
    pub(super) fn in_lane(&mut self, lane: u32, number: u32) {
        let distance = self.distance(lane, number);
        self.plain(distance << LANE_BITS | u64::from(lane));
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.plain(bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    /// The sign is in the lowest bit.
    #[inline]
    fn distance(&mut self, lane: u32, number: u32) -> u64 {
        let last = std::mem::replace(&mut self.last[lane as usize], number);
        let distance = number.wrapping_sub(last).cast_signed();
        (distance << 1 ^ distance >> 31).cast_unsigned().into()
    }
}

impl<'a> ColumnReader<'a> {
    #[inline]
    pub(super) fn plain(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        while let Some(&byte) = self.bytes.split_off_first() {
            number |= u64::from(byte & 0x7f).wrapping_shl(shift);
            if byte < 0x80 {
                break;
            }
            shift += 7;
        }
        number
    }

    #[inline]
    pub(super) fn near(&mut self) -> u32 {
        let distance = self.plain();
        self.advance(0, distance)
    }

    /// Gives the lane and the number.
    #[inline]
    pub(super) fn in_lane(&mut self) -> (u32, u32) {
        let stored = self.plain();
        let lane = stored as u32 & ((1 << LANE_BITS) - 1);
        (lane, self.advance(lane, stored >> LANE_BITS))
    }

    pub(super) fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.plain() as usize;
        self.bytes.split_off(..length)
    }

    #[inline]
    fn advance(&mut self, lane: u32, distance: u64) -> u32 {
        let (last, distance) = (&mut self.last[lane as usize], distance as u32);
        *last = last.wrapping_add(distance >> 1 ^ (distance & 1).wrapping_neg());
        *last
    }
}
