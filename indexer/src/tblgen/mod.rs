//! `--tblgen PROGRAM`: makes the generated files with the user's programs, by the tree's rules.

mod invocation;
mod programs;
mod safety;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use tdgrok_store::Progress;
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

use self::invocation::Invocation;
use self::programs::Programs;
use crate::Error;
use crate::paths::{file_name, folder_of};
use crate::recipe::{Root, Rule};
use crate::tree::{Disk, Tree, is_build_output, real_folder};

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

/// Keeps a build folder up to date. A file that fails is left out, and the tree notes why.
pub(crate) struct Generator<'a> {
    programs: Programs,
    out: PathBuf,
    progress: &'a dyn Progress,
}

impl<'a> Generator<'a> {
    pub(crate) fn new(
        program: &Path,
        out: &Path,
        progress: &'a dyn Progress,
    ) -> Result<Self, Error> {
        fs::create_dir_all(out).map_err(|cause| cannot("create", out, &cause))?;
        // The programs run in another folder, so paths are made absolute.
        let out = real_folder("build folder", out)?;
        Ok(Generator { programs: Programs::beside(program)?, out, progress })
    }

    /// Runs only the rules that make `.td` files, and tells whether there are any.
    pub(crate) fn make_tablegen(&self, tree: &Tree<Disk>, roots: &[Root]) -> bool {
        let jobs = self.jobs(tree, roots, |output| output.ends_with(".td"));
        // One that fails is tried again with the rest, and reported then.
        jobs.par_iter().for_each(|job| _ = job.run(&self.out));
        !jobs.is_empty()
    }

    pub(crate) fn make_all(&self, tree: &Tree<Disk>, roots: &[Root]) -> Result<(), Error> {
        let jobs = self.jobs(tree, roots, is_build_output);
        self.remove_outdated(&jobs).map_err(|cause| cannot("clean", &self.out, &cause))?;
        self.progress.stage("Generating with --tblgen", jobs.len());
        let run = |job: &'_ Invocation| {
            let outcome = job.run(&self.out);
            self.progress.step(file_name(&job.output));
            outcome.err().map(|cause| (job.output.clone(), job.program.clone(), cause))
        };
        let failures: Vec<_> = jobs.par_iter().with_max_len(1).filter_map(run).collect();
        match failures.first() {
            Some((output, program, cause)) if failures.len() == jobs.len() => {
                Err(Error::Tblgen(format!(
                    "{} made no file; for {output}, {cause}; give an llvm-tblgen of the tree's own version",
                    program.display()
                )))
            }
            _ => {
                failures.iter().for_each(|(output, _, cause)| tree.leave_out(output, cause));
                Ok(())
            }
        }
    }

    fn jobs(
        &self,
        tree: &Tree<Disk>,
        roots: &[Root],
        is_wanted: fn(&str) -> bool,
    ) -> Vec<Invocation> {
        let jobs_of = |root: &Root| {
            let mut rules = rules_of(root);
            rules.retain(|rule| is_wanted(&rule.output));
            if rules.is_empty() { Vec::new() } else { self.jobs_of(root, rules, tree) }
        };
        let mut jobs: Vec<Invocation> = roots.par_iter().flat_map_iter(jobs_of).collect();
        jobs.sort_by(|left, right| left.output.cmp(&right.output));
        jobs.dedup_by(|later, first| later.output == first.output);
        jobs
    }

    fn jobs_of(&self, root: &Root, rules: Vec<Rule>, tree: &Tree<Disk>) -> Vec<Invocation> {
        let dirs = root.include_dirs.iter().map(|dir| tree.files.disk_path(dir));
        let dirs: Vec<PathBuf> = dirs.filter(|dir| dir.is_dir()).collect();
        let sources = match safety::source_hashes(root, tree, &dirs) {
            Ok(hashes) => hashes,
            Err(cause) => {
                tree.leave_out(&format!("what {} generates", root.path), &cause);
                return Vec::new();
            }
        };
        let job = |rule: &Rule| {
            let program = self.programs.of_project(&rule.project)?;
            let defines = root.defines.iter().map(|define| format!("-D{define}"));
            let options: Vec<String> = rule.arguments.iter().cloned().chain(defines).collect();
            if let Some(option) = options.iter().find(|option| !safety::is_safe_option(option)) {
                return Err(format!(
                    "its rule has the option `{option}`, which is not known to be safe"
                ));
            }
            let mut arguments: Vec<OsString> = options.into_iter().map(OsString::from).collect();
            arguments.extend(dirs.iter().flat_map(|dir| ["-I".into(), dir.into()]));
            arguments.push(tree.files.disk_path(&root.path).into());
            let mut hasher = Xxh3::new();
            (&program.version, &sources, &arguments).hash(&mut hasher);
            Ok(Invocation {
                program: program.path.clone(),
                output: rule.output.clone(),
                folder: dirs.first().ok_or("its root has no folder")?.clone(),
                arguments,
                stamp: format!("{:032x}", hasher.digest128()),
            })
        };
        let noted =
            |rule: &Rule| job(rule).inspect_err(|cause| tree.leave_out(&rule.output, cause));
        rules.iter().flat_map(noted).collect()
    }

    /// Leaves only the files that `jobs` would make again just as they are, with their stamps.
    fn remove_outdated(&self, jobs: &[Invocation]) -> io::Result<()> {
        let kept: BTreeSet<PathBuf> =
            jobs.iter().filter_map(|job| job.current_files(&self.out)).flatten().collect();
        for entry in WalkDir::new(&self.out) {
            let path = entry?.into_path();
            if path.is_file() && !kept.contains(&path) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

fn cannot(action: &str, folder: &Path, cause: &io::Error) -> Error {
    Error::Tblgen(format!("cannot {action} {}: {cause}", folder.display()))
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
                    project: "llvm".to_owned(),
                })
                .collect()
        }
        _ => root.rules.clone(),
    }
}
