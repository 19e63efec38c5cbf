//! The syntax tree of one top-level statement. It lives in an arena until that is evaluated.

use crate::diagnostic::Lack;
use crate::model::Text;
use crate::operator::Operator;
use crate::source::Span;

#[derive(Clone, Copy)]
pub(crate) struct Name {
    pub(crate) text: Text,
    pub(crate) span: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct Statement<'a> {
    pub(crate) kind: StatementKind<'a>,
    pub(crate) keyword: Span,
    pub(crate) span: Span,
}

pub(crate) type Block<'a> = &'a [Statement<'a>];

#[derive(Clone, Copy)]
pub(crate) enum StatementKind<'a> {
    Class {
        name: Name,
        parameters: &'a [Declaration<'a>],
        body: Body<'a>,
    },
    Def {
        name: Option<DefName<'a>>,
        body: Body<'a>,
    },
    Defm {
        name: Option<DefName<'a>>,
        parents: &'a [Reference<'a>],
    },
    Defset {
        ty: &'a TypeExpr<'a>,
        name: Name,
        block: Block<'a>,
    },
    Deftype {
        name: Name,
        ty: &'a TypeExpr<'a>,
    },
    Foreach {
        variable: Name,
        values: Iteration<'a>,
        block: Block<'a>,
    },
    If {
        condition: &'a Expr<'a>,
        then: Block<'a>,
        otherwise: Option<(Span, Block<'a>)>,
    },
    Let {
        items: &'a [Let<'a>],
        block: Block<'a>,
    },
    Multiclass {
        name: Name,
        parameters: &'a [Declaration<'a>],
        parents: &'a [Reference<'a>],
        block: Block<'a>,
    },
    Shared(&'a SharedItem<'a>),
}

/// What may stand both as a statement and in a record's body.
#[derive(Clone, Copy)]
pub(crate) enum SharedItem<'a> {
    Assert {
        condition: Expr<'a>,
        message: Expr<'a>,
    },
    Defvar {
        name: Name,
        value: Expr<'a>,
    },
    Dump {
        keyword: Span,
        message: Expr<'a>,
    },
    /// Kept in the tree so that it is reported in order with the errors of evaluation.
    SyntaxError {
        span: Span,
        message: &'a str,
        hint: Option<&'a str>,
        lack: Option<Lack>,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct DefName<'a> {
    pub(crate) value: &'a Expr<'a>,
    /// The source text, such as `ld#n`.
    pub(crate) written: Text,
}

#[derive(Clone, Copy)]
pub(crate) struct Body<'a> {
    pub(crate) parents: &'a [Reference<'a>],
    pub(crate) items: &'a [BodyItem<'a>],
}

#[derive(Clone, Copy)]
pub(crate) enum BodyItem<'a> {
    Field(Declaration<'a>),
    Let(Let<'a>),
    Shared(&'a SharedItem<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Declaration<'a> {
    /// Whether it is written with the `field` keyword.
    pub(crate) is_nonconcrete: bool,
    pub(crate) ty: &'a TypeExpr<'a>,
    pub(crate) name: Name,
    pub(crate) value: Option<&'a Expr<'a>>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct Let<'a> {
    pub(crate) name: Name,
    /// There are no ranges when the whole field is set.
    pub(crate) bits: &'a [Range<'a>],
    pub(crate) value: &'a Expr<'a>,
}

/// A class or multiclass with its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Reference<'a> {
    pub(crate) name: Name,
    pub(crate) arguments: &'a [Argument<'a>],
}

#[derive(Clone, Copy)]
pub(crate) struct Argument<'a> {
    pub(crate) name: Option<Name>,
    pub(crate) value: Expr<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Iteration<'a> {
    /// A list, or a lone number.
    Value(&'a Expr<'a>),
    Ranges(&'a [Range<'a>]),
}

#[derive(Clone, Copy)]
pub(crate) struct Range<'a> {
    pub(crate) first: Expr<'a>,
    pub(crate) last: Option<Expr<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct TypeExpr<'a> {
    pub(crate) kind: TypeExprKind<'a>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum TypeExprKind<'a> {
    Bit,
    Bits(u32),
    Code,
    Dag,
    Int,
    List(&'a TypeExpr<'a>),
    Named(Text),
    String,
}

#[derive(Clone, Copy)]
pub(crate) struct Expr<'a> {
    pub(crate) kind: ExprKind<'a>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum ExprKind<'a> {
    Unset,
    Int(i64),
    Binary {
        value: u64,
        width: u32,
    },
    String(Text),
    Code(Text),
    Identifier(Text),
    ClassValue(&'a Reference<'a>),
    Bits(&'a [Expr<'a>]),
    List {
        items: &'a [Expr<'a>],
        element: Option<&'a TypeExpr<'a>>,
    },
    /// The operator, then the arguments.
    Dag(&'a [DagItem<'a>]),
    BitRange {
        value: &'a Expr<'a>,
        ranges: &'a [Range<'a>],
    },
    Slice {
        list: &'a Expr<'a>,
        ranges: &'a [Range<'a>],
        ends_in_comma: bool,
    },
    Field {
        record: &'a Expr<'a>,
        name: Name,
    },
    /// With nothing on the right, as in `def A# : B`, the paste adds nothing.
    Paste {
        left: &'a Expr<'a>,
        right: Option<&'a Expr<'a>>,
    },
    /// `!cond` has its conditions and values in turn.
    Operation {
        operator: Operator,
        ty: Option<&'a TypeExpr<'a>>,
        operands: &'a [Expr<'a>],
    },
}

#[derive(Clone, Copy)]
pub(crate) struct DagItem<'a> {
    pub(crate) value: Expr<'a>,
    pub(crate) name: Option<Text>,
}

impl Expr<'_> {
    pub(crate) fn starts_with_identifier(&self) -> bool {
        match self.kind {
            ExprKind::Identifier(_) | ExprKind::ClassValue(_) => true,
            ExprKind::BitRange { value: first, .. }
            | ExprKind::Slice { list: first, .. }
            | ExprKind::Field { record: first, .. }
            | ExprKind::Paste { left: first, .. } => first.starts_with_identifier(),
            _ => false,
        }
    }
}
