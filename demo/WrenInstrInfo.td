// Wren's scalar instructions.

foreach node = ["plus", "minus", "and", "or", "xor", "times", "divide",
                "shl", "shr", "load", "store"] in
  def op_#node : SDNode<"ISD::" # !toupper(node)>;

// ---- Arithmetic

multiclass RegisterForm<bits<6> op, string mnemonic, SDNode node> {
  def _rr : FormatR<op, mnemonic> {
    let Pattern = [(set GPR:$rd, (node GPR:$ra, GPR:$rb))];
  }
}

multiclass ImmediateForm<bits<6> op, string mnemonic, SDNode node,
                         Operand immediate> {
  def _ri : FormatI<op, (outs GPR:$rd), (ins GPR:$ra, immediate:$imm),
                    mnemonic # "i", "$rd, $ra, $imm">;

  def : Pat<(node GPR:$ra, immediate:$imm),
            (!cast<Instruction>(NAME # "_ri") GPR:$ra, immediate:$imm)>;
}

// Every form of one operation. Only the first four opcodes have a compact one.
multiclass Arithmetic<bits<6> op, string mnemonic, SDNode node,
                      Operand immediate = simm14>
    : RegisterForm<op, mnemonic, node> {
  defm "" : ImmediateForm<op, mnemonic, node, immediate>;

  if !lt(op, 4) then {
    def _c : Compact<op{3-0}, (ins GPR:$rb), "c." # mnemonic, "$rd, $rb"> {
      bits<4> rb;

      let Inst{12-9} = rb;
      let Inst{15-13} = 0;
    }
  }
}

defm ADD : Arithmetic<0x00, "add", op_plus>;
defm SUB : Arithmetic<0x01, "sub", op_minus>;
defm AND : Arithmetic<0x02, "and", op_and>;
defm OR  : Arithmetic<0x03, "or", op_or>;
defm XOR : Arithmetic<0x04, "xor", op_xor>;
defm SHL : Arithmetic<0x08, "shl", op_shl, uimm5>;
defm SHR : Arithmetic<0x09, "shr", op_shr, uimm5>;

let Predicates = [HasMultiply], isCommutable = true in
defm MUL : RegisterForm<0x10, "mul", op_times>;

// The divider took over the opcode of the step that it made needless.
let Predicates = [HasDivide] in
defm DIV : RegisterForm<0x11, "div", op_divide>;
let Predicates = [NoDivide], DecoderNamespace = "Early" in
def DIVSTEP : FormatR<0x11, "divstep">;

def ADDI_c : Compact<0x8, (ins simm7:$imm), "c.addi", "$rd, $imm"> {
  bits<7> imm;

  let HasImmediate = true;
  let Inst{15-9} = imm;
}

// ---- Memory

// A width of data, and the letter that names it in a mnemonic.
class Width<string letter, bits<2> log> {
  string Letter = letter;
  bits<2> Log = log;
}

def Byte : Width<"b", 0>;
def Half : Width<"h", 1>;
def Word : Width<"w", 2>;

multiclass Access<Width width> {
  let LogWidth = width.Log in {
    let mayLoad = true in
    def LD#NAME : FormatM<!add(0x00, width.Log), (outs GPR:$rd),
                          (ins GPR:$ra, simm14:$imm), "ld." # width.Letter>;

    let mayStore = true in
    def ST#NAME : FormatM<!add(0x08, width.Log), (outs),
                          (ins GPR:$rd, GPR:$ra, simm14:$imm),
                          "st." # width.Letter>;
  }
}

foreach width = [Byte, Half, Word] in
  defm _#width.Letter : Access<width>;

def : Pat<(op_load (op_plus GPR:$ra, simm14:$imm)), (LD_w GPR:$ra, simm14:$imm)>;
def : Pat<(op_store GPR:$rd, (op_plus GPR:$ra, simm14:$imm)),
          (ST_w GPR:$rd, GPR:$ra, simm14:$imm)>;

// ---- Control

def BEQ : FormatB<0x00, "beq">;
def BNE : FormatB<0x01, "bne">;
def BLT : FormatB<0x02, "blt">;
def BGE : FormatB<0x03, "bge">;

let RunsOn = BranchUnit in {
  def CALL : FormatS<0x00, (outs), (ins call_offset:$offset), "call", "$offset"> {
    bits<23> offset;

    let isCall = true;
    let Inst{31-10} = offset{22-1};
  }

  def JUMP : FormatS<0x01, (outs), (ins GPR:$ra), "jump", "$ra"> {
    bits<4> ra;

    let isBranch = true;
    let Inst{13-10} = 0;
    let Inst{17-14} = ra;
    let Inst{31-18} = 0;
  }
}

// Sets the upper 18 bits of a register, and clears the rest.
def MOVHI : FormatS<0x02, (outs GPR:$rd), (ins uimm18:$imm), "movhi", "$rd, $imm"> {
  bits<4> rd;
  bits<18> imm;

  let HasImmediate = true;
  let Inst{13-10} = rd;
  let Inst{31-14} = imm;
}

def FENCE : FormatS<0x3e, (outs), (ins fence_kind:$kind), "fence", "$kind"> {
  bits<2> kind;

  let RunsOn = MemoryUnit;
  let Inst{11-10} = kind;
  let Inst{31-12} = 0;
}

def HALT : FormatS<0x3f, (outs), (ins), "halt"> {
  let Inst{31-10} = 0;
}

// Becomes MOVHI and OR_ri.
def LOAD_CONSTANT : Pseudo<(outs GPR:$rd), (ins Operand<i32>:$value), "ldc",
                           "$rd, $value">;

def : InstAlias<"nop", (ADD_ri R0, R0, 0), 2>;
def : InstAlias<"mov $rd, $ra", (ADD_ri GPR:$rd, GPR:$ra, 0)>;
def : InstAlias<"ret", (JUMP LR)>;
