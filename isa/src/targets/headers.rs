//! The machine that an ELF file's header and attributes name.
//!
//! Where they leave extensions open, all are on, since the code shows which it uses.

use object::elf;

use super::riscv;
use crate::model::Isa;

/// What an ELF file says about its machine.
#[derive(Clone, Default)]
pub(crate) struct Header {
    pub(crate) machine: u16,
    pub(crate) flags: u32,
    pub(crate) is_64: bool,
    pub(crate) is_little_endian: bool,
    /// These are the build attributes of ARM or RISC-V, by their tags. A number is in decimal.
    pub(crate) attributes: Vec<(u64, String)>,
}

const EM_LANAI: u16 = 244;
const EM_VE: u16 = 251;

/// The GPUs in the order of their numbers, from 0x20 on.
#[rustfmt::skip]
const GPUS: [&str; 64] = [
    "600", "601", "700", "701", "702", "703", "704", "", "801", "802", "803", "810", "900", "902", "904", "906",
    "908", "909", "90c", "1010", "1011", "1012", "1030", "1031", "1032", "1033", "602", "705", "805", "1035", "1034", "90a",
    "940", "1100", "1013", "1150", "1103", "1036", "1101", "1102", "1200", "1250", "1151", "941", "942", "", "1201", "950",
    "", "9-generic", "10-1-generic", "10-3-generic", "11-generic", "1152", "", "", "1153", "12-generic", "", "", "", "", "",
    "9-4-generic",
];

/// The values of `Tag_CPU_arch`, in their order.
#[rustfmt::skip]
const ARM_VERSIONS: [&str; 23] = [
    "v4", "v4", "v4t", "v5t", "v5te", "v5tej", "v6", "v6kz", "v6t2", "v6k", "v7a", "v6m", "v6m", "v7em", "v8a", "v8r",
    "v8m.base", "v8m.main", "v8.1a", "v8.2a", "v8.3a", "v8.1m.main", "v9a",
];
const ARM_VERSION_TAG: u64 = 6;
const ARM_PROFILE_TAG: u64 = 7;
const RISCV_ARCHITECTURE_TAG: u64 = 5;

const MIPS_CPUS: [&str; 11] = [
    "mips1", "mips2", "mips3", "mips4", "mips5", "mips32", "mips64", "mips32r2", "mips64r2",
    "mips32r6", "mips64r6",
];

impl Header {
    /// Whether the attribute with this tag is text, and not a number.
    pub(crate) fn is_text_attribute(&self, tag: u64) -> bool {
        if self.machine == elf::EM_ARM && tag < 32 { matches!(tag, 4 | 5) } else { tag % 2 == 1 }
    }

    pub(crate) fn triple(&self) -> Option<String> {
        let by_width = |narrow, wide| if self.is_64 { wide } else { narrow };
        let by_order = |big, little| if self.is_little_endian { little } else { big };
        Some(String::from(match self.machine {
            elf::EM_386 | elf::EM_IAMCU => "i386",
            elf::EM_X86_64 => "x86_64",
            elf::EM_AARCH64 => "aarch64",
            elf::EM_ARM => {
                let is_big = !self.is_little_endian && self.flags & elf::EF_ARM_BE8 == 0;
                return Some(format!(
                    "arm{}{}",
                    if is_big { "eb" } else { "" },
                    self.arm_version()
                ));
            }
            elf::EM_AMDGPU => by_width("r600", "amdgcn"),
            elf::EM_RISCV => by_width("riscv32", "riscv64"),
            elf::EM_LOONGARCH => by_width("loongarch32", "loongarch64"),
            elf::EM_PPC => by_order("ppc", "ppcle"),
            elf::EM_PPC64 => by_order("ppc64", "ppc64le"),
            elf::EM_S390 => "s390x",
            elf::EM_MIPS => by_width(by_order("mips", "mipsel"), by_order("mips64", "mips64el")),
            elf::EM_SPARC | elf::EM_SPARC32PLUS => by_order("sparc", "sparcel"),
            elf::EM_SPARCV9 => "sparcv9",
            elf::EM_BPF => by_order("bpfeb", "bpfel"),
            elf::EM_AVR => "avr",
            elf::EM_MSP430 => "msp430",
            elf::EM_HEXAGON => "hexagon",
            elf::EM_68K => "m68k",
            elf::EM_XTENSA => "xtensa",
            elf::EM_CSKY => "csky",
            EM_LANAI => "lanai",
            EM_VE => "ve",
            _ => return None,
        }))
    }

    /// It is empty where the triple's own CPU will do.
    pub(crate) fn cpu(&self, isa: &Isa) -> String {
        let newest = |names: &[&str]| {
            names.iter().find(|it| isa.cpu(it).is_some()).map_or("", |it| it).to_owned()
        };
        match self.machine {
            elf::EM_AMDGPU if self.is_64 => {
                let known =
                    (self.flags as usize & 0xff).checked_sub(0x20).and_then(|it| GPUS.get(it));
                known
                    .filter(|it| !it.is_empty())
                    .map_or(format!("number {:#x}", self.flags & 0xff), |it| format!("gfx{it}"))
            }
            elf::EM_MIPS if self.flags & 0xff_0000 == 0x8b_0000 => "octeon".to_owned(),
            elf::EM_MIPS => {
                newest(MIPS_CPUS.get(self.flags as usize >> 28).map_or(&[], std::slice::from_ref))
            }
            elf::EM_PPC | elf::EM_PPC64 => newest(&["future", "pwr10", "pwr9"]),
            elf::EM_S390 => newest(&["arch15", "z16", "z15", "z14"]),
            elf::EM_SPARC32PLUS | elf::EM_SPARCV9 => newest(&["niagara4", "v9"]),
            elf::EM_BPF => newest(&["v4", "v3"]),
            elf::EM_68K => newest(&["M68040"]),
            elf::EM_HEXAGON => newest(&[&format!("hexagonv{:x}", self.flags & 0xff), "hexagonv60"]),
            elf::EM_AVR => match self.flags & elf::EF_AVR_ARCH {
                100 => newest(&["avrtiny"]),
                number @ 101.. => newest(&[&format!("avrxmega{}", number - 100)]),
                number => newest(&[&format!("avr{number}")]),
            },
            _ => String::new(),
        }
    }

    /// The features to switch on, of those that the tree has.
    pub(crate) fn features(&self, isa: &Isa) -> Vec<String> {
        let listed = match self.machine {
            elf::EM_AARCH64 => "all",
            elf::EM_ARM => match self.arm_version() {
                "v4" | "v4t" | "v5t" | "v6m" | "v8m.base" => "",
                "v5te" | "v5tej" | "v6" | "v6k" | "v6kz" | "v6t2" => "vfp2",
                "v7m" | "v7em" | "v8m.main" => "fp-armv8d16 dsp",
                "v8.1m.main" => "fp-armv8d16 fullfp16 mve.fp pacbti",
                "v7a" | "v7r" => "neon vfp4 mp trustzone virtualization",
                _ => "neon fp-armv8 crypto crc fullfp16 dotprod",
            },
            elf::EM_RISCV => match self.attribute(RISCV_ARCHITECTURE_TAG) {
                Some(architecture) => {
                    return riscv::extensions(isa, &architecture.to_ascii_lowercase());
                }
                None if self.flags & elf::EF_RISCV_RVC != 0 => "m a f d c zicsr zifencei",
                None => "m a f d zicsr zifencei",
            },
            elf::EM_MIPS if self.flags & 0x200_0000 != 0 => "micromips",
            elf::EM_HEXAGON => "hvxv60 hvxv62 hvxv65 hvxv66 hvx-length128b",
            _ => "",
        };
        listed
            .split_whitespace()
            .filter(|it| isa.feature(it).is_some())
            .map(|it| format!("+{it}"))
            .collect()
    }

    /// Whether llvm-objdump puts a branch's target in the place of its distance.
    pub(crate) fn lists_targets_as_addresses(&self) -> bool {
        !matches!(
            self.machine,
            elf::EM_LOONGARCH
                | elf::EM_SPARC
                | elf::EM_SPARC32PLUS
                | elf::EM_SPARCV9
                | elf::EM_BPF
                | elf::EM_AVR
                | elf::EM_MSP430
        )
    }

    /// Whether a symbol such as `$d` or `$x.1` marks where code or data starts.
    pub(crate) fn has_mapping_symbols(&self) -> bool {
        matches!(self.machine, elf::EM_ARM | elf::EM_AARCH64 | elf::EM_RISCV | elf::EM_CSKY)
    }

    /// The directive that does what a mapping symbol of code says, given its name after the `$`.
    pub(crate) fn mode_directive(&self, mapping: &str) -> Option<String> {
        match (self.machine, mapping.split('.').next()?) {
            (elf::EM_ARM, "a") => Some(".arm".to_owned()),
            (elf::EM_ARM, "t") => Some(".thumb".to_owned()),
            (elf::EM_RISCV, name) => Some(format!(".option arch, rv{}", name.strip_prefix("xrv")?)),
            _ => None,
        }
    }

    /// Whether the lowest bit of a function's address says that it is Thumb code.
    pub(crate) fn has_mode_in_addresses(&self) -> bool {
        self.machine == elf::EM_ARM
    }

    fn attribute(&self, tag: u64) -> Option<&str> {
        self.attributes.iter().find(|it| it.0 == tag).map(|it| it.1.as_str())
    }

    fn arm_version(&self) -> &'static str {
        let number = |tag| self.attribute(tag)?.parse::<usize>().ok();
        match (number(ARM_VERSION_TAG).and_then(|it| ARM_VERSIONS.get(it)), number(ARM_PROFILE_TAG))
        {
            (Some(&"v7a"), Some(0x4d)) => "v7m",
            (Some(&"v7a"), Some(0x52)) => "v7r",
            (version, _) => version.unwrap_or(&"v8a"),
        }
    }
}
