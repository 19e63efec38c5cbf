//! Where text has moved between two versions of a file.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

/// Past this, the rest of the changed lines count as rewritten.
const LONGEST_DIFF: Duration = Duration::from_millis(20);

pub(crate) struct Shift {
    /// The text that both versions have, in order. The first run starts both, and the last ends both.
    runs: Vec<Run>,
}

#[derive(Clone, Copy)]
struct Run {
    from: usize,
    to: usize,
    length: usize,
}

impl Shift {
    pub(crate) fn between(from: &str, to: &str) -> Shift {
        let same = from.bytes().zip(to.bytes()).take_while(|(left, right)| left == right).count();
        let head = from.floor_char_boundary(same);
        let backwards = from[head..].bytes().rev().zip(to[head..].bytes().rev());
        let same = backwards.take_while(|(left, right)| left == right).count();
        let tail = from.len() - from.ceil_char_boundary(from.len() - same);

        let [old, new] = [from, to]
            .map(|text| text[head..text.len() - tail].split_inclusive('\n').collect::<Vec<&str>>());
        let bytes = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
        let deadline = Some(Instant::now() + LONGEST_DIFF);
        let mut runs = vec![Run { from: 0, to: 0, length: head }];
        let mut next = Run { from: head, to: head, length: 0 };
        for step in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
            let length = bytes(&old[step.old_range()]);
            if matches!(step, DiffOp::Equal { .. }) {
                runs.push(Run { length, ..next });
            }
            next.from += length;
            next.to += bytes(&new[step.new_range()]);
        }
        if from.len() > head || to.len() > head {
            runs.push(Run { length: tail, ..next });
        }
        Shift { runs }
    }

    /// Where a range is now, unless any of it has changed.
    pub(crate) fn exact(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let run = self.run_from(range.start);
        let start = run.to + (range.start - run.from);
        (range.end <= run.from + run.length).then(|| start..start + range.len())
    }

    /// Where a range is now, or what has taken its place.
    pub(crate) fn nearest(&self, range: &Range<usize>) -> Range<usize> {
        self.exact(range).unwrap_or_else(|| {
            let [start, end] = [range.start, range.end].map(|offset| {
                let run = self.run_from(offset);
                run.to + (offset - run.from).min(run.length)
            });
            start..end
        })
    }

    fn run_from(&self, offset: usize) -> Run {
        self.runs[self.runs.partition_point(|run| run.from <= offset) - 1]
    }
}

#[cfg(test)]
mod tests {
    use super::Shift;

    #[test]
    fn follows_lines_between_two_edits() {
        let shift = Shift::between("def A;\ndef B;\ndef C;\n", "def AA;\n\ndef B;\ndef D;\n");
        assert_eq!(shift.exact(&(11..12)), Some(13..14));
        assert_eq!(shift.exact(&(18..19)), None);
    }

    #[test]
    fn what_it_calls_unchanged_is_the_same_text() {
        let mut random = fastrand::Rng::with_seed(19);
        let mut text = || {
            String::from_iter(
                (0..random.usize(..12)).map(|_| ['a', 'é', 'è', '\n'][random.usize(..4)]),
            )
        };
        for _ in 0..2000 {
            let (from, to) = (text(), text());
            let shift = Shift::between(&from, &to);
            for (start, character) in from.char_indices() {
                let range = start..start + character.len_utf8();
                assert!(to.get(shift.nearest(&range)).is_some(), "{from:?} {to:?}");
                if let Some(moved) = shift.exact(&range) {
                    assert_eq!(from[range], to[moved]);
                }
            }
        }
    }
}
