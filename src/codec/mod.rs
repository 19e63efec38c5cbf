//! The `encode`, `decode`, `cost` and `samples` commands.

mod cost;
mod files;
mod lines;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::ArgGroup;
use clap::builder::NonEmptyStringValueParser;
use tdgrok_isa::{Codec, Costs, Isa, Selection};

use self::lines::Direction;
use crate::options::Project;
use crate::output::{plain, say};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("machine").required(true).multiple(true))]
struct Machine {
    /// The target, by the name of its `Target` record or of its folder
    #[arg(long, group = "machine")]
    target: Option<String>,
    /// llvm-mc's triple or its first part, such as i686 or thumbv7, in place of --target. It also
    /// sets the mode and the byte order
    #[arg(long, group = "machine", value_parser = NonEmptyStringValueParser::new())]
    triple: Option<String>,
    /// The CPU, by llvm-mc's name [default: the triple's or the target's own]
    #[arg(long)]
    cpu: Option<String>,
    /// Features to add to the CPU's or to take away, such as +zba,-c
    #[arg(long, allow_hyphen_values = true)]
    features: Vec<String>,
    /// X86's assembly language: att or intel [default: att]
    #[arg(long)]
    syntax: Option<String>,
    #[command(flatten)]
    project: Project,
}

#[derive(clap::Args)]
struct Args {
    #[command(flatten)]
    machine: Machine,
    /// Print one JSON object for each line of input, with every bit explained
    #[arg(long)]
    json: bool,
    /// What to translate [default: the lines of standard input]
    #[arg(allow_negative_numbers = true)]
    input: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct EncodeArgs {
    #[command(flatten)]
    args: Args,
    /// Encode a source file as one block, in which branches can name labels; - is standard input
    #[arg(long, value_name = "SOURCE.s", conflicts_with = "input")]
    file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct DecodeArgs {
    #[command(flatten)]
    args: Args,
    /// List the code of an ELF file or an archive of them, for the machine that it names
    #[arg(long, value_name = "FILE", group = "machine", conflicts_with = "input")]
    object: Option<PathBuf>,
    /// With --object, list only this symbol
    #[arg(long, value_name = "NAME", requires = "object")]
    symbol: Option<String>,
}

#[derive(clap::Args)]
#[command(mut_arg("cpu", |it| it.help("The CPU, by llvm-mc's name [default: one line for each scheduling model]")))]
pub(crate) struct CostArgs {
    #[command(flatten)]
    machine: Machine,
    /// Print one JSON object for each line of input, with the rules
    #[arg(long)]
    json: bool,
    /// Assembly, or an instruction's record [default: the lines of standard input]
    input: Vec<String>,
}

#[derive(clap::Args)]
pub(crate) struct SamplesArgs {
    #[command(flatten)]
    machine: Machine,
    /// How many to make of each record
    #[arg(long, default_value_t = 1)]
    count: usize,
    /// The same seed gives the same samples
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub(crate) fn encode(EncodeArgs { args, file }: EncodeArgs) -> anyhow::Result<ExitCode> {
    let codec = args.codec()?;
    match (file, args.input()) {
        (Some(path), _) => files::encode_file(&codec, &path, args.json),
        (_, Some(block)) if block.trim().contains('\n') => {
            files::encode_block(&codec, &block, args.json)
        }
        (_, input) => lines::translate(&codec, Direction::Encode, input.as_deref(), args.json),
    }
}

pub(crate) fn decode(DecodeArgs { args, object, symbol }: DecodeArgs) -> anyhow::Result<ExitCode> {
    match object {
        Some(path) => files::decode_object(&args.machine, &path, symbol.as_deref(), args.json),
        None => {
            lines::translate(&args.codec()?, Direction::Decode, args.input().as_deref(), args.json)
        }
    }
}

pub(crate) fn cost(CostArgs { machine, json, input }: CostArgs) -> anyhow::Result<ExitCode> {
    let (selection, text) = (machine.selection(), input.join(" "));
    let isa = machine.isa(&selection)?;
    if input.is_empty() {
        anyhow::ensure!(
            !selection.cpu.is_empty(),
            "choose a --cpu for the lines of standard input"
        );
        let codec = Codec::select(isa, &selection)?;
        // A CPU with no model is refused once, and not on every line.
        codec.cost("")?;
        return lines::translate(&codec, Direction::Cost, None, json);
    }
    let costs = Costs::without_codec(&isa, &selection, &text);
    cost::print(costs.unwrap_or_else(|| Codec::select(isa, &selection)?.cost(&text)), json)
}

pub(crate) fn samples(args: SamplesArgs) -> anyhow::Result<ExitCode> {
    let codec = args.machine.codec()?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    for (record, bytes) in codec.samples(args.count, args.seed) {
        writeln!(out, "{bytes} # {}", plain(record))?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn input(&self) -> Option<String> {
        Some(self.input.join(" ")).filter(|_| !self.input.is_empty())
    }

    /// A reply has the codec's caveat among its notes, and plain output gets it here.
    fn codec(&self) -> anyhow::Result<Codec> {
        let codec = self.machine.codec()?;
        if let Some(caveat) = codec.caveat().filter(|_| !self.json) {
            say!("note: {}", plain(caveat));
        }
        Ok(codec)
    }
}

impl Machine {
    fn codec(&self) -> anyhow::Result<Codec> {
        let selection = self.selection();
        Ok(Codec::select(self.isa(&selection)?, &selection)?)
    }

    fn selection(&self) -> Selection {
        let [triple, cpu, syntax] =
            [&self.triple, &self.cpu, &self.syntax].map(|it| it.as_deref().unwrap_or_default());
        Selection::new(triple, cpu, &self.features.join(","), syntax)
    }

    fn isa(&self, selection: &Selection) -> anyhow::Result<Arc<Isa>> {
        self.project.isa(self.target.as_deref().or(selection.target()?).unwrap_or_default())
    }
}
