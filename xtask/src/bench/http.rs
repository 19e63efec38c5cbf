//! Whole HTTP requests, beside one run of ripgrep or llvm-mc, and under load.
//!
//! The server caches no answers, so repeating a request measures its work. Each figure is the median
//! of several runs after one to warm up, for the peer too.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::serving::Serving;
use crate::{builds, measure, tools};

const RUNS: usize = 21;
const API: &str = "/api/v1/projects/llvm";
const MATCHER: &str = "gen/lib/Target/AMDGPU/AMDGPUGenAsmMatcher.inc";

/// A rare name, a common one, and one that fills the generated files.
const NAMES: [&str; 3] = ["getSubRegs", "S_MOV_B32", "MCK_VGPR_32"];
/// Each regex, and the same as a URL spells it.
const REGEXES: [(&str, &str); 3] = [
    (r"S_[GS]ETREG_B32_gfx\d+", "S_%5BGS%5DETREG_B32_gfx%5Cd%2B"),
    (r"def \w+ : SubtargetFeature", "def+%5Cw%2B+:+SubtargetFeature"),
    (r"V_FMA_F(16|32)_e64", "V_FMA_F(16%7C32)_e64"),
];

/// LLVM 19's whole tree with its generated files, as the project `llvm`.
struct Llvm {
    server: Serving,
    data: tempfile::TempDir,
}

pub(super) fn requests() -> Result<()> {
    tools::program("rg")?;
    let Llvm { server, data: _data } = Llvm::serve()?;
    let files = indexed_files(&server)?;
    let ripgrep = |arguments: &[&str]| {
        median(|| {
            measure::once(
                tools::program("rg")?.arg("-n").args(arguments).args(files.iter().map(|it| &it.1)),
            )
        })
    };

    measure::header(&["Request", "tdgrok, ms", "Peer, ms", "Times faster"]);
    let compare = |work: &str, url: &str, peer_name: &str, peer: f64| -> Result<()> {
        let ours = median(|| server.get(url))?;
        let (peer_time, ratio) = (format!("{peer_name}: {peer:.1}"), format!("{:.1}", peer / ours));
        measure::row(&[&work.replace('|', "\\|"), &format!("{ours:.2}"), &peer_time, &ratio]);
        Ok(())
    };
    for name in NAMES {
        let peer = ripgrep(&["-wF", name])?;
        let urls = [format!("{API}/refs?name={name}"), format!("/search?refs={name}")];
        compare(&format!("References to `{name}`, API"), &urls[0], "ripgrep", peer)?;
        compare(&format!("References to `{name}`, page"), &urls[1], "ripgrep", peer)?;
    }
    for (regex, encoded) in REGEXES {
        let peer = ripgrep(&["-i", regex])?;
        let urls = [format!("{API}/search?q=/{encoded}/"), format!("/search?full=/{encoded}/")];
        compare(&format!("Regex `{regex}`, API"), &urls[0], "ripgrep", peer)?;
        compare(&format!("Regex `{regex}`, page"), &urls[1], "ripgrep", peer)?;
    }
    let peer = ripgrep(&["-wF", NAMES[0]])?;
    let largest = files.iter().max_by_key(|(_, file)| file.metadata().map_or(0, |it| it.len()));
    let largest = &largest.context("no file is indexed")?.0;
    for line in [1, 250_000] {
        let url = format!("/xref/llvm/{largest}?line={line}");
        compare(&format!("Line {line} of the largest file"), &url, "ripgrep", peer)?;
    }

    let peer = llvm_mc("v_fma_f32 v0, v1, v2, v3")?;
    let on = "target=AMDGPU&cpu=gfx1100";
    compare("Encode", &format!("{API}/encode?{on}&text=v_fma_f32+v0,v1,v2,v3"), "llvm-mc", peer)?;
    compare("Decode", &format!("{API}/decode?{on}&bytes=00+00+13+d6+01+05+0e+04"), "llvm-mc", peer)
}

/// A minute of mixed requests on 64 connections.
pub(super) fn load() -> Result<()> {
    let mut wrk = tools::program("wrk")?;
    let Llvm { server, data } = Llvm::serve()?;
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
    let peak = server.peak_mebibytes()?;
    measure::header(&["Requests a second", "Median", "99th percentile", "Failures", "Peak memory"]);
    measure::row(&[
        &figure("Requests/sec:")?,
        &figure("50%")?,
        &figure("99%")?,
        &failures.unwrap_or("0"),
        &format!("{peak:.0} MiB"),
    ]);
    ensure!(failures.is_none(), "some requests failed:\n{report}");
    Ok(())
}

/// A query on one project should not notice nine others.
pub(super) fn projects() -> Result<()> {
    let Llvm { server, data } = Llvm::serve()?;
    let urls = [
        format!("{API}/refs?name=S_MOV_B32"),
        format!("{API}/search?q=/{}/", REGEXES[0].1),
        "/record/llvm/V_FMA_F32_e64_gfx11".to_owned(),
    ];
    let times = || urls.iter().map(|url| median(|| server.get(url))).collect::<Result<Vec<_>>>();
    let alone = times()?;

    let others = ["ARM", "AArch64", "Hexagon", "Mips", "NVPTX", "PowerPC", "RISCV", "Sparc", "X86"];
    for target in others {
        index(data.path(), &["--name", target, "--only", target])?;
    }
    for target in others {
        server.get(&format!("/search?project={target}&full=isa:RegisterClass"))?;
        server.get(&format!("/record/{target}/COPY"))?;
    }
    measure::header(&["Request", "Alone, ms", "Among ten projects, ms"]);
    for ((url, alone), among) in urls.iter().zip(alone).zip(times()?) {
        measure::row(&[&format!("`{url}`"), &format!("{alone:.2}"), &format!("{among:.2}")]);
    }
    Ok(())
}

impl Llvm {
    fn serve() -> Result<Self> {
        let data = tempfile::tempdir()?;
        index(data.path(), &["--name", "llvm", "--build", &builds::folder(19)?.to_string_lossy()])?;
        Ok(Self { server: Serving::start(data.path())?, data })
    }
}

fn index(data: &Path, flags: &[&str]) -> Result<()> {
    let mut index = tools::tdgrok()?;
    tools::output(index.arg("index").arg(tools::tree(19)?).arg("--data").arg(data).args(flags))?;
    Ok(())
}

/// Each file's path in the project, and on the disk.
fn indexed_files(server: &Serving) -> Result<Vec<(String, PathBuf)>> {
    let (tree, build) = (tools::tree(19)?, builds::folder(19)?);
    let reply = server.json(&format!("{API}/files?limit=10000"))?;
    ensure!(reply["next"].is_null(), "there are more files than one page has");
    let paths =
        reply["files"].as_array().into_iter().flatten().filter_map(|it| it["path"].as_str());
    let on_disk =
        |path: &str| path.strip_prefix("gen/").map_or(tree.join(path), |it| build.join(it));
    Ok(paths.map(|path| (path.to_owned(), on_disk(path))).collect())
}

/// The faster of llvm-mc 19 and 22 on one instruction, in milliseconds.
fn llvm_mc(instruction: &str) -> Result<f64> {
    let source = tempfile::NamedTempFile::new()?;
    std::fs::write(&source, instruction)?;
    let time = |version| {
        median(|| {
            let mut peer = tools::llvm("mc", version)?;
            peer.args(["-triple=amdgcn", "-mcpu=gfx1100", "-show-encoding"]).arg(source.path());
            measure::once(peer.stdin(Stdio::null()))
        })
    };
    Ok(time(19)?.min(time(22)?))
}

/// In milliseconds.
fn median<T>(mut run: impl FnMut() -> Result<T>) -> Result<f64> {
    run()?;
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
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
