//! AMDGPU's text and bytes, on a miniature of the target and on LLVM's own records.

mod cases;
mod robustness;
mod syntax;
mod trees;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use tdgrok_isa::{Codec, Error, Explained, Isa, Listing};
use tdgrok_tablegen::{Dialect, Files, Options, SourceFile, evaluate};

const MINIATURE_SOURCE: &str = include_str!("Miniature.td");

static MINIATURE: LazyLock<Arc<Isa>> = LazyLock::new(|| build(MINIATURE_SOURCE, &[], 19));

/// A CPU of some instruction set.
struct Gpu(Codec);

struct IncludePath<'a>(&'a [&'a Path]);

impl Files for IncludePath<'_> {
    fn include(&self, name: &str, _from: &str) -> Result<SourceFile, String> {
        let text = self.0.iter().find_map(|folder| std::fs::read_to_string(folder.join(name)).ok());
        Ok(SourceFile { path: name.to_owned(), text: text.ok_or("not found")?.into() })
    }
}

/// Goes through the stored form, as every real use does.
fn build(source: &str, include_path: &[&Path], release: u32) -> Arc<Isa> {
    let root = SourceFile { path: "AMDGPU.td".to_owned(), text: source.into() };
    let options = Options { dialect: Dialect::new(release).unwrap(), defines: Vec::new() };
    let evaluation = evaluate(root, &IncludePath(include_path), &options);
    let messages: Vec<_> = evaluation.diagnostics.iter().map(|it| &it.message).collect();
    assert!(messages.is_empty(), "{messages:?}");
    let isa = Isa::build(&evaluation.records, evaluation.records.len(), None).unwrap();
    Arc::new(Isa::from_bytes(&isa.to_bytes()).unwrap())
}

impl Gpu {
    /// `setting` is a CPU, and after a blank any features.
    fn new(isa: &Arc<Isa>, setting: &str) -> Self {
        let (cpu, features) = setting.split_once(' ').unwrap_or((setting, ""));
        Self(Codec::new(Arc::clone(isa), Some(cpu), features).unwrap())
    }

    #[track_caller]
    fn encoded(&self, text: &str) -> Explained {
        only(self.0.encode(text))
    }

    #[track_caller]
    fn decoded(&self, bytes: &str) -> Explained {
        only(self.0.decode(bytes))
    }

    /// `typed` gives `bytes`, which give `printed`, which gives them again.
    #[track_caller]
    fn check_spelling(&self, typed: &str, printed: &str, bytes: &str) {
        assert_eq!(self.encoded(typed).bytes.to_string(), bytes, "{typed}");
        assert_eq!(self.decoded(bytes).text, printed);
        let again = self.encoded(printed);
        assert_eq!((again.text.as_str(), again.bytes.to_string().as_str()), (printed, bytes));
    }

    #[track_caller]
    fn check(&self, text: &str, bytes: &str) {
        self.check_spelling(text, text, bytes);
    }

    #[track_caller]
    fn refusal(&self, text: &str) -> Error {
        self.0.encode(text).into_result().map(|listing| listing.instructions).unwrap_err()
    }

    #[track_caller]
    fn check_refusal(&self, text: &str, reason: &str) {
        assert_eq!(self.refusal(text).near_misses[0].reason, reason);
    }
}

#[track_caller]
fn only(listing: Listing) -> Explained {
    assert!(listing.failures.is_empty(), "{:?}", listing.failures);
    let [instruction] = <[_; 1]>::try_from(listing.instructions).unwrap();
    instruction
}
