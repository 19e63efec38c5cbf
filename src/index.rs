//! `tdgrok index`, and the report that `serve` shares with it.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use tdgrok_indexer::{HistoryOutcome, IndexOptions, Outcome};
use tdgrok_store::{Catalog, Summary};
use tdgrok_tablegen::Dialect;

use crate::options::{Data, parse_dialect};
use crate::output::{count, is_broken_pipe, plain, say};
use crate::problems;
use crate::progress::TerminalProgress;

/// The terminal shows this many diagnostics; `tdgrok problems` and the pages have the rest.
const DIAGNOSTICS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The top folder of the sources, or a bare repository
    tree: PathBuf,
    #[command(flatten)]
    flags: IndexFlags,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Args)]
pub(crate) struct IndexFlags {
    /// The project's name [default: the folder's]
    #[arg(long, value_name = "PROJECT", requires = "tree")]
    name: Option<String>,
    /// Also look for included files here, for a backend kept outside the LLVM tree
    #[arg(short = 'I', value_name = "DIR", requires = "tree")]
    include_dirs: Vec<PathBuf>,
    /// Index the generated files of this build folder too, under gen/
    #[arg(long, value_name = "DIR", requires = "tree")]
    build: Option<PathBuf>,
    /// Generate those files with this llvm-tblgen and its siblings, by the tree's own rules
    #[arg(long, value_name = "PROGRAM", requires = "tree", conflicts_with = "build")]
    tblgen: Option<PathBuf>,
    /// Index only these targets and their generated files
    #[arg(long, value_name = "TARGET,...", value_delimiter = ',', requires = "tree")]
    only: Vec<String>,
    /// Evaluate the .td files of tests too, and list their targets and problems
    #[arg(long, requires = "tree")]
    tests: bool,
    /// Read TableGen as this LLVM version does [default: the tree's own, else the newest]
    #[arg(long, value_name = "N", value_parser = parse_dialect, requires = "tree")]
    dialect: Option<Dialect>,
    /// Index this revision of git, and not the files that are checked out
    #[arg(long, value_name = "REVISION", requires = "tree")]
    rev: Option<String>,
    /// Keep these commits: a range such as v1..HEAD, or a count; 0 for none [default: as before]
    #[arg(long, value_name = "RANGE", requires = "tree")]
    history: Option<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    index_and_report(&args.data.catalog()?, &args.flags.options(args.tree))?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn index_and_report(
    catalog: &Catalog,
    options: &IndexOptions,
) -> anyhow::Result<Outcome> {
    let start = Instant::now();
    let outcome = tdgrok_indexer::index(catalog, options, &TerminalProgress::new())?;
    let Outcome { project, summary, unchanged, .. } = &outcome;
    if *unchanged {
        say!("`{project}` is up to date: nothing changed, and nothing was rebuilt");
    } else {
        if summary.errors + summary.warnings > 0 {
            let snapshot = catalog.snapshot(project)?;
            problems::write(&mut io::stderr(), &snapshot, None, DIAGNOSTICS_SHOWN)
                .or_else(|error| if is_broken_pipe(&error) { Ok(()) } else { Err(error) })?;
        }
        let seconds = start.elapsed().as_secs_f64();
        let evaluated = count(outcome.evaluated_roots.len(), "root file");
        say!("Indexed `{project}` in {seconds:.1} s, evaluating {evaluated}");
    }
    print_summary(summary);
    if let Some(HistoryOutcome { commits, new_commits, roots_reached, .. }) = outcome.history {
        let (commits, reached) = (count(commits, "commit"), count(roots_reached, "time"));
        let new_commits = indicatif::HumanCount(new_commits as u64);
        say!("  {commits} kept, {new_commits} of them new, which reached a root {reached}");
        let snapshot = catalog.snapshot(project)?;
        let history = snapshot.history()?;
        let mut failures = history.commits().iter().filter_map(|it| it.failures.first());
        if let Some(newest) = failures.next() {
            let commits = count(failures.count() + 1, "commit");
            say!(
                "  note: a root could not be compared at {commits}, such as {:.12}: {}",
                newest.commit,
                plain(&newest.message)
            );
        }
        history.notes().iter().for_each(|note| say!("  note: {}", plain(note)));
    }
    Ok(outcome)
}

impl IndexFlags {
    pub(crate) fn options(&self, tree: PathBuf) -> IndexOptions {
        let mut options = IndexOptions::new(tree);
        options.name = self.name.clone();
        options.include_dirs = self.include_dirs.clone();
        options.build = self.build.clone();
        options.tblgen = self.tblgen.clone();
        options.only = self.only.clone();
        options.tests = self.tests;
        options.dialect = self.dialect;
        options.revision = self.rev.clone();
        options.history = self.history.clone();
        options
    }
}

fn print_summary(summary: &Summary) {
    let (files, lines) = (count(summary.files, "file"), count(summary.lines, "line"));
    let (generated, dialect) = (summary.generated_files, summary.dialect);
    say!("  {files} ({generated} generated), {lines}, read as LLVM {dialect}");
    let (roots, records) = (count(summary.roots, "root"), count(summary.records, "record"));
    say!("  {roots}, {records}, {}", count(summary.symbols, "symbol"));
    let (errors, warnings) = (count(summary.errors, "error"), count(summary.warnings, "warning"));
    say!("  {errors}, {warnings}, {}", count(summary.unresolved, "unresolved identifier"));
    for note in &summary.notes {
        say!("  note: {}", plain(note));
    }
}
