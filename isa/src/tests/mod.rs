//! The codec and the manual, on the demo, on small targets of our own and on LLVM's.
//!
//! The expected bytes of RISC-V and AMDGPU are llvm-mc's. `cargo xtask conformance` compares with
//! it in bulk.

mod aarch64;
mod amdgpu;
mod amdgpu_cases;
mod arm;
mod fixtures;
mod generic;
mod llvm;
mod manual;
mod model;
mod properties;
mod riscv;
mod sources;
mod targets;
mod x86;
mod x86_cases;

use std::sync::Arc;

use crate::{Codec, Error, Explained, Isa};

/// `setting` is a CPU, and after a blank any features.
fn codec(isa: &Arc<Isa>, setting: &str) -> Codec {
    let (cpu, features) = setting.split_once(' ').unwrap_or((setting, ""));
    Codec::new(Arc::clone(isa), Some(cpu), features).unwrap()
}

impl Codec {
    /// `text` gives `bytes`, which give it back.
    #[track_caller]
    fn check(&self, text: &str, bytes: &str) {
        self.check_spelling(text, text, bytes);
    }

    /// `typed` gives `bytes`, which give `printed`, which gives them again.
    #[track_caller]
    fn check_spelling(&self, typed: &str, printed: &str, bytes: &str) {
        assert_eq!(self.encoded(typed), bytes, "{typed}");
        assert_eq!(self.decoded(bytes).text, printed);
        assert_eq!(self.encoded(printed), bytes, "{printed}");
        assert_eq!(self.encode(printed).instructions[0].text, printed);
    }

    #[track_caller]
    fn check_refused(&self, text: &str, cause: &str) -> Error {
        let error = self.encode(text).into_result().unwrap_err();
        assert!(error.detail.contains(cause), "{text}: {}", error.detail);
        error
    }

    /// The bytes of each instruction, with bars between.
    #[track_caller]
    fn encoded(&self, text: &str) -> String {
        let instructions = self.encode(text).into_result().unwrap().instructions;
        instructions.iter().map(|it| it.bytes.to_string()).collect::<Vec<_>>().join(" | ")
    }

    #[track_caller]
    fn decoded(&self, bytes: &str) -> Explained {
        let listing = self.decode(bytes);
        assert!(listing.failures.is_empty(), "{:?}", listing.failures);
        let [instruction] = <[_; 1]>::try_from(listing.instructions).unwrap();
        instruction
    }
}
