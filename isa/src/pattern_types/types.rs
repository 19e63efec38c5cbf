//! Sets of value types, and how two values' types may relate.
//!
//! A set may hold more than LLVM's does, never less: hardware modes are merged, and types that the
//! target lacks stay in. So an empty set here is empty there too.

use std::ops::{BitAnd, BitOr};

use rustc_hash::FxHashMap;
use tdgrok_tablegen::{Record, RecordId, Records, Value};

/// LLVM has fewer than 300 types. Any past this many count as unknown.
const MOST_TYPES: usize = 64 * WORDS;
const WORDS: usize = 5;
/// A relation is followed only from a set this small, which is where it tells anything.
const FEW: u32 = 8;
const TYPES_NAMED: usize = 4;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct TypeSet([u64; WORDS]);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    /// The first is the element of the second.
    ElementOf,
    SameSize,
    SameLength,
    /// Its elements are narrower than the second's, and of the same kind.
    Narrower,
}

pub(crate) struct Types<'a> {
    all: Vec<Type<'a>>,
    of_record: FxHashMap<RecordId, TypeSet>,
    /// For a relation, a direction and a type, the types at the other end.
    related: FxHashMap<(Relation, bool, usize), TypeSet>,
    pub(crate) integers: TypeSet,
    pub(crate) floats: TypeSet,
    pub(crate) vectors: TypeSet,
    /// A pointer may be of any type that is neither a vector nor a float.
    pub(crate) pointers: TypeSet,
}

/// What the name of a type tells, in every release: `nxv4i32` is `nxv`, 4 and `i32`.
struct Type<'a> {
    name: &'a str,
    length: Option<(bool, u32)>,
    element: &'a str,
    bits: Option<u32>,
}

impl TypeSet {
    pub(crate) const ANY: TypeSet = TypeSet([u64::MAX; WORDS]);

    pub(crate) fn is_empty(self) -> bool {
        self == TypeSet::default()
    }

    fn members(self) -> impl Iterator<Item = usize> {
        let in_word = move |word: usize| {
            let rests =
                std::iter::successors(Some(self.0[word]), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| word * 64 + rest.trailing_zeros() as usize)
        };
        (0..WORDS).flat_map(in_word)
    }

    fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

impl FromIterator<usize> for TypeSet {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> TypeSet {
        let mut set = TypeSet::default();
        members.into_iter().for_each(|member| set.0[member / 64] |= 1 << (member % 64));
        set
    }
}

impl BitAnd for TypeSet {
    type Output = TypeSet;
    fn bitand(self, other: TypeSet) -> TypeSet {
        TypeSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for TypeSet {
    type Output = TypeSet;
    fn bitor(self, other: TypeSet) -> TypeSet {
        TypeSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<'a> Types<'a> {
    pub(crate) fn new(records: &'a Records) -> Types<'a> {
        // A target's own name for a type, such as `p0`, has that type's number.
        let (mut all, mut by_number, mut numbered) = (Vec::new(), FxHashMap::default(), Vec::new());
        for record in records.derived_from("ValueType").filter(|it| it.field("Objects").is_none()) {
            let number =
                record.int("Value").ok_or(record.string("LLVMName").unwrap_or(record.name()));
            let index = *by_number.entry(number).or_insert_with(|| {
                all.push(Type::named(record.name()));
                all.len() - 1
            });
            numbered.push((record.id(), index));
        }
        all.truncate(MOST_TYPES);
        let those = |test: &dyn Fn(&Type) -> bool| {
            (0..all.len()).filter(|&it| test(&all[it])).collect::<TypeSet>()
        };
        let (floats, vectors) = (those(&|it| it.is_float()), those(&|it| it.length.is_some()));
        // What is not plainly a number could be counted as one.
        let (integers, pointers) =
            (those(&|it| !it.is_float()), those(&|it| !it.is_float() && it.length.is_none()));
        let set = |index: usize| match all.get(index).map(|it| it.name) {
            Some("iPTR" | "iPTRAny" | "pAny" | "cPTR") => pointers,
            Some("iAny") => integers,
            Some("fAny") => floats,
            Some("vAny") => vectors,
            Some("Any" | "untyped") | None => TypeSet::ANY,
            Some(_) => TypeSet::from_iter([index]),
        };
        let of_record = numbered.into_iter().map(|(record, index)| (record, set(index))).collect();
        Types { all, of_record, related: FxHashMap::default(), integers, floats, vectors, pointers }
    }

    /// The types that a `ValueType` record stands for, in any hardware mode.
    pub(crate) fn of(&self, value_type: Option<Record>) -> TypeSet {
        let plain = |record: Record| self.of_record.get(&record.id()).copied();
        let by_mode = |record: Record| {
            let objects = record.list("Objects").filter_map(Value::as_record);
            objects.map(|it| plain(it).unwrap_or(TypeSet::ANY)).reduce(BitOr::bitor)
        };
        value_type.and_then(|it| plain(it).or_else(|| by_mode(it))).unwrap_or(TypeSet::ANY)
    }

    /// The types that an operand of this kind may hold.
    pub(crate) fn of_operand(&self, kind: Record) -> TypeSet {
        let class = kind.record("RegClass").unwrap_or(kind);
        let listed = class.list("RegTypes").map(|it| self.of(it.as_record())).reduce(BitOr::bitor);
        listed.unwrap_or_else(|| self.of(kind.record("Type").filter(|_| kind.is_a("Operand"))))
    }

    /// The types that the second of two related values may have, or with `is_forward` off the first.
    pub(crate) fn across(
        &mut self,
        relation: Relation,
        is_forward: bool,
        known: TypeSet,
    ) -> TypeSet {
        if known.len() > FEW {
            return TypeSet::ANY;
        }
        let (all, mut found) = (&self.all, TypeSet::default());
        for member in known.members().filter(|&member| member < all.len()) {
            let fits = |&other: &usize| {
                let (first, second) = if is_forward { (member, other) } else { (other, member) };
                all[first].may_be(relation, &all[second])
            };
            let others = || (0..all.len()).filter(fits).collect();
            found =
                found | *self.related.entry((relation, is_forward, member)).or_insert_with(others);
        }
        found
    }

    pub(crate) fn names(&self, set: TypeSet) -> impl Iterator<Item = &'a str> {
        set.members().filter_map(|it| Some(self.all.get(it)?.name))
    }

    pub(crate) fn describe(&self, set: TypeSet) -> String {
        let kinds = [
            (self.pointers, "a pointer"),
            (self.integers, "an integer"),
            (self.floats, "a float"),
            (self.vectors, "a vector"),
        ];
        if let Some((_, kind)) = kinds.into_iter().find(|it| it.0 == set && set.len() > 1) {
            return kind.to_owned();
        }
        let names: Vec<&str> = self.names(set).collect();
        let rest = if names.len() > TYPES_NAMED { " or the like" } else { "" };
        Vec::from_iter(names.iter().take(TYPES_NAMED).map(|name| format!("`{name}`"))).join(" or ")
            + rest
    }
}

impl<'a> Type<'a> {
    fn named(name: &'a str) -> Type<'a> {
        let vector = |prefix: &str| {
            let rest = name.strip_prefix(prefix)?;
            let (length, element) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
            Some((Some((prefix == "nxv", length.parse().ok()?)), element))
        };
        let (length, element) = vector("nxv").or_else(|| vector("v")).unwrap_or((None, name));
        let bits = ["i", "f", "bf", "ppcf"]
            .iter()
            .find_map(|kind| element.strip_prefix(kind)?.parse().ok());
        Type { name, length, element, bits }
    }

    fn is_float(&self) -> bool {
        self.bits.is_some() && !self.element.starts_with('i')
    }

    fn may_be(&self, relation: Relation, other: &Type) -> bool {
        let Some((bits, other_bits)) = self.bits.zip(other.bits) else { return true };
        let size = |it: &Type, bits: u32| {
            it.length.map_or((false, bits), |(is_scalable, length)| (is_scalable, bits * length))
        };
        match relation {
            Relation::ElementOf => other.length.is_some() && other.element == self.name,
            Relation::SameSize => size(self, bits) == size(other, other_bits),
            Relation::SameLength => self.length == other.length,
            Relation::Narrower => bits < other_bits && self.is_float() == other.is_float(),
        }
    }
}
