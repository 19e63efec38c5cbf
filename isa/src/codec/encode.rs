//! From text to bytes.

use std::borrow::Cow;

use super::source::{Block, Entry, Gives, Reader};
use super::{Codec, is_full, near_miss};
use crate::error::{Error, excerpt};
use crate::input::{self, Part};
use crate::reply::{
    Bytes, Explained, Failure, Fidelity, Fixup, Listing, Placement, Segment, SegmentKind,
};
use crate::syntax::{Encoded, Line, Miss, Refusal, State};

impl Codec {
    /// Encodes lines of assembly as one block, in which a branch can name a label.
    pub fn encode(&self, text: &str) -> Listing {
        self.encode_block(Reader::new(self), text, is_full)
    }

    /// Works like [`Codec::encode`], with no limit to the number of instructions.
    pub fn encode_file(&self, text: &str) -> Listing {
        self.encode_block(Reader::new(self), text, |_| false)
    }

    pub(super) fn encode_block(
        &self,
        mut reader: Reader,
        text: &str,
        is_enough: fn(&Listing) -> bool,
    ) -> Listing {
        let block = Block::new(&mut reader, &mut State::default(), text.lines(), true);
        let mut listing = self.list(&block, text, is_enough);
        listing.notes.extend(reader.note().into_iter().chain(block.note()));
        if is_enough(&listing) { self.within_limits(listing) } else { listing }
    }

    /// `source` is the text of the block.
    pub(super) fn list(
        &self,
        block: &Block,
        source: &str,
        is_enough: fn(&Listing) -> bool,
    ) -> Listing {
        let (mut listing, mut offset) = (self.empty_listing(), 0);
        for Entry { line, mut address, text, codec, state, gives } in block.entries() {
            let explained: Vec<(Explained, &[Fixup])> = match gives {
                // Bare fields may be no valid assembly, which only decoding can tell.
                Gives::Instructions([only]) if codec.assemble_fields(text).is_some() => {
                    let explained = codec.explain_word(text, &only.encoded.bytes, state);
                    explained.into_iter().map(|it| (it, &[][..])).collect()
                }
                Gives::Instructions(outputs) => {
                    outputs.iter().map(|it| (codec.explain(&it.encoded), &it.fixups[..])).collect()
                }
                Gives::Words(words) => words
                    .iter()
                    .flat_map(|it| codec.explain_word(text, it, state))
                    .map(|it| (it, &[][..]))
                    .collect(),
                Gives::Nothing(error) => {
                    listing.failures.push(Failure {
                        line,
                        offset,
                        input: excerpt(text),
                        error: error.clone(),
                    });
                    Vec::new()
                }
            };
            let is_alone = explained.len() == 1;
            let is_arranged =
                !is_alone && text.contains(';') && codec.machine.conventions().has_packets;
            for (mut explained, fixups) in explained {
                if is_arranged {
                    explained.fidelity = explained.fidelity.min(Fidelity::Generic);
                    explained.notes.push(
                        "llvm-mc may order and pair this packet's instructions otherwise"
                            .to_owned(),
                    );
                }
                if is_alone && !fixups.is_empty() {
                    explained.text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                }
                explained.notes.extend(fixups.iter().map(Fixup::to_string));
                listing.placements.insert(
                    offset,
                    Placement { address, fixups: fixups.to_vec(), ..Placement::default() },
                );
                let size = explained.bytes.0.len();
                listing.instructions.push(Explained { line, offset, ..explained });
                (offset, address) = (offset + size, address.wrapping_add(size as u64));
            }
            if is_enough(&listing) {
                break;
            }
        }
        let mut lines = source.lines().zip(1..);
        for instructions in listing.instructions.chunk_by_mut(|left, right| left.line == right.line)
        {
            if let Some((text, _)) = lines.find(|(_, line)| *line == instructions[0].line) {
                self.check_listed_bytes(text, instructions);
            }
        }
        listing
    }

    /// The instructions that the bytes of a directive are, or else the bytes as they stand.
    fn explain_word(&self, directive: &str, bytes: &[u8], mut state: State) -> Vec<Explained> {
        let listing = self.decode_after(&mut state, &Bytes(bytes.to_vec()).to_string());
        let Some(failure) = listing.failures.first() else { return listing.instructions };
        let segment = |(byte, index): (&u8, u32)| Segment {
            high: 8 * index + 7,
            low: 8 * index,
            kind: SegmentKind::Fixed,
            field: None,
            field_low: 0,
            operand: None,
            operand_type: None,
            text: None,
            value: Some((*byte).into()),
            place: None,
        };
        let mut layout: Vec<_> = bytes.iter().zip(0..).map(segment).collect();
        layout.reverse();
        vec![Explained {
            record: String::new(),
            text: directive.replace('\t', " "),
            bytes: Bytes(bytes.to_vec()),
            fidelity: Fidelity::Fields,
            fields: Default::default(),
            layout,
            byte_positions: (0..bytes.len()).map(|it| it as u8).collect(),
            stray_bits: Vec::new(),
            notes: vec![failure.error.detail.clone()],
            line: 1,
            offset: 0,
        }]
    }

    pub(super) fn statements(&self, line: &str) -> Vec<String> {
        let (markers, mut statements) = (&self.machine.isa().comment_markers, Vec::new());
        input::parts(line, markers, self.machine.conventions().listed_target, |part| {
            if let Part::Statement(statement) = part {
                statements.push(statement.to_owned());
            }
        });
        statements
    }

    /// The statement of a line that has one, unless that is a directive or a part of a packet.
    #[inline]
    pub(super) fn only_instruction<'a>(&self, line: &'a str) -> Option<Cow<'a, str>> {
        let statement = match input::plain_statement(line, &self.machine.isa().comment_markers) {
            Some(plain) => plain.into(),
            None if line.contains("/*") => return None,
            None => Cow::Owned(<[String; 1]>::try_from(self.statements(line)).ok().map(|[it]| it)?),
        };
        Some(statement).filter(|it| {
            !(it.starts_with('.') || self.machine.conventions().has_packets && it.starts_with('{'))
        })
    }

    pub(super) fn assemble(
        &self,
        statement: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Error> {
        self.assemble_as_written(statement, state, out)
            .map_err(|refusal| self.refusal_of(statement, refusal))
    }

    /// Takes no name for a symbol.
    #[inline]
    pub(super) fn assemble_as_written(
        &self,
        statement: &str,
        state: &mut State,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        self.syntax.assemble(statement, state, out).or_else(|refusal| {
            out.push(self.assemble_fields(statement).ok_or(refusal)?);
            Ok(())
        })
    }

    pub(super) fn refusal_of(&self, statement: &str, refusal: Refusal) -> Error {
        match refusal.0.first() {
            Some(Miss::UnknownMnemonic(mnemonic)) => match self.macro_named(mnemonic) {
                Some(miss) => near_miss::not_encoded(&self.machine, statement, vec![miss]),
                None => self.misspelled(statement, mnemonic),
            },
            _ => near_miss::not_encoded(&self.machine, statement, refusal.0),
        }
    }

    /// The miss for a mnemonic that only a pseudo of LLVM's assembler has.
    fn macro_named(&self, mnemonic: &str) -> Option<Miss> {
        let found = self.titled(mnemonic).find(|it| it.is_pseudo() && !it.is_codegen_only())?;
        let reason = format!("`{mnemonic}` is a macro that only LLVM's C++ can expand");
        Some(Miss::Invalid { instruction: Some(found.id()), reason })
    }

    /// The one instruction that a printed line gives.
    pub(super) fn reassemble(&self, line: &Line, state: State) -> Option<Encoded> {
        self.syntax.assemble_one(&input::without_block_comments(line.as_str()), state)
    }

    pub(crate) fn assemble_one(&self, statement: &str) -> Option<Encoded> {
        self.syntax.assemble_one(statement, State::default())
    }
}
