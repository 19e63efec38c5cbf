//! Writes a file's code in the shape of llvm-objdump's listing, which `encode` and `decode` read.

use std::fmt::Write;
use std::ops::ControlFlow;

use super::lister::{Place, Sink};
use crate::codec::Codec;
use crate::reply::push_bytes;
use crate::syntax::{Line, State};

/// The text is handed on in pieces of about this size.
const PIECE_SIZE: usize = 1 << 16;

pub(super) struct Text<'a, F> {
    write: F,
    text: String,
    line: Line,
    comment_marker: &'a str,
    /// The column of bytes is as wide as this many of them.
    byte_count: usize,
    /// The names of the member and the section that have had their headings.
    headed: (String, String),
    has_stopped: bool,
}

impl<'a, F: FnMut(&str) -> ControlFlow<()>> Text<'a, F> {
    pub(super) fn new(codec: &'a Codec, write: F) -> Self {
        let (comment_marker, byte_count) = codec.listing_style();
        Text {
            write,
            text: String::new(),
            line: Line::default(),
            comment_marker,
            byte_count,
            headed: Default::default(),
            has_stopped: false,
        }
    }

    pub(super) fn finish(mut self) {
        self.hand_on(0);
    }

    fn hand_on(&mut self, least: usize) {
        if self.text.len() >= least {
            self.has_stopped = self.has_stopped || (self.write)(&self.text).is_break();
            self.text.clear();
        }
    }

    fn start_line(&mut self, address: u64, bytes: &[u8]) {
        _ = write!(self.text, "{address:8x}: ");
        push_bytes(&mut self.text, bytes);
        self.text.extend(std::iter::repeat_n("   ", self.byte_count.saturating_sub(bytes.len())));
        self.text.push_str(" \t");
    }
}

impl<F: FnMut(&str) -> ControlFlow<()>> Sink for Text<'_, F> {
    fn start_symbol(&mut self, Place { member, section, address }: Place, name: &str) {
        if self.headed.0 != member.name {
            _ = writeln!(self.text, "\n{}:\tfile format elf", member.name);
            self.headed = (member.name.clone(), String::new());
        }
        if self.headed.1 != section.name {
            _ = writeln!(self.text, "\nDisassembly of section {}:", section.name);
            self.headed.1.clone_from(&section.name);
        }
        _ = writeln!(
            self.text,
            "\n{address:0width$x} <{name}>:",
            width = if member.header.is_64 { 16 } else { 8 }
        );
    }

    fn data(&mut self, address: u64, bytes: &[u8]) {
        for (word, address) in bytes.chunks(4).zip((address..).step_by(4)) {
            self.start_line(address, word);
            let listed: Vec<String> = word.iter().map(|byte| format!("{byte:#04x}")).collect();
            _ = writeln!(self.text, ".byte {}", listed.join(", "));
            self.hand_on(PIECE_SIZE);
        }
    }

    fn zeros(&mut self) {
        self.text.push_str("\t\t...\n");
    }

    fn instruction(
        &mut self,
        place: Place,
        codec: &Codec,
        bytes: &[u8],
        state: &mut State,
    ) -> ControlFlow<(), usize> {
        let decoded = codec.decode_next(bytes, state, &mut self.line);
        let size = decoded.as_ref().map_or_else(|&size| size, |it| it.bytes.len());
        self.start_line(place.address, &bytes[..size]);
        let target = decoded.as_ref().ok().and_then(|it| place.target(codec, it, &self.line));
        let own = if decoded.is_ok() { self.line.as_str() } else { "<unknown>" };
        match target {
            None => self.text.push_str(own),
            Some((address, number)) => {
                let symbol = place
                    .member
                    .describe(address, place.section)
                    .map(|it| format!(" <{it}>"))
                    .unwrap_or_default();
                _ = if number.is_empty() || !place.member.header.lists_targets_as_addresses() {
                    write!(self.text, "{own} {} {address:#x}{symbol}", self.comment_marker)
                } else {
                    let before = own[..number.start]
                        .trim_end_matches(". ")
                        .trim_end_matches(['.', '$', '#']);
                    write!(self.text, "{before}{address:#x}{}{symbol}", &own[number.end..])
                };
            }
        }
        self.text.push('\n');
        self.hand_on(PIECE_SIZE);
        if self.has_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(size) }
    }
}
