//! Turns the text of a packet into words: it pairs, orders, extends and ends its instructions.

use super::context::{Context, END, LOOP_END, NOT_END, PACKET_LIMIT, PARSE_SHIFT};
use super::disassemble::{EXTENDER, Language};
use super::duplex;
use super::operands::split;
use crate::grammar::Operation;
use crate::model::Instruction;
use crate::operands::Value;
use crate::syntax::{Encoded, Miss, Refusal};

/// Text with more statements than this cannot come to four words.
const STATEMENT_LIMIT: usize = 8;

/// An instruction, or both halves of a duplex.
#[derive(Clone)]
struct Member {
    /// This is the low half of a duplex.
    operation: Operation,
    word: u32,
    /// The constant that it needs an extender for.
    constant: Option<u32>,
}

#[derive(Clone, Copy)]
struct Written<'a> {
    text: &'a str,
    /// Whether `immext` comes before it.
    is_extended: bool,
}

fn invalid(reason: &str) -> Refusal {
    Miss::Invalid { instruction: None, reason: reason.to_owned() }.into()
}

impl Language {
    pub(super) fn assemble_packet(
        &self,
        text: &str,
        out: &mut Vec<Encoded>,
    ) -> Result<(), Refusal> {
        let (inside, options) = match text.strip_prefix('{') {
            Some(rest) => rest.rsplit_once('}').ok_or_else(|| invalid("the packet has no `}`"))?,
            None => (text, ""),
        };
        let mut loop_ends = 0;
        for option in options.split(':').map(str::trim).filter(|it| !it.is_empty()) {
            let known = ["mem_noshuf", "endloop0", "endloop1", "endloop01"]
                .iter()
                .position(|it| option.eq_ignore_ascii_case(it));
            loop_ends |= known.ok_or_else(|| invalid("only `:endloop0`, `:endloop1`, `:endloop01` and `:mem_noshuf` can end a packet"))?;
        }
        let (mut statements, mut is_extended) = (Vec::new(), false);
        for text in inside.split(';').map(str::trim).filter(|it| !it.is_empty()) {
            let is_extender = text.get(..6).is_some_and(|it| it.eq_ignore_ascii_case("immext"));
            statements.extend((!is_extender).then_some(Written { text, is_extended }));
            is_extended = is_extender;
        }
        if statements.len() > STATEMENT_LIMIT {
            return Err(invalid("a packet has at most four words"));
        }
        let members = self.members(&mut statements)?;
        // The first word marks the end of the inner loop and the second that of the outer one.
        let least = if loop_ends > 1 { 3 } else { loop_ends + 1 };
        let paired =
            (0..members.len()).flat_map(|high| (0..members.len()).map(move |low| (high, low)));
        let mut paired: Vec<_> = paired.filter(|(high, low)| high != low).collect();
        paired.sort_by_key(|&(high, low)| (high.abs_diff(low), high.min(low), high > low));
        let with_duplex = paired.into_iter().find_map(|(high, low)| {
            let duplex = self.duplex(
                [statements[high], statements[low]],
                [&members[high], &members[low]],
                high < low,
            )?;
            let others = members.iter().enumerate().filter(|(at, _)| ![high, low].contains(at));
            self.arranged(others.map(|it| it.1.clone()).collect(), Some(duplex), least, loop_ends)
        });
        let words = with_duplex.or_else(|| self.arranged(members, None, least, loop_ends));
        out.extend(words.ok_or_else(|| invalid("its instructions do not fit in the four slots of a packet, or a `.new` value has no source there"))?);
        Ok(())
    }

    /// Leaves one statement for each member, since two of them can be one instruction.
    fn members(&self, statements: &mut Vec<Written>) -> Result<Vec<Member>, Refusal> {
        let mut members: Vec<Option<Member>> = vec![None; statements.len()];
        while let Some((first, jump, member)) = self.compound(statements, &members) {
            members[jump] = Some(member);
            statements[jump].text = "";
            statements.remove(first);
            members.remove(first);
        }
        let member = |(known, written): (Option<Member>, &Written)| {
            known.map_or_else(
                || self.member(self.whole_words.parse(written.text)?, written.is_extended),
                Ok,
            )
        };
        members.into_iter().zip(&*statements).map(member).collect()
    }

    /// A comparison or a transfer, and a jump, that one record has together.
    fn compound(
        &self,
        statements: &[Written],
        known: &[Option<Member>],
    ) -> Option<(usize, usize, Member)> {
        let open = || statements.iter().enumerate().filter(|(at, _)| known[*at].is_none());
        let mut jumps = open().filter(|(_, it)| it.text.to_ascii_lowercase().contains("jump"));
        jumps.find_map(|(jump, second)| {
            open().filter(|(at, _)| *at != jump).find_map(|(at, first)| {
                let operation =
                    self.whole_words.parse_quietly(&format!("{}; {}", first.text, second.text))?;
                Some((
                    at,
                    jump,
                    self.member(operation, first.is_extended || second.is_extended).ok()?,
                ))
            })
        })
    }

    fn member(&self, mut operation: Operation, is_extended: bool) -> Result<Member, Refusal> {
        let (id, packer) = (operation.instruction, self.whole_words.packer());
        let traits = self.traits(id);
        let word_of = |operation: &Operation| self.machine.word(&packer.pack(operation).bytes);
        let stored = self.whole_words.unpack(id, word_of(&operation))?;
        let consumed = traits.consumed.and_then(|it| self.slot(id, it));
        let extendable =
            traits.extendable.and_then(|(operand, shift)| Some((self.slot(id, operand)?, shift)));
        let mut constant = None;
        for (slot, value) in
            operation.values.iter_mut().enumerate().filter(|(slot, _)| Some(*slot) != consumed)
        {
            let fits = *value == stored.values[slot];
            match extendable.filter(|it| it.0 == slot) {
                Some((_, shift)) if !fits || is_extended || traits.is_always_extended => {
                    constant = Some(split(*value).0 as u32);
                    *value = (*value & 63) << shift;
                }
                _ if fits => {}
                _ => {
                    return Err(Miss::Invalid {
                        instruction: Some(id),
                        reason: "a number does not fit in its field".to_owned(),
                    }
                    .into());
                }
            }
        }
        Ok(Member { word: word_of(&operation) as u32, operation, constant })
    }

    /// `written` and `whole` have the high half first. `is_in_order` says that the text has too.
    fn duplex(
        &self,
        written: [Written; 2],
        whole: [&Member; 2],
        is_in_order: bool,
    ) -> Option<Member> {
        let half =
            |it: Written| self.member(self.halves.parse_quietly(it.text)?, it.is_extended).ok();
        let (high, low) = (half(written[0])?, half(written[1])?);
        let [of_high, of_low] = [&high, &low].map(|it| self.instruction(it.operation.instruction));
        let groups = [duplex::group(of_low)?, duplex::group(of_high)?];
        let are_stores = whole.iter().all(|it| self.traits(it.operation.instruction).stores);
        let opcode =
            |it: Instruction| it.encoding().map_or(0, |it| it.bits() as u32 & duplex::HALF_MASK);
        let is_ordered = if are_stores {
            is_in_order
        } else {
            groups[0] != groups[1] || opcode(of_low) >= opcode(of_high)
        };
        let must_be_low =
            ["SS2_allocframe", "SL2_jumpr31"].iter().any(|it| of_high.name().starts_with(it));
        // A half that needs an extender which the whole instruction does not need saves nothing.
        let is_extended_alike = low.constant.is_none()
            && whole[1].constant.is_none()
            && high.constant == whole[0].constant;
        let word = duplex::word(groups, [low.word, high.word])
            .filter(|_| is_ordered && !must_be_low && is_extended_alike)?;
        Some(Member { word, constant: high.constant, ..low })
    }

    /// The words of the first order in which each member has a lower slot than the one before it.
    fn arranged(
        &self,
        mut members: Vec<Member>,
        duplex: Option<Member>,
        least: usize,
        loop_ends: usize,
    ) -> Option<Vec<Encoded>> {
        let size = |members: &[Member]| {
            members
                .iter()
                .chain(&duplex)
                .map(|it| 1 + usize::from(it.constant.is_some()))
                .sum::<usize>()
        };
        while size(&members) < least {
            members.push(self.member(self.whole_words.parse_quietly("nop")?, false).ok()?);
        }
        let count = Some(members.len() as u32).filter(|_| size(&members) <= PACKET_LIMIT)?;
        let orders = (0..count.pow(count)).map(|number| {
            (0..count).rev().map(move |at| (number / count.pow(at) % count) as usize)
        });
        let orders = orders
            .map(Vec::from_iter)
            .filter(|order| (0..order.len()).all(|it| order.contains(&it)));
        orders.into_iter().find_map(|order| {
            let traits = |at: usize| self.traits(members[at].operation.instruction);
            let conflict = |a, b| {
                traits(a).uses_memory && traits(b).uses_memory
                    || traits(a).branches && traits(b).branches
            };
            let is_overtaken = (0..order.len()).any(|at| {
                order[at..].iter().any(|&later| later < order[at] && conflict(later, order[at]))
            });
            let lowest = if duplex.is_some() { 2 } else { 0 };
            order
                .iter()
                .try_fold(4, |above, &at| {
                    (lowest..above).rfind(|slot| traits(at).slots >> slot & 1 == 1)
                })
                .filter(|_| !is_overtaken)?;
            self.words(
                order.iter().map(|&at| &members[at]).chain(&duplex),
                size(&members),
                loop_ends,
            )
        })
    }

    fn words<'a>(
        &self,
        members: impl Iterator<Item = &'a Member>,
        count: usize,
        loop_ends: usize,
    ) -> Option<Vec<Encoded>> {
        let (mut words, mut context) = (Vec::new(), Context::default());
        let extender = self.machine.isa().find(EXTENDER)?;
        for member in members {
            let upper =
                member.constant.map(|it| (extender, it >> 20 << 16 | it >> 6 & 0x3fff, None));
            let own = self.instruction(member.operation.instruction);
            for (instruction, mut word, producer) in
                upper.into_iter().chain([(own, member.word, self.producer(&member.operation))])
            {
                let parse_bits = match words.len() {
                    at if at + 1 == count => END,
                    at if loop_ends >> at & 1 == 1 => LOOP_END,
                    _ => NOT_END,
                };
                if duplex::group(instruction).is_none() {
                    word = word & !(3 << PARSE_SHIFT) | parse_bits << PARSE_SHIFT;
                }
                if producer.is_some() {
                    word = self.with_new_value(member, word, context)?;
                }
                words.push(Encoded {
                    state: context.into(),
                    ..self.machine.encoded(instruction, word.into())
                });
                context = context.after(word, producer);
            }
        }
        Some(words)
    }

    /// The field of a `.new` operand says how far back the instruction is that gives it.
    fn with_new_value(&self, member: &Member, word: u32, context: Context) -> Option<u32> {
        let (id, isa) = (member.operation.instruction, self.machine.isa());
        let traits = self.traits(id);
        let Some(operand) = traits.consumed else { return Some(word) };
        let value: Value = member.operation.values[self.slot(id, operand)?];
        let register = isa.registers.get(value as usize)?;
        let wanted = (register.name.starts_with('V'), register.encoding as u8);
        let distance =
            (2..8).find(|&field| context.new_value(field, traits.is_vector) == Some(wanted))?;
        let (mut word, fields) = (word.into(), self.instruction(id).encoding()?.fields());
        fields.iter().find(|it| it.operand == Some(operand))?.insert(&mut word, distance);
        Some(word as u32)
    }
}
