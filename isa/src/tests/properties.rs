//! Whatever the input, the answer is whole and nothing panics.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::codec;
use super::fixtures::{SMALL_AMDGPU, SMALL_RISCV, WREN};
use crate::{Bytes, Codec, Fidelity, Isa, Row};

#[rustfmt::skip]
const SPLINTERS: [&str; 36] = [
    "", " ", ",", "(", ")", "[", "]", "{", "-", "|", "<", ">", ":", "::", ";", "#", ".", "\"", "/*",
    "é", "\n", "0x", "1e", "255", "1/0", "99999999999999999999", "-9223372036854775808", " <f>",
    "%hi(", "v0.t", "a0", "no", "v[255:256]", "neg(", "_e64", "~",
];

static CODECS: LazyLock<[Codec; 7]> = LazyLock::new(|| {
    [
        codec(&WREN, "wren3"),
        codec(&SMALL_RISCV, "generic-rv32 +c"),
        codec(&SMALL_RISCV, "generic-rv64 +c,+zba"),
        codec(&SMALL_AMDGPU, "tahiti"),
        codec(&SMALL_AMDGPU, "gfx942"),
        codec(&SMALL_AMDGPU, "gfx1030"),
        codec(&SMALL_AMDGPU, "gfx1100"),
    ]
});

/// Decodes a sample of each of the first `limit` records with noise after it, and then encodes
/// damaged copies of its text.
pub(super) fn check_samples(codec: &Codec, seed: u64, limit: usize) {
    let mut random = fastrand::Rng::with_seed(seed);
    let samples: Vec<_> = codec.samples(1, seed).take(limit).collect();
    assert!(!samples.is_empty());
    for (_, bytes) in samples {
        let noise: Vec<_> = std::iter::repeat_with(|| random.u8(..)).take(8).collect();
        check_bytes_are_accounted_for(codec, &[&bytes.0[..], &noise].concat());
        for instruction in codec.decode(&bytes.to_string()).instructions {
            check_mutated_text(codec, &instruction.text, &mut random);
        }
    }
}

/// Takes every encodable record from random fields to bytes, and back to itself or to another
/// record whose fixed bits match. Gives the number of records, and what went wrong.
pub(super) fn round_trips(isa: &Arc<Isa>) -> (usize, Vec<String>) {
    round_trips_by_step(isa, 1)
}

/// The same for only the first record of each `step`.
pub(super) fn round_trips_by_step(isa: &Arc<Isa>, step: usize) -> (usize, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut codecs = BTreeMap::new();
    let (mut count, mut faults) = (0, Vec::new());
    for instruction in isa.instructions().step_by(step) {
        let (Some(encoding), name) = (instruction.encoding(), instruction.name()) else { continue };
        // The opcode of a record for `.insn` is a field, so random bits are no instruction.
        if instruction.mnemonic().starts_with('.') {
            continue;
        }
        // No CPU can have a record whose predicates contradict each other.
        let Some(processor) = instruction.processor() else { continue };
        let codec = codecs.entry((processor.cpu, processor.changes)).or_insert_with_key(
            |(cpu, changes)| Codec::new(Arc::clone(isa), Some(cpu), changes).unwrap(),
        );
        // In Thumb, a VFP record has no field for its condition.
        let blank = codec.encode_fields(name, &BTreeMap::new()).unwrap().instructions.remove(0);
        let fields: BTreeMap<_, _> = (encoding.fields().iter())
            .filter(|field| blank.fields.contains_key(&field.name))
            .map(|field| (field.name.clone(), (random.u64(..) & field.stored_bits()).into()))
            .collect();
        let there = codec.encode_fields(name, &fields).unwrap().instructions.remove(0);
        let same_fields = there.fields.iter().map(|(name, &value)| (name.clone(), value.into()));
        assert_eq!(same_fields.collect::<BTreeMap<_, i128>>(), fields, "{name}");

        count += 1;
        let listing = codec.decode(&there.bytes.to_string());
        match listing.instructions.first().filter(|back| back.offset == 0) {
            Some(back) if back.record == name && back.fields != there.fields => {
                faults.push(format!("{name}: {:?} came back as {:?}", there.fields, back.fields));
            }
            Some(back) => assert!(there.bytes.0.starts_with(&back.bytes.0), "{name}"),
            None => faults.push(format!("{name}: {}", listing.failures[0].error)),
        }
    }
    (count, faults)
}

/// Every byte is in one row, and every bit of an instruction is in one segment with its value.
fn check_bytes_are_accounted_for(codec: &Codec, bytes: &[u8]) {
    let mut rows = Vec::new();
    for row in codec.decode(&Bytes(bytes.to_vec()).to_string()).rows() {
        let instruction = match row {
            Row::Failure(failure) => {
                rows.push(failure.input.clone());
                continue;
            }
            Row::Instruction(instruction) => instruction,
        };
        let mut rebuilt = vec![0; instruction.bytes.0.len()];
        let mut end = rebuilt.len() as u32 * 8;
        for segment in &instruction.layout {
            assert_eq!(segment.high + 1, end, "{}", instruction.record);
            end = segment.low;
            for bit in segment.low..=segment.high {
                let value = (segment.value.unwrap() >> (bit - segment.low) & 1) as u8;
                rebuilt[usize::from(instruction.byte_positions[bit as usize / 8])] |=
                    value << (bit % 8);
            }
        }
        assert_eq!(end, 0);
        rows.push(Bytes(rebuilt).to_string());
    }
    assert_eq!(rows.join(" "), Bytes(bytes.to_vec()).to_string());
}

/// Splices junk into valid text. What still encodes must decode, and print as text that
/// encodes the same.
fn check_mutated_text(codec: &Codec, text: &str, random: &mut fastrand::Rng) {
    let mut pieces: Vec<_> = text.split_inclusive(|_| true).collect();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=pieces.len());
        let end = pieces.len().min(start + random.usize(..4));
        pieces.splice(start..end, [SPLINTERS[random.usize(..SPLINTERS.len())]]);
    }
    let mutated = pieces.concat();
    codec.decode(&mutated);
    // Bare fields give any bytes, also such as decode to text that an assembler refuses.
    let may_be_invalid = mutated.contains("=0x");
    for first in
        codec.encode(&mutated).instructions.iter().filter(|it| it.fidelity != Fidelity::Fields)
    {
        assert!(!codec.decode(&first.bytes.to_string()).instructions.is_empty(), "{mutated}");
        // llvm-mc prints a cascading hint so where its scope is too narrow, and cannot read it.
        // Its disassembler adds 4 to a Mips branch's number, and its assembler takes none away.
        let is_one_way = first.text.starts_with('b') && codec.cpu().starts_with("mips");
        if is_one_way || may_be_invalid || first.text.contains("TH_ATOMIC_0x") {
            continue;
        }
        let again = codec.encode(&first.text).into_result().unwrap();
        assert_eq!(again.instructions[0].text, first.text, "{mutated}");
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 64,
        ..Config::default()
    })]

    #[test]
    fn random_bytes_are_all_accounted_for(bytes in prop::collection::vec(any::<u8>(), 0..48)) {
        CODECS.iter().for_each(|codec| check_bytes_are_accounted_for(codec, &bytes));
    }

    #[test]
    fn mutated_text_is_refused_or_stable(seed: u64) {
        CODECS.iter().for_each(|codec| check_samples(codec, seed, usize::MAX));
    }
}
