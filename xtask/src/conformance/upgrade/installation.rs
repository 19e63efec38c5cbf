//! A tdgrok binary with a data folder of its own, which may be read-only to it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::answers;
use crate::json::text;
use crate::project::{self, IndexInput};
use crate::server::Server;
use crate::tools;

/// Permissions do not bind root, so root runs the read-only checks as `nobody`.
const NOBODY: u32 = 65534;

/// A way to ask something of a project.
#[derive(Debug)]
pub(super) enum Request {
    Get(String),
    /// A subcommand and its arguments, to which `--json` is added.
    Command(&'static str, Vec<String>),
    Sql(&'static str),
}

pub(super) struct Installation {
    /// It holds the binary, the data folder, and the folder for the binary's temporary files.
    folder: TempDir,
    user: Option<u32>,
}

impl Installation {
    pub(super) fn indexing(binary: &Path, input: &IndexInput) -> Result<Self> {
        let installation = Self::of(binary)?;
        tools::output(&mut input.command_of(installation.tdgrok(), &installation.data()))?;
        Ok(installation)
    }

    /// Gives another binary a copy of the data folder.
    pub(super) fn copy_for(&self, binary: &Path) -> Result<Self> {
        let copy = Self::of(binary)?;
        tools::output(tools::program("cp")?.arg("-R").arg(self.data()).arg(copy.data()))?;
        Ok(copy)
    }

    pub(super) fn read_only(mut self) -> Result<Self> {
        tools::output(tools::program("chmod")?.args(["-R", "a=rX"]).arg(self.data()))?;
        self.user = (self.data().metadata()?.uid() == 0).then_some(NOBODY);
        let mut touch = self.as_user(tools::program("touch")?);
        ensure!(
            !touch.arg(self.data().join("new")).output()?.status.success(),
            "the folder is still writable"
        );
        Ok(self)
    }

    pub(super) fn command(&self, name: &str) -> Command {
        let mut command = self.tdgrok();
        command.arg(name).arg("--data").arg(self.data());
        command
    }

    pub(super) fn serve(&self) -> Result<Server> {
        Server::launch(self.command("serve").args(["--quiet", "--listen", "127.0.0.1:0"]))
    }

    pub(super) fn answer(&self, server: Option<&Server>, request: &Request) -> Result<Value> {
        Ok(match request {
            Request::Get(url) => {
                let reply = server.context("no server is running")?.request(url)?;
                let is_json = reply
                    .headers
                    .lines()
                    .any(|it| it.starts_with("content-type:") && it.contains("json"));
                let read = if is_json { answers::from_json } else { answers::from_bytes };
                read(reply.status.into(), &reply.body)
            }
            Request::Command(name, arguments) => {
                let output = self.command(name).arg("--json").args(arguments).output()?;
                answers::from_json(output.status.code().context("it was killed")?, &output.stdout)
            }
            Request::Sql(query) => answers::from_rows(self.rows(query)?),
        })
    }

    /// Runs a query as the user guide says to. The columns of each row are joined by `|`.
    pub(super) fn rows(&self, query: &str) -> Result<Vec<String>> {
        project::rows(&self.snapshot()?, query)
    }

    /// Where the project's current snapshot is, below the data folder.
    pub(super) fn snapshot_name(&self) -> Result<PathBuf> {
        Ok(self.snapshot()?.strip_prefix(self.data())?.to_owned())
    }

    fn snapshot(&self) -> Result<PathBuf> {
        let list: Value = serde_json::from_str(&tools::text(self.command("list").arg("--json"))?)?;
        let location = text(&list["projects"][0]["location"]);
        ensure!(!location.is_empty(), "`list` gives no location: {list}");
        Ok(location.into())
    }

    /// The binary is copied too, since `nobody` may be unable to reach the folder that it is in.
    fn of(binary: &Path) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::copy(binary, folder.path().join("tdgrok"))?;
        fs::create_dir(folder.path().join("tmp"))?;
        for (name, mode) in [(".", 0o755), ("tdgrok", 0o755), ("tmp", 0o1777)] {
            fs::set_permissions(folder.path().join(name), Permissions::from_mode(mode))?;
        }
        Ok(Self { folder, user: None })
    }

    fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    fn tdgrok(&self) -> Command {
        self.as_user(Command::new(self.folder.path().join("tdgrok")))
    }

    fn as_user(&self, mut command: Command) -> Command {
        command.current_dir(self.folder.path()).env("TMPDIR", self.folder.path().join("tmp"));
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }
}

impl Drop for Installation {
    /// Only root could delete a folder that is left read-only.
    fn drop(&mut self) {
        _ = Command::new("chmod").args(["-R", "u+w"]).arg(self.data()).output();
    }
}
