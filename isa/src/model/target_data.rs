//! What one target's code read from the records, stored with a model that does not know its type.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::stored::{self, Shared};
use crate::error::{Error, ErrorKind};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct TargetData {
    bytes: Shared,
    /// Every codec of the instruction set shares this. It is unwind safe because it never changes.
    #[serde(skip)]
    decoded: AssertUnwindSafe<OnceLock<Option<Arc<dyn Any + Send + Sync>>>>,
}

impl TargetData {
    pub(crate) fn new(value: &impl Serialize) -> TargetData {
        TargetData { bytes: Shared::new(stored::write_compressed(value)), ..TargetData::default() }
    }

    /// `T` must be the type that was given to [`TargetData::new`].
    pub(crate) fn get<T: DeserializeOwned + Send + Sync + 'static>(&self) -> Result<Arc<T>, Error> {
        let decode = || stored::read_compressed::<T>(&self.bytes).map(|it| Arc::new(it) as _);
        let value = self.decoded.get_or_init(decode).clone().and_then(|it| it.downcast().ok());
        value.ok_or_else(|| Error::new(ErrorKind::Refused, "the stored instruction set is damaged"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_decoded_once_and_refused_if_damaged() {
        let data = TargetData::new(&vec![1u32, 300]);
        let first = data.get::<Vec<u32>>().unwrap();
        assert_eq!(*first, [1, 300]);
        assert!(Arc::ptr_eq(&first, &data.get().unwrap()));

        let cut_short =
            TargetData { bytes: Shared::new(data.bytes[..2].to_vec()), ..TargetData::default() };
        assert!(cut_short.get::<Vec<u32>>().unwrap_err().detail.contains("damaged"));
    }
}
