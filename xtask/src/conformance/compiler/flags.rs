//! Every instruction's flags against the descriptors of `-gen-instr-info`.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::generated::Targets;
use crate::conformance::Sampling;
use crate::conformance::comparison::Tally;
use crate::json;
use crate::table::Table;

/// Each flag as `MCID` and as the records call it.
#[rustfmt::skip]
const FLAGS: [(&str, &str); 30] = [
    ("Add", "isAdd"), ("Barrier", "isBarrier"), ("Bitcast", "isBitcast"), ("Branch", "isBranch"),
    ("Call", "isCall"), ("CheapAsAMove", "isAsCheapAsAMove"), ("Commutable", "isCommutable"),
    ("Compare", "isCompare"), ("Convergent", "isConvergent"), ("DelaySlot", "hasDelaySlot"),
    ("ConvertibleTo3Addr", "isConvertibleToThreeAddress"), ("FoldableAsLoad", "canFoldAsLoad"),
    ("HasOptionalDef", "hasOptionalDef"), ("HasPostISelHook", "hasPostISelHook"),
    ("IndirectBranch", "isIndirectBranch"), ("MayLoad", "mayLoad"), ("MayStore", "mayStore"),
    ("MayRaiseFPException", "mayRaiseFPException"), ("MoveImm", "isMoveImm"),
    ("MoveReg", "isMoveReg"), ("NotDuplicable", "isNotDuplicable"), ("Predicable", "isPredicable"),
    ("Rematerializable", "isReMaterializable"), ("Return", "isReturn"), ("Select", "isSelect"),
    ("Terminator", "isTerminator"), ("Trap", "isTrap"), ("UnmodeledSideEffects", "hasSideEffects"),
    ("UsesCustomInserter", "usesCustomInserter"), ("Variadic", "isVariadic"),
];

pub(crate) fn against_instr_info(sampling: Sampling) -> Result<()> {
    let targets = Targets::index(19, sampling, 3)?;
    let table = Table::new(&["Target", "Instructions", "% with the same flags"]);
    for target in &targets.names {
        let arguments = ["--target", target, "--fields", "flags", "isa:Instruction"];
        let reply = targets.data.json("records", &arguments)?;
        let ours = json::items(&reply["records"]).iter().map(|record| {
            let flags = json::items(&record["fields"]["flags"]).iter().map(json::text);
            (json::text(&record["name"]), BTreeSet::from_iter(flags))
        });
        let (ours, mut tally) = (HashMap::<_, _>::from_iter(ours), Tally::default());
        for (name, _, descriptor) in targets.descriptors(target)? {
            let set = FLAGS.iter().filter(|it| descriptor.contains(&format!("MCID::{})", it.0)));
            let (expected, ours) = (BTreeSet::from_iter(set.map(|it| it.1)), ours.get(&*name));
            tally.add(ours == Some(&expected), || format!("{name}: {expected:?}, not {ours:?}"));
        }
        table.row(&[target, &tally.total, &table.at_least(tally.percent(tally.equal), 100.0)]);
        tally.print_differences();
    }
    table.finish()
}
