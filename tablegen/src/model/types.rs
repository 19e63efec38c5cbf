//! Types, and which of them fit which.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use smallvec::SmallVec;

use super::{ClassId, Model};

/// A constant below, a `bits` width under the top bit, or a position among the compound types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Type(pub(super) u32);

#[derive(Clone, Copy)]
pub(crate) enum TypeKind<'a> {
    Simple,
    Bits(u32),
    List(Type),
    /// A record of all these classes, in order of their names.
    Record(&'a [ClassId]),
}

#[derive(Clone, Default, Deserialize)]
pub(crate) struct Types {
    pub(super) compounds: Vec<Compound>,
    #[serde(skip)]
    lists: FxHashMap<Type, Type>,
    #[serde(skip)]
    records: FxHashMap<SmallVec<[ClassId; 4]>, Type>,
}

#[derive(Clone, Deserialize)]
pub(super) enum Compound {
    List(Type),
    Record(SmallVec<[ClassId; 4]>),
}

impl Type {
    /// The type of `?`.
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const BIT: Self = Self(1);
    pub(crate) const INT: Self = Self(2);
    pub(crate) const STRING: Self = Self(3);
    /// This is used only in the dialects where `code` differs from `string`.
    pub(crate) const CODE: Self = Self(4);
    pub(crate) const DAG: Self = Self(5);
    /// The first compound type of every model.
    pub(crate) const ANY_RECORD: Self = Self(Self::SIMPLE_NAMES.len() as u32);

    const SIMPLE_NAMES: [&str; 6] = ["?", "bit", "int", "string", "code", "dag"];
    const BITS: u32 = 1 << 31;

    #[inline]
    pub(crate) fn bits(width: u32) -> Self {
        Self(Self::BITS | width)
    }

    #[inline]
    pub(crate) fn width(self) -> Option<u32> {
        (self.0 & Self::BITS != 0).then_some(self.0 & !Self::BITS)
    }

    pub(crate) fn is_number(self) -> bool {
        self == Self::BIT || self == Self::INT || self.width().is_some()
    }

    pub(crate) fn is_text(self) -> bool {
        self == Self::STRING || self == Self::CODE
    }
}

impl Types {
    #[inline]
    pub(crate) fn kind(&self, ty: Type) -> TypeKind<'_> {
        if let Some(width) = ty.width() {
            return TypeKind::Bits(width);
        }
        match ty.0.checked_sub(Type::ANY_RECORD.0).map(|index| &self.compounds[index as usize]) {
            None => TypeKind::Simple,
            Some(Compound::List(element)) => TypeKind::List(*element),
            Some(Compound::Record(classes)) => TypeKind::Record(classes),
        }
    }

    #[inline]
    pub(crate) fn element(&self, list: Type) -> Option<Type> {
        if let TypeKind::List(element) = self.kind(list) { Some(element) } else { None }
    }

    #[inline]
    pub(crate) fn classes(&self, record: Type) -> Option<&[ClassId]> {
        if let TypeKind::Record(classes) = self.kind(record) { Some(classes) } else { None }
    }

    pub(crate) fn list_of(&mut self, element: Type) -> Type {
        *self
            .lists
            .entry(element)
            .or_insert_with(|| add(&mut self.compounds, Compound::List(element)))
    }

    fn record_of(&mut self, classes: SmallVec<[ClassId; 4]>) -> Type {
        let known = self.records.entry(classes);
        *known.or_insert_with_key(|it| add(&mut self.compounds, Compound::Record(it.clone())))
    }
}

fn add(compounds: &mut Vec<Compound>, compound: Compound) -> Type {
    compounds.push(compound);
    Type(Type::ANY_RECORD.0 + compounds.len() as u32 - 1)
}

impl Model {
    pub(crate) fn record_type(&mut self, classes: &[ClassId]) -> Type {
        let mut classes = SmallVec::from_slice(classes);
        classes.sort_by_key(|&class| &self.texts[self.classes[class].name]);
        classes.dedup();
        self.types.record_of(classes)
    }

    #[inline]
    pub(crate) fn derives(&self, classes: &[ClassId], base: ClassId) -> bool {
        let ancestors = |class: ClassId| &self.ancestries[self.classes[class].ancestry].all;
        classes.iter().any(|&class| class == base || ancestors(class).contains(&base))
    }

    /// Whether every value of `ty` is one of `wanted` as it stands.
    #[inline]
    pub(crate) fn is_a(&self, ty: Type, wanted: Type) -> bool {
        ty == wanted || self.is_subtype(ty, wanted)
    }

    fn is_subtype(&self, ty: Type, wanted: Type) -> bool {
        match (self.types.kind(ty), self.types.kind(wanted)) {
            (TypeKind::List(element), TypeKind::List(wanted)) => self.is_a(element, wanted),
            (TypeKind::Record(classes), TypeKind::Record(bases)) => {
                bases.iter().all(|&base| self.derives(classes, base))
            }
            _ => false,
        }
    }

    /// Whether a value of `ty` may turn out to fit `wanted`, as an `int` may fit a `bit`.
    pub(crate) fn converts(&self, ty: Type, wanted: Type) -> bool {
        if ty == wanted || ty.is_text() && wanted.is_text() {
            return true;
        }
        if ty.is_number() && wanted.is_number() {
            let width = |ty: Type| ty.width().unwrap_or(1);
            return ty == Type::INT || wanted == Type::INT || width(ty) == width(wanted);
        }
        match (self.types.element(ty), self.types.element(wanted)) {
            (Some(element), Some(wanted)) => self.converts(element, wanted),
            _ => self.is_subtype(ty, wanted),
        }
    }

    /// The type of something that may be a `first` or a `second`.
    pub(crate) fn common_type(&mut self, first: Type, second: Type) -> Option<Type> {
        if first == second {
            return Some(first);
        }
        if let (Some(own), Some(others)) = (self.types.classes(first), self.types.classes(second)) {
            if own.iter().all(|&class| self.derives(others, class)) {
                return Some(first);
            }
            let mut candidates = own.to_vec();
            let mut shared = Vec::new();
            while let Some(class) = candidates.pop() {
                if self.derives(others, class) {
                    shared.push(class);
                } else {
                    candidates.extend(&self.ancestries[self.classes[class].ancestry].direct);
                }
            }
            return Some(self.record_type(&shared));
        }
        if self.converts(first, second) {
            return Some(second);
        }
        if self.converts(second, first) {
            return Some(first);
        }
        let element = self.common_type(self.types.element(first)?, self.types.element(second)?)?;
        Some(self.types.list_of(element))
    }

    pub(crate) fn type_name(&self, ty: Type) -> String {
        match self.types.kind(ty) {
            TypeKind::Simple => Type::SIMPLE_NAMES[ty.0 as usize].to_owned(),
            TypeKind::Bits(width) => format!("bits<{width}>"),
            TypeKind::List(element) => format!("list<{}>", self.type_name(element)),
            TypeKind::Record(&[class]) => self.texts[self.classes[class].name].to_owned(),
            TypeKind::Record(classes) => {
                let name = |&class: &ClassId| &self.texts[self.classes[class].name];
                format!("{{{}}}", classes.iter().map(name).collect::<Vec<&str>>().join(", "))
            }
        }
    }
}
