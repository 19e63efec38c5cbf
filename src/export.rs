//! `tdgrok export`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::ensure;

use tdgrok_server::export::{self, LinkReport, Options, ServerUrl, Totals};

use crate::options::Project;
use crate::output::{count, plain, say, stdout};
use crate::progress::TerminalProgress;

const FAULTS_SHOWN: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to write: a new or empty one, or an earlier export
    out: PathBuf,
    /// Export only these targets, and the files that they include
    #[arg(long, value_name = "TARGET,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Include generated files
    #[arg(long)]
    generated: bool,
    /// Include hand-written C++, and the tree's other text
    #[arg(long)]
    cpp: bool,
    /// Link to this server for what a mirror cannot do
    #[arg(long, value_name = "URL")]
    server: Option<ServerUrl>,
    /// Write nothing: follow every link and anchor of the mirror in OUT
    #[arg(long, conflicts_with_all = ["only", "generated", "cpp", "server"])]
    check: bool,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args { out, only, generated, cpp, server, check, project } = args;
    if check {
        return check_links(&out);
    }
    let (start, snapshot) = (Instant::now(), project.snapshot()?);
    let options = Options { only, generated, cpp, server };
    let Totals { files, bytes } =
        export::export(&snapshot, &out, &options, &TerminalProgress::new())?;
    let (seconds, megabytes) = (start.elapsed().as_secs_f64(), bytes as f64 / 1e6);
    let (project, files) = (snapshot.project(), count(files, "file"));
    say!("Exported `{project}` in {seconds:.1} s: {files}, {megabytes:.1} MB");
    say!("  open {}", out.join("index.html").display());
    Ok(ExitCode::SUCCESS)
}

fn check_links(folder: &Path) -> anyhow::Result<ExitCode> {
    let LinkReport { pages, destinations, faults } = export::check(folder)?;
    faults.iter().take(FAULTS_SHOWN).for_each(|fault| say!("{}", plain(fault)));
    ensure!(faults.is_empty(), "{} has {}", folder.display(), count(faults.len(), "fault"));
    let (pages, places, mut out) = (count(pages, "page"), count(destinations, "place"), stdout());
    writeln!(out, "{pages} link to {places}, and all are there").and_then(|()| out.flush())?;
    Ok(ExitCode::SUCCESS)
}
