// Wren has sixteen integer registers and eight vector registers.

class WrenReg<string name, bits<4> number> : Register<name> {
  let Namespace = "Wren";
  let HWEncoding{3-0} = number;
  let DwarfNumbers = [number];
}

foreach index = 0...13 in
  def R#index : WrenReg<"r"#index, index>;

// The stack pointer.
def SP : WrenReg<"sp", 14> {
  let AltNames = ["r14"];
}

// The link register: a call leaves its return address here.
def LR : WrenReg<"lr", 15> {
  let AltNames = ["r15"];
}

foreach index = 0...7 in
  def V#index : WrenReg<"v"#index, index> { let DwarfNumbers = [!add(16, index)]; }

def GPR : RegisterClass<"Wren", [i32], (add (sequence "R%u", 0, 13), SP, LR)>;
def VR  : RegisterClass<"Wren", [v16i8, v8i16, v4i32], (sequence "V%u", 0, 7)>;

def CSR_Wren : CalleeSavedRegs<(add (sequence "R%u", 8, 13), LR)>;
