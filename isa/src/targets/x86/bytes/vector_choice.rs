//! Chooses between the records that share an opcode of VEX, XOP or EVEX.
//!
//! The prefix must say just what a record does, but for a length or a W that the record ignores.

use super::frame::Frame;
use super::legacy_choice::is_narrowed;
use crate::model::{InstructionId, Isa};
use crate::targets::x86::mode::Mode;
use crate::targets::x86::operation::Role;
use crate::targets::x86::records::{Map, ModRm, Plan, Prefix, Scheme};

/// `plans` are those of the frame's opcode, in the order of the instructions.
pub(super) fn choose<'a>(
    isa: &Isa,
    plans: impl Iterator<Item = Plan<'a>> + Clone,
    frame: &Frame,
    mod_rm: Option<u8>,
) -> Option<InstructionId> {
    let with = |w, pp| {
        let plans = plans
            .clone()
            .filter(|plan| plan.recipe.has_b == frame.has_b && plan.recipe.mod_rm.accepts(mod_rm));
        let rated = plans.filter_map(|plan| Some((exactness(plan, frame, mod_rm, w, pp)?, plan)));
        rated.max_by_key(|(exactness, _)| *exactness).map(|(_, plan)| plan.instruction)
    };
    let mut found = with(frame.w, frame.pp)?;
    if frame.w && !frame.mode.is_64() {
        // Here W cannot ask for a 64-bit register, and is ignored where it would.
        if !isa.instruction(found).name().contains("64") {
            return Some(found);
        }
        found = with(false, frame.pp)?;
    }
    let is_16 = (frame.mode == Mode::Bits16) != frame.changes_operand_size();
    let could_narrow = is_16 && frame.pp != Prefix::P66;
    let narrow = could_narrow.then(|| with(frame.w && frame.mode.is_64(), Prefix::P66)).flatten();
    narrow.filter(|&narrow| is_narrowed(isa, found, narrow)).or(Some(found))
}

/// Whether the prefix makes an instruction with some ModRM byte.
pub(super) fn wants_mod_rm<'a>(mut plans: impl Iterator<Item = Plan<'a>>, frame: &Frame) -> bool {
    plans.any(|plan| {
        plan.recipe.mod_rm != ModRm::Absent
            && exactness(plan, frame, None, frame.w, frame.pp).is_some()
    })
}

/// How many of W and the length a record asks for, if it fits a VEX, XOP or EVEX prefix.
fn exactness(plan: Plan, frame: &Frame, mod_rm: Option<u8>, w: bool, pp: Prefix) -> Option<u8> {
    let recipe = plan.recipe;
    let is_promoted = frame.map == Map::PROMOTED;
    let has_nf = frame.aaa & 4 != 0;
    if recipe.has_nf {
        let fits_size = (recipe.is_wide == w || recipe.ignores_width && w)
            && (w || (recipe.prefix == Prefix::P66) == (pp == Prefix::P66));
        let is_flag = has_nf && (is_promoted || pp == Prefix::Forbidden);
        return (is_flag && fits_size && recipe.has_b == frame.has_b).then_some(0);
    }
    let is_masked = match is_promoted {
        true => has_nf && !plan.has(Role::Flags),
        false => frame.aaa != 0,
    };
    let has_avx10_2 = plan.data.release.has_avx10_2();
    let has_u = has_avx10_2 && frame.has_b && frame.has_u && mod_rm >= Some(0xc0);
    let length = if has_u { 0 } else { frame.length.min(2) };
    let is_overridden = has_avx10_2
        && w
        && recipe.is_wide
        && frame.scheme() == Scheme::Evex
        && length == 0
        && !recipe.is_masked
        && (pp, recipe.prefix.pp()) == (Prefix::P66, 0);
    let is_narrow = is_promoted
        && frame.opcode == 0xf8
        && frame.has_address_size != (frame.mode == Mode::Bits16);
    let fits = (recipe.prefix.pp() == pp.pp() || is_overridden)
        && (recipe.is_wide == w || recipe.ignores_width && w)
        && (recipe.stored_length() == length
            || recipe.ignores_length && recipe.stored_length() == 0)
        && recipe.is_zeroing == frame.is_zeroing
        && recipe.is_masked == (is_masked || frame.is_zeroing)
        && (recipe.has_b, recipe.has_u) == (frame.has_b, has_u)
        && (recipe.address_bits == 32) == is_narrow;
    fits.then_some(
        u8::from(recipe.is_wide || recipe.stored_length() > 0) * 2 + u8::from(!is_overridden),
    )
}
