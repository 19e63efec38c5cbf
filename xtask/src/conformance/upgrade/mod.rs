//! A project that a release indexed keeps its answers in today's binary, though its tree is gone.
//!
//! Its answers must be those of a fresh index of the same files. They are also compared with the
//! release's own answers. A difference there is only reported, since it may be a correction, unless
//! it is in something that no correction can touch.

mod answers;
mod installation;
mod questions;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

use self::installation::{Installation, Request};
use self::questions::{API, PROJECT, Question};
use super::sampling::Sampling;
use crate::project::IndexInput;
use crate::releases::{self, Release};
use crate::server::Server;
use crate::{folders, generated_files, tools};

/// A project that is not served by then never will be.
const LONGEST_REBUILD: Duration = Duration::from_secs(900);
/// A load balancer gives up on a health check at about this point.
const LONGEST_HEALTH_CHECK: Duration = Duration::from_secs(5);
const DIFFERENCES_SHOWN: usize = 10;

/// A question, and the two answers that an upgraded project's is compared with.
struct Expectation {
    question: Question,
    released: Value,
    fresh: Value,
}

pub(super) fn from_every_release(sampling: Sampling) -> Result<()> {
    tools::program("sqlite3")?;
    releases::all().try_for_each(|release| from_release(&release, sampling))
}

fn from_release(release: &Release, sampling: Sampling) -> Result<()> {
    let sources = tempfile::tempdir()?;
    let input = copy_of_llvm(sources.path(), sampling)?;
    let today = tools::tdgrok()?.get_program().to_owned();
    let released = Installation::indexing(&release.binary()?, &input)?;
    keep_to_files_of(&released, &sources.path().join("tree"))?;
    let fresh = Installation::indexing(Path::new(&today), &input)?;
    sources.close()?;
    let expected = expectations(&released, &fresh, sampling)?;
    let is_http = |it: &&Expectation| matches!(it.question.request, Request::Get(_));
    let (http, others): (Vec<_>, Vec<_>) = expected.iter().partition(is_http);

    println!("\nA command opens {}'s folder", release.commit);
    let upgraded = released.copy_for(Path::new(&today))?;
    first_command(&upgraded, &released)?;
    let mut failures = compare(&others, |request| upgraded.answer(None, request))?;

    println!("\nA server opens {}'s folder", release.commit);
    let upgraded = released.copy_for(Path::new(&today))?;
    let server = serve_through_rebuild(&upgraded)?;
    failures += compare(&http, |request| upgraded.answer(Some(&server), request))?;
    drop(server);

    println!("\nA server and a command open {}'s folder, which is read-only", release.commit);
    let upgraded = released.copy_for(Path::new(&today))?.read_only()?;
    let server = serve_through_rebuild(&upgraded)?;
    // Every command rebuilds the project anew there, so one must stand for them all.
    let asked = [&http[..], &others[..1]].concat();
    failures += compare(&asked, |request| upgraded.answer(Some(&server), request))?;

    ensure!(failures == 0, "{failures} answers are wrong after an upgrade from {}", release.commit);
    Ok(())
}

/// Copies LLVM 19 and its generated files into `folder`, so that they can be deleted.
fn copy_of_llvm(folder: &Path, sampling: Sampling) -> Result<IndexInput> {
    let (tree, build) = (folder.join("tree"), folder.join("build"));
    for (from, to) in
        [(folders::llvm_tree(19)?, &tree), (generated_files::build_folder(19)?, &build)]
    {
        // The times are kept, since a generated file that is older than its sources gets a warning.
        tools::output(tools::program("cp")?.args(["-R", "-H", "-p"]).arg(from).arg(to))?;
    }
    let input = IndexInput::tree(tree).with_build(build).named(PROJECT);
    if !sampling.is_sample {
        return Ok(input);
    }
    let targets = sampling.targets()?.join(",");
    println!("targets: {targets}");
    Ok(input.only(&targets))
}

/// Has today's binary store only the files that the release stored, since no upgrade can have more.
fn keep_to_files_of(released: &Installation, tree: &Path) -> Result<()> {
    // Format 1 kept no build rules, and ARC has mistakes for a backend that its rules do not run.
    std::fs::remove_file(tree.join("llvm/lib/Target/ARC/CMakeLists.txt"))?;
    let kept = released.rows("SELECT '!/' || path FROM files")?;
    let patterns = serde_json::to_string(&[vec!["*".to_owned()], kept].concat())?;
    Ok(std::fs::write(tree.join("tdgrok.toml"), format!("unlisted = {patterns}\n"))?)
}

fn expectations(
    released: &Installation,
    fresh: &Installation,
    sampling: Sampling,
) -> Result<Vec<Expectation>> {
    let (released_server, fresh_server) = (released.serve()?, fresh.serve()?);
    let mut expected = Vec::new();
    for question in questions::about(released, sampling)? {
        let fresh = fresh.answer(Some(&fresh_server), &question.request)?;
        let released = released.answer(Some(&released_server), &question.request)?;
        // Two refusals would agree too, and show nothing.
        let must_be_answered = question.settled_part.is_some();
        ensure!(
            answers::is_success(&released) || !must_be_answered,
            "{:?} gave {released}",
            question.request
        );
        expected.push(Expectation { question, released, fresh });
    }
    let refused = expected.iter().filter(|it| !answers::is_success(&it.released)).count();
    println!("{} questions, of which the release refuses {refused}", expected.len());
    ensure!(refused * 10 <= expected.len(), "too few of the questions have an answer");
    Ok(expected)
}

/// A command that rebuilds the project must say so, and `check` must then find it whole.
fn first_command(upgraded: &Installation, released: &Installation) -> Result<()> {
    let progress = tools::output(upgraded.command("defs").arg("Instruction"))?.stderr;
    let snapshot = upgraded.snapshot_name()?;
    let is_rebuilt = snapshot != released.snapshot_name()?;
    println!("  rebuilt: {is_rebuilt}");
    ensure!(!is_rebuilt || !progress.is_empty(), "the rebuild showed no progress");
    tools::output(&mut upgraded.command("check"))?;
    ensure!(upgraded.snapshot_name()? == snapshot, "the project was rebuilt a second time");
    Ok(())
}

/// Starts a server and waits until it serves the project, while `/healthz` must keep answering.
fn serve_through_rebuild(installation: &Installation) -> Result<Server> {
    let start = Instant::now();
    let server = installation.serve()?;
    let (mut last_answer, mut longest_silence) = (start, Duration::ZERO);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| wait_for_project(&server));
        loop {
            server.get("/healthz")?;
            longest_silence = longest_silence.max(last_answer.elapsed());
            last_answer = Instant::now();
            if waiting.is_finished() {
                break waiting.join().map_err(|_| anyhow!("waiting for the project panicked"))?;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    })?;
    let wait = start.elapsed();
    println!("  served after {wait:.1?}; /healthz was silent for at most {longest_silence:.2?}");
    // A small project is rebuilt so soon that a fixed limit would pass a server that blocks on it.
    let limit = (wait / 2).clamp(Duration::from_secs(1), LONGEST_HEALTH_CHECK);
    ensure!(longest_silence <= limit, "/healthz was not answered during the rebuild");
    Ok(server)
}

fn wait_for_project(server: &Server) -> Result<()> {
    let start = Instant::now();
    loop {
        let reply = server.request(API)?;
        if reply.status == 200 {
            return Ok(());
        }
        let is_temporary = reply.status == 503 && reply.headers.contains("\r\nretry-after:");
        let body = String::from_utf8_lossy(&reply.body);
        ensure!(
            is_temporary && start.elapsed() < LONGEST_REBUILD,
            "{API} gave {}: {body}",
            reply.status
        );
        std::thread::sleep(Duration::from_millis(200));
    }
}

/// Asks the questions, prints how the answers differ, and counts the wrong ones.
fn compare(expected: &[&Expectation], ask: impl Fn(&Request) -> Result<Value>) -> Result<usize> {
    let (mut unlike_fresh, mut lost, mut changed) = (Vec::new(), Vec::new(), Vec::new());
    for Expectation { question, released, fresh } in expected {
        let answer = ask(&question.request)?;
        let describe = |difference| format!("{:?}: {difference}", question.request);
        unlike_fresh.extend(answers::difference(fresh, &answer).map(describe));
        let settled =
            question.settled_part.and_then(|part| answers::loss(&part(released), &part(&answer)));
        match settled {
            Some(difference) => lost.push(describe(difference)),
            None => changed.extend(answers::loss(released, &answer).map(describe)),
        }
    }
    for (differences, title) in [
        (&unlike_fresh, "differ from a fresh index's"),
        (&lost, "differ from the release's in files or values"),
        (&changed, "differ from the release's otherwise, which a correction may explain"),
    ] {
        println!("  {} of {} answers {title}", differences.len(), expected.len());
        differences.iter().take(DIFFERENCES_SHOWN).for_each(|line| println!("      {line}"));
    }
    Ok(unlike_fresh.len() + lost.len())
}
