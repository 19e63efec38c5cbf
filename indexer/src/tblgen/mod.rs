//! `--tblgen PROGRAM`: makes the generated files with the user's `llvm-tblgen`, by the tree's rules.

mod safety;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use rayon::prelude::*;
use tdgrok_store::Progress;
use xxhash_rust::xxh3::Xxh3;

use crate::Error;
use crate::paths::{file_name, folder_of};
use crate::recipe::{Root, Rule};
use crate::tree::{Disk, Tree, real_folder};

/// What is made for a target that no CMake file describes.
const USUAL_BACKENDS: [(&str, &str); 8] = [
    ("AsmMatcher", "-gen-asm-matcher"),
    ("AsmWriter", "-gen-asm-writer"),
    ("DAGISel", "-gen-dag-isel"),
    ("DisassemblerTables", "-gen-disassembler"),
    ("InstrInfo", "-gen-instr-info"),
    ("MCCodeEmitter", "-gen-emitter"),
    ("RegisterInfo", "-gen-register-info"),
    ("SubtargetInfo", "-gen-subtarget"),
];

/// One run of the program.
struct Invocation {
    /// The path of the generated file within the build folder.
    output: String,
    /// The program looks for includes here first, so it is the first of the `-I` folders.
    folder: PathBuf,
    arguments: Vec<OsString>,
    /// A hash of the program, the arguments and the sources.
    stamp: String,
}

/// Brings the build folder `out` up to date. A file that fails is left out, and the tree notes why.
pub(crate) fn generate(
    program: &Path,
    tree: &Tree<Disk>,
    roots: &[Root],
    out: &Path,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let cannot =
        |action: &str, cause: io::Error| Error::Tblgen(format!("cannot {action}: {cause}"));
    fs::create_dir_all(out).map_err(|cause| cannot(&format!("create {}", out.display()), cause))?;
    // The program runs in another folder, so paths are made absolute. A bare name is on the PATH.
    let out = &real_folder("build folder", out)?;
    let program = match program.components().count() {
        1 => Ok(program.to_owned()),
        _ => std::path::absolute(program),
    };
    let (program, version) = program
        .and_then(|program| Ok((program.clone(), version_of(&program)?)))
        .map_err(|cause| {
            Error::Tblgen(format!(
                "cannot run the program given to --tblgen: {cause}; give the path of an llvm-tblgen"
            ))
        })?;

    let mut jobs: Vec<Invocation> =
        roots.iter().flat_map(|root| jobs_of(root, tree, &version)).collect();
    jobs.sort_by(|left, right| left.output.cmp(&right.output));
    jobs.dedup_by(|later, first| later.output == first.output);
    remove_outdated(out, &jobs)
        .map_err(|cause| cannot(&format!("clean {}", out.display()), cause))?;

    progress.stage("Generating with --tblgen", jobs.len());
    let run = |job: &Invocation| {
        let outcome = job.run(&program, out);
        progress.step(file_name(&job.output));
        outcome.err().map(|cause| (job.output.clone(), cause))
    };
    let failures: Vec<_> = jobs.par_iter().with_max_len(1).filter_map(run).collect();
    match failures.first() {
        Some((output, cause)) if failures.len() == jobs.len() => Err(Error::Tblgen(format!(
            "{} made no file; for {output}, {cause}; give an llvm-tblgen of the tree's own version",
            program.display()
        ))),
        _ => {
            failures.iter().for_each(|(output, cause)| tree.leave_out(output, cause));
            Ok(())
        }
    }
}

impl Invocation {
    fn run(&self, program: &Path, out: &Path) -> io::Result<()> {
        let output = out.join(&self.output);
        if output.exists() {
            // Its sources are unchanged, even if they were saved again: it is not stale.
            return fs::File::options()
                .append(true)
                .open(&output)?
                .set_modified(std::time::SystemTime::now());
        }
        fs::create_dir_all(out.join(folder_of(&self.output)))?;
        let mut command = Command::new(program);
        let ran = command
            .args(&self.arguments)
            .arg("-o")
            .arg(&output)
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .output()?;
        if !ran.status.success() {
            let (errors, ..) = encoding_rs::UTF_8.decode(&ran.stderr);
            let cause =
                errors.lines().find(|line| line.contains("error")).or(errors.lines().next());
            _ = fs::remove_file(&output);
            return Err(io::Error::other(format!(
                "--tblgen failed: {}",
                cause.map_or(ran.status.to_string(), str::to_owned)
            )));
        }
        fs::write(stamp_path(&output), &self.stamp)
    }
}

fn version_of(program: &Path) -> io::Result<Vec<u8>> {
    let ran = Command::new(program).arg("--version").stdin(Stdio::null()).output();
    let ran = ran.map_err(|cause| io::Error::other(format!("{}: {cause}", program.display())))?;
    // A developer's own llvm-tblgen changes without its version doing so.
    let built = fs::metadata(program).and_then(|metadata| metadata.modified()).ok();
    Ok([format!("{program:?} {built:?}").into_bytes(), ran.stdout].concat())
}

fn jobs_of(root: &Root, tree: &Tree<Disk>, version: &[u8]) -> Vec<Invocation> {
    let rules = rules_of(root);
    if rules.is_empty() {
        return Vec::new();
    }
    let dirs = root.include_dirs.iter().map(|dir| tree.files.disk_path(dir));
    let dirs: Vec<PathBuf> = dirs.filter(|dir| dir.is_dir()).collect();
    let sources = match safety::source_hashes(root, tree, &dirs) {
        Ok(hashes) => hashes,
        Err(cause) => {
            tree.leave_out(&format!("what {} generates", root.path), &cause);
            return Vec::new();
        }
    };
    let job = |rule: Rule| {
        let defines = root.defines.iter().map(|define| format!("-D{define}"));
        let options: Vec<String> = rule.arguments.into_iter().chain(defines).collect();
        if let Some(option) = options.iter().find(|option| !safety::is_safe_option(option)) {
            tree.leave_out(
                &rule.output,
                &format!("its rule has the option `{option}`, which is not known to be safe"),
            );
            return None;
        }
        let mut arguments: Vec<OsString> = options.into_iter().map(OsString::from).collect();
        arguments.extend(dirs.iter().flat_map(|dir| ["-I".into(), dir.into()]));
        arguments.push(tree.files.disk_path(&root.path).into());
        let mut hasher = Xxh3::new();
        (version, &sources, &arguments).hash(&mut hasher);
        let (folder, stamp) = (dirs.first()?.clone(), format!("{:032x}", hasher.digest128()));
        Some(Invocation { output: rule.output, folder, arguments, stamp })
    };
    rules.into_iter().filter_map(job).collect()
}

fn rules_of(root: &Root) -> Vec<Rule> {
    match &root.target {
        // A root that only extends a target's own, such as AMDGPUGISel.td, would make the same files.
        Some(target) if root.rules.is_empty() && !root.path.ends_with("GISel.td") => {
            (USUAL_BACKENDS.iter())
                .map(|(name, backend)| Rule {
                    output: format!("{}/{target}Gen{name}.inc", folder_of(&root.path))
                        .trim_start_matches('/')
                        .to_owned(),
                    arguments: vec![(*backend).to_owned()],
                    is_llvm: true,
                })
                .collect()
        }
        _ => root.rules.iter().filter(|rule| rule.is_llvm).cloned().collect(),
    }
}

/// Leaves only the outputs that `jobs` would make again just as they are, with their stamps.
fn remove_outdated(out: &Path, jobs: &[Invocation]) -> io::Result<()> {
    let outputs = jobs.iter().map(|job| (out.join(&job.output), job));
    let current = outputs.filter(|(output, job)| {
        fs::read_to_string(stamp_path(output)).is_ok_and(|stamp| stamp == job.stamp)
    });
    let kept: BTreeSet<PathBuf> =
        current.flat_map(|(output, _)| [stamp_path(&output), output]).collect();
    for entry in ignore::WalkBuilder::new(out).standard_filters(false).build() {
        let path = entry.map_err(io::Error::other)?.into_path();
        if path.is_file() && !kept.contains(&path) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn stamp_path(output: &Path) -> PathBuf {
    output.with_added_extension("stamp")
}
