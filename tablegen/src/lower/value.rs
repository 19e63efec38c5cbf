//! Values, but for the operators, which are in `crate::operator`.
//!
//! `expected` is the type that the context wants, if it says. It gives `[]` its type and rejects
//! some values early, but it converts nothing.

use smallvec::SmallVec;

use super::Lowerer;
use crate::diagnostic::{Failure, Lack, Result, fail};
use crate::dialect::Switch;
use crate::limits;
use crate::model::{BitRange, BitsBuilder, Form, LayoutId, Term, TermList, Type};
use crate::operator::Operator;
use crate::source::Span;
use crate::syntax::ast::{DagItem, Expr, ExprKind, Name, Range, TypeExpr};
use crate::table::Slice;

impl Lowerer {
    pub(crate) fn value(&mut self, expr: &Expr, expected: Option<Type>) -> Result<Term> {
        self.expression(expr, expected, false)
    }

    /// Notes if `written`, which was lowered last, is a field of a finished record. Its term is only
    /// that field's value. `place` is the span of the assignment or argument that it is for.
    pub(super) fn note_copy(&mut self, place: Span, written: &Expr) {
        if let Some((_, record, field)) = self.last_copy.take().filter(|it| it.0 == written.span) {
            self.engine.model.provenance.copies.insert(place, (record, field));
        }
    }

    /// A value in which a first identifier that is no local variable is just text.
    pub(super) fn name_value(&mut self, expr: &Expr, expected: Option<Type>) -> Result<Term> {
        self.expression(expr, expected, true)
    }

    fn expression(&mut self, expr: &Expr, expected: Option<Type>, is_name: bool) -> Result<Term> {
        let span = expr.span;
        let model = &mut self.engine.model;
        match expr.kind {
            ExprKind::Unset => Ok(Term::UNSET),
            ExprKind::Int(number) => model.int(number),
            ExprKind::Binary { value, width } => {
                let mut builder = BitsBuilder::default();
                builder.push_number(value as i64, 0, width);
                builder.finish(model)
            }
            ExprKind::String(text) => Ok(Term::string(text)),
            ExprKind::Code(text) => Ok(Term::code(text)),
            ExprKind::Identifier(text) if is_name => {
                let local = self.local(Name { text, span })?;
                self.name_pieces.extend((local.is_none() && self.draft.is_none()).then_some(span));
                Ok(local.unwrap_or(Term::string(text)))
            }
            ExprKind::Identifier(text) => self.identifier(Name { text, span }),
            ExprKind::ClassValue(reference) => self.class_value(reference),
            ExprKind::Bits(items) => self.bits(items, span),
            ExprKind::List { items, element } => self.list(items, element, expected, span),
            ExprKind::Dag(items) => self.dag(items),
            ExprKind::BitRange { value, ranges } => {
                let value = self.expression(value, expected, is_name)?;
                self.bit_range(value, ranges)
            }
            ExprKind::Slice { list, ranges, ends_in_comma } => {
                let list = self.expression(list, expected, is_name)?;
                self.slice(list, ranges, ends_in_comma, span)
            }
            ExprKind::Field { record, name } => {
                let record = self.expression(record, expected, is_name)?;
                self.last_copy = record.as_record().map(|record| (span, record, name.text));
                self.field_access(record, name)
            }
            ExprKind::Paste { left, right } => {
                let left = self.expression(left, expected, is_name)?;
                self.paste(left, right, expected, span)
            }
            ExprKind::Operation { operator, ty, operands } => {
                self.operation(operator, ty, operands, expected, span)
            }
        }
    }

    /// Builds a term that is written at `span`, evaluated as far as it can be.
    pub(super) fn build(
        &mut self,
        form: Form,
        ty: Type,
        operands: &[Term],
        span: Span,
    ) -> Result<Term> {
        let built =
            self.engine.spend(1).and_then(|()| self.engine.build(form, ty, operands, self.within));
        // llvm-tblgen places errors of evaluation at the record, if there is one.
        built.map_err(|failure| match (&self.draft, failure.0.related) {
            (None, _) if !self.engine.is_in_class_value() => failure.at(span),
            (_, None) => failure.related(span, "in this value"),
            _ => failure,
        })
    }

    pub(crate) fn operate(
        &mut self,
        operator: Operator,
        ty: Type,
        operands: &[Term],
        span: Span,
    ) -> Result<Term> {
        self.build(Form::Operation(operator), ty, operands, span)
    }

    pub(crate) fn values(&mut self, exprs: &[Expr], expected: Option<Type>) -> Result<TermList> {
        let mut terms = TermList::with_capacity(exprs.len());
        for expr in exprs {
            terms.push(self.value(expr, expected)?);
        }
        Ok(terms)
    }

    /// `{a, b}`, highest first. Spelled-out bits and `bits` variables give all their bits.
    fn bits(&mut self, items: &[Expr], span: Span) -> Result<Term> {
        let values = self.values(items, None)?;
        let model = &mut self.engine.model;
        let mut builder = BitsBuilder::default();
        for &value in values.iter().rev() {
            let is_whole = model.is_bits(value) || model.terms.form(value) == Some(Form::Variable);
            match model.type_of(value).width() {
                Some(width) if is_whole => builder.push(model, value, 0, width),
                _ => match model.cast(value, Type::BIT)? {
                    Some(bit) => builder.push(model, bit, 0, 1),
                    None => fail!(span, "`{}` is not a bit", model.excerpt(value)),
                },
            }
            limits::BITS.check(builder.width()).map_err(|failure| failure.at(span))?;
        }
        builder.finish(model)
    }

    fn list(
        &mut self,
        items: &[Expr],
        written: Option<&TypeExpr>,
        expected: Option<Type>,
        span: Span,
    ) -> Result<Term> {
        let wanted = expected.and_then(|list| self.engine.model.types.element(list));
        if let (Some(other), None) = (expected, wanted) {
            fail!(span, "expected a `{}`, found a list", self.type_name(other));
        }
        let (mut values, mut spans) = (TermList::new(), SmallVec::<[Span; 8]>::new());
        for item in items {
            if let Some(value) = self.item(item, wanted)? {
                values.push(value);
                spans.push(item.span);
            }
        }
        let written = written.map(|ty| self.ty(ty)).transpose()?;
        let model = &mut self.engine.model;
        let mut element: Option<Type> = None;
        for (&value, item) in values.iter().zip(spans).filter(|(value, _)| **value != Term::UNSET) {
            let (ty, so_far) = (model.type_of(value), element);
            element = model.common_type(so_far.unwrap_or(ty), ty);
            if let (None, Some(others)) = (element, so_far) {
                let message = format!(
                    "this list mixes `{}` and `{}`",
                    model.type_name(others),
                    model.type_name(ty)
                );
                return Err(Failure::new(message)
                    .at(span.last_byte())
                    .related(item, "from this item on"));
            }
        }
        for (found, required) in [(element, written), (written.or(element), wanted)] {
            if let (Some(found), Some(required)) = (found, required)
                && !model.converts(found, required)
            {
                let (required, found) = (model.type_name(required), model.type_name(found));
                fail!(span.last_byte(), "expected a list of `{required}`, found one of `{found}`");
            }
        }
        match written.or(element).or(wanted) {
            Some(element) => model.list(element, &values),
            None => Err(Failure::new("this list has no type")
                .at(span.last_byte())
                .hint("write one, as in `[]<int>`")),
        }
    }

    /// An item of a list or a dag. If it uses an undefined name, that is reported, and the rest of
    /// the statement stands: sources for a newer library would else lose most of their records.
    fn item(&mut self, item: &Expr, expected: Option<Type>) -> Result<Option<Term>> {
        match self.value(item, expected) {
            Err(failure) if failure.0.lack == Some(Lack::Global) => {
                self.engine.report(failure);
                self.draft.iter_mut().for_each(|draft| draft.is_broken = true);
                Ok(None)
            }
            value => value.map(Some),
        }
    }

    fn dag(&mut self, items: &[DagItem]) -> Result<Term> {
        let mut operands = SmallVec::<[Term; 16]>::with_capacity(2 * items.len());
        for item in items {
            operands.push(self.item(&item.value, None)?.unwrap_or(Term::UNSET));
            operands.push(item.name.map_or(Term::UNSET, Term::string));
        }
        operands.rotate_left(2);
        self.engine.model.make(Form::Dag, Type::DAG, &operands)
    }

    pub(super) fn constant_range(&mut self, range: &Range) -> Result<BitRange> {
        let first = self.position(&range.first)?;
        let last = range.last.map_or(Ok(first), |last| self.position(&last))?;
        Ok(BitRange { first, last })
    }

    fn position(&mut self, expr: &Expr) -> Result<u32> {
        let value = self.value(expr, None)?;
        match self.engine.model.terms.int(value).map(u32::try_from) {
            Some(Ok(position)) if position < u32::MAX => Ok(position),
            Some(_) => fail!(expr.span, "a range's ends are from 0 to {}", u32::MAX - 1),
            None => fail!(
                expr.span,
                "expected a known `int`, found `{}`",
                self.engine.model.excerpt(value)
            ),
        }
    }

    fn constant_ranges(&mut self, written: &[Range]) -> Result<SmallVec<[BitRange; 4]>> {
        let (mut ranges, mut count) = (SmallVec::new(), 0);
        for range in written {
            let constant = self.constant_range(range)?;
            count += constant.len() as usize;
            let farthest = count.max(constant.first.max(constant.last) as usize);
            limits::BITS.check(farthest).map_err(|failure| failure.at(range.first.span))?;
            ranges.push(constant);
        }
        Ok(ranges)
    }

    /// The bits that a `let` sets.
    pub(super) fn bit_ranges(&mut self, written: &[Range]) -> Result<Slice> {
        let ranges = self.constant_ranges(written)?;
        Ok(Slice::append(&mut self.engine.model.provenance.bit_ranges, &ranges))
    }

    /// `value{ranges}`, of `bits` or of a known `int`
    fn bit_range(&mut self, value: Term, written: &[Range]) -> Result<Term> {
        let (ranges, span) = (self.constant_ranges(written)?, written[0].first.span);
        let model = &mut self.engine.model;
        let Some(width) = model.terms.int(value).map(|_| 64).or(model.type_of(value).width())
        else {
            fail!(span, "`{}` has no bits to select", model.excerpt(value));
        };
        let mut builder = BitsBuilder::default();
        for range in ranges.iter().rev() {
            if range.first.max(range.last) >= width {
                fail!(span, "`{}` has only {width} bits", model.excerpt(value));
            }
            if range.first >= range.last {
                builder.push(model, value, range.last, range.len());
            } else {
                range.backwards().for_each(|position| builder.push(model, value, position, 1));
            }
        }
        builder.finish(model)
    }

    /// `list[ranges]`: an element for a lone index, and otherwise a list
    fn slice(
        &mut self,
        list: Term,
        ranges: &[Range],
        ends_in_comma: bool,
        span: Span,
    ) -> Result<Term> {
        let ty = self.type_of(list);
        let Some(element) = self.engine.model.types.element(ty) else {
            fail!(span, "`{}` is not a list", self.engine.model.excerpt(list));
        };
        if !self.has(Switch::ExpressionSlices) {
            return self.constant_slice(list, element, ranges, span);
        }
        let numbers = self.engine.model.types.list_of(Type::INT);
        let mut positions: Option<Term> = None;
        for range in ranges {
            let mut piece = self.slice_piece(range, numbers)?;
            if self.type_of(piece) == Type::INT {
                if ranges.len() == 1 && !ends_in_comma {
                    return self.build(Form::Element, element, &[list, piece], span);
                }
                piece = self.engine.model.make(Form::List, numbers, &[piece])?;
            }
            positions = Some(match positions {
                Some(earlier) => {
                    self.operate(Operator::ListConcat, numbers, &[earlier, piece], span)?
                }
                None => piece,
            });
        }
        self.build(Form::Slice, ty, &[list, positions.unwrap_or_default()], span)
    }

    /// An `int`, or a list of them.
    fn slice_piece(&mut self, range: &Range, numbers: Type) -> Result<Term> {
        let (first, span) = (self.value(&range.first, None)?, range.first.span);
        let last = range.last.map(|last| self.value(&last, None)).transpose()?;
        match (self.type_of(first), last) {
            (ty, None) if ty == Type::INT || ty == numbers => Ok(first),
            (Type::INT, Some(last)) if self.type_of(last) == Type::INT => {
                self.build(Form::Interval, numbers, &[first, last], span)
            }
            _ => fail!(span, "an index is an `int`, a range of them or a list of them"),
        }
    }

    fn constant_slice(
        &mut self,
        list: Term,
        element: Type,
        written: &[Range],
        span: Span,
    ) -> Result<Term> {
        let length = self.engine.model.terms.list(list).map(<[Term]>::len);
        let mut items = TermList::new();
        for position in
            self.constant_ranges(written)?.iter().flat_map(|range| range.backwards().rev())
        {
            if let Some(length) = length.filter(|&length| position as usize >= length) {
                fail!(span, "a list of {length} has no element {position}");
            }
            items.push(self.build(
                Form::Element,
                element,
                &[list, Term::count(position as usize)],
                span,
            )?);
        }
        match items[..] {
            [item] if length.is_none() || self.has(Switch::LiteralListElement) => Ok(item),
            _ => self.engine.model.list(element, &items),
        }
    }

    fn field_access(&mut self, record: Term, name: Name) -> Result<Term> {
        let model = &self.engine.model;
        let layouts: SmallVec<[LayoutId; 4]> = match record.as_record() {
            Some(record) => [model.records[record].layout].into_iter().collect(),
            None => {
                let classes = model.types.classes(model.type_of(record)).unwrap_or_default();
                classes.iter().map(|&class| model.classes[class].layout).collect()
            }
        };
        let Some(slot) = layouts.iter().find_map(|&layout| model.layouts[layout].slot(name.text))
        else {
            let (value, ty) = (model.excerpt(record), model.type_name(model.type_of(record)));
            let message = format!("`{value}`, a `{ty}`, has no field `{}`", self.text(name.text));
            let fields = |this: &Self| {
                let slots =
                    layouts.iter().flat_map(|&layout| this.engine.model.layouts[layout].slots());
                slots.map(|slot| slot.name).collect()
            };
            return Err(self.unknown(name, message, fields));
        };
        if let Some(symbol) = slot.symbol {
            self.refer(name.span, symbol);
        }
        self.engine.field_of(record, name.text, slot.ty, self.within)
    }

    /// `left # right` joins lists, and otherwise joins the operands as strings.
    fn paste(
        &mut self,
        left: Term,
        right: Option<&Expr>,
        expected: Option<Type>,
        span: Span,
    ) -> Result<Term> {
        let ty = self.type_of(left);
        if self.engine.model.types.element(ty).is_some() {
            let Some(right) = right else { return Ok(left) };
            let right = self.expression(right, expected, !self.has(Switch::ListPasteTakesValue))?;
            return self.operate(Operator::ListConcat, ty, &[left, right], span);
        }
        let left = self.pasted(left, span)?;
        let right = match right {
            Some(right) => self.name_value(right, None)?,
            None => self.engine.model.string("")?,
        };
        let right = self.pasted(right, span)?;
        self.operate(Operator::StrConcat, Type::STRING, &[left, right], span)
    }

    fn pasted(&mut self, value: Term, span: Span) -> Result<Term> {
        match self.type_of(value) {
            Type::STRING => Ok(value),
            Type::NONE => fail!(span, "`?` cannot be pasted"),
            _ => self.operate(Operator::Cast, Type::STRING, &[value], span),
        }
    }
}
