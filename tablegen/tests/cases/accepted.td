// Programs that are accepted in the newest dialect. Their records are in the snapshots.

//--- numbers
def A {
  list<int> sums = [!add(1, 2, 3), !sub(1, 2), !mul(-3, 4), !div(-7, 2), !logtwo(1025)];
  list<int> masks = [!and(12, 10), !or(12, 10), !xor(12, 10), !not(0), !not(7)];
  list<int> shifts = [!shl(1, 63), !sra(-8, 1), !srl(-1, 60)];
  list<int> large = [0xFFFFFFFFFFFFFFFF, 134217728, -134217729, +5, !add(0x7FFFFFFFFFFFFFFF, 1)];
  list<bit> order = [!lt(1, 2), !le("b", "a"), !gt(0b11, 2), !ge(2, 2), !eq("a", [{a}]), !ne(1, 1)];
  list<int> chosen = [!if(2, 1, 0), !cond(0: 1, !lt(1, 2): 2, true: 3)];
}
//--- strings
def A {
  string joined = "a" "b" # 1 # word # !strconcat("c", "d", "e");
  string escapes = "\\ \' \" \t|\n";
  string code_wins = !strconcat("a", [{b}]);
  list<string> parts = [!substr("abcdef", 2), !substr("abcdef", 1, 2), !subst("a", "aa", "banana")];
  list<int> places = [!find("banana", "na"), !find("banana", "na", 3), !find("a", "z"), !size("abc")];
  string cases = !tolower("AbC") # !toupper("AbC");
  string lists = !interleave(["a", "b"], ", ") # !interleave([1, 2], "+");
  list<bit> matches = [!match("ld16", "^ld[0-9]+$"), !match("d", "\\d"), !match("]", "[]a]")];
  string shown = !repr([0b01, 0b10]);
}
//--- lists
def A {
  list<int> l = [10, 20, 30, 40,];
  list<list<int>> slices = [l[1...2], l[3-1], l[0,], l[[0, 2], 3]];
  list<int> ends = [l[0], !head(l), !size(!tail(l)), !empty(l)];
  list<int> made = !listconcat(!listsplat(7, 2), !range(3), !range(l), !range(9, 0, -4)) # [1];
  list<int> changed = !listremove(!listflatten([l, [20]]), [20]);
  list<int> mapped = !foreach(x, !filter(y, l, !gt(y, 15)), !add(x, 1));
  int total = !foldl(0, l, so_far, x, !add(so_far, x));
}
//--- dags
class Op;
def op : Op;
def other : Op;
def A {
  dag d = (op:$top 1:$a, $b, (other "s"));
  dag joined = !con(d, (? 2));
  dag built = !dag(op, [1, 2], ["x", ?]);
  dag changed = !setdagname(!setdagarg(!setdagop(d, other), "a", 5), 2, "c");
  dag renamed = !setdagopname(d, "new");
  Op operator = !getdagop<Op>(d);
  list<string> names = [!getdagname(d, 0), !getdagname(d, 2), !getdagopname(d)];
  list<int> arguments = [!getdagarg<int>(d, "a"), !getdagarg<int>(d, 2), !size(d)];
  dag mapped = !foreach(x, (op op, (op other)), !subst(op, other, x));
}
//--- bits
def X { bits<16> Inst = 0; bits<3> r; let Inst{10-8} = r; }
def Y {
  bits<4> known = -3;
  bit flag;
  field bits<40> Inst;
  let Inst{39-36} = known{0-3};
  let Inst{35, 1...0} = {flag, 0b10};
  let Inst{34-2} = 0x1FFFFFFFF;
  bits<70> wide = -1;
  int number = known;
  bits<2> own = 1;
  let own{1} = own{0};
}
//--- inheritance
class Sized<int n, int bytes = !div(n, 8)> { int Size = bytes; string Name = NAME; }
class Flags { bit Loads = 0; int Size = 1; }
class Later;
class Holder { Later held; }
class Later { int x = 1; }
let Loads = 1 in def A : Flags, Sized<32> { int Twice = !mul(Size, 2); let Size = 3; }
def B : Sized<bytes = 7, n = 0>, Holder;
//--- multiclasses
class I<int op> { int Op = op; bit Wide = 0; }
class Tag { string Tagged = NAME; }
multiclass Pair<int op> { def _a : I<op>; def pre_#NAME : I<!add(op, 1)>; }
multiclass Both<int op> : Pair<op> { let Wide = 1 in defm _w : Pair<!mul(op, 2)>; }
defm X : Both<3>, Tag;
defm : Pair<9>;
//--- loops_and_branches
multiclass M<list<int> sizes> {
  foreach size = sizes in
    if !gt(size, 8) then def _big#size; else { defvar half = !div(size, 2); def _half#half; }
}
defm A : M<[8, 16]>;
foreach i = {0-1, 3} in foreach j = 2...1 in def R#i#_#j;
foreach i = 5 in def Lone#i;
//--- sets_and_lookups
class Reg { Reg Next; }
deftype Regs = list<Reg>;
defset Regs All = { foreach i = [10, 9] in def R#i : Reg; def Loop : Reg { let Next = Loop; } }
def A {
  Regs all = All;
  Regs named = !instances<Reg>("^R");
  Reg found = !cast<Reg>("R" # 9);
  list<int> tests = [!exists<Reg>("R9"), !exists<Reg>("R8"), !isa<Reg>(R9), !isa<string>(1)];
  list<int> set = [!initialized(R9.Next), !initialized(Loop.Next)];
}
//--- anonymous_order
class V<int n> { int r = n; }
class Factorial<int n> { int r = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.r)); }
class C<int a> { int skipped = !if(a, 0, V<!add(a, 50)>.r); int early = !if(1, 0, V<60>.r); }
def : C<1> { int f = Factorial<3>.r; int again = V<60>.r; }
//--- preprocessor
#define ON
#ifdef ON // a comment
def A;
#ifndef ON
this is "not lexed [{
#else
def B; /* nested /* comments */ too */
#endif
#else
#define OFF
#define NOT_READ 1
#endif
#ifdef OFF
def C;
#endif
//--- odd_names_and_quirks
def 4wd;
def 0xyz;
class C<string a, string b, string c> { string s = !subst(a, b, c); }
def A : C<"x", "y", "x"> { code block = [{a}}}]; }
def store;
class Default<dag d = (store), string store = !cast<string>(store)> { string s = store; }
def B : Default;
class Field { int i = 5; int j = i; }
foreach i = [1] in def L : Field;
//--- short_circuit_in_argument
class V<int n> { int r = n; }
class Unused<int a> { int x = V<!and(0, a)>.r; }
