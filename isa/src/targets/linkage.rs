//! The sequences by which code reaches what one instruction cannot name.

use object::elf;

use super::headers::Header;

/// x86's `endbr64` and `endbr32` start so, and AArch64's `bti c` is this word.
const ENDBR: [u8; 3] = [0xf3, 0x0f, 0x1e];
const BTI_C: u32 = 0xd503_245f;

impl Header {
    /// The address of the pointer through which the PLT stub at the start of `bytes` jumps. `table`
    /// is where i386's stubs count from.
    pub(crate) fn stub_slot(&self, address: u64, bytes: &[u8], table: u64) -> Option<u64> {
        match self.machine {
            elf::EM_X86_64 | elf::EM_386 => {
                let marked = if bytes.starts_with(&ENDBR) { 4 } else { 0 };
                let start = marked + usize::from(bytes.get(marked) == Some(&0xf2));
                let offset = word(bytes, start + 2)? as i32 as u64;
                let base = match bytes[start..] {
                    [0xff, 0x25, ..] if self.machine == elf::EM_X86_64 => {
                        address.wrapping_add(start as u64 + 6)
                    }
                    [0xff, 0x25, ..] => return Some(offset & u64::from(u32::MAX)),
                    [0xff, 0xa3, ..] => table,
                    _ => return None,
                };
                Some(base.wrapping_add(offset))
            }
            elf::EM_AARCH64 => {
                let start = if word(bytes, 0)? == BTI_C { 4 } else { 0 };
                let (adrp, ldr) = (word(bytes, start)?, word(bytes, start + 4)?);
                let pages = ((adrp << 8) as i32 >> 11 & !3 | (adrp >> 29 & 3) as i32) as u64;
                let page = (address.wrapping_add(start as u64) & !0xfff).wrapping_add(pages << 12);
                (adrp & 0x9f00_0000 == 0x9000_0000 && ldr >> 22 == 0x3e5)
                    .then(|| page.wrapping_add(u64::from(ldr >> 10 & 0xfff) * 8))
            }
            _ => None,
        }
    }

    /// Where a RISC-V `jalr` goes, if the `auipc` before it has set its base. `pair` starts there.
    pub(crate) fn far_target(&self, address: u64, pair: &[u8]) -> Option<u64> {
        let (auipc, jalr) = (word(pair, 0)?, word(pair, 4)?);
        let is_pair = self.machine == elf::EM_RISCV
            && (auipc & 0x7f, jalr & 0x707f) == (0x17, 0x67)
            && auipc >> 7 & 31 == jalr >> 15 & 31;
        let distance = i64::from((auipc & !0xfff) as i32) + i64::from(jalr as i32 >> 20);
        is_pair.then(|| address.wrapping_add_signed(distance))
    }
}

fn word(bytes: &[u8], start: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?))
}
