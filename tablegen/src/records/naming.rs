//! The part that each instantiation had in a record's name.
//!
//! Nothing is kept of how a name was pasted together. It is worked out afterwards, by looking in
//! the name for each frame's `NAME` or loop variable.

use std::ops::Range;

use super::Record;
use super::origin::Binder;
use crate::model::FrameKind;

impl Record<'_> {
    /// Its name, cut into the pieces that different frames gave. Each has a position in
    /// [`Self::origin`].
    pub fn name_pieces(self) -> Vec<(String, usize)> {
        let (model, name) = (self.model(), self.name());
        // Each byte notes the frame that it came from. Outer frames claim parts of inner ones.
        let mut givers = vec![0; name.len()];
        let (mut giver, mut window) = (0, 0..name.len());
        for (index, binder) in (1..).zip(self.binders()).filter(|_| !self.is_anonymous()) {
            let Some(piece) = binder.values.first().and_then(|&it| model.as_pasted(it)) else {
                continue;
            };
            let is_loop = model.provenance.sites[binder.site].kind == FrameKind::Foreach;

            let starts =
                name[window.clone()].match_indices(&piece).map(|(start, _)| window.start + start);
            let mut ranges = starts.map(|start| start..start + piece.len());
            let is_unclaimed =
                |range: &Range<usize>| givers[range.clone()].iter().all(|&by| by == giver);
            // Inner loops tend to come last in a name.
            let found = if is_loop {
                ranges.filter(is_unclaimed).last()
            } else {
                ranges.find(is_unclaimed)
            };
            match found {
                Some(range) if !is_loop => {
                    givers[range.clone()].fill(index);
                    (giver, window) = (index, range);
                }
                Some(range) if self.is_named_by(&binder, giver) => givers[range].fill(index),
                None if !is_loop => break,
                _ => {}
            }
        }
        let mut start = 0;
        let piece = |run: &[usize]| {
            start += run.len();
            (name[start - run.len()..start].to_owned(), run[0])
        };
        givers.chunk_by(|left, right| left == right).map(piece).collect()
    }

    /// Whether the name written at frame `giver` uses this loop's variable.
    fn is_named_by(self, looped: &Binder, giver: usize) -> bool {
        let (model, provenance) = (self.model(), &self.model().provenance);
        let site = match giver.checked_sub(1) {
            Some(index) => self.binders().nth(index).map(|binder| binder.site),
            // The first parent was given the name as the def writes it.
            None => self.parent_sites().first().copied(),
        };
        let variable = &model.texts[provenance.arguments_at(looped.site)[0].name];
        site.is_none_or(|site| {
            let used = model.variables(provenance.arguments_at(site)[0].value);
            used.into_iter().any(|term| self.records.variable_name(term) == Some(variable))
        })
    }
}
