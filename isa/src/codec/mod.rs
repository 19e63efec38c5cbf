//! The encoder and decoder for one CPU.
//!
//! The target's `Syntax` goes between text and bytes. This module does all that is the same for
//! every target: lines of input, the meaning of each bit, and why something was refused. Bytes that
//! the syntax refuses are still shown as the fields of a record whose fixed bits they have.

mod bits;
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
mod stream;

use std::sync::{Arc, OnceLock};

pub use self::stream::{Remark, Stream};
use crate::decoder::Decoder;
use crate::error::{Error, ErrorKind};
use crate::machine::Machine;
use crate::manual_style::ManualStyle;
use crate::model::Isa;
use crate::reply::{Failure, Listing};
use crate::syntax::Syntax;
use crate::target::Target;

/// The most instructions that one listing explains.
pub(crate) const INSTRUCTION_LIMIT: usize = 10_000;
/// The most failures that one listing explains. Each costs a search of the whole target.
pub(crate) const FAILURE_LIMIT: usize = 200;

/// The encoder and decoder for one CPU. It builds its tables on first use, so it is worth keeping.
pub struct Codec {
    machine: Arc<Machine>,
    syntax: Box<dyn Syntax>,
    style: &'static dyn ManualStyle,
    /// This has every available record, for bytes that the syntax does not accept.
    fields_decoder: OnceLock<Decoder>,
    known_mnemonics: OnceLock<Vec<String>>,
    pub(crate) caveat: Option<String>,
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
        let (fields_decoder, known_mnemonics) = Default::default();
        Ok(Codec {
            machine,
            syntax,
            style: target.manual_style(),
            fields_decoder,
            known_mnemonics,
            caveat: None,
        })
    }

    /// The name of its CPU, which is empty if the target defines none.
    pub fn cpu(&self) -> &str {
        &self.machine.processor().cpu
    }

    /// The list of features that it was made with.
    pub fn features(&self) -> &str {
        &self.machine.processor().changes
    }

    /// Says where its answers are not what its triple leads one to expect. Every listing has this
    /// among its notes.
    pub fn caveat(&self) -> Option<&str> {
        self.caveat.as_deref()
    }

    /// Whether an instruction can change how the next ones are written, as Thumb's `it` does. The
    /// lines of such an input must go through one [`Stream`], in order.
    pub fn has_state(&self) -> bool {
        self.syntax.has_state()
    }

    fn empty_listing(&self) -> Listing {
        Listing {
            cpu: self.cpu().to_owned(),
            features: self.features().to_owned(),
            notes: self.caveat.iter().cloned().collect(),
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

fn is_full(listing: &Listing) -> bool {
    listing.instructions.len() > INSTRUCTION_LIMIT || listing.failures.len() > FAILURE_LIMIT
}
