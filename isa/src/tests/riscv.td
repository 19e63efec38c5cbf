// A handful of RISC-V instructions, from the specification, with the names
// that the target's folder looks for.

include "base/Target.td"

def zero_reg;
def Rv64 : SubtargetFeature<"64bit", "">;
def C : SubtargetFeature<"c", "">;
def Zba : SubtargetFeature<"zba", "">;
def HasC : Predicate<(all_of C), "">;
def HasZba : Predicate<(all_of Zba), "">;
def : Processor<"generic-rv32", []>;
def : Processor<"generic-rv64", [Rv64]>;

class Reg<string name, int number, list<string> others = []> : Register<name> {
  let HWEncoding = number;
  let AltNames = others;
}
def X0 : Reg<"x0", 0, ["zero"]>;
foreach n = 10...17 in def X#n : Reg<"x"#n, n, ["a"#!sub(n, 10)]>;
foreach n = 0...7 in def V#n : Reg<"v"#n, n>;
def GPR : RegisterClass<"", [i32], (add X0, (sequence "X%u", 10, 17))>;
def GPRC : RegisterClass<"", [i32], (sequence "X%u", 10, 15)>;
def VR : RegisterClass<"", [i32], (sequence "V%u", 0, 7)>;
def VMV0 : RegisterClass<"", [i32], (add V0)>;

class Named<string name> : AsmOperandClass { let Name = name; }
class Kind<string name> : Operand<i32> { let ParserMatchClass = Named<name>; }
def simm12 : Kind<"SImm12">;
def simm6 : Kind<"SImm6">;
def mask : Kind<"Mask"> {
  RegisterClass RegClass = VMV0;
  let PrintMethod = "printVMaskReg";
}

class SysReg<string name, int number, bit rv32 = false> {
  string Name = name;
  int Encoding = number;
  bit isRV32Only = rv32;
}
def : SysReg<"cycle", 0xc00>;
def : SysReg<"cycleh", 0xc80, true>;

class Op<string syntax, dag inputs, RegisterClass result = GPR> : Instruction {
  let AsmString = syntax;
  let OutOperandList = (outs result:$rd);
  let InOperandList = inputs;
  bits<5> rd;
}

class Wide<int opcode, string syntax, dag inputs, RegisterClass result = GPR>
    : Op<syntax, inputs, result> {
  bits<32> Inst;
  let Inst{6-0} = opcode;
  let Inst{11-7} = rd;
}

class TypeI<int opcode, bits<3> function, string syntax, Operand kind = simm12>
    : Wide<opcode, syntax, (ins GPR:$rs1, kind:$imm)> {
  bits<5> rs1;
  bits<12> imm;
  let Inst{31-12} = {imm, rs1, function};
}

def ADDI : TypeI<0x13, 0, "addi $rd, $rs1, $imm">;
def ADDIW : TypeI<0x1b, 0, "addiw $rd, $rs1, $imm">;
def LW : TypeI<0x03, 2, "lw $rd, ${imm}(${rs1})">;
def SLLI : TypeI<0x13, 1, "slli $rd, $rs1, $imm", Kind<"UImmLog2XLen">> { let Inst{31-26} = 0; }
def SRLI : TypeI<0x13, 5, "srli $rd, $rs1, $imm", Kind<"UImmLog2XLen">> { let Inst{31-26} = 0; }
def CSRRS : TypeI<0x73, 2, "csrrs $rd, $imm, $rs1", Kind<"CSRSystemRegister">>;
def VSETVLI : TypeI<0x57, 7, "vsetvli $rd, $rs1, $imm", Kind<"VTypeI11">> { let Inst{31} = 0; }

def LUI : Wide<0x37, "lui $rd, $imm", (ins Kind<"UImm20LUI">:$imm)> {
  bits<20> imm;
  let Inst{31-12} = imm;
}

def SH1ADD : Wide<0x33, "sh1add $rd, $rs1, $rs2", (ins GPR:$rs1, GPR:$rs2)> {
  bits<5> rs1;
  bits<5> rs2;
  let Predicates = [HasZba];
  let Inst{31-12} = {0b0010000, rs2, rs1, 0b010};
}

class Constraint<int value> { int Value = value; }
def VWADD : Wide<0x57, "vwadd.vv $rd, $vs2, $vs1$vm", (ins VR:$vs2, VR:$vs1, mask:$vm), VR> {
  bits<5> vs1;
  bits<5> vs2;
  bit vm;
  Constraint RVVConstraint = Constraint<7>;
  let Inst{31-12} = {0b110001, vm, vs2, vs1, 0b010};
}

def C_LI : Op<"c.li $rd, $imm", (ins simm6:$imm)> {
  bits<6> imm;
  bits<16> Inst = {0b010, imm{5}, rd, imm{4-0}, 0b01};
  let Predicates = [HasC];
}

def C_LW : Op<"c.lw $rd, ${imm}(${rs1})", (ins GPRC:$rs1, Kind<"UImm7Lsb00">:$imm), GPRC> {
  bits<3> rs1;
  bits<7> imm;
  bits<16> Inst = {0b010, imm{5-3}, rs1, imm{2}, imm{6}, rd{2-0}, 0b00};
  let Predicates = [HasC];
}

let isPseudo = true in
def PseudoLI : Op<"li $rd, $imm", (ins Kind<"ImmXLenLI">:$imm)>;

class CompressPat<dag full, dag short> {
  dag Input = full;
  dag Output = short;
}
def : CompressPat<(ADDI GPR:$rd, X0, simm6:$imm), (C_LI GPR:$rd, simm6:$imm)>;
def : CompressPat<(LW GPRC:$rd, GPRC:$rs1, Kind<"UImm7Lsb00">:$imm),
                  (C_LW GPRC:$rd, GPRC:$rs1, Kind<"UImm7Lsb00">:$imm)>;

def : InstAlias<"li $rd, $imm", (ADDI GPR:$rd, X0, simm12:$imm)>;
def : InstAlias<"lw $rd, (${rs1})", (LW GPR:$rd, GPR:$rs1, 0), 0>;

def RISCV : Target { let InstructionSet = InstrInfo<>; }
