//! The values that template arguments and loop variables took.

use super::Records;
use crate::engine::Engine;
use crate::limits;
use crate::model::{RecordId, Style, Term, Text};

impl Records {
    /// What a variable came to for each of these records, or `None` where it had no part in one.
    /// Its name is written `Class:argument`, `Multiclass::argument`, or bare if it is a loop's.
    ///
    /// This works on a copy of all the records, so ask for many at once.
    pub fn argument_values(&self, name: &str, records: &[RecordId]) -> Vec<Option<String>> {
        let Some(name) = self.model.texts.get(name) else { return vec![None; records.len()] };
        limits::on_deep_stack(|| {
            let mut engine = Engine::recalling(self.model.clone());
            let mut value_in = |record: RecordId| {
                let mut written: Vec<(Text, Term)> = Vec::new();
                for binder in self.record(record).all_binders().into_iter().rev() {
                    let names = self.model.provenance.arguments_at(binder.site).iter();
                    written.extend(names.map(|it| it.name).zip(binder.values));
                }
                let value = engine.recall(name, &written, record)?;
                Some(engine.model.spell(value, Style::BRIEF))
            };
            records.iter().map(|&record| value_in(record)).collect()
        })
    }
}
