// Hand-written code of the Wren backend. The names in `Wren::` come from the
// generated file, and through it from the .td files.

#include <cstdint>

#define GET_REGINFO_ENUM
#define GET_SUBTARGETINFO_ENUM
#define GET_INSTRINFO_ENUM
#include "generated/WrenGenRegisterInfo.inc"
#include "generated/WrenGenSubtargetInfo.inc"
#include "generated/WrenGenInstrInfo.inc"

using namespace llvm;

// The layout of TSFlags, as WrenInst sets it.
constexpr uint64_t UnitMask = 0b11;
constexpr uint64_t MemoryUnit = 1;
constexpr unsigned LogWidthShift = 3;

// Returns how many bytes an instruction reads or writes in memory.
unsigned getAccessSize(uint64_t TSFlags) {
  if ((TSFlags & UnitMask) != MemoryUnit)
    return 0;
  return 1u << (TSFlags >> LogWidthShift & 0b11);
}

// Returns the two-byte form of an instruction, or else the instruction itself.
unsigned getCompactOpcode(unsigned Opcode, uint64_t Features) {
  if (!(Features >> Wren::FeatureCompact & 1))
    return Opcode;
  switch (Opcode) {
  case Wren::ADD_rr:
    return Wren::ADD_c;
  case Wren::ADD_ri:
    return Wren::ADDI_c;
  case Wren::SUB_rr:
    return Wren::SUB_c;
  default:
    return Opcode;
  }
}

bool isStackSpill(unsigned Opcode, unsigned BaseRegister) {
  return Opcode == Wren::ST_w && BaseRegister == Wren::SP;
}

bool isVectorAdd(unsigned Opcode) {
  return Opcode == Wren::VADD_b || Opcode == Wren::VADD_h ||
         Opcode == Wren::VADD_w;
}
