//! Values and records as text.

use std::fmt::Write;

use super::{AncestryId, DagItem, Form, LayoutId, Model, RecordId, Run, Term, Text, Type};
use crate::dialect::Switch;
use crate::operator::Operator;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    /// Values are spelled as llvm-tblgen prints them.
    Exact,
    /// For people: arguments lose their owner's name, and class values are written out this many
    /// levels deep in place of `anonymous_N`.
    Readable(u8),
    /// Readable, with `bits` as one number or as ranges.
    Brief(u8),
}

struct Speller<'a> {
    model: &'a Model,
    out: &'a mut String,
    style: Style,
    /// Values to show in place of variables.
    known: &'a [(Text, Term)],
}

/// What a term comes to with the known values. The model is not ours to add a string to.
enum Settled {
    Term(Term),
    Pasted(String),
}

impl Style {
    pub(crate) const READABLE: Self = Self::Readable(3);
    pub(crate) const BRIEF: Self = Self::Brief(3);

    /// The style for the arguments of a class value, if it is to be written out.
    fn inside(self) -> Option<Self> {
        match self {
            Self::Exact => None,
            Self::Readable(levels) => levels.checked_sub(1).map(Self::Readable),
            Self::Brief(levels) => levels.checked_sub(1).map(Self::Brief),
        }
    }
}

/// `name` for `Class:name` and `Multiclass::name`.
pub(crate) fn unqualified(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

impl Model {
    pub(crate) fn spell_into(&self, out: &mut String, term: Term, style: Style) {
        Speller { model: self, out, style, known: &[] }.term(term);
    }

    /// Briefly, with the first of the `known` values that has its name in place of each variable.
    /// The pastes and casts that this settles are done, and other operators are left to be seen.
    pub(crate) fn spell_knowing(&self, term: Term, known: &[(Text, Term)]) -> String {
        let mut out = String::new();
        Speller { model: self, out: &mut out, style: Style::BRIEF, known }.term(term);
        out
    }

    pub(crate) fn spell(&self, term: Term, style: Style) -> String {
        let mut out = String::new();
        self.spell_into(&mut out, term, style);
        out
    }

    /// What a string, a record or a number adds to a name.
    pub(crate) fn as_pasted(&self, value: Term) -> Option<String> {
        match value.as_text().or(value.as_record().map(|record| self.records[record].name)) {
            Some(text) => Some(self.texts[text].to_owned()),
            None => self.number(value).map(|number| number.to_string()),
        }
    }

    /// Short enough for a message.
    pub(crate) fn excerpt(&self, term: Term) -> String {
        let mut text = self.spell(term, Style::Brief(1));
        if text.len() > 200 {
            text.truncate(text.floor_char_boundary(200));
            text.push_str("...");
        }
        text.replace('\n', "\\n")
    }

    /// A field's type as llvm-tblgen prints it, which for strings depends on the value.
    pub(crate) fn field_type_name(&self, ty: Type, value: Term) -> String {
        self.type_name(if ty == Type::STRING && value.is_code() { Type::CODE } else { ty })
    }

    /// What follows `def ` in llvm-tblgen's list of records.
    pub(crate) fn spell_record(&self, out: &mut String, record: RecordId) {
        let record = &self.records[record];
        out.push_str(&self.texts[record.name]);
        self.spell_body(out, record.ancestry, record.layout, &self.values[record.values.range()]);
    }

    pub(crate) fn spell_body(
        &self,
        out: &mut String,
        ancestry: AncestryId,
        layout: LayoutId,
        values: &[Term],
    ) {
        let superclasses = &self.ancestries[ancestry].all;
        out.push_str(if superclasses.is_empty() { " {" } else { " {\t//" });
        for &class in superclasses {
            out.push(' ');
            out.push_str(&self.texts[self.classes[class].name]);
        }
        out.push('\n');
        let fields = self.layouts[layout].slots().iter().zip(values);
        for (prefix, is_nonconcrete) in [("  field ", true), ("  ", false)] {
            for (slot, &value) in
                fields.clone().filter(|field| field.0.is_nonconcrete == is_nonconcrete)
            {
                out.push_str(prefix);
                self.spell_field(out, slot.name, slot.ty, value);
                out.push_str(";\n");
            }
        }
        out.push_str("}\n");
    }

    pub(crate) fn spell_field(&self, out: &mut String, name: Text, ty: Type, value: Term) {
        out.extend([&self.field_type_name(ty, value), " ", &self.texts[name], " = "]);
        self.spell_into(out, value, Style::Exact);
    }
}

impl Speller<'_> {
    fn term(&mut self, term: Term) {
        let model = self.model;
        if let Some(text) = term.as_text() {
            let (open, close) = if term.is_code() { ("[{", "}]") } else { ("\"", "\"") };
            self.out.extend([open, &model.texts[text], close]);
        } else if let Some(record) = term.as_record() {
            self.record(record);
        } else if model.is_bits(term) && matches!(self.style, Style::Brief(_)) {
            self.brief_bits(term);
        } else if model.is_bits(term) {
            self.bits(term);
        } else if let Some(number) = model.number(term) {
            self.number(number);
        } else if let Some(settled) = self.settled(term) {
            match settled {
                Settled::Term(term) => self.term(term),
                Settled::Pasted(text) => self.out.extend(["\"", &text, "\""]),
            }
        } else if let Some(form) = model.terms.form(term) {
            self.node(form, model.type_of(term), model.terms.operands(term));
        } else {
            self.out.push('?');
        }
    }

    /// The value of a variable, paste or cast, if the known values give it one.
    fn settled(&self, term: Term) -> Option<Settled> {
        let (model, parts) = (self.model, self.model.terms.operands(term));
        let ty = model.type_of(term);
        match model.terms.form(term).filter(|_| !self.known.is_empty())? {
            Form::Variable => self
                .known_value(parts[0].as_name())
                .filter(|it| it.is_concrete())
                .map(Settled::Term),
            Form::Operation(Operator::StrConcat) => {
                Some(Settled::Pasted(self.as_string(parts[0])? + &self.as_string(parts[1])?))
            }
            Form::Operation(Operator::Cast) if ty.is_text() => {
                self.as_string(parts[0]).map(Settled::Pasted)
            }
            Form::Operation(Operator::Cast) if model.type_of(parts[0]).is_text() => {
                let name = model.texts.get(&self.as_string(parts[0])?)?;
                Some(Settled::Term(Term::record(model.record_named(name)?)))
            }
            Form::Operation(Operator::Cast) => self.settled_operand(parts[0]),
            _ => None,
        }
    }

    fn settled_operand(&self, term: Term) -> Option<Settled> {
        if term.is_concrete() { Some(Settled::Term(term)) } else { self.settled(term) }
    }

    fn as_string(&self, term: Term) -> Option<String> {
        match self.settled_operand(term)? {
            Settled::Term(value) => self.model.as_pasted(value),
            Settled::Pasted(text) => Some(text),
        }
    }

    fn known_value(&self, name: Text) -> Option<Term> {
        self.known.iter().find(|known| known.0 == name).map(|known| known.1)
    }

    fn number(&mut self, number: i64) {
        // Writing to a string cannot fail.
        _ = write!(self.out, "{number}");
    }

    fn name(&mut self, name: Term) {
        self.out.push_str(&self.model.texts[name.as_name()]);
    }

    fn record(&mut self, record: RecordId) {
        let record = &self.model.records[record];
        match (self.style.inside(), record.class_value) {
            (Some(inside), Some(value)) => {
                let outside = std::mem::replace(&mut self.style, inside);
                self.term(value);
                self.style = outside;
            }
            _ => self.out.push_str(&self.model.texts[record.name]),
        }
    }

    fn node(&mut self, form: Form, ty: Type, operands: &[Term]) {
        match form {
            Form::Int | Form::Bits => unreachable!("spelled as numbers"),
            Form::List => self.sequence("[", operands, "]"),
            Form::Dag => self.dag(operands.as_chunks().0),
            Form::Variable if self.style != Style::Exact => self.variable(operands[0].as_name()),
            Form::Variable | Form::AnonymousName => self.name(operands[0]),
            Form::Field => {
                self.term(operands[0]);
                self.out.push('.');
                self.name(operands[1]);
            }
            Form::BitOf | Form::Element | Form::Slice | Form::Interval => {
                let (open, close) = match form {
                    Form::BitOf => ("{", "}"),
                    Form::Interval => ("...", ""),
                    _ => ("[", "]"),
                };
                self.term(operands[0]);
                self.sequence(open, &operands[1..], close);
            }
            Form::ClassValue => self.class_value(ty, operands[1], &operands[2..]),
            Form::Operation(operator) => self.operation(operator, ty, operands),
        }
    }

    fn variable(&mut self, name: Text) {
        let Some(value) = self.known_value(name) else {
            return self.out.push_str(unqualified(&self.model.texts[name]));
        };
        let known = std::mem::take(&mut self.known);
        self.term(value);
        self.known = known;
    }

    fn each<T>(&mut self, items: impl Iterator<Item = T>, mut spell: impl FnMut(&mut Self, T)) {
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.out.push_str(", ");
            }
            spell(self, item);
        }
    }

    fn sequence(&mut self, open: &str, items: &[Term], close: &str) {
        self.out.push_str(open);
        self.each(items.iter().copied(), Self::term);
        self.out.push_str(close);
    }

    fn bits(&mut self, bits: Term) {
        let model = self.model;
        let highest_first =
            model.runs(bits).rev().flat_map(|run| (0..run.length).rev().map(move |at| (run, at)));
        self.out.push_str("{ ");
        self.each(highest_first, |this, (run, at)| match run.constant(at) {
            Some(bit) => this.out.push(if bit { '1' } else { '0' }),
            None => {
                this.term(run.source);
                if !matches!(model.type_of(run.source), Type::NONE | Type::BIT) {
                    _ = write!(this.out, "{{{}}}", run.from + at);
                }
            }
        });
        self.out.push_str(" }");
    }

    /// `0x213`, `0b01` or `{ op{9-0}, 0b1, ? }`
    fn brief_bits(&mut self, bits: Term) {
        let model = self.model;
        let (width, runs): (usize, Vec<Run>) =
            (model.type_of(bits).width().unwrap_or(0) as usize, model.runs(bits).rev().collect());
        match (model.number(bits), runs.len()) {
            (Some(number), _) if (5..=64).contains(&width) => _ = write!(self.out, "{number:#x}"),
            (_, 1) => self.brief_run(runs[0]),
            _ => {
                self.out.push_str("{ ");
                self.each(runs.into_iter(), Self::brief_run);
                self.out.push_str(" }");
            }
        }
    }

    fn brief_run(&mut self, run: Run) {
        let (ty, width) = (self.model.type_of(run.source), run.length as usize);
        if let Some(number) = self.model.number(run.source) {
            _ = write!(self.out, "0b{number:0width$b}");
            return;
        }
        self.term(run.source);
        _ = match (run.from, run.length) {
            _ if matches!(ty, Type::NONE | Type::BIT) || ty == Type::bits(run.length) => Ok(()),
            (from, 1) => write!(self.out, "{{{from}}}"),
            (from, length) => write!(self.out, "{{{}-{from}}}", from + length - 1),
        };
    }

    fn dag(&mut self, items: &[DagItem]) {
        let Some((&operator, arguments)) = items.split_last() else { return };
        let item = |this: &mut Self, [value, name]: DagItem, separator: &str| {
            this.term(value);
            if name != Term::UNSET {
                this.out.push_str(separator);
                this.name(name);
            }
        };
        self.out.push('(');
        item(self, operator, if self.model.has(Switch::DollarOperatorName) { ":$" } else { ":" });
        if !arguments.is_empty() {
            self.out.push(' ');
        }
        self.each(arguments.iter(), |this, &argument| item(this, argument, ":$"));
        self.out.push(')');
    }

    fn class_value(&mut self, ty: Type, positions: Term, values: &[Term]) {
        let model = self.model;
        let Some(&[class]) = model.types.classes(ty) else { return };
        let class = &model.classes[class];
        self.out.extend([&model.texts[class.name], "<"]);
        self.each(values.iter().enumerate(), |this, (index, &value)| {
            // Named arguments have their parameter's position, and the others have `?`.
            let named = model.terms.operands(positions).get(index).filter(|&&at| at != Term::UNSET);
            let name = named.map(|at| &model.texts[class.parameters[at.as_count()].name]);
            _ = match (name, this.style) {
                (Some(name), Style::Exact) => write!(this.out, "\"{name}\": "),
                (Some(name), _) => write!(this.out, "{} = ", unqualified(name)),
                (None, Style::Exact) if model.has(Switch::NamedArguments) => {
                    write!(this.out, "{index}: ")
                }
                (None, _) => Ok(()),
            };
            this.term(value);
        });
        self.out.push('>');
    }

    fn operation(&mut self, operator: Operator, ty: Type, mut operands: &[Term]) {
        if matches!((operator, self.style), (Operator::StrConcat, Style::Brief(_))) {
            self.term(operands[0]);
            return self.sequence(" # ", &operands[1..], "");
        }
        self.out.extend(["!", operator.name()]);
        let written_type = match operator {
            Operator::Cast | Operator::GetDagArg => Some(ty),
            Operator::Instances => self.model.types.element(ty),
            Operator::IsA | Operator::Exists => self.model.element_of(operands[1]),
            _ => None,
        };
        if let Some(ty) = written_type {
            self.out.extend(["<", &self.model.type_name(ty), ">"]);
            operands = &operands[..operator.arity().1];
        }
        self.out.push('(');
        if operator == Operator::Cond {
            self.each(operands.as_chunks().0.iter(), |this, &[condition, value]| {
                this.term(condition);
                this.out.push_str(": ");
                this.term(value);
            });
        } else {
            self.each(operands.iter().enumerate(), |this, (index, &operand)| {
                match (operator, index) {
                    (Operator::Foreach | Operator::Filter, 0) | (Operator::Foldl, 2 | 3) => {
                        this.name(operand)
                    }
                    _ => this.term(operand),
                }
            });
        }
        self.out.push(')');
    }
}
