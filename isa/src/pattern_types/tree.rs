//! Walks one pattern's dags: it counts operands, and gives each value a type.

use std::rc::Rc;

use smallvec::SmallVec;
use tdgrok_tablegen::{Dag, Record, Records, Value};

use super::meaning::{Constraint, Meaning, Operands, Signature};
use super::solver::{Clash, Solver, Variable};
use super::types::{TypeSet, Types};

/// A deeper or larger pattern is not checked.
const MOST_DEPTH: usize = 40;
const MOST_VALUES: usize = 5000;

/// What all the patterns of a root share.
pub(crate) struct Vocabulary<'a> {
    pub(crate) types: Types<'a>,
    /// These are by the records' ids.
    meanings: Vec<Option<Rc<Meaning>>>,
}

pub(crate) struct Tree<'a> {
    pub(crate) solver: Solver<Record<'a>>,
    /// Each `$name` so far, with how often it occurred.
    pub(crate) names: Vec<(&'a str, Variable, usize)>,
    /// The names that its fragments bind.
    pub(crate) free_names: Vec<String>,
    pub(crate) has_fragment: bool,
    /// It uses a fragment that could not be read, and that may bind any name.
    pub(crate) is_uncertain: bool,
    is_fragment: bool,
    depth: usize,
}

/// Why a walk ended early.
pub(crate) enum Stop<'a> {
    /// The pattern does not exist, or cannot be judged.
    Silently,
    Count {
        operator: Record<'a>,
        given: usize,
        wanted: String,
    },
    Types {
        clash: Clash,
        place: Place<'a>,
    },
}

/// Where two types met.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Operator(Record<'a>),
    Name(&'a str),
    Result,
}

/// One value of a pattern.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// A store has no type.
    pub(crate) variable: Option<Variable>,
    /// How many operands of an instruction it fills.
    parts: usize,
}

type Nodes = SmallVec<[Node; 8]>;
pub(crate) type Walked<'a, T> = Result<T, Stop<'a>>;

impl<'a> Vocabulary<'a> {
    pub(crate) fn new(records: &'a Records) -> Vocabulary<'a> {
        Vocabulary { types: Types::new(records), meanings: vec![None; records.len()] }
    }

    fn meaning(&mut self, record: Record<'a>, depth: usize) -> Rc<Meaning> {
        let index = record.id().index();
        if let Some(known) = self.meanings.get(index).cloned().flatten() {
            return known;
        }
        let meaning =
            Rc::new(match record.dag("Operands").filter(|_| record.is_a("SDPatternOperator")) {
                Some(parameters) => {
                    self.fragment(record, parameters, depth).map_or(Meaning::Unknown, Meaning::Node)
                }
                None => Meaning::of(record, &self.types),
            });
        self.meanings.get_mut(index).into_iter().for_each(|slot| *slot = Some(Rc::clone(&meaning)));
        meaning
    }

    /// What holds for a fragment's result and operands, whichever of its alternatives matches.
    fn fragment(
        &mut self,
        record: Record<'a>,
        parameters: Dag<'a>,
        depth: usize,
    ) -> Option<Signature> {
        // A fragment that uses itself finds this.
        *self.meanings.get_mut(record.id().index())? = Some(Meaning::Unknown.into());
        let mut alternatives: Vec<(Tree, Vec<Variable>)> = Vec::new();
        let (mut results, mut free_names) = (0, Vec::new());
        for body in record.list("Fragments") {
            let mut tree = Tree { depth, is_fragment: true, ..Tree::new() };
            let result = tree.value(self, body, None).ok()?.variable;
            tree.solver.settle(&mut self.types).ok()?;
            results = results.max(result.is_some().into());
            let named = parameters
                .args()
                .map(|(_, name)| tree.names.iter().find(|it| Some(it.0) == name).map(|it| it.1));
            let known: Vec<Option<Variable>> = std::iter::once(result).chain(named).collect();
            let positions = known
                .into_iter()
                .map(|it| it.unwrap_or_else(|| tree.solver.add(TypeSet::ANY)))
                .collect();
            let own = tree.names.iter().map(|it| it.0);
            let own = own.filter(|&name| !parameters.args().any(|it| it.1 == Some(name)));
            free_names.extend(own.map(str::to_owned).chain(tree.free_names.drain(..)));
            alternatives.push((Some(tree).filter(|it| !it.is_uncertain)?, positions));
        }
        let (operands, skipped) = (parameters.args().len(), 1 - results);
        let mut constraints = Vec::new();
        for position in skipped..=operands {
            let each =
                alternatives.iter().map(|(tree, variables)| tree.solver.types(variables[position]));
            let types = each.reduce(|all, it| all | it)?;
            constraints.extend(
                (types != TypeSet::ANY).then_some(Constraint::Within(position - skipped, types)),
            );
            let is_same = |&earlier: &usize| {
                alternatives.iter().all(|(tree, it)| {
                    tree.solver.leader(it[earlier]) == tree.solver.leader(it[position])
                })
            };
            constraints.extend(
                (skipped..position)
                    .find(is_same)
                    .map(|it| Constraint::Same(it - skipped, position - skipped)),
            );
        }
        Some(Signature {
            results,
            operands: Some(operands),
            constraints,
            is_fragment: true,
            free_names,
        })
    }
}

impl<'a> Tree<'a> {
    pub(crate) fn new() -> Tree<'a> {
        let (names, free_names, has_fragment, is_uncertain, is_fragment) = Default::default();
        Tree {
            solver: Solver::new(),
            names,
            free_names,
            has_fragment,
            is_uncertain,
            is_fragment,
            depth: 0,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.solver.clear();
        self.names.clear();
        self.free_names.clear();
        (self.has_fragment, self.is_uncertain, self.depth) = (false, false, 0);
    }

    pub(crate) fn value(
        &mut self,
        vocabulary: &mut Vocabulary<'a>,
        value: Value<'a>,
        name: Option<&'a str>,
    ) -> Walked<'a, Node> {
        if self.depth > MOST_DEPTH || self.solver.len() > MOST_VALUES {
            return Err(Stop::Silently);
        }
        self.depth += 1;
        let node = match (value.as_dag(), value.as_record()) {
            (Some(dag), _) => self.operation(vocabulary, dag)?,
            (_, Some(record)) => self.leaf(vocabulary, record, name.is_some())?,
            _ if value.as_int().is_some() => self.typed(vocabulary.types.integers),
            _ => self.typed(TypeSet::ANY),
        };
        self.depth -= 1;
        if let Some(name) = name.or(value.as_dag().and_then(Dag::name)) {
            let variable = node.variable.unwrap_or_else(|| self.solver.add(TypeSet::ANY));
            self.name(name, variable)?;
        }
        Ok(node)
    }

    pub(crate) fn name(&mut self, name: &'a str, variable: Variable) -> Walked<'a, ()> {
        let Some((_, earlier, count)) = self.names.iter_mut().find(|it| it.0 == name) else {
            self.names.push((name, variable, 1));
            return Ok(());
        };
        *count += 1;
        self.solver
            .equate(*earlier, variable)
            .map_err(|clash| Stop::Types { clash, place: Place::Name(name) })
    }

    pub(crate) fn typed(&mut self, types: TypeSet) -> Node {
        Node { variable: Some(self.solver.add(types)), parts: 1 }
    }

    pub(crate) fn leaf(
        &mut self,
        vocabulary: &mut Vocabulary<'a>,
        record: Record<'a>,
        is_named: bool,
    ) -> Walked<'a, Node> {
        Ok(match &*vocabulary.meaning(record, self.depth) {
            Meaning::Nothing => return Err(Stop::Silently),
            Meaning::Node(signature) if signature.operands == Some(0) => {
                self.apply(record, signature, &[])?
            }
            &Meaning::Type(types) if is_named => self.typed(types),
            &Meaning::Leaf { types, is_class, parts } if is_named || !is_class => {
                Node { parts, ..self.typed(types) }
            }
            Meaning::Unknown => self.unknown(record),
            _ => self.typed(TypeSet::ANY),
        })
    }

    fn operation(&mut self, vocabulary: &mut Vocabulary<'a>, dag: Dag<'a>) -> Walked<'a, Node> {
        let operator = dag.operator().as_record().ok_or(Stop::Silently)?;
        let mut nodes = Nodes::new();
        for (value, name) in dag.args() {
            nodes.push(self.value(vocabulary, value, name)?);
        }
        // A fragment's operand is replaced whole, and the type that is written on it goes too.
        if let (&Meaning::Type(types), [_]) =
            (&*vocabulary.meaning(operator, self.depth), &nodes[..])
            && self.is_fragment
            && dag.args().all(|it| it.0.as_dag().is_none())
        {
            return Ok(self.typed(types));
        }
        self.operator(vocabulary, operator, &nodes)
    }

    /// Takes the operands that have been walked already.
    pub(crate) fn operator(
        &mut self,
        vocabulary: &mut Vocabulary<'a>,
        operator: Record<'a>,
        nodes: &[Node],
    ) -> Walked<'a, Node> {
        match (&*vocabulary.meaning(operator, self.depth), nodes) {
            (Meaning::Nothing, _) => Err(Stop::Silently),
            (Meaning::Node(signature), _) => self.apply(operator, signature, nodes),
            (Meaning::Instruction(operands), _) => self.instruction(operator, operands, nodes),
            (&Meaning::Type(types), &[only]) => self.narrow(only, types, operator).map(|()| only),
            (Meaning::Type(_), _) => {
                Err(Stop::Count { operator, given: nodes.len(), wanted: "1".to_owned() })
            }
            (&Meaning::Leaf { types, parts, .. }, _) => Ok(Node { parts, ..self.typed(types) }),
            (Meaning::Unknown, _) => Ok(self.unknown(operator)),
        }
    }

    fn unknown(&mut self, record: Record) -> Node {
        self.is_uncertain |= record.field("Fragments").is_some();
        self.typed(TypeSet::ANY)
    }

    fn apply(
        &mut self,
        operator: Record<'a>,
        signature: &Signature,
        operands: &[Node],
    ) -> Walked<'a, Node> {
        if let Some(wanted) = signature.operands.filter(|&wanted| wanted != operands.len()) {
            return Err(Stop::Count {
                operator,
                given: operands.len(),
                wanted: wanted.to_string(),
            });
        }
        self.has_fragment |= signature.is_fragment && !operands.is_empty();
        self.free_names.extend_from_slice(&signature.free_names);
        let results = signature.results.min(MOST_VALUES);
        let mut all: SmallVec<[Option<Variable>; 10]> =
            (0..results).map(|_| Some(self.solver.add(TypeSet::ANY))).collect();
        all.extend(operands.iter().map(|node| node.variable));
        let at = |position: usize| all.get(position).copied().flatten();
        for constraint in &signature.constraints {
            let outcome = match *constraint {
                Constraint::Within(position, types) => {
                    at(position).map(|it| self.solver.narrow(it, types).map(drop))
                }
                Constraint::Same(first, second) => {
                    at(first).zip(at(second)).map(|it| self.solver.equate(it.0, it.1))
                }
                Constraint::Related(relation, first, second) => {
                    self.solver.relations.extend(
                        at(first).zip(at(second)).map(|it| (relation, it.0, it.1, operator)),
                    );
                    None
                }
            };
            outcome
                .transpose()
                .map_err(|clash| Stop::Types { clash, place: Place::Operator(operator) })?;
        }
        Ok(Node { variable: at(0).filter(|_| results > 0), parts: 1 })
    }

    /// An input with a default is left out, unless only such inputs follow it and a value is left.
    fn instruction(
        &mut self,
        operator: Record<'a>,
        operands: &Operands,
        nodes: &[Node],
    ) -> Walked<'a, Node> {
        let inputs = &operands.inputs;
        let last_needed = inputs.iter().rposition(|input| !input.has_default);
        let mut rest = nodes;
        let wrong_count = || {
            let needed = inputs.iter().filter(|input| !input.has_default);
            let (fewest, most) =
                (needed.clone().count(), needed.map(|it| it.parts.len().max(1)).sum::<usize>());
            let wanted = if fewest == most {
                most.to_string()
            } else {
                format!("{fewest}, or {most} counted by their parts")
            };
            Stop::Count { operator, given: nodes.len(), wanted }
        };
        for (position, input) in inputs.iter().enumerate() {
            if input.has_default && (Some(position) < last_needed || rest.is_empty()) {
                continue;
            }
            let is_whole = rest.first().is_some_and(|first| first.parts >= input.parts.len());
            let wanted = if is_whole { std::slice::from_ref(&input.types) } else { &input.parts };
            let given;
            (given, rest) = rest.split_at_checked(wanted.len().max(1)).ok_or_else(wrong_count)?;
            given
                .iter()
                .zip(wanted)
                .try_for_each(|(&node, &types)| self.narrow(node, types, operator))?;
        }
        if !rest.is_empty() && !operands.is_variadic {
            return Err(wrong_count());
        }
        Ok(self.typed(operands.result.unwrap_or(TypeSet::ANY)))
    }

    pub(crate) fn narrow(
        &mut self,
        node: Node,
        types: TypeSet,
        operator: Record<'a>,
    ) -> Walked<'a, ()> {
        let narrowed =
            node.variable.map(|variable| self.solver.narrow(variable, types)).transpose();
        narrowed.map(drop).map_err(|clash| Stop::Types { clash, place: Place::Operator(operator) })
    }
}

/// The name in a result such as `(v2i32 DPR:$a)` or `(I32:$a)`.
pub(crate) fn lone_name(result: Value<'_>) -> Option<&str> {
    let dag = result.as_dag()?;
    let is_cast = dag.operator().as_record()?.is_a("ValueType");
    match Vec::from_iter(dag.args().take(2))[..] {
        [] => dag.name(),
        [(value, name)] if is_cast && value.as_dag().is_none() => name,
        _ => None,
    }
}
