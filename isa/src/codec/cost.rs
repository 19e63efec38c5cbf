//! From text to costs.

use std::cell::OnceCell;

use super::source::{Block, Gives, Reader};
use super::{Codec, INSTRUCTION_LIMIT};
use crate::cost::{Costed, Coster, Costs};
use crate::cost_style::Instance;
use crate::error::{Error, ErrorKind, excerpt};
use crate::reply::Failure;
use crate::syntax::{Encoded, Line, State};

impl Codec {
    /// What each instruction of a block costs. A line may also be a record's name. It fails if the
    /// CPU has no scheduling model.
    pub fn cost(&self, text: &str) -> Result<Costs, Error> {
        let mut coster = self.coster()?;
        let block = Block::new(&mut Reader::new(self), &mut State::default(), text.lines(), true);
        let mut costs = coster.empty_costs();
        add_costs_of_block(&mut coster, &block, &mut costs);
        if costs.instructions.len() > INSTRUCTION_LIMIT {
            let detail = format!(
                "one request costs at most {INSTRUCTION_LIMIT} instructions; send less, or pipe it \
                 all through the command line"
            );
            return Err(Error::new(ErrorKind::TooLarge, detail));
        }
        Ok(costs)
    }

    /// Whether a line of this text can change what later ones cost, as RISC-V's `vsetvli` does. All
    /// of them must then go through one [`Stream`](super::Stream), in order.
    pub fn may_change_costs(&self, text: &str) -> bool {
        self.target
            .cost_style()
            .state_marker()
            .is_some_and(|it| text.to_ascii_lowercase().contains(it))
    }

    pub(super) fn coster(&self) -> Result<Coster<'_>, Error> {
        Coster::new(self.machine.isa(), self.target.cost_style(), self.cpu())
    }

    /// `all` are the instructions of one statement.
    pub(super) fn add_costs<'e>(
        &self,
        coster: &mut Coster,
        statement: &str,
        line: usize,
        all: impl ExactSizeIterator<Item = &'e Encoded>,
        costs: &mut Costs,
    ) {
        let is_alone = all.len() == 1;
        for encoded in all {
            let (instruction, known) =
                (self.machine.isa().instruction(encoded.instruction), OnceCell::new());
            let operands =
                &|| known.get_or_init(|| self.syntax.machine_operands(encoded)).as_deref();
            let cost =
                coster.of_instance(Instance { instruction, bytes: &encoded.bytes, operands });
            let mut printed = Line::default();
            let text = match !is_alone && self.syntax.print(encoded, &mut printed).is_ok() {
                true => printed.as_str().to_owned(),
                false => statement.replace('\t', " "),
            };
            let record = instruction.name().to_owned();
            costs.instructions.push(Costed { record, text, line, cpus: Vec::new(), cost });
        }
    }
}

pub(super) fn add_costs_of_block(coster: &mut Coster, block: &Block, costs: &mut Costs) {
    for entry in block.entries() {
        let (codec, text, line) = (entry.codec, entry.text, entry.line);
        let mut fail = |error: Error| {
            costs.failures.push(Failure { line, offset: 0, input: excerpt(text), error });
        };
        match (entry.gives, codec.machine.isa().find(text)) {
            (Gives::Instructions(all), _) => {
                codec.add_costs(coster, text, line, all.iter().map(|it| &it.encoded), costs);
            }
            (Gives::Nothing(_), Some(record)) => {
                costs.instructions.push(Costed { line, ..coster.of_record(record) });
            }
            (Gives::Nothing(error), None) => fail(error.clone()),
            (Gives::Words(_), _) => {
                let detail = format!(
                    "`{}` gives bytes, which have no cost; decode them first",
                    excerpt(text)
                );
                fail(Error::new(ErrorKind::Refused, detail));
            }
        }
    }
}
