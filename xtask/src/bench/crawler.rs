//! The server's memory while many clients follow its links at random, beside the costliest requests.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use regex::Regex;

use crate::project::IndexInput;
use crate::server::Server;
use crate::table::Table;

const CLIENTS: u64 = 32;
const LINKS_FROM_A_PAGE: usize = 60;
const DURATION: Duration = Duration::from_secs(60);
/// Each run's option, and the most that it allows.
const BOUNDS: [(&[&str], f64); 2] = [(&[], 768.0), (&["--memory", "512M"], 512.0)];
/// No page links to these. Each loads many roots, or gives a reply of many megabytes.
const COSTLY: [&str; 8] = [
    "/search?full=field:Size=2",
    "/search?full=field:Size=3",
    "/search?full=field:Size=4",
    "/api/v1/search?full=/./",
    "/api/v1/projects/llvm/search?q=kind:def&limit=10000",
    "/api/v1/projects/llvm/refs?name=Instruction&limit=10000",
    "/diff/llvm?from=llvm&target=AMDGPU",
    "/diff/llvm?from=llvm&target=RISCV",
];

#[derive(Default)]
struct Crawl {
    /// By the first part of the path, so that rare kinds of page get their turn.
    unvisited: BTreeMap<String, Vec<String>>,
    seen: BTreeSet<String>,
    requests: usize,
    failures: Vec<String>,
}

pub(super) fn memory() -> Result<()> {
    let data = IndexInput::llvm_with_build(19)?.named("llvm").index()?;
    let table =
        Table::new(&["Option", "Requests", "Kinds of page", "Failures", "Peak memory, MiB"]);
    for (option, most) in BOUNDS {
        let server = Server::launch(data.serve_command()?.args(option))?;
        let (crawl, start) = (Mutex::new(Crawl::default()), Instant::now());
        crawl.lock().expect("no client has run").add("/");
        std::thread::scope(|scope| {
            for seed in 0..CLIENTS {
                let (server, crawl) = (&server, &crawl);
                scope.spawn(move || run_client(server, crawl, seed, start + DURATION));
            }
        });
        let crawl = crawl.into_inner().expect("no client panics");
        table.row(&[
            &if option.is_empty() { "None".to_owned() } else { format!("`{}`", option.join(" ")) },
            &crawl.requests,
            &crawl.unvisited.len(),
            &crawl.failures.len(),
            &table.at_most(server.peak_mebibytes()?, most),
        ]);
        ensure!(crawl.failures.is_empty(), "some requests failed: {:#?}", crawl.failures);
    }
    table.finish()
}

/// The first two clients only send the costly requests, in turn.
fn run_client(server: &Server, crawl: &Mutex<Crawl>, seed: u64, end: Instant) {
    let link = Regex::new(r##"href="(/[^"#]*)"##).expect("the pattern is valid");
    let (mut random, state) =
        (fastrand::Rng::with_seed(seed), || crawl.lock().expect("no client panics"));
    let mut costly = COSTLY.iter().cycle().skip(seed as usize * COSTLY.len() / 2);
    while Instant::now() < end {
        let own = (seed < 2).then(|| costly.next()).flatten().map(|url| (*url).to_owned());
        let Some(url) = own.or_else(|| state().take(&mut random)) else {
            std::thread::yield_now();
            continue;
        };
        let reply = server.request(&url);
        let page = reply.as_ref().map(|it| String::from_utf8_lossy(&it.body)).unwrap_or_default();
        let links =
            link.captures_iter(&page).map(|it| it[1].replace("&#38;", "&").replace("&amp;", "&"));
        let links = random.choose_multiple(links, LINKS_FROM_A_PAGE);
        let mut crawl = state();
        crawl.requests += 1;
        links.iter().for_each(|link| crawl.add(link));
        match &reply {
            Ok(reply) if reply.status < 500 => {}
            Ok(reply) => crawl.failures.push(format!("{url}: {}", reply.status)),
            Err(error) => crawl.failures.push(format!("{url}: {error}")),
        }
    }
}

impl Crawl {
    fn add(&mut self, url: &str) {
        if self.seen.insert(url.to_owned()) {
            let kind = url[1..].split(['/', '?']).next().unwrap_or_default();
            self.unvisited.entry(kind.to_owned()).or_default().push(url.to_owned());
        }
    }

    fn take(&mut self, random: &mut fastrand::Rng) -> Option<String> {
        let kinds: Vec<_> = self.unvisited.values_mut().filter(|urls| !urls.is_empty()).collect();
        let urls = random.choice(kinds)?;
        Some(urls.swap_remove(random.usize(..urls.len())))
    }
}
