//! Writing results for people and for scripts.

use std::io::{self, BufWriter, StdoutLock, Write};

/// Works like `eprintln!`, which panics if nobody reads standard error any more.
macro_rules! say {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        _ = writeln!(std::io::stderr(), $($argument)*);
    }};
}
pub(crate) use say;

/// Drops what is written once its reader has left, as `head` does, so that the command goes on to
/// its true exit status.
pub(crate) struct Tolerant<W>(W);

impl<W: Write> Write for Tolerant<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(unless_closed(self.0.write(bytes))?.unwrap_or(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush()).map(drop)
    }
}

/// Buffered standard output. Flush it at the end, to learn of a failed write.
pub(crate) fn stdout() -> BufWriter<Tolerant<StdoutLock<'static>>> {
    BufWriter::new(Tolerant(io::stdout().lock()))
}

/// Gives `None` if a write found that its reader has left.
pub(crate) fn unless_closed<T>(written: io::Result<T>) -> io::Result<Option<T>> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(None),
        written => written.map(Some),
    }
}

/// A reader that has seen enough is not a failure.
pub(crate) fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    let mut out = stdout();
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

/// Text from an indexed tree, without the control characters that a terminal would act on.
pub(crate) fn plain(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\t', "\u{fffd}")
}

/// Writes a number with its noun, as in `1 file` and `12,345 files`.
pub(crate) fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}
