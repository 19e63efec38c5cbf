use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

pub(crate) const TDGROK: &str = env!("CARGO_BIN_EXE_tdgrok");

/// A temporary working folder, with the data folder `data` in it.
pub(crate) struct Workspace(TempDir);

pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Workspace {
    pub(crate) fn new(files: &[(&str, &str)]) -> Workspace {
        let workspace = Workspace(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| workspace.write(path, text));
        workspace
    }

    /// The data folder starts as a copy of the one that was frozen in this format.
    pub(crate) fn with_format(format: u32) -> Workspace {
        let workspace = Workspace::new(&[]);
        copy_folder(&in_repository(&format!("tests/formats/{format}")), &workspace.path("data"));
        workspace
    }

    /// A project with the small ARM and RISC-V targets that the `isa` crate is tested on.
    pub(crate) fn with_small_targets() -> Workspace {
        let workspace = Workspace::new(&[]);
        for (path, source) in [
            ("tree/base/Target.td", "demo/base/Target.td"),
            ("tree/arm.td", "isa/src/tests/arm.td"),
            ("tree/riscv.td", "isa/src/tests/riscv.td"),
        ] {
            workspace.write(path, &fs::read_to_string(in_repository(source)).unwrap());
        }
        workspace.write("tree/cmake/Modules/LLVMVersion.cmake", "set(LLVM_VERSION_MAJOR 19)\n");
        workspace.stdout("index tree");
        workspace
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    /// A command to run in this folder, with its output captured.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("TDGROK_DATA", "data");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs tdgrok with arguments that spaces separate.
    pub(crate) fn run(&self, arguments: &str) -> Run {
        self.command(TDGROK).args(arguments.split(' ')).output().unwrap().into()
    }

    pub(crate) fn piped(&self, arguments: &str, input: &[u8]) -> Run {
        fs::write(self.path("input"), input).unwrap();
        let input = fs::File::open(self.path("input")).unwrap();
        self.command(TDGROK).args(arguments.split(' ')).stdin(input).output().unwrap().into()
    }

    /// The standard output of a run that must succeed.
    pub(crate) fn stdout(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(0), "tdgrok {arguments}: {}", run.stderr);
        run.stdout
    }

    pub(crate) fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.stdout(arguments)).unwrap()
    }

    /// The standard error of a run that must fail on bad input.
    pub(crate) fn failure(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(1), "tdgrok {arguments}: {}", run.stderr);
        run.stderr
    }

    /// The sorted names in a folder.
    pub(crate) fn entries(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        let mut names: Vec<_> = entries.map(|it| it.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { status: output.status.code(), stdout, stderr }
    }
}

pub(crate) fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub(crate) fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    let entries = fs::read_dir(from).unwrap_or_else(|error| panic!("{}: {error}", from.display()));
    for entry in entries.map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}
