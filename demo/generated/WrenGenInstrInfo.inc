// The instructions of the Wren target, in the form that llvm-tblgen gives them.
// Made for the demo: keep it in step with the .td files.

#ifdef GET_INSTRINFO_ENUM
#undef GET_INSTRINFO_ENUM
namespace llvm {

namespace Wren {
enum {
  LOAD_CONSTANT = 0,
  ADDI_c = 1,
  ADD_c = 2,
  ADD_ri = 3,
  ADD_rr = 4,
  AND_c = 5,
  AND_ri = 6,
  AND_rr = 7,
  BEQ = 8,
  BGE = 9,
  BLT = 10,
  BNE = 11,
  CALL = 12,
  DIVSTEP = 13,
  DIV_rr = 14,
  FENCE = 15,
  HALT = 16,
  JUMP = 17,
  LD_b = 18,
  LD_h = 19,
  LD_w = 20,
  MOVHI = 21,
  MUL_rr = 22,
  OR_c = 23,
  OR_ri = 24,
  OR_rr = 25,
  SHL_ri = 26,
  SHL_rr = 27,
  SHR_ri = 28,
  SHR_rr = 29,
  ST_b = 30,
  ST_h = 31,
  ST_w = 32,
  SUB_c = 33,
  SUB_ri = 34,
  SUB_rr = 35,
  VADD_b = 36,
  VADD_b_splat = 37,
  VADD_h = 38,
  VADD_h_splat = 39,
  VADD_w = 40,
  VADD_w_splat = 41,
  VMUL_h = 42,
  VMUL_h_splat = 43,
  VMUL_w = 44,
  VMUL_w_splat = 45,
  VSUB_b = 46,
  VSUB_b_splat = 47,
  VSUB_h = 48,
  VSUB_h_splat = 49,
  VSUB_w = 50,
  VSUB_w_splat = 51,
  XOR_ri = 52,
  XOR_rr = 53,
  INSTRUCTION_LIST_END = 54,
};
} // end namespace Wren

} // end namespace llvm
#endif // GET_INSTRINFO_ENUM

#ifdef GET_INSTRINFO_HELPERS
#undef GET_INSTRINFO_HELPERS
namespace llvm {

// Instructions of class Compact (WrenInstrFormats.td:139)
static bool isCompact(unsigned Opcode) {
  switch (Opcode) {
  case Wren::ADDI_c:
  case Wren::ADD_c:
  case Wren::AND_c:
  case Wren::OR_c:
  case Wren::SUB_c:
    return true;
  default:
    return false;
  }
}

} // end namespace llvm
#endif // GET_INSTRINFO_HELPERS
