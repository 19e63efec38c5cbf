//! One run of a TableGen backend, which may write more files than the one that it is asked for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{fs, io};

use crate::paths::{file_name, folder_of};

pub(super) struct Invocation {
    pub(super) program: PathBuf,
    /// The path of the generated file within the build folder.
    pub(super) output: String,
    /// The program looks for includes here first, so it is the first of the `-I` folders.
    pub(super) folder: PathBuf,
    pub(super) arguments: Vec<OsString>,
    /// A hash of the program, the arguments and the sources.
    pub(super) stamp: String,
}

impl Invocation {
    /// What the last run left in the build folder `out`, if a new one would leave the same. The file
    /// of the stamp is among them: it holds the hash, and then the name of each other one.
    pub(super) fn current_files(&self, out: &Path) -> Option<Vec<PathBuf>> {
        let (stamp_path, folder) = (self.stamp_path(out), out.join(folder_of(&self.output)));
        let text = fs::read_to_string(&stamp_path).ok()?;
        let names = text.strip_prefix(&self.stamp)?.strip_prefix('\n')?.lines();
        let files: Vec<PathBuf> = names.map(|name| folder.join(name)).chain([stamp_path]).collect();
        files.iter().all(|file| file.is_file()).then_some(files)
    }

    pub(super) fn run(&self, out: &Path) -> io::Result<()> {
        if let Some(files) = self.current_files(out) {
            // Their sources are unchanged, even if they were saved again: they are not stale.
            // A `.td` file keeps its time, since it is a source of other runs.
            let now = SystemTime::now();
            return files
                .iter()
                .filter(|it| it.extension().is_none_or(|extension| extension != "td"))
                .try_for_each(|it| fs::File::options().append(true).open(it)?.set_modified(now));
        }
        // In a folder of its own, whatever appears is this run's.
        let own_folder = out.join(&self.output).with_added_extension("run");
        fs::create_dir_all(&own_folder)?;
        let made = self.make_in(&own_folder).and_then(|()| self.move_out_of(&own_folder, out));
        fs::remove_dir_all(&own_folder).and(made)
    }

    fn make_in(&self, own_folder: &Path) -> io::Result<()> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg("-o").arg(own_folder.join(file_name(&self.output)));
        let ran = command.current_dir(&self.folder).stdin(Stdio::null()).output()?;
        if ran.status.success() {
            return Ok(());
        }
        let (errors, ..) = encoding_rs::UTF_8.decode(&ran.stderr);
        let cause = errors.lines().find(|line| line.contains("error")).or(errors.lines().next());
        let cause = cause.map_or(ran.status.to_string(), str::to_owned);
        Err(io::Error::other(format!("--tblgen failed: {cause}")))
    }

    fn move_out_of(&self, own_folder: &Path, out: &Path) -> io::Result<()> {
        let mut stamp = format!("{}\n", self.stamp);
        for entry in fs::read_dir(own_folder)? {
            let name = entry?.file_name();
            fs::rename(own_folder.join(&name), out.join(folder_of(&self.output)).join(&name))?;
            stamp += &format!("{}\n", name.display());
        }
        fs::write(self.stamp_path(out), stamp)
    }

    fn stamp_path(&self, out: &Path) -> PathBuf {
        out.join(&self.output).with_added_extension("stamp")
    }
}
