//! The pieces that every operand is written with: words, numbers and expressions.

mod cursor;
mod emit;
mod expression;

use std::borrow::Cow;

pub(super) use cursor::{Cursor, Parsed};
pub(super) use emit::Emit;

pub(super) fn lower_case(text: &str) -> Cow<'_, str> {
    match text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => text.to_ascii_lowercase().into(),
        false => text.into(),
    }
}
