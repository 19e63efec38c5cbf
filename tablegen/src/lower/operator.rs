//! The types that each operator takes and gives.

use super::Lowerer;
use super::value::Terms;
use crate::diagnostic::{Result, fail};
use crate::dialect::Switch;
use crate::engine::Within;
use crate::model::{Term, Type};
use crate::operator::Operator;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind, Name, TypeExpr, TypeExprKind};

/// An operator as it is written.
#[derive(Clone, Copy)]
struct Operation<'a> {
    operator: Operator,
    operands: &'a [Expr<'a>],
    expected: Option<Type>,
    span: Span,
}

/// What an operand must be.
#[derive(Clone, Copy)]
enum Want {
    Anything,
    /// Anything but `?`.
    Typed,
    /// Something that has a common type with this one, which the operand is told to expect.
    Like(Type),
    /// Exactly one of these types. [`Type::NONE`] admits `?`.
    OneOf(&'static [Type]),
    List,
    ListOrUnset,
    /// A list, a string or a dag.
    Sized,
    /// A number or a string.
    Ordered,
    /// A number, a string or a record.
    Comparable,
}

const INT: Want = Want::OneOf(&[Type::INT]);
const STRING: Want = Want::OneOf(&[Type::STRING]);
const INT_OR_UNSET: Want = Want::OneOf(&[Type::INT, Type::NONE]);
const STRING_OR_UNSET: Want = Want::OneOf(&[Type::STRING, Type::NONE]);
const DAG_KEY: Want = Want::OneOf(&[Type::INT, Type::STRING]);

impl Lowerer {
    pub(super) fn operation(
        &mut self,
        operator: Operator,
        written: Option<&TypeExpr>,
        operands: &[Expr],
        expected: Option<Type>,
        span: Span,
    ) -> Result<Term> {
        use Operator::*;
        let op = Operation { operator, operands, expected, span };
        let given = written
            .map(|ty| self.type_argument(operator, ty))
            .transpose()?
            .unwrap_or(Type::ANY_RECORD);
        let (like_dag, like_int, like_string) =
            (Want::Like(Type::DAG), Want::Like(Type::INT), Want::Like(Type::STRING));
        match operator {
            Add | And | Div | Mul | Or | Shl | Sra | Srl | Sub | Xor => {
                self.checked(op, &[like_int], Type::INT)
            }
            StrConcat => self.checked(op, &[like_string], Type::STRING),
            Match => self.checked(op, &[like_string], Type::BIT),
            Con => self.checked(op, &[like_dag], Type::DAG),
            SetDagOp => self.checked(op, &[like_dag, Want::Like(Type::ANY_RECORD)], Type::DAG),
            SetDagOpName => self.checked(op, &[like_dag, like_string], Type::DAG),
            GetDagArg => self.checked(op, &[like_dag, Want::Ordered], given),
            GetDagName => self.checked(op, &[like_dag, like_int], Type::STRING),
            Not | LogTwo | Initialized => self.plain(op, &[Want::Anything], Type::INT),
            Repr | ToLower | ToUpper | GetDagOpName => {
                self.plain(op, &[Want::Anything], Type::STRING)
            }
            Size if !self.has(Switch::SizeOfStrings) => {
                self.plain(op, &[Want::Anything], Type::INT)
            }
            Size | Empty => self.plain(op, &[Want::Sized], Type::INT),
            GetDagOp => self.plain(op, &[Want::Anything], given),
            SetDagArg => self.plain(op, &[Want::Anything, DAG_KEY, Want::Anything], Type::DAG),
            SetDagName => self.plain(op, &[Want::Anything, DAG_KEY, STRING_OR_UNSET], Type::DAG),
            Substr => {
                self.with_default(op, &[STRING_OR_UNSET, INT_OR_UNSET], i64::MAX, Type::STRING)
            }
            Find => self.with_default(
                op,
                &[STRING_OR_UNSET, STRING_OR_UNSET, INT_OR_UNSET],
                0,
                Type::INT,
            ),
            Eq | Ne => self.comparison(op, Want::Comparable),
            Ge | Gt | Le | Lt => self.comparison(op, Want::Ordered),
            Cast => self.cast(op, given),
            IsA => self.type_test(op, Want::Anything, given),
            Exists => self.type_test(op, STRING, given),
            Instances => self.instances(op, given),
            Head | Tail | ListFlatten => self.list_part(op),
            ListConcat | ListRemove => self.list_operation(op),
            ListSplat => self.splat(op),
            Interleave => self.interleave(op),
            Range => self.range(op),
            Dag => self.dag_of_lists(op),
            If | Cond => self.choice(op),
            Subst => self.subst(op),
            Foreach | Filter => self.map_or_filter(op),
            Foldl => self.foldl(op),
        }
    }

    fn type_argument(&mut self, operator: Operator, written: &TypeExpr) -> Result<Type> {
        if matches!(written.kind, TypeExprKind::Code) && self.has(Switch::CodeIsString) {
            fail!(written.span, "operators take `string`, not `code`");
        }
        let ty = self.ty(written)?;
        if operator == Operator::GetDagOp && self.engine.model.types.classes(ty).is_none() {
            fail!(written.span, "a dag's operator is a record, not a `{}`", self.type_name(ty));
        }
        Ok(ty)
    }

    fn operand(&mut self, op: Operation, index: usize, want: Want) -> Result<Term> {
        let expr = &op.operands[index];
        let value = self.value(expr, if let Want::Like(ty) = want { Some(ty) } else { None })?;
        let model = &mut self.engine.model;
        let ty = model.type_of(value);
        let (is_list, is_ordered) =
            (model.types.element(ty).is_some(), ty.is_number() || ty.is_text());
        let wanted = match want {
            Want::Typed if ty == Type::NONE => "a value with a type".to_owned(),
            Want::Like(wanted) if model.common_type(wanted, ty).is_none() => {
                format!("a `{}`", model.type_name(wanted))
            }
            Want::OneOf(types) if !types.contains(&ty) => {
                let names: Vec<String> =
                    types.iter().map(|&ty| format!("`{}`", model.type_name(ty))).collect();
                names.join(" or ")
            }
            Want::List if !is_list => "a list".to_owned(),
            Want::ListOrUnset if !is_list && ty != Type::NONE => "a list or `?`".to_owned(),
            Want::Sized if !is_list && !ty.is_text() && ty != Type::DAG => {
                "a list, a string or a dag".to_owned()
            }
            Want::Ordered if !is_ordered => "a number or a string".to_owned(),
            Want::Comparable if !is_ordered && model.types.classes(ty).is_none() => {
                "a number, a string or a record".to_owned()
            }
            _ => return Ok(value),
        };
        fail!(
            expr.span,
            "`!{}` needs {wanted} here, not the `{}` value `{}`",
            op.operator.name(),
            model.type_name(ty),
            model.excerpt(value)
        )
    }

    /// The last of `wants` holds for all further operands.
    fn operands(&mut self, op: Operation, wants: &[Want]) -> Result<Terms> {
        let mut terms = Terms::new();
        for index in 0..op.operands.len() {
            terms.push(self.operand(op, index, wants[index.min(wants.len() - 1)])?);
        }
        Ok(terms)
    }

    fn require_expected(&self, op: Operation, ty: Type) -> Result<()> {
        match op.expected {
            Some(expected) if !self.engine.model.converts(ty, expected) => {
                fail!(
                    op.span,
                    "expected a `{}`, but `!{}` gives a `{}`",
                    self.type_name(expected),
                    op.operator.name(),
                    self.type_name(ty)
                )
            }
            _ => Ok(()),
        }
    }

    fn finish(&mut self, op: Operation, ty: Type, operands: &[Term]) -> Result<Term> {
        self.operate(op.operator, ty, operands, op.span)
    }

    /// More than two operands group from the right.
    fn finish_pairs(&mut self, op: Operation, ty: Type, mut operands: Terms) -> Result<Term> {
        let last = operands.pop().unwrap_or_default();
        operands.into_iter().try_rfold(last, |right, left| self.finish(op, ty, &[left, right]))
    }

    fn plain(&mut self, op: Operation, wants: &[Want], ty: Type) -> Result<Term> {
        let operands = self.operands(op, wants)?;
        self.finish(op, ty, &operands)
    }

    /// A binary operator whose result must suit its context.
    fn checked(&mut self, op: Operation, wants: &[Want], ty: Type) -> Result<Term> {
        self.require_expected(op, ty)?;
        let operands = self.operands(op, wants)?;
        self.finish_pairs(op, ty, operands)
    }

    fn with_default(
        &mut self,
        op: Operation,
        wants: &[Want],
        third: i64,
        ty: Type,
    ) -> Result<Term> {
        let mut operands = self.operands(op, wants)?;
        self.require_expected(op, ty)?;
        operands.resize(3, self.engine.model.int(third)?);
        self.finish(op, ty, &operands)
    }

    fn comparison(&mut self, op: Operation, want: Want) -> Result<Term> {
        self.require_expected(op, Type::BIT)?;
        let left = self.operand(op, 0, want)?;
        let right = self.operand(op, 1, Want::Like(self.type_of(left)))?;
        self.finish(op, Type::BIT, &[left, right])
    }

    fn cast(&mut self, op: Operation, ty: Type) -> Result<Term> {
        let mut operands = self.operands(op, &[Want::Anything])?;
        if self.engine.model.types.classes(ty).is_some() && self.type_of(operands[0]).is_text() {
            operands.push(Term::count(self.engine.cast_sites.len()));
            self.engine.cast_sites.push(op.operands[0].span);
        }
        self.finish(op, ty, &operands)
    }

    fn type_test(&mut self, op: Operation, want: Want, tested: Type) -> Result<Term> {
        let operands = [self.operand(op, 0, want)?, self.engine.model.list(tested, &[])?];
        self.finish(op, Type::INT, &operands)
    }

    fn instances(&mut self, op: Operation, class: Type) -> Result<Term> {
        let mut operands = self.operands(op, &[STRING])?;
        operands.resize(1, self.engine.model.string(".*")?);
        let ty = self.engine.model.types.list_of(class);
        self.finish(op, ty, &operands)
    }

    /// A list that is spelled out is typed by its first item here.
    fn list_part(&mut self, op: Operation) -> Result<Term> {
        let list = self.operand(op, 0, Want::List)?;
        let model = &mut self.engine.model;
        let element = match model.terms.list(list) {
            Some([] | [Term::UNSET, ..]) => {
                fail!(
                    op.span.last_byte(),
                    "`!{}` needs a list with a first item",
                    op.operator.name()
                )
            }
            Some(&[first, ..]) => model.type_of(first),
            None => model.types.element(model.type_of(list)).unwrap_or(Type::NONE),
        };
        let ty = match op.operator {
            Operator::Head => element,
            Operator::ListFlatten if model.types.element(element).is_some() => element,
            _ => model.types.list_of(element),
        };
        self.finish(op, ty, &[list])
    }

    /// The result's type is what the context and all the operands have in common.
    fn list_operation(&mut self, op: Operation) -> Result<Term> {
        let (mut operands, mut common) = (Terms::new(), op.expected);
        for index in 0..op.operands.len() {
            let operand = self.operand(op, index, common.map_or(Want::List, Want::Like))?;
            let ty = self.type_of(operand);
            common = self.engine.model.common_type(common.unwrap_or(ty), ty);
            operands.push(operand);
        }
        self.finish_pairs(op, common.unwrap_or(Type::NONE), operands)
    }

    fn splat(&mut self, op: Operation) -> Result<Term> {
        let operands = self.operands(op, &[Want::Typed, INT])?;
        let element = self.type_of(operands[0]);
        let ty = self.engine.model.types.list_of(element);
        self.require_expected(op, ty)?;
        self.finish(op, ty, &operands)
    }

    fn interleave(&mut self, op: Operation) -> Result<Term> {
        self.require_expected(op, Type::STRING)?;
        let operands = self.operands(op, &[Want::List, STRING])?;
        let element = self.engine.model.types.element(self.type_of(operands[0]));
        if !element.is_some_and(|element| element == Type::STRING || element.is_number()) {
            fail!(op.operands[0].span, "`!interleave` needs a list of strings or of numbers");
        }
        self.finish(op, Type::STRING, &operands)
    }

    /// `!range(list)`, `!range(end)`, `!range(start, end)` or `!range(start, end, step)`
    fn range(&mut self, op: Operation) -> Result<Term> {
        if op.operands.len() == 3 && !self.has(Switch::RangeStep) {
            fail!(op.operands[2].span, "`!range` takes no step in this dialect");
        }
        let mut operands =
            self.operands(op, &[if op.operands.len() == 1 { Want::Typed } else { INT }])?;
        if let [mut end] = operands[..] {
            if self.engine.model.types.element(self.type_of(end)).is_some() {
                end = self.operate(Operator::Size, Type::INT, &[end], op.span)?;
            } else if self.type_of(end) != Type::INT {
                fail!(op.operands[0].span, "`!range` needs a list or an `int` here");
            }
            operands = Terms::from_slice(&[Term::count(0), end]);
        }
        operands.resize(3, Term::count(1));
        let ty = self.engine.model.types.list_of(Type::INT);
        self.finish(op, ty, &operands)
    }

    fn dag_of_lists(&mut self, op: Operation) -> Result<Term> {
        let operands = self.operands(op, &[Want::Anything, Want::ListOrUnset])?;
        let names = self.engine.model.types.element(self.type_of(operands[2]));
        if names.is_some_and(|names| names != Type::STRING) {
            fail!(op.operands[2].span, "the names of a `!dag` are a `list<string>` or `?`");
        }
        if operands[1..] == [Term::UNSET; 2] {
            fail!(op.operands[1].span, "`!dag` needs values, names or both");
        }
        self.finish(op, Type::DAG, &operands)
    }

    /// `!if` and `!cond` have the type that their values have in common.
    fn choice(&mut self, op: Operation) -> Result<Term> {
        let (mut operands, mut types) = (Terms::new(), Vec::new());
        for (index, expr) in op.operands.iter().enumerate() {
            let is_value = if op.operator == Operator::If { index > 0 } else { index % 2 == 1 };
            let operand = self.value(expr, op.expected.filter(|_| is_value))?;
            types.extend((is_value && operand != Term::UNSET).then(|| self.type_of(operand)));
            operands.push(operand);
        }
        let (name, end) = (op.operator.name(), op.span.last_byte());
        let Some(mut common) = types.first().copied() else {
            fail!(end, "`!{name}` has only `?` to give")
        };
        for ty in types {
            let Some(both) = self.engine.model.common_type(common, ty) else {
                fail!(
                    end,
                    "`!{name}` mixes `{}` and `{}`",
                    self.type_name(common),
                    self.type_name(ty)
                );
            };
            common = both;
        }
        self.finish(op, common, &operands)
    }

    fn subst(&mut self, op: Operation) -> Result<Term> {
        let mut operands = self.values(&op.operands[..1], None)?;
        operands.extend(self.values(&op.operands[1..], op.expected)?);
        if operands[2] == Term::UNSET {
            fail!(op.operands[2].span, "`!subst` cannot replace in `?`");
        }
        self.finish(op, self.type_of(operands[2]), &operands)
    }

    /// `!foreach(name, list or dag, body)` and `!filter(name, list, test)`
    fn map_or_filter(&mut self, op: Operation) -> Result<Term> {
        let is_filter = op.operator == Operator::Filter;
        let name = declared_name(&op.operands[0])?;
        let sequence = self.operand(op, 1, if is_filter { Want::List } else { Want::Typed })?;
        let (ty, types) = (self.type_of(sequence), &self.engine.model.types);
        let Some(element) = types.element(ty).or((ty == Type::DAG).then_some(ty)) else {
            fail!(
                op.operands[1].span,
                "`!foreach` needs a list or a dag, not a `{}`",
                self.type_name(ty)
            );
        };
        let expected_element = op.expected.and_then(|list| types.element(list));
        if ty == Type::DAG || expected_element.is_none() {
            self.require_expected(op, ty)?;
        }
        let expected = expected_element.map(|element| if is_filter { Type::INT } else { element });
        let body = self.body_with(&[(name, element)], &op.operands[2], expected)?;
        let ty = match self.type_of(body) {
            _ if is_filter || ty == Type::DAG => ty,
            Type::NONE => fail!(op.operands[2].span, "`!foreach` cannot make a list of `?`"),
            result => self.engine.model.types.list_of(result),
        };
        self.finish(op, ty, &[Term::string(name.text), sequence, body])
    }

    /// `!foldl(start, list, total, item, body)`
    fn foldl(&mut self, op: Operation) -> Result<Term> {
        let (start, list) = (self.operand(op, 0, Want::Typed)?, self.operand(op, 1, Want::List)?);
        let (total, item) = (declared_name(&op.operands[2])?, declared_name(&op.operands[3])?);
        let ty = self.type_of(start);
        let element = self.engine.model.types.element(self.type_of(list)).unwrap_or(Type::NONE);
        let body = self.body_with(&[(total, ty), (item, element)], &op.operands[4], None)?;
        if self.type_of(body) != ty {
            let (start, body) = (self.type_name(ty), self.type_name(self.type_of(body)));
            fail!(
                op.span.last_byte(),
                "`!foldl` starts with a `{start}`, but its body gives a `{body}`"
            );
        }
        self.finish(op, ty, &[start, list, Term::string(total.text), Term::string(item.text), body])
    }

    fn body_with(
        &mut self,
        variables: &[(Name, Type)],
        body: &Expr,
        expected: Option<Type>,
    ) -> Result<Term> {
        let (mark, within) =
            (self.scope.enter(), std::mem::replace(&mut self.within, Within::Draft));
        let declared = variables.iter().try_for_each(|&(name, ty)| self.declare_bound(name, ty));
        let body = declared.and_then(|()| self.value(body, expected));
        self.within = within;
        self.scope.leave(mark);
        body
    }
}

fn declared_name(expr: &Expr) -> Result<Name> {
    match expr.kind {
        ExprKind::Identifier(text) => Ok(Name { text, span: expr.span }),
        _ => fail!(expr.span, "expected the name of a new variable"),
    }
}
