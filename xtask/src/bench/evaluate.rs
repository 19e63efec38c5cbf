//! The evaluator beside llvm-tblgen.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::OnceLock;

use anyhow::Result;

use super::PEERS;
use super::measure::{self, Cost};
use crate::table::Table;
use crate::{roots, tools};

/// What one program took on each target of the LLVM 19 tree.
struct CostsByTarget(BTreeMap<String, Cost>);

const LEAST_SPEEDUP: f64 = 5.0;
/// Each run evaluates the intrinsics anew, which is most of a small target.
const LEAST_SPEEDUP_OF_ALL: f64 = 4.0;
const ROUNDS: usize = 3;

pub(super) fn targets() -> Result<()> {
    let [ours, ..] = all_costs()?;
    let all = format!("the {} targets in turn", ours.0.len());
    let table = Table::new(&["Work", "tdgrok", "Peer", "Times faster", "Share of its memory"]);
    for target in [Some("AMDGPU"), Some("RISCV"), Some("X86"), None] {
        let (ours, (name, peer)) = (ours.total(target), peer(target)?);
        let speedup = peer.seconds / ours.seconds;
        let least = if target.is_some() { LEAST_SPEEDUP } else { LEAST_SPEEDUP_OF_ALL };
        table.row(&[
            &format!("Evaluate {}", target.unwrap_or(&all)),
            &ours,
            &format!("{name}: {peer}"),
            &table.at_least(speedup, least),
            &table.at_most(ours.mebibytes / peer.mebibytes, 1.0),
        ]);
    }
    table.finish()
}

/// Ten times the records should cost about ten times as much. The bound on time is wider, as the
/// smaller inputs fit in the processor's caches and the largest does not.
pub(super) fn scaling() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    let table =
        Table::new(&["Records", "tdgrok", "Time, against the row above", "Memory, likewise"]);
    let mut previous: Option<Cost> = None;
    for records in [10_000, 100_000, 1_000_000] {
        std::fs::write(&file, instruction_set(records))?;
        let cost = measure::best(3, || measure::once(evaluate()?.arg(file.path())))?;
        let [time, memory] = previous.replace(cost).map_or_else(Default::default, |previous| {
            [
                table.at_most(cost.seconds / previous.seconds, 16.0),
                table.at_most(cost.mebibytes / previous.mebibytes, 11.0),
            ]
        });
        table.row(&[&records, &cost, &time, &memory]);
    }
    table.finish()
}

/// The faster peer on one target of the LLVM 19 tree, or on all in turn, with `--null-backend`.
pub(super) fn peer(target: Option<&str>) -> Result<(String, Cost)> {
    let [_, peers @ ..] = all_costs()?;
    let [old, new] = [0, 1].map(|index| (PEERS[index], peers[index].total(target)));
    let (version, cost) = if old.1.seconds < new.1.seconds { old } else { new };
    Ok((format!("llvm-tblgen {version}"), cost))
}

/// Measures tdgrok and then each peer, once however many parts ask. The programs take turns
/// and each keeps its best round, so that a slow spell of the machine falls on all alike.
fn all_costs() -> Result<&'static [CostsByTarget; 3]> {
    static COSTS: OnceLock<[CostsByTarget; 3]> = OnceLock::new();
    if let Some(costs) = COSTS.get() {
        return Ok(costs);
    }
    let mut all = [(); 3].map(|()| CostsByTarget(BTreeMap::new()));
    for _ in 0..ROUNDS {
        for root in roots::targets(19)? {
            let programs = [evaluate()?, null_backend(PEERS[0])?, null_backend(PEERS[1])?];
            for (mut program, costs) in programs.into_iter().zip(&mut all) {
                costs.keep_best(root.name(), measure::once(root.pass_to(&mut program))?);
            }
        }
    }
    Ok(COSTS.get_or_init(|| all))
}

impl CostsByTarget {
    fn keep_best(&mut self, target: String, cost: Cost) {
        let best = self.0.entry(target).or_insert(cost);
        if cost.seconds < best.seconds {
            *best = cost;
        }
    }

    fn total(&self, target: Option<&str>) -> Cost {
        let chosen = self.0.iter().filter(|(name, _)| target.is_none_or(|target| target == *name));
        chosen.fold(Cost::default(), |total, (_, &cost)| total.then(cost))
    }
}

fn evaluate() -> Result<Command> {
    let mut command = tools::tdgrok()?;
    command.args(["eval", "--null-backend"]);
    Ok(command)
}

fn null_backend(version: u32) -> Result<Command> {
    let mut command = tools::llvm("tblgen", version)?;
    command.arg("--null-backend");
    Ok(command)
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
