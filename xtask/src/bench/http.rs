//! Whole HTTP requests, beside one run of ripgrep or llvm-mc, and under load.
//!
//! The server caches no answers, so repeating a request measures its work. Each figure is the
//! median of several runs after one to warm up, for the peer too.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::{PEERS, measure};
use crate::json::{items, text};
use crate::project::{DataFolder, IndexInput};
use crate::server::Server;
use crate::table::Table;
use crate::tools;

const RUNS: usize = 21;
/// It takes more runs to tell two servers apart by a few percent.
const PAIRED_RUNS: usize = 301;
const API: &str = "/api/v1/projects/llvm";
const MATCHER: &str = "gen/lib/Target/AMDGPU/AMDGPUGenAsmMatcher.inc";

/// A rare name, a common one, and one that fills the generated files.
const NAMES: [&str; 3] = ["getSubRegs", "S_MOV_B32", "MCK_VGPR_32"];
/// Each regex is given plain, and as a URL spells it.
const REGEXES: [(&str, &str); 3] = [
    (r"S_[GS]ETREG_B32_gfx\d+", "S_%5BGS%5DETREG_B32_gfx%5Cd%2B"),
    (r"def \w+ : SubtargetFeature", "def+%5Cw%2B+:+SubtargetFeature"),
    (r"V_FMA_F(16|32)_e64", "V_FMA_F(16%7C32)_e64"),
];

pub(super) fn requests() -> Result<()> {
    tools::program("rg")?;
    let input = llvm_with_build()?;
    let data = input.index()?;
    let server = data.serve()?;
    let files = indexed_files(&server, &input)?;
    let ripgrep = |arguments: &[&str]| {
        let mut ripgrep = tools::program("rg")?;
        ripgrep.arg("-n").args(arguments).args(files.iter().map(|(_, file)| file));
        anyhow::Ok(("ripgrep", median_milliseconds(&ripgrep)?))
    };

    let table = Table::new(&["Request", "tdgrok, ms", "Peer, ms", "Times faster"]);
    let compare = |work: &str, url: &str, (name, peer): (&str, f64), least: f64| -> Result<()> {
        let ours = median_of_runs(|| milliseconds(&server, url))?;
        let speedup = table.at_least(peer / ours, least);
        table.row(&[&work, &format!("{ours:.2}"), &format!("{name}: {peer:.1}"), &speedup]);
        Ok(())
    };
    for name in NAMES {
        let (work, peer) = (format!("References to `{name}`"), ripgrep(&["-wF", name])?);
        compare(&format!("{work}, API"), &format!("{API}/refs?name={name}"), peer, 10.0)?;
        compare(&format!("{work}, page"), &format!("/search?refs={name}"), peer, 10.0)?;
    }
    for (regex, encoded) in REGEXES {
        let (work, peer) = (format!("Regex `{regex}`"), ripgrep(&["-i", regex])?);
        compare(&format!("{work}, API"), &format!("{API}/search?q=/{encoded}/"), peer, 3.0)?;
        compare(&format!("{work}, page"), &format!("/search?full=/{encoded}/"), peer, 3.0)?;
    }
    let peer = ripgrep(&["-wF", NAMES[0]])?;
    let largest = files.iter().max_by_key(|(_, file)| file.metadata().map_or(0, |it| it.len()));
    let largest = &largest.context("no file is indexed")?.0;
    for line in [1, 250_000] {
        let url = format!("/xref/llvm/{largest}?line={line}");
        compare(&format!("Line {line} of the largest file"), &url, peer, 2.0)?;
    }

    let (peer, on) =
        (("llvm-mc", llvm_mc("v_fma_f32 v0, v1, v2, v3")?), "target=AMDGPU&cpu=gfx1100");
    compare("Encode", &format!("{API}/encode?{on}&text=v_fma_f32+v0,v1,v2,v3"), peer, 10.0)?;
    compare("Decode", &format!("{API}/decode?{on}&bytes=00+00+13+d6+01+05+0e+04"), peer, 10.0)?;
    table.finish()
}

/// Sends a minute of mixed requests on 64 connections.
pub(super) fn load() -> Result<()> {
    let mut wrk = tools::program("wrk")?;
    let data = llvm_with_build()?.index()?;
    let server = data.serve()?;
    let urls = mixed_urls();
    urls.iter().try_for_each(|url| server.get(url).map(drop))?;

    let list: String = urls.iter().map(|url| format!("  \"{url}\",\n")).collect();
    let script = data.path().join("mixed.lua");
    let next = "function request() n = n % #urls + 1; return wrk.format(nil, urls[n]) end";
    std::fs::write(&script, format!("local urls = {{\n{list}}}\nlocal n = 0\n{next}\n"))?;
    wrk.args(["-t1", "-c64", "-d60s", "--timeout", "30s", "--latency", "-s"]).arg(script);
    let report = tools::text(wrk.args(["-H", "Accept-Encoding: gzip"]).arg(server.origin()))?;

    let value = |label: &str| {
        let line = report.lines().find_map(|line| line.trim_start().strip_prefix(label));
        line.map(str::trim)
    };
    let figure = |label| value(label).with_context(|| format!("wrk gave no {label}\n{report}"));
    let failures = value("Socket errors:").or(value("Non-2xx or 3xx responses:"));
    let table = Table::new(&[
        "Requests a second",
        "Median",
        "99th percentile",
        "Failures",
        "Peak memory, MiB",
    ]);
    table.row(&[
        &figure("Requests/sec:")?,
        &figure("50%")?,
        &figure("99%")?,
        &failures.unwrap_or("0"),
        &table.at_most(server.peak_mebibytes()?, 768.0),
    ]);
    ensure!(failures.is_none(), "some requests failed:\n{report}");
    table.finish()
}

/// A query on one project should not notice nine others. Two servers take turns, so that whatever
/// else the machine does falls on both alike.
pub(super) fn projects() -> Result<()> {
    let (one, ten) = (llvm_with_build()?.index()?, DataFolder::empty()?);
    tools::output(tools::program("cp")?.arg("-R").arg(one.path().join(".")).arg(ten.path()))?;
    let others = ["ARM", "AArch64", "Hexagon", "Mips", "NVPTX", "PowerPC", "RISCV", "Sparc", "X86"];
    for target in others {
        tools::output(&mut IndexInput::llvm(19)?.only(target).named(target).command(ten.path())?)?;
    }
    let servers = [one.serve()?, ten.serve()?];
    for target in others {
        servers[1].get(&format!("/search?project={target}&full=isa:RegisterClass"))?;
        servers[1].get(&format!("/record/{target}/COPY"))?;
    }

    let table = Table::new(&["Request", "Alone, ms", "Among ten projects, ms", "Times as long"]);
    for url in [
        format!("{API}/refs?name=S_MOV_B32"),
        format!("{API}/search?q=/{}/", REGEXES[0].1),
        "/record/llvm/V_FMA_F32_e64_gfx11".to_owned(),
    ] {
        let mut times = [Vec::new(), Vec::new()];
        for run in 0..PAIRED_RUNS {
            for side in [run % 2, 1 - run % 2] {
                times[side].push(milliseconds(&servers[side], &url)?);
            }
        }
        let [alone, among] = times.map(median);
        let ratio = table.at_most(among / alone, 1.15);
        table.row(&[&format!("`{url}`"), &format!("{alone:.2}"), &format!("{among:.2}"), &ratio]);
    }
    table.finish()
}

fn llvm_with_build() -> Result<IndexInput> {
    Ok(IndexInput::llvm_with_build(19)?.named("llvm"))
}

/// Each file's path in the project, and on the disk.
fn indexed_files(server: &Server, input: &IndexInput) -> Result<Vec<(String, PathBuf)>> {
    let reply = server.json(&format!("{API}/files?limit=10000"))?;
    ensure!(reply["next"].is_null(), "there are more files than one page has");
    let paths = items(&reply["files"]).iter().map(|file| text(&file["path"]));
    Ok(paths.map(|path| (path.to_owned(), input.on_disk(path))).collect())
}

/// The milliseconds that the faster release of llvm-mc takes for one instruction.
fn llvm_mc(instruction: &str) -> Result<f64> {
    let source = tempfile::NamedTempFile::new()?;
    std::fs::write(&source, instruction)?;
    let [old, new] = PEERS.map(|version| {
        let mut peer = tools::llvm("mc", version)?;
        peer.args(["-triple=amdgcn", "-mcpu=gfx1100", "-show-encoding"]).arg(source.path());
        median_milliseconds(&peer)
    });
    Ok(old?.min(new?))
}

fn milliseconds(server: &Server, url: &str) -> Result<f64> {
    let start = Instant::now();
    server.get(url)?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

fn median_milliseconds(command: &Command) -> Result<f64> {
    median_of_runs(|| Ok(measure::once(command)?.seconds * 1e3))
}

fn median_of_runs(run: impl Fn() -> Result<f64>) -> Result<f64> {
    run()?;
    Ok(median((0..RUNS).map(|_| run()).collect::<Result<_>>()?))
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn mixed_urls() -> Vec<String> {
    let amdgpu = "llvm/llvm/lib/Target/AMDGPU";
    let mut urls = vec![
        "/".to_owned(),
        format!("/xref/{amdgpu}/"),
        format!("/xref/{amdgpu}/SOPInstructions.td"),
        format!("/more/{amdgpu}/SIRegisterInfo.td?refs=getSubRegs"),
        "/symbol/llvm/SOPK_Real32_gfx10".to_owned(),
        "/record/llvm/V_FMA_F32_e64_gfx11".to_owned(),
        "/record/llvm/SH1ADD?target=RISCV".to_owned(),
        "/record/llvm/ADD32rr?target=X86".to_owned(),
        format!("{API}/records/anonymous_11261?target=NVPTX"),
        format!("{API}/symbols?name=MCK_OModSI"),
        "/api/v1/suggest?field=full&full=S_GETR".to_owned(),
        "/api/v1/search?def=getSubRegs".to_owned(),
        "/workbench/llvm?target=AMDGPU&cpu=gfx1100&text=v_add_f32+v0,1.0,v1".to_owned(),
        format!("{API}/decode?target=AMDGPU&cpu=gfx1030&bytes=01+f8+02+b9"),
        format!("{API}/encode?target=RISCV&cpu=generic-rv64&text=add+a0,a1,a2"),
    ];
    urls.extend([1, 60_000, 120_000].map(|line| format!("/xref/llvm/{MATCHER}?line={line}")));
    urls.extend(NAMES.map(|name| format!("{API}/refs?name={name}")));
    urls.extend(NAMES.map(|name| format!("/search?full={name}")));
    urls.extend(REGEXES.map(|(_, regex)| format!("{API}/search?q=/{regex}/")));
    urls
}
