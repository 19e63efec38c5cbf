// A few instructions of each kind, laid out as AMD's manuals describe them. The records use the
// field and method names that the AMDGPU syntax looks for, so the tests need no LLVM tree.

def ins;
def outs;
def add;
def sequence;
def all_of;
def any_of;
def not;

//===--- GPUs ---===//

class SubtargetFeature<string name, list<SubtargetFeature> implies = []> {
  string Name = name;
  list<SubtargetFeature> Implies = implies;
}
def FeatureWavefrontSize32 : SubtargetFeature<"wavefrontsize32">;
def FeatureWavefrontSize64 : SubtargetFeature<"wavefrontsize64">;
def FeatureInv2PiInlineImm : SubtargetFeature<"inv-2pi-inline-imm">;
def FeatureVOP3Literal : SubtargetFeature<"vop3-literal">;
def FeatureNSAEncoding : SubtargetFeature<"nsa-encoding">;
def FeatureGFX90AInsts : SubtargetFeature<"gfx90a-insts">;
def FeatureGFX940Insts : SubtargetFeature<"gfx940-insts", [FeatureGFX90AInsts]>;
def FeatureSouthernIslands : SubtargetFeature<"southern-islands", [FeatureWavefrontSize64]>;
def FeatureGFX9 : SubtargetFeature<"gfx9", [FeatureWavefrontSize64, FeatureInv2PiInlineImm]>;
defvar rdna = [FeatureInv2PiInlineImm, FeatureVOP3Literal, FeatureNSAEncoding];
def FeatureGFX10 : SubtargetFeature<"gfx10", rdna>;
def FeatureGFX11 : SubtargetFeature<"gfx11", rdna>;

class Processor<list<SubtargetFeature> features> {
  string Name = NAME;
  list<SubtargetFeature> Features = features;
}
def tahiti : Processor<[FeatureSouthernIslands]>;
def gfx900 : Processor<[FeatureGFX9]>;
def gfx90a : Processor<[FeatureGFX9, FeatureGFX90AInsts]>;
def gfx942 : Processor<[FeatureGFX9, FeatureGFX940Insts]>;
def gfx1010 : Processor<[FeatureGFX10]>;
def gfx1030 : Processor<[FeatureGFX10]>;
def gfx1100 : Processor<[FeatureGFX11]>;

class Predicate<dag condition> {
  bit AssemblerMatcherPredicate = true;
  dag AssemblerCondDag = condition;
}
def isGFX6 : Predicate<(all_of FeatureSouthernIslands)>;
def isGFX9 : Predicate<(all_of FeatureGFX9)>;
def isGFX940Plus : Predicate<(all_of FeatureGFX940Insts)>;
def isGFX10 : Predicate<(all_of FeatureGFX10)>;
def isGFX11 : Predicate<(all_of FeatureGFX11)>;
def isWave32 : Predicate<(all_of FeatureWavefrontSize32)>;
def isWave64 : Predicate<(all_of FeatureWavefrontSize64)>;

//===--- Registers ---===//

class Register<string name> {
  string AsmName = name;
}
multiclass Tuples<string file, int count, int dwords> {
  foreach first = !range(!sub(!add(count, 1), dwords)) in
    def _#first : Register<!if(!eq(dwords, 1), file # first,
                               file # "[" # first # ":" # !add(first, dwords, -1) # "]")>;
}
foreach dwords = [1, 2, 3] in
  defm V#dwords : Tuples<"v", 256, dwords>;
foreach dwords = [1, 2, 4, 8] in
  defm S#dwords : Tuples<"s", 106, dwords>;
def VCC : Register<"vcc">;
def VCC_LO : Register<"vcc_lo">;
def M0 : Register<"m0">;

class DAGOperand;
class RegisterClass<dag members> : DAGOperand {
  dag MemberList = members;
}
def VGPR_32 : RegisterClass<(sequence "V1_%u", 0, 255)>;
def VReg_64 : RegisterClass<(sequence "V2_%u", 0, 254)>;
def VReg_96 : RegisterClass<(sequence "V3_%u", 0, 253)>;
def SReg_32 : RegisterClass<(add (sequence "S1_%u", 0, 105), VCC_LO, M0)>;
def SReg_64 : RegisterClass<(add (sequence "S2_%u", 0, 104), VCC)>;
def SReg_128 : RegisterClass<(sequence "S4_%u", 0, 102)>;
def SReg_256 : RegisterClass<(sequence "S8_%u", 0, 98)>;
def VS_32 : RegisterClass<(add VGPR_32, SReg_32)>;
def VS_64 : RegisterClass<(add VReg_64, SReg_64)>;

//===--- Operands ---===//

class AsmOperandClass<string name, string parser = ""> {
  string Name = name;
  string ParserMethod = parser;
}
class RegisterOperand<RegisterClass registers, string type, string printer = "printOperand">
    : DAGOperand {
  RegisterClass RegClass = registers;
  string OperandType = "OPERAND_" # type;
  string PrintMethod = printer;
}
def VDst : RegisterOperand<VGPR_32, "REGISTER", "printVOPDst">;
def VDst64 : RegisterOperand<VReg_64, "REGISTER", "printVOPDst">;
def VSrc_f32 : RegisterOperand<VS_32, "REG_IMM_FP32">;
def VSrc_v2f16 : RegisterOperand<VS_32, "REG_IMM_V2FP16">;
def VSrc_b32 : RegisterOperand<VS_32, "REG_IMM_INT32">;
def VSrc_b64 : RegisterOperand<VS_64, "REG_IMM_INT64">;
def SCSrc_b32 : RegisterOperand<SReg_32, "REG_INLINE_C_INT32">;

class Operand<string printer, string type = "IMMEDIATE"> : DAGOperand {
  string PrintMethod = "print" # printer;
  string OperandType = "OPERAND_" # type;
  AsmOperandClass ParserMatchClass = AsmOperandClass<"Imm">;
}
foreach name = ["Hwreg", "SendMsg", "SWaitCnt", "Swizzle", "FlatOffset", "Offset", "CPol", "FORMAT",
                "ClampSI", "OModSI", "OpSel", "OpSelHi", "DPPCtrl", "DppRowMask", "DppBankMask",
                "DppBoundCtrl", "DMask", "Dim", "Operand", "Mystery"] in
  def name#Op : Operand<name>;
def KImm32 : Operand<"U32ImmOperand", "KIMM32">;
def PackedMods : Operand<"Operand", "INPUT_MODS">;
let ParserMatchClass = AsmOperandClass<"FloatMods", "parseRegOrImmWithFPInputMods"> in
def FloatMods : Operand<"OperandAndFPInputMods", "INPUT_MODS">;

class AMDGPUDimProps<string name, int encoding, int coordinates> {
  string AsmSuffix = name;
  int Encoding = encoding;
  int NumCoords = coordinates;
}
def : AMDGPUDimProps<"1D", 0, 1>;
def : AMDGPUDimProps<"2D", 1, 2>;

//===--- Formats ---===//

class Instruction;
class InstSI<Predicate gpu, int size, string syntax, dag outputs, dag inputs> : Instruction {
  list<Predicate> Predicates = [gpu];
  int Size = size;
  string AsmString = syntax;
  dag OutOperandList = outputs;
  dag InOperandList = inputs;
  string AsmVariantName = "Default";
  list<Register> Defs = [];
  bit isAsmParserOnly = false;
  bit IsSingle = false;
  field bits<64> Inst;

  bit VOP2 = 0; bit VOPC = 0; bit VOP3 = 0; bit VOP3P = 0; bit DPP = 0; bit FLAT = 0;
  bit MTBUF = 0; bit MIMG = 0; bit DS = 0; bit IsPacked = 0; bit IsAtomicRet = 0;
  bits<11> TSFlags;
  let TSFlags{0} = VOP2; let TSFlags{1} = VOPC; let TSFlags{2} = VOP3; let TSFlags{3} = VOP3P;
  let TSFlags{4} = DPP; let TSFlags{5} = FLAT; let TSFlags{6} = MTBUF; let TSFlags{7} = MIMG;
  let TSFlags{8} = DS; let TSFlags{9} = IsPacked; let TSFlags{10} = IsAtomicRet;
}

class GetRegister<Predicate gpu, bits<5> opcode>
    : InstSI<gpu, 4, "s_getreg_b32 $sdst, $simm16", (outs SReg_32:$sdst), (ins HwregOp:$simm16)> {
  bits<7> sdst;
  bits<16> simm16;
  let Inst{31-0} = {0b1011, opcode, sdst, simm16};
}

class ScalarControl<string name, bits<7> opcode, Operand operand>
    : InstSI<isGFX9, 4, name # " $simm16", (outs), (ins operand:$simm16)> {
  bits<16> simm16;
  let Inst{31-0} = {0b101111111, opcode, simm16};
}

class Short<Predicate gpu, bits<6> opcode, string syntax, int size = 4, dag more = (ins)>
    : InstSI<gpu, size, syntax, (outs VDst:$vdst), !con((ins VSrc_f32:$src0, VGPR_32:$src1), more)> {
  bits<8> vdst;
  bits<9> src0;
  bits<8> src1;
  let VOP2 = true;
  let Inst{31-0} = {0, opcode, vdst, src1, src0};
}

class Long<Predicate gpu, bits<16> opcode, string syntax, dag inputs, dag outputs = (outs VDst:$vdst)>
    : InstSI<gpu, 8, syntax, outputs, inputs> {
  bits<8> vdst;
  bits<9> src0;
  bits<9> src1;
  let VOP3 = true;
  let AsmVariantName = "VOP3";
  let Inst{7-0} = vdst;
  let Inst{49-16} = {src1, src0, opcode};
}

defvar twoFloats = (ins FloatMods:$src0_modifiers, VSrc_f32:$src0,
                        FloatMods:$src1_modifiers, VSrc_f32:$src1);
class LongFloat<Predicate gpu, bits<16> opcode, string syntax, dag more = (ins)>
    : Long<gpu, opcode, syntax # "$clamp$omod",
           !con(twoFloats, more, (ins ClampSIOp:$clamp, OModSIOp:$omod))> {
  bits<2> src0_modifiers;
  bits<2> src1_modifiers;
  bit clamp;
  bits<2> omod;
  let Inst{9-8} = {src1_modifiers{1}, src0_modifiers{1}};
  let Inst{15} = clamp;
  let Inst{62-59} = {src1_modifiers{0}, src0_modifiers{0}, omod};
}

class ImageEncoding;
def MIMGEncGfx10Default : ImageEncoding;
def MIMGEncGfx10NSA : ImageEncoding;
class ImageOperation {
  bit Coordinates = true;
}
def IMAGE_LOAD : ImageOperation;

multiclass ImageLoad<int dataDwords, RegisterClass data> {
  defvar rest = (ins SReg_256:$srsrc, DMaskOp:$dmask, DimOp:$dim);
  foreach shape = [0, 1, 2] in {
    defvar scattered = !eq(shape, 2);
    def _#shape : InstSI<isGFX10, 8,
        "image_load $vdata, " # !if(scattered, "[$vaddr0, $vaddr1]", "$vaddr0") # ", $srsrc$dmask$dim",
        (outs data:$vdata),
        !con(!cond(!eq(shape, 0): (ins VGPR_32:$vaddr0), !eq(shape, 1): (ins VReg_64:$vaddr0),
                   true: (ins VGPR_32:$vaddr0, VGPR_32:$vaddr1)), rest)> {
      bits<8> vdata;
      bits<8> vaddr0;
      bits<7> srsrc;
      bits<4> dmask;
      bits<3> dim;
      let MIMG = true;
      let isAsmParserOnly = !or(!gt(dataDwords, 1), !eq(shape, 1));
      let Inst{31-0} = {0b111100, 0b00000000000000, dmask, 0b00, dim, 0, scattered, 0};
      let Inst{52-32} = {srsrc{6-2}, vdata, vaddr0};
      int VDataDwords = dataDwords;
      int VAddrDwords = !if(shape, 2, 1);
      ImageOperation BaseOpcode = IMAGE_LOAD;
      ImageEncoding MIMGEncoding = !if(scattered, MIMGEncGfx10NSA, MIMGEncGfx10Default);
    }
  }
}

//===--- Instructions ---===//

def S_GETREG_B32_gfx6 : GetRegister<isGFX6, 0x12>;
def S_GETREG_B32_gfx9 : GetRegister<isGFX9, 0x11>;
def S_GETREG_B32_gfx10 : GetRegister<isGFX10, 0x12>;

def S_SETREG_IMM32_B32 : InstSI<isGFX10, 8, "s_setreg_imm32_b32 $simm16, $imm", (outs),
                                (ins OperandOp:$imm, HwregOp:$simm16)> {
  bits<16> simm16;
  bits<32> imm;
  let Inst{15-0} = simm16;
  let Inst{63-23} = {imm, 0b101110101};
}

def S_WAITCNT : ScalarControl<"s_waitcnt", 0x0c, SWaitCntOp>;
def S_SENDMSG : ScalarControl<"s_sendmsg", 0x10, SendMsgOp>;
def S_MYSTERY : ScalarControl<"s_mystery", 0x7f, MysteryOp>;

def V_ADD_F32_e32_gfx9 : Short<isGFX9, 1, "v_add_f32$vdst, $src0, $src1">;
def V_ADD_F32_e32_gfx11 : Short<isGFX11, 3, "v_add_f32$vdst, $src0, $src1">;
let Inst<58-50> = 0, Inst<63> = 0, Inst<10> = 0 in {
  def V_ADD_F32_e64_gfx9 : LongFloat<isGFX9, 0xd101, "v_add_f32$vdst, $src0_modifiers, $src1_modifiers">;
  def V_ADD_F32_e64_gfx11 : LongFloat<isGFX11, 0xd503, "v_add_f32$vdst, $src0_modifiers, $src1_modifiers">;
}

def V_ADD_F32_dpp : InstSI<isGFX9, 8, "v_add_f32$vdst, $src0, $src1 $dpp_ctrl$row_mask$bank_mask$bound_ctrl",
    (outs VDst:$vdst), (ins VGPR_32:$src0, VGPR_32:$src1, DPPCtrlOp:$dpp_ctrl, DppRowMaskOp:$row_mask,
                            DppBankMaskOp:$bank_mask, DppBoundCtrlOp:$bound_ctrl)> {
  bits<8> vdst; bits<8> src0; bits<8> src1; bits<9> dpp_ctrl; bits<4> row_mask; bits<4> bank_mask;
  bit bound_ctrl;
  let DPP = true;
  let AsmVariantName = "DPP";
  let Inst = {row_mask, bank_mask, 0b0000, bound_ctrl, 0b00, dpp_ctrl, src0, 0b0000001, vdst, src1, 0b011111010};
}

def V_CMP_LT_F32 : InstSI<isGFX11, 4, "v_cmp_lt_f32_e32 $src0, $src1", (outs), (ins VSrc_f32:$src0, VGPR_32:$src1)> {
  bits<9> src0;
  bits<8> src1;
  let VOPC = true;
  let Defs = [VCC];
  let Inst{31-0} = {0b0111110, 0b00010001, src1, src0};
}
class InstAlias<string syntax, Predicate wave> {
  string AsmString = syntax;
  dag ResultInst = (V_CMP_LT_F32 VSrc_f32:$src0, VGPR_32:$src1);
  list<Predicate> Predicates = [isGFX11, wave];
}
def : InstAlias<"v_cmp_lt_f32 vcc_lo, $src0, $src1", isWave32>;
def : InstAlias<"v_cmp_lt_f32 vcc, $src0, $src1", isWave64>;

let IsSingle = true in {
  def V_FMAAK_F32 : Short<isGFX11, 0x2d, "v_fmaak_f32$vdst, $src0, $src1, $imm", 8, (ins KImm32:$imm)> {
    bits<32> imm;
    let Inst{63-32} = imm;
  }
  def V_FMA_F32 : LongFloat<isGFX11, 0xd613, "v_fma_f32$vdst, $src0_modifiers, $src1_modifiers, $src2_modifiers",
                            (ins FloatMods:$src2_modifiers, VSrc_f32:$src2)> {
    bits<9> src2;
    bits<2> src2_modifiers;
    let Inst{58-50} = src2;
    let Inst{10} = src2_modifiers{1};
    let Inst{63} = src2_modifiers{0};
  }
  let Inst<58-50> = 0 in
  def V_WRITELANE_B32 : Long<isGFX10, 0xd761, "v_writelane_b32$vdst, $src0, $src1",
                             (ins SCSrc_b32:$src0, SCSrc_b32:$src1)>;
  def V_LSHL_ADD_U64 : Long<isGFX940Plus, 0xd208, "v_lshl_add_u64$vdst, $src0, $src1, $src2",
                            (ins VSrc_b64:$src0, VSrc_b32:$src1, VSrc_b64:$src2), (outs VDst64:$vdst)> {
    bits<9> src2;
    let Inst{58-50} = src2;
  }
  def V_PK_ADD_F16 : Long<isGFX9, 0xd38f, "v_pk_add_f16$vdst, $src0, $src1$op_sel$op_sel_hi",
      (ins PackedMods:$src0_modifiers, VSrc_v2f16:$src0, PackedMods:$src1_modifiers, VSrc_v2f16:$src1,
           OpSelOp:$op_sel, OpSelHiOp:$op_sel_hi)> {
    bits<4> src0_modifiers;
    bits<4> src1_modifiers;
    let VOP3P = true;
    let IsPacked = true;
    let Inst{12-11} = {src1_modifiers{2}, src0_modifiers{2}};
    let Inst{60-59} = {src1_modifiers{3}, src0_modifiers{3}};
  }
}

def FLAT_ATOMIC_ADD_RTN : InstSI<isGFX9, 8, "flat_atomic_add $vdst, $vaddr, $vdata$offset$cpol",
    (outs VGPR_32:$vdst), (ins VReg_64:$vaddr, VGPR_32:$vdata, FlatOffsetOp:$offset, CPolOp:$cpol)> {
  bits<8> vdst; bits<8> vaddr; bits<8> vdata; bits<13> offset; bits<5> cpol;
  let FLAT = true;
  let IsAtomicRet = true;
  let Inst = {vdst, 0b00000000, vdata, vaddr, 0b1101110, 0b1000010, cpol{1}, 1, 0b000, offset};
}

def DS_SWIZZLE_B32 : InstSI<isGFX9, 8, "ds_swizzle_b32 $vdst, $addr$offset", (outs VGPR_32:$vdst),
                            (ins VGPR_32:$addr, SwizzleOp:$offset)> {
  bits<8> vdst; bits<8> addr; bits<16> offset;
  let DS = true;
  let Inst{39-0} = {addr, 0b1101100001111010, offset};
  let Inst{63-56} = vdst;
}

def TBUFFER_LOAD_FORMAT_X : InstSI<isGFX10, 8, "tbuffer_load_format_x $vdata, off, $srsrc,$format $soffset$offset",
    (outs VGPR_32:$vdata), (ins SReg_128:$srsrc, SCSrc_b32:$soffset, OffsetOp:$offset, FORMATOp:$format)> {
  bits<8> vdata; bits<7> srsrc; bits<8> soffset; bits<12> offset; bits<7> format;
  let MTBUF = true;
  let Inst = {soffset, 0b000, srsrc{6-2}, vdata, 0b00000000, 0b111010, format, 0b0000000, offset};
}

defm IMAGE_LOAD_V1 : ImageLoad<1, VGPR_32>;
defm IMAGE_LOAD_V3 : ImageLoad<3, VReg_96>;

class Target;
def AMDGPU : Target;
