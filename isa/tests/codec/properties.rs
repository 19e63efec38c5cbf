//! Whatever the input, the answer is whole and nothing panics.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tdgrok_isa::{Bytes, Codec, Fidelity, Row};

use crate::{SMALL_RISCV, WREN, codec};

#[rustfmt::skip]
const SPLINTERS: [&str; 24] = [
    "", " ", ",", "(", ")", "[", "{", "-", "<", ">", ":", ";", "#", "/*", "%hi(", "é",
    "\n", "0x", "1/0", "v0.t", "a0", "99999999999999999999", "-9223372036854775808", " <f>",
];

fn codecs() -> [Codec; 3] {
    [
        codec(&WREN, "wren3", ""),
        codec(&SMALL_RISCV, "generic-rv32", "+c"),
        codec(&SMALL_RISCV, "generic-rv64", "+c,+zba"),
    ]
}

/// Every byte is in one row, and every bit of an instruction is in one segment with its value.
pub(crate) fn check_bytes_are_accounted_for(codec: &Codec, bytes: &[u8]) {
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

/// Splices junk into valid text. What still encodes must print as text that encodes the same.
pub(crate) fn check_mutated_text(codec: &Codec, text: &str, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pieces: Vec<_> = text.split_inclusive(|_| true).collect();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=pieces.len());
        let end = pieces.len().min(start + random.usize(..4));
        pieces.splice(start..end, [SPLINTERS[random.usize(..SPLINTERS.len())]]);
    }
    let mutated = pieces.concat();
    codec.decode(&mutated);
    for first in
        codec.encode(&mutated).instructions.iter().filter(|it| it.fidelity != Fidelity::Fields)
    {
        let again = codec.encode(&first.text).into_result().unwrap();
        assert_eq!(again.instructions[0].text, first.text, "{mutated}");
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn random_bytes_are_all_accounted_for(bytes in prop::collection::vec(any::<u8>(), 0..48)) {
        codecs().iter().for_each(|codec| check_bytes_are_accounted_for(codec, &bytes));
    }

    #[test]
    fn mutated_text_is_refused_or_stable(seed: u64) {
        for codec in codecs() {
            for (index, (_, bytes)) in codec.samples(1, seed).enumerate() {
                let text = &codec.decode(&bytes.to_string()).instructions[0].text;
                check_mutated_text(&codec, text, seed.wrapping_add(index as u64));
            }
        }
    }
}
