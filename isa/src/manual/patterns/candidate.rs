//! One alternative of a pattern, with its types and its turn in the selector.

use std::cmp::Reverse;

use tdgrok_tablegen::{Record, RecordId, Records, Value};

use super::expansion::{Expander, Kind, Node};
use super::tables::{BITCAST, is_splat_constant};
use crate::pattern_types::{self, Stop, Tree, TypeSet, Vocabulary, Walked, lone_name};

/// An instruction that C++ must expand counts as this many more.
const COST_OF_CUSTOM_INSERTER: usize = 10;

pub(super) struct Candidate<'a> {
    pub(super) record: Record<'a>,
    pub(super) source: Node<'a>,
    /// It is `None` for an instruction's own pattern.
    pub(super) result: Option<Node<'a>>,
    pub(super) complexity: i64,
    is_vector: bool,
    is_float: bool,
}

pub(super) struct Typist<'a> {
    expander: Expander,
    vocabulary: Vocabulary<'a>,
    tree: Tree<'a>,
    /// The types that some register class holds.
    legal: TypeSet,
    /// The type of blocks, chains and the like.
    other: TypeSet,
}

impl Candidate<'_> {
    /// Scalars come before vectors and integers before floats. Then the larger source wins, then the
    /// cheaper and the smaller result, and last the earlier record.
    pub(super) fn turn(&self) -> (bool, bool, Reverse<i64>, usize, i64, RecordId) {
        let given =
            self.result.as_ref().map_or(vec![self.record], |it| it.instructions().collect());
        let cost =
            |it: &Record| 1 + COST_OF_CUSTOM_INSERTER * usize::from(it.flag("usesCustomInserter"));
        let (cost, size) =
            (given.iter().map(cost).sum(), given.iter().filter_map(|it| it.int("CodeSize")));
        let size = size.fold(0, i64::saturating_add);
        (self.is_vector, self.is_float, Reverse(self.complexity), cost, size, self.record.id())
    }
}

impl<'a> Typist<'a> {
    pub(super) fn new(records: &'a Records) -> Self {
        let vocabulary = Vocabulary::new(records);
        let held = records.derived_from("RegisterClass").flat_map(|it| it.list("RegTypes"));
        let held =
            held.map(|it| vocabulary.types.of(it.as_record())).filter(|&it| it != TypeSet::ANY);
        let legal = held.fold(TypeSet::default(), |all, it| all | it);
        let other = vocabulary.types.of(records.get("OtherVT"));
        Typist { expander: Expander::default(), vocabulary, tree: Tree::new(), legal, other }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.expander.has_given_up
    }

    /// An alternative whose types cannot agree is left out, as LLVM leaves it out.
    pub(super) fn candidates(
        &mut self,
        records: impl Iterator<Item = Record<'a>>,
    ) -> Vec<Candidate<'a>> {
        let mut candidates = Vec::new();
        for record in records {
            let result = self.expander.result(record);
            for mut source in self.expander.sources(record) {
                match self.solve(record, &mut source) {
                    Err(Stop::Types { .. }) => continue,
                    Err(_) => {}
                    Ok(()) => self.settle(&mut source),
                }
                let types = &self.vocabulary.types;
                let is_within = |all: TypeSet| source.types.is_some_and(|it| it & all == it);
                let (is_vector, is_float) = (is_within(types.vectors), is_within(types.floats));
                let complexity =
                    self.size(&source).saturating_add(record.int("AddedComplexity").unwrap_or(0));
                candidates.push(Candidate {
                    record,
                    source,
                    result: result.clone(),
                    complexity,
                    is_vector,
                    is_float,
                });
            }
        }
        candidates
    }

    /// It gives none if nothing narrows the node's type.
    pub(super) fn type_names(&self, node: &Node) -> impl Iterator<Item = &'a str> {
        self.vocabulary.types.names(node.types.filter(|&it| it != TypeSet::ANY).unwrap_or_default())
    }

    fn solve(&mut self, record: Record<'a>, source: &mut Node<'a>) -> Walked<'a, ()> {
        self.tree.clear();
        let matched = self.walk(source)?;
        let Typist { vocabulary, tree, .. } = self;
        let set =
            record.list("Pattern").next().and_then(Value::as_dag).filter(|it| it.args().len() > 1);
        let set = set.filter(|it| it.operator().as_record().is_some_and(|it| it.name() == "set"));
        let made = match record.list("ResultInstrs").next() {
            Some(result) => Some((result, None)).filter(|_| lone_name(result).is_none()),
            None => set.and_then(|it| it.args().next()),
        };
        let clash = |clash| Stop::Types { clash, place: pattern_types::Place::Result };
        if let Some((value, name)) = made
            && let Some((matched, made)) =
                matched.variable.zip(tree.value(vocabulary, value, name)?.variable)
        {
            tree.solver.equate(matched, made).map_err(clash)?;
        }
        tree.solver.settle(&mut vocabulary.types).map_err(|it| clash(it.0))
    }

    fn walk(&mut self, node: &mut Node<'a>) -> Walked<'a, pattern_types::Node> {
        let operands =
            node.operands.iter_mut().map(|it| self.walk(it)).collect::<Walked<Vec<_>>>()?;
        let Typist { vocabulary, tree, .. } = self;
        let walked = match node.record() {
            Some(operator) if !node.is_leaf => tree.operator(vocabulary, operator, &operands)?,
            Some(leaf) => tree.leaf(vocabulary, leaf, node.name.is_some())?,
            None => tree.value(vocabulary, node.head, None)?,
        };
        for &cast in &node.casts {
            tree.narrow(walked, vocabulary.types.of(Some(cast)), cast)?;
        }
        node.variable = walked.variable;
        node.name
            .zip(walked.variable)
            .map_or(Ok(()), |(name, variable)| tree.name(name, variable))?;
        Ok(walked)
    }

    /// Notes each node's types, and drops the casts from a type to itself.
    fn settle(&self, node: &mut Node<'a>) {
        node.operands.iter_mut().for_each(|it| self.settle(it));
        node.types = node.variable.map(|variable| {
            let types = self.tree.solver.types(variable);
            Some(types & self.legal)
                .filter(|it| !it.is_empty() && types != TypeSet::ANY)
                .unwrap_or(types)
        });
        if let [operand] = &node.operands[..]
            && node.opcode() == Some(BITCAST)
            && node.name.is_none()
            && node.types == operand.types
            && self.type_names(node).count() == 1
        {
            *node = operand.clone();
        }
    }

    /// A node counts 3, and more for each thing about it that must be so.
    fn size(&self, node: &Node) -> i64 {
        const NODE: i64 = 3;
        const NUMBER: i64 = NODE + 2;
        let is_tested = |node: &Node| i64::from(node.tests().next().is_some());
        let of_operand = |it: &Node| match it.is_leaf && it.kind != Kind::Complex {
            true if it.head.as_int().is_some() => NUMBER,
            true if is_splat_constant(it) => NODE + 1,
            true => is_tested(it),
            false if it.types == Some(self.other) && !it.is_leaf && self.other != TypeSet::ANY => 0,
            false => self.size(it),
        };
        match node.record() {
            Some(complex) if node.kind == Kind::Complex => {
                let by_default = NODE.saturating_mul(complex.int("NumOperands").unwrap_or(0));
                NODE.saturating_add(
                    complex.int("Complexity").filter(|&it| it != -1).unwrap_or(by_default),
                )
            }
            None if node.head.as_int().is_some() => NUMBER + is_tested(node),
            _ => {
                // An intrinsic's number is an operand of its node.
                let own =
                    NODE + is_tested(node) + if node.kind == Kind::Intrinsic { NUMBER } else { 0 };
                node.operands.iter().map(of_operand).fold(own, i64::saturating_add)
            }
        }
    }
}
