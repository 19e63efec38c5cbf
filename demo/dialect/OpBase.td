// The few classes of MLIR that the dialect beside this file needs.

def takes;
def gives;

class Trait;
def Commutative : Trait;

class Type<string text> { string summary = text; }

class Dialect {
  string name;
  string cppNamespace;
  string summary;
  string description;
}

class Op<Dialect dialect, string word, list<Trait> own_traits = []> {
  Dialect opDialect = dialect;
  string opName = word;
  string summary;
  string description;
  string assemblyFormat;
  dag arguments;
  dag results;
  list<Trait> traits = own_traits;
}
