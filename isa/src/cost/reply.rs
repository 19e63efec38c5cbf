//! Costs, in the shape of the JSON API.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Error, ErrorKind};
use crate::reply::{Failure, Place};

/// What some instructions cost.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Costs {
    /// With no CPU, an instruction is listed once for each scheduling model.
    pub instructions: Vec<Costed>,
    /// It is empty if none was chosen.
    pub cpu: String,
    #[serde(skip)]
    pub failures: Vec<Failure>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Costed {
    pub record: String,
    pub text: String,
    /// The line of the input, from 1.
    pub line: usize,
    /// If no CPU was chosen, those that have this model and this instruction.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cpus: Vec<String>,
    #[serde(flatten)]
    #[schema(value_type = Cost)]
    pub cost: Arc<Cost>,
}

/// The numbers are llvm-mca's. They are null where the model has none, and `notes` says why.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Cost {
    pub model: String,
    pub latency: Option<i64>,
    pub micro_ops: Option<i64>,
    /// The cycles from one such instruction to the next, if none waits for another's result.
    pub throughput: Option<f64>,
    pub resources: Vec<ResourceUse>,
    /// The lines that decide it, from the instruction's own down to the definitions.
    pub rules: Vec<CostRule>,
    /// What it costs instead if something holds that is not known here.
    pub choices: Vec<CostChoice>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct ResourceUse {
    pub name: String,
    /// For how long it takes one unit.
    pub cycles: i64,
    pub units: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct CostRule {
    /// `Sched`, `InstRW`, `ItinRW`, `SchedAlias`, `SchedVar`, `WriteSequence`, `WriteRes`,
    /// `ReadAdvance` or `InstrItinData`.
    pub kind: &'static str,
    pub record: String,
    pub text: String,
    /// Whether another rule has taken its place.
    pub overridden: bool,
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct CostChoice {
    /// The predicates that must all hold.
    pub when: Vec<String>,
    pub latency: i64,
    pub micro_ops: i64,
    pub throughput: f64,
    pub resources: Vec<ResourceUse>,
}

impl Costs {
    /// Fails if a line is no instruction, or if there is none.
    pub fn into_result(mut self) -> Result<Costs, Error> {
        if let Some(Failure { line, mut error, .. }) = self.failures.drain(..).next() {
            if line > 1 {
                error.detail = format!("line {line}: {}", error.detail);
            }
            return Err(error);
        }
        let empty = || Error::new(ErrorKind::Malformed, "the input holds no instruction");
        Some(self).filter(|it| !it.instructions.is_empty()).ok_or_else(empty)
    }
}

/// It reads `P0` for one cycle, and `P0 x3` for three.
impl fmt::Display for ResourceUse {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.cycles {
            1 => formatter.write_str(&self.name),
            cycles => write!(formatter, "{} x{cycles}", self.name),
        }
    }
}
