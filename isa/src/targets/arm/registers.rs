//! The numbered registers, and their names.

use rustc_hash::FxHashMap;

use crate::model::{Isa, RegisterId};

pub(super) const SP: u32 = 13;
pub(super) const LR: u32 = 14;
pub(super) const PC: u32 = 15;

/// The register class that lists each file.
const FILES: [(File, &str); 4] =
    [(File::Core, "GPR"), (File::Single, "SPR"), (File::Double, "DPR"), (File::Quad, "QPR")];

/// The names that the procedure call standard gives to the core registers, from `r0` on.
const ROLES: [&str; 16] = [
    "a1", "a2", "a3", "a4", "v1", "v2", "v3", "v4", "v5", "v6 sb", "v7 sl", "v8 fp", "ip", "r13",
    "r14", "r15",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum File {
    Core,
    Single,
    Double,
    Quad,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Register {
    pub(super) file: File,
    pub(super) number: u32,
}

pub(super) struct Names {
    /// This is indexed by file, then by number.
    printed: [Vec<Box<str>>; 4],
    /// The key is a name that went through [`packed`].
    by_name: FxHashMap<u64, Register>,
    /// This is indexed by `RegisterId`.
    by_id: Vec<Option<Register>>,
}

impl Register {
    pub(super) fn core(number: u32) -> Register {
        Register { file: File::Core, number }
    }
}

impl Names {
    pub(super) fn new(isa: &Isa) -> Names {
        let by_id = vec![None; isa.registers.len()];
        let mut names = Names { printed: Default::default(), by_name: FxHashMap::default(), by_id };
        for (file, class) in FILES {
            let class = isa.register_classes.iter().find(|it| it.name == class);
            let printed = &mut names.printed[file as usize];
            printed.resize(32, Box::default());
            for &id in class.iter().flat_map(|class| &class.members) {
                let record = isa.register(id);
                let register = Register { file, number: u32::from(record.encoding) % 32 };
                printed[register.number as usize] = record.asm_name.as_str().into();
                names.by_name.insert(packed(&record.asm_name), register);
                names.by_id[id.index()] = Some(register);
            }
        }
        for (roles, number) in ROLES.iter().zip(0..) {
            let register = Register::core(number);
            names.by_name.extend(roles.split(' ').map(|role| (packed(role), register)));
        }
        names.printed[File::Double as usize].extend(after_doubles(isa));
        names
    }

    #[inline]
    pub(super) fn find(&self, name: &str) -> Option<Register> {
        self.by_name.get(&packed(name)).copied()
    }

    /// A list can also have the names that are printed for the registers past `d31`.
    pub(super) fn find_member(&self, name: &str) -> Option<Register> {
        self.find(name).or_else(|| {
            let number = self.printed[File::Double as usize].iter().position(|it| **it == *name)?;
            (!name.is_empty()).then_some(Register { file: File::Double, number: number as u32 })
        })
    }

    pub(super) fn of_record(&self, id: RegisterId) -> Option<Register> {
        self.by_id[id.index()]
    }

    #[inline]
    pub(super) fn name(&self, file: File, number: u32) -> &str {
        self.printed[file as usize].get(number as usize).map_or("", |name| name)
    }
}

/// A short name in lower case as one number, which is quicker to compare. Long names are all alike.
#[inline]
pub(super) fn packed(name: &str) -> u64 {
    if name.len() > size_of::<u64>() {
        return u64::MAX;
    }
    name.bytes().fold(0, |key, byte| key << 8 | u64::from(byte.to_ascii_lowercase()))
}

/// Where a list runs past `d31`, LLVM prints the numbered registers that follow it in the alphabet.
fn after_doubles(isa: &Isa) -> impl Iterator<Item = Box<str>> {
    let is_numbered = |name: &str| name.ends_with(|last: char| last.is_ascii_digit());
    let names = isa.registers.iter().map(|register| register.asm_name.as_str());
    let mut later: Vec<_> = names.filter(|&name| name > "e" && is_numbered(name)).collect();
    later.sort_unstable();
    later.into_iter().take(6).map(Box::from)
}
