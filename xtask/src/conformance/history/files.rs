//! Blame, the commits of files, their old texts, and searches by commit, against git's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::circt;
use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
use crate::server::{Server, escaped};
use crate::{git, json};

/// Lines that are older than the range must be just those that git gives to its boundary.
pub(crate) fn of_circt(sampling: Sampling) -> Result<()> {
    let ([repository, _], (data, range)) = (git::circt()?, circt::indexed(sampling)?);
    let server = data.serve()?;
    let changed = git::text(&repository, &["diff", "--name-only", "--diff-filter=AMR", &range])?;
    let is_source =
        |path: &&str| [".td", ".cpp", ".h", ".mlir", ".md"].iter().any(|it| path.ends_with(it));
    let mut paths =
        Vec::from_iter(changed.lines().filter(is_source).filter(|it| !it.starts_with('.')));
    sampling.random().shuffle(&mut paths);
    let [mut blames, mut lists, mut texts] = <[Tally; 3]>::default();
    for path in paths.into_iter().take(sampling.size(600, 40)) {
        let url = |route: &str| format!("/api/v1/{route}?path=/p/{}", escaped(path));
        compare_blame(&server, &repository, &range, path, &mut blames)?;
        let log = git::text(
            &repository,
            &["log", "--follow", "--no-merges", "--format=%H", "--name-status", &range, "--", path],
        )?;
        let ours = revisions(&server.json(&(url("history") + "&max=100000"))?["entries"]);
        let expected = commits_until_made(&log);
        lists.add(expected.iter().all(|it| ours.iter().any(|own| own == it.0)), || {
            format!("{path} lacks a commit")
        });
        if let Some((commit, then)) = sampling.random().choice(expected) {
            let expected = git::text(&repository, &["show", &format!("{commit}:{then}")])?;
            let ours = old_text(&server, &format!("{}&revision={commit}", url("file/content")))?;
            texts.add(ours == expected, || format!("{path} at {commit}"));
        }
    }
    let results = [
        (blames, "files with git's blame"),
        (lists, "files with git's commits"),
        (texts, "old texts"),
        (files_of_words(&server, &repository, &range, sampling)?, "words with git's files"),
        (
            order_of_files(&server, &repository, &range)?,
            "neighbours in the order of their last commits",
        ),
    ];
    ensure!(
        results.map(|(tally, title)| tally.report(title, 100.0)) == [true; 5],
        "some differ from git"
    );
    Ok(())
}

pub(super) fn compare_blame(
    server: &Server,
    repository: &Path,
    range: &str,
    path: &str,
    tally: &mut Tally,
) -> Result<()> {
    let expected = blame(repository, range, path)?;
    let ours = revisions(&server.json(&format!("/api/v1/annotation?path=/p/{}", escaped(path)))?);
    let differing = ours.iter().zip(&expected).filter(|it| it.0 != it.1).count();
    tally.add(ours == expected, || format!("{path}: {differing} lines"));
    Ok(())
}

/// `hist:` against `git log --grep`, for the C++ files that the range has not renamed or made anew.
fn files_of_words(
    server: &Server,
    repository: &Path,
    range: &str,
    sampling: Sampling,
) -> Result<Tally> {
    let listed = |arguments: &[&str]| {
        let text =
            git::text(repository, &[arguments, &["--name-only", range, "--", "*.cpp"]].concat())?;
        anyhow::Ok(BTreeSet::from_iter(text.lines().map(str::to_owned)))
    };
    let moved = listed(&["log", "--format=", "--no-renames", "--diff-filter=AD"])?;
    let subjects = git::text(repository, &["log", "--format=%s", range])?.to_lowercase();
    let is_word = |it: &&str| it.len() > 3 && it.bytes().all(|it| it.is_ascii_lowercase());
    let mut words = Vec::from_iter(BTreeSet::from_iter(subjects.split(' ').filter(is_word)));
    sampling.random().shuffle(&mut words);
    let mut tally = Tally::default();
    for word in words.into_iter().take(sampling.size(200, 10)) {
        let expected = listed(&["log", "--format=", "-i", &format!(r"--grep=\b{word}\b")])?;
        let ours = BTreeSet::from_iter(
            found_files(server, &format!("hist={word}"))?
                .into_iter()
                .filter(|it| it.ends_with(".cpp")),
        );
        let differing =
            Vec::from_iter(ours.symmetric_difference(&expected).filter(|it| !moved.contains(*it)));
        tally.add(differing.is_empty(), || format!("{word}: {differing:?}"));
    }
    Ok(tally)
}

/// `sort=lastmodtime` against the time of each file's last commit in the range.
fn order_of_files(server: &Server, repository: &Path, range: &str) -> Result<Tally> {
    let log = git::text(repository, &["log", "--format=%ct", "--name-only", range])?;
    let (mut last_times, mut time) = (BTreeMap::new(), 0_u64);
    for line in log.lines() {
        match line.parse() {
            Ok(parsed) => time = parsed,
            Err(_) => _ = last_times.entry(line).or_insert(time),
        }
    }
    let mut tally = Tally::default();
    for pair in found_files(server, "full=include&sort=lastmodtime")?.windows(2) {
        tally.add(last_times.get(&*pair[0]) >= last_times.get(&*pair[1]), || {
            pair.join(" is before ")
        });
    }
    Ok(tally)
}

/// They are in the order of the reply, which a parsed object would lose.
fn found_files(server: &Server, query: &str) -> Result<Vec<String>> {
    let reply = server
        .get(&format!("/api/v1/search?projects=p&maxresults=10000&maxhitsperfile=1&{query}"))?;
    let key = regex::Regex::new(r#"[{,]"/p/([^"]+)":\["#)?;
    Ok(key.captures_iter(&reply).map(|it| it[1].to_owned()).collect())
}

fn old_text(server: &Server, url: &str) -> Result<String> {
    Ok(String::from_utf8_lossy(&server.request(url)?.body).into_owned())
}

fn revisions(list: &Value) -> Vec<String> {
    json::items(list).iter().map(|it| json::text(&it["revision"]).to_owned()).collect()
}

/// The hash of each line, which is empty for one that is older than the range.
fn blame(repository: &Path, range: &str, path: &str) -> Result<Vec<String>> {
    let text = git::text(repository, &["blame", "-l", "-s", "--root", range, "--", path])?;
    let hash =
        |line: &str| if line.starts_with('^') { String::new() } else { line[..40].to_owned() };
    Ok(text.split_terminator('\n').map(hash).collect())
}

/// Each commit with the file's name then. `--follow` goes on through a copy, where blame does not.
fn commits_until_made(log: &str) -> Vec<(&str, &str)> {
    let lines = Vec::from_iter(log.lines().filter(|it| !it.is_empty()));
    let made = lines.chunks_exact(2).position(|it| it[1].starts_with(['A', 'C']));
    let entries = lines.chunks_exact(2).take(made.map_or(usize::MAX, |it| it + 1));
    entries.map(|it| (it[0], it[1].rsplit('\t').next().unwrap_or_default())).collect()
}
