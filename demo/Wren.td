// Wren is a made-up 32-bit processor family, small enough to read in ten
// minutes. This file is the root: it includes everything else.
//
// Some things to try:
//  - Search for VADD_h. No file spells that name; its page shows who built it.
//  - Ask for the references of `mnemonic`. They are many different arguments.
//  - Encode `addi r1, r2, -5`, and flip a bit of the result.
//  - Encode `mul r1, r2, r3` for wren1, and see which processors have it.

include "base/Target.td"

include "WrenFeatures.td"
include "WrenRegisterInfo.td"
include "WrenInstrFormats.td"
include "WrenInstrInfo.td"
include "WrenInstrVector.td"
include "WrenSchedule.td"

def WrenInstrInfo : InstrInfo;

def Wren : Target {
  let InstructionSet = WrenInstrInfo;
}
