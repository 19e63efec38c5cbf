//! The instantiations that made a record.

use super::Record;
use crate::model::{Action, FrameKind, Model, SiteId, StepId, Style, Term, Text, unqualified};
use crate::source::Span;

/// One level of the instantiation that made a record.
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
    /// There is one value for each of the site's arguments.
    pub(super) values: Vec<Term>,
}

impl<'a> Record<'a> {
    /// The innermost frame comes first. A class value's origin goes on with that of the record it
    /// was made for.
    pub fn origin(self) -> Vec<Frame> {
        let (model, mut frames) = (self.model(), Vec::new());
        for record in self.makers() {
            if record.data().class_value.is_none() {
                frames.push(record.def_frame());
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

    /// The multiclasses that took part in making it, innermost first.
    pub fn multiclasses(self) -> impl Iterator<Item = &'a str> {
        let (model, provenance) = (self.model(), &self.model().provenance);
        let sites =
            provenance.frames_from(self.data().frame).map(|frame| provenance.sites[frame.site]);
        let uses =
            sites.filter(|site| matches!(site.kind, FrameKind::Defm | FrameKind::MulticlassParent));
        uses.map(|site| &model.texts[site.label])
    }

    /// For a class value, the def that was being built when it was first needed.
    pub fn made_for(self) -> Option<Record<'a>> {
        self.makers().skip(1).find(|maker| maker.data().class_value.is_none())
    }

    fn def_frame(self) -> Frame {
        let mut bindings = Vec::new();
        for (class, arguments) in self.parent_arguments() {
            let qualified = |(name, value): (&str, String)| (format!("{class}.{name}"), value);
            bindings.extend(arguments.into_iter().map(qualified));
        }
        Frame { kind: FrameKind::Def, span: self.span(), label: self.name().to_owned(), bindings }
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

    pub(super) fn parent_sites(self) -> Vec<SiteId> {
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

    /// Gives its own frames other than the def, innermost first.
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
