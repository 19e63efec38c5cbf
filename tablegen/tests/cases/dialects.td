// One case for each switch of src/dialect.rs: it behaves differently from that release on.

//--- NoStrayPaste
def A { string s = "a" ## "b"; }
//--- BitsCastToString
def A { string s = !cast<string>(0b101); }
//--- UnsetFieldAccess
def A { int x; }
def B { int y = A.x; }
//--- BitRangeExpectsItsWidth
def A { bits<4> b = 0; let b{0} = !eq(1, 1); }
//--- DotRanges
foreach i = 0...1 in def A#i;
//--- BooleanKeywords
def A { int true = 2; }
//--- CodeIsString
def A { string b = [{x}]; code c = "x"; code u; list<code> e = ["y"]; }
//--- LiteralListElement
def A { list<int> l = [1, 2]; }
def B { int x = A.l[0]; }
//--- ListPasteTakesValue
defvar more = [2];
def A { list<int> l = [1] # more; }
//--- IncompleteLists
class C<list<int> l = [?]> { list<int> m = l; }
def A : C;
//--- Assert
def A { int assert = 1; }
//--- CastArguments
class V<bits<2> b> { bits<2> r = b; }
def A { V x = V<1>; V y = V<0b01>; }
//--- EmptyArguments
class C<int n = 1> { int m = n; }
def A : C<>;
//--- OwnAnonymousName
class C { string n = NAME; }
foreach i = [1, 2] in def : C;
//--- DefPlacedAtName
def A;
def
  A;
//--- EagerRecordLookup
class K { bit b = 1; }
def P : K;
def Q : K;
class L<bit v> { list<int> r = !if(v, [1], []<int>); }
multiclass M { foreach _ = L<!cast<K>(NAME).b>.r in def x; }
defm P : M;
defm Q : M;
//--- DecideOpenConditions
class K;
if !exists<K>("missing") then def A; else def B;
//--- LexicalScopes
multiclass M<int v> {
  defvar v = 9;
  def a { int x = v; }
  defvar i = 9;
  foreach i = [1] in def b { int x = i; }
}
defm A : M<1>;
//--- ExpressionSlices
def A { list<int> l = [4, 5]; int x = l[0-0]; }
//--- NamedArguments
class C<int a = 1, int b = 2> { int sum = !add(a, b); }
def A : C<b = 5>;
//--- RangeStep
def A { list<int> l = !range(0, 6, 2); }
//--- Dump
def A { int dump = 1; }
//--- Deftype
def A { int deftype = 1; }
//--- WrappingLiterals
def A { int x = 9223372036854775808; }
//--- JsonLocations
multiclass M { def a; foreach i = [1] in def b; }
multiclass N : M { defm c : M; }
defm A : N;
//--- ShortCircuit
class V<int n> { int r = n; }
class C<int a> { int x = !and(a, V<a>.r); int y = !or(!sub(a, 1), V<!add(a, 1)>.r); }
def A : C<0>;
//--- ClassValuePlace
class V<int n> { int r = !div(1, n); }
def A { int x = V<0>.r; }
//--- ArgumentErrorPlace
class C<int n>;
def A : C<
  "text">;
//--- PatientIsA
class A;
class B;
class C<A a> { int x = !isa<B>(a); }
def Both : A, B;
def D : C<Both>;
//--- InterleavedCond
class V<int n> { int r = n; }
class C<int a> { int x = !cond(V<a>.r: V<!add(a, 1)>.r, V<!add(a, 2)>.r: 0); }
def A : C<1>;
//--- DollarOperatorName
def op;
def A { dag d = (op:$n 1); }
//--- ForeachKeepsOperatorName
def op;
def other;
def A { dag d = !foreach(x, (op:$n op), !subst(op, other, x)); }
//--- ListOperator
def op;
def A { dag d = ([op, op] 1); }
//--- Diamonds
class B;
class L : B;
class R : B;
def A : L, R;
//--- ConKeepsOperatorName
def op;
def A { dag d = !con((op:$n 1), (op:$m 2)); dag e = !con((op 1), (op:$m 2)); }
//--- CheckedShifts
def A { int x = !shl(1, 64); }
//--- UntakenFieldIsResolved
def A { bits<2> x = {?, 1}; }
def B { list<bits<2>> l = [A.x]; }
//--- SizeOfStrings
def A { int n = !size("abc"); }
//--- InheritedAssertions
class C { assert 0, "never"; }
def A : C;
//--- OpenCondDefault
class C<int a, int b = !cond(a: a, 1: 0)> { int x = b; }
def A : C<3>;
