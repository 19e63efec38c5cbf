//! `tdgrok serve`

use std::io::{self, ErrorKind};
use std::net::TcpListener;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use tdgrok_indexer::{IndexOptions, Outcome};
use tdgrok_server::{BasePath, HostName, Memory, Options, Server};
use tdgrok_store::{Catalog, Silent};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::allocator;
use crate::demo::Demo;
use crate::index::{IndexFlags, index_and_report};
use crate::options::Data;
use crate::output::{count, say};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A source tree to index first, if it has changed
    tree: Option<PathBuf>,
    #[command(flatten)]
    index: IndexFlags,
    #[command(flatten)]
    data: Data,
    /// Index the tree again whenever a file in it is saved
    #[arg(long, requires = "tree", conflicts_with = "rev")]
    watch: bool,
    /// The address and port to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Serve every URL under this prefix, as behind a proxy
    #[arg(long, value_name = "PATH")]
    base_path: Option<BasePath>,
    /// Answer requests for this host name too, besides localhost
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<HostName>,
    /// The most memory to use for serving, such as 768M or 2G; indexing takes more
    #[arg(long, value_name = "SIZE", default_value_t)]
    memory: Memory,
    /// Do not log requests
    #[arg(long)]
    quiet: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    // A busy port is better found before a long index than after it.
    let listener = bind(&args.listen)?;
    let catalog = args.data.catalog()?;
    let index = args.tree.map(|tree| args.index.options(tree));
    if let Some(index) = &index {
        index_and_report(&catalog, index)?;
    }
    allocator::release_freed();
    let demo = catalog.projects()?.is_empty().then(Demo::index).transpose()?;

    start_log();
    if let Some(index) = index.filter(|_| args.watch) {
        let catalog = Catalog::new(catalog.folder());
        std::thread::spawn(move || watch(&catalog, &index));
    }
    let served = match demo {
        Some(_) => "the built-in demo".to_owned(),
        None => catalog.projects()?.join(", "),
    };
    let options = Options {
        base_path: args.base_path.unwrap_or_default(),
        allowed_hosts: args.allow_host,
        quiet: args.quiet,
    };
    let standby = demo.as_ref().map(Demo::catalog);
    let server = Server::within(
        args.memory.released_by(allocator::release_freed),
        listener,
        catalog,
        standby,
        options,
    )?;

    let runtime = tokio::runtime::Runtime::new()?;
    runtime.block_on(async {
        let stop = stop_signal()?;
        say!("Serving {served} at {}", server.url());
        server.run(stop).await
    })?;
    // A search whose client has left is not worth waiting for.
    runtime.shutdown_background();
    Ok(ExitCode::SUCCESS)
}

fn bind(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!("{address} is in use; stop what listens there, or choose a port with --listen")
        }
        _ => anyhow!("cannot listen on {address}: {error}; --listen takes, say, 127.0.0.1:8080"),
    })
}

fn start_log() {
    let targets = Targets::new().with_target("tdgrok", Level::INFO);
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(io::stderr);
    tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(targets).init();
}

fn watch(catalog: &Catalog, options: &IndexOptions) {
    let watched = tdgrok_indexer::watch(catalog, options, &Silent, |outcome| {
        match outcome {
            Ok(Outcome { unchanged: true, .. }) => {}
            Ok(Outcome { project, evaluated_roots, summary, .. }) => tracing::info!(
                "indexed `{project}` again: {} evaluated, {}",
                count(evaluated_roots.len(), "root file"),
                count(summary.errors, "error")
            ),
            Err(error) => tracing::error!("{error}; the last snapshot is still served"),
        }
        ControlFlow::Continue(())
    });
    if let Err(error) = watched {
        tracing::error!("no longer watching: {error}");
    }
}

/// Ready on SIGTERM or Ctrl-C. The handlers are in place as soon as this returns.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
