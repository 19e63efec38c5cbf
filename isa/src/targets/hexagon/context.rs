//! What the earlier words of a packet leave for the next one.

use crate::syntax::State;

/// Bits 15-14 of a word say where its packet ends, and whether that ends a loop.
pub(super) const PARSE_SHIFT: u32 = 14;
pub(super) const DUPLEX: u32 = 0;
pub(super) const NOT_END: u32 = 1;
pub(super) const LOOP_END: u32 = 2;
pub(super) const END: u32 = 3;

pub(super) const PACKET_LIMIT: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    /// How many words come before.
    pub(super) position: u8,
    /// Bit 0 is for the inner loop and bit 1 for the outer one.
    pub(super) loop_ends: u8,
    /// The upper 26 bits of the next constant.
    pub(super) extender: Option<u32>,
    /// The latest instruction comes first. Extenders do not count.
    earlier: [Option<Producer>; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Producer {
    pub(super) is_vector: bool,
    pub(super) result: Produced,
    /// The encoding of its register.
    pub(super) number: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Produced {
    Nothing,
    Scalar,
    Vector,
    Pair,
}

const ALL_PRODUCED: [Produced; 4] =
    [Produced::Nothing, Produced::Scalar, Produced::Vector, Produced::Pair];

impl Context {
    /// The context after a word with these parse bits. It is an extender or else has a `producer`.
    pub(super) fn after(self, word: u32, producer: Option<Producer>) -> Context {
        let parse_bits = word >> PARSE_SHIFT & 3;
        if matches!(parse_bits, END | DUPLEX) || usize::from(self.position) + 1 == PACKET_LIMIT {
            return Context::default();
        }
        let [first, second, _] = self.earlier;
        Context {
            position: self.position + 1,
            loop_ends: self.loop_ends | u8::from(parse_bits == LOOP_END) << self.position & 3,
            extender: producer.is_none().then_some((word >> 16 & 0xfff) << 14 | word & 0x3fff),
            earlier: if producer.is_some() { [producer, first, second] } else { self.earlier },
        }
    }

    /// The register that the field of a `.new` operand selects: whether it is a vector, and its number.
    pub(super) fn new_value(self, field: u64, is_vector: bool) -> Option<(bool, u8)> {
        let mut counted =
            self.earlier.into_iter().flatten().filter(|it| it.is_vector || !is_vector);
        let Producer { result, number, .. } =
            counted.nth((field as usize >> 1 & 3).checked_sub(1)?)?;
        match (result, field as u8 & 1) {
            (Produced::Pair, half) => Some((true, number ^ half)),
            (Produced::Scalar | Produced::Vector, 0) => Some((result == Produced::Vector, number)),
            _ => None,
        }
    }
}

impl From<State> for Context {
    fn from(State(bits): State) -> Context {
        let producer = |index: usize| {
            let bits = bits >> (32 + 9 * index);
            let (is_vector, result) = (bits & 2 != 0, ALL_PRODUCED[bits as usize >> 2 & 3]);
            (bits & 1 != 0).then_some(Producer {
                is_vector,
                result,
                number: (bits >> 4) as u8 & 31,
            })
        };
        let extender = (bits & 16 != 0).then_some(bits as u32 >> 6);
        Context {
            position: bits as u8 & 3,
            loop_ends: bits as u8 >> 2 & 3,
            extender,
            earlier: std::array::from_fn(producer),
        }
    }
}

impl From<Context> for State {
    fn from(Context { position, loop_ends, extender, earlier }: Context) -> State {
        let packed = |it: Producer| {
            1 | u64::from(it.is_vector) << 1
                | (it.result as u64) << 2
                | u64::from(it.number & 31) << 4
        };
        let earlier =
            earlier.into_iter().rev().fold(0, |bits, it| bits << 9 | it.map_or(0, packed));
        let extender = extender.map_or(0, |it| u64::from(it) << 6 | 16);
        State(earlier << 32 | extender | u64::from(loop_ends << 2 | position))
    }
}
