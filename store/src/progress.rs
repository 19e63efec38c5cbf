/// Hears how far an index, a rebuild or an export has got. Steps are reported from any thread.
pub trait Progress: Sync {
    /// A new stage starts. `steps` is 0 if it has none to count.
    fn stage(&self, name: &str, steps: usize);

    /// One of the stage's steps is done.
    fn step(&self, item: &str);

    /// Something that the user should still see when the stage has passed.
    fn note(&self, text: &str) {
        self.stage(text, 0);
    }
}

/// Reports nothing.
pub struct Silent;

impl Progress for Silent {
    fn stage(&self, _name: &str, _steps: usize) {}

    fn step(&self, _item: &str) {}
}
