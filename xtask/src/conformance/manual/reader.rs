//! Reads the manuals of LLVM 19 through the API, as any client would.

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::codec::Encoding;
use crate::conformance::Sampling;
use crate::llvm_mc::LlvmMc;
use crate::machines::Machine;
use crate::project::{DataFolder, IndexInput};
use crate::server::Server;
use crate::{json, tools};

/// How many wrong claims a row of a table prints.
const FAULTS_SHOWN: usize = 8;

pub(super) struct Manuals {
    server: Server,
    pub(super) data: DataFolder,
}

#[derive(Deserialize)]
pub(super) struct Article {
    pub(super) name: String,
    pub(super) cpus: Vec<String>,
    pub(super) forms: Vec<Form>,
}

#[derive(Deserialize)]
pub(super) struct Form {
    pub(super) record: String,
    pub(super) cpus: Vec<String>,
    pub(super) headline: Option<String>,
    pub(super) written_as: Option<String>,
    pub(super) restriction: Option<String>,
    pub(super) diagram: Option<serde::de::IgnoredAny>,
    pub(super) example: Option<Example>,
    pub(super) llvm_mc: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Example {
    pub(super) text: String,
    pub(super) bytes: String,
}

impl Manuals {
    pub(super) fn of_llvm_19() -> Result<Manuals> {
        let data = IndexInput::llvm(19)?.index()?;
        Ok(Manuals { server: data.serve()?, data })
    }

    pub(super) fn read<T: DeserializeOwned>(&self, target: &str, page: &str) -> Result<T> {
        let url = format!("/api/v1/projects/llvm-19/manual/{target}/{page}");
        serde_json::from_str(&self.server.get(&url)?).with_context(|| url)
    }

    /// The targets that have encodings, and that this build of llvm-mc has too.
    pub(super) fn assembled_targets(&self) -> Result<Vec<String>> {
        let known = tools::text(tools::llvm("mc", 19)?.arg("--version"))?;
        let listed = self.server.json("/api/v1/projects/llvm-19/targets")?;
        let encoded =
            json::items(&listed["targets"]).iter().filter(|it| it["fidelity"].is_string());
        let names = encoded.map(|target| json::text(&target["name"]).to_owned());
        // llvm-mc lists R600 and XCore, but has no assembler for them.
        let is_built = |name: &String| {
            !["R600", "XCore"].contains(&name.as_str())
                && known.contains(&format!(" {}", name.to_lowercase().replace("amdgpu", "amdgcn")))
        };
        let (built, others): (Vec<_>, Vec<_>) = names.partition(is_built);
        println!("This llvm-mc cannot assemble {}, which are not compared.\n", others.join(", "));
        Ok(built)
    }

    /// The names in one of a manual's lists. `query` filters it.
    pub(super) fn names(&self, target: &str, list: &str, query: &str) -> Result<Vec<String>> {
        let reply: serde_json::Value = self.read(target, &format!("{list}?limit=10000&{query}"))?;
        let names = json::items(&reply[list]).iter().map(|row| json::text(&row["name"]).to_owned());
        Ok(names.filter(|name| !name.is_empty()).collect())
    }

    /// An empty `cpu` gives the forms of every CPU.
    pub(super) fn article(&self, target: &str, word: &str, cpu: &str) -> Result<Article> {
        let word: String = word.bytes().map(|byte| format!("%{byte:02X}")).collect();
        self.read(target, &format!("instructions/{word}?limit=10000&cpu={cpu}"))
    }

    /// The page of each mnemonic or, for a sample, of `count` of them.
    pub(super) fn articles(
        &self,
        target: &str,
        cpu: &str,
        sampling: Sampling,
        count: usize,
    ) -> Result<Vec<Article>> {
        let words =
            sampling.choose(self.names(target, "instructions", &format!("cpu={cpu}"))?, count);
        words.par_iter().map(|word| self.article(target, word, cpu)).collect()
    }
}

/// Runs llvm-mc with options as the manual shows them.
pub(super) fn assemble(
    target: &str,
    options: &str,
    lines: &[String],
) -> Result<Vec<Option<Encoding>>> {
    let option =
        |name: &str| options.split(' ').find_map(|it| it.strip_prefix(name)).unwrap_or_default();
    let machine = Machine {
        target,
        triple: option("-triple="),
        cpu: option("-mcpu="),
        features: option("-mattr="),
        is_intel: option("-x86-asm-syntax=") == "intel",
    };
    LlvmMc { version: 19, machine }.assemble(lines)
}

/// The share of the claims that are right, in percent.
pub(super) fn percent_right(claims: usize, faults: &[String]) -> f64 {
    100.0 * (claims - faults.len()) as f64 / claims as f64
}

pub(super) fn print_faults(faults: &[String]) {
    faults.iter().take(FAULTS_SHOWN).for_each(|fault| eprintln!("    {fault}"));
}
