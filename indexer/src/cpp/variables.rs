//! The classes of variables and calls, where the code spells them out.
//!
//! MLIR's code holds an op by value, as `AddOp op` or `auto op = dyn_cast<AddOp>(any)`, so this is
//! enough to tell whose accessor `op.getLhs()` is. An adaptor counts as its op.

use rustc_hash::FxHashMap;

use super::lexer::{Token, TokenKind};

/// Function templates that give their first argument's class, or a range of it.
const TYPED_CALLS: [&str; 15] = [
    "cast",
    "cast_if_present",
    "cast_or_null",
    "create",
    "dyn_cast",
    "dyn_cast_if_present",
    "dyn_cast_or_null",
    "getAttrOfType",
    "getDefiningOp",
    "getOps",
    "getParentOfType",
    "lookup",
    "lookupNearestSymbolFrom",
    "lookupSymbol",
    "replaceOpWithNewOp",
];
/// How far before a lambda's parameter its `.Case<Class>(` may be.
const CASE_REACH: usize = 10;
/// It stands for the class whose member function the code is in.
const OWN_CLASS: &str = "";

#[derive(Default)]
pub(super) struct Variables<'a> {
    classes: FxHashMap<&'a str, Option<&'a str>>,
    /// Each declaration so far, with the class that its name had before.
    shadowed: Vec<(&'a str, Option<&'a str>)>,
}

/// A pass over one statement.
#[derive(Default)]
pub(super) struct Reading<'a> {
    /// For each open `(`, the class that its call gives.
    calls: Vec<Option<&'a str>>,
    /// The class of the call that the last token closed.
    just_closed: Option<&'a str>,
    /// Each `auto` variable whose value is being read, with how many calls were open at it.
    pending: Vec<(&'a str, usize)>,
    /// In `matchAndRewrite(AddOp op, OpAdaptor adaptor)`, the adaptor is that of the first parameter.
    first_class: Option<&'a str>,
}

impl<'a> Variables<'a> {
    pub(super) fn mark(&self) -> usize {
        self.shadowed.len()
    }

    /// Forgets what was declared since the mark.
    pub(super) fn leave(&mut self, mark: usize) {
        for (name, class) in self.shadowed.drain(mark.min(self.shadowed.len())..).rev() {
            self.classes.insert(name, class);
        }
    }

    /// Takes in the token at `at`. For a member, it gives the class of the object, if that is known.
    pub(super) fn read(
        &mut self,
        reading: &mut Reading<'a>,
        tokens: &[Token<'a>],
        at: usize,
    ) -> Option<&'a str> {
        let token = &tokens[at];
        if token.is(b',') || token.is(b')') || token.is(b'?') {
            // A value that goes on with `?` is not the call before it.
            let class = reading.just_closed.filter(|_| !token.is(b'?'));
            if let Some((name, _)) = reading.pending.pop_if(|it| it.1 == reading.calls.len()) {
                self.bind(name, class);
            }
        }
        let closed = reading.just_closed.take();
        match token.kind {
            TokenKind::Punctuation(b'(') => reading.calls.push(class_of_call(&tokens[..at])),
            TokenKind::Punctuation(b')') => reading.just_closed = reading.calls.pop().flatten(),
            TokenKind::Punctuation(b'.') => reading.just_closed = closed,
            TokenKind::Member => {
                return match &tokens[..at] {
                    [.., object, dot] if dot.is(b'.') && object.is_name() => {
                        *self.classes.get(object.text)?
                    }
                    [.., dot] if dot.is(b'.') => closed,
                    [.., object, _, arrow] if arrow.is(b'>') && object.text == "this" => {
                        Some(OWN_CLASS)
                    }
                    _ => None,
                };
            }
            _ => {}
        }
        None
    }

    /// The token at `at` is the name of a new variable.
    pub(super) fn declare(&mut self, reading: &mut Reading<'a>, tokens: &[Token<'a>], at: usize) {
        let name = tokens[at].text;
        let written = tokens[..at].iter().rfind(|it| !it.is(b'&') && it.text != "const");
        let class = match written.filter(|it| it.is_name()).map(|it| it.text) {
            Some("auto") if tokens.get(at + 1).is_some_and(|it| it.is(b'=') || it.is(b':')) => {
                return reading.pending.push((name, reading.calls.len()));
            }
            Some("auto") => class_of_case(&tokens[at.saturating_sub(CASE_REACH)..at]),
            Some("FoldAdaptor") => Some(OWN_CLASS),
            Some("Adaptor" | "OpAdaptor" | "OneToNOpAdaptor") => reading.first_class,
            Some(class) => Some(
                class
                    .rsplit_once("::")
                    .filter(|it| matches!(it.1, "Adaptor" | "FoldAdaptor"))
                    .map_or(class, |it| it.0),
            ),
            None => None,
        };
        reading.first_class = reading.first_class.or(class);
        self.bind(name, class);
    }

    pub(super) fn finish(&mut self, mut reading: Reading<'a>) {
        while let Some((name, depth)) = reading.pending.pop() {
            self.bind(name, reading.just_closed.take().filter(|_| depth == reading.calls.len()));
        }
    }

    fn bind(&mut self, name: &'a str, class: Option<&'a str>) {
        let before = self.classes.insert(name, class).flatten();
        self.shadowed.push((name, before));
    }
}

/// `callee` is all that stands before a call's `(`.
fn class_of_call<'a>(callee: &[Token<'a>]) -> Option<&'a str> {
    match callee {
        [.., function, open, class, close]
            if open.is(b'<') && class.is_name() && close.is(b'>') =>
        {
            let name = function.text.rsplit("::").next().unwrap_or_default();
            TYPED_CALLS.contains(&name).then_some(class.text)
        }
        [.., function] if function.is_name() => {
            function.text.strip_suffix("::create").or(function.text.strip_suffix("::get"))
        }
        _ => None,
    }
}

/// In `.Case<AddOp>([&](auto op) {`, the parameter is an `AddOp`.
fn class_of_case<'a>(before: &[Token<'a>]) -> Option<&'a str> {
    before.windows(4).find_map(|tokens| match tokens {
        [case, open, class, close] if case.text == "Case" && open.is(b'<') && close.is(b'>') => {
            Some(class.text)
        }
        _ => None,
    })
}
