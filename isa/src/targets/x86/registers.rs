//! Registers as the bytes know them: a number in a bank. Names and numbers come from the records.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::{Isa, RegisterId};

/// Each bank with the register class that holds all of it. A later row wins.
const CLASSES: [(&str, Bank); 16] = [
    ("GR8", Bank::Byte),
    ("GR8_ABCD_H", Bank::HighByte),
    ("GR16", Bank::Word),
    ("GR32", Bank::Dword),
    ("GR64", Bank::Qword),
    ("VR64", Bank::Mmx),
    ("VR128X", Bank::Xmm),
    ("VR256X", Bank::Ymm),
    ("VR512", Bank::Zmm),
    ("VK1", Bank::Mask),
    ("TILE", Bank::Tile),
    ("BNDR", Bank::Bound),
    ("RST", Bank::Stack),
    ("SEGMENT_REG", Bank::Segment),
    ("CONTROL_REG", Bank::Control),
    ("DEBUG_REG", Bank::Debug),
];
/// These can only be part of an address.
const ADDRESS_ONLY: [(&str, Bank); 4] =
    [("EIP", Bank::Eip), ("RIP", Bank::Rip), ("EIZ", Bank::Eiz), ("RIZ", Bank::Riz)];
/// A register's number has five bits at most.
const BANK_SIZE: usize = 32;

/// The numbers that the architecture gives a special meaning.
pub(super) mod number {
    pub(crate) const DX: u8 = 2;
    pub(crate) const BX: u8 = 3;
    pub(crate) const SP: u8 = 4;
    pub(crate) const BP: u8 = 5;
    pub(crate) const SI: u8 = 6;
    pub(crate) const DI: u8 = 7;
    pub(crate) const ES: u8 = 0;
    pub(crate) const DS: u8 = 3;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Bank {
    /// There is no register.
    #[default]
    Absent,
    Byte,
    /// `ah` to `bh`, whose numbers mean `spl` to `dil` after any REX prefix.
    HighByte,
    Word,
    Dword,
    Qword,
    Mmx,
    Xmm,
    Ymm,
    Zmm,
    Mask,
    Tile,
    Bound,
    Stack,
    Segment,
    Control,
    Debug,
    Eip,
    Rip,
    /// The index of a SIB byte that has none.
    Eiz,
    Riz,
    /// No operand can be such a register.
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Register {
    pub(super) bank: Bank,
    pub(super) number: u8,
}

/// Some registers of one bank. The high bytes count as bytes, with 32 added to their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct RegisterSet {
    pub(super) bank: Bank,
    members: u64,
}

/// The names of the registers, both ways.
pub(super) struct RegisterNames {
    /// This has `BANK_SIZE` names for each bank, which are empty where there is no register.
    names: Vec<Box<str>>,
    by_name: FxHashMap<u64, Register>,
}

/// The bank and number of each register of the model, in its order.
pub(super) fn classify(isa: &Isa) -> Vec<Register> {
    let other = |it: &crate::model::Register| Register::new(Bank::Other, it.encoding as u8 & 31);
    let mut registers: Vec<Register> = isa.registers.iter().map(other).collect();
    let mut put = |id: RegisterId, bank| registers[id.index()].bank = bank;
    for (name, bank) in CLASSES {
        let class = isa.register_classes.iter().find(|class| class.name == name);
        class.iter().flat_map(|class| &class.members).for_each(|&id| put(id, bank));
    }
    for (name, bank) in ADDRESS_ONLY {
        isa.find_register(name).into_iter().for_each(|id| put(id, bank));
    }
    registers
}

impl Bank {
    pub(super) fn general(bits: u8) -> Bank {
        match bits {
            16 => Bank::Word,
            32 => Bank::Dword,
            _ => Bank::Qword,
        }
    }

    pub(super) fn is_general(self) -> bool {
        matches!(self, Bank::Byte | Bank::HighByte | Bank::Word | Bank::Dword | Bank::Qword)
    }

    pub(super) fn is_vector(self) -> bool {
        matches!(self, Bank::Xmm | Bank::Ymm | Bank::Zmm)
    }

    /// The width of an address that has such a register, if that tells.
    pub(super) fn address_bits(self) -> Option<u8> {
        match self {
            Bank::Word => Some(16),
            Bank::Dword | Bank::Eip | Bank::Eiz => Some(32),
            Bank::Qword | Bank::Rip | Bank::Riz => Some(64),
            _ => None,
        }
    }
}

impl Register {
    pub(super) const ABSENT: Register = Register::new(Bank::Absent, 0);

    pub(super) const fn new(bank: Bank, number: u8) -> Register {
        Register { bank, number }
    }

    pub(super) fn is_present(self) -> bool {
        self.bank != Bank::Absent
    }

    pub(super) fn is_pointer(self) -> bool {
        matches!(self.bank, Bank::Eip | Bank::Rip)
    }

    /// Whether it is one of `spl` to `dil`, which need a REX prefix though it sets no bit.
    pub(super) fn is_new_byte(self) -> bool {
        self.bank == Bank::Byte && (4..8).contains(&self.number)
    }

    /// Whether it is one of the sixteen general registers that APX adds.
    pub(super) fn is_apx(self) -> bool {
        self.number >= 16 && self.bank.is_general()
    }

    pub(super) fn needs_64_bits(self) -> bool {
        matches!(self.bank, Bank::Qword | Bank::Rip | Bank::Riz)
            || self.is_new_byte()
            || self.number >= 8 && self.bank != Bank::Other
    }

    /// Its bank and its bit in a [`RegisterSet`].
    fn as_member(self) -> (Bank, u64) {
        match self.bank {
            Bank::HighByte => (Bank::Byte, 1 << (self.number + 32)),
            bank => (bank, 1 << self.number),
        }
    }
}

impl RegisterSet {
    /// The first register decides the bank, and those of other banks are left out.
    pub(super) fn of(mut registers: impl Iterator<Item = Register>) -> Option<RegisterSet> {
        let (bank, first) = registers.next()?.as_member();
        let others = registers.map(Register::as_member).filter(|it| it.0 == bank);
        let members = others.fold(first, |members, (_, bit)| members | bit);
        (bank != Bank::Other).then_some(RegisterSet { bank, members })
    }

    #[inline]
    pub(super) fn contains(self, register: Register) -> bool {
        let (bank, bit) = register.as_member();
        bank == self.bank && self.members & bit != 0
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Register> + Clone {
        (0..64).filter(move |bit| self.members >> bit & 1 == 1).map(move |bit| match bit {
            ..32 => Register::new(self.bank, bit),
            _ => Register::new(Bank::HighByte, bit - 32),
        })
    }

    pub(super) fn len(self) -> u32 {
        self.members.count_ones()
    }
}

impl RegisterNames {
    pub(super) fn new(isa: &Isa, registers: &[Register]) -> RegisterNames {
        let mut names = vec![Box::default(); (Bank::Other as usize + 1) * BANK_SIZE];
        let mut by_name = FxHashMap::default();
        for (record, &register) in isa.registers.iter().zip(registers) {
            let name = &record.asm_name;
            names[RegisterNames::index(register)] = name.as_str().into();
            by_name.extend(key(name).map(|key| (key, register)));
            // GNU's disassembler calls the debug registers `db0` and so on.
            if register.bank == Bank::Debug {
                by_name.extend(key(&name.replace("dr", "db")).map(|key| (key, register)));
            }
        }
        RegisterNames { names, by_name }
    }

    /// The name is empty if the records have no such register.
    #[inline]
    pub(super) fn name(&self, register: Register) -> &str {
        &self.names[RegisterNames::index(register)]
    }

    /// The register of this name, in any letter case.
    #[inline]
    pub(super) fn find(&self, name: &str) -> Option<Register> {
        self.by_name.get(&key(name)?).copied()
    }

    fn index(register: Register) -> usize {
        register.bank as usize * BANK_SIZE + usize::from(register.number) % BANK_SIZE
    }
}

/// A short name as one number, which is quicker to look up than a string.
#[inline]
fn key(name: &str) -> Option<u64> {
    let packed = || name.bytes().fold(0, |key, it| key << 8 | u64::from(it.to_ascii_lowercase()));
    (1..=size_of::<u64>()).contains(&name.len()).then(packed)
}
