//! What may follow `movprfx`, which a CPU may fuse with the next instruction.

use super::data::AArch64Data;
use crate::grammar::{Operation, Packer};
use crate::model::{Id, Register, RegisterId};
use crate::syntax::State;

/// A `movprfx` that waits for its instruction.
#[derive(Clone, Copy)]
pub(super) struct Prefix {
    destination: u8,
    /// The number of its predicate and the size of its elements, if it has those.
    predicate: Option<(u8, u8)>,
}

impl Prefix {
    /// The state after an instruction, which is empty unless that is a prefix.
    #[inline]
    pub(super) fn state_after(data: &AArch64Data, packer: &Packer, operation: &Operation) -> State {
        if packer.isa().instruction(operation.instruction).mnemonic() != "movprfx" {
            return State::default();
        }
        let destination = registers(packer, operation).next().map_or(0, |it| it.encoding as u8);
        let (number, size) = predicate(data, packer, operation).unwrap_or((0, 0));
        State(u32::from_le_bytes([1, destination, number, size]).into())
    }

    pub(super) fn in_state(state: State) -> Option<Prefix> {
        let [is_waiting, destination, number, size] = (state.0 as u32).to_le_bytes();
        let predicate = (size != 0).then_some((number, size));
        (is_waiting != 0).then_some(Prefix { destination, predicate })
    }

    pub(super) fn check(
        self,
        data: &AArch64Data,
        packer: &Packer,
        operation: &Operation,
    ) -> Result<(), String> {
        let is_prefixed = |it: &Register| {
            it.encoding == u16::from(self.destination)
                && it.asm_name.starts_with(['z', 'b', 'h', 's', 'd', 'q'])
        };
        let mut registers = registers(packer, operation);
        let own_predicate = predicate(data, packer, operation);
        let fault = match packer.isa().instruction(operation.instruction).mnemonic() {
            "brk" | "hlt" => return Ok(()),
            _ if !data.traits[operation.instruction.index()].is_destructive => {
                "must be a destructive SVE instruction"
            }
            _ if !registers.next().is_some_and(is_prefixed) => "must have the same destination",
            _ if registers.any(is_prefixed) => "must not read its destination as another operand",
            _ if self.predicate.is_some() && self.predicate != own_predicate => {
                "must have the same predicate and size of element"
            }
            _ => return Ok(()),
        };
        Err(format!("what follows `movprfx` {fault}, or the effect is unpredictable"))
    }
}

fn predicate(data: &AArch64Data, packer: &Packer, operation: &Operation) -> Option<(u8, u8)> {
    let predicate = registers(packer, operation).find(|it| it.asm_name.starts_with('p'))?;
    Some((predicate.encoding as u8, data.traits[operation.instruction.index()].element_size))
}

fn registers<'a>(
    packer: &'a Packer,
    operation: &'a Operation,
) -> impl Iterator<Item = &'a Register> {
    packer
        .registers(operation)
        .map(|(_, value)| packer.isa().register(RegisterId::new(value as usize)))
}
