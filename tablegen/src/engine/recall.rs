//! Evaluating again, after the end, what an argument came to for one record.
//!
//! A class's arguments are substituted while they still hold variables, so no stage ever has their
//! final values. They follow from what was written at each site on the way to the record.

use super::{Bindings, Engine, Within};
use crate::model::{Dependencies, Model, RecordId, Term, Text};

impl Engine {
    /// An engine that makes no record, and knows those of a finished model.
    pub(crate) fn recalling(model: Model) -> Engine {
        let mut engine = Engine { model, is_describing: true, ..Engine::default() };
        engine.model.terms.forget_visitors();
        for record in engine.model.records.ids() {
            let Some(value) = engine.model.records[record].class_value else { continue };
            let (ty, operands) =
                (engine.model.type_of(value), engine.model.terms.copy_operands(value));
            engine.start_statement();
            if let Ok(key) = engine.class_value_key(ty, &operands) {
                engine.class_values.insert(key, record);
            }
        }
        engine
    }

    /// `written` has each variable with its value in terms of the others, outermost first. A value
    /// that cannot be evaluated is given as it is written.
    pub(crate) fn recall(
        &mut self,
        name: Text,
        written: &[(Text, Term)],
        record: RecordId,
    ) -> Option<Term> {
        let position = written.iter().rposition(|it| it.0 == name)?;
        let mut bindings = Bindings::default();
        for (_, &(name, value)) in written.iter().enumerate().filter(|it| it.0 != position) {
            bindings.push(name, value, Dependencies::VARIABLES | Dependencies::LOOKUP);
        }
        let mut value = written[position].1;
        for (bindings, within) in
            [(bindings, Within::Draft), (Bindings::default(), Within::Final(Some(record)))]
        {
            self.start_statement();
            self.depth = 0;
            let mut with = self.substitution(bindings, within);
            value = self.rewrite(value, &mut with).unwrap_or(value);
        }
        Some(value)
    }
}
