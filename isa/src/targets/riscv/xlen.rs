//! The width of the integer registers, which the specification calls XLEN.

use crate::machine::Machine;

pub(super) fn is_rv64(machine: &Machine) -> bool {
    machine.has("64bit")
}

pub(super) fn xlen(machine: &Machine) -> u8 {
    if is_rv64(machine) { 64 } else { 32 }
}
