// The classes that describe any machine. They carry the names that LLVM gives
// to the same ideas, so a real backend reads much like this demo.

#ifndef BASE_TARGET_TD
#define BASE_TARGET_TD

// ---- Types

class ValueType<int size> {
  int Size = size;
}

def i32   : ValueType<32>;
def v16i8 : ValueType<128>;
def v8i16 : ValueType<128>;
def v4i32 : ValueType<128>;

// ---- Operators of the dags below

def ins;
def outs;
def set;
def add;
def sequence;
def all_of;
def any_of;
def not;

// ---- Costs

// One design of a processor.
class SchedMachineModel {
  // How many micro-ops it can start in a cycle.
  int IssueWidth = 1;
  // A complete model must have a cost for every instruction.
  bit CompleteModel = false;
}

def NoSchedModel : SchedMachineModel;

// A part of a processor that an instruction keeps busy.
class ProcResourceUnits<int count> {
  int NumUnits = count;
  SchedMachineModel SchedModel = ?;
}

// An instruction names the kind of its work, and each model gives that a cost.
class SchedReadWrite;
class SchedWrite : SchedReadWrite;

class ProcWriteResources<list<ProcResourceUnits> resources> {
  list<ProcResourceUnits> ProcResources = resources;
  // For how many cycles it takes each resource, if not for one.
  list<int> ReleaseAtCycles = [];
  int Latency = 1;
  int NumMicroOps = 1;
  SchedMachineModel SchedModel = ?;
}

class WriteRes<SchedWrite write, list<ProcResourceUnits> resources>
    : ProcWriteResources<resources> {
  SchedWrite WriteType = write;
}

// A kind of work that only one model has.
class SchedWriteRes<list<ProcResourceUnits> resources>
    : SchedWrite, ProcWriteResources<resources>;

def instrs;
def instregex;

// Overrides what some instructions say of themselves, in one model.
class InstRW<list<SchedReadWrite> work, dag instructions> {
  list<SchedReadWrite> OperandReadWrites = work;
  dag Instrs = instructions;
  SchedMachineModel SchedModel = ?;
}

// ---- Processors

// Something that a processor may have. `--features=+name` switches it on.
class SubtargetFeature<string name, string description,
                       list<SubtargetFeature> implies = []> {
  string Name = name;
  string Desc = description;
  list<SubtargetFeature> Implies = implies;
}

class Processor<string name, list<SubtargetFeature> features,
                SchedMachineModel model = NoSchedModel> {
  string Name = name;
  list<SubtargetFeature> Features = features;
  SchedMachineModel SchedModel = model;
}

// A condition on features, under which an instruction exists.
class Predicate<dag condition, string description> {
  bit AssemblerMatcherPredicate = true;
  dag AssemblerCondDag = condition;
  string PredicateName = description;
}

// ---- Registers

class Register<string name> {
  string Namespace = "";
  string AsmName = name;
  list<string> AltNames = [];
  // The number that selects the register in an instruction word.
  bits<16> HWEncoding = 0;
  // The number by which a debugger knows it.
  list<int> DwarfNumbers = [];
}

// The registers that a function must leave as it found them.
class CalleeSavedRegs<dag registers> {
  dag SaveList = registers;
}

class DAGOperand {
  string DecoderMethod = "";
}

class RegisterClass<string namespace, list<ValueType> types, dag members>
    : DAGOperand {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  dag MemberList = members;
}

// ---- Instructions

// What the assembler accepts for an operand.
class AsmOperandClass {
  string Name = ?;
}

class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  string PrintMethod = "printOperand";
  string EncoderMethod = "";
  AsmOperandClass ParserMatchClass = ?;
}

class Instruction {
  string Namespace = "";
  dag OutOperandList;
  dag InOperandList;
  string AsmString = "";
  list<dag> Pattern = [];
  list<Predicate> Predicates = [];
  // Operands that share a register, as "$a = $b".
  string Constraints = "";
  // In bytes.
  int Size = 0;
  string DecoderNamespace = "";
  list<SchedReadWrite> SchedRW = ?;

  bit isPseudo = false;
  bit isBranch = false;
  bit isCall = false;
  bit isCommutable = false;
  bit mayLoad = false;
  bit mayStore = false;

  // Bits whose meaning is the target's own.
  bits<64> TSFlags = 0;
}

// Another spelling of an instruction, with some operands filled in.
class InstAlias<string syntax, dag result, int priority = 1> {
  string AsmString = syntax;
  dag ResultInst = result;
  // The disassembler prints an alias whose priority is above 0.
  int EmitPriority = priority;
  list<Predicate> Predicates = [];
}

// An operation that the compiler selects instructions for.
class SDNode<string opcode> {
  string Opcode = opcode;
}

// A rule of instruction selection.
class Pattern<dag match, list<dag> results> {
  dag PatternToMatch = match;
  list<dag> ResultInstrs = results;
}

class Pat<dag match, dag result> : Pattern<match, [result]>;

class InstrInfo;

class Target {
  InstrInfo InstructionSet;
}

#endif // BASE_TARGET_TD
