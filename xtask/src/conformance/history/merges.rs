//! Blame through merges. Real projects rebase, so the repositories here are made up from a seed.

use std::fs;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::files::compare_blame;
use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
use crate::git::{self, Repository};
use crate::project::IndexInput;

const BRANCHES: [&str; 4] = ["trunk", "first", "second", "third"];
const FILES: usize = 6;
const STEPS: usize = 80;

/// It edits, renames and merges at random.
struct Author<'a> {
    repository: Repository,
    random: &'a mut Rng,
    /// Each new line and name has a number of its own.
    written: usize,
}

pub(crate) fn blame(sampling: Sampling) -> Result<()> {
    let (mut random, mut tally) = (sampling.random(), Tally::default());
    for _ in 0..sampling.size(20, 2) {
        let mut author =
            Author { repository: Repository::empty()?, random: &mut random, written: 0 };
        author.write_history()?;
        let folder = author.repository.path();
        let data = IndexInput::tree(folder.to_owned()).named("p").history("HEAD").index()?;
        let server = data.serve()?;
        for path in author.files()? {
            compare_blame(&server, folder, "HEAD", &path, &mut tally)?;
        }
    }
    ensure!(tally.report("files with git's blame", 100.0), "some differ from git");
    Ok(())
}

impl Author<'_> {
    fn write_history(&mut self) -> Result<()> {
        fs::write(self.repository.path().join("root.td"), "def A;\n")?;
        for number in 0..FILES {
            let lines = self.new_lines(30).join("\n");
            fs::write(self.repository.path().join(format!("{number}.cpp")), lines + "\n")?;
        }
        self.repository.commit("The first commit")?;
        BRANCHES.iter().try_for_each(|name| self.git(&["branch", name]).map(drop))?;
        for _ in 0..STEPS {
            let [own, other] = [(); 2].map(|()| BRANCHES[self.random.usize(..BRANCHES.len())]);
            self.git(&["checkout", "--quiet", own])?;
            match self.random.u8(..10) {
                0..3 => self.merge(other)?,
                3 => self.rename()?,
                _ => self.edit()?,
            }
            self.repository.commit("A step")?;
        }
        self.git(&["checkout", "--quiet", BRANCHES[0]])?;
        for other in &BRANCHES[1..] {
            self.merge(other)?;
            self.repository.commit("A last merge")?;
        }
        Ok(())
    }

    /// A conflict is settled for one side, and some merges have an edit of their own.
    fn merge(&mut self, other: &str) -> Result<()> {
        let side = if self.random.bool() { "-Xours" } else { "-Xtheirs" };
        // It fails where both sides renamed a file, and then both names stay.
        _ = self.git(&["merge", "--no-ff", "--no-commit", side, other]);
        self.git(&["add", "--all"])?;
        if self.random.u8(..4) == 0 { self.edit() } else { Ok(()) }
    }

    fn rename(&mut self) -> Result<()> {
        self.written += 1;
        let old = self.any_file()?;
        self.git(&["mv", &old, &format!("renamed{}.cpp", self.written)]).map(drop)
    }

    fn edit(&mut self) -> Result<()> {
        let path = self.any_file()?;
        let path = self.repository.path().join(path);
        let mut lines = Vec::from_iter(fs::read_to_string(&path)?.lines().map(str::to_owned));
        let (start, removed, added) =
            (self.random.usize(..=lines.len()), self.random.usize(..3), self.random.usize(..4));
        lines.splice(start..lines.len().min(start + removed), self.new_lines(added));
        Ok(fs::write(path, lines.join("\n") + "\n")?)
    }

    fn new_lines(&mut self, count: usize) -> Vec<String> {
        self.written += count;
        (self.written - count..self.written).map(|it| format!("int line{it};")).collect()
    }

    fn any_file(&mut self) -> Result<String> {
        let mut files = self.files()?;
        Ok(files.swap_remove(self.random.usize(..files.len())))
    }

    fn files(&self) -> Result<Vec<String>> {
        Ok(self.git(&["ls-files", "*.cpp"])?.lines().map(str::to_owned).collect())
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        git::text(self.repository.path(), arguments)
    }
}
