//! What the operators mean. Those on strings, lists and dags have files of their own.
//!
//! A fold gives `None` while its operands are not far enough along.

use std::cmp::Ordering;

use super::{Engine, Within};
use crate::diagnostic::{Failure, Result, fail};
use crate::dialect::Switch;
use crate::model::{Form, RecordId, Term, Text, Type};
use crate::operator::Operator;

pub(super) type Fold = Result<Option<Term>>;

/// Gives up on a fold unless the pattern matches.
macro_rules! known {
    ($pattern:pat = $value:expr) => {
        let $pattern = $value else { return Ok(None) };
    };
}
pub(super) use known;

impl Engine {
    /// The term with these parts, evaluated as far as they allow.
    pub(crate) fn build(
        &mut self,
        form: Form,
        ty: Type,
        operands: &[Term],
        within: Within,
    ) -> Result<Term> {
        let folded = match form {
            Form::Operation(operator) => self.fold(operator, ty, operands, within)?,
            Form::Field => return self.field_of(operands[0], operands[1].as_name(), ty, within),
            Form::BitOf => return self.model.bit_of(operands[0], operands[1].as_count() as u32),

            Form::Element => self.element(operands[0], operands[1]),
            Form::Slice => self.slice(operands[0], operands[1])?,
            Form::Interval => self.interval(operands[0], operands[1])?,
            _ => None,
        };
        match folded {
            Some(term) => Ok(term),
            None => self.model.make(form, ty, operands),
        }
    }

    fn fold(&mut self, operator: Operator, ty: Type, operands: &[Term], within: Within) -> Fold {
        use Operator::*;
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Term::UNSET);
        let (first, second, third) = (operand(0), operand(1), operand(2));
        match operator {
            Add | And | Div | Mul | Or | Shl | Sra | Srl | Sub | Xor => {
                known!(
                    (Some(left), Some(right)) =
                        (self.model.number(first), self.model.number(second))
                );
                let result = self.arithmetic(operator, left, right)?;
                self.model.int(result).map(Some)
            }
            Eq | Ge | Gt | Le | Lt | Ne => Ok(self.compare(operator, first, second).map(Term::bit)),
            Not => Ok(self.model.number(first).map(|number| Term::count((number == 0).into()))),
            LogTwo => {
                known!(Some(number) = self.model.number(first));
                match number.checked_ilog2() {
                    Some(logarithm) => Ok(Some(Term::count(logarithm as usize))),
                    None => fail!("`!logtwo` needs a positive number, not {number}"),
                }
            }
            If => Ok(self.model.number(first).map(|test| if test != 0 { second } else { third })),
            Cond => self.cond(ty, operands),
            Initialized => {
                Ok(first.is_concrete().then(|| Term::count((first != Term::UNSET).into())))
            }
            Cast => self.cast(ty, first, second, within),
            IsA => Ok(self.is_a(first, second).map(|answer| Term::count(answer.into()))),
            Exists => {
                Ok(self.exists(first, second, within).map(|answer| Term::count(answer.into())))
            }
            Size if self.model.terms.list(first).is_none()
                && !self.model.has(Switch::SizeOfStrings) =>
            {
                Ok(None)
            }
            Size => Ok(self.size(first).map(Term::count)),
            Empty => Ok(self.size(first).map(|size| Term::count((size == 0).into()))),

            StrConcat => self.concat(first, second),
            Find => self.find(first, second, third),
            Interleave => self.interleave(first, second),
            Match => self.matches(first, second),
            Repr => self.repr(first),
            Subst => self.subst(first, second, third),
            Substr => self.substr(first, second, third),
            ToLower => self.recase(first, str::to_ascii_lowercase),
            ToUpper => self.recase(first, str::to_ascii_uppercase),

            Filter => self.filter(ty, operands, within),
            Foldl => self.foldl(operands, within),
            Foreach if self.model.type_of(second) == Type::DAG => {
                self.map_dag(operands, second, within)
            }
            Foreach => self.map_list(ty, operands, within),
            Head | Tail => self.head_or_tail(operator, first),
            Instances => self.instances(ty, first, within),
            ListConcat => self.list_concat(first, second),
            ListFlatten => self.flatten(first),
            ListRemove => self.remove(first, second),
            ListSplat => self.splat(first, second),
            Range => self.range(first, second, third),

            Con => self.con(first, second),
            Dag => self.dag(first, second, third),
            GetDagArg | GetDagName | GetDagOp | GetDagOpName => {
                self.get_dag_part(operator, ty, first, second)
            }
            SetDagArg | SetDagName | SetDagOp | SetDagOpName => {
                self.set_dag_part(operator, operands)
            }
        }
    }

    fn arithmetic(&self, operator: Operator, left: i64, right: i64) -> Result<i64> {
        let is_shift = matches!(operator, Operator::Shl | Operator::Sra | Operator::Srl);
        if is_shift && !(0..64).contains(&right) && self.model.has(Switch::CheckedShifts) {
            fail!("`!{}` shifts by 0 to 63 places, not {right}", operator.name());
        }
        Ok(match operator {
            Operator::Add => left.wrapping_add(right),
            Operator::Sub => left.wrapping_sub(right),
            Operator::Mul => left.wrapping_mul(right),
            Operator::Div => match left.checked_div(right) {
                Some(quotient) => quotient,
                None => fail!("{left} cannot be divided by {right}"),
            },
            Operator::And => left & right,
            Operator::Or => left | right,
            Operator::Shl => left.wrapping_shl(right as u32),
            Operator::Sra => left.wrapping_shr(right as u32),
            Operator::Srl => (left as u64).wrapping_shr(right as u32) as i64,
            _ => left ^ right,
        })
    }

    pub(super) fn compare(&self, operator: Operator, left: Term, right: Term) -> Option<bool> {
        let model = &self.model;
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        let order = match (left.as_text(), right.as_text()) {
            (Some(left), Some(right)) if is_equality => left.cmp(&right),
            (Some(left), Some(right)) => model.texts[left].cmp(&model.texts[right]),
            _ => match (left.as_record(), right.as_record()) {
                (Some(left), Some(right)) if is_equality => left.cmp(&right),
                _ => model.number(left)?.cmp(&model.number(right)?),
            },
        };
        Some(match operator {
            Operator::Eq => order == Ordering::Equal,
            Operator::Ne => order != Ordering::Equal,
            Operator::Lt => order == Ordering::Less,
            Operator::Ge => order != Ordering::Less,
            Operator::Gt => order == Ordering::Greater,
            _ => order != Ordering::Greater,
        })
    }

    fn cond(&mut self, ty: Type, operands: &[Term]) -> Fold {
        for &[condition, value] in operands.as_chunks().0 {
            known!(Some(test) = self.model.number(condition));
            if test != 0 {
                return Ok(Some(self.model.convert(value, ty)?.unwrap_or(value)));
            }
        }
        fail!("no condition of a `!cond` is true")
    }

    fn size(&self, value: Term) -> Option<usize> {
        let model = &self.model;
        let text = value.as_text().map(|text| model.texts.length(text));
        text.or_else(|| model.terms.list(value).map(<[Term]>::len))
            .or_else(|| model.terms.parts(value, Form::Dag).map(|parts| parts.len() / 2 - 1))
    }

    /// `record.name`, whose type was `ty` when the record was not known yet.
    #[inline]
    pub(crate) fn field_of(
        &mut self,
        record: Term,
        name: Text,
        ty: Type,
        within: Within,
    ) -> Result<Term> {
        let model = &mut self.model;
        if let Some(id) = record.as_record() {
            let at = model.value_position(id, name).filter(|_| within != Within::Final(Some(id)));
            let Some(at) = at else { return Err(self.no_field(id, name)) };
            let value = model.values[at];
            let is_usable = if model.has(Switch::UnsetFieldAccess) {
                value.is_concrete()
            } else {
                model.is_complete(value)
            };
            if is_usable {
                return Ok(value);
            }
        }
        model.make(Form::Field, ty, &[record, Term::string(name)])
    }

    #[cold]
    fn no_field(&self, record: RecordId, name: Text) -> Failure {
        let model = &self.model;
        let (owner, field) = (&model.texts[model.records[record].name], &model.texts[name]);
        Failure::new(match model.value_position(record, name) {
            Some(_) => format!("`{owner}` cannot read its own field as `{owner}.{field}`"),
            None => format!("`{owner}` has no field `{field}`"),
        })
    }

    fn cast(&mut self, ty: Type, value: Term, site: Term, within: Within) -> Fold {
        let model = &mut self.model;
        if ty == Type::STRING {
            if let Some(record) = value.as_record() {
                return Ok(Some(Term::string(model.records[record].name)));
            }
            let is_spelled =
                model.has(Switch::BitsCastToString) || model.type_of(value) == Type::INT;
            if let Some(number) = model.number(value).filter(|_| is_spelled) {
                return model.string(&number.to_string()).map(Some);
            }
        }
        let (Some(name), Some(_)) = (value.as_text(), model.types.classes(ty)) else {
            return model.convert(value, ty);
        };
        let Some(record) = self.look_up(name, within) else {
            let is_missing = matches!(within, Within::Final(_)) && !self.is_describing;
            return if is_missing { Err(self.no_record(name, site)) } else { Ok(None) };
        };
        let (model, found) = (&self.model, self.model.records[record].ty);
        if !model.is_a(found, ty) {
            let (name, wanted) = (&model.texts[name], model.type_name(ty));
            return Err(self.at_cast(site, Failure::new(format!("`{name}` is not a `{wanted}`"))));
        }
        if site != Term::UNSET && !self.is_describing {
            self.cast_targets.push((site.as_count(), record));
        }
        Ok(Some(Term::record(record)))
    }

    /// A record finds itself only when it is finished.
    fn look_up(&self, name: Text, within: Within) -> Option<RecordId> {
        let model = &self.model;
        match within {
            Within::Nothing if !model.has(Switch::EagerRecordLookup) && !self.is_describing => None,
            Within::Final(Some(own)) if model.records[own].name == name => Some(own),
            _ => model.record_named(name),
        }
    }

    #[cold]
    fn no_record(&mut self, name: Text, site: Term) -> Failure {
        let known = if self.is_full() { &[] } else { self.model.records.rows() };
        let texts = &self.model.texts;
        let failure = Failure::new(format!("no record is named `{:.200}`", &texts[name]))
            .suggest(&texts[name], known.iter().map(|record| &texts[record.name]));
        self.model.work += known.len();
        self.at_cast(site, failure)
    }

    fn at_cast(&self, site: Term, failure: Failure) -> Failure {
        match site {
            Term::UNSET => failure,
            _ => failure.related(self.cast_sites[site.as_count()], "the name is built here"),
        }
    }

    /// The type that `!isa` or `!exists` tests, which it carries as an empty list.
    fn tested_type(&self, witness: Term) -> Option<Type> {
        self.model.types.element(self.model.type_of(witness))
    }

    fn is_a(&self, value: Term, witness: Term) -> Option<bool> {
        let (model, wanted) = (&self.model, self.tested_type(witness)?);
        let ty = Some(model.type_of(value)).filter(|&ty| ty != Type::NONE)?;
        if model.converts(ty, wanted) {
            return Some(true);
        }
        let is_impatient = value.is_concrete() || !model.has(Switch::PatientIsA);
        let is_decided = model.types.classes(wanted).is_none()
            || value.as_record().is_some()
            || is_impatient && !model.converts(wanted, ty);
        is_decided.then_some(false)
    }

    fn exists(&self, name: Term, witness: Term, within: Within) -> Option<bool> {
        match self.look_up(name.as_text()?, within) {
            Some(record) => {
                Some(self.model.is_a(self.model.records[record].ty, self.tested_type(witness)?))
            }
            None => matches!(within, Within::Final(_)).then_some(false),
        }
    }
}
