//! Runs the commands of the docs' `console` blocks on LLVM 19, and compares what they print.
//!
//! A line that starts with `$ ` is a command, and the lines below it are its output, in which `...`
//! stands for any text. A command with no output shown must only succeed. Once a page has started a
//! server, each of its links to that server must answer too.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use regex::Regex;

use crate::server::Server;
use crate::{folders, tools};

/// It comes first, and every other page starts with the project that it leaves.
const WALK_THROUGH: &str = "docs/guide.md";
/// A port that the system picks takes its place, since this one may be in use.
const DEFAULT_ORIGIN: &str = "http://127.0.0.1:8080";

#[derive(Debug, PartialEq)]
struct Step {
    command: String,
    output: String,
}

/// A reader's shell, in a folder that has the checkouts.
struct Shell<'a> {
    folder: &'a Path,
    data: PathBuf,
    server: Option<Server>,
}

pub(super) fn commands() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let copy =
        |from: &Path, to: &Path| tools::output(Command::new("cp").arg("-RH").args([from, to]));
    copy(&folders::llvm_tree(19)?, &folder.path().join("llvm-project"))?;
    std::os::unix::fs::symlink(folders::llvm_tree(16)?, folder.path().join("llvm-project-16"))?;
    let mut pages = pages()?;
    pages.sort_by_key(|page| !page.ends_with(WALK_THROUGH));
    let first_data = folder.path().join("data");
    for page in pages {
        let (text, data) = (fs::read_to_string(&page)?, tempfile::tempdir()?);
        let mut shell = Shell { folder: folder.path(), data: first_data.clone(), server: None };
        let steps = steps(&text);
        if !page.ends_with(WALK_THROUGH) && !steps.is_empty() {
            shell.data = data.path().join("data");
            copy(&first_data, &shell.data)?;
        }
        let name = page.strip_prefix(folders::workspace())?.display();
        for step in &steps {
            shell.run(step).with_context(|| format!("in {name}, `{}`", step.command))?;
        }
        let links = shell.follow_links(&text).with_context(|| format!("in {name}"))?;
        println!("{name}: {} commands, {links} links", steps.len());
    }
    Ok(())
}

fn pages() -> Result<Vec<PathBuf>> {
    let mut pages = vec![folders::workspace().join("README.md")];
    for entry in fs::read_dir(folders::workspace().join("docs"))? {
        pages.extend(Some(entry?.path()).filter(|it| it.extension().is_some_and(|it| it == "md")));
    }
    pages.sort();
    Ok(pages)
}

fn steps(page: &str) -> Vec<Step> {
    let blocks = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    let mut steps: Vec<Step> = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match (line.strip_prefix("$ "), steps.last_mut()) {
            (Some(command), _) => {
                steps.push(Step { command: command.into(), output: String::new() })
            }
            (None, Some(step)) if step.command.ends_with('\\') => {
                step.command += &format!("\n{line}")
            }
            (None, Some(step)) => step.output += &format!("{line}\n"),
            (None, None) => {}
        }
    }
    steps
}

/// The amount of white space does not count.
fn fits(shown: &str, printed: &str) -> Result<bool> {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let pieces: Vec<String> = shown.split("...").map(|it| regex::escape(&words(it))).collect();
    Ok(Regex::new(&format!("^{}$", pieces.join(".*")))?.is_match(&words(printed)))
}

impl Shell<'_> {
    fn run(&mut self, Step { command, output: shown }: &Step) -> Result<()> {
        if command.starts_with("tdgrok serve") {
            let command = format!("exec {} --listen 127.0.0.1:0", command.trim_end_matches(" &"));
            self.server = Some(Server::launch(&mut self.bash(&command)?)?);
            return Ok(());
        }
        let origin = self.server.as_ref().map(Server::origin);
        ensure!(
            origin.is_some() || !command.contains(DEFAULT_ORIGIN),
            "no server has been started"
        );
        let command = command.replace(DEFAULT_ORIGIN, &origin.unwrap_or_default());
        let output = self.bash(&format!("exec 2>&1\n{command}"))?.output()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let should_fail = shown.starts_with("error");
        ensure!(output.status.success() != should_fail, "{}:\n{printed:.4000}", output.status);
        ensure!(shown.is_empty() || fits(shown, &printed)?, "it printed:\n{printed:.4000}");
        Ok(())
    }

    fn follow_links(&self, page: &str) -> Result<usize> {
        let Some(server) = &self.server else { return Ok(0) };
        let link = Regex::new(&format!("[<(]{}(/[^>)#]*)", regex::escape(DEFAULT_ORIGIN)))?;
        link.captures_iter(page).map(|found| server.get(&found[1]).map(|_| 1)).sum()
    }

    fn bash(&self, script: &str) -> Result<Command> {
        let tdgrok = PathBuf::from(tools::tdgrok()?.get_program());
        let rest = env::var_os("PATH").unwrap_or_default();
        let path = tdgrok.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&rest));
        let mut bash = tools::program("bash")?;
        bash.current_dir(self.folder).args(["-o", "pipefail", "-c", script]);
        bash.env("PATH", env::join_paths(path)?)
            .env("TDGROK_DATA", &self.data)
            .env("no_proxy", "*");
        Ok(bash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_must_be_as_shown_but_for_dots() {
        let steps = steps("```sh\n$ not\n```\n```console\n$ a \\\n  b\none ... s\n...\n$ c\n```\n");
        assert_eq!(steps.iter().map(|it| &*it.command).collect::<Vec<_>>(), ["a \\\n  b", "c"]);
        let verdicts = ["one\t2.5 s\nmore", "one 2.5 ms!", "two 2.5 s"]
            .map(|it| fits("one ... s\nmore", it).unwrap());
        assert_eq!(verdicts, [true, false, false]);
    }

    #[test]
    fn every_link_between_pages_leads_to_a_file_and_a_heading() {
        let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
        let anchor = |heading: &str| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|it: char| !it.is_alphanumeric() && it != '-', "")
        };
        for page in pages().unwrap() {
            for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
                let target =
                    if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
                let has = |wanted: &str| {
                    let text = fs::read_to_string(&target).unwrap();
                    text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
                };
                let is_there = target.exists() && found.get(2).is_none_or(|it| has(it.as_str()));
                assert!(is_there, "{}: {}", page.display(), &found[0]);
            }
        }
    }
}
