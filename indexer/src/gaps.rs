//! Stores a list of numbers as the gaps between them. Ids mostly rise by small steps, which take one
//! byte each and compress well. A field asks for it with `#[serde(with = "gaps")]`.

use serde::{Deserialize, Deserializer, Serializer};

pub(crate) fn serialize<S: Serializer>(numbers: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
    let mut last = 0;
    let gap =
        |&number: &u32| number.wrapping_sub(std::mem::replace(&mut last, number)).cast_signed();
    serializer.collect_seq(numbers.iter().map(gap))
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<u32>, D::Error> {
    let mut number = 0_u32;
    let next = |gap: i32| {
        number = number.wrapping_add_signed(gap);
        number
    };
    Ok(Vec::deserialize(deserializer)?.into_iter().map(next).collect())
}
