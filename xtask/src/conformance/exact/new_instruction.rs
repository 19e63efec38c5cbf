//! An instruction that is added to a copy of a target's records encodes with no Rust changed.

use std::fs;

use anyhow::{Result, ensure};

use super::targets::Target;
use crate::codec::{Codec, Encoding};
use crate::folders;
use crate::machines::Machine;
use crate::project::IndexInput;

pub(super) fn check(target: &Target) -> Result<()> {
    let (llvm, copy) = (folders::llvm_tree(19)?.join("llvm"), tempfile::tempdir()?);
    for entry in fs::read_dir(llvm.join("lib/Target").join(target.name))? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "td") {
            fs::copy(entry.path(), copy.path().join(entry.file_name()))?;
        }
    }
    let root = copy.path().join(format!("{}.td", target.name));
    fs::write(&root, fs::read_to_string(&root)? + target.added_records)?;
    let input = IndexInput::tree(copy.path().into()).including(llvm.join("include"));
    let data = &input.named("changed").index()?;

    for &(triple, text, bytes) in target.added_instructions {
        let codec = Codec { data, machine: Machine::new(target.name, triple, "", "") };
        let expected = Encoding { text: text.to_owned(), bytes: bytes.to_owned() };
        for reply in
            [codec.encode(&[text.into()])?, codec.decode(&[bytes.into()])?].iter().flatten()
        {
            ensure!(reply.encoding() == Some(&expected), "the added {expected} is {reply}");
        }
        println!("The added {expected} encodes and decodes on {triple}");
    }
    Ok(())
}
