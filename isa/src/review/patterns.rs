//! What the instruction selector's backend refuses in a pattern: a wrong number of operands, a name
//! that nothing binds, and types that cannot agree.

use tdgrok_tablegen::{Dag, Record};

use super::{Mistakes, Subject, title};
use crate::pattern_types::{
    Clash, Place, Stop, Tree, Vocabulary, Walked, has_default, is_disabled, kind_of, lone_name,
};

/// An error about a `$name`, with the names that there are.
type Unbound<'a> = Option<(String, Vec<&'a str>)>;

struct Checker<'a> {
    vocabulary: Vocabulary<'a>,
    tree: Tree<'a>,
}

/// Gives the records that have a pattern.
pub(super) fn check<'a>(subject: &Subject<'a>, mistakes: &mut Mistakes) -> Vec<Record<'a>> {
    let mut checker = Checker { vocabulary: Vocabulary::new(subject.records), tree: Tree::new() };
    let mut selected = Vec::new();
    let rules = subject
        .derived_from("Pattern")
        .chain(subject.derived_from("Pat").filter(|it| !it.is_a("Pattern")));
    let instructions =
        subject.derived_from("Instruction").filter(|it| it.list("Pattern").next().is_some());
    for (record, is_rule) in rules.map(|it| (it, true)).chain(instructions.map(|it| (it, false))) {
        checker.tree.clear();
        let walked = if is_rule { checker.rule(record) } else { checker.instruction(record) };
        let settled = walked.and_then(|unbound| {
            let settled = checker.tree.solver.settle(&mut checker.vocabulary.types);
            settled
                .map(|()| unbound)
                .map_err(|(clash, it)| Stop::Types { clash, place: Place::Operator(it) })
        });
        let whose =
            || if is_rule { title(record) } else { format!("the pattern of {}", title(record)) };
        match settled {
            Ok(None) => selected.push(record),
            Err(Stop::Silently) => {}
            _ if is_switched_off(record) => {}
            Ok(Some((cause, known))) => {
                mistakes.add_unknown(record, "", format!("{} {cause}", whose()), known.into_iter())
            }
            Err(stop) => {
                _ = checker
                    .explain(stop)
                    .map(|cause| mistakes.add(record, "", format!("in {}, {cause}", whose())))
            }
        }
    }
    selected
}

impl<'a> Checker<'a> {
    /// A `Pat`: its result may use only the names that its source binds, and must use each.
    fn rule(&mut self, record: Record<'a>) -> Walked<'a, Unbound<'a>> {
        let Checker { vocabulary, tree } = self;
        let (source, result) = record
            .value("PatternToMatch")
            .zip(record.list("ResultInstrs").next())
            .ok_or(Stop::Silently)?;
        let matched = tree.value(vocabulary, source, None)?;
        let (count, free_count) = (tree.names.len(), tree.free_names.len());
        let may_drop_names = tree.has_fragment || tree.is_uncertain;
        let unbound = |tree: &Tree<'a>, name: &str| {
            let (bound, free) = (&tree.names[..count], &tree.free_names[..free_count]);
            let is_bound = tree.is_uncertain
                || bound.iter().any(|it| it.0 == name)
                || free.iter().any(|it| it == name);
            let cause = || format!("uses `${name}` in its result, and nothing binds that");
            (!is_bound).then(|| (cause(), bound.iter().map(|it| it.0).collect()))
        };
        // A result that is only a register may give it another type, as a bit cast does.
        if let Some(name) = lone_name(result) {
            return Ok(unbound(tree, name));
        }
        let made = tree.value(vocabulary, result, None)?;
        if let Some(error) = tree.names[count..].iter().find_map(|it| unbound(tree, it.0)) {
            return Ok(Some(error));
        }
        if let Some((matched, made)) = matched.variable.zip(made.variable) {
            tree.solver
                .equate(matched, made)
                .map_err(|clash| Stop::Types { clash, place: Place::Result })?;
        }
        let dead = tree.names[..count].iter().find(|it| it.2 == 1 && !may_drop_names);
        Ok(dead.map(|(name, ..)| {
            (format!("binds `${name}`, which its result does not use"), Vec::new())
        }))
    }

    /// An instruction's own pattern must name just its operands.
    fn instruction(&mut self, record: Record<'a>) -> Walked<'a, Unbound<'a>> {
        let Checker { vocabulary, tree } = self;
        for form in record.list("Pattern") {
            let set = form
                .as_dag()
                .filter(|it| it.operator().as_record().is_some_and(|it| it.name() == "set"));
            let Some(set) = set else {
                tree.value(vocabulary, form, None)?;
                continue;
            };
            let mut values = Vec::with_capacity(set.args().len());
            for (value, name) in set.args() {
                values.push(tree.value(vocabulary, value, name)?.variable);
            }
            if let [Some(first), .., Some(last)] = values[..] {
                tree.solver
                    .equate(last, first)
                    .map_err(|clash| Stop::Types { clash, place: Place::Result })?;
            }
        }
        let lists = ["OutOperandList", "InOperandList"].into_iter().filter_map(|it| record.dag(it));
        let operands = || {
            lists
                .clone()
                .flat_map(Dag::args)
                .filter_map(|(value, name)| Some((kind_of(value)?, name?)))
        };
        if let Some((name, ..)) =
            tree.names.iter().find(|it| !operands().any(|(_, name)| name == it.0))
        {
            return Ok(Some((
                format!("names `${name}`, which is no operand"),
                operands().map(|it| it.1).collect(),
            )));
        }
        let is_left_out = |&(kind, name): &(Record, &str)| {
            !tree.is_uncertain
                && !tree.free_names.iter().any(|it| it == name)
                && !tree.names.iter().any(|it| it.0 == name)
                && !has_default(kind)
        };
        Ok(operands()
            .find(is_left_out)
            .map(|(_, name)| (format!("lacks the operand `${name}`"), Vec::new())))
    }

    fn explain(&self, stop: Stop) -> Option<String> {
        let types = &self.vocabulary.types;
        Some(match stop {
            Stop::Silently => return None,
            Stop::Count { operator, given, wanted } => {
                let plural = if given == 1 { "" } else { "s" };
                format!(
                    "`{}` is given {given} operand{plural}, and takes {wanted}",
                    operator.readable()
                )
            }
            Stop::Types { clash: Clash(has, wanted), place } => {
                let (has, wanted) = (types.describe(has), types.describe(wanted));
                match place {
                    Place::Operator(it) => format!(
                        "the types cannot agree: `{}` needs {wanted} where there is {has}",
                        it.readable()
                    ),
                    Place::Name(name) => {
                        format!("the types cannot agree: `${name}` is {has}, and also {wanted}")
                    }
                    Place::Result => format!(
                        "the types cannot agree: what is matched is {has}, and the result is {wanted}"
                    ),
                }
            }
        })
    }
}

fn is_switched_off(record: Record) -> bool {
    record.list("Pattern").chain(record.value("PatternToMatch")).any(is_disabled)
}
