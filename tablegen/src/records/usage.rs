//! Who holds each record, for all records at once.

use super::{Record, Records};
use crate::model::{RecordId, Term};

/// The records that hold each record in a field.
pub struct Usage {
    /// By the record that is held: each holder, with the position of its field.
    users: Vec<Vec<(RecordId, u32)>>,
}

impl Records {
    /// It takes one pass over every field of every record.
    pub fn usage(&self) -> Usage {
        let model = &self.model;
        let leads_to_record = |holds: &[bool], term: Term| {
            term.as_record().is_some() || term.node_index().is_some_and(|at| holds[at])
        };
        let mut holds = Vec::with_capacity(model.terms.len());
        for (_, operands) in model.terms.all_operands() {
            holds.push(operands.iter().any(|&operand| leads_to_record(&holds, operand)));
        }
        // Values share their parts, so each node remembers the last field that reached it.
        let mut visitors = vec![None; holds.len()];
        let (mut users, mut pending) = (vec![Vec::new(); self.len()], Vec::new());
        for user in self.iter() {
            for (position, &value) in (0..).zip(&model.values[user.data().values.range()]) {
                let field = (user.id(), position);
                pending.extend(leads_to_record(&holds, value).then_some(value));
                while let Some(term) = pending.pop() {
                    if let Some(held) = term.as_record().and_then(|id| users.get_mut(id.index())) {
                        held.extend((held.last() != Some(&field)).then_some(field));
                    } else if let Some(node) = term.node_index().filter(|&node| holds[node])
                        && visitors[node].replace(field) != Some(field)
                    {
                        pending.extend(model.terms.operands(term));
                    }
                }
            }
        }
        Usage { users }
    }
}

impl Usage {
    /// The records that hold this one anywhere in a field, with that field's name.
    pub fn users<'a>(
        &self,
        record: Record<'a>,
    ) -> impl ExactSizeIterator<Item = (Record<'a>, &'a str)> {
        self.users[record.id().index()].iter().map(move |&(user, position)| {
            let user = record.records.record(user);
            (user, user.field_at(position as usize).name())
        })
    }
}
