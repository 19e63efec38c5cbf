//! Goes through the code of a file, symbol by symbol, in the modes that it marks.

use std::ops::ControlFlow;

use super::contents::{Member, Section};
use crate::codec::{Codec, Reader};
use crate::error::Error;
use crate::reply::{Explained, Failure, Fixup, Listing, Placement};
use crate::syntax::{Encoded, Line, State};

/// Like llvm-objdump, a listing leaves out a run of this many zeros or more.
const SKIPPED_ZEROS: usize = 8;
/// One reply has at most this many instructions and failures.
const REPLY_LENGTH: usize = 1000;

/// Takes what a file's code turns out to be.
pub(super) trait Sink {
    fn start_symbol(&mut self, place: Place, name: &str);

    fn data(&mut self, _address: u64, _bytes: &[u8]) {}

    fn zeros(&mut self) {}

    /// Takes the instruction at the start of `bytes`, and gives its size.
    fn instruction(
        &mut self,
        place: Place,
        codec: &Codec,
        bytes: &[u8],
        state: &mut State,
    ) -> ControlFlow<(), usize>;
}

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) member: &'a Member<'a>,
    pub(super) section: &'a Section<'a>,
    pub(super) address: u64,
}

pub(super) struct Replies<F> {
    each: F,
    listing: Listing,
    origin: (String, String),
    /// The bytes that the listing has so far.
    offset: usize,
}

pub(super) fn list(
    members: &[Member],
    codec: &Codec,
    wanted: Option<&str>,
    sink: &mut impl Sink,
) -> Result<(), Error> {
    let mut reader = Reader::new(codec);
    for (member, section) in
        members.iter().flat_map(|it| it.sections.iter().map(move |section| (it, section)))
    {
        let (start, end) = (section.address, section.address + section.bytes.len() as u64);
        let inside = section
            .symbols
            .chunk_by(|a, b| a.address == b.address)
            .filter(|it| (start..end).contains(&it[0].address));
        let mut runs: Vec<_> = inside.map(|names| (names[0].address, names)).collect();
        if start < end && runs.first().is_none_or(|it| it.0 > start) {
            runs.insert(0, (start, &[]));
        }
        for (index, &(address, names)) in runs.iter().enumerate() {
            let named = names.iter().rfind(|it| wanted.is_none_or(|name| it.name == name));
            if wanted.is_some() && named.is_none() {
                continue;
            }
            let place = Place { member, section, address };
            sink.start_symbol(place, named.map_or(&section.name, |it| &it.name));
            let is_data = !names.is_empty() && names.iter().all(|it| it.is_data);
            let end = runs.get(index + 1).map_or(end, |it| it.0);
            if list_run(place, end, is_data, &mut reader, sink)?.is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn list_run(
    mut place: Place,
    end: u64,
    is_all_data: bool,
    reader: &mut Reader,
    sink: &mut impl Sink,
) -> Result<ControlFlow<()>, Error> {
    let Section { address: start, bytes, mappings, .. } = place.section;
    let (mut state, mut obeyed) = (State::default(), None);
    while place.address < end {
        let passed = mappings.partition_point(|it| it.0 <= place.address);
        let mapping = mappings[..passed].last().map_or("", |it| &it.1);
        if obeyed.replace(passed) != Some(passed) {
            place
                .member
                .header
                .mode_directive(mapping)
                .iter()
                .try_for_each(|it| reader.obey(it))?;
        }
        let rest = &bytes[(place.address - start) as usize..];
        let own = &rest
            [..(mappings.get(passed).map_or(end, |it| it.0.min(end)) - place.address) as usize];
        let zeros = own.iter().take_while(|&&it| it == 0).count();
        let size = if is_all_data || mapping.starts_with('d') {
            sink.data(place.address, own);
            own.len()
        } else if zeros >= SKIPPED_ZEROS {
            sink.zeros();
            zeros & !3
        } else {
            match sink.instruction(place, reader.codec(), rest, &mut state) {
                ControlFlow::Continue(size) => size,
                ControlFlow::Break(()) => return Ok(ControlFlow::Break(())),
            }
        };
        place.address += size as u64;
    }
    Ok(ControlFlow::Continue(()))
}

impl Place<'_> {
    /// The address that the instruction here names, and where its number is in `line`.
    pub(super) fn target(
        self,
        codec: &Codec,
        encoded: &Encoded,
        line: &Line,
    ) -> Option<(u64, std::ops::Range<usize>)> {
        let (address, text) = match codec.reference(encoded, line) {
            Some(it) => (it.address(self.address, encoded.bytes.len()), it.text),
            None => {
                let start = (self.address - self.section.address).checked_sub(4)?;
                let pair = &self.section.bytes[start as usize..];
                (self.member.header.far_target(self.address - 4, pair)?, 0..0)
            }
        };
        Some((if self.member.header.is_64 { address } else { address & u64::from(u32::MAX) }, text))
    }
}

impl<F: FnMut(Listing) -> ControlFlow<()>> Replies<F> {
    pub(super) fn new(each: F) -> Self {
        Replies { each, listing: Listing::default(), origin: Default::default(), offset: 0 }
    }

    pub(super) fn finish(mut self) {
        _ = self.send();
    }

    fn send(&mut self) -> ControlFlow<()> {
        let listing = std::mem::take(&mut self.listing);
        if std::mem::take(&mut self.offset) == 0 {
            ControlFlow::Continue(())
        } else {
            (self.each)(listing)
        }
    }
}

impl<F: FnMut(Listing) -> ControlFlow<()>> Sink for Replies<F> {
    fn start_symbol(&mut self, place: Place, name: &str) {
        self.origin = (place.section.name.clone(), name.to_owned());
    }

    fn instruction(
        &mut self,
        place: Place,
        codec: &Codec,
        bytes: &[u8],
        state: &mut State,
    ) -> ControlFlow<(), usize> {
        let Listing { instructions, failures, origin, features, .. } = &self.listing;
        let is_same = origin.as_ref() == Some(&self.origin) && features == codec.features();
        if !is_same || instructions.len() + failures.len() == REPLY_LENGTH {
            self.send()?;
            self.listing = Listing { origin: Some(self.origin.clone()), ..codec.empty_listing() };
        }
        let (offset, mut line) = (self.offset, Line::default());
        let mut placement = Placement { address: place.address, ..Placement::default() };
        let size = match codec.explain_next(bytes, state, &mut line) {
            Ok((encoded, explained)) => {
                placement.target = place.target(codec, &encoded, &line).map(|it| it.0);
                placement.target_symbol =
                    placement.target.and_then(|it| place.member.describe(it, place.section));
                self.listing.instructions.push(Explained { offset, ..explained });
                encoded.bytes.len()
            }
            Err((failure, size)) => {
                self.listing.failures.push(Failure { offset, ..*failure });
                size
            }
        };
        let relocations = &place.section.relocations;
        let later = &relocations[relocations.partition_point(|it| it.0 < place.address)..];
        let own = later.iter().take_while(|it| it.0 - place.address < size as u64);
        placement.fixups = own
            .map(|(_, name)| Fixup { symbol: name.clone(), expression: name.clone(), field: None })
            .collect();
        self.listing.placements.insert(offset, placement);
        self.offset += size;
        ControlFlow::Continue(size)
    }
}
