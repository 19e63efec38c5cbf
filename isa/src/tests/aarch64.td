// A handful of AArch64 instructions, from the architecture's manual, with the
// names that the target's folder looks for.

include "base/Target.td"

def ops;
def Sve : SubtargetFeature<"sve", "">;
def Pan : SubtargetFeature<"pan", "">;
def All : SubtargetFeature<"all", "">;
def HasSve : Predicate<(any_of All, Sve), "sve">;
def : Processor<"generic", []>;

class Reg<string name, int number> : Register<name> { let HWEncoding = number; }
foreach n = 0...7 in {
  def W#n : Reg<"w"#n, n>;
  def X#n : Reg<"x"#n, n>;
  def Q#n : Reg<"q"#n, n>;
  def Z#n : Reg<"z"#n, n>;
}
def WZR : Reg<"wzr", 31>;
def XZR : Reg<"xzr", 31>;
def SP : Reg<"sp", 31>;

class Class<dag members> : RegisterClass<"", [i32], members>;
def GPR32 : Class<(add (sequence "W%u", 0, 7), WZR)>;
def GPR64 : Class<(add (sequence "X%u", 0, 7), XZR)>;
def GPR64sp : Class<(add (sequence "X%u", 0, 7), SP)>;
def FPR128 : Class<(sequence "Q%u", 0, 7)>;
def ZPR : Class<(sequence "Z%u", 0, 7)>;

class Named<string name> : AsmOperandClass { let Name = name; }
class Kind<string name, string printer = "printOperand"> : Operand<i32> {
  let ParserMatchClass = Named<name>;
  let PrintMethod = printer;
}
class Vector<RegisterClass file, string printer> : Kind<"Vector", printer> {
  RegisterClass RegClass = file;
}
def V128 : Vector<FPR128, "printVRegOperand">;
def ZAny : Vector<ZPR, "printSVERegOp<>">;
def ZS : Vector<ZPR, "printSVERegOp<'s'>">;
def addend : Kind<"AddSubImm", "printAddSubImm">;
def condition : Kind<"CondCode", "printCondCode">;
def imm0_7 : Kind<"Imm0_7">;
def imm0_63 : Kind<"Imm0_63">;
def control : Kind<"SysCR", "printSysCROperand">;

class Entry<string name, int number> {
  string Name = name;
  int Encoding = number;
  string Requires = "{}";
}
class SysReg<string name, int number> : Entry<name, number>;
class DC<string name, int number> : Entry<name, number>;
def : SysReg<"TPIDR_EL0", 0xde82>;
def : SysReg<"PAN", 0xc213> { let Requires = "{AArch64::Pan}"; }
def : DC<"ZVA", 0x1ba1>;

class Destruction<int value> { int Value = value; }

class Op<bits<32> word, string syntax, dag outputs, dag inputs> : Instruction {
  let AsmString = syntax;
  let OutOperandList = outputs;
  let InOperandList = inputs;
  bits<32> Inst = word;
  Destruction DestructiveInstType = Destruction<0>;
}

class Result<bits<32> word, string syntax, DAGOperand result, dag inputs>
    : Op<word, syntax, (outs result:$Rd), inputs> {
  bits<5> Rd;
  let Inst{4-0} = Rd;
}

class Unary<bits<32> word, string syntax, DAGOperand result, dag inputs>
    : Result<word, syntax, result, inputs> {
  bits<5> Rn;
  let Inst{9-5} = Rn;
}

class Arithmetic<bits<32> word, string name, DAGOperand result>
    : Unary<word, name # " $Rd, $Rn, $imm", result, (ins GPR64sp:$Rn, addend:$imm)> {
  bits<14> imm;
  let Inst{23-10} = imm;
}
def ADDXri : Arithmetic<0x91000000, "add", GPR64sp>;
def SUBSXri : Arithmetic<0xf1000000, "subs", GPR64>;
def : InstAlias<"cmp $Rn, $imm", (SUBSXri XZR, GPR64sp:$Rn, addend:$imm)>;
def : InstAlias<"sub $Rd, $Rn, $imm",
                (ADDXri GPR64sp:$Rd, GPR64sp:$Rn, Kind<"AddSubImmNeg">:$imm), 0>;

def ADDXrs : Unary<0x8b000000, "add $Rd, $Rn, $Rm$shift", GPR64,
                   (ins GPR64:$Rn, GPR64:$Rm, Kind<"ArithmeticShifter64", "printShifter">:$shift)> {
  bits<5> Rm;
  bits<8> shift;
  let Inst{23-10} = {shift{7-6}, 0b0, Rm, shift{5-0}};
}

def ORRXri : Unary<0xb2000000, "orr $Rd, $Rn, $imm", GPR64sp,
                   (ins GPR64:$Rn, Kind<"LogicalImm64", "printLogicalImm">:$imm)> {
  bits<13> imm;
  let Inst{22-10} = imm;
}

class Move<bits<32> word, string name>
    : Result<word, name # " $Rd, $imm$shift", GPR64,
             (ins Kind<"Imm0_65535">:$imm, Kind<"MovImm64Shifter", "printShifter">:$shift)> {
  bits<16> imm;
  bits<6> shift;
  let Inst{22-5} = {shift{5-4}, imm};
}
def MOVZXi : Move<0xd2800000, "movz">;
def MOVNXi : Move<0x92800000, "movn">;

class Bitfield<bits<32> word, string name>
    : Unary<word, name # " $Rd, $Rn, $immr, $imms", GPR64,
            (ins GPR64:$Rn, imm0_63:$immr, imm0_63:$imms)> {
  bits<6> immr;
  bits<6> imms;
  let Inst{21-10} = {immr, imms};
}
def SBFMXri : Bitfield<0x93400000, "sbfm">;
def UBFMXri : Bitfield<0xd3400000, "ubfm">;

def LDPXpost : Op<0xa8c00000, "ldp $Rt, $Rt2, [$Rn], $offset",
                  (outs GPR64sp:$wback, GPR64:$Rt, GPR64:$Rt2),
                  (ins GPR64sp:$Rn, Kind<"SImm7s8", "printImmScale<8>">:$offset)> {
  bits<5> Rt;
  bits<5> Rt2;
  bits<5> Rn;
  bits<7> offset;
  let Inst{21-0} = {offset, Rt2, Rn, Rt};
  let Constraints = "$Rn = $wback";
}

def Bcc : Op<0x54000000, "b.$cond $target", (outs),
             (ins condition:$cond, Kind<"PCRelLabel19", "printAlignedLabel">:$target)> {
  bits<4> cond;
  bits<19> target;
  let Inst{23-0} = {target, 0b0, cond};
}

def MRS : Result<0xd5200000, "mrs $Rd, $register", GPR64,
                 (ins Kind<"MRSSystemRegister", "printMRSSystemRegister">:$register)> {
  bits<16> register;
  let Inst{20-5} = register;
}

def SYSxt : Op<0xd5080000, "sys $op1, $Cn, $Cm, $op2, $Rt", (outs),
               (ins imm0_7:$op1, control:$Cn, control:$Cm, imm0_7:$op2, GPR64:$Rt)> {
  bits<3> op1;
  bits<4> Cn;
  bits<4> Cm;
  bits<3> op2;
  bits<5> Rt;
  let Inst{18-0} = {op1, Cn, Cm, op2, Rt};
}

def ABSv4i32 : Unary<0x4ea0b800, "abs{ $Rd.4s, $Rn.4s|.4s $Rd, $Rn}", V128, (ins V128:$Rn)>;

def FMOVv4f32 : Result<0x4f00f400, "fmov $Rd.4s, $imm", V128,
                       (ins Kind<"FPImm", "printFPImmOperand">:$imm)> {
  bits<8> imm;
  let Inst{18-16} = imm{7-5};
  let Inst{9-5} = imm{4-0};
}

let Predicates = [HasSve] in {
  def MOVPRFX_ZZ : Unary<0x0420bc00, "movprfx $Rd, $Rn", ZAny, (ins ZAny:$Rn)>;

  def ADD_ZI_S : Result<0x25a0c000, "add $Rd, $same, $imm", ZS,
                        (ins ZS:$same, Kind<"SVEAddSubImm32", "printImm8OptLsl<uint32_t>">:$imm)> {
    bits<9> imm;
    let Inst{13-5} = imm;
    let Constraints = "$Rd = $same";
    let DestructiveInstType = Destruction<1>;
  }
}

def AArch64 : Target { let InstructionSet = InstrInfo<>; }
