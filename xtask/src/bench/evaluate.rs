//! The evaluator beside llvm-tblgen.

use std::sync::Mutex;

use anyhow::Result;

use crate::measure::{self, Cost};
use crate::roots::{self, Root};
use crate::tools;

const PEERS: [u32; 2] = [19, 22];

/// What a peer took on each target of the LLVM 19 tree.
#[derive(Clone)]
struct PeerRun {
    name: String,
    targets: Vec<(String, Cost)>,
}

pub(super) fn targets() -> Result<()> {
    let roots = roots::targets(&tools::tree(19)?)?;
    let evaluate = |root: &Root| {
        measure::once(root.pass_to(tools::tdgrok()?.args(["eval", "--null-backend"])))
    };
    let mut ours = Vec::new();
    for root in &roots {
        ours.push((root.name(), measure::best(3, || evaluate(root))?));
    }
    let all = format!("the {} targets in turn", roots.len());
    let rows =
        [(Some("AMDGPU"), "AMDGPU"), (Some("RISCV"), "RISCV"), (Some("X86"), "X86"), (None, &all)];
    peer(None)?;
    measure::comparison_header();
    for (target, work) in rows {
        let (name, cost) = peer(target)?;
        measure::compare(&format!("Evaluate {work}"), total(&ours, target), &name, cost);
    }
    Ok(())
}

/// The faster peer on one target of the LLVM 19 tree, or on all in turn, with `--null-backend`.
/// The peers run once, however many parts ask.
pub(super) fn peer(target: Option<&str>) -> Result<(String, Cost)> {
    static RUNS: Mutex<Vec<PeerRun>> = Mutex::new(Vec::new());
    let mut runs = RUNS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    while let Some(&version) = PEERS.get(runs.len()) {
        let mut targets = Vec::new();
        for root in roots::targets(&tools::tree(19)?)? {
            let run = || {
                measure::once(root.pass_to(tools::llvm("tblgen", version)?.arg("--null-backend")))
            };
            targets.push((root.name(), measure::best(2, run)?));
        }
        runs.push(PeerRun { name: format!("llvm-tblgen {version}"), targets });
    }
    let costs = runs.iter().map(|run| (run.name.clone(), total(&run.targets, target)));
    Ok(costs.min_by(|left, right| left.1.seconds.total_cmp(&right.1.seconds)).unwrap_or_default())
}

fn total(costs: &[(String, Cost)], target: Option<&str>) -> Cost {
    let chosen = costs.iter().filter(|(name, _)| target.is_none_or(|target| target == name));
    chosen.fold(Cost::default(), |total, &(_, cost)| total.then(cost))
}

/// Ten times the records should cost about ten times as much.
pub(super) fn scaling() -> Result<()> {
    let folder = tempfile::tempdir()?;
    measure::header(&[
        "Records",
        "tdgrok",
        "Time, against the row above",
        "Memory, against the row above",
    ]);
    let mut previous: Option<Cost> = None;
    for records in [10_000, 100_000, 1_000_000] {
        let file = folder.path().join("scaling.td");
        std::fs::write(&file, instruction_set(records))?;
        let cost = measure::best(3, || {
            measure::once(tools::tdgrok()?.args(["eval", "--null-backend"]).arg(&file))
        })?;
        let ratio = |of: fn(Cost) -> f64| {
            previous.map_or(String::new(), |previous| format!("{:.1}", of(cost) / of(previous)))
        };
        measure::row(&[
            &records,
            &cost,
            &ratio(|cost| cost.seconds),
            &ratio(|cost| cost.mebibytes),
        ]);
        previous = Some(cost);
    }
    Ok(())
}

/// Each `defm` makes five records: a class value, and a pseudo and a real for each of two sizes.
fn instruction_set(records: usize) -> String {
    let mut text = String::from(
        r#"class Profile<int n> { int Latency = !and(n, 7); }
class Pseudo<string asm, Profile p> { string Asm = asm # " $dst"; int Latency = p.Latency; }
class Real<Pseudo ps, bits<24> op> {
  string Asm = ps.Asm; bits<8> dst; bits<32> Inst; let Inst{31-8} = op; let Inst{7-0} = dst;
}
multiclass Sized<int op> {
  foreach size = [32, 64] in {
    def _#size : Pseudo<NAME, Profile<op>>;
    def _#size#_real : Real<!cast<Pseudo>(NAME # "_" # size), op>;
  }
}
"#,
    );
    text.extend((0..records / 5).map(|index| format!("defm OP{index} : Sized<{index}>;\n")));
    text
}
