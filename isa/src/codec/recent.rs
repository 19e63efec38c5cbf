//! The answers to recent lines of a stream. Compiled code repeats most of its instructions.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::syntax::State;

/// A shorter stream would not pay for the table.
const LINES_BEFORE_USE: usize = 256;
/// A miss costs about a quarter of what a hit saves. Once the misses are this far ahead, the table
/// rests for a while.
const MOST_DEBT: usize = 4096;
const HIT_WORTH: usize = 4;
const LINES_OF_REST: usize = 8 * MOST_DEBT;
/// With these limits it all fits in a core's cache.
const SLOT_COUNT: usize = 1 << 14;
const TEXT_LIMIT: usize = 1 << 20;

/// A line has one slot, and takes it from whichever line had it.
pub(super) struct Recent {
    slots: Vec<Slot>,
    /// It holds each line, and right after it its answer.
    text: String,
    lines_to_pass: usize,
    debt: usize,
}

/// An unused one says, rightly, that an empty line has an empty answer and changes no state.
#[derive(Clone, Copy, Default)]
struct Slot {
    start: u32,
    line_length: u8,
    answer_length: u8,
    /// More bits of the line's hash, so that most other lines need no comparison.
    tag: u16,
    before: State,
    after: State,
}

impl Default for Recent {
    fn default() -> Recent {
        Recent { slots: Vec::new(), text: String::new(), lines_to_pass: LINES_BEFORE_USE, debt: 0 }
    }
}

impl Recent {
    /// Appends the answer to a line that has come before in the same state. Any other line goes to
    /// `translate`, which says whether its answer may be repeated.
    #[inline]
    pub(super) fn answer(
        &mut self,
        line: &str,
        state: &mut State,
        output: &mut String,
        translate: impl FnOnce(&mut State, &mut String) -> bool,
    ) {
        if self.lines_to_pass > 0 {
            self.lines_to_pass -= 1;
            translate(state, output);
            return;
        }
        self.slots.resize(SLOT_COUNT, Slot::default());
        let hash = FxBuildHasher.hash_one(line);
        let (index, tag) = (hash as usize % SLOT_COUNT, (hash >> 32) as u16);
        let slot = self.slots[index];
        if slot.tag == tag && slot.before == *state {
            let (known, rest) = self.text[slot.start as usize..].split_at(slot.line_length.into());
            if known == line {
                *state = slot.after;
                self.debt = self.debt.saturating_sub(HIT_WORTH);
                return output.push_str(&rest[..slot.answer_length.into()]);
            }
        }

        self.debt += 1;
        if self.debt > MOST_DEBT {
            (self.debt, self.lines_to_pass) = (0, LINES_OF_REST);
        }
        let (before, answer_start) = (*state, output.len());
        if translate(state, output)
            && let answer = &output[answer_start..]
            && let (Ok(line_length), Ok(answer_length)) =
                (line.len().try_into(), answer.len().try_into())
        {
            if self.text.len() > TEXT_LIMIT {
                self.text.clear();
                self.slots.fill(Slot::default());
            }
            let (start, after) = (self.text.len() as u32, *state);
            self.slots[index] = Slot { start, line_length, answer_length, tag, before, after };
            self.text.extend([line, answer]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_only_what_translating_would_give() {
        let (mut recent, mut random) = (Recent::default(), fastrand::Rng::with_seed(1));
        let (mut state, mut translated) = (State::default(), 0);
        for _ in 0..200_000 {
            let bits = random.u32(1..20);
            let number = random.u32(..1 << bits);
            let (line, mut output) = (format!("{number:12}"), String::new());
            let (expected, after) =
                (format!("{number} {state:?}"), State(u8::from(number < 2).into()));
            let mut was_translated = false;
            recent.answer(&line, &mut state, &mut output, |state, output| {
                (*state, *output, was_translated) = (after, expected.clone(), true);
                number != 3
            });
            assert_eq!((output, state), (expected, after));
            assert!(was_translated || number != 3);
            translated += usize::from(was_translated);
        }
        assert!(translated < 150_000, "{translated}");
    }
}
