//! Finds the record that a frame and its ModRM byte stand for.

use std::sync::OnceLock;

use super::frame::{Fault, Frame};
use super::legacy_choice::{self, LegacyChoice, NOP};
use super::vector_choice;
use crate::model::{InstructionId, Isa};
use crate::targets::x86::records::{Data, Map, Plan, Recipe, Scheme};

/// The maps that VEX and XOP can name, and that of 3DNow!.
const MAP_COUNT: usize = Map::THREE_D_NOW.0 as usize + 1;
/// The four maps that escape bytes select, and that of 3DNow!.
const LEGACY_MAP_COUNT: usize = 5;

pub(crate) struct DecodeTable {
    /// For each scheme, map and opcode, where its run of `instructions` starts.
    starts: Vec<u32>,
    instructions: Vec<InstructionId>,
    /// There is one for each legacy map and opcode, made when it is first needed.
    choices: Vec<OnceLock<LegacyChoice>>,
}

impl DecodeTable {
    pub(crate) fn new(data: &Data) -> DecodeTable {
        let mut keyed = Vec::new();
        for plan in data.plans().filter(|plan| plan.recipe.is_decodable) {
            let Recipe { scheme, map, addend, .. } = *plan.recipe;
            let opcodes = plan.opcode..=plan.opcode.saturating_add(addend.count() - 1);
            keyed.extend(opcodes.map(|opcode| (key(scheme, map, opcode) as u16, plan.instruction)));
        }
        // A counting sort, which keeps each run in the order of the instructions.
        let mut starts = vec![0; key(Scheme::Evex, Map::THREE_D_NOW, u8::MAX) + 2];
        keyed.iter().for_each(|&(key, _)| starts[usize::from(key)] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut instructions: Vec<InstructionId> = keyed.iter().map(|(_, id)| *id).collect();
        for (key, id) in keyed.into_iter().rev() {
            starts[usize::from(key)] -= 1;
            instructions[starts[usize::from(key)] as usize] = id;
        }
        let choices = (0..LEGACY_MAP_COUNT * 256).map(|_| OnceLock::new()).collect();
        DecodeTable { starts, instructions, choices }
    }

    #[inline]
    pub(crate) fn find(
        &self,
        isa: &Isa,
        data: &Data,
        frame: &Frame,
        bytes: &[u8],
    ) -> Result<InstructionId, Fault> {
        let mod_rm = bytes.get(frame.end).copied();
        let found = match frame.scheme() {
            Scheme::Legacy => self.choice(data, frame).choose(isa, frame, mod_rm),
            _ => vector_choice::choose(isa, self.plans(data, frame, frame.opcode), frame, mod_rm),
        };
        found.ok_or_else(|| self.fault(data, frame, bytes))
    }

    /// The record that a CPU takes the bytes for, where llvm-mc is known to find another.
    #[inline]
    pub(crate) fn misreading(
        &self,
        found: Plan,
        frame: &Frame,
        bytes: &[u8],
    ) -> Option<InstructionId> {
        let is_misread =
            legacy_choice::is_misread(found, frame) && frame.scheme() == Scheme::Legacy;
        is_misread.then(|| {
            self.choice(found.data, frame).meant(found, frame, bytes.get(frame.end).copied())
        })?
    }

    /// The address is stepped over too if the opcode has one.
    #[cold]
    fn fault(&self, data: &Data, frame: &Frame, bytes: &[u8]) -> Fault {
        let wants_mod_rm = match frame.scheme() {
            Scheme::Legacy => self.choice(data, frame).wants_mod_rm(frame),
            _ => vector_choice::wants_mod_rm(self.plans(data, frame, frame.opcode), frame),
        };
        match frame.mod_rm_size(&bytes[frame.end..]) {
            _ if !wants_mod_rm => Fault::Undefined(frame.end),
            Some(size) => Fault::Undefined(frame.end + size),
            None => Fault::Truncated,
        }
    }

    #[inline]
    fn choice(&self, data: &Data, frame: &Frame) -> &LegacyChoice {
        // With REX.B, the opcode of `nop` is an exchange like its neighbours.
        let is_exchange = frame.opcode == NOP && frame.map == Map::ONE_BYTE && frame.b & 8 != 0;
        let opcode = frame.opcode + u8::from(is_exchange);
        let index = usize::from(frame.map.0).min(LEGACY_MAP_COUNT - 1) * 256 + usize::from(opcode);
        self.choices[index]
            .get_or_init(|| LegacyChoice::new(self.plans(data, frame, opcode).collect()))
    }

    fn plans<'a>(
        &'a self,
        data: &'a Data,
        frame: &Frame,
        opcode: u8,
    ) -> impl Iterator<Item = Plan<'a>> + Clone + use<'a> {
        let key = key(frame.scheme(), frame.map, opcode);
        let run = &self.instructions[self.starts[key] as usize..self.starts[key + 1] as usize];
        run.iter().filter_map(|&id| data.plan(id))
    }
}

/// VEX and XOP have no map in common.
fn key(scheme: Scheme, map: Map, opcode: u8) -> usize {
    let (scheme, map) = match (scheme, usize::from(map.0)) {
        (Scheme::Legacy, map) => (0, map),
        (Scheme::Vex, map @ ..8) | (Scheme::Xop, map @ 8..) => (1, map),
        (Scheme::Vex | Scheme::Xop, _) => (1, 0),
        (Scheme::Evex, map) => (2, map),
    };
    (scheme * MAP_COUNT + map) * 256 + usize::from(opcode)
}
