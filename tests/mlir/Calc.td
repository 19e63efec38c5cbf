// Two dialects whose ops have the same class names.

include "Base.td"

def Number : Type<"a number">;
def Flag : Attr<"a flag">;
def Commutes : Trait;
def Pure : Trait;
def Arithmetic : TraitList<[Commutes, Pure]>;

def Calc_Dialect : Dialect {
  let name = "calc";
  let cppNamespace = "::toy::calc";
  let summary = "Sums, for tests";
  let description = [{
    See [the rules](https://example.org/rules), and **not** [this](javascript:alert(1)).
  }];
}

class Calc_Op<string mnemonic, list<Trait> traits = []> : Op<Calc_Dialect, mnemonic, traits>;

def Calc_AddOp : Calc_Op<"add", [Arithmetic]> {
  let summary = "Adds <b>two</b> numbers";
  let description = [{
    It gives a `number<8>`. <script>alert(1)</script>

    ```mlir
    %sum = calc.add %a, %b
    ```
  }];
  let arguments = (ins Number:$lhs, OpVariable<Number, "the other">:$right_side, Flag:$wraps);
  let results = (outs Number:$sum);
  let assemblyFormat = "$lhs `,` $right_side";
}

def Calc_NegOp : Calc_Op<"neg"> { let arguments = (ins Number:$lhs); }
def Calc_Wide : TypeDef<Calc_Dialect, "Wide"> { let mnemonic = "wide"; let parameters = (ins "int":$width); }
def Calc_Unit : AttrDef<Calc_Dialect, "Unit"> { let mnemonic = "unit"; }
def Calc_Folds : Interface<"Folding"> { let cppNamespace = "::toy::calc"; }
def Calc_Up : EnumCase<"up">;
def Calc_Rounding : EnumInfo<"Rounding", [Calc_Up]> { let cppNamespace = "::toy::calc"; }
def FoldSums : PassBase<"fold-sums">;

def Bits_Dialect : Dialect { let name = "bits"; let cppNamespace = "toy::bits"; }
def Bits_AddOp : Op<Bits_Dialect, "add"> { let arguments = (ins Number:$lhs); }
