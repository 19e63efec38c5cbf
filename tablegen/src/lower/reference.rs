//! Uses of types, classes and multiclasses, and the arguments passed to them.

use smallvec::SmallVec;

use super::{ClassName, Lowerer};
use crate::diagnostic::{Failure, Lack, Result, fail};
use crate::dialect::Switch;
use crate::model::{
    Argument, FrameKind, Parameter, Site, SiteId, SymbolId, Term, Text, Type, unqualified,
};
use crate::names::Pass;
use crate::source::Span;
use crate::syntax::ast::{self, Expr, ExprKind, Name, Reference, TypeExpr, TypeExprKind};
use crate::table::Slice;

/// How a class or multiclass is used.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Parent,
    ClassValue,
    Defm,
    MulticlassParent,
}

/// The arguments of one use.
pub(super) struct Passed {
    pub(super) site: SiteId,
    /// The values that are written, each with its parameter's position if it is named.
    written: SmallVec<[(Option<usize>, Term); 8]>,
}

type Parameters = SmallVec<[Parameter; 8]>;

impl Use {
    fn frame_kind(self) -> FrameKind {
        match self {
            Self::Parent => FrameKind::Def,
            Self::ClassValue => FrameKind::ClassValue,
            Self::Defm => FrameKind::Defm,
            Self::MulticlassParent => FrameKind::MulticlassParent,
        }
    }
}

impl Lowerer {
    pub(crate) fn ty(&mut self, written: &TypeExpr) -> Result<Type> {
        Ok(match written.kind {
            TypeExprKind::Bit => Type::BIT,
            TypeExprKind::Bits(width) => Type::bits(width),
            TypeExprKind::Code if !self.has(Switch::CodeIsString) => Type::CODE,
            TypeExprKind::Code | TypeExprKind::String => Type::STRING,
            TypeExprKind::Dag => Type::DAG,
            TypeExprKind::Int => Type::INT,
            TypeExprKind::List(element) => {
                let element = self.ty(element)?;
                self.engine.model.types.list_of(element)
            }
            TypeExprKind::Named(text) => match self.aliases.get(&text) {
                Some(&(ty, symbol)) => {
                    self.refer(written.span, symbol);
                    ty
                }
                None => {
                    let class = self.class_named(Name { text, span: written.span })?;
                    self.engine.model.classes[class.id].ty
                }
            },
        })
    }

    pub(super) fn class_named(&mut self, name: Name) -> Result<ClassName> {
        if let Some(&class) = self.classes.get(&name.text) {
            self.refer(name.span, self.engine.model.classes[class.id].symbol);
            return Ok(class);
        }
        let message = format!("there is no class `{}`", self.text(name.text));
        let failure = self.unknown(name, message, |this| this.classes.keys().copied().collect());
        let failure = failure.lacking(Lack::Global);
        let is_multiclass = self.multiclasses.contains_key(&name.text);
        Err(if is_multiclass {
            failure.hint("it is a multiclass, which takes `defm`")
        } else {
            failure
        })
    }

    /// `name` is what the class will see as `NAME`.
    pub(super) fn class_arguments(
        &mut self,
        class: ClassName,
        reference: &Reference,
        name: Term,
        how: Use,
    ) -> Result<Passed> {
        let parameters = Parameters::from_slice(&self.engine.model.classes[class.id].parameters);
        self.call(reference, &parameters, (class.name_variable, name), how)
    }

    pub(super) fn multiclass_arguments(
        &mut self,
        reference: &Reference,
        name: Term,
        how: Use,
    ) -> Result<(SymbolId, SiteId)> {
        let Some(multiclass) = self.multiclasses.get(&reference.name.text) else {
            let message = format!("there is no multiclass `{}`", self.text(reference.name.text));
            let failure = self.unknown(reference.name, message, |this| {
                this.multiclasses.keys().copied().collect()
            });
            let failure = failure.lacking(Lack::Global);
            let is_class = self.classes.contains_key(&reference.name.text);
            return Err(if is_class {
                failure.hint("it is a class, which takes `def`")
            } else {
                failure
            });
        };
        let (symbol, variable) = (multiclass.symbol, multiclass.name_variable);
        let parameters = Parameters::from_slice(&multiclass.parameters);
        self.refer(reference.name.span, symbol);
        Ok((symbol, self.call(reference, &parameters, (variable, name), how)?.site))
    }

    /// `Class<arguments>` as a value
    pub(super) fn class_value(&mut self, reference: &Reference) -> Result<Term> {
        let class = self.class_named(reference.name)?;
        let call = self.class_arguments(class, reference, Term::UNSET, Use::ClassValue)?;
        // A class may make a record of as much of itself as has been read.
        if let Some(draft) = self.draft.as_mut().filter(|_| self.open_class == Some(class.id)) {
            self.engine.set_template(class.id, draft);
        }
        let mut positions = Term::UNSET;
        if call.written.iter().any(|(position, _)| position.is_some()) {
            let each: Vec<Term> =
                call.written.iter().map(|(at, _)| at.map_or(Term::UNSET, Term::count)).collect();
            positions = self.engine.model.list(Type::INT, &each)?;
        }
        let mut operands =
            SmallVec::<[Term; 10]>::from_slice(&[Term::count(call.site.index()), positions]);
        operands.extend(call.written.iter().map(|&(_, value)| value));
        let ty = self.engine.model.classes[class.id].ty;
        self.engine.written_class_value(ty, &operands)
    }

    fn call(
        &mut self,
        reference: &Reference,
        parameters: &[Parameter],
        (variable, name): (Text, Term),
        how: Use,
    ) -> Result<Passed> {
        let callee = reference.name;
        let mut arguments = SmallVec::<[Argument; 9]>::new();
        arguments.push(Argument { name: variable, value: name, span: callee.span });
        arguments.extend(parameters.iter().map(|it| Argument {
            name: it.name,
            value: it.default,
            span: it.span,
        }));
        let mut is_given = SmallVec::<[bool; 16]>::from_elem(false, parameters.len());
        let mut written = SmallVec::<[(Option<usize>, Term); 8]>::new();
        for (index, argument) in reference.arguments.iter().enumerate() {
            let span = argument.value.span;
            if index == parameters.len() {
                let callee = self.text(callee.text);
                fail!(span, "`{callee}` takes at most {index} template arguments");
            }
            let named =
                argument.name.map(|name| self.named_parameter(name, parameters)).transpose()?;
            if named.is_none() && written.last().is_some_and(|(previous, _)| previous.is_some()) {
                fail!(span, "an argument with no name cannot follow one with a name");
            }
            let position = named.unwrap_or(index);
            let value = self.argument(argument, &parameters[position], callee, how)?;
            if std::mem::replace(&mut is_given[position], true) {
                let name = unqualified(self.text(parameters[position].name));
                fail!(callee.span, "`{name}` is given twice");
            }
            arguments[1 + position] = Argument { name: parameters[position].name, value, span };
            written.push((named, value));
        }
        let mut left_out = parameters.iter().zip(is_given).filter(|(_, is_given)| !is_given);
        if let Some((missing, _)) = left_out.find(|(parameter, _)| parameter.is_required) {
            return Err(self.missing_argument(callee, missing));
        }
        let (provenance, kind) = (&mut self.engine.model.provenance, how.frame_kind());
        let arguments = Slice::append(&mut provenance.arguments, &arguments);
        let site =
            provenance.sites.push(Site { kind, span: callee.span, label: callee.text, arguments });
        Ok(Passed { site, written })
    }

    #[cold]
    fn missing_argument(&self, callee: Name, missing: &Parameter) -> Failure {
        let name = unqualified(self.text(missing.name));
        let message = format!("`{}` needs a value for `{name}`", self.text(callee.text));
        Failure::new(message).at(callee.span).related(missing.span, "declared here with no default")
    }

    fn named_parameter(&mut self, name: Name, parameters: &[Parameter]) -> Result<usize> {
        let written = |this: &Self, parameter: &Parameter| {
            this.engine.names.symbols[parameter.symbol.index()].name
        };
        let Some(position) = parameters.iter().position(|it| written(self, it) == name.text) else {
            let message = format!("there is no template argument `{}`", self.text(name.text));
            return Err(self.unknown(name, message, |this| {
                parameters.iter().map(|it| written(this, it)).collect()
            }));
        };
        self.refer(name.span, parameters[position].symbol);
        Ok(position)
    }

    fn argument(
        &mut self,
        argument: &ast::Argument,
        parameter: &Parameter,
        callee: Name,
        how: Use,
    ) -> Result<Term> {
        let span = argument.value.span;
        let value = self.value(&argument.value, Some(parameter.ty))?;
        if value == Term::UNSET && argument.name.is_some() {
            fail!(span, "a named argument cannot be `?`");
        }
        self.note_copy(span, &argument.value);
        self.note_pass(parameter.symbol, span, &argument.value, value);

        let model = &mut self.engine.model;
        let ty = model.type_of(value);
        let fitted = match (how, model.has(Switch::CastArguments)) {
            (Use::MulticlassParent, _) | (Use::Defm, false) => Some(value),
            (_, true) => model.cast(value, parameter.ty)?,
            (Use::Parent, false) => model.field_form(value, parameter.ty)?,
            (Use::ClassValue, false) => {
                (ty == Type::NONE || model.converts(ty, parameter.ty)).then_some(value)
            }
        };
        fitted.ok_or_else(|| {
            let (name, wanted) =
                (unqualified(&model.texts[parameter.name]), model.type_name(parameter.ty));
            let (found, value) = (model.type_name(ty), model.excerpt(value));
            let failure = Failure::new(format!(
                "`{name}` is a `{wanted}`, and cannot take the `{found}` value `{value}`"
            ));
            let place = if model.has(Switch::ArgumentErrorPlace) { span } else { callee.span };
            failure.at(place).related(parameter.span, "declared here")
        })
    }

    /// `written` must be the expression that was lowered last, and `value` what it gave.
    pub(super) fn note_pass(
        &mut self,
        parameter: SymbolId,
        span: Span,
        written: &Expr,
        value: Term,
    ) {
        let names = &mut self.engine.names;
        let is_passed_on = matches!(written.kind, ExprKind::Identifier(_)) && !value.is_concrete();
        let forwards = names.occurrences.last().filter(|_| is_passed_on).map(|last| last.symbol);
        names.passes.push(Pass { parameter, span, forwards });
    }
}
