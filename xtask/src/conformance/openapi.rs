//! The OpenAPI document before a validator, and the API before requests that are made from it.

use std::fs;

use anyhow::{Result, ensure};

use super::sampling::Sampling;
use crate::project::IndexInput;
use crate::{folders, tools};

const CASES_FOR_A_ROUTE: usize = 200;
const CASES_IN_SAMPLE: usize = 25;

pub(super) fn on_demo(sampling: Sampling) -> Result<()> {
    let (mut validator, mut schemathesis) =
        (tools::program("openapi-spec-validator")?, tools::program("schemathesis")?);
    let data = IndexInput::demo().index()?;
    let (server, folder) = (data.serve()?, tempfile::tempdir()?);
    let document = folder.path().join("openapi.json");
    fs::write(&document, server.get("/api/openapi.json")?)?;
    ensure!(validator.arg(&document).status()?.success(), "the document is not valid");

    // It leaves a cache in the folder that it runs in.
    schemathesis.current_dir(folder.path()).env("NO_PROXY", "127.0.0.1").arg("--no-color");
    schemathesis.arg("--config-file").arg(folders::workspace().join(".ci/schemathesis.toml"));
    schemathesis.arg("run").arg(&document).args(["--url", &server.origin(), "--checks", "all"]);
    let cases = sampling.size(CASES_FOR_A_ROUTE, CASES_IN_SAMPLE).to_string();
    schemathesis.args(["--seed", &sampling.random().u32(..).to_string(), "--max-examples", &cases]);
    ensure!(schemathesis.status()?.success(), "schemathesis found a fault");
    Ok(())
}
