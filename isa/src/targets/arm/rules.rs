//! Instructions whose operands are each in order, but which an assembler refuses.
//!
//! The architecture calls most of them unpredictable, so a disassembler prints them with a doubt.

use super::binding::Infix;
use super::block::Block;
use super::cpu::Cpu;
use super::mnemonic::{ALWAYS, CONDITIONS, Mnemonic, POINTER_HINTS};
use super::plan::Operation;
use super::registers::{LR, PC, SP};
use super::release;

type Objection = Option<&'static str>;

/// Why an instruction cannot stand where it does, in an IT or VPT block or outside one.
pub(super) fn misplacement(
    cpu: &Cpu,
    operation: Operation,
    mnemonic: Mnemonic,
    block: Block,
) -> Option<String> {
    let Operation { plan, condition, .. } = operation;
    let turn = if plan.infix(Infix::Turn).is_some() { mnemonic.turns } else { "" };
    let is_free = block.condition().is_none() && block.turn().is_empty() && turn.is_empty();
    if (is_free && condition == ALWAYS) || matches!(operation.stem(), "bkpt" | "hlt") {
        return None;
    }
    let is_beyond_llvm = match mnemonic.stem {
        stem if stem == "subs" || POINTER_HINTS.contains(&stem) => condition != ALWAYS,
        "vpnot" => !turn.is_empty() && cpu.is_since(release::NEW_MATCHER),
        _ => false,
    };
    if is_beyond_llvm {
        return Some(format!(
            "LLVM's assembler takes this `{}` only outside a block",
            mnemonic.stem
        ));
    }
    let [name, written] = [operation.stem(), CONDITIONS[condition as usize]];
    Some(match block.condition().map(|due| CONDITIONS[due as usize]) {
        Some(_) if !plan.is_predicable() => format!("`{name}` cannot be in an IT block"),
        Some(due) if due != written => {
            format!("the IT block gives it the condition `{due}`, not `{written}`")
        }
        Some(_) if block.goes_on() && operation.branches() => {
            "only the last instruction of an IT block can change `pc`".to_owned()
        }
        None if condition != ALWAYS && !plan.is_predicable() => {
            format!("`{name}` cannot have a condition")
        }
        None if condition != ALWAYS && cpu.is_thumb && plan.stored(Infix::Condition).is_none() => {
            format!("in Thumb, a condition needs an IT block: put `it {written}` before it")
        }
        _ => match block.turn() {
            due if due == turn => return None,
            "" => format!("the suffix `{turn}` needs a VPT block, such as `vpst` opens"),
            _ if plan.infix(Infix::Turn).is_none() => format!("`{name}` cannot be in a VPT block"),
            due => format!("the VPT block gives it the suffix `{due}`"),
        },
    })
}

/// Why an instruction's operands do not go together.
#[inline]
pub(super) fn conflict(cpu: &Cpu, operation: Operation) -> Objection {
    let (size, is_conditional) = (operation.plan.size, operation.condition != ALWAYS);
    let is_thumb1 = cpu.is_thumb && !cpu.has_thumb2;
    let is_strict_thumb = cpu.is_thumb && !cpu.has_v8;
    let (first, second) = (|| operation.nth(0), || operation.nth(1));
    // The forms that can take high registers have one bit above each low one.
    let are_low = || operation.get("Rm").is_some() && operation.word & 0b1100_0000 == 0;
    let (is_broken, reason) = match operation.stem() {
        "ldr" | "ldrb" | "ldrh" | "ldrsb" | "ldrsh" | "str" | "strb" | "strh" => {
            let is_reused = operation.plan.writes_back && operation.base() == first();
            (is_reused, "a base that is written back cannot be the register that is moved")
        }
        "ldrd" | "strd" => return pair_conflict(cpu, operation),
        "ldm" | "ldmda" | "ldmdb" | "ldmib" | "pop" => return list_conflict(cpu, operation, true),
        "stm" | "stmda" | "stmdb" | "stmib" | "push" => {
            return list_conflict(cpu, operation, false);
        }
        "add" if size == 2 => {
            let is_too_new =
                is_thumb1 && !cpu.has_v6m && operation.plan.infix(Infix::Flags).is_none();
            (is_too_new && are_low(), "before ARMv6-M, two low registers need `adds`")
        }
        "add" | "sub" if cpu.is_thumb && size == 4 => {
            let is_stray =
                first() == Some(SP) && second() != Some(SP) && operation.get("imm").is_none();
            (is_stray, "if the result is `sp`, the first source must be `sp` too")
        }
        "mov" if size == 2 => {
            (is_thumb1 && !cpu.has_v6 && are_low(), "before ARMv6, two low registers need `movs`")
        }
        "mov" if is_strict_thumb && operation.get("Rm").is_some() => {
            let count = [first(), second()].into_iter().filter(|&it| it == Some(SP)).count();
            (
                count + usize::from(operation.sets_flags()) > 1,
                "before ARMv8, this move cannot use `sp`",
            )
        }
        "bxj" | "vmrs" | "vmsr" if is_strict_thumb && !is_lax_transfer(operation) => {
            (first() == Some(SP), "before ARMv8, it cannot use `sp`")
        }
        "tbb" | "tbh" if is_strict_thumb => {
            (operation.base() == Some(SP), "before ARMv8, the table cannot be at `sp`")
        }
        "sbfx" | "ubfx" => (
            operation.nth(2)? + operation.nth(3)? > 31,
            "the width must be in the range [1, 32 - lsb]",
        ),
        "it" => (
            first()? >= ALWAYS
                && !operation.plan.stored(Infix::ItMask)?.extract(operation.word).is_power_of_two(),
            "`al` has no opposite for an `e`",
        ),
        "hint" => {
            let is_barrier = first() == Some(20) || (first() == Some(16) && cpu.has_ras);
            (is_conditional && is_barrier, "`csdb` and `esb` cannot have a condition")
        }
        "dsb" => (
            is_conditional && matches!(first(), Some(0 | 4)),
            "`ssbb` and `pssbb` cannot have a condition",
        ),
        "vldmia" | "vstmia" if !operation.plan.writes_back => {
            (second()? & 0xff > 32, "the list can have at most 16 registers")
        }
        "umaal" | "umlal" | "umull" | "smull" | "smlal" | "smlalbb" | "smlalbt" | "smlaltb"
        | "smlaltt" | "smlald" | "smlaldx" | "smlsld" | "smlsldx" => {
            let is_checked = cpu.is_since(release::CHECKS_LONG_RESULTS);
            (
                is_checked && first() == second(),
                "the two halves of the result need different registers",
            )
        }
        "sqrshr" | "uqrshl" if cpu.is_since(release::CHECKS_SHIFT_AMOUNT) => {
            (first() == second(), "the amount cannot be in the register that is shifted")
        }
        _ if operation.plan.traits.clobbers_early => return overlap(operation),
        _ => return None,
    };
    is_broken.then_some(reason)
}

/// LLVM checks only a record's first operand, and not with the registers of privileged code.
fn is_lax_transfer(operation: Operation) -> bool {
    let own = &operation.plan.own;
    let is_privileged =
        |text: &str| ["fpsid", "fpexc", "fpinst", "mvfr"].iter().any(|it| text.contains(it));
    is_privileged(&own.ending.printed)
        || own.operands.iter().any(|it| it.index > 0 || is_privileged(&it.before.printed))
}

fn pair_conflict(cpu: &Cpu, operation: Operation) -> Objection {
    let first = operation.nth(0)?;
    let second = if cpu.is_thumb { operation.nth(1)? } else { first + 1 };
    if !cpu.is_thumb && (first % 2 == 1 || first == LR) {
        Some("the first register must be even, and not `lr`")
    } else if first == second && operation.stem() == "ldrd" {
        Some("the two registers that are loaded must differ")
    } else {
        let is_reused = operation.plan.writes_back && [first, second].contains(&operation.base()?);
        is_reused.then_some("a base that is written back cannot be a register that is moved")
    }
}

fn list_conflict(cpu: &Cpu, operation: Operation, is_load: bool) -> Objection {
    let Operation { plan, .. } = operation;
    let list = operation.get("regs")?;
    let has = |number: u32| list >> number & 1 == 1;
    let is_of_user_mode = plan.own.ending.printed.contains('^');
    let forbids_base = match cpu.is_thumb {
        true => plan.size == 4,
        false => is_load && cpu.has_v7 && !is_of_user_mode,
    };
    if plan.writes_back && is_of_user_mode && !(is_load && has(PC)) {
        Some("with `^`, the base is written back only by a load of `pc`")
    } else if plan.writes_back && forbids_base && has(operation.get("Rn")?) {
        Some("a base that is written back cannot be in the list")
    } else if cpu.is_thumb && has(SP) {
        Some("in Thumb, the list cannot have `sp`")
    } else {
        (cpu.is_thumb && has(LR) && has(PC))
            .then_some("in Thumb, the list cannot have both `lr` and `pc`")
    }
}

/// Some MVE instructions write part of their result before they have read all of a source.
fn overlap(operation: Operation) -> Objection {
    let result = operation.get("Qd");
    let source = match operation.stem() {
        "vcadd" | "vhcadd" => [operation.get("Qm"), None],
        "vqdmullb" | "vqdmullt" | "vmullb" | "vmullt" | "vcmul" | "vrev64" => {
            [operation.get("Qm"), operation.get("Qn")]
        }
        "vldrb" | "vldrh" | "vldrw" | "vldrd" => {
            [operation.find(|it, field| it.kind.vector(field)), None]
        }
        _ => return None,
    };
    (result.is_some() && source.contains(&result))
        .then_some("the result cannot be in the same register as a source")
}
