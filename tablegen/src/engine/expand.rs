//! Expanding multiclasses, loops and conditionals.

use super::frames::TrailId;
use super::substitution::Substitution;
use super::{Activity, Bindings, Check, Draft, Engine, Within};
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::model::{Dependencies, Form, SiteId, Term, Text};
use crate::operator::Operator;

/// Something in a multiclass or a loop, waiting for its variables.
#[derive(Clone)]
pub(crate) enum Entry {
    Record(Draft),
    Loop(Loop),
    Check(Check),
}

/// A `foreach`. A branch of an `if` is a loop over one item or none.
#[derive(Clone)]
pub(crate) struct Loop {
    site: SiteId,
    variable: Option<Text>,
    list: Term,
    pub(crate) entries: Vec<Entry>,
    /// The instantiations that it has come through without being unrolled.
    trail: Option<TrailId>,
}

/// One pass over some entries.
struct Expansion<'a> {
    bindings: &'a Bindings,
    /// What to put around the trail of a record.
    trail: Option<TrailId>,
    /// The same for what is inside a loop, where llvm-tblgen lists no `defm` as a location.
    loop_trail: Option<TrailId>,
    /// No later pass will come, so every loop must be unrolled now.
    is_last: bool,
}

/// Entries go into this list. If there is none, they are defined and checked at once.
type Output<'a> = Option<&'a mut Vec<Entry>>;

impl Loop {
    pub(crate) fn new(site: SiteId, variable: Option<Text>, list: Term) -> Self {
        Self { site, variable, list, entries: Vec::new(), trail: None }
    }
}

impl Entry {
    /// Calls `visit` on its draft, or on all those inside it.
    pub(crate) fn each_draft(&mut self, visit: &mut impl FnMut(&mut Draft)) {
        match self {
            Self::Record(draft) => visit(draft),
            Self::Loop(inner) => inner.entries.iter_mut().for_each(|entry| entry.each_draft(visit)),
            Self::Check(_) => {}
        }
    }

    fn heap_size(&self) -> usize {
        if let Self::Record(draft) = self { draft.heap_size() } else { size_of::<Self>() }
    }
}

impl Engine {
    /// Adds a multiclass's entries to `output`, with the arguments written at `site`.
    pub(crate) fn expand_multiclass(
        &mut self,
        entries: &[Entry],
        site: SiteId,
        is_last: bool,
        output: &mut Vec<Entry>,
    ) -> Result<()> {
        let bindings = self.bindings_at(site, Dependencies::MULTICLASS_ARGUMENT);
        let (trail, loop_trail) = (self.trails.call(site, true), self.trails.call(site, false));
        self.expand(
            entries,
            &Expansion { bindings: &bindings, trail, loop_trail, is_last },
            Some(output),
        )
    }

    /// Takes in an entry that no loop is around: into its multiclass, or else into the records.
    pub(crate) fn emit(&mut self, entry: Entry, multiclass: Output) -> Result<()> {
        match (entry, multiclass) {
            (Entry::Loop(inner), output) => {
                let (bindings, is_last) = (&Bindings::default(), output.is_none());
                self.unroll(
                    &inner,
                    &Expansion { bindings, trail: None, loop_trail: None, is_last },
                    output,
                )?;
            }
            (entry, Some(output)) => output.push(entry),
            (Entry::Check(check), None) => self.run_check(check),
            (Entry::Record(draft), None) => {
                if draft.trail.is_some() {
                    self.budget.loose_bytes =
                        self.budget.loose_bytes.saturating_sub(draft.heap_size());
                }
                self.attempt(draft.activity(), |this| this.define(draft));
            }
        }
        Ok(())
    }

    fn expand(
        &mut self,
        entries: &[Entry],
        expansion: &Expansion,
        mut output: Output,
    ) -> Result<()> {
        // Neighbouring records use the same values, so they share what is remembered.
        let mut shared: Option<Substitution> = None;
        for entry in entries {
            if self.is_stopped {
                break;
            }
            let expanded = match entry {
                Entry::Loop(inner) => {
                    self.unroll(inner, expansion, output.as_deref_mut())?;
                    continue;
                }
                Entry::Check(check) => {
                    let mut check = *check;
                    let mut with = self.substitution(expansion.bindings.clone(), Within::Nothing);
                    self.rewrite_check(&mut check, &mut with)?;
                    Entry::Check(check)
                }
                Entry::Record(prototype) => {
                    let mut draft = prototype.clone();
                    draft.trail = self.trails.nest(expansion.trail, draft.trail);
                    draft.id = self.records_of_drafts.push(None);
                    // llvm-tblgen's copy of a record has no `dump`s, nor the records they would
                    // make.
                    draft.checks.retain(|check| check.condition.is_some());
                    let with = shared.get_or_insert_with(|| {
                        self.substitution(expansion.bindings.clone(), Within::Draft)
                    });
                    if self
                        .attempt(draft.activity(), |this| this.rewrite_draft(&mut draft, with))
                        .is_none()
                    {
                        (draft.is_broken, shared) = (true, None);
                    }
                    Entry::Record(draft)
                }
            };
            self.budget.loose_bytes += expanded.heap_size();
            if output.is_none() {
                // The next record can find this one by name.
                shared = None;
            }
            self.emit(expanded, output.as_deref_mut())?;
        }
        Ok(())
    }

    fn unroll(&mut self, source: &Loop, expansion: &Expansion, mut output: Output) -> Result<()> {
        let trail = self.trails.nest(expansion.loop_trail, source.trail);
        let span = self.model.provenance.sites[source.site].span;
        let activity = Activity { trail, ..Activity::statement(span) };
        let Some(list) = self.attempt(activity, |this| this.loop_list(source, expansion)) else {
            return Ok(());
        };
        let Some(count) = self.model.terms.list(list).map(<[Term]>::len) else {
            let mut waiting = Loop { list, trail, entries: Vec::new(), ..*source };
            let inside = Expansion { trail: None, loop_trail: None, ..*expansion };
            self.expand(&source.entries, &inside, Some(&mut waiting.entries))?;
            self.budget.loose_bytes += size_of::<Entry>();
            // Only the last pass has no output, and it leaves no loop waiting.
            if let Some(output) = output {
                output.push(Entry::Loop(waiting));
            }
            return Ok(());
        };
        for index in 0..count {
            if self.is_stopped {
                break;
            }
            self.spend(2).map_err(|failure| failure.at(span))?;
            let item = self.model.terms.operands(list)[index];
            let mut bindings = expansion.bindings.clone();
            if let Some(variable) = source.variable {
                bindings.push(variable, item, self.or_field(variable, Dependencies::LOOP_VARIABLE));
            }
            let iteration = self.trails.iteration(source.site, item);
            let trail = self.trails.nest(trail, iteration);
            let expansion = Expansion {
                bindings: &bindings,
                trail,
                loop_trail: trail,
                is_last: expansion.is_last,
            };
            self.expand(&source.entries, &expansion, output.as_deref_mut())?;
        }
        Ok(())
    }

    fn loop_list(&mut self, source: &Loop, expansion: &Expansion) -> Result<Term> {
        let mut with = self.substitution(expansion.bindings.clone(), Within::Nothing);
        let mut list = self.rewrite(source.list, &mut with)?;
        if !expansion.is_last {
            return Ok(list);
        }
        if let Some(&[condition, then, otherwise]) =
            self.model.terms.parts(list, Form::Operation(Operator::If))
            && self.model.has(Switch::DecideOpenConditions)
        {
            let condition = self.settle(condition)?;
            let Some(test) = self.model.number(condition) else {
                fail!("the condition `{}` cannot be decided", self.model.excerpt(condition));
            };
            list = if test != 0 { then } else { otherwise };
        }
        if self.model.terms.list(list).is_none() {
            fail!("`{}` does not come to a list to loop over", self.model.excerpt(list));
        }
        Ok(list)
    }
}
