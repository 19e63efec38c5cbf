//! iced-x86 as a command that does the work of `tdgrok decode`: lines of bytes in, AT&T text out.

use std::io::{self, Write};

use anyhow::Result;
use iced_x86::{Decoder, DecoderOptions, Formatter, GasFormatter};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The mode: 16, 32 or 64
    bits: u32,
}

/// Each line is spelled as in `0x48,0x89,0xd8`.
pub(crate) fn run(args: &Args) -> Result<()> {
    let (mut formatter, mut bytes, mut text) = (GasFormatter::new(), Vec::new(), String::new());
    for line in io::read_to_string(io::stdin())?.lines() {
        bytes.clear();
        for start in (2..line.len()).step_by("0x00,".len()) {
            bytes.push(u8::from_str_radix(&line[start..start + 2], 16)?);
        }
        for instruction in Decoder::try_new(args.bits, &bytes, DecoderOptions::NONE)? {
            formatter.format(&instruction, &mut text);
            text.push('\n');
        }
    }
    Ok(io::stdout().write_all(text.as_bytes())?)
}
