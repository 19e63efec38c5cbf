//! `encode --file` and `decode --object`.

use object::write::{Object, StandardSection, Symbol, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, SymbolFlags, SymbolKind, SymbolScope};
use serde_json::Value;

use crate::support::Workspace;

/// An object with ARM code, a word of data and Thumb code.
fn arm_object() -> Vec<u8> {
    let mut object = Object::new(BinaryFormat::Elf, Architecture::Arm, Endianness::Little);
    let text = object.section_id(StandardSection::Text);
    object.append_section_data(text, &[0xc8, 0x10, 0x91, 0xe2, 1, 2, 3, 4, 0xc8, 0x31], 4);
    for (name, value) in [("$a", 0), ("first", 0), ("$d", 4), ("$t.1", 8), ("second", 8)] {
        object.add_symbol(Symbol {
            name: name.into(),
            value,
            size: 0,
            kind: SymbolKind::Label,
            scope: SymbolScope::Compilation,
            weak: false,
            section: SymbolSection::Section(text),
            flags: SymbolFlags::None,
        });
    }
    object.write().unwrap()
}

fn with_object(bytes: &[u8]) -> Workspace {
    let workspace = Workspace::with_small_targets();
    std::fs::write(workspace.path("code.o"), bytes).unwrap();
    workspace
}

#[test]
fn a_source_is_one_block_however_it_was_saved() {
    let workspace = Workspace::with_small_targets();
    let source = b"\xef\xbb\xbf\t.option rvc\r\nf: # caf\xe9\r\n\tli a0, 1\r\n\tlui a1, %hi(x)";
    let run = workspace.piped("encode --triple riscv64 --file -", source);
    assert_eq!((run.status, &*run.stdout), (Some(0), "05 45\nb7 05 00 00\n"));
    assert_eq!(run.stderr, "note: line 4: the bits that wait for `%hi(x)` are 0\n");

    let reply = workspace.piped("encode --triple riscv64 --json --file -", source).stdout;
    let last = &serde_json::from_str::<Value>(&reply).unwrap()["instructions"][1];
    assert_eq!((&last["line"], &last["address"]), (&4.into(), &2.into()));
    assert_eq!(last["fixups"][0]["symbol"], "x");
}

#[test]
fn a_bad_line_of_a_source_is_named_and_the_others_are_encoded() {
    let run = Workspace::with_small_targets()
        .piped("encode --triple riscv64 --file -", b"frob\nli a0, 1\n");
    assert_eq!((run.status, &*run.stdout), (Some(1), "13 05 10 00\n"));
    assert!(run.stderr.starts_with("error: line 1: cannot encode `frob`"), "{}", run.stderr);
}

#[test]
fn an_object_is_listed_in_the_modes_of_its_mapping_symbols() {
    let workspace = with_object(&arm_object());
    let listing = workspace.stdout("decode --object code.o --cpu cortex-a15");
    let lines = listing.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    assert_eq!(
        Vec::from_iter(lines.filter(|it| !it.is_empty())),
        [
            "Disassembly of section .text:",
            "00000000 <first>:",
            "0: c8 10 91 e2 adds r1, r1, #200",
            "4: 01 02 03 04 .byte 0x01, 0x02, 0x03, 0x04",
            "00000008 <second>:",
            "8: c8 31 adds r1, #200",
        ]
    );
    let reply = workspace.json("decode --object code.o --symbol second --json");
    assert_eq!(
        (&reply["symbol"], &reply["instructions"][0]["address"]),
        (&"second".into(), &8.into())
    );
    assert!(workspace.failure("decode --object code.o --symbol secnd").contains("try second"));
}

#[test]
fn a_file_that_is_no_sound_object_is_refused() {
    let whole = arm_object();
    let workspace = with_object(&whole[..whole.len() - 30]);
    assert!(workspace.failure("decode --object code.o").contains("it is damaged"));
    assert!(workspace.failure("decode --object tree/arm.td").contains("it is no ELF file"));
    assert!(workspace.failure("encode --triple arm --file code.o").contains("is not text"));
    std::fs::File::create(workspace.path("huge")).unwrap().set_len(2 << 30).unwrap();
    assert!(workspace.failure("decode --object huge").contains("the limit of 1024 MiB"));
}
