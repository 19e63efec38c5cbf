//! The IT and VPT blocks that earlier instructions have opened.

use super::mnemonic::ALWAYS;
use crate::syntax::State;

/// Bytes that are no real code can open one IT block inside another. This many conditions are kept.
const DEEPEST: u32 = 6;

/// It fits in a [`State`].
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// Four bits for each instruction that is still to come in an IT block, the next one lowest.
    conditions: u32,
    condition_count: u32,
    /// A bit for each instruction that is still to come in a VPT block, set for `e`, under a one.
    turns: u32,
}

impl Block {
    /// The condition that an IT block gives the next instruction.
    #[inline]
    pub(super) fn condition(self) -> Option<u32> {
        (self.condition_count > 0).then_some(self.conditions & 15)
    }

    /// Whether the next instruction is in an IT block, with more of it to follow.
    pub(super) fn goes_on(self) -> bool {
        self.condition_count > 1
    }

    /// The letter that a VPT block gives the next instruction, if there is one.
    #[inline]
    pub(super) fn turn(self) -> &'static str {
        if self.turns > 1 { ["t", "e"][self.turns as usize & 1] } else { "" }
    }

    #[inline]
    pub(super) fn advance(&mut self) {
        if self.condition_count > 0 {
            self.conditions >>= 4;
            self.condition_count -= 1;
        } else {
            self.turns = if self.turns > 3 { self.turns >> 1 } else { 0 };
        }
    }

    /// `turns` has a `t` or an `e` for each instruction after the first.
    pub(super) fn open_it(&mut self, condition: u32, turns: &str) {
        for turn in turns.bytes().rev().chain(*b"t") {
            let own = condition.min(ALWAYS) ^ u32::from(turn == b'e');
            self.conditions = (self.conditions << 4 | own) & ((1 << (4 * DEEPEST)) - 1);
            self.condition_count = (self.condition_count + 1).min(DEEPEST);
        }
    }

    pub(super) fn open_vpt(&mut self, turns: &str) {
        self.turns = turns.bytes().rev().fold(1, |all, it| all << 1 | u32::from(it == b'e')) << 1;
    }
}

impl From<State> for Block {
    #[inline]
    fn from(state: State) -> Block {
        let bits = state.0 as u32;
        Block { conditions: bits >> 8, condition_count: bits >> 5 & 7, turns: bits & 31 }
    }
}

impl From<Block> for State {
    #[inline]
    fn from(block: Block) -> State {
        State((block.conditions << 8 | block.condition_count << 5 | block.turns).into())
    }
}

/// How the four bits of a mask stand for up to three letters. A one follows the letters' bits.
#[derive(Clone, Copy)]
pub(super) enum Mask {
    /// Each bit is the lowest of its instruction's condition. This is the first condition.
    It(u32),
    /// Each bit says whether the letter differs from the one before.
    Vpt,
}

impl Mask {
    pub(super) fn encode(self, turns: &str) -> u32 {
        let mut was_else = false;
        let bits = turns.bytes().fold(0, |bits, turn| {
            let is_else = turn == b'e';
            let reference = match self {
                Mask::It(condition) => condition.min(ALWAYS) & 1 == 1,
                Mask::Vpt => std::mem::replace(&mut was_else, is_else),
            };
            bits << 1 | u32::from(is_else != reference)
        });
        (bits << 1 | 1) << (3 - turns.len())
    }

    pub(super) fn decode(self, field: u32) -> &'static str {
        let mut all = MASKS.into_iter();
        all.find(|turns| self.encode(turns) == field).unwrap_or_default()
    }
}

/// After the first instruction of a block, each has the condition, or else its opposite.
pub(super) const MASKS: [&str; 15] =
    ["", "t", "e", "tt", "te", "et", "ee", "ttt", "tte", "tet", "tee", "ett", "ete", "eet", "eee"];
