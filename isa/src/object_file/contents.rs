//! The sections, symbols and relocations of one ELF file.

use object::read::elf::{ElfFile, FileHeader, SectionHeader, Sym};
use object::{
    Endianness, FileKind, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable,
    RelocationTarget, elf,
};
use rustc_hash::FxHashMap;

use crate::error::{Error, ErrorKind};
use crate::targets::headers::Header;

/// No name is printed at more length than this, so that a line's cost has a bound.
const NAME_LIMIT: usize = 4096;

pub(super) struct Member<'a> {
    /// It is empty unless the file is in an archive.
    pub(super) name: String,
    pub(super) header: Header,
    /// Whether each section's addresses start at 0, as they do before linking.
    pub(super) is_relocatable: bool,
    pub(super) sections: Vec<Section<'a>>,
}

/// All its lists are in the order of their addresses.
#[derive(Default)]
pub(super) struct Section<'a> {
    pub(super) name: String,
    pub(super) address: u64,
    pub(super) size: u64,
    pub(super) is_code: bool,
    pub(super) bytes: &'a [u8],
    /// Of several at one address, the best name comes last.
    pub(super) symbols: Vec<Symbol>,
    /// Each mapping symbol's address, and its name after the `$`.
    pub(super) mappings: Vec<(u64, String)>,
    /// Where each applies, and its symbol.
    pub(super) relocations: Vec<(u64, String)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Symbol {
    pub(super) address: u64,
    pub(super) is_function: bool,
    is_global: bool,
    pub(super) name: String,
    pub(super) is_data: bool,
}

impl<'a> Member<'a> {
    pub(super) fn parse(name: String, bytes: &'a [u8]) -> Result<Member<'a>, Error> {
        let member = match FileKind::parse(bytes) {
            Ok(FileKind::Elf32) => read::<elf::FileHeader32<Endianness>>(name, bytes),
            _ => read::<elf::FileHeader64<Endianness>>(name, bytes),
        };
        member.map_err(|cause| Error::new(ErrorKind::Malformed, format!("it is damaged: {cause}")))
    }

    /// The symbol or section that an address is in, as in `main+0x10`.
    pub(super) fn describe(&self, address: u64, own: &Section) -> Option<String> {
        let holds = |it: &&Section| it.size > 0 && address.wrapping_sub(it.address) < it.size;
        // A pointer to the end of a table is just past its section.
        let reaches = |it: &&Section| address - it.address <= it.size;
        let is_own = self.is_relocatable || holds(&own);
        let later = || self.sections.partition_point(|it| it.address <= address);
        let section = if is_own { own } else { self.sections[..later()].last().filter(reaches)? };
        let before =
            &section.symbols[..section.symbols.partition_point(|it| it.address <= address)];
        let (name, start) =
            before.last().map_or((&section.name, section.address), |it| (&it.name, it.address));
        Some(if address == start {
            name.clone()
        } else {
            format!("{name}+{:#x}", address.wrapping_sub(start))
        })
    }
}

/// A name from the file, without the control characters that a terminal would act on.
pub(super) fn printable(name: &[u8]) -> String {
    String::from_utf8_lossy(&name[..name.len().min(NAME_LIMIT)])
        .replace(char::is_control, "\u{fffd}")
}

fn read<'a, Elf: FileHeader<Endian = Endianness>>(
    name: String,
    bytes: &'a [u8],
) -> Result<Member<'a>, Box<dyn std::error::Error>> {
    let file = ElfFile::<Elf>::parse(bytes)?;
    let (endian, is_relocatable) = (file.endian(), file.kind() == ObjectKind::Relocatable);
    let mut header = Header {
        machine: file.elf_header().e_machine(endian),
        flags: file.elf_header().e_flags(endian),
        is_64: file.is_64(),
        is_little_endian: file.is_little_endian(),
        attributes: Vec::new(),
    };
    // Sections and names can share their bytes, so that a small file could hold endless work.
    let mut room = 16 * bytes.len() + (1 << 20);
    let mut spend = |size: usize| {
        room.checked_sub(size).map(|left| room = left).ok_or("its parts overlap too much")
    };
    let mut sections: Vec<Section> =
        file.elf_section_table().iter().map(|_| Section::default()).collect();
    for section in file.sections() {
        let flags: u64 = section.elf_section_header().sh_flags(endian).into();
        let name = printable(section.name_bytes()?);
        if header.attributes.is_empty() && matches!(&*name, ".ARM.attributes" | ".riscv.attributes")
        {
            header.attributes = attributes::<Elf>(&header, endian, section.data()?)?;
        }
        if flags & u64::from(elf::SHF_ALLOC | elf::SHF_EXECINSTR) == 0 {
            continue;
        }
        let is_code = flags & u64::from(elf::SHF_EXECINSTR) != 0;
        let (address, bytes) = (section.address(), if is_code { section.data()? } else { &[] });
        address.checked_add(section.size()).ok_or("a section goes past the end of memory")?;
        spend(8 * bytes.len() + name.len())?;
        let mut relocations = Vec::new();
        for (offset, relocation) in section.relocations().filter(|_| is_code && is_relocatable) {
            let RelocationTarget::Symbol(index) = relocation.target() else { continue };
            let symbol = file.symbol_by_index(index)?;
            let own = Some(symbol.name_bytes()?).filter(|it| !it.is_empty());
            let of_section =
                || file.section_by_index(symbol.section_index()?).ok()?.name_bytes().ok();
            let name = printable(own.or_else(of_section).unwrap_or_default());
            spend(name.len() / 8 + 1)?;
            relocations.push((address.wrapping_add(offset), name));
        }
        relocations.sort();
        sections[section.index().0] = Section {
            name,
            address,
            size: section.size(),
            is_code,
            bytes,
            relocations,
            ..Section::default()
        };
    }

    let mut modes = Vec::new();
    let is_stripped = file.symbols().next().is_none();
    for symbol in if is_stripped { file.dynamic_symbols() } else { file.symbols() } {
        let Some(index) = symbol.section_index().map(|it| it.0).filter(|&it| it < sections.len())
        else {
            continue;
        };
        let (name, kind, section) =
            (printable(symbol.name_bytes()?), symbol.elf_symbol().st_type(), &mut sections[index]);
        spend(name.len())?;
        let is_function = matches!(kind, elf::STT_FUNC | elf::STT_GNU_IFUNC);
        let is_moded = is_function && header.has_mode_in_addresses();
        let address = symbol.address() & !u64::from(is_moded);
        modes.extend(
            is_moded.then(|| (index, address, if symbol.address() & 1 == 1 { "t" } else { "a" })),
        );
        match name
            .strip_prefix('$')
            .filter(|it| header.has_mapping_symbols() && it.starts_with(['a', 'd', 't', 'x']))
        {
            Some(mapping) => section.mappings.push((address, mapping.to_owned())),
            None if name.is_empty() || name == ".L0 " || kind == elf::STT_SECTION => {}
            None => {
                let (is_global, is_data) = (symbol.is_global(), kind == elf::STT_OBJECT);
                section.symbols.push(Symbol { address, is_function, is_global, name, is_data });
            }
        }
    }
    // A stripped file has no mapping symbols, but each of its functions still tells its mode.
    if sections.iter().all(|it| it.mappings.is_empty()) {
        modes.into_iter().for_each(|(index, address, mode)| {
            sections[index].mappings.push((address, mode.to_owned()))
        });
    }
    name_stubs(&file, &header, &mut sections, &mut spend)?;
    sections.retain(|it| it.size > 0);
    for section in &mut sections {
        section.symbols.sort();
        section.mappings.sort_by_key(|it| it.0);
    }
    if !is_relocatable {
        sections.sort_by_key(|it| it.address);
    }
    Ok(Member { name, header, is_relocatable, sections })
}

/// Gives each stub of the PLT the name of the function that it leads to, as in `free@plt`.
fn name_stubs<Elf: FileHeader<Endian = Endianness>>(
    file: &ElfFile<Elf>,
    header: &Header,
    sections: &mut [Section],
    spend: &mut impl FnMut(usize) -> Result<(), &'static str>,
) -> Result<(), &'static str> {
    let Some(symbols) = file.dynamic_symbol_table() else { return Ok(()) };
    let mut slots = FxHashMap::default();
    for (slot, relocation) in file.dynamic_relocations().into_iter().flatten() {
        spend(1)?;
        if let RelocationTarget::Symbol(index) = relocation.target() {
            slots.insert(slot, index);
        }
    }
    let table = sections.iter().find(|it| it.name == ".got.plt").map_or(0, |it| it.address);
    for section in sections.iter_mut().filter(|it| it.name.starts_with(".plt")) {
        for offset in (0..section.bytes.len()).step_by(8) {
            let address = section.address + offset as u64;
            let slot = header.stub_slot(address, &section.bytes[offset..], table);
            let name = || symbols.symbol_by_index(*slots.get(&slot?)?).ok()?.name_bytes().ok();
            let Some(name) = name().map(|it| printable(it) + "@plt") else { continue };
            spend(name.len())?;
            let (is_function, is_global, is_data) = (true, false, false);
            section.symbols.push(Symbol { address, is_function, is_global, name, is_data });
        }
    }
    Ok(())
}

/// The attributes of the whole file that the machine's own maker has defined.
fn attributes<Elf: FileHeader<Endian = Endianness>>(
    header: &Header,
    endian: Endianness,
    bytes: &[u8],
) -> object::Result<Vec<(u64, String)>> {
    /// It has both a number and text. All that matters here comes before it.
    const COMPATIBILITY_TAG: u64 = 32;
    let mut subsections =
        object::read::elf::AttributesSection::<Elf>::new(endian, bytes)?.subsections()?;
    let mut found = Vec::new();
    while let Some(subsection) = subsections.next()? {
        let whole = subsection.subsubsections().next()?.filter(|it| it.tag() == elf::Tag_File);
        let Some(whole) = whole.filter(|_| matches!(subsection.vendor(), b"aeabi" | b"riscv"))
        else {
            continue;
        };
        let mut reader = whole.attributes();
        while let Some(tag) = reader.read_tag()?.filter(|&it| it != COMPATIBILITY_TAG) {
            let value = match header.is_text_attribute(tag) {
                true => printable(reader.read_string()?),
                false => reader.read_integer()?.to_string(),
            };
            found.push((tag, value));
        }
    }
    Ok(found)
}
