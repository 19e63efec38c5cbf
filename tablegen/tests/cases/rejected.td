// Programs that are rejected in the newest dialect. `// error:` marks the line of the first
// error, and quotes its message or hint.

//--- unexpected_character
def A { int x = @; } // error: unexpected character
//--- unclosed_string
def A { string s = "abc; // error: not closed
}
//--- unknown_escape
def A { string s = "\q"; } // error: unknown escape
//--- unclosed_code
def A { code c = [{a}}]; // error: never closed
//--- unclosed_comment
def A;
/* /* */ // error: never closed
//--- huge_number
def A { int x = 18446744073709551616; } // error: does not fit in 64 bits
//--- missing_include
include "nowhere.td" // error: cannot include `nowhere.td`
//--- include_without_name
include 5 // error: file name
//--- stray_endif
#endif // error: no `#ifdef`
//--- second_else
#ifdef A
#else
#else // error: a second `#else`
#endif
//--- text_after_directive
#ifdef A B // error: only a comment
#endif
//--- missing_semicolon
def A
def B; // error: expected `;` or `{`
//--- missing_item_semicolon
def A {
  int x = 1
  int y = 2; // error: expected `;`
}
//--- semicolon_after_body
def A { int x; }; // error: expected a statement
//--- stray_brace
def A;
} // error: expected a statement
//--- empty_multiclass
multiclass M { } // error: cannot be empty
//--- unknown_operator
def A { int x = !addd(1, 2); } // error: did you mean `add`?
//--- operand_count
def A { int x = !sub(1, 2, 3); } // error: takes 2 operands
//--- number_as_name
def 4; // error: a record's name is a string
//--- name_that_reads_as_numbers
def 4x4; // error: found `x4`
//--- dag_operator
def A { dag d = (1 2); } // error: the dag's operator
//--- unknown_class
class Instruction;
def A : Instructoin; // error: did you mean `Instruction`?
//--- multiclass_as_class
multiclass M { def a; }
def A : M; // error: takes `defm`
//--- class_as_multiclass
class C;
defm A : C; // error: takes `def`
//--- unknown_variable
def Width;
def A { dag d = (Widht); } // error: did you mean `Width`?
//--- unknown_type
def A { Missing m; } // error: no class `Missing`
//--- unknown_field
def Y { let Nope = 1; } // error: no field `Nope`
//--- unknown_outer_field
class C { int Size; }
let Sise = 1 in // error: did you mean `Size`?
def A : C;
//--- unknown_field_access
def A { int size; }
def B { int y = A.sise; } // error: did you mean `size`?
//--- duplicate_def
def A;
def A; // error: already defined
//--- duplicate_computed_def
multiclass M { def a; } // error: already defined
defm X : M;
defm X : M;
//--- duplicate_class
class C { int x; }
class C; // error: already defined
//--- duplicate_multiclass
multiclass M { def a; }
multiclass M { def a; } // error: already defined
//--- duplicate_global
def A;
defvar A = 1; // error: already defined
//--- duplicate_local
def A { defvar x = 1; defvar x = 2; } // error: already a field or variable
//--- duplicate_parameter
class C<int a, int a>; // error: already a template argument
//--- duplicate_alias
class C;
deftype C = int; // error: already defined
//--- alias_of_class
class C;
deftype D = C; // error: cannot name a class
//--- variable_over_field
def A { int x; defvar x = 1; } // error: already a field
//--- field_over_variable
def A { defvar x = 1; int x; } // error: already a variable
//--- bound_over_field
def A { int x; list<int> l = !foreach(x, [1], x); } // error: already a field
//--- reserved_name
def A { string NAME; } // error: reserved
//--- inherited_twice
class C;
def A : C, C; // error: inherited twice
//--- too_many_arguments
class C<int a>;
def A : C<1, 2>; // error: at most 1
//--- missing_argument
class C<int a>;
def A : C; // error: needs a value for `a`
//--- missing_multiclass_argument
multiclass M<int a> { def x; }
defm A : M; // error: needs a value for `a`
//--- argument_type
class C<int a>;
def A : C<"one">; // error: cannot take the `string` value
//--- argument_twice
class C<int a, int b = 0>;
def A : C<1, a = 2>; // error: given twice
//--- unknown_argument
class C<int size>;
def A : C<sise = 2>; // error: did you mean `size`?
//--- positional_after_named
class C<int a, int b>;
def A : C<a = 1, 2>; // error: cannot follow
//--- unset_named_argument
class C<int a>;
def A : C<a = ?>; // error: cannot be `?`
//--- field_type
def A { int x = "one"; } // error: cannot hold the `string` value
//--- record_type
class C;
def B;
def A { C c = B; } // error: cannot hold
//--- redeclared_type
class C { int x = 1; }
class D { string x = "s"; }
def A : C, D; // error: declared before
//--- self_assignment
def A { int x = 1; let x = x; } // error: set to itself
//--- number_too_wide
def A { bits<2> b = 4; } // error: cannot be resolved
//--- bits_width
def A { bits<2> b = 0b101; } // error: cannot hold
//--- bits_of_int_field
def A { int n = 1; bits<2> b = n{1-0}; } // error: no bits to select
//--- bit_out_of_range
def A { bits<2> a = 1; bit b = a{2}; } // error: only 2 bits
//--- bit_set_twice
def A { bits<4> b; let b{1, 1} = 0; } // error: set twice
//--- range_on_string
def A { string s; let s{0} = 1; } // error: no bits to set
//--- range_width
def A { bits<4> b; let b{1-0} = 0b111; } // error: is 3 bits wide, and 2 are set
//--- negative_range
foreach i = -1...2 in def A#i; // error: a range's ends
//--- not_a_bit
def A { bits<1> b = {"x"}; } // error: not a bit
//--- untyped_list
defvar l = []; // error: no type
//--- mixed_list
defvar l = [1, "two"]; // error: mixes `int` and `string`
//--- list_element_type
def A { list<int> l = ["one"]; } // error: expected a list of `int`
//--- list_for_int
def A { int x = [1]; } // error: found a list
//--- index_of_non_list
def A { int x = 1; int y = x[0]; } // error: not a list
//--- index_type
defvar l = [1];
defvar x = l["a"]; // error: an index is
//--- index_out_of_range
def A { list<int> l = [1]; int x = l[1]; } // error: cannot be resolved
//--- pasted_unset
defvar s = ? # "a"; // error: cannot be pasted
//--- operand_type
def A { int x = !add(1, "two"); } // error: needs a `int`
//--- result_type
def A { string s = !add(1, 2); } // error: gives a `int`
//--- compared_lists
defvar x = !eq([1], [1]); // error: a number, a string or a record
//--- size_of_number
defvar x = !size(1); // error: a list, a string or a dag
//--- head_of_empty
defvar x = !head([]<int>); // error: a first item
//--- mixed_if
defvar x = !if(1, 1, "two"); // error: mixes
//--- unset_if
defvar x = !if(1, ?, ?); // error: only `?`
//--- fold_type
defvar x = !foldl(0, [1], a, b, "s"); // error: starts with a `int`
//--- map_over_number
defvar x = !foreach(a, 1, a); // error: a list or a dag
//--- code_in_operator
defvar x = !cast<code>("s"); // error: not `code`
//--- no_true_condition
class C<int n> { int x = !cond(n: 1); }
def A : C<0>; // error: no condition
//--- division_by_zero
class C<int n> { int x = !div(1, n); }
def A : C<0>; // error: divided by 0
//--- logarithm_of_zero
def A { int x = !logtwo(0); } // error: positive number
//--- zero_step
def A { list<int> l = !range(0, 4, 0); } // error: cannot be 0
//--- substring_start
def A { string s = !substr("ab", 3); } // error: outside a string
//--- dag_argument
def op;
def A { int x = !getdagarg<int>((op 1), "y"); } // error: no argument "y"
//--- dag_operator_type
class C;
def op;
def A { C c = !getdagop<C>((op)); } // error: is not a `C`
//--- missing_record
class R;
def R10 : R;
def A { // error: did you mean `R10`?
  R r = !cast<R>("R1O");
}
//--- cast_to_other_class
class R;
def B;
def A { R r = !cast<R>("B"); } // error: is not a `R`
//--- own_field_by_name
class C { int x = 1; int y; }
def A : C { let y = A.x; } // error: its own field
//--- unset_field_used
def A { int x; int y = !add(x, 1); } // error: cannot be resolved
//--- cycle
def A { int x; int y = x; let x = y; } // error: cannot be resolved
//--- failed_assertion
class C<int n> { assert !lt(n, 4), "too big: " # n; } // error: too big: 9
def A : C<9>;
//--- failed_top_assertion
assert 0, "never"; // error: assertion failed: never
//--- assertion_type
assert "yes", "m"; // error: not a number
//--- loop_over_string
foreach i = "abc" in def A; // error: expected a list
//--- undecided_loop
class R { list<int> l; }
foreach i = !cast<R>("X").l in def A; // error: does not come to a list
//--- class_in_loop
foreach i = [1] in class C; // error: cannot hold a `class`
//--- class_in_multiclass
multiclass M { def a; class C; } // error: cannot hold a `class`
//--- defset_type
defset int S = { def A; } // error: is a list
//--- defset_member
class C;
defset list<C> S = {
  def A; // error: cannot join
}
//--- open_default
class C<list<int> l, int sum = !foldl(0, l, a, b, !add(a, b))>;
def A : C<[1]>; // error: needs a value for `sum`
//--- dropped_variable
class V<int n> { int r = n; }
class C<list<int> l> { int f = 1; int x = V<!foldl(0, l, a, b, f)>.r; }
def A : C<[]>; // error: cannot be resolved
//--- default_with_unset_arm
class C<bit b, int n = !if(b, 1, ?)>;
def A : C<1>; // error: needs a value for `n`
