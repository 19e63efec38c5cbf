//! `--tblgen PROGRAM`: makes the generated files with the user's `llvm-tblgen`, by the tree's rules.
//!
//! The user chose the program, but the rules come with the tree. So only options that are known to
//! be harmless are passed on, and a root that includes a file outside the tree is not run at all.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use rayon::prelude::*;
use tdgrok_tablegen::{TokenClass, tokens};
use xxhash_rust::xxh3::Xxh3;

use crate::roots::{Root, Rule, file_name, folder_of};
use crate::tree::Tree;
use crate::{Error, Progress};

/// Options that only choose what is written, besides `-gen-*` and `-D`.
const SAFE_OPTIONS: [&str; 14] = [
    "asmparsernum",
    "asmwriternum",
    "combiners",
    "gisel-extended-llt",
    "ignore-fully-defined-operands",
    "ignore-non-decodable-operands",
    "instr-info-expand-mi-operand-info",
    "intrinsic-prefix",
    "match-prefix",
    "num-to-skip-size",
    "omit-comments",
    "sdnode-namespace",
    "specialize-decoders-per-bitwidth",
    "suppress-per-hwmode-duplicates",
];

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
struct Job {
    /// Relative to the build folder.
    output: String,
    arguments: Vec<OsString>,
    /// Stands for the program, the arguments and the sources.
    stamp: String,
}

/// Brings the build folder `out` up to date. A file that fails is left out, and the tree notes why.
pub(crate) fn generate(
    program: &Path,
    tree: &Tree,
    roots: &[&Root],
    out: &Path,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let cannot =
        |action: &str, cause: io::Error| Error::Tblgen(format!("cannot {action}: {cause}"));
    fs::create_dir_all(out).map_err(|cause| cannot(&format!("create {}", out.display()), cause))?;
    // A bare name is looked up on the PATH; any other is relative to us, and not to `out`.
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

    let mut jobs: Vec<Job> =
        roots.iter().flat_map(|root| jobs_of(root, tree, out, &version)).collect();
    jobs.sort_by(|left, right| left.output.cmp(&right.output));
    jobs.dedup_by(|later, first| later.output == first.output);
    remove_outdated(out, &jobs)
        .map_err(|cause| cannot(&format!("clean {}", out.display()), cause))?;

    progress.stage("Generating with --tblgen", jobs.len());
    let run = |job: &Job| {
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
            failures.iter().for_each(|(output, cause)| tree.refuse(output, cause));
            Ok(())
        }
    }
}

impl Job {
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
            .current_dir(out)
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

fn jobs_of(root: &Root, tree: &Tree, out: &Path, version: &[u8]) -> Vec<Job> {
    let rules = rules_of(root);
    if rules.is_empty() {
        return Vec::new();
    }
    let dirs: Vec<PathBuf> = root.include_dirs.iter().map(|dir| tree.disk_path(dir)).collect();
    let mut hasher = Xxh3::new();
    version.hash(&mut hasher);
    if let Err(cause) =
        hash_sources(root, tree, &[&[out.to_owned()], &dirs[..]].concat(), &mut hasher)
    {
        tree.refuse(&format!("what {} generates", root.path), &cause);
        return Vec::new();
    }
    let job = |rule: Rule| {
        let defines = root.defines.iter().map(|define| format!("-D{define}"));
        let options: Vec<String> = rule.arguments.into_iter().chain(defines).collect();
        if let Some(option) = options.iter().find(|option| !is_safe(option)) {
            tree.refuse(
                &rule.output,
                &format!("its rule has the option `{option}`, which is not known to be safe"),
            );
            return None;
        }
        let mut arguments: Vec<OsString> = options.into_iter().map(OsString::from).collect();
        arguments.extend(dirs.iter().flat_map(|dir| ["-I".into(), dir.into()]));
        arguments.push(tree.disk_path(&root.path).into());
        let mut hasher = hasher.clone();
        arguments.hash(&mut hasher);
        Some(Job { output: rule.output, arguments, stamp: format!("{:032x}", hasher.digest128()) })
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

fn is_safe(option: &str) -> bool {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let is_plain = |text: &str| {
        text.chars()
            .all(|character| character.is_ascii_alphanumeric() || "_-,:".contains(character))
    };
    let bare = name.trim_start_matches('-');
    let is_known = bare.starts_with("gen-")
        || name.starts_with("-D") && name.len() > 2
        || SAFE_OPTIONS.contains(&bare);
    is_known && is_plain(name) && is_plain(value)
}

/// Follows every `include` as the program will, through `search_path`, and checks that it gets the
/// file that we would.
fn hash_sources(
    root: &Root,
    tree: &Tree,
    search_path: &[PathBuf],
    hasher: &mut Xxh3,
) -> Result<(), String> {
    let mut seen = BTreeSet::from([root.path.clone()]);
    let mut pending = vec![root.path.clone()];
    while let Some(path) = pending.pop() {
        let source = tree.source(&path).ok_or_else(|| format!("{path} cannot be read"))?;
        source.hash.hash(hasher);
        let words = tokens(&source.text)
            .filter(|(class, _)| !matches!(class, TokenClass::Comment | TokenClass::Directive));
        let words: Vec<&str> = words.map(|(_, range)| &source.text[range]).collect();
        for [_, quoted] in words.array_windows().filter(|[keyword, _]| *keyword == "include") {
            let name = quoted.trim_matches('"');
            let theirs = search_path.iter().find_map(|dir| dir.join(name).canonicalize().ok());
            let ours = tree.resolve_include(name, &path, &root.include_dirs).ok();
            let is_same =
                theirs == ours.as_ref().and_then(|ours| tree.disk_path(ours).canonicalize().ok());
            if !is_same || name.contains('\\') {
                return Err(format!("{path} includes {quoted}, which is outside the tree"));
            }
            pending.extend(ours.filter(|included| seen.insert(included.clone())));
        }
    }
    Ok(())
}

/// Leaves only the outputs that `jobs` would make again just as they are, with their stamps.
fn remove_outdated(out: &Path, jobs: &[Job]) -> io::Result<()> {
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
