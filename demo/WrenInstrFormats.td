// The layouts of Wren's instruction words, which are little-endian.
// Bit 0 tells the length: 1 for four bytes, 0 for two.

// ---- Operands

class ImmClass<string name> : AsmOperandClass {
  let Name = name;
}

class SImm<int width, string suffix = ""> : Operand<i32> {
  let DecoderMethod = "decodeSImmOperand<" # width # ">";
  let ParserMatchClass = ImmClass<"SImm" # width # suffix>;
}

class UImm<int width> : Operand<i32> {
  let DecoderMethod = "decodeUImmOperand<" # width # ">";
  let ParserMatchClass = ImmClass<"UImm" # width>;
}

def simm7  : SImm<7>;
def simm14 : SImm<14>;
def uimm5  : UImm<5>;
def uimm18 : UImm<18>;

// Distances in bytes. Instructions are aligned, so bit 0 is not stored.
def branch_offset : SImm<15, "Lsb0">;
def call_offset   : SImm<23, "Lsb0">;

// Only C++ could spell this operand, so it is shown as its raw field.
def fence_kind : Operand<i32> {
  let PrintMethod = "printFenceKind";
  let ParserMatchClass = ImmClass<"FenceKind">;
}

// ---- Formats

// The part of the processor that runs an instruction, and the work that it does.
class Unit<bits<2> value> : SchedWrite {
  bits<2> Value = value;
}

def IntegerUnit : Unit<0>;
def MemoryUnit  : Unit<1>;
def BranchUnit  : Unit<2>;
def VectorUnit  : Unit<3>;

class WrenInst<dag outputs, dag inputs, string mnemonic, string operands>
    : Instruction {
  let Namespace = "Wren";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = !if(!empty(operands), mnemonic, mnemonic # "\t" # operands);

  Unit RunsOn = IntegerUnit;
  let SchedRW = [RunsOn];
  bit HasImmediate = false;
  // The base-2 logarithm of the bytes in a lane or a memory access.
  bits<2> LogWidth = 2;

  // WrenInstrInfo.cpp reads these.
  let TSFlags{1-0} = RunsOn.Value;
  let TSFlags{2} = HasImmediate;
  let TSFlags{4-3} = LogWidth;
}

// Stands for real instructions until the compiler expands it.
class Pseudo<dag outputs, dag inputs, string mnemonic, string operands>
    : WrenInst<outputs, inputs, mnemonic, operands> {
  let isPseudo = true;
}

// Every four-byte instruction starts with its format and its opcode.
class Wide<bits<3> format, bits<6> op, dag outputs, dag inputs,
           string mnemonic, string operands>
    : WrenInst<outputs, inputs, mnemonic, operands> {
  field bits<32> Inst;
  let Size = 4;

  let Inst{0} = 1;
  let Inst{3-1} = format;
  let Inst{9-4} = op;
}

// Three registers. The processor ignores bits 31-22.
class FormatR<bits<6> op, string mnemonic>
    : Wide<0, op, (outs GPR:$rd), (ins GPR:$ra, GPR:$rb), mnemonic,
           "$rd, $ra, $rb"> {
  bits<4> rd;
  bits<4> ra;
  bits<4> rb;

  let Inst{13-10} = rd;
  let Inst{17-14} = ra;
  let Inst{21-18} = rb;
}

// Two registers and an immediate.
class FormatI<bits<6> op, dag outputs, dag inputs, string mnemonic,
              string operands>
    : Wide<1, op, outputs, inputs, mnemonic, operands> {
  bits<4> rd;
  bits<4> ra;
  bits<14> imm;

  let HasImmediate = true;
  let Inst{13-10} = rd;
  let Inst{17-14} = ra;
  let Inst{31-18} = imm;
}

// Loads and stores are FormatI under another format number.
class FormatM<bits<6> op, dag outputs, dag inputs, string mnemonic>
    : FormatI<op, outputs, inputs, mnemonic, "$rd, [$ra, $imm]"> {
  let RunsOn = MemoryUnit;
  let Inst{3-1} = 2;
}

// Compare two registers and branch.
class FormatB<bits<6> op, string mnemonic>
    : Wide<3, op, (outs), (ins GPR:$ra, GPR:$rb, branch_offset:$offset),
           mnemonic, "$ra, $rb, $offset"> {
  bits<4> ra;
  bits<4> rb;
  bits<15> offset;

  let isBranch = true;
  let RunsOn = BranchUnit;
  let Inst{13-10} = offset{4-1};
  let Inst{17-14} = ra;
  let Inst{21-18} = rb;
  let Inst{31-22} = offset{14-5};
}

// Whatever fits no other format.
class FormatS<bits<6> op, dag outputs, dag inputs, string mnemonic,
              string operands = "">
    : Wide<4, op, outputs, inputs, mnemonic, operands>;

// Two bytes. The result replaces the first source.
class Compact<bits<4> op, dag inputs, string mnemonic, string operands>
    : WrenInst<(outs GPR:$rd), !con((ins GPR:$old), inputs), mnemonic, operands> {
  field bits<16> Inst;
  bits<4> rd;

  let Size = 2;
  let Predicates = [HasCompact];
  let Constraints = "$rd = $old";
  let Inst{0} = 0;
  let Inst{4-1} = op;
  let Inst{8-5} = rd;
}
