//! A compressed part of a stored value, which is unpacked only if it is needed.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone)]
pub(crate) struct Packed(Vec<u8>);

impl Packed {
    pub(crate) fn new(bytes: &[u8]) -> Packed {
        Packed(zstd::bulk::compress(bytes, 1).expect("the buffer is as large as zstd's bound"))
    }

    pub(crate) fn unpack(&self) -> Vec<u8> {
        zstd::decode_all(&self.0[..]).expect("a checksum vouched for it")
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Packed(bytes.to_vec()))
    }
}
