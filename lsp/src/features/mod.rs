//! The answers to requests. To add one, write its function in a module here, and give it a row in
//! `routes` and a capability there.

pub(crate) mod actions;
pub(crate) mod completion;
pub(crate) mod folding;
pub(crate) mod hover;
mod instruction;
mod leftovers;
pub(crate) mod navigation;
pub(crate) mod rename;
pub(crate) mod signatures;
pub(crate) mod symbols;
mod usages;
mod values;

/// How well a name fits what was typed, from 0 for the same. Letter case is ignored.
fn fit(name: &str, typed: &str) -> Option<u8> {
    let is_typed = |part: &[u8]| part.eq_ignore_ascii_case(typed.as_bytes());
    match name.as_bytes().get(..typed.len())? {
        _ if name == typed => Some(0),
        start if start == typed.as_bytes() => Some(1),
        start if is_typed(start) => Some(2),
        _ => name.as_bytes().windows(typed.len()).any(is_typed).then_some(3),
    }
}
