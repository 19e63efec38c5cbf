//! Goes through a source line by line, and keeps what its directives have set.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Chosen, Content, Item};
use crate::codec::Codec;
use crate::error::{Error, ErrorKind, excerpt};
use crate::input::{self, Part};
use crate::source_style::Change;

/// Each machine builds tables of its own.
const MACHINE_LIMIT: usize = 64;
/// A note names this many kinds of directive.
const NAMED_DIRECTIVES: usize = 8;

pub(crate) struct Reader<'a> {
    pub(super) first: &'a Codec,
    pub(super) chosen: Chosen,
    pub(super) saved_machines: Vec<Chosen>,
    machines: FxHashMap<(String, String, usize), Arc<Codec>>,

    sections: FxHashMap<String, usize>,
    /// The current section and the one before it.
    pub(super) section: [usize; 2],
    pub(super) saved_sections: Vec<[usize; 2]>,

    pub(super) constants: FxHashMap<String, i64>,
    /// A linker may give these another definition, so their distances are not known here.
    pub(super) globals: FxHashSet<String>,
    /// The lines are no assembly until one has this text.
    pub(super) skips_until: Option<&'static str>,
    /// The start of a packet whose closing brace has not come yet, with its line.
    pub(super) packet: Option<(usize, String)>,
    pub(super) passed_over: BTreeSet<String>,
    /// Whether `.byte` gives instructions, and not data.
    pub(super) has_code_in_bytes: bool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(first: &'a Codec) -> Reader<'a> {
        Reader {
            first,
            chosen: None,
            saved_machines: Vec::new(),
            machines: FxHashMap::default(),
            sections: [(".text".to_owned(), 0)].into_iter().collect(),
            section: [0; 2],
            saved_sections: Vec::new(),
            constants: FxHashMap::default(),
            globals: FxHashSet::default(),
            skips_until: None,
            packet: None,
            passed_over: BTreeSet::new(),
            has_code_in_bytes: false,
        }
    }

    pub(crate) fn of_draft(first: &'a Codec) -> Reader<'a> {
        Reader { has_code_in_bytes: true, ..Reader::new(first) }
    }

    /// The codec for the next statement.
    #[inline]
    pub(crate) fn codec(&self) -> &Codec {
        self.chosen.as_deref().unwrap_or(self.first)
    }

    /// Whether the next line is the start of whatever it has.
    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        self.skips_until.is_none() && self.packet.is_none()
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        self.is_at_rest()
            && self.chosen.is_none()
            && self.constants.is_empty()
            && self.passed_over.is_empty()
    }

    /// The one note on all directives that were passed over, if there were any.
    pub(crate) fn note(&self) -> Option<String> {
        let names: Vec<_> =
            self.passed_over.iter().take(NAMED_DIRECTIVES).map(String::as_str).collect();
        let more = if self.passed_over.len() > names.len() { " and others" } else { "" };
        let names = Some(names.join(", ")).filter(|it| !it.is_empty())?;
        Some(format!("directives that give no instruction are passed over: {names}{more}"))
    }

    /// Obeys a directive that chooses a mode or an extension.
    pub(crate) fn obey(&mut self, directive: &str) -> Result<(), Error> {
        self.directive(directive).map(drop)
    }

    pub(super) fn read(&mut self, mut text: &str, line: usize, items: &mut Vec<Item>) {
        if let Some(end) = self.skips_until {
            let Some((_, rest)) = text.split_once(end) else { return };
            (text, self.skips_until) = (rest, None);
        }
        let machine = &self.first.machine;
        let markers = &machine.isa().comment_markers;
        input::parts(text, markers, machine.conventions().listed_target, |part| {
            let (mut line, section) = (line, self.section[0]);
            let content = match part {
                Part::Label(name) => Some(Content::Label(name.to_owned())),
                Part::OpenComment => return self.skips_until = Some("*/"),
                Part::Statement(text) if self.is_directive(text) => self
                    .directive(text)
                    .unwrap_or_else(|error| Some(Content::Refused(text.to_owned(), error))),
                Part::Statement(text) => self
                    .whole_packet(text, &mut line)
                    .map(|it| Content::Statement(it, self.chosen.clone())),
            };
            items.extend(content.map(|content| Item { line, section, content }));
        });
    }

    /// Refuses a packet that the source leaves open.
    pub(super) fn finish(&mut self, items: &mut Vec<Item>) {
        items.extend(self.packet.take().map(|(line, text)| {
            let error = Error::new(ErrorKind::Refused, "the packet that starts here has no `}`");
            Item { line, section: self.section[0], content: Content::Refused(text, error) }
        }));
    }

    pub(super) fn enter_section(&mut self, name: &str) {
        let count = self.sections.len();
        self.section = [*self.sections.entry(name.to_owned()).or_insert(count), self.section[0]];
    }

    pub(super) fn change(&mut self, change: Change) -> Result<(), Error> {
        let current = self.codec();
        let kept = if change.cpu.is_some() { "" } else { current.features() };
        let name = |change: &str| change.trim_start_matches(['+', '-']).to_ascii_lowercase();
        let is_outdated =
            |old: &str| old.is_empty() || change.features.iter().any(|it| name(it) == name(old));
        let kept = kept.split([',', ' ']).filter(|it| !is_outdated(it));
        let features: Vec<_> = kept.chain(change.features.iter().map(String::as_str)).collect();
        let cpu = change.cpu.as_deref().unwrap_or(current.cpu());
        let key = (
            cpu.to_owned(),
            features.join(","),
            change.variant.unwrap_or(current.machine.variant()),
        );
        if !self.machines.contains_key(&key) {
            if self.machines.len() == MACHINE_LIMIT {
                let detail =
                    format!("the directives of one source choose at most {MACHINE_LIMIT} machines");
                return Err(Error::new(ErrorKind::TooLarge, detail));
            }
            self.machines.insert(key.clone(), Arc::new(self.first.sibling(&key.0, &key.1, key.2)?));
        }
        self.chosen = self.machines.get(&key).cloned();
        Ok(())
    }

    pub(super) fn pass_over(&mut self, name: &str) {
        if self.passed_over.len() <= NAMED_DIRECTIVES {
            self.passed_over.insert(if name.starts_with(".cfi_") {
                ".cfi_*".to_owned()
            } else {
                excerpt(name)
            });
        }
    }

    /// Where statements can start with their result, `x = 1` is an instruction.
    fn is_directive(&self, statement: &str) -> bool {
        statement.starts_with('.')
            || statement.split_once('=').is_some_and(|(name, _)| {
                input::is_symbol(name.trim_end()) && !self.first.is_register_name(name.trim_end())
            })
    }

    /// Gives a statement, or once its packet has ended all of that, with the line of its start.
    fn whole_packet(&mut self, statement: &str, line: &mut usize) -> Option<String> {
        let opens = self.first.machine.conventions().has_packets && statement.starts_with('{');
        let Some((start, mut text)) =
            self.packet.take().or_else(|| opens.then(|| (*line, String::new())))
        else {
            return Some(statement.to_owned());
        };
        text.extend([if text.is_empty() { "" } else { "; " }, statement]);
        if statement.contains('}') {
            *line = start;
            return Some(text);
        }
        self.packet = Some((start, text));
        None
    }
}
