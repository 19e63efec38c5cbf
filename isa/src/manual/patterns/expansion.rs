//! A pattern's dag with each fragment replaced by what it stands for.

use std::fmt;

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Value};

use crate::manual::filter::distinct;
use crate::pattern_types::{TypeSet, Variable, is_disabled};

/// These bound fragments that use themselves, or whose alternatives multiply.
const MOST_DEPTH: usize = 64;
const MOST_NODES: usize = 200_000;

/// What a record is in a pattern.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Node,
    Intrinsic,
    /// It says whether it tests the node, and whether it does so with C++ of its own.
    Fragment {
        tests: bool,
        has_code: bool,
    },
    Complex,
    Instruction,
    Type,
    Other,
}

#[derive(Clone)]
pub(super) struct Node<'a> {
    /// The operator, or a leaf's value.
    pub(super) head: Value<'a>,
    pub(super) kind: Kind,
    pub(super) is_leaf: bool,
    pub(super) name: Option<&'a str>,
    pub(super) operands: Vec<Node<'a>>,
    /// The types that are written on it.
    pub(super) casts: Vec<Record<'a>>,
    /// The fragments that it is the root of, innermost first.
    pub(super) fragments: Vec<(Record<'a>, Kind)>,
    pub(super) variable: Option<Variable>,
    /// It is `None` for a node with no value, and until it is typed.
    pub(super) types: Option<TypeSet>,
}

#[derive(Default)]
pub(super) struct Expander {
    kinds: FxHashMap<RecordId, Kind>,
    nodes_left: usize,
    pub(super) has_given_up: bool,
}

/// A fragment's operands, each with its alternatives.
type Arguments<'a> = [(&'a str, Vec<Node<'a>>)];

impl Expander {
    /// The alternatives of what a `Pattern` record or an instruction's own pattern matches.
    pub(super) fn sources<'a>(&mut self, record: Record<'a>) -> Vec<Node<'a>> {
        written_source(record)
            .map(|(value, name)| self.alternatives(value, name))
            .unwrap_or_default()
    }

    /// An instruction's own pattern has none.
    pub(super) fn result<'a>(&mut self, record: Record<'a>) -> Option<Node<'a>> {
        self.alternatives(record.list("ResultInstrs").next()?, None).pop()
    }

    fn alternatives<'a>(&mut self, value: Value<'a>, name: Option<&'a str>) -> Vec<Node<'a>> {
        self.nodes_left = MOST_NODES;
        let nodes = self.expand(value, name, &[], MOST_DEPTH);
        self.has_given_up |= nodes.is_none();
        nodes.unwrap_or_default()
    }

    fn expand<'a>(
        &mut self,
        value: Value<'a>,
        name: Option<&'a str>,
        arguments: &Arguments<'a>,
        depth: usize,
    ) -> Option<Vec<Node<'a>>> {
        let (depth, dag) = (depth.checked_sub(1)?, value.as_dag());
        if dag.is_none()
            && let Some(bound) = argument(value, name, arguments)
        {
            return self.copies(bound);
        }
        let (head, name) = dag.map_or((value, name), |dag| (dag.operator(), dag.name().or(name)));
        let kind = head.as_record().map_or(Kind::Other, |it| self.kind(it));
        let operands = dag.into_iter().flat_map(|it| it.args());
        let operands = operands.map(|(value, name)| self.expand(value, name, arguments, depth));
        let mut operands: Vec<Vec<Node>> = operands.collect::<Option<_>>()?;
        match (kind, head.as_record()) {
            (Kind::Type, Some(cast)) if operands.len() == 1 => {
                let mut nodes = operands.pop()?;
                let (value, name) = dag?.args().next()?;
                // A fragment's operand is replaced whole, and the type that is written on it goes too.
                if argument(value, name, arguments).is_none() {
                    nodes.iter_mut().for_each(|it| it.casts.push(cast));
                }
                Some(nodes)
            }
            (Kind::Fragment { .. }, Some(fragment)) => {
                let names = fragment.dag("Operands")?.args().map(|it| it.1.unwrap_or_default());
                let (inner, mut nodes) = (Vec::from_iter(names.zip(operands)), Vec::new());
                for body in fragment.list("Fragments") {
                    nodes.extend(self.expand(body, None, &inner, depth)?);
                }
                for node in &mut nodes {
                    node.fragments.push((fragment, kind));
                    node.name = name.or(node.name);
                }
                Some(nodes)
            }
            _ => {
                let (is_leaf, (casts, fragments, variable, types)) =
                    (dag.is_none() && kind != Kind::Node, Default::default());
                let bare = Node {
                    head,
                    kind,
                    is_leaf,
                    name,
                    operands: Vec::new(),
                    casts,
                    fragments,
                    variable,
                    types,
                };
                operands
                    .into_iter()
                    .try_fold(vec![bare], |nodes, choices| self.with_each(nodes, choices))
            }
        }
    }

    /// Gives each node with each of the choices as its next operand.
    fn with_each<'a>(
        &mut self,
        mut nodes: Vec<Node<'a>>,
        mut choices: Vec<Node<'a>>,
    ) -> Option<Vec<Node<'a>>> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        if let ([node], [_]) = (&mut nodes[..], &choices[..]) {
            node.operands.append(&mut choices);
            return Some(nodes);
        }
        let mut longer = Vec::new();
        for node in &nodes {
            for choice in self.copies(&choices)? {
                let mut node = self.copies(std::slice::from_ref(node))?.pop()?;
                node.operands.push(choice);
                longer.push(node);
            }
        }
        Some(longer)
    }

    fn copies<'a>(&mut self, nodes: &[Node<'a>]) -> Option<Vec<Node<'a>>> {
        self.nodes_left = self.nodes_left.checked_sub(nodes.iter().map(Node::size).sum())?;
        Some(nodes.to_vec())
    }

    fn kind(&mut self, record: Record) -> Kind {
        *self.kinds.entry(record.id()).or_insert_with(|| Kind::of(record))
    }
}

impl Kind {
    pub(super) fn of(record: Record) -> Kind {
        if record.field("Fragments").is_some() {
            let has_text = |field: &&str| record.string(field).is_some_and(|it| !it.is_empty());
            let has_code = ["PredicateCode", "ImmediateCode"].iter().any(has_text);
            let flags = ["IsLoad", "IsStore", "IsAtomic", "HasNoUse", "HasOneUse"];
            return Kind::Fragment {
                tests: has_code || flags.iter().any(|it| record.flag(it)),
                has_code,
            };
        }
        let kinds = [
            ("SDNode", Kind::Node),
            ("Intrinsic", Kind::Intrinsic),
            ("ComplexPattern", Kind::Complex),
            ("Instruction", Kind::Instruction),
            ("ValueType", Kind::Type),
        ];
        kinds.into_iter().find(|it| record.is_a(it.0)).map_or(Kind::Other, |it| it.1)
    }
}

impl<'a> Node<'a> {
    pub(super) fn record(&self) -> Option<Record<'a>> {
        self.head.as_record()
    }

    pub(super) fn title(&self) -> String {
        self.record().map_or_else(|| self.head.brief(), Record::readable)
    }

    pub(super) fn opcode(&self) -> Option<&'a str> {
        self.record().filter(|_| self.kind == Kind::Node)?.string("Opcode")
    }

    /// The fragments that test it, and do not only abbreviate it.
    pub(super) fn tests(&self) -> impl Iterator<Item = Record<'a>> {
        let tests =
            self.fragments.iter().filter(|it| matches!(it.1, Kind::Fragment { tests: true, .. }));
        tests.map(|it| it.0)
    }

    /// Itself and all below it, each before its operands.
    pub(super) fn all(&self) -> impl Iterator<Item = &Node<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|it| pending.extend(it.operands.iter().rev()))
        })
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = Record<'a>> {
        self.all().filter(|it| it.kind == Kind::Instruction && !it.is_leaf).filter_map(Node::record)
    }

    /// Its complex patterns, and its fragments that have C++.
    pub(super) fn cpp_parts(&self) -> Vec<String> {
        let parts = self.all().flat_map(|node| {
            let coded = node
                .fragments
                .iter()
                .filter(|it| matches!(it.1, Kind::Fragment { has_code: true, .. }));
            coded.map(|it| it.0).chain(node.record().filter(|_| node.kind == Kind::Complex))
        });
        distinct(parts).into_iter().map(Record::readable).collect()
    }

    fn size(&self) -> usize {
        1 + self.operands.iter().map(Node::size).sum::<usize>()
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (cast, tests) =
            (self.casts.first(), Vec::from_iter(self.tests().map(Record::readable)));
        cast.iter().try_for_each(|it| write!(formatter, "({} ", it.name()))?;
        let is_bracketed =
            !self.operands.is_empty() || self.kind == Kind::Instruction && !self.is_leaf;
        write!(formatter, "{}{}", if is_bracketed { "(" } else { "" }, self.title())?;
        if !tests.is_empty() {
            write!(formatter, "<<{}>>", tests.join(", "))?;
        }
        for (index, operand) in self.operands.iter().enumerate() {
            write!(formatter, "{} {operand}", if index == 0 { "" } else { "," })?;
        }
        formatter.write_str(if is_bracketed { ")" } else { "" })?;
        self.name.iter().try_for_each(|name| write!(formatter, ":${name}"))?;
        cast.iter().try_for_each(|_| formatter.write_str(")"))
    }
}

/// What a record matches, with its name. In `(set $a, $b, X)` that is `X`.
pub(super) fn written_source(record: Record<'_>) -> Option<(Value<'_>, Option<&str>)> {
    if let Some(source) = record.value("PatternToMatch") {
        let has_result = record.list("ResultInstrs").next().is_some();
        return (has_result && !is_disabled(source)).then_some((source, None));
    }
    let first =
        record.list("Pattern").next().filter(|_| !record.list("Pattern").any(is_disabled))?;
    let set =
        first.as_dag().filter(|it| it.operator().as_record().is_some_and(|it| it.name() == "set"));
    set.map_or(Some((first, None)), |set| set.args().next_back())
}

/// The alternatives of a fragment's operand, if this leaf stands for one.
fn argument<'n, 'a>(
    leaf: Value,
    name: Option<&str>,
    arguments: &'n Arguments<'a>,
) -> Option<&'n [Node<'a>]> {
    let is_placeholder =
        leaf.as_dag().is_none() && leaf.as_record().is_none_or(|it| it.name() == "node");
    arguments.iter().find(|it| is_placeholder && Some(it.0) == name).map(|it| &it.1[..])
}
