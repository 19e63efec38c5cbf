//! Values, finished or not, as shared trees.
//!
//! Equal terms have equal ids, so comparing, hashing and copying a value touch four bytes. Each
//! node knows its [`Dependencies`], so a substitution skips whatever it cannot change.

use std::num::NonZeroU32;

use serde::Deserialize;
use smallvec::SmallVec;

use super::lookup::Lookup;
use super::{Dependencies, Model, RecordId, Text, Type};
use crate::diagnostic::Result;
use crate::dialect::Switch;
use crate::limits;
use crate::operator::Operator;
use crate::table::{self, Id, Slice};

/// A value. The top four bits are a tag, and the other 28 hold the most common values whole:
/// small numbers and `bits`, strings and records. The rest are positions of [`Node`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Term(u32);

/// A few terms, outside the table.
pub(crate) type TermList = SmallVec<[Term; 8]>;

/// A dag's operator or argument, and its name or else `?`.
pub(crate) type DagItem = [Term; 2];

/// What a node is, and how its operands are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) enum Form {
    /// A number too large for a [`Term`], as three small ones, lowest first.
    Int,
    /// `[source, from, length]` for each run of bits, lowest first.
    Bits,
    List,
    /// `[value, name]` for each argument, then for the operator. `?` is no name.
    Dag,
    /// `[name, position among its owner's arguments, kind of variable]`
    Variable,
    /// `[name]`: the name of an anonymous def, which changes if the def is made twice.
    AnonymousName,
    /// `[record, name]`
    Field,
    /// `[bits, position]`
    BitOf,
    /// `[list, position]`
    Element,
    /// `[list, positions]`
    Slice,
    /// `[first, last]`, in a slice.
    Interval,
    /// `[site, the parameters' positions if any is named, values...]`. Its type has the class.
    ClassValue,
    /// The operands are as written, with names for the variables that the operator declares.
    /// `!cast` may add its site, and `!isa` and `!exists` add an empty list of the type that they
    /// test.
    Operation(Operator),
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Node {
    pub(crate) form: Form,
    pub(crate) ty: Type,
    /// Up to three operands and then [`Term::ABSENT`], or `[start, length, SPILLED]`.
    operands: [Term; 3],
    #[serde(skip)]
    pub(crate) dependencies: Dependencies,
    #[serde(skip)]
    depth: u16,
    #[serde(skip)]
    size: u32,
    /// The first node that has this one as its newest operand.
    #[serde(skip)]
    first_user: Term,
    /// The last substitution that visited this node, and what it made of it. A variable has here
    /// the last layout in which it was a field, and its position.
    #[serde(skip)]
    pub(crate) visitor: u32,
    #[serde(skip)]
    pub(crate) result: Term,
}

/// The table in which each distinct node is stored once.
#[derive(Clone, Default, Deserialize)]
pub(crate) struct Terms {
    nodes: Vec<Node>,
    spilled: Vec<Term>,
    #[serde(skip)]
    table: Lookup<NonZeroU32>,
}

const PAYLOAD_BITS: u32 = 28;
const PAYLOAD: u32 = (1 << PAYLOAD_BITS) - 1;

impl Term {
    pub(crate) const UNSET: Self = Self(0);
    pub(crate) const FALSE: Self = Self(1);
    pub(crate) const TRUE: Self = Self(2);
    const ABSENT: Self = Self(3);
    const SPILLED: Self = Self(4);

    const INT: u32 = 1;
    /// The bits, under a 1 that marks their width.
    const BITS: u32 = 2;
    const STRING: u32 = 3;
    const CODE: u32 = 4;
    const RECORD: u32 = 5;
    const CONCRETE_NODE: u32 = 6;
    const OPEN_NODE: u32 = 7;

    pub(super) const MOST_PACKED_BITS: u32 = PAYLOAD_BITS - 1;

    #[inline]
    pub(super) fn new(tag: u32, payload: usize) -> Self {
        Self(tag << PAYLOAD_BITS | payload as u32 & PAYLOAD)
    }

    #[inline]
    fn payload(self, tag: u32) -> Option<usize> {
        (self.0 >> PAYLOAD_BITS == tag).then_some((self.0 & PAYLOAD) as usize)
    }

    #[inline]
    pub(crate) fn bit(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// The `int` 1 or 0.
    #[inline]
    pub(crate) fn truth(value: bool) -> Self {
        Self::count(value.into())
    }

    /// A position or a count, which the limits keep small.
    #[inline]
    pub(crate) fn count(count: usize) -> Self {
        Self::new(Self::INT, count)
    }

    #[inline]
    pub(crate) fn string(text: Text) -> Self {
        Self::new(Self::STRING, text.index())
    }

    pub(crate) fn code(text: Text) -> Self {
        Self::new(Self::CODE, text.index())
    }

    #[inline]
    pub(crate) fn record(record: RecordId) -> Self {
        Self::new(Self::RECORD, record.index())
    }

    #[inline]
    pub(super) fn packed_bits(value: u64, width: u32) -> Self {
        Self::new(Self::BITS, 1 << width | value as usize & ((1 << width) - 1))
    }

    /// Whether nothing is left to evaluate. `?` is concrete.
    #[inline]
    pub(crate) fn is_concrete(self) -> bool {
        self.0 < Self::OPEN_NODE << PAYLOAD_BITS
    }

    #[inline]
    pub(crate) fn as_count(self) -> usize {
        (self.0 & PAYLOAD) as usize
    }

    /// A string or a code block.
    #[inline]
    pub(crate) fn as_text(self) -> Option<Text> {
        self.payload(Self::STRING).or(self.payload(Self::CODE)).map(Text::new)
    }

    /// The text of an operand that is a name by the layout of its [`Form`].
    #[inline]
    pub(crate) fn as_name(self) -> Text {
        Text::new(self.as_count())
    }

    #[inline]
    pub(crate) fn is_code(self) -> bool {
        self.payload(Self::CODE).is_some()
    }

    #[inline]
    pub(crate) fn as_record(self) -> Option<RecordId> {
        self.payload(Self::RECORD).map(RecordId::new)
    }

    /// The value and the width.
    #[inline]
    pub(super) fn as_packed_bits(self) -> Option<(u64, u32)> {
        let marked = self.payload(Self::BITS)? as u64;
        let width = marked.checked_ilog2()?;
        Some((marked ^ 1 << width, width))
    }

    /// The tag, which is below 8, and the payload.
    #[inline]
    pub(super) fn split(self) -> (u32, u32) {
        (self.0 >> PAYLOAD_BITS, self.0 & PAYLOAD)
    }

    pub(crate) fn from_le_bytes(bytes: [u8; 4]) -> Self {
        Self(u32::from_le_bytes(bytes))
    }

    /// Its node's position. Operands come before the nodes that hold them.
    #[inline]
    pub(crate) fn node_index(self) -> Option<usize> {
        (self.0 >= Self::CONCRETE_NODE << PAYLOAD_BITS).then_some(self.as_count())
    }
}

impl Default for Term {
    fn default() -> Self {
        Self::UNSET
    }
}

impl Node {
    #[inline]
    fn new(form: Form, ty: Type, operands: [Term; 3]) -> Self {
        let (dependencies, depth, size, first_user, visitor, result) = Default::default();
        Self { form, ty, operands, dependencies, depth, size, first_user, visitor, result }
    }

    /// How many of [`Self::inline`] are operands, unless it has more than three.
    #[inline]
    pub(crate) fn inline_count(&self) -> Option<usize> {
        let count = self.operands.iter().filter(|&&term| term != Term::ABSENT).count();
        (self.operands[2] != Term::SPILLED).then_some(count)
    }

    /// The operands of a form that has at most three.
    #[inline]
    pub(crate) fn inline(&self) -> [Term; 3] {
        self.operands
    }
}

impl Terms {
    /// The node of a term that is known to have one.
    #[inline]
    pub(crate) fn node(&self, term: Term) -> &Node {
        &self.nodes[term.as_count()]
    }

    #[inline]
    pub(crate) fn node_mut(&mut self, term: Term) -> &mut Node {
        &mut self.nodes[term.as_count()]
    }

    #[inline]
    pub(crate) fn form(&self, term: Term) -> Option<Form> {
        term.node_index().map(|index| self.nodes[index].form)
    }

    #[inline]
    pub(crate) fn dependencies(&self, term: Term) -> Dependencies {
        if term.is_concrete() { Dependencies::default() } else { self.node(term).dependencies }
    }

    /// A term with no node has no operands.
    #[inline]
    pub(crate) fn operands(&self, term: Term) -> &[Term] {
        term.node_index().map_or(&[], |index| self.operands_of(&self.nodes[index]))
    }

    #[inline]
    pub(crate) fn copy_operands(&self, term: Term) -> TermList {
        TermList::from_slice(self.operands(term))
    }

    /// The operands, if the term has this form.
    #[inline]
    pub(crate) fn parts(&self, term: Term, form: Form) -> Option<&[Term]> {
        let node = &self.nodes[term.node_index()?];
        (node.form == form).then(|| self.operands_of(node))
    }

    #[inline]
    pub(crate) fn list(&self, term: Term) -> Option<&[Term]> {
        self.parts(term, Form::List)
    }

    /// The operator and the arguments.
    pub(crate) fn dag(&self, term: Term) -> Option<(DagItem, &[DagItem])> {
        let (&operator, arguments) = self.parts(term, Form::Dag)?.as_chunks().0.split_last()?;
        Some((operator, arguments))
    }

    /// The value of a term of type `int`. See also [`Model::number`].
    #[inline]
    pub(crate) fn int(&self, term: Term) -> Option<i64> {
        if term.payload(Term::INT).is_some() {
            return Some(i64::from(
                (term.0 << (32 - PAYLOAD_BITS)).cast_signed() >> (32 - PAYLOAD_BITS),
            ));
        }
        let pieces = self.parts(term, Form::Int)?.iter().rev();
        Some(pieces.fold(0, |value, piece| value << 24 | piece.as_count() as i64))
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn forget_visitors(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.visitor = 0);
    }

    /// Each node's operands, in order of creation.
    pub(crate) fn all_operands(&self) -> impl DoubleEndedIterator<Item = (usize, &[Term])> {
        self.nodes.iter().map(|node| self.operands_of(node)).enumerate()
    }

    pub(crate) fn node_at(&self, index: usize) -> (Form, Type, &[Term]) {
        let node = &self.nodes[index];
        (node.form, node.ty, self.operands_of(node))
    }

    /// Adds a node that was stored. It can be read, but not evaluated.
    pub(super) fn restore(&mut self, form: Form, ty: Type, operands: &[Term]) {
        let node = Node::new(form, ty, self.store(operands));
        table::push(&mut self.nodes, node);
    }

    pub(super) fn heap_size(&self) -> usize {
        size_of_val(self.nodes.as_slice())
            + size_of_val(self.spilled.as_slice())
            + self.table.heap_size()
    }

    #[inline]
    fn operands_of<'a>(&'a self, node: &'a Node) -> &'a [Term] {
        match node.operands {
            [start, length, Term::SPILLED] => {
                &self.spilled[start.0 as usize..][..length.0 as usize]
            }
            ref inline => &inline[..inline.iter().filter(|&&term| term != Term::ABSENT).count()],
        }
    }

    fn store(&mut self, operands: &[Term]) -> [Term; 3] {
        if operands.len() <= 3 {
            return std::array::from_fn(|index| *operands.get(index).unwrap_or(&Term::ABSENT));
        }
        let start = Term(Slice::append(&mut self.spilled, operands).range().start as u32);
        [start, Term(operands.len() as u32), Term::SPILLED]
    }
}

impl Model {
    #[inline]
    pub(crate) fn type_of(&self, term: Term) -> Type {
        match term.0 >> PAYLOAD_BITS {
            Term::INT => Type::INT,
            Term::BITS => Type::bits((term.0 & PAYLOAD | 1).ilog2()),
            Term::CODE if !self.has(Switch::CodeIsString) => Type::CODE,
            Term::STRING | Term::CODE => Type::STRING,
            Term::RECORD => self.records[RecordId::new(term.as_count())].ty,
            Term::CONCRETE_NODE | Term::OPEN_NODE => self.terms.node(term).ty,
            _ if term == Term::UNSET => Type::NONE,
            _ => Type::BIT,
        }
    }

    /// The type of the items, if the term is a list.
    #[inline]
    pub(crate) fn element_of(&self, term: Term) -> Option<Type> {
        self.types.element(self.type_of(term))
    }

    #[inline]
    pub(crate) fn int(&mut self, value: i64) -> Result<Term> {
        let unused = 64 - PAYLOAD_BITS;
        if value << unused >> unused == value {
            return Ok(Term::new(Term::INT, value as usize));
        }
        let piece = |index: usize| Term::count((value >> (24 * index) & 0xff_ffff) as usize);
        self.make(Form::Int, Type::INT, &[piece(0), piece(1), piece(2)])
    }

    pub(crate) fn string(&mut self, string: &str) -> Result<Term> {
        limits::STRING.check(string.len())?;
        self.work += string.len() / 8;
        Ok(Term::string(self.texts.intern(string)))
    }

    pub(crate) fn list(&mut self, element: Type, items: &[Term]) -> Result<Term> {
        let ty = self.types.list_of(element);
        self.make(Form::List, ty, items)
    }

    /// A list of the same type as `other`.
    pub(crate) fn list_like(&mut self, other: Term, items: &[Term]) -> Result<Term> {
        limits::ELEMENTS.check(items.len())?;
        self.make(Form::List, self.type_of(other), items)
    }

    /// A list of `count` evenly spaced numbers.
    pub(crate) fn numbers(&mut self, start: i64, step: i64, count: u64) -> Result<Term> {
        limits::ELEMENTS.check(count.try_into().unwrap_or(usize::MAX))?;
        let number = |index: i64| self.int(start.wrapping_add(index.wrapping_mul(step)));
        let items = (0..count as i64).map(number).collect::<Result<TermList>>()?;
        self.list(Type::INT, &items)
    }

    /// `position` is 0 for `NAME`, from 1 for template arguments, and of no meaning otherwise.
    pub(crate) fn variable(
        &mut self,
        name: Text,
        ty: Type,
        kind: Dependencies,
        position: usize,
    ) -> Result<Term> {
        let operands = [Term::string(name), Term::count(position), kind.as_operand()];
        self.make(Form::Variable, ty, &operands)
    }

    /// The term with these parts, as it stands: nothing is evaluated.
    pub(crate) fn make(&mut self, form: Form, ty: Type, operands: &[Term]) -> Result<Term> {
        self.work += operands.len();
        let terms = &self.terms;
        let is_same = |term: Term| {
            let node = terms.node(term);
            node.ty == ty && node.form == form && terms.operands_of(node).iter().eq(operands)
        };
        // Most nodes are the only user of their newest operand, and so need not be in the table.
        if let Some(newest) = operands.iter().filter_map(|it| it.node_index()).max() {
            match terms.nodes[newest].first_user {
                Term::UNSET => {
                    let term = self.add(form, ty, operands)?;
                    self.terms.nodes[newest].first_user = term;
                    return Ok(term);
                }
                user if is_same(user) => return Ok(user),
                _ => {}
            }
        }
        let hash = hash(form, ty, operands);
        if let Some(term) = terms.table.find(hash, |term| is_same(Term(term.get()))) {
            return Ok(Term(term.get()));
        }
        let term = self.add(form, ty, operands)?;
        self.terms.table.insert(hash, NonZeroU32::new(term.0).expect("a node has a tag"));
        Ok(term)
    }

    #[inline(never)]
    fn add(&mut self, form: Form, ty: Type, operands: &[Term]) -> Result<Term> {
        let mut is_concrete = matches!(form, Form::Int | Form::Bits | Form::List | Form::Dag);
        let (mut dependencies, mut depth, mut size) =
            (Dependencies::default(), 0, 1 + ty.width().unwrap_or(0) as usize);
        for &operand in operands {
            if let Some(index) = operand.node_index() {
                let node = &self.terms.nodes[index];
                is_concrete &= operand.is_concrete();
                dependencies = dependencies | node.dependencies;
                depth = depth.max(node.depth);
                size += node.size as usize;
            } else {
                size += 1 + operand.as_text().map_or(0, |text| self.texts.length(text) / 8);
            }
        }
        limits::NESTING.check(usize::from(depth))?;
        limits::VALUE_SIZE.check(size)?;
        let dependencies = self.own_dependencies(form, ty, operands, dependencies);
        let tag = if is_concrete { Term::CONCRETE_NODE } else { Term::OPEN_NODE };
        let term = Term::new(tag, self.terms.nodes.len());
        let (operands, depth, size) = (self.terms.store(operands), depth + 1, size as u32);
        let node = Node { dependencies, depth, size, ..Node::new(form, ty, operands) };
        table::push(&mut self.terms.nodes, node);
        Ok(term)
    }
}

impl Dependencies {
    fn as_operand(self) -> Term {
        Term::count(self.0.into())
    }

    pub(crate) fn of_variable(operands: &[Term]) -> Self {
        Self(operands[2].as_count() as u8)
    }
}

impl Form {
    /// The names of the variables that a node declares for its last operand.
    pub(crate) fn declared_names(self, operands: &[Term]) -> &[Term] {
        match self {
            Self::Operation(Operator::Foreach | Operator::Filter) => &operands[..1],
            Self::Operation(Operator::Foldl) => &operands[2..4],
            _ => &[],
        }
    }
}

#[inline]
fn hash(form: Form, ty: Type, operands: &[Term]) -> u32 {
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    let operator = if let Form::Operation(operator) = form { operator as u64 + 1 } else { 0 };
    let start = (operator << 32 | u64::from(ty.0)).wrapping_mul(SPREAD);
    let mix =
        |hash: u64, term: &Term| (hash.rotate_left(26) ^ u64::from(term.0)).wrapping_mul(SPREAD);
    (operands.iter().fold(start, mix) >> 32) as u32
}
