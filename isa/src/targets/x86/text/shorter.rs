//! Replaces an operation by one that does the same in fewer bytes, or that reaches further.
//! The choices follow LLVM's `X86EncodingOptimization` and its assembly parser.

use crate::model::Isa;
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::{Displacement, Extension, Operation, Role};
use crate::targets::x86::records::{Map, Plan, Scheme, Twin};

/// The compiler can commute these, but only by making each the other.
const COMMUTED_BY_RENAMING: [&str; 2] = ["vmovhlps", "vunpckhpd"];

#[inline]
pub(super) fn shorten<'a>(isa: &Isa, plan: Plan<'a>, operation: &mut Operation) -> Plan<'a> {
    let is_high = |role| operation.register(role).number >= 8;
    // The VEX prefix of two bytes can extend `reg` and `vvvv`, but not `rm`.
    let could_lose_a_byte = plan.recipe.scheme == Scheme::Vex
        && is_high(Role::Rm)
        && operation.prefixes.extension != Some(Extension::Vex3);
    if could_lose_a_byte {
        if let Some(reversed) = plan.twin(Twin::Reversed).filter(|_| !is_high(Role::Reg)) {
            operation.swap(Role::Reg, Role::Rm);
            return reversed;
        }
        if !is_high(Role::Vvvv) && commutes(isa, plan, operation) {
            operation.swap(Role::Vvvv, Role::Rm);
        }
    }
    let is_by_one = operation.number(Role::Immediate) == 1;
    is_by_one.then(|| plan.twin(Twin::ByOne)).flatten().unwrap_or(plan)
}

/// The forms of a branch that may be tried, the shortest first.
pub(super) fn branches<'a>(
    plan: Plan<'a>,
    mode: Mode,
    operation: &Operation,
) -> impl Iterator<Item = Plan<'a>> + use<'a> {
    let sizes: &[u8] = if mode == Mode::Bits16 { &[2, 4] } else { &[4] };
    let longer = sizes.iter().filter_map(move |&size| plan.twin(Twin::Further(size)));
    let is_forced = operation.prefixes.displacement == Some(Displacement::Long)
        && longer.clone().next().is_some();
    (!is_forced).then_some(plan).into_iter().chain(longer)
}

fn commutes(isa: &Isa, plan: Plan, operation: &Operation) -> bool {
    let (recipe, mnemonic) = (plan.recipe, isa.instruction(plan.instruction).mnemonic());
    // Equal, unordered and their opposites are the comparisons that do not mind the order.
    let is_symmetric = match plan.has(Role::Immediate) {
        true => {
            mnemonic.starts_with("vcmp") && matches!(operation.number(Role::Immediate) & 3, 0 | 3)
        }
        false => !COMMUTED_BY_RENAMING.contains(&mnemonic) && plan.twin(Twin::Reversed).is_none(),
    };
    plan.data.release.commutes_sources()
        && recipe.is_commutable
        && recipe.map == Map::OF
        && !recipe.is_wide
        && plan.slots.first().is_some_and(|slot| slot.role == Role::Reg)
        && plan.has(Role::Vvvv)
        && is_symmetric
}
