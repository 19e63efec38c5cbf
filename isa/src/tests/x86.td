// A handful of X86 instructions, from Intel's manual, with the names that the
// target's folder looks for.

include "base/Target.td"

def X86 : Target;
def ops;

def Long : SubtargetFeature<"64bit-mode", "">;
def Protected : SubtargetFeature<"32bit-mode", "">;
def Real : SubtargetFeature<"16bit-mode", "">;
def In64BitMode : Predicate<(all_of Long), "64-bit mode">;
def Not64BitMode : Predicate<(all_of (not Long)), "Not 64-bit mode">;
def : Processor<"generic", []>;

class Reg<string name, int number> : Register<name> { let HWEncoding = number; }
defvar words = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
defvar bytes = ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"];
defvar segments = ["es", "cs", "ss", "ds", "fs", "gs"];
foreach n = 0...31 in {
  def B#n : Reg<!if(!lt(n, 8), bytes[!and(n, 7)], "r"#n#"b"), n>;
  def W#n : Reg<!if(!lt(n, 8), words[!and(n, 7)], "r"#n#"w"), n>;
  def D#n : Reg<!if(!lt(n, 8), !strconcat("e", words[!and(n, 7)]), "r"#n#"d"), n>;
  def Q#n : Reg<!if(!lt(n, 8), !strconcat("r", words[!and(n, 7)]), "r"#n), n>;
  def XMM#n : Reg<"xmm"#n, n>;
  def ZMM#n : Reg<"zmm"#n, n>;
}
foreach n = 0...7 in {
  def K#n : Reg<"k"#n, n>;
  def MM#n : Reg<"mm"#n, n>;
}
foreach n = 0...5 in def S#n : Reg<segments[n], n>;
foreach n = 0...3 in def H#n : Reg<!subst("x", "h", words[n]), !add(n, 4)>;
def EIP : Reg<"eip", 0>;
def RIP : Reg<"rip", 0>;
def EIZ : Reg<"eiz", 4>;
def RIZ : Reg<"riz", 4>;

class Bank<string format, int last>
    : RegisterClass<"", [i32], (sequence format, 0, last)>;
def GR8_ABCD_H : Bank<"H%u", 3>;
def GR8 : RegisterClass<"", [i32], (add (sequence "B%u", 0, 31), GR8_ABCD_H)>;
def GR16 : Bank<"W%u", 31>;
def GR32 : Bank<"D%u", 31>;
def GR64 : Bank<"Q%u", 31>;
def VR64 : Bank<"MM%u", 7>;
def VR128 : Bank<"XMM%u", 15>;
def VR128X : Bank<"XMM%u", 31>;
def VR512 : Bank<"ZMM%u", 31>;
def VK1 : Bank<"K%u", 7>;
def SEGMENT_REG : Bank<"S%u", 5>;

class Match<string name, list<AsmOperandClass> parents = []> : AsmOperandClass {
  let Name = name;
  list<AsmOperandClass> SuperClasses = parents;
}
def Imm : Match<"Imm">;
def Mem : Match<"Mem">;
class Kind<AsmOperandClass match, string printer = "printOperand"> : Operand<i32> {
  let ParserMatchClass = match;
  let PrintMethod = printer;
}
def imm : Kind<Imm>;
def imm8 : Kind<Match<"ImmSExti32i8", [Imm]>>;
def imm32 : Kind<Match<"ImmSExti64i32", [Imm]>>;
def byte : Kind<Match<"ImmUnsignedi8">, "printU8Imm">;
def condition : Kind<Imm, "printCondCode">;
def rounding : Kind<Match<"AVX512RC">, "printRoundingControl">;
def target : Kind<Match<"AbsMem", [Mem]>>;
def source : Kind<Match<"SrcIdx8", [Mem]>>;
def destination : Kind<Match<"DstIdx8", [Mem]>>;
foreach size = [8, 32, 64, 128, 512] in def mem#size : Kind<Match<"Mem"#size, [Mem]>>;
def gathered : Kind<Match<"Mem128_RC128", [Mem]>> {
  dag MIOperandInfo = (ops GR64, imm, VR128);
}

class Choice;
foreach name = [
  "RawFrm", "RawFrmImm8", "RawFrmDstSrc", "AddRegFrm", "AddCCFrm", "PrefixByte",
  "MRMDestReg", "MRMDestMem", "MRMSrcReg", "MRMSrcMem", "MRMSrcMem4VOp3", "MRMXr",
  "MRM0r", "MRM0m", "MRM4r", "NoImm", "Imm8", "Imm16", "Imm32", "Imm64", "Imm8Reg",
  "Imm8PCRel", "Imm32PCRel", "OB", "TB", "T8", "TA", "XOP9", "T_MAP4", "ThreeDNow",
  "NoPrfx", "PS", "PD", "EncNormal", "EncVEX", "EncXOP", "EncEVEX", "OpSizeFixed",
  "OpSize16", "OpSize32", "NoExplicitOpPrefix", "ExplicitREX2", "ExplicitEVEX"
] in def name : Choice;

class I<bits<8> opcode, Choice form, dag outputs, dag inputs, string text,
        Choice immediate = NoImm> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = text;
  bits<8> Opcode = opcode;
  Choice Form = form;
  Choice ImmT = immediate;
  Choice OpMap = OB;
  Choice OpPrefix = NoPrfx;
  Choice OpEnc = EncNormal;
  Choice OpSize = OpSizeFixed;
  Choice explicitOpPrefix = NoExplicitOpPrefix;
  int CD8_Scale = 0;
  bit hasREX_W = false;
  bit hasVEX_4V = false;
  bit hasEVEX_L2 = false;
  bit hasEVEX_K = false;
  bit hasEVEX_Z = false;
  bit hasEVEX_B = false;
  bit hasEVEX_NF = false;
  bit isCodeGenOnly = false;
  bit ForceDisassemble = true;
  bit HasPositionOrder = true;
}

class Two<string mnemonic> { string text = mnemonic#"\t{$b, $a|$a, $b}"; }
class Three<string mnemonic> { string text = mnemonic#"\t{$b, $a, $d|$d, $a, $b}"; }

multiclass Add<string suffix, RegisterClass class_, bits<8> opcode> {
  let Constraints = "$a = $d" in
  def rr : I<opcode, MRMDestReg, (outs class_:$d), (ins class_:$a, class_:$b),
             Two<"add{"#suffix#"}">.text>;
}
defm ADD8 : Add<"b", GR8, 0x00>;
let OpSize = OpSize16 in defm ADD16 : Add<"w", GR16, 0x01>;
def ADD8mi : I<0x80, MRM0m, (outs), (ins mem8:$a, imm:$b), Two<"add{b}">.text, Imm8>;
let OpSize = OpSize32 in {
  defm ADD32 : Add<"l", GR32, 0x01>;
  def ADD32mr : I<0x01, MRMDestMem, (outs), (ins mem32:$a, GR32:$b), Two<"add{l}">.text>;
  def ADD32mi : I<0x81, MRM0m, (outs), (ins mem32:$a, imm:$b), Two<"add{l}">.text, Imm32>;
  def ADD32ri : I<0x81, MRM0r, (outs), (ins GR32:$a, imm:$b), Two<"add{l}">.text, Imm32>;
  def ADD32ri8 : I<0x83, MRM0r, (outs), (ins GR32:$a, imm8:$b), Two<"add{l}">.text, Imm8>;
  def ADD32i32 : I<0x05, RawFrm, (outs), (ins imm:$b), "add{l}\t{$b, %eax|eax, $b}", Imm32>;
  def SHL32ri : I<0xc1, MRM4r, (outs), (ins GR32:$a, byte:$b), Two<"shl{l}">.text, Imm8>;
  def SHL32r1 : I<0xd1, MRM4r, (outs), (ins GR32:$a), "shl{l}\t$a">;
}
def : InstAlias<"add{l}\t{$b, %eax|eax, $b}", (ADD32ri8 D0, imm8:$b), 0>;
class MnemonicAlias<string from, string to> {
  string FromMnemonic = from;
  string ToMnemonic = to;
}
def : MnemonicAlias<"sall", "shll">;

let Predicates = [In64BitMode] in {
  def PUSH64r : I<0x50, AddRegFrm, (outs), (ins GR64:$a), "push{q}\t$a">;
  let explicitOpPrefix = ExplicitREX2 in
  def JMPABS64i : I<0xa1, RawFrm, (outs), (ins imm:$a), "jmpabs\t$a", Imm64>;
  let hasREX_W = true in {
    defm ADD64 : Add<"q", GR64, 0x01>;
    def ADD64ri32 : I<0x81, MRM0r, (outs), (ins GR64:$a, imm32:$b), Two<"add{q}">.text, Imm32>;
    let explicitOpPrefix = ExplicitREX2 in
    def PUSHP64r : I<0x50, AddRegFrm, (outs), (ins GR64:$a), "pushp\t$a">;
  }
  let OpEnc = EncEVEX, OpMap = T_MAP4, OpPrefix = PS in {
    let explicitOpPrefix = ExplicitEVEX in
    def ADD32rr_EVEX : I<0x01, MRMDestReg, (outs), (ins GR32:$a, GR32:$b), Two<"add{l}">.text>;
    let hasEVEX_NF = true in
    def ADD32rr_NF : I<0x01, MRMDestReg, (outs), (ins GR32:$a, GR32:$b), Two<"add{l}">.text>;
    let hasEVEX_B = true, hasVEX_4V = true in
    def ADD32rr_ND : I<0x01, MRMDestReg, (outs GR32:$d), (ins GR32:$a, GR32:$b),
                       Three<"add{l}">.text>;
  }
}
let Predicates = [Not64BitMode] in def AAA : I<0x37, RawFrm, (outs), (ins), "aaa">;

def LOCK_PREFIX : I<0xf0, PrefixByte, (outs), (ins), "lock">;
def ENTER : I<0xc8, RawFrmImm8, (outs), (ins imm:$a, imm:$b), "enter\t$a, $b", Imm16>;
def MOVSB : I<0xa4, RawFrmDstSrc, (outs), (ins destination:$a, source:$b), Two<"movsb">.text>;
let isCodeGenOnly = true in {
  def JCC_1 : I<0x70, AddCCFrm, (outs), (ins target:$a, condition:$c), "j${c}\t$a", Imm8PCRel>;
  let OpMap = TB, OpSize = OpSize32 in
  def JCC_4 : I<0x80, AddCCFrm, (outs), (ins target:$a, condition:$c), "j${c}\t$a", Imm32PCRel>;
}
def : InstAlias<"je\t$a", (JCC_1 target:$a, 4), 0>;

let OpMap = ThreeDNow in
def PFADDrm : I<0x9e, MRMSrcMem, (outs), (ins VR64:$a, mem64:$b), Two<"pfadd">.text>;
let OpMap = TB in {
  def ADDPSrr : I<0x58, MRMSrcReg, (outs), (ins VR128:$a, VR128:$b), Two<"addps">.text> {
    let OpPrefix = PS;
  }
  let OpPrefix = PD in {
    def ADDPDrr : I<0x58, MRMSrcReg, (outs), (ins VR128:$a, VR128:$b), Two<"addpd">.text>;
    def EXTRQI : I<0x78, MRMXr, (outs), (ins VR128:$a, byte:$b, byte:$c),
                   "extrq\t{$c, $b, $a|$a, $b, $c}", Imm8>;
  }
}
let OpEnc = EncXOP, OpMap = XOP9, OpPrefix = PS in
def VFRCZPSrr : I<0x80, MRMSrcReg, (outs VR128:$a), (ins VR128:$b), Two<"vfrczps">.text>;

let OpEnc = EncVEX, OpMap = TB, OpPrefix = PS in {
  def VMOVAPSrr : I<0x28, MRMSrcReg, (outs VR128:$a), (ins VR128:$b), Two<"vmovaps">.text>;
  let isCodeGenOnly = true in
  def VMOVAPSrr_REV : I<0x29, MRMDestReg, (outs VR128:$a), (ins VR128:$b), Two<"vmovaps">.text>;
  let hasVEX_4V = true, isCommutable = true in {
    def VADDPSrr : I<0x58, MRMSrcReg, (outs VR128:$d), (ins VR128:$a, VR128:$b),
                     Three<"vaddps">.text>;
    def VCMPPSrri : I<0xc2, MRMSrcReg, (outs VR128:$d), (ins VR128:$a, VR128:$b, byte:$cc),
                      "vcmpps\t{$cc, $b, $a, $d|$d, $a, $b, $cc}", Imm8>;
  }
}
let OpEnc = EncVEX, OpPrefix = PD in {
  let OpMap = TA, hasVEX_4V = true in
  def VBLENDVPSrrr : I<0x4a, MRMSrcReg, (outs VR128:$d), (ins VR128:$a, VR128:$b, VR128:$c),
                       "vblendvps\t{$c, $b, $a, $d|$d, $a, $b, $c}", Imm8Reg>;
  let OpMap = T8 in
  def VPGATHERDDrm : I<0x90, MRMSrcMem4VOp3, (outs VR128:$d), (ins gathered:$a, VR128:$b),
                       Three<"vpgatherdd">.text>;
}
let OpEnc = EncEVEX, OpMap = TB, OpPrefix = PS, hasVEX_4V = true in {
  def VADDPSZ128rr : I<0x58, MRMSrcReg, (outs VR128X:$d), (ins VR128X:$a, VR128X:$b),
                       Three<"vaddps">.text>;
  let hasEVEX_L2 = true in {
    let CD8_Scale = 64 in
    def VADDPSZrm : I<0x58, MRMSrcMem, (outs VR512:$d), (ins VR512:$a, mem512:$b),
                      Three<"vaddps">.text>;
    let hasEVEX_B = true in
    def VADDPSZrrb : I<0x58, MRMSrcReg, (outs VR512:$d), (ins VR512:$a, VR512:$b, rounding:$r),
                       "vaddps\t{$r, $b, $a, $d|$d, $a, $b, $r}">;
    let CD8_Scale = 4, hasEVEX_B = true, hasEVEX_K = true, hasEVEX_Z = true in
    def VADDPSZrmbkz : I<0x58, MRMSrcMem, (outs VR512:$d), (ins VK1:$k, VR512:$a, mem32:$b),
        "vaddps\t{${b}{1to16}, $a, $d {${k}} {z}|$d {${k}} {z}, $a, ${b}{1to16}}">;
  }
}
