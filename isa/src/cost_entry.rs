//! Costs that need no CPU to be chosen, or no text to be read.

use std::sync::Arc;

use crate::codec::Codec;
use crate::cost::{Costed, Coster, Costs};
use crate::error::{Error, ErrorKind};
use crate::model::Isa;
use crate::selection::Selection;
use crate::targets;

/// Each line is assembled for many CPUs.
const MOST_LINES_ON_ALL_CPUS: usize = 16;

impl Costs {
    /// What an `Instruction` record costs on a CPU or, if that is empty, under every model.
    pub fn of_record(isa: &Isa, record: &str, cpu: &str) -> Result<Costs, Error> {
        let (instruction, style) =
            (isa.instruction_named(record.trim())?, targets::named(isa.name()).cost_style());
        if cpu.trim().is_empty() {
            let instructions = isa.costs_by_model(style, instruction, &instruction.cpus());
            let costs = Costs { instructions, ..Costs::default() };
            return Some(costs)
                .filter(|it| !it.instructions.is_empty())
                .ok_or_else(|| isa.no_model(cpu));
        }
        let processor = isa.processor(cpu, "")?;
        let coster = Coster::new(isa, style, &processor.cpu)?;
        Ok(Costs { instructions: vec![coster.of_record(instruction)], ..coster.empty_costs() })
    }

    /// Answers what no one [`Codec::cost`] can: text with no CPU chosen, or on a target with no encodings.
    pub fn without_codec(
        isa: &Arc<Isa>,
        selection: &Selection,
        text: &str,
    ) -> Option<Result<Costs, Error>> {
        let (has_cpu, is_record) =
            (!selection.cpu.trim().is_empty(), isa.find(text.trim()).is_some());
        if is_record && (!has_cpu || isa.why_no_encodings().is_some()) {
            return Some(Costs::of_record(isa, text, &selection.cpu));
        }
        (!has_cpu).then(|| Costs::on_all_cpus(isa, selection, text))
    }

    fn on_all_cpus(isa: &Arc<Isa>, selection: &Selection, text: &str) -> Result<Costs, Error> {
        if text.trim().lines().count() > MOST_LINES_ON_ALL_CPUS {
            let detail = format!(
                "choose a CPU; without one, there can be only {MOST_LINES_ON_ALL_CPUS} lines"
            );
            return Err(Error::new(ErrorKind::TooLarge, detail));
        }
        let (mut costs, mut refusal) = (Costs::default(), None);
        for cpus in isa.cpus_by_model() {
            let mut groups = Vec::new();
            for cpu in cpus.into_iter().map(|it| &isa.cpus[it].name) {
                let selection = Selection { cpu: cpu.clone(), ..selection.clone() };
                let codec = Codec::select(Arc::clone(isa), &selection);
                match codec.and_then(|it| it.cost(text)?.into_result()) {
                    Ok(own) => add_to_group(&mut groups, own.instructions, cpu),
                    Err(error) => _ = refusal.get_or_insert(error),
                }
            }
            costs.instructions.extend(groups.into_iter().flatten());
        }
        match refusal {
            _ if !costs.instructions.is_empty() => Ok(costs),
            Some(error) => Err(error),
            None => Err(isa.no_model("")),
        }
    }
}

/// The CPUs of one model are together if they make the same records of the text.
fn add_to_group(groups: &mut Vec<Vec<Costed>>, own: Vec<Costed>, cpu: &str) {
    let is_same =
        |group: &Vec<Costed>| group.iter().map(|it| &it.record).eq(own.iter().map(|it| &it.record));
    let position = groups.iter().position(is_same).unwrap_or(groups.len());
    if position == groups.len() {
        groups.push(own);
    }
    groups[position].iter_mut().for_each(|it| it.cpus.push(cpu.to_owned()));
}
