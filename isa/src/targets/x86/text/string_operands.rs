//! The operands of string and port instructions, which may be left out, or written loosely.

use smallvec::SmallVec;

use super::argument::{Argument, Memory};
use crate::syntax::Parsed;
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::Address;
use crate::targets::x86::registers::number::{DI, DX, SI};
use crate::targets::x86::registers::{Bank, Register};

pub(super) type Arguments = SmallVec<[Argument; 8]>;

const PORT: Argument = Argument::Register(Register::new(Bank::Word, DX));

/// The registers that each stem implies, in AT&T's order. DX is a port, and the others hold addresses.
fn implied(stem: &str) -> &'static [u8] {
    match stem {
        "ins" => &[DX, DI],
        "outs" => &[SI, DX],
        "lods" => &[SI],
        "stos" | "scas" => &[DI],
        "cmps" => &[DI, SI],
        "movs" | "smov" => &[SI, DI],
        _ => &[],
    }
}

/// Fills in what is implied. Of an address that is written, only the sizes and the segment count.
pub(super) fn complete(
    mnemonic: &str,
    arguments: &mut Arguments,
    mode: Mode,
    is_intel: bool,
) -> Parsed<()> {
    if let [first, second] = &mut arguments[..] {
        for (start, port) in [("in", first), ("out", second)] {
            if *port == Argument::Port && mnemonic.starts_with(start) {
                *port = PORT;
            }
        }
    }
    let stem = mnemonic.strip_suffix(['b', 'w', 'l', 'd', 'q']).unwrap_or(mnemonic);
    if implied(stem).is_empty() {
        return Ok(());
    }
    let mut registers: SmallVec<[u8; 2]> = implied(stem).into();
    if is_intel {
        registers.reverse();
    }
    if arguments.is_empty() {
        let default = |&number: &u8| match number {
            DX => PORT,
            _ => Argument::at(Address::at(Register::new(mode.address_bank(), number))),
        };
        arguments.extend(registers.iter().map(default));
        return Ok(());
    }
    if registers.len() != arguments.len() {
        return Ok(());
    }
    let mut completed = Arguments::new();
    let mut bank = None;
    for (&number, argument) in registers.iter().zip(&*arguments) {
        completed.push(match *argument {
            PORT if number == DX => PORT,
            Argument::Memory(memory) if number != DX && memory.address.base.bank.is_general() => {
                let Address { segment, base, .. } = memory.address;
                if *bank.get_or_insert(base.bank) != base.bank {
                    return Err("the source and the destination must have addresses of one width"
                        .to_owned());
                }
                let address = Address { segment, ..Address::at(Register::new(base.bank, number)) };
                Argument::Memory(Memory { address, ..memory })
            }
            _ => return Ok(()),
        });
    }
    *arguments = completed;
    Ok(())
}
