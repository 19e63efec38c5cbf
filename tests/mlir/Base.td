// A miniature of the classes that MLIR's dialects are written with.

def ins;
def outs;
class Trait;
class TraitList<list<Trait> all> : Trait { list<Trait> traits = all; }
class Constraint<string text> { string summary = text; }
class Type<string text> : Constraint<text>;
class Attr<string text> : Constraint<text>;
class OpVariable<Constraint of, string text> { Constraint constraint = of; string summary = text; }

class Dialect {
  string name = ?;
  string cppNamespace = name;
  string summary = ?;
  string description = ?;
}

class Op<Dialect dialect, string mnemonic, list<Trait> own_traits = []> {
  Dialect opDialect = dialect;
  string opName = mnemonic;
  string cppNamespace = dialect.cppNamespace;
  string summary = "";
  string description = "";
  string assemblyFormat = ?;
  dag arguments = (ins);
  dag results = (outs);
  list<Trait> traits = own_traits;
}

class DialectMember<Dialect of, string class_name> {
  Dialect dialect = of;
  string cppClassName = class_name;
  string mnemonic = ?;
  dag parameters = (ins);
  bit genAccessors = 1;
}
class TypeDef<Dialect of, string name> : DialectMember<of, name # "Type">;
class AttrDef<Dialect of, string name> : DialectMember<of, name # "Attr">;

class Interface<string name> : Trait {
  string cppInterfaceName = name;
  string cppNamespace = "";
  list<Trait> methods = [];
}

class EnumCase<string name> { string symbol = name; }
class EnumInfo<string name, list<EnumCase> cases> {
  string className = name;
  string cppNamespace = "";
  list<EnumCase> enumerants = cases;
}

class PassBase<string flag> { string argument = flag; }
