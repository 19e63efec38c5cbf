//! Turns a source tree into a tdgrok snapshot.
