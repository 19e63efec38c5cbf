//! An error or a warning, with the instantiations that led to it.

use askama::Template;
use tdgrok_store::Diagnostic;

use crate::addresses::Links;
use crate::format;

#[derive(Template)]
#[template(path = "parts/diagnostic.html")]
pub(crate) struct DiagnosticNotice<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) diagnostic: &'a Diagnostic,
}
