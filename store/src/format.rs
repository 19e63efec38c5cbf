//! The numbers that say which builds of tdgrok can read a snapshot.

/// The newest snapshot format, and the one that is written.
pub const FORMAT: u32 = 1;
