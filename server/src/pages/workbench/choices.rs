//! The workbench's menus of modes and syntaxes, which only some targets need.

use tdgrok_isa::Isa;

use crate::addresses::WorkbenchParams;

/// One with no entries is not shown.
pub(super) struct Menu<'a> {
    pub(super) label: &'static str,
    /// The parameter that it sets.
    pub(super) name: &'static str,
    /// Each entry has a value and a title.
    pub(super) entries: Vec<(&'a str, &'a str)>,
    pub(super) chosen: &'a str,
}

impl<'a> Menu<'a> {
    /// It shows the mode that is in force, since a CPU or a feature can overrule a triple.
    pub(super) fn of_modes(isa: &Isa, params: &'a WorkbenchParams) -> Menu<'a> {
        let entries: Vec<_> = isa.modes().iter().map(|it| (it.triple, it.title)).collect();
        let typed = params.triple.as_str();
        let is_plain = typed.is_empty() || entries.iter().any(|entry| entry.0 == typed);
        let mode = params.selection().mode(isa).filter(|_| is_plain);
        Menu::new("Mode", "triple", entries, mode.map_or(typed, |it| it.triple))
    }

    pub(super) fn of_syntaxes(isa: &Isa, params: &'a WorkbenchParams) -> Menu<'a> {
        let entries = isa.syntaxes().iter().map(|it| (it.name, it.title)).collect();
        Menu::new("Syntax", "syntax", entries, &params.syntax)
    }

    /// A value that only the address has, such as the triple `mips64el`, gets an entry too.
    fn new(
        label: &'static str,
        name: &'static str,
        mut entries: Vec<(&'a str, &'a str)>,
        chosen: &'a str,
    ) -> Menu<'a> {
        let listed = entries.iter().find(|entry| entry.0.eq_ignore_ascii_case(chosen));
        let listed = listed.map(|entry| entry.0);
        if listed.is_none() && !chosen.is_empty() {
            entries.extend(entries.is_empty().then_some(("", "default")));
            entries.push((chosen, chosen));
        }
        Menu { label, name, entries, chosen: listed.unwrap_or(chosen) }
    }
}
