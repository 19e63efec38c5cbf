// The assembler's tables of the Wren target, in the form that llvm-tblgen gives them.
// Made for the demo: keep it in step with the .td files.

#ifdef GET_MATCHER_IMPLEMENTATION
#undef GET_MATCHER_IMPLEMENTATION

enum SubtargetFeatureBits : uint8_t {
  Feature_HasCompactBit = 0,
  Feature_HasDivideBit = 1,
  Feature_HasMultiplyBit = 2,
  Feature_HasVectorBit = 3,
  Feature_NoDivideBit = 4,
};

enum MatchClassKind {
  InvalidMatchClass = 0,
  MCK__91_, // '['
  MCK__93_, // ']'
  MCK_VR, // register class 'VR'
  MCK_GPR, // register class 'GPR'
  MCK_FenceKind, // user defined class 'anonymous_9'
  MCK_SImm14, // user defined class 'anonymous_4'
  MCK_SImm15Lsb0, // user defined class 'anonymous_7'
  MCK_SImm23Lsb0, // user defined class 'anonymous_8'
  MCK_SImm7, // user defined class 'anonymous_3'
  MCK_UImm18, // user defined class 'anonymous_6'
  MCK_UImm5, // user defined class 'anonymous_5'
  NumMatchClassKinds
};

enum : uint8_t {
  AMFBS_None,
  AMFBS_HasCompact,
  AMFBS_HasDivide,
  AMFBS_HasMultiply,
  AMFBS_HasVector,
  AMFBS_NoDivide,
};

struct MatchEntry {
  const char *Mnemonic;
  uint16_t Opcode;
  uint8_t RequiredFeaturesIdx;
  uint8_t Classes[5];
};

// A sample of the rows; a real table has one for every instruction.
static const MatchEntry MatchTable0[] = {
  { "add", Wren::ADD_rr, AMFBS_None, { MCK_GPR, MCK_GPR, MCK_GPR }, },
  { "addi", Wren::ADD_ri, AMFBS_None, { MCK_GPR, MCK_GPR, MCK_SImm14 }, },
  { "c.addi", Wren::ADDI_c, AMFBS_HasCompact, { MCK_GPR, MCK_SImm7 }, },
  { "div", Wren::DIV_rr, AMFBS_HasDivide, { MCK_GPR, MCK_GPR, MCK_GPR }, },
  { "divstep", Wren::DIVSTEP, AMFBS_NoDivide, { MCK_GPR, MCK_GPR, MCK_GPR }, },
  { "ld.w", Wren::LD_w, AMFBS_None, { MCK_GPR, MCK__91_, MCK_GPR, MCK_SImm14, MCK__93_ }, },
  { "mul", Wren::MUL_rr, AMFBS_HasMultiply, { MCK_GPR, MCK_GPR, MCK_GPR }, },
  { "shli", Wren::SHL_ri, AMFBS_None, { MCK_GPR, MCK_GPR, MCK_UImm5 }, },
  { "vadd.h", Wren::VADD_h, AMFBS_HasVector, { MCK_VR, MCK_VR, MCK_VR }, },
  { "vadd.h", Wren::VADD_h_splat, AMFBS_HasVector, { MCK_VR, MCK_VR, MCK_GPR }, },
};

#endif // GET_MATCHER_IMPLEMENTATION
