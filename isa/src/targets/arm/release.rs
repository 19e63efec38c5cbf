//! The first release of LLVM that behaves in each way, where the records do not show it.

/// A long multiplication whose two results are one register is refused.
pub(super) const CHECKS_LONG_RESULTS: u32 = 11;

/// `sqrshr` and `uqrshl` cannot shift a register by itself.
pub(super) const CHECKS_SHIFT_AMOUNT: u32 = 18;

/// The matcher was rewritten. `add r0, #-1` becomes `sub`, any profile has `pac` as a hint, a quad
/// register with no braces stands for its first half, and `vpnot` loses its `t` and `e`.
pub(super) const NEW_MATCHER: u32 = 19;

/// A list of floating-point registers is cut off only at the end of the file. That of `vscclrm`
/// can be empty, or go on from `s31` to `d16`.
pub(super) const LONG_LISTS: u32 = 20;
