//! Assembles one statement that names symbols, given what is known of them.

use super::Output;
use super::sites::Site;
use crate::codec::Codec;
use crate::error::{Error, ErrorKind, excerpt};
use crate::model::is_named;
use crate::reply::{Fixup, Segment, SegmentKind};
use crate::source_style::BareSymbols;
use crate::syntax::{Base, Cursor, Encoded, Line, Reference, State};

/// Every branch reaches this far, and the two show how its number counts.
const PROBES: [i64; 2] = [16, 32];

/// What an expression comes to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Number(i64),
    /// An address in the statement's section, by its distance from the statement.
    Distance(i64),
    /// A label whose address is not known yet.
    Near,
    ForLinker,
}

#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    pub(super) codec: &'a Codec,
    pub(super) text: &'a str,
    pub(super) state: State,
    pub(super) address: u64,
    /// Whether it must not take a shorter encoding.
    pub(super) is_wide: bool,
}

/// Some text for each place in a statement, in their order.
type Substitutes<'a> = Vec<(&'a Site, String)>;

/// Instructions, and the state after them.
type Assembled = (Vec<Encoded>, State);

impl Statement<'_> {
    /// Gives `None` if no way to read the symbols makes it an instruction.
    pub(super) fn resolve(
        self,
        sites: &[Site],
        meanings: &[Meaning],
    ) -> Option<Result<(Vec<Output>, State), Error>> {
        let all = || sites.iter().zip(meanings);
        let number = |(site, meaning)| {
            if let &Meaning::Number(it) = meaning { Some((site, format!("{it}"))) } else { None }
        };
        let numbers: Substitutes = all().filter_map(number).collect();
        let open: Vec<_> = all().filter(|(_, it)| !matches!(it, Meaning::Number(_))).collect();
        let plain = |(encoded, state): Assembled| {
            (
                encoded.into_iter().map(|encoded| Output { encoded, fixups: Vec::new() }).collect(),
                state,
            )
        };
        if open.is_empty() {
            let (text, mut state, mut out) = (self.with(&numbers), self.state, Vec::new());
            let narrow = || self.codec.assemble(&text, &mut state, &mut out).map(|()| (out, state));
            return Some(
                self.is_wide
                    .then(|| self.assemble(&numbers, true))
                    .flatten()
                    .map_or_else(narrow, Ok)
                    .map(plain),
            );
        }
        if open.iter().any(|(site, _)| site.operator.is_none() && self.bare_form(site).is_none()) {
            return None;
        }
        // No relocation multiplies, so in `[8*word]` the word is a slip for a register.
        let is_product = |site: &Site| self.text[site.place.clone()].contains('*');
        if open.iter().any(|(site, it)| **it == Meaning::ForLinker && is_product(site)) {
            return None;
        }
        let mut labels = open.iter().filter(|(_, meaning)| **meaning != Meaning::ForLinker);
        if let Some(branch) =
            labels.find_map(|&(site, meaning)| self.branch(&numbers, site, *meaning))
        {
            return Some(branch.map(plain));
        }
        let open: Vec<&Site> = open.into_iter().map(|(site, _)| site).collect();
        let alone = open.chunks(1).rev().filter(|_| open.len() > 1);
        [&open[..]]
            .into_iter()
            .chain(alone)
            .find_map(|sites| self.with_fixups(&numbers, sites))
            .map(Ok)
    }

    fn bare_form(self, site: &Site) -> Option<&'static str> {
        let (before, after) = (&self.text[..site.place.start], &self.text[site.place.end..]);
        (self.codec.source_style.bare_form)(&self.codec.machine, before, after)
    }

    /// Gives `None` unless the instruction counts this operand from its own address.
    fn branch(
        self,
        numbers: &Substitutes,
        site: &Site,
        meaning: Meaning,
    ) -> Option<Result<Assembled, Error>> {
        let attempt = |form: &str, number: i64, is_wide: bool| {
            let mut substitutes = numbers.clone();
            substitutes.push((site, form.replace("{}", &number.to_string())));
            let assembled = self.assemble(&substitutes, is_wide)?;
            let reached = self.distance_named_by(&assembled.0)?;
            Some((assembled, reached))
        };
        let mut forms = self.codec.source_style.distance_forms.iter();
        let (form, [(first, near), (_, far)]) = forms.find_map(|form| {
            Some((
                form,
                [attempt(form, PROBES[0], self.is_wide)?, attempt(form, PROBES[1], self.is_wide)?],
            ))
        })?;
        let Meaning::Distance(distance) = meaning else { return Some(Ok(first)) };
        let step = Some((far - near) / (PROBES[1] - PROBES[0])).filter(|&it| it > 0)?;
        let (mut number, mut reached) = (PROBES[0], near);
        // A number that counts from the instruction's end is off at first, if its size changes.
        for _ in 0..2 {
            number = number.wrapping_add(distance.wrapping_sub(reached) / step);
            match attempt(form, number, self.is_wide) {
                Some((assembled, it)) if it == distance => return Some(Ok(assembled)),
                Some((_, it)) => reached = it,
                None => break,
            }
        }
        let (text, label) =
            (excerpt(self.text).replace('\t', " "), excerpt(&self.text[site.place.clone()]));
        let detail = format!(
            "cannot encode `{text}`: it cannot reach `{label}`, whose distance is {distance} bytes"
        );
        Some(Err(Error::new(ErrorKind::Refused, detail)))
    }

    fn distance_named_by(self, instructions: &[Encoded]) -> Option<i64> {
        let mut start = self.address;
        instructions.iter().find_map(|encoded| {
            let (own_start, size) = (start, encoded.bytes.len());
            start += size as u64;
            // A page or a region of memory depends on where the section is put.
            let reference = self
                .reference(encoded)
                .filter(|it| !matches!(it.base, Base::Zero | Base::Aligned(3..)))?;
            Some(reference.address(own_start, size).wrapping_sub(self.address) as i64)
        })
    }

    fn reference(self, encoded: &Encoded) -> Option<Reference> {
        let mut line = Line::default();
        self.codec.syntax.print(encoded, &mut line).ok()?;
        self.codec.syntax.reference(encoded, &line)
    }

    fn with_fixups(self, numbers: &Substitutes, sites: &[&Site]) -> Option<(Vec<Output>, State)> {
        let style = &self.codec.source_style;
        let mnemonic = Cursor::new(self.text).word().to_ascii_lowercase();
        let forms_of = |site: &Site| -> Vec<&str> {
            let Some(operator) = &site.operator else {
                let bare = self.bare_form(site);
                let distances = style.distance_forms.iter().copied().filter(|_| bare == Some("{}"));
                return bare.into_iter().chain(distances).collect();
            };
            let rows = style
                .operators
                .iter()
                .filter(|row| is_named(row.0, operator) && is_named(row.1, &mnemonic));
            rows.map(|row| row.2).collect()
        };
        let forms: Vec<Vec<&str>> = sites.iter().map(|it| forms_of(it)).collect();
        let most = forms.iter().map(Vec::len).max()?;
        let choices =
            (0..most).flat_map(|choice| style.placeholders.iter().map(move |pair| (choice, pair)));
        choices.into_iter().find_map(|(choice, pair)| {
            // The site with this index gets the second number.
            let attempt = |varied: usize| {
                let mut substitutes = numbers.clone();
                for (index, (&site, forms)) in sites.iter().zip(&forms).enumerate() {
                    let number = pair[usize::from(index == varied)].to_string();
                    substitutes
                        .push((site, forms.get(choice).or(forms.first())?.replace("{}", &number)));
                }
                self.assemble(&substitutes, true)
            };
            let (plain, state) = attempt(sites.len())?;
            let mut outputs: Vec<_> =
                plain.iter().map(|it| Output { encoded: it.clone(), fixups: Vec::new() }).collect();
            for (index, site) in sites.iter().enumerate() {
                let (varied, _) = attempt(index).filter(|(it, _)| it.len() == plain.len())?;
                let mut changed = (0..plain.len()).filter(|&at| plain[at] != varied[at]);
                let at = changed.next().or(site.operator.as_ref().map(|_| 0))?;
                self.add_fixup(site, outputs.get_mut(at)?, [&plain[at], &varied[at]])?;
            }
            Some((outputs, state))
        })
    }

    /// `probes` are the instruction with two numbers for the site.
    fn add_fixup(self, site: &Site, output: &mut Output, probes: [&Encoded; 2]) -> Option<()> {
        if probes[0].instruction != probes[1].instruction
            || probes[0].bytes.len() != probes[1].bytes.len()
        {
            return None;
        }
        let [first, second] = probes.map(|it| self.codec.explain(it));
        let pairs = first.layout.iter().zip(&second.layout);
        let changed: Option<&Segment> =
            pairs.filter(|(a, b)| a.value != b.value).map(|it| it.0).next();
        let [reference, other] = probes.map(|it| self.reference(it));
        let is_address = reference != other;
        let is_allowed = match self.codec.source_style.bare_symbols {
            BareSymbols::InBranches => false,
            BareSymbols::InLiterals => {
                changed.is_some_and(|it| it.kind == SegmentKind::Trailing || it.high - it.low >= 31)
            }
            BareSymbols::Anywhere => true,
        };
        if !(is_allowed || is_address || site.operator.is_some()) {
            return None;
        }
        let (bytes, field) = (&mut output.encoded.bytes, changed.and_then(|it| it.field.clone()));
        bytes.iter_mut().zip(&probes[1].bytes).for_each(|(byte, other)| *byte &= other);
        // A distance may be stored with a bias or a sign of its own, which both numbers share.
        let own = first
            .layout
            .iter()
            .filter(|it| is_address && it.kind == SegmentKind::Field && it.field == field);
        for bit in own.flat_map(|it| it.low..=it.high) {
            bytes[usize::from(first.byte_positions[bit as usize / 8])] &= !(1 << (bit % 8));
        }
        let expression = self.text[site.place.clone()].to_owned();
        output.fixups.push(Fixup { symbol: site.symbol.clone(), expression, field });
        Some(())
    }

    fn assemble(self, substitutes: &Substitutes, is_wide: bool) -> Option<Assembled> {
        let (text, syntax) = (self.with(substitutes), &self.codec.syntax);
        let (mut state, mut out) = (self.state, Vec::new());
        if !is_wide || syntax.assemble_wide(&text, &mut state, &mut out).is_err() {
            (state, out) = (self.state, Vec::new());
            syntax.assemble(&text, &mut state, &mut out).ok()?;
        }
        Some((out, state))
    }

    fn with(self, substitutes: &Substitutes) -> String {
        let mut sorted: Vec<_> = substitutes.iter().collect();
        sorted.sort_by_key(|(site, _)| std::cmp::Reverse(site.place.start));
        let mut text = self.text.to_owned();
        sorted
            .into_iter()
            .for_each(|(site, substitute)| text.replace_range(site.place.clone(), substitute));
        // An operator that only marks the instruction leaves nothing in its place.
        text.trim_end_matches([' ', '\t', ',']).to_owned()
    }
}
