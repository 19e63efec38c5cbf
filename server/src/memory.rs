//! The one bound on the server's memory, and each part's share of it.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};

const DEFAULT_MEBIBYTES: usize = 768;
/// With less, the records of one large target would not fit beside the server itself.
const LEAST_MEBIBYTES: usize = 384;
/// What no share counts: the program, its threads and connections, and one root as it is loaded.
const FIXED_MEBIBYTES: usize = 256;
/// Of the rest, this much goes with each worker for costly requests, and with three for the others.
const MEBIBYTES_FOR_WORKERS: usize = 160;

/// How much memory a [`Server`](crate::Server) may use. As text it is `768`, `768M` or `2G`.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    mebibytes: usize,
    pub(crate) release: fn(),
}

impl Memory {
    /// The bound holds only if freed memory goes back to the system. For an allocator that must be
    /// asked, `release` is called on each thread that has just done long work.
    pub fn released_by(self, release: fn()) -> Memory {
        Memory { release, ..self }
    }

    /// For records, instruction sets and lists of names.
    pub(crate) fn cache_bytes(self) -> usize {
        (self.shared() * 5 / 8) << 20
    }

    /// For the bodies that wait for a worker or for a slow client.
    pub(crate) fn waiting_bytes(self) -> usize {
        (self.shared() / 8) << 20
    }

    pub(crate) fn costly_workers(self) -> usize {
        (self.shared() / MEBIBYTES_FOR_WORKERS).max(1)
    }

    pub(crate) fn quick_workers(self) -> usize {
        3 * self.costly_workers()
    }

    fn shared(self) -> usize {
        self.mebibytes - FIXED_MEBIBYTES
    }
}

impl Default for Memory {
    fn default() -> Memory {
        Memory { mebibytes: DEFAULT_MEBIBYTES, release: || {} }
    }
}

impl FromStr for Memory {
    type Err = Error;

    fn from_str(text: &str) -> Result<Memory> {
        let text = text.trim().to_ascii_lowercase();
        let digits = text.trim_end_matches(|it: char| !it.is_ascii_digit());
        let unit = match text[digits.len()..].trim() {
            "" | "m" | "mb" | "mib" => Some(1),
            "g" | "gb" | "gib" => Some(1024),
            _ => None,
        };
        let size =
            unit.zip(digits.parse::<usize>().ok()).and_then(|(unit, it)| it.checked_mul(unit));
        match size.filter(|it| it.checked_mul(1 << 20).is_some()) {
            Some(mebibytes @ LEAST_MEBIBYTES..) => Ok(Memory { mebibytes, ..Memory::default() }),
            Some(_) => {
                Err(Error::malformed(format!("the server needs at least {LEAST_MEBIBYTES} MiB")))
            }
            None => {
                Err(Error::malformed("expected a whole number of MiB or GiB, such as 768M or 2G"))
            }
        }
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}M", self.mebibytes)
    }
}
