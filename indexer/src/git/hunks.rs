//! The lines that differ between two texts. Blame depends on choosing the ones that git would.

use gix_imara_diff::{Algorithm, Diff, InternedInput};
use tdgrok_store::Hunk;

/// git leaves out a common end in blocks of this many bytes, which bears on the lines that it pairs.
const BLOCK: usize = 1024;

pub(crate) fn hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let blocks =
        old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|it| it.0 == it.1);
    let common = blocks.count() * BLOCK;
    let unread =
        memchr::memchr(b'\n', &old[old.len() - common..]).map_or(0, |end| common - end - 1);
    let input = InternedInput::new(&old[..old.len() - unread], &new[..new.len() - unread]);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let hunk = |it: gix_imara_diff::Hunk| {
        Hunk([
            it.before.start,
            it.before.end - it.before.start,
            it.after.start,
            it.after.end - it.after.start,
        ])
    };
    diff.hunks().map(hunk).collect()
}
