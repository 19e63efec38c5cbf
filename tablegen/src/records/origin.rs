//! The instantiations that made a record, and the part that each had in its name.

use super::Record;
use crate::model::{Action, FrameKind, Model, SiteId, StepId, Style, Term, Text, unqualified};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Frame {
    pub kind: FrameKind,
    pub span: Span,
    /// The record, class or multiclass, or the keyword of a loop or branch.
    pub label: String,
    /// `NAME` and the arguments, or the loop's variable, with their values. For a def, the
    /// arguments written for its parents, as `Class.argument`.
    pub bindings: Vec<(String, String)>,
}

/// A frame that binds variables, before its values are spelled.
pub(super) struct Binder {
    pub(super) site: SiteId,
    /// One for each of the site's arguments.
    pub(super) values: Vec<Term>,
}

impl<'a> Record<'a> {
    /// Innermost first. A class value's origin goes on with that of the record it was made for.
    pub fn origin(self) -> Vec<Frame> {
        let (model, mut frames) = (self.model(), Vec::new());
        for record in self.makers() {
            if record.data().class_value.is_none() {
                let (span, label) = (record.span(), record.name().to_owned());
                let bindings =
                    record.parent_arguments().into_iter().flat_map(|(class, arguments)| {
                        arguments
                            .into_iter()
                            .map(move |(name, value)| (format!("{class}.{name}"), value))
                    });
                frames.push(Frame {
                    kind: FrameKind::Def,
                    span,
                    label,
                    bindings: bindings.collect(),
                });
            }
            frames.extend(record.binders().map(|binder| binder.describe(model)));
        }
        frames
    }

    /// The places of its own frames, innermost first, at no cost in strings.
    pub fn origin_spans(self) -> impl Iterator<Item = Span> + use<'a> {
        let provenance = &self.model().provenance;
        let outer = provenance
            .frames_from(self.data().frame)
            .map(|frame| provenance.sites[frame.site].span);
        std::iter::once(self.span()).chain(outer)
    }

    /// For a class value, the def that was being built when it was first needed.
    pub fn made_for(self) -> Option<Record<'a>> {
        self.makers().skip(1).find(|maker| maker.data().class_value.is_none())
    }

    /// Its name, cut into the pieces that different frames gave. Each has a position in
    /// [`Self::origin`].
    pub fn name_pieces(self) -> Vec<(String, usize)> {
        let (model, name) = (self.model(), self.name());
        // For each byte, the frame that it came from. Outer frames claim parts of inner ones.
        let mut givers = vec![0; name.len()];
        let (mut giver, mut window) = (0, 0..name.len());
        for (index, binder) in (1..).zip(self.binders()).filter(|_| !self.is_anonymous()) {
            let Some(&value) = binder.values.first() else { continue };
            let is_loop = model.provenance.sites[binder.site].kind == FrameKind::Foreach;
            let piece = match (value.as_text(), value.as_record(), model.number(value)) {
                (Some(text), ..) => model.texts[text].to_owned(),
                (_, Some(record), _) => self.records.record(record).name().to_owned(),
                (.., Some(number)) => number.to_string(),
                _ => continue,
            };
            let starts =
                name[window.clone()].match_indices(&piece).map(|(start, _)| window.start + start);
            let mut ranges = starts.map(|start| start..start + piece.len());
            let is_unclaimed = |range: &std::ops::Range<usize>| {
                givers[range.clone()].iter().all(|&by| by == giver)
            };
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

    /// Each parent, with the arguments that are written for it and their values here.
    pub(super) fn parent_arguments(self) -> Vec<(&'a str, Vec<(&'a str, String)>)> {
        let (model, provenance) = (self.model(), &self.model().provenance);
        let known = |binder: Binder| {
            provenance.arguments_at(binder.site).iter().map(|it| it.name).zip(binder.values)
        };
        let known: Vec<(Text, Term)> = self.binders().flat_map(known).collect();
        let describe = |site: SiteId| {
            let at = provenance.sites[site];
            // Defaults are placed at their parameters, which come before the site.
            let arguments = provenance.arguments_at(site).iter();
            let written = arguments
                .filter(|it| it.span.file == at.span.file && it.span.start > at.span.start);
            let spelled = written.map(|it| {
                (unqualified(&model.texts[it.name]), model.spell_knowing(it.value, &known))
            });
            (&model.texts[at.label], spelled.collect())
        };
        self.parent_sites().into_iter().map(describe).collect()
    }

    fn parent_sites(self) -> Vec<SiteId> {
        let steps = &self.model().provenance.steps;
        let own = std::iter::successors(self.data().steps, |&step| steps[step].previous);
        let site = |step: StepId| {
            if let Action::Inherit(site, _) = steps[step].action { Some(site) } else { None }
        };
        let mut sites: Vec<SiteId> = own.filter_map(site).collect();
        sites.reverse();
        sites
    }

    /// Itself, then the record that it was made for, and so on.
    pub(super) fn makers(self) -> impl Iterator<Item = Record<'a>> {
        let maker =
            |record: &Self| record.data().maker.filter(|id| id.index() < record.records.len());
        std::iter::successors(Some(self), move |record| {
            maker(record).map(|id| record.records.record(id))
        })
    }

    /// Its own frames but the def, innermost first.
    pub(super) fn binders(self) -> impl Iterator<Item = Binder> {
        let (model, provenance) = (self.model(), &self.model().provenance);
        let class_value = self.data().class_value.map(|value| {
            let site = model.class_value_site(value);
            let mut values: Vec<Term> =
                provenance.arguments_at(site).iter().map(|it| it.value).collect();
            model
                .class_value_arguments(value)
                .for_each(|(position, argument)| values[1 + position] = argument);
            Binder { site, values }
        });
        let frames = provenance.frames_from(self.data().frame).map(|frame| Binder {
            site: frame.site,
            values: provenance.frame_values[frame.values.range()].to_vec(),
        });
        class_value.into_iter().chain(frames)
    }
}

impl Binder {
    fn describe(&self, model: &Model) -> Frame {
        let site = &model.provenance.sites[self.site];
        let names = model
            .provenance
            .arguments_at(self.site)
            .iter()
            .map(|it| unqualified(&model.texts[it.name]));
        let bindings = names
            .zip(&self.values)
            .map(|(name, &value)| (name.to_owned(), model.spell(value, Style::BRIEF)));
        // A class value has no `NAME`.
        let bindings = bindings.skip((site.kind == FrameKind::ClassValue).into()).collect();
        Frame {
            kind: site.kind,
            span: site.span,
            label: model.texts[site.label].to_owned(),
            bindings,
        }
    }
}
