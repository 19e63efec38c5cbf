// Wren's vector instructions. A `defm` at the bottom makes up to six records,
// whose names appear in no file.

class FormatV<bits<6> op, Width width, dag inputs, string mnemonic>
    : Wide<5, op, (outs VR:$vd), inputs, mnemonic # "." # width.Letter,
           "$vd, $va, $b"> {
  bits<3> vd;
  bits<3> va;
  bits<4> b;

  // Whether `b` is an integer register, copied to every lane.
  bit Broadcast = false;

  let Predicates = [HasVector];
  let RunsOn = VectorUnit;
  let LogWidth = width.Log;
  let Inst{13-10} = {0, vd};
  let Inst{17-14} = {0, va};
  let Inst{21-18} = b;
  let Inst{23-22} = LogWidth;
  let Inst{24} = Broadcast;
  let Inst{31-25} = 0;
}

// The vector type whose lanes have this width.
class getLaneType<Width width> {
  ValueType ret = !cond(!eq(width, Byte) : v16i8,
                        !eq(width, Half) : v8i16,
                        true : v4i32);
}

multiclass LaneForms<bits<6> op, string mnemonic, SDNode node, Width width> {
  defvar type = getLaneType<width>.ret;

  def "" : FormatV<op, width, (ins VR:$va, VR:$b), mnemonic> {
    let Pattern = [(set type:$vd, (node type:$va, type:$b))];
  }

  let Broadcast = true in
  def _splat : FormatV<op, width, (ins VR:$va, GPR:$b), mnemonic>;
}

multiclass VectorArithmetic<bits<6> op, string mnemonic, SDNode node,
                            bit hasBytes = true> {
  foreach width = [Byte, Half, Word] in {
    if !or(hasBytes, !ne(width, Byte)) then
      defm _#width.Letter : LaneForms<op, mnemonic, node, width>;
  }
}

defm VADD : VectorArithmetic<0x00, "vadd", op_plus>;
defm VSUB : VectorArithmetic<0x01, "vsub", op_minus>;
defm VMUL : VectorArithmetic<0x10, "vmul", op_times, /*hasBytes=*/false>;
