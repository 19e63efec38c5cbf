//! The code of an ELF object, program, library or archive, as `llvm-objdump -d` lists it.

mod contents;
mod lister;
mod text;

use std::ops::ControlFlow;

use object::read::archive::ArchiveFile;
use object::{FileKind, elf};

use self::contents::Member;
use self::lister::Replies;
use self::text::Text;
use crate::codec::Codec;
use crate::error::{Error, ErrorKind, excerpt};
use crate::model::Isa;
use crate::reply::Listing;
use crate::selection::Selection;
use crate::targets::headers::Header;

/// An ELF file, or an archive of ELF files for one machine.
pub struct ObjectFile<'a> {
    members: Vec<Member<'a>>,
    header: Header,
    triple: String,
}

impl<'a> ObjectFile<'a> {
    /// Whether a file that starts with these bytes is worth reading. It takes eight of them.
    pub fn check_start(start: &[u8]) -> Result<(), Error> {
        match start {
            _ if start.starts_with(&elf::ELFMAG) || start.starts_with(b"!<arch>\n") => Ok(()),
            b"__CLANG_" => Err(malformed(
                "it is a bundle; `clang-offload-bundler --unbundle` takes its ELF files out",
            )),
            _ => Err(malformed("it is no ELF file, nor an archive of them")),
        }
    }

    pub fn parse(bytes: &'a [u8]) -> Result<ObjectFile<'a>, Error> {
        ObjectFile::check_start(&bytes[..bytes.len().min(8)])?;
        let mut members = Vec::new();
        if bytes.starts_with(&elf::ELFMAG) {
            members.push(Member::parse(String::new(), bytes)?);
        } else {
            for member in ArchiveFile::parse(bytes).map_err(damaged)?.members() {
                let member = member.map_err(damaged)?;
                let (name, bytes) =
                    (contents::printable(member.name()), member.data(bytes).map_err(damaged)?);
                let in_member = |error: Error| Error {
                    detail: format!("`{}`: {error}", excerpt(&name)),
                    ..error
                };
                if !matches!(FileKind::parse(bytes), Ok(FileKind::Elf32 | FileKind::Elf64)) {
                    return Err(in_member(malformed("it is no ELF file")));
                }
                members.push(Member::parse(name.clone(), bytes).map_err(in_member)?);
            }
        }
        let header =
            members.first().ok_or_else(|| malformed("the archive is empty"))?.header.clone();
        if let Some(other) = members.iter().find(|it| it.header.machine != header.machine) {
            return Err(malformed(format!(
                "`{}` is for another machine than the first file",
                excerpt(&other.name)
            )));
        }
        let triple = header.triple().ok_or_else(|| {
            Error::new(
                ErrorKind::Refused,
                format!("no target of LLVM's is known for its machine, number {}", header.machine),
            )
        })?;
        Ok(ObjectFile { members, header, triple })
    }

    /// The triple that its header comes to.
    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// The machine that the file names, but for what `chosen` says otherwise.
    pub fn selection(&self, isa: &Isa, chosen: &Selection) -> Selection {
        let or_own =
            |given: &str, own: String| if given.is_empty() { own } else { given.to_owned() };
        let mut features = self.header.features(isa);
        features.extend(Some(chosen.features.clone()).filter(|it| !it.is_empty()));
        let (triple, cpu) = (
            or_own(&chosen.triple, self.triple.clone()),
            or_own(&chosen.cpu, self.header.cpu(isa)),
        );
        Selection::new(&triple, &cpu, &features.join(","), &chosen.syntax)
    }

    /// Gives `write` the text of all its code, or of one symbol's, a piece at a time until it breaks.
    pub fn write_text(
        &self,
        codec: &Codec,
        symbol: Option<&str>,
        write: impl FnMut(&str) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut text = Text::new(codec, write);
        lister::list(self.with_symbol(symbol)?, codec, symbol, &mut text)?;
        text.finish();
        Ok(())
    }

    /// Works like [`ObjectFile::write_text`], with a listing for each run of instructions.
    pub fn explain(
        &self,
        codec: &Codec,
        symbol: Option<&str>,
        each: impl FnMut(Listing) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut replies = Replies::new(each);
        lister::list(self.with_symbol(symbol)?, codec, symbol, &mut replies)?;
        replies.finish();
        Ok(())
    }

    /// The members, unless they have no code or lack the symbol.
    fn with_symbol(&self, symbol: Option<&str>) -> Result<&[Member<'a>], Error> {
        let sections = || self.members.iter().flat_map(|it| &it.sections).filter(|it| it.is_code);
        let names = || sections().flat_map(|it| &it.symbols).map(|it| &*it.name);
        match symbol {
            _ if sections().all(|it| it.bytes.is_empty()) => {
                Err(Error::new(ErrorKind::Refused, "it has no section of code"))
            }
            Some(name) if !names().any(|it| it == name) => Err(Error::unknown(
                format!("its code has no symbol `{}`", excerpt(name)),
                name,
                names(),
            )),
            _ => Ok(&self.members),
        }
    }
}

fn malformed(detail: impl Into<String>) -> Error {
    Error::new(ErrorKind::Malformed, detail)
}

fn damaged(cause: object::Error) -> Error {
    malformed(format!("it is damaged: {cause}"))
}
