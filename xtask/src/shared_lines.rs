//! Instructions on which tdgrok and llvm-mc agree, for work that needs valid input.

use anyhow::{Result, ensure};

use crate::codec::{Codec, Encoding};
use crate::llvm_mc::LlvmMc;

/// Instructions in a random order, from `count` samples of each record. tdgrok and each of these
/// releases of llvm-mc encode the text to the bytes, and the first release decodes them to it.
pub(crate) fn of_every_record(
    codec: Codec,
    versions: &[u32],
    count: usize,
) -> Result<Vec<Encoding>> {
    let (samples, _): (Vec<_>, Vec<_>) = codec.samples(count, 1)?.into_iter().unzip();
    let mut shared = among(codec, versions, &samples)?;
    ensure!(!shared.is_empty(), "the tools agree on no instruction of {}", codec.machine);
    fastrand::Rng::with_seed(1).shuffle(&mut shared);
    Ok(shared)
}

/// The same for the given strings of bytes, in their order.
pub(crate) fn among(codec: Codec, versions: &[u32], all: &[String]) -> Result<Vec<Encoding>> {
    let oracle = |version| LlvmMc { version, machine: codec.machine };
    let decoded = oracle(versions[0]).disassemble(all)?.into_iter().zip(all);
    let mut shared: Vec<_> = decoded
        .filter_map(|(text, bytes)| Some(Encoding { text: text?, bytes: bytes.clone() }))
        .collect();
    let texts = |shared: &[Encoding]| Vec::from_iter(shared.iter().map(|it| it.text.clone()));
    for &version in versions {
        let mut answers = oracle(version).assemble(&texts(&shared))?.into_iter();
        shared.retain(|it| answers.next().flatten().is_some_and(|answer| answer.has_bytes_of(it)));
    }
    let mut replies = codec.encode(&texts(&shared))?.into_iter();
    shared.retain(|it| {
        replies
            .next()
            .is_some_and(|reply| reply.encoding().is_some_and(|ours| ours.has_bytes_of(it)))
    });
    Ok(shared)
}
