//! What a form needs when its own predicates name no feature, on a target whose assembler takes
//! every instruction.
//!
//! The compiler uses a form wherever one of its patterns holds. One that it never selects is taken
//! to need what forms like it do. If there are none of those either, the records do not tell.

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{RecordId, Value};

use super::availability::{Requirement, cpus_that_meet};
use super::filter::distinct;
use super::patterns::PatternRecord;
use super::{Basis, Manual};
use crate::compiler_tests::CompilerTests;
use crate::model::{Condition, Instruction, Isa, Predicate};

/// All of these hold.
type Needs = Vec<Predicate>;

struct Inference<'a> {
    manual: &'a Manual,
    tests: &'a dyn CompilerTests,
    /// What each `Predicate` record of a pattern asks for.
    guards: FxHashMap<RecordId, Option<Predicate>>,
}

/// Forms of which the records tell the same.
struct Sibling {
    needs: Needs,
    encoding_needs: Vec<String>,
    count: usize,
}

impl Manual {
    /// Replaces the requirements that the forms state by those that they are found to have.
    pub(super) fn infer_requirements(&mut self, tests: &dyn CompilerTests) {
        let inferred = Inference { manual: self, tests, guards: FxHashMap::default() }.all();
        let mut numbers = FxHashMap::default();
        for (row, inferred) in self.rows.iter_mut().zip(inferred) {
            let Some((added, basis)) = inferred else { continue };
            let key = (row.requirement, names(&added), basis);
            row.requirement = *numbers.entry(key).or_insert_with(|| {
                let stated = &self.requirements[row.requirement];
                let compiler_predicates = stated.availability.compiler_predicates.clone();
                let mut predicates = stated.predicates.clone();
                for predicate in added {
                    if !predicates.iter().any(|it| it.name == predicate.name) {
                        predicates.push(predicate);
                    }
                }
                self.requirements.push(Requirement::new(
                    &self.isa,
                    predicates,
                    compiler_predicates,
                    basis,
                ));
                self.requirements.len() - 1
            });
        }
    }
}

impl Inference<'_> {
    /// What to add to each instruction's predicates, if the manual lists it.
    fn all(mut self) -> Vec<Option<(Needs, Basis)>> {
        let (manual, tests) = (self.manual, self.tests);
        let isa = &*manual.isa;
        let listed = isa.instructions().map(|it| manual.listed_under(it.id()).map(|_| it));
        let forms: Vec<_> = listed
            .map(|form| {
                form.map(|it| (it, self.told(it), tests.encoding_needs(manual.record(it), isa)))
            })
            .collect();

        let mut families = FxHashMap::<String, Vec<Sibling>>::default();
        for (form, told, encoding_needs) in forms.iter().flatten() {
            let Some((needs, _)) = told else { continue };
            for family in tests.families(*form, manual.record(*form)) {
                let siblings = families.entry(family).or_default();
                let encoding_needs = names(encoding_needs);
                let is_same = |it: &Sibling| {
                    names(&it.needs) == names(needs) && it.encoding_needs == encoding_needs
                };
                match siblings.iter().position(is_same) {
                    Some(same) => siblings[same].count += 1,
                    None => {
                        siblings.push(Sibling { needs: needs.clone(), encoding_needs, count: 1 })
                    }
                }
            }
        }

        let settle =
            |(form, told, encoding_needs): (Instruction, Option<(Needs, Basis)>, Needs)| {
                let (record, own) = (manual.record(form), names(&encoding_needs));
                // A newer encoding of an instruction says nothing about the older one.
                let is_no_newer =
                    |it: &&Sibling| it.encoding_needs.iter().all(|need| own.contains(need));
                let of_family = |family: &String| {
                    let siblings = families.get(family)?.iter().filter(is_no_newer);
                    let needs = match tests.trusts_bare_patterns() {
                        true => any_of(isa, siblings.map(|it| it.needs.clone()).collect())?,
                        // Where predicates are left out freely, the broadest is likely an oversight.
                        false => siblings.max_by_key(|it| it.count)?.needs.clone(),
                    };
                    Some((needs, Basis::Siblings))
                };
                let (mut needs, basis) = told
                    .or_else(|| tests.families(form, record).iter().find_map(of_family))
                    .unwrap_or((Vec::new(), Basis::Untold));
                if needs.is_empty() {
                    needs.extend(tests.least_need(record, isa));
                }
                needs.extend(encoding_needs);
                (needs, basis)
            };
        forms.into_iter().map(|form| form.map(settle)).collect()
    }

    fn told(&mut self, form: Instruction) -> Option<(Needs, Basis)> {
        let manual = self.manual;
        let stated = manual.requirement(form).predicates.iter().filter(|it| asks_for_a_feature(it));
        let stated: Needs = stated.cloned().collect();
        if !stated.is_empty() {
            return Some((stated, Basis::Predicates));
        }
        let mut patterns = manual.patterns_of(form);
        // What a program asks for by name is selected whether the CPU has it or not.
        let is_guarded = |it: &PatternRecord| it.record.list("Predicates").next().is_some();
        patterns.retain(|pattern| is_guarded(pattern) || !pattern.is_asked_for());
        let lists = distinct(patterns.iter().map(|pattern| pattern.record.value("Predicates")));
        let mut choices: Vec<Needs> = lists.into_iter().map(|list| self.needs_of(list)).collect();
        // A pattern for a new feature can well select an old instruction, unless that is encoded as
        // only new ones are.
        let is_new = self.tests.least_need(manual.record(form), &manual.isa).is_some();
        choices.retain(|needs| match needs.is_empty() {
            true => self.tests.trusts_bare_patterns() && !is_new,
            false => is_new || !self.tests.trusts_bare_patterns(),
        });
        Some((any_of(&manual.isa, choices)?, Basis::Patterns))
    }

    fn needs_of(&mut self, predicates: Option<Value>) -> Needs {
        let listed =
            predicates.and_then(Value::as_list).into_iter().flatten().filter_map(Value::as_record);
        let guards = listed.filter_map(|record| {
            let read = || self.tests.predicate(record, &self.manual.isa).filter(asks_for_a_feature);
            self.guards.entry(record.id()).or_insert_with(read).clone()
        });
        guards.collect()
    }
}

fn asks_for_a_feature(predicate: &Predicate) -> bool {
    !predicate.condition.wanted().is_empty()
}

fn names(predicates: &[Predicate]) -> Vec<String> {
    predicates.iter().map(|predicate| predicate.name.clone()).collect()
}

/// What holds if one of the choices does. A choice that adds no CPU to another's is left out.
fn any_of(isa: &Isa, choices: Vec<Needs>) -> Option<Needs> {
    let mut choices: Vec<_> =
        choices.into_iter().map(|it| (cpus_that_meet(isa, &it), it)).collect();
    choices
        .sort_by_key(|(cpus, needs)| (cpus.iter().filter(|is_met| !**is_met).count(), needs.len()));
    let mut kept: Vec<(Vec<bool>, Needs)> = Vec::new();
    for (cpus, needs) in choices {
        if !kept.iter().any(|(wider, _)| cpus.iter().zip(wider).all(|(own, wider)| own <= wider)) {
            kept.push((cpus, needs));
        }
    }
    if kept.len() < 2 {
        return kept.pop().map(|(_, needs)| needs);
    }
    let all = |needs: &Needs| Condition::All(needs.iter().map(|it| it.condition.clone()).collect());
    Some(vec![Predicate {
        name: kept.iter().map(|(_, it)| names(it).join(" and ")).collect::<Vec<_>>().join(", or "),
        description: String::new(),
        condition: Condition::Any(kept.iter().map(|(_, needs)| all(needs)).collect()),
    }])
}
