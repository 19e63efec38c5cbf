// The registers of the Wren target, in the form that llvm-tblgen gives them.
// Made for the demo: keep it in step with the .td files.

#ifdef GET_REGINFO_ENUM
#undef GET_REGINFO_ENUM
namespace llvm {

namespace Wren {
enum {
  NoRegister,
  LR = 1,
  SP = 2,
  R0 = 3,
  R1 = 4,
  R2 = 5,
  R3 = 6,
  R4 = 7,
  R5 = 8,
  R6 = 9,
  R7 = 10,
  R8 = 11,
  R9 = 12,
  R10 = 13,
  R11 = 14,
  R12 = 15,
  R13 = 16,
  V0 = 17,
  V1 = 18,
  V2 = 19,
  V3 = 20,
  V4 = 21,
  V5 = 22,
  V6 = 23,
  V7 = 24,
  NUM_TARGET_REGS,
};
} // end namespace Wren

// Register classes
namespace Wren {
enum {
  GPRRegClassID = 0,
  VRRegClassID = 1,
};
} // end namespace Wren

} // end namespace llvm
#endif // GET_REGINFO_ENUM
