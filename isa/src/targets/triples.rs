//! What llvm-mc makes of a triple: a target, a default CPU, a mode and a byte order.
//!
//! `cargo xtask conformance encoding-triples` compares each row with it.

mod arm;

use crate::byte_order::ByteOrder;
use crate::error::{Error, ErrorKind, excerpt};
use crate::model::{Isa, Processor};

/// A triple such as `thumbv7em-none-eabi`, or only its first part.
pub(crate) struct Triple {
    /// It is in lower case.
    text: String,
    architecture: &'static Architecture,
}

/// The CPU and the changes to its features that a triple and a user's own choices come to.
pub(crate) struct Setting {
    pub(crate) cpu: String,
    pub(crate) features: String,
}

struct Architecture {
    /// The first parts that mean it, with blanks between.
    names: &'static str,
    /// The name of the `Target` record.
    target: &'static str,
    /// The default CPU, and after a blank any changes that only it takes.
    cpu: &'static str,
    /// These are made whatever the CPU.
    features: &'static str,
}

const fn row(
    names: &'static str,
    target: &'static str,
    cpu: &'static str,
    features: &'static str,
) -> Architecture {
    Architecture { names, target, cpu, features }
}

const LITTLE: &str = "+little-endian";
const BIG_BPF: &str = "bpfeb bpf_be";

/// The versions that may follow `arm` and `thumb` come from the records. Those here are hints.
const ARM: Architecture = row(
    "arm armeb thumb thumbeb xscale xscaleeb armv6 armv7 armv7a armv8a thumbv6m thumbv7 thumbv7em",
    "ARM",
    "generic",
    "",
);

const ARCHITECTURES: &[Architecture] = &[
    row("aarch64 arm64 aarch64_be aarch64_32 arm64_32 arm64ec", "AArch64", "generic", ""),
    row("arm64e", "AArch64", "apple-a12", ""),
    row("amdgcn", "AMDGPU", "gfx600", ""),
    row("arc", "ARC", "generic", ""),
    ARM,
    row("avr", "AVR", "avr1 -lpm", ""),
    row("bpf bpfel bpf_le", "BPF", "generic", ""),
    row(BIG_BPF, "BPF", "generic", ""),
    row("csky", "CSKY", "generic", ""),
    row("dxil", "DirectX", "generic", ""),
    row("hexagon", "Hexagon", "hexagonv60", ""),
    row("lanai", "Lanai", "generic", ""),
    row("loongarch32", "LoongArch", "generic-la32", ""),
    row("loongarch64", "LoongArch", "generic-la64", ""),
    row("m68k", "M68k", "generic", ""),
    row("mips mipseb mipsallegrex", "Mips", "mips32", ""),
    row("mipsel mipsallegrexel", "Mips", "mips32", LITTLE),
    row("mipsr6 mipsisa32r6", "Mips", "mips32r6", ""),
    row("mipsr6el mipsisa32r6el", "Mips", "mips32r6", LITTLE),
    row("mips64 mips64eb mipsn32", "Mips", "mips64", ""),
    row("mips64el mipsn32el", "Mips", "mips64", LITTLE),
    row("mips64r6 mipsisa64r6 mipsn32r6", "Mips", "mips64r6", ""),
    row("mips64r6el mipsisa64r6el mipsn32r6el", "Mips", "mips64r6", LITTLE),
    row("msp430", "MSP430", "generic", ""),
    row("nvptx nvptx64", "NVPTX", "", ""),
    row("powerpc ppc ppc32 powerpcspe powerpc64 ppc64 ppu", "PPC", "generic", ""),
    row("powerpcle ppcle ppc32le powerpc64le ppc64le", "PPC", "generic", LITTLE),
    row("r600", "R600", "", ""),
    row("riscv32", "RISCV", "generic-rv32", ""),
    row("riscv64", "RISCV", "generic-rv64", ""),
    row("sparc", "Sparc", "v8", ""),
    row("sparcel", "Sparc", "v8", LITTLE),
    row("sparcv9 sparc64", "Sparc", "v9", ""),
    row("spirv spirv32 spirv64", "SPIRV", "", ""),
    row("s390x systemz", "SystemZ", "generic", ""),
    row("ve", "VE", "generic", ""),
    row("wasm32 wasm64", "WebAssembly", "generic", ""),
    row("i386 i486 i586 i686 i786 i886 i986", "X86", "generic", "+32bit-mode"),
    row("x86_64 amd64 x86_64h", "X86", "generic", "+64bit-mode"),
    row("xcore", "XCore", "generic", ""),
    row("xtensa", "Xtensa", "generic", ""),
];

/// On these the CPU and the triple must agree on the width of the registers.
const TARGETS_WITH_WIDTHS: [&str; 2] = ["LoongArch", "RISCV"];
const APPLE_SYSTEMS: [&str; 8] =
    ["darwin", "macos", "ios", "tvos", "watchos", "xros", "driverkit", "macho"];

impl Triple {
    pub(crate) fn parse(text: &str) -> Result<Triple, Error> {
        let text = text.trim().to_ascii_lowercase();
        let first = first_part(&text);
        let listed = ARCHITECTURES.iter().find(|it| it.names.split(' ').any(|name| name == first));
        let Some(architecture) = listed.or_else(|| arm::Name::parse(first).map(|_| &ARM)) else {
            return Err(unknown(first));
        };
        Ok(Triple { text, architecture })
    }

    /// The name of its `Target` record.
    pub(crate) fn target(&self) -> &'static str {
        self.architecture.target
    }

    /// The user's own CPU replaces the triple's, and their features come after the triple's.
    pub(crate) fn setting(&self, isa: &Isa, cpu: &str, features: &str) -> Result<Setting, Error> {
        let (name, target) = (self.name(), self.target());
        if isa.name() != target {
            let detail = format!("the triple `{name}` is for {target}, not for {}", isa.name());
            return Err(Error::new(ErrorKind::Malformed, detail));
        }
        let own_cpu = self.architecture.cpu;
        let (own_cpu, its_changes) = own_cpu.split_once(' ').unwrap_or((own_cpu, ""));
        let is_generic = cpu.eq_ignore_ascii_case("generic");
        let takes_own_cpu =
            cpu.is_empty() || is_generic && matches!(target, "LoongArch" | "Mips" | "RISCV");

        let mut changes = self.changes(isa, cpu.is_empty() || is_generic);
        if takes_own_cpu {
            changes.push(its_changes.to_owned());
        }
        if target == "AArch64" && cpu.is_empty() && features.is_empty() {
            changes.push("+v8a".to_owned());
        }
        // An older tree lacks some features, as its llvm-mc does.
        changes.retain(|change| change.get(1..).is_some_and(|name| isa.feature(name).is_some()));
        changes.extend(Some(features.to_owned()).filter(|it| !it.is_empty()));

        let cpu = if takes_own_cpu { isa.cpu(own_cpu).map_or("", |it| &it.name) } else { cpu };
        let setting = Setting { cpu: cpu.to_owned(), features: changes.join(",") };
        self.check(isa, &isa.processor(&setting.cpu, &setting.features)?)?;
        Ok(setting)
    }

    /// Says where the answers are not what the triple leads one to expect.
    pub(crate) fn caveat(&self, isa: &Isa) -> Option<String> {
        match self.target() {
            "AArch64" if self.mentions(&APPLE_SYSTEMS) => Some(
                "Neon is written as Arm does (`add v0.4s, v1.4s, v2.4s`), not as Apple does \
                 (`add.4s v0, v1, v2`)"
                    .to_owned(),
            ),
            "ARM" => arm::Name::parse(self.name())?.caveat(isa),
            _ => None,
        }
    }

    fn name(&self) -> &str {
        first_part(&self.text)
    }

    /// The later parts may come in any order, and may end in a version.
    fn mentions(&self, starts: &[&str]) -> bool {
        self.text.split('-').skip(1).any(|part| starts.iter().any(|it| part.starts_with(it)))
    }

    fn changes(&self, isa: &Isa, is_generic_cpu: bool) -> Vec<String> {
        let own = self.architecture.features;
        let changes = match self.target() {
            "ARM" => {
                let name = arm::Name::parse(self.name());
                let mut changes = name.map_or(Vec::new(), |it| it.changes(isa, is_generic_cpu));
                let is_windows = self.mentions(&["windows", "win32", "mingw", "cygwin"]);
                changes.extend(is_windows.then(|| "+noarm".to_owned()));
                changes.extend(self.mentions(&["nacl"]).then(|| "+nacl-trap".to_owned()));
                return changes;
            }
            "PPC" if self.mentions(&["aix"]) => vec![own, "+aix"],
            "X86" if own == "+32bit-mode" && self.mentions(&["code16"]) => vec!["+16bit-mode"],
            _ => vec![own],
        };
        changes.into_iter().map(str::to_owned).collect()
    }

    fn check(&self, isa: &Isa, processor: &Processor) -> Result<(), Error> {
        let (name, target) = (self.name(), self.target());
        let is_wide = isa.feature("64bit").is_some_and(|it| processor.features.contains(it));
        if TARGETS_WITH_WIDTHS.contains(&target) && is_wide != name.ends_with("64") {
            let chosen = format!("{} {}", processor.cpu, excerpt(&processor.changes));
            let bits = if is_wide { 64 } else { 32 };
            let detail = format!("`{}` has {bits} bits, unlike the triple `{name}`", chosen.trim());
            return Err(Error::new(ErrorKind::Malformed, detail));
        }
        let wants_big = self.architecture.names == BIG_BPF
            || target == "ARM" && arm::Name::parse(name).is_some_and(|it| it.is_big_endian);
        let order = isa.byte_order_with(&processor.features);
        if wants_big && matches!(order, ByteOrder::Little | ByteOrder::LittleUnits(_)) {
            let detail = format!(
                "the triple `{name}` is big-endian, and tdgrok has only little-endian instructions \
                 for this tree's {target}"
            );
            return Err(Error::new(ErrorKind::Refused, detail));
        }
        Ok(())
    }
}

fn first_part(triple: &str) -> &str {
    triple.split('-').next().unwrap_or_default()
}

fn unknown(first: &str) -> Error {
    let detail = format!("no triple starts with `{}`", excerpt(first));
    // People try the name of a target, and `x86-64`, whose first part is one.
    let of_target = ARCHITECTURES.iter().filter(|it| it.target.eq_ignore_ascii_case(first));
    let nearest: Vec<&str> = of_target.filter_map(|it| it.names.split(' ').next()).collect();
    if nearest.is_empty() {
        return Error::unknown(
            detail,
            first,
            ARCHITECTURES.iter().flat_map(|it| it.names.split(' ')),
        );
    }
    let error = Error::new(ErrorKind::Unknown, format!("{detail}; try {}", nearest.join(", ")));
    Error { nearest: nearest.into_iter().map(str::to_owned).collect(), ..error }
}
