//! The program that the user named, and its siblings from the same installation.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use crate::Error;

/// The tree names the project of each rule, so only these may ever choose a program.
const PROJECTS: [&str; 3] = ["llvm", "mlir", "clang"];

pub(super) struct Program {
    pub(super) path: PathBuf,
    /// This changes whenever the program does.
    pub(super) version: Vec<u8>,
}

/// There is one for each of [`PROJECTS`], where it was found.
pub(super) struct Programs([Option<Program>; 3]);

impl Programs {
    /// From `bin/llvm-tblgen-19` it goes on to `bin/mlir-tblgen-19`. Any other name is LLVM's program.
    pub(super) fn beside(given: &Path) -> Result<Programs, Error> {
        let given = Program::at(given).map_err(|cause| {
            Error::Tblgen(format!(
                "cannot run the program given to --tblgen: {cause}; give the path of an llvm-tblgen"
            ))
        })?;
        let name = given.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let [own, others @ ..] = PROJECTS.map(|project| format!("{project}-tblgen"));
        let own = others.into_iter().find(|it| name.contains(it)).unwrap_or(own);
        Ok(Programs(PROJECTS.map(|project| {
            let wanted = format!("{project}-tblgen");
            let is_named = wanted == own || name.contains(&own);
            let path = given.path.with_file_name(name.replacen(&own, &wanted, 1));
            is_named.then(|| Program::at(&path).ok())?
        })))
    }

    pub(super) fn of_project(&self, project: &str) -> Result<&Program, String> {
        match PROJECTS.iter().position(|&known| known == project) {
            Some(position) => self.0[position].as_ref().ok_or_else(|| {
                format!("there is no {project}-tblgen beside the program given to --tblgen")
            }),
            None => Err(format!("its rule needs {project}-tblgen, which --tblgen does not run")),
        }
    }
}

impl Program {
    /// A bare name is on the PATH.
    fn at(path: &Path) -> io::Result<Program> {
        let is_bare = path.components().count() == 1;
        let path = if is_bare { path.to_owned() } else { std::path::absolute(path)? };
        let ran = Command::new(&path).arg("--version").stdin(Stdio::null()).output();
        let ran = ran.map_err(|cause| io::Error::other(format!("{}: {cause}", path.display())))?;
        // A developer's own llvm-tblgen changes without its version doing so.
        let built = fs::metadata(&path).and_then(|metadata| metadata.modified()).ok();
        let version = [format!("{path:?} {built:?}").into_bytes(), ran.stdout].concat();
        Ok(Program { path, version })
    }
}
