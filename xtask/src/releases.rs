//! The commits that users have, whose public items and data folders must keep working.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::suite::MissingInput;
use crate::{folders, other_builds, tools};

/// Oldest first. Both `cargo xtask api` and the `upgrade` part check each of them.
const RELEASED_COMMITS: [&str; 1] = ["241c734"];

pub(crate) struct Release {
    pub(crate) commit: &'static str,
    position: usize,
}

pub(crate) fn all() -> impl Iterator<Item = Release> {
    RELEASED_COMMITS.into_iter().enumerate().map(|(position, commit)| Release { commit, position })
}

impl Release {
    /// The binary that `TDGROK_BIN_<commit>` names, or else a quick build from git's history.
    pub(crate) fn binary(&self) -> Result<PathBuf> {
        match env::var_os(format!("TDGROK_BIN_{}", self.commit)) {
            Some(binary) => Ok(std::path::absolute(binary)?),
            None => {
                tools::build_tdgrok(self.cargo()?.args(other_builds::own_packages_unoptimized()))
            }
        }
    }

    /// Where [`Self::cargo`] puts what it makes.
    pub(crate) fn output_folder(&self) -> Result<PathBuf> {
        other_builds::output_folder(&format!("releases/{}", self.commit))
    }

    /// Cargo for the release's sources.
    pub(crate) fn cargo(&self) -> Result<Command> {
        let mut cargo = other_builds::cargo(&self.sources()?, &self.output_folder()?)?;
        // Cargo tells a workspace's packages apart by name, version and profile, but not by where
        // the workspace is. Without a profile of its own, a release would pass for today's code.
        let setting = format!("codegen-units={}", 100 + self.position);
        for profile in ["dev", "release"] {
            cargo.args(other_builds::own_packages_with(profile, &setting));
        }
        cargo.arg("--locked");
        Ok(cargo)
    }

    /// Unpacks the commit, with today's profiles so that compiled dependencies suit both.
    fn sources(&self) -> Result<PathBuf> {
        let git = |arguments: &[&str]| {
            let mut git = tools::program("git")?;
            git.current_dir(folders::workspace()).args(arguments);
            anyhow::Ok(git)
        };
        let manifest = git(&["show", &format!("{}:Cargo.toml", self.commit)])?.output()?;
        ensure!(manifest.status.success(), MissingInput(format!("commit {} in git", self.commit)));

        let folder = self.output_folder()?.join("sources");
        let archive = tempfile::NamedTempFile::new()?;
        fs::create_dir_all(&folder)?;
        tools::output(git(&["archive", self.commit, "--output"])?.arg(archive.path()))?;
        tools::output(tools::program("tar")?.current_dir(&folder).arg("-xf").arg(archive.path()))?;

        let released = String::from_utf8(manifest.stdout)?;
        let today = fs::read_to_string(folders::workspace().join("Cargo.toml"))?;
        let manifest = [split_at_profiles(&released).0, split_at_profiles(&today).1].concat();
        fs::write(folder.join("Cargo.toml"), manifest)?;
        Ok(folder)
    }
}

/// The profiles are the last tables of the workspace's manifest.
fn split_at_profiles(manifest: &str) -> (&str, &str) {
    manifest.split_at(manifest.find("\n[profile.").unwrap_or(manifest.len()))
}
