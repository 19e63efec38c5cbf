//! The columns that each type of row takes.

use super::{Reader, Writer, read_list};
use crate::model::provenance::Step;
use crate::model::types::Compound;
use crate::model::{
    Action, Ancestry, AncestryId, Argument, AssignmentData, AssignmentId, BitRange, ClassData,
    ClassId, Form, FrameData, FrameId, FrameKind, LayoutId, Parameter, RecordData, RecordId, Site,
    SiteId, Slot, StepId, SymbolId, Term, Text, Type,
};
use crate::operator::Operator;
use crate::source::{FileId, Lines, Span};
use crate::table::{Id, Slice};

pub(super) trait Row {
    fn write(&self, writer: &mut Writer);
    fn read(reader: &mut Reader) -> Self;
}

/// A struct is its fields in turn. Those after the `;` are not stored with it.
macro_rules! structs {
    ($($name:ident { $($field:ident),* $(; $($other:ident),*)? })*) => {$(
        impl Row for $name {
            #[inline]
            fn write(&self, writer: &mut Writer) {
                $(self.$field.write(writer);)*
            }

            #[inline]
            fn read(reader: &mut Reader) -> Self {
                Self { $($field: Row::read(reader),)* $($($other: Default::default(),)*)? }
            }
        }
    )*};
}

/// A type that is stored as another.
macro_rules! stored_as {
    ($($name:ty: |$value:pat_param| $to:expr, |$stored:ident: $as:ty| $from:expr;)*) => {$(
        impl Row for $name {
            #[inline]
            fn write(&self, writer: &mut Writer) {
                let $value = self;
                <$as>::write(&$to, writer);
            }

            #[inline]
            fn read(reader: &mut Reader) -> Self {
                let $stored = <$as>::read(reader);
                $from
            }
        }
    )*};
}

macro_rules! ids {
    ($($name:ty),*) => {
        stored_as!($($name: |id| id.position() as u32, |index: u32| Id::new(index as usize);)*);
    };
}

structs! {
    Ancestry { all, direct, ty }
    Argument { name, value, span }
    AssignmentData { field, span, is_declaration, bits, value, owner }
    BitRange { first, last }
    ClassData { name, span, symbol, ty, parameters, layout, ancestry; values }
    FrameData { site, outer, values, is_location }
    Lines { path, starts, continuations }
    Parameter { name, ty, default, is_required, span, symbol }
    RecordData {
        name, ty, layout, ancestry, is_anonymous, span, symbol, steps, class_value;
        values, frame, maker
    }
    Site { kind, span, label, arguments }
    Slot { name, ty, is_nonconcrete; symbol }
    Step { previous, action }
}

ids!(AncestryId, AssignmentId, ClassId, FileId, FrameId, RecordId, SiteId, StepId, SymbolId);

/// The forms that are no operation.
const PLAIN_FORMS: [Form; 12] = {
    use Form::*;
    [
        Int,
        Bits,
        List,
        Dag,
        Variable,
        AnonymousName,
        Field,
        BitOf,
        Element,
        Slice,
        Interval,
        ClassValue,
    ]
};

const FRAME_KINDS: [FrameKind; 7] = {
    use FrameKind::*;
    [Def, Defm, MulticlassParent, If, Else, Foreach, ClassValue]
};

/// A number that says nothing of the next one in its column.
struct Plain(u32);

stored_as! {
    bool: |flag| Plain(u32::from(*flag)), |flag: Plain| flag.0 != 0;
    Type: |ty| Plain(ty.0.rotate_left(1)), |ty: Plain| Type(ty.0.rotate_right(1));
    Span: |Span { file, start, end }| (*file, (*start, Plain(end.wrapping_sub(*start)))),
        |span: (FileId, (u32, Plain))| {
            let (file, (start, length)) = span;
            Span { file, start, end: start.wrapping_add(length.0) }
        };
    Slice: |slice| (slice.range().start as u32, Plain(slice.range().len() as u32)),
        |slice: (u32, Plain)| Slice::new(slice.0, slice.1.0);
    FrameKind: |kind| position(&FRAME_KINDS, kind), |kind: Plain| FRAME_KINDS[kind.0 as usize];
    Form: |form| match form {
        Form::Operation(operator) => Plain(PLAIN_FORMS.len() as u32 + *operator as u32),
        form => position(&PLAIN_FORMS, form),
    }, |form: Plain| match (form.0 as usize).checked_sub(PLAIN_FORMS.len()) {
        Some(operator) => Form::Operation(Operator::ALL[operator]),
        None => PLAIN_FORMS[form.0 as usize],
    };
    Compound: |compound| match compound {
        Compound::List(element) => (Some(*element), Vec::new()),
        Compound::Record(classes) => (None, classes.to_vec()),
    }, |compound: (Option<Type>, Vec<ClassId>)| {
        compound.0.map_or_else(|| Compound::Record(compound.1.into()), Compound::List)
    };
    Action: |action| match *action {
        Action::Assign(assignment) => (Some(assignment), (None, None)),
        Action::Inherit(site, steps) => (None, (Some(site), steps)),
        Action::OuterLets(steps) => (None, (None, Some(steps))),
    }, |action: (Option<AssignmentId>, (Option<SiteId>, Option<StepId>))| match action {
        (Some(assignment), _) => Action::Assign(assignment),
        (_, (Some(site), steps)) => Action::Inherit(site, steps),
        (_, (_, steps)) => Action::OuterLets(steps.unwrap_or(StepId::new(0))),
    };
}

fn position<T: PartialEq>(all: &[T], item: &T) -> Plain {
    Plain(all.iter().position(|it| it == item).expect("the list has every variant") as u32)
}

impl Row for u32 {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        writer.columns.next().near(*self);
    }

    #[inline]
    fn read(reader: &mut Reader) -> Self {
        reader.next().near()
    }
}

impl Row for Plain {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        writer.columns.next().plain(self.0.into());
    }

    #[inline]
    fn read(reader: &mut Reader) -> Self {
        Plain(reader.next().plain() as u32)
    }
}

impl Row for Term {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        let (tag, payload) = writer.term(*self);
        writer.columns.next().in_lane(tag, payload);
    }

    #[inline]
    fn read(reader: &mut Reader) -> Self {
        let (tag, payload) = reader.next().in_lane();
        Term::new(tag, payload as usize)
    }
}

impl Row for Text {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        (writer.written.texts.number(self.index()) as u32).write(writer);
    }

    #[inline]
    fn read(reader: &mut Reader) -> Self {
        Text::new(u32::read(reader) as usize)
    }
}

impl Row for LayoutId {
    fn write(&self, writer: &mut Writer) {
        (writer.layout(*self) as u32).write(writer);
    }

    fn read(reader: &mut Reader) -> Self {
        LayoutId::new(u32::read(reader) as usize)
    }
}

impl Row for String {
    fn write(&self, writer: &mut Writer) {
        writer.columns.next().bytes(self.as_bytes());
    }

    fn read(reader: &mut Reader) -> Self {
        String::from_utf8_lossy(reader.next().bytes().unwrap_or_default()).into_owned()
    }
}

impl<A: Row, B: Row> Row for (A, B) {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
        self.1.write(writer);
    }

    #[inline]
    fn read(reader: &mut Reader) -> Self {
        (A::read(reader), B::read(reader))
    }
}

/// Its value must take one column, which is passed over if there is none.
impl<T: Row> Row for Option<T> {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        self.is_some().write(writer);
        match self {
            Some(value) => value.write(writer),
            None => _ = writer.columns.next(),
        }
    }

    #[inline]
    fn read(reader: &mut Reader) -> Self {
        if bool::read(reader) {
            return Some(T::read(reader));
        }
        reader.next();
        None
    }
}

impl<T: Row> Row for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        writer.list(self.iter(), |writer, item| item.write(writer));
    }

    fn read(reader: &mut Reader) -> Self {
        let mut items = Vec::new();
        read_list(reader, |reader| items.push(T::read(reader)));
        items
    }
}
