//! ARM and Thumb.
