//! Sorts the rules under the models that they are for.

use rustc_hash::{FxHashMap, FxHashSet};
use tdgrok_tablegen::{Record, RecordId, Value};

use super::{Reader, number, numbers, resource_records};
use crate::build::builder::listed;
use crate::instregex::Instregexes;
use crate::model::schedule::{InstRule, Itinerary, ListRule, Match, SchedModel, Stage};
use crate::model::{InstructionId, Lazy, by_numbers};

/// LLVM's deepest set of instructions has two levels.
const DEEPEST_SET: usize = 8;

/// An instruction of a set, with the regex that matched it.
type Member<'a> = (InstructionId, Option<&'a str>);

struct Models {
    list: Vec<SchedModel>,
    positions: FxHashMap<RecordId, usize>,
}

impl<'a> Reader<'a> {
    /// Takes each CPU's `SchedMachineModel` or `ProcessorItineraries`. Gives the models that say
    /// anything, and each CPU's position in them.
    pub(super) fn models(
        &mut self,
        of_cpus: &[Option<Record<'a>>],
    ) -> (Vec<Lazy<SchedModel>>, Vec<Option<u32>>) {
        let mut models = Models { list: Vec::new(), positions: FxHashMap::default() };
        for &record in of_cpus.iter().flatten() {
            models.positions.entry(record.id()).or_insert_with(|| {
                models.list.push(self.bare_model(record));
                models.list.len() - 1
            });
        }
        self.add_definitions(&mut models);
        self.add_rules(&mut models);
        let (mut kept, mut positions) = (Vec::new(), Vec::new());
        for mut model in models.list {
            let says_anything = model.has_resources || !model.itineraries.is_empty();
            positions.push(says_anything.then_some(kept.len() as u32));
            sort(&mut model);
            kept.extend(says_anything.then(|| model.into()));
        }
        (kept, of_cpus.iter().map(|it| positions[models.positions[&(*it)?.id()]]).collect())
    }

    fn bare_model(&mut self, record: Record) -> SchedModel {
        let mut itineraries = Vec::new();
        for data in listed(record.record("Itineraries").unwrap_or(record), "IID") {
            let stage = |stage: Record| {
                let (cycles, advance) = (number(stage, "Cycles", 1), number(stage, "TimeInc", -1));
                let units = listed(stage, "Units").map(|it| it.name().to_owned()).collect();
                Stage { cycles, advance: if advance < 0 { cycles } else { advance }, units }
            };
            let itinerary = Itinerary {
                statement: self.statements.at(data.span(), data.name()),
                micro_ops: number(data, "NumMicroOps", 1),
                stages: listed(data, "Stages").map(stage).collect(),
                operand_cycles: numbers(data, "OperandCycles").collect(),
            };
            itineraries.extend(data.record("TheClass").map(|it| (it.name().to_owned(), itinerary)));
        }
        // Of two for one class, the last counts.
        itineraries.reverse();
        SchedModel {
            statement: self.statements.at(record.span(), record.name()),
            issue_width: number(record, "IssueWidth", 1).max(1) as u32,
            itineraries,
            ..SchedModel::default()
        }
    }

    fn add_definitions(&mut self, models: &mut Models) {
        let source = self.source;
        for record in resource_records(source) {
            models
                .of(record)
                .into_iter()
                .for_each(|it| it.resources.push(self.resources[&record.id()]));
        }
        for record in source.derived_from("ProcWriteResources") {
            let Some(model) = models.of(record) else { continue };
            let write = self.write(record);
            model.has_resources = true;
            model.resources.extend(write.uses.iter().map(|it| it.0));
            if let Some(&id) =
                record.record("WriteType").and_then(|it| self.read_writes.get(&it.id()))
            {
                model.writes.push((id, (write, self.statements.of(record))));
            }
        }
        for record in source.derived_from("ReadAdvance") {
            let read = record.record("ReadType").and_then(|it| self.read_writes.get(&it.id()));
            if let Some((model, &id)) = models.of(record).zip(read) {
                model.advances.push((id, (self.advance(record), self.statements.of(record))));
            }
        }
        for record in source.derived_from("SchedAlias") {
            let id = |field| self.read_writes.get(&record.record(field)?.id()).copied();
            let Some((from, to)) = id("MatchRW").zip(id("AliasRW")) else { continue };
            let alias = (from, (to, self.statements.of(record)));
            let mut owners = std::iter::once(record).chain(record.record("AliasRW"));
            match owners.find(|it| it.record("SchedModel").is_some()) {
                Some(owner) => {
                    models.of(owner).into_iter().for_each(|it| it.aliases.push(alias.clone()))
                }
                None => models.list.iter_mut().for_each(|it| it.aliases.push(alias.clone())),
            }
        }
    }

    fn add_rules(&mut self, models: &mut Models) {
        for record in self.source.derived_from("ItinRW") {
            let Some(model) = models.of(record) else { continue };
            let (rule, classes) = (self.list_rule(record), listed(record, "MatchedItinClasses"));
            model.itinerary_rules.extend(classes.map(|it| (it.name().to_owned(), rule.clone())));
            model.has_resources = true;
        }
        let mut rules: Vec<Record> = self.source.derived_from("InstRW").collect();
        rules.sort_by(|left, right| by_numbers(left.name(), right.name()));
        for record in rules {
            let Some(model) = models.of(record) else { continue };
            let (patterns, rule) = (Instregexes::patterns_of(record), model.rules.len() as u32);
            let members = record.value("Instrs").map(|it| self.members(it, DEEPEST_SET));
            model.matches.extend(members.into_iter().flatten().map(|(instruction, matched)| {
                let pattern =
                    matched.and_then(|matched| patterns.iter().position(|&it| it == matched));
                Match { instruction, rule, pattern: pattern.map(|it| it as u32) }
            }));
            let is_idle = |it: &str| self.regexes.matches(it).is_some_and(<[_]>::is_empty);
            let patterns = patterns.iter().map(|&it| (it.to_owned(), is_idle(it))).collect();
            model.rules.push(InstRule { rule: self.list_rule(record), patterns });
        }
    }

    fn list_rule(&mut self, record: Record) -> ListRule {
        ListRule {
            statement: self.statements.of(record),
            list: self.list(record, "OperandReadWrites"),
        }
    }

    fn members(&self, set: Value<'a>, depth: usize) -> Vec<Member<'a>> {
        let Some(depth) = depth.checked_sub(1) else { return Vec::new() };
        let instruction = |id: RecordId| self.instructions[id.index()];
        if let Some(record) = set.as_record() {
            let of_rule = || record.value("Instrs").map(|it| self.members(it, depth));
            let own = instruction(record.id()).map(|it| vec![(it, None)]);
            return own.or_else(of_rule).unwrap_or_default();
        }
        let Some(dag) = set.as_dag() else {
            return set
                .as_list()
                .into_iter()
                .flatten()
                .flat_map(|it| self.members(it, depth))
                .collect();
        };
        let mut sets = dag.args().map(|(it, _)| self.members(it, depth));
        match dag.operator().as_record().map(Record::name) {
            Some(Instregexes::OPERATOR) => {
                let matched = |pattern: &'a str| {
                    let matches = self.regexes.matches(pattern).unwrap_or_default();
                    matches.iter().filter_map(move |&id| Some((instruction(id)?, Some(pattern))))
                };
                dag.args().filter_map(|it| it.0.as_str()).flat_map(matched).collect()
            }
            Some(operator @ ("sub" | "and")) => {
                let mut first = sets.next().unwrap_or_default();
                let others: FxHashSet<InstructionId> = sets.flatten().map(|it| it.0).collect();
                first.retain(|it| others.contains(&it.0) == (operator == "and"));
                first
            }
            _ => sets.flatten().collect(),
        }
    }
}

impl Models {
    /// The model that a record says it is for, if a CPU has that.
    fn of(&mut self, record: Record) -> Option<&mut SchedModel> {
        Some(&mut self.list[*self.positions.get(&record.record("SchedModel")?.id())?])
    }
}

fn sort(model: &mut SchedModel) {
    model.resources.sort_unstable();
    model.resources.dedup();
    model.matches.sort_by_key(|it| it.instruction);
    model.matches.dedup_by_key(|it| (it.instruction, it.rule));
    model.aliases.sort_by_key(|it| it.0);
    model.writes.sort_by_key(|it| it.0);
    model.advances.sort_by_key(|it| it.0);
    model.itinerary_rules.sort_by(|left, right| left.0.cmp(&right.0));
    model.itineraries.sort_by(|left, right| left.0.cmp(&right.0));
}
