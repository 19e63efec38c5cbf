// A handful of ARM and Thumb instructions, from the architecture manual, with
// the names that the target's folder looks for.

include "base/Target.td"

def ops;
def ModeThumb : SubtargetFeature<"thumb-mode", "">;
def Thumb2 : SubtargetFeature<"thumb2", "">;
def D32 : SubtargetFeature<"d32", "">;
def Neon : SubtargetFeature<"neon", "", [D32]>;
def IsARM : Predicate<(all_of (not ModeThumb)), "arm-mode">;
def IsThumb : Predicate<(all_of ModeThumb), "thumb">;
def HasNeon : Predicate<(all_of Neon), "NEON">;
def : Processor<"cortex-a15", [Thumb2, Neon]>;
def : Processor<"cortex-r4", [Thumb2]>;

class Reg<string name, int number> : Register<name> { let HWEncoding = number; }
foreach n = 0...12 in def R#n : Reg<"r"#n, n>;
def SP : Reg<"sp", 13>;
def LR : Reg<"lr", 14>;
def PC : Reg<"pc", 15>;
foreach n = 0...31 in def D#n : Reg<"d"#n, n>;
foreach n = 0...15 in def Q#n : Reg<"q"#n, n>;
class Registers<dag members> : RegisterClass<"", [i32], members>;
def GPR : Registers<(add (sequence "R%u", 0, 12), SP, LR, PC)>;
def rGPR : Registers<(add (sequence "R%u", 0, 12), LR)>;
def tGPR : Registers<(sequence "R%u", 0, 7)>;
def DPR : Registers<(sequence "D%u", 0, 31)>;
def QPR : Registers<(sequence "Q%u", 0, 15)>;

class TokenAlias<string from, string to> {
  string FromToken = from;
  string ToToken = to;
}
def : TokenAlias<".s8", ".i8">;

class Named<string name> : AsmOperandClass { let Name = name; }
class Kind<string name, dag parts = (ops)> : Operand<i32> {
  let ParserMatchClass = Named<name>;
  dag MIOperandInfo = parts;
}
class Printed<string method> : Kind<"Imm"> { let PrintMethod = method; }
class Encoded<string method> : Kind<"Imm"> { let EncoderMethod = method; }
def pred : Printed<"printPredicateOperand">;
def cc_out : Printed<"printSBitModifierOperand">;
def it_mask : Printed<"printThumbITMask">;
def it_pred : Kind<"ITCondCode">;
def mod_imm : Kind<"ModImm">;
def mod_imm_neg : Kind<"ModImmNeg">;
def t2_so_imm : Kind<"T2SOImm">;
def imm0_255 : Kind<"Imm0_255">;
def shifted : Kind<"RegShiftedImm", (ops GPR, imm0_255)>;
def address : Kind<"MemImm12Offset", (ops GPR, imm0_255)>;
def reglist : Kind<"RegList">;
def splat : Kind<"NEONi8splat">;
def near : Encoded<"getThumbBRTargetOpValue">;
def nearer : Encoded<"getThumbBCCTargetOpValue">;

class Op<int size, string syntax, dag results, dag inputs> : Instruction {
  let Size = size;
  let AsmString = syntax;
  let OutOperandList = results;
  let InOperandList = !con(inputs, (ins pred:$p));
  string TwoOperandAliasConstraint = "";
  bits<32> Inst;
}

class Arm<bits<3> group, string syntax, dag results, dag inputs>
    : Op<4, syntax, results, inputs> {
  let Predicates = [IsARM];
  let DecoderNamespace = "ARM";
  bits<4> p;
  let Inst{31-28} = p;
  let Inst{27-25} = group;
}

class Arithmetic<bits<3> group, bits<4> opcode, string name, Operand kind>
    : Arm<group, name # "${s}${p}\t$Rd, $Rn, $value", (outs GPR:$Rd),
          (ins GPR:$Rn, kind:$value, cc_out:$s)> {
  let TwoOperandAliasConstraint = "$Rn = $Rd";
  bits<4> Rd;
  bits<4> Rn;
  bits<12> value;
  bits<1> s;
  let Inst{24-21} = opcode;
  let Inst{20} = s{0};
  let Inst{19-16} = Rn;
  let Inst{15-12} = Rd;
  let Inst{11-0} = value;
}
def ADDri : Arithmetic<0b001, 0b0100, "add", mod_imm>;
def SUBri : Arithmetic<0b001, 0b0010, "sub", mod_imm>;
def ADDrsi : Arithmetic<0b000, 0b0100, "add", shifted> { let Inst{4} = 0; }
def : InstAlias<"add${s}${p} $Rd, $Rn, $value",
                (SUBri GPR:$Rd, GPR:$Rn, mod_imm_neg:$value, cc_out:$s, pred:$p), 0>;

def LDRi12 : Arm<0b010, "ldr${p}\t$Rt, $addr", (outs GPR:$Rt), (ins address:$addr)> {
  bits<4> Rt;
  bits<17> addr;
  let Inst{24-20} = {1, addr{12}, 0, 0, 1};
  let Inst{19-16} = addr{16-13};
  let Inst{15-12} = Rt;
  let Inst{11-0} = addr{11-0};
}

def STMDB_UPD : Arm<0b100, "stmdb${p}\t$Rn!, $regs", (outs GPR:$wb),
                    (ins GPR:$Rn, reglist:$regs)> {
  let Constraints = "$Rn = $wb";
  bits<4> Rn;
  bits<16> regs;
  let Inst{24-20} = 0b10010;
  let Inst{19-16} = Rn;
  let Inst{15-0} = regs;
}
def : InstAlias<"push${p} $regs", (STMDB_UPD SP, reglist:$regs, pred:$p), 0>;

class Thumb<int size, string syntax, dag results, dag inputs>
    : Op<size, syntax, results, inputs> {
  let Predicates = [IsThumb];
  let DecoderNamespace = "Thumb";
}

def tADDi8 : Thumb<2, "add${s}${p}\t$Rdn, $imm8", (outs tGPR:$Rdn, cc_out:$s),
                   (ins tGPR:$Rn, imm0_255:$imm8)> {
  let Constraints = "$Rn = $Rdn";
  bits<3> Rdn;
  bits<8> imm8;
  let Inst{15-0} = {0b00110, Rdn, imm8};
}

def t2ADDri : Thumb<4, "add${s}${p}.w\t$Rd, $Rn, $imm", (outs rGPR:$Rd),
                    (ins GPR:$Rn, t2_so_imm:$imm, cc_out:$s)> {
  bits<4> Rd;
  bits<4> Rn;
  bits<12> imm;
  bits<1> s;
  let Inst = {0b11110, imm{11}, 0b01000, s, Rn, 0, imm{10-8}, Rd, imm{7-0}};
}
def : InstAlias<"add${s}${p} $Rd, $Rn, $imm",
                (t2ADDri rGPR:$Rd, GPR:$Rn, t2_so_imm:$imm, cc_out:$s, pred:$p), 0>;

let isBranch = true in {
  def tB : Thumb<2, "b${p}\t$target", (outs), (ins near:$target)> {
    bits<11> target;
    let Inst{15-0} = {0b11100, target};
  }
  def tBcc : Thumb<2, "b${p}\t$target", (outs), (ins nearer:$target)> {
    bits<4> p;
    bits<8> target;
    let Inst{15-0} = {0b1101, p, target};
  }
}

def t2IT : Thumb<2, "it$mask\t$cc", (outs), (ins)> {
  let InOperandList = (ins it_pred:$cc, it_mask:$mask);
  bits<4> cc;
  bits<4> mask;
  let Inst{15-0} = {0b10111111, cc, mask};
}

def VMOVv16i8 : Op<4, "vmov${p}.i8\t$Vd, $SIMM", (outs QPR:$Vd), (ins splat:$SIMM)> {
  let Predicates = [HasNeon];
  let DecoderNamespace = "NEONData";
  string PostEncoderMethod = "NEONThumb2DataIPostEncoder";
  bits<5> Vd;
  bits<8> SIMM;
  let Inst{31-25} = 0b1111001;
  let Inst{24} = SIMM{7};
  let Inst{23-0} = {1, Vd{4}, 0b000, SIMM{6-4}, Vd{3-0}, 0b11100101, SIMM{3-0}};
}

def Instructions : InstrInfo;
def ARM : Target { let InstructionSet = Instructions; }
