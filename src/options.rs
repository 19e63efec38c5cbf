//! Options that several commands share.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use tdgrok_isa::Isa;
use tdgrok_isa::manual::Manual;
use tdgrok_store::{Catalog, Error, Snapshot};
use tdgrok_tablegen::Dialect;

use crate::demo::Demo;
use crate::progress::TerminalProgress;

#[derive(clap::Args)]
pub(crate) struct Data {
    /// Where projects are kept [default: tdgrok in your data directory]
    #[arg(long, env = "TDGROK_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct Project {
    #[command(flatten)]
    pub(crate) data: Data,
    /// The project to read; needed only where there are several
    #[arg(long, short, value_name = "PROJECT")]
    pub(crate) project: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct OnTarget {
    /// The target, by the name of its `Target` record or of its folder
    #[arg(long, short)]
    pub(crate) target: String,
    #[command(flatten)]
    pub(crate) project: Project,
}

#[derive(clap::Args)]
pub(crate) struct RecordsTarget {
    /// The target to look in [default: the first that has the record]
    #[arg(long, short)]
    target: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct OnCpu {
    /// The CPU, by llvm-mc's name
    #[arg(long)]
    cpu: Option<String>,
    /// Features to add to the CPU's or to take away, such as +zba,-c
    #[arg(long, allow_hyphen_values = true)]
    features: Vec<String>,
}

impl OnTarget {
    pub(crate) fn manual(&self) -> anyhow::Result<Arc<Manual>> {
        let snapshot = self.project.snapshot()?;
        Ok(snapshot.evaluations().manual(snapshot.roots().named(&self.target)?)?)
    }
}

impl RecordsTarget {
    pub(crate) fn name(&self) -> Option<&str> {
        self.target.as_deref()
    }
}

impl OnCpu {
    /// It is empty if none was chosen.
    pub(crate) fn cpu(&self) -> &str {
        self.cpu.as_deref().unwrap_or_default()
    }

    pub(crate) fn features(&self) -> String {
        self.features.join(",")
    }
}

impl Data {
    pub(crate) fn catalog(&self) -> anyhow::Result<Catalog> {
        let folder = self.data.clone().or_else(|| Some(dirs::data_dir()?.join("tdgrok")));
        folder
            .map(tdgrok_indexer::catalog)
            .context("you have no data directory; name one with --data")
    }
}

impl Project {
    pub(crate) fn snapshot(&self) -> anyhow::Result<Arc<Snapshot>> {
        Ok(self.choose(&self.data.catalog()?)?)
    }

    /// A target's instruction set. With no projects yet, the demo's can be tried.
    pub(crate) fn isa(&self, target: &str) -> anyhow::Result<Arc<Isa>> {
        let catalog = self.data.catalog()?;
        if let Some(project) = self.name(&catalog)? {
            return Ok(catalog.isa(&project, target, &TerminalProgress::new())?);
        }
        let isa_in =
            |snapshot: Arc<Snapshot>| snapshot.evaluations().isa(snapshot.roots().named(target)?);
        match catalog.choose(None) {
            Err(error @ Error::NoProjects(_)) => {
                let demo = Demo::index()?;
                Ok(demo.catalog().choose(None).and_then(isa_in).or(Err(error))?)
            }
            snapshot => Ok(isa_in(snapshot?)?),
        }
    }

    fn choose(&self, catalog: &Catalog) -> Result<Arc<Snapshot>, Error> {
        // With no project or several, the catalog has the right error.
        self.name(catalog)?.map_or_else(|| catalog.choose(None), |name| open(catalog, &name))
    }

    /// The project that was named, or else the only one.
    fn name(&self, catalog: &Catalog) -> Result<Option<String>, Error> {
        Ok(match (&self.project, catalog.projects()?.as_slice()) {
            (Some(name), _) | (None, [name]) => Some(name.clone()),
            (None, _) => None,
        })
    }
}

/// Opens a project, and shows the progress if it has to be rebuilt first.
pub(crate) fn open(catalog: &Catalog, project: &str) -> Result<Arc<Snapshot>, Error> {
    catalog.snapshot_with_progress(project, &TerminalProgress::new())
}

pub(crate) fn parse_dialect(version: &str) -> Result<Dialect, String> {
    version.parse().ok().and_then(Dialect::new).ok_or_else(|| {
        let [oldest, newest] = [Dialect::OLDEST, Dialect::NEWEST].map(Dialect::version);
        format!("expected an LLVM major version from {oldest} to {newest}")
    })
}
