//! The encoder and decoder for one CPU.
//!
//! The target's `Syntax` goes between text and bytes. This module does all that is the same for
//! every target: lines of input, the meaning of each bit, and why something was refused. Bytes that
//! the syntax refuses are still shown as the fields of a record whose fixed bits they have.

mod bits;
mod cost;
mod cross_check;
mod decode;
mod draft;
mod encode;
mod explain;
mod fields;
mod misspelling;
mod near_miss;
mod recent;
mod sample;
mod source;
mod stream;
mod vocabulary;

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::source::Reader;
pub use self::stream::{Remark, Stream};
use crate::decoder::Decoder;
use crate::error::{Error, ErrorKind};
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::{InstructionId, Isa};
use crate::reply::{Failure, Fidelity, Listing};
use crate::source_style::SourceStyle;
use crate::syntax::Syntax;
use crate::target::Target;

/// The most instructions that one listing explains.
pub(crate) const INSTRUCTION_LIMIT: usize = 10_000;
/// The most failures that one listing explains. Each costs a search of the whole target.
pub(crate) const FAILURE_LIMIT: usize = 200;

/// The encoder and decoder for one CPU. It builds its tables on first use, so it is worth keeping.
pub struct Codec {
    target: &'static dyn Target,
    source_style: SourceStyle,
    register_names: OnceLock<FxHashSet<String>>,
    machine: Arc<Machine>,
    syntax: Box<dyn Syntax>,
    style: &'static dyn ManualStyle,
    /// This has every available record, for bytes that the syntax does not accept.
    fields_decoder: OnceLock<Decoder>,
    known_mnemonics: OnceLock<Vec<String>>,
    by_title: OnceLock<FxHashMap<String, Vec<InstructionId>>>,
    fidelity: Fidelity,
    pub(crate) caveats: Vec<String>,
    joined_caveats: OnceLock<String>,
}

impl Codec {
    pub(crate) fn for_target(
        target: &'static dyn Target,
        isa: Arc<Isa>,
        cpu: Option<&str>,
        features: &str,
        variant: usize,
    ) -> Result<Codec, Error> {
        if let Some(reason) = isa.why_no_encodings() {
            return Err(Error::new(ErrorKind::Refused, reason));
        }
        let processor = isa.processor(cpu.unwrap_or_default(), features)?;
        let machine = Arc::new(Machine::new(isa, processor, target.conventions(), variant));
        let syntax = target.syntax(Arc::clone(&machine))?;
        let (fidelity, doubt) = fidelity(&machine);
        let caveats =
            doubt.into_iter().chain(machine.isa().faulty_settings.iter().cloned()).collect();
        let (fields_decoder, known_mnemonics, register_names) = Default::default();
        Ok(Codec {
            target,
            source_style: target.source_style(),
            register_names,
            machine,
            syntax,
            style: target.manual_style(),
            fields_decoder,
            known_mnemonics,
            by_title: OnceLock::new(),
            fidelity,
            caveats,
            joined_caveats: OnceLock::new(),
        })
    }

    /// A codec of the same instruction set for another machine.
    fn sibling(&self, cpu: &str, features: &str, variant: usize) -> Result<Codec, Error> {
        Codec::for_target(self.target, self.machine.shared_isa(), Some(cpu), features, variant)
    }

    /// The name of its CPU, which is empty if the target defines none.
    pub fn cpu(&self) -> &str {
        &self.machine.processor().cpu
    }

    /// The list of features that it was made with.
    pub fn features(&self) -> &str {
        &self.machine.processor().changes
    }

    /// Says where its answers are not what one would expect. Every listing has this among its notes.
    pub fn caveat(&self) -> Option<&str> {
        Some(self.joined_caveats.get_or_init(|| self.caveats.join("; ")).as_str())
            .filter(|it| !it.is_empty())
    }

    /// Whether an instruction can change how the next ones are written, as Thumb's `it` does. The
    /// lines of such an input must go through one [`Stream`], in order.
    pub fn has_state(&self) -> bool {
        self.syntax.has_state() || self.machine.conventions().has_packets
    }

    /// A listing's comment marker, and the bytes that its column should have room for.
    pub(crate) fn listing_style(&self) -> (&str, usize) {
        let isa = self.machine.isa();
        let marker =
            isa.comment_markers.iter().min_by_key(|it| it.len()).map_or("//", String::as_str);
        (
            marker,
            if isa.is_bytewise() {
                10
            } else {
                self.machine.sizes().last().map_or(4, |&it| it.min(8))
            },
        )
    }

    pub(crate) fn empty_listing(&self) -> Listing {
        Listing {
            cpu: self.cpu().to_owned(),
            features: self.features().to_owned(),
            notes: self.caveat().map(str::to_owned).into_iter().collect(),
            ..Listing::default()
        }
    }

    fn within_limits(&self, listing: Listing) -> Listing {
        if !is_full(&listing) {
            return listing;
        }
        let detail = format!(
            "one request explains at most {INSTRUCTION_LIMIT} instructions and {FAILURE_LIMIT} \
             failures; send less, or pipe it all through the command line"
        );
        let error = Error::new(ErrorKind::TooLarge, detail);
        let failure = Failure { line: 1, offset: 0, input: String::new(), error };
        Listing { failures: vec![failure], ..self.empty_listing() }
    }
}

/// The best that a machine's answers have, and why if that is less than the target's rules give.
fn fidelity(machine: &Machine) -> (Fidelity, Option<String>) {
    let (isa, conventions) = (machine.isa(), machine.conventions());
    let (name, release) = (isa.name(), isa.release);
    let own = isa.fidelity.unwrap_or(Fidelity::Fields);
    let mode = conventions
        .unchecked_modes
        .iter()
        .find(|(features, before)| release < *before && features.iter().all(|it| machine.has(it)));
    let doubt = match (conventions.exact_releases, mode) {
        (known @ ([first, .., last] | [first @ last]), _) if !known.contains(&release) => {
            let known =
                if first == last { first.to_string() } else { format!("{first} to {last}") };
            format!(
                "the tree is read as LLVM {release}, and tdgrok's rules for {name} are those of {known}"
            )
        }
        (_, Some((features, _))) => {
            format!("tdgrok's rules for {name} do not cover {}", features.join(" with "))
        }
        _ => return (own, None),
    };
    (own.min(Fidelity::Generic), Some(doubt + ", so llvm-mc may give other text or bytes"))
}

fn is_full(listing: &Listing) -> bool {
    listing.instructions.len() > INSTRUCTION_LIMIT || listing.failures.len() > FAILURE_LIMIT
}
