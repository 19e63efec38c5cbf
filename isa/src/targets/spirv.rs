//! SPIR-V's records give only the opcodes.

use crate::conventions::Conventions;
use crate::target::Target;

pub(super) struct Spirv;

impl Target for Spirv {
    fn conventions(&self) -> Conventions {
        Conventions {
            caveat: Some("`Inst` holds only the opcode; the word count and the operands follow it"),
            ..Conventions::DEFAULT
        }
    }
}
