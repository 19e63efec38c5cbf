//! The pseudos that the assembler replaces by real instructions.

use super::constants::{self, Step};
use super::xlen::xlen;
use crate::grammar::Operation;
use crate::machine::Machine;
use crate::operands::{NO_REGISTER, Value};
use crate::syntax::Miss;

/// A record's name and its values.
type Call = (&'static str, Vec<Value>);

pub(super) fn expand(machine: &Machine, pseudo: &Operation) -> Result<Vec<Operation>, Miss> {
    let isa = machine.isa();
    let instruction = isa.instruction(pseudo.instruction);
    let operation = |(name, values): Call| {
        Some(Operation { instruction: isa.find(name)?.id(), values: values.into() })
    };
    let calls = calls(machine, instruction.name(), &pseudo.values);
    calls.and_then(|calls| calls.into_iter().map(operation).collect()).ok_or_else(|| {
        let mut kinds = instruction.operands().iter().map(|it| isa.operand_kind(it.kind));
        let title = instruction.title();
        let reason = if kinds.any(|kind| kind.match_name().ends_with("Symbol")) {
            format!("this form of `{title}` needs a symbol")
        } else {
            format!("`{title}` is a macro that only LLVM's C++ can expand")
        };
        Miss::Invalid { instruction: Some(pseudo.instruction), reason }
    })
}

fn calls(machine: &Machine, pseudo: &str, values: &[Value]) -> Option<Vec<Call>> {
    let register = |name| Some(machine.isa().find_register(name)?.index() as Value);
    let extension = |shift_right, width: Value, to, from| {
        let unused = Value::from(xlen(machine)) - width;
        vec![("SLLI", vec![to, from, unused]), (shift_right, vec![to, to, unused])]
    };
    Some(match (pseudo.strip_prefix("Pseudo")?, values) {
        ("LI" | "LAImm" | "LLAImm", &[to, value]) => {
            load_constant(machine, to, register("X0")?, value)
        }
        ("SEXT_B", &[to, from]) => extension("SRAI", 8, to, from),
        ("SEXT_H", &[to, from]) => extension("SRAI", 16, to, from),
        ("ZEXT_H", &[to, from]) => extension("SRLI", 16, to, from),
        ("ZEXT_W", &[to, from]) => extension("SRLI", 32, to, from),

        // Nothing is below 0 when unsigned, so these compare the source with itself.
        ("VMSGEU_VI", &[to, from, 0, mask]) => vec![("VMSEQ_VV", vec![to, from, from, mask])],
        ("VMSLTU_VI", &[to, from, 0, mask]) => vec![("VMSNE_VV", vec![to, from, from, mask])],
        (name, &[to, from, bound, mask]) if name.ends_with("_VI") => {
            let neighbour = match name {
                "VMSGE_VI" => "VMSGT_VI",
                "VMSGEU_VI" => "VMSGTU_VI",
                "VMSLT_VI" => "VMSLE_VI",
                "VMSLTU_VI" => "VMSLEU_VI",
                _ => return None,
            };
            vec![(neighbour, vec![to, from, bound - 1, mask])]
        }
        (name, _) if name.starts_with("VMSGEU_VX") => {
            at_least("VMSLTU_VX", values, register("V0")?)?
        }
        (name, _) if name.starts_with("VMSGE_VX") => at_least("VMSLT_VX", values, register("V0")?)?,
        _ => return None,
    })
}

/// "At least" as the inverse of "less than", in the sequences of the vector specification.
fn at_least(less_than: &'static str, values: &[Value], v0: Value) -> Option<Vec<Call>> {
    Some(match *values {
        [to, vector, scalar] => {
            vec![
                (less_than, vec![to, vector, scalar, NO_REGISTER]),
                ("VMNAND_MM", vec![to, to, to]),
            ]
        }
        [to, _, _, _] => vec![(less_than, values.to_vec()), ("VMXOR_MM", vec![to, to, v0])],
        [to, scratch, vector, scalar, _] => {
            let mut calls = vec![(less_than, vec![scratch, vector, scalar, NO_REGISTER])];
            if to == v0 {
                calls.push(("VMANDN_MM", vec![to, to, scratch]));
            } else {
                calls.push(("VMANDN_MM", vec![scratch, v0, scratch]));
                calls.push(("VMANDN_MM", vec![to, to, v0]));
                calls.push(("VMOR_MM", vec![to, scratch, to]));
            }
            calls
        }
        _ => return None,
    })
}

fn load_constant(machine: &Machine, to: Value, zero: Value, value: Value) -> Vec<Call> {
    let sources = std::iter::once(zero).chain(std::iter::repeat(to));
    let call = |(step, from)| match step {
        Step::Whole(name, value) => (name, vec![to, value]),
        Step::Upper(bits) => ("LUI", vec![to, bits]),
        Step::With(name, immediate) => (name, vec![to, from, immediate]),
        Step::WithItself(name) => (name, vec![to, from, from]),
        Step::ZeroExtend => ("ADD_UW", vec![to, from, zero]),
    };
    constants::steps(machine, value).into_iter().zip(sources).map(call).collect()
}
